"""Encoded documents, which are drawn again and dealt out without reading any text twice."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from wordvec._native import text as native
from wordvec.base import checks, machine
from wordvec.base.arrays import Indices
from wordvec.base.estimators import Estimator
from wordvec.base.keys import PackedStrings, key_list
from wordvec.errors import BadType, BadValue
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.corpus.idfile import STEP, Ids, steps
from wordvec.text.options import TextOptions
from wordvec.text.reading import Source
from wordvec.text.tables.cells import is_missing
from wordvec.text.unspaced import check_segmented

FEWEST_DOCUMENTS = 10  # to resample or shuffle
MAX_MODELS = 10_000


class Documents:
    """A corpus with a line for each document. `filled` numbers those that hold a word."""

    def __init__(self, corpus: Corpus, options: TextOptions) -> None:
        self.corpus, self.options = corpus, options
        self._starts = corpus.encoded.line_starts()
        self.lengths = np.diff(self._starts) - 1
        self.filled = np.flatnonzero(self.lengths)

    @classmethod
    def read(
        cls, name: str, source: Source, options: TextOptions, least: int = 1, **more: Any
    ) -> "Documents":
        """`more` is for `TextOptions.documents`."""
        self = cls(options.documents(source, **more), options)
        if not len(self.filled):
            raise BadValue(f"{name} is empty", "check the text, tokens= and column=")
        check_segmented(self.corpus, options.tokens)
        if len(self.filled) < least:
            raise BadValue(
                f"too few documents in {name}: {len(self.filled)}, where {least} are needed",
                "give each as a line, a row of a table or a file of a folder",
            )
        return self

    @classmethod
    def joined(cls, parts: list["Documents"]) -> "Documents":
        """All of them in turn, under one vocabulary."""
        table, first = native.Encoder(False), parts[0]

        def pieces() -> Iterator[Ids]:
            for text in (part.corpus.encoded for part in parts):
                mapping = table.intern(*text.words)
                for ids in map(np.copy, steps(text.ids)):
                    native.renumber(ids, mapping)
                    yield ids

        return cls(first.encoded(pieces(), lambda: PackedStrings(*table.words())), first.options)

    def take(self, numbers: Indices) -> Corpus:
        """These documents, in this order, with the words counted afresh."""
        text, starts, stops = self.corpus.encoded, self._starts[numbers], self._starts[numbers + 1]
        cuts = np.flatnonzero(np.diff(np.cumsum(stops - starts) // STEP)) + 1
        pieces = (
            np.concatenate([text.ids[start:stop] for start, stop in spans.tolist()])
            for spans in np.split(np.column_stack([starts, stops]), cuts)
        )
        corpus = self.encoded(pieces, lambda: text.words)
        corpus.encoded.empty_lines = not self.lengths[numbers].all()
        return corpus

    def encoded(self, pieces: Iterable[Ids], words: Callable[[], PackedStrings]) -> Corpus:
        """A corpus of these ids, which counts as having been read with the same options."""
        folder, workers = self.options.folder, machine.threads_for(self._starts[-1] // STEP)
        corpus = Corpus.of(self.corpus.encoded.reencoded(pieces, words, folder, workers))
        corpus.joined_by, corpus.from_text = self.options.phrases, self.corpus.from_text
        return corpus

    def split(self, labels: Iterable[Any]) -> dict[Any, Corpus]:
        """Each label's documents, in the labels' order. One without a label is in no group."""
        given = key_list("groups", labels)
        if len(given) != len(self.lengths):
            raise BadValue(
                f"there are {len(self.lengths):,} documents but {len(given):,} entries in groups",
                "give a label for each document",
            )
        numbers: dict[Any, list[int]] = {}
        for number, label in enumerate(given):
            plain = label.item() if isinstance(label, np.generic) else label
            plain = plain.strip() if isinstance(plain, str) else plain
            if not is_missing(plain) and plain != "":
                numbers.setdefault(plain, []).append(number)
        order = sorted(numbers, key=lambda label: (str(type(label)), label))
        return {label: self.take(np.array(numbers[label])) for label in order}


class Trainer:
    """Trains a new model on each corpus, from one whose settings it copies or from a function."""

    def __init__(self, model: Any, seed: int | None) -> None:
        self._model, self._is_model = model, hasattr(model, "build_vocab")
        if isinstance(model, type) or not (
            isinstance(model, Estimator) if self._is_model else callable(model)
        ):
            raise BadType(
                f"model must be a model to copy, or a function of (corpus, seed), not {model!r}",
                "give one such as Word2Vec(tokens='words')",
            )
        if self._is_model and model.get_params()["checkpoint"] is not None:
            raise BadValue("one checkpoint cannot serve many models", "leave out checkpoint=")
        self.text: TextOptions = model.text_options if self._is_model else TextOptions()
        if seed is None:
            seed = model.settings.checked().seed if self._is_model else 1
        self.random = np.random.default_rng(checks.integer("seed", seed, 0))

    def read(self, name: str, source: Source, progress: bool) -> Documents:
        names = ("workers", "max_vocab_size") if self._is_model else ()
        more = {one: getattr(self._model, one) for one in names}
        return Documents.read(name, source, self.text, FEWEST_DOCUMENTS, progress=progress, **more)

    def train(self, corpus: Corpus) -> Any:
        """A new model, from a seed of its own."""
        seed = int(self.random.integers(2**31))
        if not self._is_model:
            return self._model(corpus, seed)
        model = self._model.__sklearn_clone__().set_params(seed=seed)
        corpus.joined_by = model.text_options.phrases
        model.build_vocab(corpus)
        model.train(corpus)
        return model
