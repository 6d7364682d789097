"""Paths as users give them."""

import os

from wordvec.errors import BadType

StrPath = str | os.PathLike[str]


def given_path(path: StrPath) -> str:
    """A path as the user gave it, with ~ for the home folder, as gensim allows.

    The atomic writers and container.load call it. Other readers call it where a path comes in.
    """
    if not isinstance(path, str | os.PathLike):
        raise BadType(f"expected a path, not {type(path).__name__}; give a string or a Path")
    return os.path.expanduser(path)  # noqa: PTH111 (Path would also rewrite the name)
