"""What both kinds of command need to read their arguments."""

from typing import Any

from wordvec.errors import BadValue


class BadUsage(Exception):
    """Its message is the help to print."""


def converted(name: str, text: str, kind: Any) -> Any:
    try:
        return kind(text)
    except ValueError:
        raise BadValue(f"{name} needs a {'whole ' * (kind is int)}number, not {text!r}") from None
