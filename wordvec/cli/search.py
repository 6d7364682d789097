"""wordvec search"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wordvec.cli import options, querying
from wordvec.cli.wildcards import file_argument
from wordvec.errors import BadValue, file_errors, warn
from wordvec.io.paths import given_path

if TYPE_CHECKING:
    from wordvec.documents.index.index import DocumentIndex

SHOWN = 200  # characters of a document

fusion = click.option(
    "--fusion",
    type=click.Choice(["sum", "rrf"]),
    help="Join several methods' rankings by a weighted sum of scaled scores, or by their ranks.",
)
weights = click.option(
    "--weight", "weights", type=float, multiple=True, help="A method's weight; give one for each."
)


@click.command("search")
@file_argument("file")
@click.argument("words", nargs=-1, metavar="[QUERY]...")
@options.topn("Documents")
@click.option(
    "--where",
    multiple=True,
    metavar="FIELD=VALUE",
    help="Search only documents with this metadata; or use !=, <, <=, > or >=. All must hold, "
    "but of several = on one field, any.",
)
@click.option("--embedding", metavar="FILE", help="The query's vector, in a .npy file.")
@fusion
@weights
@click.option("--rerank", metavar="NAME", help="A cross-encoder that scores the candidates anew.")
@click.option("--candidates", type=int, help="Documents to fuse and to rerank.  [default: 100]")
@click.option("--similar", metavar="ID", help="List the documents nearest to this one.")
@click.option(
    "--duplicates",
    type=float,
    metavar="SCORE",
    help="List every pair of documents that scores this much, such as 0.9; with -n, the best.",
)
@click.option("--model", metavar="NAME", help="The index's encoder, if its folder has moved.")
@options.workers
@options.as_json
def command(
    file: str,
    words: tuple[str, ...],
    topn: int,
    where: tuple[str, ...],
    similar: str | None,
    duplicates: float | None,
    model: str | None,
    workers: int | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Search a file that `wordvec index` wrote.

    Each line has a document's id, its score and the start of the passage that matched, separated
    by tabs. --json gives the whole text, the metadata, and the passage of a long one.

    \b
    Examples:
      wordvec search notes.wordvec "memory leak"
      wordvec search tickets.wordvec refund --where lang=en --where 'year>=2020'
      wordvec search notes.wordvec --similar 2024/march.txt --json
      wordvec search tickets.wordvec --duplicates 0.9
    """
    settings = {name: value for name, value in settings.items() if value not in (None, ())}
    has_query = bool(words) or "embedding" in settings
    if has_query + (similar is not None) + (duplicates is not None) != 1:
        raise BadValue("a search needs one question", "give a query, --similar or --duplicates")
    if (settings and not has_query) or (where and duplicates is not None):
        unused = next(iter(settings), "where").replace("weights", "weight")
        raise BadValue(f"--{unused} would not be used without a query", "leave it out")
    conditions, index = _conditions(where), load(file, model, workers)
    if duplicates is not None:
        most = topn if options.was_typed("topn") else None
        _print_pairs(index.duplicates(duplicates)[:most], as_json)
        return
    if similar is None:
        if "embedding" in settings:
            if (vector := array_in(settings["embedding"]).squeeze()).ndim != 1:
                raise BadValue(f"{settings['embedding']} holds several vectors", "give one")
            settings["embedding"] = vector
        hits = index.search(" ".join(words) if words else None, topn, where=conditions, **settings)
    else:
        hits = index.similar(id_typed(similar, index), topn, where=conditions)
    if not hits:
        warn("no document matches")
    if as_json:
        querying.print_json(list(map(_described, hits)))
        return
    for hit in hits:
        click.echo(f"{querying.shown(hit.id)}\t{hit.score:.6f}\t{_start_of(hit.passage)}")


def load(file: str, model: str | None, workers: int | None) -> "DocumentIndex":
    from wordvec.contextual import Encoder
    from wordvec.contextual.opening import open_encoder
    from wordvec.documents.index.index import DocumentIndex
    from wordvec.io.container import is_native

    if Path(file := given_path(file)).exists() and not is_native(file):
        raise BadValue(f"{file} is not an index", "make one with `wordvec index SOURCE -o FILE`")
    encoder = open_encoder(model, workers=workers) if model else None
    if not isinstance(encoder, Encoder | None):
        raise BadValue("an index holds its static model, and takes no other", "leave out --model")
    return DocumentIndex.load(file, encoder=encoder, workers=workers)


def id_typed(typed: str, index: "DocumentIndex") -> str | int:
    is_number = typed not in index and re.fullmatch(r"-?[0-9]{1,100}", typed)
    return int(typed) if is_number else typed


def array_in(file: str) -> Any:
    import numpy as np

    with file_errors("read", file):
        try:
            return np.lib.format.open_memmap(given_path(file), "r")
        except (ValueError, EOFError) as error:
            cure = "write it with numpy.save or `wordvec embed`"
            raise BadValue(f"{file} is not a whole .npy file of numbers", cure) from error


def _conditions(typed: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    from wordvec.documents.index.filters import OPERATORS, Typed

    conditions: dict[str, dict[str, Any]] = {}
    for one in typed:
        if not (parts := re.fullmatch(f"(?s)(.+?)(==|{'|'.join(OPERATORS)})(.*)", one)):
            raise BadValue(f"--where {one!r} is no condition", "write lang=en, or 'year>=2020'")
        field, operator, value = map(str.strip, parts.groups())
        own, operator = conditions.setdefault(field, {}), operator.replace("==", "=")
        if operator in ("=", "!="):
            own.setdefault(operator, []).append(Typed(value))
        elif own.setdefault(operator, Typed(value)) != value:
            raise BadValue(f"--where has {field}{operator} twice", "give one such bound")
    return conditions


def _described(hit: Any) -> dict[str, Any]:
    passage = {} if hit.passage == hit.text else {"passage": hit.passage}
    return hit._asdict() | passage | ({"metadata": hit.metadata} if hit.metadata else {})


def _start_of(text: Any) -> str:
    line = " ".join(map(str, text.split(maxsplit=SHOWN) if isinstance(text, str) else text))
    return querying.shown(line[:SHOWN]) + "..." * (len(line) > SHOWN)


def _print_pairs(pairs: list[tuple[Any, Any, float]], as_json: bool) -> None:
    if as_json:
        querying.print_json([{"ids": ids, "score": score} for *ids, score in pairs])
        return
    for first, second, score in pairs:
        print(f"{querying.shown(first)}\t{querying.shown(second)}\t{score:.6f}")
