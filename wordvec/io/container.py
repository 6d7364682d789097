"""The native file: named arrays in a safetensors container, mapped rather than read.

Its one metadata entry, "wordvec", is JSON: {"kind": ..., "version": ..., "info": {...}}. kinds.py
lists the kinds and their versions. Nothing in a file is ever executed.

The array "checksums" has the CRC-32 of the header, and then of each other array in the order of
their names. The metadata says "checksums" too, so that no one damaged byte hides that it has them.

Under a name such as x.pkl the container is wrapped in a pickle, which `load` steps over.
"""

import json
import pickle
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import save_file

from wordvec.base import mapped
from wordvec.base.arrays import Array, Arrays
from wordvec.base.cosine import row_blocks
from wordvec.base.system import map_file, temporary_file
from wordvec.errors import BadValue, WordvecError, file_errors
from wordvec.io import signatures
from wordvec.io.atomic import atomic_path, check_writable, scratch_folder
from wordvec.io.extensions import PICKLE_EXTENSIONS
from wordvec.io.kinds import MAPPED, VERSIONS
from wordvec.io.paths import StrPath, given_path
from wordvec.io.streams import extension_of, kind_of_content, open_output, plain_name, unpacked_path

Info = dict[str, Any]  # JSON values

_DTYPES = {
    "BOOL": "?", "U8": "u1", "I8": "i1", "U16": "<u2", "I16": "<i2", "U32": "<u4", "I32": "<i4",
    "U64": "<u8", "I64": "<i8", "F16": "<f2", "F32": "<f4", "F64": "<f8",
}  # fmt: skip
_SMALL_BYTES = 1 << 20  # an array of this size is copied or checked in no time
_CHECKSUMS = "checksums"
_PICKLE_START = b"\x80\x04cwordvec\n"  # and then the name of a class
_PICKLE_BYTES = 64  # before the container, whose arrays so stay aligned


@dataclass(frozen=True)
class Stored:
    kind: str
    version: int
    info: Info
    arrays: Arrays
    has_checksums: bool = False


def save(
    path: StrPath,
    kind: str,
    info: Mapping[str, Any],
    arrays: Mapping[str, Array],
    version: int | None = None,
    *,
    class_name: str = "",
) -> None:
    """Write atomically, and compressed if the extension says so. Equal content gives equal bytes.

    `class_name` is the public class that unpickling gives, if the extension promises a pickle.
    """
    path = given_path(path)
    mapped.verify(*arrays.values())  # or else damage would get sound checksums
    label = {"kind": kind, "version": version or VERSIONS[kind], "info": info, _CHECKSUMS: "crc32"}
    is_pickle = bool(class_name) and extension_of(path) in PICKLE_EXTENSIONS
    if plain_name(path) == Path(path) and not is_pickle:
        with atomic_path(path) as scratch:
            return _write(scratch, label, arrays)
    check_writable(path)
    with file_errors("write", path), scratch_folder() as folder:
        _write(plain := folder / "plain", label, arrays)
        with plain.open("rb") as written, open_output(path) as file:
            file.write(_pickle_start(class_name, plain.stat().st_size) if is_pickle else b"")
            shutil.copyfileobj(written, file)
            file.write(pickle.BUILD + pickle.STOP if is_pickle else b"")


def _pickle_start(class_name: str, size: int) -> bytes:
    """Makes an object of the class, whose state is the `size` bytes that follow."""
    start = _PICKLE_START + f"{class_name}\n".encode() + pickle.EMPTY_TUPLE + pickle.NEWOBJ
    padded = start.ljust(_PICKLE_BYTES - 9, pickle.MEMOIZE)
    return padded + pickle.BINBYTES8 + size.to_bytes(8, "little")


def _write(path: Path, label: Info, arrays: Mapping[str, Array]) -> None:
    """The checksums are of what was written, since other threads may be training the arrays."""
    contiguous = {name: _contiguous(array, path.parent) for name, array in arrays.items()}
    contiguous[_CHECKSUMS] = np.zeros(len(arrays) + 1, np.uint32)
    try:
        save_file(contiguous, path, {"wordvec": json.dumps(label, sort_keys=True)})
    except SafetensorError as error:
        raise OSError(str(error)) from error
    with path.open("r+b") as file:
        header, entries, _ = _header_of(data := map_file(file))
        file.seek(len(header) + entries.pop(_CHECKSUMS)["data_offsets"][0])
        written = _views(data[len(header) :], entries)
        parts = [header, *(written[name] for name in sorted(written))]
        file.write(np.array(list(map(_checksum, parts)), "<u4").data)


def _contiguous(array: Array, folder: Path) -> Array:
    """Copy a large strided array, such as weights in training, to a file rather than to memory."""
    if array.flags.c_contiguous or array.nbytes <= _SMALL_BYTES:
        return np.ascontiguousarray(array)
    with temporary_file(folder) as file:
        for block in row_blocks(len(array), array[0].nbytes, _SMALL_BYTES):
            file.write(np.ascontiguousarray(array[block]).data)
        file.flush()
        return map_file(file).view(array.dtype).reshape(array.shape)


def _checksum(array: Array) -> int:
    """In steps, between which Ctrl-C is served."""
    data, checksum, step = array.reshape(-1).view(np.uint8), 0, 64 * _SMALL_BYTES
    for start in range(0, len(data), step):
        checksum = zlib.crc32(data[start : start + step].data, checksum)
    return checksum


def nested(prefix: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    """One object's arrays, named so that another's file can hold them."""
    return {prefix + name: array for name, array in arrays.items()}


def inside(prefix: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    """The inverse of `nested`."""
    return {n.removeprefix(prefix): array for n, array in arrays.items() if n.startswith(prefix)}


def is_native(path: StrPath) -> bool:
    """Whether this is a regular file that `load` opens: a container, which may be compressed."""
    try:
        return kind_of_content(path) == "native"
    except BadValue:  # such as a zip of several files
        return False


def load(
    path: StrPath,
    *kinds: str,
    writable: bool = False,
    verify: bool = False,
    name: str | None = None,
) -> Stored:
    """Map a file of one of `kinds` or, if none is given, of any. Errors call it `name`.

    The arrays are read-only, or with `writable` copy-on-write: the file itself never changes.
    Large arrays that stay mapped are checked with `verify`, or else by `mapped.verify`.
    """
    path = given_path(path)
    name = name or path
    with file_errors("read", name), unpacked_path(path) as plain, Path(plain).open("rb") as file:
        data = _unwrapped(map_file(file, "c" if writable else "r"))
        unedited = _unwrapped(map_file(file))
    verify |= plain != path  # unpacking has read it all
    stored = parse(data, *kinds, verify=verify, name=name)
    if stored.has_checksums and not verify:
        mapped.defer(data, partial(parse, unedited, verify=True, name=name))
    return stored


def _unwrapped(data: NDArray[np.uint8]) -> NDArray[np.uint8]:
    is_pickle = data[: len(_PICKLE_START)].tobytes() == _PICKLE_START
    return data[_PICKLE_BYTES : -len(pickle.BUILD + pickle.STOP)] if is_pickle else data


def parse(data: NDArray[np.uint8], *kinds: str, verify: bool, name: str) -> Stored:
    """What the bytes of a container hold, as views of them."""
    if signatures.kind_of(data[:10].tobytes()) != "native":
        raise BadValue(f"{name} is not a native wordvec file", "give one that save() wrote")
    with damage_errors(name):
        header, entries, metadata = _header_of(data)
        if "wordvec" not in metadata and _CHECKSUMS not in entries:
            raise BadValue(f"{name} is another program's safetensors file", "load it with that")
        arrays = _views(body := data[len(header) :], entries)
        if sum(array.nbytes for array in arrays.values()) != len(body):
            raise ValueError("it is not as long as its arrays")
        label = json.loads(metadata["wordvec"])
        if has_checksums := _CHECKSUMS in label or _CHECKSUMS in arrays:
            _check(arrays.pop(_CHECKSUMS).tolist(), header, arrays, verify)
        kind, version, info = str(label["kind"]), int(label["version"]), {**label["info"]}
    if kinds and kind not in kinds:
        wanted = " or ".join(map(repr, kinds))
        cure = "load it with the class that saved it"
        raise BadValue(f"{name} holds {kind!r}, not {wanted}", cure)
    if kinds:
        check_version(kind, version, name)
    return Stored(kind, version, info, arrays, has_checksums)


def check_version(kind: str, version: int, name: str) -> None:
    if version > VERSIONS[kind]:
        raise BadValue(
            f"{name} is in version {version} of the {kind!r} format, and this release reads up to "
            f"version {VERSIONS[kind]}",
            "upgrade wordvec",
        )


def _check(checksums: list[int], header: NDArray[np.uint8], arrays: Arrays, verify: bool) -> None:
    if checksums[0] != _checksum(header):
        raise ValueError("the checksum of its header is wrong")
    for (name, array), checksum in zip(sorted(arrays.items()), checksums[1:], strict=True):
        is_due = verify or array.nbytes <= _SMALL_BYTES or not name.endswith(MAPPED)
        if is_due and checksum != _checksum(array):
            raise ValueError(f"the checksum of its array {name!r} is wrong")


@contextmanager
def damage_errors(path: StrPath) -> Iterator[None]:
    """Report a missing entry or an impossible value, met while unpacking `path`, as damage."""
    try:
        yield
    except WordvecError:
        raise
    except (LookupError, OverflowError, TypeError, ValueError) as error:
        raise BadValue(
            f"{path} is damaged or cut short ({error})", "copy or save it again"
        ) from error


def _header_of(data: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], Info, Info]:
    """The header's bytes, the description of each array, and the metadata."""
    length = 8 + int.from_bytes(data[:8].tobytes(), "little")
    if length > min(len(data), 100_000_008):  # safetensors' limit
        raise ValueError("its header is too long")
    entries = json.loads(data[8:length].tobytes().decode())
    return data[:length], entries, {**entries.pop("__metadata__", {})}


def _views(body: NDArray[np.uint8], entries: Info) -> Arrays:
    """safetensors' own reader copies each array, and opens the file again by its name."""
    return {
        name: body[slice(*entry["data_offsets"])]
        .view(_DTYPES[entry["dtype"]])
        .reshape(entry["shape"])
        for name, entry in entries.items()
    }
