import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]

SPAN_UNIT: int

def score(
    codes: NDArray[np.uint8],
    factors: _Floats,
    planes: NDArray[np.int16],
    offsets: NDArray[np.int32],
    units: _Floats,
    shared: _Floats,
    chosen: NDArray[np.int64] | None,
    scores: _Floats,
    threads: int,
    family: int,
) -> None: ...
