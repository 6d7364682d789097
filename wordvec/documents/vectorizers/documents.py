"""Documents as weighted means of word vectors."""

import copy
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, cosine, machine
from wordvec.base.docstrings import method_parameters_from, parameters_from
from wordvec.base.estimators import is_unfitted
from wordvec.base.rows import Matrix
from wordvec.documents.vectorizers import matrix, trainers
from wordvec.documents.vectorizers.base import PARAMETERS, TermEstimator
from wordvec.documents.vectorizers.tally import Tally
from wordvec.documents.vectorizers.vectorizer import BagOfWords
from wordvec.documents.vectorizers.weights import Weighting
from wordvec.documents.vectorizers.words import DocumentWords
from wordvec.errors import BadType, BadValue
from wordvec.io import container
from wordvec.io.container import Info
from wordvec.io.storable import Entries, State, restored
from wordvec.text.reading import Source
from wordvec.text.terms import Rule
from wordvec.training.model import EmbeddingModel
from wordvec.vectors.keyed import KeyedVectors

_cased: WeakKeyDictionary[Any, bool] = WeakKeyDictionary()  # by frozen phrases


@dataclass(frozen=True, eq=False)
class _WordStatistics:
    tally: Tally  # of every word, so the vectors may gain keys later
    directions: Matrix  # [components, size]: what all documents share, and SIF removes
    vectors: KeyedVectors | None = None  # if the fit trained them


@parameters_from(BagOfWords)
@method_parameters_from(PARAMETERS)
@dataclass(eq=False, repr=False)
class DocumentVectors(TermEstimator):
    """Embed documents: a dense row for each, the weighted mean of its words' vectors.

    Where `tokens` lower-cases text, a word is looked up as it was written, and then in lower case.
    Tokens that are given in lists are taken as they are. Vectors with subwords compose a vector for
    any word. Otherwise unknown words are skipped, with a warning if they are over half of the text,
    and a document with no known word gives zeros. With a `stemmer`, only stems are looked up, so
    the vectors must be of stems, as those that `fit` trains are.

    Parameters
    ----------
    vectors : KeyedVectors, Word2Vec, FastText or GloVe
        The word vectors, which are not copied, or a model that has them. With an untrained model,
        `fit` trains a copy of it on the documents, and a search can tune `vectors__window`.
    weighting : {"mean", "tfidf", "sif"}, default "mean"
        "mean" needs no fit of its own. "tfidf" weighs words by scikit-learn's smoothed idf. "sif"
        takes the mean of a / (a + p) times each vector, where p is the word's share of the fitted
        text, and removes what the fitted documents have in common.
    a : float, default 0.001
        SIF's smoothing.
    components : int, default 1
        How many of the fitted rows' first singular vectors SIF removes.
    norm : {"l2", None}, default None
        With "l2", rows have length 1.

    Examples
    --------
    >>> from wordvec import KeyedVectors
    >>> wv = KeyedVectors(2)
    >>> wv[["Paris", "rain"]] = [[1, 0], [0, 1]]
    >>> DocumentVectors(wv).transform(["Rain in Paris."]).tolist()
    [[0.5, 0.5]]
    """

    __module__ = "wordvec"
    _KIND, _IS_EDITABLE = "document-vectors", True

    vectors: "KeyedVectors | EmbeddingModel[Any, Any]"
    _: KW_ONLY
    weighting: str = "mean"
    a: float = 1e-3
    components: int = 1
    norm: str | None = None
    _learnt: _WordStatistics | None = field(default=None, init=False)

    @property
    def vectors_(self) -> KeyedVectors:
        """The word vectors in use: those that were given, or those that `fit` trained."""
        return self._vectors_of(self._learnt)

    def fit(self, source: Source, y: object = None) -> Self:
        """Train the vectors if need be, and learn how common each word is and what SIF removes.

        Returns
        -------
        self
        """
        self._keep(self._fit(source)[0])
        return self

    def fit_transform(self, source: Source, y: object = None) -> Matrix:
        """Fit, then transform, reading the source once.

        Returns
        -------
        numpy.ndarray
            float32, [documents, vector_size].
        """
        learnt, words, means = self._fit(source)
        rows = self._finish(self._means(words, learnt) if means is None else means, learnt)
        self._keep(learnt)
        return rows

    def transform(self, source: Source) -> Matrix:
        """Turn documents into vectors.

        Returns
        -------
        numpy.ndarray
            float32, [documents, vector_size].
        """
        self._check()
        if not self.__sklearn_is_fitted__():
            raise self._not_fitted()
        learnt = self._learnt
        words = self._words(source, learnt)
        words.warn_of_coverage()
        return self._finish(self._means(words, learnt), learnt)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Get a name for each column, as scikit-learn would form it."""
        self._check()
        return np.array([f"documentvectors{i}" for i in range(self._vector_size())], object)

    def _store(self) -> State:
        self = copy.copy(self)  # which no other thread fits
        self._check()
        info, arrays = super()._store()
        if is_unfitted(model := info["params"].pop("vectors")):
            info["model"], entries = trainers.state(model)
            arrays |= entries
        if not is_unfitted(model) or (self._learnt and self._learnt.vectors):
            arrays["wv."] = self.vectors_
        if learnt := self._learnt:
            tally, counts = learnt.tally.state()
            return info | tally, arrays | counts | {"directions": learnt.directions}
        return info, arrays

    def _restore(self, info: Info, arrays: Entries) -> None:
        super()._restore(info, arrays)
        stored, trained = container.inside("wv.", arrays), None
        if "model" in info:
            self.vectors = trainers.restore(info["model"], arrays)
            trained = restored(KeyedVectors, {}, stored) if stored else None
        else:
            self.vectors = restored(KeyedVectors, {}, stored)
        if "tally" in info:
            tally = Tally.restore(info, arrays, self.phrases)
            self._learnt = _WordStatistics(tally, np.array(arrays["directions"]), trained)

    def read(self, source: Source) -> DocumentWords:
        """Internal: read documents, and find their words' vectors."""
        return self._words(source, self._learnt)

    def _words(self, source: Source, learnt: _WordStatistics | None) -> DocumentWords:
        rule = learnt.tally.rule if learnt else self._rule()
        return DocumentWords(self._read(source, rule, keeps_case(rule)), self._vectors_of(learnt))

    def _vectors_of(self, learnt: _WordStatistics | None) -> KeyedVectors:
        if not is_unfitted(self.vectors):
            return self.vectors if isinstance(self.vectors, KeyedVectors) else self.vectors.wv
        if learnt is None or learnt.vectors is None:
            raise self._not_fitted()
        return learnt.vectors

    def _vector_size(self) -> int:
        return (self.vectors_ if self.__sklearn_is_fitted__() else self.vectors).vector_size

    def __sklearn_is_fitted__(self) -> bool:
        if is_unfitted(self.vectors):
            return self._learnt is not None and self._learnt.vectors is not None
        return self._learnt is not None or self.weighting == "mean"

    def _check(self) -> None:
        if not isinstance(self.vectors, KeyedVectors | EmbeddingModel):
            raise BadType(
                f"vectors must be wordvec's KeyedVectors, not {type(self.vectors).__name__}; "
                "give a model, its .wv, or KeyedVectors.load(path)"
            )
        checks.choice("weighting", self.weighting, ("mean", "tfidf", "sif"))
        checks.choice("norm", self.norm, ("l2", None))
        checks.positive("a", self.a)
        size = checks.integer("vector_size", self.vectors.vector_size, 0)
        most = size - 1 if self.weighting == "sif" else None
        checks.integer("components", self.components, 0, most)

    def _fit(self, source: Source) -> tuple[_WordStatistics, DocumentWords, Matrix | None]:
        """What is learnt, the documents' words, and their means if the fit needed them."""
        rule, model = self._rule(afresh=True), self.vectors if is_unfitted(self.vectors) else None
        if model is not None:
            trainers.check_reads_alike(model, self.get_params(deep=False))
        text = self._read(source, rule, model is None and keeps_case(rule))
        text.check_not_empty()
        trained = None if model is None else trainers.trained_vectors(model, text.corpus)
        words = DocumentWords(text, self._vectors_of(None) if trained is None else trained)
        if not words.covered:
            raise BadValue("no term is left: no word of the documents has a vector", words.cure)
        words.warn_of_coverage()
        text.check_spellings("stop_words", text.rule.stopped(True))
        no_directions = np.empty((0, words.vectors.shape[1]), np.float32)
        learnt, means = _WordStatistics(Tally.of_all_terms(text), no_directions, trained), None
        if self.weighting == "sif" and self.components:
            means = self._means(words, learnt)
            learnt = replace(learnt, directions=_common_directions(means, self.components))
        return learnt, words, means

    def _word_weights(
        self, words: list[Any], learnt: _WordStatistics | None
    ) -> NDArray[np.float64]:
        if learnt is None or self.weighting == "mean":
            return np.ones(len(words))
        tally = learnt.tally
        columns = np.array([tally.terms.columns.get(word, -1) for word in words], np.intp)
        if self.weighting == "tfidf":
            return Weighting().idf(tally.frequencies[columns] * (columns >= 0), tally.documents)
        return self.a / (self.a + tally.occurrences[columns] * (columns >= 0) / tally.length)

    def _means(self, words: DocumentWords, learnt: _WordStatistics | None) -> Matrix:
        from scipy.sparse import csr_matrix

        text, table, size = words.text, words.vectors, words.vectors.shape[1]
        machine.check_memory(4 * len(text) * size, "the result", "transform it in pieces")
        word_weights = self._word_weights(words.tokens, learnt)

        def finish(bags: matrix.Bags) -> Matrix:
            weights = bags.values * word_weights[bags.columns]
            # SIF divides by the number of words, not by their weight.
            totals = bags.row_sums(bags.values if self.weighting == "sif" else weights)
            shares = (weights / bags.spread(totals)).astype(np.float32)
            shape = len(totals), len(table)
            return csr_matrix((shares, bags.columns, bags.offsets), shape) @ table

        means, start = np.empty((len(text), size), np.float32), 0
        for part in words.count(finish):
            means[start : start + len(part)] = part
            start += len(part)
        return means

    def _finish(self, means: Matrix, learnt: _WordStatistics | None) -> Matrix:
        if learnt and self.weighting == "sif":
            directions = learnt.directions
            if directions.shape[1:] != means.shape[1:]:
                raise BadValue("the vectors' size changed since the fit; call fit() again")
            for block in cosine.row_blocks(*means.shape):
                means[block] -= means[block] @ directions.T @ directions
        if self.norm:
            cosine.divide_by_norms(means, cosine.row_norms(means))
        return means


def keeps_case(rule: Rule) -> bool:
    """Whether words are looked up as written. Phrases of lower-case text join only such text."""
    if rule.stemmer:
        return False
    if (phrases := rule.phrases) is None:
        return True
    if phrases not in _cased:
        _cased[phrases] = any(phrase != phrase.lower() for phrase in map(str, phrases.phrasegrams))
    return _cased[phrases]


def _common_directions(means: Matrix, count: int) -> Matrix:
    """The first right singular vectors. The rows are not centred, as SIF prescribes."""
    filled = int(means.any(axis=1).sum())
    if filled <= count:
        raise BadValue(
            f"SIF with components={count} would leave nothing of {filled} documents with known "
            "words; fit on more documents, or lower components"
        )
    products = np.zeros((means.shape[1],) * 2)
    for block in cosine.row_blocks(*means.shape):
        rows = means[block].astype(np.float64)
        products += rows.T @ rows
    if not np.isfinite(products).all():
        raise BadValue("some word vectors are not finite; remove them, or use components=0")
    return np.linalg.eigh(products).eigenvectors.T[::-1][:count].astype(np.float32)
