"""What GloVe's four tools share: their flags' syntax, and the files that pass between them."""

import codecs
import re
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks
from wordvec.cli.classic.flags import parse_flags
from wordvec.errors import BadValue, file_errors

RECORD = np.dtype([("word", "<i4"), ("context", "<i4"), ("value", "<f8")])  # ids count from 1
UNKNOWN = "<unk>"
GIB = 1 << 30
_VOCABULARY_LINE = re.compile(r"[ \t]*([^ \t]+)[ \t]+[0-9]+[ \t]*")


class Flags(dict[str, Any]):
    """Every flag's value. `defaults` holds a default, or just the type of a flag without one."""

    def __init__(self, argv: Sequence[str] | None, defaults: Mapping[str, Any], usage: str) -> None:
        defaults = {"-verbose": 2, **defaults}
        kinds = {flag: v if isinstance(v, type) else type(v) for flag, v in defaults.items()}
        super().__init__({flag: v for flag, v in defaults.items() if not isinstance(v, type)})
        arguments = sys.argv[1:] if argv is None else argv
        self.given = parse_flags(arguments, kinds, usage, "No argument given for %s")
        self.update(self.given)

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
                tempfile.TemporaryFile(dir=folder).close()
        return folder


def with_usage_if_bare(argv: Sequence[str] | None) -> Sequence[str]:
    return (sys.argv[1:] if argv is None else argv) or ["-help"]


def raw(word: object) -> bytes:
    return str(word).encode("utf-8", "surrogateescape")


def read_vocabulary(path: str) -> list[str]:
    """The words of vocab_count's output, whose bytes pass through."""
    with file_errors("read the vocabulary file", path):
        data = Path(path).read_bytes().replace(b"\r", b"")
    # A BOM that began the corpus is part of a word that occurs once. Any other is an editor's.
    if not data.partition(b"\n")[0].endswith(b" 1"):
        data = data.removeprefix(codecs.BOM_UTF8)
    words = []
    for number, line in enumerate(data.decode("utf-8", "surrogateescape").split("\n"), 1):
        if match := _VOCABULARY_LINE.fullmatch(line):
            words.append(match[1])
        elif line.strip(" \t"):
            raise BadValue(
                f"line {number} of {path} is {line[:40]!r}, not a word and its count; "
                "give the file as vocab_count wrote it"
            )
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
