"""The table of commands, and the entry point."""

import sys
from collections.abc import Sequence
from importlib import import_module
from inspect import Parameter, signature

from wordvec.cli.classic.flags import HELP, BadUsage, arguments
from wordvec.cli.reporting import reported
from wordvec.fasttext.args import in_fasttext_terms

# Each is the function with its name in the module given here, which takes its arguments as text.
COMMANDS = {
    "skipgram": ("training", "FLAGS", "Train subword vectors by skip-gram"),
    "cbow": ("training", "FLAGS", "The same by CBOW"),
    "supervised": ("training", "FLAGS", "Train a classifier"),
    "quantize": ("training", "FLAGS", "Make a classifier small"),
    "test": ("querying", "MODEL FILE [K [THRESHOLD]]", "Precision and recall"),
    "test-label": ("querying", "MODEL FILE [K [THRESHOLD]]", "The same for each label"),
    "predict": ("querying", "MODEL FILE [K [THRESHOLD]]", "The labels of each line"),
    "predict-prob": ("querying", "MODEL FILE [K [THRESHOLD]]", "The same with probabilities"),
    "print-word-vectors": ("querying", "MODEL", "The vector of each word on stdin"),
    "print-sentence-vectors": ("querying", "MODEL", "The vector of each line on stdin"),
    "print-ngrams": ("querying", "MODEL WORD", "A word's n-grams and their rows"),
    "nn": ("querying", "MODEL [K]", "The neighbours of each word on stdin"),
    "analogies": ("querying", "MODEL [K]", "The words nearest to A - B + C"),
    "dump": ("querying", "MODEL args|dict|input|output", "Print a part of a model"),
}
USAGE = "usage: fasttext COMMAND ARGUMENTS\n\n" + "\n".join(
    f"  {f'{name} {expected}':42}{text}" for name, (_, expected, text) in COMMANDS.items()
)


def _run(name: str, given: Sequence[str]) -> None:
    if name not in COMMANDS:
        raise BadUsage(USAGE)
    module, expected, text = COMMANDS[name]
    function = getattr(import_module(f"{__package__}.{module}"), name.replace("-", "_"))
    taken = signature(function).parameters.values()
    least = sum(one.default is Parameter.empty for one in taken)
    if expected != "FLAGS" and not least <= len(given) <= len(taken):
        raise BadUsage(f"usage: fasttext {name} {expected}\n\n{text}. A FILE of - is stdin.")
    function(*given)


@reported("fasttext")
@in_fasttext_terms()
def main(argv: Sequence[str] | None = None) -> None:
    name, *rest = arguments(argv) or [""]
    if name in HELP:
        return print(USAGE)
    try:
        _run(name, rest)
    except BadUsage as usage:
        print(usage, file=sys.stderr)
        sys.exit(1)
