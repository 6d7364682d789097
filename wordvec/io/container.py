"""The native file: named arrays in a safetensors container, mapped rather than read.

Its one metadata entry, "wordvec", is JSON: {"kind": ..., "version": ..., "info": {...}}. kinds.py
lists the kinds and their versions. Nothing in a file is ever executed.
"""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from wordvec.errors import BadValue, WordvecError, file_errors
from wordvec.io.atomic import atomic_path
from wordvec.io.kinds import VERSIONS
from wordvec.io.mapping import map_file
from wordvec.io.paths import StrPath, given_path

_DTYPES = {
    "BOOL": "?", "U8": "u1", "I8": "i1", "U16": "<u2", "I16": "<i2", "U32": "<u4", "I32": "<i4",
    "U64": "<u8", "I64": "<i8", "F16": "<f2", "F32": "<f4", "F64": "<f8",
}  # fmt: skip
_COPY_BYTES = 1 << 20


@dataclass(frozen=True)
class Stored:
    kind: str
    version: int
    info: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


def save(
    path: StrPath,
    kind: str,
    info: Mapping[str, Any],
    arrays: Mapping[str, NDArray[Any]],
    version: int = 1,
) -> None:
    """Write atomically. Equal content gives equal bytes."""
    metadata = json.dumps({"kind": kind, "version": version, "info": info}, sort_keys=True)
    with atomic_path(path) as scratch:
        contiguous = {name: _contiguous(array, scratch.parent) for name, array in arrays.items()}
        try:
            save_file(contiguous, scratch, {"wordvec": metadata})
        except SafetensorError as error:
            raise OSError(str(error)) from error


def _contiguous(array: NDArray[Any], folder: Path) -> NDArray[Any]:
    """Copy a large strided array, such as weights in training, to a file rather than to memory."""
    if array.flags.c_contiguous or array.nbytes <= _COPY_BYTES:
        return np.ascontiguousarray(array)
    rows = max(_COPY_BYTES // array[0].nbytes, 1)
    with tempfile.TemporaryFile(dir=folder) as file:
        for start in range(0, len(array), rows):
            file.write(np.ascontiguousarray(array[start : start + rows]).data)
        file.flush()
        return map_file(file).view(array.dtype).reshape(array.shape)


def nested(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """One object's arrays, named so that another's file can hold them."""
    return {prefix + name: array for name, array in arrays.items()}


def inside(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """The inverse of `nested`."""
    return {n.removeprefix(prefix): array for n, array in arrays.items() if n.startswith(prefix)}


def looks_native(head: bytes) -> bool:
    """Whether a file that starts with these (10 or more) bytes is a container."""
    return head[4:10] == b'\0\0\0\0{"'


def load(path: StrPath, *kinds: str, writable: bool = False, name: str | None = None) -> Stored:
    """Map a file of one of `kinds` or, if none is given, of any. Errors call it `name`.

    The arrays are read-only, or with `writable` copy-on-write: the file itself never changes.
    """
    path = given_path(path)
    name = name or path
    with file_errors("read", name), damage_errors(name):
        # safe_open calls any failure to open a missing file, so it comes second.
        with Path(path).open("rb") as file:
            if not looks_native(file.read(10)):
                raise BadValue(f"{name} is not a native wordvec file", "give one that save() wrote")
            mapped = map_file(file, "c" if writable else "r")
        with safe_open(path, "numpy") as checked:  # validates every shape and offset
            metadata = checked.metadata() or {}
        if "wordvec" not in metadata:
            raise BadValue(f"{name} is another program's safetensors file", "load it with that")
        label = json.loads(metadata["wordvec"])
        kind, version, info = str(label["kind"]), int(label["version"]), {**label["info"]}
        stored = Stored(kind, version, info, _arrays_in(mapped))
    if kinds and kind not in kinds:
        wanted = " or ".join(map(repr, kinds))
        cure = "load it with the class that saved it"
        raise BadValue(f"{name} holds {kind!r}, not {wanted}", cure)
    if kinds and version > VERSIONS[kind]:
        raise BadValue(
            f"{name} is in version {version} of the {kind!r} format, and this release reads up to "
            f"version {VERSIONS[kind]}",
            "upgrade wordvec",
        )
    return stored


@contextmanager
def damage_errors(path: StrPath) -> Iterator[None]:
    """Report a missing entry or an impossible value, met while unpacking `path`, as damage."""
    try:
        yield
    except WordvecError:
        raise
    except (SafetensorError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise BadValue(
            f"{path} is damaged or cut short ({error})", "copy or save it again"
        ) from error


def _arrays_in(mapped: NDArray[np.uint8]) -> dict[str, NDArray[Any]]:
    """safetensors' own reader copies each array, so the views are made here."""
    start = 8 + int.from_bytes(mapped[:8].tobytes(), "little")
    entries = json.loads(mapped[8:start].tobytes())
    del entries["__metadata__"]
    body = mapped[start:]
    return {
        name: body[slice(*entry["data_offsets"])]
        .view(_DTYPES[entry["dtype"]])
        .reshape(entry["shape"])
        for name, entry in entries.items()
    }
