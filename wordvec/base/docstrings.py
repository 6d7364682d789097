"""Parameters that several classes or functions take are described once, and `help` shows all."""

import re
from collections.abc import Callable
from functools import cache
from inspect import cleandoc, isfunction, signature
from typing import Any, TypeVar

T = TypeVar("T", bound=Callable[..., Any])

# A docstring's Parameters section or, if it has none, the place for one.
_SECTION = re.compile(r"(?s)(?:(?:^|\n\n)Parameters\n-++(.*?))?(?=\n\n\w+\n-|\Z)")


def parameters_from(*others: object) -> Callable[[T], T]:
    """Complete a docstring's Parameters section, from the first of `others` that describes each.

    Each of them is a class, a function, or a string of such entries, whose names are not indented.
    """

    def complete(thing: T) -> T:
        if thing.__doc__ is None:  # under python -OO
            return thing
        order, entries = list(signature(thing).parameters), {}
        missing = set(order)
        for one in (thing, *others):
            for names, entry in _entries(one if isinstance(one, str) else _section(one.__doc__)):
                if missing.issuperset(names):
                    missing -= set(names)
                    entries[order.index(names[0])] = entry
        if entries:
            text = "\n".join(entries[place] for place in sorted(entries))
            section = f"\n\nParameters\n----------\n{text}"
            thing.__doc__ = _SECTION.sub(lambda _: section, cleandoc(thing.__doc__), count=1)
        return thing

    return complete


def method_parameters_from(*others: object) -> Callable[[T], T]:
    """`parameters_from` for each of a class's own public methods."""

    def complete(cls: T) -> T:
        for name, member in vars(cls).items():
            if name[0] != "_" and isfunction(function := getattr(member, "__func__", member)):
                parameters_from(*others)(function)
        return cls

    return complete


def _section(docstring: str | None) -> str:
    return _SECTION.findall(cleandoc(docstring or ""))[0]


@cache
def _entries(section: str) -> list[tuple[list[str], str]]:
    """Each entry, with the names that it describes."""
    entries = re.split(r"\n(?=\S)", section.strip())
    return [(re.split(" :|\n", entry)[0].replace("*", "").split(", "), entry) for entry in entries]
