"""The vocabulary and storage of vectors that gensim saved."""

from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from wordvec.base import machine
from wordvec.base.keys import pack
from wordvec.base.rows import Rows
from wordvec.errors import BadValue
from wordvec.io.gensim.saved import opened
from wordvec.io.gensim.unpickling import plain, text
from wordvec.io.gensim.vectors import SavedVectors
from wordvec.io.paths import StrPath
from wordvec.vectors.lookup import Parts
from wordvec.vectors.storage import DenseStorage
from wordvec.vectors.storage.subword import SubwordStorage
from wordvec.vectors.subwords.embeddings import Embeddings
from wordvec.vectors.subwords.hashing import Hashing, spell
from wordvec.vectors.vocabulary import Vocabulary


def read(path: StrPath, writable: bool, content: Path, *, ngrams: bool = True) -> Parts:
    """The vectors, or a model's word vectors, in the pickle `content` that came from `path`.

    Without `ngrams`, those of an old FastText model are not needed, and are not read.
    """
    kinds = "vectors", "word2vec", "fasttext", "doc2vec"
    with opened(path, *kinds, read_only=not writable, content=content) as saved:
        return parts_of(SavedVectors(saved.child("wv", "kv")), ngrams=ngrams)


def parts_of(table: SavedVectors, dtype: DTypeLike | None = None, *, ngrams: bool = True) -> Parts:
    """Call it within `io.gensim.saved.opened`, which reports damage."""
    vocabulary, saved = Vocabulary(table.keys, table.counts()), table.saved
    vocabulary.attributes = table.attributes()
    is_old = saved.get("compatible_hash") is not True
    if not table.has_ngrams or (is_old and not (ngrams and table.keys)):
        return vocabulary, DenseStorage.of(np.asarray(table.vectors(), dtype))
    words = pack(map(spell, vocabulary.keys))
    if is_old:
        _check_old_hash(table)
    embeddings = _ngram_embeddings(table, is_old)
    if is_old:
        # Old versions composed a word in several ways. Its own row makes up the difference.
        rows = np.arange(len(vocabulary))
        counts = np.diff(embeddings.rows_of(words, rows)[0])[:, None]
        embeddings.word_rows[:] = (table.vectors() - embeddings.compose(words, rows)) * counts
    else:
        embeddings.word_rows[:] = table.by_key(saved.matrix("vectors_vocab"))
    return vocabulary, SubwordStorage(embeddings, words)


def _check_old_hash(table: SavedVectors) -> None:
    """Before 3.7, gensim hashed characters and not bytes, which is the same only for ASCII."""
    if other := next((key for key in table.keys if not str(key).isascii()), None):
        why = f"hashed those of words such as {other!r} in a way of its own"
    elif not table.saved.setting("bucket"):
        why = "did not record their number of buckets"
    else:
        return
    raise BadValue(
        f"the n-grams of {table.saved.stem} cannot be used: gensim before 3.7 {why}",
        "for the words' vectors alone, give KeyedVectors.load dtype='float32' (--dtype) or words=",
    )


def _ngram_embeddings(table: SavedVectors, is_old: bool) -> Embeddings:
    """With each n-gram's row in its bucket. The words' own rows are left as zeros."""
    saved, rows = table.saved, table.ngram_rows()
    is_sparse = saved.get("hash2index", "ngrams") and (is_old or len(rows) != saved.get("bucket"))
    buckets = saved.setting("bucket") if is_sparse else len(rows)
    shape = int(buckets) + len(table.keys), rows.shape[1]
    machine.check_memory(
        4 * shape[0] * shape[1],
        f"{saved.stem}, with {buckets:,} buckets,",
        "if it was not trained with so many, it is damaged",
    )
    hashing = Hashing(saved.get("min_n"), saved.get("max_n"), buckets)
    matrix = np.zeros(shape, np.float32)
    if not is_sparse:
        matrix[:buckets] = rows
    elif kept := saved.get("hash2index"):  # from bucket to row
        matrix[:buckets][list(map(plain, kept))] = rows[list(map(plain, kept.values()))]
    else:  # from n-gram to row
        kept = saved.get("ngrams")
        places = hashing.buckets_of(spell(text(ngram)) for ngram in kept)
        matrix[places] = rows[list(map(plain, kept.values()))]
    return Embeddings(hashing, Rows(matrix), buckets_first=True)
