"""The one narrow protocol between a model's kernel and the driver in training.py."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from wordvec.io.container import Stored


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


class Job(Protocol):
    """A model's weights and its data, ready to be trained for some epochs."""

    epochs: int
    length: int  # positions in an epoch
    unit: str  # what the progress bar calls a position

    def advance(self, cursor: Cursor, stop: int, seconds: float) -> Step:
        """Train from `cursor.position` towards `stop`, for about `seconds`; move at least a little.

        On one thread the weights must not depend on where the calls were cut, so random draws
        come from the seed, `cursor.first_epoch + cursor.epoch` and the position. The cursor is
        left as it is. Raises FloatingPointError on divergence.
        """

    def alpha(self, epochs_done: float) -> float:
        """The learning rate at this point of the run."""

    def held_out_loss(self) -> float | None:
        """The mean loss on the held-out data, if there is any."""

    def publish(self) -> None:
        """Make `model.wv` and `model._contents()` show the weights as they are now."""

    def recipe(self) -> dict[str, Any]:
        """All that shapes the result, as JSON values under the user's names for them.

        A checkpoint of another recipe is refused. "corpus", "held_out" and "freeze" are digests.
        Called only when there is a checkpoint, so it may take time.
        """

    def resume(self, stored: Stored) -> None:
        """Copy in the weights of a checkpoint, whose arrays are those of `model._contents()`."""
