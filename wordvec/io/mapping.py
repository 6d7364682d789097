"""Memory-mapped files that hold no descriptor, which Python's mmap allows only from 3.13."""

import ctypes
import mmap
import os
import sys
import weakref
from typing import IO, Literal

import numpy as np
from numpy.typing import NDArray

if sys.platform == "win32":

    def _map(descriptor: int, size: int, mode: str) -> NDArray[np.uint8]:
        """Here Python's mmap keeps a handle, which counts against no limit on open files."""
        access = {"r": mmap.ACCESS_READ, "c": mmap.ACCESS_COPY, "w": mmap.ACCESS_WRITE}[mode]
        return np.frombuffer(mmap.mmap(descriptor, size, access=access), np.uint8)

else:
    _LIBC = ctypes.CDLL(None, use_errno=True)
    _LIBC.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_int64]
    _LIBC.mmap.restype = ctypes.c_ssize_t
    _LIBC.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]

    class _Pages:
        """Owns a mapping, which is released with the last array that views it."""

        def __init__(self, address: int, size: int, read_only: bool) -> None:
            self.__array_interface__ = {
                "data": (address, read_only),
                "shape": (size,),
                "typestr": "u1",
            }
            weakref.finalize(self, _LIBC.munmap, address, size).atexit = False

    def _map(descriptor: int, size: int, mode: str) -> NDArray[np.uint8]:
        access = mmap.PROT_READ | (0 if mode == "r" else mmap.PROT_WRITE)
        sharing = mmap.MAP_PRIVATE if mode == "c" else mmap.MAP_SHARED
        if (address := _LIBC.mmap(None, size, access, sharing, descriptor, 0)) == -1:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return np.asarray(_Pages(address, size, mode == "r"))


def map_file(file: IO[bytes], mode: Literal["r", "c", "w"] = "r") -> NDArray[np.uint8]:
    """Map a whole file read-only ("r"), copy-on-write ("c") or to be changed ("w").

    The array outlives both `file` and the file's name.
    """
    if not (size := os.fstat(file.fileno()).st_size):
        return np.empty(0, np.uint8)
    return _map(file.fileno(), size, mode)
