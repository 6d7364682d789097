"""Reading through gz, bz2, xz or zst, whatever a file is named."""

import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from typing import Any, cast
from zipfile import BadZipFile

from xopen import xopen

from wordvec.errors import BadValue, WordvecError, file_errors

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd
try:
    from isal.isal_zlib import error as GzipError
except ImportError:  # xopen reads gzip with ISA-L only on the processors that it supports
    from zlib import error as GzipError  # type: ignore[assignment]

BLOCK_BYTES = 1 << 20
_SIGNATURES = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh)|(?P<xz>\xfd7zXZ\0)|(?P<zst>\x28\xb5\x2f\xfd)"
)
_DAMAGE: Any = (OSError, EOFError, GzipError, zlib.error, LZMAError, zstd.ZstdError, BadZipFile)


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._rest = filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(block), len(buffer))
        buffer[:size], self._rest = block[:size], block[size:]
        return size


def stream_of(blocks: Iterator[bytes]) -> io.BufferedReader:
    """Blocks of bytes as an open file."""
    return io.BufferedReader(_Blocks(blocks))


def borrowed(file: Any) -> io.BufferedReader:
    """Wrap anything that has `read` as a binary file whose closing leaves it open."""
    return stream_of(iter(lambda: file.read(BLOCK_BYTES), b""))


def compression_of(file: io.BufferedReader) -> Any:
    """The format, by content: browsers and gzip.open keep .gz on what they unpack."""
    found = _SIGNATURES.match(file.peek(6))
    return found and found.lastgroup


def unpacked(file: Any) -> io.BufferedReader:
    """A binary file's content, decompressed. Plain content may be `file` itself."""
    if not (isinstance(file, io.BufferedReader) and file.seekable()):
        file = borrowed(file)  # a pipe's first read may be too short to show the format
    kind = compression_of(file)
    return cast(io.BufferedReader, xopen(file, "rb", threads=0, format=kind) if kind else file)


@contextmanager
def read_errors(name: str) -> Iterator[None]:
    """Report the system's errors, and a decompressor's as damage. For opening and reading."""
    with file_errors("read", name):
        try:
            yield
        except UnicodeError as error:
            raise BadValue(f"cannot read {name}: {error}", "open it with its encoding=") from error
        except _DAMAGE as error:
            if isinstance(error, WordvecError) or getattr(error, "errno", None):
                raise
            cure = "if it is damaged or cut short, copy or download it again"
            raise BadValue(f"cannot read {name} ({error})", cure) from error
