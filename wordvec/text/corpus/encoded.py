"""EncodedText: the word ids, counts and words behind a Corpus, which trainers and counters read."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec._native import text as native
from wordvec.base.arrays import Array
from wordvec.base.keys import Key, PackedStrings, pack, pack_keys, unpack_keys
from wordvec.errors import BadValue
from wordvec.io import container
from wordvec.io.paths import StrPath
from wordvec.text.corpus import idfile
from wordvec.text.corpus.idfile import LINE_END, STEP, IdFile, Ids, steps


class FrequentWords(NamedTuple):
    keys: list[Key]
    counts: NDArray[np.int64]
    lookup: NDArray[np.int32]  # corpus id -> row, or -1


@dataclass(eq=False)
class EncodedText:
    """A text as ids, with LINE_END after each line. Ids number the words by descending count."""

    ids: Ids
    counts: NDArray[np.int64]
    words: PackedStrings
    first: Ids  # each word's place in order of first appearance
    raw: bool = False  # the words are any bytes, rather than keys as base/keys.py encodes them
    empty_lines: bool = False  # there may be some, which `as_corpus` removes for the trainers
    _digest: str = field(default="", init=False)

    def __post_init__(self) -> None:
        self.counts.flags.writeable = False
        self.total_words = int(self.counts.sum())
        self.total_lines = len(self.ids) - self.total_words

    def keys(self, n: int | None = None) -> list[Key]:
        """The first `n` keys, or all."""
        return self.decode(self.words if n is None else self.words.span(0, n))

    def decode(self, words: PackedStrings) -> list[Key]:
        """Some of this text's words, as keys."""
        if not self.raw:
            with container.damage_errors("the corpus's file"):
                return unpack_keys(*words)
        return [word.decode("utf-8", "surrogateescape") for word in words.unpack()]

    def digest(self) -> str:
        """A hash that is equal for the same words in the same lines, however they were read."""
        if not self._digest:
            digest = hashlib.sha256(b"%d %d " % (len(self.ids), len(self.counts)))
            digest.update(self.words.offsets.data)
            digest.update(self.words.data.data)
            for ids in steps(self.ids):
                digest.update(ids.data)
            self._digest = digest.hexdigest()
        return self._digest

    def line_starts(self) -> NDArray[np.intp]:
        """Where each line starts, and where the last one has ended."""
        pieces = enumerate(steps(self.ids))
        ends = (np.flatnonzero(piece == LINE_END) + n * STEP for n, piece in pieces)
        return np.concatenate([[-1], *ends]) + 1

    def render(self, *, indent: bool = False) -> Iterator[bytes]:
        """The lines, in blocks. With `indent`, a line's first word also follows a space."""
        data, line_open = self.words.data.tobytes(), False
        for ids in steps(self.ids):
            yield native.render(ids, data, self.words.offsets, line_open, indent)
            line_open = ids[-1] != LINE_END

    def without_empty_lines(self, folder: StrPath | None) -> "EncodedText":
        """This text if it has none, or else a copy in `folder`."""
        if not self.empty_lines or self.raw:  # the classic tools know what they asked for
            return self
        if sum(map(len, idfile.without_empty_lines(steps(self.ids)))) == len(self.ids):
            return self
        with IdFile(folder) as file:
            for ids in idfile.without_empty_lines(steps(self.ids)):
                file.append(ids)
            return replace(self, ids=file.mapped(), empty_lines=False)

    def check_not_empty(self) -> None:
        if not self.total_words:
            raise BadValue(
                "the corpus is empty: it holds no words; check the input and tokens=, "
                "and that a generator or open file was not already used up"
            )

    def vocabulary(self, min_count: int, max_size: int | None = None) -> FrequentWords:
        """The words that occur `min_count` times or more; of those, the first `max_size`."""
        size = int(np.count_nonzero(self.counts >= min_count))
        self.check_not_empty()
        if not size:
            raise BadValue(
                f"no word occurs min_count={min_count:,} times (the most frequent occurs "
                f"{self.counts[0]:,}); lower min_count, or give more text"
            )
        size = size if max_size is None else min(size, max_size)
        lookup = np.full(len(self.counts), -1, np.int32)
        lookup[:size] = np.arange(size)
        return FrequentWords(self.keys(size), self.counts[:size].copy(), lookup)

    def lookup(self, keys: Iterable[Key]) -> NDArray[np.int32]:
        """For each corpus id, the first index of its word in `keys`, or -1."""
        if self.raw:
            words = pack(str(key).encode("utf-8", "surrogateescape") for key in keys)
        else:
            words = pack_keys(keys)
        table = native.Encoder(False)
        table.intern(*self.words)
        ids = table.intern(*words)
        lookup = np.full(len(table), -1, np.int32)
        lookup[ids[::-1]] = np.arange(len(ids))[::-1]
        return lookup[: len(self.counts)]

    def check_consistent(self) -> None:
        """Raise ValueError unless the arrays agree: kernels index by these ids unchecked."""
        size = len(self.counts)
        counts, _ = idfile.tally(self.ids, size)
        line_ends = sum(np.count_nonzero(ids == LINE_END) for ids in steps(self.ids))
        if not np.array_equal(counts, self.counts) or counts.sum() + line_ends != len(self.ids):
            raise ValueError("its ids and counts disagree")
        if np.any(np.diff(counts) > 0) or np.any(self.ids[-1:] != LINE_END):
            raise ValueError("its ids are out of order")
        if self.words.total != size:
            raise ValueError("its words and counts disagree")
        if size and native.Encoder(False).intern(*self.words)[-1] != size - 1:
            raise ValueError("it holds a word twice")

    def reencoded(
        self,
        pieces: Iterable[Ids],
        vocabulary: Callable[[], Iterable[Array]],
        folder: StrPath | None,
        workers: int,
    ) -> "EncodedText":
        """A text of the same sort with other ids. `vocabulary` gives, once they have all been read,
        the words that they index; those that are not used are forgotten."""
        with IdFile(folder) as file:
            for ids in pieces:
                file.append(ids)
            words = PackedStrings(*vocabulary())
            counts, arrivals = idfile.tally(file.mapped(), words.total)
            first = idfile.by_descending_count(counts[arrivals])
            order = arrivals[first]
            file.renumber(idfile.ranks_of(order, len(counts)), 0, file.length, workers)
            arrays = file.mapped(), counts[order], words.take(order), first.astype(np.uint32)
        return EncodedText(*arrays, self.raw, self.empty_lines)
