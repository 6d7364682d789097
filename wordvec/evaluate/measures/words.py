"""The vectors of the words that a researcher lists."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, cosine
from wordvec.base.arrays import Indices
from wordvec.base.keys import Key, key_list, plain_key
from wordvec.errors import BadType, BadValue
from wordvec.evaluate.lexicon import Vectors, arrays_of
from wordvec.text.tables.cells import is_missing

Floats = NDArray[np.float64]

MAX_MISSING = 0.2
COMMON_WORDS = 20_000  # the first of a vocabulary, among which neighbours and extremes are sought


class MissingWords(BadValue, KeyError):
    """Too much of a list is not in the vocabulary."""


class WordVectors:
    """Any vectors, or a model's, by word. No vector is composed for a word that has no row."""

    def __init__(self, wv: Vectors) -> None:
        source: Any = getattr(wv, "wv", wv)
        self.size: int = arrays_of(source, 1)[1].shape[1]
        self.keys, storage = source.index_to_key, getattr(source, "storage", None)
        self._rows = getattr(source, "key_to_index", None) or {
            key: row for row, key in enumerate(self.keys)
        }
        self.take = np.asarray(source.vectors).__getitem__ if storage is None else storage.take

    @cached_property
    def _is_lower_case(self) -> bool:
        return all(word == word.lower() for word in map(str, self.keys[:COMMON_WORDS]))

    def key(self, word: Key) -> Key:
        """A word as the vocabulary spells it: composed, in lower case if all are, joined, an id."""
        if (word := plain_key(word)) in self._rows:
            return word
        text = normalize("NFC", str(word))
        text = text.lower() if self._is_lower_case else text
        spellings: list[Key] = [text, "_".join(text.split())]
        spellings += [int(text)] if text.isdecimal() and len(text) < 20 else []
        return next((key for key in spellings if key in self._rows), word)

    def listed(self, name: str, words: Iterable[Key]) -> list[Key]:
        """The distinct words of an argument, in the vocabulary's spelling."""
        return list(dict.fromkeys(map(self.key, given_words(name, words))))

    def rows(self, keys: Iterable[Key]) -> Indices:
        """Each key's row, or -1."""
        return np.array([self._rows.get(key, -1) for key in keys], np.intp)

    def units(self, keys: Iterable[Key]) -> dict[Key, Floats]:
        """The unit vectors of those keys that have a direction."""
        known = [key for key in keys if key in self._rows]
        units = cosine.unit(self.take(self.rows(known)).astype(np.float64))
        return {key: unit for key, unit in zip(known, units, strict=True) if unit.any()}

    def ranked(self, direction: Floats, count: int, skip: Iterable[Key]) -> dict[Key, float]:
        """The common words that are nearest to a direction, with their cosines."""
        cosines, skipped = self._common @ cosine.unit(direction), set(skip)
        best = np.argsort(-cosines, kind="stable")[: count + len(skipped)]
        found = [(self.keys[r], float(cosines[r])) for r in best if self.keys[r] not in skipped]
        return dict(found[:count])

    @cached_property
    def _common(self) -> cosine.Floats:
        return cosine.unit(self.take(slice(COMMON_WORDS)))


def given_words(name: str, words: Iterable[Key]) -> list[Key]:
    """A list's words, without the empty cells that end a table's shorter columns."""
    if hasattr(words, "columns"):  # it would yield its columns' names
        raise BadType(f"{name} must be a list of words, not a data frame", "give one column of it")
    return [plain_key(word) for word in key_list(name, words) if not is_missing(word)]


def check_kept(name: str, kept: int, missing: list[Any], least: int, max_missing: float) -> None:
    """Refuse a list that is too short, or has lost too much of itself to the vocabulary."""
    share, total = checks.number("max_missing", max_missing, 0, 1), kept + len(missing)
    if total < least:
        raise BadValue(f"too few in {name}: it needs at least {least}, and has {total}", "add more")
    if kept < least or len(missing) / total > share:
        cure = "or replace them" if kept < least else "replace them, or raise max_missing"
        raise MissingWords(
            f"the vectors lack {len(missing):,} of the {total:,} in {name}: {some(missing)}",
            f"check their spelling and letter case, {cure}",
        )


def some(words: list[Any]) -> str:
    """The first few, for a message."""
    return ", ".join([f"{word!r:.40}" for word in words[:8]] + ["..."] * (len(words) > 8))


def lost_text(missing: Mapping[Any, list[Any]]) -> str:
    """The end of a caption, which names the words that each list or corpus lacks."""
    return "".join(f"; missing from {name}: {some(lost)}" for name, lost in missing.items() if lost)
