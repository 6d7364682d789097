from typing import Any

import numpy as np
from numpy.typing import NDArray

_Bytes = NDArray[np.uint8]
_Longs = NDArray[np.int64]
_Indices = NDArray[np.int32]
_Floats = NDArray[np.float32]

class WordTable:
    """Distinct words, numbered in order of arrival, with their counts."""

    def __len__(self) -> int: ...
    def add(self, data: _Bytes, offsets: _Longs, counts: _Longs) -> _Indices: ...
    def find(self, data: _Bytes, offsets: _Longs) -> _Indices: ...
    def contents(self) -> tuple[tuple[_Bytes, _Longs], _Longs]: ...

class Predictor:
    def __init__(
        self,
        words: WordTable,
        labels: WordTable,
        prefix: bytes,
        layout: Any,
        word_count: int,
        word_ngrams: int,
        loss: str,
        outputs: _Floats,
        children: _Indices | None,
        family: int,
    ) -> None: ...
    def run(
        self, given: Any, k: int, threshold: float, like_fasttext: bool, vectors: bool, threads: int
    ) -> tuple[_Indices, _Floats, NDArray[np.bool_], Any]: ...

def train(plan: Any, text: Any) -> tuple[int, float, int, int]: ...
