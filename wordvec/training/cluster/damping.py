"""How much of the sum of several ranks' changes to a row is kept: see csrc/merge/damping.h.

The curvature of the loss around the row decides it. A score s = x . y whose probability is p has
the second derivative p (1 - p) y y' by x. So around an input row the loss curves along the targets,
and around a target's row along the inputs.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec._native import merge as native
from wordvec.base import machine
from wordvec.base.rows import Matrix
from wordvec.training.sgd.tables import KernelSettings, context_words
from wordvec.training.weights import Role, Weights

DIRECTIONS = 24  # that get factors of their own
_SAMPLE = 512  # rows of each role
# p (1 - p) over the expected loss is between 0.2 and 0.36 for any p from 0.02 to 0.98.
_CURVATURE_A_LOSS = 0.25
# Of one word's spread about the mean of all, what is left in the mean of a context.
_CONTEXT_SPREAD = 0.55


class Curvature(NamedTuple):
    """Of the loss around a row: the second moments of the vectors that it is multiplied with."""

    directions: Matrix  # orthonormal rows, the steepest first
    moments: NDArray[np.float32]  # along each of them, and last the mean along all others

    @classmethod
    def of(cls, partners: Matrix) -> "Curvature":
        """From a sample of those vectors."""
        size = partners.shape[1]
        count = min(size, DIRECTIONS)
        found = cls(np.zeros((count, size), np.float32), np.zeros(count + 1, np.float32))
        if not len(partners):
            return found
        native.measure(np.ascontiguousarray(partners, np.float32), *found, machine.cpu_family())
        if not np.isfinite(found.moments).all():
            raise FloatingPointError
        return found


def damped(
    sums: Matrix,
    ranks: NDArray[np.integer],
    totals: NDArray[np.floating],
    curvature: Curvature,
    damping: float,
) -> Matrix:
    """The changes to apply, where row i of `sums` adds those of ranks[i] ranks.

    totals[i] is the learning rate times the row's summed p (1 - p). One machine would have closed
    1 - exp(-totals[i] * moment) of that row's gap in a direction.
    """
    changes, exposures = sums.astype(np.float32), (totals / ranks).astype(np.float32)
    copies = ranks.astype(np.int64)
    native.damp(changes, copies, exposures, damping, *curvature, machine.cpu_family())
    return changes


def total_curvature(alpha: float, loss: float) -> float:
    """Estimate the learning rate times the sum of p (1 - p) for one round, from its loss."""
    return alpha * _CURVATURE_A_LOSS * loss


class CurvatureEstimate:
    """Samples rows as often as they are used. `shares` has each word's part of its role's uses."""

    def __init__(
        self, weights: Weights, uses: dict[str, NDArray[np.float64]], settings: KernelSettings
    ) -> None:
        self._weights, self._settings, roles = weights, settings, weights.roles
        self.shares, self._samples = {}, {}
        for name, rows in uses.items():
            total = sum(other.sum() for peer, other in uses.items() if roles[peer] is roles[name])
            self.shares[name] = rows / max(total, 1e-9)
            found = np.searchsorted(
                self.shares[name].cumsum(), (np.arange(_SAMPLE) + 0.5) / _SAMPLE
            )
            self._samples[name] = found[found < len(rows)]

    def _sample(self, role: Role) -> NDArray[np.float32]:
        weights = self._weights
        names = [name for name in self._samples if weights.roles[name] is role]
        return np.concatenate([weights.vectors_of(name, self._samples[name]) for name in names])

    def by_role(self) -> dict[Role, Curvature]:
        """For the inputs and for the targets, each from a sample of the other."""
        inputs, settings = self._sample(Role.INPUT), self._settings
        if not settings.sg:
            mean = inputs.mean(axis=0)
            inputs = mean + _CONTEXT_SPREAD * (inputs - mean)
            inputs *= 1 if settings.cbow_mean else context_words(settings)
        return {
            Role.INPUT: Curvature.of(self._sample(Role.TARGET)),
            Role.TARGET: Curvature.of(inputs),
        }
