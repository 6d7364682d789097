"""Reading any vector file, whatever its name, or a table in memory."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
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
from wordvec.io.compression import read_errors, stream_of
from wordvec.io.paths import StrPath, given_path
from wordvec.io.streams import Source, open_source, temporary_copy
from wordvec.io.text import decoded, not_text, without_mark
from wordvec.text.files import TextFile, files_of, is_regular
from wordvec.text.tables.reading import file_table, is_frame, open_table, sheet_rows
from wordvec.text.tables.table import Column, Frame, Table
from wordvec.vectors.formats import arrays, layout, pieces, projector, tables
from wordvec.vectors.formats.cells import Piece, cure
from wordvec.vectors.formats.collector import RowCollector
from wordvec.vectors.formats.decoding import KeyDecoder
from wordvec.vectors.formats.hints import Hints
from wordvec.vectors.formats.precision import float_type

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
    keys: list[Key]
    vectors: NDArray[Any]
    rows: dict[Key, int]  # by key


def read_vectors(
    path: StrPath | Frame,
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
    readers: Mapping[str, Reader] | None = None,
) -> Any:
    """Return as Loaded those of the first `limit` rows whose keys are among `words`.

    `readers` adds readers for kinds in io/signatures.py. What one returns is returned, or if
    it is None, the file is read as without it.
    """
    if isinstance(words, str | bytes | os.PathLike):
        raise BadType(f"words must be a collection of keys, such as a set, not {words!r}")
    request = _Request(
        None if limit is None else checks.integer("limit", limit, 0),
        None if words is None else set(words),
        None if dtype is None else float_type(dtype),
        Hints.of(separator, header, columns),
        KeyDecoder(encoding, errors),
        progress,
    )
    if is_in_memory(path) or os.path.isdir(given_path(path)):  # noqa: PTH112
        with open_table(_with_index(path), encoding, errors or "strict", member=member) as table:
            return request.table("table", table)
    path = given_path(path)
    own: dict[str, Reader] = {
        "parquet": request.parquet,
        "npz": lambda file, name: request.table("npz", arrays.npz_table(file, name)),
        "spreadsheet": request.spreadsheet,
        "office": request.spreadsheet,
    }
    added = readers or {}

    def read_whole(kind: str, file: Path, name: str) -> Any:
        if kind in added:
            request.hints.check_unused(name)
        found = added[kind](file, name) if kind in added else None
        if found is None and kind not in own:
            raise signatures.refusal(name, kind, "vectors", _CURES.get(kind))
        return own[kind](file, name) if found is None else found

    if (kind := kind_on_disk(path)) not in (None, "zip") and member is None:
        return read_whole(str(kind), Path(path), path)
    with open_source(path, member) as source:
        read = (
            _as_utf8(source, encoding, errors or "strict") if request.decoder.wide else source.read
        )
        head = without_mark(read(_HEAD_BYTES))
        if (kind := signatures.kind_of(head)) is None:
            return request.text(head, read, source.name, projector.find_labels(path))
        if kind not in {*own, *added, "zip"}:
            return read_whole(kind, Path(path), source.name)
        with temporary_copy(source, head) as copy:  # it is compressed or piped
            return read_whole(kind_on_disk(str(copy)) or kind, copy, source.name)


def is_in_memory(source: object) -> bool:
    """Whether it is a data frame or a dict, rather than a path."""
    return is_frame(source) or isinstance(source, Mapping)


def _with_index(frame: Frame) -> Frame:
    """pandas may hold the keys in a frame's index."""
    has_own = hasattr(frame, "reset_index") and type(frame.index).__name__ != "RangeIndex"
    return frame.reset_index(allow_duplicates=True) if has_own else frame


def kind_on_disk(path: str) -> str | None:
    """The kind of a file as it lies there. A pipe, which can be read only once, has none."""
    if not is_regular(path):
        return None
    with read_errors(path), Path(path).open("rb") as file:
        kind = signatures.kind_of(file.read(signatures.HEAD_BYTES))
        return signatures.kind_of_zip(file) if kind == "zip" else kind


def _as_utf8(source: Source, encoding: str, errors: str) -> pieces.Read:
    with read_errors(source.name):
        if signatures.kind_of(source.stream.peek(16)):
            return source.read
    text = decoded(source.stream, encoding, errors.replace("surrogateescape", "strict"), "")
    return read_errors(source.name)(lambda size: text.read(size).encode("utf-8", "surrogatepass"))


@dataclass(frozen=True)
class _Request:
    """What to load, with a method for each family of formats."""

    limit: int | None
    wanted: Collection[Key] | None
    dtype: np.dtype[Any] | None
    hints: Hints
    decoder: KeyDecoder
    progress: bool

    def table(self, kind: str, table: Table) -> Loaded:
        return self._collect(kind, tables.table_pieces(table, self.hints), table.name)

    def parquet(self, file: Path, name: str) -> Loaded:
        with file_table(replace(next(files_of(file)), name=name), (), "utf-8") as table:
            return self.table("parquet", table)

    def spreadsheet(self, file: Path, name: str) -> Loaded:
        self.hints.check_unused(name, "header", "columns")
        grid = sheet_rows(replace(next(files_of(file)), name=name))
        return self._collect("spreadsheet", tables.sheet_pieces(grid, name, self.hints), name)

    def text(self, head: bytes, read: pieces.Read, name: str, labels: Path | None) -> Loaded:
        """JSON, CSV, or lines of a key and its numbers, which may be word2vec's binary ones."""
        hints, encoding = self.hints, self.decoder.encoding
        if not head.strip():
            raise BadValue(f"{name} is empty", "download or save it again")
        if re.match(rb"(?s)(\xff\xfe|\xfe\xff)?(.\0.\0|\0.\0.)", head):  # UTF-16 or UTF-32
            raise not_text(name, 1, encoding, head[0] if head[0] > 0x7F else 0)
        if _JSON.match(head):
            blocks = chain([head], iter(partial(read, _HEAD_BYTES), b""))
            file = TextFile(name, partial(stream_of, blocks), errors=self.decoder.errors)
            with file_table(file, (), encoding) as table:
                return self.table("json", table)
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
        wanted = None if self.wanted is None else {*self.wanted, *map(str, self.wanted)}
        collector, rows = RowCollector(name, self.dtype or np.dtype(np.float32), wanted), 0
        total = min(filter(None, [promised, self.limit]), default=None)
        with progress_bar(self.progress, "Loading", total, "rows") as bar:
            for keys, values in blocks:
                values = values[: None if self.limit is None else self.limit - rows]
                keys = keys[: len(values)] if isinstance(keys, list) else keys
                collector.add(self.decoder.decode(keys, name), values)
                bar.update(len(values))
                if (rows := rows + len(values)) == self.limit:
                    break
        if promised is not None and rows != self.limit:
            _check_count(name, promised, rows)
        self.decoder.finish()
        collector.report()
        return Loaded(kind, list(collector.rows), collector.matrix(), rows=collector.rows)


def _check_count(name: str, promised: int, rows: int) -> None:
    if rows < promised:
        cause = f"{name} is cut short: its header promises {promised:,} rows, but"
        if not rows:
            raise BadValue(f"{cause} it has no rows", "download it again")
        raise BadValue(f"{cause} it ends after row {rows:,}", cure(rows))
    if rows > promised:
        warn(f"the header of {name} says {promised:,} rows, but it has {rows:,}; all were loaded")
