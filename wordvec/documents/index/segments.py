"""An index at one moment: segments that never change, each far smaller than the one before.

Adding documents makes a segment, and merges it with those of about its size, so a document is
copied a logarithmic number of times. Removing one clears its flag. Either gives a new Snapshot,
so a reader, or a call that fails, always has a whole one.
"""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress
from typing import Any, NamedTuple, Self

import numpy as np

from wordvec.base.arrays import Array, Mask
from wordvec.base.keys import Key, PackedStrings
from wordvec.base.locks import cached_property
from wordvec.documents.index import embeddings, filters
from wordvec.documents.index.batch import firsts_of, represented
from wordvec.documents.index.metadata import Field, Record, fields_of
from wordvec.documents.index.postings import FILE
from wordvec.documents.index.representation import Blocks, Representation
from wordvec.documents.index.texts import Batch, Document, joined, packed, unpacked
from wordvec.documents.index.vectors import UnitVectors
from wordvec.errors import BadValue, UnknownKey
from wordvec.io import container
from wordvec.vectors.vocabulary import Vocabulary

MAX_DOCUMENTS = 2**31 - 1
GROWTH = 4  # how many times larger than the next a segment stays
KEPT_FILTERS = 8  # whose masks a snapshot remembers


class Segment(NamedTuple):
    ids: Vocabulary
    texts: PackedStrings
    fields: dict[str, Field]  # the metadata
    blocks: tuple[Any, ...]  # one for each representation
    firsts: tuple[Array | None, ...]  # by block: each document's first row, if any has several
    alive: Mask
    size: int  # how many are alive

    def text(self, row: int) -> Document:
        with container.damage_errors(FILE):
            return unpacked(self.texts.at(row))

    def documents(self) -> list[Document]:
        return [self.text(row) for row in range(len(self.alive))]

    def record(self, row: int) -> Record:
        with container.damage_errors(FILE):
            codes = ((name, field, field.codes.item(row)) for name, field in self.fields.items())
            return {name: field.value(code) for name, field, code in codes if code}

    def rows(self, place: int, row: int) -> slice:
        """A document's rows in one block."""
        firsts = self.firsts[place]
        return slice(row, row + 1) if firsts is None else slice(firsts[row], firsts[row + 1])

    def by_row(self, place: int, mask: Mask) -> Mask:
        """A mask of the documents as one of a block's rows."""
        firsts = self.firsts[place]
        return mask if firsts is None else np.repeat(mask, np.diff(firsts))


@dataclass(frozen=True)
class Snapshot:
    representations: tuple[Representation[Any], ...]
    segments: tuple[Segment, ...] = ()  # none is empty
    next_id: int = 0  # above every integer id that there has been
    has_text: bool = False  # whether any document came as a string
    has_tokens: bool = False  # or as a list of tokens
    versions: tuple[Hashable, ...] = ()  # of the representations, when they made the blocks
    fields: tuple[str, ...] = ()  # of metadata, that any document has had

    def __len__(self) -> int:
        return sum(segment.size for segment in self.segments)

    @cached_property
    def held(self) -> list[Blocks[Any]]:
        """Each representation's blocks."""
        return [_blocks(self.segments, place) for place in range(len(self.representations))]

    @cached_property
    def _filtered(self) -> dict[Hashable, list[Blocks[Any]]]:
        return {}

    def filtered(self, where: filters.Where | None) -> list[Blocks[Any]]:
        """As `held`, where only the documents that the filter keeps are to be searched."""
        if where is None:
            return self.held
        with container.damage_errors(FILE):
            parts = [segment.fields for segment in self.segments]
            if not (clauses := filters.clauses_of(where, self.fields, parts)):
                return self.held
            if found := self._filtered.get(clauses):
                return found
            masks = [(s, filters.kept(clauses, s.fields, len(s.alive))) for s in self.segments]
        for segment, mask in masks:
            if segment.size < len(mask):
                mask &= segment.alive
        if len(self._filtered) >= KEPT_FILTERS:
            self._filtered.clear()
        found = self._filtered[clauses] = [
            replace(held, allowed=[segment.by_row(place, mask) for segment, mask in masks])
            for place, held in enumerate(self.held)
        ]
        return found

    def vector_size(self, place: int) -> int | None:
        """Of a representation that has vectors, unless any size will still do."""
        if self.segments:
            return self.segments[0].blocks[place].vectors.shape[1]
        return getattr(self.representations[place], "size", None)

    @cached_property
    def starts(self) -> list[int]:
        """Each segment's first position, where positions count the rows of all segments."""
        return [0, *accumulate(len(segment.alive) for segment in self.segments)][:-1]

    def at(self, position: int) -> tuple[Segment, int]:
        number = bisect_right(self.starts, position) - 1
        return self.segments[number], position - self.starts[number]

    def ids(self) -> Iterator[Key]:
        return _ids(self.segments)

    def find(self, key: Any) -> tuple[int, int] | None:
        """The segment and row of an id."""
        for number, segment in enumerate(self.segments):
            if (row := segment.ids.row(key)) is not None and segment.alive[row]:
                return number, row
        return None

    def require(self, key: Any) -> tuple[int, int]:
        if found := self.find(key):
            return found
        known = [segment.ids[int(segment.alive.argmax())] for segment in self.segments[:1]]
        cure = f"give one such as {known[0]!r}" if known else "add documents first"
        raise UnknownKey(f"no document has the id {key!r:.100}", cure)

    def plus(self, batch: Batch, *, replacing: bool = False) -> Self:
        """The batch must have ids. If `replacing`, documents that have those give way."""
        ids, documents = batch.ids, batch.documents
        if not ids:
            return self
        taken = [key for key in ids if self.find(key)] if self.segments else []
        if taken and not replacing:
            raise BadValue(
                f"the index already has a document with the id {taken[0]!r}",
                "give another id, or call upsert to replace that document",
            )
        if len(self) + len(ids) - len(taken) > MAX_DOCUMENTS:
            raise BadValue(f"an index holds at most {MAX_DOCUMENTS:,} documents", "use several")
        fields, ready = fields_of(batch.records, self.fields, [s.fields for s in self.segments]), {}
        if batch.embeddings is not None:
            place = embeddings.receiver(self.representations, of_queries=False)
            embeddings.check_size("embeddings", batch.embeddings, self.vector_size(place))
            ready[place] = UnitVectors.of(batch.embeddings)
        fitted, versions, blocks, firsts = represented(documents, self.representations, ready)
        texts = sum(isinstance(document, str) for document in documents)
        self = replace(
            self.minus(taken),
            representations=fitted,
            has_text=self.has_text or texts > 0,
            has_tokens=self.has_tokens or texts < len(documents),
            versions=self.versions if self.segments else versions,
            fields=tuple(dict.fromkeys([*self.fields, *fields])),
        )
        kept, all_alive = list(self.segments), (np.ones(len(ids), bool), len(ids))
        merging = [Segment(Vocabulary(ids), packed(documents), fields, blocks, firsts, *all_alive)]
        while kept and kept[-1].size <= GROWTH * sum(segment.size for segment in merging):
            merging.insert(0, kept.pop())
        next_id = max([self.next_id, *(key + 1 for key in ids if isinstance(key, int))])
        return replace(
            self, segments=(*kept, self._prepared(self._merged(merging))), next_id=next_id
        )

    def minus(self, ids: Iterable[Any]) -> Self:
        removed: dict[int, set[int]] = {}
        for number, row in map(self.require, ids):
            removed.setdefault(number, set()).add(row)
        segments = list(self.segments)
        for number, rows in removed.items():
            alive, size = segments[number].alive.copy(), segments[number].size - len(rows)
            alive[list(rows)] = False
            segments[number] = segments[number]._replace(alive=alive, size=size)
            if 0 < size < len(alive) // 2:
                segments[number] = self._prepared(self._merged([segments[number]]))
        return replace(self, segments=tuple(segment for segment in segments if segment.size))

    @property
    def is_stale(self) -> bool:
        """Whether word vectors have changed since the documents were represented by them."""
        return bool(self.segments) and self.versions != versions_of(self.representations)

    def refreshed(self) -> Self:
        """The same documents, represented anew if they are stale."""
        if not self.is_stale:
            return self
        [whole] = self.compacted().segments
        now = versions_of(self.representations)
        ready = {at: block for at, block in enumerate(whole.blocks) if now[at] == self.versions[at]}
        _, versions, blocks, _ = represented(whole.documents(), self.representations, ready)
        segment = self._prepared(whole._replace(blocks=blocks))
        return replace(self, segments=(segment,), versions=versions)

    def compacted(self) -> Self:
        """The same documents in at most one segment, with nothing left of those removed."""
        if not self.segments or (whole := self._merged(self.segments)) is self.segments[0]:
            return self
        return replace(self, segments=(whole,))

    def _prepared(self, segment: Segment) -> Segment:
        for representation, block in zip(self.representations, segment.blocks, strict=True):
            representation.prepare(block)
        return segment

    def _merged(self, segments: Sequence[Segment]) -> Segment:
        if len(segments) == 1 and segments[0].size == len(segments[0].alive):
            return segments[0]
        ids = list(_ids(segments))
        texts = joined([s.texts for s in segments], [s.alive for s in segments])
        with container.damage_errors(FILE):
            fields = {
                name: Field.merged((s.fields.get(name), s.alive) for s in segments)
                for name in self.fields
                if any(name in s.fields for s in segments)
            }
        blocks = tuple(r.merge(_blocks(segments, at)) for at, r in enumerate(self.representations))
        firsts = tuple(_firsts(segments, at) for at in range(len(blocks)))
        everyone = np.ones(len(ids), bool)
        return Segment(Vocabulary(ids), texts, fields, blocks, firsts, everyone, len(ids))


def versions_of(representations: Iterable[Representation[Any]]) -> tuple[Hashable, ...]:
    return tuple(one.version() for one in representations)


def _ids(segments: Sequence[Segment]) -> Iterator[Key]:
    return (key for segment in segments for key in compress(segment.ids.keys, segment.alive))


def _blocks(segments: Sequence[Segment], place: int) -> Blocks[Any]:
    alive = [segment.by_row(place, segment.alive) for segment in segments]
    return Blocks([segment.blocks[place] for segment in segments], alive)


def _firsts(segments: Sequence[Segment], place: int) -> Array | None:
    """Those of the block that is merged from these segments'."""
    counts = [
        np.ones(s.size, np.int64) if (own := s.firsts[place]) is None else np.diff(own)[s.alive]
        for s in segments
    ]
    return firsts_of(np.concatenate(counts))
