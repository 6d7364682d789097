"""`wordvec classify`: train a text classifier, predict with it, and test it."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wordvec.cli import options, querying
from wordvec.cli.settings import setting_options
from wordvec.cli.wildcards import file_argument
from wordvec.io.extensions import check_native_extension
from wordvec.io.guards import check_outputs
from wordvec.models.classifier.settings import ClassifierSettings

if TYPE_CHECKING:
    from wordvec.models.classifier.estimator import TextClassifier

_sources = file_argument("sources", nargs=-1, required=True, metavar="SOURCE...", type=Path)


def _label_options(command: Any) -> Any:
    def columns(_context: object, _option: object, given: tuple[str, ...]) -> Any:
        named = [options.column_named(one) for one in given]
        return named if named[1:] else next(iter(named), None)

    command = click.option(
        "--ignore-label-case/--keep-label-case",
        default=None,
        help="Whether Good and good are one class.  [default: training on both is refused]",
    )(command)
    command = click.option(
        "--label-separator",
        metavar="TEXT",
        help="What parts several labels in one cell, or '' if nothing does.  "
        "[default: as the cells show]",
    )(command)
    return click.option(
        "--label-column",
        metavar="NAME|N",
        multiple=True,
        callback=columns,
        help="The table's column of labels; repeat it for several.  "
        "[default: they stand in the text, as __label__NAME]",
    )(command)


def _class_weight(_context: object, _option: object, given: tuple[str, ...]) -> Any:
    if not given or given == ("balanced",):
        return next(iter(given), None)
    pairs = [one.rpartition("=") for one in given]
    if not all(label for label, _, _ in pairs):
        raise click.BadParameter("give LABEL=WEIGHT for some labels, or 'balanced' alone")
    return {label: click.FLOAT(weight) for label, _, weight in pairs}


@click.group("classify")
def command() -> None:
    """Train a text classifier, predict with it, and test it.

    SOURCE is a file with a text on each line, a table, or - for stdin. MODEL may be fastText's.
    A table is read by the columns that a .wordvec model was trained on, unless others are named.

    \b
    Examples:
      wordvec classify train reviews.csv --column text --label-column stars -o stars.wordvec
      wordvec classify test stars.wordvec more.csv
      wordvec classify predict lid.176.ftz lines.txt
    """


@command.command("train")
@_sources
@options.output("The model: NAME.wordvec, or fastText's NAME.bin or quantised NAME.ftz.")
@setting_options({"classify": ClassifierSettings})
@click.option("--pretrained", metavar="FILE", help="Word vectors to start from.")
@click.option(
    "--class-weight",
    metavar="LABEL=WEIGHT|balanced",
    multiple=True,
    callback=_class_weight,
    help="How much a label's texts count; repeat it for several.  [default: 1]",
)
@click.option(
    "--thresholds",
    type=click.Choice(["tuned"]),
    help="Tune a threshold for each label, on --held-out or else on a tenth of the texts.",
)
@click.option("--held-out", type=Path, help="Labelled texts whose loss is watched.")
@click.option("--n-iter-no-change", type=int, help="Stop after so many epochs of no lower loss.")
@click.option("--cutoff", type=click.IntRange(0), help="Quantise, keeping N rows; 0 keeps all.")
@click.option(
    "--tokens",
    type=options.TOKENS,
    help="How text is split.  [default: words for a table, unless OUT is fastText's, or for"
    " text without spaces; otherwise whitespace]",
)
@options.encoding
@options.errors
@options.column
@_label_options
@options.phrases
@options.stemmer
@options.progress
def train(
    sources: tuple[Path, ...], output: str, held_out: Path | None, cutoff: int | None, **given: Any
) -> None:
    """Train a classifier on labelled texts.

    \b
    Examples:
      wordvec classify train train.txt --word-ngrams 2 -o model.wordvec
      wordvec classify train news.csv --label-column topics --thresholds tuned -o news.wordvec
    """
    from wordvec.models.classifier.estimator import TextClassifier, is_fasttext_name
    from wordvec.models.classifier.trained import check_fits_fasttext

    check_outputs([output], [*sources, held_out, given["pretrained"], given["phrases"]])
    if not is_fasttext_name(output):
        check_native_extension(output, "end it in .bin or .ftz for fastText's format")
    else:
        given["tokens"] = given["tokens"] or "whitespace"
        lost = {name: given[name] for name in ("phrases", "stemmer", "thresholds")}
        check_fits_fasttext(given["tokens"], **lost)
    model = TextClassifier(**{name: value for name, value in given.items() if value is not None})
    model.fit(list(sources), held_out=held_out)
    if cutoff is not None or output.lower().endswith(".ftz"):
        can_read_again = cutoff and all(source.is_file() or source.is_dir() for source in sources)
        model.quantize(list(sources) if can_read_again else None, cutoff=cutoff or 0)
    model.save(output)
    last = model.history_[-1]
    done = f"{len(model.classes_):,} labels, {last.epoch:,} epochs, loss {last.loss:.4f}"
    click.echo(f"Wrote {output}: {done}", err=True)


def _load(path: str, sources: tuple[Path, ...], **reading: Any) -> tuple["TextClassifier", Any]:
    """The model, and what it is to read.

    Its own columns serve for tables, and its rules for labels always, unless given.
    """
    from wordvec.models.classifier.estimator import TextClassifier
    from wordvec.text import files
    from wordvec.text.tables.reading import is_table

    model = TextClassifier.load(path)
    found = [file for source in sources for file in files.files_of(source)]
    found[:1] = map(files.peeked, found[:1])
    is_tabular = any(is_table(file, reading["encoding"]) for file in found[:1])
    is_tabular |= reading.get("label_column") is not None
    kept = ["label_separator", "ignore_label_case", *["column", "label_column"] * is_tabular]
    model.set_params(**{n: v for n, v in reading.items() if v is not None or n not in kept})
    is_used_up = not (sources[0].is_file() or sources[0].is_dir())  # as standard input is
    return model, found if is_used_up else list(sources)


@command.command("predict")
@file_argument("model")
@_sources
@click.option("-n", "--topn", default=1, show_default=True, help="Labels to list; -1 for all.")
@click.option("--threshold", default=0.0, show_default=True, help="The least probability to list.")
@options.encoding
@options.errors
@options.column
@options.workers
@options.as_json
def predict(
    model: str,
    sources: tuple[Path, ...],
    topn: int,
    threshold: float,
    as_json: bool,
    **reading: Any,
) -> None:
    """Print a line for each text: its labels and their probabilities, between tabs.

    A model with tuned thresholds gives the labels that those choose, unless -n or --threshold is
    given.

    \b
    Examples:
      wordvec classify predict model.wordvec lines.txt -n 3
    """
    classifier, texts = _load(model, sources, **reading)
    is_asked = options.was_typed("topn") or options.was_typed("threshold")
    if is_asked or classifier.thresholds_ is None:
        found = classifier.predict_top(texts, topn, threshold)
    else:
        found = classifier.predict_top(texts, -1, None)
    if as_json:
        rows = [[{"label": label, "probability": p} for label, p in top] for top in found]
        return querying.print_json(rows)
    lines = ("\t".join(f"{querying.shown(label)}\t{p:.4f}" for label, p in top) for top in found)
    return click.echo("".join(f"{line}\n" for line in lines), nl=False)


@command.command("test")
@file_argument("model")
@_sources
@options.encoding
@options.errors
@options.column
@_label_options
@options.workers
@options.as_json
def test(model: str, sources: tuple[Path, ...], as_json: bool, **reading: Any) -> None:
    """Print precision and recall by label.

    \b
    Examples:
      wordvec classify test model.wordvec test.txt
    """
    classifier, texts = _load(model, sources, **reading)
    report = classifier.evaluate(texts)
    if as_json:
        return querying.print_json(report)
    rows = [(querying.shown(label), own) for label, own in report["labels"].items()]
    rows.append(("(all)", report))
    width = max(len(name) for name, _ in rows)
    click.echo(f"{'label':{width}}  precision     recall         f1    support")
    for name, own in rows:
        scores = (own[score] for score in ("precision", "recall", "f1"))
        cells = ["-" if math.isnan(score) else f"{score:.3f}" for score in scores]
        click.echo(f"{name:{width}}" + "".join(f"{c:>11}" for c in [*cells, f"{own['support']:,}"]))
    click.echo(f"\nmacro-F1 {report['macro_f1']:.3f}")
    return click.echo(f"accuracy {report['accuracy']:.3f} on {report['texts']:,} texts")
