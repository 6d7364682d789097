"""What the epoch driver needs of a model's kernel."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Step(NamedTuple):
    """What one call of `Job.advance` did."""

    position: int  # where to go on from
    loss: float  # summed over the predictions
    predictions: int
    words: int  # for GloVe, records


@dataclass
class Cursor:
    """How far a run has come, and the sums of its unfinished epoch."""

    first_epoch: int  # the length of the model's history when the run began
    epoch: int = 0  # finished in this run
    position: int = 0
    loss: float = 0.0
    predictions: int = 0
    words: int = 0

    def add(self, step: Step) -> None:
        self.position = step.position
        self.loss += step.loss
        self.predictions += step.predictions
        self.words += step.words


class Job(ABC):
    """Weights, settings and data, ready to be trained for some epochs. It never sees the model.

    On a cluster every rank calls `advance`, which returns the same on each.
    """

    epochs: int
    length: int  # positions in an epoch
    unit = "words"  # what the progress bar calls a position
    is_merged = True  # whether this process has all the weights, as a checkpoint needs

    @abstractmethod
    def advance(self, cursor: Cursor, seconds: float) -> Step:
        """Train from `cursor.position` for about `seconds`, and move at least a little.

        On one thread the weights must not depend on where the calls were cut, so random draws
        come from the seed, `cursor.first_epoch + cursor.epoch` and the position. The cursor is
        left as it is. Raises FloatingPointError on divergence.
        """

    @abstractmethod
    def alpha(self, epochs_done: float) -> float:
        """The learning rate at this point of the run."""

    def prepare(self) -> None:  # noqa: B027
        """Raise now, with the starting weights in place, what would stop the run later."""

    def held_out_loss(self) -> float | None:
        """The mean loss on the held-out data, if there is any."""
        return None


def mean_loss(total: float, count: int) -> float:
    """Rounded to float32: the last bits of a float64 sum depend on where the clock cut it."""
    if not math.isfinite(total):
        raise FloatingPointError
    return float(np.float32(total / count)) if count else math.nan


def is_finite(array: NDArray[Any]) -> bool:
    """By the extremes, which carry any NaN, so that no array of flags is allocated."""
    return array.size == 0 or bool(np.isfinite(array.min()) and np.isfinite(array.max()))
