"""`wordvec measure`."""

import csv
import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from wordvec import evaluate
from wordvec.base.extras import require
from wordvec.cli import options, querying
from wordvec.cli.settings import setting_options
from wordvec.cli.wildcards import file_argument
from wordvec.cli.wordlists import file_and_columns, pairs_in, short_names, words_in
from wordvec.errors import BadValue, WordvecWarning
from wordvec.evaluate.measures.documents import Documents
from wordvec.evaluate.measures.words import WordVectors
from wordvec.io import container, pictures
from wordvec.io.atomic import atomic_write
from wordvec.io.extensions import check_extension
from wordvec.io.guards import check_outputs
from wordvec.io.paths import given_path
from wordvec.models import Word2Vec
from wordvec.models.word2vec.settings import Word2VecSettings
from wordvec.text.options import TextOptions
from wordvec.vectors.formats.tables import FORMULA

_TEXT = ("tokens", "encoding", "errors", "column", "phrases")
_SETTINGS = (
    "sg", "vector_size", "window", "epochs", "min_count", "sample", "deterministic", "seed",
    "workers",
)  # fmt: skip
_LISTS = """A LIST is words with commas between them, or a file of words: text, CSV or a
spreadsheet. FILE:COLUMN takes one column of a table."""


def _all(*decorators: options.Decorator) -> options.Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


_file = partial(click.option, metavar="FILE", callback=options.not_stdout)
_outputs = _all(
    _file("--csv", help="Write the whole table, for a spreadsheet."),
    _file("--plot", help="Draw the result, as .png, .svg or .pdf."),
    click.option("--title", default="", help="The plot's heading."),
    click.option("--font", metavar="NAME", help="An installed font, for the plot."),
    options.as_json,
)
_set_encoding = click.option(
    "--set-encoding", default="utf-8", show_default=True, help="Encoding of the lists' files."
)
_max_missing = click.option(
    "--max-missing",
    default=0.2,
    show_default=True,
    help="Refuse a list of which the vectors lack a larger share.",
)
_words = partial(click.option, "--words", metavar="LIST")
_opposites = _all(
    click.option(
        "--pair", metavar="HIGH LOW", nargs=2, multiple=True, help="Opposites. Repeatable."
    ),
    click.option("--pairs", metavar="FILE", help="Opposites, one pair to a row."),
)
_corpora = _all(
    file_argument("corpus", nargs=-1, required=True),
    click.option("--by", metavar="COLUMN", help="Split one table into corpora by this column."),
    options.text("words"),
    options.progress,
)
_training = setting_options(
    {"": Word2VecSettings}, skip=Word2VecSettings.rules().keys() - _SETTINGS
)


def _seeded(permutations: int) -> options.Decorator:
    return _all(
        click.option("--permutations", default=permutations, show_default=True, help="Draws."),
        click.option("--seed", default=1, show_default=True, help="Random seed."),
    )


@click.group("measure")
def command() -> None:
    """Measure with word vectors, with a test or an interval.

    \b
    Examples:
      wordvec measure weat model.wordvec flowers.txt insects.txt pleasant.txt unpleasant.txt
      wordvec measure change 1900/ 2000/ --plot change.pdf
    """
    warnings.simplefilter("once", WordvecWarning)  # and not for each of 40 models


@command.command(epilog=_LISTS)
@file_argument("vectors")
@click.argument("lists", metavar="X Y A B", nargs=4)
@_all(_seeded(200_000), _max_missing, _set_encoding, _outputs, querying.load_options)
def weat(vectors: str, lists: Sequence[str], set_encoding: str, **given: Any) -> None:
    """Test whether the LIST X leans towards A, and Y towards B.

    \b
    Examples:
      wordvec measure weat model.wordvec flowers.txt insects.txt pleasant.txt unpleasant.txt
      wordvec measure weat model.wordvec jobs.xlsx:science jobs.xlsx:arts he,man she,woman --json
    """
    show, own = _shower(given, [vectors], lists), _taken(given, "permutations seed max_missing")
    x, y, a, b = (words_in(one, set_encoding) for one in lists)
    show(evaluate.weat(querying.load(vectors, **given), x, y, a, b, **own))


@command.command(epilog=_LISTS)
@file_argument("vectors")
@_all(_opposites, _words(help="The words to place.  [default: the 10 at each end]"))
@_all(_max_missing, _set_encoding, _outputs, querying.load_options)
def axis(vectors: str, max_missing: float, **given: Any) -> None:
    """Place words on an axis that pairs of opposites make.

    \b
    Examples:
      wordvec measure axis model.wordvec --pair rich poor --pair wealthy needy --words golf,boxing
      wordvec measure axis model.wordvec --pairs class.csv --words sports.txt --plot class.pdf
    """
    show = _shower(given, [vectors], [given["pairs"], given["words"]])
    pairs, words = _axis(**_taken(given, "pair pairs words set_encoding"))
    wv = querying.load(vectors, **given)
    show(evaluate.semantic_axis(wv, pairs, words, max_missing=max_missing))


@command.command()
@file_argument("vectors")
@click.argument("target")
@_corpora
@click.option("--window", default=5, show_default=True, help="Words of context on each side.")
@click.option("--min-count", default=20, show_default=True, help="Fit on words this frequent.")
@_all(_seeded(9_999), options.workers, _outputs)
def usage(vectors: str, target: str, corpus: Sequence[str], by: str | None, **given: Any) -> None:
    """Compare how corpora use a word or phrase, by à la carte vectors.

    It lists the TARGET's neighbours in each CORPUS, and tests whether they differ. A few dozen
    occurrences are enough, and the TARGET needs no vector of its own. A model's own --tokens and
    --phrases are the default.

    \b
    Examples:
      wordvec measure usage model.wordvec "free trade" speeches.csv --by party
      wordvec measure usage model.wordvec bank 1900/ 2000/ --plot bank.pdf
    """
    show = _shower(given, [vectors, *corpus, given["phrases"]])
    text = TextOptions(**_taken(given, *_TEXT) | _own_text_options(vectors))
    test = _taken(given, "permutations seed")
    wv, sources = querying.load(vectors), _sources(corpus, by, text)
    read = partial(
        Documents.read, options=text, workers=given["workers"], progress=given["progress"]
    )
    groups = {name: read(f"the group {name!r}", source) for name, source in sources.items()}
    whole = Documents.joined(list(groups.values())).corpus
    fit = evaluate.a_la_carte(wv, whole, tokens=text.tokens, phrases=text.phrases, **given)
    show(fit.usage(target, {name: group.corpus for name, group in groups.items()}, **test))


@command.command(epilog=_LISTS)
@_corpora
@_words(help="Test only these words, which finds smaller changes.")
@click.option("--controls", default=19, show_default=True, help="Shuffles; a test needs 19.")
@_all(_training, _set_encoding, _outputs)
def change(
    corpus: Sequence[str], by: str | None, words: str | None, set_encoding: str, **given: Any
) -> None:
    """Rank words by change of meaning between two corpora, against shuffled ones.

    A document is a line of a file, a row of a table or a file of a folder. It trains 40 models.

    \b
    Examples:
      wordvec measure change 1900/ 2000/ --plot change.pdf --csv change.csv
      wordvec measure change speeches.csv --by period --words liberty,nation
    """
    show, model = _shower(given, [*corpus, given["phrases"]], [words]), _model(given)
    listed = None if words is None else words_in(words, set_encoding)
    if len(sources := _sources(corpus, by, model.text_options)) != 2:
        raise BadValue(f"a change needs two corpora, not {len(sources)}", "give two, or --by")
    if by:
        click.echo("before: {}; after: {}".format(*map(querying.shown, sources)), err=True)
    before, after = sources.values()
    show(evaluate.semantic_change(before, after, model, words=listed, **given))


@command.command(epilog=_LISTS)
@_corpora
@click.option("--cosine", metavar="A B", nargs=2, multiple=True, help="Two words. Repeatable.")
@click.option("--weat", "lists", metavar="X Y A B", nargs=4, help="Four LISTs, as for `weat`.")
@_all(_opposites, _words(help="The words to place on the opposites' axis."))
@click.option("--resamples", default=25, show_default=True, help="Models for each interval.")
@_all(_training, _max_missing, _set_encoding, _outputs)
def bootstrap(corpus: Sequence[str], by: str | None, **given: Any) -> None:
    """Give cosines, a WEAT or places on an axis their intervals, in each corpus.

    It trains again and again, on documents drawn with replacement. A document is a line of a file,
    a row of a table or a file of a folder.

    \b
    Examples:
      wordvec measure bootstrap 1900/ 2000/ --cosine gay happy --plot gay.pdf
      wordvec measure bootstrap news.csv --by decade --pairs gender.csv --words nurse,engineer
      wordvec measure bootstrap news.txt --weat science.txt arts.txt male.txt female.txt
    """
    lists = [given["pairs"], given["words"], *(given["lists"] or ())]
    show, model = _shower(given, [*corpus, given["phrases"]], lists), _model(given)
    statistic = _statistic(
        **_taken(given, "cosine lists pair pairs words set_encoding max_missing")
    )
    show(evaluate.bootstrap(_sources(corpus, by, model.text_options), statistic, model, **given))


def _taken(given: dict[str, Any], *names: str) -> dict[str, Any]:
    """Remove these options, and return them."""
    return {name: given.pop(name) for name in " ".join(names).split()}


def _own_text_options(file: str) -> dict[str, Any]:
    """How a saved model makes words, unless the command line says otherwise."""
    if not (Path(path := given_path(file)).is_file() and container.is_native(path)):
        return {}
    stored = container.load(path)
    with container.damage_errors(path):
        own = vars(TextOptions.restore(stored.info, stored.arrays))
    names = [name for name in ("tokens", "phrases") if not options.was_typed(name)]
    return {name: own[name] for name in names if own[name] is not None}


def _model(given: dict[str, Any]) -> Word2Vec:
    typed = {n: value for n, value in _taken(given, *_SETTINGS).items() if options.was_typed(n)}
    return Word2Vec(**typed, **_taken(given, *_TEXT))


def _sources(corpus: Sequence[str], by: str | None, text: TextOptions) -> dict[Any, Any]:
    if by is None:
        return dict(zip(short_names(corpus), corpus, strict=True))
    if len(corpus) > 1:
        raise BadValue("--by splits one table", "give only that, or leave --by out")
    documents, labels = text.labelled(corpus[0], options.column_named(by) or 0)
    return Documents(documents, text).split(labels)


def _axis(
    pair: Sequence[Any], pairs: str | None, words: str | None, set_encoding: str
) -> tuple[list[Any], list[str] | None]:
    if not (pair or pairs):
        raise BadValue("an axis needs opposites", "give --pair or --pairs")
    read = pairs_in(pairs, set_encoding) if pairs else []
    return [*pair, *read], None if words is None else words_in(words, set_encoding)


def _statistic(
    cosine: Sequence[Any], lists: Sequence[str] | None, max_missing: float, **axis: Any
) -> Callable[[Any], Any]:
    if bool(cosine) + bool(lists) + bool(axis["pair"] or axis["pairs"] or axis["words"]) != 1:
        raise BadValue("choose one statistic", "give --cosine, --weat, or --words with --pairs")
    if lists:
        x, y, a, b = (words_in(one, axis["set_encoding"]) for one in lists)
        return partial(evaluate.weat, x=x, y=y, a=a, b=b, permutations=1, max_missing=max_missing)
    if cosine and options.was_typed("max_missing"):
        raise BadValue("--max-missing does not apply to --cosine", "leave it out")
    if cosine:
        return lambda model: {
            f"cosine of {a} and {b}": model.wv.similarity(*map(WordVectors(model).key, (a, b)))
            for a, b in cosine
        }
    pairs, words = _axis(**axis)
    if words is None:
        raise BadValue("there are no words to place on the axis", "give --words")
    return partial(evaluate.semantic_axis, pairs=pairs, words=words, max_missing=max_missing)


def _shower(
    given: dict[str, Any], inputs: Iterable[str | None], lists: Iterable[str | None] = ()
) -> Callable[[Any], None]:
    """Take and check the options for output, before any work. Return what shows a result."""
    table, plot, title, font, as_json = _taken(given, "csv plot title font as_json").values()
    check_outputs([table, plot], [*inputs, *(file_and_columns(one)[0] for one in lists if one)])
    if table:
        check_extension(table, "CSV", [".csv", ".txt"])
    if plot:
        pictures.check_path(plot)
        pictures.text_style(font)
    elif title or font:
        raise BadValue("--title and --font are for a plot", "add --plot FILE")

    def show(result: Any) -> None:
        if table:
            _write_csv(result.to_records(), table)
        if plot:
            with require("matplotlib.style", "plot").context("default"):
                result.plot(plot, title=title, font=font)
        if as_json:
            querying.print_json(result.to_dict())
        else:
            click.echo(repr(result))

    return show


def _write_csv(records: list[dict[str, Any]], path: str) -> None:
    """With the byte-order mark that Excel needs, and an apostrophe before what it would run."""
    writer = csv.writer(text := io.StringIO())
    for row in [records[0], *(record.values() for record in records)]:
        writer.writerow(f"'{c}" if isinstance(c, str) and FORMULA.match(c) else c for c in row)
    with atomic_write(path) as file:
        file.write(text.getvalue().encode("utf-8-sig", "backslashreplace"))
