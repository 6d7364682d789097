"""TF-IDF and BM25, with keywords and search."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordvec.base import checks
from wordvec.base.docstrings import parameters_from
from wordvec.base.keys import Key
from wordvec.documents.vectorizers import matrix, ranking
from wordvec.documents.vectorizers.chain import TallyChain
from wordvec.documents.vectorizers.tally import Tally
from wordvec.documents.vectorizers.vectorizer import BagOfWords, Vectorizer
from wordvec.documents.vectorizers.weights import Weighting
from wordvec.errors import BadValue
from wordvec.text.queries import tokens_as_typed
from wordvec.text.sources.items import Document
from wordvec.text.terms import Text
from wordvec.text.unspaced import is_letter
from wordvec.vectors.search import neighbours


@parameters_from(BagOfWords)
@dataclass(kw_only=True, eq=False, repr=False)
class Tfidf(Vectorizer):
    """Weigh terms: a row for each document, by each term's count there and its rarity elsewhere.

    Keywords that scikit-learn's TfidfVectorizer has mean the same here, and with
    ``tokens="sklearn"`` the matrix is equal to its.

    Parameters
    ----------
    dtype : numpy.float64 or numpy.float32, default numpy.float64
        The type of the values.
    weighting : {"sklearn", "textbook", "bm25"}, default "sklearn"
        The formula.
    sublinear_tf : bool, default False
        Use 1 + ln(count) in place of the count.
    use_idf : bool, default True
        If False, every idf is 1.
    smooth_idf : bool or "auto", default "auto"
        Add 1 to document frequencies. "auto" does so with the "sklearn" weighting.
    norm : {"l2", "l1", None, "auto"}, default "auto"
        Scale each row to length 1. "auto" is "l2" with the "sklearn" weighting, and otherwise None.
    k1, b : float, default 1.2 and 0.75
        BM25's saturation of counts, and how far it corrects for a document's length.

    Examples
    --------
    >>> tfidf = Tfidf()
    >>> matrix = tfidf.fit_transform(["open the file", "sort the list", "close the file"])
    >>> [term for term, weight in tfidf.keywords("sort the file", topn=2)]
    ['sort', 'file']
    >>> [row for row, score in tfidf.search("open a file", matrix)]
    [0, 2]
    """

    __module__ = "wordvec"
    _KIND = "tfidf"
    _DTYPES = ("float64", "float32")
    weighting: str = "sklearn"
    binary: bool = False
    sublinear_tf: bool = False
    use_idf: bool = True
    smooth_idf: bool | str = "auto"
    norm: str | None = "auto"
    k1: float = 1.2
    b: float = 0.75
    dtype: DTypeLike = np.float64

    @property
    def idf_(self) -> NDArray[np.float64]:
        """Each column's inverse document frequency.

        It is 0 where a fixed vocabulary's term is in no document and the formula would divide by 0.
        """
        return self._idf(self._chain().chosen, slice(None))

    def keywords(self, document: Document, topn: int = 10) -> list[tuple[Any, float]]:
        """Find the terms of one document that have the highest weights.

        Parameters
        ----------
        document : str or list of tokens
            The text.
        topn : int, default 10
            The most terms to give.

        Returns
        -------
        list of (term, weight)
            Only weights above 0 count. Ties go to the earlier column.
        """
        topn, chain = checks.integer("topn", topn), self._chain()
        text = self._read_one(document, chain)
        tally = chain.view(text)[0]
        return top_terms(self._matrix(text, tally), 0, tally.terms.name, topn)

    def search(self, query: Document, documents: Any, topn: int = 10) -> list[tuple[int, float]]:
        """Find the rows nearest to a query. `DocumentIndex` is faster, and keeps ids and texts.

        The second search of one CSR matrix builds postings, which take about 8 bytes for
        each value while the matrix lives. From then on only the query's terms are read, and for a
        cosine without ``norm="l2"`` the rows that hold them.

        Parameters
        ----------
        query : str or list of tokens
            The text to search for.
        documents : sparse matrix or source
            A matrix from `transform`, or documents to transform.
        topn : int, default 10
            The most rows to give.

        Returns
        -------
        list of (row, score)
            Best first. The score is the cosine, or BM25's sum over the query's terms. Rows that
            share no weighted term with the query are left out.
        """
        from scipy.sparse import issparse

        topn, chain = checks.integer("topn", topn), self._chain()
        is_bm25 = self.weighting == "bm25"
        wanted = self._query_row(query, chain)
        rows = documents if issparse(documents) else self.transform(documents)
        if rows.shape[1] != wanted.shape[1]:
            raise BadValue(
                f"the matrix has {rows.shape[1]:,} columns and the vocabulary "
                f"{wanted.shape[1]:,} terms; transform the documents again"
            )
        wanted.data /= 1 if is_bm25 else np.linalg.norm(wanted.data)
        cosines = not is_bm25 and Weighting.of(self).norm != "l2"
        return ranking.best_rows(rows, wanted.astype(self._dtype()), topn, divide=cosines)

    def _query_row(self, query: Document, chain: TallyChain) -> matrix.Csr:
        """The query's counts for BM25, or else its weights, in any scale."""
        rule, is_bm25 = chain.tally.rule, self.weighting == "bm25"
        letters = []
        if isinstance(query, str) and not callable(rule.tokens):
            typed = tokens_as_typed(query, partial(_is_given_token, chain), rule.split)
            if typed != rule.split(query):
                query = typed
            elif rule.tokens == "words":
                letters = [t for t in typed if is_letter(t) and t not in rule.stopped(True)]
        text = self._read_one(query, chain)
        if not letters:
            return chain.transform(text, _counts if is_bm25 else self._matrix)
        terms, counts = chain.chosen.terms, chain.transform(text, _counts)
        row = counts.tolil()
        if not is_bm25:
            row[0, counts.indices] = Weighting.of(self).term_frequencies(counts.data)
        for letter in dict.fromkeys(letters):
            pairs = [
                terms.columns[p] for p in terms.pairs.get(str(letter), ()) if p in terms.columns
            ]
            for column in pairs:
                row[0, column] += 1 / len(pairs)
        wanted = row.tocsr()
        wanted.data *= 1 if is_bm25 else self._idf(chain.chosen, wanted.indices)
        return wanted

    def _read_one(self, document: Document, chain: TallyChain) -> Text:
        """Read one document. transform() wants [text], so that may be given here by mistake."""
        tally = chain.levels[0].tally
        if not isinstance(document, str):
            document = tally.rule.split(document)
            are_texts = document and all(" " in str(token) for token in document)
            if are_texts and not any(" " in str(word) for word in tally.terms.words):
                raise BadValue(
                    f"a list is one document's tokens, and {document[0]!r:.40} is no single word",
                    "give the text without a list around it",
                )
        self._check()
        return Text([document], tally.rule, replace(self._options(tally.rule), column=None), 1)

    def _fit_text(self, text: Text) -> TallyChain:
        if self.weighting != "bm25":
            self._warn_of_unused("weighting='bm25'", "k1", "b")
        return super()._fit_text(text)

    def _check(self) -> None:
        super()._check()
        Weighting.of(self)

    def _idf(self, tally: Tally, columns: Any) -> NDArray[np.float64]:
        if not tally.documents and self.use_idf:
            raise self._not_fitted()
        return Weighting.of(self).idf(tally.frequencies[columns], tally.documents)

    def _matrix(self, text: Text, tally: Tally) -> matrix.Csr:
        weighting, mean_length = Weighting.of(self), tally.length / max(tally.documents, 1)
        # A short text makes no pass over the vocabulary.
        idf = self._idf(tally, slice(None)) if len(text.ids) > len(tally.terms) // 8 else None

        def finish(bags: matrix.Bags) -> matrix.Bags:
            own = self._idf(tally, bags.columns) if idf is None else idf.take(bags.columns)
            return weighting.apply(bags, own, mean_length)

        parts = matrix.count(text, tally.terms, finish)
        rows = matrix.stack(parts, text, tally.terms, self._dtype())
        if not rows.data.all():
            rows.eliminate_zeros()
        return rows


def _is_given_token(chain: TallyChain, token: Key) -> bool:
    """Whether this is a word of the fit that its rule would not have made."""
    [stem] = chain.tally.rule.stems([token])
    is_word = any(stem in level.tally.terms.numbers for level in chain.levels)
    return is_word and chain.tally.rule.split(str(token)) != [token]


def _counts(text: Text, tally: Tally) -> matrix.Csr:
    return matrix.stack(matrix.count(text, tally.terms, lambda bags: bags), text, tally.terms, "f8")


def top_terms(rows: Any, row: int, name: Any, topn: int) -> list[tuple[Any, float]]:
    """A CSR row's highest positive weights, each with name(column)."""
    cells = slice(rows.indptr[row], rows.indptr[row + 1])
    weights, columns = rows.data[cells], rows.indices[cells]
    best = neighbours.best(weights, topn)
    best = best[weights[best] > 0]
    return list(zip(map(name, columns[best]), weights[best].tolist(), strict=True))
