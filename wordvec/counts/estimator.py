"""What scikit-learn asks of a transformer, without importing it."""

import inspect
import reprlib
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from wordvec.base import checks
from wordvec.counts.text import sort_keys
from wordvec.errors import BadType, BadValue
from wordvec.vectors.store import plain_key


class NotFitted(BadValue, AttributeError):
    """Also an AttributeError, so that hasattr() of a learnt attribute is False."""


class Estimator:
    """__init__ only stores its arguments, under their names. They are checked when used."""

    def _store(self, arguments: Mapping[str, Any]) -> None:
        for name in self._defaults():
            setattr(self, name, arguments[name])

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: p.default for name, p in inspect.signature(cls).parameters.items()}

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

    def _not_fitted(self) -> NotFitted:
        return NotFitted(f"this {type(self).__name__} is not fitted; call fit() first")

    def _stored_params(self, *left_out: str) -> dict[str, Any]:
        """The arguments as JSON. The thread count belongs to a machine, and is not kept."""
        return {
            name: _plain(name, value)
            for name, value in self.get_params().items()
            if name not in ("workers", *left_out)
        }


def _plain(name: str, value: Any) -> Any:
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
