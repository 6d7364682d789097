"""TF-IDF and BM25, with keywords and search."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordvec.base import checks
from wordvec.corpus import Tokens
from wordvec.counts import matrix
from wordvec.counts.tally import Tally
from wordvec.counts.text import Text
from wordvec.counts.vectorizer import Vectorizer
from wordvec.counts.weights import NORMS, WEIGHTINGS, Weighting
from wordvec.errors import BadValue, warn
from wordvec.search import neighbours

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class Tfidf(Vectorizer):
    """A row for each document, weighting each term by its count there and its rarity elsewhere.

    `weighting` is "sklearn", "textbook" or "bm25" (with `k1` and `b`). "auto" means norm="l2" and
    smooth_idf=True for the first, and neither for the others. `tokens` says how text is split. The
    rest are TfidfVectorizer's arguments, and with tokens="sklearn" the matrix is equal to its.
    """

    _KIND = "tfidf"
    _DTYPES = ("float64", "float32")
    weighting: str
    binary: bool
    sublinear_tf: bool
    use_idf: bool
    smooth_idf: bool | str
    norm: str | None
    k1: float
    b: float
    _cached_idf: tuple[Tally, Weighting, NDArray[np.float64]] | None = None

    def __init__(
        self,
        *,
        weighting: str = "sklearn",
        tokens: Tokens = "words",
        encoding: str = "utf-8",
        ngram_range: tuple[int, int] = (1, 1),
        stop_words: Any = None,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: Any = None,
        binary: bool = False,
        sublinear_tf: bool = False,
        use_idf: bool = True,
        smooth_idf: bool | str = "auto",
        norm: str | None = "auto",
        k1: float = 1.2,
        b: float = 0.75,
        dtype: DTypeLike = np.float64,
        workers: int | None = None,
    ) -> None:
        self._store(locals())

    @property
    def idf_(self) -> NDArray[np.float64]:
        """Each column's inverse document frequency."""
        return self._idf(self._chosen()).copy()

    def keywords(self, document: Any, topn: int = 10) -> list[tuple[Any, float]]:
        """The heaviest terms of one document (a string or a list of tokens), with their weights.

        Only weights above 0 count. Ties go to the earlier column.
        """
        topn = checks.integer("topn", topn)
        return self._keywords(self.transform([self._tokens(document)]), 0, topn)

    def search(self, query: Any, documents: Any, topn: int = 10) -> list[tuple[int, float]]:
        """The rows nearest to `query` (a string or a list of tokens), best first, with scores.

        `documents` is a matrix from transform(), or a source. The score is the cosine, or BM25's
        sum over the query's terms. Rows that share no weighted term with the query are left out.
        """
        from scipy.sparse import issparse

        topn, tally = checks.integer("topn", topn), self._chosen()
        text = self._read([self._tokens(query)], tally.rule)
        rows = documents.tocsr() if issparse(documents) else self.transform(documents)
        if rows.shape[1] != len(tally.terms):
            raise BadValue(
                f"the matrix has {rows.shape[1]:,} columns and the vocabulary "
                f"{len(tally.terms):,} terms; transform the documents again"
            )
        wanted = np.zeros(len(tally.terms), self._dtype())
        if self.weighting == "bm25":
            [bags] = matrix.count(text, tally.terms, lambda bags: bags)
            wanted[bags.columns] = bags.values
        else:
            weights = self._matrix(text, tally)
            wanted[weights.indices] = weights.data / np.linalg.norm(weights.data)
        scores = rows @ wanted
        hits = np.flatnonzero(scores > 0)
        scores = scores[hits]
        if self.weighting != "bm25" and self._weighting().norm != "l2":
            scores /= np.sqrt(np.ravel(rows[hits].power(2).sum(axis=1)))
        return [(int(hits[hit]), float(scores[hit])) for hit in neighbours.best(scores, topn)]

    def _tokens(self, document: Any) -> list[Any]:
        """One document's tokens. transform() wants [text], so that may be given here by mistake."""
        tally = self._chosen()
        tokens = tally.rule.split(document)
        spaced = next((token for token in tokens if isinstance(token, str) and " " in token), None)
        if spaced and not any(" " in str(word) for word in tally.terms.words):
            warn(
                f"a list is one document's tokens, and {spaced[:40]!r} is no single word; "
                "give the text without a list around it"
            )
        return tokens

    def _keywords(self, rows: "csr_matrix", row: int, topn: int) -> list[tuple[Any, float]]:
        cells = slice(rows.indptr[row], rows.indptr[row + 1])
        weights, columns, terms = rows.data[cells], rows.indices[cells], self._chosen().terms
        best = neighbours.best(weights, topn)
        best = best[weights[best] > 0]
        return list(zip(map(terms.name, columns[best]), weights[best].tolist(), strict=True))

    def _check(self) -> None:
        super()._check()
        self._weighting()

    def _weighting(self) -> Weighting:
        name = checks.choice("weighting", self.weighting, WEIGHTINGS)
        smooth = checks.choice("smooth_idf", self.smooth_idf, ("auto", True, False))
        norm = checks.choice("norm", self.norm, ("auto", *NORMS))
        return Weighting(
            name,
            binary=bool(self.binary),
            sublinear_tf=bool(self.sublinear_tf),
            use_idf=bool(self.use_idf),
            smooth_idf=name == "sklearn" if smooth == "auto" else bool(smooth),
            norm=("l2" if name == "sklearn" else None) if norm == "auto" else norm,
            k1=checks.number("k1", self.k1, 0),
            b=checks.number("b", self.b, 0, 1),
        )

    def _idf(self, tally: Tally) -> NDArray[np.float64]:
        """Kept between calls, so that one short document costs no pass over the vocabulary."""
        weighting, cached = self._weighting(), self._cached_idf
        if not tally.documents and weighting.use_idf:
            raise self._not_fitted()
        if cached is None or cached[:2] != (tally, weighting):
            cached = tally, weighting, weighting.idf(tally.frequencies, tally.documents)
            self._cached_idf = cached
        return cached[2]

    def _matrix(self, text: Text, tally: Tally) -> "csr_matrix":
        weighting, idf = self._weighting(), self._idf(tally)
        mean_length = tally.length / max(tally.documents, 1)
        parts = matrix.count(
            text, tally.terms, lambda bags: weighting.apply(bags, idf, mean_length)
        )
        rows = matrix.stack(parts, text, tally.terms, self._dtype())
        if not rows.data.all():
            rows.eliminate_zeros()
        return rows
