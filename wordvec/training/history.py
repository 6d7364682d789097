"""The record of each epoch, and what is read from it: when to stop, and the loss curve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from wordvec.errors import BadValue
from wordvec.io.paths import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Epoch:
    """One finished pass over the corpus: an entry of a model's `history`.

    Attributes
    ----------
    epoch : int
        From 1, and counting on through later calls of `train`.
    loss : float
        The mean of a prediction; NaN if the epoch made none.
    held_out_loss : float or None
        The same on the `held_out` text, if there is one.
    predictions, words : int
        Predictions made, and known words read before subsampling.
    alpha : float
        The learning rate at the epoch's end.
    seconds : float or None
        Time spent. It is not saved, so it is None in a loaded or resumed record.
    """

    epoch: int
    loss: float
    held_out_loss: float | None
    predictions: int
    words: int
    alpha: float
    seconds: float | None = field(default=None, compare=False)


def entry_of(epoch: Epoch) -> dict[str, Any]:
    """The record for a file. The time is left out, so that equal runs save equal bytes."""
    return {name: value for name, value in vars(epoch).items() if name != "seconds"}


def has_stalled(epochs: Sequence[Epoch], patience: int, tol: float) -> bool:
    """Whether each of the last `patience` epochs failed to beat the best before it by `tol`."""
    best, stale = math.inf, 0
    for epoch in epochs:
        loss = epoch.loss if epoch.held_out_loss is None else epoch.held_out_loss
        stale = 0 if loss < best - tol else stale + 1
        best = min(best, loss)
    return stale >= patience


def check_plot(path: StrPath) -> None:
    """Raise now what plot_loss would raise after the training."""
    from wordvec.io import pictures  # slow to import, and rarely needed

    pictures.check_path(path)


def plot_loss(history: Sequence[Epoch], path: StrPath | None, ax: Any = None) -> "Figure":
    from wordvec.io import pictures

    if not history:
        raise BadValue("the model has finished no epoch, so there is no loss to plot; train it")
    pictures.check_path(path)
    axes = pictures.axes_for(ax, 6.4, 4)
    curves = {
        "training": [(record.epoch, record.loss) for record in history],
        "held out": [(r.epoch, r.held_out_loss) for r in history if r.held_out_loss is not None],
    }
    for label, points in curves.items():
        if points:
            axes.plot(*zip(*points, strict=True), marker="o", markersize=4, label=label)
    axes.set(xlabel="epoch", ylabel="mean loss")
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.grid(alpha=0.3)
    axes.legend()
    return pictures.finish(axes, path)
