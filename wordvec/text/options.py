"""TextOptions: how a source becomes words, from its bytes to its phrases."""

import os
from dataclasses import dataclass, replace
from typing import Any, Self

from wordvec.errors import BadType, BadValue
from wordvec.io.container import Info, inside, nested
from wordvec.io.paths import StrPath
from wordvec.io.storable import PICKLED, Entries, State, restored, state_of
from wordvec.text.corpus.corpus import Corpus, as_corpus
from wordvec.text.phrases import FrozenPhrases, Phrases
from wordvec.text.reading import ReadOptions, Source, one_column
from wordvec.text.tables.table import Column
from wordvec.text.tokens import tokenizer
from wordvec.text.unspaced import check_segmented

GivenPhrases = Phrases | FrozenPhrases | StrPath | None

_PHRASES = "phrases."  # before the names of their arrays in another object's file


@dataclass(frozen=True)
class TextOptions(ReadOptions):
    """How a model reads text. `phrases`, a Phrases or a saved one's path, is held frozen."""

    phrases: Any = None
    folder: StrPath | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.phrases is not None:
            object.__setattr__(self, "phrases", _frozen(self.phrases))

    def keywords(self) -> dict[str, Any]:
        """All but `folder`, for the constructor of a model or an estimator."""
        return {name: value for name, value in vars(self).items() if name != "folder"}

    def corpus(self, source: Source, *, workers: int | None = None, **more: Any) -> Corpus:
        """Text to train on: not empty, and with no empty line. `more` is for `as_corpus`."""
        read = as_corpus(source, **self.reading(source), workers=workers, **more)
        check_segmented(read, self.tokens)
        return self.joined(read, workers, more.get("progress", False))

    def documents(self, source: Source, *, workers: int | None = None, **more: Any) -> Corpus:
        """One line for each document, empty ones too. Each file of a folder is one document.

        `more` is for `read_lines`: `progress`, `max_vocab_size` and `keep_case`.
        """
        read = self.lines(source, workers=workers, empty_lines=True, documents=True, **more)
        return self.joined(read, workers, more.get("progress", False))

    def labelled(self, source: Source, beside: Column, **more: Any) -> tuple[Corpus, list[Any]]:
        """`documents` and the labels that `rows` gives them, from one reading of the source."""
        items, source = self._items(source)
        documents, columns = items.beside(source, [one_column(beside)], are_keys=True)
        corpus = replace(self, column=None).documents(documents, **more)
        return corpus, next(iter(columns.values()))

    def split(self, document: Any) -> list[Any]:
        """The words of one string or list of tokens, as `documents` would give them."""
        if isinstance(document, str):
            return self.join(tokenizer(self.reading([])["tokens"])(document))
        return self.join(list(document))

    def join(self, words: list[Any]) -> list[Any]:
        """One sentence with its phrases joined."""
        if self.phrases is None:
            return words
        return [word for word, _ in self.phrases.analyze_sentence(words)]

    def joined(self, corpus: Corpus, workers: int | None = None, progress: bool = False) -> Corpus:
        """A corpus with its phrases joined, unless these options have joined them already."""
        if self.phrases is None or corpus.joined_by is self.phrases:
            return corpus
        joined = self.phrases.join_corpus(
            corpus, workers=workers, folder=self.folder, progress=progress
        )
        joined.names, joined.kept_case = corpus.names, corpus.kept_case
        joined.joined_by = self.phrases
        return joined

    def state(self) -> State:
        """The options, as a part of a model's or an estimator's state."""
        if self.phrases is None:
            return self.info(), {}
        phrases, arrays = state_of(self.phrases)
        if callable((own := phrases["settings"])["tokens"]):  # a file can do without it
            phrases[PICKLED]["tokens"], own["tokens"] = own["tokens"], "whitespace"
        return self.info() | {"phrases": phrases}, nested(_PHRASES, arrays)

    @classmethod
    def restore(cls, info: Info, arrays: Entries) -> Self:
        """The inverse of `state`. Other entries of `info` and `arrays` are passed over."""
        phrases = info.get("phrases")
        phrases = phrases and restored(FrozenPhrases, phrases, inside(_PHRASES, arrays))
        return cls.from_info(info, phrases=phrases)


def _frozen(phrases: GivenPhrases) -> FrozenPhrases:
    if isinstance(phrases, str | os.PathLike):
        phrases = Phrases.load(phrases)
    if not isinstance(phrases, Phrases | FrozenPhrases):
        raise BadType(
            f"phrases must be wordvec's Phrases or the path of a saved one, not {phrases!r:.60}",
            "learn them with Phrases(text)",
        )
    if not phrases.__sklearn_is_fitted__():
        raise BadValue("the phrases have not been learnt yet", "learn them with Phrases(text)")
    return phrases.freeze()
