"""What scikit-learn asks of a transformer, without importing it."""

import inspect
import reprlib
import sys
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from wordvec.base import checks
from wordvec.base.keys import plain_key
from wordvec.corpus import Tokens
from wordvec.counts.text import Rule, Text, sort_keys
from wordvec.errors import BadType, BadValue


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


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator:
    """Base of the estimators of text. Their fields are their parameters, checked when used."""

    tokens: Tokens = "words"
    encoding: str = "utf-8"
    stop_words: Any = None
    workers: int | None = None

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        """The parameters' defaults, the class's own before the inherited ones."""
        own, found = inspect.get_annotations(cls), inspect.signature(cls).parameters
        return {name: found[name].default for name in sorted(found, key=lambda n: n not in own)}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments. Fit again afterwards."""
        for name in params:
            checks.choice(f"a parameter of {type(self).__name__}", name, self._defaults())
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = self._defaults()
        changed = [
            f"{name}={reprlib.repr(value)}"
            for name, value in self.get_params().items()
            if type(value) is not type(defaults[name]) or value != defaults[name]
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_clone__(self) -> Self:
        """No argument is ever changed in place, so clones share even a large set of vectors."""
        return type(self)(**self.get_params())

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            input_tags=InputTags(two_d_array=False, string=True),
        )

    def _check(self) -> None:
        """Raise for a bad parameter, before any text is read."""

    def _rule(self) -> Rule:
        return Rule.checked(self.tokens, getattr(self, "ngram_range", (1, 1)), self.stop_words)

    def _read(self, source: Any, rule: Rule | None = None) -> Text:
        self._check()
        return Text(source, rule or self._rule(), self.encoding, self.workers)

    def _not_fitted(self) -> NotFitted:
        return NotFitted(f"this {type(self).__name__} is not fitted; call fit() first")

    def _stored_params(self, *left_out: str) -> dict[str, Any]:
        """The parameters as JSON."""
        left_out += ("workers",) if self.workers is None else ()
        return {n: plain(n, value) for n, value in self.get_params().items() if n not in left_out}


def plain(name: str, value: Any) -> Any:
    """A parameter's value as JSON."""
    if name == "dtype":
        return np.dtype(value).name
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if callable(value):
        raise BadType(f"{name} is a function, which a native file cannot hold; use pickle")
    keys = map(plain_key, value)
    return sort_keys(keys) if isinstance(value, set | frozenset) else list(keys)
