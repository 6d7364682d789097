"""The keys of a set of vectors, with their rows and counts."""

import re
from collections.abc import Iterable, Sequence
from itertools import repeat
from numbers import Integral, Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordvec.base.keys import Key, is_key
from wordvec.base.locks import Lock
from wordvec.vectors.formats.native import PackedKeys
from wordvec.vectors.locking import EditLock
from wordvec.vectors.storage.base import with_room

Counts = NDArray[np.int64]

_KEYS_PER_SEARCH = 16  # a search of the stored index costs about as much as unpacking this many
_WHOLE_NUMBER = re.compile("0|-?[1-9][0-9]{0,99}")


class Vocabulary:
    """Distinct keys: packed, as a native file holds them, or a list with a dict built on use.

    Any number of threads may read while one writes. The arguments are taken over, not copied.
    `edition` grows when an existing row gets another key, and `version` with any change.
    """

    def __init__(
        self,
        keys: Iterable[Key] | PackedKeys = (),
        counts: Counts | None = None,
        index: dict[Key, int] | None = None,
    ) -> None:
        self._keys: list[Any] | PackedKeys
        self._keys = keys if isinstance(keys, list | PackedKeys) else list(keys)
        self._counts = counts  # may have spare room at its end
        self._index = index
        self.attributes: dict[str, dict[Key, Any]] = {}  # the user's own, by name and key
        self._has_integers: bool | None = None
        self._searches = self.edition = self.version = 0
        self.lock = EditLock()  # held to write, here or to the vectors
        self._filling = Lock()  # held to fill a cache, or to change what it is made of

    def __copy__(self) -> "Vocabulary":
        """Shares nothing that changes in place."""
        with self.lock:
            keys = self._keys[:] if isinstance(self._keys, list) else self._keys
            twin = Vocabulary(keys, None if self.counts is None else self.counts.copy())
            twin.attributes = {name: dict(values) for name, values in self.attributes.items()}
            return twin

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, row: int) -> Any:
        return self._keys[row]

    @property
    def keys(self) -> list[Any]:
        if not isinstance(self._keys, list):
            with self._filling:
                if not isinstance(self._keys, list):
                    self._keys = self._keys.unpack()
        return self._keys

    @keys.setter
    def keys(self, keys: Iterable[Key]) -> None:
        listed = list(keys)
        with self.lock, self._filling:
            counts = self._counts if len(listed) == len(self) else None
            if self.attributes and len(listed) == len(self):  # they stay with their rows
                names = dict(zip(self.keys, listed, strict=True))
                self.attributes = {
                    name: {names[key]: values[key] for key in values if key in names}
                    for name, values in self.attributes.items()
                }
            self.edition, self.version = self.edition + 1, self.version + 1
            vars(self).update(_keys=listed, _counts=counts, _index=None, _has_integers=None)

    @property
    def held_keys(self) -> list[Any] | PackedKeys:
        """The keys as they are held, with no unpacking. Assigning `keys` does not edit this."""
        return self._keys

    @property
    def index(self) -> dict[Any, int]:
        """The row of each key. Renamed keys may repeat: the first counts, as in a file."""
        if (index := self._index) is not None:
            return index
        with self._filling:
            if self._index is None:
                keys = self.keys
                index = dict(zip(keys, range(len(keys)), strict=True))
                if len(index) < len(keys):
                    index.update(zip(reversed(keys), reversed(range(len(keys))), strict=True))
                self._index = index
            return self._index

    @index.setter
    def index(self, index: dict[Any, int]) -> None:
        self._keys, self._index = self.keys, index

    @property
    def counts(self) -> Counts | None:
        length, counts = len(self), self._counts
        return None if counts is None else counts[:length]

    @counts.setter
    def counts(self, counts: Counts | None) -> None:
        self._counts, self.version = counts, self.version + 1

    def counts_or_ranks(self) -> Counts:
        """Where no counts were stored, each key's rank from the end stands in, as in gensim."""
        return np.arange(len(self), 0, -1) if (counts := self.counts) is None else counts

    def columns(self) -> dict[str, NDArray[Any]]:
        """The counts and each attribute as a new array by row, as gensim's `expandos` has them."""
        columns: dict[str, NDArray[Any]] = {"count": self.counts_or_ranks().copy()}
        for name, values in self.attributes.items():
            column = np.fromiter((values.get(key, 0) for key in self.keys), object, len(self))
            are_numbers = all(isinstance(value, Number | np.bool_) for value in values.values())
            columns[name] = np.array(column.tolist()) if are_numbers else column
        return columns

    def first(self, count: int) -> list[Key]:
        keys = self._keys
        return keys[:count] if isinstance(keys, list) else keys.unpack(count)

    def is_consistent(self) -> bool:
        """False if the list of keys or the dict of rows was edited, and the other was not."""
        if (index := self._index) is None:
            return True
        keys = self.keys
        if any(row >= len(keys) or keys[row] != key for key, row in index.items()):
            return False
        return len(index) == len(keys) or len(index) == len(set(keys))

    def packed(self) -> PackedKeys:
        keys = self._keys
        return PackedKeys.of(keys[:]) if isinstance(keys, list) else keys

    def row(self, key: Any) -> int | None:
        """The row of exactly this key."""
        keys = self._keys
        if not isinstance(keys, list):
            self._searches += 1
            if self._searches * _KEYS_PER_SEARCH < len(keys):
                return keys.get(key)
        return self.index.get(key) if type(key) is str or is_key(key) else None

    def find(self, key: Any) -> int | None:
        """As in gensim, an integer may be a row number; but never where it could be an id."""
        row = self.row(key)
        if row is None and isinstance(key, Integral) and 0 <= int(key) < len(self):
            # Ids that are written "0", "1" and so on, in that order, mean the same either way.
            are_rows = all(self[at] == str(at) for at in (0, int(key), len(self) - 1))
            return int(key) if are_rows or not self.has_ids() else None
        return row

    def match(self, key: Any) -> int | None:
        """As `row`, but 7 also finds "7", and "7" finds 7: ids in files and frames differ so.

        It is for the places that skip unknown keys, where such an id would be lost in silence.
        """
        if (row := self.row(key)) is not None:
            return row
        if isinstance(key, str):
            return self.row(int(key)) if _WHOLE_NUMBER.fullmatch(key) else None
        return self.row(str(int(key))) if isinstance(key, Integral) else None

    def locate(self, key: Any) -> int | None:
        """As `find`, and then as `match`."""
        return self.match(key) if (row := self.find(key)) is None else row

    def has_ids(self) -> bool:
        """Whether any key is an integer, or the keys are digits, as ids from a text file are."""
        with self._filling:
            keys = self._keys
            if self._has_integers is None:
                self._has_integers = _any_id(keys)
            first = (self[row] for row in range(min(100, len(keys))))
            return self._has_integers or all(k in ("</s>", "<unk>") or k.isdecimal() for k in first)

    def extend(self, keys: Sequence[Key], counts: ArrayLike | None = None) -> None:
        """Append keys that are not here yet. Where others have counts, theirs default to 0."""
        with self.lock, self._filling:
            index, start = self.index, len(self)
            if counts is not None or self._counts is not None:
                self._room(len(keys))[start : start + len(keys)] = 0 if counts is None else counts
            self._has_integers = _any_id(keys) or self._has_integers
            self.version += 1
            self._index = None  # after an interrupt it is rebuilt from the list
            self.keys.extend(keys)
            index.update(zip(keys, range(start, len(self)), strict=True))
            self._index = index

    def truncate(self, length: int) -> None:
        """Undo `extend`."""
        with self.lock, self._filling:
            self._index = self._has_integers = None
            self.version += 1
            del self.keys[length:]

    def set_counts(self, rows: Any, counts: ArrayLike) -> None:
        with self.lock:
            self._room(0)[rows] = counts
            self.version += 1

    def add_counts(self, rows: Any, counts: ArrayLike) -> None:
        """Add to the counts of distinct rows."""
        with self.lock:
            self.set_counts(rows, self._room(0)[rows] + counts)

    def copy_attributes(self, other: "Vocabulary") -> None:
        """Take what the user has noted there of these keys."""
        for name, values in other.attributes.items():
            self.attributes[name] = {key: values[key] for key in self.keys if key in values}

    def _room(self, extra: int) -> Counts:
        counts = self.counts_or_ranks() if self._counts is None else self._counts
        self._counts = with_room(counts, len(self) + extra)
        return self._counts


def _any_id(keys: Iterable[Key] | PackedKeys) -> bool:
    if isinstance(keys, PackedKeys):
        return keys.has_integers()
    return not all(map(isinstance, keys, repeat(str)))
