"""The settings that Word2Vec, FastText and Doc2Vec share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.errors import BadType, BadValue
from wordvec.training.settings import (
    CountedWords,
    ModelSettings,
    choice,
    number,
    positive,
    switch,
    values_for,
    whole,
)
from wordvec.training.sgd.tables import MAX_NEGATIVE, MAX_SIZE, MAX_WINDOW, KernelSettings

TrimRule = Callable[[Any, int, int], int | None]
RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)

MAX_NS_EXPONENT = 10  # any 64-bit count to this power is a finite float64
# gensim reads a sample of 1 or more as a count, and puts the threshold at this multiple of it.
_COUNT_FACTOR = (3 + 5**0.5) / 2


@dataclass(frozen=True, kw_only=True)
class SgdSettings(ModelSettings):
    vector_size: int = whole(100, "Numbers in a vector.", 1, MAX_SIZE)
    alpha: float = positive(0.025, "Learning rate at the start.")
    min_alpha: float = number(0.0001, "Learning rate at the end of its linear decay.", 0)
    window: int | None = whole(
        5, "Words of context on each side; none is the whole line.", 1, MAX_WINDOW, optional=True
    )
    shrink_windows: bool = switch(True, "Draw each window's width at random.")
    cbow_mean: int = choice(1, "CBOW takes the mean of the context, not its sum.", (0, 1))
    hs: int = choice(0, "Hierarchical softmax; alone with --negative 0.", (0, 1))
    negative: int = whole(5, "Negative samples for each prediction.", 0, MAX_NEGATIVE)
    ns_exponent: float = number(
        0.75,
        "Negatives are drawn in proportion to count ** exponent.",
        -MAX_NS_EXPONENT,
        MAX_NS_EXPONENT,
    )
    softmax: bool = switch(False, "Full softmax, for small vocabularies.")
    sample: float = number(0.001, "Subsampling threshold for frequent words; 0 keeps all.", 0)
    deterministic: bool = switch(False, "The same vectors for a seed on any number of threads.")
    # These two only shape a new vocabulary, so no file keeps them.
    trim_rule: TrimRule | None = None
    sorted_vocab: int = 1

    def check_together(self) -> None:
        if not (self.trim_rule is None or callable(self.trim_rule)):
            raise BadType("trim_rule must be a function of (word, count, min_count), or None")
        if self.softmax and self.hs:
            raise BadValue("softmax=True is an objective of its own; leave out hs")
        if not (self.has_outputs or self.hs):
            raise BadValue(
                "negative=0 and hs=0 leave nothing to learn from; set negative=5 or hs=1"
            )

    def unused(self) -> dict[str, str]:
        if not self.negative:
            return {"ns_exponent": "negative above 0"}
        return dict.fromkeys(["negative", "ns_exponent"], "softmax=False") if self.softmax else {}

    def wanted(self, words: CountedWords) -> NDArray[np.bool_]:
        wanted = super().wanted(words)
        if self.trim_rule is not None:
            for at, word in enumerate(zip(words.keys(), words.counts.tolist(), strict=True)):
                if (verdict := self.trim_rule(*word, self.min_count)) in (RULE_KEEP, RULE_DISCARD):
                    wanted[at] = verdict == RULE_KEEP
        return wanted

    def arranged(self, words: Any, chosen: NDArray[np.intp]) -> NDArray[np.intp]:
        return chosen if self.sorted_vocab else chosen[np.argsort(words.first[chosen])]

    def check_words_predict(self) -> None:
        """Raise if the model does not learn to predict from word vectors alone."""

    def after_vocabulary(self) -> Self:
        return replace(self, trim_rule=None)

    @property
    def has_outputs(self) -> bool:
        """Whether the objective has an output embedding for each word."""
        return self.softmax or self.negative > 0

    @property
    def target_size(self) -> int:
        """Numbers in an output embedding, or in a node of the tree."""
        return self.vector_size

    def for_kernel(self, total_count: int) -> KernelSettings:
        """For a text of so many words. A model that lacks these two settings has CBOW's."""
        own = values_for(KernelSettings, {"sg": False, "shared_negatives": False} | vars(self))
        own["sample"] *= _COUNT_FACTOR / max(total_count, 1) if self.sample >= 1 else 1
        return KernelSettings(**own)


@dataclass(frozen=True, kw_only=True)
class WordSettings(SgdSettings):
    """Of the models that learn from words alone, by skip-gram or CBOW."""

    sg: int = choice(0, "Skip-gram, not CBOW.", (0, 1))
    batched: bool = switch(
        False, "The fastest skip-gram: several words at once, as a matrix product."
    )

    def check_together(self) -> None:
        super().check_together()
        if self.batched:
            self.check_sharing("batched")

    def unused(self) -> dict[str, str]:
        return super().unused() | ({"cbow_mean": "sg=0"} if self.sg else {})

    def check_sharing(self, name: str) -> None:
        """Raise unless skip-gram has negatives to share, as the setting of this name asks."""
        if self.softmax:
            raise BadValue(f"softmax=True is an objective of its own; leave out {name}")
        if not self.sg:
            raise BadValue(
                f"{name} is for skip-gram; set sg=1 (--method skipgram), or leave it out"
            )
        if not self.negative:
            raise BadValue(f"{name} needs negatives to share; set negative=5, or leave it out")
