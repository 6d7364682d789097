"""Reentrant locks that a forked child can take, whichever thread held them in the parent."""

import _thread
import functools
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Self, TypeVar
from weakref import ref

from wordvec.base import system

T = TypeVar("T")

_PATIENCE = 0.05  # seconds that a fork waits for one lock while it holds others

_locks: set["ref[Lock]"] = set()  # not a WeakSet, which cannot be listed while threads add to it


class Lock(_thread.RLock):  # type: ignore[misc]
    """A lock for work that leaves its object whole at every moment. A forked child finds it free.

    `with` runs only C code, so Ctrl-C cannot leave it held. A copy or a pickle is a new lock.
    """

    def __init__(self) -> None:
        _locks.add(ref(self, _locks.discard))

    def __reduce__(self) -> tuple[type[Self], tuple[()]]:
        return type(self), ()


class RunLock(Lock):  # type: ignore[misc]
    """Held for a long run, which other threads ask about and do not wait for."""

    def locked(self) -> bool:
        return repr(self).startswith("<locked")  # the only way to ask before Python 3.14


class InPlaceLock(Lock):  # type: ignore[misc]
    """A lock for work that changes its object in place. A fork waits until that work is done."""


class SharedLock:
    """Lets many threads read an object at once, or one change it in place, for which a fork waits.

    It takes the work as a function, since a `with` written in Python is not safe from Ctrl-C.
    """

    def __init__(self) -> None:
        self._gate = InPlaceLock()
        self._readers: set[ref[Lock]] = set()  # each is held until its reading is done

    def read(self, work: Callable[[], T]) -> T:
        with (own := Lock()):
            with self._gate:
                self._readers.add(ref(own, self._readers.discard))
            return work()

    def write(self, work: Callable[[], T]) -> T:
        with self._gate:
            for reader in self._readers.copy():
                with reader() or self._gate:
                    pass
            return work()


class cached_property(functools.cached_property[T]):
    """The standard one, whose lock in Python 3.11 would stay held in a forked child."""

    def __init__(self, func: Callable[[Any], T]) -> None:
        super().__init__(func)
        self.lock = Lock()


def _living() -> list[Any]:
    return [lock for reference in _locks.copy() if (lock := reference()) is not None]


_held_for_fork: dict[int, ExitStack] = {}  # by the forking thread


def _before_fork() -> None:
    """Take every InPlaceLock. Their holders may want more of them, so all are let go in a wait."""
    taken = _held_for_fork[_thread.get_ident()] = ExitStack()
    while True:
        for lock in _living():
            if isinstance(lock, InPlaceLock):
                if not lock.acquire(timeout=_PATIENCE):
                    break
                taken.callback(lock.release)
        else:
            return
        taken.close()
        taken.enter_context(lock)


def _after_fork() -> None:
    _held_for_fork.pop(_thread.get_ident()).close()


def _after_fork_in_child() -> None:
    _after_fork()
    for lock in _living():
        if not lock._is_owned():  # noqa: SLF001
            lock._at_fork_reinit()  # noqa: SLF001


system.at_fork(
    before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child
)
