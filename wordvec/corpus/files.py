"""Files, folders, archives and streams as blocks of UTF-8 with LF line ends."""

import codecs
import io
import os
import re
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from wordvec.errors import BadValue, file_errors, warn
from wordvec.io import container
from wordvec.io.compression import is_passed_through, read_errors, unpacked
from wordvec.io.paths import StrPath, given_path

BLOCK_BYTES = 1 << 21
STDIN = "standard input"
_CONTINUATIONS = bytes(range(0x80, 0xC0))


@dataclass(frozen=True)
class TextFile:
    name: str
    open: Callable[[], AbstractContextManager[IO[Any]]]
    path: Path | None = None  # of a regular file
    member: str | None = None  # its name within a folder
    encoding: str | None = None  # overrides the corpus's
    limit: int | None = None  # lines
    one_line: bool = False  # line ends count as spaces
    span: tuple[int, int] | None = None  # bytes


def is_file(source: object) -> bool:
    """Whether `source` is a path or an open file."""
    return isinstance(source, str | os.PathLike) or hasattr(source, "read")


def is_regular(path: StrPath) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a name that is too long)


def files_of(source: StrPath | IO[Any]) -> Iterator[TextFile]:
    """The texts that a path or an open file holds, in a fixed order."""
    if not isinstance(source, str | os.PathLike):
        name = str(getattr(source, "name", "the open file"))
        yield TextFile(name, partial(_open_stream, source))
    elif os.fspath(source) == "-":
        yield TextFile(STDIN, partial(_open_stream, sys.stdin.buffer))
    elif os.path.isdir(given := given_path(source)):  # noqa: PTH112 (Path would take "" for ".")
        for path in _walk(Path(given)):
            yield from _files_in(path, path.relative_to(given).as_posix())
    else:
        yield from _files_in(given, None)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def _walk(folder: Path) -> Iterator[Path]:
    with file_errors("read", folder):
        entries = sorted(entry for entry in folder.iterdir() if not _is_clutter(entry.name))
    for entry in entries:
        if not entry.is_dir():
            yield entry
        elif not folder.resolve().is_relative_to(entry.resolve()):  # a link that loops
            yield from _walk(entry)


def _files_in(source: StrPath, member: str | None) -> Iterator[TextFile]:
    name, path = os.fspath(source), Path(source)
    with read_errors(name):
        os.stat(name)  # noqa: PTH116
        regular = path.is_file()
        head = head_of(path) if regular else b""
        if container.looks_native(head):
            problem = f"{name} is a native file, not text; if it is a corpus, give it alone"
            if member is None:
                raise BadValue(problem)
            warn(f"left out of its folder: {problem}")  # such as this very run's checkpoint
            return
        if not head.startswith(b"PK\3\4"):
            yield TextFile(name, partial(_open_path, path), path if regular else None, member)
            return
        archive = _Archive(path)
    for entry in archive.entries:
        inner = member and f"{member}/{entry.filename}"
        yield TextFile(f"{entry.filename} in {name}", partial(archive.open, entry), member=inner)


class _Archive:
    """A zip that is open only from its first text to its last: a folder may hold thousands."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._zip: zipfile.ZipFile | None = None
        with zipfile.ZipFile(path) as archive:
            entries = sorted(archive.infolist(), key=lambda entry: entry.filename.split("/"))
        self.entries = [
            entry
            for entry in entries
            if not entry.is_dir() and not any(map(_is_clutter, PurePosixPath(entry.filename).parts))
        ]

    @contextmanager
    def open(self, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        self._zip = self._zip or zipfile.ZipFile(self._path)
        if entry.flag_bits & 1:
            raise BadValue(f"{self._path} has a password; unpack it first")
        try:
            file = self._zip.open(entry)
        except NotImplementedError as error:
            raise BadValue(f"cannot read {self._path}: {error}; unpack it first") from error
        if entry is self.entries[-1]:
            self._zip.close()  # the open member keeps the file until it is closed itself
            self._zip = None
        with file, unpacked(file) as stream:
            yield stream


def head_of(path: StrPath) -> bytes:
    with file_errors("read", path), Path(path).open("rb") as file:
        return file.read(16)


@contextmanager
def _open_path(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file, unpacked(file) as stream:
        yield stream


def _open_stream(file: IO[Any]) -> AbstractContextManager[IO[Any]]:
    """A file that was opened as text, or is no standard stream, is read as it is."""
    binary = isinstance(file, io.BufferedIOBase | io.RawIOBase)
    return unpacked(file) if binary else nullcontext(file)


def is_plain(file: TextFile) -> bool:
    """Whether the text is the bytes of a regular file, so that a reader can start anywhere."""
    if file.path is None:
        return False
    with read_errors(file.name), file.open() as stream:
        return is_passed_through(stream)


def check_encoding(encoding: str) -> str:
    """Return the codec's own name."""
    try:
        "".encode(encoding)
        name = codecs.lookup(encoding).name
    except (LookupError, TypeError):
        raise BadValue(
            f"unknown encoding {encoding!r}; give one such as 'utf-8', 'utf-16' or 'gbk'"
        ) from None
    return "utf-8" if name == "utf-8-sig" else name


def raw_blocks(file: TextFile) -> Iterator[Any]:
    """The file as it is, unpacked: bytes, or strings if it was opened as text."""
    with read_errors(file.name):
        if file.span and file.path:
            with file.path.open("rb") as plain:
                plain.seek(file.span[0])
                for start in range(*file.span, BLOCK_BYTES):
                    yield plain.read(min(BLOCK_BYTES, file.span[1] - start))
            return
        with file.open() as stream:
            while block := stream.read(BLOCK_BYTES):
                yield block


def text_blocks(file: TextFile, encoding: str, *, checked: bool = True) -> Iterator[bytes]:
    """Blocks that may end anywhere, the last with a line end. Unless `checked`, UTF-8 is passed
    on unread, for the encoder to check."""
    encoding = file.encoding or encoding
    blocks = raw_blocks(file)
    if checked or file.one_line or encoding != "utf-8":
        blocks = _decoded(blocks, encoding, file.name)
    blocks = _with_line_feeds(
        block.encode("utf-8", "surrogatepass") if isinstance(block, str) else block
        for block in blocks
    )
    if file.limit is not None:
        blocks = _first_lines(blocks, file.limit)
    last = b"" if file.one_line else b"\n"
    for block in filter(None, blocks):
        last = block.replace(b"\n", b" ") if file.one_line else block
        yield last
    if not last.endswith(b"\n"):
        yield b"\n"


def _decoded(blocks: Iterable[Any], encoding: str, name: str) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    try:
        for block in blocks:
            text = block if isinstance(block, str) else decoder.decode(block)
            if "\0" in text:
                raise not_text(name, line + text.count("\n", 0, text.index("\0")), encoding, 0)
            line += text.count("\n")
            yield text
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        line += error.object[: error.start].decode(error.encoding, "replace").count("\n")
        raise not_text(name, line, encoding, error.object[error.start]) from None
    except UnicodeError as error:
        raise BadValue(f"cannot read {name}: {error}; try encoding='{encoding}-le'") from None


def not_text(name: str, line: int, encoding: str, byte: int) -> BadValue:
    return BadValue(
        f"{name}, line {line:,}: byte 0x{byte:02X} is not {encoding} text; if this is a text file, "
        "name its encoding with encoding= (--encoding), such as 'utf-16', 'gbk' or 'latin-1'"
        + ("" if byte else "; if it is an archive, unpack it")
    )


def _with_line_feeds(blocks: Iterable[bytes]) -> Iterator[bytes]:
    unwanted = codecs.BOM_UTF8
    for block in filter(None, blocks):
        text = block.removeprefix(unwanted)
        unwanted = b"\n" if text.endswith(b"\r") else b""
        yield text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _first_lines(blocks: Iterable[bytes], lines: int) -> Iterator[bytes]:
    for block in blocks:
        if (found := block.count(b"\n")) >= lines:
            yield block[: len(block) - len(block.split(b"\n", lines)[-1])]
            return
        lines -= found
        yield block


def whole_words(
    blocks: Iterable[bytes], breaks: tuple[bytes, ...], longest: int = sys.maxsize
) -> Iterator[bytes]:
    """Cut blocks anew, each just after one of `breaks`. Of a run that has none and is over
    `longest` bytes, only so much is held as shows that it is."""
    held: list[bytes] = []
    skipped = False
    for block in blocks:
        if skipped:
            block = block.lstrip(_CONTINUATIONS)
        end = next((at + len(mark) for mark in breaks if (at := block.rfind(mark)) >= 0), 0)
        if block.endswith(breaks):
            end = len(block)
        if end:
            yield b"".join([*held, memoryview(block)[:end]])
            held, skipped = [block[end:]], False
        elif not skipped:
            held.append(block)
            if skipped := sum(map(len, held)) - 4 > longest:
                # Both sides of the gap end between characters, so valid text stays valid.
                held = [re.sub(rb"[\xc0-\xff][\x80-\xbf]{0,3}\Z", b"", b"".join(held))]
    if any(held):
        yield b"".join(held)


def lines_of(file: TextFile, encoding: str) -> Iterator[str]:
    """Each line, without its end."""
    for block in whole_words(text_blocks(file, encoding), (b"\n",)):
        yield from block.decode("utf-8", "surrogatepass").split("\n")[:-1]
