"""The file of word ids, and the step that numbers its words by rank."""

import errno
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wordvec._native import text as native
from wordvec.base import system
from wordvec.base.parallel import in_order
from wordvec.errors import FileProblem, MissingFile, file_errors
from wordvec.io.paths import StrPath, given_path

LINE_END = 0xFFFFFFFF  # WV_LINE_END in csrc/base/ids.h
NO_WORD = 0xFFFFFFFE
STEP = 1 << 18  # ids handled at once
_SMALL = 1 << 14  # ids that are simply kept in memory

Ids = NDArray[np.uint32]


def steps(ids: Ids) -> Iterator[Ids]:
    """Short views: the work on one needs little memory, and Ctrl-C is served between them."""
    return (ids[start : start + STEP] for start in range(0, len(ids), STEP))


def by_descending_count(counts: NDArray[np.int64]) -> NDArray[np.intp]:
    """A stable order. NumPy sorts 16-bit numbers by radix, and few counts need more bits."""
    top = np.iinfo(np.uint16).max
    order = np.argsort((top - np.minimum(counts, top)).astype(np.uint16), kind="stable")
    large = order[: np.count_nonzero(counts >= top)]
    large[:] = large[np.argsort(-counts[large], kind="stable")]
    return order


def without_empty_lines(pieces: Iterable[Ids]) -> Iterator[Ids]:
    """The same ids with no empty line, and with an end to the last line."""
    line_open = False
    for ids in filter(len, pieces):
        words = ids != LINE_END
        yield ids[words | np.concatenate([[line_open], words[:-1]])]
        line_open = words[-1]
    if line_open:
        yield np.array([LINE_END], np.uint32)


class IdFile:
    """Ids in a temporary file, which vanishes with the process, however that ends."""

    def __init__(self, folder: StrPath | None) -> None:
        self.folder = tempfile.gettempdir() if folder is None else given_path(folder)
        self.length = 0
        with self._errors():
            self._file = system.temporary_file(self.folder, buffering=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._file.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE):
                with file_errors("write the corpus's id file in", self.folder):
                    raise
            raise (MissingFile if isinstance(error, FileNotFoundError) else FileProblem)(
                f"cannot write the corpus's id file in {self.folder}: {error.strerror}; it takes "
                "4 bytes a word, so give folder= (or TMPDIR) a folder with that much room"
            ) from error

    def write(self, position: int, ids: Ids) -> None:
        # Never through a mapping, where a full disk is a SIGBUS.
        rest, offset = ids.view(np.uint8), 4 * position
        with self._errors():
            while len(rest):
                written = system.write_at(self._file, rest.data, offset)
                rest, offset = rest[written:], offset + written

    def append(self, ids: Ids) -> None:
        self.write(self.length, ids)
        self.length += len(ids)

    def read(self, start: int, stop: int) -> Ids:
        ids = np.empty(stop - start, np.uint32)
        with self._errors():
            for piece, position in zip(steps(ids), range(start, stop, STEP), strict=True):
                system.read_at(self._file, piece.data, 4 * position)
        return ids

    def renumber(self, mapping: Ids, start: int, stop: int, workers: int) -> None:
        def step(position: int) -> None:
            ids = self.read(position, min(position + STEP, stop))
            native.renumber(ids, mapping)
            self.write(position, ids)

        list(in_order(step, range(start, stop, STEP), min(workers, 16)))

    def compact(self, keep_empty_lines: bool) -> None:
        """Remove each NO_WORD and, unless they are kept, the lines that this leaves empty."""
        stop, self.length = self.length, 0
        pieces = (self.read(at, min(at + STEP, stop)) for at in range(0, stop, STEP))
        pieces = (ids[ids != NO_WORD] for ids in pieces)
        for ids in pieces if keep_empty_lines else without_empty_lines(pieces):
            self.append(ids)
        self._file.truncate(4 * self.length)

    def mapped(self) -> Ids:
        """The ids, read-only. They outlive this object."""
        if self.length > _SMALL:
            with self._errors():
                return system.map_file(self._file).view(np.uint32)
        ids = self.read(0, self.length)  # a process may have only so many mappings
        ids.flags.writeable = False
        return ids


def ranks_of(order: NDArray[np.integer], size: int) -> Ids:
    """For each of `size` ids, its place in `order`, or NO_WORD."""
    ranks = np.full(size, NO_WORD, np.uint32)
    ranks[order] = np.arange(len(order), dtype=np.uint32)
    return ranks


def tally(ids: Ids, size: int) -> tuple[NDArray[np.int64], Ids]:
    """The count of each id below `size`, and those that occur in order of first appearance."""
    counts, arrivals, seen = np.zeros(size, np.int64), np.empty(size, np.uint32), 0
    for piece in steps(ids):
        seen = native.tally(piece, counts, arrivals, seen)
    return counts, arrivals[:seen]
