"""Readers of the two kinds of test set: analogy questions and rated word pairs.

The delimiter and the columns are those that most lines have. Where a table has more columns of
text than a test needs, its words are in those that hold the most distinct known words.
"""

import csv
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wordvec.base import checks
from wordvec.errors import BadType, BadValue, warn
from wordvec.io.paths import StrPath
from wordvec.io.text import open_text

MAX_BYTES = 50_000_000
DELIMITERS = ("\t", ";", ",", "|", " ")
SAMPLE_LINES = 200  # that decide a table's delimiter and columns
MAX_TAGS = 12  # distinct values in a column of labels or parts of speech

_NUMBER = re.compile(r"[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?")
_UNRATED = re.compile(r"\W*|n/?a|nan|null|-?inf(inity)?|#.*", re.IGNORECASE)  # no column's name
_NAME = re.compile(  # of a column of analogies
    r"(?i)(word|term|w|q|)[ _]?[0-9a-d][*']?|[ab]_?(star|prime)|target|answer|expected|solution"
)
_LABEL = re.compile(r"(?i)(sub)?(category|section|label|relation|type|group|task)([ _]?name)?")
_PICK = "give columns= (--set-columns), their names or their positions from 0"

Known = Callable[[str], bool]  # whether the vectors have a word
Columns = Sequence[int | str]
Row = list[str]


class Section(NamedTuple):
    name: str
    questions: list[list[str]]


class Pair(NamedTuple):
    first: str
    second: str
    rating: float


class _Shape(NamedTuple):
    """Which columns of a table may hold words, and which hold numbers."""

    delimiter: str
    texts: tuple[int, ...]
    numbers: tuple[int, ...]


def read_questions(
    path: StrPath,
    encoding: str = "utf-8",
    *,
    errors: str = "strict",
    columns: Columns | None = None,
    known: Known = bool,
) -> list[Section]:
    """Lines of four words under headings ": name", or a table, which may have a column of names.

    Questions without a section's name get the file's.
    """
    lines = _read_lines(path, encoding, errors)
    lines = [each for each in lines if "#" not in each[1] or each[1].split()[0] != "#"]
    shape = _usual_shape([line for _, line in lines[:SAMPLE_LINES]], DELIMITERS, _question_shape)
    if shape is None:
        raise BadValue(
            f"{path} holds no analogy question; give four words a line, with spaces between "
            "them, such as 'man woman king queen'"
        )
    rows = [_question_fields(line, shape.delimiter) for _, line in lines]
    if columns is None:
        words = _word_columns(path, rows, shape.texts[::-1], 4, known)
        top = _top_of_questions(rows, shape, words)
        if shape.delimiter != " " and len(shape.texts) == 4:
            _refuse_label(path, rows, top, words, known)
    else:
        words, top = _given_columns(path, rows, columns, 4)
        top = top or _top_of_questions(rows, shape, words)
    label = _label_column(rows[top:], [column for column in shape.texts if column not in words])
    width = max(*shape.texts, *shape.numbers, *words) + 1
    sections: list[Section] = []
    named: dict[str, Section] = {}
    skipped = []
    for (number, line), row in zip(lines[top:], rows[top:], strict=True):
        question = row if words == [0, 1, 2, 3] and len(row) == 4 else _cells(row, words)
        if ":" in line and _is_heading(row):
            sections.append(Section(" ".join(row).strip().lstrip(":").strip(), []))
        elif all(question) and not (width == 4 and any(row[4:])):
            if label is not None:
                (name,) = _cells(row, [label])
                named.setdefault(name, Section(name, [])).questions.append(question)
                continue
            sections = sections or [Section(Path(path).stem, [])]
            sections[-1].questions.append(question)
        elif any(row):
            skipped.append((number, line))
    sections += named.values()
    if not any(section.questions for section in sections):
        raise BadValue(f"{path} holds no analogy question in the columns {words}", _PICK)
    _warn_skipped(path, skipped, "four words")
    return sections


def read_pairs(
    path: StrPath,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    *,
    errors: str = "strict",
    columns: Columns | None = None,
    known: Known = bool,
) -> list[Pair]:
    """A table of two words and a rating. Lines above its first row are its title and header."""
    if delimiter is not None and (not isinstance(delimiter, str) or not delimiter):
        raise BadValue(f"delimiter must be a string, or None to detect it, not {delimiter!r}")
    lines = [(n, line) for n, line in _read_lines(path, encoding, errors) if line[0] != "#"]
    sample = [line for _, line in lines[:SAMPLE_LINES]]
    shape = _usual_shape(sample, [delimiter] if delimiter else DELIMITERS, _pair_shape)
    if shape is None:
        raise BadValue(
            f"{path} holds no rated word pairs; give two words and a number a line, "
            f"with {repr(delimiter) if delimiter else 'tabs, commas or semicolons'} between them"
        )
    rows = [_fields(line, shape.delimiter) for _, line in lines]
    if columns is None:
        chosen = _pair_columns(path, rows, shape, known)
    else:
        chosen, _ = _given_columns(path, rows, columns, 3)
    pairs, skipped, headed = [], [], False
    for (number, line), row in zip(lines, rows, strict=True):
        first, second, rating = _cells(row, chosen)
        if first and second and (value := _number(rating)) is not None:
            pairs.append(Pair(first, second, value))
        elif not pairs and not (first and second and len(row) > chosen[2]):
            continue  # a title
        elif not pairs and not headed and not _UNRATED.fullmatch(rating):
            headed = True
        elif any(row):
            skipped.append((number, line))
    if not pairs:
        raise BadValue(f"{path} holds no two words and a rating in the columns {chosen}", _PICK)
    _warn_skipped(path, skipped, "two words and a rating")
    return pairs


def _read_lines(path: StrPath, encoding: str, errors: str) -> list[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    with open_text(path, encoding, errors) as file:
        try:
            text = file.read(MAX_BYTES + 1)
        except UnicodeError as error:
            cure = "save it as UTF-8, or name its encoding with encoding= (--set-encoding)"
            raise BadValue(f"{path} is not {encoding} text ({error})", cure) from error
    if len(text) > MAX_BYTES:
        raise BadValue(f"{path} is over {MAX_BYTES:,} bytes, the limit for a test set; split it")
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def _fields(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = line.replace("\t", " ").strip()
    fields = line.split(delimiter)
    if len(delimiter) == 1:
        with suppress(csv.Error):  # a stray quote, or a very long line, is taken as it stands
            fields = next(
                csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
            )
    return [field.strip() for field in fields]


def _number(field: str) -> float | None:
    field = unicodedata.normalize("NFKC", field).replace("\N{MINUS SIGN}", "-")
    value = float(field.replace(",", ".")) if _NUMBER.fullmatch(field) else math.nan
    return value if math.isfinite(value) else None


def _cells(row: Row, columns: Sequence[int]) -> Row:
    return [row[column] if column < len(row) else "" for column in columns]


def _usual_shape(
    lines: Sequence[str], delimiters: Sequence[str], shape_of: Callable[[str, str], _Shape | None]
) -> _Shape | None:
    """The commonest shape, under the first of the delimiters that give most lines one."""
    ballots = [[s for line in lines if (s := shape_of(line, each))] for each in delimiters]
    fullest = max(ballots, key=len)
    votes = Counter(fullest)
    # A tie goes to the later shape, as titles stand above the table.
    return max(reversed(votes), key=votes.__getitem__, default=None)


def _shape(row: Row, delimiter: str) -> _Shape:
    filled = [column for column, field in enumerate(row) if field]
    numbers = tuple(column for column in filled if _number(row[column]) is not None)
    return _Shape(delimiter, tuple(column for column in filled if column not in numbers), numbers)


def _pair_shape(line: str, delimiter: str) -> _Shape | None:
    shape = _shape(_fields(line, delimiter), delimiter)
    if len(shape.texts) >= 2:
        return shape if shape.numbers else None
    filled = sorted(shape.texts + shape.numbers)
    if len(filled) >= 3 and filled[-1] in shape.numbers:  # the words may be numbers: item ids
        return _Shape(delimiter, tuple(filled[:-1]), (filled[-1],))
    return None


def _question_fields(line: str, delimiter: str) -> Row:
    if delimiter != " ":
        return _fields(line, delimiter)
    if line.isascii():
        return line.split()
    words = [word for word in line.replace("\t", " ").split(" ") if word]
    # With another count, a no-break space stands between words, not inside one.
    return words if len(words) == 4 else line.split()


def _is_heading(row: Row) -> bool:
    return row[0] == ":" or (row[0].startswith(":") and not any(row[1:]))


def _question_shape(line: str, delimiter: str) -> _Shape | None:
    if delimiter != " " and delimiter not in line:
        return None
    shape = _shape(row := _question_fields(line, delimiter), delimiter)
    filled = tuple(sorted(shape.texts + shape.numbers))
    if _is_heading(row) or len(filled) < 4 or (delimiter == " " and len(filled) > 4):
        return None
    return shape if len(shape.texts) >= 4 else _Shape(delimiter, filled, ())


def _word_columns(
    path: StrPath, rows: Sequence[Row], texts: Sequence[int], count: int, known: Known
) -> list[int]:
    """The `count` columns with the most distinct known words; in a tie, the first of `texts`."""
    if len(texts) == count:
        return sorted(texts)
    rows = [row for row in rows if len(row) > max(texts)]
    values = {column: {row[column] for row in rows} for column in texts}
    varied = sorted(map(len, values.values()))[-count]

    def merit(column: int) -> int:
        """Tags do not count, though a large vocabulary has "n" and "noun" too."""
        if len(values[column]) <= min(MAX_TAGS, varied // 4):
            return -1
        return sum(known(word) for word in values[column] if len(word) > word.isascii())

    ranked = sorted(texts, key=merit, reverse=True)
    chosen = sorted(ranked[:count])
    if 2 * merit(ranked[count]) > max(merit(ranked[count - 1]), 0):
        warn(
            f"{path} has known words in more than {count} columns, and those at positions "
            f"{chosen} are taken; to use others, {_PICK}"
        )
    return chosen


def _pair_columns(path: StrPath, rows: Sequence[Row], shape: _Shape, known: Known) -> list[int]:
    rated = [row for row in rows if _number(*_cells(row, shape.numbers[-1:])) is not None]
    words = _word_columns(path, rated, shape.texts, 2, known)
    # Numbers before the words are row numbers, unless there are no others.
    ratings = [column for column in shape.numbers if column > words[1]] or shape.numbers[::-1]
    if len(ratings) > 1:
        warn(
            f"{path} has {len(ratings)} columns of numbers, and column {ratings[0] + 1} is taken "
            f"as the rating; to use another, give columns={[*words, ratings[1]]} (--set-columns)"
        )
    return [*words, ratings[0]]


def _given_columns(
    path: StrPath, rows: Sequence[Row], columns: Columns, count: int
) -> tuple[list[int], int]:
    """Their positions and, if there are names among them, the first row below the header."""
    if not isinstance(columns, list | tuple) or len(columns) != count:
        raise BadType(f"columns must list {count} names or positions, not {columns!r}")
    names = {column for column in columns if isinstance(column, str)}
    top = next((place for place, row in enumerate(rows) if names <= set(row)), None)
    if top is None:
        cure = f"choose from {max(rows[:3], key=len)!r:.200}, or give positions from 0"
        raise BadValue(f"no line of {path} has the column names {sorted(names)}", cure)
    positions = [
        rows[top].index(each) if isinstance(each, str) else checks.integer("a column", each, 0)
        for each in columns
    ]
    return positions, top + 1 if names else 0


def _top_of_questions(rows: Sequence[Row], shape: _Shape, words: Sequence[int]) -> int:
    """The first row below a table's title and header."""
    for place, row in enumerate(rows[:SAMPLE_LINES]):
        if _is_heading(row):
            break
        if all(cells := _cells(row, words)):
            named = sum(bool(_NAME.fullmatch(cell)) for cell in cells) >= 3
            lettered = shape.delimiter == " " and max(map(len, cells)) == 1
            ids = all(_number(cell) is not None for cell in cells)
            unnumbered = any(_number(cell) is None for cell in _cells(row, shape.numbers))
            return place + 1 if unnumbered or (named and not lettered and not ids) else 0
    return 0


def _refuse_label(
    path: StrPath, rows: Sequence[Row], top: int, words: Sequence[int], known: Known
) -> None:
    """In an analogy each column has its like in another. One that has none holds labels."""
    questions = [cells for row in rows[top:] if all(cells := _cells(row, words))]
    header = _cells(rows[top - 1], words) if top else [""] * len(words)
    columns = [set(cells) for cells in zip(*questions, strict=True)]
    for place, values in enumerate(columns):
        others = columns[:place] + columns[place + 1 :]
        fewest = min(map(len, others))
        unknown = not any(map(known, values)) and all(any(map(known, each)) for each in others)
        if _LABEL.fullmatch(header[place]) or len(values) * (2 if unknown else 4) <= fewest:
            raise BadValue(
                f"{path} has only three columns of words: the one at position {words[place]} "
                f"seems to hold labels, such as {questions[0][place]!r:.40}",
                f"add the missing column or, if these are words, {_PICK}",
            )


def _label_column(rows: Sequence[Row], others: Sequence[int]) -> int | None:
    """Of the columns whose values repeat, the one that divides the questions most finely."""
    counts = {column: len({row[column] for row in rows if column < len(row)}) for column in others}
    repeating = [column for column in others if counts[column] <= max(len(rows) // 2, MAX_TAGS)]
    return max(repeating, key=counts.__getitem__, default=None)


def _warn_skipped(path: StrPath, skipped: Sequence[tuple[int, str]], expected: str) -> None:
    if skipped:
        number, line = skipped[0]
        warn(
            f"left out {len(skipped):,} of the lines of {path}, which do not hold {expected}; "
            f"the first is line {number}: {line[:60]!r}"
        )
