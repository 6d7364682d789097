from collections import Counter

import numpy as np
import pandas
import pytest
from scipy import stats

from tests.reference.measures import cos, mean_context, topical_text
from wordvec import Word2Vec, WordvecError
from wordvec.evaluate import a_la_carte
from wordvec.evaluate.measures import contexts

LINES = topical_text(1, documents=300)


@pytest.fixture(scope="module")
def wv():
    """It lacks the rarest words, which still take their places in a window."""
    return Word2Vec(LINES, vector_size=8, sample=0, sg=1, workers=1, max_final_vocab=100).wv


@pytest.fixture(scope="module")
def fit(wv):
    return a_la_carte(wv, LINES, window=3)


def test_it_follows_the_paper(wv, monkeypatch):
    lines = [*LINES[:60], [], ["t0w0"], ["t0w0"] * 9]
    counts = Counter(word for line in lines for word in line)
    words = [word for word in counts if counts[word] >= 12 and word in wv]
    means = np.array([mean_context(wv, lines, [word], 3) for word in words])
    roots = np.sqrt(np.log([[counts[word]] for word in words]))

    def solved(rows):
        return np.linalg.lstsq((means * roots)[rows], (wv[words] * roots)[rows], rcond=None)[0]

    whole = a_la_carte(wv, lines, window=3, min_count=12)
    monkeypatch.setattr(contexts, "_SEGMENT_WORDS", 101)
    monkeypatch.setattr(contexts, "_BATCH_CELLS", 50)
    for fit in (whole, a_la_carte(wv, lines, window=3, min_count=12, workers=3)):
        assert sorted(fit.words) == sorted(words)
        np.testing.assert_allclose(means @ fit.matrix, means @ solved(slice(None)), atol=1e-4)
        left_out = cos(means[0] @ solved(slice(1, None)), wv[words[0]])
        assert fit.cosines[fit.words.index(words[0])] == pytest.approx(left_out, abs=1e-4)


@pytest.mark.parametrize("target", ["t1w0", "t1w11", "t2w0 t2w0", "t3w0 t3w1"])
def test_a_word_or_phrase_is_its_mean_context_transformed(wv, fit, target):
    expected = mean_context(wv, LINES, target.split(), 3) @ fit.matrix
    np.testing.assert_allclose(fit.vector(target), expected, atol=1e-5)
    np.testing.assert_allclose(fit.vector(target.split(), LINES[::-1]), expected, atol=1e-5)


def test_a_word_without_a_vector_lands_in_its_topic(wv, fit):
    unknown = sorted({word for line in LINES for word in line} - set(wv.index_to_key))
    nearest = [next(iter(fit.usage(word).neighbours["all"])) for word in unknown]
    assert len(unknown) == 20
    assert [word[:2] for word in nearest] == [word[:2] for word in unknown]


def about(topics, seed, documents):
    """Documents in which "it" stands for the commonest word of those topics."""
    renamed = {f"t{topic}w0": "it" for topic in topics}
    return [[renamed.get(w, w) for w in line] for line in topical_text(seed, documents)]


def test_groups_that_differ_are_told_apart(fit):
    groups = {"a": about([0], 2, 100), "b": about([5], 3, 100)}
    result = fit.usage("it", groups, permutations=199)
    assert result.p_value == 0.005 and result.distance > 3 * result.chance
    assert result.distance == pytest.approx(1 - cos(*result.vectors.values()))
    assert result.occurrences["b"] == sum(line.count("it") for line in groups["b"])
    assert [next(iter(near))[:2] for near in result.neighbours.values()] == ["t0", "t5"]
    three = fit.usage("it", groups | {"c": about([2], 4, 100)}, permutations=199)
    a, b, c = three.vectors.values()
    assert three.distance == pytest.approx(1 - np.mean([cos(a, b), cos(a, c), cos(b, c)]))


@pytest.mark.slow
def test_p_values_are_uniform_between_random_groups_of_unlike_size(fit):
    """Occurrences in a document share its topic, so permuting them singly would fail this."""
    lines, random = (
        [line for line in about(range(10), 2, 60) if "it" in line],
        np.random.default_rng(1),
    )
    found = []
    for seed in range(100):
        random.shuffle(lines)
        groups = {"few": lines[:8], "many": lines[8:]}
        found.append(fit.usage("it", groups, permutations=99, seed=seed).p_value)
    assert stats.kstest(found, "uniform").pvalue > 0.01


def test_labels_give_what_separate_texts_give(fit):
    labels = pandas.Series([1990, 1980, None] * 100, dtype="Int64")
    by_label = fit.usage("t0w0", labels, permutations=50)
    apart = fit.usage("t0w0", {1980: LINES[1::3], 1990: LINES[::3]}, permutations=50)
    assert by_label.to_dict() == apart.to_dict()


def test_a_model_brings_its_way_of_splitting_text(fit):
    prose = [" ".join(line).upper() + "." for line in LINES]
    model = Word2Vec(prose, tokens="words", vector_size=8, epochs=1, workers=1)
    assert a_la_carte(model, prose).usage("T1W0!").target == "t1w0"
    with pytest.raises(WordvecError, match=r"only 0% of the text's words.*tokens="):
        a_la_carte(model.wv, prose)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda wv, fit: a_la_carte(wv, LINES[:3]), "too few words to fit"),
        (lambda wv, fit: a_la_carte(wv, [""]), "the text is empty"),
        (lambda wv, fit: a_la_carte(wv, LINES, token="words"), "takes no token="),
        (lambda wv, fit: fit.vector("yak"), "'yak' does not occur in the text"),
        (lambda wv, fit: fit.vector("yak", ["yak"]), "no known word around it"),
        (lambda wv, fit: fit.vector(" "), "holds no word"),
        (lambda wv, fit: fit.usage("t0w0", {"a": LINES, "b": []}), "the group 'b' is empty"),
        (lambda wv, fit: fit.usage("t0w0", {"a": LINES, "b": ["x"]}), "occur in the group 'b'"),
        (lambda wv, fit: fit.usage("t0w0", ["a", "b"]), "300 documents but 2 entries"),
    ],
)
def test_errors_name_the_cause(wv, fit, call, cause):
    with pytest.raises(WordvecError, match=cause):
        call(wv, fit)


def test_a_stray_space_makes_no_group_of_its_own():
    lines = topical_text(1, 150)
    fit = a_la_carte(Word2Vec(lines, vector_size=6, epochs=1, workers=1), lines)
    labels = ["Tory", "Whig", "Tory ", " Whig", " "] * 30
    assert list(fit.usage("t0w0", labels, permutations=9).vectors) == ["Tory", "Whig"]
