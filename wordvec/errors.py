"""Every refusal is a WordvecError, and also the built-in exception that fits it."""

import errno
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class WordvecError(Exception):
    """Base of all wordvec's errors. The message is one line: the `cause`, then the `cure`."""

    def __init__(self, cause: str = "", cure: str = "") -> None:
        super().__init__(f"{cause}; {cure}" if cure else cause)
        self.cause, self.cure = cause, cure

    def __str__(self) -> str:
        # KeyError would show the repr of its message.
        return str(self.args[0])


class BadValue(WordvecError, ValueError):
    """A setting, or the content of a file, cannot be used."""


class BadType(WordvecError, TypeError):
    """An argument is of the wrong kind."""


class UnknownKey(WordvecError, KeyError):
    """A word is not in the vocabulary."""


class MissingAttribute(WordvecError, AttributeError):
    """An object lacks an attribute that a script for gensim or fastText may expect."""


class FileProblem(WordvecError, OSError):
    """The system refused to read or write a file."""


class MissingFile(FileProblem, FileNotFoundError):
    """A file or folder does not exist."""


class MissingExtra(WordvecError, ImportError):
    """An optional dependency is not installed."""


class TooLarge(WordvecError, MemoryError):
    """The work needs more memory than the machine has."""


class Terminated(KeyboardInterrupt):
    """A command got SIGTERM, which it treats as Ctrl-C."""


class WordvecWarning(UserWarning):
    """The work went on, but its result may not be what was meant."""


# Is handed each warning's message, and says whether this process shows it. A cluster sets it.
warning_gate: ContextVar[Callable[[str], bool]] = ContextVar("warning_gate", default=lambda _: True)


def warn(message: str) -> None:
    if warning_gate.get()(message):
        warnings.warn(message, WordvecWarning, stacklevel=3)


@contextmanager
def file_errors(action: str, path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn an OSError met while trying to `action` ("read", "write") a file into our own."""
    try:
        yield
    except (WordvecError, BrokenPipeError):
        raise
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        cure = "check the path" + ("" if missing else ", its permissions and the free space")
        if error.errno in (errno.EMFILE, errno.ENFILE):
            cure = "close some files, or raise the limit with ulimit -n"
        problem = (MissingFile if missing else FileProblem)(
            f"cannot {action} {os.fspath(path)}: {error.strerror or error}", cure
        )
        problem.errno = error.errno
        raise problem from error
