"""A labelled 2-D map of words.

The projection is linear, so offsets that are parallel in the vectors are parallel on the map.
"""

import warnings
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec.base.extras import require
from wordvec.errors import BadValue, warn
from wordvec.io.atomic import atomic_write
from wordvec.io.paths import StrPath
from wordvec.search import cosine

Floats = NDArray[np.float64]

NO_GROUP = -1
LABEL_LETTERS = 40
DPI = 150
GAP_PIXELS = 8  # between a dot's centre and its label
RINGS = 8  # how many distances from its dot a label may try
COLOURS = ("#0b5cad", "#c2410c", "#15803d", "#9333ea", "#be123c", "#0e7490", "#854d0e", "#db2777")

_SIDES = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)]
_STYLE = {
    "text.parse_math": False,  # $5$ is a word, not a formula
    "svg.fonttype": "none",  # labels stay text, which the viewer's fonts draw
    "svg.hashsalt": "wordvec",  # the same map gives the same bytes
}


class Arrow(NamedTuple):
    start: int
    end: int
    dashed: bool


def project(vectors: NDArray[Any]) -> tuple[Floats, Floats]:
    """The unit vectors on their two principal components, and each one's share of variance."""
    rows = cosine.unit(vectors).astype(np.float64)
    left, spread, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    points, shares, kept = np.zeros((len(rows), 2)), np.zeros(2), min(2, len(spread))
    points[:, :kept] = left[:, :kept] * spread[:kept]
    shares[:kept] = spread[:kept] ** 2 / (np.sum(spread**2) or 1)
    # A component's sign is arbitrary. Fixing it gives the same map with every LAPACK.
    return points * np.where(points[0] > 0, -1, 1), shares


def draw(
    path: StrPath,
    points: Floats,
    shares: Floats,
    *,
    labels: Sequence[str],
    groups: Sequence[int],
    arrows: Sequence[Arrow],
    title: str,
    font: str | None,
) -> None:
    """Write the map, as the PNG or SVG that `path` names. A group's words share a colour."""
    kind = Path(path).suffix[1:].lower()
    style = require("matplotlib.style", "plot")
    with (
        style.context(["default", {**_STYLE, "font.family": _families(font)}]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        axes = _axes(len(points), shares, title)
        colours = ["#222222" if g == NO_GROUP else COLOURS[g % len(COLOURS)] for g in groups]
        axes.scatter(*points.T, s=16, c=colours, zorder=3)
        for start, end, dashed in arrows:
            line = {"color": "#c2410c", "linestyle": "--"} if dashed else {"color": "#777777"}
            shape = {"arrowstyle": "-|>", "mutation_scale": 14, "shrinkA": 4, "shrinkB": 4}
            axes.annotate("", points[end], points[start], arrowprops={**shape, **line}, zorder=2)
        _label(axes, points, labels, colours, arrows)
        with atomic_write(path) as file:
            metadata = {"Date": None} if kind == "svg" else None
            axes.figure.savefig(file, format=kind, metadata=metadata, bbox_inches="tight")
    if kind == "png" and any("missing from" in str(each.message) for each in caught):
        warn(
            f"the font lacks some letters, which {path} shows as boxes; "
            "name another with --font, or write an .svg"
        )


def _families(font: str | None) -> list[str]:
    if font is None:
        return ["sans-serif"]
    installed = require("matplotlib.font_manager", "plot").get_font_names()
    if font.lower() not in map(str.lower, installed):
        raise BadValue(f"no font is named {font!r}; `fc-list : family` lists the installed ones")
    return [font, "sans-serif"]


def _axes(words: int, shares: Floats, title: str) -> Any:
    width = max(8.0, 0.9 * words**0.5)
    figure = require("matplotlib.figure", "plot").Figure(figsize=(width, 0.75 * width), dpi=DPI)
    require("matplotlib.backends.backend_agg", "plot").FigureCanvasAgg(figure)
    axes = figure.add_axes((0.05, 0.05, 0.9, 0.9))
    axes.set(title=title, xticks=[], yticks=[])
    axes.set_xlabel(f"First principal component ({shares[0]:.0%} of the variance)")
    axes.set_ylabel(f"Second principal component ({shares[1]:.0%})")
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.12)
    axes.spines[:].set_color("#bbbbbb")
    return axes


def _label(
    axes: Any,
    points: Floats,
    labels: Sequence[str],
    colours: Sequence[str],
    arrows: Sequence[Arrow],
) -> None:
    """Put each label in the nearest free place, with a line to its dot unless right beside it."""
    axes.autoscale_view()
    axes.apply_aspect()
    dots = axes.transData.transform(points)
    shafts = [np.linspace(dots[start], dots[end], 40) for start, end, _ in arrows]
    # A box is (left, bottom, right, top), in pixels.
    taken = np.vstack(
        [np.hstack([dots - 5, dots + 5]), *(np.hstack([s - 2, s + 2]) for s in shafts)]
    )
    rings, sides = map(np.array, zip(*product(range(RINGS), _SIDES), strict=True))
    for point, dot, label, colour in zip(points, dots, labels, colours, strict=True):
        if len(label) > LABEL_LETTERS:
            label = label[: LABEL_LETTERS - 1] + "\N{HORIZONTAL ELLIPSIS}"
        text = axes.text(*point, label, color=colour, size=9, ha="center", va="center", zorder=4)
        half = text.get_window_extent().size / 2 + 1
        corners = dot + sides * (GAP_PIXELS + 2 * half[1] * rings[:, None])
        centres = corners + sides * half
        boxes = np.hstack([centres - half, centres + half])
        shared = np.minimum(boxes[:, None, 2:], taken[:, 2:])
        shared -= np.maximum(boxes[:, None, :2], taken[:, :2])
        best = np.maximum(shared, 0).prod(axis=2).sum(axis=1).argmin()
        taken = np.vstack([taken, boxes[best]])
        centre, corner = axes.transData.inverted().transform([centres[best], corners[best]])
        text.set_position(centre)
        if rings[best] or sides[best].all():
            axes.plot(*np.transpose([point, corner]), c=colour, lw=0.4, scalex=False, scaley=False)
