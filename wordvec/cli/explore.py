"""`wordvec explore`."""

from pathlib import Path
from typing import Any

import click

from wordvec.cli import options, querying
from wordvec.cli.label_table import read_labels
from wordvec.cli.wildcards import file_argument
from wordvec.io.guards import check_outputs
from wordvec.vectors.explorer.page import check_path


@click.command("explore")
@file_argument("vectors")
@options.output("The page: NAME.html.")
@click.option("--labels", metavar="FILE", help="Colour by a table of keys and their labels.")
@click.option("--key-column", metavar="NAME|N", help="Of --labels.  [default: detected]")
@click.option("--label-column", metavar="NAME|N", help="Of --labels.  [default: the other one]")
@click.option("--label-encoding", metavar="NAME", help="Of --labels.  [default: utf-8]")
@click.option("--labelled-only", is_flag=True, help="Leave out the keys that have no label.")
@click.option("--title", help="A heading.  [default: the name of VECTORS]")
@click.option(
    "--method",
    type=click.Choice(["tsne", "pca"]),
    default="tsne",
    show_default=True,
    help="How the vectors are brought to two dimensions.",
)
@click.option("--seed", default=1, show_default=True, help="Seeds the layout and the clusters.")
@querying.load_options
@options.progress
def command(
    vectors: str,
    output: str,
    labels: str | None,
    key_column: str | None,
    label_column: str | None,
    label_encoding: str | None,
    labelled_only: bool,
    title: str | None,
    method: str,
    seed: int,
    progress: bool,
    **loading: Any,
) -> None:
    """Write a map to search and zoom, as one page that needs no server.

    It has up to 20,000 keys: any that have labels, and the file's first. It shows each key's
    neighbours by cosine, and answers analogies. Without --labels, the colours are clusters.

    \b
    Examples:
      wordvec explore model.wordvec -o map.html
      wordvec explore items.wordvec --labels items.csv --label-column genre -o items.html
    """
    if not labels and (key_column or label_column or label_encoding or labelled_only):
        raise click.UsageError("the options for labels need --labels")
    check_path(output)
    check_outputs([output], [vectors, labels])
    wv = querying.load(vectors, **loading)
    groups = words = None
    if labels:
        columns = options.column_named(key_column), options.column_named(label_column)
        groups = read_labels(wv.vocabulary, labels, label_encoding or "utf-8", *columns)
        if labelled_only:
            rows = {wv.vocabulary.match(key) for keys in groups.values() for key in keys}
            words = [key for row, key in enumerate(wv) if row in rows]
    title = Path(vectors).name if title is None else title
    page = wv.explore(
        output, words, labels=groups, title=title, method=method, seed=seed, progress=progress
    )
    click.echo(f"{output}: a map of {page.key_count:,} keys")
