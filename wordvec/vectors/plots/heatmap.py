"""A heat map of the cosines between words."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from wordvec.base.cosine import Floats
from wordvec.base.display import shown
from wordvec.errors import BadValue
from wordvec.io import pictures

MAX_WORDS = 100
_NUMBERED = 20  # the most words on a side for which cells show their numbers
_CELL_INCHES, _SMALL_CELL_INCHES = 0.42, 0.17


def check_count(words: int) -> None:
    if not 0 < words <= MAX_WORDS:
        raise BadValue(
            f"a side of a heat map holds 1 to {MAX_WORDS} words, not {words:,}", "choose some"
        )


def draw(
    cosines: Floats,
    rows: Sequence[object],
    columns: Sequence[object],
    title: str,
    font: str | None,
    ax: Any,
) -> Any:
    """Draw the [rows, columns] cosines, and return the axes."""
    from wordvec.io.artists import BeforeDrawing

    style, numbered = pictures.text_style(font), max(cosines.shape) <= _NUMBERED
    left, below = ([pictures.label(key) for key in side] for side in (rows, columns))
    cell = _CELL_INCHES if numbered else _SMALL_CELL_INCHES
    width = cell * len(below) + 0.1 * max(map(len, left)) + 1.5
    height = cell * len(left) + 0.1 * max(map(len, below)) + 0.6
    axes = pictures.axes_for(ax, max(width, 4), max(height, 3))
    image = axes.imshow(cosines, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto")
    axes.figure.colorbar(image, ax=axes, label="cosine", ticks=[-1, -0.5, 0, 0.5, 1], aspect=30)
    axes.set_xticks(range(len(below)), below, rotation=90, size=9, **style)
    axes.set_yticks(range(len(left)), left, size=9, **style)
    axes.grid(False)
    if title:
        axes.set_title(shown(title), **style)
    numbers = [
        axes.text(x, y, f"{value:z.2f}", color="white" if abs(value) > 0.6 else "black")
        for (y, x), value in (np.ndenumerate(cosines) if numbered else ())
    ]
    for text in numbers:
        text.set(ha="center", va="center", in_layout=False)
    axes.add_artist(BeforeDrawing(partial(_fit_text, axes, cosines.shape, numbers)))
    return axes


def _fit_text(axes: Any, shape: tuple[int, ...], numbers: list[Any], renderer: Any) -> None:
    """Shrink the text to its cells, so that none overlaps on small axes."""
    width, height = axes.bbox.size / renderer.points_to_pixels(1.0) / shape[::-1]
    for texts, size in (
        (axes.get_xticklabels(), min(9, 0.75 * width)),
        (axes.get_yticklabels(), min(9, 0.75 * height)),
        (numbers, min(8, width / 3, 0.75 * height)),
    ):
        for text in texts:
            text.set_fontsize(size)
