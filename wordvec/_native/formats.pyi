from typing import Any

import numpy as np
from numpy.typing import NDArray

def parse_rows(
    data: bytes, size: int, binary: bool, max_rows: int, more: bool
) -> tuple[bytes, NDArray[np.floating[Any]], int, int, bool, bool]:
    """The keys (each followed by LF), vectors, bytes and lines used, and two flags.

    They tell whether all was well, and whether a binary row's key could have ended later.
    """

def print_rows(style: str, keys: bytes, values: NDArray[np.float32]) -> memoryview: ...
