"""Users' paths, and writes that either finish or leave the earlier file as it was."""

import errno
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from wordvec.errors import BadType, BadValue, file_errors

StrPath = str | os.PathLike[str]


def given_path(path: StrPath) -> str:
    """A path as the user gave it, with ~ for the home folder, as gensim allows.

    The writers here and container.load call it. Other readers call it where a path comes in.
    """
    if not isinstance(path, str | os.PathLike):
        raise BadType(f"expected a path, not {type(path).__name__}; give a string or a Path")
    return os.path.expanduser(path)  # noqa: PTH111 (Path would also rewrite the name)


def _descriptor(path: StrPath) -> int | None:
    """The open file that a name such as /dev/stdout stands for."""
    name = os.fspath(path)
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", name)
    return int(numbered[1]) if numbered else {"/dev/stdout": 1, "/dev/stderr": 2}.get(name)


def _open_stream(path: StrPath) -> BinaryIO:
    """Opening /dev/stdout by name would empty a file that the shell is appending to."""
    descriptor = _descriptor(path)
    return Path(path).open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb")


def _is_stream(path: StrPath) -> bool:
    """A device, a pipe or an open descriptor is written to and never replaced."""
    target = Path(path)
    if _descriptor(path) is not None:
        return target.exists()
    return target.exists() and not target.is_file() and not target.is_dir()


def check_writable(path: StrPath) -> None:
    """Raise now what a later write to `path` would raise, before hours are spent."""
    path = given_path(path)
    with file_errors("write", path):
        if _is_stream(path):
            return
        target = Path(path).resolve()
        if target.is_dir():
            raise OSError(errno.EISDIR, "it is a folder")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "it is read-only")
        tempfile.TemporaryFile(dir=target.parent).close()


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None]) -> None:
    """Before a command works: its outputs can be written, and none replaces an input or another.

    None stands for an option that was not given, and an input of "-" for standard input.
    """
    read = ["/dev/stdin" if str(path) == "-" else given_path(path) for path in inputs if path]
    taken = {_identity(path): "an input" for path in read}
    for path in [given_path(path) for path in outputs if path]:
        check_writable(path)
        if Path(path).exists() and not Path(path).is_file():
            continue  # a device or a pipe can take several outputs
        if role := taken.get(_identity(path)):
            raise BadValue(f"{path} is also {role}, which would be overwritten; give another name")
        taken[_identity(path)] = "another output"
        if folder := next((folder for folder in read if _is_text_in(folder, path)), None):
            raise BadValue(
                f"{path} is in {folder}, so it would be read as text and then overwritten; "
                "delete it, or write to another folder"
            )


def _identity(path: str) -> object:
    """Equal for all the names of one file, whatever their links and letter case."""
    try:
        status = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def _is_text_in(folder: str, path: str) -> bool:
    """A folder is read whole, but for its hidden and its native files."""
    inner = Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder)))
    skipped = any(part[0] == "." for part in inner.parts)  # outside, it starts with ..
    return Path(path).is_file() and not skipped and inner.suffix != ".wordvec"


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path with the same name, which replaces `path` if the block succeeds."""
    path = given_path(path)
    check_writable(path)
    with file_errors("write", path):
        streamed = _is_stream(path)
        target = Path(path).resolve()
        beside = None if streamed else target.parent
        with tempfile.TemporaryDirectory(prefix=".wordvec-partial-", dir=beside) as folder:
            scratch = Path(folder, Path(path).name)
            scratch.touch()
            mode = (target if target.is_file() else scratch).stat().st_mode
            yield scratch
            with scratch.open("rb") as written:
                if streamed:
                    with _open_stream(path) as stream:
                        shutil.copyfileobj(written, stream)
                    return
                os.fsync(written.fileno())
            scratch.chmod(mode)
            scratch.replace(target)


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` if the block succeeds."""
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        yield file
