"""Keys (words, or integer ids) as bytes, for native files and for tables in C.

A string is its UTF-8, lone surrogates included. An integer is the byte 0xFF, which UTF-8 never
holds, then its decimal digits. So 7 and "7" stay apart.
"""

from collections.abc import Iterable
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec.errors import BadType

Key = str | int

INTEGER_MARK = b"\xff"


def encode_key(key: object) -> bytes:
    if isinstance(key, str):
        return key.encode("utf-8", "surrogatepass")
    if isinstance(key, Integral):
        return INTEGER_MARK + b"%d" % int(key)
    raise BadType(f"a key must be a string or an integer, not {key!r}; convert it with str()")


def decode_key(data: bytes) -> Key:
    return int(data[1:]) if data[:1] == INTEGER_MARK else data.decode("utf-8", "surrogatepass")


def pack(items: Iterable[bytes]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """All the items' bytes, and offsets such that item i is data[offsets[i]:offsets[i + 1]]."""
    listed = list(items)
    offsets = np.zeros(len(listed) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, listed), np.int64, len(listed)), out=offsets[1:])
    return np.frombuffer(b"".join(listed), np.uint8), offsets


def pack_keys(keys: Iterable[Key]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    return pack(map(encode_key, keys))


def unpack_keys(data: NDArray[np.uint8], offsets: NDArray[np.int64]) -> list[Key]:
    """The inverse of pack_keys. Give offsets[:n + 1] for only the first n keys."""
    packed = data[: offsets[-1]].tobytes()
    if len(offsets) > 1 and INTEGER_MARK not in packed and b"\0" not in packed:
        # With a NUL before each key, one decode and one split do the work of the loop below.
        marked = np.insert(np.frombuffer(packed, np.uint8), offsets[:-1], 0)
        return [*str(marked[1:].data, "utf-8", "surrogatepass").split("\0")]
    return [decode_key(packed[start:stop]) for start, stop in pairwise(offsets.tolist())]


def is_key(value: object) -> bool:
    return isinstance(value, str | Integral)


def key_list(name: str, keys: Iterable[Any]) -> list[Any]:
    """Refuse one string where several keys are expected: it would be taken letter by letter."""
    if isinstance(keys, str | bytes) or not isinstance(keys, Iterable):
        raise BadType(f"{name} must be a list of keys, not {keys!r}; put it in a list, or split it")
    return list(keys)


def plain_key(key: object) -> Key:
    """A Python string or integer, where NumPy's was given."""
    if isinstance(key, str):
        return str(key)
    if isinstance(key, Integral):
        return int(key)
    raise BadType(f"a key must be a string or an integer, not {key!r}; convert it with str()")
