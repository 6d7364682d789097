"""wordvec distill"""

from pathlib import Path
from typing import Any

import click

from wordvec.cli import options
from wordvec.cli.wildcards import file_argument
from wordvec.io.paths import given_path


@click.command("distill")
@click.argument("model")
@file_argument("text", required=False)
@options.output("A new or empty folder, or an earlier result.", "FOLDER")
@click.option("--vector-size", type=int, help="Length of the vectors.  [default: 256]")
@click.option("--epochs", type=int, help="Passes over TEXT.  [default: 3]")
@options.revision
@options.encoding
@options.errors
@options.column
@options.workers
@options.progress
def command(
    model: str,
    text: str | None,
    output: str,
    vector_size: int | None,
    epochs: int | None,
    **settings: Any,
) -> None:
    """Make a fast static model from a transformer.

    MODEL is a name on the Hugging Face hub, or a folder. With TEXT, which has one unlabelled
    sentence a line, the result is trained to match MODEL on it. `wordvec embed` and `wordvec index`
    take the folder, and model2vec and sentence-transformers open it.

    \b
    Examples:
      wordvec distill sentence-transformers/all-MiniLM-L6-v2 -o static
      wordvec distill sentence-transformers/all-MiniLM-L6-v2 sentences.txt -o static
    """
    from wordvec.contextual import Encoder, StaticEncoder, static_folder

    for name in ("encoding", "errors", "column"):
        if text is None and (options.was_typed(name) or settings["column"] is False):
            raise click.UsageError("--encoding, --errors, --column and --lines need TEXT")
    static_folder.check_target(Path(given_path(output)))
    teacher = Encoder(model, **settings)
    StaticEncoder.distill(teacher, text, vector_size=vector_size, epochs=epochs).save(output)
