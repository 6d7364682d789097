"""Adding a corpus's words to a model's vocabulary."""

import numpy as np
from numpy.typing import NDArray

from wordvec.base.keys import Key
from wordvec.corpus import Corpus
from wordvec.vectors import KeyedVectors

Counts = NDArray[np.int64]


def counts_of(vectors: KeyedVectors) -> Counts:
    """Vectors that came without counts are taken to be equally frequent."""
    return (
        np.ones(len(vectors), np.int64)
        if vectors.vocabulary.counts is None
        else vectors.vocabulary.counts
    )


def counts_by_row(corpus: Corpus, lookup: NDArray[np.int32], rows: int) -> Counts:
    """How often the corpus has each of a model's words, given each id's row or -1."""
    counts, known = np.zeros(rows, np.int64), lookup >= 0
    counts[lookup[known]] = corpus.encoded.counts[known]
    return counts


def merged_vocabulary(
    known: KeyedVectors, corpus: Corpus, min_count: int, max_size: int | None
) -> tuple[list[Key], Counts]:
    """Known words keep their rows and add up their counts; new ones follow, commonest first."""
    rows = corpus.encoded.lookup(known.index_to_key)
    counts = counts_of(known) + counts_by_row(corpus, rows, len(known))
    new = np.flatnonzero((rows < 0) & (corpus.encoded.counts >= min_count))
    if max_size is not None:
        new = new[: max(max_size - len(known), 0)]
    words = corpus.encoded.keys(int(new[-1]) + 1) if len(new) else []
    keys = known.index_to_key + [words[index] for index in new]
    return keys, np.concatenate([counts, corpus.encoded.counts[new]])
