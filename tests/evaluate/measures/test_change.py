import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes

from tests.reference.measures import cos, topical_text
from wordvec import Word2Vec, WordvecError
from wordvec.evaluate import semantic_change
from wordvec.evaluate.measures import change

MODEL = Word2Vec(vector_size=12, sample=0, epochs=3, workers=1)
LINES = topical_text(1, documents=800)
BEFORE, AFTER = LINES[:400], LINES[400:]
SWAP = {"t1w2": "t6w3", "t6w3": "t1w2"}
SWAPPED = [[SWAP.get(word, word) for word in line] for line in AFTER]


@pytest.fixture(scope="module")
def result():
    return semantic_change(BEFORE, SWAPPED, MODEL)


def test_two_swapped_words_are_found_and_no_others(result):
    assert set(result.changed) == set(result.words[:2]) == set(SWAP)
    assert result.change[1] > 5 * result.change[2:].max()
    row = result.to_records()[result.words.index("t1w2")]
    assert (row["near_before"][:2], row["near_after"][:2]) == ("t1", "t6")
    assert row["count_after"] == sum(line.count("t1w2") for line in SWAPPED)


def test_nothing_is_found_between_two_random_halves():
    result = semantic_change(BEFORE, AFTER, MODEL)
    assert result.changed == [] and len(result.words) > 100
    low, high = result.control_range.T
    assert np.mean((low < result.distance) & (result.distance < high)) > 0.85


def test_distances_follow_the_paper(result):
    before, after = (model.wv for model in result.models)
    shared = [word for word in before.index_to_key if word in after]
    units = [[wv.get_vector(word, norm=True) for word in shared] for wv in (before, after)]
    rotation = orthogonal_procrustes(*units)[0]
    expected = [1 - cos(before[word] @ rotation, after[word]) for word in result.words]
    np.testing.assert_allclose(result.distance, expected, atol=1e-4)
    np.testing.assert_allclose(result.change, result.distance - result.control)


def test_every_split_is_scored_alike():
    """Then, where nothing changed, the real one is as likely as any to stand out most."""
    random = np.random.default_rng(1)
    distances, counts = random.random((20, 50)), random.integers(5, 500, (20, 50, 2))
    scores = change._standardised(distances, counts)[0]
    np.testing.assert_allclose(change._standardised(distances[::-1], counts[::-1])[0][::-1], scores)


def test_a_change_of_frequency_alone_does_not_stand_out():
    """Here a distance goes by the word's counts alone. The first is rare on one side."""
    random = np.random.default_rng(1)
    totals = random.integers(40, 4000, 500)
    first = random.binomial(totals, 0.5, (20, 500))
    first[0, 0] = totals[0] // 30
    counts = np.dstack([first, totals - first])
    distances = (1 / counts).sum(axis=2) * random.lognormal(0, 0.1, (20, 500))
    scores = change._standardised(distances, counts)[0]
    assert distances[0, 0] > 5 * distances[1:, 0].max() and abs(scores[0, 0]) < 3


def test_controls_keep_each_side_s_length_and_every_document():
    short = [line[at : at + 5] for line in AFTER[:100] for at in range(0, 30, 5)]
    seen = []

    def train(corpus, seed):
        seen.append(list(corpus))
        return Word2Vec(corpus, vector_size=4, epochs=1, min_count=1, seed=seed, workers=1).wv

    result = semantic_change(BEFORE[:100], short, train, words=["t1w0", "yak"], controls=2)
    assert (result.words, result.missing, result.changed) == (["t1w0"], ["yak"], None)
    for first, second in zip(seen[::2], seen[1::2], strict=True):
        assert sorted(first + second) == sorted(BEFORE[:100] + short)
        assert abs(sum(map(len, first)) - 3000) <= 15
    assert sorted(seen[0]) == sorted(BEFORE[:100]) != sorted(seen[2])


def test_errors_name_the_cause():
    sizes = iter([4, 5])
    for after, model, options, cause in [
        ([], MODEL, {}, "the second corpus is empty"),
        (AFTER[:3], MODEL, {}, "too few documents in the second corpus"),
        (["a b c"] * 20, MODEL, {}, "too few words to align"),
        (AFTER, MODEL, {"words": ["yak"]}, "lack 1 of the 1 in words"),
        (AFTER, lambda text, _: Word2Vec(text, vector_size=next(sizes)), {}, "size 4.*size 5"),
    ]:
        with pytest.raises(WordvecError, match=cause):
            semantic_change(BEFORE, after, model, **options)
