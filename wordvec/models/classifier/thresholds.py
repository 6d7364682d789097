"""A threshold for each label, tuned for F1 on held-out texts.

A rare label has too few of those to trust. So a threshold moves away from the common one only as
far as its gain in F1, times the label's texts, pays for the square of the move in log-odds.
"""

import numpy as np
from numpy.typing import NDArray

from wordvec.models.classifier.examples import Floats
from wordvec.models.classifier.model import Predictions

Flags = NDArray[np.bool_]

LIKELY = 0.5  # the threshold of a label that has not been tuned
MOVE_COST = 2  # chosen within Reuters' training part, where under 1 overfits
_LOG_ODDS = np.linspace(-6, 6, 49)
_CANDIDATES = 1 / (1 + np.exp(-_LOG_ODDS))
_MIDDLE = len(_CANDIDATES) // 2


def all_that_pass(batch: Predictions, thresholds: Floats) -> Predictions:
    """For each text, the labels whose probability reaches their threshold."""
    labels = np.where(batch.probabilities >= thresholds[batch.labels], batch.labels, -1)
    return _in_order(batch._replace(labels=labels), np.argsort(labels < 0, 1, kind="stable"))


def best_of_all(batch: Predictions, thresholds: Floats) -> Predictions:
    """For each text, the label whose probability is the highest multiple of its threshold."""
    ratios = batch.probabilities / thresholds[batch.labels]
    return _in_order(batch, ratios.argmax(axis=1, keepdims=True))


def _in_order(batch: Predictions, places: NDArray[np.intp]) -> Predictions:
    return batch._replace(
        labels=np.take_along_axis(batch.labels, places, 1),
        probabilities=np.take_along_axis(batch.probabilities, places, 1),
    )


def tuned_apart(chances: Floats, truth: Flags, weights: Floats) -> Floats:
    """The thresholds for `all_that_pass`, from tables of texts by labels."""
    scores, true = [], weights @ truth
    for threshold in _CANDIDATES:
        passed = chances >= threshold
        scores.append(_f1(weights @ (passed & truth), weights @ passed, true))
    by_label, counts = np.array(scores).T, truth.sum(axis=0)
    common = _choice(np.average(by_label, 0, np.sqrt(counts)), counts.sum(), _MIDDLE)
    return _CANDIDATES[[_choice(f1, n, common) for f1, n in zip(by_label, counts, strict=True)]]


def tuned_together(chances: Floats, truth: Flags, weights: Floats) -> Floats:
    """The thresholds for `best_of_all`. Each in turn moves to the best sum of all labels' F1."""
    size, texts = truth.shape[1], np.arange(len(truth))
    thresholds, true, counts = np.full(size, LIKELY), weights @ truth, truth.sum(axis=0)
    chosen = chances.argmax(axis=1)
    for label in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        others = chances[chosen == label] / thresholds
        others[:, label] = -1
        chosen[chosen == label] = others.argmax(axis=1)
        to_beat, scores = chances[texts, chosen] / thresholds[chosen], []
        for threshold in _CANDIDATES:
            trial = np.where(chances[:, label] / threshold > to_beat, label, chosen)
            hits = np.bincount(trial, weights * truth[texts, trial], size)
            scores.append(_f1(hits, np.bincount(trial, weights, size), true).sum())
        thresholds[label] = _CANDIDATES[_choice(np.array(scores), counts[label], _MIDDLE)]
        chosen[chances[:, label] / thresholds[label] > to_beat] = label
    return thresholds


def _f1(hits: NDArray[np.number], predicted: NDArray[np.number], true: Floats) -> Floats:
    return np.divide(2 * hits, predicted + true, out=np.zeros(len(true)), where=true > 0)


def _choice(f1: Floats, texts: int, common: int) -> int:
    """The best candidate for a label that has so many held-out texts."""
    return int(np.argmax(texts * f1 - MOVE_COST * (_LOG_ODDS - _LOG_ODDS[common]) ** 2))
