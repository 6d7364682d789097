"""GloVe's parameters: as a model keeps them, and in the table that the kernel trains."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wordvec._native import glove
from wordvec.base import machine
from wordvec.base.arrays import Arrays
from wordvec.base.rows import padded_zeros, row_stride
from wordvec.models.glove.matrix import even_spans
from wordvec.models.glove.records import Records
from wordvec.training import weights  # a `Weights` here would be taken for the one in old pickles

Floats = NDArray[np.float32]

MAX_SIZE = 10_000
_ROWS_A_BATCH = 4096
COMBINATIONS = {"sum": (0, 1), "word": (0,), "context": (1,), "concatenate": (0, 1)}  # the sides
_BIAS, _BIAS_SQUARES, _LEARNS, _EXTRAS = range(4)  # as in csrc/glove/adagrad.h


class Parameters(NamedTuple):
    """Side 0 is the words' and side 1 the contexts'. Squares are AdaGrad's accumulators."""

    sides: Floats  # [2, words, size]
    side_squares: Floats
    biases: Floats  # [2, words]
    bias_squares: Floats

    @classmethod
    def start(cls, words: int, size: int, seed: int, first_row: int = 0) -> Self:
        """Uniform in +-0.5 / size, as the original starts."""
        drawn = np.random.default_rng([seed, first_row]).random((2, words, size + 1), np.float32)
        drawn -= 0.5
        drawn /= size
        ones = np.broadcast_to(np.float32(1), drawn.shape)
        return cls(drawn[..., :size], ones[..., :size], drawn[..., size], ones[..., size])

    @property
    def words(self) -> int:
        return self.sides.shape[1]

    @property
    def size(self) -> int:
        return self.sides.shape[2]

    def of_words(self, rows: Any) -> "Parameters":
        return Parameters(*(array[:, rows] for array in self))

    def assign(self, other: "Parameters") -> None:
        for array, given in zip(self, other, strict=True):
            array[...] = given

    def combined(self, combine: str, rows: Any = slice(None)) -> Floats:
        """A new matrix with one vector a word."""
        sides = [self.sides[side, rows] for side in COMBINATIONS[combine]]
        return sides[0] + sides[1] if combine == "sum" else np.concatenate(sides, axis=1)

    def set_combined(
        self, combine: str, rows: list[int] | NDArray[np.integer], vectors: Floats
    ) -> None:
        """Make `combined` give these vectors for these rows."""
        for side in COMBINATIONS[combine]:
            if combine == "concatenate":
                self.sides[side, rows] = np.hsplit(vectors, 2)[side]
            else:
                self.sides[side, rows] = vectors / len(COMBINATIONS[combine])


def check_memory(words: int, size: int) -> None:
    """A run holds the table, the weights that it was copied from, and the combined vectors."""
    needed = 4 * words * (2 * row_stride(2 * row_stride(size) + _EXTRAS) + 6 * size + 4)
    what = f"a GloVe model of {words:,} words and size {size:,}"
    machine.check_memory(needed, what, "raise min_count or lower vector_size")


class Table:
    """Each word's values, accumulators and bias side by side. `parameters` are views of it."""

    def __init__(self, given: Parameters, spare_words: int = 0) -> None:
        words, size = given.words + spare_words, given.size
        self._family = machine.cpu_family()
        lanes = 16 if machine.CPU_FAMILIES[self._family] == "avx512" else 8
        self.span = span = -(-size // lanes) * lanes
        rows = padded_zeros(2 * words, 2 * span + _EXTRAS)
        self.rows = rows.reshape(2, words, rows.shape[1])
        extras = self.rows[..., 2 * span :]
        self.rows[..., span + size : 2 * span] = extras[..., _LEARNS] = 1
        self.parameters = Parameters(
            self.rows[..., :size],
            self.rows[..., span : span + size],
            extras[..., _BIAS],
            extras[..., _BIAS_SQUARES],
        )
        self.parameters.of_words(slice(given.words)).assign(given)

    def freeze(self, side: int, rows: Any, frozen: Any) -> None:
        """Say which of these vectors will not change. Their biases still do."""
        self.rows[side, rows, 2 * self.span + _LEARNS] = np.logical_not(frozen)

    def train(
        self,
        records: Records,
        start: int,
        stop: int,
        *,
        rate: float,
        clip: float,
        workers: int,
        seconds: float = np.inf,
    ) -> tuple[int, float]:
        """Train whole tiles, from record `start` until `stop` is passed or the time is up.

        `start` is 0 or a position that was returned. Returns the next one, and the summed cost.
        """
        offsets = records.offsets
        first = int(np.searchsorted(offsets, start, "right")) - 1
        last = max(int(np.searchsorted(offsets, min(stop, len(records)), "left")), first + 1)
        layout = records.records, offsets, records.tiles, records.blocks, records.side
        tile, cost = glove.train(
            self.rows, self.span, *layout, first, last, rate, clip, seconds, workers, self._family
        )
        return int(offsets[tile]), cost


class GloveWeights(weights.Weights):
    """Holds the parameters as they were given or, from the first run on, in the kernel's table.

    `touched` are the words of the latest run, whose rows alone it changes.
    """

    def __init__(self, parameters: Parameters) -> None:
        super().__init__()
        self._held: tuple[Parameters, Table | None] = parameters, None
        self.touched: NDArray[np.integer] = np.empty(0, np.int32)

    @property
    def parameters(self) -> Parameters:
        return self._held[0]

    @property
    def table(self) -> Table:
        return self._held[1] or self._make_room(0)

    def _make_room(self, spare_words: int) -> Table:
        table = Table(self.parameters, spare_words)
        self._held = table.parameters.of_words(slice(self.parameters.words)), table
        return table

    def append(self, new: Parameters) -> None:
        """Add words, at amortised cost."""
        known, table = self.parameters.words, self._held[1]
        if table is None or table.parameters.words < known + new.words:
            table = self._make_room(new.words + known // 4)
        table.parameters.of_words(slice(known, known + new.words)).assign(new)
        self._held = table.parameters.of_words(slice(known + new.words)), table

    def adopt(self, combine: str, shown: Floats, rows: NDArray[np.integer]) -> bool:
        """Make `combine` give these rows of `shown`. Return whether it did not already."""
        is_edited = False
        for start, stop in even_spans(0, len(rows), _ROWS_A_BATCH):
            batch = rows[start:stop]
            edited = batch[(self.parameters.combined(combine, batch) != shown[batch]).any(axis=1)]
            if len(edited):
                self.table.parameters.set_combined(combine, edited, shown[edited])
                is_edited = True
        return is_edited

    def arrays(self) -> Arrays:
        return self.parameters._asdict()

    def shared_arrays(self) -> list[NDArray[Any]]:
        return [side for array in self.parameters for side in array]

    def _reorder(self, order: NDArray[np.intp]) -> None:
        self._held = self.parameters.of_words(order), None
