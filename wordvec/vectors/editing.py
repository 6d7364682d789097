"""Editing keys, their vectors, their order and their attributes: whole or not at all."""

from collections.abc import Mapping, Sized
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordvec.base import checks, interrupts
from wordvec.base.keys import Key, is_key, key_list, plain_key
from wordvec.errors import BadValue, UnknownKey
from wordvec.io.paths import StrPath
from wordvec.vectors import files
from wordvec.vectors.formats.precision import converted
from wordvec.vectors.freezing import LOCKS, locked
from wordvec.vectors.lookup import Keyed, checked_vectors, row_of
from wordvec.vectors.vocabulary import Counts, Vocabulary


def _given_counts(extras: Mapping[str, ArrayLike], keys: int) -> Counts | None:
    for name in extras.keys() - {"count"}:
        if not isinstance(values := extras[name], Sized) or len(values) != keys:
            raise BadValue(f"extras[{name!r}] must have {keys:,} values, one for each key")
    if "count" not in extras:
        return None
    counts = np.asarray(extras["count"])
    if counts.shape != (keys,) or counts.dtype.kind not in "iu" or counts.min() < 0:
        raise BadValue(f"extras['count'] must be {keys:,} whole numbers, none below 0")
    return counts.astype(np.int64)


def add_vectors(
    wv: Keyed,
    /,
    keys: Any,
    weights: ArrayLike,
    extras: Mapping[str, ArrayLike] | None = None,
    replace: bool = False,
) -> None:
    """Add keys with their vectors. A known key keeps its vector, unless `replace`.

    Parameters
    ----------
    keys : list of str or int
        The keys.
    weights : array of shape (keys, vector_size)
        Their vectors.
    extras : dict, optional
        Their counts, as {"count": [...]}, and any other attributes.
    replace : bool, default False
        Overwrite the vectors of known keys.
    """
    vocabulary, storage = wv.vocabulary, wv.storage
    if is_key(keys):
        keys, weights = [keys], np.reshape(weights, (1, -1))
    keys = list(map(plain_key, key_list("keys", keys)))
    if not keys and not np.size(weights):
        return
    values = converted(checked_vectors(weights, storage.size, 2), storage.dtype)
    if len(values) != len(keys):
        raise BadValue(f"there are {len(keys):,} keys but {len(values):,} vectors")
    counts = _given_counts(extras, len(keys)) if extras else None

    index, length, places = vocabulary.index, len(vocabulary), dict[Key, int]()
    for place, key in enumerate(keys):
        if replace or (key not in index and key not in places):
            places[key] = place
    fresh = [key for key in places if key not in index]
    known = [key for key in places if key in index]
    old_rows, sources = [index[key] for key in known], [places[key] for key in known + fresh]
    rows = [*old_rows, *range(length, length + len(fresh))]
    restore, old_counts = storage.backup(old_rows), vocabulary.counts
    old_counts = None if old_counts is None else old_counts[old_rows]
    try:  # the vectors first: a thread that finds a key must find its vector
        storage.write(rows, values if sources == list(range(len(keys))) else values[sources])
        vocabulary.extend(fresh, None if counts is None else counts[sources[len(known) :]])
        if counts is not None:
            vocabulary.set_counts(old_rows, counts[sources[: len(known)]])
    except BadValue:
        raise  # the storage refused before it wrote
    except BaseException:
        vocabulary.truncate(length)
        storage.truncate(length)
        restore()
        if old_counts is None:
            vocabulary.counts = None
        else:
            vocabulary.set_counts(old_rows, old_counts)
        raise
    for name in (extras or {}).keys() - {"count"}:
        given = list(extras[name])  # type: ignore[index, arg-type]
        values_by_key = {key: given[place] for key, place in places.items()}
        vocabulary.attributes.setdefault(name, {}).update(values_by_key)


def add_vector(wv: Keyed, /, key: Key, vector: ArrayLike) -> int:
    """Add one key, and return its row. A known key keeps its vector.

    Parameters
    ----------
    vector : array of shape (vector_size,)
        Its vector.
    """
    add_vectors(wv, [key], checked_vectors(vector, wv.storage.size, 1)[None])
    return row_of(wv, key)


def sort_by_descending_frequency(wv: Keyed, /) -> None:
    """Reorder the rows, commonest key first. Keys of equal count keep their order."""
    old = wv.vocabulary
    order = np.argsort(-(counts := old.counts_or_ranks()), kind="stable")
    if (order == np.arange(len(order))).all():
        return
    storage = wv.storage.reordered(order)
    vocabulary = Vocabulary([old[row] for row in order], counts[order])
    vocabulary.attributes, vocabulary.lock = old.attributes, old.lock
    names = (name for name in LOCKS[:2] if np.size(vars(wv).get(name, 1)) > 1)
    locks = {n: (~locked(wv, n, len(wv.vocabulary))[order]).astype(np.float32) for n in names}
    vars(wv).update(locks, vocabulary=vocabulary, storage=storage)


def intersect_word2vec_format(
    wv: Any,
    /,
    fname: StrPath,
    lockf: float = 0.0,
    binary: bool = False,
    encoding: str = "utf8",
    unicode_errors: str | None = None,
) -> None:
    """Give the keys that a vector file also has its vectors. No key is added.

    Parameters
    ----------
    fname : str or Path
        A file of any format that `load` opens.
    lockf : {0.0, 1.0}, default 0.0
        Their `vectors_lockf`: 0 freezes them, and 1 lets training change them.
    binary : bool, default False
        Ignored, since the format is told from the content.
    """
    checks.choice("lockf", lockf, (0, 1))
    locks = (~locked(wv, "vectors_lockf", len(wv.vocabulary))).astype(np.float32)
    found, storage, _ = files.load(fname, words=wv, encoding=encoding, errors=unicode_errors)
    if storage.size != wv.storage.size:
        raise BadValue(
            f"{fname} has vectors of size {storage.size}, and these have {wv.storage.size}",
            f"make the model with vector_size={storage.size}",
        )
    if not len(found):
        raise BadValue(f"{fname} has none of these keys", "check their letter case")
    shared = list(map(wv.vocabulary.match, found.keys))
    locks[shared] = lockf
    with interrupts.held():
        wv.add_vectors([wv.vocabulary[row] for row in shared], storage.view, replace=True)
        wv.vectors_lockf = locks


def get_vecattr(wv: Keyed, /, key: Key, attr: str) -> Any:
    """A key's "count", or an attribute that `set_vecattr` gave it.

    Where no counts were stored, a key's count is its rank from the end, as in gensim.

    Parameters
    ----------
    attr : str
        The attribute's name. It is 0 for a key that was not given it, if another key was.
    """
    row, vocabulary = row_of(wv, key), wv.vocabulary
    if attr == "count":
        return len(vocabulary) - row if vocabulary.counts is None else int(vocabulary.counts[row])
    if attr not in vocabulary.attributes:
        raise UnknownKey(f"no key has the attribute {attr!r}", "set it with set_vecattr")
    return vocabulary.attributes[attr].get(vocabulary[row], 0)


def set_vecattr(wv: Keyed, /, key: Key, attr: str, val: Any) -> None:
    """Set a key's "count", or any other attribute.

    Parameters
    ----------
    attr : str
        The attribute's name.
    val : object
        Its value. A count is a whole number.
    """
    row = row_of(wv, key)
    if attr == "count":
        wv.vocabulary.set_counts(row, checks.integer("a count", val, 0, 2**63 - 1))
    else:
        wv.vocabulary.attributes.setdefault(attr, {})[wv.vocabulary[row]] = val


def expandos(wv: Keyed, /) -> Mapping[str, NDArray[Any]]:
    """Each attribute as an array by row. They are read-only; change them by `set_vecattr`."""
    columns = wv.vocabulary.columns()
    for column in columns.values():
        column.setflags(write=False)
    return MappingProxyType(columns)
