"""The documents' metadata, field by field: the distinct values in order, and a code a document.

A range of values is then a range of codes, so a filter is one pass over a narrow array.
"""

import datetime
import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import cache, lru_cache, partial
from typing import Any, Self

import numpy as np

from wordvec.base.arrays import Array, Mask
from wordvec.base.keys import PackedStrings, pack
from wordvec.base.locks import cached_property
from wordvec.errors import BadType, BadValue
from wordvec.text.tables import cells
from wordvec.text.tables.table import folded

MAX_FIELDS = 1000
NULL, BOOLEAN, NUMBER, STRING, NESTED = range(5)  # the kinds of value, in their order

Record = dict[str, Any]  # one document's metadata
# (kind, value), or (STRING, the time in UTC, its spelling). A list or a dict stands as its JSON.
SortKey = tuple[Any, ...]
Interval = tuple[SortKey, SortKey]  # from the first, and short of the second

_KINDS = {type(None): NULL, bool: BOOLEAN, int: NUMBER, float: NUMBER, str: STRING}
_MOST_RUNS = 8  # of codes to compare with; a look-up table is faster for more
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d")
_OTHER_DATE = re.compile(rb'"((\d\d?[-/. ]\w{1,9}[-/. ]\d\d|\d{4}[/.]\d\d?[/.]\d)[^"]*)')


class Untyped(str):
    """A cell of a file such as CSV, which does not say whether 17 is a number."""

    __slots__ = ()


def plain(field: str, value: Any) -> Any:
    """A value as JSON holds it. A gap is None, and a date is its ISO string, which sorts as it."""
    if type(value) in _KINDS:
        return None if value != value else value
    if isinstance(value, Enum):
        return plain(field, value.value)
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    if isinstance(value, np.ndarray | np.generic):
        return plain(field, value.tolist())
    if isinstance(value, Mapping):
        return {str(name): plain(field, one) for name, one in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        items = [plain(field, one) for one in value]
        return items if isinstance(value, Sequence) else sorted(items, key=sort_key)
    if isinstance(value, bytes) or callable(value) or repr(value) == object.__repr__(value):
        raise BadType(
            f"the field {field!r} cannot hold {value!r:.60}",
            "give strings, numbers, booleans, dates, None, or lists of them",
        )
    return cells.plain(_in_utc(value) if isinstance(value, datetime.datetime) else value)


def _in_utc(time: datetime.datetime) -> datetime.datetime:
    return time.astimezone(datetime.UTC).replace(tzinfo=None) if time.tzinfo else time


def sort_key(value: Any) -> SortKey:
    kind = _KINDS.get(type(value), NESTED)
    if kind == STRING and _ISO_TIME.match(value):
        with suppress(ValueError, OverflowError):
            return kind, cells.plain(_in_utc(datetime.datetime.fromisoformat(value))), value
    return kind, json.dumps(value) if kind == NESTED else value


def _key_at(values: PackedStrings, place: int) -> SortKey:
    return sort_key(json.loads(values.at(place)))


@dataclass(frozen=True, eq=False)
class Field:
    values: PackedStrings  # as JSON, by their sort keys
    codes: Array  # by document: 1 + its value's place, or 0 if it lacks the field

    @classmethod
    def of(cls, keys: Sequence[SortKey | None], places: Array | None = None) -> Self:
        """From each document's key or, with `places`, from each one's place among the keys."""
        distinct = sorted({key for key in keys if key})
        code_of = {key: code for code, key in enumerate(distinct, 1)}
        dtype = np.min_scalar_type(len(distinct))
        codes = np.fromiter((code_of[key] if key else 0 for key in keys), dtype, len(keys))
        values = (key[-1] if key[0] == NESTED else json.dumps(key[-1]) for key in distinct)
        return cls(pack(map(str.encode, values)), codes if places is None else codes[places])

    @classmethod
    def merged(cls, parts: Iterable[tuple["Field | None", Mask]]) -> Self:
        """The documents that are alive, and no value that only others had."""
        keys: list[SortKey | None] = [None]
        places = []
        for part, alive in parts:
            if part is None:
                places.append(np.zeros(np.count_nonzero(alive), np.intp))
                continue
            used, own = np.unique(part.codes[alive], return_inverse=True)
            places.append(own + len(keys))
            keys += [_key_at(part.values, code - 1) if code else None for code in used.tolist()]
        return cls.of(keys, np.concatenate(places))

    @cached_property
    def _key(self) -> Callable[[int], SortKey]:
        return lru_cache(4096)(partial(_key_at, self.values))

    def _place(self, key: SortKey) -> int:
        return bisect_left(range(self.values.total), key, key=self._key)

    def value(self, code: int) -> Any:
        key = self._key(code - 1)
        return json.loads(key[-1]) if key[0] == NESTED else key[-1]

    @cached_property
    def _items(self) -> "tuple[Field, Array] | None":
        """The items of the values that are lists, and the code of each one's list."""
        codes = range(self._place((NESTED,)) + 1, self.values.total + 1)
        lists = {code: items for code in codes if isinstance(items := self.value(code), list)}
        keys = [sort_key(item) for items in lists.values() for item in items]
        owners = np.repeat(np.array([*lists], np.intp), [len(items) for items in lists.values()])
        return (Field.of(keys), owners) if keys else None

    @cached_property
    def kinds(self) -> set[int]:
        """Those of booleans, numbers and strings that it has, in lists too."""
        own = {n for n in (BOOLEAN, NUMBER, STRING) if self._place((n,)) < self._place((n + 1,))}
        return own | self._items[0].kinds if self._items else own

    @cached_property
    def other_date(self) -> str | None:
        """A value such as 05/01/2024, which does not sort as its date."""
        found = _OTHER_DATE.search(self.values.data.data)
        return found[1].decode() if found else None

    def matching(self, intervals: Sequence[Interval]) -> Mask:
        """The documents whose value, or an item of it, lies in one of the intervals."""
        if len(intervals) == 1 and intervals[0][0][0] != NULL and not self._items:
            before, last = map(self._place, intervals[0])
            if before < last:
                return self._between(before + 1, last)
        chosen = np.zeros(self.values.total + 1, bool)
        for low, high in intervals:
            chosen[1 + self._place(low) : 1 + self._place(high)] = True
            chosen[0] |= low == (NULL, None)
        if self._items:
            items, owners = self._items
            chosen[owners[items.matching(intervals)]] = True
        runs = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2).tolist()
        if len(runs) > _MOST_RUNS:
            return chosen.take(self.codes)
        masks = [self._between(first, stop - 1) for first, stop in runs]
        for mask in masks[1:]:
            masks[0] |= mask
        return masks[0] if masks else np.zeros(len(self.codes), bool)

    def _between(self, first: int, last: int) -> Mask:
        # Codes have no sign, so those below the first wrap round to above the last.
        return self.codes == first if first == last else self.codes - first <= last - first

    def arrays(self) -> dict[str, Array]:
        return self.values.arrays("value") | {"codes": self.codes}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], documents: int) -> Self:
        values, codes = PackedStrings.from_arrays(arrays, "value", mapped=True), arrays["codes"]
        if codes.dtype != np.min_scalar_type(values.total) or codes.shape != (documents,):
            raise ValueError("its metadata disagrees")
        return cls(values, codes)


def kinds_of(name: str, parts: Iterable[Mapping[str, Field]]) -> set[int]:
    """Those that a field has in any of the segments."""
    return {kind for part in parts if name in part for kind in part[name].kinds}


def fields_of(
    records: Sequence[Mapping[str, Any]], known: Sequence[str], parts: Sequence[Mapping[str, Field]]
) -> dict[str, Field]:
    """The records by field. The index has the fields `known`, and its segments the `parts`."""
    names = dict.fromkeys(name for record in records for name in record)
    for name in names:
        if not isinstance(name, str):
            raise BadType(f"a field of metadata is named {name!r:.60}", "name each by a string")
    if len({*names, *known}) > MAX_FIELDS:
        raise BadValue(
            f"an index holds at most {MAX_FIELDS:,} fields of metadata",
            "keep tags as a list in one field",
        )
    fields, lacking = {}, {folded(name): name for name in known if name not in names}
    for name in names:
        own, column = name, [record.get(name) for record in records]
        if Untyped in map(type, column):
            if name not in known:  # a file's header is matched in any letter case
                own = lacking.pop(folded(name), name)
            column = _typed(column, kinds_of(own, parts))
        pairs = zip(column, records, strict=True)
        fields[own] = Field.of([sort_key(plain(name, v)) if name in r else None for v, r in pairs])
    return fields


def _typed(column: list[Any], kinds: set[int]) -> list[Any]:
    """Untyped cells take the field's type if it has one, so that a filter meets every file's."""
    if not kinds:
        read = cells.typed((v if type(v) is Untyped else None for v in column), is_untyped=True)
        return [new if type(v) is Untyped else v for v, new in zip(column, read, strict=True)]
    example = "0" if NUMBER in kinds else "true" if BOOLEAN in kinds else "text"
    beside_example = cache(lambda cell: cells.typed([cell, example], is_untyped=True)[0])
    return [beside_example(v) if type(v) is Untyped else v for v in column]
