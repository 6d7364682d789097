"""Settings under fastText's names, with its defaults; and errors that use those names."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any, Self

from wordvec.base import checks, machine
from wordvec.errors import BadType, WordvecError
from wordvec.models.classifier.model import LABEL_PREFIX
from wordvec.models.classifier.settings import LOSSES, MAX_BUCKET, ClassifierSettings
from wordvec.training.settings import (
    MAX_EPOCHS,
    MAX_SEED,
    Record,
    number,
    positive,
    setting,
    switch,
    values_for,
    whole,
)
from wordvec.training.sgd.tables import MAX_NEGATIVE, MAX_SIZE
from wordvec.vectors.subwords.binary import Header
from wordvec.vectors.subwords.hashing import MAX_N

SUPERVISED: dict[str, Any] = {"lr": 0.1, "minCount": 1, "minn": 0, "maxn": 0, "loss": "softmax"}
ALIASES = {
    "min_count": "minCount",
    "word_ngrams": "wordNgrams",
    "lr_update_rate": "lrUpdateRate",
    "label_prefix": "label",
    "pretrained_vectors": "pretrainedVectors",
}
_MAX_INT = 2**31 - 1
_NAMES = {
    "vector_size": "dim", "min_count": "minCount", "min_label_count": "minCountLabel",
    "word_ngrams": "wordNgrams", "min_n": "minn", "max_n": "maxn", "alpha": "lr",
    "epochs": "epoch", "negative": "neg", "window": "ws", "workers": "thread", "sample": "t",
}  # fmt: skip
# A name that is also an English word counts only where it is used as a setting.
_SETTING = re.compile(r"(?<![\w/.'])(?:[a-z]+_[a-z_]+(?![\w/.'])|[a-z]+(?==| must))")


def _text(default: str, help: str) -> Any:
    def check(name: str, value: Any) -> str:
        if not isinstance(value, str | os.PathLike):
            raise BadType(f"{name} must be a string, not {value!r:.60}")
        return os.fsdecode(value)

    return setting(default, help, str, check)


def _loss(name: str, loss: Any) -> str:
    return checks.choice(name, "ova" if loss == "one-vs-all" else loss, LOSSES)


@dataclass(frozen=True, kw_only=True)
class Args(Record):
    """In the order of the training functions' positional arguments. SUPERVISED has the defaults
    that differ for a classifier."""

    input: str = _text("", "The training text.")
    lr: float = positive(0.05, "Learning rate at the start.")
    dim: int = whole(100, "Size of the vectors.", 1, MAX_SIZE)
    ws: int = whole(5, "Size of the context window.", 1, _MAX_INT)
    epoch: int = whole(5, "Passes over the text.", 1, MAX_EPOCHS)
    minCount: int = whole(5, "Leave out words that occur less often.", 0, _MAX_INT)
    minCountLabel: int = whole(0, "Leave out labels that occur less often.", 0)
    minn: int = whole(3, "Shortest character n-gram.", 0, MAX_N)
    maxn: int = whole(6, "Longest character n-gram; 0 for none.", 0, MAX_N)
    neg: int = whole(5, "Negatives for each example.", 0, MAX_NEGATIVE)
    wordNgrams: int = whole(1, "Longest word n-gram.", 0, MAX_N)
    loss: str = setting("ns", "Objective: ns, hs, softmax or one-vs-all.", str, _loss)
    bucket: int = whole(2_000_000, "Rows that the n-grams are hashed into.", 0, MAX_BUCKET)
    thread: int = whole(12, "Threads; no more than the usable cores are started.")
    lrUpdateRate: int = whole(100, "Only stored in the model.", 0, _MAX_INT)
    t: float = number(1e-4, "Threshold of subsampling.", 0)
    label: str = _text(LABEL_PREFIX, "What labels start with.")
    verbose: int = whole(2, "0 is silent, 1 sums up, 2 shows progress.", -_MAX_INT)
    pretrainedVectors: str = _text("", "A vector file to start from.")
    seed: int = whole(0, "Random seed.", 0, MAX_SEED)
    autotuneValidationFile: str = _text("", "Search for the settings that do best on this file.")
    autotuneMetric: str = _text(
        "f1", "macroF1; f1, precisionAtRecall:N or recallAtPrecision:N [:LABEL]."
    )
    autotunePredictions: int = whole(1, "Labels to predict for each line.", -1)
    autotuneDuration: float = positive(300, "Seconds to search.")
    autotuneModelSize: str = _text("", "Quantise to at most this size, such as 2M.")
    cutoff: int = whole(0, "Words and n-grams that quantising keeps; 0 for all.", 0)
    dsub: int = whole(2, "Columns that quantising codes in one byte.")
    retrain: bool = switch(False, "Train again after the cutoff.")
    qnorm: bool = switch(False, "Quantise the rows' norms apart.")
    qout: bool = switch(False, "Quantise the output matrix too.")

    @classmethod
    def of_header(cls, header: Header) -> Self:
        """What a file keeps, and the defaults for the rest."""
        stored = {name: value for name, value in header._asdict().items() if name != "model"}
        defaults: dict[str, Any] = SUPERVISED if header.model == "supervised" else {}
        return cls(**defaults | stored | default_threads())

    @property
    def prefix(self) -> bytes:
        return os.fsencode(self.label)

    @property
    def workers(self) -> int:
        return min(self.thread, machine.usable_cores())

    def renamed(self) -> dict[str, Any]:
        """The settings under wordvec's names, where it has others."""
        ours = {name: getattr(self, theirs) for name, theirs in _NAMES.items()}
        return vars(self) | ours | {"workers": self.workers}

    def classifier_settings(self) -> ClassifierSettings:
        settings = ClassifierSettings(**values_for(ClassifierSettings, self.renamed()))
        negative = self.neg if self.loss == "ns" else max(self.neg, 1)
        return settings.changed(negative=negative, word_ngrams=max(self.wordNgrams, 1)).checked()


def default_threads() -> dict[str, Any]:
    """The module's default, which differs from the command's."""
    return {"thread": max(1, machine.usable_cores() - 1)}


def names_up_to(last: str) -> list[str]:
    names = [one.name for one in fields(Args)]
    return names[: names.index(last) + 1]


def bind(
    names: Sequence[str], values: Sequence[Any], keywords: Mapping[str, Any]
) -> dict[str, Any]:
    """The arguments of a training function that were given, by their main names."""
    if len(values) > len(names):
        raise BadType(f"expected at most {len(names)} arguments, not {len(values)}")
    given = dict(zip(names, values, strict=False))
    for typed, value in keywords.items():
        if (name := ALIASES.get(typed, typed)) not in names:
            raise BadType(f"unexpected keyword argument {typed!r}", f"use {', '.join(names)}")
        if name in given:
            raise BadType(f"{name} is given twice", "give it once")
        given[name] = value
    if "input" not in given:
        raise BadType("input is missing", "give the path of the training text")
    return given


@contextmanager
def in_fasttext_terms() -> Iterator[None]:
    """Rename the settings in an error's message. Also works as a decorator."""
    try:
        yield
    except WordvecError as error:
        error.args = (_SETTING.sub(lambda name: _NAMES.get(name[0], name[0]), str(error)),)
        raise
