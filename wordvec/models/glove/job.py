"""One run of AdaGrad over GloVe's records."""

from typing import Any

import numpy as np

from wordvec.errors import BadValue
from wordvec.models.glove.batches import even_spans
from wordvec.models.glove.held_out import held_out_cost
from wordvec.models.glove.pairs import Pairs
from wordvec.models.glove.records import Records, make_records
from wordvec.models.glove.scratch import Budget
from wordvec.models.glove.settings import GloveSettings
from wordvec.models.glove.weights import COMBINATIONS, GloveWeights
from wordvec.training.job import Cursor, Job, Step, mean_loss
from wordvec.training.pretrained import Mask


class RecordsJob(Job):
    """A position is a record."""

    unit = "pairs"

    def __init__(self, weights: GloveWeights, settings: GloveSettings, records: Records) -> None:
        self.weights, self.settings, self.records = weights, settings, records
        self.epochs, self.length = settings.epochs, len(records)

    def advance(self, cursor: Cursor, seconds: float) -> Step:
        position, cost = self.train(cursor.position, self.length, seconds)
        if position == self.length:  # a row that its last step ruined has not shown in the cost
            self.weights.check_finite()
        return Step(position, cost, position - cursor.position, position - cursor.position)

    def train(self, start: int, stop: int, seconds: float) -> tuple[int, float]:
        settings = self.settings
        options = {"rate": settings.alpha, "clip": settings.grad_clip, "seconds": seconds}
        return self.weights.table.train(
            self.records, start, stop, workers=settings.workers, **options
        )

    def alpha(self, epochs_done: float) -> float:
        return self.settings.alpha


class GloveJob(RecordsJob):
    """Makes the records of a model's data, and scores its held-out data."""

    def __init__(
        self,
        weights: GloveWeights,
        settings: GloveSettings,
        pairs: Pairs,
        held_out: Pairs | None,
        frozen: Mask | None,
        budget: Budget,
    ) -> None:
        self._held_out = None
        if held_out is not None:
            on_disk = Budget(budget.share(1 / 8), budget.workers, budget.folder)
            self._held_out = cells = held_out.cells(on_disk)
            if not any(len(cells.cells(*span)[0]) for span in even_spans(0, len(cells), 1 << 16)):
                raise BadValue("no line of held_out has two known words to score; give other text")
        weighting = {"x_max": settings.x_max, "power": settings.power, "seed": settings.seed}
        super().__init__(weights, settings, self.make_records(pairs, budget, weighting))
        if not self.count_records():
            raise BadValue(
                "no two words of the vocabulary occur together, so there is nothing to learn; "
                "give longer lines, lower min_count, or call build_vocab(update=True) on new text"
            )
        weights.touched = rows = pairs.rows
        for side in (0, 1):
            is_frozen = frozen is not None and side in COMBINATIONS[settings.combine]
            weights.table.freeze(side, rows, frozen[rows] if is_frozen else False)  # type: ignore[index]

    def make_records(self, pairs: Pairs, budget: Budget, weighting: dict[str, Any]) -> Records:
        return make_records(pairs.cells(budget), pairs.words, budget, **weighting)

    def count_records(self) -> int:
        return self.length

    def held_out_loss(self) -> float | None:
        if self._held_out is None:
            return None
        settings, parameters = self.settings, self.weights.parameters
        with np.errstate(all="ignore"):
            cost = held_out_cost(
                parameters, self._held_out, settings.x_max, settings.power, settings.workers
            )
        return mean_loss(cost, 1)
