"""Which terms become columns: min_df, max_df and max_features."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np

from wordvec.base import checks
from wordvec.counts.tally import Tally
from wordvec.errors import BadValue


def _bound(name: str, value: object) -> int | float:
    if isinstance(value, Integral):
        return checks.integer(name, value, 0)
    return checks.number(f"{name}, as a share of the documents,", value, 0, 1)


@dataclass(frozen=True)
class Selection:
    min_df: int | float  # an int counts documents; a float is a share of them
    max_df: int | float
    max_features: int | None
    by_documents: bool  # whether max_features ranks by documents rather than by occurrences
    dtype: np.dtype[Any]

    @classmethod
    def checked(
        cls, min_df: Any, max_df: Any, max_features: Any, by_documents: bool, dtype: np.dtype[Any]
    ) -> Self:
        most = None if max_features is None else checks.integer("max_features", max_features)
        return cls(_bound("min_df", min_df), _bound("max_df", max_df), most, by_documents, dtype)

    def apply(self, tally: Tally) -> Tally:
        """The tally of the chosen terms: the same object if that is all of them."""
        require_terms(tally)
        least, most = (
            bound if isinstance(bound, int) else bound * tally.documents
            for bound in (self.min_df, self.max_df)
        )
        kept = np.flatnonzero((tally.frequencies >= least) & (tally.frequencies <= most))
        if not len(kept):
            raise BadValue(self._why_none(tally, least, most))
        if self.max_features is not None and len(kept) > self.max_features:
            counts = (tally.frequencies if self.by_documents else tally.occurrences)[kept]
            if tally.rule.tokens == "sklearn":
                # scikit-learn's ties fall as NumPy's unstable sort leaves them in this type.
                exact = self.dtype.itemsize >= 4 and self.dtype.kind != "u"
                order = np.argsort(-counts.astype(self.dtype if exact else np.int64))
            else:
                order = np.argsort(-counts, kind="stable")
            kept = np.sort(kept[order[: self.max_features]])
        return tally if len(kept) == len(tally.terms) else tally.take(kept)

    def _why_none(self, tally: Tally, least: float, most: float) -> str:
        rarest, commonest = tally.frequencies.min(), tally.frequencies.max()
        of_all = f"of the {tally.documents:,} documents"
        if commonest < least:
            cause = f"the commonest is in {commonest:,} {of_all}; lower min_df={self.min_df}"
        elif rarest > most:
            cause = f"the rarest is in {rarest:,} {of_all}; raise max_df={self.max_df}"
        else:
            cause = (
                f"none is in at least {least:g} and at most {most:g} {of_all}; "
                f"lower min_df={self.min_df} or raise max_df={self.max_df}"
            )
        return f"no term is left: {cause}"


def require_terms(tally: Tally) -> None:
    if len(tally.terms):
        return
    if tally.length:
        cause = f"no document has {tally.rule.shortest} words; lower the start of ngram_range"
    elif tally.terms.words:
        cause = "every word is a stop word; shorten stop_words"
    else:
        cause = f"tokens={tally.rule.tokens!r} finds no word; check the source, or change tokens"
    raise BadValue(f"no term is left: {cause}")
