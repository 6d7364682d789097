"""The settings that every model keeps. They are plain attributes, checked before each use."""

from dataclasses import dataclass, fields
from typing import Any

from wordvec.base import checks, machine
from wordvec.models.training import MAX_EPOCHS

MAX_SEED = 2**64 - 1

_RANGES = {
    "epochs": (1, MAX_EPOCHS),
    "seed": (0, MAX_SEED),
    "min_count": (0, None),
    "max_final_vocab": (1, None),
    "max_vocab_size": (1, None),
}


@dataclass(eq=False, repr=False)
class CommonOptions:
    """A subclass adds its fields, and extends `_checked` to them and to `vector_size`."""

    vector_size: int
    alpha: float
    epochs: int
    seed: int
    workers: int
    min_count: int
    max_final_vocab: int | None
    max_vocab_size: int | None

    @classmethod
    def _checked(cls, name: str, value: Any) -> Any:
        """One setting, as a JSON value."""
        match name:
            case "max_final_vocab" | "max_vocab_size" if value is None:
                return None
            case "workers":
                return machine.worker_count(value)
            case "alpha":
                return checks.positive(name, value)
        return checks.integer(name, value, *_RANGES[name])

    def _checked_options(self, **changes: Any) -> dict[str, Any]:
        """The settings as JSON values, with those of `changes` that are not None."""
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        given |= {name: value for name, value in changes.items() if value is not None}
        return {name: self._checked(name, value) for name, value in given.items()}

    def _check(self, **changes: Any) -> None:
        """Apply `changes` only if all the settings are then valid."""
        vars(self).update(self._checked_options(**changes))
