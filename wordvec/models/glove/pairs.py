"""What GloVe trains on, text or a matrix, as co-occurrences by a model's rows."""

import sys
from typing import Any

import numpy as np

from wordvec.errors import BadValue
from wordvec.io import container
from wordvec.models.glove.cooccurrences import KIND, Cooccurrences
from wordvec.models.glove.counting import count_matrix
from wordvec.models.glove.matrix import CellSource, Matrix, Renumbered, even_spans
from wordvec.models.glove.scratch import Budget
from wordvec.models.glove.settings import GloveSettings
from wordvec.text.corpus.corpus import Corpus, native_path
from wordvec.training.reading import CorpusReader
from wordvec.training.vocabulary import rows_in
from wordvec.vectors.keyed import KeyedVectors

Data = Corpus | Cooccurrences


class MatrixReader(CorpusReader):
    """Also reads a matrix of co-occurrences, in any of its forms."""

    def _ready_made(self, source: Any) -> object | None:
        if isinstance(source, Cooccurrences):
            return source
        if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(source):
            return Cooccurrences.from_sparse(source)
        if (path := native_path(source)) and container.load(path).kind == KIND:
            return Cooccurrences.load(path)
        is_numeric = isinstance(source, np.ndarray) and source.dtype.kind in "biuf"
        if is_numeric and source.shape == source.shape[:1] * 2 and source.size:
            raise BadValue(
                "a square array of numbers could be co-occurrence counts or lines of word ids; "
                "give Cooccurrences.from_sparse(array) for counts, or array.tolist() for lines"
            )
        return super()._ready_made(source)


class Pairs:
    """`rows` are those of the model's words that the data has, in ascending order."""

    def __init__(self, data: Data, wv: KeyedVectors, settings: GloveSettings) -> None:
        self.data, self.words, self._window = data, len(wv), settings.context_window
        self._lookup = rows_in(wv, data.encoded)
        self.rows = np.sort(self._lookup[self._lookup >= 0])

    def counted(self, budget: Budget, *, compact: bool = False) -> Matrix:
        """Count a text. A `compact` matrix has only `rows`, so it costs by the text's size."""
        assert isinstance(self.data, Corpus)
        lookup, size = self._lookup, len(self.rows) if compact else self.words
        if compact:
            lookup = np.where(lookup < 0, -1, np.searchsorted(self.rows, lookup)).astype(np.int32)
        return count_matrix(self.data.encoded.ids, lookup, size, self._window, budget)

    def cells(self, budget: Budget) -> CellSource:
        if isinstance(self.data, Cooccurrences):
            matrix, lookup = self.data.encoded.matrix, self._lookup
        else:
            matrix, lookup = self.counted(budget, compact=True), self.rows
        is_in_order = np.array_equal(lookup, np.arange(len(lookup)))
        return matrix if is_in_order else Renumbered(matrix, lookup)

    def held_out_cells(self, budget: Budget) -> CellSource:
        """They get little of the budget, since they are read only once an epoch."""
        cells = self.cells(Budget(budget.share(1 / 8), budget.workers, budget.folder))
        if not any(len(cells.cells(*span)[0]) for span in even_spans(0, len(cells), 1 << 16)):
            raise BadValue("no line of held_out has two known words to score; give other text")
        return cells
