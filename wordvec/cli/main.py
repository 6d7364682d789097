"""The entry point. A subcommand is the `command` of the module with its name, loaded on use."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from wordvec import __version__
from wordvec.cli.help import Section
from wordvec.cli.reporting import reported

# The summaries stand here so that the help imports no command.
GROUPS = (
    Section(
        "Get vectors",
        {
            "demo": "Train a small model in seconds, with nothing to prepare.",
            "train": "Train word2vec, fastText, GloVe, Doc2Vec or node2vec.",
            "download": "Fetch pretrained vectors by name.",
        },
        "wordvec train corpus.txt --tokens words -o model.wordvec",
    ),
    Section(
        "Query and see them",
        {
            "similar": "List the nearest words, by cosine.",
            "analogy": 'Answer "A is to B as C is to what?"',
            "explore": "Write a map to search and zoom, as one web page.",
            "plot": "Draw a labelled map of some words, or a heat map.",
        },
        "wordvec similar model.wordvec king",
    ),
    Section(
        "Search and classify documents",
        {
            "index": "Index documents for searching.",
            "search": "Search an index, or find duplicates in it.",
            "classify": "Train a text classifier, predict with it, and test it.",
            "tfidf": "Find keywords, or write a TF-IDF matrix.",
        },
        'wordvec index notes/ -o notes.wordvec && wordvec search notes.wordvec "memory leak"',
    ),
    Section(
        "Measure",
        {
            "evaluate": "Score vectors on analogies and word pairs.",
            "measure": "Test associations, axes, usage and change of meaning.",
        },
        "wordvec evaluate model.wordvec --pairs simlex999",
    ),
    Section(
        "Prepare a corpus",
        {
            "phrases": "Find phrases, such as new_york, and join them in the text.",
            "sessions": "Turn an event log into sequences to train on.",
        },
        "wordvec phrases corpus.txt --tokens words -o joined.txt",
    ),
    Section(
        "Run transformer models",
        {
            "embed": "Write a vector for each line of a text.",
            "generate": "Continue a prompt with T5 or GPT-2.",
            "export": "Turn a model into a folder that runs without PyTorch.",
            "distill": "Make a fast static model from a transformer.",
        },
        "wordvec embed sentence-transformers/all-MiniLM-L6-v2 lines.txt -o vectors.npy",
    ),
    Section(
        "Work with files",
        {
            "info": "Describe a vector file, a model or an index.",
            "convert": "Write vectors in another format, or quantise them.",
            "shims": "Write the original tools' names into a folder.",
        },
        "wordvec convert model.wordvec vectors.txt",
    ),
)
COMMANDS = [name for group in GROUPS for name in group.names]


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        """On Windows click would expand *, ~ and %NAME% in every argument, queries too."""
        options["windows_expand_args"] = False
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"wordvec.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for group in GROUPS:
            group.write(formatter, [(name.ljust(width), group.names[name]) for name in group.names])

    def invoke(self, ctx: click.Context) -> object:
        if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a word's letters
            sys.stdout.reconfigure(errors="backslashreplace")
        with reported("wordvec"):
            return super().invoke(ctx)


@click.group("wordvec", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="wordvec")
def main() -> None:
    """Train and use word vectors.

    Start with `wordvec demo`. `wordvec COMMAND --help` has a command's options and more examples.
    """
