"""The probability of every word, given a hidden vector, under each objective."""

import numpy as np
from numpy.typing import NDArray

from wordvec.base.rows import Matrix
from wordvec.sgd.huffman import huffman_tree


def softmax_probabilities(hidden: Matrix, outputs: Matrix) -> NDArray[np.float64]:
    scores = (outputs @ hidden).astype(np.float64)
    weights = np.exp(scores - scores.max())
    return weights / weights.sum()


def tree_probabilities(
    hidden: Matrix, nodes: Matrix, counts: NDArray[np.int64]
) -> NDArray[np.float64]:
    """The product, along each word's path, of sigmoid(score) at bit 0 and sigmoid(-score) at 1."""
    if len(counts) == 1:
        return np.ones(1)
    tree = huffman_tree(counts)
    scores = (nodes @ hidden).astype(np.float64)
    costs = np.logaddexp(0, [-scores, scores])  # -log P, by bit and node
    starts = tree.offsets[:-1].astype(np.intp)
    return np.exp(-np.add.reduceat(costs[tree.bits, tree.nodes], starts))
