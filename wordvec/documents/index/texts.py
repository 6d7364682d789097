"""The documents' ids, texts and metadata, read from a source; and the texts, held as bytes."""

import json
import os
import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec.base.keys import Key, PackedStrings, is_key, key_list, pack, plain_key
from wordvec.documents.index.metadata import Untyped
from wordvec.errors import BadType, BadValue
from wordvec.text.reading import ReadOptions, Source, one_column
from wordvec.text.sources.items import Items
from wordvec.text.tables.frames import is_by_id, is_frame
from wordvec.text.tables.reading import open_table
from wordvec.text.tables.selection import Selection
from wordvec.text.tables.table import Column, Rows, Table, columns_in, projection

Document = str | list[Key]

_TOKENS = b"\xff"  # which UTF-8 never holds. It marks a list of tokens, as JSON


class Batch(NamedTuple):
    """Documents on their way into an index."""

    ids: list[Key] | None  # None if nothing names them
    documents: list[Document]
    records: Sequence[Mapping[str, Any]] = ()  # none, or one for each
    embeddings: NDArray[np.float32] | None = None


@dataclass(frozen=True)
class Reading:
    """How an index reads a source."""

    options: ReadOptions
    id_column: Column | None = None
    fields: bool | list[Column] = False  # a table's columns of metadata; True for all the others

    def read(
        self, source: Source, ids: Iterable[Key] | None, metadata: Any, known: Container[Key]
    ) -> Batch:
        """`metadata` names columns in place of `fields`, or is the metadata itself. `known` are
        the index's ids."""
        options, id_column = self.options, self.id_column
        fields = self.fields if metadata is None else columns_named(metadata)
        given = (one for one in (options.column, id_column) if one is not None and one is not False)
        wanted = [column for one in given for column in columns_in(one)]
        if isinstance(source, Mapping) and is_by_id(source, wanted):
            ids, source = source.keys() if ids is None else ids, list(source.values())
        elif isinstance(source, list | tuple) and source and hasattr(source[0], "tags"):
            if ids is None and all(len(document.tags) == 1 for document in source):
                ids = [document.tags[0] for document in source]
            source = [document.words for document in source]
        elif isinstance(source, list | tuple) and not source:
            ids = () if ids is None else ids
        beside = id_column if ids is None else None
        records: Sequence[Mapping[str, Any]] = []
        if fields:
            items, source = options._items(source)  # noqa: SLF001
            rows, records = _WithFields.read_from(items, source, beside, fields)
            if rows and not records and metadata is not None:
                raise BadValue(
                    "there is no table to take the columns of metadata from",
                    "give a table, or a dict for each document",
                )
        else:
            rows = list(options.rows(source, beside))
        if beside is not None:  # a spreadsheet's empty rows
            filled = [name is not None or len(document) for document, name in rows]
            rows = [(text, _as_known(name, known)) for text, name in compress(rows, filled)]
            records = list(compress(records, filled))
        documents = [_plain(document) for document, _ in rows]
        names = [name for _, name in rows] if ids is None else key_list("ids", ids)
        is_unnamed = ids is None and id_column is None and None in names
        keys = None if is_unnamed else checked_ids(names, len(documents))
        if metadata is not None and metadata is not False and not fields:
            records = _records(metadata, keys, len(documents), options)
        return Batch(keys, documents, records)


def _as_known(id: Any, known: Container[Key]) -> Any:
    """A table's 17 is a number or a string as its other ids are, but is the same document."""
    if not (known and re.fullmatch("0|-?[1-9][0-9]{0,18}", str(id))) or id in known:
        return id
    other = int(id) if isinstance(id, str) else str(id)
    return other if other in known else id


def columns_named(metadata: Any) -> bool | list[Column]:
    """The columns that `metadata=` names, as `Reading.fields`."""
    listed = list(metadata) if isinstance(metadata, list | tuple) else [metadata]
    if isinstance(metadata, bool):
        return metadata
    return bool(listed) and all(isinstance(one, str | int) for one in listed) and listed


class _WithFields(Selection):
    """Sets a table's metadata aside, after any column of ids."""

    takes_the_rest = False

    def read(self, table: Table) -> Rows:
        if self.takes_the_rest and table.names:
            if table.records is not None:
                records = list(table.records)
                names = list(dict.fromkeys(chain.from_iterable(records)))
                rows = (list(map(record.get, names)) for record in records)
                table = Table(table.name, names, projection(rows))
            taken = table.places(self.beside)
            taken += table.places(self.text) or [self._only_text(table, taken)]
            rest = [table.key(at) for at in range(len(table.names)) if at not in taken]
            if rest and self.rows:
                raise BadValue(
                    f"{table.name} has a column {rest[0]!r}, which the tables before it lack",
                    "name the columns of metadata, or add the tables one by one",
                )
            self.beside = [*self.beside, *rest]
        return super().read(table)

    @classmethod
    def read_from(
        cls, items: Items, source: Source, id_column: Column | None, fields: bool | list[Column]
    ) -> tuple[list[tuple[Any, Any]], list[dict[str, Any]]]:
        """Each document with its id, and its metadata. Only a table has any."""
        ids = [] if id_column is None else [one_column(id_column)]
        self = cls(items._selection.text, [*ids, *([] if isinstance(fields, bool) else fields)])  # noqa: SLF001
        self.takes_the_rest, items._selection = fields is True, self  # noqa: SLF001
        rows = list(items.rows(source, None))
        if rows and ids and self.rows != len(rows):
            raise BadValue(f"there is no table to take the column {id_column!r} from", "give ids")
        if not self.tables:
            return rows, []
        if ids:
            keys = next(iter(self.columns(items._decode, True).values()))  # noqa: SLF001
            rows = [(document, key) for (document, _), key in zip(rows, keys, strict=True)]
        untyped, self._untyped = self._untyped, set()
        columns = [
            (key, _marked(column) if at in untyped else column)
            for at, (key, column) in enumerate(self.columns(items._decode, False).items())  # noqa: SLF001
        ]
        records = _by_row(dict(columns[len(ids) :])) or [{}] * len(rows)
        return rows, _one_each(records, len(rows))


def _marked(column: list[Any]) -> list[Any]:
    return [Untyped(cell) if type(cell) is str else cell for cell in column]


def _by_row(columns: Mapping[Any, Sequence[Any]]) -> list[dict[str, Any]]:
    names = list(map(str, columns))
    return [dict(zip(names, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _records(
    given: Any, ids: list[Key] | None, documents: int, options: ReadOptions
) -> list[Mapping[str, Any]]:
    """From a dict for each document, a dict of them by id, or a table."""
    if isinstance(given, Mapping) and all(isinstance(one, Mapping) for one in given.values()):
        if unknown := given.keys() - set(ids or ()):
            raise BadValue(
                f"there is metadata for {unknown.pop()!r:.60}, which is no id of these documents",
                "give the ids too, or a list with a dict for each document",
            )
        return [given.get(key, {}) for key in ids or range(documents)]
    if isinstance(given, Mapping | os.PathLike) or is_frame(given):
        with open_table(given, options.encoding, options.errors) as table:
            untyped, table.untyped = table.untyped, ()
            columns = {
                key: _marked(column) if at in untyped else column
                for at, (key, column) in enumerate(table.columns().items())
            }
            return _one_each(_by_row(columns), documents)
    listed: Iterable[Any] = given if isinstance(given, Iterable) else [given]
    records: list[Any] = [{} if one is None else one for one in listed]
    if not all(isinstance(one, Mapping) for one in records):
        raise BadType(
            f"metadata cannot be {given!r:.60}",
            "give a dict for each document, a table, or the names of columns",
        )
    return _one_each(records, documents)


def _one_each(records: list[Any], documents: int) -> list[Any]:
    if len(records) != documents:
        raise BadValue(
            f"there is metadata for {len(records):,} of {documents:,} documents",
            "give a dict, or a table's row, for each",
        )
    return records


def as_text(document: Iterable[Any]) -> str:
    return document if isinstance(document, str) else " ".join(map(str, document))


def queries(given: Any) -> list[Document]:
    def checked(query: Any) -> Any:
        if isinstance(query, bytes | Mapping) or not isinstance(query, Iterable):
            raise BadType(
                f"cannot search for {query!r:.60}",
                "give a string, or a list of queries, each a string or a list of tokens",
            )
        return query

    return [_plain(checked(query)) for query in checked(given)]


def _plain(document: Any) -> Document:
    return str(document) if isinstance(document, str) else list(map(plain_key, document))


def checked_ids(ids: list[Any], documents: int) -> list[Key]:
    if len(ids) != documents:
        raise BadValue(
            f"there are {len(ids):,} ids for {documents:,} documents", "give one id for each"
        )
    for number, given in enumerate(ids, 1):
        if not is_key(given) or given == "":
            raise BadValue(
                f"document {number:,} has the id {given!r:.60}",
                "give each document a string or an integer",
            )
    keys = list(map(plain_key, ids))
    if len(set(keys)) < len(keys):
        [(twice, count)] = Counter(keys).most_common(1)
        raise BadValue(
            f"{count:,} documents have the id {twice!r}",
            "give each an id of its own; for pandas' index, call reset_index(drop=True)",
        )
    return keys


def packed(documents: Sequence[Document]) -> PackedStrings:
    return pack(
        text.encode("utf-8", "surrogatepass")
        if isinstance(text, str)
        else _TOKENS + json.dumps(text, separators=(",", ":")).encode()
        for text in documents
    )


def unpacked(data: bytes) -> Document:
    return json.loads(data[1:]) if data[:1] == _TOKENS else data.decode("utf-8", "surrogatepass")


def joined(parts: Sequence[PackedStrings], kept: Sequence[NDArray[np.bool_]]) -> PackedStrings:
    """The documents that are kept, of all the parts. Each run of them is copied as a whole."""
    data, sizes = [], [np.zeros(1, np.int64)]
    for part, keep in zip(parts, kept, strict=True):
        runs = part.offsets[np.flatnonzero(np.diff(keep, prepend=False, append=False))]
        data += [part.data[start:stop] for start, stop in runs.reshape(-1, 2).tolist()]
        sizes.append(np.diff(part.offsets)[keep])
    return PackedStrings(np.concatenate(data), np.cumsum(np.concatenate(sizes)))
