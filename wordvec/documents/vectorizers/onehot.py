"""Tokens as unit vectors."""

import numpy as np
from numpy.typing import NDArray

from wordvec.base.docstrings import parameters_from
from wordvec.documents.vectorizers import matrix
from wordvec.documents.vectorizers.tally import Tally
from wordvec.documents.vectorizers.terms import Terms
from wordvec.documents.vectorizers.vectorizer import BagOfWords, Vectorizer
from wordvec.text.terms import STOP_WORD, Rule, Text


@parameters_from(BagOfWords)
class OneHot(Vectorizer):
    """Encode tokens: a row for each, in the text's order, with a 1 in its term's column.

    An unknown token gives a row of zeros, and so does a document with no token: a list of words
    gives one row a word. N-grams come by their first word, and then by length. For one row a
    document, use ``BagOfWords(binary=True)``.

    Examples
    --------
    >>> OneHot().fit(["a b c"]).transform(["c", "z", "a"]).toarray().tolist()
    [[0, 0, 1], [0, 0, 0], [1, 0, 0]]
    """

    __module__ = "wordvec"
    _KIND = "one-hot"

    def _matrix(self, text: Text, tally: Tally) -> matrix.Csr:
        terms = tally.terms
        end = len(terms.words) + 1  # past every word's number, and the unknown words'
        lookup = np.append(terms.lookup(text), np.int32(end))

        def rows(ids: NDArray[np.uint32]) -> matrix.Bags:
            words = lookup[np.minimum(ids, len(lookup) - 1)]
            words = words[words != STOP_WORD]
            columns = _columns(words, words == end, terms, text.rule)
            known = columns >= 0
            offsets = np.append(0, np.cumsum(known))
            return matrix.Bags(offsets, columns[known], np.ones(offsets[-1]), np.diff(offsets))

        return matrix.stack((rows(ids) for ids, _ in text.batches()), text, terms, self._dtype())


def _columns(
    words: NDArray[np.int32], is_end: NDArray[np.bool_], terms: Terms, rule: Rule
) -> NDArray[np.int32]:
    """Each row's column, or -1: by the n-gram's first word, then by its length."""
    ends = np.flatnonzero(is_end)
    lengths = np.diff(ends, prepend=-1) - 1
    room = np.repeat(ends, lengths + 1) - np.arange(len(words))  # words left in the document
    sizes = np.arange(rule.shortest, rule.longest + 1)
    columns = np.full((len(words), len(sizes)), -1, np.int32)
    for place, size in enumerate(sizes.tolist()):
        found = terms.index.find(words, size)
        columns[: len(found), place] = found
    is_row = room[:, None] >= sizes
    is_row[ends[lengths < rule.shortest], 0] = True
    return columns[is_row]
