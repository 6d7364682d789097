"""Writing vector files. Every write is atomic, and keys are checked before it begins."""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np

from wordvec._native.formats import print_rows
from wordvec.base import extras, interrupts, machine
from wordvec.base.arrays import Array
from wordvec.base.cosine import row_blocks
from wordvec.base.keys import Key
from wordvec.base.parallel import in_order
from wordvec.base.progress import progress_bar
from wordvec.errors import BadValue
from wordvec.io.atomic import atomic_path, atomic_write, check_writable
from wordvec.io.extensions import check_extension
from wordvec.io.paths import StrPath
from wordvec.io.streams import extension_of, open_output, plain_name
from wordvec.vectors.formats.precision import converted
from wordvec.vectors.formats.projector import labels_path as labels_path
from wordvec.vectors.formats.tables import FORMULA

FORMATS = ("native", "binary", "text", "glove", "projector", "csv", "parquet", "npz")

# A format's first extension asks for it. The others are customary too.
_CUSTOMARY = {
    "binary": [".bin", ".vec", ".emb"],
    "text": [".txt", ".text", ".vec", ".emb"],
    "glove": [".txt", ".text", ".vec", ".emb"],
    "projector": [".tsv", ".tab", ".txt"],
    "csv": [".csv", ".txt"],
    "parquet": [".parquet", ".pq"],
    "npz": [".npz"],
}
_EXTENSIONS = {usual[0]: kind for kind, usual in reversed(_CUSTOMARY.items())} | {".vec": "text"}
_BLOCK_CELLS = 1 << 17
_MAX_PRINTERS = 16  # more would only wait for the disk

# What each format cannot hold in a key. Surrogates that stand for undecodable bytes can be text.
_SURROGATES = "\ud800-\udc7f\udd00-\udfff"
_UNFIT = {
    "projector": ("the projector's labels", re.compile(f"[\t\r\n{_SURROGATES}]")),
    "csv": ("a CSV file", re.compile(f"[\r{_SURROGATES}]")),
    "parquet": ("a Parquet file", re.compile("[\ud800-\udfff]")),
    "npz": ("a NumPy archive", re.compile("\0")),
}
_UNFIT_FOR_ROW = "a word2vec file", re.compile(f"[ \t\r\n{_SURROGATES}]")
# The projector skips a label that JavaScript's trim() empties.
_BLANK_LABEL = re.compile(r"[\s\ufeff]*")


def format_for(path: StrPath) -> str:
    """The format that a file extension asks for, compression aside."""
    return _EXTENSIONS.get(extension_of(path), "native")


def _check_name(path: StrPath, kind: str) -> None:
    """Refuse an extension that promises another format than `kind`, which is not the native one."""
    cure = "leave the format to the extension, with save(path)"
    check_extension(path, f"in the {kind} format", _CUSTOMARY[kind], cure)


def check_keys(keys: Iterable[Key], path: StrPath) -> None:
    """Refuse now what the format for `path` could not hold."""
    if (kind := format_for(path)) != "native":
        _spelled(list(keys), kind)


def _spelled(keys: Sequence[Key], kind: str) -> Sequence[str]:
    """The keys as strings that will each come back from the file as one distinct key."""
    names = list(map(str, keys))
    target, unfit = _UNFIT.get(kind, _UNFIT_FOR_ROW)
    cure = "rename it, or save as .wordvec, which holds any key"
    blank = [""] if kind not in _UNFIT and "" in names else []
    if kind == "projector":
        blank = list(filter(_BLANK_LABEL.fullmatch, names))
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


def _cell(name: str) -> str:
    """A key in CSV. An apostrophe keeps a spreadsheet from running it as a formula."""
    name = f"'{name}" if FORMULA.match(name) else name
    return '"{}"'.format(name.replace('"', '""')) if re.search(r'[",\s]|^$', name) else name


def _printed(style: str, names: Sequence[str], vectors: Array) -> bytes | memoryview:
    if style == "csv":
        numbers = bytes(_printed("short", [""] * len(names), vectors)).replace(b" ", b",")
        cells = (_cell(name).encode("utf-8", "surrogateescape") for name in names)
        return b"".join(map(bytes.__add__, cells, numbers.splitlines(keepends=True)))
    if style == "short" and vectors.dtype == np.float64:
        rows = zip(names, vectors.tolist(), strict=True)
        return _lines([" ".join([name, *map(repr, row)]) for name, row in rows])
    return print_rows(style, _lines(names), np.ascontiguousarray(converted(vectors, np.float32)))


def _write_rows(
    file: IO[bytes], style: str, names: Sequence[str], vectors: Array, progress: bool
) -> None:
    """Threads print a few blocks ahead of the one being written."""
    rows, size = vectors.shape
    if len(names) != rows or not size:
        raise BadValue(f"cannot write {len(names):,} keys with {rows:,} vectors of size {size:,}")
    printers = min(machine.usable_cores(), _MAX_PRINTERS)
    blocks = list(row_blocks(rows, size, _BLOCK_CELLS))
    printed = in_order(lambda part: _printed(style, names[part], vectors[part]), blocks, printers)
    with progress_bar(progress, "Saving", rows, "rows") as bar:
        for block, text in zip(blocks, printed, strict=True):
            file.write(text)
            bar.update(block.stop - block.start)


def write_word2vec(
    path: StrPath,
    keys: Sequence[Key],
    vectors: Array,
    *,
    binary: bool,
    header: bool = True,
    classic: bool = False,
    progress: bool = False,
) -> None:
    """With `classic`, as the original: each number is "%f ", and no name means compression."""
    if not classic:
        _check_name(path, "binary" if binary else "text")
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


def write_projector(
    path: StrPath, keys: Sequence[Key], vectors: Array, *, progress: bool = False
) -> None:
    """TensorBoard's pair. A metadata file of one column has no header line."""
    names = _spelled(keys, "projector")
    labels = labels_path(path)
    with ExitStack() as last, atomic_path(labels) as new_labels, atomic_path(path) as new_vectors:
        with open_output(new_labels) as file:
            file.write(_lines(names))
        with open_output(new_vectors) as file:
            _write_rows(file, "tabs", names, vectors, progress)
        check_writable(path)
        last.enter_context(interrupts.held())
        if labels.is_file():  # no reader may find the old keys beside the new numbers
            labels.resolve().unlink()


def _write_parquet(file: IO[bytes], keys: Sequence[Any], vectors: Array) -> None:
    """Two columns: `key`, of strings or of integers, and `vector`, of lists of a fixed size."""
    arrow = extras.require("pyarrow", "tables")
    rows, size = vectors.shape
    dtype = np.promote_types(vectors.dtype, np.float32)  # few readers take half floats
    key_type = arrow.int64() if rows and isinstance(keys[0], int) else arrow.string()
    schema = arrow.schema(
        {"key": key_type, "vector": arrow.list_(arrow.from_numpy_dtype(dtype), size)}
    )
    settings = {"use_dictionary": False, "write_page_checksum": True}
    with extras.require("pyarrow.parquet", "tables").ParquetWriter(file, schema, **settings) as out:
        for block in row_blocks(rows, size):
            values = np.ascontiguousarray(vectors[block], dtype).ravel()
            lists = arrow.FixedSizeListArray.from_arrays(arrow.array(values), size)
            out.write_table(arrow.table([keys[block], lists], schema=schema))


def _write_npz(file: IO[bytes], keys: Sequence[Any], vectors: Array) -> None:
    """Two arrays, `keys` and `vectors`, which np.load reads without unpickling."""
    np.savez(file, keys=np.array(keys) if keys else np.array([], str), vectors=vectors)


def write_vectors(
    path: StrPath, kind: str, keys: Sequence[Key], vectors: Array, progress: bool
) -> None:
    """Write any of the formats but the native one."""
    _check_name(path, kind)
    if kind == "projector":
        return write_projector(path, keys, vectors, progress=progress)
    if kind not in _UNFIT:
        binary, header = kind == "binary", kind != "glove"
        return write_word2vec(path, keys, vectors, binary=binary, header=header, progress=progress)
    names = _spelled(keys, kind)
    with open_output(path) as file:
        if kind == "csv":
            file.write(_lines([",".join(["key", *(f"dim_{n}" for n in range(vectors.shape[1]))])]))
            return _write_rows(file, "csv", names, vectors, progress)
        ids = all(isinstance(key, int) and abs(key) < 2**63 for key in keys)
        write = _write_parquet if kind == "parquet" else _write_npz
        if plain_name(path) == Path(path):
            return write(file, keys if ids else names, vectors)
        with tempfile.TemporaryFile() as plain:  # a compressed stream cannot seek
            write(plain, keys if ids else names, vectors)
            plain.seek(0)
            return shutil.copyfileobj(plain, file)
