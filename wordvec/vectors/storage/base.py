"""Where the numbers of a set of vectors are kept, and how they are scored."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from wordvec.base import cosine
from wordvec.base.arrays import Array, Arrays, Indices
from wordvec.base.cosine import Floats
from wordvec.base.keys import Key
from wordvec.vectors.locking import EditLock
from wordvec.vectors.search import neighbours


def with_room(values: Array, length: int) -> Array:
    """`values`, or if it is read-only or shorter than `length` a copy with room to spare."""
    if length <= len(values) and values.flags.writeable:
        return values
    return np.pad(values, (0, max(0, length + length // 4 - len(values))))


class Storage(ABC):
    """The vectors of a vocabulary's rows. Any number of threads may read while one writes."""

    size: int  # of one vector

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.float32)

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def version(self) -> int:
        """Grows when an existing row gets other numbers, but not when rows are added."""

    @property
    @abstractmethod
    def view(self) -> Floats:
        """The whole matrix, only to read. Looking up a key never asks for it."""

    @abstractmethod
    def take(self, rows: Any) -> Floats:
        """The vectors of one row, a slice or a list of rows, which training will not change."""

    @abstractmethod
    def norms(self) -> Floats:
        """The length of each vector, for users. No query reads it."""

    @abstractmethod
    def changed(self) -> None:
        """Drop what was derived from the vectors, after they were edited in place."""

    def compose(self, key: Key) -> Floats | None:
        """The vector of a key that has no row, if this storage can make one."""
        return None

    def plain(self, lock: EditLock) -> Floats:
        """The matrix that users get as `wv.vectors`. If it is writable, its edits take `lock`."""
        return self.view

    def arrays(self) -> Arrays:
        """What a native file holds."""
        return {"vectors": self.view}

    def cosines(self, query: Floats, among: slice | Indices) -> Floats:
        """The cosine of these rows with a query of length 1."""
        if isinstance(among, slice):
            return cosine.cosines(self.view[among], query)
        return cosine.cosines(self.view, query, among)

    def nearest(self, queries: Floats, count: int, among: Indices) -> tuple[Indices, Floats]:
        """For each query of length 1, the best `count` of these ascending rows, with cosines."""
        return neighbours.nearest(self.view, queries, count, among)

    def gathered(self, rows: Indices) -> "Storage | None":
        """A copy of some rows, if they are much slower to score where they are."""
        return None

    @abstractmethod
    def reordered(self, order: Indices) -> "Storage":
        """A copy whose row i is row order[i]."""

    def backup(self, rows: list[int]) -> Callable[[], None]:
        """A function that gives these rows back what they hold now."""
        return partial(self.write, rows, self.take(rows))

    @abstractmethod
    def write(self, rows: list[int], values: Floats) -> None:
        """Set the vectors of distinct rows. Rows past the end are added."""

    @abstractmethod
    def truncate(self, length: int) -> None:
        """Drop the rows that `write` added."""

    @abstractmethod
    def normalize(self) -> None:
        """Scale every vector to length 1."""
