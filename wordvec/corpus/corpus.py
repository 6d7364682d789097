"""Corpus: a text, tokenised once."""

import os
import re
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, machine
from wordvec.base.keys import Key
from wordvec.corpus import files, shares
from wordvec.corpus.builder import Builder
from wordvec.corpus.composing import composed
from wordvec.corpus.encoded import EncodedText
from wordvec.corpus.idfile import (
    LINE_END,
    Words,
    steps,
    without_empty_lines,
)
from wordvec.corpus.sources import Reader
from wordvec.corpus.tokens import COMPOSING, Tokens
from wordvec.errors import warn
from wordvec.io import container
from wordvec.io.paths import StrPath, given_path
from wordvec.io.streams import head_of

KIND = "corpus"
_HAN = re.compile("[\u4e00-\u9fff]")


class Corpus:
    """Text as word ids in one memory-mapped file, which every trainer and thread shares.

    `source` is a path (plain or compressed, a zip, a folder, or "-" for standard input), a list of
    Path objects, an open file, or any iterable of lines, each a string or a list of tokens. It is
    read once. `tokens` splits text: "whitespace", "words", "chinese", "sklearn" or a function.
    The id file, of 4 bytes a word, lies in `folder` and vanishes with the corpus.
    `max_vocab_size` bounds memory by forgetting rare words while counting.
    """

    encoded: EncodedText
    names: list[str] | None = None  # of the documents, if they are a folder's files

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
    def of(cls, encoded: EncodedText) -> Self:
        corpus = cls.__new__(cls)
        corpus.encoded = encoded
        return corpus

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "encoded" not in state:  # pickled by release 0.1.0
            parts = ("_ids", "_counts", "_words", "_first", "_raw", "_empty_lines")
            state = {"encoded": EncodedText(*map(state.__getitem__, parts))}
        vars(self).update(state)

    @property
    def total_words(self) -> int:
        """The number of words in the text."""
        return self.encoded.total_words

    @property
    def total_lines(self) -> int:
        """The number of lines in the text."""
        return self.encoded.total_lines

    def __repr__(self) -> str:
        return (
            f"<Corpus of {self.total_words:,} words, {len(self.encoded.counts):,} distinct, "
            f"in {self.total_lines:,} lines>"
        )

    def __len__(self) -> int:
        return self.total_lines

    def __iter__(self) -> Iterator[list[Key]]:
        """Each line as a list of its words."""
        keys = self.encoded.keys()
        line: list[Key] = []
        for ids in steps(self.encoded.ids):
            for index in ids.tolist():
                if index == LINE_END:
                    yield line
                    line = []
                else:
                    line.append(keys[index])

    def save(self, path: StrPath) -> None:
        """Write one file, atomically. `load` maps it, and any trainer takes its path."""
        text = self.encoded
        arrays: dict[str, NDArray[Any]] = {
            "ids": text.ids,
            "counts": text.counts,
            "first": text.first,
            "key_bytes": text.words.data,
            "key_offsets": text.words.offsets,
        }
        info = {"raw": text.raw, "empty_lines": text.empty_lines}
        container.save(path, KIND, info, arrays)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        stored = container.load(path, KIND)
        with container.damage_errors(path):
            arrays = stored.arrays
            words = Words(arrays["key_bytes"], arrays["key_offsets"])
            flags = bool(stored.info["raw"]), bool(stored.info["empty_lines"])
            encoded = EncodedText(arrays["ids"], arrays["counts"], words, arrays["first"], *flags)
            encoded.check_consistent()
            return cls.of(encoded)


def _only(source: Any) -> Any:
    """The one Path of a list, as a command line gives it; or else the source itself."""
    single = isinstance(source, list | tuple) and len(source) == 1
    return source[0] if single and isinstance(source[0], os.PathLike) else source


def native_path(source: Any) -> StrPath | None:
    """The native file that a source names, if it does."""
    path = _only(source)
    if not isinstance(path, str | os.PathLike) or (path := given_path(path)) == "-":
        return None
    return path if files.is_regular(path) and container.looks_native(head_of(path)) else None


def is_ready_made(source: Any) -> bool:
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
    if share and not is_ready_made(source):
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
    text = corpus.encoded
    if not share:
        text.check_not_empty()
    if (share and mine is None) or _has_empty_line(text):
        pieces = shares.share_of_ids(text.ids, share or (0, 1))
        corpus = Corpus.of(text.reencoded(pieces, lambda: text.words, folder, workers))
        corpus.encoded.empty_lines = False
    return corpus


def _has_empty_line(text: EncodedText) -> bool:
    if not text.empty_lines or text.raw:  # the classic tools know what they asked for
        return False
    return sum(map(len, without_empty_lines(steps(text.ids)))) < len(text.ids)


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
    if is_ready_made(source):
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
    corpus = Corpus.of(encoded)
    if reader.split_text and tokens != "chinese" and not documents:
        _warn_if_unsegmented(corpus)
    if reader.names and len(reader.names) == corpus.total_lines:
        corpus.names = reader.names
    return corpus


def _warn_if_unsegmented(corpus: Corpus) -> None:
    """Chinese words have about two characters, so if most have over five they are clauses."""
    size = len(corpus.encoded.counts)
    sample = corpus.encoded.decode(corpus.encoded.words.take(np.arange(0, size, size // 200 + 1)))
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
