"""Phrases, which learns them, and FrozenPhrases, which only joins them."""

import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from numbers import Integral
from types import MappingProxyType
from typing import Any, Self, overload

import numpy as np

from wordvec._native.phrases import Counts
from wordvec.base import checks, interrupts, machine
from wordvec.base.progress import progress_bar
from wordvec.corpus.corpus import Corpus, read_lines
from wordvec.corpus.sentences import LineSentence
from wordvec.corpus.tokens import Tokens, rules_for
from wordvec.errors import BadType, BadValue, warn
from wordvec.io import container
from wordvec.io.paths import StrPath
from wordvec.io.text import check_encoding
from wordvec.phrases.pairs import Pairs, Scorer, Settings

KIND = "phrases"
THRESHOLDS = {"default": 10.0, "npmi": 0.5, "word2phrase": 100.0}  # the usual, by scoring
SCORINGS = tuple(THRESHOLDS)
MAX_PASSES = 16
ENGLISH_CONNECTOR_WORDS = frozenset(
    {"a", "an", "the", "and", "or"}
    | {"at", "by", "for", "from", "in", "of", "on", "to", "with", "without"}
)
_SCORER_ARGUMENTS = (
    "worda_count", "wordb_count", "bigram_count", "len_vocab", "min_count", "corpus_word_count",
)  # fmt: skip


class _Detector:
    """What Phrases and FrozenPhrases share: everything but learning."""

    settings: Settings
    pairs: list[Pairs]  # of each pass
    reading: dict[str, Any]  # tokens, encoding, folder and progress

    def __setstate__(self, state: dict[str, Any]) -> None:
        released = {"_settings": "settings", "_passes": "pairs", "_reading": "reading"}  # in 0.1.0
        vars(self).update({released.get(name, name): value for name, value in state.items()})

    @property
    def threshold(self) -> float:
        """May be changed at any time. Later passes keep the counts made at the old value."""
        return self.settings.threshold

    @threshold.setter
    def threshold(self, value: float) -> None:
        checked = _check_threshold(value, self.settings.scoring)
        self.settings = replace(self.settings, threshold=checked)

    @property
    def min_count(self) -> float:
        return self.settings.min_count

    @property
    def delimiter(self) -> str:
        return self.settings.delimiter

    @property
    def connector_words(self) -> frozenset[str]:
        return self.settings.connector_words

    @property
    def corpus_word_count(self) -> int:
        return self.pairs[0].words

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} from {self.corpus_word_count:,} words, "
            f"min_count={self.min_count:g}, threshold={self.threshold:g}>"
        )

    @overload
    def __getitem__(self, text: list[str] | tuple[str, ...]) -> list[str]: ...
    @overload
    def __getitem__(self, text: object) -> Any: ...
    def __getitem__(self, text: Any) -> Any:
        """One sentence, as a list or generator of words, gives a list; other sources a Corpus."""
        if isinstance(text, Iterator) and not hasattr(text, "read"):
            first = list(islice(text, 1))
            text = chain(first, text)
            if not first or isinstance(first[0], str):
                text = list(text)
        listed = isinstance(text, Sequence | np.ndarray) and not isinstance(text, str | bytes)
        if listed and (len(text) == 0 or isinstance(text[0], str | Integral)):
            words = list(text)
            if len(words) > 1 and " " not in self.delimiter and all(" " in str(w) for w in words):
                warn(
                    "these strings were taken as the words of one sentence, though each holds a "
                    "space; if they are lines, give phrases[[line.split() for line in lines]]"
                )
            for pairs in self.pairs:
                for start, stop, _ in reversed(pairs.spans(words, self.settings)):
                    words[start:stop] = [self.delimiter.join(words[start:stop])]
            return words
        corpus = self.read(text)
        for pairs in self.pairs:
            corpus = self._join(pairs, corpus)
        return corpus

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Each token of the result with its score, which is None for a plain word."""
        scored: list[tuple[str, float | None]] = [(word, None) for word in sentence]
        for pairs in self.pairs:
            words = [word for word, _ in scored]
            for start, stop, score in reversed(pairs.spans(words, self.settings)):
                scored[start:stop] = [(self.delimiter.join(words[start:stop]), score)]
        return iter(scored)

    def find_phrases(self, sentences: Any) -> dict[str, float]:
        """The phrases that any pass joins in this text, with their scores."""
        corpus, found = self.read(sentences), {}
        for pairs in self.pairs:
            found.update(pairs.find(corpus.encoded, self.settings))
            if pairs is not self.pairs[-1]:
                corpus = self._join(pairs, corpus)
        return found

    def export_phrases(self) -> dict[str, float]:
        """Every phrase learned, with its score, the best first."""
        found: dict[str, float] = {}
        for pairs in reversed(self.pairs):
            found.update(pairs.export(self.settings))
        return dict(sorted(found.items(), key=lambda item: (-item[1], item[0])))

    def save(self, path: StrPath) -> None:
        """Write one file, atomically."""
        settings, tokens = self.settings, self.reading["tokens"]
        if callable(settings.scoring) or callable(tokens):
            raise BadValue(
                "a function cannot be saved; give scoring= and tokens= by name, "
                "or keep the result of export_phrases()"
            )
        info = {
            "min_count": settings.min_count,
            "threshold": settings.threshold,
            "max_vocab_size": settings.max_vocab_size,
            "delimiter": settings.delimiter,
            "scoring": settings.scoring,
            "connector_words": sorted(settings.connector_words),
            "tokens": tokens,
        }
        arrays: dict[str, Any] = {}
        for index, pairs in enumerate(self.pairs):
            arrays[f"counts_{index}"] = pairs.counts.entries(1)
            arrays[f"examples_{index}"] = np.frombuffer(bytes(pairs.examples), np.uint8)
        totals = [[pairs.words, pairs.entries, pairs.pruned] for pairs in self.pairs]
        label = {"settings": info, "passes": totals, "frozen": isinstance(self, FrozenPhrases)}
        container.save(path, KIND, label, arrays)

    @classmethod
    def load(cls, path: StrPath, *, encoding: str = "utf-8", workers: int | None = None) -> Any:
        """Return the Phrases or FrozenPhrases that was saved. `encoding` is that of later text."""
        stored = container.load(path, KIND)
        with container.damage_errors(path):
            totals = stored.info["passes"]
            model = Phrases(
                **stored.info["settings"], passes=len(totals), encoding=encoding, workers=workers
            )
            model.pairs = [
                Pairs(
                    Counts(stored.arrays[f"counts_{index}"]),
                    bytearray(stored.arrays[f"examples_{index}"]),
                    *map(int, numbers),
                )
                for index, numbers in enumerate(totals)
            ]
            return model.freeze() if stored.info["frozen"] else model

    def read(self, source: Any) -> Corpus:
        # Empty lines stay, so that results line up with labels; a LineSentence yields none.
        keep = not isinstance(source, LineSentence)
        return read_lines(source, keep, workers=self.settings.workers, **self.reading)

    def _join(self, pairs: Pairs, corpus: Corpus) -> Corpus:
        with progress_bar(self.reading["progress"], "joining", len(corpus.encoded.ids)) as bar:
            return pairs.join(corpus.encoded, self.settings, bar.update, self.reading["folder"])


class Phrases(_Detector):
    """Learns phrases from `sentences`, which is any source that Corpus takes.

    `phrases[words]` joins those of one sentence, and `phrases[source]` those of a whole text,
    as a Corpus that is ready for training. A pair is joined if its score is above `threshold`,
    by default the scoring's usual one. `connector_words` may stand inside a phrase without
    counting. Each of `passes` learns from the one before, so two make phrases of up to four words.
    """

    def __init__(
        self,
        sentences: Any = None,
        min_count: float = 5,
        threshold: float | None = None,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,  # accepted for gensim's sake; it has no effect
        scoring: str | Scorer = "default",
        connector_words: Iterable[str] = frozenset(),
        *,
        passes: int = 1,
        tokens: Tokens = "whitespace",
        encoding: str = "utf-8",
        workers: int | None = None,
        folder: StrPath | None = None,
        progress: bool = False,
    ) -> None:
        if not isinstance(delimiter, str):
            raise BadType(f"delimiter must be a string, such as '_', not {delimiter!r}")
        self.settings = Settings(
            scoring=_check_scoring(scoring),
            min_count=checks.number("min_count", checks.positive("min_count", min_count), 0, 1e18),
            threshold=_check_threshold(threshold, scoring),
            max_vocab_size=checks.integer("max_vocab_size", max_vocab_size),
            workers=machine.worker_count(workers),
            delimiter=delimiter,
            connector_words=_check_connectors(connector_words),
        )
        rules_for(tokens)
        self.reading = {
            "tokens": tokens,
            "encoding": check_encoding(encoding),
            "folder": folder,
            "progress": progress,
        }
        self.pairs = [Pairs() for _ in range(checks.integer("passes", passes, 1, MAX_PASSES))]
        if sentences is not None:
            corpus = self.read(sentences)
            corpus.encoded.check_not_empty()
            self.add_vocab(corpus)

    def add_vocab(self, sentences: Any) -> None:
        """Count more text, which may be empty."""
        corpus = self.read(sentences)
        if not corpus.total_words:
            return
        drafts = [pairs.draft() for pairs in self.pairs]
        for draft in drafts:
            text = corpus.encoded
            with progress_bar(self.reading["progress"], "counting", len(text.ids)) as bar:
                draft.learn(text, self.settings, bar.update)
            if draft is not drafts[-1]:
                corpus = self._join(draft, corpus)
        if any(new.pruned > old.pruned for old, new in zip(self.pairs, drafts, strict=True)):
            warn(
                f"max_vocab_size={self.settings.max_vocab_size:,} lost the counts of rare words "
                "and pairs, so some phrases may be missed; raise it if memory allows"
            )
        with interrupts.held():
            self.pairs = list(map(Pairs.commit, self.pairs, drafts))

    def freeze(self) -> "FrozenPhrases":
        """A much smaller copy that finds the same phrases, but cannot learn more."""
        return FrozenPhrases(self)


class FrozenPhrases(_Detector):
    """Phrases without the counts that only further learning would need."""

    def __init__(self, phrases_model: Phrases) -> None:
        if not isinstance(phrases_model, _Detector):
            raise BadType("FrozenPhrases is made from a Phrases; call Phrases(text).freeze()")
        self.settings, self.reading = phrases_model.settings, phrases_model.reading
        self.pairs = [pairs.frozen(self.settings) for pairs in phrases_model.pairs]
        self._exported: tuple[float, dict[str, float]] | None = None

    @property
    def phrasegrams(self) -> Mapping[str, float]:
        """export_phrases(), by gensim's name. Read-only, as a change would join nothing."""
        if self._exported is None or self._exported[0] != self.threshold:
            self._exported = self.threshold, self.export_phrases()
        return MappingProxyType(self._exported[1])

    def freeze(self) -> Self:
        return self


Phraser = FrozenPhrases  # gensim has both names


def _check_scoring(scoring: str | Scorer) -> str | Scorer:
    if not callable(scoring):
        return checks.choice("scoring", scoring, SCORINGS)
    try:
        inspect.signature(scoring).bind(**dict.fromkeys(_SCORER_ARGUMENTS))
    except TypeError as error:
        raise BadValue(
            f"the scoring function must take the keywords {', '.join(_SCORER_ARGUMENTS)}"
        ) from error
    return scoring


def _check_threshold(threshold: float | None, scoring: str | Scorer) -> float:
    if threshold is None:
        return THRESHOLDS["default" if callable(scoring) else scoring]
    if callable(scoring):
        return checks.number("threshold", threshold)
    if scoring == "npmi":
        return checks.number("threshold, with scoring 'npmi',", threshold, -1, 1)
    return checks.positive("threshold", threshold)


def _check_connectors(words: Iterable[str]) -> frozenset[str]:
    if isinstance(words, Iterable) and not isinstance(words, str):
        connectors = frozenset(words)
        if all(isinstance(word, str) for word in connectors):
            return connectors
    raise BadType("connector_words must be a set of strings, such as ENGLISH_CONNECTOR_WORDS")
