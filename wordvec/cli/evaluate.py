"""`wordvec evaluate`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from wordvec.base.display import text_table
from wordvec.cli import options, querying
from wordvec.cli.wildcards import file_argument
from wordvec.errors import file_errors
from wordvec.evaluate import datasets
from wordvec.evaluate.analogies import AnalogyReport, evaluate_analogies
from wordvec.evaluate.intervals import Interval
from wordvec.evaluate.lexicon import RESTRICT_VOCAB
from wordvec.evaluate.pairs import PairReport, evaluate_pairs
from wordvec.evaluate.reports import bounds, figure
from wordvec.evaluate.search import MEASURES, evaluate_search
from wordvec.io.paths import given_path

Row = list[str]

_FOR_SEARCH = "queries", "judgements", "k"
_FOR_BOTH = "files", "set_encoding", "progress", "as_json"


@click.command("evaluate")
@file_argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--analogies", metavar="SET", multiple=True, help="A file, or questions-words. Repeatable."
)
@click.option(
    "--pairs", metavar="SET", multiple=True, help="A file, wordsim353 or simlex999. Repeatable."
)
@click.option("--queries", metavar="SET", help="For an index: a table of ids and texts, or topics.")
@click.option("--judgements", "--qrels", metavar="SET", help="TREC's qrels, or BEIR's TSV.")
@click.option("-k", type=click.IntRange(1), default=10, show_default=True, help="Hits to score.")
@querying.method
@click.option(
    "--restrict-vocab",
    type=click.IntRange(0),
    default=RESTRICT_VOCAB,
    show_default=True,
    help="Use only the first N words; 0 uses all.",
)
@click.option(
    "--case-insensitive/--case-sensitive",
    default=True,
    show_default=True,
    help="Whether words match in any letter case.",
)
@click.option("--delimiter", help="Between the columns of word pairs.  [default: detected]")
@click.option("--set-encoding", default="utf-8", show_default=True, help="Encoding of the sets.")
@click.option(
    "--set-errors",
    default="strict",
    show_default=True,
    help="For bytes of a set that do not decode: replace, or ignore (faulty lines too).",
)
@click.option(
    "--set-columns",
    metavar="A,B,...",
    help="Names or positions (from 0): 3 for pairs, or 4 for analogies.  [default: detected]",
)
@querying.load_options
@options.progress
@options.as_json
def command(
    files: tuple[str, ...],
    analogies: Sequence[str],
    pairs: Sequence[str],
    queries: str | None,
    judgements: str | None,
    k: int,
    method: str,
    restrict_vocab: int,
    case_insensitive: bool,
    delimiter: str | None,
    set_encoding: str,
    set_errors: str,
    set_columns: str | None,
    limit: int | None,
    progress: bool,
    as_json: bool,
    **loading: Any,
) -> None:
    """Score vectors on analogies and word pairs, or an index on relevance judgements.

    Several files are shown side by side. Without --analogies or --pairs, the three public sets
    are used; each is downloaded once.

    \b
    Examples:
      wordvec evaluate model.wordvec
      wordvec evaluate cbow.bin glove.txt --restrict-vocab 30000
      wordvec evaluate model.wordvec --analogies questions.txt --method 3cosmul
      wordvec evaluate model.wordvec --pairs simlex999 --pairs ratings.csv --json
      wordvec evaluate index.wordvec --queries queries.jsonl --judgements qrels/test.tsv
    """
    for file in files:  # before any download, or the scoring of an earlier file
        with file_errors("read", file):
            Path(given_path(file)).stat()
    if typed := {name for name in _FOR_SEARCH if options.was_typed(name)}:
        if not typed >= {"queries", "judgements"}:
            raise click.UsageError("scoring an index needs --queries and --judgements")
        for option in click.get_current_context().command.params:
            if option.name not in _FOR_SEARCH + _FOR_BOTH and options.was_typed(str(option.name)):
                raise click.UsageError(f"{option.opts[0]} is for vectors, not for an index")
        _score_indexes(files, queries, judgements, k, set_encoding, as_json)
        return
    if not analogies and not pairs:
        analogies, pairs = datasets.names("analogies"), datasets.names("pairs")
    if delimiter == r"\t":
        delimiter = "\t"

    def locate(source: str, kind: str) -> Path:
        return Path(datasets.locate(source, kind, f"--{kind}", progress=progress))

    questions = {name: locate(name, "analogies") for name in analogies}
    ratings = {name: locate(name, "pairs") for name in pairs}
    cutoff = min(filter(None, [restrict_vocab, limit]), default=None)
    rules: dict[str, Any] = {"restrict_vocab": cutoff, "case_insensitive": case_insensitive}
    rules |= {"encoding": set_encoding, "errors": set_errors}
    rules["columns"] = querying.column_list(set_columns) if set_columns else None

    def score(file: str) -> dict[str, Any]:
        wv = querying.load(file, limit=cutoff, progress=progress, **loading)
        return {
            "vectors": file,
            "analogies": {
                name: evaluate_analogies(wv, path, method=method, progress=progress, **rules)
                for name, path in questions.items()
            },
            "pairs": {
                name: evaluate_pairs(wv, path, delimiter=delimiter, **rules)
                for name, path in ratings.items()
            },
        }

    results = [score(file) for file in files]
    if as_json:
        for result in results:
            for kind in ("analogies", "pairs"):
                result[kind] = {name: asdict(report) for name, report in result[kind].items()}
        querying.print_json(results)
        return
    rows = [["", *files]]
    for name in questions:
        rows += _analogy_rows(name, [result["analogies"][name] for result in results])
    for name in ratings:
        rows += _pair_rows(name, [result["pairs"][name] for result in results])
    click.echo(text_table(rows))
    click.echo(
        "\nEach cell: score [95% interval] covered/total. Scores count covered items only.\n"
        f"Cut-off: {f'the first {cutoff:,} words' if cutoff else 'none'}. "
        f"Letter case: {'ignored' if case_insensitive else 'must match'}."
    )


def _score_indexes(
    files: Sequence[str], queries: Any, judgements: Any, k: int, encoding: str, as_json: bool
) -> None:
    from wordvec.documents.index.index import DocumentIndex
    from wordvec.evaluate.judgements import read_judgements, read_queries

    sets = read_queries(queries, encoding), read_judgements(judgements, encoding)
    reports = {file: evaluate_search(DocumentIndex.load(file), *sets, k) for file in files}
    if as_json:
        querying.print_json([{"index": file, **asdict(one)} for file, one in reports.items()])
        return
    rows = [["", *reports]]
    for name, measure in MEASURES.items():
        rows.append([f"{measure}@{k}", *(f"{getattr(r, name):.4f}" for r in reports.values())])
    rows.append(["Covered", *(f"{r.covered}/{r.relevant}" for r in reports.values())])
    click.echo(f"{text_table(rows)}\n\nMeans over {len(sets[1]):,} judged queries.")
    click.echo("Covered: the relevant documents that the index has.")


def _analogy_rows(name: str, reports: Sequence[AnalogyReport]) -> Iterator[Row]:
    yield []
    yield [f"{Path(name).name} ({reports[0].method})"]
    for scores in zip(*([*report.sections, report.overall] for report in reports), strict=True):
        cells = [_cell(s.accuracy, s.interval, s.covered, s.total, ".1%") for s in scores]
        yield [f"  {scores[0].name}", *cells]


def _pair_rows(name: str, reports: Sequence[PairReport]) -> Iterator[Row]:
    spearman = [_cell(r.spearman, r.spearman_interval, r.covered, r.total, ".3f") for r in reports]
    pearson = [_cell(r.pearson, r.pearson_interval, r.covered, r.total, ".3f") for r in reports]
    yield from ([], [Path(name).name], ["  Spearman", *spearman], ["  Pearson", *pearson])


def _cell(
    score: float | None, interval: Interval | None, covered: int, total: int, form: str
) -> str:
    return f"{figure(score, form):>6} {bounds(interval, form):16} {covered}/{total}"
