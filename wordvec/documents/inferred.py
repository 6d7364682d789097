"""Documents as the vectors that a Doc2Vec infers."""

import copy
from typing import Any, Self

from wordvec.documents.dense import Dense
from wordvec.documents.representation import Array, Arrays
from wordvec.documents.texts import Document
from wordvec.models.doc2vec import Doc2Vec


class Inferred(Dense):
    """Documents are inferred as queries are, even those that the model was trained on."""

    KIND = "doc2vec"

    def __init__(self, model: Doc2Vec) -> None:
        self.model = model

    @classmethod
    def of(cls, model: Doc2Vec, text: dict[str, Any], workers: int | None) -> Self:
        """The copy shares the weights. Stop words are no option of a Doc2Vec."""
        changes = {name: value for name, value in text.items() if name != "stop_words"}
        changes |= {"column": None, "tag_column": None}
        if workers is not None:
            changes["workers"] = workers
        return cls(copy.copy(model).set_params(**changes))

    def fitted(self, documents: list[Document]) -> Self:
        if self.model.__sklearn_is_fitted__():
            return self
        learnt = copy.copy(self)
        learnt.model = copy.copy(self.model).fit(documents)
        return learnt

    def vectors(self, documents: list[Document]) -> Array:
        return self.model.infer_vectors(documents)

    def packed(self) -> tuple[dict[str, Any], Arrays]:
        return self.model.stored()

    @classmethod
    def unpacked(cls, info: dict[str, Any], arrays: Arrays, workers: int | None) -> Self:
        return cls.of(Doc2Vec.restore(info, arrays), {}, workers)
