"""Searching the vocabulary for neighbours."""

from collections.abc import Iterable
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np

from wordvec.base import checks
from wordvec.base.keys import Key, is_key, key_list
from wordvec.base.progress import progress_bar
from wordvec.errors import BadValue
from wordvec.search import cosine, neighbours
from wordvec.search.cosine import Floats
from wordvec.vectors.lookup import Keyed, mean_vector, vector_of

Neighbours = list[tuple[Any, float]]

_QUERIES_AT_ONCE = 512
_COSMUL_EPSILON = 1e-6  # gensim's; Levy and Goldberg's is 1e-3


def _terms(side: Any) -> list[Any]:
    """`positive` or `negative` as a list: it may be nothing, one key or one vector."""
    if side is None:
        return []
    single = not isinstance(side, Iterable) or is_key(side)
    if isinstance(side, np.ndarray) and side.ndim == 1 and side.dtype.kind == "f":
        single = True
    return [side] if single else key_list("positive and negative", side)


def _weighted(term: Any, weight: float) -> tuple[Any, float]:
    """A term may bring its own weight, as (key or vector, weight)."""
    if isinstance(term, tuple | list) and len(term) == 2:
        first, second = term
        if isinstance(second, Real) and (is_key(first) or isinstance(first, Iterable)):
            return first, float(second)
    return term, weight


class Search:
    """The rows that a query covers, ascending. As in gensim, a bound of 0 is no bound."""

    def __init__(
        self,
        wv: Keyed,
        restrict_vocab: int | None,
        candidates: Iterable[Key] | None,
        start: int = 0,
        stop: int | None = None,
    ) -> None:
        if restrict_vocab:
            start, stop = 0, checks.integer("restrict_vocab", restrict_vocab)
        start, length = checks.integer("clip_start", start, 0), len(wv.vocabulary)
        stop = min(checks.integer("clip_end", stop), length) if stop else length
        self.wv = wv
        self.among: slice | neighbours.Indices = slice(start, stop)
        if candidates is not None:
            given = key_list("candidates", candidates)
            rows = np.unique([row for row in map(wv.vocabulary.find, given) if row is not None])
            if given and not len(rows):
                raise BadValue(
                    f"none of the {len(given):,} candidates, such as {given[0]!r}, is in the "
                    "vocabulary; check their spelling and type"
                )
            self.among = rows[(rows >= start) & (rows < stop)].astype(np.intp)

    def by_sum(self, positive: Any, negative: Any, topn: int | None) -> Any:
        plus, minus = self._sides(positive, negative)
        pairs = [_weighted(term, 1) for term in plus] + [_weighted(term, -1) for term in minus]
        if not pairs:
            raise BadValue("there is nothing to search for; give positive= or negative=")
        terms, weights = map(list, zip(*pairs, strict=True))
        query = cosine.unit(mean_vector(self.wv, terms, weights, True, False))
        return self._top(self.wv.storage.cosines(query, self.among), topn, terms)

    def by_product(self, positive: Any, negative: Any, topn: int | None) -> Any:
        plus, minus = self._sides(positive, negative)
        if not plus:
            raise BadValue("there is nothing to search for; give positive=")

        def product(terms: list[Any]) -> Any:
            queries = [vector_of(self.wv, term, True) for term in terms]
            return np.prod([(1 + self.wv.storage.cosines(q, self.among)) / 2 for q in queries], 0)

        return self._top(product(plus) / (product(minus) + _COSMUL_EPSILON), topn, plus + minus)

    def batch(self, queries: Iterable[Any], topn: int, progress: bool) -> list[Neighbours]:
        terms, count = key_list("queries", queries), checks.integer("topn", topn, 0)
        wv, keys = self.wv, self.wv.vocabulary
        among = np.arange(self.among.stop) if isinstance(self.among, slice) else self.among
        results: list[Neighbours] = []
        step = max(1, min(_QUERIES_AT_ONCE, cosine.BLOCK_CELLS // (8 * (count + 1))))
        with progress_bar(progress, "Searching", len(terms), "queries") as bar:
            for start in range(0, len(terms), step):
                block = terms[start : start + step]
                units = cosine.unit([vector_of(wv, term) for term in block])
                rows, scores = wv.storage.nearest(units, count + 1, among)
                own = map(keys.find, block)
                for skipped, *found in zip(own, rows.tolist(), scores.tolist(), strict=True):
                    others = (pair for pair in zip(*found, strict=True) if pair[0] != skipped)
                    results.append([(keys[row], score) for row, score in islice(others, count)])
                bar.update(len(units))
        return results

    def _sides(self, positive: Any, negative: Any) -> tuple[list[Any], list[Any]]:
        """most_similar("king", 5) would subtract the word in row 5."""
        named = positive is not None and not isinstance(positive, Integral)
        if named and isinstance(negative, Integral) and not self.wv.vocabulary.has_ids():
            raise BadValue(
                f"the second argument is negative=; give topn={negative} for that many answers, "
                f"or negative=[{negative}] to subtract that row"
            )
        return _terms(positive), _terms(negative)

    def _top(self, scores: Floats, topn: int | None, terms: list[Any]) -> Any:
        if topn is None:
            return scores
        count, keys = checks.integer("topn", topn, -(2**63)), self.wv.vocabulary
        if count < 1:
            return []
        own = set(map(keys.find, terms))
        places = neighbours.best(scores, count + len(own))
        rows = places + self.among.start if isinstance(self.among, slice) else self.among[places]
        found = zip(rows.tolist(), scores[places].tolist(), strict=True)
        return [(keys[row], score) for row, score in found if row not in own][:count]
