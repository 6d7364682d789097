"""The settings that a Word2Vec keeps. They are plain attributes, checked before each use."""

from dataclasses import dataclass, fields
from typing import Any

from wordvec import checks, machine
from wordvec.errors import BadValue
from wordvec.models.training import MAX_EPOCHS
from wordvec.models.word2vec.kernel import MAX_NEGATIVE, MAX_SIZE, MAX_WINDOW, Settings

MAX_SEED = 2**64 - 1
MAX_NS_EXPONENT = 10  # any 64-bit count to this power is a finite float64


@dataclass(eq=False, repr=False)
class Options:
    vector_size: int
    alpha: float
    min_alpha: float
    epochs: int
    window: int | None
    shrink_windows: bool
    sg: int
    cbow_mean: int
    hs: int
    negative: int
    ns_exponent: float
    shared_negatives: bool
    softmax: bool
    sample: float
    seed: int
    workers: int
    min_count: int
    max_final_vocab: int | None
    max_vocab_size: int | None

    def _checked_options(self, **changes: Any) -> dict[str, Any]:
        """The settings as JSON values, with those of `changes` that are not None."""
        given = {field.name: getattr(self, field.name) for field in fields(Options)}
        given |= {name: value for name, value in changes.items() if value is not None}
        options = {name: _checked(name, value) for name, value in given.items()}
        _check_objective(options)
        return options

    def _check(self, **changes: Any) -> None:
        """Apply `changes` only if all the settings are then valid."""
        vars(self).update(self._checked_options(**changes))

    def _negatives(self) -> int:
        return 0 if self.softmax else self.negative

    def _has_outputs(self) -> bool:
        return self.softmax or self.negative > 0

    def _kernel_settings(self, total_count: int) -> Settings:
        return Settings(
            sg=bool(self.sg),
            negative=self._negatives(),
            hs=bool(self.hs),
            softmax=self.softmax,
            shared_negatives=self.shared_negatives,
            window=self.window,
            shrink_windows=self.shrink_windows,
            cbow_mean=bool(self.cbow_mean),
            sample=self.sample * (1 if self.sample < 1 else _COUNT_FACTOR / max(total_count, 1)),
            ns_exponent=self.ns_exponent,
            seed=self.seed,
        )


# gensim reads a sample of 1 or more as a count, and puts the threshold at this multiple of it.
_COUNT_FACTOR = (3 + 5**0.5) / 2

_RANGES = {
    "vector_size": (1, MAX_SIZE),
    "epochs": (1, MAX_EPOCHS),
    "window": (1, MAX_WINDOW),
    "negative": (0, MAX_NEGATIVE),
    "seed": (0, MAX_SEED),
    "min_count": (0, None),
    "max_final_vocab": (1, None),
    "max_vocab_size": (1, None),
}


def _checked(name: str, value: Any) -> Any:
    match name:
        case "window" | "max_final_vocab" | "max_vocab_size" if value is None:
            return None
        case "workers":
            return machine.worker_count(value)
        case "alpha":
            return checks.positive(name, value)
        case "min_alpha" | "sample":
            return checks.number(name, value, 0)
        case "ns_exponent":
            return checks.number(name, value, -MAX_NS_EXPONENT, MAX_NS_EXPONENT)
        case "sg" | "hs" | "cbow_mean":
            return int(checks.choice(name, value, (0, 1)))
        case "shrink_windows" | "shared_negatives" | "softmax":
            return bool(checks.choice(name, value, (False, True)))
    return checks.integer(name, value, *_RANGES[name])


def _check_objective(options: dict[str, Any]) -> None:
    if options["softmax"]:
        for other in ("hs", "shared_negatives"):
            if options[other]:
                raise BadValue(f"softmax=True is an objective of its own; leave out {other}")
    elif not options["negative"] and not options["hs"]:
        raise BadValue("negative=0 and hs=0 leave nothing to learn from; set negative=5 or hs=1")
    if options["shared_negatives"] and not options["sg"]:
        raise BadValue(
            "shared_negatives is for skip-gram; set sg=1 (--method skipgram), or leave it out"
        )
    if options["shared_negatives"] and not options["negative"]:
        raise BadValue("shared_negatives needs negatives to share; set negative=5, or leave it out")
