"""`wordvec analogy`."""

from typing import Any

import click

from wordvec.cli import options, querying
from wordvec.cli.wildcards import file_argument


@click.command("analogy")
@file_argument("vectors")
@click.argument("words", metavar="A B C", nargs=3)
@querying.method
@options.topn("Words")
@querying.load_options
@options.as_json
def command(
    vectors: str, words: tuple[str, ...], method: str, topn: int, as_json: bool, **loading: Any
) -> None:
    """Answer "A is to B as C is to what?"

    VECTORS is a vector or model file of any format. A, B and C are never among the answers.

    \b
    Examples:
      wordvec analogy model.wordvec man king woman
      wordvec analogy vectors.bin france paris italy --method 3cosmul -n 3 --json
    """
    wv = querying.load(vectors, **loading)
    question = [querying.key_for(wv, word) for word in words]
    querying.print_ranking(querying.answers(wv, question, method, topn), as_json)
