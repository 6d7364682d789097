"""`wordvec shims`."""

import os
from pathlib import Path

import click

from wordvec.base import system
from wordvec.cli import options, querying
from wordvec.errors import FileProblem, file_errors
from wordvec.io.atomic import atomic_write
from wordvec.io.paths import given_path

NAMES = (
    "word2vec", "word2phrase", "distance", "word-analogy", "compute-accuracy",
    "vocab_count", "cooccur", "shuffle", "glove", "fasttext",
)  # fmt: skip

_NOTE = "Written by `wordvec shims`."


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
    with file_errors("write", folder):
        scripts = {file: script for name in NAMES for file, script in _launchers(name).items()}
        paths = [folder / file for file in scripts]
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
            _write(path, scripts[path.name])
    if as_json:
        querying.print_json(list(map(str, paths)))
    else:
        click.echo("\n".join(map(querying.shown, paths)))


def _is_shim(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return _NOTE.encode() in file.read(64)


def _launchers(name: str) -> dict[str, bytes]:
    # -P keeps a random.py or numpy.py in the caller's folder from being imported.
    return system.launchers(name, f"-P -m wordvec.cli.classic.{name.replace('-', '_')}", _NOTE)


def _write(path: Path, script: bytes) -> None:
    if path.is_symlink() or not path.is_file():
        path.unlink(missing_ok=True)  # the link is replaced, never the program that it points to
    with atomic_write(path) as file:
        file.write(script)
    mode = path.stat().st_mode
    path.chmod(mode | (mode & 0o444) >> 2)
