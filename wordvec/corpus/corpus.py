"""Corpus: a text, tokenised once."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wordvec._native import text as native
from wordvec.base import checks, machine
from wordvec.base.keys import Key, pack_keys, unpack_keys
from wordvec.corpus import files, shares
from wordvec.corpus.builder import Builder
from wordvec.corpus.composing import composed
from wordvec.corpus.idfile import (
    LINE_END,
    Encoded,
    Words,
    reencode,
    steps,
    tally,
    without_empty_lines,
)
from wordvec.corpus.sources import Reader
from wordvec.corpus.tokens import COMPOSING, Tokens
from wordvec.errors import BadValue, warn
from wordvec.io import container
from wordvec.io.paths import StrPath, given_path

KIND, VERSION = "corpus", 1
_HAN = re.compile("[\u4e00-\u9fff]")


class Vocabulary(NamedTuple):
    keys: list[Key]
    counts: NDArray[np.int64]
    lookup: NDArray[np.int32]  # corpus id -> row, or -1


class Corpus:
    """Text as word ids in one memory-mapped file, which every trainer and thread shares.

    `source` is a path (plain or compressed, a zip, a folder, or "-" for standard input), a list of
    Path objects, an open file, or any iterable of lines, each a string or a list of tokens. It is
    read once. `tokens` splits text: "whitespace", "words", "chinese", "sklearn" or a function.
    The id file, of 4 bytes a word, lies in `folder` and vanishes with the corpus.
    `max_vocab_size` bounds memory by forgetting rare words while counting.
    """

    total_words: int
    total_lines: int

    def __init__(
        self,
        source: Any,
        *,
        tokens: Tokens = "whitespace",
        encoding: str = "utf-8",
        workers: int | None = None,
        folder: StrPath | None = None,
        max_vocab_size: int | None = None,
        progress: bool = False,
    ) -> None:
        built = as_corpus(
            source,
            tokens=tokens,
            encoding=encoding,
            workers=workers,
            folder=folder,
            max_vocab_size=max_vocab_size,
            progress=progress,
        )
        vars(self).update(vars(built))

    @classmethod
    def _of(cls, encoded: Encoded, *, raw: bool = False, empty_lines: bool = False) -> Self:
        """With `raw`, words are any bytes rather than keys as wordvec.base.keys encodes them.
        With `empty_lines` there may be some, which `as_corpus` removes for the trainers."""
        corpus = cls.__new__(cls)
        corpus._hold(encoded, raw, empty_lines)
        return corpus

    def _hold(self, encoded: Encoded, raw: bool, empty_lines: bool) -> None:
        self._ids = encoded.ids
        self._counts = encoded.counts
        self._words = encoded.words
        self._first = encoded.first
        self._raw = raw
        self._empty_lines = empty_lines
        self._counts.flags.writeable = False
        self.total_words = int(self._counts.sum())
        self.total_lines = len(self._ids) - self.total_words
        self._names: list[str] | None = None  # of the documents, if they are a folder's files
        self._line_ends = self.total_lines  # those that the text itself has
        self._open_word = False  # whether the text stops with no separator after its last word
        self._known_digest = ""

    def __repr__(self) -> str:
        return (
            f"<Corpus of {self.total_words:,} words, {len(self._counts):,} distinct, "
            f"in {self.total_lines:,} lines>"
        )

    def __len__(self) -> int:
        return self.total_lines

    def __iter__(self) -> Iterator[list[Key]]:
        """Each line as a list of its words."""
        keys = self._keys()
        line: list[Key] = []
        for ids in steps(self._ids):
            for index in ids.tolist():
                if index == LINE_END:
                    yield line
                    line = []
                else:
                    line.append(keys[index])

    def save(self, path: StrPath) -> None:
        """Write one file, atomically. `load` maps it, and any trainer takes its path."""
        arrays: dict[str, NDArray[Any]] = {
            "ids": self._ids,
            "counts": self._counts,
            "first": self._first,
            "key_bytes": self._words.data,
            "key_offsets": self._words.offsets,
        }
        info = {"raw": self._raw, "empty_lines": self._empty_lines}
        container.save(path, KIND, VERSION, info, arrays)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        stored = container.load(path, {KIND: VERSION})
        with container.damage_errors(path):
            arrays = stored.arrays
            words = Words(arrays["key_bytes"], arrays["key_offsets"])
            encoded = Encoded(arrays["ids"], arrays["counts"], words, arrays["first"])
            _check_consistent(encoded)
            info = stored.info
            return cls._of(encoded, raw=bool(info["raw"]), empty_lines=bool(info["empty_lines"]))

    def _keys(self, n: int | None = None) -> list[Key]:
        """The first `n` keys, or all."""
        return self._decode(
            Words(self._words.data, self._words.offsets[: None if n is None else n + 1])
        )

    def _decode(self, words: Words) -> list[Key]:
        if not self._raw:
            with container.damage_errors("the corpus's file"):
                return unpack_keys(*words)
        data = words.data[: words.offsets[-1]].tobytes()
        spans = pairwise(words.offsets.tolist())
        return [data[start:stop].decode("utf-8", "surrogateescape") for start, stop in spans]

    def _digest(self) -> str:
        """Equal for corpora of the same words in the same lines, however they were read."""
        if not self._known_digest:
            digest = hashlib.sha256(b"%d %d " % (len(self._ids), len(self._counts)))
            digest.update(self._words.offsets.data)
            digest.update(self._words.data.data)
            for ids in steps(self._ids):
                digest.update(ids.data)
            self._known_digest = digest.hexdigest()
        return self._known_digest

    def _text(self, *, indent: bool = False) -> Iterator[bytes]:
        """The lines, in blocks. With `indent`, a line's first word also follows a space."""
        data, line_open = self._words.data.tobytes(), False
        for ids in steps(self._ids):
            yield native.render(ids, data, self._words.offsets, line_open, indent)
            line_open = ids[-1] != LINE_END

    def _check_not_empty(self) -> None:
        if not self.total_words:
            raise BadValue(
                "the corpus is empty: it holds no words; check the input and tokens=, "
                "and that a generator or open file was not already used up"
            )

    def _has_empty_line(self) -> bool:
        if not self._empty_lines or self._raw:  # the classic tools know what they asked for
            return False
        return sum(map(len, without_empty_lines(steps(self._ids)))) < len(self._ids)

    def _vocabulary(self, min_count: int, max_size: int | None = None) -> Vocabulary:
        """The words that occur `min_count` times or more; of those, the first `max_size`."""
        size = int(np.count_nonzero(self._counts >= min_count))
        self._check_not_empty()
        if not size:
            raise BadValue(
                f"no word occurs min_count={min_count:,} times (the most frequent occurs "
                f"{self._counts[0]:,}); lower min_count, or give more text"
            )
        size = size if max_size is None else min(size, max_size)
        lookup = np.full(len(self._counts), -1, np.int32)
        lookup[:size] = np.arange(size)
        return Vocabulary(self._keys(size), self._counts[:size].copy(), lookup)

    def _lookup(self, keys: Iterable[Key]) -> NDArray[np.int32]:
        """For each corpus id, the first index of its word in `keys`, or -1."""
        if self._raw:
            encoded = [str(key).encode("utf-8", "surrogateescape") for key in keys]
            return self._match(Words.of(encoded))
        return self._match(Words(*pack_keys(keys)))

    def _match(self, words: Words) -> NDArray[np.int32]:
        table = native.Encoder(False)
        table.intern(*self._words)
        ids = table.intern(*words)
        lookup = np.full(len(table), -1, np.int32)
        lookup[ids[::-1]] = np.arange(len(ids))[::-1]
        return lookup[: len(self._counts)]


def _check_consistent(encoded: Encoded) -> None:
    """Kernels index by these ids unchecked, so a file is never taken at its word."""
    size, offsets = len(encoded.counts), encoded.words.offsets
    counts, _ = tally(encoded.ids, size)
    line_ends = sum(np.count_nonzero(ids == LINE_END) for ids in steps(encoded.ids))
    if not np.array_equal(counts, encoded.counts) or counts.sum() + line_ends != len(encoded.ids):
        raise ValueError("its ids and counts disagree")
    if np.any(np.diff(counts) > 0) or np.any(encoded.ids[-1:] != LINE_END):
        raise ValueError("its ids are out of order")
    if offsets.shape != (size + 1,) or offsets[0] or offsets[-1] != len(encoded.words.data):
        raise ValueError("its words and counts disagree")
    if np.any(np.diff(offsets) < 0):
        raise ValueError("its words overlap")
    if size and native.Encoder(False).intern(*encoded.words)[-1] != size - 1:
        raise ValueError("it holds a word twice")


def _only(source: Any) -> Any:
    """The one Path of a list, as a command line gives it; or else the source itself."""
    single = isinstance(source, list | tuple) and len(source) == 1
    return source[0] if single and isinstance(source[0], os.PathLike) else source


def native_path(source: Any) -> StrPath | None:
    """The native file that a source names, if it does."""
    path = _only(source)
    if not isinstance(path, str | os.PathLike) or (path := given_path(path)) == "-":
        return None
    return path if files.is_regular(path) and container.looks_native(files.head_of(path)) else None


def _is_ready_made(source: Any) -> bool:
    """Whether it is a Corpus, or the path of a saved one."""
    return isinstance(source, Corpus) or native_path(source) is not None


def as_corpus(
    source: Any,
    *,
    tokens: Tokens = "whitespace",
    encoding: str = "utf-8",
    workers: int | None = None,
    folder: StrPath | None = None,
    max_vocab_size: int | None = None,
    progress: bool = False,
    share: shares.Share | None = None,
) -> Corpus:
    """A Corpus passes through. With `share=(rank, ranks)`, only that part, which may be empty."""
    workers = machine.worker_count(workers)
    if max_vocab_size is not None:
        max_vocab_size = checks.integer("max_vocab_size", max_vocab_size)
    mine = None
    if share and not _is_ready_made(source):
        mine = shares.share_of_source(source, share, encoding, callable(tokens))
    corpus = read_lines(
        source if mine is None else mine,
        tokens=tokens,
        encoding=encoding,
        workers=workers,
        folder=folder,
        max_vocab_size=max_vocab_size,
        progress=progress,
    )
    if not share:
        corpus._check_not_empty()
    if (share and mine is None) or corpus._has_empty_line():
        pieces = shares.share_of_ids(corpus._ids, share or (0, 1))
        encoded = reencode(pieces, lambda: corpus._words, folder, workers)
        return Corpus._of(encoded, raw=corpus._raw)
    return corpus


def read_lines(
    source: Any,
    empty_lines: bool = False,
    *,
    tokens: Tokens,
    encoding: str,
    workers: int,
    folder: StrPath | None,
    progress: bool,
    max_vocab_size: int | None = None,
    documents: bool = False,
) -> Corpus:
    """Encode a source, unless it already is. The result may be empty."""
    if _is_ready_made(source):
        only = _only(source)
        return only if isinstance(only, Corpus) else Corpus.load(only)
    with Builder(
        workers,
        folder=folder,
        keep_empty_lines=empty_lines,
        max_vocab_size=max_vocab_size,
        progress=progress,
    ) as builder:
        reader = Reader(builder, tokens, encoding, documents)
        reader.read(source)
        encoded = builder.finish()
    if reader.split_text and not reader.took_tokens and tokens in COMPOSING:
        encoded = composed(encoded, folder, workers)
    corpus = Corpus._of(encoded, empty_lines=empty_lines)
    if reader.split_text and tokens != "chinese" and not documents:
        _warn_if_unsegmented(corpus)
    if reader.names and len(reader.names) == corpus.total_lines:
        corpus._names = reader.names
    return corpus


def _warn_if_unsegmented(corpus: Corpus) -> None:
    """Chinese words have about two characters, so if most have over five they are clauses."""
    size = len(corpus._counts)
    sample = corpus._decode(corpus._words.take(np.arange(0, size, size // 200 + 1)))
    if 2 * sum(len(_HAN.findall(str(key))) > 5 for key in sample) > len(sample):
        warn(
            "nearly every word is unique, since the text is Chinese without spaces; "
            "set tokens='chinese' (--tokens chinese) to segment it"
        )


def document_corpus(
    source: Any,
    tokens: Tokens = "words",
    encoding: str = "utf-8",
    workers: int | None = None,
    *,
    folder: StrPath | None = None,
    progress: bool = False,
) -> Corpus:
    """One line for each document, empty ones too. A string of an iterable is one document, as is
    each line of a file and each file of a folder. There may be no words, or no documents."""
    return read_lines(
        source,
        empty_lines=True,
        tokens=tokens,
        encoding=encoding,
        workers=machine.worker_count(workers),
        folder=folder,
        progress=progress,
        documents=True,
    )
