"""What a classifier is told."""

import math
from dataclasses import dataclass
from typing import Any

from wordvec.base import checks, machine
from wordvec.errors import BadValue
from wordvec.training.settings import MAX_EPOCHS, MAX_SEED, Record, positive, setting, switch, whole
from wordvec.training.sgd.tables import MAX_NEGATIVE, MAX_SIZE
from wordvec.vectors.subwords.hashing import MAX_N

LOSSES = ("softmax", "hs", "ova", "ns")
MAX_BUCKET = 2**30
ENOUGH_UPDATES = 100_000  # with many fewer, the weights hardly leave their starting values
# The settings that a model's matrices depend on, with their names in fastText's header.
IN_HEADER = {
    "vector_size": "dim", "loss": "loss", "word_ngrams": "wordNgrams", "min_n": "minn",
    "max_n": "maxn", "bucket": "bucket",
}  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class ClassifierSettings(Record):
    vector_size: int = whole(100, "Size of the vectors.", 1, MAX_SIZE)
    alpha: float = positive(0.5, "Learning rate at the start; it decays linearly to 0.")
    epochs: int | None = whole(
        None, "Passes over the text.  [default: 5, or up to 100 for few examples]", 1, MAX_EPOCHS
    )
    loss: str | None = setting(
        None,
        "Objective.  [default: softmax, or ova if a text has several labels]",
        LOSSES,
        lambda name, loss: checks.choice(name, loss, LOSSES),
        optional=True,
    )
    negative: int = whole(5, "Negatives for each example, with the loss ns.", 1, MAX_NEGATIVE)
    min_count: int = whole(1, "Leave out words that occur less often.", 0, 2**31 - 1)
    min_label_count: int = whole(0, "Leave out labels that occur less often.", 0)
    word_ngrams: int = whole(1, "Longest word n-gram.", 1, MAX_N)
    min_n: int = whole(0, "Shortest character n-gram.", 0, MAX_N)
    max_n: int = whole(0, "Longest character n-gram; 0 for none.", 0, MAX_N)
    bucket: int = whole(2_000_000, "Rows that the n-grams are hashed into.", 0, MAX_BUCKET)
    seed: int = whole(1, "Random seed.", 0, MAX_SEED)
    deterministic: bool = switch(False, "The same model for a seed on any number of threads.")
    workers: Any = setting(
        None,
        "Threads.  [default: all usable cores]",
        int,
        lambda _, workers: machine.worker_count(workers),
    )
    clips: bool = False  # large steps, which fastText never does

    @property
    def has_ngrams(self) -> bool:
        return self.word_ngrams > 1 or self.max_n > 0

    def check_together(self) -> None:
        if self.has_ngrams and not self.bucket:
            raise BadValue("n-grams need buckets, and bucket is 0", "raise it")

    def epochs_for(self, examples: int) -> int:
        return self.epochs or min(max(math.ceil(ENOUGH_UPDATES / examples), 5), 100)
