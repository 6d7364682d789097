"""Documents as word ids, and the rule that makes terms of them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordvec._native.counts import MAX_NGRAM, sort_words
from wordvec.base import checks, extras, machine
from wordvec.base.keys import Key, plain_key
from wordvec.base.locks import cached_property
from wordvec.errors import BadType, BadValue, warn
from wordvec.text.corpus.composing import lower_case, lowered, without_words
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.options import TextOptions
from wordvec.text.phrases import FrozenPhrases
from wordvec.text.reading import Source
from wordvec.text.stems import checked_stemmer, stemmed, stems
from wordvec.text.tables.frames import is_matrix
from wordvec.text.tokens import Tokens, tokenizer

STOP_WORD = -1
BATCH_IDS = 1 << 17  # small enough for a batch's counts to stay in the cache
BATCH_DOCUMENTS = 1 << 13


def sort_keys(keys: Iterable[Key]) -> list[Key]:
    """Integers by value, then strings by code point."""
    keys = list(keys)
    texts = sorted(key for key in keys if isinstance(key, str))
    return [*sorted(key for key in keys if not isinstance(key, str)), *texts]


@dataclass(frozen=True)
class Rule:
    """What makes terms of a text. A fitted model keeps the rule that it was fitted with."""

    tokens: Tokens
    shortest: int
    longest: int
    stop_words: frozenset[Key]
    phrases: FrozenPhrases | None = None
    stemmer: str | None = None

    @classmethod
    def checked(
        cls,
        tokens: Tokens,
        ngram_range: Any,
        stop_words: Any,
        phrases: FrozenPhrases | None = None,
        stemmer: str | None = None,
    ) -> Self:
        tokenizer(tokens)
        if not isinstance(ngram_range, tuple | list) or len(ngram_range) != 2:
            raise BadType(f"ngram_range must be a pair such as (1, 2), not {ngram_range!r}")
        shortest = checks.integer("the start of ngram_range", ngram_range[0], 1, MAX_NGRAM)
        longest = checks.integer("the end of ngram_range", ngram_range[1], shortest, MAX_NGRAM)
        stopped = map(str if longest > 1 else plain_key, _stop_words(stop_words))
        return cls(tokens, shortest, longest, frozenset(stopped), phrases, checked_stemmer(stemmer))

    @cached_property
    def _stop_words_in_text(self) -> frozenset[Key]:
        """With those that "words" makes of "The" or "don't". Other rules take the list as it is."""
        if self.tokens != "words":
            return self.stop_words
        text = " ".join(word for word in self.stop_words if isinstance(word, str))
        return self.stop_words.union(tokenizer(self.tokens)(text))

    def stopped(self, from_text: bool) -> frozenset[Key]:
        """The words to leave out of text that `tokens` has split, or else out of given tokens."""
        return self._stop_words_in_text if from_text else self.stop_words

    def split(self, document: Any) -> list[Any]:
        """The tokens of one document: a string, or tokens already."""
        if isinstance(document, str):
            return tokenizer(self.tokens)(document)
        if isinstance(document, Iterable) and not (type(document) is bytes or is_matrix(document)):
            return list(document)
        kind = type(document).__name__
        raise BadType(f"a document must be a string or a list of tokens, not {kind}")

    def stems(self, words: list[Any]) -> list[Any]:
        """The words as terms spell them."""
        return stems(self.stemmer, words) if self.stemmer else words

    def terms(self, tokens: list[Any], from_text: bool) -> list[Key]:
        """The terms of one short document, as `Terms.names` would spell them."""
        words = map(str if self.longest > 1 else plain_key, tokens)
        stopped = self.stopped(from_text)
        kept = self.stems([word for word in words if word not in stopped])
        if self.longest == 1:
            return kept
        sizes = range(self.shortest, self.longest + 1)
        return [" ".join(kept[at : at + n]) for n in sizes for at in range(len(kept) - n + 1)]


def _stop_words(given: Any) -> Iterable[Any]:
    if given is None:
        return ()
    if isinstance(given, str) and given == "english":
        return extras.require("sklearn.feature_extraction.text", "sklearn").ENGLISH_STOP_WORDS
    if isinstance(given, str | bytes | Iterator) or not isinstance(given, Iterable):
        raise BadType(f"stop_words must be 'english' or a list of words, not {given!r}")
    return given


def _check_is_text(source: Any) -> None:
    """Answer the slips that scikit-learn's habits lead to."""
    if is_matrix(source):
        raise BadType("the documents are a matrix of numbers; give their text")
    is_column = isinstance(source, np.ndarray) and source.shape[1:] == (1,)
    if is_column and any(" " in str(cell) for cell in source[:1000, 0]):
        raise BadValue(
            "each row of a 2-D array is a list of tokens, so each text would be one token",
            "give a 1-D array, or in a ColumnTransformer the column without a list around it",
        )


def in_lower_case(corpus: Corpus, workers: int | None) -> Corpus:
    """Text that was read with `keep_case`, as it would have been read without."""
    if not corpus.kept_case:
        return corpus
    result = Corpus.of(lowered(corpus.encoded, machine.worker_count(workers)))
    result.from_text = corpus.from_text
    return result


def _sorted_words(corpus: Corpus, as_text: bool) -> tuple[list[Key], NDArray[np.int32]]:
    """The words, and each id's place among them. An n-gram's name is text, so its words must be."""
    order = sort_words(*corpus.encoded.words)
    keys = corpus.encoded.decode(corpus.encoded.words.take(order))
    places = np.empty(len(keys), np.int32)
    places[order] = np.arange(len(keys))
    if corpus.kept_case:
        keys = [lower_case(key) if isinstance(key, str) else key for key in keys]
    has_integers = keys and not isinstance(keys[-1], str)  # their bytes sort last
    if corpus.encoded.raw or corpus.kept_case or has_integers:
        given = list(map(str, keys)) if as_text else keys
        keys = sort_keys(dict.fromkeys(given))
        numbers = {key: number for number, key in enumerate(keys)}
        places = np.array([numbers[key] for key in given], np.int32)[places]
    return keys, places


class Text:
    """A source, read once. `keys` are its distinct words, sorted.

    With `keep_case` they are still as `tokens` spells them, but `corpus` may have more spellings.
    With a stemmer they are stems, and `corpus` has no stop words.
    """

    def __init__(
        self,
        source: Source,
        rule: Rule,
        options: TextOptions,
        workers: int | None,
        keep_case: bool = False,
    ) -> None:
        _check_is_text(source)
        self.rule, self.workers = rule, machine.worker_count(workers)
        self.corpus = options.documents(source, workers=self.workers, keep_case=keep_case)
        self.keys, self.places = _sorted_words(self.corpus, as_text=rule.longest > 1)  # by id
        self._stopped = np.zeros(len(self.places), bool)  # by id
        if stop_words := rule.stopped(self.corpus.from_text):
            self._stopped[:] = np.array([key in stop_words for key in self.keys])[self.places]
        self._unstemmed = self.keys
        if rule.stemmer:  # after the stop words, or "will" would take "willing" with it
            kept = without_words(self.corpus.encoded, self._stopped, self.workers)
            read, self.corpus = self.corpus, Corpus.of(stemmed(kept, rule.stemmer, self.workers))
            self.corpus.from_text = read.from_text
            self.keys, self.places = _sorted_words(self.corpus, as_text=rule.longest > 1)
            self._stopped = np.zeros(len(self.places), bool)
        self.ids: NDArray[np.uint32] = self.corpus.encoded.ids
        self.starts = self.corpus.encoded.line_starts()

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def length(self) -> int:
        """How many words there are, stop words aside."""
        return int(self.corpus.encoded.counts[~self._stopped].sum())

    def lookup(self, numbers: Mapping[Key, int] | None = None) -> NDArray[np.int32]:
        """Id -> word number, by default its place in `keys`. One without is in no term."""
        lookup = self.places.copy()
        if numbers is not None:
            found = map(numbers.get, self.keys, repeat(len(numbers)))
            lookup = np.fromiter(found, np.int32, len(self.keys))[lookup]
        lookup[self._stopped] = STOP_WORD
        return lookup

    def batches(self, scale: int = 1) -> list[tuple[NDArray[np.uint32], int]]:
        """Runs of whole documents, each with how many it holds."""
        by_size = np.searchsorted(self.starts, np.arange(0, len(self.ids), BATCH_IDS * scale))
        by_count = np.arange(0, len(self), BATCH_DOCUMENTS * scale)
        cuts = sorted({*by_size.tolist(), *by_count.tolist(), len(self)})
        return [(self.ids[self.starts[a] : self.starts[b]], b - a) for a, b in pairwise(cuts)]

    def check_spellings(self, option: str, words: Iterable[Key]) -> None:
        """Refuse words such as "The" or "don't", which the text holds only as other tokens.

        It only warns of stop words, as scikit-learn does, and wherever the tokens are its.
        """
        if not (wanted := set(words)) or not self.corpus.from_text:
            return
        present, split = set(self._unstemmed), tokenizer(self.rule.tokens)
        stemmer = self.rule.stemmer if option == "vocabulary" else None
        spelt = self.rule.stems if stemmer else list
        missed = sorted(
            word
            for word in wanted.difference(self.keys if stemmer else present)
            if isinstance(word, str)
            and present.issuperset(parts := split(word))
            and not wanted.issuperset(spelt(parts))
        )
        if not missed:
            return
        cure = "raise ngram_range, " if option == "vocabulary" and " " in missed[0] else ""
        rule = f"tokens={self.rule.tokens!r}" + (f" with stemmer={stemmer!r}" if stemmer else "")
        problem = BadValue(
            f"{len(missed):,} of the words in {option} can never match, because "
            f"{rule} reads {missed[0]!r} as {spelt(split(missed[0]))}",
            f"{cure}write them as they are split, or choose other tokens",
        )
        if option == "vocabulary" and (stemmer or self.rule.tokens != "sklearn"):
            raise problem
        warn(str(problem))

    def check_not_empty(self) -> None:
        if not len(self):
            raise BadValue("the source holds no documents; give a source with at least one")
