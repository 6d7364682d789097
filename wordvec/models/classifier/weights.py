"""How much each text counts in training: `sample_weight` and `class_weight`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordvec.base import checks
from wordvec.errors import BadValue
from wordvec.models.classifier.classes import Classes, Label, checked_label
from wordvec.models.classifier.examples import Examples, Floats

ClassWeight = Mapping[Label, float] | str | None

MOST_WEIGHT = 1e100  # so that no sum or product of weights overflows


def checked_weights(sample_weight: ArrayLike | None, is_example: NDArray[np.bool_]) -> Floats:
    """A weight for each text."""
    texts = len(is_example)
    try:
        weights = np.ones(texts) if sample_weight is None else np.asarray(sample_weight)
    except ValueError:
        raise BadValue("sample_weight holds lists", "give one number for each text") from None
    if weights.dtype == object and all(isinstance(w, int | float) for w in weights.flat):
        weights = weights.astype(np.float64)
    if weights.shape != (texts,) or weights.dtype.kind not in "biuf":
        raise BadValue(
            f"sample_weight must hold a number for each of the {texts:,} texts, and has the shape "
            f"{weights.shape} and the type {weights.dtype}"
        )
    weights = weights.astype(np.float64)
    if not (is_sound := (weights >= 0) & (weights <= MOST_WEIGHT)).all():
        line = is_sound.argmin()
        problem = f"sample_weight is {weights[line]} for text {line:,} (from 0)"
        raise BadValue(problem, f"give numbers from 0 to {MOST_WEIGHT:g}")
    if not weights[is_example].any():
        raise BadValue("sample_weight is zero for every labelled text", "give one a weight above 0")
    return weights


def with_sample_weights(examples: Examples, sample_weight: ArrayLike | None) -> Examples:
    """Texts of weight 0 are left out, so that not even their words reach the model."""
    if sample_weight is None:
        return examples
    weights = checked_weights(sample_weight, examples.is_example())
    return replace(examples, weights=weights).taken(weights > 0)


def class_weights(given: Any, examples: Examples, classes: Classes) -> dict[bytes, float]:
    """`class_weight`, by the classes' names in the model. "balanced" is counted in `examples`."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        if not (isinstance(given, str) and given == "balanced"):
            raise BadValue(f"class_weight must be a dict or 'balanced', not {given!r:.60}")
        totals = np.bincount(examples.labels, examples.line_weights()[examples.lines])
        found = np.flatnonzero(totals)
        return {examples.names[n]: totals[found].mean() / totals[n] for n in found}
    weights, unknown = {}, []
    for label, weight in given.items():
        weight = checks.number(f"class_weight[{label!r:.60}]", weight, 0, MOST_WEIGHT)
        if name := classes.find(checked_label(label, whole=False)):
            weights[name] = weight
        else:
            unknown.append(label)
    # As in scikit-learn, a dict of all the classes may have more, which one fold can lack.
    if unknown and len(weights) < len(classes.values):
        raise BadValue(
            f"class_weight has {unknown[0]!r:.60}, which is none of the classes "
            f"{classes.ordered()!r:.100}",
            "correct it, or give every class a weight",
        )
    return weights


def with_class_weights(examples: Examples, by_name: Mapping[bytes, float]) -> Examples:
    """Each text's weight is multiplied by the mean of its labels'."""
    if not by_name:
        return examples
    own = np.array([by_name.get(name, 1) for name in examples.names], np.float64)[examples.labels]
    sizes = np.diff(examples.starts)
    sums = np.bincount(examples.lines, own, len(sizes))
    means = np.divide(sums, sizes, out=np.ones(len(sizes)), where=sizes > 0)
    return replace(examples, weights=examples.line_weights() * means)
