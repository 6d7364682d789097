"""Vectors in a table: a column of keys, and a column of lists or one for each number."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from wordvec.base.arrays import Array
from wordvec.errors import BadValue, WordvecError
from wordvec.io.compression import read_errors
from wordvec.text.tables import cells, delimited, frames
from wordvec.text.tables.cells import Cell
from wordvec.text.tables.header import Header
from wordvec.text.tables.table import Rows, Table, projection
from wordvec.vectors.formats.columns import VectorColumns, choose, numbers_in
from wordvec.vectors.formats.hints import BY_NAME, MAX_HEADER_LINES, Hints
from wordvec.vectors.formats.pieces import Piece, Row, parsed
from wordvec.vectors.formats.sample import KEY_NAME, Sample, is_title, promised_rows

# What a spreadsheet would run, and the same after apostrophes, so that one more can be taken off.
FORMULA = re.compile(r"(?s)'*(?![-+][0-9.]+\Z)[-+=@\t\r].")
_OWN_HEADER = re.compile(r"key(?:,dim_[0-9]+)+\s*")  # as wordvec writes it
_COUNTS = re.compile(r"\d+ \d+(?: \d+)?\s*")  # of the rows and their size, in one cell
_SAMPLE_ROWS = 24
_BLOCK_CELLS = 1 << 20

Grid = Sequence[Sequence[str]]
Columns = Sequence[Any]  # a block of rows, as lists or as any library's columns


def csv_pieces(
    head: list[str], lines: Iterator[str], name: str, hints: Hints, encoding: str
) -> tuple[Iterator[Piece], int | None]:
    """The pieces of a delimited file, and the rows that its header promises, if it does.

    `head` repeats the first of the `lines`, whose keys are still to be decoded.
    """
    is_own = _OWN_HEADER.fullmatch(head[0]) and hints.header is None
    head = [line.removesuffix("\r").replace("\r", " ") + "\n" for line in head]
    separators = "," if is_own else hints.separator or delimited.SEPARATORS
    separator = delimited.dialect_of(head, (), separators).separator.replace("\x1f", " ")
    grid = list(delimited.csv.reader(head, delimiter=separator, skipinitialspace=True))
    header = Header(grid[0], 1, 1) if is_own else _header(grid, name, hints)
    spaced = separator == " " or all(f"{separator} " in line for line in head if separator in line)
    rows = delimited.rows_of(lines, delimited.Dialect(separator, spaced, header), name)
    names = [_as_bytes(cell).decode(encoding, "replace") for cell in header.names]
    table = Table(name, names, projection(rows), header.rows > 0 and any(names))
    head_rows = [row for row in grid[header.rows :] if len(row) >= len(names) and any(row)]
    chosen = choose(table, _columns(head_rows, len(names)), hints, False)
    if separator == " " and hints == Hints() and (len(names) > chosen.size + 2 or chosen.size < 2):
        raise _not_vectors(name, grid, hints)
    padded = not is_own and all(row[chosen.key or 0].endswith(" ") for row in head_rows)

    def spelled(key: str) -> bytes:
        key = key.strip(" ") if padded else key
        return _as_bytes(key.removeprefix("'") if is_own and FORMULA.match(key) else key)

    found = ((k if k is None else spelled(k), v) for k, v in _rows(rows, chosen, name))
    titles = (promised_rows(" ".join(row), chosen.size) for row in grid[: header.rows])
    promised = None if table.has_header else next(filter(None, titles), None)
    return parsed(found, chosen.style, chosen.size, name), promised


def _as_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def sheet_pieces(grid: Grid, name: str, hints: Hints) -> Iterator[Piece]:
    """The pieces of a spreadsheet."""
    header = _header(grid[: MAX_HEADER_LINES + _SAMPLE_ROWS], name, hints)
    rows = [row for row in grid[header.rows :] if any(row)]
    table = Table(name, header.names, projection(iter(rows)), any(header.names))
    chosen = choose(table, _columns(rows, len(header.names)), hints, False)
    return parsed(_rows(iter(rows), chosen, name), chosen.style, chosen.size, name)


def _header(grid: Grid, name: str, hints: Hints) -> Header:
    """Rows start where the numbers do. Columns may be named by numbers too, or not at all."""
    filled = [at for at, row in enumerate(grid) if any(row)]
    numbers = {at: [n for cell in grid[at] for n in numbers_in(cell)] for at in filled}
    if filled and _COUNTS.fullmatch("\0".join(grid[filled[0]])):
        numbers[filled[0]] = []
    rows = [at for at in filled[hints.header :] if numbers[at]]
    if not rows:
        raise _not_vectors(name, grid, hints)
    widths = Counter(len(grid[at]) for at in reversed(rows))
    width = max(widths, key=widths.__getitem__)
    # A header that names the keys' column, as R's does not, gives the width.
    titled = (grid[at] for at in filled if at < rows[0] and KEY_NAME.fullmatch(grid[at][0]))
    width = next((len(row) for row in titled if len(row) > 2 and all(row)), width)
    rows = [at for at in rows if len(grid[at]) >= width] or rows
    counts = Counter(len(numbers[at]) for at in rows)
    usual = max(counts, key=lambda count: (counts[count], count))
    full = [at for at in rows if len(numbers[at]) >= usual - (usual > 2)]
    above = filled[: hints.header]
    if hints.header is None:
        above = [at for at in filled if at < full[0]]
        keys = [next((c for c in grid[at] if not numbers_in(c)), "") for at in full]
        vectors = [numbers[at][-len(numbers[full[0]]) :] for at in full]  # less any ids
        if Sample(keys, vectors).starts_with_header(name, True):
            above.append(full[0])
        elif named := [at for at in above if _are_names(grid[at], width) and not numbers[at]]:
            above = above[: above.index(named[0]) + 1]  # an empty row below them is no title
        while above and numbers[above[-1]] and not is_title(" ".join(grid[above[-1]]), usual):
            above.pop()
    if 2 * len(full) < len(filled) - len(above):
        raise _not_vectors(name, grid, hints)
    names = list(grid[above[-1]]) if above else []
    is_header = len(names) >= width - 1 and sum(map(bool, names)) >= max(
        width // 2, 1 + (width > 2)
    )
    names = ([""] * (width - len(names)) + names)[:width] if is_header else [""] * width  # as R's
    return Header(names, above[-1] + 1 if above else 0, 1)


def _are_names(row: Sequence[str], width: int) -> bool:
    return len(row) >= width - 1 and len(set(row[1:]) - {""}) >= max(len(row) - 1, 1)


def _not_vectors(name: str, grid: Grid, hints: Hints) -> BadValue:
    first = " ".join(next(filter(any, grid), []))
    if hints != Hints():
        cause = f"the rows of {name} do not fit the given separator=, header= or columns="
        return BadValue(cause, f"compare them with its first line, {first!r:.100}")
    return BadValue(
        f"{name} is not a vector file: it starts with {first!r:.40}, and its lines are not each "
        "a key and numbers",
        f"if it is a table with other columns, {BY_NAME}",
    )


def _columns(rows: Sequence[Sequence[Cell]], width: int) -> list[list[Cell]]:
    return [[row[at] for row in rows[:_SAMPLE_ROWS]] for at in range(width)]


def _rows(rows: Rows, chosen: VectorColumns, name: str) -> Iterator[Row]:
    for row in rows:
        key = None if chosen.key is None else row[chosen.key]
        if type(key) is not str and chosen.key is not None:
            key = _key(key, name)
        elif not key and all(isinstance(cell, str) and not cell.strip() for cell in row):
            continue
        yield key, chosen.cells(row)


def _key(cell: Cell, name: str) -> Any:
    if cells.is_missing(cell):
        raise BadValue(f"{name} has no key")
    key = str(cell) if isinstance(cell, str) else cells.plain(cell)
    return key if isinstance(key, int | bytes) else str(key)


def npz_table(path: Path, name: str) -> Table:
    """Each array is a column: the keys and a matrix, say, or one vector for each key."""
    try:
        with read_errors(name), Path(path).open("rb") as file, np.load(file) as archive:
            arrays = {title: np.asarray(archive[title]) for title in archive.files}
    except WordvecError:
        raise
    except (ValueError, NotImplementedError, RuntimeError, zipfile.BadZipFile) as error:
        cure = (
            "if it holds Python objects, which wordvec never unpickles, save its keys as dtype=str"
        )
        raise BadValue(f"cannot read {name} ({' '.join(str(error).split())})", cure) from error
    columns = {title: array for title, array in arrays.items() if array.ndim in (1, 2)}
    return frames.chunked_table(name, list(columns), lambda _: [columns], True)


def table_pieces(table: Table, hints: Hints) -> Iterator[Piece]:
    """The pieces of a table whose columns have names and types, or of a dict of vectors."""
    hints.check_unused(table.name, "columns")
    blocks = _blocks(table)
    first: Any = next(blocks, [[] for _ in table.names])
    if isinstance(first, Mapping):
        if not hints.columns and _holds_vectors(first):
            table = Table(table.name, ["key", "vector"], table.read)
            first = {"key": list(first), "vector": list(first.values())}
        first = list(first.values())
    if not any(map(len, first)):
        yield [], np.empty((0, _declared_size(first, table.name)))
        return
    head = [list(frames.values_of(_part(column, 0, _SAMPLE_ROWS))) for column in first]
    chosen, done = choose(table, head, hints, not table.untyped), 0
    places = [at for at in (chosen.key, *chosen.numbers) if at is not None]
    step = max(_BLOCK_CELLS // chosen.size, 1)
    for block in chain([first], (list(b.values()) if isinstance(b, dict) else b for b in blocks)):
        if len(lengths := {len(block[at]) for at in places}) > 1:
            cause = f"the columns of {table.name} have {min(lengths):,} and {max(lengths):,} rows"
            raise BadValue(cause, "save a vector for each key")
        for start in range(0, lengths.pop(), step):
            part = {at: _part(block[at], start, step) for at in places}
            yield from _part_pieces(part, chosen, table.name, done)
            done += len(part[places[0]])


def _blocks(table: Table) -> Iterator[Columns | dict[Any, Any]]:
    """Frames give their own columns, so that numbers need not become Python's."""
    if table.chunks and len(set(table.names)) == len(table.names):
        for chunk in table.chunks(table.names):
            columns = {name: chunk[name] for name in table.names}
            yield columns if isinstance(chunk, Mapping) else list(columns.values())
        return
    rows = table.rows()
    while block := list(islice(rows, frames.BATCH_ROWS)):
        yield list(zip(*block, strict=True))


def _declared_size(columns: Columns, name: str) -> int:
    """The size of vectors that are none, by the type of Arrow's lists or the shape of a matrix."""
    for column in columns:
        if hasattr(getattr(column, "type", None), "list_size"):
            return column.type.list_size
        if np.ndim(column) == 2:
            return np.shape(column)[1]
    raise BadValue(f"{name} has no rows", "save it again")


def _holds_vectors(given: Mapping[Any, Any]) -> bool:
    """Whether a dict has a vector for each key, rather than a column for each name."""
    if not given or not all(
        hasattr(vector, "__len__") and len(vector) for vector in given.values()
    ):
        return False
    key, first = next(iter(given.items()))
    are_ids = KEY_NAME.fullmatch(str(key)) and all(isinstance(n, int | np.integer) for n in first)
    firsts = (next(iter(vector)) for vector in given.values())
    return not are_ids and all(isinstance(n, int | float | np.number) for n in firsts)


def _part(column: Any, start: int, count: int) -> Any:
    return getattr(column, "iloc", column)[start : start + count]


def _part_pieces(
    part: dict[int, Any], chosen: VectorColumns, name: str, done: int
) -> Iterator[Piece]:
    """Sound numbers are taken whole. Any others go cell by cell, which names a faulty row."""
    matrix = _matrix([part[at] for at in chosen.numbers], chosen)
    column = None if chosen.key is None else part[chosen.key]
    keys = column.tolist() if isinstance(column, np.ndarray) else column
    keys = None if keys is None else list(frames.values_of(keys))
    if matrix is not None and set(map(type, keys or ())) <= {str, bytes, int}:
        yield keys or list(range(done, done + len(matrix))), matrix
        return
    values = zip(*map(frames.values_of, part.values()), strict=True)
    rows: Any = (dict(zip(part, row, strict=True)) for row in values)
    yield from parsed(_rows(rows, chosen, name), chosen.style, chosen.size, name, done)


def _matrix(columns: Columns, chosen: VectorColumns) -> Array | None:
    first = columns[0]
    try:
        if type(first).__name__ == "FixedSizeListArray":  # Arrow's, which is a matrix already
            matrix = np.asarray(first.flatten()).reshape(len(first), chosen.size)
        else:
            matrix = np.asarray(first) if chosen.is_listed else np.column_stack(columns)
        matrix = np.stack(list(matrix)) if matrix.ndim == 1 else matrix
    except (ValueError, TypeError):
        return None
    is_sound = matrix.dtype.kind in "fiu" and matrix.shape[1:] == (chosen.size,)
    return matrix if is_sound and not np.isnan(matrix).any() else None  # NaN may be an empty cell
