"""Subword vectors from fastText's models, and to and from native files."""

import os
from collections.abc import Iterable, Mapping
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from wordvec._native.subwords import index_words
from wordvec.base import checks
from wordvec.base.arrays import Array
from wordvec.base.keys import Key, PackedStrings, key_list
from wordvec.errors import BadValue
from wordvec.io import container
from wordvec.io.paths import StrPath, given_path
from wordvec.io.streams import open_source
from wordvec.io.text import check_encoding
from wordvec.vectors.formats import native
from wordvec.vectors.formats.decoding import KeyDecoder
from wordvec.vectors.formats.native import PackedKeys
from wordvec.vectors.formats.precision import converted, float_type
from wordvec.vectors.formats.reading import kind_on_disk
from wordvec.vectors.lookup import Parts
from wordvec.vectors.storage import DenseStorage
from wordvec.vectors.storage.subword import SubwordStorage
from wordvec.vectors.subwords import binary
from wordvec.vectors.vocabulary import Vocabulary

SubwordParts = tuple[Vocabulary, SubwordStorage]


def _is_utf8(words: PackedStrings) -> bool:
    data, offsets = words
    try:
        str(data.data, "utf-8")
    except UnicodeError:
        return False
    return not (data[offsets[offsets < len(data)]] & 0xC0 == 0x80).any()


def parts_of(
    model: binary.ModelFile,
    encoding: str = "utf-8",
    name: str | None = None,
    errors: str | None = None,
) -> SubwordParts:
    """They share the model's matrix. Given the file's `name`, another encoding is an error.

    fastText takes any bytes for a word, so a few that do not decode are kept as they are.
    """
    keys: PackedKeys | list[Key]
    if encoding == "utf-8" and _is_utf8(model.words):
        keys = PackedKeys(*model.words, np.sort(index_words(*model.words)))
    else:
        words = model.words.unpack()
        foreign = [word.decode(encoding, "replace") for word in words if not word.isascii()]
        if not name or 2 * sum("\ufffd" in word for word in foreign) < len(foreign):
            errors = errors or "surrogateescape"
        decoder = KeyDecoder(encoding, errors)
        keys = decoder.decode(words, name or "the model")
        decoder.finish()
    vocabulary = Vocabulary(keys, model.word_counts.copy())
    return vocabulary, SubwordStorage(model.inputs, model.words, encoding)


def has_subwords(arrays: Mapping[str, Array]) -> bool:
    return "hashing" in arrays


def from_arrays(arrays: Mapping[str, Array], source: str) -> SubwordParts:
    """Wrap a native file's arrays, without a copy."""
    with container.damage_errors(source):
        storage = SubwordStorage.from_arrays(arrays)
    as_many = {**arrays, "vectors": np.empty((len(storage), 0), np.float32)}
    keys, _, counts = native.from_arrays(as_many, source)
    return Vocabulary(keys, counts), storage


def check_dtype(dtype: DTypeLike, for_words_alone: str) -> None:
    if float_type(dtype) != np.float32:
        raise BadValue(
            f"n-grams are kept only as float32, so as {np.dtype(dtype)} they would be lost",
            f"leave out dtype (--dtype); or, for the words' vectors alone, {for_words_alone}",
        )


def load(
    path: StrPath,
    *,
    member: str | None = None,
    encoding: str = "utf-8",
    errors: str | None = None,
    **_: Any,
) -> SubwordParts | None:
    """The vectors of the fastText model in a regular file, or None if it holds something else."""
    path = given_path(path)
    if not os.path.isfile(path) or kind_on_disk(path) not in (None, "zip", "fasttext"):  # noqa: PTH113
        return None
    with open_source(path, member) as source:
        if not binary.looks_like_model(source.read(binary.HEAD_BYTES)):
            return None
    return parts_of(binary.read(path, member), check_encoding(encoding), source.name, errors)


def selected(
    parts: SubwordParts, limit: int | None, words: Iterable[Key] | None, dtype: DTypeLike | None
) -> Parts:
    """`limit` keeps the n-grams. `words` gives plain vectors, the composed ones last."""
    vocabulary, storage = parts
    if limit is not None and checks.integer("limit", limit, 0) < len(vocabulary):
        counts = None if vocabulary.counts is None else vocabulary.counts[:limit]
        vocabulary = Vocabulary(vocabulary.first(limit), counts)
        storage.truncate(limit)
    kind = np.dtype(np.float32) if dtype is None else float_type(dtype)
    if words is None:
        check_dtype(kind, "give words= (--words), or convert them to .vec first")
        return vocabulary, storage
    wanted = list(set(key_list("words", words)))
    found = list(map(vocabulary.match, wanted))
    rows = sorted({row for row in found if row is not None})
    unknown = compress(wanted, (row is None for row in found))
    composed = sorted(key for key in unknown if isinstance(key, str) and storage.can_compose)
    vectors = storage.embeddings.compose(storage.spelled(composed), [-1] * len(composed))
    counts = vocabulary.counts
    counts = None if counts is None else np.pad(counts[rows], (0, len(composed)))
    dense = DenseStorage.of(converted(np.vstack([storage.take(rows), vectors]), kind))
    return Vocabulary([*(vocabulary[row] for row in rows), *composed], counts), dense
