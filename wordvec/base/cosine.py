"""Cosines against a matrix of any float type, with no normalised copy of it.

A row with no direction (all zeros, or not finite) has cosine 0 with everything. Any other row has
its true cosine, however large or small its numbers.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordvec._native import cosine as native
from wordvec.base import machine
from wordvec.errors import BadValue

Floats = NDArray[np.floating[Any]]

BLOCK_CELLS = 1 << 22  # the most numbers that one step of a search copies or scores
_BYTES_PER_THREAD = 1 << 22  # for less, starting a thread costs more than it saves
_SHORTEST, _LONGEST = 1e-15, 1e15  # lengths whose squares float32 holds in full precision


def widened(values: ArrayLike) -> Floats:
    """At least float32: BLAS has no float16, and sums in it lose too much."""
    array = np.asarray(values)
    return array if array.dtype in (np.float32, np.float64) else array.astype(np.float32)


def row_blocks(rows: int, width: int, cells: int | None = None) -> Iterator[slice]:
    """Slices that cover `rows` rows, each of at most `cells` cells: by default, BLOCK_CELLS."""
    step = max(1, (cells or BLOCK_CELLS) // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def _extreme(norms: Floats) -> NDArray[np.intp]:
    """The rows whose squares may overflow or vanish, and those with no direction."""
    if not len(norms) or (norms.min() > _SHORTEST and norms.max() < _LONGEST):
        return np.empty(0, np.intp)
    return np.flatnonzero(~((norms > _SHORTEST) & (norms < _LONGEST)))


def _polar(rows: Floats) -> tuple[Floats, Floats]:
    """Each row's direction and length, with its largest number divided out before squaring."""
    rows = widened(rows)
    largest = np.abs(rows).max(axis=1, initial=0)
    usable = np.isfinite(largest) & (largest > 0)
    scaled = np.where(usable[:, None], rows, 0) / np.where(usable, largest, 1)[:, None]
    lengths = np.where(usable, np.sqrt(np.einsum("ij,ij->i", scaled, scaled)), 1)
    with np.errstate(over="ignore"):
        return scaled / lengths[:, None], lengths * largest


def row_norms(vectors: Floats) -> Floats:
    """Each row's length, which is infinite only if the float type cannot hold it."""
    norms = np.empty(len(vectors), np.promote_types(vectors.dtype, np.float32))
    for block in row_blocks(*vectors.shape):
        rows = widened(vectors[block])
        norms[block] = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        if len(extreme := _extreme(norms[block])):
            norms[block][extreme] = _polar(rows[extreme])[1]
    return norms


def divide_by_norms(rows: Floats, norms: Floats) -> Floats:
    """Scale the rows of a matrix to length 1, in place. Those with no direction become zeros."""
    if not len(extreme := _extreme(norms)):
        return np.divide(rows, norms[:, None], out=rows)
    units, divisors = _polar(rows[extreme])[0], norms.copy()
    divisors[extreme] = 1
    rows /= divisors[:, None]
    rows[extreme] = units
    return rows


def unit(vectors: ArrayLike) -> Floats:
    """A copy of one vector, or of each row, at length 1."""
    array = np.asarray(vectors)
    rows = np.array(widened(array), ndmin=2)
    if len(rows) == 1:  # as most queries are: the same arithmetic in fewer calls
        norm = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        if _SHORTEST < norm[0] < _LONGEST:
            return np.divide(rows, norm, out=rows).reshape(array.shape)
    return divide_by_norms(rows, row_norms(rows)).reshape(array.shape)


def cosines(vectors: Floats, query: Floats, rows: NDArray[np.intp] | None = None) -> Floats:
    """The cosine of each row, or of each of `rows`, with a query of length 1."""
    (length, size), dtype = vectors.shape, np.promote_types(vectors.dtype, np.float32)
    if np.shape(query) != (size,):
        raise BadValue(f"expected a vector of {size} numbers, not one of shape {np.shape(query)}")
    scores = np.zeros(length if rows is None else len(rows), dtype)
    if not len(scores) or not size:
        return scores
    if rows is not None and not 0 <= rows.min() <= rows.max() < length:
        raise IndexError("a row is outside the matrix")
    query = np.array(query, dtype)
    if vectors.dtype != dtype or not vectors.flags.aligned or not vectors[0].flags.c_contiguous:
        for block in row_blocks(len(scores), size):
            copied = np.array(vectors[block if rows is None else rows[block]], dtype, order="C")
            scores[block] = cosines(copied, query)
        return scores
    threads = machine.threads_for(scores.nbytes * size // _BYTES_PER_THREAD)
    chosen = None if rows is None else np.ascontiguousarray(rows, np.int64)
    native.score(vectors, query, chosen, scores, threads, machine.cpu_family())
    (extreme,) = np.isnan(scores).nonzero()
    for places in map(extreme.__getitem__, row_blocks(len(extreme), size)):
        scores[places] = _polar(vectors[places if rows is None else rows[places]])[0] @ query
    return scores
