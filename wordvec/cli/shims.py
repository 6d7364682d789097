"""`wordvec shims`."""

import os
import shlex
import sys
from pathlib import Path

import click

from wordvec.cli import options, querying
from wordvec.errors import FileProblem, file_errors
from wordvec.io.atomic import atomic_write
from wordvec.io.paths import given_path

NAMES = (
    "word2vec", "word2phrase", "distance", "word-analogy", "compute-accuracy",
    "vocab_count", "cooccur", "shuffle", "glove", "fasttext",
)  # fmt: skip

_HEAD = b"#!/bin/sh\n# Written by `wordvec shims`.\n"


@click.command("shims")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace other files that have these names.")
@options.as_json
def command(folder: Path, force: bool, as_json: bool) -> None:
    """Write the original tools' names into a folder.

    Scripts that call word2vec, word2phrase, distance, word-analogy, compute-accuracy,
    vocab_count, cooccur, shuffle, glove or fasttext there then run this installation of wordvec.

    \b
    Examples:
      wordvec shims . && ./distance vectors.bin
      wordvec shims build && build/vocab_count < corpus.txt > vocab.txt
    """
    folder = Path(given_path(folder))
    paths = [folder / name for name in NAMES]
    with file_errors("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            if path.is_dir():
                raise FileProblem(f"{path} is a folder; move it, or choose another DIR")
        taken = [path.name for path in paths if os.path.lexists(path) and not _is_shim(path)]
        if taken and not force:
            raise FileProblem(
                f"{folder} already holds {', '.join(taken)}; "
                "choose another DIR, or give --force to replace them"
            )
        for path in paths:
            _write(path)
    if as_json:
        querying.print_json(list(map(str, paths)))
    else:
        click.echo("\n".join(map(querying.shown, paths)))


def _is_shim(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_HEAD)) == _HEAD


def _write(path: Path) -> None:
    # -P keeps a random.py or numpy.py in the caller's folder from being imported.
    module = f"wordvec.cli.classic.{path.name.replace('-', '_')}"
    line = f'exec {shlex.quote(sys.executable)} -P -m {module} "$@"\n'
    if path.is_symlink() or not path.is_file():
        path.unlink(missing_ok=True)  # the link is replaced, never the program that it points to
    with atomic_write(path) as file:
        file.write(_HEAD + os.fsencode(line))
    mode = path.stat().st_mode
    path.chmod(mode | (mode & 0o444) >> 2)
