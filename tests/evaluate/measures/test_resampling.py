from collections import Counter

import numpy as np
import pytest
from scipy import stats

from tests.reference.measures import topical_text
from wordvec import Doc2Vec, FastText, GloVe, Phrases, Word2Vec, WordvecError, WordvecWarning
from wordvec.evaluate import bootstrap, semantic_axis, weat

LINES = topical_text(1, documents=100)


def as_it_is(corpus, seed):
    return corpus


def similarity(model):
    return model.wv.similarity("t0w0", "t0w1")


def test_whole_documents_are_drawn_with_replacement_from_one_reading():
    lines, seen = [[f"d{n}"] * (n % 3 + 1) for n in range(300)], []

    def statistic(corpus):
        seen.append(list(corpus))
        counts = dict(zip(corpus.encoded.keys(), corpus.encoded.counts.tolist(), strict=True))
        assert counts == Counter(word for line in seen[-1] for word in line)
        return corpus.total_words

    result = bootstrap(iter([[], *lines]), statistic, as_it_is, resamples=5)
    assert seen[0] == lines
    for drawn in seen[1:]:
        assert len(drawn) == 300 and all(line in lines for line in drawn)
        assert 170 < len(set(map(tuple, drawn))) < 210  # 1 - 1/e of them
    values = [sum(map(len, drawn)) for drawn in seen[1:]]
    assert result.estimate == 600
    assert result.interval == pytest.approx(stats.t.interval(0.95, 4, 600, np.std(values, ddof=1)))


@pytest.mark.slow
def test_intervals_cover_the_truth():
    """Of a mean length, and of the difference between two corpora that have the same."""
    random, covered = np.random.default_rng(1), []
    for seed in range(150):
        corpora = {name: ["a " * n for n in 1 + random.poisson(4, 60)] for name in "ab"}
        result = bootstrap(corpora, lambda c: c.total_words / 60, as_it_is, resamples=5, seed=seed)
        ends = [one.interval for one in result.estimates.values()]
        covered.append(
            [low < truth < high for (low, high), truth in zip(ends, (5, 5, 0), strict=True)]
        )
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.04)


@pytest.mark.parametrize("kind", [Word2Vec, GloVe, FastText, Doc2Vec])
def test_any_model_lends_its_settings_and_stays_untrained(kind):
    small = {"bucket": 50} if kind is FastText else {}
    model, trained = kind(vector_size=6, epochs=2, tokens="words", workers=1, **small), []
    prose = [" ".join(line).upper() for line in LINES]
    bootstrap(prose, lambda m: trained.append(m) or similarity(m), model, resamples=2)
    assert [one.wv.vector_size for one in trained] == [6] * 3 and not len(model.wv)
    assert len({one.seed for one in trained}) == 3


def test_a_seed_repeats_the_study_on_any_threads():
    def values(**settings):
        model = Word2Vec(vector_size=6, epochs=1, deterministic=True, **settings)
        return bootstrap(LINES, similarity, model, resamples=2).to_dict()

    assert values(workers=1) == values(workers=3) != values(seed=2)


def test_phrases_are_joined_once():
    phrases = Phrases(LINES, min_count=2, threshold=0.5)
    model, words = Word2Vec(vector_size=4, epochs=1, phrases=phrases), []
    bootstrap(LINES, lambda m: words.append(m.corpus_total_words) or 0, model, resamples=2)
    assert words[0] == sum(len(phrases[line]) for line in LINES) < 3000


def test_results_of_other_measures_and_two_corpora():
    model, corpora = Word2Vec(vector_size=6, workers=1), {"a": LINES[:50], "b": LINES[50:]}
    lists = [[f"t{t}w0", f"t{t}w1"] for t in range(4)]
    tested = bootstrap(LINES, lambda m: weat(m, *lists), model, resamples=2)
    assert list(tested.estimates) == [("all", "effect_size")]
    placed = bootstrap(corpora, lambda m: semantic_axis(m, lists[:1], ["t1w0"]), model, resamples=2)
    a, b, difference = (placed.estimates[name, "t1w0"] for name in ("a", "b", "difference"))
    assert difference.estimate == b.estimate - a.estimate
    with pytest.raises(WordvecError, match="several estimates"):
        _ = placed.interval


def test_missing_words_are_named_and_corpora_are_measured_with_the_same_lists():
    model = Word2Vec(vector_size=6, epochs=1, workers=1)
    corpora = {"old": [[*line, "yak"] for line in LINES], "new": LINES}
    pairs, words = [(f"t0w{n}", f"t1w{n}") for n in range(4)], ["t2w0", "yak", "enginer"]
    result = bootstrap(corpora, lambda m: semantic_axis(m, pairs, words), model, resamples=2)
    assert result.missing == {"old": ["enginer"], "new": ["yak", "enginer"]}
    assert "missing from new: 'yak', 'enginer'" in repr(result)
    x, y = zip(*pairs, strict=True)
    for cause, statistic in [
        ("only some.*'yak'", lambda m: semantic_axis(m, [*pairs, ("yak", "t3w0")], words)),
        ("only some.*'yak'", lambda m: weat(m, [*x, "yak"], y, ["t2w0"], ["t3w0"])),
        ("corpus 'new', 'yak'.*min_count", lambda m: m.wv.similarity("yak", "t0w0")),
    ]:
        with pytest.raises(WordvecError, match=cause):
            bootstrap(corpora, statistic, model)


def test_a_word_that_many_resamples_lack_gets_no_interval():
    model, lines = Word2Vec(vector_size=4, epochs=1), [*LINES, ["yak"] * 9]
    with pytest.warns(WordvecWarning, match="no value"):
        result = bootstrap(lines, lambda m: m.wv.similarity("yak", "t0w0"), model)
    assert result.interval is None and "estimate" in repr(result)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"corpus": LINES[:1]}, "too few documents.*: 1,"),
        ({"corpus": {"a": LINES, "b": []}}, "the corpus 'b' is empty"),
        ({"model": Word2Vec}, "a model to copy"),
        ({"model": Word2Vec(checkpoint="run")}, "checkpoint"),
        ({"statistic": lambda m: m.wv.most_similar("t0w0")}, "must give a number"),
        ({"statistic": lambda m: m.wv["yak"]}, "yak"),
        ({"resamples": 1}, "resamples must be at least 2"),
    ],
)
def test_errors_name_the_cause(changes, cause):
    usual = {"corpus": LINES, "statistic": similarity, "model": Word2Vec(vector_size=4)}
    with pytest.raises(WordvecError, match=cause):
        bootstrap(**usual | changes)
