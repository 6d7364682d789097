"""What a pickle or a file cannot keep of a model's options, which is never dropped in silence."""

import io
import pickle
from dataclasses import replace
from typing import Any

from wordvec.errors import warn
from wordvec.training.options import RunOptions

_FOR_FIRST_RUN = ("pretrained", "freeze", "held_out", "callbacks", "checkpoint", "n_iter_no_change")


def picklable(options: RunOptions, model: object) -> RunOptions:
    """The options without any callbacks that pickle refuses, such as those that hold a lambda."""

    class Probe(pickle.Pickler):
        def persistent_id(self, value: Any) -> bool | None:
            return value is model or None  # a callback may hold the model

    def can_pickle(callback: object) -> bool:
        try:
            Probe(io.BytesIO()).dump(callback)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            warn(f"the copy loses a callback ({error}); give it to the copy's train(callbacks=)")
            return False
        return True

    return replace(options, callbacks=tuple(filter(can_pickle, options.callbacks)))


def warn_of_unsaved(options: RunOptions, is_trained: bool) -> None:
    """After a run, only frozen words would make the loaded model train in another way."""
    names = ("freeze",) if is_trained else _FOR_FIRST_RUN
    values = {name: getattr(options, name) for name in names}
    if lost := [
        f"{name}="
        for name, value in values.items()
        if value is not None and value is not RunOptions.callbacks
    ]:
        warn(
            f"a file does not keep {', '.join(lost)}; after loading, "
            "give the same to build_vocab or train"
        )
