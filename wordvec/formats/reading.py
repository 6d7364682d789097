"""Reading any vector file, whatever its name."""

import os
import tempfile
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordvec.base import checks
from wordvec.base.keys import Key
from wordvec.base.progress import progress_bar
from wordvec.errors import BadType, BadValue, WordvecWarning, file_errors
from wordvec.formats import native, pieces
from wordvec.formats.collector import RowCollector
from wordvec.formats.precision import converted, float_type
from wordvec.io import container
from wordvec.io.compression import read_errors
from wordvec.io.paths import StrPath, given_path
from wordvec.io.streams import Source, open_source
from wordvec.io.text import check_encoding, check_errors, decoded

_HEAD_BYTES = 1 << 16


class UndecodedKeys(WordvecWarning):
    """Some keys are not valid in the encoding, and keep their bytes."""


@dataclass(frozen=True)
class Loaded:
    format: str
    keys: list[Key] | native.PackedKeys
    vectors: NDArray[Any]
    counts: NDArray[np.int64] | None = None
    rows: dict[Key, int] | None = None  # by key, if reading had to build that anyway


def read_vectors(
    path: StrPath,
    *,
    limit: int | None = None,
    words: Iterable[Key] | None = None,
    member: str | None = None,
    encoding: str = "utf-8",
    errors: str = "surrogateescape",
    dtype: DTypeLike | None = None,
    no_header: bool = False,
    writable: bool = True,
    progress: bool = False,
) -> Loaded:
    """Of the file's first `limit` rows, those whose keys are among `words`, in the file's order."""
    path = given_path(path)
    if isinstance(words, str | bytes | os.PathLike):
        raise BadType(f"words must be a collection of keys, such as a set, not {words!r}")
    limit = None if limit is None else checks.integer("limit", limit, 0)
    wanted = None if words is None else set(words)
    kind = None if dtype is None else float_type(dtype)
    decoder = _KeyDecoder(encoding, errors)

    with open_source(path, member) as source:
        read = _as_utf8(source, encoding) if decoder.wide else source.read
        head = read(_HEAD_BYTES)
        if container.looks_native(head):
            return _select(_map_native(path, head, source, writable), limit, wanted, kind)
        found, head, read = pieces.find_layout(head, read, source.name, no_header)
        collector = RowCollector(source.name, found.size, kind or np.dtype(np.float32), wanted)
        total = min(filter(None, [found.promised, limit]), default=None)
        with progress_bar(progress, "Loading", total, "rows") as bar:
            for keys, values in pieces.pieces(head, read, found, source.name, limit):
                collector.add(decoder.decode(keys, source.name), values)
                bar.update(len(values))
    decoder.report(source.name)
    collector.report()
    return Loaded(found.format, list(collector.rows), collector.matrix(), rows=collector.rows)


def _map_native(path: StrPath, head: bytes, source: Source, writable: bool) -> Loaded:
    def mapped(file: StrPath) -> Loaded:
        stored = container.load(file, *native.KINDS, writable=writable, name=source.name)
        return Loaded("native", *native.from_arrays(stored.arrays, source.name))

    if native.is_mappable(path):
        return mapped(path)
    # Compressed or piped. The mapping outlives the temporary file's name.
    with file_errors("write", tempfile.gettempdir()), tempfile.NamedTemporaryFile() as copy:
        copy.write(head)
        while piece := source.read(pieces.PIECE_BYTES):
            copy.write(piece)
        copy.flush()
        return mapped(Path(copy.name))


def _select(
    whole: Loaded, limit: int | None, wanted: Collection[Key] | None, dtype: np.dtype[Any] | None
) -> Loaded:
    keys, vectors, counts = whole.keys, whole.vectors, whole.counts
    assert isinstance(keys, native.PackedKeys)
    if wanted is not None or (limit is not None and limit < len(keys)):
        rows: slice | list[int] = slice(limit)
        if wanted is None:
            keys = keys.unpack(limit)
        else:
            stop = len(keys) if limit is None else limit
            rows = sorted(row for row in map(keys.get, wanted) if row is not None and row < stop)
            keys = [keys[row] for row in rows]
        vectors, counts = vectors[rows], None if counts is None else counts[rows]
    return Loaded("native", keys, vectors if dtype is None else converted(vectors, dtype), counts)


def _as_utf8(source: Source, encoding: str) -> pieces.Read:
    with read_errors(source.name):
        if container.looks_native(source.stream.peek(16)):
            return source.read
    text = decoded(source.stream, encoding, newline="")
    return read_errors(source.name)(lambda size: text.read(size).encode())


class _KeyDecoder:
    def __init__(self, encoding: str, errors: str) -> None:
        encoding, self._errors = check_encoding(encoding), check_errors(errors)
        # UTF-16 and UTF-32 spell the numbers differently too, so the whole file is recoded.
        self.wide = b"0 \n" not in "0 \n".encode(encoding)
        self._encoding = "utf-8" if self.wide else encoding
        self._invalid = 0
        self._first = b""

    def decode(self, keys: bytes, name: str) -> list[str]:
        try:
            words = keys.decode(self._encoding).split("\n")
            if len(words) == keys.count(b"\n") + 1:
                return words[:-1]
        except UnicodeError:
            pass
        return [self._decode_one(key, name) for key in keys.split(b"\n")[:-1]]

    def _decode_one(self, key: bytes, name: str) -> str:
        try:
            return key.decode(self._encoding)
        except UnicodeError:
            self._invalid += 1
            self._first = self._first or key[:40]
        try:
            return key.decode(self._encoding, self._errors)
        except UnicodeError as error:
            raise BadValue(
                f"the key {key[:40]!r} in {name} is not valid {self._encoding}; give the file's "
                "encoding=, or unicode_errors='surrogateescape' to keep such keys as they are"
            ) from error

    def report(self, name: str) -> None:
        if self._invalid and self._errors == "surrogateescape":
            warnings.warn(
                f"{name} has {self._invalid:,} key(s) that are not valid {self._encoding}, such as "
                f"{self._first!r}; their bytes are kept, but if the file has another encoding, "
                "give encoding= (--encoding)",
                UndecodedKeys,
                stacklevel=3,
            )
