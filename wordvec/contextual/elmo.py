"""ELMo: word vectors from a character CNN and two stacks of LSTMs."""

from collections.abc import Iterable, Sequence
from typing import Unpack, overload

import numpy as np

from wordvec.base import machine
from wordvec.base.docstrings import parameters_from
from wordvec.base.progress import progress_bar
from wordvec.contextual import elmo_files, elmo_graph
from wordvec.contextual.encoder import Encoder
from wordvec.contextual.graph import Floats, Graph
from wordvec.contextual.layers import Layer, LayerChoice, LayerOptions
from wordvec.contextual.text import Sentence, sorted_batches, split_sentences
from wordvec.io.paths import StrPath, given_path

SENTENCE_START, SENTENCE_END, WORD_START, WORD_END, FILLER = range(256, 261)
BATCH_WORDS = 2048  # of one run of a graph; a longer sentence takes several, carrying its state

Spelling = tuple[int, ...]


@parameters_from(Encoder)
class Elmo:
    """A model from its published options.json and weights.hdf5.

    Parameters
    ----------
    options, weights : str or Path
        The two files.
    stateful : bool, default False
        By default equal input gives equal output. If true, as in the original programs, the k-th
        sentence of a call starts from the LSTM state that the last k-th sentence left.
    """

    def __init__(
        self,
        options: StrPath,
        weights: StrPath,
        *,
        stateful: bool = False,
        workers: int | None = None,
        progress: bool = False,
    ) -> None:
        workers = machine.worker_count(workers)
        self._options = elmo_files.read_options(given_path(options))
        arrays = elmo_files.read_weights(given_path(weights), self._options)
        self._words = Graph(elmo_graph.word_graph(self._options, arrays), workers)
        self._stacks = [
            Graph(elmo_graph.stack_graph(self._options, arrays, direction), workers)
            for direction in (0, 1)
        ]
        self._stateful = stateful
        self._progress = progress
        self.reset_states()

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, stateful={self._stateful}>"

    @property
    def vector_size(self) -> int:
        """The forward and the backward output together."""
        return 2 * self._options.size

    @property
    def layers(self) -> int:
        """How many layers there are, the context-free word encoding included."""
        return self._options.layers + 1

    def reset_states(self) -> None:
        """Make a stateful model forget what it has read."""
        self._states: dict[int, Floats] = {}

    @overload
    def word_vectors(  # type: ignore[overload-overlap]
        self, sentences: str, **options: Unpack[LayerOptions]
    ) -> Floats: ...
    @overload
    def word_vectors(
        self, sentences: Iterable[Sentence], **options: Unpack[LayerOptions]
    ) -> list[Floats]: ...
    @parameters_from(Encoder.word_vectors)
    def word_vectors(
        self,
        sentences: str | Iterable[Sentence],
        *,
        layer: Layer | None = None,
        mix: Iterable[float] | None = None,
        gamma: float = 1.0,
    ) -> Floats | list[Floats]:
        """For each sentence, [layers, words, size]; or [words, size] with `layer` or `mix`.

        Parameters
        ----------
        layer : int or "all", optional
            Counts from the embeddings, 0. By default "all".
        """
        choice = LayerChoice(self.layers, layer, "all", mix, gamma)
        split = split_sentences(sentences, self.vector_size * len(choice.needed))
        results: dict[int, Floats] = {}
        with progress_bar(self._progress, "encoding", sum(map(len, split))) as bar:
            for batch in sorted_batches([len(words) + 2 for words in split], BATCH_WORDS):
                found = self._batch(batch, [self._spelt(split[index]) for index in batch])
                for index, layers in zip(batch, found, strict=True):
                    results[index] = choice(layers[choice.needed])
                    bar.update(len(split[index]))
        return results[0] if isinstance(sentences, str) else [results[n] for n in range(len(split))]

    def _spelt(self, words: list[str]) -> list[Spelling]:
        """With the two words that mark a sentence's ends."""
        marks = {"<S>": (SENTENCE_START,), "</S>": (SENTENCE_END,)}
        return [marks.get(word) or tuple(word.encode()) for word in ["<S>", *words, "</S>"]]

    def _batch(self, indices: list[int], sentences: list[list[Spelling]]) -> list[Floats]:
        options = self._options
        distinct = {word: row for row, word in enumerate({w: 0 for s in sentences for w in s})}
        table = self._encode_words(list(distinct))
        encoded = [table[[distinct[word] for word in sentence]] for sentence in sentences]
        # A row's state is [direction, layer, h then c].
        zero = np.zeros((2, options.layers, options.size + options.cell), np.float32)
        states = np.stack([self._states.get(index, zero) for index in indices])
        forward = self._run_stack(self._stacks[0], encoded, states[:, 0])
        backward = self._run_stack(self._stacks[1], [each[::-1] for each in encoded], states[:, 1])
        if self._stateful:
            self._states.update(zip(indices, states, strict=True))
        return [
            np.concatenate([ahead, back[:, ::-1]], axis=2)[:, 1:-1]
            for ahead, back in zip(forward, backward, strict=True)
        ]

    def _encode_words(self, words: Sequence[Spelling]) -> Floats:
        """A word is padded to the model's length. A longer one is read whole, and by itself."""
        length = self._options.word_length
        rows = [
            [WORD_START, *word, WORD_END, *[FILLER] * (length - 2 - len(word))] for word in words
        ]
        longest = max(map(len, rows))
        machine.check_memory(
            4 * longest * self._options.features, f"a word of {longest - 2:,} bytes", "split it"
        )
        vectors = np.empty((len(rows), self._options.size), np.float32)
        usual = [number for number, row in enumerate(rows) if len(row) == length]
        batches = [usual[start : start + 256] for start in range(0, len(usual), 256)]
        for batch in batches + [[number] for number, row in enumerate(rows) if len(row) > length]:
            characters = np.array([rows[number] for number in batch], np.int64)
            (vectors[batch],) = self._words.run({"characters": characters})
        return vectors

    def _run_stack(self, stack: Graph, sentences: list[Floats], states: Floats) -> list[Floats]:
        """Each sentence's [layers, words, size]. `states` is brought up to date in place."""
        size, lengths = self._options.size, np.array([len(words) for words in sentences])
        layers = np.zeros((self.layers, lengths.max(), len(sentences), size), np.float32)
        for row, words in enumerate(sentences):
            layers[0, : len(words), row] = words
        real = (np.arange(lengths.max())[:, None] < lengths)[..., None]
        for start in range(0, lengths.max(), BATCH_WORDS):
            span = slice(start, start + BATCH_WORDS)
            feed = {"words": layers[0, span], "real": real[span]}
            for layer in range(self._options.layers):
                feed[f"h{layer}"], feed[f"c{layer}"] = np.split(states[:, layer], [size], axis=1)
            outputs = stack.run(feed)
            layers[1:, span] = outputs[::3]
            states[...] = np.concatenate([np.stack(outputs[k::3], 1) for k in (1, 2)], axis=2)
        return [layers[:, :length, row] for row, length in enumerate(lengths)]
