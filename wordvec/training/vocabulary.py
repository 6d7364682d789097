"""Matching a text's words, or a table of their counts, with a model's rows."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks
from wordvec.base.keys import Key, plain_key
from wordvec.base.rows import Matrix, Rows
from wordvec.errors import BadType, BadValue
from wordvec.text.corpus.corpus import Corpus
from wordvec.training.settings import CountedWords, ModelSettings
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.storage import DenseStorage
from wordvec.vectors.vocabulary import Vocabulary

Counts = NDArray[np.int64]
Lookup = NDArray[np.int32]  # for each word of a text, its row in a model, or -1


class NotReady(BadValue, RuntimeError):
    """A model lacks what a call needs. gensim raises the latter, and scripts catch it."""


class Addition(NamedTuple):
    """What a text adds to a vocabulary."""

    keys: list[Key]  # new words, commonest first
    counts: Counts
    known_rows: Lookup
    known_counts: Counts
    first_row: int  # of the new words: 0, unless they are added to others
    pretrained: KeyedVectors | None

    def copy_pretrained(self, matrix: Matrix) -> list[int]:
        """Set the rows of the new words that have pretrained vectors, and return which."""
        if (pretrained := self.pretrained) is None:
            return []
        places = enumerate(map(pretrained.vocabulary.match, self.keys))
        found = {row: place for row, place in places if place is not None}
        for row, place in found.items():
            matrix[row] = pretrained.storage.take(place)
            if not np.isfinite(matrix[row]).all():
                cause = f"the pretrained vector of {self.keys[row]!r} holds NaN or infinity"
                raise BadValue(cause, "remove it")
        if not (found or self.first_row):
            raise BadValue(
                f"the pretrained vectors have none of the corpus's words, such as "
                f"{self.keys[0]!r}; check the letter case and tokens="
            )
        return list(found)


def counts_of(wv: KeyedVectors) -> Counts:
    """Vectors that came without counts are taken to be equally frequent."""
    counts = wv.vocabulary.counts
    return np.ones(len(wv), np.int64) if counts is None else counts


def rows_in(wv: KeyedVectors, words: CountedWords) -> Lookup:
    """Look the words up, at a cost that goes by the smaller of the two vocabularies."""
    with wv.vocabulary.lock:
        rows = wv.key_to_index  # built at the first run, so that a small later one does not pay
        if len(words.counts) > len(wv):
            return words.lookup(wv.index_to_key)
        return np.array([rows.get(key, -1) for key in words.keys()], np.int32)  # noqa: SIM118


def counts_by_row(words: CountedWords, lookup: Lookup, rows: int) -> Counts:
    """How often the text has each of a model's words."""
    counts, known = np.zeros(rows, np.int64), lookup >= 0
    counts[lookup[known]] = words.counts[known]
    return counts


def addition_to(
    wv: KeyedVectors | None,
    words: CountedWords,
    settings: ModelSettings,
    pretrained: KeyedVectors | None,
) -> Addition:
    """Known words add up their counts. New ones follow, until there are `max_final_vocab`."""
    rows = np.full(len(words.counts), -1, np.int32) if wv is None else rows_in(wv, words)
    new = np.flatnonzero((rows < 0) & settings.wanted(words))
    if wv is None and not len(new):
        raise NotReady(
            f"no word occurs min_count={settings.min_count:,} times (the most frequent occurs "
            f"{words.counts.max(initial=0):,}); lower min_count, or give more text"
        )
    if settings.max_final_vocab is not None:
        new = new[: max(settings.max_final_vocab - len(wv or ()), 0)]
    keys = words.keys(int(new[-1]) + 1) if len(new) else []
    arranged = settings.arranged(words, new)
    if len(keys) != len(new) or arranged is not new:
        keys, new = [keys[index] for index in arranged], arranged
    known = rows[rows >= 0], words.counts[rows >= 0]
    return Addition(keys, words.counts[new], *known, len(wv or ()), pretrained)


def add_to(wv: KeyedVectors, added: Addition, rows: Rows) -> None:
    """Give `wv` the new words and their vectors, after its own or in their place."""
    if not added.first_row:
        wv.storage, wv.vocabulary = DenseStorage(rows), Vocabulary(added.keys, added.counts)
        return
    with wv.vocabulary.lock:
        wv.storage.write(list(range(len(wv), len(wv) + len(rows))), rows.view)
        add_keys(wv, added)


def add_keys(wv: KeyedVectors, added: Addition) -> None:
    """Add to the vocabulary of vectors whose storage has the new words already."""
    vocabulary = wv.vocabulary
    with vocabulary.lock:
        if vocabulary.counts is None:
            vocabulary.counts = counts_of(wv)
        vocabulary.add_counts(added.known_rows, added.known_counts)
        vocabulary.extend(added.keys, added.counts)


def dense_rows(wv: KeyedVectors) -> Rows:
    """The matrix that a model shares with its `wv`."""
    if not isinstance(wv.storage, DenseStorage) or len(wv.storage) != len(wv):
        raise BadValue("model.wv no longer has one row of floats for each key")
    return wv.storage.rows


def vectors_like(wv: KeyedVectors, matrix: Matrix) -> KeyedVectors:
    """Other vectors for the same words."""
    return KeyedVectors.from_arrays(wv.index_to_key, matrix, counts_of(wv))


class Frequencies:
    """Has what `build_vocab` reads of a Corpus and of its encoded text: commonest words first."""

    def __init__(self, frequencies: Mapping[Any, Any], lines: int | None) -> None:
        if not hasattr(frequencies, "items"):
            raise BadType("word_freq must map each word to its count", "give a dict or a Counter")
        given = {
            plain_key(key): checks.integer(f"the count of {key!r}", _whole(count), 0, 2**62)
            for key, count in frequencies.items()
        }
        keys, counts = list(given), np.array(list(given.values()), np.int64)
        self.first = np.argsort(-counts, kind="stable")
        self.counts, self._keys = counts[self.first], [keys[at] for at in self.first]
        self.total_words, self.total_lines = sum(given.values()), lines or 0

    @property
    def encoded(self) -> Self:
        return self

    def keys(self, n: int | None = None) -> list[Key]:
        return self._keys[:n]

    def lookup(self, keys: Iterable[Key]) -> Lookup:
        rows = {key: row for row, key in enumerate(keys)}
        return np.array([rows.get(key, -1) for key in self._keys], np.int32)


VocabularySource = Corpus | Frequencies


def _whole(count: Any) -> Any:
    return int(count) if isinstance(count, float | np.floating) and count % 1 == 0 else count
