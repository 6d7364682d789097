"""A long document as passages. Files hold only their number, so the cuts must never move."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from wordvec.documents.index.texts import Document
from wordvec.text.tokens import UNSPACED

WORDS = 150  # about 200 of a model's tokens, which the smallest sentence encoders read at once

_UNSPACED = "".join(f"{chr(first)}-{chr(last)}" for first, last in UNSPACED)
_WORD = re.compile(rf"[{_UNSPACED}][^\w\s]*|[^\s{_UNSPACED}]+")
_SENTENCE_END = re.compile(r"[.!?。！？।][\"'”’)\]」]*\s*\Z|\n\s*\n")


def split(document: Document, size: int) -> list[Document]:
    """Passages of at most `size` words. A character of unspaced text counts as a word."""
    if len(document) <= size:
        return [document]
    if not isinstance(document, str):
        return [document[start:stop] for start, stop in _spans(len(document), size, [])]
    starts = [*(word.start() for word in _WORD.finditer(document)), len(document)]
    if len(starts) - 1 <= size:
        return [document]
    ends = [
        number
        for number in range(1, len(starts))
        if _SENTENCE_END.search(document, starts[number - 1], starts[number])
    ]
    spans = _spans(len(starts) - 1, size, ends)
    return [document[starts[start] : starts[stop]].rstrip() for start, stop in spans]


def _spans(words: int, size: int, ends: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each is at least half full, and is cut between sentences if it can be. One that cannot
    overlaps the next by a quarter, so that no phrase is only ever seen in two parts."""

    def last_end(least: int, most: int, default: int) -> int:
        found = ends[bisect_left(ends, least) : bisect_right(ends, most)]
        return found[-1] if found else default

    start, half = 0, (size + 1) // 2
    while words - start > size:
        stop = last_end(start + half, start + size, 0)
        yield start, stop or start + size
        start = stop or start + size - size // 4
    yield last_end(words - size, min(start, words - half), min(start, words - half)), words
