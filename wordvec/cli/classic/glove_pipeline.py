"""The flags that GloVe's four tools share."""

import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wordvec.base import checks
from wordvec.cli.classic.flags import parse_flags
from wordvec.errors import file_errors

GIB = 1 << 30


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
