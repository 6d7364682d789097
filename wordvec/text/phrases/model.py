"""Phrases, which learns them, and FrozenPhrases, which only joins them."""

import copy
import logging
from collections.abc import Collection, Iterable, Mapping
from contextlib import nullcontext
from types import MappingProxyType
from typing import Any, NoReturn, Self

from wordvec._native.phrases import Counts
from wordvec.base import checks, interrupts, machine
from wordvec.base.docstrings import method_parameters_from, parameters_from
from wordvec.base.locks import InPlaceLock, Lock
from wordvec.base.progress import progress_bar
from wordvec.errors import BadType, MissingAttribute, warn
from wordvec.io import container
from wordvec.io.atomic import again_if_replaced
from wordvec.io.container import Info
from wordvec.io.gensim.saved import SavedObject, is_pickle, opened
from wordvec.io.paths import StrPath
from wordvec.io.storable import PICKLED, Entries, restored
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.phrases import gensim_files
from wordvec.text.phrases.detector import KIND, PARAMETERS, Detector, check_threshold
from wordvec.text.phrases.pairs import GIVEN, Pairs, PhraseCounts, PhraseSettings, Scorer
from wordvec.text.phrases.scorers import check_scoring
from wordvec.text.reading import ReadOptions, Source
from wordvec.text.tables.table import Columns
from wordvec.text.tokens import Tokens, rules_for
from wordvec.text.unspaced import check_segmented

MAX_PASSES = 16
ENGLISH_CONNECTOR_WORDS = frozenset(
    {"a", "an", "the", "and", "or"}
    | {"at", "by", "for", "from", "in", "of", "on", "to", "with", "without"}
)
"""For `connector_words`: they may stand inside a phrase, as in bank_of_england."""

logger = logging.getLogger(__name__)
_committing = InPlaceLock()


class _Default(str):
    """A default that is not the equal string which a caller may give."""


_AS_SAVED = {"encoding": _Default("utf-8"), "errors": _Default("strict")}


@parameters_from(PARAMETERS, Corpus)
@method_parameters_from(PARAMETERS)
class Phrases(Detector):
    """Find words that occur together far more often than by chance, and join them into one token.

    `phrases[words]` joins those of one sentence, and `phrases[source]` those of a whole text, as
    a Corpus with one line for each of the source's. Given as `phrases=`, they travel with a model.
    Setting a new `min_count`, `delimiter`, `connector_words` or `passes` discards the counts.

    Parameters
    ----------
    sentences : source, optional
        The text to learn from: any source that `Corpus` takes.
    min_count : float, default 5
        Rarer pairs are never joined.
    threshold : float, optional
        A pair is joined if it scores above this. By default 10, or 0.5 for "npmi", or 100 for
        "word2phrase".
    max_vocab_size : int, default 40000000
        The words and pairs held, at 22 to 43 bytes each. Past it the rarest are forgotten, with
        a warning.
    delimiter : str, default "_"
        What joins the words.
    progress_per : int, default 10000
        Accepted as in gensim; it has no effect.
    scoring : {"default", "npmi", "word2phrase"} or callable, default "default"
        With a, b and ab the counts of two words and of their pair, N the words in the text and V
        the distinct words and pairs, the scores are (ab - min_count) V / (a b);
        ln(ab N / (a b)) / -ln(ab / N), from -1 to 1; and (ab - min_count) N / (a b). A function
        takes gensim's six keywords.
    connector_words : iterable of str, default empty
        Words that may stand inside a phrase but not at its ends, as in `bank_of_america`.
    passes : int, default 1
        Each pass learns from the result of the one before, so it can double a phrase's length.
    folder : path, optional
        Where temporary files go; by default the system's folder for them.
    **removed
        Refused: gensim 3's `common_terms` is now `connector_words`.

    Examples
    --------
    >>> from wordvec import Phrases
    >>> phrases = Phrases([f"ice cream {n}" for n in range(50)], threshold=1)
    >>> phrases[["more", "ice", "cream"]]
    ['more', 'ice_cream']
    >>> phrases.transform(["more ice cream", "please"])
    ['more ice_cream', 'please']
    """

    __module__ = "wordvec"
    _NOT_PARAMETERS = ("sentences", "progress_per")
    _lock: Lock

    def __init__(
        self,
        sentences: Source = None,
        min_count: float = 5,
        threshold: float | None = None,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | Scorer = "default",
        connector_words: Iterable[str] = frozenset(),
        *,
        passes: int = 1,
        tokens: Tokens = "whitespace",
        encoding: str = "utf-8",
        errors: str = "strict",
        column: Columns | None = None,
        workers: int | None = None,
        folder: StrPath | None = None,
        progress: bool = False,
        **removed: Any,
    ) -> None:
        given = locals()
        self._given = {name: given[name] for name in Phrases._defaults()}
        for name in removed:
            cure = "use connector_words=" if name == "common_terms" else "leave it out"
            raise BadType(f"Phrases takes no {name}=", cure)
        scoring = check_scoring(scoring)
        if not isinstance(delimiter, str):
            raise BadType(f"delimiter must be a string, such as '_', not {delimiter!r}")
        self._settings = PhraseSettings(
            scoring=scoring,
            min_count=checks.number("min_count", checks.positive("min_count", min_count), 0, 1e18),
            threshold=check_threshold(threshold, scoring),
            max_vocab_size=checks.integer("max_vocab_size", max_vocab_size),
            workers=machine.worker_count(workers),
            delimiter=delimiter,
            connector_words=_check_connectors(connector_words),
        )
        rules_for(tokens)
        self._options = ReadOptions(tokens, encoding, errors, column)
        self._given["connector_words"] = (
            connector_words if isinstance(connector_words, Collection) else self.connector_words
        )
        self._lock, self._learning = Lock(), Lock()
        self._passes = [Pairs() for _ in range(checks.integer("passes", passes, 1, MAX_PASSES))]
        if sentences is not None:
            corpus = self.read(sentences)
            corpus.encoded.check_not_empty()
            self.add_vocab(corpus)

    def add_vocab(self, sentences: Source) -> None:
        """Count more text, which may be empty. A call that fails changes nothing."""
        corpus = self.read(sentences)
        if not corpus.total_words:
            return
        check_segmented(corpus, self._options.tokens)
        with self._learning:
            drafts = [pairs.draft() for pairs in self._passes]
            for draft in drafts:
                text = corpus.encoded
                with progress_bar(self._given["progress"], "counting", len(text.ids)) as bar:
                    draft.learn(text, self._settings, bar.update)
                if draft is not drafts[-1]:
                    corpus = self._join([draft], corpus)
            if any(new.pruned > old.pruned for old, new in zip(self._passes, drafts, strict=True)):
                warn(
                    f"max_vocab_size={self._settings.max_vocab_size:,} lost the counts of rare "
                    "words and pairs, so some phrases may be missed; raise it if memory allows"
                )
            with self._lock, _committing, interrupts.held():
                for pairs, draft in zip(self._passes, drafts, strict=True):
                    pairs.commit(draft)
        totals = f"{self._passes[0].entries:,}", f"{self.corpus_word_count:,}"
        logger.info("phrases: counted %s distinct words and pairs in %s words", *totals)

    @property
    def vocab(self) -> Mapping[str, int]:
        """The count of each word and joined pair, in the first pass. Read-only.

        Any of them can be looked up. Iterating gives only the pairs that reach `min_count`, and
        their words, and warns if there are others.
        """
        return PhraseCounts(self._passes[0], self.delimiter, self._lock)

    def fit(self, X: Source, y: Any = None) -> Self:
        """Forget what was counted, learn from other text, and return this object."""
        with self._learning:
            self._become(Phrases(X, **self.get_params()))
        return self

    def fit_transform(self, X: Source, y: Any = None) -> list[Any]:
        """`fit` and `transform`, from one reading of the text."""
        corpus = self.read(X)
        return self.fit(corpus).transform(corpus)

    def _parameter(self, name: str) -> Any:
        return self._given[name]

    def _set_parameters(self, params: dict[str, Any]) -> None:
        """What shapes the counts discards them. A default `threshold` follows a new `scoring`."""
        with self._learning:
            is_default = self.threshold == check_threshold(None, self._settings.scoring)
            if is_default and "scoring" in params:
                params = {"threshold": None, **params}
            fresh = Phrases(**self._given | params)
            if fresh._counting() == self._counting():
                fresh._passes = self._passes
            self._become(fresh)

    def _counting(self) -> tuple[Any, ...]:
        return self.min_count, self.delimiter, self.connector_words, len(self._passes)

    def _become(self, other: "Phrases") -> None:
        with self._lock:
            vars(self).update(vars(other), _lock=self._lock, _learning=self._learning)

    def __copy__(self) -> Self:
        """The counts are copied too, since learning changes them in place."""
        return copy.deepcopy(self)

    def freeze(self) -> "FrozenPhrases":
        """A much smaller copy that finds the same phrases, but cannot learn more."""
        return FrozenPhrases(self)

    @classmethod
    @again_if_replaced
    def load(
        cls,
        path: StrPath,
        *,
        encoding: str = _AS_SAVED["encoding"],
        errors: str = _AS_SAVED["errors"],
        column: Columns | None = None,
        workers: int | None = None,
        progress: bool = False,
        verify: bool = False,
    ) -> Any:
        """Return the Phrases or FrozenPhrases that was saved.

        Parameters
        ----------
        path : path
            A file that `save` wrote, wordvec's or gensim's. No code in it is run.
        encoding, errors, column : optional
            How later text is read, as in the constructor; by default as it was before the save.
        verify : bool, default False
            Makes no difference, since the whole file is read and so checked.
        """
        given = {"encoding": encoding, "errors": errors, "column": column, "workers": workers}
        reading: dict[str, Any] = {
            name: value for name, value in given.items() if value is not _AS_SAVED.get(name)
        }
        reading["progress"] = progress
        if is_pickle(path):
            with opened(path, KIND) as saved:
                model = Phrases._of_gensim(saved, reading)
                return model.freeze() if saved.has("phrasegrams") else model
        stored = container.load(path, KIND, verify=verify)
        kind = FrozenPhrases if stored.info.get("frozen") else Phrases
        return restored(kind, stored.info | {PICKLED: reading}, stored.arrays, path)

    @classmethod
    def _of_gensim(cls, saved: SavedObject, reading: dict[str, Any]) -> Self:
        self = cls.__new__(cls)
        self._set_up(gensim_files.keywords_of(saved) | reading)
        self._passes = [gensim_files.pairs_of(saved, self._settings)]
        return self

    def _set_up(self, keywords: dict[str, Any]) -> None:
        """The constructor, for a file's settings: its scoring may be one that no user can name."""
        if is_given := keywords["scoring"] == GIVEN:
            keywords = {**keywords, "scoring": lambda **_: 0.0}
        Phrases.__init__(self, **keywords)
        if is_given:
            self._change("scoring", GIVEN, GIVEN)

    def _restore(self, info: Info, arrays: Entries) -> None:
        keywords = info["settings"] | info.get(PICKLED, {}) | {"passes": len(info["passes"])}
        self._set_up(keywords | vars(ReadOptions.from_info(keywords)))
        self._passes = [
            Pairs(
                Counts(arrays[f"counts_{index}"]),
                bytearray(arrays[f"examples_{index}"]),
                int(words),
                int(entries),
                int(pruned),
                arrays.get(f"scores_{index}"),
            )
            for index, (words, entries, pruned) in enumerate(info["passes"])
        ]


class FrozenPhrases(Detector):
    """Phrases without the counts that only further learning would need. Also named Phraser.

    As a step of a scikit-learn Pipeline, it stays as it is when the pipeline is fitted or cloned.

    Parameters
    ----------
    phrases_model : Phrases
        What was learnt. Later changes to it do not reach this copy.
    """

    __module__ = "wordvec"
    _NOT_PARAMETERS = ("phrases_model",)
    _lock = nullcontext()
    is_frozen = True
    load = Phrases.load

    def __init__(self, phrases_model: Phrases) -> None:
        if not isinstance(phrases_model, Detector):
            raise BadType("FrozenPhrases is made from a Phrases; call Phrases(text).freeze()")
        with phrases_model._lock:  # noqa: SLF001
            learnt = vars(phrases_model)
            vars(self).update({name: learnt[name] for name in ("_settings", "_options", "_given")})
            self._passes = [pairs.frozen(self._settings) for pairs in learnt["_passes"]]
        self._exported: tuple[float, dict[str, float]] | None = None

    @property
    def phrasegrams(self) -> Mapping[str, float]:
        """export_phrases(), by gensim's name. Read-only, as a change would join nothing."""
        if self._exported is None or self._exported[0] != self.threshold:
            self._exported = self.threshold, self.export_phrases()
        return MappingProxyType(self._exported[1])

    def freeze(self) -> Self:
        """Return this object, which is frozen already."""
        return self

    def fit(self, X: Source, y: Any = None) -> Self:
        """Return this object, unchanged: `X` and `y` are ignored."""
        return self

    def _restore(self, info: Info, arrays: Entries) -> None:
        FrozenPhrases.__init__(self, restored(Phrases, info, arrays))

    def __sklearn_clone__(self) -> Self:
        return self

    def __getattr__(self, name: str) -> NoReturn:
        if name == "add_vocab":
            raise MissingAttribute(
                "frozen phrases cannot learn more, since they lack the counts of rare pairs",
                "keep or save the Phrases itself, call its add_vocab, and freeze it again",
            )
        raise AttributeError(f"'FrozenPhrases' object has no attribute {name!r}")


Phraser = FrozenPhrases  # gensim has both names


def _check_connectors(words: Iterable[str]) -> frozenset[str]:
    if isinstance(words, Iterable) and not isinstance(words, str):
        connectors = frozenset(words)
        if all(isinstance(word, str) for word in connectors):
            return connectors
    raise BadType("connector_words must be a set of strings, such as ENGLISH_CONNECTOR_WORDS")
