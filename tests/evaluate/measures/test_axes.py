from itertools import combinations

import numpy as np
import pandas
import pytest

from tests.reference.measures import cos
from wordvec import KeyedVectors, WordvecError
from wordvec.evaluate import semantic_axis

PAIRS = [("w0", "w1"), ("w2", "w3"), ("w4", "w5"), ("w6", "w7"), ("w8", "w9")]


def test_it_follows_the_paper(vectors, w):
    differences = [vectors.get_vector(a, True) - vectors.get_vector(b, True) for a, b in PAIRS]
    result = semantic_axis(vectors, PAIRS, w(20, 30))
    places = {word: cos(vectors[word], np.mean(differences, axis=0)) for word in w(20, 30)}
    assert result.places == pytest.approx(places, abs=1e-6)
    assert list(result.places) == sorted(places, key=places.get, reverse=True)
    between = [cos(*two) for two in combinations(differences, 2)]
    assert result.agreement == pytest.approx(np.mean(between), abs=1e-6)
    assert result.pairs[PAIRS[0]] == pytest.approx(np.mean(between[:4]), abs=1e-6)
    for same in (dict(PAIRS), pandas.DataFrame(PAIRS), np.array(PAIRS)):
        assert semantic_axis(vectors, same, w(20, 30)).places == result.places


def test_by_default_it_places_the_words_at_both_ends(vectors, w):
    every = list(semantic_axis(vectors, PAIRS, w(10, 400)).places)
    assert list(semantic_axis(vectors, PAIRS).places) == every[:10] + every[-10:]


def test_intervals_cover_the_place_on_the_true_axis(w):
    random, covered = np.random.default_rng(1), []
    axis, word = np.eye(20)[0], np.eye(20)[1]
    for _ in range(300):
        rows = random.normal(size=(16, 20)) + 2 * np.outer([1, -1] * 8, axis)
        wv = KeyedVectors.from_arrays(w(17), [*rows, word])
        low, high = semantic_axis(wv, np.reshape(w(16), (8, 2)), ["w16"]).intervals["w16"]
        covered.append(low < 0 < high)
    assert 0.92 < np.mean(covered) < 0.98


def test_missing_words_and_a_single_pair(vectors):
    result = semantic_axis(vectors, [*PAIRS, ("w10", "yak")], ["w20", "gnu"])
    assert (result.missing, list(result.pairs)) == (["yak", "gnu"], PAIRS)
    one = semantic_axis(vectors, PAIRS[:1], ["w20"])
    assert (one.agreement, one.intervals) == (None, {})


@pytest.mark.parametrize(
    ("pairs", "words", "cause"),
    [
        ([], None, "too few in pairs"),
        ([("w0", "w1"), ("w2", "yak")], None, "lack 1 of the 2 in pairs"),
        ([("w0", "w1"), ("w1", "w0")], None, "cancel out"),
        ([("w0", "w1", "w2")], None, "two different words"),
        (("w0", "w1"), None, "each of pairs must be a list"),
        (PAIRS, ["yak"], "lack 1 of the 1 in words"),
    ],
)
def test_errors_name_the_cause(vectors, pairs, words, cause):
    with pytest.raises(WordvecError, match=cause):
        semantic_axis(vectors, pairs, words)


def test_a_phrase_finds_its_joined_key(vectors):
    wv = KeyedVectors.from_arrays(["upper_class", "poor", "golf"], vectors.vectors[:3])
    result = semantic_axis(wv, [("Upper class", "poor")], ["golf "])
    assert (list(result.pairs), list(result.places)) == ([("upper_class", "poor")], ["golf"])
