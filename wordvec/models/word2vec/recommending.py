"""Recommending the next item, by the model's own prediction."""

from collections.abc import Iterable

import numpy as np

from wordvec.base.arrays import Indices
from wordvec.base.cosine import Floats
from wordvec.base.keys import Key
from wordvec.base.progress import progress_bar
from wordvec.training.sgd import outputs, sampling
from wordvec.training.sgd.settings import SgdSettings
from wordvec.training.sgd.tables import context_words
from wordvec.training.sgd.weights import SgdWeights
from wordvec.training.vocabulary import counts_of
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.lookup import vectors_of
from wordvec.vectors.queries.ranking import BestRows, Search
from wordvec.vectors.queries.recommending import Request
from wordvec.vectors.search import neighbours

_BLOCK_CELLS = 1 << 24  # scores that exist at once
_MAX_SCORE = 60  # whose exponential float32 holds, with room


class NextItems:
    """Ranks items for histories, as long as the model does not change."""

    def __init__(
        self, wv: KeyedVectors, weights: SgdWeights, settings: SgdSettings, decay: float
    ) -> None:
        self.wv, self.weights, self.settings, self.decay = wv, weights, settings, decay
        counts = counts_of(wv)
        self._kernel = settings.for_kernel(int(counts.sum()))
        counts = np.maximum(counts, 1)  # an item that was added is as likely as the rarest
        self._kept = sampling.keep_chances(counts, self._kernel.sample).astype(np.float32)
        self._noise = None
        if settings.negative and not settings.softmax:
            noise = settings.negative * sampling.noise_chances(counts, settings.ns_exponent)
            self._noise = noise.astype(np.float32)

    def best(
        self, request: Request, count: int, candidates: Iterable[Key] | None, progress: bool
    ) -> list[BestRows]:
        """For each history, the likeliest rows and their probabilities."""
        wv, (shared, skipped) = self.wv, request.left_out(self.wv)
        allowed = np.zeros(len(wv), bool)
        allowed[Search(wv, None, candidates).among] = True
        allowed[list(shared)] = False
        rows, step = np.flatnonzero(allowed), max(_BLOCK_CELLS // max(len(wv), wv.vector_size), 1)
        found: list[BestRows] = [([], []) for _ in skipped]
        with progress_bar(progress, "Recommending", len(found), "histories") as bar:
            for first in range(0, len(found), step):
                block = slice(first, first + step)
                hidden = np.array(
                    [*map(self._hidden, request.lists[block], request.weights[block])]
                )
                scores = outputs.logits(hidden, self.weights, self.settings)
                for at in np.flatnonzero(hidden.any(axis=1)).tolist():
                    own = skipped[first + at]
                    found[first + at] = _best(self._chances(scores[at]), rows, own, count)
                bar.update(len(hidden))
        return found

    def _hidden(self, items: list[Key], factors: Floats) -> Floats:
        """A history's hidden vector: zeros if it has no known item with a weight."""
        known, vectors = vectors_of(self.wv, items)
        weights = factors[known] / (np.abs(factors[known]).max(initial=0) or 1)
        weights *= self.decay ** np.arange(len(weights))[::-1]
        weights /= np.abs(weights).sum() or 1
        if not (self._kernel.sg or self._kernel.cbow_mean):  # it learnt from sums
            weights *= context_words(self._kernel, len(weights))
        return (weights @ vectors).astype(np.float32)

    def _chances(self, scores: Floats) -> Floats:
        """Each item's probability P.

        Negative sampling skips a draw of the target itself, so an item is a negative
        noise * (1 - P) times, and exp(score) tends to P / (noise * (1 - P)). And any objective
        learns P in the subsampled text, where an item is rarer by its chance of being kept.
        """
        if self._noise is None:
            chances = np.exp(scores - scores.max()) / self._kept
        else:
            odds = np.exp(np.clip(scores, -_MAX_SCORE, _MAX_SCORE)) * self._noise
            chances = odds / (1 + odds) / self._kept
        return chances / chances.sum()


def _best(chances: Floats, rows: Indices, skipped: set[int], count: int) -> BestRows:
    ranked = rows[neighbours.best(chances[rows], count + len(skipped))].tolist()
    best = [row for row in ranked if row not in skipped][:count]
    return best, chances[best].tolist()
