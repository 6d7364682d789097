"""JSON Lines and JSON files, a value at a time, so that a large array is never held whole."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import Any

from wordvec.errors import BadValue
from wordvec.text.tables import frames
from wordvec.text.tables.table import AS_LINES, HEAD_ROWS, Column, Table

_NEXT = re.compile(r"\S")
_LONGEST_TOKEN = 16  # of those that a piece's end can cut, strings apart
_READ = 1 << 16  # characters


class _Scanner:
    """Takes values and punctuation off a text that comes in pieces."""

    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self._pieces, self._name = pieces, name
        self._text, self._at, self._lines_before = "", 0, 0
        self._decode = json.JSONDecoder().raw_decode

    def _extend(self) -> bool:
        """Double what is left, so that a long value is tried only a few times."""
        added, size = [], 0
        for piece in self._pieces:
            added.append(piece)
            if (size := size + len(piece)) > max(_READ, len(self._text) - self._at):
                break
        if added:
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at = "".join([self._text[self._at :], *added]), 0
        return bool(added)

    def peek(self) -> str:
        """The next character that is no space, or "" at the end."""
        while not (found := _NEXT.search(self._text, self._at)):
            if not self._extend():
                return ""
        self._at = found.start()
        return found[0]

    def take(self, character: str) -> bool:
        is_there = self.peek() == character
        self._at += is_there
        return is_there

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(self._text) - _LONGEST_TOKEN or "Unterminated" in error.msg
                if not (is_cut and self._extend()):
                    self._at = error.pos
                    raise self.refusal(error.msg) from None
            except (ValueError, RecursionError) as error:
                raise self.refusal(str(error)) from None
            else:
                if end < len(self._text) - _LONGEST_TOKEN or not self._extend():
                    self._at = end
                    return value

    def refusal(self, problem: str) -> BadValue:
        line = self._lines_before + self._text.count("\n", 0, self._at) + 1
        return BadValue(
            f"{self._name}, line {line:,}: not valid JSON ({problem})",
            f"correct it or, if it is cut short, copy it again; or, {AS_LINES}",
        )

    def values(self) -> Iterator[Any]:
        while self.peek():
            yield self.value()

    def elements(self) -> Iterator[Any]:
        """Those of the array that is the whole text."""
        self.take("[")
        while not self.take("]"):
            yield self.value()
            if not self.take(",") and self.peek() != "]":
                raise self.refusal("Expecting ',' or ']'")
        if self.peek():
            raise self.refusal("more follows the array; JSON Lines is named .jsonl")


def json_table(
    pieces: Iterator[str], name: str, wanted: Collection[Column], is_lines: bool
) -> Table:
    """With `is_lines` each value is a row, even if there is only one."""
    scanner = _Scanner(pieces, name)
    is_array = scanner.peek() == "[" and not is_lines
    values = scanner.elements() if is_array else scanner.values()
    head = list(islice(values, HEAD_ROWS))
    if is_lines and len(head) == 1 and isinstance(head[0], list) and dict in map(type, head[0]):
        head = head[0]  # an array of records, under the name of JSON Lines
    elif len(head) == 1 and isinstance(head[0], dict) and not (is_array or is_lines):
        return frames.dict_table(head[0], wanted, name)
    values = chain(head, values)
    if not head or isinstance(head[0], dict):
        return frames.records_table(values, name)
    rows = frames.are_rows(head) and frames.items_table(values, wanted or [0], name)
    if isinstance(rows, Table):
        return rows
    return Table(name, head[:1], lambda places: ([v] * len(places) for v in values), False)
