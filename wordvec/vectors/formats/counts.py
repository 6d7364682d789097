"""Word-count files: a word and its count on each line, as word2vec, GloVe and gensim write them."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from wordvec.base.keys import Key
from wordvec.errors import BadValue
from wordvec.io.compression import read_errors
from wordvec.io.paths import StrPath, given_path
from wordvec.io.streams import open_source
from wordvec.io.text import decoded

MAX_DIGITS = 12  # so that all epochs together fit 64 bits

# In the classic tools a word that starts with NUL is empty. gensim's keys may hold spaces.
_CLASSIC_LINE = re.compile(rf"[ \t]*([^ \t\0]*)[ \t]+([0-9]{{1,{MAX_DIGITS}}})")
_LINE = re.compile(r"[ \t]*(.*[^ \t]|)[ \t]+([0-9]{1,18})(?:\.[0-9]*)?")


def read_counts(
    path: StrPath, encoding: str = "utf-8", errors: str = "surrogateescape", *, classic: bool
) -> Iterator[tuple[str, int]]:
    """Yield each line's word and count."""
    with (
        open_source(given_path(path)) as source,
        read_errors(source.name),
        decoded(source.stream, encoding, errors) as lines,
    ):
        for number, line in enumerate(lines, 1):
            line = line.rstrip(" \t\n")
            if entry := (_CLASSIC_LINE if classic else _LINE).fullmatch(line):
                yield entry[1], int(entry[2])
            elif line:
                raise BadValue(
                    f"line {number} of {path} is {line[:40]!r}, not a word and a count of up to "
                    f"{MAX_DIGITS} digits; give a file from -save-vocab, vocab_count or fvocab"
                )


def counts_of(
    keys: Sequence[Key], path: StrPath, encoding: str, errors: str | None
) -> NDArray[np.int64]:
    """The count that a file gives to each of `keys`."""
    entries = read_counts(path, encoding, errors or "surrogateescape", classic=False)
    found = dict(reversed(list(entries)))
    if missing := [key for key in keys if str(key) not in found]:
        raise BadValue(
            f"{path} has no count for {len(missing):,} of the keys, such as {missing[0]!r:.40}",
            "give the file that was saved with the vectors, or leave out fvocab=",
        )
    return np.array([found[str(key)] for key in keys], np.int64)
