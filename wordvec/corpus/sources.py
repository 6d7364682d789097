"""Whatever a user gives as a corpus, fed to a Builder."""

import os
import reprlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from wordvec._native.packer import Packer
from wordvec.corpus import files
from wordvec.corpus.builder import Builder
from wordvec.corpus.files import TextFile
from wordvec.corpus.sentences import SENTENCE_WORDS, LineSentence
from wordvec.corpus.tokens import PACKED, Rules, Tokens, rules_for, tokenizer
from wordvec.errors import BadType, BadValue, MissingFile
from wordvec.io.paths import given_path
from wordvec.io.text import check_encoding

_PATHS_CHECKED = 1000
_LONGEST_PATH = 4096
_LONGEST_NAME = 255


def files_named(source: object) -> list[TextFile] | None:
    """The files of a source that is nothing but files."""
    if isinstance(source, LineSentence):
        return list(source.files()) if source.max_sentence_length == SENTENCE_WORDS else None
    if isinstance(source, str):
        _check_not_prose(source)
    if files.is_file(source):
        return list(files.files_of(source))  # type: ignore[arg-type]
    if isinstance(source, list) and all(isinstance(item, TextFile) for item in source):
        return source
    if isinstance(source, list | tuple) and all(isinstance(item, os.PathLike) for item in source):
        return [file for path in source for file in files.files_of(path)]
    return None


class Reader:
    """With `documents`, each file of a folder is one line, and its name is kept."""

    def __init__(self, builder: Builder, tokens: Tokens, encoding: str, documents: bool) -> None:
        self.names: list[str] = []
        self.split_text = self.took_tokens = False  # which of the two the source held
        self._builder = builder
        self._rules = rules_for(tokens)
        self._tokenize = tokenizer(tokens)
        self._encoding = check_encoding(encoding)
        self._documents = documents
        self._packer = Packer(self._add_block, files.BLOCK_BYTES)

    def read(self, source: Any) -> None:
        """Call it once."""
        try:
            if (found := files_named(source)) is not None:
                self._read_files(found)
            else:
                for item in self._packer.drain(self._items(source), self._rules is not None):
                    self._add_item(item)
            self._packer.flush()
        finally:
            del self._packer  # it holds this reader in turn, and so the builder's memory

    def _read_files(self, found: Iterable[TextFile]) -> None:
        for file in found:
            if self._documents and file.member:
                self.names.append(file.member)
                file = replace(file, one_line=True)
            if self._rules is None:
                for line in files.lines_of(file, self._encoding):
                    self._packer.add_tokens(self._tokenize(line))
                continue
            self._packer.flush()
            self._builder.start_file(file.name)
            # The encoder checks UTF-8, unless the text is rewritten before it gets there.
            rewritten = self._rules.fold is None and self._rules.prepare is not bytes
            blocks = files.text_blocks(file, self._encoding, checked=rewritten)
            self._add_text(blocks, replace(self._rules, strict=True))

    def _items(self, source: Any) -> Iterator[Any]:
        if isinstance(source, LineSentence):
            return map(" ".join, source.sentences(self._encoding))
        if hasattr(source, "columns") or hasattr(source, "column_names"):
            raise BadType("the corpus is a whole table; give the column that holds the text")
        if isinstance(source, bytes | bytearray | Mapping) or not _is_iterable(source):
            raise BadType(
                f"a corpus cannot be of type {type(source).__name__}; "
                "give a path, an open file, or an iterable of strings or of token lists"
            )
        items, head = iter(source), []
        for item in items:
            # Lines that were read from a file as plain UTF-8 still have its byte-order mark.
            head.append(item.removeprefix("\ufeff") if isinstance(item, str) else item)
            # A generator may delete each Path once it is read, so only a list's are looked past.
            listed = isinstance(item, os.PathLike) and isinstance(source, list | tuple)
            if not (listed or _names_a_file(item)):
                return chain(head, items)
            if len(head) == _PATHS_CHECKED:
                break
        strings = [item for item in head if isinstance(item, str)]
        if len(strings) > self._documents:  # one query may well be a file's name
            raise BadValue(
                f"the corpus's strings, such as {strings[0]!r}, all name files, but a string in a "
                "list is a line of text; to read the files, give each as a pathlib.Path"
            )
        return chain(head, items)

    def _add_item(self, item: Any) -> None:
        if isinstance(item, bytes | bytearray):
            item = self._decode(item)
        if isinstance(item, str):
            self._add_string(item)
        elif isinstance(item, np.ndarray) and item.ndim:
            self._packer.add_tokens(item.tolist() if len(item) < files.BLOCK_BYTES else item)
        elif isinstance(item, LineSentence) and item.max_sentence_length != SENTENCE_WORDS:
            for line in self._items(item):
                self._add_string(line)
        elif isinstance(item, LineSentence) or files.is_file(item):
            self._read_files(files_named(item) or [])
        elif isinstance(item, Mapping) or not _is_iterable(item):
            raise BadType(
                f"the corpus holds {item!r:.60}, where a line is expected; give each line as a "
                "string or a list of tokens, and leave out missing values"
            )
        else:
            self._packer.add_tokens(item)

    def _decode(self, line: bytes | bytearray) -> str:
        try:
            return line.decode(self._encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            raise BadValue(
                f"the line {bytes(line[:40])!r} is not {self._encoding} text; set encoding="
            ) from error

    def _add_string(self, text: str) -> None:
        if self._rules is None:
            self._packer.add_tokens(self._tokenize(text))
        elif len(text) < files.BLOCK_BYTES:
            next(self._packer.drain([text], True), None)
        else:
            self._packer.flush()
            step = files.BLOCK_BYTES
            pieces = (text[at : at + step].replace("\n", " ") for at in range(0, len(text), step))
            blocks = (piece.encode("utf-8", "surrogatepass") for piece in chain(pieces, "\n"))
            self._add_text(blocks, self._rules)

    def _add_text(self, blocks: Iterable[bytes], rules: Rules) -> None:
        self.split_text = True
        # Under other rules a run with no break may yet hold many words.
        longest = rules.max_bytes if rules.prepare is bytes else sys.maxsize
        for block in files.whole_words(blocks, rules.breaks, longest):
            self._builder.add(block, rules)

    def _add_block(self, block: bytes, packed: bool) -> None:
        self.split_text |= not packed
        self.took_tokens |= packed
        self._builder.add(block, PACKED if packed or self._rules is None else self._rules)


def _is_iterable(source: object) -> bool:
    return hasattr(source, "__iter__") or hasattr(source, "__getitem__")


def _names_a_file(item: object) -> bool:
    plausible = isinstance(item, str) and len(item) < _LONGEST_PATH and item.isprintable()
    return plausible and files.is_regular(given_path(str(item)))


def _check_not_prose(source: str) -> None:
    """A text is often given where its path belongs."""
    wordy = " " in source or "\n" in source or len(source) > _LONGEST_NAME
    if wordy and not os.path.lexists(given_path(source)):
        shown = reprlib.Repr()
        shown.maxstring = 100
        raise MissingFile(
            f"there is no file {shown.repr(source)}; a lone string is a path, "
            "so check it, or give the text in a list"
        )
