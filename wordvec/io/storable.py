"""The one way in which an object is saved, loaded, pickled and copied."""

import copy
import json
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from wordvec.base import mapped
from wordvec.base.arrays import Arrays
from wordvec.errors import BadType
from wordvec.io import container, old_pickles
from wordvec.io.container import Info as Info
from wordvec.io.extensions import check_native_extension
from wordvec.io.kinds import VERSIONS
from wordvec.io.paths import StrPath, given_path

# By name: an array; a Storable that has no info, such as vectors, under the prefix of its arrays'
# names; or a large JSON value, which is read with `json_entry`.
Entries = dict[str, Any]
State = tuple[Info, Entries]

PICKLED = "only_in_pickles"  # the key in info of what decides no answer, such as `workers`

_STATE = "__wordvec__"  # its name among a pickle's attributes
_LATER_STATE = "__wordvec_later__"


class _Unstorable(BadType, ValueError):
    """A value has no place in a native file. Callers may catch either error."""


class Storable:
    """Base class for what has a native file. A subclass writes `_store` and `_restore`.

    A pickle or a copy holds the same state, and also each attribute that is neither named in
    `_STORED` nor a cached property. It keeps the values that a file refuses, such as functions.
    A public subclass sets `__module__ = "wordvec"`, which is the path that pickles then name.
    """

    _KIND: ClassVar[str]
    _STORED: ClassVar[tuple[str, ...]] = ()  # what `_restore` sets, and caches; adds to the bases'
    _IS_EDITABLE: ClassVar[bool] = False  # whether `load` maps the arrays copy-on-write
    _OTHER_FORMATS: ClassVar[str] = ""  # how to write them, for an extension that promises one

    def _store(self) -> State:
        """All that decides the object's answers. The arrays may be views of its own."""
        raise NotImplementedError

    def _restore(self, info: Info, arrays: Entries) -> None:
        """Make a blank object whole, from a state of any version. Raise ValueError for damage."""
        raise NotImplementedError

    def _lock_for_storing(self) -> AbstractContextManager[Any] | None:
        """The lock that keeps the arrays still, if anything changes them in place.

        A pickle copies them under it, unless it can `watch` for changes as an EditLock does.
        """
        return None

    def save(self, path: StrPath) -> None:
        """Write one native file, atomically. It holds all that decides an answer.

        Parameters
        ----------
        path : str or Path
            The file, by custom with the extension .wordvec. A further .gz, .bz2, .xz, .zst or .zip
            compresses it.
        """
        check_native_extension(given_path(path), self._OTHER_FORMATS)
        with self._lock_for_storing() or nullcontext():
            write(self, path, *self._store())

    @classmethod
    def load(cls, path: StrPath, *, verify: bool = False) -> Self:
        """Open a saved file. Its large arrays are mapped, so they need not fit in memory.

        Parameters
        ----------
        path : str or Path
            A file that this class's `save` wrote.
        verify : bool, default False
            Check the checksums of the mapped arrays too, which reads the whole file.
        """
        stored = container.load(path, cls._KIND, writable=cls._IS_EDITABLE, verify=verify)
        return restored(cls, stored.info, stored.arrays, path)

    def __getstate__(self) -> dict[str, Any]:
        kind, lock = type(self), self._lock_for_storing()
        state: dict[str, Any] = {_STATE: None}
        with lock or nullcontext():
            if watch := getattr(lock, "watch", None):
                state = {_STATE: self._pickled(), _LATER_STATE: _IfEdited(self, watch())}
            elif self._has_state():
                state = {_STATE: self._pickled(copied=lock is not None)}
        own = {name for base in kind.__mro__ for name in vars(base).get("_STORED", ())}
        return state | {
            name: value
            for name, value in vars(self).copy().items()
            if name not in own and not isinstance(getattr(kind, name, 0), cached_property)
        }

    def _pickled(self, *, copied: bool = False) -> tuple[int, Info, Entries]:
        with self._lock_for_storing() or nullcontext():
            info, arrays = self._store()
            mapped.verify(*arrays.values())
            return VERSIONS[self._KIND], info, copy.deepcopy(arrays) if copied else arrays

    def _has_state(self) -> bool:
        """False while the attributes say it all, as an estimator's parameters do before a fit."""
        return True

    def __setstate__(self, state: dict[str, Any] | bytes) -> None:
        if isinstance(state, bytes):  # a whole native file, which `save` wrote as x.pkl
            data = np.frombuffer(bytearray(state), np.uint8)
            stored = container.parse(data, self._KIND, verify=True, name="the pickle")
            state = {_STATE: (stored.version, stored.info, stored.arrays)}
        elif _STATE not in state:
            found, state = old_pickles.migrated(self._KIND, state)
            state[_STATE] = 1, *found
        state = dict(state)
        first, later = state.pop(_STATE), state.pop(_LATER_STATE, None)
        if taken := later if later and isinstance(later, tuple) else first:
            container.check_version(self._KIND, taken[0], "the pickle")
            self._restore(*taken[1:])
        self._take_attributes(state)

    def _take_attributes(self, attributes: dict[str, Any]) -> None:
        """Set what a pickle holds beside the state."""
        vars(self).update(attributes)

    def __copy__(self) -> Self:
        """Shares only what never changes in place, so that each changes on its own."""
        return sharing(self) if self._lock_for_storing() is None else copy.deepcopy(self)


class _IfEdited:
    """Follows a state whose arrays are pickled where they lie, which saves a copy of them all.

    It is pickled as nothing or, if another thread has edited them meanwhile, as a new state.
    """

    def __init__(self, thing: Storable, was_edited: Callable[[], bool]) -> None:
        self._thing, self._was_edited = thing, was_edited

    def __reduce__(self) -> tuple[type, tuple[tuple[Any, ...]]]:
        return tuple, (self._thing._pickled(copied=True) if self._was_edited() else (),)  # noqa: SLF001


S = TypeVar("S", bound=Storable)


def sharing(thing: S) -> S:
    """A twin with settings of its own, which shares the arrays and sees edits to them."""
    twin = object.__new__(type(thing))
    vars(twin).update(vars(thing))
    return twin


def state_of(thing: Storable) -> State:
    """An object's state, for another's to hold."""
    return thing._store()  # noqa: SLF001


def restored(
    cls: type[S], info: Info, arrays: Mapping[str, Any], source: StrPath = "the file"
) -> S:
    """The inverse of `state_of`. Where a pickle kept the object itself, that is the result."""
    if isinstance(arrays.get(""), cls):
        return arrays[""]
    thing = cls.__new__(cls)
    with container.damage_errors(source):
        cls._restore(thing, info, dict(arrays))
    return thing


def write(thing: Storable, path: StrPath, info: Info, entries: Entries) -> None:
    """Write a state as this object's native file, or refuse what a file cannot hold."""
    kind, plain_info = thing._KIND, plain("a setting", info)  # noqa: SLF001
    public = next(one.__name__ for one in type(thing).__mro__ if one.__module__ == "wordvec")
    container.save(path, kind, plain_info, arrays_of(entries), class_name=public)


def arrays_of(entries: Mapping[str, Any]) -> Arrays:
    """The entries as a file holds them."""
    arrays: Arrays = {}
    for name, entry in entries.items():
        if isinstance(entry, np.ndarray):
            arrays[name] = entry
        elif isinstance(entry, Storable):
            arrays |= container.nested(name, arrays_of(state_of(entry)[1]))
        else:
            text = json.dumps(plain(name, entry, exact=True), separators=(",", ":"))
            arrays[name] = np.frombuffer(text.encode(), np.uint8)
    return arrays


def json_entry(entry: Any) -> Any:
    """The value of an entry that is no array, whether from a file or from a pickle."""
    return json.loads(entry.tobytes()) if isinstance(entry, np.ndarray) else entry


def plain(name: str, value: Any, *, exact: bool = False) -> Any:
    """A value as JSON. Unless `exact`, a path becomes a string and any collection a list."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: plain(key, one, exact=exact) for key, one in value.items() if key != PICKLED}
    if isinstance(value, list):
        return [plain(name, one, exact=exact) for one in value]
    if not exact and isinstance(value, os.PathLike):
        return os.fspath(value)
    if not exact and isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        values, is_set = plain(name, list(value)), isinstance(value, set | frozenset)
        return sorted(values, key=lambda one: (isinstance(one, str), one)) if is_set else values
    what = "is a function" if callable(value) else f"has a value of type {type(value).__name__}"
    raise _Unstorable(
        f"{name} {what}, which a native file cannot hold", "use pickle, which keeps it"
    )
