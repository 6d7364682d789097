"""Errors for what a KeyedVectors does not have, which suggest what it does."""

import difflib
import string
import unicodedata
from collections.abc import Iterator
from itertools import chain
from typing import Any

from wordvec.base.keys import Key
from wordvec.base.locks import cached_property
from wordvec.errors import BadValue, MissingAttribute, UnknownKey
from wordvec.vectors.vocabulary import Vocabulary

COMPARED_KEYS = 50_000  # the most frequent, for anything further than one slip
_LONGEST = 60
_SUGGESTIONS = 3
_REPLACED = {
    "vocab": "use key_to_index, and get_vecattr(key, 'count')",
    "index2word": "use index_to_key",
    "index2entity": "use index_to_key",
    "syn0": "use vectors",
    "syn0norm": "use get_normed_vectors()",
    "vectors_norm": "use get_normed_vectors()",
    "accuracy": "use evaluate_word_analogies()",
    "wv": "these are the vectors already, so leave out .wv",
    "add": "use add_vectors()",
    "doctags": "use key_to_index",
    "offset2doctag": "use index_to_key",
    "count": "use len()",
    "vectors_docs": "use vectors",
    "get_keras_embedding": "use embedding_matrix()",
}


class NoWords(BadValue, ZeroDivisionError):
    """gensim's n_similarity raises the latter, and scripts catch it."""


def missing_attribute(name: str) -> AttributeError:
    if name in _REPLACED:
        return MissingAttribute(f"KeyedVectors has no {name}; {_REPLACED[name]}")
    return AttributeError(f"'KeyedVectors' object has no attribute {name!r}")


class UnknownWord(UnknownKey):
    """Looks for near spellings only when it is shown, so that `except KeyError` stays cheap."""

    def __init__(self, key: Key, vocabulary: Vocabulary) -> None:
        super().__init__(f"{key!r} is not in the vocabulary")
        self._search = key, vocabulary

    @cached_property
    def _message(self) -> str:
        near = " or ".join(map(repr, _near_spellings(*self._search)))
        return f"{self.args[0]}; did you mean {near}?" if near else self.args[0]

    def __str__(self) -> str:
        return self._message

    def __reduce__(self) -> tuple[Any, ...]:
        return UnknownKey, (str(self),)


def _near_spellings(key: Key, vocabulary: Vocabulary) -> list[Key]:
    """Other forms of the key, then keys one slip away, most frequent first; else loose matches."""
    if not isinstance(key, str):
        return [str(key)] if vocabulary.row(str(key)) is not None else []
    if len(key) > _LONGEST:
        return []
    forms = [form for form in _forms(key) if vocabulary.row(form) is not None]
    tried = chain(*map(_slips, {key} if forms else {key, key.lower()}))
    slips = {row: slip for slip in tried if (row := vocabulary.row(slip)) is not None}
    found = list(dict.fromkeys([*forms, *(slips[row] for row in sorted(slips))]))
    if not found:
        words = [word for word in vocabulary.first(COMPARED_KEYS) if isinstance(word, str)]
        found += difflib.get_close_matches(key, words, _SUGGESTIONS, cutoff=0.75)
    return found[:_SUGGESTIONS]


def _forms(key: str) -> Iterator[Key]:
    if key.removeprefix("-").isdecimal():
        yield int(key)
    joined = "_".join(key.split())
    yield from (joined, joined.lower(), joined.title(), joined.upper())
    yield from (unicodedata.normalize(form, key) for form in ("NFC", "NFD"))


def _slips(key: str) -> Iterator[str]:
    """One letter dropped, swapped with the next, changed or added."""
    letters = {*string.ascii_lowercase, *key}
    for cut in range(len(key) + 1):
        left, right = key[:cut], key[cut:]
        yield left + right[1:]
        yield left + right[1:2] + right[:1] + right[2:]
        for letter in letters:
            yield left + letter + right[1:]
            yield left + letter + right
