"""The manual's page: each marked table in it is drawn from the results."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from bench.runner import Record
from bench.tables import short, table
from wordvec import __version__

_MARKED = re.compile(r"(<!-- cases: ([^>]*) -->\n).*?(<!-- end -->)", re.DOTALL)


def filled(page: str, records: Sequence[Record]) -> str:
    """Put a table between each `<!-- cases: PATTERN... -->` and its `<!-- end -->`."""

    def replacement(marks: re.Match[str]) -> str:
        patterns = marks[2].split()
        chosen = [r for pattern in patterns for r in records if fnmatchcase(r["name"], pattern)]
        return f"{marks[1]}\n{_summary(chosen)}\n\n{marks[3]}"

    return _MARKED.sub(replacement, page)


def _summary(records: Sequence[Record]) -> str:
    """A row for each program: its time, that over the first's, its memory and its first figure."""
    measures = {_measure(record) for record in records}
    rows = []
    for record in records:
        first, measure = record["contenders"][0], _measure(record)
        release = record["machine"]["wordvec"].partition(",")[0]
        title = record["title"] + (f" ({release})" if release != __version__ else "")
        for row in record["contenders"]:
            cells = {
                "Work": title if row is first else "",
                "Program": row["name"],
                "Seconds": short(row["seconds"]),
                "Ratio": "" if row is first else f"{short(row['seconds'] / first['seconds'])}x",
            }
            if any(each["memory"] for one in records for each in one["contenders"]):
                cells["MB"] = f"{row['memory'] / 1e6:,.0f}" if row["memory"] else ""
            value = short(row["figures"][measure]) if measure in row["figures"] else ""
            if len(measures) == 1:
                cells[measure] = value
            else:
                cells["Quality"] = f"{measure}: {value}" if row is first and value else value
            rows.append(cells)
    return table(rows)


def _measure(record: Record) -> str:
    return next(iter(record["contenders"][0]["figures"]), "")
