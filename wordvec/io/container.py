"""The native file: named arrays in a safetensors container, mapped rather than read.

Its one metadata entry, "wordvec", is JSON: {"kind": ..., "version": ..., "info": {...}}. Each kind
has its own version, which only grows. Nothing in a file is ever executed.
"""

import json
import mmap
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
from wordvec.io.paths import StrPath, given_path

_DTYPES = {
    "BOOL": "?", "U8": "u1", "I8": "i1", "U16": "<u2", "I16": "<i2", "U32": "<u4", "I32": "<i4",
    "U64": "<u8", "I64": "<i8", "F16": "<f2", "F32": "<f4", "F64": "<f8",
}  # fmt: skip


@dataclass(frozen=True)
class Stored:
    kind: str
    version: int
    info: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


def save(
    path: StrPath,
    kind: str,
    version: int,
    info: Mapping[str, Any],
    arrays: Mapping[str, NDArray[Any]],
) -> None:
    """Write atomically. Equal content gives equal bytes."""
    metadata = json.dumps({"kind": kind, "version": version, "info": info}, sort_keys=True)
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with atomic_path(path) as scratch:
        try:
            save_file(contiguous, scratch, {"wordvec": metadata})
        except SafetensorError as error:
            raise OSError(str(error)) from error


def looks_native(head: bytes) -> bool:
    """Whether a file that starts with these (10 or more) bytes is a container."""
    return head[4:10] == b'\0\0\0\0{"'


def load(path: StrPath, kinds: Mapping[str, int] | None, *, writable: bool = False) -> Stored:
    """Map a file. `kinds` gives each accepted kind its newest known version; None accepts any.

    The arrays are read-only, or with `writable` copy-on-write: the file itself never changes.
    """
    path = given_path(path)
    with file_errors("read", path), Path(path).open("rb") as file:
        if not looks_native(file.read(10)):
            raise BadValue(f"{path} is not a native wordvec file; give one that save() wrote")
        with damage_errors(path):
            with safe_open(path, "numpy") as checked:  # validates every shape and offset
                metadata = checked.metadata() or {}
            if "wordvec" not in metadata:
                raise BadValue(f"{path} is another program's safetensors file; load it with that")
            access = mmap.ACCESS_COPY if writable else mmap.ACCESS_READ
            arrays = _map_arrays(mmap.mmap(file.fileno(), 0, access=access))
            label = json.loads(metadata["wordvec"])
            stored = Stored(str(label["kind"]), int(label["version"]), {**label["info"]}, arrays)
    if kinds is not None and stored.kind not in kinds:
        raise BadValue(
            f"{path} holds {stored.kind!r}, not {' or '.join(map(repr, kinds))}; "
            "load it with the class that saved it"
        )
    if kinds is not None and stored.version > kinds[stored.kind]:
        raise BadValue(
            f"{path} is in version {stored.version} of the {stored.kind!r} format, and this "
            f"release reads up to version {kinds[stored.kind]}; upgrade wordvec"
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
            f"{path} is damaged or cut short ({error}); copy or save it again"
        ) from error


def _map_arrays(mapped: mmap.mmap) -> dict[str, NDArray[Any]]:
    """safetensors' own reader copies each array, so the views are made here."""
    start = 8 + int.from_bytes(mapped[:8], "little")
    entries = json.loads(mapped[8:start])
    del entries["__metadata__"]
    body = np.frombuffer(mapped, np.uint8, offset=start)
    return {
        name: body[slice(*entry["data_offsets"])]
        .view(_DTYPES[entry["dtype"]])
        .reshape(entry["shape"])
        for name, entry in entries.items()
    }
