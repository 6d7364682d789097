"""What every kind of training does on a GPU: mirror the weights, and stream the data in pieces."""

import struct
import time
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.base.arrays import Arrays
from wordvec.errors import BadValue, TooLarge
from wordvec.training.cuda.card import Card, GpuProblem
from wordvec.training.cuda.compiler import Program
from wordvec.training.device import Device, Step

_TALLY = 5  # doubles in Tally of csrc/cuda/rows.cuh
_CHECK_TOLERANCE = 0.05


class Piece(NamedTuple):
    """One launch's share of the data."""

    stop: int  # the position that it reaches
    tasks: NDArray[Any]  # each is for one warp
    data: NDArray[Any]


class CudaDevice(Device):
    """Trains on a card what `host`, the CPU's device for the same job, would train.

    The host measures the held-out loss, so that it is the same whichever device a run resumes on.
    A subclass sets `warps` and `piece_bytes`.
    """

    SAMPLE_ALPHA = 1e-4  # so low that the order of the sample's steps does not matter

    warps: int
    piece_bytes: tuple[int, int]  # the most that a piece's tasks and its data take

    def __init__(self, card: Card, host: Device, program: Program) -> None:
        self.card, self.host, self.program = card, host, program
        self.function = card.load(program)
        self.addresses: dict[str, int] = {}
        self._is_ahead = False  # of the host's weights

    @abstractmethod
    def weights(self) -> Arrays:
        """The host's arrays that the kernel changes, each contiguous."""

    @abstractmethod
    def tables(self) -> Arrays:
        """What the kernel only reads."""

    @abstractmethod
    def pieces(
        self, start: int, stop: int, epoch: int, alpha: tuple[float, float]
    ) -> Iterator[Piece]: ...

    @abstractmethod
    def arguments(self, epoch: int, alpha: tuple[float, float]) -> list[int | float]:
        """The kernel's `Arguments` after the first four, which `train` gives."""

    @classmethod
    @abstractmethod
    def sample(cls, card: Card, program: Program) -> tuple[Self, int]:
        """A device for a job of a few dozen words, and its length. It is the same at every call."""

    def push(self) -> None:
        if not self.addresses:
            check_kernel(type(self), self.card, self.program)
        self._push()

    def _push(self) -> None:
        self.host.push()
        arrays = self.weights()
        if not self.addresses:
            arrays = {**arrays, **self.tables()}
            self._allocate({name: array.nbytes for name, array in arrays.items()})
        for name, array in arrays.items():
            self.card.upload(self.addresses[name], array)
        self._is_ahead = False

    def _allocate(self, sizes: dict[str, int]) -> None:
        for turn in range(2):
            sizes[f"tasks{turn}"], sizes[f"data{turn}"] = self.piece_bytes
        sizes["tally"] = 8 * _TALLY
        if (needed := sum(sizes.values())) > (free := self.card.free_bytes()):
            raise TooLarge(
                f"the model needs {needed / 1e6:,.0f} MB on {self.card.name}, "
                f"which has {free / 1e6:,.0f} MB free",
                'lower vector_size or bucket, raise min_count, or train with device="cpu"',
            )
        for name, size in sizes.items():
            self.addresses[name] = self.card.allocate(size)

    def train(
        self, start: int, stop: int, *, epoch: int, alpha: tuple[float, float], seconds: float
    ) -> Step:
        """While one piece is trained, the next is gathered and sent to the other of two buffers."""
        card, at, deadline = self.card, self.addresses, time.perf_counter() + seconds
        tally, position, settled = np.zeros(_TALLY), start, self.arguments(epoch, alpha)
        card.upload(at["tally"], tally)
        self._is_ahead = True
        try:
            for turn, piece in enumerate(self.pieces(start, stop, epoch, alpha)):
                tasks, data, count = at[f"tasks{turn % 2}"], at[f"data{turn % 2}"], len(piece.tasks)
                card.upload(tasks, piece.tasks)
                card.upload(data, piece.data)
                card.wait()
                values = [at["tally"], tasks, data, count, *settled]
                layout = "".join("d" if isinstance(value, float) else "Q" for value in values)
                card.launch(self.function, min(self.warps, count), struct.pack(layout, *values))
                position = piece.stop
                if time.perf_counter() >= deadline:
                    break
        finally:
            card.wait()
        card.download(at["tally"], tally)
        loss, predictions, words, excess, unknown_ids = tally.tolist()
        if unknown_ids:
            raise BadValue("the corpus is damaged: it holds an unknown id; build it again")
        if not excess <= 0:
            raise FloatingPointError
        return Step(position, loss, round(predictions), round(words))

    def pull(self) -> None:
        if self._is_ahead:
            for name, array in self.weights().items():
                self.card.download(self.addresses[name], array)
            self._is_ahead = False

    def check_finite(self) -> None:
        self.pull()
        self.host.check_finite()

    def close(self) -> None:
        self.host.close()
        self._is_ahead = False
        while self.addresses:
            self.card.free(self.addresses.popitem()[1])


@cache
def check_kernel(kind: type[CudaDevice], card: Card, program: Program) -> None:
    """Raise unless the card changes a sample's weights as the CPU does."""
    (ours, length), (theirs, _) = kind.sample(card, program), kind.sample(card, program)
    before = {name: array.copy() for name, array in ours.weights().items()}
    run: Any = {"epoch": 0, "alpha": (kind.SAMPLE_ALPHA,) * 2, "seconds": np.inf}
    with closing(ours), closing(theirs):
        ours._push()  # noqa: SLF001
        theirs.host.push()
        found, expected = ours.train(0, length, **run), theirs.host.train(0, length, **run)
        ours.pull()
    outcomes = list(zip(np.array(found), np.array(expected), strict=True))
    for name, old in before.items():
        outcomes.append((ours.weights()[name] - old, theirs.weights()[name] - old))
    if not all(abs(a - b).max() <= _CHECK_TOLERANCE * abs(b).max() for a, b in outcomes):
        raise GpuProblem(
            f"{card.name} does not compute what the CPU does, in the kernel {program.function} "
            f"at vector_size={program.size}",
            'train with device="cpu", and please report the card and its driver',
        )
