"""A co-occurrence matrix in compressed sparse rows, and what training needs of any such matrix.

Work on one is cut into spans: short calls to C, between which Ctrl-C and progress are served.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.errors import BadType, BadValue

Cells = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]  # words, contexts, values
Span = tuple[int, int]


class CellSource(Protocol):
    def __len__(self) -> int: ...

    def cells(self, start: int, stop: int) -> Cells:
        """Those of the cells at these positions that are to be trained."""


@dataclass(frozen=True)
class Matrix:
    """Row w is at offsets[w]:offsets[w + 1], with ascending columns and values above zero."""

    offsets: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float64]

    @classmethod
    def from_sparse(cls, given: Any) -> Self:
        """Copy a SciPy matrix. Repeated cells are summed, and zeros dropped."""
        from scipy import sparse

        if not (sparse.issparse(given) or isinstance(given, np.ndarray)):
            raise BadType(f"the matrix must be SciPy's or NumPy's, not a {type(given).__name__}")
        if given.ndim != 2 or given.shape[0] != given.shape[1]:
            raise BadValue(
                f"a co-occurrence matrix has a row and a column for each word, and this one has "
                f"shape {given.shape}; for a document-term matrix X, give X.T @ X"
            )
        if given.dtype.kind not in "biuf":
            raise BadType(f"the matrix must hold real numbers, not {given.dtype}; convert it")
        rows = sparse.csr_array(given.astype(np.float64))
        rows.sum_duplicates()
        rows.eliminate_zeros()
        if len(bad := np.flatnonzero(~((rows.data > 0) & np.isfinite(rows.data)))):
            row = np.searchsorted(rows.indptr, bad[0], "right") - 1
            raise BadValue(
                f"the matrix holds {rows.data[bad[0]]:g} at row {row}, column "
                f"{rows.indices[bad[0]]}; GloVe fits logarithms, so give counts of 0 or more"
            )
        return cls(rows.indptr.astype(np.int64), np.asarray(rows.indices, np.int32), rows.data)

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def __len__(self) -> int:
        return len(self.columns)

    def row(self, word: int) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        cells = slice(*self.offsets[word : word + 2])
        return self.columns[cells], self.values[cells]

    def cells(self, start: int, stop: int) -> Cells:
        first = int(np.searchsorted(self.offsets, start, "right")) - 1
        last = int(np.searchsorted(self.offsets, stop, "left"))
        lengths = np.diff(self.offsets[first : last + 1].clip(start, stop))
        words = np.repeat(np.arange(first, first + len(lengths), dtype=np.int32), lengths)
        return words, self.columns[start:stop], self.values[start:stop]


@dataclass(frozen=True)
class Renumbered:
    """A matrix under another vocabulary. `lookup` gives each word's new row, or -1 to drop it."""

    matrix: Matrix
    lookup: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.matrix)

    def cells(self, start: int, stop: int) -> Cells:
        words, contexts, values = self.matrix.cells(start, stop)
        words, contexts = self.lookup[words], self.lookup[contexts]
        known = (words >= 0) & (contexts >= 0)
        return words[known], contexts[known], values[known]


def even_spans(start: int, stop: int, length: int) -> list[Span]:
    return list(pairwise([*range(start, stop, length), stop]))


def weighed_spans(weights: NDArray[np.int64], most: int) -> list[Span]:
    """Cut items into runs that weigh at most `most`, or else are of one item."""
    totals = np.concatenate([[0], np.cumsum(weights)])
    cuts = [0]
    while cuts[-1] < len(weights):
        end = int(np.searchsorted(totals, totals[cuts[-1]] + most, "right")) - 1
        cuts.append(max(end, cuts[-1] + 1))
    return list(pairwise(cuts))
