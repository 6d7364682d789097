"""wordvec generate"""

import json
from dataclasses import asdict
from typing import Any

import click

from wordvec.cli import options, querying


@click.command("generate", context_settings={"show_default": True})
@click.argument("model")
@click.argument("prompt")
@click.option("--num-beams", default=4, help="Sequences kept at each step; 1 is greedy.")
@click.option("--max-new-tokens", default=20, help="The most tokens to write.")
@click.option("--min-new-tokens", default=0, help="Tokens to write before the text may end.")
@click.option("--num-return-sequences", type=int, help="How many to print.  [default: all beams]")
@click.option("--length-penalty", default=1.0, help="Higher favours longer texts.")
@click.option("--early-stopping", is_flag=True, help="Stop once --num-beams texts have ended.")
@click.option("--no-repeat-ngram-size", default=0, help="No run of so many tokens occurs twice.")
@options.revision
@options.workers
@options.progress
@options.as_json
def command(
    model: str,
    prompt: str,
    revision: str | None,
    workers: int | None,
    progress: bool,
    as_json: bool,
    **search: Any,
) -> None:
    """Continue a prompt with T5 or GPT-2, by beam search.

    Prints a score and a quoted text on each line, the best first. MODEL is a name on the
    Hugging Face hub, or a folder.

    \b
    Example:
      wordvec generate google-t5/t5-small "translate English to German: Good morning."
    """
    from wordvec.contextual import Generator

    generator = Generator(model, revision=revision, workers=workers, progress=progress)
    found = generator.generate(prompt, **search)
    if as_json:
        querying.print_json([asdict(each) for each in found])
        return
    for each in found:
        click.echo(f"{each.score:.4f}\t{json.dumps(each.text, ensure_ascii=False)}")
