"""A classifier's dictionary and matrices: predicting with them, and storing them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec._native.classify import Predictor, WordTable
from wordvec.base import checks, machine
from wordvec.base.arrays import Arrays
from wordvec.base.keys import PackedStrings, pack
from wordvec.base.locks import cached_property
from wordvec.base.rows import Matrix, padded_zeros
from wordvec.errors import BadValue
from wordvec.io.container import Info
from wordvec.io.storable import State
from wordvec.models.classifier.texts import Texts
from wordvec.training.sgd.huffman import Tree, huffman_tree
from wordvec.vectors.subwords.binary import Header, ModelFile
from wordvec.vectors.subwords.embeddings import (
    Embeddings,
    floats_of,
    matrix_arrays,
    matrix_from_arrays,
)
from wordvec.vectors.subwords.quantized import Quantized

LABEL_PREFIX = "__label__"
PREFIX = LABEL_PREFIX.encode()
DECODED_BYTES = 32 << 20  # quantised inputs that take no more as floats are decoded once


class Predictions(NamedTuple):
    labels: NDArray[np.int32]  # [texts, k]: the best first, and -1 after the last
    probabilities: Matrix  # [texts, k]
    has_features: NDArray[np.bool_]

    def lists(self) -> Iterator[tuple[list[int], Matrix]]:
        """For each text, its labels and their probabilities."""
        found = (self.labels >= 0).sum(axis=1).tolist()
        for labels, chances, n in zip(self.labels.tolist(), self.probabilities, found, strict=True):
            yield labels[:n], chances[:n]


def label_tree(counts: NDArray[np.int64]) -> Tree:
    """fastText's tree, for kernels that follow word2vec: the root is last, and the bits flip."""
    tree = huffman_tree(counts)
    return Tree(tree.offsets, np.int32(len(counts) - 2) - tree.nodes, tree.bits ^ np.uint8(1))


def _children(tree: Tree) -> NDArray[np.int32]:
    labels = len(tree.offsets) - 1
    children, below = np.zeros((labels, 2), np.int32), np.roll(tree.nodes, -1)
    if labels > 1:
        below[tree.offsets[1:] - 1] = ~np.arange(labels)
        children[tree.nodes, 1 - tree.bits] = below
    return children


def _table(words: PackedStrings, counts: NDArray[np.int64]) -> WordTable:
    table = WordTable()
    table.add(*words, counts)
    if len(table) < len(counts):
        raise BadValue("the model is damaged: its dictionary holds a word twice", "copy it again")
    return table


class Classifier:
    """What a supervised ModelFile holds, in a form that can grow. Labels are whole tokens.

    Any number of threads may predict, but none while it grows. A trainer then calls `changed`.
    """

    def __init__(self, file: ModelFile, prefix: bytes = PREFIX) -> None:
        if file.header.model != "supervised":
            raise BadValue(
                f"this is a {file.header.model} model, which has word vectors and no classifier",
                "prediction needs a supervised model",
            )
        self.header, self.tokens, self.prefix = file.header, file.tokens, prefix
        self.words = _table(file.words, file.word_counts)
        self.labels, self.label_counts = file.labels, file.label_counts
        self.inputs, self.outputs = file.inputs, file.outputs
        self.changed()

    def file(self) -> ModelFile:
        """The model as it is now, with the same matrices."""
        words, counts = self.words.contents()
        dictionary = PackedStrings(*words), counts, self.labels, self.label_counts, self.tokens
        return ModelFile(self.header, *dictionary, self.inputs, self.outputs)

    @property
    def is_quantized(self) -> bool:
        return isinstance(self.inputs.matrix, Quantized)

    @cached_property
    def tree(self) -> Tree | None:
        """Of hierarchical softmax, whose labels and their counts never change."""
        return label_tree(self.label_counts) if self.header.loss == "hs" else None

    def changed(self) -> None:
        """Make predictions follow the dictionary and the matrices as they are now."""
        layout, size = self.inputs.layout(), self.inputs.size
        if self.is_quantized and 4 * size * len(layout.matrix) <= DECODED_BYTES:
            layout = layout._replace(matrix=layout.matrix[:])
        outputs = padded_zeros(len(self.labels), size)
        outputs[:, :size] = floats_of(self.outputs)
        self._predictor = Predictor(
            self.words,
            _table(pack(self.labels), self.label_counts),
            self.prefix,
            layout,
            self.inputs.words,
            self.header.wordNgrams,
            self.header.loss,
            outputs,
            None if self.tree is None else _children(self.tree),
            machine.cpu_family(),
        )

    def top(self, k: int) -> int:
        """Check how many labels a user asks for. -1 is all."""
        return len(self.labels) if k == -1 else min(checks.integer("k", k), len(self.labels))

    def predict(
        self, texts: Texts, k: int, threshold: float, workers: int, *, like_fasttext: bool
    ) -> Iterator[Predictions]:
        """Each text's best `k` labels of at least this probability, in batches of bounded size."""
        k, threshold = self.top(k), checks.number("threshold", threshold)
        for batch in texts.batches(k):
            results = self._predictor.run(batch, k, threshold, like_fasttext, False, workers)
            yield Predictions(*results[:3])

    def text_vectors(self, texts: Texts, workers: int) -> Matrix:
        """The mean of each text's features."""
        batches = texts.batches(self.inputs.size)
        return np.vstack([self._predictor.run(b, 0, 0, True, True, workers)[3] for b in batches])


def to_stored(model: ModelFile) -> State:
    """The info and the arrays that a native file or a pickle holds of any fastText model."""
    arrays: Arrays = {"word_counts": model.word_counts, "label_counts": model.label_counts}
    arrays |= model.words.arrays("word") | pack(model.labels).arrays("label")
    arrays |= model.inputs.arrays() | matrix_arrays(model.outputs, "outputs")
    return {"header": model.header._asdict(), "total_count": model.tokens}, arrays


def from_stored(info: Info, arrays: Arrays) -> ModelFile:
    """Wrap the arrays. For a file's, call it under `container.damage_errors`."""
    header = Header(**info["header"])
    if not all(map(isinstance, header, Header.__annotations__.values())):
        raise ValueError("its settings are of the wrong type")
    return ModelFile(
        header,
        PackedStrings.from_arrays(arrays, "word"),
        arrays["word_counts"],
        PackedStrings.from_arrays(arrays, "label").unpack(),
        arrays["label_counts"],
        int(info["total_count"]),
        Embeddings.from_arrays(arrays),
        matrix_from_arrays(arrays, "outputs"),
    )
