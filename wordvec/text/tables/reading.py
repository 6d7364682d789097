"""The one way from any table, in a file or in memory, to its named and typed columns."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from typing import IO, Any
from urllib.parse import unquote

from wordvec.base import extras
from wordvec.errors import BadType, BadValue
from wordvec.io import signatures
from wordvec.io.compression import read_errors
from wordvec.io.paths import StrPath
from wordvec.text import files
from wordvec.text.files import TextFile
from wordvec.text.tables import delimited, frames, spreadsheets
from wordvec.text.tables.header import is_usual_name
from wordvec.text.tables.json_values import json_table
from wordvec.text.tables.table import HEAD_ROWS, Column, Frame, Rows, Table

_TABLE_KINDS = ("parquet", "office", "zip")  # the last two may be spreadsheets
_JSON_LINES = (".jsonl", ".ndjson")
_JSON_OPENING = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_JSON_LINE = re.compile(r'\s|\{\s*("|$)|\}')  # the start of an object, or of its indented lines
_JSON_START = r'\s*((\[\s*)?\{\s*["}]|\[\s*\[\s*["\d])'  # of a file that is known to be a table
_LABELLED = re.compile(r"__label__[^\s,;|]+[^\S\r\n]")  # fastText's lines, often named .csv
_HEADER = re.compile(r'(?>"?[\w.-]*"?[\t;|,])+"?[\w.-]+"?\r?\n')
_MANY_LINES = 20  # that are not all of one width by chance
_HEAD_SIZE = 1 << 20  # characters from which a file's columns are told


@contextmanager
def open_table(
    source: Any,
    encoding: str = "utf-8",
    errors: str = "strict",
    *,
    wanted: Collection[Column] = (),
    member: str | None = None,
) -> Iterator[Table]:
    """Open a table: a file, a folder or zip of its parts, a frame, a dict, or records.

    The `wanted` columns help to find its header or sheet, and `member` picks one file of a zip.
    """
    if not files.is_file(source):
        found: object = frames.whole_table(source, wanted)
        if found is None and isinstance(source, Iterable):
            found = frames.items_table(frames.values_of(source), wanted)
        if not isinstance(found, Table):
            raise BadType(f"{source!r:.60} is not a table", "give a path, a data frame or a dict")
        yield found
        return

    def parts() -> Iterator[Table]:
        for file in found_files:
            file = replace(file, errors=file.errors or errors)
            with file_table(file, wanted, encoding) as table:
                yield table

    found_files = list(files.files_of(source, member))
    with ExitStack() as stack:
        stack.callback((tables := parts()).close)  # type: ignore[attr-defined]
        if (first := next(tables, None)) is None:
            raise BadValue(f"{source} holds no file", "give a table")
        yield _joined(first, tables) if found_files[1:] else first


def _joined(first: Table, others: Iterator[Table]) -> Table:
    """The parts of a data set as one table, with the columns of the first."""
    parts = (table for table in chain([first], others) if table.names)

    def read(places: list[int]) -> Rows:
        return chain.from_iterable(table.rows(list(map(first.key, places))) for table in parts)

    def chunks(names: list[Any]) -> Iterator[Frame]:
        for table in parts:
            if table.chunks is None:
                raise BadValue(f"{table.name} is not Parquet, as {first.name} is", "leave it out")
            table.places(names)
            yield from table.chunks(names)

    return replace(first, read=read, is_repeatable=False, chunks=first.chunks and chunks)


def is_table(file: TextFile, encoding: str) -> bool:
    """Whether a file is a table by its name, its signature, or a first line that no prose has.

    The file must have been `files.peeked`.
    """
    if signatures.kind_of(file.head) in _TABLE_KINDS:
        return True
    if _LABELLED.match(text := files.opening(file, encoding)):
        return False
    if file.extension in files.TABLE_EXTENSIONS:
        return True
    if _JSON_OPENING.match(text):
        return _is_json(text, len(file.head) > files.OPENING_BYTES)
    return bool(_HEADER.match(text, 0, 1000)) and _is_delimited(text.splitlines(True)[:50])


def _is_json(opening: str, is_cut: bool) -> bool:
    """Whether more JSON, or nothing, follows the first object. Prose may start with one."""
    try:
        end = json.JSONDecoder().raw_decode(opening, opening.index("{"))[1]
    except json.JSONDecodeError as error:  # or is the object only longer than this opening?
        return is_cut and ("Unterminated" in error.msg or error.pos > len(opening) - 16)
    except (ValueError, RecursionError):
        return False
    if opening.lstrip().startswith("["):
        return bool(re.match(r"\s*(,\s*\{|\]?\s*\Z|,\s*\Z)", opening[end:]))
    lines = list(filter(str.strip, opening[end:].lstrip().split("\n")))
    return 2 * sum(bool(_JSON_LINE.match(line)) for line in lines) > len(lines) or not lines


def _is_delimited(lines: list[str]) -> bool:
    """Whether a header stands above rows of its width, by more than chance."""
    separator, _, header = delimited.dialect_of(lines)
    if header.rows != 1 or len(header.names) < 2 or header.fit < 0.9:
        return False
    spaced = [line for line in lines if " " in line]
    if all(line.count(separator) == line.count(separator + " ") for line in spaced):
        # In prose, a space follows each comma.
        return not spaced and header.is_evident and any(map(is_usual_name, header.names))
    is_quoted = any(f'{separator}"' in line or f'"{separator}' in line for line in lines)
    # Tabs also part the halves of parallel texts, however many.
    return header.is_evident or (separator != "\t" and (is_quoted or len(lines) >= _MANY_LINES))


@contextmanager
def file_table(
    file: TextFile, wanted: Collection[Column], encoding: str, folder: StrPath | None = None
) -> Iterator[Table]:
    """Open one file, whose content tells its format. `folder` is for unpacking it, if need be."""
    file = files.peeked(file)
    names = [column for column in wanted if isinstance(column, str)]
    with ExitStack() as stack:
        kind = signatures.kind_of(file.head)
        if kind == "parquet":
            stream = stack.enter_context(files.seekable(file, folder))
            table = stack.enter_context(_parquet_table(stream, file.name))
        elif kind in _TABLE_KINDS:
            table = spreadsheets.sheet_table(_sheets(file, folder), file.name, names)
        else:
            table = _text_table(file, wanted, encoding)
        yield _with_partitions(table, file)


def sheet_rows(file: TextFile) -> spreadsheets.Grid:
    """Every row of a spreadsheet's only table of several columns, titles too, as in CSV."""
    sheets = _sheets(files.peeked(file), None)
    wide = {
        title: grid for title, grid in sheets.items() if sum(map(any, zip(*grid, strict=False))) > 1
    }
    sheets = wide or sheets
    if len(sheets) > 1:
        raise BadValue(f"{file.name} has several sheets, {list(sheets)}", "save one of them alone")
    return next(iter(sheets.values()), [])


def _sheets(file: TextFile, folder: StrPath | None) -> dict[str, spreadsheets.Grid]:
    kind = signatures.kind_of(file.head) or "office"
    with files.seekable(file, folder) as stream:
        if kind == "zip":
            with read_errors(file.name):
                kind = signatures.kind_of_zip(stream)
        if kind == "spreadsheet" or (kind == "office" and file.extension not in (".doc", ".ppt")):
            return spreadsheets.sheets_of(stream, file.name, kind)
    raise files.refusal(file, kind)


def _text_table(file: TextFile, wanted: Collection[Column], encoding: str) -> Table:
    opening = files.opening(file, encoding)
    is_json = re.match(_JSON_START, opening) and file.extension not in (".csv", ".tsv")
    if is_json or file.extension in (".json", *_JSON_LINES):
        pieces = files.decoded_lines(file, encoding, files.BLOCK_BYTES)
        return json_table(pieces, file.name, wanted, file.extension in _JSON_LINES)
    lines = files.decoded_lines(file, encoding)
    head = _head(lines)
    if not any(map(str.strip, head)):
        return Table(file.name, [], lambda _: iter(()))
    names = [column for column in wanted if isinstance(column, str)]
    dialect = delimited.dialect_of(head, names)
    is_headless = not (dialect.header.rows or dialect.separator == "\t")
    if is_headless and (file.extension == ".tsv" or is_usual_name(head[0].strip('"\n'))):
        dialect = delimited.dialect_of(head, names, delimited.ONE_COLUMN)  # of texts with commas
    rows = delimited.rows_of(chain(head, lines), dialect, file.name)
    return dialect.header.table(file.name, rows, names)


def _head(lines: Iterable[str]) -> list[str]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) == HEAD_ROWS or size > _HEAD_SIZE:
            break
    return head


@contextmanager
def _parquet_table(stream: IO[bytes], name: str) -> Iterator[Table]:
    parquet, arrow = (extras.require(module, "tables") for module in ("pyarrow.parquet", "pyarrow"))

    @contextmanager
    def damage_errors() -> Iterator[None]:
        try:
            yield
        except (arrow.ArrowException, OSError, UnicodeError) as error:
            cure = "if it is damaged or cut short, copy or download it again"
            problem = str(error).partition("\n")[0]
            raise BadValue(f"cannot read {name} ({problem})", cure) from error

    def chunks(names: list[Any]) -> Iterator[Frame]:
        with damage_errors():
            for batch in file.iter_batches(frames.BATCH_ROWS, columns=names, use_threads=False):
                batch.validate(full=True)
                yield batch
            if not file.metadata.num_rows:
                yield file.schema_arrow.empty_table()  # which still has the columns' types

    with damage_errors():
        file = parquet.ParquetFile(
            stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
        )
    with file:
        yield frames.chunked_table(name, file.schema_arrow.names, chunks, is_repeatable=True)


def _with_partitions(table: Table, file: TextFile) -> Table:
    """In a data set's folder, each key=value folder above a file is a column of it."""
    found = (part.partition("=") for part in (file.member or file.entry or "").split("/")[:-1])
    added = {
        unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, sign, value in found
        if key and sign and key not in table.names
    }
    if not added or not table.names:
        return table
    width, values = len(table.names), list(added.values())

    def read(places: list[int]) -> Rows:
        own = [at for at in places if at < width] or [0]
        order = [own.index(at) if at < width else len(own) + at - width for at in places]

        def extended(row: Sequence[Any]) -> list[Any]:
            return list(map([*row, *values].__getitem__, order))

        return map(extended, table.read(own))

    untyped = {*table.untyped, *range(width, width + len(added))}
    return replace(table, names=[*table.names, *added], read=read, untyped=untyped, chunks=None)
