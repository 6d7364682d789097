"""The interface between a job and the hardware that runs its kernel."""

from abc import ABC, abstractmethod
from typing import NamedTuple


class Step(NamedTuple):
    """What one call of `Device.train` did."""

    position: int  # where to go on from
    loss: float  # summed over the predictions
    predictions: int
    words: int  # for GloVe, records


class Device(ABC):
    """One job's kernel and data, with the weights where that kernel trains them.

    The model's `Weights` are the host's copy. Between a `push` and the next `pull` the host's may
    be stale, and between a `pull` and the next `push` they may be edited. Nothing is called before
    the first `push` but `pull` and `close`, which then do nothing. A kernel that works in the
    host's memory needs none of the three.
    """

    in_order = False  # whether SGD takes a text as it is written, and not in shuffled blocks
    least_step = 0  # positions that a call needs, to keep all of the device busy

    @abstractmethod
    def train(
        self, start: int, stop: int, *, epoch: int, alpha: tuple[float, float], seconds: float
    ) -> Step:
        """Train from `start` until `stop` or for about `seconds`, and move at least a little.

        Positions count the epoch's work, and `start` is 0 or one that was returned. `alpha` is the
        learning rate at the first and the last. On one thread the weights must not depend on where
        the calls were cut, so the order and the random draws come from the seed, `epoch` and the
        position. Raises FloatingPointError on divergence.
        """

    @abstractmethod
    def evaluate(self) -> float | None:
        """The mean loss on the held-out data, if there is any. No weight changes."""

    @abstractmethod
    def check_finite(self) -> None:
        """Raise FloatingPointError if training has left NaN or infinity in the weights."""

    def pull(self) -> None:  # noqa: B027
        """Bring the host's weights up to date."""

    def push(self) -> None:  # noqa: B027
        """Take the host's weights, to train on from them."""

    def close(self) -> None:  # noqa: B027
        """Free what the run has held."""
