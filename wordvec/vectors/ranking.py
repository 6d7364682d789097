"""Searching the vocabulary for neighbours."""

from collections.abc import Iterable
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordvec.base import checks
from wordvec.base.keys import Key
from wordvec.base.progress import progress_bar
from wordvec.errors import BadValue
from wordvec.search import cosine, neighbours
from wordvec.search.cosine import Floats
from wordvec.search.neighbours import Rows
from wordvec.vectors.similarity import Similarity
from wordvec.vectors.store import is_key, key_list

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


class Ranking(Similarity):
    def _searched(
        self,
        restrict_vocab: int | None,
        candidates: Iterable[Key] | None,
        start: int = 0,
        stop: int | None = None,
    ) -> slice | Rows:
        """The rows that a search covers, ascending. As in gensim, a bound of 0 is no bound."""
        if restrict_vocab:
            start, stop = 0, checks.integer("restrict_vocab", restrict_vocab)
        start = checks.integer("clip_start", start, 0)
        stop = min(checks.integer("clip_end", stop), len(self)) if stop else len(self)
        if candidates is None:
            return slice(start, stop)
        given = key_list("candidates", candidates)
        rows = np.array(sorted(self._known_rows("candidates", given)), np.intp)
        if given and not len(rows):
            raise BadValue(
                f"none of the {len(given):,} candidates, such as {given[0]!r}, is in the "
                "vocabulary; check their spelling and type"
            )
        return rows[(rows >= start) & (rows < stop)]

    def _cosines(self, query: Floats, searched: slice | Rows) -> Floats:
        if isinstance(searched, slice):
            rows = self.vectors[searched]
            # A search of the first few rows need not read all of a large mapped file.
            few = self._norms is None and len(rows) * 4 < len(self)
            norms = cosine.row_norms(rows) if few else self.norms[searched]
            return cosine.cosines(rows, norms, query)
        scores = np.empty(len(searched), np.promote_types(self.vectors.dtype, np.float32))
        for block in cosine.row_blocks(len(searched), self.vector_size):
            rows = self.vectors[searched[block]]
            scores[block] = cosine.cosines(rows, cosine.row_norms(rows), query)
        return scores

    def _top(
        self, scores: Floats, searched: slice | Rows, topn: int | None, terms: list[Any]
    ) -> Any:
        if topn is None:
            return scores
        count = checks.integer("topn", topn, -(2**63))
        if count < 1:
            return []
        own = {self.get_index(term) for term in terms if is_key(term)}
        places = neighbours.best(scores, count + len(own))
        rows = places + searched.start if isinstance(searched, slice) else searched[places]
        found = zip(rows.tolist(), scores[places].tolist(), strict=True)
        return [(self._keys[row], score) for row, score in found if row not in own][:count]

    def _check_not_topn(self, positive: Any, negative: Any) -> None:
        """most_similar("king", 5) would subtract the word in row 5."""
        if not isinstance(negative, Integral) or self._keys_are_ids():
            return
        if positive is not None and not isinstance(positive, Integral):
            raise BadValue(
                f"the second argument is negative=; give topn={negative} for that many answers, "
                f"or negative=[{negative}] to subtract that row"
            )

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        *,
        candidates: Iterable[Key] | None = None,
    ) -> Any:
        """The `topn` (key, cosine) nearest to the positive terms less the negative ones.

        A term is a key, a vector, or either paired with a weight; its key is never an answer.
        Only the first `restrict_vocab` rows, or the known keys among `candidates`, are searched.
        With `topn=None` the result is an array of every searched row's cosine.
        """
        self._check_not_topn(positive, negative)
        pairs = [_weighted(term, 1) for term in _terms(positive)]
        pairs += [_weighted(term, -1) for term in _terms(negative)]
        if not pairs:
            raise BadValue("there is nothing to search for; give positive= or negative=")
        terms, weights = map(list, zip(*pairs, strict=True))
        query = self.get_mean_vector(terms, weights, post_normalize=True, ignore_missing=False)
        searched = self._searched(restrict_vocab, candidates, clip_start, clip_end)
        return self._top(self._cosines(query, searched), searched, topn, terms)

    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
        *,
        candidates: Iterable[Key] | None = None,
    ) -> Any:
        """As most_similar, by 3CosMul: cosines, moved to [0, 1], multiply and divide."""
        self._check_not_topn(positive, negative)
        plus, minus = _terms(positive), _terms(negative)
        if not plus:
            raise BadValue("there is nothing to search for; give positive=")
        searched = self._searched(restrict_vocab, candidates)

        def product(terms: list[Any]) -> Any:
            queries = [self._vector_of(term, True) for term in terms]
            return np.prod([(1 + self._cosines(query, searched)) / 2 for query in queries], axis=0)

        scores = product(plus) / (product(minus) + _COSMUL_EPSILON)
        return self._top(scores, searched, topn, plus + minus)

    def similar_by_key(
        self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """most_similar for one key."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(
        self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """most_similar for one word."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """most_similar for one vector."""
        query = self._as_numbers(vector, 1)
        return self.most_similar([query], topn=topn, restrict_vocab=restrict_vocab)

    def most_similar_batch(
        self,
        queries: Iterable[Any],
        topn: int = 10,
        *,
        restrict_vocab: int | None = None,
        candidates: Iterable[Key] | None = None,
        progress: bool = False,
    ) -> list[Neighbours]:
        """most_similar for each of many keys or vectors, by matrix products in bounded memory."""
        terms, count = key_list("queries", queries), checks.integer("topn", topn, 0)
        own = [self.get_index(term) if is_key(term) else None for term in terms]
        searched = self._searched(restrict_vocab, candidates)
        among = np.arange(searched.stop) if isinstance(searched, slice) else searched
        results: list[Neighbours] = []
        step = max(1, min(_QUERIES_AT_ONCE, cosine.BLOCK_CELLS // (8 * (count + 1))))
        with progress_bar(progress, "Searching", len(terms), "queries") as bar:
            for start in range(0, len(terms), step):
                block = slice(start, start + step)
                units = cosine.unit([self._vector_of(term, False) for term in terms[block]])
                rows, scores = neighbours.nearest(self.vectors, self.norms, units, count + 1, among)
                for skipped, *found in zip(own[block], rows.tolist(), scores.tolist(), strict=True):
                    others = (pair for pair in zip(*found, strict=True) if pair[0] != skipped)
                    results.append([(self._keys[r], score) for r, score in islice(others, count)])
                bar.update(len(units))
        return results
