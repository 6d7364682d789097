"""The weights of FastText: word2vec's, with the buckets' rows before the words' in "vectors"."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from wordvec.base.rows import Matrix
from wordvec.models.fasttext.kernel import WordBuckets
from wordvec.training.sgd.weights import SgdWeights
from wordvec.training.weights import Role
from wordvec.vectors.storage.subword import SubwordStorage
from wordvec.vectors.vocabulary import Vocabulary


class FastTextWeights(SgdWeights):
    """Shares "vectors" with the storage of the model's `wv`."""

    _FILE_NAMES: ClassVar = {"vectors": "inputs"}

    def __init__(self) -> None:
        super().__init__()
        self._storage: SubwordStorage | None = None
        self._spelled_for: Any = None  # the storage, and the vocabulary with its edition
        self._spelled = 0  # of its keys, that the storage is known to spell
        self._ngrams: WordBuckets | None = None

    def hold_inputs(self, storage: SubwordStorage, vocabulary: Vocabulary) -> None:
        """Keys that were renamed or added by hand get their n-grams now."""
        with self.lock:
            state, length = (storage, vocabulary, vocabulary.edition), len(vocabulary)
            known = min(self._spelled, length) if state == self._spelled_for else 0
            (data, offsets), later = storage.words, storage.spelled(vocabulary.keys[known:])
            if not known or not np.array_equal(data[offsets[known] :], later[0]):
                storage.respell(vocabulary.keys)
                self._ngrams = None
            self._storage, self._spelled_for, self._spelled = storage, state, length
            self.hold("vectors", Role.INPUT, storage.trainable())

    @property
    def ngrams(self) -> WordBuckets:
        assert self._storage is not None
        if self._ngrams is None:
            self._ngrams = WordBuckets.of(self._storage)
        elif len(self._ngrams.lengths) < len(self._storage):
            self._ngrams = self._ngrams.extended(self._storage)
        return self._ngrams

    def vectors_of(self, name: str, words: Any) -> Matrix:
        assert self._storage is not None
        return self._storage.take(words) if name == "vectors" else super().vectors_of(name, words)

    def by_row(self, name: str, amounts: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.ngrams.by_row(amounts) if name == "vectors" else amounts
