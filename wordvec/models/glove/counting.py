"""Counting co-occurrences within a memory budget.

The corpus is taken in segments, as long as the budget can index. Each gives a whole matrix, a
layer. However many they are, layers are stacked in one set of temporary files and merged in rounds.
"""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordvec._native.cooccur import RowSum, Segment
from wordvec.base.parallel import in_order
from wordvec.base.progress import progress_bar
from wordvec.models.glove.matrix import Matrix, Span, weighed_spans
from wordvec.models.glove.scratch import Budget, Spool

Rows = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float64]]  # lengths, columns, values

# Shares of the budget. The matrix leaves the other half to the records that are made from it.
_MATRIX, _SEGMENT, _BATCHES = 1 / 2, 3 / 8, 1 / 8
_BYTES_A_WORD, _BYTES_A_CELL = 8, 12
_LONGEST_SEGMENT = 1 << 26  # indexed in about a second, for Ctrl-C's sake
_LARGEST_BATCH = 1 << 19
_LAYERS_A_ROUND = 8
_WHOLE_DISTANCES = 22  # their least common multiple has 28 bits


@dataclass(frozen=True)
class Window:
    size: int
    symmetric: bool
    distance_weighting: bool

    def weights(self, *, whole: bool) -> tuple[NDArray[np.float64], float]:
        """The weight at each distance, and the scale by which their sums must be divided.

        Whole weights add up without rounding, so the sums are the same however they are grouped.
        """
        if not self.distance_weighting:
            return np.ones(self.size + 1), 1
        distances = np.arange(self.size + 1).clip(1)
        if not whole:
            return 1 / distances, 1
        scale = math.lcm(*range(1, min(self.size, _WHOLE_DISTANCES) + 1))
        return np.round(scale / distances), scale


def count_matrix(
    ids: NDArray[np.uint32],
    lookup: NDArray[np.int32],
    size: int,
    window: Window,
    budget: Budget,
    *,
    classic: bool = False,
) -> Matrix:
    """Count a corpus's `ids`, which `lookup` maps to rows below `size`, or to -1.

    `classic` adds fractions, in the original's order, to get its very bits from one segment.
    """
    if not (len(ids) and len(lookup) and size):
        return Matrix(np.zeros(size + 1, np.int64), np.empty(0, np.int32), np.empty(0))
    weights, scale = window.weights(whole=not classic)
    room = min(len(ids), budget.share(_SEGMENT) // _BYTES_A_WORD, _LONGEST_SEGMENT)
    segment = Segment(size, window.size, room + window.size + 3)
    layers, merged, done = Layers(size, budget), 0, 0
    with progress_bar(budget.progress, "counting pairs", len(ids)) as bar:
        while done < len(ids):
            done += (taken := segment.fill(ids[done:], lookup))
            is_whole = taken == len(ids)
            pairs = segment.occurrences() * window.size * (1 + window.symmetric)
            if is_whole:
                layers = Layers(size, budget, int(pairs.clip(max=size).sum()))

            def count(row: RowSum, span: Span, cells: int, whole: bool = is_whole) -> Rows:
                divisor = scale if whole else 1
                return row.count(segment, weights, divisor, window.symmetric, *span, cells)

            layers.append(_rows(count, pairs, budget, taken, bar.update))
            if is_whole:
                return layers.stacked()
            # Waiting until the cells have doubled keeps the work of all the rounds linear.
            if done < len(ids) and layers.count >= _LAYERS_A_ROUND and layers.cells >= 2 * merged:
                layers = layers.merged(in_memory=False)
                merged = layers.cells
    segment = Segment(1, 1, 4)  # its memory goes to the merge
    return layers.merged(in_memory=True, scale=scale).stacked()


class Layers:
    """Square matrices, stacked. Memory is set aside for up to `expected` cells, within budget."""

    def __init__(self, size: int, budget: Budget, expected: int = 0) -> None:
        self._size, self._budget = size, budget
        room = min(expected, budget.share(_MATRIX) // _BYTES_A_CELL)
        self._offsets = Spool(np.int64, size + 1, budget.folder)
        self._columns = Spool(np.int32, room, budget.folder)
        self._values = Spool(np.float64, room, budget.folder)
        self._offsets.append(np.zeros(1, np.int64))

    @property
    def count(self) -> int:
        return self._offsets.length // self._size

    @property
    def cells(self) -> int:
        return self._columns.length

    def append(self, batches: Iterable[Rows]) -> None:
        """Add rows. Every `size` of them make a layer."""
        for lengths, columns, values in batches:
            self._offsets.append(self.cells + np.cumsum(lengths))
            self._columns.append(columns)
            self._values.append(values)

    def stacked(self) -> Matrix:
        return Matrix(self._offsets.array(), self._columns.array(), self._values.array())

    def merged(self, *, in_memory: bool, scale: float = 1) -> "Layers":
        """One layer: the sum of these, over `scale`."""
        stack, size = self.stacked(), self._size
        if not len(stack):
            result = Layers(size, self._budget)
            result.append([(np.zeros(size, np.int64), stack.columns, stack.values)])
            return result
        cells = np.zeros(size, np.int64)
        for first in range(0, stack.size, size):
            cells += np.diff(stack.offsets[first : first + size + 1])

        def add(row: RowSum, span: Span, most: int) -> Rows:
            return row.add_layers(stack.offsets, stack.columns, stack.values, scale, *span, most)

        result = Layers(size, self._budget, len(stack) if in_memory else 0)
        result.append(_rows(add, cells, self._budget))
        return result


def _rows(
    make: Callable[[RowSum, Span, int], Rows],
    additions: NDArray[np.int64],
    budget: Budget,
    words: int = 0,
    report: Callable[[float], object] = lambda words: None,
) -> Iterator[Rows]:
    """Make all the rows, in batches. Row w is a sum of at most additions[w] values."""
    size, own = len(additions), threading.local()
    longest = additions.clip(max=size)
    effort = longest + additions // 32 + 1
    most = budget.share(_BATCHES) // (_BYTES_A_CELL * (2 * budget.workers + 1))
    spans = weighed_spans(effort, min(most, _LARGEST_BATCH))

    def batch(span: Span) -> Rows:
        if not hasattr(own, "row"):
            own.row = RowSum(size)
        return make(own.row, span, int(longest[slice(*span)].sum()))

    total, left = int(effort.sum()), words
    for span, rows in zip(spans, in_order(batch, spans, budget.workers), strict=True):
        yield rows
        share = left if span[1] == size else words * int(effort[slice(*span)].sum()) // total
        left -= share
        report(share)
