"""The nearest neighbours of keys, vectors and analogies."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordvec.base import checks, cosine
from wordvec.base.keys import Key, is_key, key_list
from wordvec.base.progress import progress_bar
from wordvec.errors import BadValue
from wordvec.vectors.lookup import Keyed, Term, checked_vectors, mean_vector, vector_of
from wordvec.vectors.queries.comparing import similarity
from wordvec.vectors.queries.index import VectorIndex
from wordvec.vectors.queries.indexers import Indexer
from wordvec.vectors.queries.ranking import Neighbours, Search, query_blocks

Terms = Term | Iterable[Term | tuple[Term, float]] | None  # one term or several, perhaps weighted

_COSMUL_EPSILON = 1e-6  # gensim's; Levy and Goldberg's is 1e-3


def most_similar(
    wv: Keyed,
    /,
    positive: Terms = None,
    negative: Terms = None,
    topn: int | None = 10,
    clip_start: int = 0,
    clip_end: int | None = None,
    restrict_vocab: int | None = None,
    indexer: Indexer | None = None,
    *,
    candidates: Iterable[Key] | None = None,
) -> Any:
    """The `topn` (key, cosine) nearest to the positive terms less the negative ones.

    A term is a key, a vector, or either paired with a weight; its key is never an answer.
    Only the first `restrict_vocab` rows, or the known keys among `candidates`, are searched.
    With `topn=None` the result is an array of every searched row's cosine.

    Parameters
    ----------
    positive, negative : key, vector or list of them, optional
        The terms to add and to subtract.
    clip_start, clip_end : int, default 0 and None
        Search only this range of rows.
    indexer : VectorIndex or gensim's AnnoyIndexer, optional
        Search approximately; see `build_index`. A search of only some rows stays exact. With
        gensim's indexers, as in gensim, the terms' own keys are among the answers.

    Examples
    --------
    >>> from wordvec import KeyedVectors
    >>> wv = KeyedVectors.from_arrays(["cat", "dog", "car"], [[1, 0], [1, 0.1], [0, 1]])
    >>> [(key, round(cosine, 3)) for key, cosine in wv.most_similar("cat")]
    [('dog', 0.995), ('car', 0.0)]
    """
    search = Search(wv, restrict_vocab, candidates, clip_start, clip_end, indexer)
    plus, minus = _sides(wv, positive, negative)
    pairs = [_weighted(term, 1) for term in plus] + [_weighted(term, -1) for term in minus]
    if not pairs:
        raise BadValue("there is nothing to search for; give positive= or negative=")
    terms, weights = map(list, zip(*pairs, strict=True))
    query = cosine.unit(mean_vector(wv, terms, weights, True, False))
    if search.indexer is None or topn is None or checks.integer("topn", topn, -(2**63)) < 1:
        return search.top(search.cosines(query), topn, terms)
    # With one of gensim's indexers the result is gensim's, which has the terms' own keys.
    own = search.own_rows(terms) if isinstance(search.indexer, VectorIndex) else ()
    return search.named(*search.nearest(query[None], topn, [own])[0])


def most_similar_cosmul(
    wv: Keyed,
    /,
    positive: Terms = None,
    negative: Terms = None,
    topn: int | None = 10,
    restrict_vocab: int | None = None,
    *,
    candidates: Iterable[Key] | None = None,
) -> Any:
    """As most_similar, by 3CosMul: cosines, moved to [0, 1], multiply and divide.

    Parameters
    ----------
    positive, negative : key, vector or list of them, optional
        The terms to multiply and to divide by.
    """
    search = Search(wv, restrict_vocab, candidates)
    plus, minus = _sides(wv, positive, negative)
    if not plus:
        raise BadValue("there is nothing to search for; give positive=")

    def product(terms: list[Any]) -> Any:
        queries = [vector_of(wv, term, True) for term in terms]
        return np.prod([(1 + search.cosines(q)) / 2 for q in queries], 0)

    return search.top(product(plus) / (product(minus) + _COSMUL_EPSILON), topn, plus + minus)


def similar_by_key(
    wv: Keyed, /, key: Key, topn: int | None = 10, restrict_vocab: int | None = None
) -> Any:
    """most_similar for one key."""
    return most_similar(wv, [key], topn=topn, restrict_vocab=restrict_vocab)


def similar_by_word(
    wv: Keyed, /, word: Key, topn: int | None = 10, restrict_vocab: int | None = None
) -> Any:
    """most_similar for one word.

    Parameters
    ----------
    word : str or int
        The key.
    """
    return similar_by_key(wv, word, topn, restrict_vocab)


def similar_by_vector(
    wv: Keyed, /, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
) -> Any:
    """most_similar for one vector.

    Parameters
    ----------
    vector : array of shape (vector_size,)
        The query.
    """
    query = checked_vectors(vector, wv.storage.size, 1)
    return most_similar(wv, [query], topn=topn, restrict_vocab=restrict_vocab)


def most_similar_batch(
    wv: Keyed,
    /,
    queries: Iterable[Term],
    topn: int = 10,
    *,
    restrict_vocab: int | None = None,
    candidates: Iterable[Key] | None = None,
    indexer: Indexer | None = None,
    progress: bool = False,
) -> list[Neighbours]:
    """most_similar for each of many keys or vectors, by matrix products in bounded memory.

    Parameters
    ----------
    queries : list of keys or vectors
        Each gets its own list of (key, cosine).
    topn : int, default 10
        How many to give for each.
    """
    search = Search(wv, restrict_vocab, candidates, indexer=indexer)
    terms, count = key_list("queries", queries), checks.integer("topn", topn, 0)
    results: list[Neighbours] = []
    with progress_bar(progress, "Searching", len(terms), "queries") as bar:
        for block in query_blocks([count + 1] * len(terms)):
            units = cosine.unit([vector_of(wv, terms[place]) for place in block])
            own = [search.own_rows([terms[place]]) for place in block]
            results += [search.named(*found) for found in search.nearest(units, count, own)]
            bar.update(len(units))
    return results


def relative_cosine_similarity(wv: Keyed, /, wa: Key, wb: Key, topn: int = 10) -> float:
    """The cosine of two keys, over the sum of the first's cosines with its nearest keys.

    Parameters
    ----------
    wa, wb : str or int
        The keys.
    topn : int, default 10
        How many of the nearest keys to sum over.
    """
    total = sum(score for _, score in similar_by_key(wv, wa, checks.integer("topn", topn)))
    if not total:
        raise BadValue(f"no key is similar to {wa!r}", "use similarity()")
    return float(similarity(wv, wa, wb)) / total


def _sides(wv: Keyed, positive: Terms, negative: Terms) -> tuple[list[Any], list[Any]]:
    """most_similar("king", 5) would subtract the word in row 5."""
    named = positive is not None and not isinstance(positive, Integral)
    if named and isinstance(negative, Integral) and not wv.vocabulary.has_ids():
        raise BadValue(
            f"the second argument is negative=; give topn={negative} for that many answers, "
            f"or negative=[{negative}] to subtract that row"
        )
    return _terms(positive), _terms(negative)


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
