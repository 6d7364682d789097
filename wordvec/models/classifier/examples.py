"""Texts with their labels, which stand in the lines as fastText has them, or are given apart."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wordvec._native.classify import WordTable
from wordvec.base.keys import PackedStrings, pack
from wordvec.base.locks import cached_property
from wordvec.errors import BadValue
from wordvec.models.classifier.texts import Texts
from wordvec.text.corpus.encoded import EncodedText
from wordvec.text.corpus.idfile import STEP, steps

Floats = NDArray[np.float64]


def has_prefix(words: PackedStrings, prefix: bytes) -> NDArray[np.bool_]:
    data, offsets = words
    found = np.diff(offsets) >= len(prefix)
    for place, byte in enumerate(prefix):
        found[found] = data[offsets[:-1][found] + place] == byte
    return found


def places_in(wanted: PackedStrings, words: PackedStrings) -> NDArray[np.int32]:
    """For each of `wanted`, its number among the distinct `words`, or -1."""
    table = WordTable()
    table.add(*words, np.zeros(len(words[1]) - 1, np.int64))
    return table.find(*wanted)


def are_labels(words: PackedStrings, prefix: bytes, known: Iterable[bytes]) -> NDArray[np.bool_]:
    return has_prefix(words, prefix) | (places_in(words, pack(known)) >= 0)


@dataclass(frozen=True, eq=False)
class Examples:
    """Line lines[i] of the text has the label names[labels[i]]. `lines` ascends.

    A line without a label is no example, unless `counted` marks it as one that truly has none.
    """

    text: EncodedText
    names: list[bytes]
    lines: NDArray[np.intp]
    labels: NDArray[np.int32]
    counted: NDArray[np.bool_] | None = None
    weights: Floats | None = None  # by line

    @classmethod
    def marked(cls, text: EncodedText, prefix: bytes, known: Sequence[bytes] = ()) -> Self:
        """The labels are the text's words that start with `prefix`, or are `known`."""
        is_label = are_labels(text.words, prefix, known)
        ids = np.flatnonzero(is_label)
        flags = np.append(is_label, False)  # a line end is clipped to the last
        pieces = enumerate(steps(text.ids))
        found = [np.flatnonzero(flags.take(piece, mode="clip")) + n * STEP for n, piece in pieces]
        places = np.concatenate([np.empty(0, np.intp), *found])
        lines = np.searchsorted(text.line_starts(), places, "right") - 1
        labels = np.searchsorted(ids, text.ids[places]).astype(np.int32)
        return cls(text, text.words.take(ids).unpack(), lines, labels)

    @cached_property
    def texts(self) -> Texts:
        return Texts.of_encoded(self.text)

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """Line i has labels[starts[i]:starts[i + 1]]."""
        sizes = np.bincount(self.lines, minlength=self.text.total_lines)
        return np.concatenate([[0], np.cumsum(sizes)])

    def labelled_lines(self) -> NDArray[np.uint32]:
        return np.flatnonzero(np.diff(self.starts)).astype(np.uint32)

    def is_example(self) -> NDArray[np.bool_]:
        """For each line."""
        return np.diff(self.starts) > 0 if self.counted is None else self.counted.copy()

    def line_weights(self) -> Floats:
        return np.ones(self.text.total_lines) if self.weights is None else self.weights

    def taken(self, is_kept: NDArray[np.bool_]) -> Self:
        """Some of the lines, as a text of their own."""
        if is_kept.all():
            return self
        ids = self.text.ids[np.repeat(is_kept, np.diff(self.texts.starts))]
        own = self.where(is_kept[self.lines])
        return replace(
            own,
            text=self.text.reencoded([ids], lambda: self.text.words, None, 1),
            lines=(np.cumsum(is_kept) - 1)[own.lines],
            counted=None if self.counted is None else self.counted[is_kept],
            weights=None if self.weights is None else self.weights[is_kept],
        )

    def held_out(self, share: float, seed: int) -> NDArray[np.bool_]:
        """For each line, whether it is among a random `share` of the examples."""
        lines = np.flatnonzero(self.is_example())
        if not 0 < (held := math.ceil(share * len(lines))) < len(lines):
            problem = f"validation_fraction={share} holds out {held:,} of {len(lines):,} texts"
            raise BadValue(problem, "change it, or give held_out")
        is_held = np.zeros(self.text.total_lines, bool)
        is_held[np.random.default_rng(seed).permutation(lines)[:held]] = True
        return is_held

    def only(self, lines: NDArray[np.bool_]) -> Self:
        """The same text, in which only these lines are examples."""
        counted = None if self.counted is None else self.counted & lines
        return replace(self.where(lines[self.lines]), counted=counted)

    def counts(self) -> NDArray[np.int64]:
        """How often each of `names` occurs."""
        return np.bincount(self.labels, minlength=len(self.names))

    def where(self, kept: NDArray[np.bool_]) -> Self:
        """The same text with only some of its labels."""
        return replace(self, lines=self.lines[kept], labels=self.labels[kept])

    def numbered(self, names: Iterable[bytes]) -> Self:
        """With the labels numbered as a model has them. Others are left out."""
        names = list(names)
        labels = places_in(pack(self.names), pack(names))[self.labels]
        return replace(self, names=names, labels=labels).where(labels >= 0)

    def check_labelled(self, what: str, cure: str) -> Self:
        if not len(self.labels):
            raise BadValue(f"no line of {what} has a label", cure)
        return self
