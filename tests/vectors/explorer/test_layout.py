"""The map's t-SNE."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from tests.vectors.explorer.pages import topics, unpacked
from wordvec import KeyedVectors
from wordvec.vectors.explorer import layout


def kept(page):
    """The share of each key's ten nearest that are among its ten nearest on the map."""
    facts = unpacked(page.html)
    _, on_map = KDTree(facts["points"]).query(facts["points"], 11)
    return (facts["neighbours"][:, :10, None] == on_map[:, None, 1:]).any(axis=2).mean()


@pytest.mark.parametrize("spread", [3, 20])
def test_the_push_on_the_grid_is_that_of_all_pairs(spread):
    points = np.random.default_rng(0).normal(0, spread, (1000, 2)).astype("f").view("F")[:, 0]
    exact = layout._exact_push(points)
    assert np.abs(layout._grid_push(points) - exact).mean() < 0.2 * np.abs(exact).mean()


@pytest.mark.parametrize("length", [200, pytest.param(2000, marks=pytest.mark.slow)])
def test_neighbours_lie_near_each_other(length):
    wv = topics(length)
    share = kept(wv.explore())
    assert share > 0.65
    assert share > kept(wv.explore(method="pca")) + 0.1


@pytest.mark.parametrize("length", [2, 3, pytest.param(400, marks=pytest.mark.slow)])
@pytest.mark.parametrize("value", [0, 1, np.nan, 1e30])
def test_equal_vectors_and_those_without_direction_get_places_of_their_own(length, value):
    wv = KeyedVectors.from_arrays(range(length), np.full((length, 1), value, np.float32))
    assert len(np.unique(unpacked(wv.explore().html)["points"], axis=0)) > 0.9 * length
