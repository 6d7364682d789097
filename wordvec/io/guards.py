"""Checks that a command will not overwrite what it reads."""

import os
from collections.abc import Iterable
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path

from wordvec.errors import BadValue
from wordvec.io.atomic import check_writable
from wordvec.io.paths import StrPath, given_path

_outputs: ContextVar[frozenset[object]] = ContextVar("outputs", default=frozenset())


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None]) -> None:
    """Before a command works: its outputs can be written, and none replaces an input or another.

    None stands for an option that was not given, and an input of "-" for standard input.
    """
    read = ["/dev/stdin" if str(path) == "-" else given_path(path) for path in inputs if path]
    taken = {_identity(path): "an input" for path in read}
    for path in [given_path(path) for path in outputs if path]:
        is_device = os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113
        if not is_device and (role := taken.get(_identity(path))):
            raise BadValue(f"{path} is also {role}, which would be overwritten; give another name")
        check_writable(path)
        if is_device:
            continue  # a device or a pipe can take several outputs
        taken[_identity(path)] = "another output"
        if folder := next((folder for folder in read if _is_text_in(folder, path)), None):
            raise BadValue(
                f"{path} is in {folder}, so it would be read as text and then overwritten; "
                "delete it, or write to another folder"
            )
    _outputs.set(frozenset(file for file, role in taken.items() if role != "an input"))


def is_output(path: str) -> bool:
    """Whether the running command is about to replace this file."""
    return _identity(path) in _outputs.get()


def _identity(path: str) -> object:
    """Equal for all the names of one file, whatever their links and letter case."""
    with suppress(OSError):
        status = os.fstat(0) if path == "/dev/stdin" else Path(path).stat()
        if status.st_ino:  # some network drives number no files
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def _is_text_in(folder: str, path: str) -> bool:
    """A folder is read whole, but for its hidden files and a native one that is the output."""
    file, root = Path(os.path.realpath(path)), os.path.realpath(folder)
    if not file.is_file() or not file.is_relative_to(root) or file.suffix == ".wordvec":
        return False
    return not any(part[0] == "." for part in file.relative_to(root).parts)
