"""Frozen records of settings. A field's default, range and help drive the checks, the command line
and what a file keeps."""

import re
import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, machine
from wordvec.base.keys import Key
from wordvec.errors import BadValue

MAX_EPOCHS = 1_000_000
MAX_SEED = 2**64 - 1


class CountedWords(Protocol):
    """The distinct words of a text, or of a co-occurrence matrix."""

    @property
    def counts(self) -> NDArray[np.int64]: ...
    def keys(self, n: int | None = None) -> list[Key]: ...
    def lookup(self, keys: Iterable[Key]) -> NDArray[np.int32]: ...


@dataclass(frozen=True)
class Rule:
    """What is known of one setting."""

    help: str
    kind: type | tuple[Any, ...]  # int, float, bool or str; or the choices
    check: Callable[[str, Any], Any]  # from its name and a value, to a JSON value
    optional: bool = False  # whether None is a value
    shapes_result: bool = True  # if not, it may change when a checkpoint is resumed


def setting(default: Any, help: str, kind: Any, check: Any, **more: Any) -> Any:
    return field(default=default, metadata={"rule": Rule(help, kind, check, **more)})


def whole(default: Any, help: str, least: int = 1, most: int | None = None, **more: Any) -> Any:
    more.setdefault("optional", default is None)
    return setting(default, help, int, partial(checks.integer, least=least, most=most), **more)


def number(default: float, help: str, *bounds: float, **more: Any) -> Any:
    return setting(default, help, float, lambda *given: checks.number(*given, *bounds), **more)


def positive(default: float, help: str, **more: Any) -> Any:
    return setting(default, help, float, checks.positive, **more)


def choice(default: Any, help: str, choices: tuple[Any, ...], **more: Any) -> Any:
    def check(name: str, value: Any) -> Any:
        return type(default)(checks.choice(name, value, choices))

    return setting(default, help, choices, check, **more)


def switch(default: bool, help: str, **more: Any) -> Any:
    return choice(default, help, (False, True), **more)


def _device_name(name: str, value: Any) -> str:
    """It takes a torch.device too, by its name."""
    if not re.fullmatch(r"cpu|cuda(:[0-9]{1,4})?", str(value)):
        raise BadValue(f'{name} must be "cpu", "cuda" or "cuda:N", not {value!r}')
    return str(value)


@dataclass(frozen=True, kw_only=True)
class Record:
    """Holds values as they were given, since a user may change them one by one, until `checked`."""

    @classmethod
    def rules(cls) -> dict[str, Rule]:
        return {one.name: one.metadata["rule"] for one in fields(cls) if one.metadata}

    @classmethod
    def check(cls, name: str, value: Any, label: str | None = None) -> Any:
        """Check one setting. An error calls it `label`, if that is given."""
        rule = cls.rules()[name]
        return None if value is None and rule.optional else rule.check(label or name, value)

    def changed(self, **changes: Any) -> Self:
        """A copy with those of `changes` that are not None."""
        return replace(self, **{name: new for name, new in changes.items() if new is not None})

    def checked(self) -> Self:
        """A copy with plain values. Raises if one is out of range, or if they conflict."""
        values = {name: self.check(name, getattr(self, name)) for name in self.rules()}
        record = replace(self, **values)
        record.check_together()
        return record

    def check_together(self) -> None:
        """Raise if settings conflict, each of which is in range."""

    def unused(self) -> dict[str, str]:
        """The settings that have no effect beside the others, each with what it would need."""
        return {}

    def complaints(self) -> list[str]:
        """A warning for each of those that was set."""
        return [
            f"{name}={getattr(self, name)} has no effect without {needs}; set that, or leave it out"
            for name, needs in self.unused().items()
            if getattr(self, name) != getattr(type(self), name)
        ]


@dataclass(frozen=True, kw_only=True)
class ModelSettings(Record):
    """What every model is told. A model's own record adds fields, and may restate these."""

    RETIRED: ClassVar[tuple[str, ...]] = ()  # names that older files hold, to no effect

    vector_size: int
    alpha: float
    epochs: int = whole(5, "Passes over the text.", 1, MAX_EPOCHS)
    min_count: int = whole(5, "Leave out words that occur less often.", 0)
    max_final_vocab: int | None = whole(None, "Keep only this many of the commonest words.")
    max_vocab_size: int | None = whole(None, "Bound the words held in memory while counting.")
    seed: Any = whole(1, "Random seed; none draws one.", 0, MAX_SEED, optional=True)
    workers: Any = whole(
        None, "Threads.  [default: all usable cores]", 1, machine.MAX_WORKERS, shapes_result=False
    )
    device: str = setting(
        "cpu", "cpu; or cuda or cuda:N, for an NVIDIA GPU.", str, _device_name, shapes_result=False
    )

    @classmethod
    def given(cls, values: dict[str, Any]) -> Self:
        """From the values of any release, unchecked."""
        return cls(**{name: value for name, value in values.items() if name not in cls.RETIRED})

    @classmethod
    def restored(cls, values: dict[str, Any]) -> Self:
        """From a file's values, with no more workers than this machine has cores."""
        settings = cls.given(values).checked()
        return replace(settings, workers=min(settings.workers, machine.usable_cores()))

    def checked(self) -> Self:
        seeded = replace(self, seed=secrets.randbits(32)) if self.seed is None else self
        return replace(Record.checked(seeded), workers=machine.worker_count(self.workers))

    def wanted(self, words: CountedWords) -> NDArray[np.bool_]:
        """Which of a text's counted words may enter a vocabulary."""
        return words.counts >= self.min_count

    def arranged(self, words: CountedWords, chosen: NDArray[np.intp]) -> NDArray[np.intp]:
        """The chosen words in the order of their new rows. They come commonest first."""
        return chosen

    def after_vocabulary(self) -> Self:
        """Without what serves for only one call of `build_vocab`."""
        return self

    def stored(self) -> dict[str, Any]:
        """The values that a file keeps. A model is the same wherever it was trained."""
        return {name: value for name, value in vars(self.checked()).items() if name != "device"}

    def shaping(self) -> dict[str, Any]:
        """The values that shape the result."""
        rules = self.rules()
        return {name: getattr(self, name) for name in rules if rules[name].shapes_result}


def values_for(record: Any, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the arguments that are fields of this record, or of this class of records."""
    return {one.name: arguments[one.name] for one in fields(record) if one.name in arguments}
