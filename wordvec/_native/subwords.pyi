from typing import Any

import numpy as np
from numpy.typing import NDArray

_Bytes = NDArray[np.uint8]
_Offsets = NDArray[np.int64]
_Rows = NDArray[np.int32]
_Floats = NDArray[np.float32]

def hash_words(data: _Bytes, offsets: _Offsets) -> NDArray[np.uint32]: ...
def word_rows(
    layout: Any, data: _Bytes, offsets: _Offsets, indices: _Rows
) -> tuple[_Offsets, _Rows]: ...
def compose(
    layout: Any, data: _Bytes, offsets: _Offsets, indices: _Rows, vectors: _Floats
) -> None: ...
def kept_table(pairs: _Rows) -> _Rows: ...
def split_entries(
    entries: _Bytes, count: int
) -> tuple[int, _Bytes, _Offsets, NDArray[np.int64], _Bytes] | None:
    """The bytes used, the words, their offsets, counts and types; None if they are cut short."""

def index_words(data: _Bytes, offsets: _Offsets) -> NDArray[np.uint64]: ...
def nearest_centroids(family: int, points: _Floats, transposed: _Floats) -> _Bytes: ...
def print_general(matrix: _Floats, digits: int) -> bytes:
    """A line for each row, with each number as "%.*g " prints it."""
