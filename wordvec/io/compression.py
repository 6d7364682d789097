"""Reading through gz, bz2, xz or zst, whatever a file is named."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

from xopen import xopen

from wordvec.errors import BadValue, WordvecError, file_errors


class _Borrowed(io.RawIOBase):
    """A stream without its name, that closing leaves open."""

    def __init__(self, file: Any) -> None:
        self.file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        return self.file.readinto(buffer)


def unpacked(file: IO[bytes] | io.IOBase) -> IO[bytes]:
    """xopen would trust the name, but browsers and gzip.open keep .gz on what they unpack."""
    return xopen(cast(IO[bytes], io.BufferedReader(_Borrowed(file))), "rb", threads=0)


def is_passed_through(stream: IO[bytes]) -> bool:
    """Whether `unpacked` found no compression."""
    return isinstance(getattr(stream, "raw", None), _Borrowed)


@contextmanager
def read_errors(name: str) -> Iterator[None]:
    """Around opening and reading only: what is not the system's error is taken for damage."""
    with file_errors("read", name):
        try:
            yield
        except (WordvecError, MemoryError):
            raise
        except UnicodeError as error:
            raise BadValue(f"cannot read {name}: {error}; open it with its encoding=") from error
        except Exception as error:  # each decompressor has exceptions of its own
            if isinstance(error, OSError) and error.errno:
                raise
            raise BadValue(
                f"cannot read {name} ({error}); if it is damaged or cut short, "
                "copy or download it again"
            ) from error
