"""From `where=` to the documents that it keeps. A filter is data: nothing in it is run."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from wordvec.base import checks
from wordvec.base.arrays import Mask
from wordvec.documents.index.metadata import (
    BOOLEAN,
    NESTED,
    NULL,
    NUMBER,
    STRING,
    Field,
    Interval,
    SortKey,
    kinds_of,
    plain,
    sort_key,
)
from wordvec.errors import BadType, BadValue, UnknownKey
from wordvec.text.tables import cells

OPERATORS = ("=", "!=", ">=", "<=", ">", "<")
MAX_VALUES = 1_000_000
_KIND_NAMES = {BOOLEAN: "booleans", NUMBER: "numbers", STRING: "strings"}
_LAST = chr(0x10FFFF)  # after a key, it sorts above that key in all its spellings

Where = Mapping[str, Any]


class Typed(str):
    """A value from the command line, which is a number or a boolean where the field has those."""

    def readings(self) -> list[Any]:
        if (word := self.lower()) in ("true", "false"):
            return [word == "true", str(self)]
        with suppress(ValueError):
            return [int(self), str(self)]
        if "," not in self and (number := cells.number(self)) is not None:  # 1,000 is not 1.0
            return [number, str(self)]
        return [str(self)] if self else [None, ""]


class Clause(NamedTuple):
    field: str
    intervals: tuple[Interval, ...]
    is_negated: bool = False


def clauses_of(
    where: Where, names: Sequence[str], parts: Sequence[Mapping[str, Field]]
) -> tuple[Clause, ...]:
    """`names` are the index's fields, and `parts` its segments' metadata."""
    if not isinstance(where, Mapping):
        raise BadType(f"where cannot be {where!r:.60}", "give a dict such as {'lang': 'en'}")
    clauses: list[Clause] = []
    for field, condition in where.items():
        if field not in names:
            known = ", ".join(map(repr, names[:30]))
            raise UnknownKey(
                f"the metadata has no field {field!r:.100}",
                f"give one of {known}" if names else "index the documents with metadata=",
            )
        clauses += _clauses(field, condition, parts)
    return tuple(clauses)


def kept(clauses: Iterable[Clause], fields: Mapping[str, Field], documents: int) -> Mask:
    """Which of a segment's documents meet all the clauses, of which there is at least one."""
    masks = []
    for field, intervals, is_negated in clauses:
        if field in fields:
            mask = fields[field].matching(intervals)
        else:
            mask = np.full(documents, any(low[0] == NULL for low, _ in intervals))
        masks.append(np.logical_not(mask, out=mask) if is_negated else mask)
    for mask in masks[1:]:
        masks[0] &= mask
    return masks[0]


def _clauses(field: str, condition: Any, parts: Sequence[Mapping[str, Field]]) -> list[Clause]:
    kinds = kinds_of(field, parts)
    if isinstance(condition, range) and condition.step == 1:
        condition = {">=": condition.start, "<": condition.stop}
    elif not isinstance(condition, Mapping):
        condition = {"=": condition}
    elif not condition:
        raise BadValue(f"the condition on {field!r} is empty", "give a value, or leave it out")
    clauses, lows, highs = [], list[SortKey](), list[SortKey]()
    for operator, operand in condition.items():
        checks.choice(f"an operator on {field!r}", operator, OPERATORS)
        if operator in ("=", "!="):
            keys = _keys(field, _values(field, operand), kinds)
            clauses.append(Clause(field, tuple((k, (*k, _LAST)) for k in keys), operator == "!="))
            continue
        key = _keys(field, [operand], kinds)[0]
        if key[0] == NULL:
            raise BadValue(
                f"{field!r} cannot be {operator} a missing value", "leave that bound out"
            )
        if key[0] == STRING:
            _check_ordered_as_text(field, operand, parts)
        bound = (*key, _LAST) if operator in (">", "<=") else key
        lows.append(bound if ">" in operator else key[:1])
        highs.append(bound if "<" in operator else (key[0] + 1,))
    return [*clauses, Clause(field, ((max(lows), min(highs)),))] if lows else clauses


def _check_ordered_as_text(field: str, bound: Any, parts: Sequence[Mapping[str, Field]]) -> None:
    """As text, 20 is above 100, and 31/01/2020 above 01/01/2024."""
    if isinstance(bound, Typed) and sort_key(bound.readings()[0])[0] == NUMBER:
        raise BadValue(
            f"the field {field!r} holds strings, which are not ordered as numbers",
            "index a column that has only numbers, or write a date in full, as 2024-01-31",
        )
    for part in parts:
        if field in part and (value := part[field].other_date):
            raise BadValue(
                f"the field {field!r} holds {value!r:.60}, whose order is not known",
                "index dates written as 2024-01-31, or list the values to keep",
            )


def _values(field: str, operand: Any) -> list[Any]:
    if isinstance(operand, str | bytes | Mapping) or not isinstance(operand, Iterable):
        return [operand]
    if len(values := list(islice(operand, MAX_VALUES + 1))) > MAX_VALUES:
        raise BadValue(f"a filter on {field!r} lists over {MAX_VALUES:,} values", "give a range")
    return values


def _keys(field: str, values: list[Any], kinds: Collection[int]) -> list[SortKey]:
    """A value of a kind that the field never holds is a mistake, and not a search in vain."""
    keys = []
    for value in values:
        readings = value.readings() if isinstance(value, Typed) else [plain(field, value)]
        own = [sort_key(reading)[:2] for reading in readings]
        if own[0][0] == NESTED:
            raise BadType(
                f"cannot compare {field!r} with {value!r:.60}",
                "give a string, a number, a boolean or a date",
            )
        if not (own := [key for key in own if key[0] in kinds or key[0] == NULL or not kinds]):
            held = " and ".join(_KIND_NAMES[kind] for kind in sorted(kinds))
            raise BadValue(
                f"the field {field!r} holds {held}, and so never {value!r:.60}",
                "give a value of that type",
            )
        keys += own
    return keys
