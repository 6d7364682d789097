"""`wordvec sessions`."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from wordvec.cli import options
from wordvec.cli.wildcards import file_argument
from wordvec.errors import BadValue
from wordvec.io.guards import check_outputs
from wordvec.io.streams import extension_of, open_output
from wordvec.text.events.sessions import Sessions, read_sessions
from wordvec.text.files import TABLE_EXTENSIONS

_COLUMN = "column: a name, or a position from 0.  [default: the one with a usual name]"


@click.command("sessions")
@file_argument("log", type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "-o", "--output", metavar="OUT", default="-", help="Text, or .jsonl.  [default: stdout]"
)
@click.option("--user", metavar="NAME|N", help=f"The user's {_COLUMN}")
@click.option("--item", metavar="NAME|N", help=f"The item's {_COLUMN}")
@click.option("--time", metavar="NAME|N", multiple=True, help=f"Repeatable. The time's {_COLUMN}")
@click.option("--gap", metavar="LENGTH", help="A longer pause, such as 30min, ends a session.")
@click.option(
    "--time-format", metavar="FORMAT", help="Such as '%d/%m/%Y %H:%M'; or s, ms, us, ns or excel."
)
@click.option(
    "--split", metavar="TIME", help="OUT gets only the events before this time, or share (90%)."
)
@click.option(
    "--test",
    metavar="FILE",
    callback=options.not_stdout,
    help="Write the sessions that end at --split or later here.",
)
@options.encoding
@options.errors
def command(
    log: Path,
    output: str,
    user: str | None,
    item: str | None,
    time: tuple[str, ...],
    split: str | None,
    test: str | None,
    **reading: Any,
) -> None:
    """Turn an event log (user, item, time) into sequences to train on.

    Text has a session's items on each line, oldest first. JSON Lines has its user and its items.

    \b
    Examples:
      wordvec sessions clicks.csv --gap 30min -o sessions.txt
      wordvec sessions orders.parquet --item sku --split 2024-06-01 -o train.txt --test test.txt
    """
    if test and not split:
        raise click.UsageError("--test needs --split")
    check_outputs([None if output == "-" else output, test], [log])
    named: Any = options.column_named
    times = list(map(named, time)) or None
    sessions = read_sessions(log, named(user), named(item), times, **reading)
    parts = zip((output, test), sessions.split(split) if split else [sessions], strict=False)
    for path, lines in [(path, _lines(part, path)) for path, part in parts if path]:
        if path == "-":
            sys.stdout.buffer.writelines(lines)
        else:
            with open_output(path) as file:
                file.writelines(lines)


def _lines(sessions: Sessions, path: str) -> list[bytes]:
    extension = extension_of(path)
    if extension in (".jsonl", ".ndjson"):
        pairs = zip(sessions.users, sessions, strict=True)
        return [f"{json.dumps({'user': user, 'items': items})}\n".encode() for user, items in pairs]
    if extension in (*TABLE_EXTENSIONS, ".wordvec"):
        raise BadValue(f"sessions cannot be written as {extension}", "name the file .txt or .jsonl")
    lines = [list(map(str, items)) for items in sessions]
    if spaced := next((item for items in lines for item in items if len(item.split()) != 1), None):
        cure = "write to a .jsonl file, and train with --column items"
        raise BadValue(f"the item {spaced!r:.60} holds a space, so text would split it", cure)
    return [f"{' '.join(items)}\n".encode(errors="surrogateescape") for items in lines]
