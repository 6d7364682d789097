"""One run of a GloVe: its weights in the kernel's table, bound to records."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvec.base.keys import Key
from wordvec.corpus import Corpus
from wordvec.errors import BadValue
from wordvec.io.container import Stored
from wordvec.models.base import is_finite
from wordvec.models.checkpoint import digest
from wordvec.models.glove.batches import even_spans
from wordvec.models.glove.cooccurrences import Cooccurrences
from wordvec.models.glove.counting import Window, count_matrix
from wordvec.models.glove.held_out import held_out_cost
from wordvec.models.glove.matrix import CellSource, Renumbered
from wordvec.models.glove.records import Records, make_records
from wordvec.models.glove.scratch import Budget
from wordvec.models.glove.weights import COMBINATIONS, Table, Weights
from wordvec.models.job import Cursor, Step
from wordvec.models.pretrained import Mask

if TYPE_CHECKING:
    from wordvec.models.glove.model import GloVe

Data = Corpus | Cooccurrences


def nothing_to_learn() -> BadValue:
    return BadValue(
        "no two words of the vocabulary occur together, so there is nothing to learn; "
        "give longer lines, lower min_count, or call build_vocab(update=True) on new text"
    )


class GloveJob:
    """A position is a record. The model's weights become views of this job's table."""

    unit = "pairs"

    def __init__(
        self, model: "GloVe", data: Data, held_out: Data | None, frozen: Mask | None, budget: Budget
    ) -> None:
        self.model, self.data, self.budget = model, data, budget
        self._held_out, self._frozen = held_out, frozen
        self.options = model._result_options()
        self.epochs = model.epochs
        self._held_out_cells = None
        if held_out is not None:
            on_disk = Budget(budget.share(1 / 8), budget.workers, budget.folder)
            self._held_out_cells = cells = self.cells(held_out, on_disk)
            if not any(len(cells.cells(*span)[0]) for span in even_spans(0, len(cells), 1 << 16)):
                raise BadValue("no line of held_out has two known words to score; give other text")
        self.records = self.make_records()
        self.length = len(self.records)
        self.table = Table(model._weights)
        model._weights = self.table.weights
        if frozen is not None:
            for side in COMBINATIONS[model.combine]:
                self.table.freeze(side, frozen)

    @cached_property
    def keys(self) -> list[Key]:
        return self.model.wv.index_to_key

    def cells(self, data: Data, budget: Budget) -> CellSource:
        """The data's co-occurrences, by the model's rows."""
        if isinstance(data, Cooccurrences):
            if data.index_to_key == self.keys:
                return data._matrix
            return Renumbered(data._matrix, data.encoded.lookup(self.keys))
        window = Window(self.model.window, self.model.symmetric, self.model.distance_weighting)
        return count_matrix(
            data.encoded.ids, data.encoded.lookup(self.keys), len(self.keys), window, budget
        )

    def make_records(self) -> Records:
        settings = {name: self.options[name] for name in ("x_max", "power", "seed")}
        cells = self.cells(self.data, self.budget)
        records = make_records(cells, len(self.keys), self.budget, **settings)
        if not len(records):
            raise nothing_to_learn()
        return records

    def advance(self, cursor: Cursor, stop: int, seconds: float) -> Step:
        position, cost = self.table.train(
            self.records,
            cursor.position,
            stop,
            rate=self.options["alpha"],
            clip=self.options["grad_clip"],
            workers=self.budget.workers,
            seconds=seconds,
        )
        # A row that its last step ruined has not shown in the cost yet.
        if position == self.length and not is_finite(self.table.rows):
            raise FloatingPointError
        return Step(position, cost, position - cursor.position, position - cursor.position)

    def alpha(self, epochs_done: float) -> float:
        return self.options["alpha"]

    def held_out_loss(self) -> float | None:
        if self._held_out_cells is None:
            return None
        weighting = self.options["x_max"], self.options["power"]
        with np.errstate(all="ignore"):
            cost = held_out_cost(
                self.table.weights, self._held_out_cells, *weighting, self.budget.workers
            )
        if not math.isfinite(cost):
            raise FloatingPointError
        return float(np.float32(cost))

    def publish(self) -> None:
        with np.errstate(all="ignore"):  # divergence is reported by the driver
            self.model.wv.vectors = self.table.weights.combined(self.options["combine"])

    def recipe(self) -> dict[str, Any]:
        return {
            **self.options,
            "corpus": self.data.encoded.digest(),
            "held_out": None if self._held_out is None else self._held_out.encoded.digest(),
            "freeze": None if self._frozen is None else digest([self._frozen]),
        }

    def resume(self, stored: Stored) -> None:
        self.table.weights.assign(Weights(*(stored.arrays[name] for name in Weights._fields)))
