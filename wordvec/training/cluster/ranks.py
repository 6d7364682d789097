"""The ranks of a communicator, and the one operation between them. All of MPI is in this file.

Every exchange opens with each rank telling each other how many bytes it has for it. A rank that
has failed answers the next such opening with FAILED instead, whatever the exchange was for. So all
ranks learn of a failure at the same point, and none is left waiting.
"""

import os
import pickle
import platform
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from wordvec import errors
from wordvec.base import interrupts, machine, system
from wordvec.base.arrays import Array
from wordvec.base.extras import require
from wordvec.errors import BadType, BadValue, MissingExtra, TooLarge, WordvecError

Value = TypeVar("Value")
Communicator = Any  # mpi4py's, which is imported only if one is given
Bytes = NDArray[np.uint8]
Sizes = NDArray[np.int64]

PIECE_BYTES = 1 << 23  # in which bulk data travels
_MOST_BYTES = 2**31 - 1  # in one exchange: MPI counts in C ints
_FAILED = -1
_POLLS = 64  # between two sleeps
_BYTES_A_SECOND = 1e9
_EAGER_SECONDS, _SHORTEST_SLEEP, _LONGEST_SLEEP = 1e-4, 1e-5, 0.02
_LAUNCHED_SIZES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")
_LAUNCHED_RANKS = ("PMI_RANK", "OMPI_COMM_WORLD_RANK", "SLURM_PROCID")


def _mpi() -> Any:
    try:
        return require("mpi4py.MPI", "mpi")
    except RuntimeError as error:
        raise MissingExtra(
            "mpi4py finds no MPI library; load your cluster's, or pip install mpich"
        ) from error


def launched() -> int:
    """How many processes a launcher says that it started, or 0 if there is no launcher."""
    sizes = (os.environ.get(name, "") for name in _LAUNCHED_SIZES)
    return max((int(size) for size in sizes if size.isdecimal()), default=0)


def launched_first() -> bool:
    """Whether a launcher gave this process the number 0, or there is no launcher."""
    return next(filter(None, map(os.environ.get, _LAUNCHED_RANKS)), "0") == "0"


def world() -> Communicator:
    """The communicator of all the processes that were launched together."""
    comm = _mpi().COMM_WORLD
    if comm.size == 1 and launched() > 1:
        raise BadValue(
            f"{launched()} processes were launched, but MPI sees each alone; "
            "use the mpiexec of the MPI library that mpi4py loads"
        )
    return comm


class Cluster:
    """Every rank must call the same methods in the same order, inside `together`."""

    def __init__(self, comm: Communicator) -> None:
        if not hasattr(comm, "Ialltoallv") or not comm or comm.Is_inter():
            raise BadType(
                f"comm must be an mpi4py communicator that this process belongs to, not {comm!r}; "
                "give MPI.COMM_WORLD"
            )
        self.comm = comm
        self.rank: int = comm.rank
        self.ranks: int = comm.size
        self.leads = self.rank == 0
        self.bytes_sent = 0  # by this rank, to others

    @contextmanager
    def together(self) -> Iterator[None]:
        """An error that any rank raises in the block is raised by all. Blocks may nest.

        Rank 0 gives each warning once: its own as they arise, and the others' at the block's end.
        """
        warned: list[str] = []

        def shows(message: str) -> bool:
            warned.append(message)
            return self.leads

        gate = errors.warning_gate.set(shows)
        try:
            yield
        except BaseException as error:
            if hasattr(error, "on_all_ranks"):
                raise
            shared = self._transfer(np.empty(0, np.uint8), None, None, error)
            assert isinstance(shared, BaseException)
            if shared is error:
                raise
            raise shared from error
        finally:
            errors.warning_gate.reset(gate)
        # Past this exchange the others have left the block, so a Ctrl-C in it cannot be shared.
        for message in dict.fromkeys(chain.from_iterable(self.gather(warned))):
            if self.leads and message not in warned:
                errors.warn(message)

    def exchange(self, items: Array, counts: Sequence[int]) -> tuple[Array, Sizes]:
        """Send the first counts[0] items to rank 0, the next counts[1] to rank 1, and so on.

        Returns what was sent here, in order of rank, and how many items came from each.
        """
        sizes = np.asarray(counts, np.int64)
        return self._items(items, sizes, np.cumsum(sizes) - sizes)

    def concatenate(self, items: Array) -> tuple[Array, Sizes]:
        """Every rank's items, in order of rank, and how many each gave."""
        return self._items(items, np.full(self.ranks, len(items)), np.zeros(self.ranks, np.int64))

    def send(self, items: Array, rank: int) -> Array:
        """Send items to one rank, and return those sent here."""
        return self.exchange(items, [len(items) * (rank == to) for to in range(self.ranks)])[0]

    def gather(self, value: Value) -> list[Value]:
        """Every rank's small Python value."""
        return _unpickled(*self.concatenate(_pickled(value)))

    def from_lead(self, value: Value) -> Value:
        return self.gather(value if self.leads else None)[0]  # type: ignore[return-value]

    def broadcast(self, array: Array, root: int = 0) -> None:
        """Overwrite `array`, which may be strided and of any length, with rank `root`'s."""
        step = max(PIECE_BYTES // max(array[:1].nbytes, 1), 1)
        for start in range(0, len(array), step):
            piece = array[start : start + step]
            received, _ = self.concatenate(piece if self.rank == root else piece[:0])
            if self.rank != root:
                piece[...] = received

    def check_same(self, values: Mapping[str, object], cure: str) -> None:
        for rank, theirs in enumerate(gathered := self.gather(values)):
            for name, value in gathered[0].items():
                if theirs.get(name) != value:
                    raise BadValue(f"ranks 0 and {rank} differ in {name}; {cure}")

    def fair_cores(self) -> int:
        """This rank's part of its cores, which other ranks on the machine may have as well."""
        place = platform.node(), system.allowed_cores()
        return max(machine.usable_cores() // self.gather(place).count(place), 1)

    def _items(self, items: Array, counts: Sizes, starts: Sizes) -> tuple[Array, Sizes]:
        shape = items.shape[1:]
        width = items.itemsize * int(np.prod(shape))
        data = np.ascontiguousarray(items).reshape(-1).view(np.uint8)
        result = self._transfer(data, counts * width, starts * width, None)
        if isinstance(result, BaseException):
            raise result
        return result[0].view(items.dtype).reshape(-1, *shape), result[1] // width

    def _transfer(
        self, data: Bytes, sizes: Sizes | None, starts: Sizes | None, error: BaseException | None
    ) -> tuple[Bytes, Sizes] | BaseException:
        """The bytes received and their sizes, or else the error that every rank is to raise."""
        shared = None
        try:
            with self._unbroken():
                incoming = self._announce(np.full(self.ranks, _FAILED) if sizes is None else sizes)
                if sizes is not None and starts is not None and incoming.min() != _FAILED:
                    return self._deliver(data, sizes, starts, incoming), incoming
                report = _pickled(error and _report(error))
                sizes = np.full(self.ranks, len(report))
                incoming = self._announce(sizes)
                reports = _unpickled(self._deliver(report, sizes, 0 * sizes, incoming), incoming)
                shared = _first_failure(reports, error)
        except KeyboardInterrupt:
            if shared is None:  # or else the error that ends the job outranks it
                raise
        assert shared is not None
        shared.on_all_ranks = True  # type: ignore[attr-defined]
        return shared

    def _announce(self, sizes: Sizes) -> Sizes:
        outgoing, incoming = sizes.astype(np.int64), np.empty(self.ranks, np.int64)
        _wait(self.comm.Ialltoall(outgoing, incoming))
        self.bytes_sent += outgoing[1:].nbytes
        return incoming

    def _deliver(self, data: Bytes, sizes: Sizes, starts: Sizes, incoming: Sizes) -> Bytes:
        if max(len(data), incoming.sum()) > _MOST_BYTES:
            raise TooLarge("one message between ranks is over 2 GB; use fewer ranks")
        received = np.empty(incoming.sum(), np.uint8)
        outgoing = [data, (sizes.tolist(), starts.tolist())]
        request = self.comm.Ialltoallv(outgoing, [received, incoming.tolist()])
        _wait(request, len(data) + len(received))
        self.bytes_sent += int(sizes.sum() - sizes[self.rank])
        return received

    @contextmanager
    def _unbroken(self) -> Iterator[None]:
        """Half an exchange cannot be taken back: Ctrl-C waits, and an error aborts the job."""
        with interrupts.held():
            try:
                yield
            except BaseException as error:
                print(f"wordvec: error: rank {self.rank}: {_report(error)[1]}", file=sys.stderr)
                sys.stderr.flush()
                self.comm.Abort(1)


def _wait(request: Any, size: int = 0) -> None:
    """MPI's own wait spins, which starves any ranks that share the core.

    But MPI moves data only while it is polled. So a message of `size` bytes is polled for as long
    as it should take, and after that between the shortest of sleeps.
    """
    began, eager = time.perf_counter(), _EAGER_SECONDS + size / _BYTES_A_SECOND
    while not any(request.Test() for _ in range(_POLLS)):
        waited = time.perf_counter() - began
        if waited > eager:
            time.sleep(_SHORTEST_SLEEP if size else min(waited / 32, _LONGEST_SLEEP))


def _pickled(value: object) -> Bytes:
    return np.frombuffer(pickle.dumps(value), np.uint8)


def _unpickled(data: Bytes, sizes: Sizes) -> list[Any]:
    """Only ever what the job's own ranks have just pickled."""
    return [pickle.loads(piece.data) for piece in np.split(data, np.cumsum(sizes)[:-1])]


def _report(error: BaseException) -> tuple[type[BaseException], str]:
    """The class that other ranks raise, and the message."""
    if isinstance(error, KeyboardInterrupt):
        return type(error), "interrupted"
    if isinstance(error, WordvecError):
        return next(k for k in type(error).__mro__ if k.__module__ == errors.__name__), str(error)
    if isinstance(error, MemoryError):
        return TooLarge, "out of memory; use a smaller vocabulary or vector size"
    return WordvecError, f"{type(error).__name__}: {error}"


def _first_failure(reports: list[Any], own: BaseException | None) -> BaseException:
    """An error that is not wordvec's stays itself where it arose, with its traceback."""
    if own and (reports.count(reports[0]) == len(reports) or not isinstance(own, WordvecError)):
        return own
    rank = next(rank for rank, report in enumerate(reports) if report)
    kind, message = reports[rank]
    return kind(f"rank {rank}: {message}")
