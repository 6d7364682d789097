"""A quantised matrix, as version 2 of a native file of vectors holds it in place of `vectors`.

bits       uint8 [1]: 4 or 8
codes      uint8 [rows, ceil(size * bits / 8)]; at 4 bits, a byte's low half comes first
factors    float32 [rows, 3]: step, weight and length
direction  float32 [size], of length 1 or 0

A row is length * (step * (code - 2 ** (bits - 1)) + weight * direction). The part in brackets has
length 1, or is 0.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordvec.base import machine
from wordvec.base.arrays import Array, Arrays
from wordvec.base.cosine import row_blocks
from wordvec.base.rows import Matrix

BITS = (8, 4)
MAX_SIZE = 65_536  # so that a query keeps 8 bits or more of each number within 32-bit sums
STEP, WEIGHT, LENGTH = range(3)

_BLOCK_CELLS = 1 << 18


@dataclass(frozen=True, eq=False)
class Codes:
    """Has what readers use of an array: `shape`, `dtype`, rows by index, and `astype`."""

    bits: int
    codes: NDArray[np.uint8]
    factors: Matrix
    direction: Matrix

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        """Call it under `container.damage_errors`."""
        (bits,), codes, factors = arrays["bits"].tolist(), arrays["codes"], arrays["factors"]
        (size,), rows = arrays["direction"].shape, len(codes)
        found = codes.dtype, codes.shape, factors.dtype, factors.shape, arrays["direction"].dtype
        width = (size * bits + 7) // 8
        wanted: tuple[Any, ...] = np.uint8, (rows, width), np.float32, (rows, 3), np.float32
        if bits not in BITS or not 0 < size <= MAX_SIZE or found != wanted:
            raise ValueError("its quantised arrays disagree")
        return cls(int(bits), codes, factors, arrays["direction"])

    def arrays(self) -> Arrays:
        return {**vars(self), "bits": np.array([self.bits], np.uint8)}

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), len(self.direction)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.factors.dtype

    def __getitem__(self, rows: Any) -> Self:
        """Those of a slice or a list of rows."""
        return replace(self, codes=self.codes[rows], factors=self.factors[rows])

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Array:
        """The decoded matrix."""
        rows, size = self.shape
        if rows * size > _BLOCK_CELLS:
            needed = rows * size * np.dtype(dtype).itemsize
            machine.check_memory(needed, "decoding the vectors", "take fewer at a time")
        matrix = np.empty(self.shape, dtype)
        for block in row_blocks(rows, size, _BLOCK_CELLS):
            matrix[block] = self._decoded(block)
        return matrix

    def _decoded(self, rows: slice) -> Matrix:
        codes, factors = self.codes[rows], self.factors[rows]
        if self.bits == 4:
            codes = np.stack([codes & 15, codes >> 4], axis=2).reshape(len(codes), -1)
        values = codes[:, : len(self.direction)].astype(np.float32)
        values -= 2 ** (self.bits - 1)
        values *= factors[:, [STEP]]
        values += factors[:, [WEIGHT]] * self.direction
        values *= factors[:, [LENGTH]]
        return values
