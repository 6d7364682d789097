"""ELMo: word vectors from a character CNN and two stacks of LSTMs."""

from collections.abc import Iterable, Sequence
from typing import overload

import numpy as np

from wordvec.base import machine
from wordvec.base.progress import progress_bar
from wordvec.contextual import elmo_files, elmo_graph
from wordvec.contextual.graph import Floats, Graph
from wordvec.contextual.layers import Layer, LayerChoice
from wordvec.contextual.text import Sentence, listed, sorted_batches, words_of
from wordvec.errors import warn
from wordvec.io.paths import StrPath, given_path

SENTENCE_START, SENTENCE_END, WORD_START, WORD_END, FILLER = range(256, 261)
BATCH_WORDS = 2048  # of one run of a graph; a longer sentence takes several, carrying its state

Spelling = tuple[int, ...]


class Elmo:
    """A model from its published options.json and weights.hdf5.

    Parameters
    ----------
    options, weights : str or Path
        The two files.
    stateful : bool, default False
        By default equal input gives equal output. If true, as in the original programs, the k-th
        sentence of a call starts from the LSTM state that the last k-th sentence left.
    workers : int, optional
        Threads; by default all usable cores.
    progress : bool, default False
        Show progress bars.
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
        self,
        sentences: str,
        *,
        layer: Layer | None = ...,
        mix: Iterable[float] | None = ...,
        gamma: float = ...,
    ) -> Floats: ...
    @overload
    def word_vectors(
        self,
        sentences: Iterable[Sentence],
        *,
        layer: Layer | None = ...,
        mix: Iterable[float] | None = ...,
        gamma: float = ...,
    ) -> list[Floats]: ...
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
        sentences : str or iterable
            Each is a list of words, or a string to split at whitespace. A lone string gives its
            one array, not a list.
        layer : int or "all", optional
            Counts from the embeddings, 0. By default "all".
        mix : list of float, optional
            One number a layer, for gamma * sum(softmax(mix) * layers). Zeros give their mean.
        gamma : float, default 1.0
            A factor on the result.
        """
        choice = LayerChoice(self.layers, layer, "all", mix, gamma)
        split = [
            words_of(f"sentence {index:,}", sentence)
            for index, sentence in enumerate(listed("sentences", sentences))
        ]
        total, most = sum(map(len, split)), self._options.word_length - 2
        machine.check_memory(
            4 * total * self.vector_size * len(choice.needed),
            f"holding the vectors of {total:,} words",
            "give fewer sentences at a time",
        )
        if long := [word for words in split for word in words if len(word.encode()) > most]:
            warn(
                f"ELMo reads the first {most} bytes of a word, which cuts {len(long):,}, "
                f"such as {long[0]!r:.60}; split them"
            )
        results: dict[int, Floats] = {}
        with progress_bar(self._progress, "encoding", total) as bar:
            for batch in sorted_batches([len(words) + 2 for words in split], BATCH_WORDS):
                found = self._batch(batch, [self._spelt(split[index]) for index in batch])
                for index, layers in zip(batch, found, strict=True):
                    results[index] = choice(layers[choice.needed])
                    bar.update(len(split[index]))
        return results[0] if isinstance(sentences, str) else [results[n] for n in range(len(split))]

    def _spelt(self, words: list[str]) -> list[Spelling]:
        """With the two words that mark a sentence's ends."""
        marks = {"<S>": (SENTENCE_START,), "</S>": (SENTENCE_END,)}
        most = self._options.word_length - 2
        return [marks.get(word) or tuple(word.encode()[:most]) for word in ["<S>", *words, "</S>"]]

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
        characters = np.full((len(words), self._options.word_length), FILLER, np.int64)
        for row, word in zip(characters, words, strict=True):
            row[: len(word) + 2] = WORD_START, *word, WORD_END
        parts = np.split(characters, range(256, len(words), 256))
        return np.concatenate([self._words.run({"characters": part})[0] for part in parts])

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
