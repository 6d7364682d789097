"""What fitting learns: the terms, and how common each is."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordvec._native.counts import Survey
from wordvec.base import machine
from wordvec.base.keys import pack_keys, unpack_keys
from wordvec.counts import matrix
from wordvec.counts.terms import NO_WORD, Terms, gram_order
from wordvec.counts.text import BATCH_IDS, Rule, Text, sort_keys
from wordvec.errors import BadValue, TooLarge
from wordvec.io import container

MAX_TERMS = 2_000_000_000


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
        rule, words = text.rule, text.keys
        if rule.longest > 1 and (spaced := next((w for w in words if " " in str(w)), None)):
            raise BadValue(
                f"the token {spaced!r} holds a space, so it could not be told from an n-gram; "
                "join its parts with '_', or use ngram_range=(1, 1)"
            )
        grams, occurrences, frequencies = _survey(text)
        order = gram_order(grams, len(words))
        terms = Terms(words, grams[order])
        return cls(rule, terms, occurrences[order], frequencies[order], len(text), text.length)

    @classmethod
    def of_terms(cls, text: Text, terms: Terms) -> Self:
        occurrences, frequencies = np.zeros((2, len(terms)), np.int64)
        for bags in matrix.count(text, terms, lambda bags: bags):
            np.add.at(occurrences, bags.columns, bags.values)
            np.add.at(frequencies, bags.columns, 1)
        return cls(text.rule, terms, occurrences, frequencies, len(text), text.length)

    def plus(self, other: "Tally") -> Self:
        """The tally of both texts. Both have the same terms, or both are in sorted order."""
        both = replace(
            self, documents=self.documents + other.documents, length=self.length + other.length
        )
        if other.terms is self.terms:
            occurrences = self.occurrences + other.occurrences
            frequencies = self.frequencies + other.frequencies
            return replace(both, occurrences=occurrences, frequencies=frequencies)
        words = sort_keys(dict.fromkeys(self.terms.words + other.terms.words))
        numbers = {word: number for number, word in enumerate(words)}
        grams = np.concatenate(
            [
                terms.renumbered(np.array([numbers[word] for word in terms.words]))
                for terms in (self.terms, other.terms)
            ]
        )
        order = gram_order(grams, len(words))
        grams = grams[order]
        firsts = np.flatnonzero(np.diff(grams, axis=0, prepend=np.int32(NO_WORD)).any(axis=1))

        def added(*counts: NDArray[np.int64]) -> NDArray[np.int64]:
            return np.add.reduceat(np.concatenate(counts)[order], firsts)

        return replace(
            both,
            terms=Terms(words, grams[firsts]),
            occurrences=added(self.occurrences, other.occurrences),
            frequencies=added(self.frequencies, other.frequencies),
        )

    def take(self, columns: NDArray[np.intp]) -> Self:
        return replace(
            self,
            terms=self.terms.take(columns),
            occurrences=self.occurrences[columns],
            frequencies=self.frequencies[columns],
        )

    def packed(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """The info and the arrays of a native file."""
        info = {
            "tokens": self.rule.tokens,
            "ngram_range": [self.rule.shortest, self.rule.longest],
            "stop_words": sort_keys(self.rule.stop_words),
            "documents": self.documents,
            "length": self.length,
        }
        word_bytes, word_offsets = pack_keys(self.terms.words)
        return info, {
            "word_bytes": word_bytes,
            "word_offsets": word_offsets,
            "terms": self.terms.grams,
            "term_occurrences": self.occurrences,
            "term_documents": self.frequencies,
        }

    @classmethod
    def unpacked(cls, stored: container.Stored) -> Self:
        """The inverse of `packed`, for use inside container.damage_errors."""
        info, arrays = stored.info["tally"], stored.arrays
        rule = Rule.checked(info["tokens"], info["ngram_range"], info["stop_words"])
        words = unpack_keys(arrays["word_bytes"], arrays["word_offsets"])
        grams = arrays["terms"].astype(np.int32)
        occurrences = arrays["term_occurrences"].astype(np.int64)
        frequencies = arrays["term_documents"].astype(np.int64)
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
