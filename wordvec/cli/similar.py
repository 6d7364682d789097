"""`wordvec similar`."""

from typing import Any

import click

from wordvec.cli import options, querying
from wordvec.cli.wildcards import file_argument


@click.command("similar")
@file_argument("vectors")
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option("--negative", metavar="WORD", multiple=True, help="Subtract a word. Repeatable.")
@options.topn("Words")
@querying.load_options
@options.as_json
def command(
    vectors: str,
    words: tuple[str, ...],
    negative: tuple[str, ...],
    topn: int,
    as_json: bool,
    **loading: Any,
) -> None:
    """List the nearest words, by cosine.

    VECTORS is a vector or model file of any format. Several words are averaged.

    \b
    Examples:
      wordvec similar model.wordvec king
      wordvec similar vectors.bin apple pear --negative computer -n 20
      wordvec similar glove.6B.zip frog --member glove.6B.50d.txt --json
    """
    wv = querying.load(vectors, **loading)
    plus, minus = ([querying.key_for(wv, word) for word in side] for side in (words, negative))
    querying.print_ranking(wv.most_similar(positive=plus, negative=minus, topn=topn), as_json)
