"""Files as streams of bytes, through whatever compression they have."""

import io
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from wordvec.base import system
from wordvec.errors import BadValue, file_errors
from wordvec.io import archives, signatures
from wordvec.io.atomic import atomic_path
from wordvec.io.compression import checked_zstd, compression_of, read_errors, unpacked
from wordvec.io.paths import StrPath

COMPRESSED_EXTENSIONS = (".gz", ".bz2", ".xz", ".zst", ".zip")


def plain_name(path: StrPath) -> Path:
    """The name without its compression's file extension."""
    name = Path(path)
    return name.with_suffix("") if name.suffix.lower() in COMPRESSED_EXTENSIONS else name


def extension_of(path: StrPath) -> str:
    """The file extension in lower case, apart from a compression's."""
    return plain_name(path).suffix.lower()


class Source:
    """Reads exactly as many bytes as asked, unless the file ends."""

    def __init__(self, stream: io.BufferedReader, name: str) -> None:
        self.name = name
        self.stream = stream

    def read(self, size: int = -1, /) -> bytes:
        with read_errors(self.name):
            return self.stream.read(size)


@contextmanager
def open_source(path: StrPath, member: str | None = None) -> Iterator[Source]:
    """Open a file through its compression. Of a zip, `member` or else its only file is read."""
    name = str(path)
    with ExitStack() as stack:
        with read_errors(name):
            file = stack.enter_context(Path(path).open("rb"))
            if file.seekable() and file.peek(4).startswith(archives.SIGNATURES):
                archive = archives.Archive(path, file)
                entry = archive.choose(member)
                name = f"{entry.filename} in {name}"
                stream = stack.enter_context(archive.open(entry))
            elif member is not None:
                raise BadValue(f"{name} is not a zip file", "leave out member= (--member)")
            else:
                stream = stack.enter_context(unpacked(file))
        yield Source(stream, name)


def head_of(path: StrPath) -> bytes:
    """A file's first bytes, which tell its format."""
    with file_errors("read", path), Path(path).open("rb") as file:
        return file.read(16)


def kind_of_content(path: StrPath) -> str | None:
    """The kind of a regular file, by the signature that it has once it is unpacked."""
    if not Path(path).is_file():
        return None
    with open_source(path) as source:
        return signatures.kind_of(source.read(signatures.HEAD_BYTES))


@contextmanager
def unpacked_path(path: StrPath) -> Iterator[StrPath]:
    """The file itself or, if it is compressed or zipped, a temporary one with its content."""
    with read_errors(str(path)), Path(path).open("rb") as file:
        is_packed = compression_of(file) or file.peek(4).startswith(archives.SIGNATURES)
    if not is_packed:
        yield path
        return
    with open_source(path) as source, temporary_copy(source) as copy:
        yield copy


@contextmanager
def temporary_copy(source: Source, head: bytes = b"") -> Iterator[Path]:
    """A closed file with `head` and the rest of `source`. A mapping of it outlives the block."""
    with ExitStack() as stack:
        with file_errors("write", tempfile.gettempdir()):
            descriptor, name = tempfile.mkstemp()
            stack.callback(system.remove, Path(name))
            with os.fdopen(descriptor, "wb") as copy:
                copy.write(head)
                shutil.copyfileobj(source, copy)
        yield Path(name)


@contextmanager
def open_output(path: StrPath) -> Iterator[IO[bytes]]:
    """Write atomically, compressed as the file extension says."""
    extension = Path(path).suffix.lower()
    with atomic_path(path) as scratch, ExitStack() as stack:
        if extension == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED))
            yield stack.enter_context(archive.open(scratch.stem, "w", force_zip64=True))
        elif extension == ".zst":
            yield stack.enter_context(checked_zstd(scratch))
        elif extension in COMPRESSED_EXTENSIONS:
            yield stack.enter_context(xopen(scratch, "wb", threads=0, format=extension[1:]))
        else:
            yield stack.enter_context(scratch.open("wb"))
