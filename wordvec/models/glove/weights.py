"""GloVe's parameters: as a model keeps them, and in the table that the kernel trains."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wordvec._native import glove
from wordvec.base import machine
from wordvec.base.rows import padded_zeros, row_stride
from wordvec.models.glove.records import Records

Floats = NDArray[np.float32]

MAX_SIZE = 10_000
COMBINATIONS = {"sum": (0, 1), "word": (0,), "context": (1,), "concatenate": (0, 1)}  # the sides
_BIAS, _BIAS_SQUARES, _LEARNS, _EXTRAS = range(4)  # as in csrc/glove/adagrad.h


class Weights(NamedTuple):
    """Side 0 is the words' and side 1 the contexts'. Squares are AdaGrad's accumulators."""

    sides: Floats  # [2, words, size]
    side_squares: Floats
    biases: Floats  # [2, words]
    bias_squares: Floats

    @classmethod
    def start(cls, words: int, size: int, seed: int, known: Self | None = None) -> Self:
        """Uniform in +-0.5 / size, as the original starts. Any `known` rows come first."""
        first = 0 if known is None else known.words
        drawn = np.random.default_rng([seed, first]).random((2, words, size + 1), np.float32)
        drawn -= 0.5
        drawn /= size
        ones = np.ones_like(drawn)
        weights = cls(drawn[..., :size], ones[..., :size], drawn[..., size], ones[..., size])
        if known is not None:
            for array, old in zip(weights, known, strict=True):
                array[:, :first] = old
        return weights

    @property
    def words(self) -> int:
        return self.sides.shape[1]

    @property
    def size(self) -> int:
        return self.sides.shape[2]

    def assign(self, other: "Weights") -> None:
        for array, given in zip(self, other, strict=True):
            array[...] = given

    def combined(self, combine: str) -> Floats:
        """A new matrix with one vector a word."""
        if combine == "sum":
            return self.sides[0] + self.sides[1]
        return np.concatenate([self.sides[side] for side in COMBINATIONS[combine]], axis=1)

    def set_combined(self, combine: str, rows: NDArray[np.intp], vectors: Floats) -> None:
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
    """Each word's values, accumulators and bias side by side. `weights` are views of it."""

    def __init__(self, weights: Weights) -> None:
        self._family = machine.cpu_family()
        lanes = 16 if machine.CPU_FAMILIES[self._family] == "avx512" else 8
        size = weights.size
        self.span = span = -(-size // lanes) * lanes
        self.rows = padded_zeros(2 * weights.words, 2 * span + _EXTRAS).reshape(
            2, weights.words, -1
        )
        extras = self.rows[..., 2 * span :]
        self.rows[..., span + size : 2 * span] = extras[..., _LEARNS] = 1
        self.weights = Weights(
            self.rows[..., :size],
            self.rows[..., span : span + size],
            extras[..., _BIAS],
            extras[..., _BIAS_SQUARES],
        )
        self.weights.assign(weights)

    def freeze(self, side: int, frozen: NDArray[np.bool_]) -> None:
        """These vectors will not change. Their biases still do."""
        self.rows[side, frozen, 2 * self.span + _LEARNS] = 0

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
