"""wordvec convert"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from wordvec.cli import options, querying
from wordvec.cli.wildcards import file_argument
from wordvec.errors import BadValue, warn
from wordvec.io.guards import check_outputs


@click.command("convert")
@file_argument("source")
@click.argument("target")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["native", "binary", "text", "glove", "projector", "csv", "parquet", "npz"]),
    help="What to write.  [default: by TARGET's extension]",
)
@click.option(
    "--dtype",
    type=click.Choice(["float16", "float32", "float64"]),
    help="The numbers of a native file.",
)
@click.option("--bits", type=click.Choice([8, 4]), help="Quantise the numbers of a native file.")
@click.option("--words", metavar="FILE", help="Keep only these words: UTF-8, one on each line.")
@querying.load_options
@options.progress
def command(
    source: str,
    target: str,
    kind: str | None,
    dtype: str | None,
    bits: int | None,
    words: str | None,
    progress: bool,
    **loading: Any,
) -> None:
    """Write vectors in another format.

    SOURCE is any vector file. TARGET ends in .wordvec (native), .bin (word2vec binary), .txt or
    .vec (word2vec text), .csv, .parquet, .npz, or .tsv (the TensorBoard projector's, with
    NAME_metadata.tsv beside it). A further .gz, .bz2, .xz, .zst or .zip compresses it.

    A model or phrases that gensim saved become a native file whole, to be trained further,
    unless an option picks a part.

    \b
    Examples:
      wordvec convert GoogleNews-vectors-negative300.bin.gz news.wordvec
      wordvec convert glove.6B.zip glove.wordvec --member glove.6B.100d.txt --dtype float16
      wordvec convert news.wordvec news-small.wordvec --bits 8
      wordvec convert model.wordvec projector.tsv --limit 10000
    """
    from wordvec.io.streams import extension_of
    from wordvec.vectors.formats import writing
    from wordvec.vectors.keyed import KeyedVectors

    if target == "-":
        raise BadValue("TARGET must be a file; for standard output, give /dev/stdout and --format")
    if kind is None:
        kind = writing.format_for(target)
        if kind == "native" and extension_of(target) != ".wordvec":
            raise BadValue(
                f"the extension of {target} names no format; "
                "use .wordvec, .bin, .txt, .vec, .csv, .parquet, .npz or .tsv, or give --format"
            )
    if dtype and kind != "native":
        raise BadValue(f"only a native file has a --dtype, not the {kind} format; use .wordvec")
    if bits and (dtype or kind != "native"):
        raise BadValue("--bits needs a native file and no --dtype; end TARGET in .wordvec")
    labels = writing.labels_path(target) if kind == "projector" and Path(target).name else None
    check_outputs([target, labels], [source, words])

    is_whole = kind == "native" and not (bits or dtype or words or loading["limit"] is not None)
    if is_whole and querying.is_saved_by_gensim(source, loading["member"]):
        _convert_gensim(source, target)
        return
    listed = None if words is None else _read_words(words, loading["errors"])
    ids = [int(word) for word in listed or () if word.removeprefix("-").isdecimal()]
    wv = KeyedVectors.load(
        source,
        words=None if listed is None else [*listed, *ids],
        dtype=dtype,
        progress=progress,
        **loading,
    )
    if listed is not None:
        if not len(wv):
            raise BadValue(f"no word of {words} is in {source}; give one word on each line")
        if missing := sorted(listed - set(map(str, wv))):
            warn(f"{len(missing):,} word(s) of {words} have no vector, such as {missing[0]!r}")
    if bits:
        wv = wv.quantized(bits, progress=progress)
    wv.save(target, format=kind, progress=progress)
    written = f"{target} and {labels}" if labels else target
    click.echo(f"Wrote {len(wv):,} vectors of size {wv.vector_size} to {written}", err=True)


def _convert_gensim(source: str, target: str) -> None:
    """Write what gensim saved as a native file of the same kind."""
    import wordvec
    from wordvec.io.gensim.saved import class_name

    (loaded := getattr(wordvec, class_name(source)).load(source)).save(target)
    click.echo(f"Wrote {loaded!r} to {target}", err=True)


def _read_words(path: str, errors: str | None) -> set[str]:
    from wordvec.text import files

    found = (replace(file, errors=errors) for file in files.files_of(path))
    try:
        return {line.strip(" \t") for file in found for line in files.lines_of(file, "utf-8")} - {
            ""
        }
    except BadValue as error:  # --encoding is the vectors'
        raise BadValue(error.cause, "give --words a text file in UTF-8") from error
