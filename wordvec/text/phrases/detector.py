"""What Phrases and FrozenPhrases share: joining phrases, listing them and saving them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from itertools import chain, islice
from numbers import Integral
from typing import Any, overload

import numpy as np

from wordvec.base import checks, machine
from wordvec.base.docstrings import method_parameters_from
from wordvec.base.estimators import Estimator
from wordvec.base.progress import progress_bar
from wordvec.errors import BadValue
from wordvec.io.storable import PICKLED, Entries, State, Storable
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.phrases.pairs import GIVEN, Pairs, PhraseSettings, Scorer
from wordvec.text.phrases.scorers import FUNCTIONS, check_scoring
from wordvec.text.reading import ReadOptions, Source
from wordvec.text.sources.sentences import LineSentence

KIND = "phrases"
_NOT_STORED = ("workers", "classic")
THRESHOLDS = {"default": 10.0, "npmi": 0.5, "word2phrase": 100.0}  # the usual, by scoring

# What several of the methods take.
PARAMETERS = """
X : source
    Any source that `Corpus` takes. Each string of a list is one document.
y : ignored
sentences : source
    Any source that `Corpus` takes.
workers : int, optional
    Threads; by default all usable cores.
progress : bool, default False
    Show bars on standard error.
"""


@method_parameters_from(PARAMETERS)
class Detector(Estimator, Storable):
    """Base class with everything but learning."""

    _KIND = KIND
    _STORED = ("_settings", "_passes", "_options", "_given", "_lock", "_learning", "_exported")

    is_frozen = False
    _settings: PhraseSettings
    _passes: list[Pairs]
    _options: ReadOptions
    _given: dict[str, Any]  # the parameters, as they were given
    _lock: AbstractContextManager[Any]  # held to use the counts, which learning changes in place

    @property
    def threshold(self) -> float:
        """The score above which a pair is joined.

        It may be changed at any time. Later passes keep the counts made at the old value.
        """
        return self._settings.threshold

    @threshold.setter
    def threshold(self, value: float) -> None:
        checked = check_threshold(value, self._settings.scoring)
        self._change("threshold", value, checked)

    @property
    def scoring(self) -> str | Scorer:
        """The function that scores a pair, or its name. It may be set until the phrases freeze."""
        scoring = self._settings.scoring
        return scoring if callable(scoring) else FUNCTIONS.get(scoring, scoring)

    @scoring.setter
    def scoring(self, scoring: str | Scorer) -> None:
        if self.is_frozen:
            raise BadValue("frozen phrases keep their scoring", "set it before you freeze them")
        self._change("scoring", scoring, check_scoring(scoring))

    def _change(self, name: str, given: Any, checked: Any) -> None:
        with self._lock:
            settings = replace(self._settings, **{name: checked})
            given = self._given | {"threshold": settings.threshold, name: given}
            vars(self).update(_settings=settings, _given=given)

    @property
    def min_count(self) -> float:
        """The count below which a pair is never joined."""
        return self._settings.min_count

    @property
    def delimiter(self) -> str:
        """What joins the words of a phrase."""
        return self._settings.delimiter

    @property
    def connector_words(self) -> frozenset[str]:
        """The words that may stand inside a phrase, but not at its ends."""
        return self._settings.connector_words

    @property
    def corpus_word_count(self) -> int:
        """The number of words in all the text that was counted."""
        return self._passes[0].words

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
        """Join the phrases of one sentence, as a list, or of a whole text, as a Corpus.

        Strings in a list or generator are the words of one sentence, unless at least half of them
        hold several words: then they are lines. `transform` always takes them for lines.
        """
        if isinstance(text, Iterator) and not hasattr(text, "read"):
            first = list(islice(text, 1))
            text = chain(first, text)
            if not first or isinstance(first[0], str):
                text = list(text)
        listed = isinstance(text, Sequence | np.ndarray) and not isinstance(text, str | bytes)
        if listed and (len(text) == 0 or isinstance(text[0], str | Integral)):
            text = list(text)
            with self._lock:
                if not self._are_lines(text):
                    words = text if all(text) else [word for word in text if word != ""]
                    for pairs in self._passes:
                        for start, stop, _ in reversed(pairs.spans(words, self._settings)):
                            words[start:stop] = [self.delimiter.join(words[start:stop])]
                    return words
        return self.join_corpus(self.read(text))

    def _are_lines(self, strings: list[Any]) -> bool:
        """A token may hold spaces too, but then the model has most likely counted it."""
        with suppress(TypeError):
            if " " not in (letters := "".join(strings)) and "\t" not in letters:
                return False
        spaced = [one for one in strings if isinstance(one, str) and len(one.split()) > 1]
        lines = [one for one in spaced if not self._passes[0].count_of(one)]
        if not lines:
            return False
        if 2 * len(lines) >= sum(isinstance(one, str) and one != "" for one in strings):
            return True
        if any(self._passes[0].spans(line.split(), self._settings) for line in lines):
            raise BadValue(
                "cannot tell whether these strings are lines or words: few hold several words, but "
                "one holds a phrase",
                "call phrases.transform(lines) or phrases.analyze_sentence(words)",
            )
        return False

    def transform(self, X: Source) -> list[Any]:
        """Join the phrases in each document, as a step of a scikit-learn Pipeline.

        Returns
        -------
        list
            One item for each document: a string of its words where the source held text, so that
            any vectorizer can follow; or a list of tokens where it held tokens, or where `tokens`
            is a function or `delimiter` a space.
        """
        if not self.__sklearn_is_fitted__():
            raise self._not_fitted()
        corpus = self.read(X)
        lines: Iterable[Any] = self.join_corpus(corpus)
        as_text = corpus.from_text and not any(map(str.isspace, self.delimiter))
        return list(map(" ".join, lines) if as_text else lines)

    def __sklearn_is_fitted__(self) -> bool:
        return self._passes[0].entries > 0

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Join one sentence's phrases, and give each token with its score, or None for a word.

        Parameters
        ----------
        sentence : iterable of str
            The words. An empty string is no word.
        """
        scored: list[tuple[str, float | None]] = [(word, None) for word in sentence if word != ""]
        with self._lock:
            for pairs in self._passes:
                words = [word for word, _ in scored]
                for start, stop, score in reversed(pairs.spans(words, self._settings)):
                    scored[start:stop] = [(self.delimiter.join(words[start:stop]), score)]
        return iter(scored)

    def find_phrases(self, sentences: Source) -> dict[str, float]:
        """The phrases that any pass joins in this text, with their scores."""
        corpus, found = self.read(sentences), {}
        with self._lock:
            for pairs in self._passes:
                found.update(pairs.find(corpus.encoded, self._settings))
                if pairs is not self._passes[-1]:
                    corpus = self._join([pairs], corpus)
        return found

    def export_phrases(self) -> dict[str, float]:
        """Every phrase learned, with its score, the best first.

        Where words already hold the delimiter, as in a second pass, this and `freeze` use the
        scores by which phrases are really joined. gensim splits such a phrase at each delimiter,
        and so scores other words.
        """
        found: dict[str, float] = {}
        with self._lock:
            for pairs in reversed(self._passes):
                found.update(pairs.export(self._settings))
        return dict(sorted(found.items(), key=lambda item: (-item[1], item[0])))

    def has_counted(self, word: str) -> bool:
        """Internal: whether the word was in the text that was counted."""
        with self._lock:
            return self._passes[0].count_of(word) > 0

    def read(self, source: Source) -> Corpus:
        """Internal: the source, split as these phrases split text."""
        # Empty lines stay, so that results line up with labels; a LineSentence yields none.
        keep = not isinstance(source, LineSentence)
        return self._options.lines(source, empty_lines=keep, **self._run_options())

    def join_corpus(self, corpus: Corpus, **run_options: Any) -> Corpus:
        """Internal: the corpus with its phrases joined. `run_options` replace the own."""
        with self._lock:
            return self._join(self._passes, corpus, **run_options)

    def _join(self, passes: list[Pairs], corpus: Corpus, **run_options: Any) -> Corpus:
        run = self._run_options() | run_options
        settings = replace(self._settings, workers=machine.worker_count(run["workers"]))
        from_text = corpus.from_text
        for pairs in passes:
            with progress_bar(run["progress"], "joining", len(corpus.encoded.ids)) as bar:
                corpus = pairs.join(corpus.encoded, settings, bar.update, run["folder"])
        corpus.from_text = from_text
        return corpus

    def _run_options(self) -> dict[str, Any]:
        return {name: self._given[name] for name in ("workers", "folder", "progress")}

    def _store(self) -> State:
        arrays: Entries = {}
        with self._lock:
            for index, pairs in enumerate(self._passes):
                arrays[f"counts_{index}"] = pairs.counts.entries(1)
                arrays[f"examples_{index}"] = np.frombuffer(bytes(pairs.examples), np.uint8)
                if pairs.scores is not None:
                    arrays[f"scores_{index}"] = pairs.scores
            settings = {n: v for n, v in vars(self._settings).items() if n not in _NOT_STORED}
            return {
                "settings": settings | self._options.info(),
                "passes": [[pairs.words, pairs.entries, pairs.pruned] for pairs in self._passes],
                "frozen": self.is_frozen,
                PICKLED: self._run_options(),
            }, arrays


def check_threshold(threshold: float | None, scoring: str | Scorer) -> float:
    if threshold is None:
        return THRESHOLDS["default" if callable(scoring) else scoring]
    if callable(scoring) or scoring == GIVEN:
        return checks.number("threshold", threshold)
    if scoring == "npmi":
        return checks.number("threshold, with scoring 'npmi',", threshold, -1, 1)
    return checks.positive("threshold", threshold)
