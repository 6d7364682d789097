"""What fitting learns: the terms, and how common each is."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wordvec._native.counts import Survey
from wordvec.base import machine
from wordvec.base.arrays import Arrays
from wordvec.base.keys import PackedStrings, pack_keys, unpack_keys
from wordvec.documents.vectorizers import matrix
from wordvec.documents.vectorizers.terms import NO_WORD, Terms, gram_order
from wordvec.errors import TooLarge
from wordvec.io.container import Info
from wordvec.io.storable import Entries, State
from wordvec.text.phrases import FrozenPhrases
from wordvec.text.terms import BATCH_IDS, Rule, Text, sort_keys
from wordvec.text.tokens import restored_name, stored_name

MAX_TERMS = 2_000_000_000
ARRAYS = "terms", "term_occurrences", "term_documents"


@dataclass(frozen=True, eq=False)
class Tally:
    rule: Rule
    terms: Terms
    occurrences: NDArray[np.int64]  # by term
    frequencies: NDArray[np.int64]  # by term: the documents that hold it
    documents: int
    length: int  # words in all documents, stop words aside

    @classmethod
    def of_all_terms(cls, text: Text) -> Self:
        """Every term of the text, in sorted order."""
        grams, occurrences, frequencies = _survey(text)
        order = gram_order(grams, len(text.keys))
        terms = Terms(text.keys, grams[order])
        return cls(text.rule, terms, occurrences[order], frequencies[order], len(text), text.length)

    @classmethod
    def of_terms(cls, text: Text, terms: Terms) -> Self:
        occurrences, frequencies = np.zeros((2, len(terms)), np.int64)
        for bags in matrix.count(text, terms, lambda bags: bags):
            np.add.at(occurrences, bags.columns, bags.values)
            np.add.at(frequencies, bags.columns, 1)
        return cls(text.rule, terms, occurrences, frequencies, len(text), text.length)

    def counts_of(self, terms: Terms) -> "Tally":
        """The same documents' counts of other terms."""
        if terms is self.terms:
            return self
        columns = self.terms.find(terms)
        counts, known = np.zeros((2, len(terms)), np.int64), columns >= 0
        counts[:, known] = self.occurrences[columns[known]], self.frequencies[columns[known]]
        return Tally(self.rule, terms, counts[0], counts[1], self.documents, self.length)

    def plus(self, other: "Tally") -> "Tally":
        """The tally of both texts: in the same terms if they share them, or else sorted."""
        terms, places = self.terms.union(other.terms)
        occurrences, frequencies = np.zeros((2, len(terms)), np.int64)
        for tally, columns in zip((self, other), places, strict=True):
            occurrences[columns] += tally.occurrences
            frequencies[columns] += tally.frequencies
        documents, length = self.documents + other.documents, self.length + other.length
        return Tally(self.rule, terms, occurrences, frequencies, documents, length)

    def take(self, columns: NDArray[np.intp]) -> "Tally":
        counts = self.occurrences[columns], self.frequencies[columns]
        return Tally(self.rule, self.terms.take(columns), *counts, self.documents, self.length)

    def state(self) -> State:
        """All but the phrases, as a part of an estimator's state."""
        info = {
            "tokens": stored_name(self.rule.tokens),
            "ngram_range": [self.rule.shortest, self.rule.longest],
            "stop_words": sort_keys(self.rule.stop_words),
            "stemmer": self.rule.stemmer,
            "documents": self.documents,
            "length": self.length,
        }
        return {"tally": info}, self.arrays()

    def arrays(self) -> Arrays:
        arrays = self.terms.grams, self.occurrences, self.frequencies
        return pack_keys(self.terms.words).arrays("word") | dict(zip(ARRAYS, arrays, strict=True))

    @classmethod
    def restore(cls, info: Info, stored: Entries, phrases: FrozenPhrases | None) -> Self:
        """The inverse of `state`."""
        info, arrays = info["tally"], [stored[name] for name in ARRAYS]
        tokens, stemmer = restored_name(info["tokens"]), info.get("stemmer")
        rule = Rule.checked(tokens, info["ngram_range"], info["stop_words"], phrases, stemmer)
        words = unpack_keys(*PackedStrings.from_arrays(stored, "word"))
        grams = arrays[0].astype(np.int32)
        occurrences, frequencies = (array.astype(np.int64) for array in arrays[1:])
        documents, length = int(info["documents"]), int(info["length"])
        if not (
            grams.shape == (len(occurrences), rule.longest)
            and occurrences.shape == frequencies.shape == (len(grams),)
            and ((grams >= NO_WORD) & (grams < len(words))).all()
            and (grams[:, 0] != NO_WORD).all()
            and ((frequencies >= 0) & (frequencies <= documents)).all()
            and len(set(words)) == len(words)
        ):
            raise ValueError("its terms and counts disagree")
        return cls(rule, Terms(words, grams), occurrences, frequencies, documents, length)


def _survey(text: Text) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int64]]:
    rule, lookup = text.rule, text.lookup()
    term_bytes = 80 + 8 * rule.longest  # its record and slots, then its place in the results
    most = min(MAX_TERMS, machine.usable_memory() // term_bytes)
    survey = Survey(rule.shortest, rule.longest, min(text.workers, len(text.ids) // BATCH_IDS))
    try:
        for ids, _ in text.batches(scale=32):
            survey.add(ids, lookup, most)
    except OverflowError:
        raise TooLarge(
            f"the text has over {most:,} distinct terms, more than this machine can count; "
            "lower ngram_range, or give a vocabulary"
        ) from None
    return survey.take()
