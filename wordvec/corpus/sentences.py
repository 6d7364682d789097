"""gensim's corpus readers. They iterate as gensim's do, but a Corpus reads their files directly."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

from wordvec.base import checks
from wordvec.corpus.files import TextFile, files_of, text_blocks, whole_words
from wordvec.corpus.tokens import WHITESPACE
from wordvec.io.paths import StrPath
from wordvec.io.text import check_encoding

SENTENCE_WORDS = 10_000


class LineSentence:
    """Each line of a file as a list of words; `limit` reads only that many lines.

    Iterating gives a long line in pieces of `max_sentence_length` words. Training needs no such
    cut, and makes it only if you set another length than the default.
    """

    _one_line = False

    def __init__(
        self,
        source: StrPath | IO[Any],
        max_sentence_length: int = SENTENCE_WORDS,
        limit: int | None = None,
        *,
        encoding: str | None = None,
    ) -> None:
        self.source = source
        self.max_sentence_length = checks.integer("max_sentence_length", max_sentence_length)
        self.limit = None if limit is None else checks.integer("limit", limit, 0)
        self._encoding = None if encoding is None else check_encoding(encoding)

    def __iter__(self) -> Iterator[list[str]]:
        return self.sentences("utf-8")

    def files(self) -> Iterator[TextFile]:
        if isinstance(self.source, io.IOBase) and self.source.seekable():
            self.source.seek(0)
        for file in files_of(self.source):
            encoding = file.encoding or self._encoding
            yield replace(file, encoding=encoding, limit=self.limit, one_line=self._one_line)

    def sentences(self, encoding: str) -> Iterator[list[str]]:
        most = self.max_sentence_length
        words: list[str] = []
        for file in self.files():
            for block in whole_words(text_blocks(file, encoding), WHITESPACE):
                for line in block.splitlines(keepends=True):
                    if found := line.split():
                        words += b" ".join(found).decode("utf-8", "surrogatepass").split(" ")
                    ready = len(words) if line.endswith(b"\n") else len(words) // most * most
                    for start in range(0, ready, most):
                        yield words[start : start + most]
                    words = words[ready:]


class PathLineSentences(LineSentence):
    """The lines of every file in a folder, in order of name; `limit` applies to each file."""


class Text8Corpus(LineSentence):
    """A file as one run of words, whatever its line ends."""

    _one_line = True

    def __init__(
        self,
        fname: StrPath | IO[Any],
        max_sentence_length: int = SENTENCE_WORDS,
        *,
        encoding: str | None = None,
    ) -> None:
        super().__init__(fname, max_sentence_length, encoding=encoding)
        self.fname = fname
