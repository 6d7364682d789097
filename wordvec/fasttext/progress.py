"""What fastText writes on stderr while it trains."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from wordvec.fasttext.args import Args
from wordvec.training.driver import Diverged, Outcome
from wordvec.training.job import Cursor, Job


def say(args: Args, level: int, text: str) -> None:
    if args.verbose >= level:
        print(text, end="", file=sys.stderr, flush=True)


def report_dictionary(args: Args, tokens: int, words: int, labels: int) -> None:
    read = f"\rRead {tokens // 10**6}M words\n"
    say(args, 1, f"{read}Number of words:  {words}\nNumber of labels: {labels}\n")


class Progress:
    """Give `step` to the job's driver, and run that within `reporting`. An epoch has `tokens`."""

    def __init__(self, args: Args, job: Job, tokens: int) -> None:
        self._args, self._job, self._tokens = args, job, tokens
        self._workers, self._began, self._shown = args.workers, time.perf_counter(), 0.0

    def step(self, cursor: Cursor) -> None:
        if (now := time.perf_counter()) - max(self._shown, self._began) >= 0.1:
            self._shown, done = now, cursor.epoch + cursor.position / self._job.length
            say(self._args, 2, self._line(done, cursor.loss / max(cursor.predictions, 1)))

    @contextmanager
    def reporting(self, outcome: Outcome) -> Iterator[None]:
        """Say how the run ended, in fastText's terms."""
        try:
            yield
        except Diverged as error:
            raise Diverged(f"training diverged in epoch {error.epoch}", "lower lr") from None
        say(self._args, 1, self._line(self._job.epochs, outcome.history[-1].loss) + "\n")

    def _line(self, done: float, loss: float) -> str:
        seconds, share = time.perf_counter() - self._began, done / self._job.epochs
        rate, left = int(done * self._tokens / seconds / self._workers), seconds * (1 / share - 1)
        return (
            f"\rProgress: {100 * share:5.1f}% words/sec/thread: {rate:7d} "
            f"lr: {self._job.alpha(done):9.6f} avg.loss: {loss:9.6f} "
            f"ETA: {int(left // 3600):3d}h{int(left // 60 % 60):2d}m{int(left % 60):2d}s"
        )
