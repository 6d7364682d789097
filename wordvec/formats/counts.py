"""Word-count files: a word and its count on each line, as word2vec, GloVe and gensim write them."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from wordvec.base.keys import Key
from wordvec.errors import BadValue, warn
from wordvec.io.compression import read_errors
from wordvec.io.paths import StrPath, given_path
from wordvec.io.streams import open_source

MAX_DIGITS = 12  # so that all epochs together fit 64 bits

# In the classic tools a word that starts with NUL is empty. gensim's keys may hold spaces.
_CLASSIC_LINE = re.compile(rf"[ \t]*([^ \t\0]*)[ \t]+([0-9]{{1,{MAX_DIGITS}}})")
_LINE = re.compile(r"[ \t]*(.*[^ \t]|)[ \t]+([0-9]{1,18})(?:\.[0-9]*)?")


def read_counts(
    path: StrPath, encoding: str = "utf-8-sig", errors: str = "surrogateescape", *, classic: bool
) -> Iterator[tuple[str, int]]:
    """Yield each line's word and count."""
    with open_source(given_path(path), None) as source, read_errors(source.name):
        for number, line in enumerate(
            io.TextIOWrapper(io.BytesIO(source.read(-1)), encoding, errors), 1
        ):
            line = line.rstrip(" \t\n")
            if entry := (_CLASSIC_LINE if classic else _LINE).fullmatch(line):
                yield entry[1], int(entry[2])
            elif line:
                raise BadValue(
                    f"line {number} of {path} is {line[:40]!r}, not a word and a count of up to "
                    f"{MAX_DIGITS} digits; give a file from -save-vocab, vocab_count or fvocab"
                )


def counts_of(keys: Sequence[Key], path: StrPath, encoding: str, errors: str) -> NDArray[np.int64]:
    """The count that a file gives to each of `keys`."""
    encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    found = dict(reversed(list(read_counts(path, encoding, errors, classic=False))))
    if missing := sum(key not in found for key in keys):
        warn(f"{path} lacks {missing:,} of the {len(keys):,} keys; their counts are 0")
    return np.array([found.get(str(key), 0) for key in keys], np.int64)
