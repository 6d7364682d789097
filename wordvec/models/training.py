"""The one training driver: epochs, history, callbacks, progress, early stop, checkpoints, Ctrl-C.

A model checks its options first, by making a `Supervision`; then it prepares a `Job` (job.py) and
calls `run(model, job, supervision)`. together.py extends the driver to a cluster.
"""

import logging
import math
import signal
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from wordvec.base import checks
from wordvec.base.progress import Bar, progress_bar
from wordvec.errors import BadType, BadValue
from wordvec.io.atomic import check_writable
from wordvec.io.paths import StrPath
from wordvec.models.base import Model, is_finite
from wordvec.models.callbacks import HOOKS, CallbackAny2Vec
from wordvec.models.checkpoint import Checkpoint
from wordvec.models.history import Epoch, has_stalled
from wordvec.models.job import Cursor, Job

logger = logging.getLogger(__name__)

MAX_EPOCHS = 1_000_000
STEP_SECONDS = 0.25  # how soon Ctrl-C and the progress bar are served
CHECKPOINT_SECONDS = 600.0
TOL = 1e-4
MAX_LOSS = 1e6  # of an epoch. Clipped gradients keep a run that has diverged finite.


@dataclass
class Supervision:
    """The options that every model takes for one run, under these names. None is saved."""

    callbacks: Iterable[CallbackAny2Vec] = ()
    progress: bool = False
    checkpoint: StrPath | None = None
    checkpoint_seconds: float = CHECKPOINT_SECONDS
    n_iter_no_change: int | None = None
    tol: float = TOL

    def __post_init__(self) -> None:
        given = self.callbacks or ()
        self.callbacks = tuple(given) if isinstance(given, Iterable) else (given,)
        for callback in self.callbacks:
            if isinstance(callback, type) or not any(hasattr(callback, hook) for hook in HOOKS):
                raise BadType(f"callbacks must be instances of CallbackAny2Vec, not {callback!r}")
        checks.number("checkpoint_seconds", self.checkpoint_seconds, 0)
        checks.number("tol", self.tol, 0)
        if self.n_iter_no_change is not None:
            checks.integer("n_iter_no_change", self.n_iter_no_change)
        if self.checkpoint is not None:
            check_writable(self.checkpoint)

    def watches_epochs(self) -> bool:
        """Whether the weights may be looked at, or the run may end, before the last epoch."""
        return bool(self.callbacks or self.checkpoint or self.n_iter_no_change)


def run(
    model: Model, job: Job, supervision: Supervision, driver: "type[Run] | None" = None
) -> list[Epoch]:
    """Train, adding to `model.history`, and return the run's epochs, resumed ones included.

    However the run ends, its last call is `job.publish()`.
    """
    try:
        return (driver or Run)(model, job, supervision).complete()
    finally:
        job.publish()


class Run:
    def __init__(self, model: Model, job: Job, supervision: Supervision) -> None:
        self.model, self.job, self.supervision = model, job, supervision
        self.cursor = Cursor(first_epoch=len(model.history))
        self.checkpoint = None
        if (path := supervision.checkpoint) is not None:
            self.checkpoint = Checkpoint(path, supervision.checkpoint_seconds, model, job)
            if resumed := self.checkpoint.resume():
                self.cursor = resumed
                logger.info("resuming %s after %d of %d epochs", path, resumed.epoch, job.epochs)

    def complete(self) -> list[Epoch]:
        job, shown = self.job, self.supervision.progress
        self.model.stop_training = False
        self.notify("on_train_begin")
        done = self.cursor.epoch * job.length + self.cursor.position
        with progress_bar(shown, "training", job.epochs * job.length, job.unit, done) as bar:
            while not self.is_over():
                self.notify("on_epoch_begin")
                self.train_epoch(bar)
                self.notify("on_epoch_end")
        self.model._origin = None
        self.notify("on_train_end")
        return self.finished_epochs()

    def finished_epochs(self) -> list[Epoch]:
        return self.model.history[self.cursor.first_epoch :]

    def is_over(self) -> bool:
        patience, tol = self.supervision.n_iter_no_change, self.supervision.tol
        if patience is not None and has_stalled(self.finished_epochs(), patience, tol):
            logger.info("stopping early: the loss has not fallen for %d epochs", patience)
            return True
        return self.model.stop_training or self.cursor.epoch >= self.job.epochs

    def notify(self, hook: str) -> None:
        for callback in self.supervision.callbacks:
            if hasattr(callback, hook):
                self.job.publish()
                getattr(callback, hook)(self.model)

    def train_epoch(self, bar: Bar) -> None:
        job, cursor = self.job, self.cursor
        began = time.perf_counter()
        while cursor.position < job.length:
            self.step(bar)
        seconds = time.perf_counter() - began
        with self.divergence_errors():
            if cursor.loss > MAX_LOSS * cursor.predictions:
                raise FloatingPointError
            held_out_loss = job.held_out_loss()
            # The last updates of a run come after its last loss.
            if cursor.epoch + 1 == job.epochs:
                job.publish()
                if not is_finite(self.model.wv.vectors):
                    raise FloatingPointError
        record = Epoch(
            epoch=cursor.first_epoch + cursor.epoch + 1,
            loss=_mean(cursor.loss, cursor.predictions),
            seconds=seconds,
            held_out_loss=held_out_loss,
            predictions=cursor.predictions,
            words=cursor.words,
            alpha=job.alpha(cursor.epoch + 1),
        )
        self.model.history.append(record)
        self.cursor = Cursor(cursor.first_epoch, cursor.epoch + 1)
        logger.info("%s", record)
        bar.set_postfix_str(self.status(cursor, record.held_out_loss), refresh=False)
        self.save_checkpoint(self.cursor)

    def save_checkpoint(self, cursor: Cursor) -> None:
        if self.checkpoint:
            self.checkpoint.save(cursor)

    def step(self, bar: Bar) -> None:
        job, cursor, start = self.job, self.cursor, self.cursor.position
        with _ctrl_c_held(self.checkpoint is not None) as pressed, self.divergence_errors():
            cursor.add(job.advance(cursor, job.length, STEP_SECONDS))
            if not math.isfinite(cursor.loss):
                raise FloatingPointError
        if self.checkpoint and (pressed.is_set() or self.checkpoint.is_due()):
            self.save_checkpoint(cursor)
        if pressed.is_set():
            raise KeyboardInterrupt
        latest = self.model.history[-1].held_out_loss if cursor.epoch else None
        bar.set_postfix_str(self.status(cursor, latest), refresh=False)
        bar.update(cursor.position - start)

    @contextmanager
    def divergence_errors(self) -> Iterator[None]:
        epoch, position = self.cursor.epoch, self.cursor.position
        try:
            yield
        except FloatingPointError:
            rate = self.job.alpha(epoch + position / self.job.length)
            raise BadValue(
                f"training diverged in epoch {epoch + 1}, at a learning rate of {rate:g}; "
                "lower alpha"
            ) from None

    def status(self, cursor: Cursor, held_out_loss: float | None) -> str:
        loss = _mean(cursor.loss, cursor.predictions)
        text = f"epoch {cursor.epoch + 1}/{self.job.epochs}, loss {loss:.4f}"
        return text if held_out_loss is None else f"{text}, held out {held_out_loss:.4f}"


def _mean(total: float, count: int) -> float:
    """Rounded to float32: the last bits of a float64 sum depend on where the clock cut it."""
    return float(np.float32(total / count)) if count else math.nan


@contextmanager
def _ctrl_c_held(wanted: bool) -> Iterator[threading.Event]:
    """Note Ctrl-C instead of raising it, so that the weights and the cursor stay in step."""
    pressed = threading.Event()
    if not (
        wanted
        and threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    ):
        yield pressed
        return
    signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
