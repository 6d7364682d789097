"""GloVe on the CPU: AdaGrad over the records of a matrix, and the cost on other text."""

import numpy as np
from numpy.typing import NDArray

from wordvec.base.parallel import in_order
from wordvec.models.glove.matrix import CellSource, Span, even_spans
from wordvec.models.glove.records import Records
from wordvec.models.glove.settings import GloveSettings
from wordvec.models.glove.weights import GloveWeights
from wordvec.training.device import Device, Step
from wordvec.training.job import Job, check_finite, mean_loss

_FLOATS_A_BATCH = 1 << 18


class GloveJob(Job):
    """A position is a record."""

    unit, checks_each_epoch = "pairs", True

    def __init__(self, device: Device, length: int, settings: GloveSettings) -> None:
        super().__init__(device, length, settings.epochs, settings.alpha)


class GloveDevice(Device):
    def __init__(
        self,
        weights: GloveWeights,
        settings: GloveSettings,
        records: Records,
        held_out: CellSource | None = None,
    ) -> None:
        self.weights, self.settings, self.records = weights, settings, records
        self._held_out = held_out

    def train(
        self, start: int, stop: int, *, epoch: int, alpha: tuple[float, float], seconds: float
    ) -> Step:
        clip, workers = self.settings.grad_clip, self.settings.workers
        position, cost = self.weights.table.train(
            self.records, start, stop, rate=alpha[0], clip=clip, workers=workers, seconds=seconds
        )
        return Step(position, cost, position - start, position - start)

    def evaluate(self) -> float | None:
        """The mean of f (d - m)^2 / 2 over the cells, where m is the f-weighted mean error d.

        Text of another length has every ln x shifted by one amount, which m takes out.
        """
        if (source := self._held_out) is None:
            return None
        settings, (sides, _, biases, _) = self.settings, self.weights.parameters

        def sums(span: Span) -> NDArray[np.float64]:
            i, j, x = source.cells(*span)
            fitted = np.einsum("nd,nd->n", sides[0, i], sides[1, j]) + biases[0, i] + biases[1, j]
            d, f = fitted - np.log(x), np.minimum(x / settings.x_max, 1) ** settings.power
            return np.array([len(x), f.sum(), (f * d).sum(), (f * d * d).sum()])

        spans = even_spans(0, len(source), _FLOATS_A_BATCH // sides.shape[2])
        with np.errstate(all="ignore"):
            cells, weight, first, second = sum(in_order(sums, spans, settings.workers), np.zeros(4))
            return mean_loss(float((second - first * first / weight) / (2 * cells)), 1)

    def check_finite(self) -> None:
        rows, touched = self.weights.table.rows, self.weights.touched
        is_few = 0 < len(touched) < self.weights.parameters.words / 8
        check_finite(rows[:, touched] if is_few else rows)
