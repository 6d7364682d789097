import numpy as np
from numpy.typing import NDArray

MAX_NGRAM: int

def sort_words(data: NDArray[np.uint8], offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """The order of packed words by their bytes."""

class Survey:
    def __init__(self, shortest: int, longest: int, threads: int) -> None: ...
    def add(self, ids: NDArray[np.uint32], lookup: NDArray[np.int32], most_terms: int) -> None:
        """Raises OverflowError past `most_terms`."""
    def take(self) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int64]]:
        """The terms, their occurrences and their document frequencies, in no set order."""

class TermIndex:
    def __init__(self, terms: NDArray[np.int32]) -> None: ...
    def find(self, words: NDArray[np.int32], n: int) -> NDArray[np.int32]:
        """For each run of n words, its term's number or -1."""
    def count(
        self, ids: NDArray[np.uint32], lookup: NDArray[np.int32], shortest: int, rows: int
    ) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int64], NDArray[np.int64]]:
        """A CSR matrix's offsets, columns and counts, and each document's length."""

def best_documents(
    rows: NDArray[np.int32],
    counts: NDArray[np.float32],
    sizes: NDArray[np.float64],
    alive: NDArray[np.uint8],
    starts: NDArray[np.int64],
    stops: NDArray[np.int64],
    factors: NDArray[np.float64],
    reach: NDArray[np.float64],
    saturation: tuple[float, float] | None,
    most: int,
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The best rows and their scores, in no order: see csrc/counts/postings.h. Uses up `starts`."""
