"""Files as streams of bytes, through whatever compression they have."""

import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from wordvec.errors import BadValue
from wordvec.io.atomic import atomic_path
from wordvec.io.compression import read_errors, unpacked
from wordvec.io.paths import StrPath

COMPRESSED_ENDINGS = (".gz", ".bz2", ".xz", ".zst", ".zip")


def plain_name(path: StrPath) -> Path:
    """The name without its compression's ending."""
    name = Path(path)
    return name.with_suffix("") if name.suffix.lower() in COMPRESSED_ENDINGS else name


class Source:
    """Reads exactly as many bytes as asked, unless the file ends."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self.name = name
        self._stream = stream

    def read(self, size: int) -> bytes:
        with read_errors(self.name):
            return self._stream.read(size)


@contextmanager
def open_source(path: StrPath, member: str | None) -> Iterator[Source]:
    name = str(path)
    with ExitStack() as stack:
        with read_errors(name):
            file = stack.enter_context(Path(path).open("rb"))
            stream: IO[bytes] = file
            if file.peek(4).startswith((b"PK\3\4", b"PK\5\6")):
                archive = stack.enter_context(zipfile.ZipFile(file))
                member = _choose_member(archive, member, name)
                name = f"{member} in {name}"
                stream = stack.enter_context(archive.open(member))
            elif member is not None:
                raise BadValue(f"{name} is not a zip file; leave out member= (--member)")
            stream = stack.enter_context(unpacked(stream))
        yield Source(stream, name)


def _choose_member(archive: zipfile.ZipFile, member: str | None, name: str) -> str:
    files = [
        entry.filename
        for entry in archive.infolist()
        if not entry.is_dir()
        and not entry.filename.startswith("__MACOSX/")
        and Path(entry.filename).name != ".DS_Store"
    ]
    if not files:
        raise BadValue(f"{name} is a zip file with nothing in it; download it again")
    if member in files:
        return str(member)
    if member is None and len(files) == 1:
        return files[0]
    listed = ", ".join(map(repr, files[:30])) + (", ..." if len(files) > 30 else "")
    problem = f"holds {len(files):,} files" if member is None else f"has no {member!r}"
    raise BadValue(f"{name} {problem}; pick one with member= (--member): {listed}")


@contextmanager
def open_output(path: StrPath) -> Iterator[IO[bytes]]:
    """Write atomically, compressed as the name's ending says."""
    ending = Path(path).suffix.lower()
    with atomic_path(path) as scratch, ExitStack() as stack:
        if ending == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED))
            yield stack.enter_context(archive.open(scratch.stem, "w", force_zip64=True))
        elif ending in COMPRESSED_ENDINGS:
            yield stack.enter_context(xopen(scratch, "wb", threads=0, format=ending[1:]))
        else:
            yield stack.enter_context(scratch.open("wb"))
