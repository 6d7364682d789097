"""A set of vectors as the entries of a native file or a pickle. formats/native.py names the arrays.

attributes   JSON: for each name that `set_vecattr` was given, [keys, values]
*_lockf      gensim's arrays of frozen rows, if they were set
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from wordvec.base.arrays import Arrays
from wordvec.errors import BadValue
from wordvec.io import container
from wordvec.io.storable import Entries, json_entry
from wordvec.vectors.formats import native
from wordvec.vectors.formats.codes import Codes
from wordvec.vectors.freezing import LOCKS
from wordvec.vectors.lookup import Keyed
from wordvec.vectors.storage import Storage
from wordvec.vectors.storage.composing import NGRAMS, ComposingStorage
from wordvec.vectors.storage.quantized import storage_of
from wordvec.vectors.storage.subword import SubwordStorage
from wordvec.vectors.vocabulary import Vocabulary

StoredParts = tuple[Vocabulary, Storage, Arrays]  # the last by the names in LOCKS


def entries_of(wv: Keyed) -> Entries:
    """The arrays may be views of the vectors."""
    with (vocabulary := wv.vocabulary).lock:
        if len(vocabulary) != len(wv.storage):
            raise BadValue(
                f"there are {len(vocabulary):,} keys but {len(wv.storage):,} vectors; "
                "add and remove them together, with add_vectors() and vectors_for_all()"
            )
        if not vocabulary.is_consistent():
            raise BadValue(
                "key_to_index and index_to_key disagree, and only the latter can be stored",
                "assign wv.index_to_key to rename keys, and wv[alias] = wv[key] for another name",
            )
        entries: Entries = native.key_arrays(vocabulary.packed(), vocabulary.counts)
        if named := vocabulary.attributes.items():
            entries["attributes"] = {
                name: [[*by_key], [*by_key.values()]] for name, by_key in named
            }
        for name in LOCKS:
            if not np.array_equal(locks := np.array(vars(wv).get(name, 1), "f4", ndmin=1), [1]):
                entries[name] = locks
        return entries | wv.storage.arrays()


def parts_from(entries: Mapping[str, Any], source: str = "the file") -> StoredParts:
    """The inverse of `entries_of`. It neither copies a matrix nor reads one through."""
    with container.damage_errors(source):
        has_ngrams = "hashing" in entries
        storage = (
            SubwordStorage.from_arrays(entries) if has_ngrams else storage_of(matrix_from(entries))
        )
        if ngrams := {n.removeprefix(NGRAMS): entries[n] for n in entries if n.startswith(NGRAMS)}:
            storage = ComposingStorage(storage.view, SubwordStorage.from_arrays(ngrams))
        keys, counts = native.PackedKeys.from_arrays(entries, source), entries.get("counts")
        are_counted = counts is None or (counts.dtype, counts.shape) == (np.int64, (len(keys),))
        if len(keys) != len(storage) or not are_counted:
            raise ValueError("its keys and vectors disagree")
    vocabulary = Vocabulary(keys, counts)
    named = json_entry(entries.get("attributes", {})).items()
    vocabulary.attributes = {name: dict(zip(*pair, strict=True)) for name, pair in named}
    return vocabulary, storage, {name: np.array(entries[name]) for name in LOCKS if name in entries}


def matrix_from(arrays: Mapping[str, Any]) -> Any:
    """An array of floats, or Codes. Raises ValueError for anything else."""
    matrix = arrays["vectors"] if "vectors" in arrays else Codes.from_arrays(arrays)
    if len(matrix.shape) != 2 or matrix.dtype.kind != "f":
        raise ValueError("its vectors are not a matrix of floats")
    return matrix
