"""A vector for each document, compared by cosine. A subclass only says how to get the vectors."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any, Self

import numpy as np

from wordvec.base import cosine
from wordvec.base.arrays import Array, Mask
from wordvec.base.locks import cached_property
from wordvec.base.rows import Matrix
from wordvec.documents.index.postings import FILE, check_array
from wordvec.documents.index.representation import (
    ROUNDING,
    Arrays,
    Blocks,
    Documents,
    Pairs,
    Representation,
    ScoredRows,
)
from wordvec.documents.index.texts import Document
from wordvec.io import container
from wordvec.io.storable import Entries, json_entry
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.queries.index import VectorIndex
from wordvec.vectors.search import neighbours
from wordvec.vectors.search.cells import Subset

TILE = 2048  # rows on each side of one matrix product
FEW_QUERIES = 4  # up to so many, each reads the vectors in place; more share tiles copied from them
QUERIES_AT_ONCE = 512
LEAST_TO_INDEX = 2000  # documents; fewer are searched as fast without one
_PREFIX = "graph."  # of the index's arrays


@dataclass(eq=False)
class UnitVectors:
    vectors: Matrix  # of length 1
    filled: Mask  # False for a row of zeros, which is near to nothing
    index: VectorIndex | None = None  # for approximate search
    stored: Entries | None = None  # an index of the first rows, or of all, that is not opened yet

    @classmethod
    def of(cls, units: Matrix) -> Self:
        return cls(units, _filled(units))

    @cached_property
    def _unfilled(self) -> Array:
        return np.flatnonzero(~self.filled)

    def subset(self, mask: Mask) -> Subset:
        """The rows of the mask that can be found."""
        return Subset(mask & self.filled if mask[self._unfilled].any() else mask)

    def nearest(self, queries: Matrix, count: int, among: Subset) -> Iterator[ScoredRows]:
        if self.index:
            yield from zip(*self.index._nearest_among(queries, count, among), strict=True)  # noqa: SLF001
        elif len(queries) <= FEW_QUERIES:
            rows = None if among.is_all else among.rows
            for query in queries:
                best = neighbours.best(scores := cosine.cosines(self.vectors, query, rows), count)
                yield best if rows is None else rows[best], scores[best]
        else:
            for start in range(0, len(queries), QUERIES_AT_ONCE):
                some = queries[start : start + QUERIES_AT_ONCE]
                found = neighbours.nearest(self.vectors, some, count, among.rows)
                yield from zip(*found, strict=True)


class VectorRepresentation(Representation[UnitVectors]):
    indexer: dict[str, Any] | None = None  # the keywords of build_index, for approximate search
    size: int | None = None  # of its vectors, if that is known without any

    @abstractmethod
    def vectors(self, documents: Documents) -> Array:
        """A row for each document, of any length; zeros for one that has no meaning here."""

    def encode(self, documents: Documents) -> UnitVectors:
        return UnitVectors.of(_units(self.vectors(documents)))

    def whole(
        self, block: UnitVectors, firsts: Array, documents: Callable[[], Documents]
    ) -> UnitVectors:
        return UnitVectors.of(_units(np.add.reduceat(block.vectors, firsts[:-1])))

    def merge(self, parts: Blocks[UnitVectors]) -> UnitVectors:
        units = np.concatenate([block.vectors[alive] for block, alive in parts])
        first, alive = parts.blocks[0], parts.alive[0]
        if first.stored and not alive.all():
            self.prepare(first)
        stored = _index_arrays(first, alive)
        return UnitVectors(units, _filled(units), stored=stored)

    def prepare(self, block: UnitVectors) -> None:
        if self.indexer is None or block.index or len(block.vectors) < LEAST_TO_INDEX:
            return
        wv = KeyedVectors.from_arrays(range(len(block.vectors)), block.vectors)
        if stored := block.stored:
            with container.damage_errors(FILE):
                index = VectorIndex.restore(wv, json_entry(stored["info"]), stored, FILE)
            index.update(workers=self.indexer.get("workers"))
        else:
            index = wv.build_index(**self.indexer)
        block.index, block.stored = index, None

    def queries(self, documents: Documents) -> Matrix:
        return _units(self.vectors(documents))

    def query_of(self, block: UnitVectors, rows: slice, document: Document) -> Matrix:
        own = block.vectors[rows]
        return own if len(own) == 1 else _units(own.sum(axis=0, keepdims=True))

    def search(
        self, held: Blocks[UnitVectors], queries: Matrix, count: int
    ) -> list[Sequence[ScoredRows]]:
        if "subsets" not in held.filter_cache:
            pairs = zip(held.blocks, held.searched, strict=True)
            held.filter_cache["subsets"] = [block.subset(mask) for block, mask in pairs]
        filled, by_block = _filled(queries), []
        for block, among in zip(held.blocks, held.filter_cache["subsets"], strict=True):
            self.prepare(block)
            by_block.append(block.nearest(queries[filled], count, among))
        found, nothing = zip(*by_block, strict=True), (np.empty(0, np.intp), np.empty(0))
        return [next(found) if asked else [nothing] * len(by_block) for asked in filled]

    def pairs(self, block: UnitVectors, threshold: float) -> Iterator[Pairs]:
        rows = np.flatnonzero(block.filled)
        tiles = [rows[start : start + TILE] for start in range(0, len(rows), TILE)]
        for early, late in combinations_with_replacement(tiles, 2):
            scores = block.vectors[early] @ block.vectors[late].T
            first, second = np.nonzero(scores >= threshold - ROUNDING)
            ordered = early[first] < late[second]
            first, second = first[ordered], second[ordered]
            yield early[first], late[second], scores[first, second]

    def block_arrays(self, block: UnitVectors) -> Arrays:
        self.prepare(block)
        index = container.nested(_PREFIX, _index_arrays(block) or {})
        return {"vectors": block.vectors, "filled": block.filled, **index}

    def block_from(self, arrays: Arrays, documents: int) -> UnitVectors:
        vectors = arrays["vectors"]
        check_array(vectors, np.float32, documents, vectors.shape[1])
        filled = check_array(arrays["filled"], np.bool_, documents)
        return UnitVectors(vectors, filled, stored=container.inside(_PREFIX, arrays))


def _units(vectors: Array) -> Matrix:
    rows = vectors.astype(np.float32, copy=False)
    cosine.divide_by_norms(rows, cosine.row_norms(rows))
    return rows


def _filled(rows: Matrix) -> Mask:
    return np.asarray(rows.any(axis=1))


def _index_arrays(block: UnitVectors, alive: Mask | None = None) -> Entries | None:
    """The block's index as it is stored, less the rows that are not `alive`."""
    if block.index is None:
        return block.stored if alive is None or alive.all() else None
    info, arrays = block.index.stored(alive)
    return {**arrays, "info": info}
