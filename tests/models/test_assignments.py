"""Vectors that a callback assigns are trained further, as those that it edits in place are."""

import numpy as np
import pytest

from tests.models.kinds import Kind
from wordvec import CallbackAny2Vec, WordvecError


class AfterEachEpoch(CallbackAny2Vec):
    def __init__(self, act):
        self.on_epoch_end = act


@pytest.mark.parametrize("saves", [False, True])
@pytest.mark.parametrize(
    ("name", "attribute"),
    [("cbow", "wv"), ("skipgram-hs", "wv"), ("doc2vec", "wv"), ("doc2vec", "dv")],
)
def test_an_assignment_does_what_an_edit_in_place_does(topics, tmp_path, name, attribute, saves):
    def edit(model):
        getattr(model, attribute).vectors[...] *= 0.5

    def assign(model):
        vectors = getattr(model, attribute)
        vectors.vectors = vectors.vectors * 0.5
        if saves:
            model.save(tmp_path / "model")

    edited, assigned = (Kind(name)(topics, callbacks=[AfterEachEpoch(f)]) for f in (edit, assign))
    assert np.array_equal(getattr(assigned, attribute).vectors, getattr(edited, attribute).vectors)
    assert np.array_equal(assigned.output_vectors.vectors, edited.output_vectors.vectors)


@pytest.mark.parametrize("name", ["cbow", "subwords", "doc2vec"])
def test_words_may_be_reordered_only_after_the_last_epoch(topics, name):
    def reorder(model):
        model.wv = model.wv.vectors_for_all(sorted(model.wv.index_to_key))

    with pytest.raises(WordvecError, match=r"a callback gave model\.wv other keys"):
        Kind(name)(topics, callbacks=[AfterEachEpoch(reorder)])
    keys = Kind(name)(topics, epochs=1, callbacks=[AfterEachEpoch(reorder)]).wv.index_to_key
    assert keys == sorted(keys)
