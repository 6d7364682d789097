"""The flags and files that GloVe's four tools share."""

import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, system
from wordvec.cli.classic.flags import Flags
from wordvec.errors import BadValue, file_errors
from wordvec.io.text import without_mark
from wordvec.vectors.formats.counts import read_counts

GIB = 1 << 30
RECORD = np.dtype([("word", "<i4"), ("context", "<i4"), ("value", "<f8")])  # ids count from 1
UNKNOWN = "<unk>"


class GloveFlags(Flags):
    """With -verbose, and the meanings of the other flags that the tools share."""

    MISSING = "No argument given for %s"

    def __init__(self, argv: Sequence[str], defaults: Mapping[str, Any], usage: str) -> None:
        super().__init__(argv, {"-verbose": 2, **defaults}, usage)

    def say(self, verbosity: int, text: str, end: str = "\n") -> None:
        """Verbosity 0 is always said."""
        if verbosity <= max(self["-verbose"], 0):
            print(text, end=end, file=sys.stderr, flush=True)

    def seed(self) -> int:
        """As an unsigned 32-bit number. 0 means the time."""
        seed = self["-seed"] or int(time.time())
        self.say(0, f"Using random seed {seed}")
        return seed % (1 << 32)

    def memory(self) -> float:
        """In bytes."""
        return checks.number("-memory", checks.positive("-memory", self["-memory"]), 0, 1e9) * GIB

    def temporary_folder(self, flag: str) -> Path:
        """Temporary files have no names, so the flag for their stem gives only their folder."""
        folder = Path(f"{self[flag]}_").parent
        if flag in self.given:
            with file_errors("write temporary files in", folder):
                system.temporary_file(folder).close()
        return folder


def read_vocabulary(path: str) -> list[str]:
    """The words of vocab_count's output, whose bytes pass through."""
    entries = list(read_counts(path, "latin-1", classic=True))
    words = [word.encode("latin-1").decode("utf-8", "surrogateescape") for word, _ in entries]
    # A BOM that began the corpus is part of a word that occurs once. Any other is an editor's.
    if entries and entries[0][1] != 1:
        words[0] = without_mark(words[0])
    return words


def cut_record(name: str, size: int) -> BadValue:
    return BadValue(
        f"{name} has {size:,} bytes, which is not a whole number of 16-byte records; "
        "it is cut short or is not cooccur's output, so make it again"
    )


def write_out(data: bytes | NDArray[Any]) -> None:
    with file_errors("write", "standard output"):
        rest = np.frombuffer(data, np.uint8)
        while len(rest):  # an unbuffered stdout may take only a part
            rest = rest[sys.stdout.buffer.write(rest.data) :]
        sys.stdout.buffer.flush()
