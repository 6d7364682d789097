"""Documents as weighted means of word vectors."""

from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, machine
from wordvec.base.rows import Matrix
from wordvec.counts import matrix
from wordvec.counts.estimator import Estimator
from wordvec.counts.tally import Tally
from wordvec.counts.terms import Terms
from wordvec.counts.text import Text
from wordvec.counts.weights import Weighting
from wordvec.errors import BadType, BadValue, warn
from wordvec.io import container
from wordvec.io.paths import StrPath
from wordvec.search import cosine
from wordvec.vectors import KeyedVectors
from wordvec.vectors.files import from_arrays, to_arrays

KIND = "document-vectors"


@dataclass(frozen=True, eq=False)
class _Fit:
    tally: Tally  # of every word, so the vectors may gain keys later
    directions: Matrix  # [components, size]: what all documents share, and SIF removes


@dataclass(eq=False, repr=False)
class DocumentVectors(Estimator):
    """A dense row for each document: the weighted mean of its words' vectors.

    `weighting` is "mean" (needs no fit), "tfidf", or "sif": each word weighs a / (a + p(word)),
    and the fitted documents' first `components` singular directions are removed. Words without a
    vector are skipped, and a document with none gives zeros. norm="l2" gives rows of length 1.
    """

    vectors: KeyedVectors
    _: KW_ONLY
    weighting: str = "mean"
    a: float = 1e-3
    components: int = 1
    norm: str | None = None
    _fit: _Fit | None = field(default=None, init=False)

    def fit(self, source: Any, y: object = None) -> Self:
        """Learn how common each word is, and for SIF the directions to remove."""
        self._fit, _ = self._fit_text(self._read(source))
        return self

    def fit_transform(self, source: Any, y: object = None) -> Matrix:
        """fit(), then transform(), reading the source once."""
        text = self._read(source)
        fit, means = self._fit_text(text)
        rows, self._fit = self._finish(self._means(text, fit) if means is None else means, fit), fit
        return rows

    def transform(self, source: Any) -> Matrix:
        """The documents as a float32 array, [documents, vector_size]."""
        self._check()
        if not self.__sklearn_is_fitted__():
            raise self._not_fitted()
        fit = self._fit
        text = self._read(source, fit.tally.rule if fit else None)
        return self._finish(self._means(text, fit), fit)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """A name for each column, as scikit-learn would form it."""
        self._check()
        return np.array([f"documentvectors{i}" for i in range(self.vectors.vector_size)], object)

    def save(self, path: StrPath) -> None:
        """Write the settings, what was learnt and the word vectors to one native file."""
        self._check()
        info: dict[str, Any] = {"params": self._stored_params("vectors")}
        arrays = {f"wv.{name}": array for name, array in to_arrays(self.vectors).items()}
        if self._fit:
            info["tally"], learnt = self._fit.tally.packed()
            arrays |= {**learnt, "directions": self._fit.directions}
        container.save(path, KIND, info, arrays)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read what save() wrote."""
        stored = container.load(path, KIND, writable=True)
        with container.damage_errors(path):
            own = {name[3:]: a for name, a in stored.arrays.items() if name.startswith("wv.")}
            vectors = KeyedVectors.from_parts(*from_arrays(own, str(path)))
            self = cls(vectors, **stored.info["params"])
            if "tally" in stored.info:
                self._fit = _Fit(Tally.unpacked(stored), np.array(stored.arrays["directions"]))
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return self._fit is not None or self.weighting == "mean"

    def _check(self) -> None:
        if not isinstance(self.vectors, KeyedVectors):
            raise BadType(
                f"vectors must be wordvec's KeyedVectors, not {type(self.vectors).__name__}; "
                "give a model's .wv, or KeyedVectors.load(path)"
            )
        checks.choice("weighting", self.weighting, ("mean", "tfidf", "sif"))
        checks.choice("norm", self.norm, ("l2", None))
        checks.positive("a", self.a)
        most = self.vectors.vector_size - 1 if self.weighting == "sif" else None
        checks.integer("components", self.components, 0, most)

    def _fit_text(self, text: Text) -> tuple[_Fit, Matrix | None]:
        """The fit, and the documents' means if it needed them."""
        text.check_not_empty()
        words = (key for key in text.keys if key not in text.rule.stop_words)
        if all(self.vectors.vocabulary.row(key) is None for key in words):
            raise BadValue(f"no term is left: {_no_vectors(text)}")
        text.warn_of_other_spellings("stop_words", text.rule.stop_words)
        size = self.vectors.vector_size
        fit, means = _Fit(Tally.of_all_terms(text), np.empty((0, size), np.float32)), None
        if self.weighting == "sif" and self.components:
            means = self._means(text, fit)
            fit = replace(fit, directions=_common_directions(means, self.components))
        return fit, means

    def _word_weights(self, words: list[Any], fit: _Fit | None) -> NDArray[np.float64]:
        if fit is None or self.weighting == "mean":
            return np.ones(len(words))
        tally = fit.tally
        columns = np.array([tally.terms.columns.get(word, -1) for word in words], np.intp)
        if self.weighting == "tfidf":
            return Weighting().idf(tally.frequencies[columns] * (columns >= 0), tally.documents)
        return self.a / (self.a + tally.occurrences[columns] * (columns >= 0) / tally.length)

    def _means(self, text: Text, fit: _Fit | None) -> Matrix:
        from scipy.sparse import csr_matrix

        vectors, size = self.vectors, self.vectors.vector_size
        machine.check_memory(4 * len(text) * size, "the result", "transform it in pieces")
        rows = {key: row for key in text.keys if (row := vectors.vocabulary.row(key)) is not None}
        if text.length and not rows:
            warn(f"every row is zero: {_no_vectors(text)}")
        table = vectors.vectors[list(rows.values())].astype(np.float32, copy=False)
        terms = Terms(list(rows), np.arange(len(rows), dtype=np.int32)[:, None])
        word_weights = self._word_weights(terms.words, fit)

        def finish(bags: matrix.Bags) -> Matrix:
            weights = bags.values * word_weights[bags.columns]
            # SIF divides by the number of words, not by their weight.
            totals = bags.row_sums(bags.values if self.weighting == "sif" else weights)
            shares = (weights / bags.spread(totals)).astype(np.float32)
            shape = len(totals), len(table)
            return csr_matrix((shares, bags.columns, bags.offsets), shape) @ table

        means, start = np.empty((len(text), size), np.float32), 0
        for part in matrix.count(text, terms, finish):
            means[start : start + len(part)] = part
            start += len(part)
        return means

    def _finish(self, means: Matrix, fit: _Fit | None) -> Matrix:
        if fit and self.weighting == "sif":
            directions = fit.directions
            if directions.shape[1:] != means.shape[1:]:
                raise BadValue("the vectors' size changed since the fit; call fit() again")
            for block in cosine.row_blocks(*means.shape):
                means[block] -= means[block] @ directions.T @ directions
        if self.norm:
            cosine.divide_by_norms(means, cosine.row_norms(means))
        return means


def _no_vectors(text: Text) -> str:
    return (
        "no word of the documents has a vector; check stop_words, and that "
        f"tokens={text.rule.tokens!r} spells words as the vectors' keys do"
    )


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
