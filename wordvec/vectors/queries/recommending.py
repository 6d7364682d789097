"""Recommending items: the nearest to the weighted mean of a history's unit vectors."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import compress
from numbers import Real
from typing import Any

import numpy as np

from wordvec.base import checks, cosine
from wordvec.base.cosine import Floats
from wordvec.base.histories import is_list, item_lists
from wordvec.base.keys import Key
from wordvec.base.progress import progress_bar
from wordvec.errors import BadType, BadValue
from wordvec.vectors.lookup import Keyed, vectors_of
from wordvec.vectors.queries.indexers import Indexer
from wordvec.vectors.queries.ranking import BestRows, Search, query_blocks

NO_ROW = -1


def recommend(
    wv: Keyed,
    /,
    histories: Iterable[Any],
    topn: int = 10,
    *,
    candidates: Iterable[Key] | None = None,
    exclude: Iterable[Any] | None = None,
    weights: Iterable[Any] | None = None,
    indexer: Indexer | None = None,
    as_arrays: bool = False,
    progress: bool = False,
) -> Any:
    """The items nearest to the mean of a history's unit vectors, but for those in it.

    These are similar items; for what comes next, call `Word2Vec.recommend`. Unknown items are
    skipped. An integer is always an id, never a row number; 7 and "7" are the same item, unless
    the vectors have both.

    Parameters
    ----------
    histories : list of keys, or list of such lists
        One history or many, as lists, arrays or a pandas column.
    topn : int, default 10
        How many items to give for each.
    exclude : list of keys, or list of such lists, optional
        Further items to leave out: of all the answers, or of each history's.
    weights : list of float, or list of such lists, optional
        One for each item of `histories`; by default equal. A negative one steers away.
    as_arrays : bool, default False
        Give (rows, scores): two arrays of `topn` columns, or as many as there are keys. Where
        answers run out, the row is -1 and the score NaN.

    Returns
    -------
    list of (key, cosine), or a list of those
        Best first. A history without a known item gives an empty list.

    Examples
    --------
    >>> from wordvec import KeyedVectors
    >>> wv = KeyedVectors.from_arrays(["cat", "dog", "car"], [[1, 0], [1, 0.1], [0, 1]])
    >>> [[key for key, _ in found] for found in wv.recommend([["cat", "yak"], []])]
    [['dog', 'car'], []]
    """
    request = Request(histories, weights, exclude)
    if isinstance(candidates, Iterator):
        candidates = list(candidates)

    def answer() -> Any:
        count = min(checks.integer("topn", topn, 0), len(wv.vocabulary))
        search = Search(wv, None, candidates, indexer=indexer)
        shared, skipped = request.left_out(wv)
        search.leave_out(shared)
        found = _best(search, request.lists, request.weights, skipped, count, progress)
        return request.answer(wv, found, count, as_arrays)

    return wv.vocabulary.lock.read(answer)


class Request:
    """Checked histories, with their weights and exclusions, and the form of their answer."""

    def __init__(
        self, histories: Iterable[Any], weights: Iterable[Any] | None, exclude: Iterable[Any] | None
    ) -> None:
        self.lists, self._many = item_lists("histories", histories)
        self.weights = _weights(weights, self.lists, self._many)
        self._shared, self._each = _exclusions(exclude, len(self.lists))

    def left_out(self, wv: Keyed) -> tuple[set[int], list[set[int]]]:
        """The rows that no answer may hold, and those that each history's may not."""
        own = zip(self.lists, self._each, strict=True)
        return _rows(wv, self._shared), [_rows(wv, items + more) for items, more in own]

    def answer(self, wv: Keyed, found: list[BestRows], count: int, as_arrays: bool) -> Any:
        """Each history's best rows as (key, score) pairs, or as arrays of `count` columns."""
        if not as_arrays:
            key = wv.vocabulary.__getitem__
            named = [list(zip(map(key, best), values, strict=True)) for best, values in found]
            return named if self._many else named[0]
        rows = np.full((len(found), count), NO_ROW, np.intp)
        scores = np.full(rows.shape, np.nan, np.float32)
        for at, (best, values) in enumerate(found):
            rows[at, : len(best)], scores[at, : len(best)] = best, values
        return (rows, scores) if self._many else (rows[0], scores[0])


def _best(
    search: Search,
    lists: list[list[Key]],
    factors: list[Floats],
    skipped: list[set[int]],
    count: int,
    progress: bool,
) -> list[BestRows]:
    found: list[BestRows] = [([], []) for _ in lists]
    with progress_bar(progress, "Recommending", len(lists), "histories") as bar:
        for block in query_blocks([count + len(rows) for rows in skipped]):
            units = cosine.unit([_direction(search.wv, lists[at], factors[at]) for at in block])
            usable = np.asarray(units.any(axis=1))
            if asked := list(compress(block, usable)):
                answers = search.nearest(units[usable], count, [skipped[at] for at in asked])
                for at, answer in zip(asked, answers, strict=True):
                    found[at] = answer
            bar.update(len(block))
    return found


def _rows(wv: Keyed, items: list[Key]) -> set[int]:
    return {row for row in map(wv.vocabulary.match, items) if row is not None}


def _direction(wv: Keyed, items: list[Key], weights: Floats) -> Floats:
    known, vectors = vectors_of(wv, items)
    weights = weights[known] / (np.abs(weights[known]).max(initial=0) or 1)
    return (weights @ cosine.unit(vectors)).astype(np.promote_types(vectors.dtype, np.float32))


def _weights(weights: Iterable[Any] | None, lists: list[list[Key]], many: bool) -> list[Floats]:
    if weights is None:
        return [np.ones(len(items)) for items in lists]
    if isinstance(weights, Mapping) or not is_list(weights):
        raise BadType(
            f"weights must be a list, not {type(weights).__name__}",
            "give a number for each item of a history, in its order",
        )
    given = list(weights) if many else [weights]
    if len(given) != len(lists):
        raise BadValue(
            f"there are {len(lists):,} histories but {len(given):,} weights",
            "give a list of weights for each history",
        )
    checked: list[Floats] = []
    for at, (numbers, items) in enumerate(zip(given, lists, strict=True)):
        numbers = list(numbers) if is_list(numbers) else None
        if numbers is None or len(numbers) != len(items) or not all(map(_is_finite, numbers)):
            raise BadValue(
                f"the weights of history {at} must be {len(items):,} finite numbers",
                "give one for each of its items",
            )
        checked.append(np.array(numbers, np.float64))
    return checked


def _is_finite(number: Any) -> bool:
    return isinstance(number, Real) and bool(np.isfinite(float(number)))


def _exclusions(exclude: Iterable[Any] | None, histories: int) -> tuple[list[Key], list[list[Key]]]:
    """The items left out of all answers, and of each history's."""
    lists, many = item_lists("exclude", [] if exclude is None else exclude)
    if not many:
        return lists[0], [[]] * histories
    if len(lists) != histories:
        raise BadValue(
            f"there are {histories:,} histories but {len(lists):,} lists in exclude",
            "give one list of items for all, or one for each",
        )
    return [], lists
