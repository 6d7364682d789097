"""The keys and the matrix: looking up and adding."""

from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from wordvec.base import checks
from wordvec.base.keys import Key
from wordvec.errors import BadType, BadValue, UnknownKey
from wordvec.formats import native
from wordvec.formats.precision import converted, float_type
from wordvec.io import container
from wordvec.search import cosine
from wordvec.search.cosine import Floats
from wordvec.search.spelling import near_spellings
from wordvec.vectors.unknown import UnknownWord, missing_attribute

_KEYS_PER_SEARCH = 16  # a search of the stored index costs about as much as unpacking this many


def is_key(value: object) -> bool:
    return isinstance(value, str | Integral)


def key_list(name: str, keys: Iterable[Any]) -> list[Any]:
    """Refuse one string where several keys are expected: it would be taken letter by letter."""
    if isinstance(keys, str | bytes) or not isinstance(keys, Iterable):
        raise BadType(f"{name} must be a list of keys, not {keys!r}; put it in a list, or split it")
    return list(keys)


def plain_key(key: object) -> Key:
    """A Python string or integer, where NumPy's was given."""
    if isinstance(key, str):
        return str(key)
    if isinstance(key, Integral):
        return int(key)
    raise BadType(f"a key must be a string or an integer, not {key!r}; convert it with str()")


class Store:
    """Keys are either packed, as a native file holds them, or a list with a dict built on use."""

    def __init__(self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32) -> None:
        """Start empty. `count` reserves room for that many keys."""
        shape = checks.integer("count", count, 0), checks.integer("vector_size", vector_size, 0)
        self._keys: list[Any] | native.PackedKeys = []
        self._rows: dict[Key, int] | None = {}
        self._counts: NDArray[np.int64] | None = None
        self._searches = 0
        self._has_ids: bool | None = None
        room = np.zeros(shape, float_type(dtype))
        self.vectors = room[:0]
        self._room: Floats | None = room  # if set, `vectors` is its first rows

    @classmethod
    def _from_arrays(
        cls,
        keys: Iterable[Key] | native.PackedKeys,
        vectors: Floats,
        counts: NDArray[np.int64] | None = None,
    ) -> Self:
        """Wrap distinct keys and their rows, without a copy."""
        self = cls(0)
        self._assign(keys, vectors, counts)
        return self

    def _assign(
        self,
        keys: Iterable[Key] | native.PackedKeys,
        vectors: Floats,
        counts: NDArray[np.int64] | None = None,
    ) -> None:
        """Replace the whole content, so that those who hold this object see the change."""
        self._keys = keys if isinstance(keys, list | native.PackedKeys) else list(keys)
        self._rows = self._has_ids = None
        self._counts = counts
        self.vectors = vectors

    @classmethod
    def _from_stored(cls, stored: container.Stored, source: str = "the file") -> Self:
        return cls._from_arrays(*native.from_arrays(stored.arrays, source))

    def _arrays(self) -> dict[str, NDArray[Any]]:
        keys = self._keys
        if len(keys) != len(self._vectors):
            raise BadValue(
                f"there are {len(keys):,} keys but {len(self._vectors):,} vectors; "
                "add and remove them together, with add_vectors() and vectors_for_all()"
            )
        packed = keys if isinstance(keys, native.PackedKeys) else native.PackedKeys.of(keys)
        return native.to_arrays(packed, self._vectors, self._counts)

    def _changed(self) -> None:
        """Call after changing `vectors` in place."""
        self._norms: Floats | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Without what adding a key changes in place, so that even a shallow copy can grow."""
        keys = list(self._keys) if isinstance(self._keys, list) else self._keys
        return {**vars(self), "_keys": keys, "_rows": None, "_room": None}

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            raise missing_attribute(name)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    @property
    def vectors(self) -> Floats:
        """The matrix, one row a key. After editing it in place, call fill_norms(force=True)."""
        return self._vectors

    @vectors.setter
    def vectors(self, vectors: ArrayLike) -> None:
        matrix = np.asarray(vectors)
        if matrix.ndim != 2:
            raise BadValue(f"vectors must be a matrix, one row a key, not of shape {matrix.shape}")
        self._vectors: Floats = matrix if matrix.dtype == np.float16 else cosine.widened(matrix)
        self._room = None
        self._changed()

    @property
    def vector_size(self) -> int:
        return self._vectors.shape[1]

    @property
    def index_to_key(self) -> list[Any]:
        """The keys, in the order of their rows."""
        if isinstance(self._keys, native.PackedKeys):
            self._keys = self._keys.unpack()
        return self._keys

    @index_to_key.setter
    def index_to_key(self, keys: Iterable[Key]) -> None:
        self._keys = list(keys)
        self._rows = self._has_ids = None
        if self._counts is not None and len(self._counts) != len(self._keys):
            self._counts = None

    @property
    def key_to_index(self) -> dict[Any, int]:
        """The row of each key."""
        if self._rows is None:
            keys = self.index_to_key
            rows = dict(zip(keys, range(len(keys)), strict=True))
            if len(rows) < len(keys):  # renamed keys may repeat: the first counts, as in a file
                rows.update(zip(reversed(keys), reversed(range(len(keys))), strict=True))
            self._rows = rows
        return self._rows

    @key_to_index.setter
    def key_to_index(self, rows: dict[Any, int]) -> None:
        self._keys, self._rows = self.index_to_key, rows

    @property
    def norms(self) -> Floats:
        """The length of each vector."""
        if self._norms is None:
            self._norms = cosine.row_norms(self._vectors)
        return self._norms

    def fill_norms(self, force: bool = False) -> None:
        """Measure the vectors now, rather than at the first query; with `force`, afresh."""
        if force or self._norms is None:
            self._norms = cosine.row_norms(self._vectors)

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.index_to_key)

    def _first_keys(self, count: int) -> list[Key]:
        keys = self._keys
        return keys.unpack(count) if isinstance(keys, native.PackedKeys) else keys[:count]

    def _row(self, key: Any) -> int | None:
        """The row of exactly this key."""
        if isinstance(self._keys, native.PackedKeys):
            self._searches += 1
            if self._searches * _KEYS_PER_SEARCH < len(self._keys):
                return self._keys.get(key)
        return self.key_to_index.get(key) if type(key) is str or is_key(key) else None

    def _find(self, key: Any) -> int | None:
        """As in gensim, an integer may be a row number; but never where it could be an id."""
        row = self._row(key)
        if row is None and isinstance(key, Integral) and 0 <= int(key) < len(self):
            return None if self._keys_are_ids() else int(key)
        return row

    def _keys_are_ids(self) -> bool:
        """Whether any key is an integer, or the keys are digits, as ids from a text file are."""
        if self._has_ids is None:
            keys = self._keys
            first = [key for key in self._first_keys(100) if key not in ("</s>", "<unk>")]
            self._has_ids = all(str(key).isdecimal() for key in first) or (
                keys.has_integers()
                if isinstance(keys, native.PackedKeys)
                else not all(isinstance(key, str) for key in keys)
            )
        return self._has_ids

    def __contains__(self, key: object) -> bool:
        return self._find(key) is not None

    def has_index_for(self, key: Key) -> bool:
        """The same as `key in vectors`."""
        return key in self

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The row of a key. An unknown one gives `default` or, without that, a KeyError."""
        row = self._find(key)
        if row is not None:
            return row
        if default is not None:
            return default
        known_kind = plain_key(key)
        raise UnknownWord(
            known_kind, lambda: near_spellings(known_kind, self._row, self._first_keys)
        )

    def get_vector(self, key: Key, norm: bool = False) -> Floats:
        """A key's vector, read-only; with `norm`, at length 1."""
        vector = self._vectors[self.get_index(key)]
        if norm:
            vector = cosine.unit(vector)
        vector.setflags(write=False)
        return vector

    def __getitem__(self, keys: Any) -> Floats:
        """The vector of one key, or a matrix for several."""
        if isinstance(keys, str | bytes) or not isinstance(keys, Iterable):
            return self.get_vector(keys)  # type: ignore[arg-type]
        return self._vectors[[self.get_index(key) for key in keys]]

    def get_normed_vectors(self) -> Floats:
        """A copy of the matrix with each row at length 1. A zero vector stays zero."""
        return cosine.unit(self._vectors)

    def _counts_or_ranks(self) -> NDArray[np.int64]:
        return np.arange(len(self), 0, -1) if self._counts is None else self._counts

    def get_vecattr(self, key: Key, attr: str) -> int:
        """A key's "count". Where none was stored it is, as in gensim, the rank from the end."""
        _check_attribute(attr)
        row = self.get_index(key)
        return len(self) - row if self._counts is None else int(self._counts[row])

    def set_vecattr(self, key: Key, attr: str, val: int) -> None:
        """Set a key's "count"."""
        _check_attribute(attr)
        row, count = self.get_index(key), checks.integer("a count", val, 0, 2**63 - 1)
        self._counts = np.require(self._counts_or_ranks(), requirements="W")
        self._counts[row] = count

    def _as_numbers(self, values: ArrayLike, dimensions: int) -> Floats:
        """Check one vector (1 dimension) or several (2) that the user gave."""
        try:
            array = cosine.widened(values)
        except (TypeError, ValueError) as error:
            raise BadType(f"expected vectors of {self.vector_size} numbers ({error})") from error
        if array.ndim != dimensions or array.shape[-1] != self.vector_size:
            raise BadValue(
                f"expected {'a vector' if dimensions == 1 else 'rows'} of {self.vector_size} "
                f"numbers, not an array of shape {array.shape}"
            )
        if not np.isfinite(array).all():
            raise BadValue("a vector holds NaN or infinity; replace those numbers")
        return array

    def add_vectors(
        self,
        keys: Iterable[Key],
        weights: ArrayLike,
        extras: Mapping[str, ArrayLike] | None = None,
        replace: bool = False,
    ) -> None:
        """Add keys with their vectors. A known key keeps its vector, unless `replace`.

        `extras` may give the keys' counts, as {"count": [...]}.
        """
        if is_key(keys):
            keys, weights = [keys], np.reshape(weights, (1, -1))  # type: ignore[list-item]
        added = list(map(plain_key, key_list("keys", keys)))
        if not added and not np.size(weights):
            return
        values = converted(self._as_numbers(weights, 2), self._vectors.dtype)
        if len(values) != len(added):
            raise BadValue(f"there are {len(added):,} keys but {len(values):,} vectors")
        counts = _given_counts(extras, len(added))

        rows, places = self.key_to_index, dict[Key, int]()
        for place, key in enumerate(added):
            if replace or (key not in rows and key not in places):
                places[key] = place
        fresh = [key for key in places if key not in rows]
        if counts is not None or self._counts is not None:
            self._counts = np.pad(self._counts_or_ranks(), (0, len(fresh)))
        self._make_room(len(fresh))
        rows.update(zip(fresh, range(len(self), len(self) + len(fresh)), strict=True))
        self.index_to_key.extend(fresh)
        targets, sources = [rows[key] for key in places], list(places.values())
        self._vectors[targets] = values if sources == list(range(len(values))) else values[sources]
        if counts is not None and self._counts is not None:
            self._counts[targets] = counts[sources]
        self._has_ids = None
        self._changed()

    def _make_room(self, extra: int) -> None:
        """Make `vectors` writable and longer. Spare rows keep adding one at a time linear."""
        rows = len(self) + extra
        if not extra and self._vectors.flags.writeable:
            return
        if self._room is None or len(self._room) < rows:
            self._room = np.zeros((rows + len(self) // 4, self.vector_size), self._vectors.dtype)
            self._room[: len(self)] = self._vectors
        self._vectors = self._room[:rows]

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Add one key, and return its row. A known key keeps its vector."""
        self.add_vectors([key], self._as_numbers(vector, 1)[None])
        return self.get_index(key)

    def __setitem__(self, keys: Any, weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    def unit_normalize_all(self) -> None:
        """Scale every vector to length 1, in place."""
        self._make_room(0)
        for block in cosine.row_blocks(*self._vectors.shape):
            self._vectors[block] = cosine.unit(self._vectors[block])
        self._changed()

    def _known_rows(self, name: str, keys: Iterable[Key]) -> list[int]:
        """The distinct rows of those keys that are known, in the order given."""
        found = dict.fromkeys(map(self._find, key_list(name, keys)))
        return [row for row in found if row is not None]

    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> Self:
        """A copy with only those of `keys` that are known, in their order, and their counts.

        The two flags are gensim's, and change nothing here.
        """
        rows = self._known_rows("keys", keys)
        counts = None if self._counts is None else self._counts[rows]
        return self._from_arrays([self._keys[row] for row in rows], self._vectors[rows], counts)


def _check_attribute(name: str) -> None:
    if name != "count":
        raise UnknownKey(f"keys have only the attribute 'count', not {name!r}; keep it in a dict")


def _given_counts(extras: Mapping[str, ArrayLike] | None, keys: int) -> NDArray[np.int64] | None:
    if not extras:
        return None
    for name in extras:
        _check_attribute(name)
    counts = np.asarray(extras["count"])
    if counts.shape != (keys,) or counts.dtype.kind not in "iu" or counts.min() < 0:
        raise BadValue(f"extras['count'] must be {keys:,} whole numbers, none below 0")
    return counts.astype(np.int64)
