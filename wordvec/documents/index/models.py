"""Documents as the vectors of a scikit-learn transformer that a native file can hold."""

import copy
from collections.abc import Hashable
from typing import Any, Self

from wordvec.base.arrays import Array
from wordvec.base.estimators import is_unfitted
from wordvec.base.keys import Key
from wordvec.documents.index.representation import Block, Blocks, Documents, Representation
from wordvec.documents.index.vectors import UnitVectors, VectorRepresentation
from wordvec.documents.vectorizers.documents import DocumentVectors, keeps_case
from wordvec.io.container import Info
from wordvec.io.storable import Entries, State, restored, sharing, state_of
from wordvec.models.doc2vec import Doc2Vec
from wordvec.vectors.keyed import KeyedVectors


class OverWordVectors(Representation[Block]):
    """What a model with word vectors represents. Those are the user's, who may change them."""

    def __init__(self, model: DocumentVectors | Doc2Vec) -> None:
        self.model, self.tokens, self.workers = model, model.tokens, model.workers
        if isinstance(model, DocumentVectors):
            model._check()  # noqa: SLF001
            rule = model._rule_in_use()  # noqa: SLF001
            self.tokens, self.keeps_case = rule.tokens, keeps_case(rule)
            self.keeps_case &= not is_unfitted(model.vectors)  # it trains on the tokens

    @property
    def wv(self) -> KeyedVectors:
        return self.model.wv if isinstance(self.model, Doc2Vec) else self.model.vectors_

    def version(self) -> Hashable:
        return (storage := self.wv.storage), storage.version, len(storage)

    def has_token(self, held: Blocks[Block], token: Key) -> bool:
        return self.wv.vocabulary.row(token) is not None

    def state(self) -> State:
        return state_of(self.model)


class ModelVectors(OverWordVectors[UnitVectors], VectorRepresentation):
    """A model that needs a fit and has none is fitted on the first documents."""

    def fitted(self, documents: Documents) -> Self:
        if self.model.__sklearn_is_fitted__():
            return self
        learnt = copy.copy(self)
        learnt.model = sharing(self.model).fit(documents)
        return learnt

    def vectors(self, documents: Documents) -> Array:
        return self.model.transform(documents)


class WordMeans(ModelVectors):
    """Weighted means of the words' vectors."""

    KIND = "document-vectors"

    def __str__(self) -> str:
        return self.model.weighting

    @classmethod
    def restore(cls, info: Info, arrays: Entries, workers: int | None) -> Self:
        return cls(restored(DocumentVectors, info, arrays).set_params(workers=workers))


class InferredVectors(ModelVectors):
    """A Doc2Vec's. Documents are inferred as queries are, even those that it was trained on."""

    KIND = "doc2vec"

    @classmethod
    def of(cls, model: Doc2Vec, text: dict[str, Any], workers: int | None) -> Self:
        """The copy shares the weights. Stop words are no option of a Doc2Vec."""
        changes = {name: value for name, value in text.items() if name != "stop_words"}
        changes |= {"column": None, "tag_column": None}
        if workers is not None:
            changes["workers"] = workers
        return cls(sharing(model).set_params(**changes))

    @classmethod
    def restore(cls, info: Info, arrays: Entries, workers: int | None) -> Self:
        return cls.of(restored(Doc2Vec, info, arrays), {}, workers)
