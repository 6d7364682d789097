"""Correlation between cosines and people's ratings of word pairs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wordvec.base.arrays import Array, Mask
from wordvec.base.cosine import row_blocks
from wordvec.base.display import Cells
from wordvec.base.docstrings import parameters_from
from wordvec.evaluate.analogies import evaluate_analogies
from wordvec.evaluate.datasets import locate
from wordvec.evaluate.grids import TestSet, name_of
from wordvec.evaluate.intervals import Interval, correlation_interval
from wordvec.evaluate.lexicon import RESTRICT_VOCAB, UNKNOWN, Lexicon, Vectors
from wordvec.evaluate.reports import Report, bounds, figure, scope
from wordvec.evaluate.testsets import Columns, read_pairs


@dataclass(frozen=True, kw_only=True, repr=False)
class PairReport(Report):
    """Correlations of cosines with ratings, over the covered pairs. It prints as a table.

    Attributes
    ----------
    spearman, pearson : float or None
        None where they are undefined.
    spearman_interval, pearson_interval : (float, float) or None
        Their 95% intervals.
    covered, total : int
        The pairs with two known words, and all.
    words : int
        How many words were searched: the vocabulary, up to `restrict_vocab`.
    restrict_vocab : int or None
    case_insensitive : bool
    """

    spearman: float | None
    spearman_interval: Interval | None
    pearson: float | None
    pearson_interval: Interval | None
    covered: int
    total: int
    words: int
    restrict_vocab: int | None
    case_insensitive: bool

    def _table(self) -> tuple[str, Cells]:
        covered = f"{self.covered}/{self.total}"
        rows = [
            [name, figure(score, ".3f"), bounds(interval, ".3f"), covered]
            for name, score, interval in [
                ("Spearman", self.spearman, self.spearman_interval),
                ("Pearson", self.pearson, self.pearson_interval),
            ]
        ]
        caption = f"Word pairs {scope(self.words, self.case_insensitive)}"
        return caption, [["", "correlation", "95% interval", "covered"], *rows]


@parameters_from(evaluate_analogies)
def evaluate_pairs(
    wv: Vectors,
    pairs: TestSet = "wordsim353",
    *,
    delimiter: str | None = None,
    columns: Columns | None = None,
    restrict_vocab: int | None = RESTRICT_VOCAB,
    case_insensitive: bool = True,
    encoding: str = "utf-8",
    errors: str = "strict",
    progress: bool = False,
) -> PairReport:
    """Correlate cosines with the ratings of a file or a public set.

    Parameters
    ----------
    pairs : str, Path or data frame, default "wordsim353"
        A table of two words and a rating, or "wordsim353" or "simlex999", which are downloaded.
    delimiter : str, optional
        What stands between the columns. Detected by default.
    columns : list of str or int, optional
        The names or positions of the two words' columns and the rating's. Needed only where
        neither the header nor the contents tell.

    Examples
    --------
    >>> from pathlib import Path
    >>> from wordvec import KeyedVectors
    >>> wv = KeyedVectors.from_arrays(["cup", "mug", "road"], [[1, 0], [1, 0.1], [0, 1]])
    >>> _ = Path("pairs.csv").write_text("cup,mug,9\\ncup,road,1\\nmug,road,2\\n")
    >>> round(evaluate_pairs(wv, "pairs.csv").spearman, 3)
    1.0
    """
    from scipy import stats

    lexicon = Lexicon(wv, restrict_vocab, case_insensitive)
    words, ratings, cosines, covered = measured(
        lexicon,
        pairs,
        progress,
        encoding=encoding,
        delimiter=delimiter,
        errors=errors,
        columns=columns,
    )
    lexicon.warn_if_few(words, name_of(pairs))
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
        total=len(words),
        words=len(lexicon.keys),
        restrict_vocab=restrict_vocab,
        case_insensitive=case_insensitive,
    )


def measured(
    lexicon: Lexicon, pairs: TestSet, progress: bool = False, **reading: Any
) -> tuple[list[tuple[str, str]], Array, Array, Mask]:
    """Each pair's words, its rating, its cosine (0 with an unknown word), and whether both words
    are known. `reading` is for `read_pairs`."""
    rated = read_pairs(locate(pairs, "pairs", progress=progress), known=lexicon.knows, **reading)
    words = [(pair.first, pair.second) for pair in rated]
    rows = lexicon.rows(words, 2)
    covered = np.all(rows != UNKNOWN, axis=1)
    known, cosines = np.flatnonzero(covered), np.zeros(len(rated))
    for block in map(known.__getitem__, row_blocks(len(known), lexicon.vectors.shape[1])):
        cosines[block] = np.einsum("ij,ij->i", *map(lexicon.unit_vectors, rows[block].T))
    return words, np.array([pair.rating for pair in rated]), cosines, covered
