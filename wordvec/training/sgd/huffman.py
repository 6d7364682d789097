"""Each word's path through the Huffman tree of hierarchical softmax, kept as the words change."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec._native import sgd as native
from wordvec.base.arrays import Arrays

_TYPES = {"offsets": "int64", "nodes": "int32", "bits": "uint8"}


class Tree(NamedTuple):
    """Word w's path is nodes[offsets[w]:offsets[w + 1]], from the root, which is node 0.

    Nodes are numbered by falling frequency. The chance of bit 0 is sigmoid(hidden . node's row).
    """

    offsets: NDArray[np.int64]
    nodes: NDArray[np.int32]
    bits: NDArray[np.uint8]


def huffman_tree(counts: NDArray[np.int64]) -> Tree:
    """Stored models rely on this: equal counts must give the same tree in every release."""
    words = len(counts)
    root = 2 * words - 2
    order = np.argsort(-counts, kind="stable")
    parent, bit = np.empty(root + 1, np.int32), np.empty(root + 1, np.uint8)
    # Counts of 0 would form one chain, as long as they are many.
    native.huffman(np.maximum(counts[order], 1).astype(np.int64), parent, bit)
    parent[order], bit[order] = parent[:words].copy(), bit[:words].copy()

    lengths = np.zeros(words, np.int64)
    above = parent[:words]
    while (unfinished := above >= 0).any():
        lengths += unfinished
        above = parent[above]  # -1 indexes the root, whose parent is -1 again
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    nodes, bits = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.uint8)
    child, place = np.arange(words), offsets[1:] - 1
    while (unfinished := child != root).any():
        child, place = child[unfinished], place[unfinished]
        nodes[place], bits[place] = root - parent[child], bit[child]
        child, place = parent[child], place - 1
    return Tree(offsets, nodes, bits)


def node_totals(tree: Tree, amounts: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each node, the sum of the amounts of the words below it."""
    totals = np.zeros(len(amounts) - 1)
    lengths = np.diff(tree.offsets)
    for depth in range(lengths.max()):
        deep = lengths > depth
        nodes = tree.nodes[tree.offsets[:-1][deep] + depth]
        totals += np.bincount(nodes, amounts[deep], len(totals))
    return totals


def reordered(tree: Tree, order: NDArray[np.intp]) -> Tree:
    """Word i gets the path of word order[i]."""
    lengths = np.diff(tree.offsets)[order]
    offsets = np.append(0, np.cumsum(lengths))
    places = np.repeat(tree.offsets[order] - offsets[:-1], lengths) + np.arange(offsets[-1])
    return Tree(offsets, tree.nodes[places], tree.bits[places])


def grafted(tree: Tree, words: int) -> Tree:
    """Add words, up to so many, in a balanced subtree that takes the place of one rare word."""
    known = len(tree.offsets) - 1
    host = known // 2 + int(np.diff(tree.offsets[known // 2 :]).argmin())
    above, leaves = slice(*tree.offsets[host : host + 2]), words - known + 1
    nodes, bits = [tree.nodes], [tree.bits]
    for leaf in range(leaves, 2 * leaves):  # numbered as in a heap, whose root is 1
        shifts = np.arange(leaf.bit_length() - 1, 0, -1)
        nodes.append(np.append(tree.nodes[above], known - 2 + (leaf >> shifts)).astype(np.int32))
        bits.append(np.append(tree.bits[above], leaf >> shifts - 1 & 1).astype(np.uint8))
    offsets = np.append(tree.offsets[:-1], np.cumsum([len(path) for path in nodes]))
    order = np.append(np.arange(known), np.arange(known + 1, words + 1))
    order[host] = known
    return reordered(Tree(offsets, np.concatenate(nodes), np.concatenate(bits)), order)


def to_arrays(tree: Tree) -> Arrays:
    return {f"tree_{name}": array for name, array in tree._asdict().items()}


def from_arrays(arrays: Arrays, words: int) -> Tree | None:
    """The tree in a file, if it has one. Kernels index by it unchecked, so it is checked here."""
    if "tree_offsets" not in arrays:
        return None
    parts = _TYPES.items()
    offsets, nodes, bits = tree = Tree(*(arrays[f"tree_{name}"].astype(to) for name, to in parts))
    if not (
        offsets.shape == (words + 1,)
        and offsets[0] == 0
        and nodes.shape == bits.shape == (offsets[-1],)
        and (np.diff(offsets) >= (words > 1)).all()
        and ((nodes >= 0) & (nodes < words - 1) & (bits <= 1)).all()
    ):
        raise ValueError("its tree is broken")
    return tree
