"""Parameters that several classes or functions take are described once, and `help` shows all."""

import re
from collections.abc import Callable
from functools import cache
from inspect import cleandoc, isfunction, signature
from typing import Any, TypeVar

T = TypeVar("T", bound=Callable[..., Any])

_HEADING = "Parameters\n----------\n"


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
            docstring = f"\n{_HEADING}{one.strip()}" if isinstance(one, str) else one.__doc__
            for names, entry in _entries(docstring or ""):
                if missing.issuperset(names):
                    missing -= set(names)
                    entries[order.index(names[0])] = entry
        if entries:
            summary, *rest = (s for s in _sections(thing.__doc__) if not s.startswith(_HEADING))
            text = "\n".join(entries[place] for place in sorted(entries))
            thing.__doc__ = "\n\n".join([summary, _HEADING + text, *rest])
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


@cache
def _sections(docstring: str) -> list[str]:
    return re.split(r"\n\n(?=\w+\n-)", cleandoc(docstring))


@cache
def _entries(docstring: str) -> list[tuple[list[str], str]]:
    """Each entry of its Parameters section, with the names that it describes."""
    section = next((one for one in _sections(docstring) if one.startswith(_HEADING)), "")
    entries = re.split(r"\n(?=\S)", section)[2:]
    return [(re.split(" :|\n", entry)[0].replace("*", "").split(", "), entry) for entry in entries]
