"""Learning a vocabulary from documents, and the bag of words."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordvec.base import checks
from wordvec.counts import matrix
from wordvec.counts.estimator import Estimator
from wordvec.counts.fit import Fit
from wordvec.counts.selection import Selection
from wordvec.counts.tally import Tally
from wordvec.counts.terms import Terms, given_names
from wordvec.counts.text import Rule, Text
from wordvec.errors import BadValue
from wordvec.io import container
from wordvec.io.paths import StrPath

INTEGER_TYPES = [f"{sign}int{bits}" for sign in ("", "u") for bits in (64, 32, 16, 8)]


@dataclass(kw_only=True, eq=False, repr=False)
class Vectorizer(Estimator):
    _KIND: ClassVar[str]
    _DTYPES: ClassVar[tuple[str, ...]] = ("float64", "float32", *INTEGER_TYPES, "bool")

    ngram_range: tuple[int, int] = (1, 1)
    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None
    vocabulary: Any = None
    dtype: DTypeLike = np.int64
    _fit: Fit | None = field(default=None, init=False)
    _given: tuple[Any, Tally] | None = field(default=None, init=False)  # `vocabulary`, parsed

    def fit(self, source: Any, y: object = None) -> Self:
        """Learn the terms, and how common they are, from these documents alone."""
        self._fit = self._fit_text(self._read(source))
        return self

    def fit_transform(self, source: Any, y: object = None) -> matrix.Csr:
        """fit(), then transform(), reading the source once."""
        text = self._read(source)
        fit = self._fit_text(text)
        rows, self._fit = self._matrix(text, fit.tally), fit
        return rows

    def partial_fit(self, source: Any, y: object = None) -> Self:
        """Add documents, as if all had been given to one fit(). Columns may move."""
        rule, before = self._rule(), self._fit
        if before and before.pruned:
            raise BadValue(
                "fit() dropped the counts of the terms outside min_df, max_df and max_features, "
                "so none can be added; use partial_fit() from the first documents on"
            )
        if before and (rule != before.tally.rule or not self._has_vocabulary_of(before)):
            raise BadValue(
                "tokens, ngram_range, stop_words or vocabulary changed since the last fit; "
                "change it back, or start again with fit()"
            )
        given, text = self._given_terms(rule), self._read(source, rule)
        is_small = given and before and len(text.ids) < len(given.terms) // 8
        tally = Tally.of_all_terms(text) if is_small else _tally(text, given)
        selection = None if given else self._selection()
        self._fit = before.plus(tally, selection) if before else Fit(tally, selection, bool(given))
        return self

    def transform(self, source: Any) -> matrix.Csr:
        """The documents as a SciPy CSR matrix, with a column for each term."""
        fit = self._fitted()
        return fit.transform(self._read(source, fit.tally.rule), self._matrix)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Each column's term."""
        return self._fitted().chosen.terms.names()

    @property
    def vocabulary_(self) -> dict[Any, int]:
        """Each term's column."""
        return self._fitted().chosen.terms.columns

    def save(self, path: StrPath) -> None:
        """Write the settings and all that was learnt to a native file."""
        fit = self._fitted()
        self._check()
        tally, arrays = fit.total.packed()
        info = {
            "params": self._stored_params("vocabulary"),
            "tally": tally,
            "fixed": fit.fixed,
            "pruned": fit.pruned,
            "selected": fit.selection is None,
        }
        if fit.selection and fit.selection != self._selection():  # the settings changed since
            info["selection"] = {**asdict(fit.selection), "dtype": fit.selection.dtype.name}
        if not self._has_vocabulary_of(fit):
            info["vocabulary"] = None if self.vocabulary is None else given_names(self.vocabulary)
        container.save(path, self._KIND, info, arrays)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read what save() wrote."""
        stored = container.load(path, cls._KIND)
        with container.damage_errors(path):
            info, tally = stored.info, Tally.unpacked(stored)
            self = cls(**info["params"])
            self.ngram_range = tuple(self.ngram_range)  # type: ignore[assignment]
            self.dtype = np.dtype(self.dtype).type
            if info["fixed"]:
                self.vocabulary = tally.terms.names().tolist()
                self._given = self.vocabulary, tally
            self.vocabulary = info.get("vocabulary", self.vocabulary)
            selection = None if info["selected"] else self._selection()
            if "selection" in info:
                dtype = np.dtype(info["selection"].pop("dtype"))
                selection = Selection.checked(**info["selection"], dtype=dtype)
            self._fit = Fit(tally, selection, info["fixed"], info["pruned"])
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return self._fit is not None

    def _matrix(self, text: Text, tally: Tally) -> matrix.Csr:
        raise NotImplementedError

    def _check(self) -> None:
        self._selection()

    def _dtype(self) -> np.dtype[Any]:
        try:
            name: object = np.dtype(self.dtype).name
        except TypeError:
            name = self.dtype
        return np.dtype(str(checks.choice("dtype", name, self._DTYPES)))

    def _selection(self) -> Selection:
        binary = bool(getattr(self, "binary", False))
        return Selection.checked(self.min_df, self.max_df, self.max_features, binary, self._dtype())

    def _given_terms(self, rule: Rule) -> Tally | None:
        """The terms of `vocabulary`, as a tally of no documents. They are parsed once."""
        vocabulary, cached = self.vocabulary, self._given
        if vocabulary is None:
            return None
        if not cached or cached[0] is not vocabulary or cached[1].rule != rule:
            terms = Terms.fixed(vocabulary, rule)
            zeros = np.zeros(len(terms), np.int64)
            self._given = cached = vocabulary, Tally(rule, terms, zeros, zeros, 0, 0)
        return cached[1]

    def _has_vocabulary_of(self, fit: Fit) -> bool:
        given, terms = self._given_terms(self._rule()), fit.levels[0].tally.terms
        if not (given and fit.fixed):
            return not (given or fit.fixed)
        return given.terms is terms or given.terms.columns == terms.columns

    def _fit_text(self, text: Text) -> Fit:
        text.check_not_empty()
        self._given = None  # the list may have been edited in place
        given = self._given_terms(text.rule)
        tally = _tally(text, given)
        chosen = tally if given else self._selection().apply(tally)
        return Fit(chosen, fixed=bool(given), pruned=chosen is not tally)

    def _fitted(self) -> Fit:
        """With a fixed vocabulary and no fit, it is one of no documents."""
        if fit := self._fit:
            return fit
        if given := self._given_terms(self._rule()):
            return Fit(given, fixed=True)
        raise self._not_fitted()


def _tally(text: Text, given: Tally | None) -> Tally:
    text.warn_of_other_spellings("stop_words", text.rule.stop_words)
    if given:
        text.warn_of_other_spellings("vocabulary", given.terms.words)
        return Tally.of_terms(text, given.terms)
    if text.rule.longest > 1 and (spaced := next((w for w in text.keys if " " in str(w)), None)):
        raise BadValue(
            f"the token {spaced!r} holds a space, so it could not be told from an n-gram; "
            "join its parts with '_', or use ngram_range=(1, 1)"
        )
    return Tally.of_all_terms(text)


@dataclass(kw_only=True, eq=False, repr=False)
class BagOfWords(Vectorizer):
    """A row for each document, holding how often each term occurs in it.

    The arguments are those of scikit-learn's CountVectorizer, with `tokens` for how text is split
    and `workers` for the threads.
    """

    _KIND = "bag-of-words"
    binary: bool = False

    def _matrix(self, text: Text, tally: Tally) -> matrix.Csr:
        dtype = self._dtype()

        def finish(bags: matrix.Bags) -> matrix.Bags:
            if self.binary:
                return replace(bags, values=np.ones(len(bags.values), dtype))
            if dtype.kind in "iu" and (top := bags.values.max(initial=0)) > np.iinfo(dtype).max:
                raise BadValue(f"a count of {top:,} does not fit {dtype}; choose a wider dtype")
            return bags

        return matrix.stack(matrix.count(text, tally.terms, finish), text, tally.terms, dtype)
