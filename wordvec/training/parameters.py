"""A model's parameters, which it keeps in three records, and those of one call of a method."""

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np

from wordvec.base.arrays import Mask
from wordvec.base.estimators import Estimator
from wordvec.text.options import TextOptions
from wordvec.training import runs
from wordvec.training.cluster.ranks import Cluster
from wordvec.training.options import RunOptions
from wordvec.training.settings import ModelSettings, values_for

S = TypeVar("S", bound=ModelSettings)

RECORDS = ("settings", "text_options", "_options")


@dataclass(frozen=True)
class Call(Generic[S]):
    """What one `build_vocab` or `train` works with. The model takes the settings if it succeeds."""

    data: Any  # the source as it was given, and later what the model's reader made of it
    settings: S
    options: RunOptions
    cluster: Cluster | None = None
    frozen: Mask | None = None  # the words that `options.freeze` and the model's locks name

    def record(self, text: TextOptions, pretrained_words: int) -> dict[str, Any]:
        """What a model's `runs` are to say of this call. On a cluster, every rank's is rank 0's."""
        options, cluster = self.options, self.cluster
        settings = self.settings.shaping() | {
            "pretrained_words": pretrained_words,
            "frozen_words": 0 if self.frozen is None else int(self.frozen.sum()),
            "held_out": options.held_out is not None,
            "n_iter_no_change": options.n_iter_no_change,
            "tol": options.tol,
            "ranks": cluster.ranks if cluster else 1,
        }
        record = runs.described(settings, text, self.data.encoded, self.settings.workers)
        if cluster:
            shares = cluster.gather(record)
            digests = np.array([share["digest"] for share in shares], bytes)
            return shares[0] | {"digest": runs.digest_of([digests], 1)}
        return record


class Configured(Estimator, Generic[S]):
    """Shows the records' fields to scikit-learn, and those of the first two as attributes."""

    _SETTINGS: ClassVar[type[ModelSettings]]
    settings: S
    text_options: TextOptions
    _options: RunOptions  # the constructor's, for the calls that follow it

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "_SETTINGS" in vars(cls):
            for record, kind in (("settings", cls._SETTINGS), ("text_options", TextOptions)):
                for field in fields(kind):
                    setattr(cls, field.name, _attribute(record, field.name))

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        defaults, kinds = super()._defaults(), (cls._SETTINGS, TextOptions, RunOptions)
        names = {field.name for kind in kinds for field in fields(kind)}
        return {name: value for name, value in defaults.items() if name in names}

    def _parameter(self, name: str) -> Any:
        return getattr(self._options if hasattr(self._options, name) else self, name)

    def _set_parameters(self, params: dict[str, Any]) -> None:
        records = {name: getattr(self, name) for name in RECORDS}
        vars(self).update({n: replace(r, **values_for(r, params)) for n, r in records.items()})

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


def _attribute(record: str, name: str) -> property:
    def assign(model: Any, value: Any) -> None:
        setattr(model, record, replace(getattr(model, record), **{name: value}))

    return property(lambda model: getattr(getattr(model, record), name), assign)
