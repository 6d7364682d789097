"""What every model of sentence vectors offers: `encode`, and scikit-learn's interface."""

import copy
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.base.estimators import Estimator
from wordvec.contextual.graph import Floats
from wordvec.contextual.lines import read_texts
from wordvec.contextual.sentences import BlockEncoder
from wordvec.contextual.text import checked, listed
from wordvec.text.sources import Source


class TextEncoder(Estimator):
    """Base class for `Encoder` and `StaticEncoder`: transformers that need no fit."""

    _params: dict[str, Any]  # the constructor's arguments
    _sentences: BlockEncoder

    @property
    def sentences(self) -> BlockEncoder:
        """Encodes a stream of texts a block at a time, for `wordvec embed`."""
        return self._sentences

    @property
    def vector_size(self) -> int:
        """The length of the vectors that `encode` gives by default."""
        return self._sentences.size(None)

    @property
    def prompts(self) -> dict[str, str]:
        """The prompts that the model was published with, by names such as "query"."""
        return dict(self._sentences.prompts)

    def encode(
        self,
        texts: str | Iterable[str],
        *,
        pooling: str | None = None,
        normalize: bool | None = None,
        prompt: str | None = None,
    ) -> Floats:
        """One vector for each text, [texts, size]; for a lone string, [size].

        Parameters
        ----------
        texts : str or iterable of str
            The texts.
        pooling : {"cls", "mean"}, optional
            By default the model's own pooling and dense layers, or else the mean. A static
            model has only the mean.
        normalize : bool, optional
            Whether each vector has length 1. By default as the model does.
        prompt : str, optional
            What to put before each text, such as "query: ", in place of the model's default.
        """
        items, sentences = listed("texts", texts), self._sentences
        if prompt is not None:
            sentences = copy.copy(sentences)
            sentences.prompt = checked("prompt", prompt)
        vectors = np.empty((len(items), sentences.size(pooling)), np.float32)
        done = 0
        for block in sentences.blocks(items, pooling, normalize, len(items)):
            vectors[done : done + len(block)] = block
            done += len(block)
        return vectors[0] if isinstance(texts, str) else vectors

    def fit(self, source: Source = None, y: object = None) -> Self:
        """Return the encoder as it is: `source` and `y` are not read, as nothing is learnt."""
        return self

    def transform(self, source: Source) -> Floats:
        """One vector for each document, [documents, vector_size].

        Parameters
        ----------
        source : iterable, table or path
            As for `DocumentVectors`, so a lone string names a file. A list of tokens is joined
            with spaces, and a missing value is an empty text.
        """
        reading = {name: self._params[name] for name in ("encoding", "errors", "column")}
        return self.encode(read_texts(source, **reading))

    def fit_transform(self, source: Source, y: object = None) -> Floats:
        """The same as `transform(source)`; `y` is not read."""
        return self.transform(source)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """A name for each column, as scikit-learn would form it; `input_features` is not read."""
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{column}" for column in range(self.vector_size)], object)

    def _parameter(self, name: str) -> Any:
        return self._params[name]

    def _set_parameters(self, params: dict[str, Any]) -> None:
        vars(self).update(vars(type(self)(**self._params | params)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def __copy__(self, memo: object = None) -> Self:
        """Copies share the model, which never changes."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    __deepcopy__ = __sklearn_clone__ = __copy__
