"""Hooks into a training run, and the vectors that they assign during it."""

from collections.abc import Callable
from typing import Any

from wordvec.base import interrupts
from wordvec.errors import BadValue
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.storage import DenseStorage

HOOKS = ("on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end")


class CallbackAny2Vec:
    """Subclass it, override any of the hooks, and pass instances in `callbacks=`.

    A hook may query and save the model, and may set `model.stop_training = True` to end the run
    before the next epoch.
    """

    def on_train_begin(self, model: Any) -> None:
        """Called with the `model` once, after any checkpoint has been read."""

    def on_epoch_begin(self, model: Any) -> None:
        """Called with the `model` before each epoch, and before the rest of a resumed one."""

    def on_epoch_end(self, model: Any) -> None:
        """Called once the epoch is in `model.history` and in the checkpoint."""

    def on_train_end(self, model: Any) -> None:
        """Called with the `model` once, unless the run failed or was interrupted."""


def assignment_adopter(
    current: Callable[[], dict[str, KeyedVectors]], align: Callable[[], None]
) -> Callable[[], None]:
    """A function that copies assigned vectors into the rows that the kernel still trains.

    `current` gives the model's KeyedVectors by name, and `align` matches its weights with them.
    """
    before = {name: (kv.storage, kv.index_to_key) for name, kv in current().items()}

    def adopt() -> None:
        for name, (trained, keys) in before.items():
            vectors = current()[name]
            if (given := vectors.storage) is trained:
                continue
            if not (
                isinstance(given, DenseStorage)
                and isinstance(trained, DenseStorage)
                and given.view.shape == trained.view.shape
                and vectors.index_to_key == keys
            ):
                raise BadValue(
                    f"a callback gave model.{name} other keys, or another size or kind of vectors",
                    f"during a run, only edit or assign model.{name}.vectors",
                )
            with interrupts.held():
                trained.view[...] = given.view
                trained.changed()
                vectors.storage = trained
                align()

    return adopt
