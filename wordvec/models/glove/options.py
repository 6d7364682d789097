"""The settings that a GloVe adds to the common ones."""

from dataclasses import dataclass
from typing import Any

from wordvec._native.cooccur import MAX_WINDOW
from wordvec.base import checks
from wordvec.models.glove.scratch import memory_bytes
from wordvec.models.glove.weights import COMBINATIONS, MAX_SIZE
from wordvec.models.options import CommonOptions


@dataclass(eq=False, repr=False)
class Options(CommonOptions):
    window: int
    symmetric: bool
    distance_weighting: bool
    x_max: float
    power: float
    grad_clip: float
    combine: str
    memory: int

    @classmethod
    def _checked(cls, name: str, value: Any) -> Any:
        match name:
            case "vector_size":
                return checks.integer(name, value, 1, MAX_SIZE)
            case "window":
                return checks.integer(name, value, 1, MAX_WINDOW)
            case "memory":
                return memory_bytes(value)
            case "x_max" | "grad_clip":
                return checks.positive(name, value)
            case "power":
                return checks.number(name, value, 0)
            case "symmetric" | "distance_weighting":
                return bool(checks.choice(name, value, (False, True)))
            case "combine":
                return checks.choice(name, value, COMBINATIONS)
        return super()._checked(name, value)

    def _result_options(self) -> dict[str, Any]:
        """The settings that shape the vectors."""
        options = self._checked_options()
        del options["workers"], options["memory"]
        return options
