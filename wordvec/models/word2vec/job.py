"""One run of a Word2Vec: its weights in the kernels' layout, bound to a corpus."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wordvec.base.rows import Matrix
from wordvec.corpus import Corpus
from wordvec.errors import BadValue
from wordvec.io.container import Stored
from wordvec.models.checkpoint import digest
from wordvec.models.job import Cursor, Step
from wordvec.models.pretrained import Mask
from wordvec.models.vocabulary import counts_of
from wordvec.models.word2vec import limits
from wordvec.models.word2vec.layout import closed_up, padded
from wordvec.sgd.huffman import huffman_tree
from wordvec.sgd.kernel import Kernel
from wordvec.sgd.tables import Tables

if TYPE_CHECKING:
    from wordvec.models.word2vec.model import Word2Vec


@dataclass
class Weights:
    size: int
    inputs: Matrix
    outputs: Matrix | None
    nodes: Matrix | None


class Word2VecJob:
    """Until `close`, the model's matrices are strided views of this job's padded ones."""

    unit = "words"

    def __init__(
        self,
        model: "Word2Vec",
        options: dict[str, Any],
        corpus: Corpus,
        held_out: Corpus | None,
        frozen: Mask | None,
    ) -> None:
        self.model, self.corpus, self.frozen = model, corpus, frozen
        self.epochs, self.length = options["epochs"], len(corpus.encoded.ids)
        self.counts = counts_of(model.wv)
        self.lookup = _lookup(model, corpus, "the corpus", "call build_vocab(update=True) first")
        self._held_out = None
        if held_out is not None:
            self._held_out = held_out, _lookup(model, held_out, "held_out", "give other text")
        if model.softmax:
            limits.check_softmax_time(model, self.epochs, self.counts, corpus, self.lookup)
        self._options, self._seed = options, model.seed
        self._settings = model._kernel_settings(int(self.counts.sum()))
        self.weights = _take_weights(model)
        self._kernel: Kernel | None = None

    @property
    def kernel(self) -> Kernel:
        """Made on first use, so that it sets out from any resumed weights."""
        if self._kernel is None:
            workers = self._options["workers"]
            tree = huffman_tree(self.counts) if self._settings.hs else None
            tables = Tables(self.counts, self._settings, self.weights.size, workers, tree)
            self._kernel = Kernel(tables, self._matrices(), self._seed, self.frozen)
        return self._kernel

    def advance(self, cursor: Cursor, stop: int, seconds: float) -> Step:
        if self._kernel is None:
            self.held_out_loss()  # so that text with nothing to score is refused before an epoch
        tally = self.kernel.train(
            self.corpus.encoded.ids,
            self.lookup,
            cursor.position,
            stop,
            epoch=cursor.first_epoch + cursor.epoch,
            alpha=(self.alpha(cursor.epoch), self.alpha(cursor.epoch + 1)),
            seconds=seconds,
        )
        return Step(tally.position, tally.loss, tally.predictions, tally.words)

    def alpha(self, epochs_done: float) -> float:
        share = epochs_done / self.epochs
        return (1 - share) * self._options["alpha"] + share * self._options["min_alpha"]

    def held_out_loss(self) -> float | None:
        if self._held_out is None:
            return None
        corpus, lookup = self._held_out
        tally = self.kernel.evaluate(corpus.encoded.ids, lookup)
        if not tally.predictions:
            raise BadValue(
                "no line of held_out keeps two known words after subsampling; give more text"
            )
        if not math.isfinite(tally.loss):
            raise FloatingPointError
        return float(np.float32(tally.loss / tally.predictions))

    def publish(self) -> None:
        self.model.wv.storage.changed()

    def recipe(self) -> dict[str, Any]:
        return {
            **{name: value for name, value in self._options.items() if name != "workers"},
            "corpus": self.corpus.encoded.digest(),
            "held_out": None if self._held_out is None else self._held_out[0].encoded.digest(),
            "freeze": None if self.frozen is None else digest([self.frozen]),
        }

    def resume(self, stored: Stored) -> None:
        for name, matrix in self._matrices().items():
            matrix[:, : self.weights.size] = stored.arrays[name]
        self.model._run_start = stored.info["run_start"]

    def close(self, *, in_place: bool) -> None:
        """Give the model contiguous matrices. `in_place` spoils any views taken during the run."""
        self._kernel = None
        model, size = self.model, self.weights.size
        matrices = self._matrices()
        del self.weights  # so that each padded matrix is freed before the next is copied

        def plain(name: str) -> Matrix:
            matrix = matrices.pop(name)
            return closed_up(matrix, size) if in_place else np.ascontiguousarray(matrix[:, :size])

        model.wv.vectors = plain("vectors")
        model._outputs = plain("outputs") if "outputs" in matrices else None
        model._nodes = plain("nodes") if "nodes" in matrices else None

    def _matrices(self) -> dict[str, Matrix]:
        """By their names in a file."""
        weights = self.weights
        named = {"vectors": weights.inputs, "outputs": weights.outputs, "nodes": weights.nodes}
        return {name: matrix for name, matrix in named.items() if matrix is not None}


def _lookup(model: "Word2Vec", corpus: Corpus, name: str, cure: str) -> NDArray[np.int32]:
    lookup = corpus.encoded.lookup(model.wv.index_to_key)
    if not (lookup >= 0).any():
        raise BadValue(f"no word of {name} is in the model's vocabulary; {cure}")
    return lookup


def _take_weights(model: "Word2Vec") -> Weights:
    """Pad one matrix at a time, and let go of its plain form before the next."""
    words, size = len(model.wv), model.vector_size
    inputs = padded(model.wv.vectors, words, size)
    model.wv.vectors = inputs[:, :size]
    outputs = padded(model._outputs, words, size) if model._has_outputs() else None
    model._outputs = None if outputs is None else outputs[:, :size]
    nodes = padded(model._tree_nodes(), max(words - 1, 1), size) if model.hs else None
    model._nodes = None if nodes is None else nodes[:, :size]
    return Weights(size, inputs, outputs, nodes)
