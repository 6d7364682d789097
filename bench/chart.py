"""The README's charts: a bar for each program's time, and accuracy against time."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bench.runner import Record
from bench.tables import short
from wordvec.base.extras import require
from wordvec.io.atomic import atomic_path

OURS, PEER, INK, FAINT = "#0b6fb8", "#b9bfc6", "#1f2328", "#59636e"
STYLE = {"font.size": 10, "text.parse_math": False, "text.color": INK, "svg.hashsalt": "wordvec"}
SCORE_STYLE = {"ha": "right", "va": "center", "size": 9, "color": FAINT}
MARKERS = "osD^vPX"
ROW_INCHES = 0.23
QUALITY = "Analogy, %"


def draw(records: Sequence[Record], paths: Sequence[Path]) -> None:
    compared = [record for record in records if any(row["peer"] for row in _bars(record))]
    records = sorted(compared or records, key=lambda one: not one["name"].startswith("word2vec/"))
    heights = [len(_bars(record)) for record in records]
    with require("matplotlib", "bench").rc_context(STYLE):
        size = (8, ROW_INCHES * (sum(heights) + 1.7 * len(records)) + 0.8)
        figure = require("matplotlib.figure", "bench").Figure(size, layout="constrained")
        panels = figure.subplots(len(records), squeeze=False, height_ratios=heights)[:, 0]
        for panel, record in zip(panels, records, strict=True):
            _draw_case(panel, record)
        figure.suptitle("Time from text to saved vectors", weight="bold", size=13)
        key = "Shorter is better; each panel has its own scale. In brackets: time over wordvec's."
        _save(figure, key, records, paths)


def draw_accuracy(records: Sequence[Record], paths: Sequence[Path]) -> None:
    """A panel for each `panel` of the cases, with a line for each `series` of their contenders."""
    lines: dict[str, dict[str, list[Record]]] = {}
    for record in records:
        for row in record["contenders"]:
            if row["series"]:
                lines.setdefault(record["panel"], {}).setdefault(row["series"], []).append(row)
    if not lines:
        return
    names = list(dict.fromkeys(name for series in lines.values() for name in series))
    with require("matplotlib", "bench").rc_context(STYLE):
        figure = require("matplotlib.figure", "bench").Figure((8, 4.4), layout="constrained")
        panels = figure.subplots(1, len(lines), squeeze=False, sharey=True)[0]
        drawn = {}
        for panel, (title, series) in zip(panels, lines.items(), strict=True):
            for name, rows in series.items():
                drawn[name] = _draw_series(panel, rows, names.index(name))
            panel.set(xscale="log", xlabel="Seconds, from text to saved vectors")
            panel.xaxis.set_major_formatter("{x:g}")
            panel.xaxis.set_minor_formatter("")
            panel.set_title(title, loc="left", size=10, weight="bold")
            panel.grid(which="both", color=PEER, alpha=0.4, linewidth=0.5)
            panel.spines[["top", "right"]].set_visible(False)
        panels[0].set(ylabel="Analogy accuracy, %", ylim=(0, None))
        panels[-1].legend(drawn.values(), drawn, loc="lower right", fontsize=8)
        key = "Higher and further left is better. Each point is a whole run, of 1 to 5 epochs."
        _save(figure, key, records, paths)


def _draw_series(panel: Any, rows: list[Record], number: int) -> Any:
    points = sorted((row["seconds"], row["figures"][QUALITY]) for row in rows)
    colour = FAINT if rows[0]["peer"] else f"C{number}"
    marker = MARKERS[number % len(MARKERS)]
    return panel.plot(*zip(*points, strict=True), color=colour, marker=marker, markersize=5)[0]


def _save(figure: Any, key: str, records: Sequence[Record], paths: Sequence[Path]) -> None:
    places = dict.fromkeys(
        f"{record['corpus']}, {record['workers']} threads, {record['machine']['Processor']}"
        for record in records
    )
    figure.get_layout_engine().set(w_pad=0.12, h_pad=0.06)
    figure.supxlabel("\n".join([key, *places]), size=8, color=FAINT)
    for path in paths:
        with atomic_path(path) as scratch:
            figure.savefig(scratch, dpi=150, facecolor="white", metadata={"Date": None})


def _bars(record: Record) -> list[Record]:
    return [row for row in record["contenders"] if row.get("charted", True)]


def _draw_case(panel: Any, record: Record) -> None:
    rows = sorted(_bars(record), key=lambda row: row["seconds"])
    first = record["contenders"][0]["name"]
    labels = []
    for row in rows:
        ratio = row["ratios"].get(first) if row["peer"] else None
        labels.append(f"{short(row['seconds'])} s" + (f"  ({ratio:.1f}×)" if ratio else ""))
    bars = panel.barh(
        [row["name"] for row in rows],
        [row["seconds"] for row in rows],
        color=[PEER if row["peer"] else OURS for row in rows],
        height=0.75,
    )
    panel.bar_label(bars, labels, padding=4, size=9)
    panel.set_title(record["title"], loc="left", size=10, weight="bold", pad=3)
    for place, row in enumerate(rows):
        if QUALITY in row["figures"]:
            score = f"{row['figures'][QUALITY]:.1f}%"
            panel.text(1, place, score, transform=panel.get_yaxis_transform(), **SCORE_STYLE)
            panel.set_title("analogies", loc="right", size=8, color=FAINT, pad=3)
    panel.set(xlim=(0, 1.45 * rows[-1]["seconds"]), ylim=(len(rows) - 0.5, -0.5), xticks=[])
    panel.tick_params(length=0, labelsize=9, labelcolor=INK)
    panel.spines[:].set_visible(False)
