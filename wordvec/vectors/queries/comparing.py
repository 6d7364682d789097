"""Means, cosines and distances of the keys that a user names."""

import logging
from collections.abc import Iterable
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordvec.base import cosine
from wordvec.base.cosine import Floats
from wordvec.base.keys import Key, key_list
from wordvec.errors import BadValue
from wordvec.vectors.lookup import (
    Keyed,
    Term,
    matrix_of,
    mean_vector,
    named_keys,
    vector_of,
    vectors_of,
)
from wordvec.vectors.unknown import NoWords
from wordvec.vectors.wmd.distance import word_movers_distance

logger = logging.getLogger(__name__)


def get_mean_vector(
    wv: Keyed,
    /,
    keys: Iterable[Term],
    weights: ArrayLike | None = None,
    pre_normalize: bool = True,
    post_normalize: bool = False,
    ignore_missing: bool = True,
) -> Floats:
    """The weighted mean for some keys or vectors; zeros if no key is known.

    Parameters
    ----------
    keys : list of keys or vectors
        What to average.
    weights : list of float, optional
        One for each; by default equal.
    pre_normalize : bool, default True
        Scale each key's vector to length 1 first.
    post_normalize : bool, default False
        Scale the mean to length 1.
    ignore_missing : bool, default True
        Skip unknown keys, rather than raise KeyError.
    """
    terms = key_list("keys", keys)
    mean = mean_vector(wv, terms, weights, pre_normalize, ignore_missing)
    return cosine.unit(mean) if post_normalize else mean


def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> Floats:
    """The cosine of one vector with each row of a matrix.

    Parameters
    ----------
    vector_1 : array of shape (size,)
        The vector.
    vectors_all : array of shape (rows, size)
        The matrix.
    """
    return cosine.cosines(cosine.widened(vectors_all), cosine.unit(vector_1))


def similarity(wv: Keyed, /, w1: Key, w2: Key) -> float:
    """The cosine between two keys: a float that, as gensim's, has NumPy's methods."""
    return np.float64(wv.get_vector(w1, True) @ wv.get_vector(w2, True))


def distance(wv: Keyed, /, w1: Key, w2: Key) -> float:
    """One minus the cosine between two keys."""
    return 1 - similarity(wv, w1, w2)


def n_similarity(wv: Keyed, /, ws1: Iterable[Key], ws2: Iterable[Key]) -> float:
    """The cosine between the means of two lists of keys. Unknown keys are left out.

    Parameters
    ----------
    ws1, ws2 : list of keys
        The two lists.
    """
    sides = key_list("ws1", ws1), key_list("ws2", ws2)
    if not all(sides):
        raise NoWords("one of the two lists is empty; give at least one key in each")
    first, second = (get_mean_vector(wv, side, None, False, True) for side in sides)
    return np.float64(first @ second)


def wmdistance(
    wv: Keyed, /, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True
) -> float:
    """Word mover's distance: the least cost of moving one document's words onto another's.

    It needs the `wmd` extra. To search many documents, use `DocumentIndex`.

    Parameters
    ----------
    document1, document2 : list of tokens
        Tokens without a vector are dropped. If a side has none left, the distance is inf.
    norm : bool, default True
        Scale the vectors to length 1. A move costs the Euclidean distance between two of them.
    """
    return word_movers_distance(partial(vectors_of, wv), document1, document2, norm)


def distances(wv: Keyed, /, word_or_vector: Term, other_words: Iterable[Key] = ()) -> Floats:
    """The cosine distance to each of `other_words` or, without them, to every key.

    Parameters
    ----------
    word_or_vector : key or vector
        Where to measure from.
    other_words : list of keys, optional
        Where to measure to.
    """
    query = cosine.unit(vector_of(wv, word_or_vector))
    if others := key_list("other_words", () if other_words is None else other_words):
        return 1 - cosine_similarities(query, matrix_of(wv, others))
    return 1 - wv.storage.cosines(query, slice(len(wv.vocabulary)))


def most_similar_to_given(wv: Keyed, /, key1: Key, keys_list: Iterable[Key]) -> Any:
    """The one of `keys_list` that is nearest to `key1`.

    Parameters
    ----------
    key1 : str or int
        The query.
    keys_list : list of keys
        The choices.
    """
    if not (keys := key_list("keys_list", keys_list)):
        raise BadValue("keys_list is empty; give at least one key to choose from")
    return keys[int(distances(wv, key1, keys).argmin())]


def closer_than(wv: Keyed, /, key1: Key, key2: Key) -> list[Any]:
    """The keys that are nearer to `key1` than `key2` is."""
    own, other = wv.vocabulary.find(key1), wv.vocabulary.find(key2)
    apart = distances(wv, key1)
    bound = distance(wv, key1, key2) if other is None else apart[other]
    rows = np.flatnonzero(apart < bound).tolist()
    return [wv.vocabulary[row] for row in rows if row != own]


def words_closer_than(wv: Keyed, /, word1: Key, word2: Key) -> list[Any]:
    """`closer_than`, by its older name.

    Parameters
    ----------
    word1, word2 : str or int
        The result has the keys that are nearer to the first than the second is.
    """
    return closer_than(wv, word1, word2)


def rank(wv: Keyed, /, key1: Key, key2: Key) -> int:
    """The place of `key2` among the neighbours of `key1`, from 1."""
    return len(closer_than(wv, key1, key2)) + 1


def rank_by_centrality(
    wv: Keyed, /, words: Iterable[Key], use_norm: bool = True
) -> list[tuple[float, Any]]:
    """(score, key) for each known key, from the nearest to their mean to the furthest.

    Parameters
    ----------
    words : list of keys
        What to rank.
    use_norm : bool, default True
        Scale the vectors to length 1 first.
    """
    given = key_list("words", words)
    found, matrix = vectors_of(wv, named_keys(wv, given))
    if not found.any():
        raise BadValue(f"none of {given[:10]!r} is in the vocabulary; give known keys")
    if not found.all():
        logger.warning("ignoring unknown keys %r", list(compress(given, ~found)))
    rows = cosine.unit(matrix) if use_norm else cosine.widened(matrix)
    scores = (rows @ cosine.unit((rows / len(rows)).sum(axis=0))).tolist()
    ranked = zip(scores, compress(given, found), strict=True)
    return sorted(ranked, key=lambda pair: (pair[0], str(pair[1])), reverse=True)


def doesnt_match(wv: Keyed, /, words: Iterable[Key]) -> Any:
    """The key that is furthest from the mean of them all. Unknown keys are left out.

    Parameters
    ----------
    words : list of keys
        The choices.
    """
    return rank_by_centrality(wv, words)[-1][1]
