"""The error of an estimator that is used before its fit."""

import sys
from functools import cache
from typing import Any, Self

from wordvec.errors import BadValue


class NotFitted(BadValue, AttributeError):
    """Also an AttributeError, so that hasattr() of a learnt attribute is False.

    It is scikit-learn's NotFittedError too, in any program that has imported that.
    """

    def __new__(cls, *args: Any) -> Self:
        theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
        return super().__new__(_also(theirs) if theirs else cls, *args)

    def __reduce__(self) -> tuple[Any, ...]:
        return NotFitted, self.args


@cache
def _also(theirs: type) -> Any:
    return type("NotFitted", (NotFitted, theirs), {"__module__": __name__})
