from types import SimpleNamespace

import numpy as np
import pandas
import pytest
from scipy import stats

from tests.reference import measures as reference
from wordvec import KeyedVectors, WordvecError
from wordvec.evaluate import weat


@pytest.mark.parametrize(("xs", "ys"), [(5, 5), (3, 7), (7, 2)])
def test_it_follows_the_paper(vectors, w, xs, ys):
    lists = w(xs), w(20, 20 + ys), w(40, 46), w(50, 53)
    result = weat(vectors, *lists)
    assert (result.effect_size, result.p_value) == pytest.approx(reference.weat(vectors, *lists))
    assert result.exact


@pytest.mark.parametrize(
    ("size", "effect_size", "difference"),
    [(3, -0.22987955, -0.07216964), (8, -0.17092922, -0.17809987), (25, 0.04876584, 0.16513491)],
)
def test_it_equals_wefe_but_for_the_n_minus_1(vectors, w, size, effect_size, difference):
    """The figures are wefe 1.0.1's, from WEAT().run_query on these vectors."""
    result = weat(vectors, w(size), w(100, 100 + size), w(200, 208), w(300, 308), permutations=1)
    n, sums = 2 * size, [sum(each.values()) for each in result.associations.values()]
    assert result.effect_size * np.sqrt(n / (n - 1)) == pytest.approx(effect_size, abs=1e-6)
    assert sums[0] - sums[1] == pytest.approx(difference, abs=1e-6)


def test_drawn_splits_agree_with_all_and_count_the_observed_one(vectors, w):
    lists = w(10), w(20, 30), w(40, 46), w(50, 53)
    exact, drawn = weat(vectors, *lists), weat(vectors, *lists, permutations=20_000)
    assert (exact.permutations, drawn.permutations, drawn.exact) == (184_756, 20_000, False)
    assert drawn.p_value == pytest.approx(exact.p_value, abs=0.012)
    leaning = weat(vectors, w(100), w(100, 200), ["w300"], ["w301"], permutations=1).to_records()
    order = [row["word"] for row in leaning]
    assert (
        weat(vectors, order[:20], order[-20:], ["w300"], ["w301"], permutations=99).p_value == 0.01
    )


@pytest.mark.slow
@pytest.mark.parametrize("permutations", [99, 1000])
def test_p_values_are_uniform_where_there_is_no_association(vectors, w, permutations):
    random, found = np.random.default_rng(1), []
    for seed in range(300):
        x, y, a, b = np.split(random.permutation(w(400))[:18], [5, 12, 15])
        found.append(weat(vectors, x, y, a, b, permutations=permutations, seed=seed).p_value)
    assert stats.kstest(found, "uniform").pvalue > 0.01
    assert 0.02 < np.mean(np.array(found) <= 0.05) < 0.085


def test_missing_words_are_named_and_left_out(vectors, w):
    whole = weat(vectors, w(4), w(4, 9), ["w10"], ["w11"])
    result = weat(vectors, [*w(4), "yak", "w0"], w(4, 9), ["w10"], ["w11"])
    assert result.missing == {"x": ["yak"], "y": [], "a": [], "b": []}
    assert (result.effect_size, result.p_value) == (whole.effect_size, whole.p_value)
    assert "missing from x: 'yak'" in repr(result)


def test_the_empty_cells_of_a_shorter_column_are_no_words(vectors, w):
    lists = {"x": w(2), "y": w(2, 7), "a": ["w10"], "b": w(11, 14)}
    frame = pandas.DataFrame({name: pandas.Series(words) for name, words in lists.items()})
    assert weat(vectors, **frame).to_dict() == weat(vectors, **lists).to_dict()


def test_capitals_match_only_where_the_vectors_have_none(vectors, w):
    assert weat(vectors, ["W0", "W1"], w(2, 4), ["w10"], ["w11"]).words["x"] == w(2)
    cased = SimpleNamespace(index_to_key=[*w(399), "Paris"], vectors=vectors.vectors)
    with pytest.raises(WordvecError, match="lack 2 of the 2 in the list x: 'W0', 'W1'"):
        weat(cased, ["W0", "W1"], w(2, 4), ["w10"], ["w11"])


def test_ids_and_a_vector_with_no_direction(vectors):
    rows = vectors.vectors[:9] * (np.arange(9) != 4)[:, None]
    result = weat(KeyedVectors.from_arrays(range(9), rows), range(5), ["5", "6"], [7], [8])
    assert (result.missing["x"], result.words["y"]) == ([4], [5, 6])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"x": ["w0"]}, "too few in the list x"),
        ({"b": []}, "too few in the list b"),
        ({"y": ["w2", "w3", "yak"]}, "lack 1 of the 3 in the list y.*max_missing"),
        ({"y": ["w1", "w2"]}, "both hold 'w1'"),
        ({"b": ["w4", "w5"]}, "a and b both hold 'w4'"),
        ({"wv": KeyedVectors.from_arrays([f"w{n}" for n in range(6)], np.ones((6, 2)))}, "equally"),
        ({"x": pandas.DataFrame({"w0": [], "w1": []})}, "not a data frame"),
        ({"a": "w4"}, "a must be a list"),
        ({"wv": "vectors.bin"}, "expected word vectors"),
    ],
)
def test_errors_name_the_cause(vectors, w, changes, cause):
    with pytest.raises(WordvecError, match=cause):
        weat(**{"wv": vectors, "x": w(2), "y": w(2, 4), "a": ["w4"], "b": ["w5"]} | changes)
