"""Starting from vectors that were trained elsewhere, and keeping chosen words as they are."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from wordvec.base.arrays import Mask as Mask
from wordvec.base.keys import Key
from wordvec.errors import BadType, BadValue
from wordvec.io.paths import StrPath
from wordvec.vectors.freezing import has_locks, locked
from wordvec.vectors.keyed import KeyedVectors


def open_pretrained(
    source: KeyedVectors | StrPath | None, vector_size: int, *, concatenated: bool = False
) -> KeyedVectors | None:
    if source is None:
        return None
    vectors = KeyedVectors.load(source) if isinstance(source, str | os.PathLike) else source
    if not isinstance(vectors, KeyedVectors):
        raise BadType(
            f"pretrained must be a vector file's path or wordvec's KeyedVectors, not a "
            f"{type(source).__name__}; give model.wv, or KeyedVectors.from_gensim(vectors)"
        )
    size = vectors.vector_size
    if concatenated and size != 2 * vector_size:
        halved = "" if size % 2 else f"vector_size={size // 2}, or "
        raise BadValue(
            f"the pretrained vectors have size {size}, and combine='concatenate' needs twice "
            f"vector_size, {2 * vector_size}; set {halved}combine='sum' and vector_size={size}"
        )
    if not concatenated and size != vector_size:
        raise BadValue(
            f"the pretrained vectors have size {size} and vector_size is {vector_size}; "
            f"set vector_size={size}"
        )
    return vectors


def frozen_rows(freeze: Any, vectors: KeyedVectors, pretrained: list[Key]) -> Mask | None:
    """The rows that `freeze=` or `vectors_lockf` names. Unknown words are passed over."""
    name = "vectors_lockf"
    locks = locked(vectors, name, len(vectors)) if has_locks(vectors, name) else None
    if freeze is None:
        return locks
    if isinstance(freeze, str) and freeze == "pretrained":
        if not (freeze := pretrained):
            raise BadValue("freeze='pretrained' needs pretrained=; give it, or list the words")
    elif isinstance(freeze, str) or not isinstance(freeze, Iterable):
        raise BadType(f"freeze must be a list of words or 'pretrained', not {freeze!r}")
    words, frozen = list(freeze), np.zeros(len(vectors), bool)
    frozen[[row for row in map(vectors.vocabulary.match, words) if row is not None]] = True
    if words and not frozen.any():
        raise BadValue(
            f"none of the words to freeze, such as {words[0]!r}, is in the vocabulary; "
            "check the letter case and min_count"
        )
    return frozen if locks is None else frozen | locks
