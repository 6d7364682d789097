"""One vector for each text: pooling, a model's dense layers, and normalisation."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import pairwise

import numpy as np
from safetensors.numpy import load_file

from wordvec.base import checks, cosine, machine
from wordvec.base.locks import cached_property
from wordvec.base.parallel import in_order
from wordvec.base.progress import progress_bar
from wordvec.contextual import folder
from wordvec.contextual.graph import Floats
from wordvec.contextual.network import Network
from wordvec.contextual.text import Tokenizer, checked
from wordvec.errors import BadValue, warn

# Texts are tokenised and sorted by length a block at a time, which bounds memory.
BLOCK_TEXTS = 4096
BLOCK_CHARACTERS = 4_000_000
# Past this many characters for each token of max_length=, a text is not even tokenised.
CHARACTERS_A_TOKEN = 200
TOKENIZER_BYTES = 100  # that the tokenizer holds for each character
SHORT_TEXT = 100_000  # characters that fit anywhere; looking up the memory would take longer

Rows = list[list[int]]  # the token ids of several texts, or of one text's windows
Advance = Callable[[int], object]
# From a window's [tokens, size] to one vector, by the names that sentence-transformers stores.
POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": lambda tokens: np.average(tokens, 0, np.arange(1, len(tokens) + 1)),
}


class BlockEncoder:
    """Turns a stream of texts into vectors. It reads each whole, unless it `cuts` at max_length."""

    tokenizer: Tokenizer
    max_length: int
    cuts: bool
    prompt: str  # what is put before every text
    prompts: dict[str, str]  # those that the model names
    _progress: bool
    _special = 0  # how many tokens of max_length are not the text's
    _side_by_side = 1  # how many blocks are encoded at once

    def size(self, pooling: str | None) -> int:
        """The vectors' length. Raises if the model has no such pooling."""
        raise NotImplementedError

    def ids(self, texts: list[str]) -> Rows:
        """Each text's tokens, after those of the prompt."""
        return self.tokenizer.ids([self.prompt + text for text in texts] if self.prompt else texts)

    def blocks(
        self, texts: Iterable[str], pooling: str | None, normalize: bool | None, total: int | None
    ) -> Iterator[Floats]:
        """The vectors in order, a block at a time, so that `texts` may be a stream."""

        done, cut = 0, list[int]()
        threads = self._side_by_side if total is None or total > BLOCK_TEXTS else 1
        with ExitStack() as stack:
            advance: Advance = int  # a hidden bar takes as long as a static model's short text
            if self._progress:
                advance = stack.enter_context(progress_bar(True, "encoding", total, "texts")).update
            encode = partial(self._block, pooling=pooling, normalize=normalize, advance=advance)
            for vectors, shortened in in_order(encode, in_blocks(texts), threads):
                cut += [done + place + 1 for place in shortened]
                done += len(vectors)
                yield vectors
        if cut:
            warn(
                f"{len(cut):,} of {done:,} texts were cut to the limit of {self.max_length:,} "
                f"tokens (the first is number {cut[0]:,}); without max_length they are read whole"
            )

    def _block(
        self, texts: list[str], pooling: str | None, normalize: bool | None, advance: Advance
    ) -> tuple[Floats, list[int]]:
        """Their vectors, and the places of those that were cut. `advance` counts them off."""
        raise NotImplementedError

    def _rows(self, texts: list[str]) -> tuple[Rows, list[int]]:
        """The tokens that are read, and the places of the texts that were cut."""
        return self._beginnings(texts) if self.cuts else (self._whole(texts), [])

    @property
    def _width(self) -> int:
        return self.max_length - self._special

    def _beginnings(self, texts: list[str]) -> tuple[Rows, list[int]]:
        """Each text's first tokens, and the places of the texts that go on beyond them."""
        most = CHARACTERS_A_TOKEN * self.max_length
        rows = self.ids([text[:most] for text in texts])
        cut = [n for n, row in enumerate(rows) if len(row) > self._width or len(texts[n]) > most]
        return [row[: self._width] for row in rows], cut

    def _whole(self, texts: list[str]) -> Rows:
        if (longest := max(map(len, texts))) > SHORT_TEXT:
            machine.check_memory(
                TOKENIZER_BYTES * longest,
                f"tokenising a text of {longest:,} characters",
                "split it, or give max_length= to read only its beginning",
            )
        return self.ids(texts)


class SentenceEncoder(BlockEncoder):
    """A network's vectors. A text that it cannot see at once is read in windows."""

    def __init__(self, network: Network, max_length: int | None, progress: bool) -> None:
        self._network, self._settings, self._progress = network, network.settings, progress
        self.tokenizer, self._special = network.tokenizer, len(network.tokenizer.frame)
        self.prompt, self.prompts = self._settings["prefix"], self._settings.get("prompts", {})
        self.truncate_dim: int | None = self._settings.get("truncate_dim")
        self.cuts = max_length is not None
        self.max_length = checks.integer(
            "max_length",
            self._settings["max_length"] if max_length is None else max_length,
            self._special + 1,
            self._settings["positions"],
        )

    def ids(self, texts: list[str]) -> Rows:
        if self.prompt and not self._settings.get("pools_prompt", True):
            raise BadValue(
                f"{self._network.name} leaves a prompt out of its pooling, which wordvec does not",
                "give no prompt; to an index, give query_prefix='' and document_prefix=''",
            )
        return self.tokenizer.ids([self._network.cased(self.prompt + text) for text in texts])

    def _block(
        self, texts: list[str], pooling: str | None, normalize: bool | None, advance: Advance
    ) -> tuple[Floats, list[int]]:
        rows, shortened = self._rows(texts)
        return self.vectors(rows, pooling, normalize, advance), shortened

    def vectors(
        self, rows: Rows, pooling: str | None, normalize: bool | None, advance: Advance
    ) -> Floats:
        """One vector for each row of ids."""
        windows = [self._windows(row) if len(row) > self._width else [row] for row in rows]
        vectors = self._pooled(windows, self._modes(pooling), advance)
        for weight, bias, activation in self._dense if pooling is None else []:
            vectors = vectors @ weight.T + bias
            if activation == "tanh":
                vectors = np.tanh(vectors)
        if normalize is None and self._settings["normalize"]:
            vectors = cosine.unit(vectors)  # before the cut, as in sentence-transformers
        vectors = np.ascontiguousarray(vectors[:, : self.size(pooling)])
        return cosine.unit(vectors) if normalize else vectors

    def tokenizer_json(self) -> str:
        """A tokenizer that needs no help to give these ids, but for the prompt's."""
        described = json.loads(self.tokenizer.inner.to_str())
        if self._settings["lower_case"]:
            steps = filter(None, [{"type": "Lowercase"}, described["normalizer"]])
            described["normalizer"] = {"type": "Sequence", "normalizers": list(steps)}
        return json.dumps(described)

    def _windows(self, row: list[int]) -> Rows:
        """A text in the fewest windows that hold it. They are equally long, so that none is a
        scrap without context, and each starts with the prompt."""
        prompt = self.ids([""])[0][: self._width // 2]
        # The prompt's last token may be another before a text than alone.
        start = len(prompt) - (row[: len(prompt)] != prompt)
        count = -((start - len(row)) // (self._width - start))
        borders = [start + (len(row) - start) * n // count for n in range(count + 1)]
        return [row[:start] + row[first:stop] for first, stop in pairwise(borders)]

    def _pooled(self, texts: list[Rows], modes: list[str], advance: Advance) -> Floats:
        """Pool each window as the model does, and then each text's windows."""
        rows = [window for windows in texts for window in windows]
        counts = np.array([len(windows) for windows in texts])
        starts = np.cumsum(counts) - counts
        firsts = set(starts.tolist())
        pooled = np.empty((len(modes), len(rows), self._settings["size"]), np.float32)
        for index, (tokens,) in self._network.states(rows, [-1]):
            pooled[:, index] = [POOLINGS[mode](tokens) for mode in modes]
            advance(int(index in firsts))
        return np.hstack(
            [
                np.maximum.reduceat(vectors, starts)
                if mode == "max"
                else np.add.reduceat(vectors, starts) / counts[:, None].astype(np.float32)
                for mode, vectors in zip(modes, pooled, strict=True)
            ]
        )

    def _modes(self, pooling: str | None) -> list[str]:
        if pooling is None:
            return self._settings["pooling"]
        checks.choice("pooling", pooling, ["cls", "mean"])
        last = pooling == "cls" and self._settings["architecture"] == "xlnet"  # its <cls> is last
        return ["lasttoken" if last else pooling]

    def size(self, pooling: str | None) -> int:
        size = len(self._modes(pooling)) * self._settings["size"]
        if pooling is not None:
            return size
        size = len(self._dense[-1][1]) if self._dense else size
        return min(size, self.truncate_dim or size)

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


def in_blocks(texts: Iterable[str]) -> Iterator[list[str]]:
    """The texts, checked, in lists of a bounded size."""
    block: list[str] = []
    characters = 0
    for number, text in enumerate(texts, 1):
        is_plain = type(text) is str and text.isascii()
        block.append(text if is_plain else checked(f"text number {number:,}", text))
        characters += len(text)
        if len(block) == BLOCK_TEXTS or characters >= BLOCK_CHARACTERS:
            yield block
            block, characters = [], 0
    if block:
        yield block
