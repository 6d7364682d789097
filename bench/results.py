"""The results folder: one JSON file a case, and the tables and chart drawn from all of them."""

import json
from pathlib import Path

from bench import chart, page, tables
from bench.runner import Record
from wordvec.errors import BadValue
from wordvec.io.atomic import atomic_write

VERSION = 1


def save(folder: Path, record: Record) -> None:
    """Replace the case whole, so that its ratios always come from one run."""
    with atomic_write(folder / f"{record['name'].replace('/', '.')}.json") as file:
        file.write(json.dumps({"version": VERSION, **record}, indent=1, default=float).encode())


def load(folder: Path) -> list[Record]:
    """Every case in the folder, by suite and then in its suite's order."""
    records = []
    for path in folder.glob("*.*.json"):
        try:
            records.append(json.loads(path.read_bytes()))
            known = records[-1]["version"] == VERSION
        except (ValueError, LookupError, TypeError):
            known = False
        if not known:
            raise BadValue(f"{path} is not a result of this version of the benchmark; remove it")
    return sorted(records, key=lambda record: (record["name"].split("/")[0], record["position"]))


def write_report(folder: Path) -> None:
    records = load(folder)
    with atomic_write(folder / "results.md") as file:
        file.write(tables.report(records).encode())
    if (manual := folder.absolute().with_suffix(".md")).is_file():
        text = page.filled(manual.read_text("utf-8"), records)
        with atomic_write(manual) as file:
            file.write(text.encode())
    if charted := [record for record in records if record["charted"] and record["contenders"]]:
        chart.draw(charted, [folder / "chart.svg", folder / "chart.png"])
    if scored := [record for record in records if record.get("panel") and record["contenders"]]:
        chart.draw_accuracy(scored, [folder / "accuracy.svg", folder / "accuracy.png"])
