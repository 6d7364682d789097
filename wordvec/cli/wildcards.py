"""Wildcards in the arguments that name files, which Windows' shells leave to the program."""

import os
from functools import partial
from glob import glob
from typing import Any

import click

from wordvec.io.paths import given_path

SHELL_EXPANDS = os.name != "nt"


class _Files(click.Argument):
    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        if not SHELL_EXPANDS and isinstance(value, str):
            value, *others = _matches(value)
            if others:
                raise click.BadParameter(f"give one file; {len(others) + 1:,} match", ctx, self)
        elif not SHELL_EXPANDS and isinstance(value, tuple | list):
            value = [name for pattern in value for name in _matches(pattern)]
        return super().type_cast_value(ctx, value)


def _matches(pattern: str) -> list[str]:
    """Only * and ? are wildcards: a file's name may hold brackets."""
    if not {"*", "?"} & set(pattern):
        return [pattern]
    escaped = given_path(pattern).replace("[", "[[]")
    return sorted(glob(escaped, recursive=True)) or [pattern]  # noqa: PTH207


file_argument = partial(click.argument, cls=_Files)
