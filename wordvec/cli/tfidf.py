"""`wordvec tfidf`: keywords, search results or a matrix, from documents."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from wordvec.cli import options, querying
from wordvec.cli.wildcards import file_argument
from wordvec.errors import BadValue, warn
from wordvec.io.atomic import atomic_write
from wordvec.io.guards import check_outputs

WEIGHTINGS = ["sklearn", "textbook", "bm25"]
_option = partial(click.option, show_default=True)


def count_or_share(text: str) -> float:
    return int(text) if str(text).isdecimal() else float(text)


def _frequency(name: str, default: str, meaning: str) -> Callable[[Any], Any]:
    text = f"Drop terms in {meaning} documents than N: a count, or a share such as 0.5."
    return _option(name, type=count_or_share, default=default, metavar="N", help=text)


@click.command("tfidf")
@file_argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("-q", "--query", help="Print the documents nearest to this text.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="Write NAME.npz (the matrix, with NAME.vocab.json) or NAME.wordvec (the fitted model).",
)
@options.topn("Keywords, or results,")
@_option("--weighting", type=click.Choice(WEIGHTINGS), default="sklearn", help="The formula.")
@click.option(
    "--smooth-idf/--no-smooth-idf",
    default=None,
    help="Add 1 to document frequencies.  [default: with the sklearn weighting]",
)
@click.option("--sublinear-tf", is_flag=True, help="Use 1 + ln(count) in place of the count.")
@_option("--ngram-range", type=(int, int), default=(1, 1), help="Fewest and most words in a term.")
@_frequency("--min-df", "1", "fewer")
@_frequency("--max-df", "1.0", "more")
@click.option("--max-features", type=int, help="Keep only this many of the commonest terms.")
@options.stop_words
@options.stemmer
@options.text("words")
@options.workers
@options.as_json
def command(
    sources: tuple[str, ...],
    query: str | None,
    output: Path | None,
    topn: int,
    smooth_idf: bool | None,
    stop_words: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Find keywords, search documents, or write their TF-IDF matrix.

    SOURCE is a file with a document on each line, a folder with one in each file, a table, or -
    for stdin. Without --query, each document's keywords are printed; beside --output, only if -n
    or --json asks for them.

    \b
    Examples:
      wordvec tfidf notes/ -n 5
      wordvec tfidf lines.txt --weighting bm25 -q "memory leak"
      wordvec tfidf lines.txt --min-df 2 -o matrix.npz
    """
    from wordvec.documents.vectorizers.tfidf import Tfidf, top_terms
    from wordvec.text.files import files_of
    from wordvec.text.options import TextOptions

    if output:
        _check_output(output, [*sources, stop_words, settings["phrases"]])
    model = Tfidf(
        smooth_idf="auto" if smooth_idf is None else smooth_idf,
        stop_words=options.stop_words_in(stop_words, settings["tokens"]),
        **settings,
    )
    model.partial_fit([])  # raises for a bad setting, before any text is read
    paths = list(map(Path, sources))
    # One source stays as it was typed: Path("") would be the current folder.
    source = paths if len(paths) > 1 else sources[0]
    reading = replace(TextOptions.of(model), phrases=None)  # the model joins them
    corpus = reading.documents(source, workers=model.workers)
    names = corpus.names or range(1, len(corpus) + 1)
    if corpus.names and len(paths) > 1:  # two folders may hold the same name
        names = [file.name for path in paths for file in files_of(path) if file.member]
    lists_keywords = not output or as_json or options.was_typed("topn")
    if output and output.suffix == ".wordvec":
        model.fit(corpus).save(output)
        if query is None and not lists_keywords:
            return
    rows = model.fit_transform(corpus)
    if output and output.suffix == ".npz":
        labels = {"vocabulary": model.get_feature_names_out().tolist(), "documents": list(names)}
        _write_matrix(output, rows, labels)
    if query is not None:
        hits = model.search(query, rows, topn)
        if not hits:
            warn("no document shares a weighted term with the query")
        _print_hits([(names[row], score) for row, score in hits], as_json)
    elif lists_keywords:
        name = model.get_feature_names_out().__getitem__
        _print_keywords(names, lambda row: top_terms(rows, row, name, topn), as_json)


def _check_output(output: Path, inputs: list[str | None]) -> None:
    if output.suffix not in (".npz", ".wordvec"):
        raise BadValue(f"cannot tell what to write to {output}; end its name in .npz or .wordvec")
    labels = output.with_suffix(".vocab.json") if output.suffix == ".npz" else None
    check_outputs([output, labels], inputs)


def _write_matrix(output: Path, rows: Any, labels: dict[str, Any]) -> None:
    from scipy.sparse import save_npz

    with atomic_write(output.with_suffix(".vocab.json")) as beside, atomic_write(output) as file:
        beside.write(json.dumps(labels).encode() + b"\n")
        beside.flush()  # a full disk stops both files
        save_npz(file, rows, compressed=False)


def _print_hits(hits: list[tuple[Any, float]], as_json: bool) -> None:
    if as_json:
        querying.print_json([{"document": name, "score": score} for name, score in hits])
        return
    for name, score in hits:
        print(f"{querying.shown(name)}\t{score:.6f}")


def _print_keywords(
    names: Any, keywords: Callable[[int], list[tuple[Any, float]]], as_json: bool
) -> None:
    """One document a line, in JSON too, so that the output is never held whole."""
    for row, name in enumerate(names):
        if as_json:
            found = [{"term": term, "weight": weight} for term, weight in keywords(row)]
            record = json.dumps({"document": name, "keywords": found})
            print(" " if row else "[", record, "," if row + 1 < len(names) else "]", sep="")
        else:
            print("\t".join(map(querying.shown, [name, *(term for term, _ in keywords(row))])))
