"""BM25 and TF-IDF. The index holds counts, so that weights follow every addition and removal."""

import copy
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from wordvec._native.counts import best_documents
from wordvec.base import machine
from wordvec.base.arrays import Array
from wordvec.base.keys import Key
from wordvec.base.parallel import in_order
from wordvec.documents.index.duplicates import similar_rows
from wordvec.documents.index.postings import FILE, Postings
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
from wordvec.documents.vectorizers import matrix
from wordvec.documents.vectorizers.selection import Selection
from wordvec.documents.vectorizers.terms import Terms
from wordvec.documents.vectorizers.tfidf import Tfidf
from wordvec.documents.vectorizers.vectorizer import tally_of
from wordvec.documents.vectorizers.weights import Weighting
from wordvec.errors import BadValue
from wordvec.io import container
from wordvec.io.container import Info
from wordvec.io.storable import Entries, State, restored, state_of
from wordvec.text.options import TextOptions
from wordvec.text.terms import Rule, Text
from wordvec.text.unspaced import is_letter

QUERIES_A_TASK = 16


class QueryTerms(NamedTuple):
    counts: Counter[Key]
    letters: Sequence[Key] = ()  # the lone unspaced letters, which stand for their pairs too


class Keywords(Representation[Postings]):
    """Scores as a Tfidf with these parameters would, were it fitted on the index's documents."""

    KIND, WEIGHT = "keywords", 1
    workers: int

    def __init__(self, model: Tfidf) -> None:
        self.options = replace(TextOptions.of(model), column=None)
        self.rule = Rule.checked(
            model.tokens, model.ngram_range, model.stop_words, stemmer=model.stemmer
        )
        self.tokens = model.tokens
        self.weighting, self.workers = Weighting.of(model), machine.worker_count(model.workers)
        self.is_bm25 = self.weighting.name == "bm25"
        if self.is_bm25 and self.weighting.norm:
            raise BadValue("an index does not normalise BM25's weights", "leave norm as it is")
        self.terms = None if model.vocabulary is None else Terms.fixed(model.vocabulary, self.rule)
        self.model = Tfidf(**model.get_params() | self.options.keywords())
        self.model.set_params(vocabulary=self.terms and self.terms.names().tolist(), workers=None)
        least, most = (model.min_df, model.max_df) if self.terms is None else (1, 1.0)
        self.selection = Selection.checked(least, most, model.max_features, False, np.dtype(float))

    def __str__(self) -> str:
        return "bm25" if self.is_bm25 else "tfidf"

    def fitted(self, documents: Documents) -> Self:
        if self.terms or self.selection.max_features is None:
            return self
        model = copy.copy(self.model).set_params(workers=self.workers)
        chosen = model.fit(documents).get_feature_names_out().tolist()
        return type(self)(model.set_params(vocabulary=chosen))

    def encode(self, documents: Documents) -> Postings:
        text = Text(documents, self.rule, self.options, self.workers)
        terms, lengths = self.terms or tally_of(text, None).terms, []

        def parts() -> Iterator[matrix.Bags]:
            for bags in matrix.count(text, terms, lambda bags: bags):
                lengths.append(bags.lengths)
                yield replace(bags, values=self.weighting.term_frequencies(bags.values))

        counts = matrix.stack(parts(), text, terms, np.float32)
        return Postings.of(terms.names().tolist(), counts, np.concatenate(lengths))

    def merge(self, parts: Blocks[Postings]) -> Postings:
        return Postings.merged(parts)

    def has_token(self, held: Blocks[Postings], token: Key) -> bool:
        phrases, [term] = self.options.phrases, self.rule.stems([token])
        return (
            any(_holds(block, alive, term) for block, alive in held)
            or token in self.rule.stop_words
            or bool(phrases and isinstance(token, str) and phrases.has_counted(token))
        )

    def queries(self, documents: list[Document]) -> list[QueryTerms]:
        queries = []
        for document in documents:
            counts = self._counts(document)
            is_paired = (
                isinstance(document, str) and self.tokens == "words" and not document.isascii()
            )
            queries.append(QueryTerms(counts, [*filter(is_letter, counts)] if is_paired else ()))
        return queries

    def query_of(self, block: Postings, rows: slice, document: Document) -> list[QueryTerms]:
        return [QueryTerms(self._counts(document))]

    def _counts(self, document: Document) -> Counter[Key]:
        return Counter(self.rule.terms(self.options.split(document), isinstance(document, str)))

    def _term_frequencies(self, held: Blocks[Postings], query: QueryTerms) -> dict[Key, float]:
        """A lone letter's pairs share one more, so that a common letter outweighs nothing."""
        found: dict[Key, float] = dict(query.counts)
        if not self.is_bm25:
            counts = self.weighting.term_frequencies(np.array([*found.values()], float))
            found = dict(zip(found, counts.tolist(), strict=True))
        for letter in query.letters:
            pairs = dict.fromkeys(
                pair
                for block, alive in held
                for pair in block.pairs.get(str(letter), ())
                if _holds(block, alive, pair)
            )
            found |= {pair: found.get(pair, 0) + 1 / len(pairs) for pair in pairs}
        return found

    def search(
        self, held: Blocks[Postings], queries: list[QueryTerms], count: int
    ) -> list[Sequence[ScoredRows]]:
        if "sizes" not in held.cache:
            live = [int(np.count_nonzero(alive)) for alive in held.alive]
            words = sum(block.lengths.sum(where=alive) for block, alive in held)
            held.cache.update(live=live, mean_length=words / sum(live) or 1)
            lengths = [block.lengths for block in held.blocks]
            held.cache["sizes"] = lengths if self.is_bm25 else self._norms(held)

        def answer(start: int) -> list[Sequence[ScoredRows]]:
            some = queries[start : start + QUERIES_A_TASK]
            with container.damage_errors(FILE):
                return [self._answer(held, self._term_frequencies(held, q), count) for q in some]

        if len(queries) <= QUERIES_A_TASK:
            return answer(0)
        starts = range(0, len(queries), QUERIES_A_TASK)
        tasks = in_order(answer, starts, self.workers)
        return [found for task in tasks for found in task]

    def _answer(
        self, held: Blocks[Postings], query: dict[Key, float], count: int
    ) -> list[ScoredRows]:
        spans, frequencies = [], np.zeros(len(query), np.int64)
        for (block, alive), live in zip(held, held.cache["live"], strict=True):
            columns = block.columns(list(query))
            starts, stops = (block.offsets[columns + end] * (columns >= 0) for end in (0, 1))
            spans.append((starts, stops))
            if live == len(alive):
                frequencies += stops - starts
            else:
                for term, span in enumerate(map(slice, starts, stops)):
                    frequencies[term] += np.count_nonzero(alive[block.rows[span]])
        idf = self._idf(frequencies, sum(held.cache["live"]), self.weighting)
        counts, k1, b = np.array([*query.values()], float), self.weighting.k1, self.weighting.b
        if self.is_bm25:
            factors = most = counts * idf * (k1 + 1)
            saturation = k1 * (1 - b), k1 * b / held.cache["mean_length"]
        else:
            weights = counts * idf
            weights /= np.linalg.norm(weights) or 1
            factors, most, saturation = weights * idf, np.abs(weights), None
        order = np.argsort(-most, kind="stable")[: np.count_nonzero(most)]
        reach = np.cumsum(most[order][::-1])[::-1] * (1 + ROUNDING)
        return [
            best_documents(
                block.rows, block.counts, sizes, searched.view(np.uint8),
                starts[order], stops[order], factors[order], reach, saturation, count,
            )
            for block, searched, sizes, (starts, stops) in zip(
                held.blocks, held.searched, held.cache["sizes"], spans, strict=True
            )
        ]  # fmt: skip

    def _idf(self, frequencies: Array, documents: int, weighting: Weighting) -> Array:
        return weighting.idf(frequencies, documents) * self.selection.keeps(frequencies, documents)

    def _norms(self, held: Blocks[Postings]) -> list[Array]:
        """The length of each document's TF-IDF vector. Any change of the index changes them all."""
        if len(held.blocks) == 1 and held.blocks[0].norms is not None and held.alive[0].all():
            return [held.blocks[0].norms]
        matrices = [block.matrix() for block in held.blocks]
        own = [
            np.diff(block.offsets) if alive.all() else _column_sums(block, alive[block.rows])
            for block, alive in held
        ]
        totals = [frequencies.copy() for frequencies in own]
        for large, small in combinations(range(len(own)), 2):
            columns = held.blocks[large].columns(held.blocks[small].terms.keys)
            shared = columns >= 0
            totals[large][columns[shared]] += own[small][shared]
            totals[small][shared] += own[large][columns[shared]]
        documents = sum(int(np.count_nonzero(alive)) for alive in held.alive)
        return [
            np.sqrt(counts.power(2, np.float64) @ self._idf(total, documents, self.weighting) ** 2)
            for counts, total in zip(matrices, totals, strict=True)
        ]

    def pairs(self, block: Postings, threshold: float) -> Iterator[Pairs]:
        """BM25's scores have no scale, so both weightings compare documents by TF-IDF cosine."""
        weights, frequencies = block.matrix().astype(np.float64), np.diff(block.offsets)
        weighting = Weighting() if self.is_bm25 else self.weighting
        weights.data *= np.repeat(
            self._idf(frequencies, len(block.lengths), weighting), frequencies
        )
        return similar_rows(weights, threshold)

    def state(self) -> State:
        return state_of(self.model)

    @classmethod
    def restore(cls, info: Info, arrays: Entries, workers: int | None) -> Self:
        return cls(restored(Tfidf, info, arrays).set_params(workers=workers))

    def block_arrays(self, block: Postings) -> Arrays:
        if self.is_bm25:
            return block.arrays()
        [norms] = self._norms(Blocks([block], [np.ones(len(block.lengths), bool)]))
        return block.arrays() | {"norms": norms}

    def block_from(self, arrays: Arrays, documents: int) -> Postings:
        return Postings.from_arrays(arrays, documents)


def _column_sums(block: Postings, values: Array) -> Array:
    return np.diff(np.append(0, np.cumsum(values))[block.offsets])


def _holds(block: Postings, alive: Array, term: Key) -> bool:
    """Whether a document that was not removed has the term."""
    if (column := block.terms.row(term)) is None:
        return False
    rows = block.rows[block.offsets[column] : block.offsets[column + 1]]
    return bool(alive[rows[:1]].any() or alive[rows].any())
