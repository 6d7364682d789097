"""Learning a vocabulary from documents, and the bag of words."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordvec.base import checks
from wordvec.corpus import Tokens
from wordvec.counts import matrix
from wordvec.counts.estimator import Estimator
from wordvec.counts.selection import Selection
from wordvec.counts.tally import Tally
from wordvec.counts.terms import Terms
from wordvec.counts.text import Rule, Text, require_documents
from wordvec.errors import BadValue
from wordvec.io import container
from wordvec.io.paths import StrPath

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

VERSION = 1


@dataclass(frozen=True, eq=False)
class Fit:
    """Every call that fits makes a new one, so a call that fails changes nothing."""

    tally: Tally
    selection: Selection | None = None  # still to be applied, after partial_fit
    fixed: bool = False  # the terms are the user's
    pruned: bool = False  # counts were dropped, so no more can be added

    @cached_property
    def chosen(self) -> Tally:
        return self.selection.apply(self.tally) if self.selection else self.tally


class Vectorizer(Estimator):
    _KIND: ClassVar[str]
    _DTYPES: ClassVar[tuple[str, ...]] = (
        "float64", "float32", "int64", "int32", "int16", "int8",
        "uint64", "uint32", "uint16", "uint8", "bool",
    )  # fmt: skip

    tokens: Any
    encoding: str
    ngram_range: tuple[int, int]
    stop_words: Any
    min_df: float
    max_df: float
    max_features: int | None
    vocabulary: Any
    dtype: DTypeLike
    workers: int | None
    _fit: Fit | None = None

    def fit(self, source: Any, y: object = None) -> Self:
        """Learn the terms, and how common they are, from these documents alone."""
        self._fit_text(self._read(source, self._rule()))
        return self

    def fit_transform(self, source: Any, y: object = None) -> "csr_matrix":
        """fit(), then transform(), reading the source once."""
        text = self._read(source, self._rule())
        return self._matrix(text, self._fit_text(text))

    def partial_fit(self, source: Any, y: object = None) -> Self:
        """Add documents, as if all had been given to one fit(). Columns may move."""
        rule, before = self._rule(), self._fit
        terms = self._fixed_terms(rule)
        if before:
            terms = self._continued_terms(before, rule, terms)
        tally = _tally(self._read(source, rule), terms)
        if before:
            tally = before.tally.plus(tally)
        self._fit = Fit(tally, None if terms else self._selection(), fixed=bool(terms))
        return self

    def transform(self, source: Any) -> "csr_matrix":
        """The documents as a SciPy CSR matrix, with a column for each term."""
        tally = self._chosen()
        return self._matrix(self._read(source, tally.rule), tally)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Each column's term."""
        return self._chosen().terms.names()

    @property
    def vocabulary_(self) -> dict[Any, int]:
        """Each term's column."""
        return self._chosen().terms.columns

    def save(self, path: StrPath) -> None:
        """Write the settings and all that was learnt to a native file."""
        fit = self._fit or Fit(self._chosen(), fixed=True)
        self._check()
        tally, arrays = fit.tally.packed()
        info = {
            "params": self._stored_params("vocabulary"),
            "tally": tally,
            "fixed": fit.fixed,
            "pruned": fit.pruned,
            "selected": fit.selection is None,
        }
        if fit.selection and fit.selection != self._selection():  # the settings changed since
            info["selection"] = {**asdict(fit.selection), "dtype": fit.selection.dtype.name}
        container.save(path, self._KIND, VERSION, info, arrays)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read what save() wrote."""
        stored = container.load(path, {cls._KIND: VERSION})
        with container.damage_errors(path):
            info, tally = stored.info, Tally.unpacked(stored)
            self = cls(**info["params"])
            self.ngram_range = tuple(self.ngram_range)  # type: ignore[assignment]
            self.dtype = np.dtype(self.dtype).type
            if info["fixed"]:
                self.vocabulary = tally.terms.names().tolist()
            selection = None if info["selected"] else self._selection()
            if "selection" in info:
                dtype = np.dtype(info["selection"].pop("dtype"))
                selection = Selection.checked(**info["selection"], dtype=dtype)
            self._fit = Fit(tally, selection, info["fixed"], info["pruned"])
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return self._fit is not None

    def _matrix(self, text: Text, tally: Tally) -> "csr_matrix":
        raise NotImplementedError

    def _check(self) -> None:
        """Refuse bad settings before any text is read."""
        self._selection()

    def _rule(self) -> Rule:
        return Rule.checked(self.tokens, self.ngram_range, self.stop_words)

    def _dtype(self) -> np.dtype[Any]:
        try:
            name: object = np.dtype(self.dtype).name
        except TypeError:
            name = self.dtype
        return np.dtype(str(checks.choice("dtype", name, self._DTYPES)))

    def _selection(self) -> Selection:
        binary = bool(getattr(self, "binary", False))
        return Selection.checked(self.min_df, self.max_df, self.max_features, binary, self._dtype())

    def _fixed_terms(self, rule: Rule) -> Terms | None:
        return None if self.vocabulary is None else Terms.fixed(self.vocabulary, rule)

    def _continued_terms(self, before: Fit, rule: Rule, terms: Terms | None) -> Terms | None:
        if before.pruned:
            raise BadValue(
                "fit() dropped the counts of the terms outside min_df, max_df and max_features, "
                "so none can be added; use partial_fit() from the first documents on"
            )
        earlier = before.tally.terms if before.fixed else None
        if rule != before.tally.rule or (terms and terms.columns) != (earlier and earlier.columns):
            raise BadValue(
                "tokens, ngram_range, stop_words or vocabulary changed since the last fit; "
                "change it back, or start again with fit()"
            )
        return earlier

    def _read(self, source: Any, rule: Rule) -> Text:
        self._check()
        return Text(source, rule, self.encoding, self.workers)

    def _fit_text(self, text: Text) -> Tally:
        require_documents(text)
        terms = self._fixed_terms(text.rule)
        tally = _tally(text, terms)
        chosen = tally if terms else self._selection().apply(tally)
        self._fit = Fit(chosen, fixed=bool(terms), pruned=chosen is not tally)
        return chosen

    def _chosen(self) -> Tally:
        """The columns' tally. With a fixed vocabulary and no fit, it is one of no documents."""
        if self._fit is None and self.vocabulary is not None:
            rule = self._rule()
            terms = Terms.fixed(self.vocabulary, rule)
            zeros = np.zeros(len(terms), np.int64)
            return Tally(rule, terms, zeros, zeros, 0, 0)
        if self._fit is None:
            raise self._not_fitted()
        return self._fit.chosen


def _tally(text: Text, terms: Terms | None) -> Tally:
    if text.rule.stop_words:
        text.warn_of_other_spellings("stop_words", text.rule.stop_words)
    if terms is None:
        return Tally.of_all_terms(text)
    text.warn_of_other_spellings("vocabulary", terms.words)
    return Tally.of_terms(text, terms)


class BagOfWords(Vectorizer):
    """A row for each document, holding how often each term occurs in it.

    The arguments are those of scikit-learn's CountVectorizer, with `tokens` for how text is split
    and `workers` for the threads.
    """

    _KIND = "bag-of-words"
    binary: bool

    def __init__(
        self,
        *,
        tokens: Tokens = "words",
        encoding: str = "utf-8",
        ngram_range: tuple[int, int] = (1, 1),
        stop_words: Any = None,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: Any = None,
        binary: bool = False,
        dtype: DTypeLike = np.int64,
        workers: int | None = None,
    ) -> None:
        self._store(locals())

    def _matrix(self, text: Text, tally: Tally) -> "csr_matrix":
        dtype = self._dtype()

        def finish(bags: matrix.Bags) -> matrix.Bags:
            if self.binary:
                return replace(bags, values=np.ones(len(bags.values), dtype))
            if dtype.kind in "iu" and (top := bags.values.max(initial=0)) > np.iinfo(dtype).max:
                raise BadValue(f"a count of {top:,} does not fit {dtype}; choose a wider dtype")
            return bags

        return matrix.stack(matrix.count(text, tally.terms, finish), text, tally.terms, dtype)
