"""Reading any vector file, whatever its name, or a table in memory."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordvec.base import checks
from wordvec.base.keys import Key
from wordvec.base.progress import progress_bar
from wordvec.errors import BadType, BadValue, warn
from wordvec.io import signatures
from wordvec.io.atomic import again_if_replaced
from wordvec.io.compression import read_errors, stream_of
from wordvec.io.paths import StrPath, given_path
from wordvec.io.streams import Source, open_source, temporary_copy
from wordvec.io.text import check_encoding, decoded, not_text, without_mark
from wordvec.text.files import TextFile, files_of, is_regular
from wordvec.text.tables.frames import is_frame
from wordvec.text.tables.reading import file_table, open_table, sheet_rows
from wordvec.text.tables.table import Column, Frame, Table
from wordvec.vectors.formats import layout, pieces, projector, tables
from wordvec.vectors.formats.collector import RowCollector
from wordvec.vectors.formats.decoding import KeyDecoder
from wordvec.vectors.formats.hints import Hints
from wordvec.vectors.formats.pieces import Piece, cure
from wordvec.vectors.formats.precision import float_type
from wordvec.vectors.subwords import binary

_HEAD_BYTES = 1 << 16
_JSON = re.compile(rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_CURES = {
    "npy": "it has no keys, so give it with them to KeyedVectors.from_arrays",
    "word": "save the vectors as text or CSV",
    "pdf": "save the vectors as text or CSV",
}

Reader = Callable[[Path, str], Any]  # takes a plain, seekable file, and the name to call it by


@dataclass(frozen=True)
class Loaded:
    format: str
    rows: dict[Key, int]  # by key, in the file's order
    vectors: NDArray[Any]


class VectorReader:
    """Reads those of the first `limit` rows whose keys are among `words`.

    Its keywords are KeyedVectors.load's. It has a method for each family of formats.
    """

    def __init__(
        self,
        *,
        limit: int | None = None,
        words: Iterable[Key] | None = None,
        member: str | None = None,
        encoding: str = "utf-8",
        errors: str | None = None,
        dtype: DTypeLike | None = None,
        separator: str | None = None,
        header: int | None = None,
        columns: Column | Sequence[Column] | None = None,
        progress: bool = False,
    ) -> None:
        if isinstance(words, str | bytes | os.PathLike):
            raise BadType(f"words must be a collection of keys, such as a set, not {words!r}")
        self.limit = None if limit is None else checks.integer("limit", limit, 0)
        self.words = None if words is None else set(words)
        self.dtype = None if dtype is None else float_type(dtype)
        self.hints = Hints.of(separator, header, columns)
        self.member, self.encoding, self.errors = member, check_encoding(encoding), errors
        self.progress = progress

    @again_if_replaced
    def read(self, path: StrPath | Frame, others: Mapping[str, Reader]) -> Any:
        """Return a Loaded, or what the reader among `others` for the file's signature returns."""
        self._decoder, errors = KeyDecoder(self.encoding, self.errors), self.errors or "strict"
        if is_frame(path) or isinstance(path, Mapping) or os.path.isdir(given_path(path)):  # noqa: PTH112
            with open_table(_with_index(path), self.encoding, errors, member=self.member) as table:
                return self._table("table", table)
        readers: dict[str, Reader] = {
            "parquet": self._parquet,
            "npz": lambda file, name: self._table("npz", tables.npz_table(file, name)),
            "spreadsheet": self._spreadsheet,
            "office": self._spreadsheet,
            **others,
        }

        def read_whole(kind: str, file: Path, name: str) -> Any:
            if kind not in readers:
                raise signatures.refusal(name, kind, "vectors", _CURES.get(kind))
            if kind in others:
                self.hints.check_unused(name)
            return readers[kind](file, name)

        if (kind := kind_on_disk(path := given_path(path))) and kind != "zip" and not self.member:
            return read_whole(kind, Path(path), path)
        with open_source(path, self.member) as source:
            read = _as_utf8(source, self.encoding, errors) if self._decoder.wide else source.read
            if (kind := _kind_of(head := without_mark(read(_HEAD_BYTES)))) is None:
                return self._text(head, read, source.name, projector.find_labels(path))
            if kind not in (*readers, "zip"):
                return read_whole(kind, Path(path), source.name)
            with temporary_copy(source, head) as copy:  # it is compressed or piped
                return read_whole(kind_on_disk(str(copy)) or kind, copy, source.name)

    def _table(self, kind: str, table: Table) -> Loaded:
        return self._collect(kind, tables.table_pieces(table, self.hints), table.name)

    def _parquet(self, file: Path, name: str) -> Loaded:
        with file_table(replace(next(files_of(file)), name=name), (), "utf-8") as table:
            return self._table("parquet", table)

    def _spreadsheet(self, file: Path, name: str) -> Loaded:
        self.hints.check_unused(name, "header", "columns")
        grid = sheet_rows(replace(next(files_of(file)), name=name))
        return self._collect("spreadsheet", tables.sheet_pieces(grid, name, self.hints), name)

    def _text(self, head: bytes, read: pieces.Read, name: str, labels: Path | None) -> Loaded:
        """JSON, CSV, or lines of a key and its numbers, which may be word2vec's binary ones."""
        hints, encoding = self.hints, self._decoder.encoding
        if not head.strip():
            raise BadValue(f"{name} is empty", "download or save it again")
        if re.match(rb"(?s)(\xff\xfe|\xfe\xff)?(.\0.\0|\0.\0.)", head):  # UTF-16 or UTF-32
            raise not_text(name, 1, encoding, head[0] if head[0] > 0x7F else 0)
        if _JSON.match(head):
            blocks = chain([head], iter(partial(read, _HEAD_BYTES), b""))
            file = TextFile(name, partial(stream_of, blocks), errors=self._decoder.errors)
            with file_table(file, (), encoding) as table:
                return self._table("json", table)
        head, read, ends_at_cr = pieces.whole_lines(head, read)
        form = layout.detect(head, name, hints, labelled=labels is not None)
        if form is None:
            lines = pieces.lines_of(head, read, name)
            rows, promised = tables.csv_pieces(
                layout.first_lines(head), lines, name, hints, encoding
            )
            return self._collect("csv", rows, name, promised)
        if form.binary and ends_at_cr:
            raise BadValue(
                f"{name} is binary, but its line ends were changed to CR", "copy it again"
            )
        rows = pieces.pieces(head, read, form, name, self.limit, hints.separator != " ")
        if labels and form.style and not form.style.after and hints.size is None:
            return self._collect(
                "projector", projector.labelled(rows, labels, name, self.limit), name
            )
        return self._collect(form.name, rows, name, form.promised)

    def _collect(
        self, kind: str, blocks: Iterator[Piece], name: str, promised: int | None = None
    ) -> Loaded:
        # A text file has no integer keys, so words=[7] means "7".
        wanted = None if self.words is None else {*self.words, *map(str, self.words)}
        collector, rows = RowCollector(name, self.dtype or np.dtype(np.float32), wanted), 0
        total = min(filter(None, [promised, self.limit]), default=None)
        with progress_bar(self.progress, "Loading", total, "rows") as bar:
            for keys, values in blocks:
                values = values[: None if self.limit is None else self.limit - rows]
                keys = keys[: len(values)] if isinstance(keys, list) else keys
                collector.add(self._decoder.decode(keys, name), values)
                bar.update(len(values))
                if (rows := rows + len(values)) == self.limit:
                    break
        if promised is not None and rows != self.limit:
            _check_count(name, promised, rows)
        self._decoder.finish()
        collector.report()
        return Loaded(kind, collector.rows, collector.matrix())


def _with_index(frame: Frame) -> Frame:
    """pandas may hold the keys in a frame's index."""
    has_own = hasattr(frame, "reset_index") and type(frame.index).__name__ != "RangeIndex"
    return frame.reset_index(allow_duplicates=True) if has_own else frame


def kind_on_disk(path: str) -> str | None:
    """The kind of a file as it lies there. A pipe, which can be read only once, has none."""
    if not is_regular(path):
        return None
    with read_errors(path), Path(path).open("rb") as file:
        kind = _kind_of(file.read(signatures.HEAD_BYTES))
        return signatures.kind_of_zip(file) if kind == "zip" else kind


def _kind_of(head: bytes) -> str | None:
    """fastText's first files have no signature."""
    return signatures.kind_of(head) or ("fasttext" if binary.looks_like_model(head) else None)


def _as_utf8(source: Source, encoding: str, errors: str) -> pieces.Read:
    with read_errors(source.name):
        if signatures.kind_of(source.stream.peek(16)):
            return source.read
    text = decoded(source.stream, encoding, errors.replace("surrogateescape", "strict"), "")
    return read_errors(source.name)(lambda size: text.read(size).encode("utf-8", "surrogatepass"))


def _check_count(name: str, promised: int, rows: int) -> None:
    if rows < promised:
        cause = f"{name} is cut short: its header promises {promised:,} rows, but"
        if not rows:
            raise BadValue(f"{cause} it has no rows", "download it again")
        raise BadValue(f"{cause} it ends after row {rows:,}", cure(rows))
    if rows > promised:
        warn(f"the header of {name} says {promised:,} rows, but it has {rows:,}; all were loaded")
