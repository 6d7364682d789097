"""Arrays that are kept in memory while a budget allows, and in temporary files past it.

No other run can meet the files, and the system removes them however the process ends.
"""

import re
import tempfile
import weakref
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import DTypeLike

from wordvec.base import checks, machine
from wordvec.base.arrays import Array
from wordvec.base.system import map_file, temporary_file
from wordvec.errors import BadValue, file_errors
from wordvec.io.paths import StrPath, given_path

DEFAULT_MEMORY = "2GB"
LEAST_MEMORY = 10_000
_SIZE = re.compile(r"\s*([0-9]+\.?[0-9]*)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)
_ZEROS = 1 << 18  # written at a time


def memory_bytes(memory: float | str) -> int:
    """Check a `memory=` argument: bytes, or a size such as "256MB" or "1.5GiB"."""
    if isinstance(memory, str):
        if not (match := _SIZE.fullmatch(memory)):
            raise BadValue(f"memory must be a size such as '256MB' or '4GB', not {memory!r}")
        power = "kmgt".index(match[2].lower()) + 1 if match[2] else 0
        memory = int(float(match[1]) * (1024 if match[3] else 1000) ** power)
    elif isinstance(memory, float) and memory.is_integer():
        memory = int(memory)
    return checks.integer("memory, in bytes unless written like '4GB',", memory, LEAST_MEMORY)


@dataclass(frozen=True)
class Budget:
    """What counting and training may use besides the model."""

    memory: int
    workers: int
    folder: StrPath | None = None
    progress: bool = False

    def share(self, fraction: float) -> int:
        """Bytes. A budget above the machine's memory would only swap."""
        return int(fraction * min(self.memory, machine.usable_memory() * 3 // 4))


class Spool:
    """An array that is appended to. Past `room` items it moves to a file, which is mapped."""

    def __init__(self, dtype: DTypeLike, room: int, folder: StrPath | None) -> None:
        self._memory = np.empty(room, dtype)  # its pages cost nothing until they are written
        self._folder = given_path(folder) if folder else tempfile.gettempdir()
        self._file: IO[bytes] | None = None
        self.length = 0

    def append(self, items: Array) -> None:
        end = self.length + len(items)
        if self._file is None and end <= len(self._memory):
            self._memory[self.length : end] = items
        else:
            with file_errors("write temporary files in", self._folder):
                if self._file is None:
                    self._file = temporary_file(self._folder, buffering=0)
                    weakref.finalize(self, self._file.close)
                    _write(self._file, self._memory[: self.length])
                    self._memory = np.empty(0, self._memory.dtype)
                _write(self._file, np.ascontiguousarray(items, self._memory.dtype))
        self.length = end

    def array(self) -> Array:
        """All the items so far. The array is writable, and outlives the spool."""
        if self._file is None:
            return self._memory[: self.length]
        with file_errors("map temporary files in", self._folder):
            return map_file(self._file, "w").view(self._memory.dtype)


def _write(file: IO[bytes], items: Array) -> None:
    rest = items.view(np.uint8)
    while len(rest):
        rest = rest[file.write(rest.data) :]


def scratch_array(dtype: DTypeLike, length: int, room: int, folder: StrPath | None) -> Array:
    """An array to be filled in any order; it is in a file if it takes over `room` bytes."""
    if length * np.dtype(dtype).itemsize <= room:
        return np.empty(length, dtype)
    # A hole in a mapped file would turn a full disk into a crash, so its space is claimed first.
    spool, zeros = Spool(dtype, 0, folder), np.zeros(min(length, _ZEROS), dtype)
    while spool.length < length:
        spool.append(zeros[: length - spool.length])
    return spool.array()
