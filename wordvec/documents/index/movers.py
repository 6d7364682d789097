"""Word mover's distance d, as the score 1 / (1 + d)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from wordvec.base import cosine, extras
from wordvec.base.arrays import Array
from wordvec.base.keys import Key
from wordvec.base.locks import cached_property
from wordvec.documents.index.models import OverWordVectors
from wordvec.documents.index.postings import Postings
from wordvec.documents.index.representation import (
    ROUNDING,
    Arrays,
    Blocks,
    Documents,
    Pairs,
    ScoredRows,
)
from wordvec.documents.index.texts import Document
from wordvec.documents.vectorizers import matrix
from wordvec.documents.vectorizers.documents import DocumentVectors
from wordvec.documents.vectorizers.words import DocumentWords
from wordvec.io.container import Info
from wordvec.io.storable import Entries, restored
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.lookup import vectors_of
from wordvec.vectors.wmd.collection import Collection, Query


@dataclass(eq=False)
class WordCounts:
    postings: Postings  # of the keys of the words that have vectors
    vectors: KeyedVectors

    @cached_property
    def collection(self) -> Collection:
        found, table = vectors_of(self.vectors, self.postings.terms.keys)
        units = np.zeros((len(found), table.shape[1]), np.float32)
        units[found] = cosine.unit(table)
        return Collection(units, self.postings.matrix().tocsr())


class WordMovers(OverWordVectors[WordCounts]):
    """Finds words and their vectors as a DocumentVectors does."""

    KIND = "wmd"

    model: DocumentVectors

    def _counts(self, documents: Documents) -> tuple[DocumentWords, matrix.Csr]:
        words = self.model.read(documents)
        words.warn_of_coverage()
        return words, matrix.stack(words.count(lambda bags: bags), words.text, words.terms, "f4")

    def fitted(self, documents: Documents) -> Self:
        extras.require("ot", "wmd")  # rather than at the first search
        return self

    def encode(self, documents: Documents) -> WordCounts:
        words, counts = self._counts(documents)
        postings = Postings.of(words.terms.words, counts, np.ravel(counts.sum(axis=1)))
        return WordCounts(postings, self.wv)

    def merge(self, parts: Blocks[WordCounts]) -> WordCounts:
        postings = Blocks([part.postings for part in parts.blocks], parts.alive)
        return WordCounts(Postings.merged(postings), self.wv)

    def queries(self, documents: list[Document]) -> list[tuple[list[Key], Array, Array]]:
        words, counts = self._counts(documents)
        keys, units = words.terms.words, cosine.unit(words.vectors)
        return [([keys[at] for at in row.indices], units[row.indices], row.data) for row in counts]

    def search(
        self, held: Blocks[WordCounts], queries: Any, count: int
    ) -> list[Sequence[ScoredRows]]:
        def scan(bags: WordCounts, alive: Array, keys: list[Key], *weighted: Array) -> ScoredRows:
            query = Query(weighted[0], weighted[1], bags.postings.columns(keys))
            rows, distances = bags.collection.nearest(query, count, alive)
            return rows, 1 / (1 + distances)

        blocks = list(zip(held.blocks, held.searched, strict=True))
        return [[scan(*block, *query) for block in blocks] for query in queries]

    def pairs(self, block: WordCounts, threshold: float) -> Iterator[Pairs]:
        collection, rows = block.collection, np.arange(len(block.postings.lengths))
        radius = 1 / threshold - 1 + ROUNDING
        for row in rows.tolist():
            query = collection.query(row)
            later, distances = collection.nearest(query, len(rows), rows > row, radius)
            yield np.full(len(later), row), later, 1 / (1 + distances)

    @classmethod
    def restore(cls, info: Info, arrays: Entries, workers: int | None) -> Self:
        return cls(restored(DocumentVectors, info, arrays).set_params(workers=workers))

    def block_arrays(self, block: WordCounts) -> Arrays:
        return block.postings.arrays()

    def block_from(self, arrays: Arrays, documents: int) -> WordCounts:
        return WordCounts(Postings.from_arrays(arrays, documents), self.wv)
