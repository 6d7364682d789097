"""Accuracy on analogy questions, by section."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wordvec.base import checks
from wordvec.base.arrays import Mask
from wordvec.base.display import Cells
from wordvec.evaluate.datasets import locate
from wordvec.evaluate.grids import TestSet, name_of
from wordvec.evaluate.intervals import Interval, proportion_interval
from wordvec.evaluate.lexicon import RESTRICT_VOCAB, UNKNOWN, Lexicon, Vectors
from wordvec.evaluate.reports import Report, bounds, figure, scope
from wordvec.evaluate.solver import METHODS, NO_ANSWER, solve
from wordvec.evaluate.testsets import Columns, Section, read_questions


@dataclass(frozen=True, kw_only=True)
class AnalogyScore:
    """The score of one section, or of all.

    Attributes
    ----------
    name : str
    accuracy : float or None
        correct / covered, or None if no question is covered.
    interval : (float, float) or None
        Its 95% interval.
    correct, covered, total : int
        The questions answered right, those with four known words, and all.
    """

    name: str
    accuracy: float | None
    interval: Interval | None
    correct: int
    covered: int
    total: int


@dataclass(frozen=True, kw_only=True, repr=False)
class AnalogyReport(Report):
    """Scores on a set of analogy questions. It prints as a table.

    Attributes
    ----------
    overall : AnalogyScore
    sections : tuple of AnalogyScore
    method : {"3cosadd", "3cosmul"}
    words : int
        How many words were searched: the vocabulary, up to `restrict_vocab`.
    restrict_vocab : int or None
    case_insensitive : bool
    """

    overall: AnalogyScore
    sections: tuple[AnalogyScore, ...]
    method: str
    words: int
    restrict_vocab: int | None
    case_insensitive: bool

    def _table(self) -> tuple[str, Cells]:
        rows = [
            [s.name, figure(s.accuracy, ".1%"), bounds(s.interval, ".1%"), f"{s.covered}/{s.total}"]
            for s in (*self.sections, self.overall)
        ]
        caption = f"Analogies by {self.method} {scope(self.words, self.case_insensitive)}"
        return caption, [["section", "accuracy", "95% interval", "covered"], *rows]


def evaluate_analogies(
    wv: Vectors,
    analogies: TestSet = "questions-words",
    *,
    method: str = "3cosadd",
    columns: Columns | None = None,
    restrict_vocab: int | None = RESTRICT_VOCAB,
    case_insensitive: bool = True,
    encoding: str = "utf-8",
    errors: str = "strict",
    progress: bool = False,
) -> AnalogyReport:
    """Answer the questions of a file or a public set.

    Parameters
    ----------
    wv : KeyedVectors
        Or anything with `index_to_key` and `vectors`.
    analogies : str, Path or data frame, default "questions-words"
        Lines of four words under headings ": name", or a table. The default is downloaded.
    method : {"3cosadd", "3cosmul"}, default "3cosadd"
        Whether the three cosines are added or multiplied.
    columns : list of str or int, optional
        The names or positions of a table's four columns of words. By default those with the
        most known words.
    restrict_vocab : int or None, default 300000
        Only so many of the first words count as known. None means all.
    case_insensitive : bool, default True
        Whether words match in any letter case.
    encoding : str, default "utf-8"
        The file's encoding.
    errors : str, default "strict"
        What to do with bytes that do not decode, as in `open`. "ignore" also leaves out
        faulty lines.
    progress : bool, default False
        Show progress bars.

    Examples
    --------
    >>> from pathlib import Path
    >>> from wordvec import KeyedVectors
    >>> words = ["cat", "cats", "dog", "dogs"]
    >>> wv = KeyedVectors.from_arrays(words, [[1, 0], [1, 1], [2, 0.1], [2, 2]])
    >>> _ = Path("questions.txt").write_text(": plural\\ncat cats dog dogs\\n")
    >>> evaluate_analogies(wv, "questions.txt").overall.accuracy
    1.0
    """
    checks.choice("method", method, METHODS)
    lexicon = Lexicon(wv, restrict_vocab, case_insensitive)
    sections, covered, correct = marked(
        lexicon, analogies, method, progress, encoding=encoding, errors=errors, columns=columns
    )
    names = [section.name for section in sections]
    return AnalogyReport(
        overall=_score("overall", np.concatenate(covered), np.concatenate(correct)),
        sections=tuple(map(_score, names, covered, correct)),
        method=method,
        words=len(lexicon.keys),
        restrict_vocab=restrict_vocab,
        case_insensitive=case_insensitive,
    )


def marked(
    lexicon: Lexicon, analogies: TestSet, method: str, progress: bool = False, **reading: Any
) -> tuple[list[Section], list[Mask], list[Mask]]:
    """A set's sections, and for each which questions have four known words, and which are answered
    right. `reading` is for `read_questions`."""
    source = locate(analogies, "analogies", progress=progress)
    sections = read_questions(source, known=lexicon.knows, **reading)
    questions = [question for section in sections for question in section.questions]
    lexicon.warn_if_few(questions, name_of(analogies))
    rows = lexicon.rows(questions, 4)
    covered = np.all(rows != UNKNOWN, axis=1)
    answers = solve(
        lexicon.unit_vectors, lexicon.first_rows, rows[covered, :3], method, progress=progress
    ).rows
    correct = covered.copy()
    correct[covered] = (answers != NO_ANSWER) & (lexicon.first_rows[answers] == rows[covered, 3])
    starts = np.cumsum([len(section.questions) for section in sections])[:-1]
    return sections, np.split(covered, starts), np.split(correct, starts)


def _score(name: str, covered: Mask, correct: Mask) -> AnalogyScore:
    right, asked = int(correct.sum()), int(covered.sum())
    return AnalogyScore(
        name=name,
        accuracy=right / asked if asked else None,
        interval=proportion_interval(right, asked) if asked else None,
        correct=right,
        covered=asked,
        total=len(covered),
    )
