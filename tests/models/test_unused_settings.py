"""A setting that the chosen mode does not use is never ignored in silence."""

import warnings

import numpy as np
import pytest

from wordvec import Doc2Vec, FastText, GloVe, Word2Vec, WordvecWarning

LINES = ["the cat sat on a mat", "a dog lay on the rug"] * 10
SMALL = {"vector_size": 4, "epochs": 1, "workers": 1}
CASES = [
    (Word2Vec, {"sg": 1}, "cbow_mean", 0),
    (Word2Vec, {"hs": 1, "negative": 0}, "ns_exponent", 0.5),
    (Word2Vec, {"softmax": True}, "negative", 9),
    (FastText, {"max_n": 0}, "bucket", 50),
    (FastText, {"bucket": 0}, "min_n", 2),
    (Doc2Vec, {}, "dbow_words", 1),
    (Doc2Vec, {}, "dm_tag_count", 2),
    (Doc2Vec, {"dm_concat": 1}, "cbow_mean", 0),
    (Doc2Vec, {"dm": 0}, "dm_concat", 1),
    (Doc2Vec, {"dm": 0}, "window", 2),
    (GloVe, {}, "tol", 0.5),
    (GloVe, {}, "checkpoint_seconds", 5.0),
]


@pytest.mark.parametrize(("kind", "mode", "name", "value"), CASES)
def test_it_warns_and_indeed_changes_nothing(kind, mode, name, value):
    settings = SMALL | mode | ({} if kind is GloVe else {"sample": 0})
    with pytest.warns(WordvecWarning, match=f"{name}={value} has no effect without") as caught:
        given = kind(LINES, **settings, **{name: value})
    assert len(caught) == 1
    plain = kind(LINES, **settings)
    for vectors in ["wv", "dv"] if kind is Doc2Vec else ["wv"]:
        assert np.array_equal(getattr(given, vectors).vectors, getattr(plain, vectors).vectors)


def test_a_trained_model_does_not_warn_again():
    with pytest.warns(WordvecWarning, match="cbow_mean"):
        model = Word2Vec(LINES, **SMALL, sample=0, sg=1, cbow_mean=0)
    with warnings.catch_warnings(action="error"):
        model.train(LINES)
    assert len(model.history) == 2


def test_what_it_needs_may_come_with_the_run():
    with warnings.catch_warnings(action="error"):
        model = Word2Vec(**SMALL, sample=0, tol=0.5)
        model.build_vocab(LINES)
        model.train(LINES, n_iter_no_change=1)
    assert len(model.history) == 1
