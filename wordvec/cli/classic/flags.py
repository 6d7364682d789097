"""The originals' arguments. A flag is `-name value` anywhere, and its first occurrence wins."""

import math
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wordvec.errors import BadValue, warn
from wordvec.io.paths import given_path

HELP = ("-h", "-help", "--help")
_NUMBERS = {
    int: re.compile(r"\s*[-+]?[0-9]+"),
    float: re.compile(r"\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"),
}


def arguments(argv: Sequence[str] | None) -> list[str]:
    """Those given to a program's `main`, or else the process's own."""
    return list(sys.argv[1:] if argv is None else argv)


class Flags(dict[str, Any]):
    """Each flag's value, converted to the type of its default: int, float or str (a path).

    For a flag without a default, `defaults` has just the type. `given` are those that `argv` names.
    A help flag prints `usage` and exits, and an unknown flag warns.
    """

    MISSING = "Argument missing for %s"  # printed for a flag in last place

    def __init__(self, argv: Sequence[str], defaults: Mapping[str, Any], usage: str) -> None:
        kinds = {flag: v if isinstance(v, type) else type(v) for flag, v in defaults.items()}
        self.given: dict[str, Any] = {}
        rest = list(argv)
        while rest:
            flag = rest.pop(0)
            if flag in HELP:
                print(usage)
                sys.exit(0)
            elif flag not in kinds:
                if rest and rest[0] not in kinds and rest[0] not in HELP:
                    flag += f" {rest.pop(0)}"
                warn(f"ignoring the unknown argument {flag!r}; --help lists the flags")
            elif not rest:
                print(self.MISSING % flag)
                sys.exit(1)
            elif flag in self.given:
                rest.pop(0)
            else:
                self.given[flag] = _convert(flag, rest.pop(0), kinds[flag])
        self.update(
            {flag: v for flag, v in defaults.items() if not isinstance(v, type)}, **self.given
        )


def positional(argv: Sequence[str] | None, usage: str, most: int) -> list[str]:
    """Up to `most` arguments, of which the first is a path. Without any, print `usage` and exit."""
    given = arguments(argv)
    if not given or given[0] in HELP:
        print(usage)
        sys.exit(0)
    if len(given) > most:
        warn(f"ignoring the extra arguments {' '.join(given[most:])!r}")
    return [literal_path(given[0]), *given[1:most]]


def literal_path(path: str) -> str:
    """The originals leave ~ to the shell, so the library must not take it for the home folder."""
    return path if given_path(path) == path else f"{Path.cwd()}/{path}"


def _convert(flag: str, text: str, kind: type) -> Any:
    """Like C's atoi and atof, take the longest numeric prefix; unlike them, say so."""
    if kind is str:
        return literal_path(text)
    prefix = _NUMBERS[kind].match(text)
    if prefix is None or not math.isfinite(float(prefix[0])):
        raise BadValue(f"{flag} needs a number, not {text!r}")
    if prefix[0] != text.rstrip():
        warn(f"{flag} {text} is read as {prefix[0]}, as the original reads it")
    return kind(prefix[0])


class BadUsage(Exception):
    """Its message is the help to print."""


def converted(name: str, text: str, kind: Any) -> Any:
    try:
        return kind(text)
    except ValueError:
        raise BadValue(f"{name} needs a {'whole ' * (kind is int)}number, not {text!r}") from None
