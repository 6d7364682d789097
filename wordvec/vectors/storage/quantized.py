"""Vectors kept at 8 or 4 bits a number."""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, cosine, mapped
from wordvec.base.arrays import Arrays, Indices
from wordvec.base.cosine import Floats
from wordvec.base.keys import Key
from wordvec.base.locks import Lock
from wordvec.base.progress import progress_bar
from wordvec.errors import BadValue, warn
from wordvec.vectors.formats.codes import BITS, LENGTH, MAX_SIZE, Codes
from wordvec.vectors.locking import EditLock
from wordvec.vectors.search import neighbours, quantizing
from wordvec.vectors.storage.base import Storage
from wordvec.vectors.storage.dense import DenseStorage

_SAMPLE_ROWS = 4096
_BLOCK_CELLS = 1 << 17  # so that encoding stays in cache


class QuantizedStorage(Storage):
    """Scores without decoding. Written vectors are quantised too."""

    def __init__(self, matrix: Codes) -> None:
        self.bits, self.size = matrix.bits, matrix.shape[1]
        self._matrix = matrix  # replaced whole to grow, so a reader's is always sound
        self._buffer: Codes | None = None  # which `_matrix` is the start of, once it is our own
        self._plain: Floats | None = None
        self._version = 0
        self._lock = Lock()

    def __copy__(self) -> "QuantizedStorage":
        with self._lock:
            self._buffer = None  # whichever of the two is written to first makes its own
            return QuantizedStorage(self._matrix)

    def __len__(self) -> int:
        return self._matrix.shape[0]

    @property
    def version(self) -> int:
        return self._version

    @property
    def view(self) -> Floats:
        """Decoded, and read-only since an edit would not reach the codes."""
        matrix = self.take(slice(None)) if (kept := self._plain) is None else kept
        matrix.setflags(write=False)
        return matrix

    def plain(self, lock: EditLock) -> Floats:
        """Kept, as users index `wv.vectors` in loops."""
        with self._lock:
            self._plain = self.view
            return self._plain

    def take(self, rows: Any) -> Floats:
        if isinstance(rows, Integral):
            return self.take([rows])[0]
        return self._matrix[rows].astype(np.float32)

    def norms(self) -> Floats:
        return self._matrix.factors[:, LENGTH].copy()

    def changed(self) -> None:
        self._plain = None

    def arrays(self) -> Arrays:
        return self._matrix.arrays()

    def cosines(self, query: Floats, among: slice | Indices) -> Floats:
        return quantizing.Scorer(self._matrix, query[None]).cosines(among)[0]

    def nearest(self, queries: Floats, count: int, among: Indices) -> tuple[Indices, Floats]:
        tile = quantizing.Scorer(self._matrix, queries).cosines
        return neighbours.best_of_tiles(tile, queries.astype(np.float32), count, among)

    def reordered(self, order: Indices) -> "QuantizedStorage":
        return QuantizedStorage(self._matrix[order])

    def backup(self, rows: list[int]) -> Callable[[], None]:
        return partial(self._put, rows, self._matrix[rows])

    def write(self, rows: list[int], values: Floats) -> None:
        _check_lengths(values, lambda _: "a vector")
        self._put(rows, quantizing.encode(values, self._matrix.direction, self.bits))

    def _put(self, rows: list[int], new: Codes) -> None:
        with self._lock:
            length = max(len(self), max(rows, default=-1) + 1)
            buffer, edits = self._room(length), min(rows, default=length) < len(self)
            self._plain = None
            try:
                buffer.codes[rows], buffer.factors[rows] = new.codes, new.factors
                self._matrix = buffer[:length]
            finally:
                self._version += edits

    def _room(self, length: int) -> Codes:
        if self._buffer is None or length > self._buffer.shape[0]:
            old = self._matrix
            spare = (0, length + length // 4 - len(self) if length > len(self) else 0), (0, 0)
            buffer = replace(
                old, codes=np.pad(old.codes, spare), factors=np.pad(old.factors, spare)
            )
            self._matrix, self._buffer = buffer[: len(self)], buffer
        return self._buffer

    def truncate(self, length: int) -> None:
        with self._lock:
            self._matrix, self._plain = self._matrix[:length], None

    def normalize(self) -> None:
        with self._lock:
            factors, self._plain = self._room(len(self)).factors, None
            self._version += 1
            factors[:, LENGTH] = factors[:, LENGTH] > 0


def storage_of(vectors: NDArray[Any] | Codes) -> Storage:
    """Wrap the matrix that a file holds."""
    return QuantizedStorage(vectors) if isinstance(vectors, Codes) else DenseStorage.of(vectors)


def _check_lengths(vectors: Floats, name: Callable[[int], str]) -> None:
    norms, limits = cosine.row_norms(vectors), np.finfo(np.float32)
    fits = (norms == 0) | ((norms >= limits.smallest_subnormal) & (norms < 0.99 * limits.max))
    if not fits.all():
        raise BadValue(
            f"cannot quantise {name(int(fits.argmin()))}, whose length is not a finite float32",
            "call unit_normalize_all() first, which also turns NaN and infinity into zeros",
        )


def quantize(
    source: Storage, key_of: Callable[[int], Key], length: int, bits: int, progress: bool
) -> QuantizedStorage:
    """A quantised copy of the first `length` rows, made a block at a time."""
    bits = checks.choice("bits", checks.integer("bits", bits), BITS)
    size = checks.integer("vector_size, to quantise,", source.size, 1, MAX_SIZE)
    if isinstance(source, QuantizedStorage) and source.bits == bits:
        return copy.copy(source)
    mapped.verify(*source.arrays().values())
    if source.compose("word") is not None:
        warn("quantised vectors keep no n-grams, so unknown words will have no vectors")
    sample = source.take(slice(0, length, length // _SAMPLE_ROWS + 1))
    direction = quantizing.shared_direction(sample)
    codes = np.empty((length, (size * bits + 7) // 8), np.uint8)
    factors = np.empty((length, 3), np.float32)
    with progress_bar(progress, "Quantising", length, "rows") as bar:
        for block in cosine.row_blocks(length, size, _BLOCK_CELLS):
            vectors = source.take(block)
            _check_lengths(vectors, lambda at: f"the vector of {key_of(block.start + at)!r}")  # noqa: B023
            part = quantizing.encode(vectors, direction, bits)
            codes[block], factors[block] = part.codes, part.factors
            bar.update(len(vectors))
    return QuantizedStorage(Codes(bits, codes, factors, direction))
