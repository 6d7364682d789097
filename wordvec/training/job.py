"""A run's epochs and learning rate, which the driver takes step by step."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec.training.device import Device, Step


@dataclass
class Cursor:
    """How far a run has come, and the sums of its unfinished epoch."""

    first_epoch: int  # the length of the model's history when the run began
    epoch: int = 0  # finished in this run
    position: int = 0
    loss: float = 0.0
    predictions: int = 0
    words: int = 0
    in_order: bool = False  # whether an earlier release began the epoch, in the text's own order

    def add(self, step: Step) -> None:
        self.position = step.position
        self.loss += step.loss
        self.predictions += step.predictions
        self.words += step.words


class Job:
    """Some epochs of `length` positions each, on a device. It never sees the model.

    The learning rate decays linearly from `alpha` to `min_alpha`, or without that stays as it is.
    """

    unit = "words"  # what the progress bar calls a position
    is_merged = True  # whether this process has all the weights, as a checkpoint needs
    checks_each_epoch = False  # for NaN, which the loss shows late; or else only the last

    def __init__(
        self, device: Device, length: int, epochs: int, alpha: float, min_alpha: float | None = None
    ) -> None:
        self.device, self.length, self.epochs = device, length, epochs
        self._alphas = alpha, min_alpha

    def alpha(self, epochs_done: float) -> float:
        """The learning rate at this point of the run."""
        (first, last), share = self._alphas, epochs_done / self.epochs
        return first if last is None else (1 - share) * first + share * last

    def prepare(self) -> None:
        """Give the device the starting weights, and raise now what would stop the run later."""
        self.device.push()
        self.device.evaluate()

    def advance(self, cursor: Cursor, seconds: float) -> Step:
        """Train from `cursor.position` for about `seconds`. The cursor is left as it is."""
        step = self.train(cursor, self.length, seconds)
        is_checked = self.checks_each_epoch or cursor.epoch + 1 == self.epochs
        if is_checked and step.position >= self.length:
            self.device.check_finite()
        return step

    def train(self, cursor: Cursor, stop: int, seconds: float) -> Step:
        epoch = cursor.first_epoch + cursor.epoch
        alpha = self.alpha(cursor.epoch), self.alpha(cursor.epoch + 1)
        self.device.in_order = cursor.in_order
        return self.device.train(cursor.position, stop, epoch=epoch, alpha=alpha, seconds=seconds)


def mean_loss(total: float, count: int) -> float:
    """Rounded to float32: the last bits of a float64 sum depend on where the clock cut it."""
    if not math.isfinite(total):
        raise FloatingPointError
    return float(np.float32(total / count)) if count else math.nan


def is_finite(array: NDArray[Any]) -> bool:
    """By the extremes, which carry any NaN, so that no array of flags is allocated."""
    return array.size == 0 or bool(np.isfinite(array.min()) and np.isfinite(array.max()))


def check_finite(*arrays: NDArray[Any]) -> None:
    if not all(map(is_finite, arrays)):
        raise FloatingPointError
