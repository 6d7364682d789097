"""wordvec export"""

import click

from wordvec.cli import options


@click.command("export")
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="FOLDER", help="A new or empty folder.")
@click.option("--int8", is_flag=True, help="8-bit weights for an encoder: faster, and less exact.")
@options.revision
@options.progress
def command(model: str, output: str, int8: bool, revision: str | None, progress: bool) -> None:
    """Turn a transformer model into a folder that runs without PyTorch.

    MODEL is a name on the Hugging Face hub, or a local folder. The result is checked against
    PyTorch before it is kept.

    \b
    Example:
      wordvec export google-bert/bert-base-uncased -o bert
    """
    from wordvec.contextual import export

    export(model, output, revision=revision, int8=int8, progress=progress)
