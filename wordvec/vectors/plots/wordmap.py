"""A labelled 2-D map of words."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, cosine
from wordvec.base.display import shown
from wordvec.base.extras import require
from wordvec.errors import BadValue
from wordvec.io import pictures
from wordvec.io.pictures import COLOURS, MARKERS
from wordvec.vectors.plots.labels import Labels

Floats = NDArray[np.float64]

MAX_WORDS = 500
METHODS = ("pca", "tsne")
NO_GROUP = -1


class Arrow(NamedTuple):
    start: int
    end: int
    dashed: bool


class Projection(NamedTuple):
    points: Floats
    name: str
    shares: Floats | None = None  # of the variance, on each principal component


def check_count(words: int) -> None:
    if words > MAX_WORDS:
        raise BadValue(
            f"a map holds at most {MAX_WORDS} words, and this has {words:,} or more",
            "give fewer words, or fewer neighbours",
        )


def project(vectors: NDArray[Any], method: Any = "pca", seed: int = 1) -> Projection:
    """The unit vectors in two dimensions. Only PCA keeps parallel offsets parallel."""
    rows = cosine.unit(vectors).astype(np.float64)
    if hasattr(method, "fit_transform") and not isinstance(method, type):
        name = type(method).__name__
    elif checks.choice("method, unless an object with fit_transform,", method, METHODS) == "pca":
        return _principal_components(rows)
    else:
        method, name = require("sklearn.manifold", "sklearn").TSNE(
            perplexity=min(30, max(1, (len(rows) - 1) / 3)),
            init=_principal_components(rows).points * 1e-4,
            random_state=seed,
            method="exact" if len(rows) <= 100 else "barnes_hut",  # whichever is quicker
        ), "t-SNE"  # fmt: skip
    points = np.asarray(method.fit_transform(rows), np.float64)
    if points.shape != (len(rows), 2) or not np.isfinite(points).all():
        raise BadValue(
            f"{name} gave an array of shape {points.shape}, not two finite numbers for each word",
            "give it n_components=2",
        )
    return Projection(points, name)


def _principal_components(rows: Floats) -> Projection:
    left, spread, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    points, shares, kept = np.zeros((len(rows), 2)), np.zeros(2), min(2, len(spread))
    points[:, :kept] = left[:, :kept] * spread[:kept]
    shares[:kept] = spread[:kept] ** 2 / (np.sum(spread**2) or 1)
    # A component's sign is arbitrary. Fixing it gives the same map with every LAPACK.
    return Projection(points * np.where(points[0] > 0, -1, 1), "PCA", shares)


def draw(
    projection: Projection,
    *,
    keys: Sequence[object],
    groups: Sequence[int],
    names: Sequence[object] = (),
    arrows: Sequence[Arrow] = (),
    title: str = "",
    font: str | None = None,
    ax: Any = None,
) -> Any:
    """Draw the map, and return its axes. A group's words share a colour; `names` make a legend."""
    from wordvec.io.artists import BeforeDrawing

    points, style = projection.points, pictures.text_style(font)
    width = max(8.0, 0.9 * len(points) ** 0.5)
    axes = pictures.axes_for(ax, width + 1.2 * bool(names), 0.75 * width)
    plain = require("matplotlib", "plot").rcParams["text.color"]
    colours = {g: plain if g == NO_GROUP else COLOURS[g % len(COLOURS)] for g in groups}
    dots = {}
    for group, colour in colours.items():
        marker = MARKERS[max(group, 0) // len(COLOURS) % len(MARKERS)]  # as the colours come round
        own = points[np.equal(groups, group)]
        dots[group] = axes.scatter(*own.T, s=16, color=colour, marker=marker, zorder=3)
    for start, end, dashed in arrows:
        line = {"color": "#c2410c", "linestyle": "--"} if dashed else {"color": "#777777"}
        shape = {"arrowstyle": "-|>", "mutation_scale": 14, "shrinkA": 4, "shrinkB": 4}
        axes.annotate("", points[end], points[start], arrowprops={**shape, **line}, zorder=2)
    _frame(axes, projection)
    if title:
        axes.set_title(shown(title), **style)
    if named := [group for group in range(len(names)) if group in dots]:
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "ncols": len(named) // 25 + 1}
        pictures.legend(axes, [dots[g] for g in named], [names[g] for g in named], style, **place)
    style |= {"size": 9, "ha": "center", "va": "center", "zorder": 4, "in_layout": False}
    texts = [
        axes.text(*point, pictures.label(key), color=colours[group], **style)
        for point, key, group in zip(points, keys, groups, strict=True)
    ]
    axes.add_artist(BeforeDrawing(Labels(axes, points, texts, arrows)))
    return axes


def _frame(axes: Any, projection: Projection) -> None:
    axes.set(xticks=[], yticks=[], xlabel=f"{projection.name} 1", ylabel=f"{projection.name} 2")
    if (shares := projection.shares) is not None:
        axes.set_xlabel(f"First principal component ({shares[0]:.0%} of the variance)")
        axes.set_ylabel(f"Second principal component ({shares[1]:.0%})")
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.12)
    axes.spines[:].set_color("#bbbbbb")
