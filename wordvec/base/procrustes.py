"""Orthogonal Procrustes: the rotation that best lays one set of directions on another."""

from collections.abc import Iterator

import numpy as np

from wordvec.base.arrays import Indices
from wordvec.base.cosine import Floats, row_blocks, unit


def _unit_pairs(source: Floats, target: Floats, pairs: Indices) -> Iterator[tuple[Floats, Floats]]:
    for block in row_blocks(len(pairs), source.shape[1]):
        yield unit(source[pairs[block, 0]]), unit(target[pairs[block, 1]])


def rotation(source: Floats, target: Floats, pairs: Indices) -> Floats:
    """The orthogonal R that minimises |A R - B|, for the paired rows at length 1.

    That maximises trace(R' A'B), so with A'B = U S V', R = U V' (Schönemann, 1966).
    """
    product = np.zeros((source.shape[1], target.shape[1]))
    for ours, theirs in _unit_pairs(source, target, pairs):
        product += ours.T @ theirs
    left, _, right = np.linalg.svd(product)
    return left @ right


def paired_distances(source: Floats, target: Floats, pairs: Indices) -> Floats:
    """The cosine distance within each pair of rows."""
    cosines = [np.einsum("ij,ij->i", *units) for units in _unit_pairs(source, target, pairs)]
    return np.maximum(1 - np.concatenate(cosines), 0)
