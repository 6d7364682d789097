"""Saving and loading a vocabulary with its storage, and passing them to and from gensim."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordvec.base import checks, extras, mapped
from wordvec.base.keys import Key, plain_key
from wordvec.errors import BadType, BadValue
from wordvec.io import container, storable
from wordvec.io.atomic import again_if_replaced
from wordvec.io.endings import check_native_ending
from wordvec.io.gensim.saved import SavedObject
from wordvec.io.gensim.vectors import SavedVectors
from wordvec.io.guards import check_outputs
from wordvec.io.paths import StrPath, given_path
from wordvec.io.storable import Storable
from wordvec.text.tables.table import Frame
from wordvec.vectors import gensim_files, subword_files
from wordvec.vectors.formats import native, writing
from wordvec.vectors.formats.hints import Hints
from wordvec.vectors.formats.precision import converted, float_type
from wordvec.vectors.formats.reading import is_in_memory, read_vectors
from wordvec.vectors.freezing import LOCKS
from wordvec.vectors.lookup import Keyed, Parts
from wordvec.vectors.storage import DenseStorage, Storage
from wordvec.vectors.storage.quantized import storage_of
from wordvec.vectors.storage.subword import SubwordStorage
from wordvec.vectors.stored import StoredParts, entries_of, parts_from
from wordvec.vectors.vocabulary import Vocabulary


def load(path: StrPath | Frame, *, verify: bool = False, **options: Any) -> StoredParts:
    """`options` are those of `read_vectors`, and `writable`."""
    if isinstance(options.get("words"), Iterator):  # more than one reader goes through them
        options["words"] = list(options["words"])
    return _load(path, verify, options.pop("writable", True), options)


@again_if_replaced
def _load(
    path: StrPath | Frame, verify: bool, writable: bool, options: dict[str, Any]
) -> StoredParts:
    limit, words, dtype = map(options.get, ("limit", "words", "dtype"))
    if not is_in_memory(path) and (parts := subword_files.load(path, **options)):
        Hints.of(*map(options.get, ("separator", "header", "columns"))).check_unused(str(path))
        return selected((*parts, {}), limit, words, dtype)

    def read_native(file: Path, name: str) -> StoredParts:
        is_read = verify or words is not None or dtype is not None or name != str(file)
        found = container.load(file, *native.KINDS, writable=writable, verify=is_read, name=name)
        with container.damage_errors(name):
            return parts_from(found.arrays, name)

    def read_fasttext(file: Path, name: str) -> StoredParts | None:
        """The plain copy of a model that was piped."""
        parts = subword_files.load(file, **dict[str, Any](options, member=None))
        return parts and (*parts, {})

    def read_gensim(file: Path, name: str) -> StoredParts:
        ngrams = words is None and dtype is None
        return *gensim_files.read(path, writable, file, name, ngrams=ngrams), {}

    readers = {"native": read_native, "fasttext": read_fasttext, "pickle": read_gensim}
    found = read_vectors(path, readers=readers, **options)
    if isinstance(found, tuple):
        return selected(found, limit, words, dtype)
    return Vocabulary(found.keys, None, found.rows), storage_of(found.vectors), {}


def selected(
    whole: StoredParts, limit: int | None, words: Iterable[Key] | None, dtype: DTypeLike | None
) -> StoredParts:
    """Apply `limit`, `words` and `dtype` to vectors that were mapped or read whole."""
    vocabulary, storage, locks = whole
    if isinstance(storage, SubwordStorage):
        kept, storage = subword_files.selected((vocabulary, storage), limit, words, dtype)
    else:
        kept, storage = _selected_rows(vocabulary, storage, limit, words, dtype)
    if kept is not vocabulary:
        for name, values in vocabulary.attributes.items():
            kept.attributes[name] = {key: values[key] for key in kept.keys if key in values}
        for name in (name for name in LOCKS[:2] if np.size(locks.get(name, 1)) > 1):
            by_key = dict(zip(vocabulary.keys, locks[name].tolist(), strict=False))
            locks[name] = np.array([by_key.get(key, 1) for key in kept.keys], np.float32)
    return kept, storage, locks


def _selected_rows(
    vocabulary: Vocabulary,
    storage: Storage,
    limit: int | None,
    words: Iterable[Key] | None,
    dtype: DTypeLike | None,
) -> Parts:
    matrix, counts = native.matrix_from(storage.arrays()), vocabulary.counts
    stop = len(vocabulary) if limit is None else min(limit, len(vocabulary))
    if words is not None or stop < len(vocabulary):
        rows: slice | list[int] = slice(stop)
        if words is None:
            keys = vocabulary.first(stop)
        else:
            found = map(vocabulary.match, words)
            rows = sorted({row for row in found if row is not None and row < stop})
            keys = [vocabulary[row] for row in rows]
        matrix, vocabulary = (
            matrix[rows],
            Vocabulary(keys, None if counts is None else counts[rows]),
        )
    return vocabulary, storage_of(matrix if dtype is None else converted(matrix, float_type(dtype)))


def _snapshot(wv: Keyed) -> tuple[list[Any], NDArray[Any], NDArray[np.int64]]:
    with wv.vocabulary.lock:
        mapped.verify(*wv.storage.arrays().values())
        return wv.vocabulary.keys[:], wv.storage.view, wv.vocabulary.counts_or_ranks()


def save(
    wv: Keyed,
    /,
    path: StrPath,
    *,
    format: str | None = None,
    dtype: DTypeLike | None = None,
    progress: bool = False,
    separately: Any = None,
    sep_limit: int | None = None,
    ignore: Any = None,
    pickle_protocol: int | None = None,
) -> None:
    """Write the vectors to a file, atomically.

    Parameters
    ----------
    path : str or Path
        A further .gz, .bz2, .xz, .zst or .zip after its extension compresses the file.
    format : str, optional
        "native", "binary", "text", "glove", "projector", "csv", "parquet" or "npz". By
        default the extension decides: .bin is binary, .txt and .vec text, .tsv the projector's
        pair, .csv, .parquet and .npz themselves, and one that promises no other
        format is native.
    dtype : {"float16", "float32", "float64"}, optional
        The numbers of a native file. By default, those of the vectors.
    separately, sep_limit, ignore, pickle_protocol
        Ignored; for gensim.
    """
    path = given_path(path)
    kind = checks.choice("format", format or writing.format_for(path), writing.FORMATS)
    if kind == "native":
        check_native_ending(path, "end it in .bin, .txt, .csv, .parquet or .npz, with no format=")
        mapped.verify(*(entries := entries_of(wv)).values())
        if dtype is not None and subword_files.has_subwords(entries):
            subword_files.check_dtype(dtype, "save wv.vectors_for_all(wv.index_to_key)")
        elif dtype is not None:
            entries = {name: entries[name] for name in entries.keys() - wv.storage.arrays().keys()}
            entries["vectors"] = converted(wv.storage.view, float_type(dtype))
        return storable.write(cast(Storable, wv), path, {}, entries)
    if dtype is not None:
        raise BadValue(f"only a native file has a dtype, not the {kind} format; use .wordvec")
    keys, vectors, _ = _snapshot(wv)
    return writing.write_vectors(path, kind, keys, vectors, progress)


def save_word2vec_format(
    wv: Keyed,
    /,
    fname: StrPath,
    fvocab: StrPath | None = None,
    binary: bool = False,
    *,
    write_header: bool = True,
    prefix: str = "",
) -> None:
    """Write a word2vec file, most frequent key first, and its counts to `fvocab` if given.

    Parameters
    ----------
    fname : str or Path
        The file, which its extension may compress.
    fvocab : str or Path, optional
        A file for the counts.
    binary : bool, default False
        Write the numbers as bytes rather than as text.
    write_header : bool, default True
        Begin with the number of rows and their size.
    prefix : str, default ""
        Put before each key.
    """
    check_outputs([given_path(fname), fvocab], [])
    keys, vectors, counts = _snapshot(wv)
    if (counts[1:] > counts[:-1]).any():
        order = np.argsort(-counts, kind="stable")
        keys, vectors, counts = [keys[row] for row in order], vectors[order], counts[order]
    if prefix:
        keys = [f"{prefix}{key}" for key in keys]
    writing.write_word2vec(fname, keys, vectors, binary=binary, header=write_header)
    if fvocab is not None:
        writing.write_counts(fvocab, keys, counts.tolist())


def to_gensim(wv: Keyed, /) -> Any:
    """A copy, as gensim's KeyedVectors."""
    theirs = extras.require("gensim.models", "gensim").KeyedVectors(wv.storage.size)
    with wv.vocabulary.lock:
        theirs.index_to_key, vectors, counts = _snapshot(wv)
        theirs.key_to_index, theirs.next_index = dict(wv.vocabulary.index), len(counts)
        theirs.vectors, theirs.expandos = np.array(vectors, order="C"), wv.vocabulary.columns()
    return theirs


def from_gensim(vectors: Any) -> Parts:
    theirs = getattr(vectors, "wv", vectors)
    if not all(hasattr(theirs, name) for name in ("index_to_key", "vectors", "expandos")):
        raise BadType(
            f"expected gensim 4's KeyedVectors or a model, not {type(vectors).__name__}; "
            "for a file, use KeyedVectors.load()"
        )
    # gensim leaves None in the rows that it reserved, and in those of repeated keys.
    rows = [row for row, key in enumerate(theirs.index_to_key) if key is not None]
    counts = theirs.expandos.get("count")
    if counts is not None:
        counts = np.pad(counts.astype(np.int64), (0, len(theirs.vectors)))[rows]
    keys = [plain_key(theirs.index_to_key[row]) for row in rows]
    vocabulary, noted = Vocabulary(keys, counts), SavedObject(vars(theirs), "gensim's vectors")
    vocabulary.attributes = SavedVectors(noted).attributes()
    return vocabulary, DenseStorage.of(np.asarray(theirs.vectors)[rows])
