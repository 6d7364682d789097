"""The public surface only grows. `python -m tests.test_surface` adds to its pins."""

import inspect
import json
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import click

import wordvec
from wordvec.cli import main as cli
from wordvec.documents.index.searching import Hit
from wordvec.training.history import Epoch
from wordvec.training.runs import TrainingRun
from wordvec.vectors.analysis.alignment import Alignment
from wordvec.vectors.analysis.embedding import EmbeddingMatrix

PINS = Path(__file__).with_name("surface.json")
MODULES = ["wordvec", "wordvec.contextual", "wordvec.evaluate", "wordvec.similarities"]
MODULES += ["wordvec.fasttext", "wordvec.fasttext.util"]
MODULES += ["wordvec.as_gensim", "wordvec.downloader", "wordvec.scripts.glove2word2vec"]
MODULES += ["wordvec.test.utils", "wordvec.utils"]
ALIASES = ["callbacks", "doc2vec", "fasttext", "keyedvectors", "phrases", "word2vec"]  # in models
RESULTS = [Epoch, TrainingRun, Alignment, EmbeddingMatrix]  # which users read, but never import
# What the package's layers use of each other's objects. The manual names none of it.
INTERNAL = {
    "bytes_sent_per_epoch", "encoded", "files", "from_arrays", "from_parts", "names", "of", "pairs",
    "read", "reader", "reading", "sentences", "settings", "storage", "text_options", "vocabulary",
    "weights", "from_text", "joined_by", "kept_case", "is_frozen", "join_corpus", "has_counted",
    "check", "nearest", "restore", "stored",
}  # fmt: skip
CLASSIC = ["word2vec.command", "word2phrase", "vocab_count", "cooccur", "shuffle", "glove"]


def is_receiver(p):
    """`self`, or the `wv, /` or `model, /` of a function that is offered as a method."""
    return p.name == "self" or (p.name in ("wv", "model") and p.kind == p.POSITIONAL_ONLY)


def parameters(function):
    """Each as `position:name=default`. One that can only be named has no position."""
    found = [p for p in inspect.signature(function).parameters.values() if not is_receiver(p)]
    for position, p in enumerate(found):
        place = f"{position}:" if p.kind <= p.VAR_POSITIONAL else ""
        yield place + str(p.replace(annotation=p.empty))


def members(name, cls):
    if "__init__" in vars(cls) or inspect.isfunction(cls.__init__):
        yield name, list(parameters(cls.__init__))
    own = [base for base in cls.__mro__ if base.__module__.startswith("wordvec")]
    protocols = {"__getitem__", "__setitem__", "__len__", "__iter__", "__contains__"}
    names = {member for base in own for member in vars(base)}
    names |= {member for base in own for member in inspect.get_annotations(base)}
    for member in sorted(n for n in names if n in protocols or not n.startswith("_")):
        value = getattr(cls, member, None)
        called = callable(value) and not inspect.isclass(value) and member not in protocols
        yield f"{name}.{member}", list(parameters(value)) if called else []


def options(command):
    for position, parameter in enumerate(command.params):
        if isinstance(parameter, click.Argument):
            yield f"{position}:nargs={parameter.nargs}"  # its name is private
            continue
        for flag in parameter.opts + parameter.secondary_opts:
            plain = isinstance(parameter.default, str | int | float) and not parameter.is_flag
            yield f"{flag}={parameter.default}" if plain else flag
        for choice in getattr(parameter.type, "choices", ()):
            yield f"{parameter.opts[0]} {choice}"


def surface():
    found = {}
    for module in map(import_module, MODULES):
        for name in module.__all__:
            value, name = getattr(module, name), f"{module.__name__}.{name}"
            found[name] = list(parameters(value)) if inspect.isfunction(value) else []
            if inspect.isclass(value):
                found.update(members(name, value))
    for result in RESULTS:
        found[result.__name__] = list(inspect.get_annotations(result))
    found.update(members("Hit", Hit))
    found["wordvec.fasttext.FastText"] = import_module("wordvec.fasttext.FastText").__all__
    models = wordvec.Word2Vec, wordvec.GloVe, wordvec.FastText, wordvec.Doc2Vec, wordvec.Node2Vec
    sessions = wordvec.read_sessions({"user": [1, 1], "item": [2, 3], "time": [1, 2]})
    cooccurrences = wordvec.Cooccurrences(["a b"], min_count=1)
    for made in (*(model() for model in models), sessions, cooccurrences):
        for attribute in sorted(name for name in vars(made) if not name.startswith("_")):
            found[f"wordvec.{type(made).__name__}.{attribute}"] = []
    found["wordvec.models"] = import_module("wordvec.models").__all__
    for name in ALIASES:
        found[f"wordvec.models.{name}"] = import_module(f"wordvec.models.{name}").__all__
    for name in cli.COMMANDS:
        command = import_module(f"wordvec.cli.{name}").command
        found[f"wordvec {name}"] = list(options(command))
        for inner_name, inner in getattr(command, "commands", {}).items():
            found[f"wordvec {name} {inner_name}"] = list(options(inner))
    for name in CLASSIC:
        usage = import_module(f"wordvec.cli.classic.{name}").USAGE
        found[name.partition(".")[0]] = sorted(set(re.findall(r"(?<=\s)-[a-z][a-z0-9-]*", usage)))
    pinned = json.loads(PINS.read_text())
    return {n: found[n] for n in found if n in pinned or n.rpartition(".")[2] not in INTERNAL}


def lacking(some, others):
    """What `some` has and `others` does not. A keyword may have gained a position."""
    others = {name: [*v, *(re.sub(r"^\d+:", "", item) for item in v)] for name, v in others.items()}
    return [
        (name, item)
        for name, items in some.items()
        for item in ([None] if name not in others else items)
        if item not in others.get(name, [])
    ]


def test_nothing_that_was_released_has_gone_or_changed():
    assert lacking(json.loads(PINS.read_text()), surface()) == []


def test_all_that_is_public_is_pinned():
    assert lacking(surface(), json.loads(PINS.read_text())) == []


def test_importing_wordvec_loads_nothing_heavy():
    code = "import sys, wordvec; print(*sys.modules); wordvec.Word2Vec; print(*sys.modules)"
    bare, training = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert "numpy" not in bare.split()
    assert not {"scipy", "click", "matplotlib", "pooch", "torch", "mpi4py"} & set(training.split())


def test_gensims_usual_import_needs_only_the_new_name():
    top, models = import_module("wordvec"), import_module("wordvec.models")
    for name in ("Word2Vec", "KeyedVectors", "Phrases"):
        assert getattr(models, name) is getattr(top, name)


if __name__ == "__main__":
    test_nothing_that_was_released_has_gone_or_changed()
    lines = [f"{json.dumps(name)}: {json.dumps(items)}" for name, items in surface().items()]
    PINS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
