"""Aligning one set of vectors to another, so that the two can be compared."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from wordvec.base import procrustes
from wordvec.base.arrays import Indices
from wordvec.base.cosine import Floats, row_blocks, widened
from wordvec.base.keys import Key, key_list
from wordvec.errors import BadType, BadValue
from wordvec.vectors.lookup import Keyed
from wordvec.vectors.storage import DenseStorage

V = TypeVar("V", bound=Keyed)


@dataclass(frozen=True, kw_only=True, eq=False)
class Alignment(Generic[V]):
    """The result of `align_to`: `wv` has the vectors multiplied by the matrix `rotation`.

    `moved` has each shared key with the cosine distance between its two vectors, largest first.
    """

    wv: V
    moved: list[tuple[Any, float]]
    rotation: Floats

    def __repr__(self) -> str:
        return f"Alignment<{self.wv!r}, {len(self.moved)} shared keys>"


def _paired_rows(source: Keyed, target: Keyed, pairs: Iterable[tuple[Key, Key]]) -> Indices:
    rows = [(source.vocabulary.match(a), target.vocabulary.match(b)) for a, b in pairs]
    return np.array([pair for pair in rows if None not in pair], np.intp).reshape(-1, 2)


def align_to(wv: V, /, target: Keyed, *, anchors: Iterable[Any] | None = None) -> Alignment[V]:
    """Align a copy of the vectors to `target`, by orthogonal Procrustes.

    The rotation is fitted on all shared keys, or on `anchors`: keys, or pairs of a key here
    and a key in `target`.

    Parameters
    ----------
    target : KeyedVectors
        Vectors of the same size.
    anchors : list of keys, list of pairs or dict, optional
        At least `vector_size` of them, unless they are all the keys.

    Returns
    -------
    Alignment
        The rotated copy, and how far each shared key moved.
    """
    if not hasattr(target, "storage"):
        raise BadType(
            f"can only align to KeyedVectors, not {type(target).__name__}; "
            "give model.wv, or KeyedVectors.from_gensim(vectors)"
        )
    keys, size = wv.vocabulary.keys, wv.storage.size
    if size != target.storage.size:
        raise BadValue(
            f"cannot align vectors of size {size} to vectors of size {target.storage.size}; "
            "train both with one vector_size"
        )
    fitted = shared = _paired_rows(wv, target, ((key, key) for key in keys))
    if anchors is not None:
        given = key_list("anchors", anchors.items() if isinstance(anchors, Mapping) else anchors)
        pairs = [tuple(a) if isinstance(a, tuple | list | np.ndarray) else (a, a) for a in given]
        if odd := [pair for pair in pairs if len(pair) != 2]:
            raise BadValue(f"an anchor must be a key or a pair of keys, not {odd[0]!r}")
        fitted = _paired_rows(wv, target, pairs)
    if not len(fitted):
        raise BadValue(
            "no anchor is in both sets of vectors; give anchors= as pairs of keys that correspond"
        )
    if (count := len(np.unique(fitted[:, 0]))) < min(size, len(keys)):
        raise BadValue(
            f"{count:,} anchors do not fix a rotation in {size} dimensions",
            f"give at least {size} as anchors=",
        )

    ours, theirs = wv.storage.view, target.storage.view
    dtype = np.promote_types(ours.dtype, np.float32)
    rotation = procrustes.rotation(ours, theirs, fitted).astype(dtype)
    rotated = np.empty(ours.shape, dtype)
    for block in row_blocks(*rotated.shape):
        np.matmul(widened(ours[block]), rotation, out=rotated[block])

    moved = []
    if len(shared):
        distances = procrustes.paired_distances(rotated, theirs, shared)
        order = np.argsort(-distances, kind="stable")
        rows = zip(shared[order, 0].tolist(), distances[order].tolist(), strict=True)
        moved = [(keys[row], distance) for row, distance in rows]
    aligned = wv.from_parts(copy.copy(wv.vocabulary), DenseStorage.of(rotated))
    return Alignment(wv=aligned, moved=moved, rotation=rotation)
