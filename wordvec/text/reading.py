"""ReadOptions: how a source becomes words. Whatever reads text checks and stores them here."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, Self

from wordvec.base import checks
from wordvec.errors import BadValue
from wordvec.io.container import Info
from wordvec.io.text import check_encoding, check_errors
from wordvec.text.corpus.corpus import Corpus, is_ready_made, read_lines
from wordvec.text.sources import Source as Source
from wordvec.text.sources.items import Document, Items
from wordvec.text.tables.table import Column, Columns, checked_column, columns_in
from wordvec.text.tokens import NAMES, Tokens, restored_name, stored_name


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of `Corpus` that decide its words.

    `tokens` is None in a loaded model that had a function, which a file does not keep.
    """

    tokens: Tokens | None = "whitespace"
    encoding: str = "utf-8"
    errors: str = "strict"
    column: Columns | None = None

    def __post_init__(self) -> None:
        if not (self.tokens is None or callable(self.tokens)):
            checks.choice("tokens", self.tokens, NAMES)
        check_encoding(self.encoding)
        check_errors(self.errors)
        object.__setattr__(self, "column", checked_column(self.column))

    @classmethod
    def of(cls, owner: object) -> Self:
        """From those attributes of an object that have the fields' names."""
        return cls(
            **{f.name: getattr(owner, f.name) for f in fields(cls) if hasattr(owner, f.name)}
        )

    def reading(self, source: Source) -> dict[str, Any]:
        """The keywords with which `as_corpus` reads `source`."""
        if self.tokens is None and not is_ready_made(source):
            raise BadValue(
                "this model split its text with a function, which a file does not keep; "
                "set model.tokens to that function"
            )
        return {"folder": None} | {n: value for n, value in vars(self).items() if n != "phrases"}

    def lines(self, source: Source, **more: Any) -> Corpus:
        """The source's lines, which may be none. `more` is for `read_lines`."""
        return read_lines(source, **self.reading(source) | more)

    def rows(self, source: Source, beside: Column | None = None) -> Iterator[tuple[Document, Any]]:
        """Each document, not yet split, with its label or id from the column `beside`.

        A missing label is None. Without `beside`, the label is the name of a folder's file, the
        row's place in a frame's own index, or else None.
        """
        items, source = self._items(source)
        return items.rows(source, None if beside is None else one_column(beside))

    def _items(self, source: Source) -> tuple[Items, Source]:
        """What finds the source's documents, and the source, opened if it is a saved Corpus."""
        if is_ready_made(source):
            source = self.lines(source, workers=1)
        return Items(**self.reading(source), documents=True), source

    def info(self) -> Info:
        """The options as a file or a pickle holds them."""
        own = {field.name: getattr(self, field.name) for field in fields(ReadOptions)}
        return own | {"tokens": stored_name(self.tokens)}

    @classmethod
    def from_info(cls, info: Info, **more: Any) -> Self:
        """The inverse of `info`. Missing entries have their defaults; others are ignored."""
        own = {field.name: info[field.name] for field in fields(ReadOptions) if field.name in info}
        return cls(**own | {"tokens": restored_name(info.get("tokens"))} | more)


def one_column(given: Columns) -> Column:
    column, *others = columns_in(given, "a column of labels or ids")
    if others:
        raise BadValue("labels or ids come from one column", "give one name or position")
    return column
