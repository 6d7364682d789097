"""Correlation between cosines and people's ratings of word pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec.base.keys import Key
from wordvec.errors import BadValue
from wordvec.evaluate.datasets import locate
from wordvec.evaluate.intervals import Interval, correlation_interval
from wordvec.evaluate.lexicon import RESTRICT_VOCAB, UNKNOWN, Lexicon, Vectors, arrays_of
from wordvec.evaluate.testsets import Pair, read_pairs
from wordvec.io.paths import StrPath

STEP_PAIRS = 8192


@dataclass(frozen=True, kw_only=True)
class PairReport:
    """Correlations over the covered pairs, with 95% intervals; None where they are undefined."""

    spearman: float | None
    spearman_interval: Interval | None
    pearson: float | None
    pearson_interval: Interval | None
    covered: int
    total: int
    words: int
    restrict_vocab: int | None
    case_insensitive: bool


def evaluate_pairs(
    wv: Vectors,
    pairs: StrPath = "wordsim353",
    *,
    delimiter: str | None = None,
    restrict_vocab: int | None = RESTRICT_VOCAB,
    case_insensitive: bool = True,
    encoding: str = "utf-8",
    progress: bool = False,
) -> PairReport:
    """Correlate cosines with the ratings of a file or a public set.

    `wv` is anything with `index_to_key` and `vectors`. Only its first `restrict_vocab` words
    (None: all) count as known.
    """
    from scipy import stats

    lexicon = Lexicon(*arrays_of(wv), restrict_vocab, case_insensitive)
    rated = read_pairs(locate(pairs, "pairs", progress=progress), encoding, delimiter)
    ratings, cosines, covered = _measure(lexicon, rated)
    ratings, cosines = ratings[covered], cosines[covered]
    spearman = pearson = spearman_interval = pearson_interval = None
    if len(ratings) > 1 and np.ptp(ratings) > 0 and np.ptp(cosines) > 0:
        spearman = float(stats.spearmanr(ratings, cosines).statistic)
        pearson = float(stats.pearsonr(ratings, cosines).statistic)
        spearman_interval = correlation_interval(spearman, len(ratings), ranks=True)
        pearson_interval = correlation_interval(pearson, len(ratings), ranks=False)
    return PairReport(
        spearman=spearman,
        spearman_interval=spearman_interval,
        pearson=pearson,
        pearson_interval=pearson_interval,
        covered=len(ratings),
        total=len(rated),
        words=len(lexicon.keys),
        restrict_vocab=restrict_vocab,
        case_insensitive=case_insensitive,
    )


def gensim_pairs(
    keys: Sequence[Key],
    vectors: NDArray[Any],
    pairs: StrPath,
    delimiter: str | None = None,
    encoding: str = "utf-8",
    restrict_vocab: int | None = RESTRICT_VOCAB,
    case_insensitive: bool = True,
    dummy4unknown: bool = False,
) -> tuple[Any, Any, float]:
    """SciPy's Pearson and Spearman results, and the percentage of pairs with an unknown word."""
    from scipy import stats

    lexicon = Lexicon(keys, vectors, restrict_vocab, case_insensitive)
    rated = read_pairs(locate(pairs, "pairs"), encoding, delimiter)
    ratings, cosines, covered = _measure(lexicon, rated)
    if not dummy4unknown:
        ratings, cosines = ratings[covered], cosines[covered]
    if len(ratings) < 2:
        raise BadValue(
            f"the vectors cover {covered.sum()} of the {len(covered):,} pairs in {pairs}, and a "
            "correlation needs 2; check the language, restrict_vocab and case_insensitive"
        )
    unknown = float(np.mean(~covered) * 100)
    return stats.pearsonr(ratings, cosines), stats.spearmanr(ratings, cosines), unknown


def _measure(
    lexicon: Lexicon, pairs: Sequence[Pair]
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[Any]]:
    """Each pair's rating, its cosine (0 with an unknown word), and whether both are known."""
    rows = lexicon.rows([(pair.first, pair.second) for pair in pairs], 2)
    covered = np.all(rows != UNKNOWN, axis=1)
    known = np.flatnonzero(covered)
    cosines = np.zeros(len(pairs))
    for start in range(0, len(known), STEP_PAIRS):
        step = known[start : start + STEP_PAIRS]
        cosines[step] = np.einsum("ij,ij->i", *map(lexicon.unit_vectors, rows[step].T))
    return np.array([pair.rating for pair in pairs]), cosines, covered
