"""Saving and loading a vocabulary with its storage, and passing them to and from gensim."""

from collections.abc import Set
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordvec.base import checks, extras, mapped
from wordvec.base.keys import Key, plain_key
from wordvec.errors import BadType, BadValue, warn
from wordvec.io import container, storable
from wordvec.io.extensions import check_native_extension
from wordvec.io.gensim.saved import SavedObject
from wordvec.io.gensim.vectors import SavedVectors
from wordvec.io.guards import check_outputs
from wordvec.io.paths import StrPath, given_path
from wordvec.io.storable import Storable
from wordvec.text.tables.table import Frame
from wordvec.vectors import gensim_files, subword_files
from wordvec.vectors.formats import native, writing
from wordvec.vectors.formats.precision import converted, float_type
from wordvec.vectors.formats.reading import Reader, VectorReader
from wordvec.vectors.freezing import LOCKS
from wordvec.vectors.lookup import Keyed, Parts
from wordvec.vectors.storage import DenseStorage
from wordvec.vectors.storage.composing import ComposingStorage
from wordvec.vectors.storage.quantized import storage_of
from wordvec.vectors.storage.subword import SubwordStorage
from wordvec.vectors.stored import StoredParts, entries_of, matrix_from, parts_from
from wordvec.vectors.subwords import binary
from wordvec.vectors.vocabulary import Vocabulary


def load(
    path: StrPath | Frame, *, verify: bool = False, writable: bool = True, **options: Any
) -> StoredParts:
    """`options` are those of VectorReader."""
    reader = VectorReader(**options)
    is_converted = reader.words is not None or reader.dtype is not None

    def read_native(file: Path, name: str) -> StoredParts:
        is_read = verify or is_converted or name != str(file)
        found = container.load(file, *native.KINDS, writable=writable, verify=is_read, name=name)
        with container.damage_errors(name):
            return parts_from(found.arrays, name)

    def read_gensim(file: Path, name: str) -> StoredParts:
        return *gensim_files.read(path, writable, file, ngrams=not is_converted), {}

    others: dict[str, Reader] = {
        "native": read_native,
        "fasttext": partial(read_fasttext, reader),
        "pickle": read_gensim,
    }
    if isinstance(found := reader.read(path, others), tuple):
        return selected(found, reader.limit, reader.words, reader.dtype)
    return Vocabulary(list(found.rows), None, found.rows), storage_of(found.vectors), {}


def read_fasttext(reader: VectorReader, file: Path, name: str) -> StoredParts:
    return *subword_files.parts_of(
        binary.read(file, name), reader.encoding, name, reader.errors
    ), {}


def selected(
    whole: StoredParts, limit: int | None, words: Set[Key] | None, dtype: DTypeLike | None
) -> StoredParts:
    """Apply `limit`, `words` and `dtype` to vectors that were mapped or read whole.

    `limit` keeps any n-grams. `words` gives plain vectors, the composed ones last.
    """
    vocabulary, storage, locks = whole
    stop = len(vocabulary) if limit is None else min(limit, len(vocabulary))
    rows: slice | list[int] = slice(stop)
    kept, counts, composed = vocabulary, vocabulary.counts, list[str]()
    if words is not None:
        found = {w: row for w in words if (row := vocabulary.match(w)) is not None and row < stop}
        rows = sorted(set(found.values()))
        if isinstance(storage, SubwordStorage) and storage.can_compose:
            composed = sorted(word for word in words - found.keys() if isinstance(word, str))
        counts = None if counts is None else np.pad(counts[rows], (0, len(composed)))
        kept = Vocabulary([*map(vocabulary.__getitem__, rows), *composed], counts)
    elif stop < len(vocabulary):
        kept = Vocabulary(vocabulary.first(stop), None if counts is None else counts[rows])
    if kept is not vocabulary:
        kept.copy_attributes(vocabulary)
        for name in (name for name in LOCKS[:2] if np.size(locks.get(name, 1)) > 1):
            by_key = dict(zip(vocabulary.keys, locks[name].tolist(), strict=False))
            locks[name] = np.array([by_key.get(key, 1) for key in kept.keys], np.float32)
    if not isinstance(storage, SubwordStorage):
        matrix = matrix_from(storage.arrays())[rows]
    elif words is not None:
        others = storage.embeddings.compose(storage.spelled(composed), [-1] * len(composed))
        matrix = np.vstack([storage.take(rows), others])
    else:
        storage.truncate(stop)
        if dtype is not None and float_type(dtype) != np.float32:
            matrix = converted(storage.take(rows), float_type(dtype))
            return kept, ComposingStorage(matrix, storage), locks
        return kept, storage, locks
    return kept, storage_of(matrix if dtype is None else converted(matrix, dtype)), locks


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
        check_native_extension(
            path, "end it in .bin, .txt, .csv, .parquet or .npz, with no format="
        )
        mapped.verify(*(entries := entries_of(wv)).values())
        if isinstance(wv.storage, ComposingStorage) and dtype is None:
            dtype = wv.storage.dtype
        elif isinstance(wv.storage, SubwordStorage) and dtype and float_type(dtype) == np.float32:
            dtype = None
        if dtype is not None:
            if wv.storage.compose("word") is not None:
                warn(
                    f"as {np.dtype(dtype)} the file holds no n-grams, so it has no vectors for "
                    "unknown words; to keep them, load and save without dtype (--dtype)"
                )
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
