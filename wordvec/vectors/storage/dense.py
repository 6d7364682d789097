"""Vectors kept as one matrix of floats."""

from contextlib import nullcontext
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordvec.base import cosine
from wordvec.base.arrays import Indices
from wordvec.base.cosine import Floats
from wordvec.base.rows import Rows
from wordvec.errors import BadValue
from wordvec.vectors.locking import EditLock
from wordvec.vectors.storage.base import Storage
from wordvec.vectors.storage.watched import watched


class DenseStorage(Storage):
    """One matrix of floats, which a model may share and train."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.size = rows, rows.size
        self._norms: tuple[tuple[int, int], Floats] | None = None  # with the rows' state then
        self._uncounted = 0  # of the rows' changes, those that only added rows

    @classmethod
    def of(cls, vectors: ArrayLike) -> "DenseStorage":
        """Wrap a matrix, which is copied only if it is not of floats."""
        matrix = np.asarray(vectors)
        if matrix.ndim != 2:
            raise BadValue(f"vectors must be a matrix, one row a key, not of shape {matrix.shape}")
        return cls(Rows(matrix if matrix.dtype == np.float16 else cosine.widened(matrix)))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def version(self) -> int:
        return self.rows.current_version() - self._uncounted

    @property
    def view(self) -> Floats:
        return self.rows.view

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.view.dtype

    def plain(self, lock: EditLock) -> Floats:
        with lock if self.rows.is_padded else nullcontext():  # no edit may meet their move
            return watched(self.rows.plain(), self.rows, lock)

    def take(self, rows: Any) -> Floats:
        taken = self.rows.view[rows]
        return taken.copy() if self.rows.is_padded and not taken.flags.owndata else taken

    def changed(self) -> None:
        self.rows.changed()

    def norms(self) -> Floats:
        state, known = (self.rows.current_version(), len(self)), self._norms
        if known is None or known[0] != state:
            self._norms = known = state, cosine.row_norms(self.view)
        return known[1]

    def reordered(self, order: Indices) -> "DenseStorage":
        return DenseStorage.of(self.take(order))

    def write(self, rows: list[int], values: Floats) -> None:
        only_adds = min(rows, default=len(self)) >= len(self)
        self.rows.resize(max(len(self), max(rows, default=-1) + 1))
        self.view[rows] = values
        self._uncounted += only_adds  # first, so that no reader sees a version that is yet to come
        self.rows.changed()

    def truncate(self, length: int) -> None:
        self._norms = None
        self.rows.truncate(length)

    def normalize(self) -> None:
        self.rows.resize(len(self))
        cosine.divide_by_norms(self.view, cosine.row_norms(self.view))
        self.rows.changed()
