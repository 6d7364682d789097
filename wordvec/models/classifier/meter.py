"""Precision and recall, pooled and by label."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from wordvec.models.classifier.examples import Examples
from wordvec.models.classifier.examples import Floats as Floats
from wordvec.models.classifier.model import Predictions

MISSED = -1.0  # the score of a true label that was not predicted


class Counts(NamedTuple):
    hits: int
    predicted: int
    true: int

    @property
    def precision(self) -> float:
        return self.hits / self.predicted if self.predicted else math.nan

    @property
    def recall(self) -> float:
        return self.hits / self.true if self.true else math.nan

    @property
    def f1(self) -> float:
        total = self.predicted + self.true
        return 2 * self.hits / total if total else math.nan

    def figures(self) -> dict[str, float]:
        scores = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return scores | {"support": self.true}


class Meter:
    """Compares predictions with the labels of the examples that have features.

    `examples` are numbered as the model's labels. A `label` of None pools them all. For each
    text, `has_hit` is whether it got one of its labels, and `is_exact` all of them and no others.
    """

    def __init__(self, examples: Examples, batches: Iterable[Predictions]) -> None:
        parts, first, size = [], 0, len(examples.names)
        is_used = examples.is_example()
        for batch in batches:
            used = is_used[first : first + len(batch.labels)]
            used &= batch.has_features
            lines, places = np.nonzero((batch.labels >= 0) & used[:, None])
            found = batch.labels[lines, places], batch.probabilities[lines, places]
            parts.append((lines + first, *found))
            first += len(used)
        lines, self._labels, self._scores = map(np.concatenate, zip(*parts, strict=True))
        truth = examples.where(is_used[examples.lines])
        pairs, true_pairs = lines * size + self._labels, truth.lines * size + truth.labels
        self.is_used, self.examples = is_used, int(is_used.sum())
        self._is_hit = np.isin(pairs, true_pairs)
        is_missed = ~np.isin(true_pairs, pairs)
        self._missed = truth.labels[is_missed]
        self.has_hit, self.is_exact = np.zeros_like(is_used), is_used.copy()
        self.has_hit[lines[self._is_hit]] = True
        self.is_exact[lines[~self._is_hit]] = self.is_exact[truth.lines[is_missed]] = False
        tallied = self._labels[self._is_hit], self._labels, truth.labels
        self._counts = np.stack([np.bincount(labels, minlength=size) for labels in tallied], axis=1)

    def counts(self, label: int | None = None) -> Counts:
        counts = self._counts.sum(axis=0) if label is None else self._counts[label]
        return Counts(*counts.tolist())

    def report(self, labels: list[Any], right: int) -> dict[str, Any]:
        """All the figures, given the labels' names and how many texts were wholly right."""
        return {
            "texts": self.examples,
            "accuracy": right / self.examples,
            **self.counts().figures(),
            "macro_f1": self.macro_f1(),
            "labels": {label: self.counts(n).figures() for n, label in enumerate(labels)},
        }

    def macro_f1(self) -> float:
        """The mean F1 of the labels that are true of some text, or predicted for one."""
        hits, predicted, true = self._counts[self._counts.any(axis=1)].T
        return float(np.mean(2 * hits / (predicted + true))) if len(hits) else math.nan

    def scores(self, label: int | None = None) -> tuple[Floats, Floats]:
        """The probabilities in ascending order, and 1 for each that was of a true label."""
        chosen = slice(None) if label is None else self._labels == label
        missed = len(self._missed) if label is None else np.count_nonzero(self._missed == label)
        scores = np.concatenate([np.full(missed, MISSED), self._scores[chosen]])
        is_true = np.concatenate([np.ones(missed), self._is_hit[chosen]])
        order = np.lexsort((is_true, scores))
        return scores[order].astype(np.float64), is_true[order].astype(np.float64)

    def curve(self, label: int | None = None) -> tuple[Floats, Floats]:
        """Precision and recall at each falling threshold until all is recalled, then (1, 0)."""
        scores, is_true = self.scores(label)
        scores, is_true = scores[scores != MISSED][::-1], is_true[scores != MISSED][::-1]
        if not len(scores):
            return np.empty(0), np.empty(0)
        ends, true = np.flatnonzero(np.diff(scores, append=MISSED)), self.counts(label).true
        hits = np.cumsum(is_true)[ends]
        stop = np.searchsorted(hits, true) + 1
        recall = hits / (true or math.nan)
        return np.append((hits / (ends + 1))[:stop], 1), np.append(recall[:stop], 0)

    def precision_at_recall(self, least: float, label: int | None = None) -> float:
        precision, recall = self.curve(label)
        return float(precision[recall >= least].max(initial=0))

    def recall_at_precision(self, least: float, label: int | None = None) -> float:
        precision, recall = self.curve(label)
        return float(np.nan_to_num(recall[precision >= least]).max(initial=0))
