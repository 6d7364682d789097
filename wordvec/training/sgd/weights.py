"""The weights of an SGD model: input embeddings, output embeddings, and a tree with its nodes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec.base.arrays import Arrays
from wordvec.base.rows import Matrix, Rows
from wordvec.errors import BadValue
from wordvec.training.sgd import huffman
from wordvec.training.sgd.huffman import Tree, huffman_tree
from wordvec.training.sgd.sampling import randomize
from wordvec.training.sgd.settings import SgdSettings
from wordvec.training.sgd.tables import Tables
from wordvec.training.vocabulary import Counts, NotReady
from wordvec.training.weights import Role, Weights


def random_rows(length: int, size: int, seed: int, first_row: int = 0, workers: int = 1) -> Rows:
    """Starting vectors, which depend on the seed and the row's number alone."""
    rows = Rows.zeros(length, size)
    randomize(rows.padded(), size, seed, first_row, workers)
    return rows


def halve_untrained(vectors: Matrix, seed: int) -> Matrix:
    """The vectors as release 0.1.0 would have them, whose starting range was half as wide."""
    fresh = random_rows(len(vectors), vectors.shape[1], seed).view
    is_untrained = (vectors == fresh).all(axis=1, keepdims=True)
    return np.where(is_untrained, vectors / 2, vectors)


class SgdWeights(Weights):
    """Holds "vectors" and, as the objective needs them, "outputs" and "nodes".

    A node's weights mean something only in the tree that they were trained in. So the tree stays
    as it is when counts change, and a word that is added by hand is grafted on.
    """

    def __init__(self) -> None:
        super().__init__()
        self._tree: Tree | None = None
        self._tree_counts: Counts | None = None  # if set, the tree is their Huffman tree
        self._tables: tuple[Any, Tables] | None = None  # with what they were made from

    @property
    def tree(self) -> Tree | None:
        if self._tree is None and self._tree_counts is not None:
            self._tree = huffman_tree(self._tree_counts)
        return self._tree

    def check_trained(self, *names: str) -> None:
        """Raise if these targets are all zero beside trained inputs: they then predict noise.

        A new model, whose inputs are still within their starting range, answers as gensim's does.
        """
        held = [self.matrices[name].view for name in names if name in self.matrices]
        if self.training.locked() or any(rows[0].any() or rows.any() for rows in held):
            return
        inputs = (rows for n, rows in self.matrices.items() if self.roles[n] is not Role.TARGET)
        is_trained = any(np.abs(r.view[:1000]).max(initial=0) * r.size > 1.001 for r in inputs)
        if is_trained and len(self._vocabulary) > 1:  # one word is certain
            raise NotReady(
                "the model has vectors but no output weights: it began from pretrained=, its file "
                "had none, or build_vocab(update=True) changed its tree",
                "train it first",
            )

    def fit(self, counts: Counts, settings: SgdSettings) -> None:
        """Give these words all the target rows that they lack, as zeros."""
        size = settings.target_size
        with self.lock:
            if settings.has_outputs and "outputs" not in self.matrices:
                self.hold("outputs", Role.TARGET, Rows.zeros(len(counts), size))
            if settings.hs and "nodes" not in self.matrices:
                self.hold("nodes", Role.TARGET, Rows.zeros(max(len(counts) - 1, 1), size))
                self._tree, self._tree_counts = None, counts.copy()
            self._grow(len(counts))

    def _grow(self, words: int) -> None:
        if "outputs" in self.matrices and len(self.matrices["outputs"]) != words:
            if len(self.matrices["outputs"]) > words:
                raise BadValue("model.wv has lost words")
            self.matrices["outputs"].resize(words)
        if "nodes" in self.matrices and self._leaves() != words:
            assert self.tree is not None
            if self._leaves() > words:
                raise BadValue("model.wv has lost words")
            self.matrices["nodes"].resize(words - 1)
            self._tree, self._tree_counts = huffman.grafted(self.tree, words), None

    def _leaves(self) -> int:
        if self._tree_counts is not None:
            return len(self._tree_counts)
        return len(self._tree.offsets) - 1 if self._tree else 0

    def _reorder(self, order: NDArray[np.intp]) -> None:
        self._grow(len(order))
        if "outputs" in self.matrices:
            self.hold("outputs", Role.TARGET, Rows(self.matrices["outputs"].view[order]))
        if self.tree:
            self._tree, self._tree_counts = huffman.reordered(self.tree, order), None

    def rebuild_tree(self, counts: Counts) -> None:
        """Forget the nodes, unless these counts give the tree that they were trained in."""
        pairs: Any = zip(self.tree, huffman_tree(counts), strict=True) if self.tree else ()
        if not all(np.array_equal(*pair) for pair in pairs):
            del self.matrices["nodes"], self.roles["nodes"]
        self._tree, self._tree_counts = None, counts.copy() if "nodes" in self.matrices else None

    def tables(self, counts: Counts, state: object, settings: SgdSettings) -> Tables:
        """Kept from one run to the next, as long as the vocabulary's `state` is the same."""
        source = state, settings.for_kernel(1), settings.vector_size
        with self.lock:  # inference asks for them from any thread
            if self._tables is None or self._tables[0] != source:
                self._tables = None  # freed first
                for_kernel = settings.for_kernel(int(counts.sum()))
                tree = self.tree if settings.hs else None
                self._tables = source, Tables(counts, for_kernel, settings.vector_size, tree)
            return self._tables[1]

    def tree_arrays(self, counts: Counts) -> Arrays:
        """The tree, for a file: nothing if a reader can build it from the words' counts."""
        if self._tree_counts is not None and np.array_equal(self._tree_counts, counts):
            return {}
        return huffman.to_arrays(self.tree) if self.tree else {}

    def restore(self, arrays: Arrays, counts: Counts, size: int) -> None:
        """Take over the targets of a file. Raises ValueError if they do not fit these words."""
        for name, length in {"outputs": len(counts), "nodes": max(len(counts) - 1, 1)}.items():
            if name in arrays:
                if arrays[name].shape != (length, size):
                    raise ValueError("its matrices disagree")
                self.hold(name, Role.TARGET, Rows(arrays[name]))
        if "nodes" in arrays:
            self._tree = huffman.from_arrays(arrays, len(counts))
            self._tree_counts = None if self._tree else counts.copy()
