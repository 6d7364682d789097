"""Subword vectors in another precision than float32."""

from wordvec.base.arrays import Arrays, Indices
from wordvec.base.cosine import Floats
from wordvec.base.keys import Key
from wordvec.base.rows import Rows
from wordvec.vectors.storage.dense import DenseStorage
from wordvec.vectors.storage.subword import SubwordStorage

NGRAMS = "ngrams."  # begins the names of their arrays


class ComposingStorage(DenseStorage):
    """The words' vectors as one matrix. Unknown words get theirs from the float32 n-grams."""

    def __init__(self, matrix: Floats, ngrams: SubwordStorage) -> None:
        super().__init__(Rows(matrix))
        self._ngrams = ngrams

    def arrays(self) -> Arrays:
        return super().arrays() | {NGRAMS + n: a for n, a in self._ngrams.arrays().items()}

    def compose(self, key: Key) -> Floats | None:
        vector = self._ngrams.compose(key)
        return None if vector is None else vector.astype(self.dtype)

    def reordered(self, order: Indices) -> "ComposingStorage":
        return ComposingStorage(self.take(order), self._ngrams)
