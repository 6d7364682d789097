import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from wordvec import KeyedVectors, WordvecError
from wordvec.evaluate import evaluate_analogies, evaluate_pairs, solver
from wordvec.evaluate.intervals import correlation_interval, proportion_interval


@pytest.fixture
def questions(peer, tmp_path):
    """Questions whose fourth word is one of the three best answers, so that many are right."""
    rng = np.random.default_rng(2)
    lines = []
    for section in ("first", "second"):
        lines.append(f": {section}")
        for _ in range(100):
            a, b, c = (peer.index_to_key[i] for i in rng.choice(300, 3, replace=False))
            lines.append(f"{a} {b} {c} {peer.most_similar([b, c], [a])[rng.integers(3)][0]}")
    path = tmp_path / "questions.txt"
    path.write_text("\n".join([*lines, ": uncovered", "w1 w2 w3 absent"]))
    return path


@pytest.fixture
def pairs(tmp_path):
    rng = np.random.default_rng(3)
    rows = [(*rng.choice(280, 2, replace=False), rng.integers(40) / 4) for _ in range(120)]
    path = tmp_path / "pairs.tsv"
    path.write_text("".join(f"{'wW'[b % 2]}{a}\tw{b}\t{rating}\n" for a, b, rating in rows))
    return path


@pytest.mark.parametrize("restrict_vocab", [200, 300_000])
@pytest.mark.parametrize("case_insensitive", [True, False])
@pytest.mark.parametrize("dummy4unknown", [True, False])
def test_results_are_gensims(
    wv, peer, questions, pairs, restrict_vocab, case_insensitive, dummy4unknown
):
    rules = {"restrict_vocab": restrict_vocab, "case_insensitive": case_insensitive}
    options = {**rules, "dummy4unknown": dummy4unknown}
    analogies = peer.evaluate_word_analogies(questions, **options)
    assert analogies[0] > 0.05
    assert wv.evaluate_word_analogies(questions, **options) == analogies
    pearson, spearman, unknown = peer.evaluate_word_pairs(pairs, **options)
    ours = wv.evaluate_word_pairs(pairs, **options)
    assert [*ours[0], *ours[1], ours[2]] == pytest.approx([*pearson, *spearman, unknown], abs=1e-5)
    if not dummy4unknown:
        assert evaluate_analogies(wv, questions, **rules).overall.accuracy == analogies[0]
        report = evaluate_pairs(wv, pairs, **rules)
        assert (report.pearson, report.spearman) == (ours[0][0], ours[1][0])
        assert 100 - 100 * report.covered / report.total == pytest.approx(unknown)


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")
def test_3cosmul_gives_gensims_answers(wv, peer, tmp_path):
    path = tmp_path / "questions.txt"
    asked = [(f"w{i}", f"w{i + 1}", f"w{i + 50}") for i in range(200)]
    path.write_text(
        "".join(f"{a} {b} {c} {peer.most_similar_cosmul([b, c], [a])[0][0]}\n" for a, b, c in asked)
    )
    assert (
        evaluate_analogies(wv, path, method="3cosmul", case_insensitive=False).overall.correct
        == 200
    )
    assert evaluate_analogies(wv, path, case_insensitive=False).overall.correct < 200


@pytest.mark.filterwarnings("ignore:the vectors cover only")
def test_the_standard_questions_give_gensims_result(data):
    theirs = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(
        data / "golden" / "skipgram-hs.bin", binary=True
    )
    path = data / "eval" / "questions-words.txt"
    overall = evaluate_analogies(theirs, path).overall
    assert (overall.accuracy, overall.total) == (theirs.evaluate_word_analogies(path)[0], 19_544)


@given(st.integers(0, 1000), st.integers(4, 40), st.integers(1, 9))
def test_blocks_give_the_plain_answer_and_ties_go_to_the_lower_row(monkeypatch, seed, words, block):
    monkeypatch.setattr(solver, "BLOCK_WORDS", block)
    monkeypatch.setattr(solver, "BATCH_QUESTIONS", 7)
    monkeypatch.setattr(solver, "STEP_QUESTIONS", 3)
    rng = np.random.default_rng(seed)
    vectors = rng.integers(-2, 3, (words, 3)).astype(np.float32)
    asked = rng.integers(words, size=(20, 3))
    found = solver.solve(vectors.__getitem__, np.arange(words), asked, "3cosadd", runners_up=True)
    a, b, c = vectors[asked.T]
    scores = (b - a + c) @ vectors.T
    np.put_along_axis(scores, asked, -np.inf, axis=1)
    assert found.rows.tolist() == scores.argmax(axis=1).tolist()
    assert found.runners_up.tolist() == np.sort(scores)[:, -2].tolist()


@pytest.mark.filterwarnings("ignore:the vectors cover only")
def test_nothing_covered_is_no_score(wv, questions, pairs):
    report = evaluate_analogies(wv, questions)
    last = report.sections[-1]
    assert (last.accuracy, last.interval, last.covered, last.total) == (None, None, 0, 1)
    assert (report.words, report.restrict_vocab, report.case_insensitive) == (300, 300_000, True)
    assert evaluate_analogies(KeyedVectors(3), questions).overall.accuracy is None
    assert evaluate_pairs(wv, pairs, restrict_vocab=1).spearman is None
    with pytest.raises(WordvecError, match="cover 0 of the 120 pairs"):
        KeyedVectors.from_arrays(["x"], np.ones((1, 2))).evaluate_word_pairs(pairs)


def test_a_zero_vector_scores_and_a_nan_is_named(wv, questions, pairs):
    wv.vectors[:30] = 0
    assert np.isfinite(evaluate_pairs(wv, pairs).spearman)
    assert evaluate_analogies(wv, questions, method="3cosmul").overall.correct > 0
    wv.vectors[7] = np.nan
    with pytest.raises(WordvecError, match="'w7' holds NaN"):
        evaluate_analogies(wv, questions)


def test_bad_settings_are_refused(wv, questions):
    with pytest.raises(WordvecError, match="method must be one of"):
        evaluate_analogies(wv, questions, method="add")
    with pytest.raises(WordvecError, match="restrict_vocab must be at least 1"):
        evaluate_analogies(wv, questions, restrict_vocab=0)
    with pytest.raises(WordvecError, match=r"model\.wv"):
        evaluate_analogies("vectors.bin", questions)


@pytest.mark.parametrize(("right", "asked"), [(0, 1), (3, 10), (10, 10), (4000, 12_000)])
def test_an_accuracys_interval_is_wilsons(right, asked):
    expected = stats.binomtest(right, asked).proportion_ci(method="wilson")
    assert proportion_interval(right, asked) == pytest.approx(tuple(expected))


def test_a_correlations_interval_is_fishers_and_wider_for_ranks():
    x, noise = np.random.default_rng(0).normal(size=(2, 50))
    result = stats.pearsonr(x, x + noise)
    low, high = correlation_interval(result.statistic, 50, ranks=False)
    assert (low, high) == pytest.approx(tuple(result.confidence_interval()))
    rank_low, rank_high = correlation_interval(result.statistic, 50, ranks=True)
    assert rank_low < low < high < rank_high
    assert correlation_interval(1.0, 50, ranks=True) == pytest.approx((1, 1))


def test_the_similarity_function_picks_the_method(wv, questions, monkeypatch):
    monkeypatch.setenv("HOME", str(questions.parent))
    score, _ = wv.evaluate_word_analogies(
        "~/questions.txt", similarity_function="most_similar_cosmul"
    )
    assert score == evaluate_analogies(wv, questions, method="3cosmul").overall.accuracy
    assert score != wv.evaluate_word_analogies(questions)[0]
