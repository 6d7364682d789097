"""Files, folders, archives and streams as blocks of UTF-8 with LF line ends."""

import os
import re
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

from wordvec.base.system import temporary_file
from wordvec.errors import BadValue, file_errors
from wordvec.io import archives, container, guards, signatures
from wordvec.io.compression import borrowed, compression_of, read_errors, stream_of, unpacked
from wordvec.io.paths import StrPath, given_path
from wordvec.io.streams import extension_of, head_of
from wordvec.io.text import decoded, not_text, without_mark

BLOCK_BYTES = 1 << 21
STDIN = "standard input"
TABLE_EXTENSIONS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".pq")
_UNDERSCORED = re.compile(r"(^|/)_[^/=]*(/|\Z)")
OPENING_BYTES = 1 << 16
_CONTINUATIONS = bytes(range(0x80, 0xC0))


@dataclass(frozen=True)
class TextFile:
    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    path: Path | None = None  # of a regular file
    member: str | None = None  # its name within a folder
    encoding: str | None = None  # overrides the corpus's
    errors: str | None = None  # likewise
    limit: int | None = None  # lines
    one_line: bool = False  # line ends count as spaces
    span: tuple[int, int] | None = None  # bytes
    entry: str | None = None  # its name within a zip
    is_lines: bool = False  # it is to be read as lines of text, even if it is a table
    head: bytes = b""  # its first block, once it has been `peeked`
    rest: Iterator[bytes] | None = None  # and the others

    @property
    def extension(self) -> str:
        """Its file extension, apart from a compression's."""
        return extension_of(self.entry or self.name)

    @property
    def is_lenient(self) -> bool:
        """Whether the user's `errors=` lets bad bytes pass."""
        return self.errors not in (None, "strict", "surrogatepass")


def is_file(source: object) -> bool:
    """Whether `source` is a path or an open file."""
    reads_tables = hasattr(source, "chunksize") or hasattr(source, "schema_arrow")  # pandas, Arrow
    return isinstance(source, str | os.PathLike) or (hasattr(source, "read") and not reads_tables)


def is_regular(path: StrPath) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a name that is too long)


def files_of(source: StrPath | IO[Any], member: str | None = None) -> Iterator[TextFile]:
    """The files that a path or an open file holds, in a fixed order. `member` is one of a zip's."""
    if not isinstance(source, str | os.PathLike):
        yield _borrow(str(getattr(source, "name", "the open file")), source)
    elif os.fspath(source) == "-":
        yield _borrow(STDIN, sys.stdin.buffer)
    elif os.path.isdir(given := given_path(source)):  # noqa: PTH112 (Path would take "" for ".")
        folder = Path(given)
        for inner in _data_files(list(_walk(folder))):
            yield from _files_in(folder / inner, inner)
    else:
        yield from _files_in(given, None, member)


def _data_files(names: list[str]) -> list[str]:
    """In a data set of tables, as Spark and Arrow write them, what starts with _ is no data."""
    others = [name for name in names if not _UNDERSCORED.search(name)]
    are_tables = all(extension_of(name) in TABLE_EXTENSIONS for name in others)
    return others if others and are_tables else names


def _walk(folder: Path, prefix: str = "") -> Iterator[str]:
    """The files in a folder, by their paths from it."""
    with file_errors("read", folder), os.scandir(folder) as found:
        entries = sorted((entry.name, entry.is_dir()) for entry in found)
    for name, is_folder in entries:
        if archives.is_clutter(name):
            continue
        if not is_folder:
            yield prefix + name
        elif not folder.resolve().is_relative_to((folder / name).resolve()):  # a link that loops
            yield from _walk(folder / name, f"{prefix}{name}/")


def _is_runs_own(native: str) -> bool:
    """A run may keep its checkpoint or its output in the folder that it reads."""
    return guards.is_output(native) or "run" in container.load(native).info


def _files_in(source: StrPath, member: str | None, only: str | None = None) -> Iterator[TextFile]:
    name, path = os.fspath(source), source if isinstance(source, Path) else Path(source)
    with read_errors(name):
        regular = stat.S_ISREG(os.stat(name).st_mode)  # noqa: PTH116 (Path would take "" for ".")
        head = head_of(name) if regular else b""
        if member and signatures.kind_of(head) == "native" and _is_runs_own(name):
            return
        is_archive = head.startswith(archives.SIGNATURES) and signatures.kind_of_zip(name) == "zip"
        archive = archives.Archive(path) if is_archive else None
    if archive is None:
        if only is not None:
            raise BadValue(f"{name} is not a zip file", "leave out member= (--member)")
        yield TextFile(name, partial(_open_path, path), path if regular else None, member)
        return
    if only is not None:
        archive.choose(only)
    data = set(_data_files([entry.filename for entry in archive.entries]))
    archive.entries = [entry for entry in archive.entries if entry.filename in data]
    for entry in archive.entries:
        inner, opener = entry.filename, partial(archive.open, entry)
        yield TextFile(
            f"{inner} in {name}", opener, member=member and f"{member}/{inner}", entry=inner
        )


@contextmanager
def _open_path(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file, unpacked(file) as stream:
        yield stream


def _borrow(name: str, file: IO[Any]) -> TextFile:
    """A file that the caller opened, as bytes or as text, and that must stay open."""
    if getattr(file, "closed", False):
        raise BadValue(f"cannot read {name}: it is a closed file", "give it while it is open")
    with read_errors(name):
        if not isinstance(file.read(0), str):
            return TextFile(name, lambda: unpacked(borrowed(file)))
    texts = iter(partial(file.read, BLOCK_BYTES), "")
    blocks = (text.encode("utf-8", "surrogatepass") for text in texts)
    return TextFile(name, partial(stream_of, blocks), encoding="utf-8", errors="surrogatepass")


def is_plain(file: TextFile) -> bool:
    """Whether the text is the bytes of a regular file, so that a reader can start anywhere."""
    if file.path is None:
        return False
    with read_errors(file.name), file.path.open("rb") as stream:
        return not compression_of(stream)


def raw_blocks(file: TextFile) -> Iterator[bytes]:
    """The file's bytes, decompressed."""
    if file.rest is not None:
        yield from chain([file.head], file.rest)
        return
    with read_errors(file.name), file.open() as stream:
        blocks: Iterator[bytes] = iter(partial(stream.read, BLOCK_BYTES), b"")
        start, stop = file.span or (0, 0)
        if file.span:
            stream.seek(start)
            sizes = (min(BLOCK_BYTES, stop - at) for at in range(start, stop, BLOCK_BYTES))
            blocks = map(stream.read, sizes)
        yield from blocks


def peeked(file: TextFile) -> TextFile:
    """The file, opened and with its `head` read. It can still be read whole, once."""
    if file.rest is not None:
        return file
    blocks = raw_blocks(file)
    return replace(file, head=next(blocks, b""), rest=blocks)


def opening(file: TextFile, encoding: str) -> str:
    """The first characters of a `peeked` file, unchecked."""
    return without_mark(file.head[:OPENING_BYTES].decode(file.encoding or encoding, "replace"))


@contextmanager
def seekable(file: TextFile, folder: StrPath | None = None) -> Iterator[IO[bytes]]:
    """The file for a reader that starts at its end. If need be, it is unpacked into `folder`."""
    with ExitStack() as stack:
        stream: IO[bytes]
        if file.path and is_plain(file):
            with file_errors("read", file.name):
                stream = stack.enter_context(file.path.open("rb"))
        else:
            with file_errors("write", folder or tempfile.gettempdir()):
                stream = stack.enter_context(temporary_file(folder))
                stream.writelines(raw_blocks(file))
                stream.seek(0)
        yield stream


def refusal(file: TextFile, kind: str) -> BadValue:
    """The error for a file that is not text, but of this kind."""
    error = signatures.refusal(file.name, kind)
    if file.member or file.entry:
        otherwise = "" if error.cure.startswith("leave it out") else f"; or {error.cure}"
        return BadValue(error.cause, f"move it out, or give a list of the text files{otherwise}")
    return error


def _text_bytes(file: TextFile) -> Iterator[bytes]:
    """`raw_blocks`, unless the file's signature says that it is not text."""
    file = peeked(file)
    kind = None if file.span and file.span[0] else signatures.kind_of(file.head)
    if kind is None and signatures.starts_word2vec(file.head):
        kind = "word2vec"
    if kind == "zip":
        with seekable(file) as stream, read_errors(file.name):
            kind = signatures.kind_of_zip(stream)
    if kind not in (None, "html"):
        raise refusal(file, kind)
    return raw_blocks(file)


def text_blocks(file: TextFile, encoding: str, *, checked: bool = True) -> Iterator[bytes]:
    """Blocks that may end anywhere, the last with a line end. Unless `checked`, UTF-8 is passed
    on unread, for the encoder to check."""
    encoding = file.encoding or encoding
    if checked or file.one_line or file.is_lenient or encoding != "utf-8":
        blocks = _as_utf8(decoded_lines(file, encoding, BLOCK_BYTES))
    else:
        blocks = _with_line_feeds(_text_bytes(file))
    if file.limit is not None:
        blocks = _first_lines(blocks, file.limit)
    last = b"" if file.one_line else b"\n"
    for block in filter(None, blocks):
        last = block.replace(b"\n", b" ") if file.one_line else block
        yield last
    if not last.endswith(b"\n"):
        yield b"\n"


def decoded_lines(file: TextFile, encoding: str, longest: int = -1) -> Iterator[str]:
    """Each line with its end as LF, in pieces of at most `longest` characters."""
    encoding, number = file.encoding or encoding, 1
    text = decoded(stream_of(_text_bytes(file)), encoding, file.errors or "strict")
    try:
        lines = iter(partial(text.readline, longest), "")
        # The codecs of GB18030 and UTF-16-LE leave their byte-order marks in.
        for line in chain(filter(None, [without_mark(next(lines, ""))]), lines):
            if "\0" in line:
                # At the top of a file it shows UTF-16 or no text at all, rather than a bad byte.
                if number <= 2 or not file.is_lenient:
                    raise not_text(file.name, number, encoding, 0)
                line = line.replace("\0", " ")
            number += line[-1] == "\n"
            yield line
    except UnicodeDecodeError as error:
        number += error.object[: error.start].decode(error.encoding, "replace").count("\n")
        raise not_text(file.name, number, encoding, error.object[error.start]) from None
    except UnicodeError as error:
        cure = f"try encoding='{encoding}-le'"
        raise BadValue(f"cannot read {file.name}: {error}", cure) from None


def _as_utf8(lines: Iterator[str]) -> Iterator[bytes]:
    block = bytearray()
    for line in lines:
        if len(block) >= BLOCK_BYTES:
            yield bytes(block)
            block.clear()
        block += line.encode("utf-8", "surrogatepass")
    yield bytes(block)


def _with_line_feeds(blocks: Iterable[bytes]) -> Iterator[bytes]:
    unwanted = None
    for block in filter(None, blocks):
        text = without_mark(block) if unwanted is None else block.removeprefix(unwanted)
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
