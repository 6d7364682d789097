"""The options of one run, which every model takes under the same names."""

import io
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from wordvec.errors import BadType, warn
from wordvec.io.atomic import check_writable
from wordvec.io.paths import StrPath
from wordvec.training.callbacks import HOOKS
from wordvec.training.settings import Record, number, whole


@dataclass(frozen=True)
class RunOptions(Record):
    """What one run is told. A file keeps `freeze` and the rule for stopping early."""

    pretrained: Any = None
    freeze: Any = None
    held_out: Any = None
    callbacks: Any = ()
    progress: bool = False
    checkpoint: StrPath | None = None
    checkpoint_seconds: float = number(600.0, "Time between checkpoints within an epoch.", 0)
    n_iter_no_change: int | None = whole(None, "Stop after so many epochs of no lower loss.")
    tol: float = number(1e-4, "The least fall in loss that counts.", 0)

    def checked(self) -> Self:
        given = self.callbacks or ()
        callbacks = tuple(given) if isinstance(given, Iterable) else (given,)
        for callback in callbacks:
            if isinstance(callback, type) or not any(hasattr(callback, hook) for hook in HOOKS):
                raise BadType(f"callbacks must be instances of CallbackAny2Vec, not {callback!r}")
        if self.checkpoint is not None:
            check_writable(self.checkpoint)
        freeze = list(self.freeze) if isinstance(self.freeze, Iterator) else self.freeze
        return replace(super().checked(), callbacks=callbacks, freeze=freeze)

    def unused(self) -> dict[str, str]:
        needs = {"tol": "n_iter_no_change", "checkpoint_seconds": "checkpoint"}
        return {name: other for name, other in needs.items() if getattr(self, other) is None}

    def picklable(self, model: object) -> Self:
        """Without any callbacks that pickle refuses, such as those that hold a lambda."""

        class Probe(pickle.Pickler):
            def persistent_id(self, value: Any) -> bool | None:
                return value is model or None  # a callback may hold the model

        given, kept = self.callbacks if isinstance(self.callbacks, list | tuple) else (), []
        for callback in given:
            try:
                Probe(io.BytesIO()).dump(callback)
                kept.append(callback)
            except (pickle.PicklingError, AttributeError, TypeError) as error:
                warn(f"the pickle loses a callback ({error}); give it to train(callbacks=) again")
        return self if len(kept) == len(given) else replace(self, callbacks=tuple(kept))

    def for_following_rank(self) -> Self:
        """Progress, callbacks, checkpoints and held-out text are rank 0's alone."""
        return type(self)(pretrained=self.pretrained, freeze=self.freeze)

    def watches_epochs(self) -> bool:
        """Whether the weights may be looked at, or the run may end, before the last epoch."""
        watchers = self.callbacks or self.checkpoint or self.n_iter_no_change
        return bool(watchers) or self.held_out is not None
