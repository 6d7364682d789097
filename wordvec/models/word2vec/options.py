"""The settings that a Word2Vec adds to the common ones."""

from dataclasses import dataclass
from typing import Any

from wordvec.base import checks
from wordvec.errors import BadValue
from wordvec.models.options import CommonOptions
from wordvec.sgd.kernel import MAX_NEGATIVE, MAX_SIZE, MAX_WINDOW
from wordvec.sgd.tables import Settings

MAX_NS_EXPONENT = 10  # any 64-bit count to this power is a finite float64


@dataclass(eq=False, repr=False)
class Options(CommonOptions):
    min_alpha: float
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

    @classmethod
    def _checked(cls, name: str, value: Any) -> Any:
        match name:
            case "vector_size":
                return checks.integer(name, value, 1, MAX_SIZE)
            case "window":
                return None if value is None else checks.integer(name, value, 1, MAX_WINDOW)
            case "negative":
                return checks.integer(name, value, 0, MAX_NEGATIVE)
            case "min_alpha" | "sample":
                return checks.number(name, value, 0)
            case "ns_exponent":
                return checks.number(name, value, -MAX_NS_EXPONENT, MAX_NS_EXPONENT)
            case "sg" | "hs" | "cbow_mean":
                return int(checks.choice(name, value, (0, 1)))
            case "shrink_windows" | "shared_negatives" | "softmax":
                return bool(checks.choice(name, value, (False, True)))
        return super()._checked(name, value)

    def _checked_options(self, **changes: Any) -> dict[str, Any]:
        options = super()._checked_options(**changes)
        _check_objective(options)
        return options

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
        )


# gensim reads a sample of 1 or more as a count, and puts the threshold at this multiple of it.
_COUNT_FACTOR = (3 + 5**0.5) / 2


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
