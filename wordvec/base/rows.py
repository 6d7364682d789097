"""Matrices laid out for the kernels: each row starts on a cache line and is padded with zeros."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec.base import mapped
from wordvec.base.locks import Lock, RunLock
from wordvec.errors import BadValue

Matrix = NDArray[np.float32]

LINE_FLOATS = 16

_NEVER_HELD = RunLock()


def row_stride(size: int) -> int:
    return -(-size // LINE_FLOATS) * LINE_FLOATS


def padded_zeros(rows: int, size: int) -> Matrix:
    """A contiguous [rows, row_stride(size)] matrix. The kernels keep the padding at zero."""
    cells = rows * row_stride(size)
    buffer = np.zeros(cells + LINE_FLOATS, np.float32)
    start = -buffer.ctypes.data // 4 % LINE_FLOATS
    return buffer[start : start + cells].reshape(rows, row_stride(size))


class _Layout(NamedTuple):
    buffer: NDArray[Any]  # may have spare rows, which are zero
    length: int
    is_padded: bool


class Rows:
    """A matrix that can grow, and that is held either plain or padded for the kernels.

    A change of layout fills a new buffer and then swaps it in with one assignment, so an interrupt
    or a reading thread never meets half-moved rows. The layout stays until the other one is asked
    for, so repeated training copies nothing.

    Attributes:
        size: the number of columns.
        version: grows with each call of `changed`, so that what was derived can be dropped.
        training: held by whoever trains these rows, which must then stay in their buffer.
    """

    def __init__(self, matrix: NDArray[Any]) -> None:
        """Wrap `matrix` without a copy. It may be read-only, or mapped from a file."""
        self.size = matrix.shape[1]
        self.version = 0
        self.training = _NEVER_HELD
        self._layout = _Layout(matrix, len(matrix), False)
        self._moving = Lock()

    @classmethod
    def zeros(cls, length: int, size: int) -> "Rows":
        """Padded from the start, so that the first run copies nothing."""
        rows = cls(np.empty((0, size), np.float32))
        rows._layout = _Layout(padded_zeros(length, size), length, True)
        return rows

    def __len__(self) -> int:
        return self._layout.length

    @property
    def view(self) -> NDArray[Any]:
        """The [rows, size] matrix where it is now: never a copy, but strided while padded."""
        buffer, length, _ = self._layout
        return buffer[:length, : self.size]

    @property
    def is_padded(self) -> bool:
        """Whether training would change `view` in place."""
        return self._layout.is_padded

    def plain(self, spare: int = 0) -> NDArray[Any]:
        """The matrix without padding, to read or edit; during training, the live `view`.

        It is followed by `spare` rows that are no part of it. Training may leave no room for them,
        and the result is then a copy.
        """
        with self._moving:
            length = len(self) + spare
            if (self.is_padded or len(self._layout.buffer) < length) and not self.training.locked():
                self._move(length, padded=False)
            rows = self._layout.buffer[:length, : self.size]
            return rows if len(rows) == length else np.pad(rows, ((0, length - len(rows)), (0, 0)))

    def padded(self) -> Matrix:
        """The float32 [rows, row_stride(size)] matrix, for a kernel to train in place."""
        with self._moving:
            if not self.is_padded:
                self._move(len(self), padded=True)
            return self._layout.buffer[: len(self)]

    def resize(self, length: int) -> None:
        """Make the matrix writable, and add rows of zeros up to `length`, at amortised cost."""
        with self._moving:
            buffer, old_length, padded = self._layout
            if length > old_length and self.training.locked():
                raise BadValue("the vectors are being trained; add keys after that run has ended")
            if length > len(buffer) or not buffer.flags.writeable:
                self._move(length + (old_length // 4 if length > old_length else 0), padded=padded)
            self._layout = self._layout._replace(length=max(length, old_length))

    def truncate(self, length: int) -> None:
        """Undo `resize`: the rows from `length` on become spare ones."""
        with self._moving:
            buffer, old_length, padded = self._layout
            self._layout = _Layout(buffer, min(length, old_length), padded)
            if buffer[length:old_length].any():
                buffer[length:old_length] = 0

    def changed(self) -> None:
        """Call after writing to the rows."""
        self.version += 1

    def current_version(self) -> int:
        """`version`, which during training grows with each call, as the rows may have changed."""
        if self.training.locked():
            self.changed()
        return self.version

    def _move(self, capacity: int, *, padded: bool) -> None:
        mapped.verify(old := self.view)
        if padded:
            buffer = padded_zeros(capacity, self.size)
        else:
            buffer = np.zeros((capacity, self.size), old.dtype)
        buffer[: len(old), : self.size] = old
        self._layout = _Layout(buffer, len(old), padded)
