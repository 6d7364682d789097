"""Checks of single settings. Each returns the value as a plain Python one."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import TypeVar

from wordvec.errors import BadType, BadValue

T = TypeVar("T")


def integer(name: str, value: object, least: int = 1, most: int | None = None) -> int:
    if not isinstance(value, Integral):
        raise BadType(f"{name} must be a whole number, not {value!r}")
    if int(value) < least:
        raise BadValue(f"{name} must be at least {least:,}, not {int(value):,}")
    if most is not None and int(value) > most:
        raise BadValue(f"{name} must be at most {most:,}, not {int(value):,}")
    return int(value)


def number(name: str, value: object, least: float = -math.inf, most: float = math.inf) -> float:
    if not isinstance(value, Real):
        raise BadType(f"{name} must be a number, not {value!r}")
    if not math.isfinite(value):
        raise BadValue(f"{name} must be a finite number, not {value}")
    if float(value) < least:
        raise BadValue(f"{name} must be at least {least:g}, not {value}")
    if float(value) > most:
        raise BadValue(f"{name} must be at most {most:g}, not {value}")
    return float(value)


def positive(name: str, value: object) -> float:
    checked = number(name, value)
    if checked <= 0:
        raise BadValue(f"{name} must be above 0, not {value}")
    return checked


def choice(name: str, value: T, choices: Collection[T]) -> T:
    if value not in list(choices):
        raise BadValue(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value
