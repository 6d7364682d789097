"""Writes that either finish or leave the earlier file as it was."""

import atexit
import errno
import inspect
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

from wordvec.base import interrupts, system
from wordvec.errors import FileProblem, WordvecError, file_errors
from wordvec.io.paths import StrPath, given_path

Loader = TypeVar("Loader", bound=Callable[..., Any])

_ATTEMPTS = 20
_scratch_folders: set[Path] = set()
system.at_fork(after_in_child=_scratch_folders.clear)


@contextmanager
def scratch_folder(parent: StrPath | None = None) -> Iterator[Path]:
    """Yield a new private folder in `parent`, which is removed wherever interrupts land."""
    folder = Path(parent or tempfile.gettempdir(), f".wordvec-partial-{os.urandom(8).hex()}")
    try:
        try:
            _scratch_folders.add(folder)
            folder.mkdir(system.SCRATCH_MODE)
            yield folder
        finally:
            _remove(folder)
    finally:
        _remove(folder)  # an interrupt may have come before the first call began


def _remove(folder: Path) -> None:
    interrupt = None
    while folder in _scratch_folders:
        try:
            shutil.rmtree(folder, ignore_errors=True)
            _scratch_folders.discard(folder)
        except KeyboardInterrupt as error:
            interrupt = error
    if interrupt:
        raise interrupt


@atexit.register
def remove_scratch_folders() -> None:
    """Remove those whose `with` was interrupted as it began or ended."""
    for folder in list(_scratch_folders):
        _remove(folder)


def _descriptor(path: StrPath) -> int | None:
    """The open file that a name such as /dev/stdout stands for."""
    name = Path(path).as_posix()
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", name)
    return int(numbered[1]) if numbered else {"/dev/stdout": 1, "/dev/stderr": 2}.get(name)


def _open_stream(path: StrPath) -> BinaryIO:
    """Opening /dev/stdout by name would empty a file that the shell is appending to."""
    descriptor = _descriptor(path)
    return Path(path).open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb")


def _is_stream(path: StrPath) -> bool:
    """A device, a pipe or an open descriptor is written to and never replaced."""
    if (descriptor := _descriptor(path)) is not None:
        os.fstat(descriptor)  # raises unless it is open
        return True
    target = Path(path)
    return target.exists() and not target.is_file() and not target.is_dir()


def _replace(target: Path, scratch: Path, mode: int) -> None:
    """If the system refuses, the new file is kept too: it may have taken hours."""
    with scratch.open("r+b") as written:
        os.fsync(written.fileno())
    scratch.chmod(mode)
    with interrupts.held():
        try:
            system.replace(scratch, target)
        except PermissionError as error:
            kept = scratch.rename(target.with_name(f"new-{os.urandom(4).hex()}-{target.name}"))
            raise FileProblem(
                f"cannot replace {target} ({error.strerror}), so the new file is {kept}",
                "close any program that has the old one open, and rename the new one",
            ) from error


def _check_place(path: str) -> None:
    target = Path(path).resolve()
    if target.is_dir():
        raise OSError(errno.EISDIR, "it is a folder")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    system.temporary_file(target.parent).close()


def check_writable(path: StrPath) -> None:
    """Raise now what a later write to `path` would raise, before hours are spent."""
    path = given_path(path)
    with file_errors("write", path):
        if not _is_stream(path):
            _check_place(path)
            system.check_not_in_use(Path(path).resolve())


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path with the same name, which replaces `path` if the block succeeds."""
    path = given_path(path)
    with file_errors("write", path):
        if not (streamed := _is_stream(path)):
            _check_place(path)
        target = Path(path).resolve()
        beside = None if streamed else target.parent
        with scratch_folder(beside) as folder:
            is_device = streamed and not Path(path).suffix  # Windows has a NUL in every folder
            scratch = Path(folder, "stream" if is_device else Path(path).name)
            scratch.touch()
            mode = (target if target.is_file() else scratch).stat().st_mode
            yield scratch
            if streamed:
                with scratch.open("rb") as written, _open_stream(path) as stream:
                    shutil.copyfileobj(written, stream)
            else:
                _replace(target, scratch, mode)


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` if the block succeeds."""
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        yield file


def again_if_replaced(load: Loader) -> Loader:
    """Repeat a load that failed while another save replaced its `path`.

    It is for a loader that first tells the format, and then opens the file again to read it.
    """
    signature = inspect.signature(load)

    @wraps(load)
    def repeated(*arguments: Any, **keywords: Any) -> Any:
        path = signature.bind_partial(*arguments, **keywords).arguments.get("path")
        for _ in range(_ATTEMPTS - 1):
            before = _identity(path)
            try:
                return load(*arguments, **keywords)
            except WordvecError:
                if before == _identity(path):
                    raise
        return load(*arguments, **keywords)

    return cast(Loader, repeated)


def _identity(path: object) -> tuple[int, int] | None:
    """What tells a regular file from any that takes its name."""
    if isinstance(path, str | os.PathLike):
        with suppress(OSError, ValueError):
            found = Path(given_path(path)).stat()
            return (found.st_ino, found.st_ctime_ns) if stat.S_ISREG(found.st_mode) else None
    return None
