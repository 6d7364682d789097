"""How steep word2vec's loss is around each row, which decides how a cluster merges it.

A score s = x . y whose probability is p has the second derivative p (1 - p) y y' by x. So around an
input row the loss is steep along the targets, and around a target's row along the predictors.
"""

import numpy as np
from numpy.typing import NDArray

from wordvec.base.rows import Matrix
from wordvec.distributed.damping import Curvature
from wordvec.sgd.tables import Settings, context_words

Uses = dict[str, NDArray[np.float64]]  # from Tables.uses
Samples = dict[str, NDArray[np.intp]]

_SAMPLE = 512  # rows of each side
# p (1 - p) over the expected loss is between 0.2 and 0.36 for any p from 0.02 to 0.98.
_STEEPNESS_A_LOSS = 0.25
# Of one word's spread about the mean of all, what is left in the mean of a context.
_CONTEXT_SPREAD = 0.55


def exposure(alpha: float, loss: float) -> float:
    """Of all the rows of one side, in a round with this summed loss: alpha times sum p (1 - p)."""
    return alpha * _STEEPNESS_A_LOSS * loss


def shares(uses: Uses) -> Uses:
    """Each row's part of its side: the inputs are one side, the outputs and nodes the other."""
    targets = sum(rows.sum() for name, rows in uses.items() if name != "vectors")
    return {
        name: rows / max(rows.sum() if name == "vectors" else targets, 1e-9)
        for name, rows in uses.items()
    }


def samples(uses: Uses) -> Samples:
    """Rows of each matrix, as often as they are used."""
    points = (np.arange(_SAMPLE) + 0.5) / _SAMPLE
    found = {name: np.searchsorted(rows.cumsum(), points) for name, rows in shares(uses).items()}
    return {name: rows[rows < len(uses[name])] for name, rows in found.items()}


def curvatures(
    matrices: dict[str, Matrix], rows: Samples, settings: Settings
) -> dict[str, Curvature]:
    """For each matrix, from a sample of the other side."""
    targets = {name: matrices[name][chosen] for name, chosen in rows.items()}
    predictors = targets.pop("vectors")
    if not settings.sg:
        mean = predictors.mean(axis=0)
        predictors = mean + _CONTEXT_SPREAD * (predictors - mean)
        predictors *= 1 if settings.cbow_mean else context_words(settings)
    around_targets = dict.fromkeys(targets, Curvature.of(predictors))
    return {"vectors": Curvature.of(np.concatenate([*targets.values()])), **around_targets}
