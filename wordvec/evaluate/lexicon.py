"""The words that a score may use: those before the cut-off, under a case rule."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any, Protocol
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, cosine
from wordvec.base.arrays import Array
from wordvec.base.rows import Matrix
from wordvec.errors import BadType, BadValue, warn

RESTRICT_VOCAB = 300_000
UNKNOWN = -1
LEAST_COVERAGE = 0.05  # of a test set, below which a score comes with a warning


class Vectors(Protocol):
    @property
    def index_to_key(self) -> Any: ...
    @property
    def vectors(self) -> Array: ...


def arrays_of(wv: Vectors, restrict_vocab: int | None) -> tuple[Any, Array]:
    """The keys and their matrix. A storage decodes or composes only the rows that will be used."""
    if storage := getattr(wv, "storage", None):
        stop = None if restrict_vocab is None else checks.integer("restrict_vocab", restrict_vocab)
        return wv.index_to_key[:stop], storage.take(slice(stop))
    if not (hasattr(wv, "index_to_key") and hasattr(wv, "vectors")):
        raise BadType(
            f"expected word vectors, not {type(wv).__name__}; "
            "give model.wv or KeyedVectors.load(path)"
        )
    return wv.index_to_key, wv.vectors


class Lexicon:
    """Of words that differ only in case, the first stands for all, if case is ignored."""

    def __init__(self, wv: Vectors, restrict_vocab: int | None, case_insensitive: bool) -> None:
        keys, vectors = arrays_of(wv, restrict_vocab)
        if np.ndim(vectors) != 2 or len(vectors) != len(keys):
            raise BadValue(
                f"{len(keys):,} keys do not fit vectors of shape {np.shape(vectors)}; "
                "give one row for each key"
            )
        if restrict_vocab is not None:
            restrict_vocab = checks.integer("restrict_vocab", restrict_vocab)
        self.keys = keys[:restrict_vocab]
        self.vectors = vectors[:restrict_vocab]
        self._case = str.upper if case_insensitive else str
        self._index: dict[str, int] = {}
        words = map(self.fold, map(str, self.keys))
        # For each row, the row that stands for its word.
        self.first_rows = np.array(
            [self._index.setdefault(word, row) for row, word in enumerate(words)], np.intp
        )

    def fold(self, word: str) -> str:
        """The form in which words are compared."""
        return self._case(normalize("NFC", word))

    def knows(self, word: str) -> bool:
        """Whether a word is among them."""
        return self.fold(word) in self._index

    def warn_if_few(self, items: Sequence[Sequence[str]], name: object) -> None:
        """Warn if nearly every one of a test set's items has an unknown word."""
        enough = math.ceil(LEAST_COVERAGE * len(items))
        known = (item for item in items if all(map(self.knows, item)))
        if (covered := len(list(islice(known, enough)))) < enough:
            missed = next(item for item in items if not all(map(self.knows, item)))
            warn(
                f"the vectors cover only {covered:,} of the {len(items):,} items in {name}, whose "
                f"words were read as in {tuple(missed)!r:.80}; check the language, columns=, "
                "restrict_vocab and case_insensitive"
            )

    def rows(self, items: Sequence[Sequence[str]], width: int) -> NDArray[np.intp]:
        """[len(items), width]: each word's row, or UNKNOWN."""
        rows = [self._index.get(self.fold(word), UNKNOWN) for item in items for word in item]
        return np.array(rows, np.intp).reshape(-1, width)

    def unit_vectors(self, rows: slice | NDArray[np.intp]) -> Matrix:
        """Those rows at length 1. A zero vector stays zero, so its cosines are 0."""
        vectors = self.vectors[rows]
        if not (finite := np.isfinite(vectors).all(axis=1)).all():
            row = np.arange(len(self.keys))[rows][finite.argmin()]
            raise BadValue(
                f"the vector of {self.keys[row]!r} holds NaN or infinity; "
                "remove it, or train again with a lower learning rate"
            )
        return cosine.unit(vectors).astype(np.float32, copy=False)
