"""Options that several subcommands share, so that each is spelt and explained once."""

import sys
from collections.abc import Callable
from typing import Any

import click

from wordvec.errors import BadValue, warn

Decorator = Callable[[Any], Any]

TOKENS = click.Choice(
    ["whitespace", "words", "spaced-words", "chinese", "ascii-chinese", "sklearn"]
)

as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
workers = click.option("--workers", type=int, help="Threads.  [default: all usable cores]")
encoding = click.option(
    "--encoding", default="utf-8", show_default=True, help="Encoding of the input."
)
errors = click.option(
    "--errors",
    default="strict",
    show_default=True,
    metavar="HANDLER",
    help="What to do with bytes that do not fit the encoding: strict, replace, ignore...",
)
phrases = click.option(
    "--phrases", metavar="FILE", help="Join the phrases that `wordvec phrases --save` wrote."
)
stop_words = click.option(
    "--stop-words", metavar="FILE", help="Words to ignore: a UTF-8 file, or 'english'."
)
stemmer = click.option(
    "--stemmer", metavar="LANGUAGE", help="Cut words to their stems, in a language such as english."
)
revision = click.option("--revision", help="A branch, tag or commit on the hub.  [default: main]")
progress = click.option(
    "--progress/--no-progress",
    default=None,
    callback=lambda _context, _option, shown: sys.stderr.isatty() if shown is None else shown,
    help="Show progress on stderr.  [default: on a terminal]",
)


def column(command: Any) -> Any:
    """--column and --lines, which together give the keyword `column`."""

    def chosen(context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> Any:
        if context.meta["lines"] and given:
            raise click.UsageError("give --column or --lines, not both")
        return False if context.meta["lines"] else list(map(column_named, given)) or None

    lines = click.option(
        "--lines",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=lambda context, _option, is_set: context.meta.update(lines=is_set),
        help="Read a text file as plain lines, even if it is named or laid out as a table.",
    )
    return click.option(
        "--column",
        multiple=True,
        metavar="NAME|N",
        callback=chosen,
        help="The text's column in a CSV, TSV, JSON, Parquet or spreadsheet file: a name, or a "
        "position from 0. Repeat it to join several.  [default: its only column of text]",
    )(lines(command))


def output(help: str, metavar: str = "FILE", *, required: bool = True, **more: Any) -> Decorator:
    """-o, for a file that cannot go to standard output."""
    more |= {"required": required, "metavar": metavar, "callback": not_stdout}
    return click.option("-o", "--output", help=help, **more)


def topn(listed: str) -> Decorator:
    count, text = click.IntRange(1), f"{listed} to list."
    return click.option("-n", "--topn", type=count, default=10, show_default=True, help=text)


def was_typed(name: str) -> bool:
    """Whether the running command's option was given, and is not just its default."""
    source = click.get_current_context().get_parameter_source(name)
    return source is not click.core.ParameterSource.DEFAULT


def tokens(default: str) -> Decorator:
    return click.option(
        "--tokens",
        type=TOKENS,
        default=default,
        show_default=True,
        help="How text is split; 'words' lower-cases raw prose and drops its punctuation.",
    )


def text(default_tokens: str, *, with_phrases: bool = True) -> Decorator:
    """--tokens, --encoding, --errors, --column and --phrases: the keywords of TextOptions."""

    def decorate(command: Any) -> Any:
        for option in [phrases] * with_phrases + [column, errors, encoding, tokens(default_tokens)]:
            command = option(command)
        return command

    return decorate


def column_named(given: str | None) -> str | int | None:
    """A column as it was typed. Digits are a position."""
    return int(given) if given and given.removeprefix("-").isdecimal() else given


def stop_words_in(given: str | None, tokens: str) -> Any:
    """A file is split as the documents are, so its case and layout do not matter."""
    from wordvec.text.reading import ReadOptions

    if given in (None, "english"):
        return given
    try:
        words = ReadOptions(tokens, column=False).lines(given).encoded.keys()
    except BadValue as error:  # its cure is --encoding, which is for the documents alone
        raise BadValue(f"{error.cause}; save the stop words as UTF-8 text") from error
    if not words:
        warn(f"--stop-words {given} holds no words, so none is ignored")
    return words


def not_stdout(_context: click.Context, option: click.Parameter, path: Any) -> Any:
    """The callback of an output that would otherwise become a file named "-"."""
    if str(path) == "-":
        raise BadValue(f"{option.opts[-1]} must be a file, not standard output; give a name")
    return path
