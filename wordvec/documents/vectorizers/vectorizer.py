"""Learning a vocabulary from documents, and the bag of words."""

import copy
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordvec.base import checks
from wordvec.base.docstrings import method_parameters_from, parameters_from
from wordvec.base.locks import Lock
from wordvec.documents.vectorizers import matrix
from wordvec.documents.vectorizers.base import PARAMETERS, TermEstimator
from wordvec.documents.vectorizers.chain import TallyChain
from wordvec.documents.vectorizers.selection import Selection
from wordvec.documents.vectorizers.tally import Tally
from wordvec.documents.vectorizers.terms import Terms, given_names
from wordvec.errors import BadValue
from wordvec.io.container import Info
from wordvec.io.paths import StrPath
from wordvec.io.storable import Entries, State
from wordvec.text.reading import Source
from wordvec.text.terms import Rule, Text

INTEGER_TYPES = [f"{sign}int{bits}" for sign in ("", "u") for bits in (64, 32, 16, 8)]

_adding = Lock()  # so that no partial_fit loses the counts of another thread's


@method_parameters_from(PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class Vectorizer(TermEstimator):
    _DTYPES: ClassVar[tuple[str, ...]] = ("float64", "float32", *INTEGER_TYPES, "bool")

    ngram_range: tuple[int, int] = (1, 1)
    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None
    vocabulary: Any = None
    dtype: DTypeLike = np.int64
    _learnt: TallyChain | None = field(default=None, init=False)
    _given: tuple[Any, Tally] | None = field(default=None, init=False)  # `vocabulary`, parsed

    def fit(self, source: Source, y: object = None) -> Self:
        """Learn the terms, and how common they are, from these documents alone.

        Returns
        -------
        self
        """
        self._keep(self._fit_text(self._read(source, self._rule(afresh=True))))
        return self

    def fit_transform(self, source: Source, y: object = None) -> matrix.Csr:
        """Fit, then transform, reading the source once.

        Returns
        -------
        scipy.sparse.csr_matrix
        """
        text = self._read(source, self._rule(afresh=True))
        chain = self._fit_text(text)
        rows = self._matrix(text, chain.tally)
        self._keep(chain)
        return rows

    def partial_fit(self, source: Source, y: object = None) -> Self:
        """Add documents, as if all had been given to one `fit`.

        New terms move the columns, so transform after the last piece. The counts of every term are
        kept, in memory and in a saved file, since a rare term may yet reach `min_df`. `fit` keeps
        only its columns, so this cannot follow a `fit` that left terms out.

        A call costs by its own documents. So does a `transform` between calls, unless
        `max_features`, or a share as `min_df` or `max_df`, makes it choose among all terms again.

        Returns
        -------
        self
        """
        rule = self._rule()
        before = self._chain_to_extend(rule)
        given, text = self._given_terms(rule), self._read(source, rule)
        is_small = given and before and len(text.ids) < len(given.terms) // 8
        tally = Tally.of_all_terms(text) if is_small else tally_of(text, given)
        selection = None if given else self._selection()
        with _adding:
            if before := self._chain_to_extend(rule):
                self._keep(before.plus(tally, selection))
            else:
                self._keep(TallyChain(tally, selection, bool(given)))
        return self

    def _chain_to_extend(self, rule: Rule) -> TallyChain | None:
        chain = self._learnt
        if chain and chain.pruned:
            raise BadValue(
                "fit() dropped the counts of the terms outside min_df, max_df and max_features, "
                "so none can be added; use partial_fit() from the first documents on"
            )
        if chain and (rule != chain.tally.rule or not self._has_vocabulary_of(chain)):
            raise BadValue(
                "tokens, phrases, ngram_range, stop_words, stemmer or vocabulary changed since "
                "the last fit; change it back, or start again with fit()"
            )
        return chain

    def transform(self, source: Source) -> matrix.Csr:
        """Turn documents into a matrix with a column for each term.

        Returns
        -------
        scipy.sparse.csr_matrix
            Its indices have 32 bits until it needs 64.
        """
        chain = self._chain()
        return chain.transform(self._read(source, chain.tally.rule), self._matrix)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Get each column's term, as an array of objects."""
        return self._chain().chosen.terms.names()

    @property
    def vocabulary_(self) -> dict[Any, int]:
        """Each term's column."""
        return self._chain().chosen.terms.columns

    @parameters_from(TermEstimator.save)
    def save(self, path: StrPath) -> None:
        """Write the settings, any phrases and all that was learnt to a native file, atomically."""
        self._chain()
        self._check()
        super().save(path)

    def _store(self) -> State:
        self = copy.copy(self)  # which no other thread fits
        (info, arrays), chain = super()._store(), self._learnt
        info["params"]["dtype"] = self._dtype().name
        given = info["params"].pop("vocabulary")
        if chain is None or not self._has_vocabulary_of(chain):
            info["vocabulary"] = None if given is None else given_names(given)
        if chain is None:
            return info, arrays
        tally, counts = chain.total.state()
        info |= tally | {"fixed": chain.fixed, "pruned": chain.pruned}
        info["selected"] = chain.selection is None
        if chain.selection:
            info["selection"] = {**asdict(chain.selection), "dtype": chain.selection.dtype.name}
        return info, arrays | counts

    def _restore(self, info: Info, arrays: Entries) -> None:
        super()._restore(info, arrays)
        self.ngram_range = tuple(self.ngram_range)  # type: ignore[assignment]
        self.dtype = np.dtype(self.dtype).type
        if "tally" in info:
            tally = Tally.restore(info, arrays, self.phrases)
            if info["fixed"]:
                self.vocabulary = tally.terms.names().tolist()
                self._given = self.vocabulary, tally
            selection = None if info["selected"] else self._selection()
            if other := info.get("selection"):
                selection = Selection.checked(**other | {"dtype": np.dtype(other["dtype"])})
            self._learnt = TallyChain(tally, selection, info["fixed"], info["pruned"])
        self.vocabulary = info.get("vocabulary", self.vocabulary)

    def __sklearn_is_fitted__(self) -> bool:
        return self._learnt is not None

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

    def _has_vocabulary_of(self, chain: TallyChain) -> bool:
        given, terms = self._given_terms(self._rule()), chain.levels[0].tally.terms
        if not (given and chain.fixed):
            return not (given or chain.fixed)
        return given.terms is terms or given.terms.columns == terms.columns

    def _fit_text(self, text: Text) -> TallyChain:
        text.check_not_empty()
        self._given = None  # the list may have been edited in place
        given = self._given_terms(text.rule)
        tally = tally_of(text, given)
        chosen = tally if given else self._selection().apply(tally)
        return TallyChain(chosen, fixed=bool(given), pruned=chosen is not tally)

    def _chain(self) -> TallyChain:
        """With a fixed vocabulary and no fit, it is one of no documents."""
        if chain := self._learnt:
            return chain
        if given := self._given_terms(self._rule()):
            return TallyChain(given, fixed=True)
        raise self._not_fitted()


def tally_of(text: Text, given: Tally | None) -> Tally:
    """The counts of the given terms, or else of all."""
    text.check_spellings("stop_words", text.rule.stopped(True))
    if given:
        text.check_spellings("vocabulary", given.terms.words)
        return Tally.of_terms(text, given.terms)
    if text.rule.longest > 1 and (spaced := next((w for w in text.keys if " " in str(w)), None)):
        raise BadValue(
            f"the token {spaced!r} holds a space, so it could not be told from an n-gram; "
            "join its parts with '_', or use ngram_range=(1, 1)"
        )
    return Tally.of_all_terms(text)


@dataclass(kw_only=True, eq=False, repr=False)
class BagOfWords(Vectorizer):
    """Count terms: a row for each document, holding how often each term occurs in it.

    Keywords that scikit-learn's CountVectorizer has mean the same here, and with
    ``tokens="sklearn"`` the matrix is equal to its. Columns are sorted by code point, word by word.

    Parameters
    ----------
    tokens : str or callable, default "words"
        How text is split, as in `Corpus`. "words" lower-cases it and drops punctuation. A model
        with a function can be pickled, but not saved.
    encoding : str, default "utf-8"
        The encoding of files.
    errors : str, default "strict"
        What to do with bytes that are not in that encoding, as in Python's `open`.
    column : str, int or list of them, default None
        The column that holds the text, where a source is a table.
    phrases : Phrases, FrozenPhrases or path, default None
        Joins words into phrases first. They are kept as they were at the fit.
    stop_words : list of str or "english", default None
        Tokens to leave out, before n-grams are formed. "english" is scikit-learn's list, and needs
        the `sklearn` extra.
    stemmer : str, default None
        A language of Snowball's, such as "english": the words that `stop_words` leaves are cut to
        their stems. Needs the `stem` extra.
    workers : int, default None
        The number of threads, which never changes the result. None means every usable core.
    ngram_range : (int, int), default (1, 1)
        The fewest and the most words in a term, up to 16.
    min_df, max_df : int or float, default 1 and 1.0
        Keep the terms that are in at least, and at most, this many documents. A float is a share.
    max_features : int, default None
        Then keep this many of the most frequent. Ties go to the earlier column; with
        ``tokens="sklearn"`` they fall as scikit-learn's do, which depends on NumPy's sort.
    vocabulary : list of terms or dict of terms to columns, default None
        Fixed terms, overriding `min_df`, `max_df` and `max_features`. Only an idf then needs a fit.
    dtype : data type, default numpy.int64
        The type of the values.
    binary : bool, default False
        Count a term once in a document.

    Examples
    --------
    >>> bag = BagOfWords(ngram_range=(1, 2), stop_words=["the"])
    >>> bag.fit_transform(["Open the file", "", "open, open"]).toarray().tolist()
    [[1, 1, 1, 0], [0, 0, 0, 0], [0, 2, 0, 1]]
    >>> bag.get_feature_names_out().tolist()
    ['file', 'open', 'open file', 'open open']
    """

    __module__ = "wordvec"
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
