"""Corpus: a text, tokenised once."""

import os
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, machine
from wordvec.base.keys import Key, PackedStrings, is_key, pack_keys, unpack_keys
from wordvec.base.locks import cached_property
from wordvec.errors import BadType, BadValue, WordvecError
from wordvec.io import container
from wordvec.io.paths import StrPath, given_path
from wordvec.io.storable import Entries, Info, State, Storable
from wordvec.text import files
from wordvec.text.corpus import shares
from wordvec.text.corpus.builder import Builder
from wordvec.text.corpus.composing import composed
from wordvec.text.corpus.encoded import EncodedText
from wordvec.text.corpus.idfile import LINE_END, steps
from wordvec.text.corpus.reader import Reader
from wordvec.text.sources import Source
from wordvec.text.sources.items import Items
from wordvec.text.sources.sentences import LineSentence
from wordvec.text.tables import frames
from wordvec.text.tables.table import Columns
from wordvec.text.tokens import COMPOSING, LOWERING, Tokens


class _NoSuchLine(WordvecError, IndexError):
    pass


class Corpus(Storable):
    """Text as word ids in one memory-mapped file, which every trainer and thread shares.

    Parameters
    ----------
    source : path, list of Path, open file, table or iterable
        A file (plain or compressed), a zip, a folder, or "-" for standard input; or lines, each a
        string or a list of tokens. It is read once. A blank line or a missing value is an empty
        line, which keeps its place and which training passes over.
    tokens : {"whitespace", "words", "spaced-words", "chinese", "sklearn"} or callable
        How text is split; by default at whitespace. "words" lower-cases raw prose, drops its
        punctuation, and cuts unspaced scripts, such as Chinese and Thai, into overlapping pairs of
        characters. "spaced-words" leaves those whole. "ascii-chinese", the "chinese" of 0.2.0,
        cuts Latin words at their accented letters.
    encoding : str, default "utf-8"
        The encoding of files, and of lines given as bytes.
    errors : str, default "strict"
        What to do with bytes that do not fit it, as in `open`: "replace", "ignore" and so on.
    column : str, int or list of them, optional
        The text's column in a table (a CSV, JSON, Parquet or spreadsheet file, or a data frame):
        its name, its position from 0, or several, which are joined. By default the table's only
        column of text. False reads any text file as plain lines.
    workers : int, optional
        Threads; by default all usable cores. The result does not depend on them.
    folder : path, optional
        Where the id file lies, at 4 bytes a word; by default the system's temporary folder. The
        file has no name there, so it vanishes with the corpus, even after a kill.
    max_vocab_size : int, optional
        Bound the memory by forgetting rare words while counting, with a warning. To train
        exactly the N most frequent words, give the model `max_final_vocab` instead.
    progress : bool, default False
        Show a bar on standard error.

    Examples
    --------
    >>> from wordvec import Corpus
    >>> table = {"id": [1, 2], "text": ["Good morning!", "Good night."]}
    >>> list(Corpus(table, column="text", tokens="words"))
    [['good', 'morning'], ['good', 'night']]
    """

    __module__ = "wordvec"
    _KIND, _STORED = "corpus", ("encoded", "own_index")

    encoded: EncodedText
    names: list[str] | None = None  # of the documents, if they are a folder's files
    own_index: list[Key] | None = None  # pandas' index of its source, which names the lines
    from_text = False  # its source held no token lists
    from_table = False
    kept_case = False  # `tokens` would have lower-cased its words
    joined_by: object = None  # the phrases that a model's `phrases=` has joined in it

    def __init__(
        self,
        source: Source,
        *,
        tokens: Tokens = "whitespace",
        encoding: str = "utf-8",
        errors: str = "strict",
        column: Columns | None = None,
        workers: int | None = None,
        folder: StrPath | None = None,
        max_vocab_size: int | None = None,
        progress: bool = False,
    ) -> None:
        if is_ready_made(source) and tokens != "whitespace":
            raise BadValue("a Corpus is already split", "leave out tokens=, or give its text")
        built = read_lines(
            source,
            empty_lines=not isinstance(source, LineSentence),  # which yields none
            tokens=tokens,
            encoding=encoding,
            errors=errors,
            column=column,
            workers=workers,
            folder=folder,
            max_vocab_size=max_vocab_size,
            progress=progress,
        )
        built.encoded.check_not_empty()
        has_table = built.from_table and not is_ready_made(source)
        if column is not None and column is not False and not has_table:
            raise BadValue(
                f"column={column!r} names a table's column, but the source is no table",
                "leave it out, or give a file, a data frame or dicts",
            )
        vars(self).update(vars(built))
        index = frames.own_index(source)
        if index and all(map(is_key, index)) and len(set(index)) == len(index) == len(self):
            self.own_index = index

    @classmethod
    def of(cls, encoded: EncodedText) -> Self:
        corpus = cls.__new__(cls)
        corpus.encoded = encoded
        return corpus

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

    @cached_property
    def _starts(self) -> NDArray[np.intp]:
        return self.encoded.line_starts()

    def __getitem__(self, index: int | slice) -> list[Any]:
        """A line's words or, for a slice, a list of lines."""
        try:
            line = range(len(self))[index]
        except IndexError:
            raise _NoSuchLine(f"there is no line {index} among {len(self):,} lines") from None
        except TypeError:
            raise BadType(f"a line is chosen by its number or a slice, not {index!r}") from None
        if isinstance(line, range):
            return [self[each] for each in line]
        ids = self.encoded.ids[self._starts[line] : self._starts[line + 1] - 1]
        return self.encoded.decode(self.encoded.words.take(ids.astype(np.intp)))

    def _store(self) -> State:
        text = self.encoded
        keys = text.words.arrays("key")
        if self.own_index:
            keys |= pack_keys(self.own_index).arrays("index")
        info = {"raw": text.raw, "empty_lines": text.empty_lines, "from_text": self.from_text}
        return info, {"ids": text.ids, "counts": text.counts, "first": text.first, **keys}

    def _restore(self, info: Info, arrays: Entries) -> None:
        words = PackedStrings.from_arrays(arrays, "key")
        flags = bool(info["raw"]), bool(info["empty_lines"])
        self.encoded = EncodedText(arrays["ids"], arrays["counts"], words, arrays["first"], *flags)
        self.encoded.check_consistent()
        self.from_text = bool(info.get("from_text"))
        if "index_bytes" in arrays:
            self.own_index = unpack_keys(*PackedStrings.from_arrays(arrays, "index"))


def _only(source: Source) -> Any:
    """The one Path of a list, as a command line gives it; or else the source itself."""
    only = source[0] if isinstance(source, list | tuple) and len(source) == 1 else None
    return only if isinstance(only, os.PathLike) else source


def native_path(source: Source) -> StrPath | None:
    """The native file that a source names, if it does."""
    path = _only(source)
    if not isinstance(path, str | os.PathLike) or (path := given_path(path)) == "-":
        return None
    return path if files.is_regular(path) and container.is_native(path) else None


def is_ready_made(source: Source) -> bool:
    """Whether it is a Corpus, or the path of a saved one."""
    return isinstance(source, Corpus) or native_path(source) is not None


def as_corpus(source: Source, *, share: shares.Share | None = None, **options: Any) -> Corpus:
    """Text to train on, which has no empty line. A Corpus without any passes through.

    With `share=(rank, ranks)`, only that part, which may be empty. `options` are for `read_lines`.
    """
    workers, folder = machine.worker_count(options.get("workers")), options.get("folder")
    mine = None
    if share and options.get("column") is None and not is_ready_made(source):
        encoding, by_function = options.get("encoding", "utf-8"), callable(options.get("tokens"))
        mine = shares.share_of_source(source, share, encoding, by_function)
    corpus = read_lines(source if mine is None else mine, **options)
    text = corpus.encoded
    if not share:
        text.check_not_empty()
    if share and mine is None:
        pieces = shares.share_of_ids(text.ids, share)
        part = text.reencoded(pieces, lambda: text.words, folder, workers)
        part.empty_lines = False
    elif (part := text.without_empty_lines(folder)) is text:
        return corpus
    trainable = Corpus.of(part)
    trainable.joined_by, trainable.from_text = corpus.joined_by, corpus.from_text
    return trainable


def read_lines(
    source: Source,
    empty_lines: bool = False,
    *,
    tokens: Tokens = "whitespace",
    encoding: str = "utf-8",
    workers: int | None = None,
    folder: StrPath | None = None,
    errors: str = "strict",
    column: Columns | None = None,
    progress: bool = False,
    max_vocab_size: int | None = None,
    documents: bool = False,
    keep_case: bool = False,
    long_words: bool = False,
) -> Corpus:
    """Encode a source, unless it already is. The result may be empty.

    With `keep_case`, text is split as `tokens` says, but not lower-cased. With `long_words`, no
    word is left out for its length.
    """
    workers = machine.worker_count(workers)
    if max_vocab_size is not None:
        max_vocab_size = checks.integer("max_vocab_size", max_vocab_size)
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
        items = Items(tokens, encoding, errors, column, folder, documents)
        reader = Reader(builder, items, keep_case, long_words)
        reader.read(source)
        encoded = builder.finish()
    if reader.split_text and not reader.took_tokens and tokens in COMPOSING:
        encoded = composed(encoded, folder, workers)
    corpus = Corpus.of(encoded)
    corpus.from_text, corpus.from_table = not reader.took_tokens, items.found_table
    corpus.kept_case = keep_case and reader.split_text and tokens in LOWERING
    if reader.names and len(reader.names) == corpus.total_lines:
        corpus.names = reader.names
    return corpus
