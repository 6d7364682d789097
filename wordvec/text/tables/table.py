"""Table: named columns and a stream of rows, wherever they come from."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from wordvec.errors import BadType, BadValue
from wordvec.text.tables import cells
from wordvec.text.tables.cells import Cell

Column = str | int  # a name, or a position from 0
Columns = Column | Sequence[Column]
Rows = Iterator[Sequence[Cell]]
Frame: TypeAlias = Any  # a table in memory, such as pandas' or Arrow's

HEAD_ROWS = 1000  # from which a table's columns are told
AS_LINES = "to read a file as plain lines, set column=False (--lines)"

_TEXT_NAMES = {"body", "comment", "content", "message", "review", "sentence", "text", "tweet"}
_LETTERS = re.compile(r"[^\W\d_]{2}")
# Two words, or a run of Thai, Lao, Burmese, Khmer, Japanese or Chinese, which have no spaces.
_PROSE = re.compile(
    r"[^\W\d_]\S*\s.*[^\W\d_]|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]{4}", re.DOTALL
)


@dataclass
class Table:
    """A table that is open for reading. Call `rows` or `columns` once."""

    name: str  # for errors
    names: list[Any]  # of the columns; without a header, the first row
    read: Callable[[list[int]], Rows]  # the cells at these positions, row by row
    has_header: bool = True
    untyped: Collection[int] = ()  # positions at which numbers are strings, as all are in CSV
    is_repeatable: bool = False  # `read` starts afresh each time
    chunks: Callable[[list[Any]], Iterable[Frame]] | None = None  # frames with these columns
    first_row: int = 1  # the number of the first row of data, below any title and header
    records: Iterable[Any] | None = None  # its rows, if later ones may have more names than it

    def rows(self, wanted: Sequence[Column] | None = None) -> Rows:
        """The wanted cells of each row, or all of them, as they are stored."""
        return self.read(self.places(wanted))

    def columns(self, wanted: Sequence[Column] | None = None) -> dict[Any, list[Cell]]:
        """The wanted columns, or all of them, whole and typed, by their `key`."""
        places = self.places(wanted)
        rows = list(self.read(places))
        return {
            self.key(at): cells.typed((row[n] for row in rows), is_untyped=at in self.untyped)
            for n, at in enumerate(places)
        }

    def key(self, place: int) -> Any:
        """A column's name or, if it has none of its own, its position."""
        name = self.names[place]
        return name if self.has_header and self.names.count(name) == 1 else place

    def places(self, wanted: Sequence[Column] | None) -> list[int]:
        """The positions of columns. A name is sought as it is, and then in any letter case."""
        return list(range(len(self.names)) if wanted is None else map(self._place, wanted))

    def _place(self, column: Column) -> int:
        names = self.names
        found = [at for at, name in enumerate(names) if name == column and self.has_header]
        if not found and isinstance(column, str):
            found = [at for at, name in enumerate(names) if folded(name) == folded(column)]
        elif not found and isinstance(column, int) and -len(names) <= column < len(names):
            found = [column % len(names)]
        if len(found) != 1:
            problem = f"{len(found)} columns named" if found else "no column"
            raise BadValue(
                f"{self.name} has {problem} {column!r}",
                f"give a position from 0, or one of its columns: {listed(names)}",
            )
        return found[0]

    def text_place(self, others: Collection[int] = ()) -> int:
        """The position of the only column of text, apart from `others`. No row is used up."""
        places = [at for at in range(len(self.names)) if at not in others]
        if len(places) == 1:
            return places[0]
        rows = self.rows()
        head = list(islice(rows, HEAD_ROWS))
        if not self.is_repeatable:
            self.read = projection(chain(head, rows))
        texts = {at: found for at in places if (found := _texts(_plain(head, at)))}
        named = {at: texts[at] for at in texts if folded(self.names[at]) in _TEXT_NAMES}
        for at in () if named else places:
            if any(map(_nests_prose, _plain(head, at))):
                raise BadValue(
                    f"{self.name} has text nested inside its column {self.names[at]!r}",
                    "flatten it with pandas.json_normalize, or choose with column= (--column) "
                    f"from {listed(self.names)}",
                )
        if named and not any(_PROSE.search(text) for each in texts.values() for text in each):
            texts = named
        elif len(texts) > 1:
            texts = _without_labels(texts) | named
        if len(texts) == 1 or (places and not head):
            return next(iter(texts or places))
        raise BadValue(
            f"{self.name} is a table with {'several columns' if texts else 'no column'} of text",
            f"choose with column= (--column) from {listed(self.names)}; or, {AS_LINES}",
        )


def _plain(rows: Iterable[Sequence[Cell]], place: int) -> Iterator[Cell]:
    return (cells.plain(row[place]) for row in rows)


def is_prose(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_PROSE.search(cell))


def _nests_prose(cell: Cell) -> bool:
    """Whether an object that the cell holds, at any depth, has a text of several words."""
    if isinstance(cell, dict):
        return any(is_prose(value) or _nests_prose(value) for value in cell.values())
    return isinstance(cell, list) and any(map(_nests_prose, cell))


def _texts(column: Iterable[Cell]) -> list[str]:
    """The filled cells of a column of strings or of token lists; none if it has no letters."""
    texts = []
    for cell in column:
        if isinstance(cell, list) and all(isinstance(token, str) for token in cell):
            texts.append(" ".join(cell))
        elif isinstance(cell, str | bytes):
            texts.append(cell if isinstance(cell, str) else cell.decode("latin-1"))
    return texts if any(_LETTERS.search(text) or _PROSE.search(text) for text in texts) else []


def _without_labels(texts: dict[int, list[str]]) -> dict[int, list[str]]:
    """Labels and ids are single words. But beside labels such as "very good", so may texts be."""
    prose = {at: column for at, column in texts.items() if any(map(_PROSE.search, column))}
    if len(prose) != 1:
        return texts
    (column,) = prose.values()
    words = (set(other) for at, other in texts.items() if at not in prose)
    is_outdone = any(len(each) > len(set(column)) and "".join(each).isalpha() for each in words)
    return texts if is_outdone else prose


def projection(rows: Rows) -> Callable[[list[int]], Rows]:
    """A Table's `read`, for whole rows that can be read once."""
    return lambda places: ([row[at] for at in places] for row in rows)


def folded(name: object) -> str:
    """A column's name, without the case and the spaces that do not count."""
    return str(name).strip().casefold()


def listed(names: Sequence[object]) -> str:
    return ", ".join([f"{name!r:.40}" for name in names[:40]] + ["..."] * (len(names) > 40))


def columns_in(column: Any, option: str = "column") -> list[Column]:
    """Check an argument that is a column's name, its position, or a list of them."""
    several = isinstance(column, list | tuple | range) or hasattr(column, "__array_priority__")
    given = list(column) if several and not np.isscalar(column) else [column]
    if not given or any(type(c) is bool or not isinstance(c, str | Integral) for c in given):
        raise BadType(
            f"{option} must be a name, a position from 0, or a list of them, not {column!r:.60}"
        )
    return [str(one) if isinstance(one, str) else int(one) for one in given]


def checked_column(column: Any) -> Columns | None:
    """Check `column=`, which may also be None, or False for plain lines. Return it as JSON can
    store it."""
    if column is None or column is False:
        return column
    columns = columns_in(column)
    return columns[0] if len(columns) == 1 else columns
