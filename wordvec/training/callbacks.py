"""Hooks into a training run."""

from typing import Any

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
