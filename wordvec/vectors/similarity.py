"""Comparing given keys with each other."""

import logging
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordvec.base.keys import Key
from wordvec.errors import BadValue
from wordvec.search import cosine
from wordvec.search.cosine import Floats
from wordvec.vectors.store import Store, is_key, key_list

logger = logging.getLogger(__name__)


class _NoWords(BadValue, ZeroDivisionError):
    """gensim's n_similarity raises the latter, and scripts catch it."""


class Similarity(Store):
    def _vector_of(self, term: Any, norm: bool) -> Floats:
        """A key's vector, or a vector as it was given."""
        return self.get_vector(term, norm) if is_key(term) else self._as_numbers(term, 1)

    def get_mean_vector(
        self,
        keys: Iterable[Any],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Floats:
        """The weighted mean for some keys or vectors; zeros if no key is known.

        `pre_normalize` scales each key's vector to length 1, and `post_normalize` the result.
        """
        terms = key_list("keys", keys)
        if not terms:
            raise BadValue("cannot take the mean of no keys; give at least one")
        factors = np.ones(len(terms)) if weights is None else np.asarray(weights, np.float64)
        if factors.shape != (len(terms),) or not np.isfinite(factors).all():
            raise BadValue(f"weights must be {len(terms):,} finite numbers, one for each key")
        used = [
            place
            for place, term in enumerate(terms)
            if not (ignore_missing and is_key(term) and term not in self)
        ]
        mean = np.zeros(self.vector_size, np.promote_types(self.vectors.dtype, np.float32))
        if total := np.abs(factors[used]).sum():
            rows = [self._vector_of(terms[place], pre_normalize) for place in used]
            mean[:] = factors[used] @ np.array(rows) / total
        return cosine.unit(mean) if post_normalize else mean

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> Floats:
        """The cosine of one vector with each row of a matrix."""
        rows = cosine.widened(vectors_all)
        return cosine.cosines(rows, cosine.row_norms(rows), cosine.unit(vector_1))

    def similarity(self, w1: Key, w2: Key) -> float:
        """The cosine between two keys: a float that, as gensim's, has NumPy's methods."""
        return np.float64(self.get_vector(w1, True) @ self.get_vector(w2, True))

    def distance(self, w1: Key, w2: Key) -> float:
        """One minus the cosine between two keys."""
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Iterable[Key], ws2: Iterable[Key]) -> float:
        """The cosine between the means of two lists of keys. Unknown keys are left out."""
        sides = key_list("ws1", ws1), key_list("ws2", ws2)
        if not all(sides):
            raise _NoWords("one of the two lists is empty; give at least one key in each")
        first, second = (self.get_mean_vector(side, None, False, True) for side in sides)
        return np.float64(first @ second)

    def distances(self, word_or_vector: Any, other_words: Iterable[Key] = ()) -> Floats:
        """The cosine distance to each of `other_words` or, without them, to every key."""
        query = cosine.unit(self._vector_of(word_or_vector, False))
        if others := key_list("other_words", () if other_words is None else other_words):
            return 1 - self.cosine_similarities(query, self[others])
        return 1 - cosine.cosines(self.vectors, self.norms, query)

    def most_similar_to_given(self, key1: Key, keys_list: Iterable[Key]) -> Any:
        """The one of `keys_list` that is nearest to `key1`."""
        if not (keys := key_list("keys_list", keys_list)):
            raise BadValue("keys_list is empty; give at least one key to choose from")
        return keys[int(self.distances(key1, keys).argmin())]

    def closer_than(self, key1: Key, key2: Key) -> list[Any]:
        """The keys that are nearer to `key1` than `key2` is."""
        distances, own = self.distances(key1), self.get_index(key1)
        rows = np.flatnonzero(distances < distances[self.get_index(key2)])
        return [self._keys[row] for row in rows.tolist() if row != own]

    def rank(self, key1: Key, key2: Key) -> int:
        """The place of `key2` among the neighbours of `key1`, from 1."""
        return len(self.closer_than(key1, key2)) + 1

    def rank_by_centrality(
        self, words: Iterable[Key], use_norm: bool = True
    ) -> list[tuple[float, Any]]:
        """(score, key) for each known key, from the nearest to their mean to the furthest."""
        given = key_list("words", words)
        known = [word for word in given if word in self]
        if not known:
            raise BadValue(f"none of {given[:10]!r} is in the vocabulary; give known keys")
        if len(known) < len(given):
            logger.warning("ignoring unknown keys %r", [w for w in given if w not in self])
        rows = cosine.unit(self[known]) if use_norm else cosine.widened(self[known])
        scores = (rows @ cosine.unit(rows.mean(axis=0))).tolist()
        ranked = zip(scores, known, strict=True)
        return sorted(ranked, key=lambda pair: (pair[0], str(pair[1])), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Any:
        """The key that is furthest from the mean of them all. Unknown keys are left out."""
        return self.rank_by_centrality(words)[-1][1]
