"""Writing vector files. Every write is atomic, and keys are checked before it begins."""

import re
import shutil
import tempfile
from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from wordvec._native.formats import print_rows
from wordvec.base import machine
from wordvec.base.keys import Key
from wordvec.base.progress import progress_bar
from wordvec.errors import BadValue
from wordvec.formats import native
from wordvec.formats.precision import converted
from wordvec.io import container
from wordvec.io.atomic import atomic_write, check_writable
from wordvec.io.paths import StrPath
from wordvec.io.streams import open_output, plain_name

FORMATS = ("native", "binary", "text", "glove", "projector")

_ENDINGS = {".bin": "binary", ".txt": "text", ".vec": "text", ".tsv": "projector"}
_BLOCK_CELLS = 1 << 17
_MAX_PRINTERS = 4  # more would only wait for the disk

# Of the surrogates, only those that stand for undecodable bytes can be written.
_UNFIT_FOR_ROW = re.compile("[ \t\r\n\ud800-\udc7f\udd00-\udfff]")
_UNFIT_FOR_LABEL = re.compile("[\t\r\n\ud800-\udc7f\udd00-\udfff]")


def format_for(path: StrPath) -> str:
    """The format that a name's ending asks for, compression aside."""
    return _ENDINGS.get(plain_name(path).suffix.lower(), "native")


def check_keys(keys: Iterable[Key], path: StrPath) -> None:
    """Refuse now what the format for `path` could not hold."""
    if (kind := format_for(path)) != "native":
        _spelled(list(keys), kind)


def _spelled(keys: Sequence[Key], kind: str) -> Sequence[str]:
    """The keys as strings that will each come back from the file as one distinct key."""
    names = list(map(str, keys))
    unfit = _UNFIT_FOR_LABEL if kind == "projector" else _UNFIT_FOR_ROW
    cure = "rename it, or save as .wordvec, which holds any key"
    target = "the projector's labels" if kind == "projector" else "a word2vec file"
    blank = [name for name in names if not name.strip(" ")]
    if blank or unfit.search("".join(names)):
        name = next(filter(unfit.search, names), None) or blank[0]
        problem = f"holds {found[0]!r}" if (found := unfit.search(name)) else "is blank"
        raise BadValue(f"the key {name!r} {problem}, so it cannot go in {target}; {cure}")
    if names != keys and len(set(names)) < len(set(keys)):
        name = Counter(names).most_common(1)[0][0]
        raise BadValue(f"the keys {name} and {name!r} would be the same in {target}; {cure}")
    return names


def _lines(names: Sequence[str]) -> bytes:
    return "\n".join([*names, ""]).encode("utf-8", "surrogateescape")


def _printed(style: str, names: Sequence[str], vectors: NDArray[Any]) -> bytes | memoryview:
    if style == "short" and vectors.dtype == np.float64:
        rows = zip(names, vectors.tolist(), strict=True)
        return _lines([" ".join([name, *map(repr, row)]) for name, row in rows])
    return print_rows(style, _lines(names), np.ascontiguousarray(converted(vectors, np.float32)))


def _write_rows(
    file: IO[bytes], style: str, names: Sequence[str], vectors: NDArray[Any], progress: bool
) -> None:
    """Threads print a few blocks ahead of the one being written."""
    rows, size = vectors.shape
    if len(names) != rows or not size:
        raise BadValue(f"cannot write {len(names):,} keys with {rows:,} vectors of size {size:,}")
    step = max(1, _BLOCK_CELLS // size)
    printers = min(machine.usable_cores(), _MAX_PRINTERS)
    ahead: deque[Future[bytes | memoryview]] = deque()
    with (
        ThreadPoolExecutor(printers) as pool,
        progress_bar(progress, "Saving", rows, "rows") as bar,
    ):
        for start in range(0, rows, step):
            block = slice(start, start + step)
            ahead.append(pool.submit(_printed, style, names[block], vectors[block]))
            if len(ahead) > 2 * printers:
                file.write(ahead.popleft().result())
            bar.update(min(step, rows - start))
        file.writelines(printed.result() for printed in ahead)


def write_word2vec(
    path: StrPath,
    keys: Sequence[Key],
    vectors: NDArray[Any],
    *,
    binary: bool,
    header: bool = True,
    classic: bool = False,
    progress: bool = False,
) -> None:
    """With `classic`, as the original: each number is "%f ", and no name means compression."""
    names = list(map(str, keys)) if classic else _spelled(keys, "text")
    style = "binary" if binary else "fixed" if classic else "short"
    with atomic_write(path) if classic else open_output(path) as file:
        if header:
            file.write(b"%d %d\n" % vectors.shape)
        _write_rows(file, style, names, vectors, progress)


def write_counts(
    path: StrPath, keys: Sequence[Key], counts: Iterable[int], *, classic: bool = False
) -> None:
    """Write a word and a number on each line. `classic` is as for write_word2vec."""
    rows = zip(keys if classic else _spelled(keys, "text"), counts, strict=True)
    with atomic_write(path) if classic else open_output(path) as file:
        file.write(_lines([f"{name} {count}" for name, count in rows]))


def labels_path(path: StrPath) -> Path:
    """Where the projector's second file goes: beside the first."""
    return Path(path).with_name(f"{plain_name(path).stem}_metadata.tsv")


def write_projector(
    path: StrPath, keys: Sequence[Key], vectors: NDArray[Any], *, progress: bool = False
) -> None:
    """TensorBoard's pair. A metadata file of one column has no header line."""
    names = _spelled(keys, "projector")
    check_writable(path)
    with open_output(labels_path(path)) as labels, open_output(path) as file:
        labels.write(_lines(names))
        labels.flush()  # a full disk shows before either file is replaced
        _write_rows(file, "tabs", names, vectors, progress)


def write_native(path: StrPath, arrays: Mapping[str, NDArray[Any]]) -> None:
    if plain_name(path) == Path(path):
        container.save(path, native.KIND, {}, arrays)
        return
    with (
        open_output(path) as file,
        tempfile.TemporaryDirectory(prefix="wordvec-") as folder,
    ):
        plain = Path(folder, "plain.wordvec")
        write_native(plain, arrays)
        with plain.open("rb") as written:
            shutil.copyfileobj(written, file)
