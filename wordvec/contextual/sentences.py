"""One vector for each text: pooling, a model's dense layers, and normalisation."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from safetensors.numpy import load_file

from wordvec.base import checks
from wordvec.base.progress import progress_bar
from wordvec.contextual import folder
from wordvec.contextual.graph import Floats
from wordvec.contextual.network import Network
from wordvec.contextual.pooling import POOLINGS
from wordvec.contextual.text import checked
from wordvec.errors import warn

# Texts are tokenised and sorted by length a block at a time, which bounds memory.
BLOCK_TEXTS = 4096
BLOCK_CHARACTERS = 4_000_000
# Past this many characters for each token of the limit, a text is not even tokenised.
CHARACTERS_A_TOKEN = 200


class SentenceEncoder:
    def __init__(self, network: Network, max_length: int | None, progress: bool) -> None:
        self._network, self._settings, self._progress = network, network.settings, progress
        self.max_length = checks.integer(
            "max_length",
            self._settings["max_length"] if max_length is None else max_length,
            len(network.tokenizer.frame) + 1,
            self._settings["positions"],
        )

    def blocks(
        self, texts: Iterable[str], pooling: str | None, normalize: bool | None, total: int | None
    ) -> Iterator[Floats]:
        """The vectors in order, a block at a time, so that `texts` may be a stream."""
        modes = self._modes(pooling)
        width = self.max_length - len(self._network.tokenizer.frame)
        most = CHARACTERS_A_TOKEN * self.max_length
        done = cut = first_cut = 0
        with progress_bar(self._progress, "encoding", total, "texts") as bar:
            for block in _in_blocks(texts):
                prefix = self._settings["prefix"]
                rows = self._network.tokenizer.ids(
                    [self._network.cased(prefix + t[:most]) for t in block]
                )
                for place, (text, row) in enumerate(zip(block, rows, strict=True)):
                    if len(row) > width or len(text) > most:
                        del row[width:]
                        cut += 1
                        first_cut = first_cut or done + place + 1
                pooled = np.empty((len(rows), len(modes) * self._settings["size"]), np.float32)
                for index, (tokens,) in self._network.states(rows, [-1]):
                    pooled[index] = np.concatenate([POOLINGS[mode](tokens) for mode in modes])
                    bar.update(1)
                done += len(block)
                yield self._finish(pooled, pooling is None, normalize)
        if cut:
            warn(
                f"{cut:,} of {done:,} texts were cut to the limit of {self.max_length:,} tokens "
                f"(the first is number {first_cut:,}); split them, "
                "or use word_vectors, which reads all"
            )

    def _modes(self, pooling: str | None) -> list[str]:
        if pooling is None:
            return self._settings["pooling"]
        checks.choice("pooling", pooling, ["cls", "mean"])
        last = pooling == "cls" and self._settings["architecture"] == "xlnet"  # its <cls> is last
        return ["lasttoken" if last else pooling]

    def size(self, pooling: str | None) -> int:
        if pooling is None and self._dense:
            return len(self._dense[-1][1])
        return len(self._modes(pooling)) * self._settings["size"]

    @cached_property
    def _dense(self) -> list[tuple[Floats, Floats, str]]:
        """The weight, bias and activation of each layer that follows the model's own pooling."""
        if not self._settings["dense"]:
            return []
        arrays = load_file(self._network.folder.path / folder.DENSE)
        return [
            (arrays[f"{index}.weight"], arrays[f"{index}.bias"], activation)
            for index, activation in enumerate(self._settings["dense"])
        ]

    def _finish(self, vectors: Floats, own_pooling: bool, normalize: bool | None) -> Floats:
        for weight, bias, activation in self._dense if own_pooling else []:
            vectors = vectors @ weight.T + bias
            if activation == "tanh":
                vectors = np.tanh(vectors)
        if self._settings["normalize"] if normalize is None else normalize:
            vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors


def _in_blocks(texts: Iterable[str]) -> Iterator[list[str]]:
    block: list[str] = []
    characters = 0
    for number, text in enumerate(texts, 1):
        block.append(checked(f"text number {number:,}", text))
        characters += len(text)
        if len(block) == BLOCK_TEXTS or characters >= BLOCK_CHARACTERS:
            yield block
            block, characters = [], 0
    if block:
        yield block
