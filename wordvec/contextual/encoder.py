"""Sentence vectors and word vectors from BERT and its relatives."""

from collections.abc import Iterable
from typing import overload

import numpy as np

from wordvec.base import checks, machine
from wordvec.base.progress import progress_bar
from wordvec.contextual import exporting, heads
from wordvec.contextual.graph import Floats
from wordvec.contextual.layers import Layer, LayerChoice
from wordvec.contextual.network import Network
from wordvec.contextual.sentences import SentenceEncoder
from wordvec.contextual.text import Sentence, checked, listed, words_of
from wordvec.contextual.words import SUBWORD_POOLINGS, word_vectors
from wordvec.errors import warn
from wordvec.io.paths import StrPath
from wordvec.vectors import KeyedVectors


class Encoder:
    """A BERT, DistilBERT, RoBERTa, XLM-R, MPNet, MiniLM or XLNet model.

    `model` is a name on the Hugging Face hub, a folder of transformers' or one from `export`.
    The first two are exported on first use, and kept in a cache.
    """

    def __init__(
        self,
        model: StrPath,
        *,
        int8: bool = False,
        max_length: int | None = None,
        workers: int | None = None,
        progress: bool = False,
    ) -> None:
        workers = machine.worker_count(workers)
        exported = exporting.load(model, "encoder", int8=int8, progress=progress)
        self._network = Network(str(model), exported, workers)
        self._settings = exported.settings
        self._progress = progress
        self.sentences = SentenceEncoder(self._network, max_length, progress)

    @property
    def max_length(self) -> int:
        """The most tokens that the model sees at once, its special ones included."""
        return self.sentences.max_length

    @property
    def vector_size(self) -> int:
        """The length of the vectors that `encode` gives by default."""
        return self.sentences.size(None)

    @property
    def layers(self) -> int:
        """How many layers `word_vectors` can give, the embeddings included."""
        return len(self._settings["layers"])

    def encode(
        self,
        texts: str | Iterable[str],
        *,
        pooling: str | None = None,
        normalize: bool | None = None,
    ) -> Floats:
        """One vector for each text, [texts, size]; for a lone string, [size].

        By default the model's own pooling and normalisation; `pooling` may be "cls" or "mean".
        A text over `max_length` is cut, with a warning.
        """
        items = listed("texts", texts)
        vectors = np.empty((len(items), self.sentences.size(pooling)), np.float32)
        done = 0
        for block in self.sentences.blocks(items, pooling, normalize, len(items)):
            vectors[done : done + len(block)] = block
            done += len(block)
        return vectors[0] if isinstance(texts, str) else vectors

    @overload
    def word_vectors(  # type: ignore[overload-overlap]
        self,
        sentences: str,
        *,
        layer: Layer | None = ...,
        mix: Iterable[float] | None = ...,
        gamma: float = ...,
        subwords: str = ...,
    ) -> Floats: ...
    @overload
    def word_vectors(
        self,
        sentences: Iterable[Sentence],
        *,
        layer: Layer | None = ...,
        mix: Iterable[float] | None = ...,
        gamma: float = ...,
        subwords: str = ...,
    ) -> list[Floats]: ...
    def word_vectors(
        self,
        sentences: str | Iterable[Sentence],
        *,
        layer: Layer | None = None,
        mix: Iterable[float] | None = None,
        gamma: float = 1.0,
        subwords: str = "mean",
    ) -> Floats | list[Floats]:
        """For each sentence, one vector a word: [words, size], or [layers, words, size] for "all".

        A sentence is a list of words, or a string to split at whitespace. `layer` counts from the
        embeddings, 0, and is the last by default. `mix` gives gamma * sum(softmax(mix) * layers).
        `subwords` pools a word's tokens: "mean", "max", "first" or "last". A lone string gives its
        one array, not a list.
        """
        if self.layers == 1 and (mix is not None or layer not in (None, -1)):
            raise self._network.lacks("others")
        choice = LayerChoice(self.layers, layer, -1, mix, gamma)
        pooling = SUBWORD_POOLINGS[checks.choice("subwords", subwords, SUBWORD_POOLINGS)]
        split = [
            [self._network.cased(word) for word in words_of(f"sentence {index:,}", sentence)]
            for index, sentence in enumerate(listed("sentences", sentences))
        ]
        total = sum(map(len, split))
        machine.check_memory(
            4 * total * self._settings["size"] * (self.layers if layer == "all" else 1),
            f"holding the vectors of {total:,} words",
            "give fewer sentences at a time",
        )
        results: dict[int, Floats] = {}
        blank: list[str] = []
        with progress_bar(self._progress, "encoding", total) as bar:
            for index, vectors, unseen in word_vectors(
                self._network, split, choice, pooling, self.max_length
            ):
                results[index] = vectors
                blank += unseen
                bar.update(len(split[index]))
        if blank:
            warn(
                f"the model's tokenizer drops {len(blank):,} of the words, "
                f"such as {blank[0]!r:.40}; their vectors are zero"
            )
        return results[0] if isinstance(sentences, str) else [results[n] for n in range(len(split))]

    def to_static(
        self,
        words: Iterable[str],
        *,
        layer: int | None = None,
        mix: Iterable[float] | None = None,
        gamma: float = 1.0,
        subwords: str = "mean",
    ) -> KeyedVectors:
        """Each word's vector when it stands alone, to query and score like word2vec's."""
        if layer is not None:
            checks.integer("layer", layer, -(2**31))
        keys = list(dict.fromkeys(checked("each word", word) for word in listed("words", words)))
        found = self.word_vectors(
            [[key] for key in keys], layer=layer, mix=mix, gamma=gamma, subwords=subwords
        )
        none = np.empty((0, self._settings["size"]), np.float32)
        return KeyedVectors.from_arrays(keys, np.concatenate([none, *found]))

    def fill_mask(self, text: str, topn: int = 10, *, which: int | None = None) -> heads.Guesses:
        """The likeliest tokens for the text's [MASK], as (token, probability).

        If there are several masks, `which` chooses one, counting from 0.
        """
        return heads.fill_mask(self._network, text, topn, which)

    def next_sentence(self, first: str, second: str) -> float:
        """BERT's probability that `second` follows `first`."""
        return heads.next_sentence(self._network, first, second)

    def predict_word(
        self,
        sentence: Sentence,
        position: int,
        topn: int = 10,
        *,
        order: Iterable[int] | None = None,
    ) -> heads.Guesses:
        """XLNet's likeliest tokens for the word at `position`, as (token, probability).

        It sees the words that come before that one in `order`, a permutation of the positions:
        by default, left to right.
        """
        return heads.predict_word(self._network, sentence, position, order, topn)
