"""Tables in memory: data frames, dicts of columns, and streams of records, rows or frames."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from itertools import chain, islice
from typing import Any

import numpy as np

from wordvec.errors import BadType, BadValue
from wordvec.text.tables import cells
from wordvec.text.tables.header import find_header
from wordvec.text.tables.table import (
    HEAD_ROWS,
    Column,
    Frame,
    Rows,
    Table,
    folded,
    is_prose,
    listed,
    projection,
)

BATCH_ROWS = 2048
IN_MEMORY = "the table"

Record = Mapping[Any, Any]  # one row, by the names of its columns


def is_matrix(given: object) -> bool:
    """Whether this is a sparse matrix or an array of floats, and so no text."""
    return hasattr(given, "nnz") or (isinstance(given, np.ndarray) and given.dtype.kind == "f")


def is_frame(source: object) -> bool:
    """Whether it is a table of pandas, Polars, Arrow or Hugging Face, or a structured array."""
    if isinstance(source, np.ndarray):
        return source.dtype.names is not None
    marks = ("columns", "column_names", "schema", "projected_schema")
    return not isinstance(source, Mapping | tuple) and any(hasattr(type(source), n) for n in marks)


def values_of(column: Any) -> Iterator[Any]:
    """The items of an iterable. Those of a pandas, Polars or Arrow column become Python's own."""
    method = next((m for m in ("to_pylist", "to_list") if hasattr(type(column), m)), None)
    if method is None or not hasattr(column, "__len__"):
        return iter(column)
    rows = getattr(column, "iloc", column)
    batches = (rows[at : at + BATCH_ROWS] for at in range(0, len(column), BATCH_ROWS))
    return chain.from_iterable(getattr(batch, method)() for batch in batches)


def own_index(source: Any) -> list[cells.Cell] | None:
    """The index of a pandas Series or frame, or of a Corpus of one, unless it only numbers the
    rows from 0, or repeats, as after `concat`, and so names none."""
    if not hasattr(type(source), "iloc"):
        return source.own_index if hasattr(type(source), "own_index") else None
    if not source.index.is_unique:
        return None
    index = cells.typed(source.index.to_list())
    return None if index == list(range(len(index))) else index


def record_of(item: Any) -> Record | None:
    """A row that names its cells as a dict: a dict, a named tuple, a data class, or the row
    of sqlite3 or pandas."""
    if isinstance(item, Mapping):
        return item
    if hasattr(item, "_fields"):
        return dict(zip(item._fields, item, strict=True))
    if is_dataclass(item) and not (isinstance(item, Iterable) or hasattr(item, "__getitem__")):
        return {field.name: getattr(item, field.name) for field in fields(item)}
    keys = getattr(type(item), "keys", None)
    is_named = callable(keys) and all(isinstance(key, str) for key in keys(item))
    return dict(item) or None if is_named else None


def whole_table(source: Any, wanted: Collection[Column]) -> Table | None:
    """The table that a source is by its type, without a look at its items."""
    if hasattr(source, "fetchone") and source.description:  # a database's cursor
        rows = iter(source.fetchone, None)
        head = list(islice(rows, 1))
        if head and isinstance(head[0], Mapping):
            return records_table(chain(head, rows))
        names = [column[0] for column in source.description]
        return Table(IN_MEMORY, names, projection(chain(head, rows)))
    if is_frame(source):
        by_name = hasattr(type(source), "iloc") and all(isinstance(c, str) for c in wanted)
        levels = (
            [n for n in source.index.names if n in wanted and n not in source] if by_name else []
        )
        return frame_table(source.reset_index(levels) if levels else source)
    if isinstance(source, Mapping):
        return dict_table(source, wanted)
    if isinstance(source, np.ndarray) and source.shape[1:] == (1,) and source.dtype.kind in "OU":
        return Table(IN_MEMORY, [0], projection(iter(source)))  # as frame[[name]].to_numpy() is
    if hasattr(type(source), "iloc"):
        # A Series is a column, unless its index has the wanted name: then it is a frame's row.
        name = next((column for column in wanted if isinstance(column, str)), None)
        if name is not None and source.name == name:
            return frame_table(source.to_frame())
        return records_table(iter([dict(source)])) if name and name in source.index else None
    record = record_of(source)
    return None if record is None else records_table(iter([record]))


def items_table(
    items: Iterator[Any], wanted: Collection[Column], name: str = IN_MEMORY
) -> Table | Iterator[Any]:
    """The table whose rows or parts are these items; or else the items, still whole."""
    head = list(islice(items, 1))
    if head and is_frame(head[0]):
        return _parts_table(chain(head, items))
    if head and record_of(head[0]) is not None:
        return records_table(chain(head, items), name)
    if not (wanted and head and isinstance(head[0], list | tuple | np.ndarray)):
        return chain(head, items)
    are_tuples = isinstance(head[0], tuple)
    # A reader may hand out one list again and again.
    head = [_copied(row) for row in chain(head, islice(items, HEAD_ROWS))]
    rows: Iterator[Any] = chain(head, items)
    names = [column for column in wanted if isinstance(column, str)]
    is_headed = bool(names) and set(map(folded, names)) <= set(map(folded, head[0]))
    is_query = names and not is_headed and len(head) == 1  # whose tokens may hold spaces
    if is_query or not are_rows(head, are_tuples or is_headed):
        return rows
    rows = _of_width(rows, len(head[0]), name)
    if not names:
        return Table(name, head[0], projection(rows), has_header=False)
    header = find_header([list(map(str, row)) for row in head if row], names)
    return header.table(name, islice(rows, header.rows, None), names)


def _copied(row: Any) -> Any:
    return list(row) if isinstance(row, list | tuple | np.ndarray) else row


def are_rows(head: Sequence[Any], are_likely: bool = False) -> bool:
    """Whether lists are a table's rows rather than tokens: of one length, and with whole texts."""
    if not all(isinstance(row, list) for row in head) or len(set(map(len, head)) - {0}) != 1:
        return False
    columns = zip(*filter(None, head), strict=True)
    return any(_are_texts(column, 0 if are_likely else 0.5) for column in columns)


def _of_width(rows: Iterable[Any], width: int, name: str) -> Rows:
    for number, row in enumerate(rows, 1):
        if not _is_column(row) or len(row) not in (0, width):
            raise BadValue(f"row {number:,} of {name} is {row!r:.60}", f"give it {width} cells")
        if len(row):  # csv.reader gives a blank line as an empty list
            yield row


def _are_texts(column: Iterable[Any], share: float = 0.5) -> bool:
    """Whether over this share of the strings hold several words, which tokens seldom do."""
    strings = [cell for cell in islice(column, HEAD_ROWS) if isinstance(cell, str) and cell]
    return sum(len(string.split(None, 1)) > 1 for string in strings) > share * len(strings)


def _is_column(value: object) -> bool:
    is_sized = hasattr(value, "__len__") and getattr(value, "ndim", None) != 0
    return is_sized and not isinstance(value, str | bytes | Mapping)


def _names_of(frame: Frame) -> list[Any] | None:
    kind = type(frame)
    if isinstance(frame, np.ndarray):
        return list(frame.dtype.names or ())
    if hasattr(kind, "collect_schema"):  # Polars
        return frame.collect_schema().names()
    if hasattr(kind, "column_names"):  # unknown to some of Hugging Face's streams
        return frame.column_names
    schemas = (
        name for name in ("schema_arrow", "projected_schema", "schema") if hasattr(kind, name)
    )
    return list(frame.columns if hasattr(kind, "columns") else getattr(frame, next(schemas)).names)


def _chunks_of(frame: Frame, names: list[Any]) -> Iterable[Frame]:
    """Frames in memory that have these columns, of one that may be on disk or a stream."""
    kind = type(frame)
    if hasattr(kind, "read_next_batch"):  # Arrow's RecordBatchReader
        return frame
    if hasattr(kind, "schema_arrow"):  # its ParquetFile
        return frame.iter_batches(BATCH_ROWS, columns=names, use_threads=False)
    if hasattr(kind, "scanner"):  # its Dataset
        return frame.to_batches(columns=names)
    if hasattr(kind, "projected_schema"):  # its Scanner
        return frame.to_batches()
    if hasattr(kind, "collect") and hasattr(kind, "collect_schema"):  # Polars' LazyFrame
        return [frame.select(names).collect()]
    if hasattr(kind, "select_columns"):  # Hugging Face's
        return frame.select_columns(names).with_format(None).iter(BATCH_ROWS)
    return [frame]


def frame_table(frame: Frame) -> Table:
    names = _names_of(frame)
    if names is None:
        return records_table(iter(frame))
    if hasattr(type(frame), "iloc"):  # pandas, whose names need not be distinct

        def read(places: list[int]) -> Rows:
            return zip(*(values_of(frame.iloc[:, at]) for at in places), strict=True)

        return Table(IN_MEMORY, names, read, is_repeatable=True, chunks=lambda _: [frame])
    is_stream = hasattr(type(frame), "read_next_batch") or hasattr(type(frame), "projected_schema")
    return chunked_table(IN_MEMORY, names, lambda wanted: _chunks_of(frame, wanted), not is_stream)


def chunked_table(
    name: str, names: list[Any], chunks: Callable[[list[Any]], Iterable[Frame]], is_repeatable: bool
) -> Table:
    """A table whose rows come as frames, each with at least the columns that it is asked for."""

    def read(places: list[int]) -> Rows:
        chosen = [names[at] for at in places]
        for chunk in chunks(list(dict.fromkeys(chosen))):
            yield from zip(*(values_of(chunk[column]) for column in chosen), strict=True)

    return Table(name, names, read, is_repeatable=is_repeatable, chunks=chunks)


def _parts_table(frames: Iterator[Frame]) -> Table:
    """One table in several frames, as a chunked reader gives it."""
    first = frame_table(next(frames))

    def part(frame: Frame) -> Table:
        if not is_frame(frame):
            raise BadType(f"{frame!r:.60} follows a data frame", "give only frames")
        return frame_table(frame)

    def read(places: list[int]) -> Rows:
        for table in chain([first], map(part, frames)):
            yield from table.rows([first.key(at) for at in places])

    return Table(IN_MEMORY, first.names, read)


def dict_table(given: Record, wanted: Collection[Column], name: str = IN_MEMORY) -> Table:
    """A dict of columns, one of pandas' `orient`s, or a single record."""
    values = list(given.values())
    if any(map(is_frame, values)):
        raise BadValue(f"{name} holds several tables", f"give one of {listed(list(given))}")
    if _is_column(given.get("columns")) and _is_column(given.get("data")):  # orient="split"
        names = list(given["columns"])
        return Table(name, names, projection(_of_width(given["data"], len(names), name)))
    sought = {folded(column) for column in wanted if isinstance(column, str)}
    is_named = bool(sought & set(map(folded, given)))
    if values and all(isinstance(value, Mapping) for value in values):
        return records_table(_rows_of_dicts(given, sought, name), name)
    if values and all(str(key).isdigit() for key in given) and not wanted and _are_texts(values):
        return Table(name, [0], projection([value] for value in values))  # a Series's to_json()
    columns = [value for value in values if _is_column(value)]
    wrapped = [each for each in columns if isinstance(next(iter(each), None), Mapping)]
    has_own_text = any(is_prose(v) or (_is_column(v) and _are_texts(v)) for v in values)
    if len(wrapped) == 1 and not is_named and (sought or "data" in given or not has_own_text):
        return records_table(iter(wrapped[0]), name)  # as in {"schema": ..., "data": [...]}
    if len(columns) == len(values) and len(set(map(len, columns))) <= 1:
        return chunked_table(name, list(given), lambda _: [given], True)
    for key, value in given.items():
        if _is_column(value) and (folded(key) in sought or not sought) and _are_texts(value):
            raise BadValue(
                f"{name} has a list of texts under {key!r}, but is not a table",
                "give that list alone, or a list of one length for each name",
            )
    if not wanted and len(values) > 1 and all(isinstance(value, str) for value in values):
        raise BadValue(
            f"{name} may be one record, or texts by their ids",
            f"give the texts as a list, or choose with column= from {listed(list(given))}",
        )
    return records_table(iter([given]), name)


def is_by_id(given: Record, wanted: Collection[Column]) -> bool:
    """Whether a dict may hold documents by their ids, rather than a table's columns or one row."""
    if set(map(folded, wanted)) & {folded(key) for key in given if isinstance(key, str)}:
        return False
    lists = [value for value in given.values() if _is_column(value)]
    return not (lists and wanted) and not any(map(_are_texts, lists))


def _rows_of_dicts(given: Record, sought: set[str], name: str) -> Iterator[Record]:
    """pandas' orient="columns" is {name: {index: cell}}, and its "index" {index: {name: cell}}."""
    inner = list(dict.fromkeys(chain.from_iterable(given.values())))

    def merit(names: Iterable[Any]) -> tuple[bool, bool]:
        spelt = set(map(folded, names))
        return bool(sought & spelt), not all(map(str.isdigit, spelt))

    if merit(given) == merit(inner):
        raise BadValue(
            f"the columns of {name} may be {listed(list(given)[:5])} or {listed(inner[:5])}",
            "name the text's with column= (--column)",
        )
    if merit(given) < merit(inner):
        return iter(given.values())
    return ({key: column.get(index) for key, column in given.items()} for index in inner)


def records_table(items: Iterator[Any], name: str = IN_MEMORY) -> Table:
    """One record a row. The first ones name the columns, and any may lack some."""

    def checked(item: Any) -> Record:
        if (record := record_of(item)) is None:
            raise BadType(f"{name} holds the row {item!r:.60}", "give each row as a dict")
        return record

    head = [dict(checked(item)) for item in islice(items, HEAD_ROWS)]
    names = list(dict.fromkeys(chain.from_iterable(head)))
    records = chain(head, map(checked, items))
    if _are_batches(head):
        return chunked_table(name, names, lambda _: records, False)

    def read(places: list[int]) -> Rows:
        keys = [names[at] for at in places]
        return (list(map(record.get, keys)) for record in records)

    return Table(name, names, read, records=records)


def _are_batches(head: Sequence[Record]) -> bool:
    """Whether each dict holds columns of several rows, as a data set's batches do."""
    for record in head:
        lengths = {len(value) if _is_column(value) else -1 for value in record.values()}
        if len(lengths) != 1 or -1 in lengths or record.keys() != head[0].keys():
            return False
    columns = (
        (chain.from_iterable(record[key] for record in head) for key in head[0]) if head else ()
    )
    return any(map(_are_texts, columns))
