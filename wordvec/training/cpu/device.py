"""The CPU as a device: its threads train the host's weights where they are."""

from collections.abc import Mapping

from wordvec.base.rows import Matrix
from wordvec.errors import BadValue
from wordvec.training.cpu.kernel import Kernel
from wordvec.training.device import Device, Step
from wordvec.training.job import check_finite, mean_loss
from wordvec.training.sgd.task import SgdTask


class SgdDevice(Device):
    """Trains on word2vec's examples. A model with others overrides `make_kernel`."""

    def __init__(self, task: SgdTask) -> None:
        self.task = task
        self._kernel: Kernel | None = None

    def make_kernel(self, matrices: Mapping[str, Matrix]) -> Kernel:
        task, settings = self.task, self.task.settings
        return Kernel(task.tables, matrices, settings.seed, task.frozen, workers=settings.workers)

    def push(self) -> None:
        """The matrices are padded once, and then stay where they are."""
        self._kernel = self._kernel or self.make_kernel(self.task.weights.padded())

    def close(self) -> None:
        self._kernel = None

    def train(
        self, start: int, stop: int, *, epoch: int, alpha: tuple[float, float], seconds: float
    ) -> Step:
        assert self._kernel is not None
        text, lookup = self.task.text
        return self._kernel.train(
            text.ids, lookup, start, stop,
            epoch=epoch, alpha=alpha, seconds=seconds, in_order=self.in_order,
        )  # fmt: skip

    def evaluate(self) -> float | None:
        if (held_out := self.task.held_out) is None:
            return None
        assert self._kernel is not None
        step = self._kernel.evaluate(held_out.encoded.ids, held_out.lookup)
        if not step.predictions:
            raise BadValue(
                "no line of held_out keeps two known words after subsampling; give more text"
            )
        return mean_loss(step.loss, step.predictions)

    def check_finite(self) -> None:
        weights, lookup = self.task.weights, self.task.text.lookup
        vectors = weights.matrices["vectors"].view
        if len(lookup) < len(vectors) / 8:
            vectors = weights.vectors_of("vectors", lookup[lookup >= 0])
        check_finite(vectors)
