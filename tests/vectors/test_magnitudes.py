"""A cosine does not depend on how large or small the numbers are."""

import numpy as np
import pytest

from wordvec import KeyedVectors


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("dtype", "scale"),
    [("f4", 1e20), ("f4", 2.0**125), ("f4", 1e-22), ("f4", 2.0**-147), ("f2", 8e3)]
    + [("f8", scale) for scale in (1e200, 2.0**1021, 1e-200)],
)
def test_every_query(dtype, scale):
    matrix = np.array([[7, 7], [6, 5], [-1, 2], [0, 0], [3, -7], [7, 1]], float)
    plain = KeyedVectors.from_arrays(list("abcdef"), matrix)
    wv = KeyedVectors.from_arrays(list("abcdef"), (matrix * scale).astype(dtype))
    for query in (
        lambda v: v.most_similar("a", topn=None),
        lambda v: v.most_similar([v["a"]], topn=None),
        lambda v: v.most_similar("a", topn=None, candidates=["b", "c"]),
        lambda v: v.most_similar_cosmul("a", topn=None),
        lambda v: [[score for _, score in row] for row in v.most_similar_batch(list("abcef"))],
        lambda v: v.similarity("a", "b"),
        lambda v: v.distances("a", ["b", "e"]),
        lambda v: v.n_similarity(["a", "b"], ["a"]),
        lambda v: v.get_normed_vectors(),
        lambda v: v.unit_normalize_all() or v.vectors,
    ):
        np.testing.assert_allclose(query(wv), query(plain), atol=0.03 if scale < 1e-40 else 1e-3)


def test_lengths():
    wv = KeyedVectors.from_arrays("abc", np.array([[3e20, 4e20], [3e-30, 4e-30], [0, 0]], "f4"))
    np.testing.assert_allclose(wv.norms, [5e20, 5e-30, 0], rtol=1e-6)
