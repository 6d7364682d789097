"""What every trained model has: vectors, a history, and a native file."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks
from wordvec.errors import BadValue
from wordvec.io import container
from wordvec.io.paths import StrPath, given_path
from wordvec.io.streams import head_of
from wordvec.models.history import Epoch, plot_loss

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from wordvec.vectors import KeyedVectors


class Model(ABC):
    """A subclass names its format and gives `_contents` and its inverse, `_restore`."""

    _KIND: ClassVar[str]

    wv: "KeyedVectors"
    _bytes_an_epoch = 0  # sent by the busiest rank, in the latest run on a cluster

    def __init__(self) -> None:
        self.history: list[Epoch] = []
        self.stop_training = False
        # The digest of the weights from which an unfinished, checkpointed run set out.
        self._origin: str | None = None

    @abstractmethod
    def _contents(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """JSON values and arrays, `to_arrays(wv)` among them. "history" and "run" are taken."""

    @abstractmethod
    def _restore(self, stored: container.Stored) -> None:
        """Set every attribute of the subclass from a file; its `__init__` has not run."""

    def save(self, path: StrPath) -> None:
        """Write the whole model, atomically, so that it can be loaded and trained further."""
        self._write(path, {})

    def _write(self, path: StrPath, extra: Mapping[str, Any]) -> None:
        path = given_path(path)
        info, arrays = self._contents()
        if not all(map(is_finite, arrays.values())):
            raise BadValue(
                f"the model holds NaN or infinity, so {path} was not written; "
                "train a new one with a lower alpha"
            )
        info = {**info, **extra, "history": [epoch._entry() for epoch in self.history]}
        container.save(path, self._KIND, info, arrays)

    @classmethod
    def load(cls, path: StrPath, mmap: str | None = None) -> Self:
        """Open a saved model or a checkpoint. The file is mapped, and never changed.

        With `mmap="r"` the arrays are read-only; training the model then works on a copy.
        """
        checks.choice("mmap", mmap, (None, "r", "c"))
        path = given_path(path)
        if not container.looks_native(head_of(path)):
            raise BadValue(
                f"{path} is not a native wordvec file; open a vector file with KeyedVectors.load, "
                "and what gensim saved with gensim, then KeyedVectors.from_gensim"
            )
        stored = container.load(path, cls._KIND, writable=mmap != "r")
        model = cls.__new__(cls)
        Model.__init__(model)
        with container.damage_errors(path):
            model._restore(stored)
            model.history = stored_history(stored)
            if "run" in stored.info:
                model._origin = stored.info["run"]["origin"]
        return model

    def plot_loss(self, path: StrPath | None = None) -> "Figure":
        """Draw the loss of each epoch, and write it to a .png, .svg or .pdf `path` if given."""
        return plot_loss(self.history, path)


def stored_history(stored: container.Stored) -> list[Epoch]:
    return [Epoch(**entry) for entry in stored.info["history"]]


def is_finite(array: NDArray[Any]) -> bool:
    """By the extremes, which carry any NaN, so that no array of flags is allocated."""
    return array.size == 0 or bool(np.isfinite(array.min()) and np.isfinite(array.max()))
