"""wordvec index"""

from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wordvec.cli import options, querying, search
from wordvec.cli.wildcards import file_argument
from wordvec.errors import BadValue
from wordvec.io.extensions import check_native_extension
from wordvec.io.guards import check_outputs

if TYPE_CHECKING:
    from wordvec.documents.index.index import DocumentIndex
    from wordvec.documents.index.texts import Batch, Reading

METHODS = ["bm25", "tfidf", "mean", "sif", "wmd", "encoder", "embeddings"]
READING = ("encoding", "errors", "column")


@click.command("index")
@file_argument("sources", nargs=-1, metavar="SOURCE...")
@options.output("Where the index goes, such as notes.wordvec.")
@click.option(
    "--add",
    is_flag=True,
    help="Add the sources to that index, in place of documents with their ids.",
)
@click.option("--remove", metavar="ID", multiple=True, help="Remove this document from that index.")
@click.option(
    "--method",
    "methods",
    type=click.Choice(METHODS),
    multiple=True,
    help="How documents are compared; repeat it to fuse the rankings.  "
    "[default: bm25; sif with --vectors; encoder with --model]",
)
@click.option("--vectors", metavar="FILE", help="Word vectors, for mean, sif and wmd.")
@click.option("--model", metavar="NAME", help="A model on the hub, or its folder, for encoder.")
@click.option("--embeddings", metavar="FILE", help="A .npy file with each document's vector.")
@click.option("--query-prefix", help="What the encoder reads first.  [default: the model's own]")
@click.option("--document-prefix", help="The same for documents.")
@click.option(
    "--passages",
    type=click.IntRange(0),
    metavar="WORDS",
    help="Search long documents by passages, or whole for 0.  [default: 150 for encoder, or 0]",
)
@search.fusion
@search.weights
@click.option(
    "--approximate",
    is_flag=True,
    help="Search vectors through an index: faster among very many documents, but not exact.",
)
@options.text("words")
@click.option("--id-column", metavar="NAME|N", help="The table's column of ids.")
@click.option("--metadata", metavar="NAME|N", multiple=True, help="A column to keep, to filter by.")
@click.option("--all-metadata", is_flag=True, help="Keep all of the table's other columns.")
@options.stop_words
@options.stemmer
@options.workers
@options.progress
@options.as_json
def command(
    sources: tuple[str, ...],
    output: str,
    add: bool,
    remove: tuple[str, ...],
    model: str | None,
    embeddings: str | None,
    id_column: str | None,
    metadata: tuple[str, ...],
    all_metadata: bool,
    workers: int | None,
    progress: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Index documents for `wordvec search`.

    SOURCE is a file with a document on each line, a folder with one in each file, a table, or - for
    stdin. A document's id is its line number from 1, or its file's name; with several sources, the
    source's name comes first. The index holds the texts, so the sources are not needed again.

    --add reads a table as the index's first one was read, and numbers lines on from the last.

    \b
    Examples:
      wordvec index notes/ -o notes.wordvec
      wordvec index tickets.csv --column text --id-column id --all-metadata -o tickets.wordvec
      wordvec index today.csv --add --remove 17 -o tickets.wordvec
      wordvec index lines.txt --method bm25 --method sif --vectors model.wordvec -o both.wordvec
    """
    from wordvec.documents.index.texts import Reading
    from wordvec.text.reading import ReadOptions

    if bool(sources) != (add or not remove):
        raise click.UsageError("give a SOURCE" if not sources else "give --add with the sources")
    if metadata and all_metadata:
        raise click.UsageError("give --metadata or --all-metadata, not both")
    read = [settings["vectors"], settings["stop_words"], settings["phrases"], embeddings]
    check_outputs([output], [*sources, *read])
    check_native_extension(output)
    if add or remove:
        for option in click.get_current_context().command.params:
            name = str(option.name)
            if name in settings and name not in READING and options.was_typed(name):
                raise BadValue(
                    f"{option.opts[0]} cannot change in an index that exists",
                    "leave it out, or index all the documents again",
                )
        index = search.load(output, model, workers)
        reading, first = index._reading, max(1, index._snapshot.next_id)  # noqa: SLF001
    else:
        reading, first = Reading(ReadOptions("words")), 1
    typed = {n: settings[n] for n in READING if options.was_typed(n) or settings[n] is False}
    reading = Reading(
        replace(reading.options, **typed),
        reading.id_column if id_column is None else options.column_named(id_column),
        all_metadata or [*map(options.column_named, metadata)] or reading.fields,  # type: ignore[list-item]
    )
    batch = _read(sources, reading, first, index if add else ())
    rows = search.array_in(embeddings) if embeddings else None
    if not (add or remove):
        if not batch.documents:
            raise BadValue("there is nothing to index", "give a source with at least one document")
        index = _empty(reading, model, bool(embeddings), workers, progress, **settings)
    gone = {search.id_typed(id, index) for id in remove}
    index.remove(gone)
    replaced = sum(id in index for id in batch.ids or ()) if add else 0
    index.upsert(batch.documents, batch.ids, metadata=batch.records or False, embeddings=rows)
    index.save(output)
    counts = {"added": len(batch.documents) - replaced, "replaced": replaced, "removed": len(gone)}
    changes = counts if add or remove else {}
    if as_json:
        querying.print_json({"file": output, "documents": len(index), **changes})
    else:
        told = "".join(f"; {count:,} {name}" for name, count in changes.items())
        click.echo(f"Indexed {len(index):,} documents in {querying.shown(output)}{told}", err=True)


def _empty(
    reading: "Reading",
    model: str | None,
    has_embeddings: bool,
    workers: int | None,
    progress: bool,
    *,
    methods: tuple[str, ...],
    vectors: str | None,
    approximate: bool,
    **settings: Any,
) -> "DocumentIndex":
    from wordvec.contextual.opening import open_encoder
    from wordvec.documents.index.choices import with_embeddings
    from wordvec.documents.index.index import DocumentIndex

    chosen: list[Any] = [*dict.fromkeys(methods)]
    chosen = chosen or ["sif"] * bool(vectors) + ["encoder"] * bool(model) or ["bm25"]
    if ("encoder" in chosen) != bool(model):
        raise BadValue("--method encoder and --model go together", "give both, or neither")
    if model:
        encoder = open_encoder(model, workers=workers, progress=progress)
        chosen = [encoder if method == "encoder" else method for method in chosen]
    settings |= {
        "stop_words": options.stop_words_in(settings["stop_words"], settings["tokens"]),
        "tokens": settings["tokens"] if options.was_typed("tokens") else None,
        "weights": settings["weights"] or None,
        "passages": False if settings["passages"] == 0 else settings["passages"],
    }
    return DocumentIndex(
        [],
        with_embeddings(chosen) if has_embeddings else chosen,
        vectors=querying.load(vectors, progress=progress) if vectors else None,
        id_column=reading.id_column,
        metadata=reading.fields,
        indexer=approximate,
        workers=workers,
        **settings,
    )


def _read(
    sources: tuple[str, ...], reading: "Reading", first: int, known: Container[Any]
) -> "Batch":
    """Lines are numbered from `first`. `known` are the index's ids."""
    from wordvec.documents.index.texts import Batch

    ids: list[Any] = []
    documents: list[Any] = []
    records: list[Any] = []
    is_typed = options.was_typed("metadata") or options.was_typed("all_metadata")
    for source in sources:
        names, texts, own, _ = reading.read(
            source, None, reading.fields if is_typed else None, known
        )
        if len(sources) > 1 and names is None:
            names = [f"{source}:{line}" for line in range(1, len(texts) + 1)]
        elif names and reading.id_column is None:
            paths: list[Any] = [(Path(source) / str(name)).as_posix() for name in names]
            if len(sources) > 1 or any(path in known for path in paths):  # it once was one of many
                names = paths
        ids += range(first, first + len(texts)) if names is None else names
        documents += texts
        records += own or [{}] * len(texts)
    return Batch(ids, documents, records if any(records) else ())
