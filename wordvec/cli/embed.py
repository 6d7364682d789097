"""wordvec embed"""

from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

from wordvec.cli import options
from wordvec.cli.wildcards import file_argument
from wordvec.errors import BadValue
from wordvec.io.guards import check_outputs


@click.command("embed")
@click.argument("model")
@file_argument("text", default="-")
@options.output("Where the vectors go.", "FILE.npy")
@click.option("--pooling", type=click.Choice(["cls", "mean"]), help="[default: the model's own]")
@click.option(
    "--normalize/--no-normalize",
    default=None,
    help="Scale each vector to length 1.  [default: as the model does]",
)
@click.option(
    "--max-length", type=int, help="Cut each line at this many tokens.  [default: read it whole]"
)
@click.option("--int8", is_flag=True, help="8-bit weights: faster, and less exact.")
@options.revision
@options.encoding
@options.errors
@options.column
@options.workers
@options.progress
def command(
    model: str,
    text: str,
    output: str,
    pooling: str | None,
    normalize: bool | None,
    encoding: str,
    errors: str,
    column: Any,
    **settings: Any,
) -> None:
    """Write one vector for each line of TEXT, as a NumPy matrix.

    MODEL is a name on the Hugging Face hub, or a folder: a transformer or a static model. TEXT may
    be compressed, and is standard input by default. Row N is line N, blank lines included; with
    --column, it is the table's row N.

    \b
    Example:
      wordvec embed sentence-transformers/all-MiniLM-L6-v2 lines.txt -o vectors.npy
    """
    from wordvec.contextual.lines import read_lines, write_rows
    from wordvec.contextual.opening import open_encoder

    if Path(output).suffix not in (".npy", ""):
        raise BadValue(f"{output} would hold a NumPy matrix; give a name that ends in .npy")
    check_outputs([output], [text])
    lines = read_lines(text, encoding, errors, column)
    # An unreadable input is reported now, rather than after the model's download.
    first = list(islice(lines, 1))
    encoder = open_encoder(model, **settings).sentences
    blocks = encoder.blocks(chain(first, lines), pooling, normalize, None)
    write_rows(output, blocks, encoder.size(pooling))
