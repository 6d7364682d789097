"""Readers of the two kinds of test set: analogy questions and rated word pairs."""

import csv
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wordvec.errors import BadValue, warn
from wordvec.io.paths import StrPath
from wordvec.io.text import open_text

MAX_BYTES = 50_000_000
DELIMITERS = ("\t", ";", ",", "|", " ")
SAMPLE_LINES = 200  # that decide a table's delimiter and columns

_NUMBER = re.compile(r"[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?")
_UNRATED = re.compile(r"\W*|n/?a|nan|null|-?inf(inity)?|#.*", re.IGNORECASE)  # no column's name


class Section(NamedTuple):
    name: str
    questions: list[list[str]]


class Pair(NamedTuple):
    first: str
    second: str
    rating: float


class _Layout(NamedTuple):
    delimiter: str
    first: int
    second: int
    ratings: tuple[int, ...]  # the columns that could be the rating; the first is taken


def read_questions(path: StrPath, encoding: str = "utf-8") -> list[Section]:
    """Lines of four words, under headings ": name". Before any heading, the name is the file's."""
    sections: list[Section] = []
    skipped = []
    for number, line in _read_lines(path, encoding):
        words = [word for word in line.replace("\t", " ").split(" ") if word]
        if len(words) != 4:  # then a no-break space stands between words, not inside one
            words = line.split()
        if words[0] == ":" or (len(words) == 1 and words[0].startswith(":")):
            sections.append(Section(line.strip().lstrip(":").strip(), []))
        elif words[0] == "#":
            continue
        elif len(words) == 4:
            if not sections:
                sections.append(Section(Path(path).stem, []))
            sections[-1].questions.append(words)
        else:
            skipped.append((number, line))
    if not any(section.questions for section in sections):
        raise BadValue(
            f"{path} holds no analogy question; give four words a line, with spaces between "
            "them, such as 'man woman king queen'"
        )
    _warn_skipped(path, skipped, "four words")
    return sections


def read_pairs(path: StrPath, encoding: str = "utf-8", delimiter: str | None = None) -> list[Pair]:
    """A table of two words and a rating. Lines above its first row are its title and header."""
    if delimiter is not None and (not isinstance(delimiter, str) or not delimiter):
        raise BadValue(f"delimiter must be a string, or None to detect it, not {delimiter!r}")
    lines = [(number, line) for number, line in _read_lines(path, encoding) if line[0] != "#"]
    sample = [line for _, line in lines[:SAMPLE_LINES]]
    guesses = [_guess_layout(sample, each) for each in ([delimiter] if delimiter else DELIMITERS)]
    layout = max(
        filter(None, guesses),
        key=lambda guess: sum(_pair(line, guess) is not None for line in sample),
        default=None,
    )
    if layout is None:
        raise BadValue(
            f"{path} holds no rated word pairs; give two words and a number a line, "
            f"with {repr(delimiter) if delimiter else 'tabs, commas or semicolons'} between them"
        )
    pairs, skipped, headed = [], [], False
    for number, line in lines:
        if pair := _pair(line, layout):
            pairs.append(pair)
            continue
        fields = _fields(line, layout.delimiter)
        if not pairs and not _has_words(fields, layout):
            continue  # a title
        if not pairs and not headed and not _UNRATED.fullmatch(fields[layout.ratings[0]]):
            headed = True
        elif any(fields):
            skipped.append((number, line))
    if len(layout.ratings) > 1:
        warn(
            f"{path} has {len(layout.ratings)} columns of numbers, and column "
            f"{layout.ratings[0] + 1} is taken as the rating; to use another, delete the rest"
        )
    _warn_skipped(path, skipped, "two words and a rating")
    return pairs


def _read_lines(path: StrPath, encoding: str) -> list[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    with open_text(path, encoding) as file:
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


def _guess_layout(lines: Sequence[str], delimiter: str) -> _Layout | None:
    """The layout that most lines have, split at `delimiter`."""
    votes: Counter[_Layout] = Counter()
    for line in lines:
        fields = _fields(line, delimiter)
        filled = [column for column, field in enumerate(fields) if field]
        numbers = [column for column in filled if _number(fields[column]) is not None]
        words = [column for column in filled if _number(fields[column]) is None]
        if len(filled) == 3 and filled[2] in numbers:  # the words may be numbers: item ids
            votes[_Layout(delimiter, filled[0], filled[1], (filled[2],))] += 1
        elif len(words) >= 2 and numbers:
            # Numbers before the words are row numbers, unless there are no others.
            ratings = [column for column in numbers if column > words[1]] or numbers[::-1]
            votes[_Layout(delimiter, words[0], words[1], tuple(ratings))] += 1
    # A tie goes to the later layout, as titles stand above the table.
    return max(reversed(votes), key=votes.__getitem__, default=None)


def _pair(line: str, layout: _Layout) -> Pair | None:
    fields = _fields(line, layout.delimiter)
    if not _has_words(fields, layout) or (rating := _number(fields[layout.ratings[0]])) is None:
        return None
    return Pair(fields[layout.first], fields[layout.second], rating)


def _has_words(fields: Sequence[str], layout: _Layout) -> bool:
    """Whether a line has the table's columns, with both words filled in."""
    wide = len(fields) > max(layout.second, layout.ratings[0])
    return wide and bool(fields[layout.first] and fields[layout.second])


def _warn_skipped(path: StrPath, skipped: Sequence[tuple[int, str]], expected: str) -> None:
    if skipped:
        number, line = skipped[0]
        warn(
            f"left out {len(skipped):,} of the lines of {path}, which do not hold {expected}; "
            f"the first is line {number}: {line[:60]!r}"
        )
