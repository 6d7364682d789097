"""Documents as weighted means of their words' vectors."""

import copy
from typing import Any, Self

from wordvec.counts import DocumentVectors
from wordvec.documents.dense import Dense
from wordvec.documents.representation import Array, Arrays
from wordvec.documents.texts import Document


class WordMeans(Dense):
    """A model that needs a fit and has none is fitted on the first documents."""

    KIND = "document-vectors"

    def __init__(self, model: DocumentVectors) -> None:
        self.model = model

    def __str__(self) -> str:
        return self.model.weighting

    def fitted(self, documents: list[Document]) -> Self:
        if self.model.__sklearn_is_fitted__():
            return self
        learnt = copy.copy(self)
        learnt.model = copy.copy(self.model).fit(documents)
        return learnt

    def vectors(self, documents: list[Document]) -> Array:
        return self.model.transform(documents)

    def packed(self) -> tuple[dict[str, Any], Arrays]:
        return self.model.stored()

    @classmethod
    def unpacked(cls, info: dict[str, Any], arrays: Arrays, workers: int | None) -> Self:
        return cls(DocumentVectors.restore(info, arrays).set_params(workers=workers))
