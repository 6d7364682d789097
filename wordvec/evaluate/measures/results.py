"""What every measurement's result can do: print as a table, become a data frame, and be drawn."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from wordvec.base import checks
from wordvec.base.display import Cells, shown
from wordvec.base.extras import require
from wordvec.evaluate.reports import Report
from wordvec.io import pictures
from wordvec.io.paths import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN_ROWS = 20
MOST_DRAWN_ROWS = 500
GREY = "#777777"
_SHORT_LETTERS, _LEGEND_LETTERS = 28, 72  # that fit half of the axes' width, and all of it

Row = dict[str, Any]
Ends = Sequence[object] | None  # the names of an axis's low and high end


class Dot(NamedTuple):
    label: object
    series: object  # its name in the legend
    value: float
    interval: tuple[float, float] | None = None


class Chart(NamedTuple):
    """How a result is to be drawn."""

    ax: Any
    style: dict[str, Any]  # for users' text
    most: int  # rows


class Measurement(Report):
    """Base class of the results."""

    _SUMMARY: ClassVar[tuple[str, ...]] = ()  # the attributes that hold for all of its rows
    _LISTS: ClassVar[tuple[str, ...]] = ()  # those that only `to_dict` has room for
    _DRAWN_ROWS: ClassVar[int] = MOST_DRAWN_ROWS

    @abstractmethod
    def _caption(self) -> str: ...

    @abstractmethod
    def _rows(self) -> list[Row]: ...

    @abstractmethod
    def _draw(self, chart: Chart) -> Any:
        """Return the axes."""

    def _chosen(self, rows: list[Any], most: int) -> list[Any]:
        """The rows to show where there is no room for all: by default, those at both ends."""
        return (
            rows if len(rows) <= most else rows[: most - most // 2] + rows[len(rows) - most // 2 :]
        )

    def _table(self) -> tuple[str, Cells]:
        rows = self._chosen(every := self._rows(), SHOWN_ROWS)
        cut = f"; {len(rows)} of {len(every):,} rows shown (to_frame and --csv have all)"
        cut *= len(rows) < len(every)
        cells = [list(map(_cell, row.values())) for row in rows]
        return shown(self._caption() + cut), [list(every[0]), *cells]

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values, for JSON. The table is under "rows"."""
        names = self._SUMMARY + self._LISTS
        return {name: getattr(self, name) for name in names} | {"rows": self._rows()}

    def to_records(self) -> list[dict[str, Any]]:
        """The whole table, as a dict for each row. Each repeats the figures that hold for all."""
        summary = {name: getattr(self, name) for name in self._SUMMARY}
        return [row | summary for row in self._rows()]

    def to_frame(self) -> Any:
        """`to_records` as a pandas DataFrame. Needs the `pandas` extra."""
        frame, records = require("pandas", "pandas").DataFrame, self.to_records()
        try:
            return frame(records)
        except UnicodeError:  # undecoded bytes, which Arrow's strings cannot hold
            return frame(records, dtype=object)

    def plot(
        self,
        path: StrPath | None = None,
        *,
        topn: int | None = None,
        title: str = "",
        font: str | None = None,
        ax: Any = None,
    ) -> "Figure":
        """Draw the result. The figure shows inline in Jupyter. Needs the `plot` extra.

        Parameters
        ----------
        path : str or Path, optional
            Also write it, as .png, .svg or .pdf.
        topn : int, optional
            The most words to draw, up to 500. By default all, or 20 for a change of meaning.
        title : str, default ""
            A heading.
        font : str, optional
            An installed font, for letters that matplotlib's lacks.
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default, in a new figure.
        """
        pictures.check_path(path)
        most = checks.integer(
            "topn", self._DRAWN_ROWS if topn is None else topn, 1, MOST_DRAWN_ROWS
        )
        axes = self._draw(Chart(ax, style := pictures.text_style(font), most))
        axes.spines[["top", "right"]].set_visible(False)
        if title:
            legend, points = axes.get_legend(), 72 / axes.figure.dpi
            pad = 8 + legend.get_window_extent().height * points if legend else None
            axes.set_title(shown(title), pad=pad, **style)
        return pictures.finish(axes, path)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value: z.3f}"
    return "" if value is None else value


def p_text(p: float) -> str:
    return f"p = {p:.2g}" if p >= 1e-4 else "p < 0.0001"


def short(name: object) -> str:
    return pictures.label(name, _SHORT_LETTERS)


def draw_dots(
    chart: Chart,
    dots: Sequence[Dot],
    label: str,
    colours: Mapping[object, str] | None = None,
    ends: Ends = None,
) -> Any:
    """A row for each label, from the top down, with a dot and any interval for each series."""
    rows = {key: row for row, key in enumerate(dict.fromkeys(dot.label for dot in dots))}
    names = list(dict.fromkeys(dot.series for dot in dots))
    # Intervals that share a row stand one below another.
    lanes = len(names) if sum(dot.interval is not None for dot in dots) > len(rows) else 1
    ticks = list(map(pictures.label, rows))
    height = 1.5 + 0.06 * len(names) + len(rows) * (0.09 + 0.12 * lanes)
    axes = pictures.axes_for(chart.ax, 5.8 + 0.075 * max(8, *map(len, ticks)), height)
    handles = []
    for number, name in enumerate(names):
        own = [dot for dot in dots if dot.series == name]
        colour = (colours or {}).get(name, pictures.COLOURS[number % len(pictures.COLOURS)])
        shift = (number - (lanes - 1) / 2) * 0.7 / lanes if lanes > 1 else 0
        places = [rows[dot.label] + shift for dot in own]
        if bars := [(y, *dot.interval) for y, dot in zip(places, own, strict=True) if dot.interval]:
            axes.hlines(*zip(*bars, strict=True), color=colour, linewidth=1.3)
        turn = number + number // len(pictures.COLOURS)  # a colour comes back with another marker
        marker = pictures.MARKERS[turn % len(pictures.MARKERS)]  # for print in black and white
        handles += axes.plot([dot.value for dot in own], places, marker, color=colour, ms=4.5)
    axes.set_yticks(range(len(rows)), ticks, size=9, **chart.style)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlabel(shown(label), labelpad=17 if ends else 4, **chart.style)
    if ends:  # each is a text of its own: in one line, right-to-left names would change places
        looks = {"xycoords": axes, "textcoords": "offset points", "va": "top", "size": 9}
        looks |= chart.style
        axes.annotate(f"\u2190 {short(ends[0])}", (0, 0), (0, -21), ha="left", **looks)
        axes.annotate(f"{short(ends[1])} \u2192", (1, 0), (0, -21), ha="right", **looks)
    axes.grid(axis="y", alpha=0.25, linewidth=0.6)
    axes.set_axisbelow(True)
    if min(axes.get_xlim()) < 0 < max(axes.get_xlim()):
        axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
    if len(names) > 1:
        legend_above(axes, handles, names, chart.style)
    return axes


def legend_above(axes: Any, handles: list[Any], names: list[Any], style: dict[str, Any]) -> None:
    widths = sorted((len(pictures.label(name)) + 5 for name in names), reverse=True)
    columns = sum(width <= _LEGEND_LETTERS for width in accumulate(widths))
    looks = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "borderaxespad": 0.1, "fontsize": 9}
    spaces = {"handletextpad": 0.3, "handlelength": 1.2, "columnspacing": 1.2}
    pictures.legend(axes, handles, names, style, ncols=columns, **looks, **spaces)
