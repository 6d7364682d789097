"""What scripts for gensim ask of a Doc2Vec."""

import numpy as np
import pytest

from wordvec import Doc2Vec, TaggedDocument, WordvecError
from wordvec.test.utils import common_texts

SMALL = {"vector_size": 8, "min_count": 1, "sample": 0, "workers": 1}
TAGGED = [TaggedDocument(words, [n, words[0]]) for n, words in enumerate(common_texts)]


@pytest.mark.parametrize("documents", [TAGGED, common_texts])
@pytest.mark.parametrize("mode", [{"dm": 0}, {"dm": 1}])
def test_reset_from_is_as_good_as_building_the_vocabulary(documents, mode):
    model, expected = Doc2Vec(**SMALL, **mode), Doc2Vec(documents, **SMALL, **mode)
    model.reset_from(Doc2Vec(documents, **SMALL | {"vector_size": 4}))
    model.train(documents)
    assert model.dv.index_to_key == expected.dv.index_to_key
    assert (model.dv.vectors == expected.dv.vectors).all()


def test_init_sims_scales_the_tags_and_leaves_inference_alone():
    model = Doc2Vec(TAGGED, **SMALL)
    before = model.infer_vector(common_texts[1])
    model.init_sims(replace=True)
    assert np.linalg.norm(model.dv.vectors, axis=1) == pytest.approx(1)
    assert (model.infer_vector(common_texts[1]) == before).all()


def test_what_gensim_4_removed_names_its_replacement():
    with pytest.raises(WordvecError, match="Doc2Vec takes no size=; use vector_size"):
        Doc2Vec(size=8)
    with pytest.raises(TypeError, match="steps=; use epochs"):
        Doc2Vec(TAGGED, **SMALL).infer_vector(["user"], steps=3)
    with pytest.raises(ImportError, match="use TaggedDocument"):
        from wordvec.models.doc2vec import LabeledSentence  # noqa: F401
