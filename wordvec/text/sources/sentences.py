"""gensim's corpus readers. They iterate as gensim's do, but a Corpus reads their files directly."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

from wordvec.base import checks
from wordvec.base.docstrings import parameters_from
from wordvec.io.paths import StrPath
from wordvec.io.text import check_encoding, check_errors
from wordvec.text.files import TextFile, files_of, text_blocks, whole_words
from wordvec.text.tokens import WHITESPACE

SENTENCE_WORDS = 10_000


class LineSentence:
    """Each line of a file as a list of words.

    Parameters
    ----------
    source : path or open file
        The text, plain or compressed.
    max_sentence_length : int, default 10000
        Iterating gives a longer line in pieces of this many words. Training needs no such cut,
        and makes it only if you set another length than the default.
    limit : int, optional
        Read only this many lines.
    encoding : str, optional
        The file's encoding. By default that of the model which reads it, or UTF-8.
    errors : str, optional
        What to do with bytes that do not fit it, as in `open`. By default the model's, or "strict".
    """

    _errors: str | None = None  # which a pickle of release 0.1.0 lacks
    _one_line = False

    def __init__(
        self,
        source: StrPath | IO[Any],
        max_sentence_length: int = SENTENCE_WORDS,
        limit: int | None = None,
        *,
        encoding: str | None = None,
        errors: str | None = None,
    ) -> None:
        self.source = source
        self.max_sentence_length = checks.integer("max_sentence_length", max_sentence_length)
        self.limit = None if limit is None else checks.integer("limit", limit, 0)
        self._encoding = None if encoding is None else check_encoding(encoding)
        self._errors = None if errors is None else check_errors(errors)

    def __iter__(self) -> Iterator[list[str]]:
        return self.sentences("utf-8")

    def files(self) -> Iterator[TextFile]:
        if isinstance(self.source, io.IOBase) and self.source.seekable():
            self.source.seek(0)
        for file in files_of(self.source):
            encoding = file.encoding or self._encoding
            file = replace(file, errors=file.errors or self._errors, is_lines=True)
            yield replace(file, encoding=encoding, limit=self.limit, one_line=self._one_line)

    def sentences(self, encoding: str, errors: str = "strict") -> Iterator[list[str]]:
        most = self.max_sentence_length
        words: list[str] = []
        for file in self.files():
            file = replace(file, errors=file.errors or errors)
            for block in whole_words(text_blocks(file, encoding), WHITESPACE):
                for line in block.splitlines(keepends=True):
                    if found := line.split():
                        words += b" ".join(found).decode("utf-8", "surrogatepass").split(" ")
                    ready = len(words) if line.endswith(b"\n") else len(words) // most * most
                    for start in range(0, ready, most):
                        yield words[start : start + most]
                    words = words[ready:]


class PathLineSentences(LineSentence):
    """The lines of every file in a folder, in order of name.

    Parameters
    ----------
    source : path
        The folder, or one file.
    max_sentence_length, encoding, errors : optional
        As in `LineSentence`.
    limit : int, optional
        Read only this many lines of each file.
    """


@parameters_from(LineSentence)
class Text8Corpus(LineSentence):
    """A file as one run of words, whatever its line ends.

    Parameters
    ----------
    fname : path or open file
        The text, plain or compressed.
    """

    _one_line = True

    def __init__(
        self,
        fname: StrPath | IO[Any],
        max_sentence_length: int = SENTENCE_WORDS,
        *,
        encoding: str | None = None,
        errors: str | None = None,
    ) -> None:
        super().__init__(fname, max_sentence_length, encoding=encoding, errors=errors)
        self.fname = fname
