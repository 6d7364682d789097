"""Results as Markdown."""

import math
import re
from collections.abc import Sequence

from bench.runner import Record


def short(value: float) -> str:
    """Three significant digits, and never an exponent."""
    if value == 0 or not math.isfinite(value):
        return f"{value:g}"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(abs(value))))}f}"


def report(records: Sequence[Record]) -> str:
    sections = [
        "# Benchmark results",
        "A time is the median of its runs, memory the highest peak, and other figures are means.",
        _environment(records),
        *map(case_table, records),
        "## Where wordvec is slower",
        "\n".join(_losses(records)) or "In none of these cases.",
    ]
    return "\n\n".join(sections) + "\n"


def case_table(record: Record) -> str:
    notes = [record["settings"]]
    if record["quick"]:
        notes.append("Quick mode.")
    if absent := [peer for peer, note in record["peers"].items() if note is None]:
        notes.append(f"Skipped: {', '.join(absent)}.")
    notes += [f"{name} failed: {why}." for name, why in record["failures"].items()]
    rows = [_cells(row, record["unit"]) for row in record["contenders"]]
    heading = f"## {_plain(record['title'])}\n\n`{record['name']}`. {_plain(' '.join(notes))}"
    return f"{heading.rstrip()}\n\n{table(rows)}"


def _cells(row: Record, unit: str) -> dict[str, str]:
    runs = row.get("repeats") or len(row["runs"])  # some results keep only their summary
    spread = f"{short(row['fastest'])} to {short(row['slowest'])} " if runs > 1 else ""
    cells = {
        "Program": row["name"],
        "Time, s": short(row["seconds"]),
        "Range (runs)": f"{spread}({runs})",
    }
    if row["rate"]:
        scale, prefix = (1e6, " M") if row["rate"] >= 1e6 else (1, "")
        cells[f"{unit[:1].upper()}{unit[1:]}/s"] = short(row["rate"] / scale) + prefix
    if row["memory"]:
        cells["Memory, MB"] = f"{row['memory'] / 1e6:,.0f}"
        cells["With mapped files"] = f"{row['mapped_memory'] / 1e6:,.0f}"
    cells |= {key: short(value) for key, value in row["figures"].items()}
    return cells | {f"Time / {base}": f"{short(x)}x" for base, x in row["ratios"].items()}


def _environment(records: Sequence[Record]) -> str:
    """One row a fact. Where the cases disagree, each value names its cases."""
    facts: dict[str, dict[str, list[str]]] = {}
    for record in records:
        run = {"Corpus": record["corpus"], "Threads": record["workers"]}
        for fact, value in (record["machine"] | run | record["peers"]).items():
            if value is not None:
                facts.setdefault(fact, {}).setdefault(str(value), []).append(record["name"])
    return table(
        [
            {"What": fact, "Was": f"{value} ({', '.join(cases)})" if len(values) > 1 else value}
            for fact, values in facts.items()
            for value, cases in values.items()
        ]
    )


def _losses(records: Sequence[Record]) -> list[str]:
    return [
        _plain(f"- {record['title']}: {row['name']} is {short(1 / ratio)} times as fast as {ours}.")
        for record in records
        for row in record["contenders"]
        for ours, ratio in row["ratios"].items()
        if row["peer"] and ratio < 1
    ]


def table(rows: Sequence[dict[str, str]]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns)]
    lines += [[row.get(column, "") for column in columns] for row in rows]
    return "\n".join(f"| {' | '.join(map(_plain, line))} |" for line in lines) if rows else ""


def _plain(text: str) -> str:
    """File names and notes stay text."""
    return re.sub(r"([\\|<*\[`])", r"\\\1", " ".join(text.split()))
