"""Vectors that the user brings, for documents and for queries."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from wordvec.base import cosine
from wordvec.base.arrays import Array
from wordvec.base.rows import Matrix
from wordvec.documents.index.encoder import SentenceVectors
from wordvec.documents.index.representation import Documents, Representation
from wordvec.documents.index.vectors import VectorRepresentation
from wordvec.errors import BadType, BadValue
from wordvec.io.container import Info
from wordvec.io.storable import Entries, State


class GivenVectors(VectorRepresentation):
    """It has no model, and so takes part only in a search that has a query vector."""

    KIND = "embeddings"
    reads_text = False

    def vectors(self, documents: Documents) -> Array:
        raise BadValue(
            "the index has your own embeddings, and no model to make more",
            "give embeddings= (--embeddings), with a row for each document",
        )

    def state(self) -> State:
        return {}, {}

    @classmethod
    def restore(cls, info: Info, arrays: Entries, workers: int | None) -> Self:
        return cls()


def receiver(representations: Sequence[Representation[Any]], *, of_queries: bool) -> int:
    """The place of the representation that the user's vectors are for."""
    for kind in GivenVectors, VectorRepresentation if of_queries else SentenceVectors:
        places = [at for at, one in enumerate(representations) if isinstance(one, kind)]
        if len(places) == 1:
            return places[0]
    raise BadValue(
        f"an index by {' and '.join(map(str, representations))} has no one place for your vectors",
        "make it with 'embeddings' among its representations",
    )


def unit_rows(name: str, given: Any) -> Matrix:
    """A copy of the user's vectors, at length 1. One vector keeps its shape."""
    try:
        array = cosine.widened(given)
    except (TypeError, ValueError) as error:
        sizes = (
            [len(row) for row in given if hasattr(row, "__len__")]
            if isinstance(given, list)
            else []
        )
        if odd := [at for at, size in enumerate(sizes) if size != sizes[0]]:
            raise BadValue(
                f"row {odd[0]:,} of {name} has {sizes[odd[0]]:,} numbers, and row 0 {sizes[0]:,}",
                "give vectors of one size",
            ) from None
        if hasattr(given, "to_list"):  # a data frame's column of vectors
            return unit_rows(name, given.to_list())
        raise BadType(f"{name} is not an array of numbers ({error})", "give a dense one") from None
    if array.ndim not in (1, 2) or (len(array) and not array.size):
        raise BadValue(f"{name} has the shape {array.shape}", "give vectors as a matrix's rows")
    if len(faulty := np.flatnonzero(~np.isfinite(np.atleast_2d(array)).all(axis=1))):
        raise BadValue(f"row {faulty[0]:,} of {name} holds NaN or infinity", "replace that vector")
    return np.ascontiguousarray(cosine.unit(array) if array.size else array, np.float32)


def check_size(name: str, rows: Matrix, size: int | None) -> None:
    if size is not None and rows.shape[1] != size:
        raise BadValue(
            f"{name} has vectors of {rows.shape[1]:,} numbers, and the index of {size:,}",
            "give vectors from the same model",
        )
