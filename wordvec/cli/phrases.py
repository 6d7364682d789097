"""wordvec phrases"""

import sys
from pathlib import Path
from typing import Any

import click

from wordvec.cli import options, querying
from wordvec.cli.wildcards import file_argument
from wordvec.errors import BadValue
from wordvec.io.extensions import check_native_extension
from wordvec.io.guards import check_outputs
from wordvec.io.streams import open_output, plain_name
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.phrases import ENGLISH_CONNECTOR_WORDS, Phrases
from wordvec.text.phrases.scorers import SCORINGS

_LEARNING = ("min_count", "scoring", "connector_words", "delimiter", "passes", "max_vocab_size")


@click.command("phrases")
@file_argument("corpus", nargs=-1, required=True, type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    help="Write the joined text ('-' for stdout). A .wordvec file is ready for training.",
)
@click.option("--min-count", default=5, show_default=True, help="Ignore rarer pairs.")
@click.option(
    "--threshold",
    type=float,
    help="Higher means fewer phrases.  [default: 10; npmi 0.5; word2phrase 100]",
)
@click.option("--scoring", type=click.Choice(SCORINGS), default="default", show_default=True)
@click.option(
    "--connector-words",
    metavar="WORDS",
    default="",
    help="Words that may stand inside a phrase, with commas between them; or 'english'.",
)
@click.option("--delimiter", default="_", show_default=True, help="What joins a phrase's words.")
@click.option("--passes", default=1, show_default=True, help="Each can double a phrase's length.")
@click.option(
    "--max-vocab-size", default=40_000_000, show_default=True, help="Words and pairs in memory."
)
@click.option(
    "--save", metavar="FILE", callback=options.not_stdout, help="Save the phrases, for --load."
)
@click.option("--load", metavar="FILE", help="Apply saved phrases rather than learn from CORPUS.")
@click.option("-n", "--topn", type=click.IntRange(1), help="List only this many phrases.")
@options.text("whitespace", with_phrases=False)
@options.workers
@options.progress
@options.as_json
def command(
    corpus: tuple[Path, ...],
    output: str | None,
    save: str | None,
    load: str | None,
    topn: int | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Find phrases, such as new_york, and list them or join them in the text.

    Without -o or --save, prints each phrase and its score, the best first.

    \b
    Examples:
      wordvec phrases corpus.txt --tokens words --topn 20
      wordvec phrases corpus.txt --tokens words -o joined.txt --passes 2 --connector-words english
      wordvec phrases corpus.txt --tokens words --save phrases.wordvec
      wordvec phrases more.txt --load phrases.wordvec -o more-joined.txt.gz
    """
    listing = bool(as_json or topn or not (output or save))
    if listing and output == "-":
        raise BadValue("the list and the text cannot both go to stdout; give -o a file")
    check_outputs([None if output == "-" else output, save], [*corpus, load])
    if save:
        check_native_extension(save)
    phrases = _loaded(load, settings) if load else _untrained(settings)
    text = phrases.read(corpus)
    text.encoded.check_not_empty()
    if not load:
        phrases.add_vocab(text)
    if save:
        phrases.freeze().save(save)
    if output:
        _write(phrases[text], output)
    if listing:
        found = phrases.find_phrases(text) if load else phrases.export_phrases()
        best = sorted(found.items(), key=lambda item: (-item[1], item[0]))[:topn]
        if as_json:
            querying.print_json([{"phrase": phrase, "score": score} for phrase, score in best])
        else:
            sys.stdout.writelines(
                f"{querying.shown(phrase)}\t{score:.6g}\n" for phrase, score in best
            )


def _untrained(settings: dict[str, Any]) -> Phrases:
    named = settings.pop("connector_words")
    connectors = ENGLISH_CONNECTOR_WORDS if named == "english" else named.replace(",", " ").split()
    return Phrases(connector_words=connectors, **settings)


def _loaded(path: str, settings: dict[str, Any]) -> Phrases:
    for name in (*_LEARNING, "tokens"):
        if options.was_typed(name):
            raise BadValue(f"--{name.replace('_', '-')} was fixed when {path} was saved; omit it")
    names = "encoding", "errors", "column", "workers", "progress"
    phrases = Phrases.load(path, **{name: settings[name] for name in names})
    if settings["threshold"] is not None:
        phrases.threshold = settings["threshold"]
    return phrases


def _write(joined: Corpus, output: str) -> None:
    if output == "-":
        sys.stdout.buffer.writelines(joined.encoded.render())
    elif plain_name(output).suffix == ".wordvec":
        joined.save(output)
    else:
        with open_output(output) as file:
            file.writelines(joined.encoded.render())
