"""The rows read so far. The matrix grows in place as they arrive, never on a header's word."""

import io
import mmap
import sys
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from typing import Any

import numpy as np

from wordvec.base import machine
from wordvec.base.arrays import Array
from wordvec.base.keys import Key
from wordvec.errors import warn
from wordvec.vectors.formats.precision import converted

_FIRST_BYTES = 1 << 20
_CHECK_MEMORY_EVERY = 1 << 28


class _Cells:
    """Bytes that grow without being copied. On Linux they lie in huge pages, because faulting in
    small ones takes longer than all the rest of loading a binary file."""

    def __init__(self) -> None:
        self._file: mmap.mmap | io.BytesIO = io.BytesIO()
        self.length = 0
        if sys.platform == "linux":
            self._file = mmap.mmap(-1, _FIRST_BYTES, mmap.MAP_PRIVATE)
            with suppress(OSError):  # a kernel without huge pages
                self._file.madvise(mmap.MADV_HUGEPAGE)

    def append(self, values: Array) -> None:
        self.length += values.nbytes
        if isinstance(self._file, mmap.mmap) and self.length > len(self._file):
            spare = min(self.length, _CHECK_MEMORY_EVERY)
            try:
                self._file.resize(-(-(self.length + spare) >> 21) << 21)
            except OSError as error:
                raise MemoryError("out of memory; load less with limit= or words=") from error
        self._file.write(values.data)

    def view(self) -> memoryview:
        whole = self._file if isinstance(self._file, mmap.mmap) else self._file.getbuffer()
        return memoryview(whole)[: self.length]


class RowCollector:
    def __init__(self, name: str, dtype: np.dtype[Any], wanted: Collection[Key] | None) -> None:
        self.rows: dict[Key, int] = {}
        self._name, self._size, self._dtype, self._wanted = name, 0, dtype, wanted
        self._cells = _Cells()
        self._repeated: list[Key] = []
        self._not_finite: list[Key] = []

    def add(self, keys: list[Key], values: Array) -> None:
        first, self._size = len(self.rows), values.shape[1]
        if self._wanted is None:  # usually every key is new, and one pass in C enters them all
            deque(map(self.rows.setdefault, keys, count(first)), maxlen=0)
        if len(self.rows) != first + len(keys):
            while len(self.rows) > first:
                self.rows.popitem()
            places = [place for place, key in enumerate(keys) if self._admit(key)]
            keys, values = [keys[place] for place in places], values[places]
        values = np.ascontiguousarray(converted(values, self._dtype))
        if not np.isfinite(values).all():
            self._not_finite += [keys[row] for row in np.flatnonzero(~np.isfinite(values).all(1))]
        before = self._cells.length
        self._cells.append(values)
        if before // _CHECK_MEMORY_EVERY < self._cells.length // _CHECK_MEMORY_EVERY:
            machine.check_memory(
                self._cells.length + _CHECK_MEMORY_EVERY,
                f"the part of {self._name} read so far",
                "load less with limit= or words=, or give dtype='float16'",
            )

    def _admit(self, key: Key) -> bool:
        if self._wanted is not None and key not in self._wanted:
            return False
        if key in self.rows:
            self._repeated.append(key)
            return False
        self.rows[key] = len(self.rows)
        return True

    def matrix(self) -> Array:
        return np.frombuffer(self._cells.view(), self._dtype).reshape(len(self.rows), self._size)

    def report(self) -> None:
        if self._repeated:
            warn(
                f"{self._name} has {len(self._repeated):,} row(s) that repeat an earlier key, such "
                f"as {self._repeated[0]!r}; the first row of each key was kept"
            )
        if self._not_finite:
            warn(
                f"{self._name} has {len(self._not_finite):,} vector(s) with NaN or infinity, such "
                f"as that of {self._not_finite[0]!r}; their similarity to everything is 0"
            )
