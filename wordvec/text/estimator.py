"""Base class for the estimators that read text."""

from dataclasses import dataclass
from typing import Any

from wordvec.base.estimators import Estimator
from wordvec.text.tables.table import Columns
from wordvec.text.tokens import Tokens


@dataclass(kw_only=True, eq=False, repr=False)
class TextEstimator(Estimator):
    """Base of the estimators of text. Their fields are their parameters, checked when used."""

    tokens: Tokens = "words"
    encoding: str = "utf-8"
    errors: str = "strict"
    column: Columns | None = None
    phrases: Any = None
    stop_words: Any = None
    stemmer: str | None = None
    workers: int | None = None
