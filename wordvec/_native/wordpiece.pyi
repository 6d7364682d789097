import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]
CHARACTERS: int
ALONE: int

class Pieces:
    def __init__(
        self, tokens: list[str], ascii: bytes, vectors: _Floats, unknown: int, skip_unknown: bool
    ) -> None: ...
    def means(self, texts: list[str]) -> _Floats: ...
