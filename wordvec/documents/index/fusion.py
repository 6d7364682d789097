"""One ranking from several."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

from wordvec.base import checks
from wordvec.documents.index.representation import Representation
from wordvec.errors import BadType, BadValue

METHODS = ("sum", "rrf")
DAMPING = 60  # as Cormack, Clarke and Buettcher (2009) chose it


class Match(NamedTuple):
    position: int  # of the document
    score: float
    place: int  # of the representation that it owes most to
    passage: int | None  # the number of the one that scored, if it was searched as several


Ranking = list[Match]  # best first


def ranked(matches: Iterable[Match]) -> Ranking:
    return sorted(matches, key=lambda match: (-match.score, match.position))


class Fusion(NamedTuple):
    method: str = "sum"
    weights: tuple[float, ...] | None = None  # by representation; None for the default

    def but(self, method: str | None, weights: Any, representations: int) -> Self:
        """With what the user gave in place of its own."""
        if representations == 1 and (method is not None or weights is not None):
            raise BadValue(
                "fusion and weights would not be used, as the index has one representation",
                "give several, such as ['bm25', 'sif'], or leave them out",
            )
        if method is not None:
            self = self._replace(method=checks.choice("fusion", method, METHODS))
        if weights is None:
            return self
        if isinstance(weights, str | dict | set) or not isinstance(weights, Iterable):
            raise BadType(f"weights cannot be {weights!r:.60}", "give a list of numbers")
        weights = tuple(checks.number("a weight", weight, 0) for weight in weights)
        if len(weights) != representations or not any(weights):
            raise BadValue(
                f"the weights are {list(weights)!r:.100}, for {representations} representations",
                "give one for each, and at least one above 0",
            )
        return self._replace(weights=weights)

    def weights_of(self, representations: Sequence[Representation[Any]]) -> Sequence[float]:
        return self.weights or [
            one.WEIGHT if self.method == "sum" else 1 for one in representations
        ]

    def fused(self, rankings: Sequence[Ranking], weights: Sequence[float], depth: int) -> Ranking:
        """Each ranking was asked for `depth` documents."""
        totals: dict[int, float] = {}
        owed: dict[int, tuple[float, Match]] = {}
        for ranking, weight in zip(rankings, weights, strict=True):
            if self.method == "rrf":
                gains = [weight / (DAMPING + rank) for rank in range(1, len(ranking) + 1)]
            else:
                gains = _scaled([match.score for match in ranking], weight / sum(weights), depth)
            for match, gain in zip(ranking, gains, strict=True):
                totals[match.position] = totals.get(match.position, 0) + gain
                if gain > owed.get(match.position, (-1,))[0]:
                    owed[match.position] = gain, match
        return ranked(Match(at, total, *owed[at][1][2:]) for at, total in totals.items())


def _scaled(scores: list[float], most: float, depth: int) -> list[float]:
    """From 0 for the last candidate to `most` for the first (Bruch, Gai and Ingber 2023).

    A ranking that ran out of matches has the other documents behind it, which score 0.
    """
    if not scores:
        return []
    low = scores[-1] if len(scores) == depth else min(scores[-1], 0)
    span = scores[0] - low
    return [most * (score - low) / span if span else most for score in scores]
