"""The README's chart: a panel for each case, a bar for each program."""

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
ROW_INCHES = 0.23
QUALITY = "Analogy, %"


def draw(records: Sequence[Record], paths: Sequence[Path]) -> None:
    records = sorted(records, key=lambda record: -len(record["contenders"]))
    heights = [len(record["contenders"]) for record in records]
    with require("matplotlib", "bench").rc_context(STYLE):
        size = (8, ROW_INCHES * (sum(heights) + 1.7 * len(records)) + 0.8)
        figure = require("matplotlib.figure", "bench").Figure(size, layout="constrained")
        panels = figure.subplots(len(records), squeeze=False, height_ratios=heights)[:, 0]
        for panel, record in zip(panels, records, strict=True):
            _draw_case(panel, record)
        figure.suptitle("Time from text to saved vectors", weight="bold", size=13)
        places = dict.fromkeys(
            f"{record['corpus']}, {record['workers']} threads, {record['machine']['Processor']}"
            for record in records
        )
        key = "Shorter is better; each panel has its own scale. In brackets: time over wordvec's."
        figure.get_layout_engine().set(w_pad=0.12, h_pad=0.06)
        figure.supxlabel("\n".join([key, *places]), size=8, color=FAINT)
        for path in paths:
            with atomic_path(path) as scratch:
                figure.savefig(scratch, dpi=150, facecolor="white", metadata={"Date": None})


def _draw_case(panel: Any, record: Record) -> None:
    rows = sorted(record["contenders"], key=lambda row: row["seconds"])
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
