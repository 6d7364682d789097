"""The arrays that hold vectors in a native file, whether alone or as part of a model.

vectors      [rows, size] floats; or, if they are quantised, the arrays of codes.py
key_bytes    the keys, packed as wordvec.base.keys describes
key_offsets  int64 [rows + 1]
key_index    uint64 [rows], ascending: CRC-32 of a key's bytes << 32 | its row
counts       int64 [rows], if known
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from wordvec._native.subwords import index_words
from wordvec.base.arrays import Array, Arrays
from wordvec.base.keys import (
    INTEGER_MARK,
    Key,
    PackedStrings,
    decode_key,
    encode_key,
    pack_keys,
    unpack_keys,
)
from wordvec.io import container

# Every kind of file that holds these arrays, or in the last two a SubwordStorage's and the keys.
KINDS = ("vectors", "word2vec", "glove", "doc2vec", "node2vec", "subword-vectors", "fasttext")

_ROW_BITS = 32


@dataclass(frozen=True)
class PackedKeys:
    """Keys that are searched where they lie in a mapped file, so opening it reads none of them."""

    data: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    index: NDArray[np.uint64]
    source: str = "the file"

    @classmethod
    def of(cls, keys: Sequence[Key]) -> "PackedKeys":
        return cls.indexed(pack_keys(keys))

    @classmethod
    def indexed(cls, keys: PackedStrings) -> "PackedKeys":
        return cls(*keys, np.sort(index_words(*keys)))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], source: str) -> "PackedKeys":
        """The inverse of `key_arrays`. Raises ValueError for arrays that disagree."""
        keys, index = PackedStrings.from_arrays(arrays, "key", mapped=True), arrays["key_index"]
        if index.dtype != np.uint64 or index.shape != (keys.total,):
            raise ValueError("its keys disagree")
        return cls(*keys, index, source)

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, row: int) -> Key:
        with container.damage_errors(self.source):
            return decode_key(self._bytes(row))

    def _bytes(self, row: int) -> bytes:
        return self.data[self.offsets[row] : self.offsets[row + 1]].tobytes()

    def get(self, key: object) -> int | None:
        """The row of a key, as dict.get would give it."""
        if not isinstance(key, str | Integral):
            return None
        wanted = encode_key(key)
        hashed = crc32(wanted)
        first = int(self.index.searchsorted(np.uint64(hashed << _ROW_BITS)))
        for place in range(first, len(self)):
            found, row = divmod(int(self.index[place]), 1 << _ROW_BITS)
            if found != hashed:
                break
            if row < len(self) and self._bytes(row) == wanted:
                return row
        return None

    def has_integers(self) -> bool:
        return bool((self.data == INTEGER_MARK[0]).any())

    def unpack(self, limit: int | None = None) -> list[Key]:
        with container.damage_errors(self.source):
            return unpack_keys(self.data, self.offsets[: None if limit is None else limit + 1])


def key_arrays(keys: PackedKeys, counts: NDArray[np.int64] | None) -> Arrays:
    arrays: Arrays = {"key_bytes": keys.data, "key_offsets": keys.offsets, "key_index": keys.index}
    return arrays if counts is None else {**arrays, "counts": counts}
