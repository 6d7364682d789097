"""The input matrix of a subword model: a row for each word, and one for each bucket."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordvec._native import subwords as native
from wordvec.base import machine
from wordvec.base.arrays import Array, Arrays
from wordvec.base.keys import PackedStrings
from wordvec.base.parallel import in_order
from wordvec.base.rows import Matrix, Rows
from wordvec.vectors.subwords.hashing import MAX_ROWS, Hashing
from wordvec.vectors.subwords.quantized import Quantized

BLOCK_WORDS = 1 << 12  # composed in one call


class KernelMatrix(NamedTuple):
    """What C reads. Holding it keeps that memory alive, even if the Rows move."""

    hashing: Hashing
    matrix: Matrix | Quantized
    first_word: int
    first_bucket: int


@dataclass(frozen=True, eq=False)
class Embeddings:
    """A word's vector is the mean of its own row, if it has one, and of its n-grams' rows.

    fastText's files have the words first. With `buckets_first`, new words can be appended.
    Methods take words as bytes, each with its index in the vocabulary or -1.
    """

    hashing: Hashing
    matrix: Rows | Quantized
    buckets_first: bool = False

    def __post_init__(self) -> None:
        """Raises ValueError, for the readers of files."""
        if not self.hashing.rows <= len(self.matrix) <= MAX_ROWS or not self.size:
            raise ValueError("its input matrix does not fit its buckets")
        if isinstance(self.matrix, Rows) and self.matrix.view.dtype != np.float32:
            raise ValueError("its input matrix is not of float32")

    @property
    def size(self) -> int:
        """Of one vector."""
        return self.matrix.size

    @property
    def words(self) -> int:
        """How many words have a row."""
        return len(self.matrix) - self.hashing.rows

    def layout(self) -> KernelMatrix:
        matrix = self.matrix.view if isinstance(self.matrix, Rows) else self.matrix
        first = (self.hashing.rows, 0) if self.buckets_first else (0, self.words)
        return KernelMatrix(self.hashing, matrix, *first)

    @property
    def word_rows(self) -> Matrix:
        """The words' own rows: a view, unless they are quantised."""
        layout = self.layout()
        return layout.matrix[layout.first_word : layout.first_word + self.words]

    @property
    def bucket_rows(self) -> Matrix:
        """The buckets' rows: a view, unless they are quantised."""
        layout = self.layout()
        return layout.matrix[layout.first_bucket : layout.first_bucket + self.hashing.rows]

    def growable(self) -> "Embeddings":
        """These embeddings, or else a copy, as floats and with the buckets first."""
        if self.buckets_first and isinstance(self.matrix, Rows):
            return self
        cure = "use its vectors without changing them"
        machine.check_memory(4 * len(self.matrix) * self.size, "a copy of the model", cure)
        matrix = np.concatenate([self.bucket_rows, self.word_rows])
        return Embeddings(self.hashing, Rows(matrix), buckets_first=True)

    def rows_of(
        self, words: PackedStrings, indices: ArrayLike
    ) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """(starts, rows): word i has rows[starts[i]:starts[i + 1]], its own first. Repeats stay."""
        return native.word_rows(self.layout(), *words, self._checked(indices))

    def compose(self, words: PackedStrings, indices: ArrayLike) -> Matrix:
        """The words' vectors, on all cores if they are many."""
        (data, offsets), own, layout = words, self._checked(indices), self.layout()
        vectors = np.zeros((len(own), self.size), np.float32)

        def fill(start: int) -> None:
            stop = start + BLOCK_WORDS
            native.compose(
                layout, data, offsets[start : stop + 1], own[start:stop], vectors[start:stop]
            )

        starts = range(0, len(own), BLOCK_WORDS)
        list(in_order(fill, starts, machine.threads_for(len(starts))))
        return vectors

    def _checked(self, indices: ArrayLike) -> NDArray[np.int32]:
        own = np.ascontiguousarray(indices, np.int32)
        if len(own) and own.max() >= self.words:
            raise IndexError(f"word {own.max()} has no row")
        return own

    def arrays(self) -> Arrays:
        """What a native file holds."""
        hashing = self.hashing
        numbers = [hashing.min_n, hashing.max_n, hashing.bucket, self.buckets_first]
        arrays = {"hashing": np.array(numbers, np.int64), **matrix_arrays(self.matrix, "inputs")}
        return arrays if hashing.kept is None else {**arrays, "kept_buckets": hashing.kept}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        """Wrap a native file's arrays. Call it under `container.damage_errors`."""
        min_n, max_n, bucket, buckets_first = map(int, arrays["hashing"])
        hashing = Hashing(min_n, max_n, bucket, arrays.get("kept_buckets"))
        return cls(hashing, matrix_from_arrays(arrays, "inputs"), bool(buckets_first))


def matrix_arrays(matrix: Rows | Quantized, name: str) -> Arrays:
    return {name: matrix.view} if isinstance(matrix, Rows) else matrix.arrays(name)


def matrix_from_arrays(arrays: Mapping[str, Array], name: str) -> Rows | Quantized:
    if name not in arrays:
        return Quantized.from_arrays(arrays, name)
    if arrays[name].ndim != 2 or arrays[name].dtype != np.float32:
        raise ValueError(f"its {name} are not a matrix of float32")
    return Rows(arrays[name])


def floats_of(matrix: Rows | Quantized) -> Matrix:
    """The whole matrix, only to read."""
    return matrix.view if isinstance(matrix, Rows) else matrix[:]
