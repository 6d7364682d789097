"""Run one case: its contenders in turn, round after round, into one JSON record."""

import pkgutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from typing import Any

from bench import suites
from bench.cases import Case, Contender, Run, Trial
from bench.context import Context
from bench.hardware import describe_machine
from wordvec.errors import BadValue, WordvecError

Record = dict[str, Any]
MakeCase = Callable[[Context], Case]


def find_cases(patterns: Sequence[str]) -> dict[str, MakeCase]:
    """The cases that match SUITE or SUITE/CASE, with shell wildcards. No pattern means all."""
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    found: dict[str, MakeCase] = {}
    for pattern in patterns or ["*"]:
        suite_pattern, _, case_pattern = pattern.partition("/")
        matches = {
            f"{suite}/{case}": make
            for suite in names
            if fnmatchcase(suite, suite_pattern) and not suite.startswith("_")
            for case, make in import_module(f"bench.suites.{suite}").CASES.items()
            if fnmatchcase(case, case_pattern or "*")
        }
        if not matches:
            raise BadValue(f"no suite or case matches {pattern!r}; --list shows them")
        found |= matches
    return found


def run_case(
    name: str, make: MakeCase, context: Context, repeats: int, peer_repeats: int
) -> Record:
    context.peers_asked.clear()
    case = make(context)
    absent = [peer for peer, note in context.peers_asked.items() if note is None]
    _say(f"{name}: {case.title}" + (f" (skipping {', '.join(absent)})" if absent else ""))
    runs: dict[str, list[Run]] = {contender.name: [] for contender in case.contenders}
    failures: dict[str, str] = {}
    for seed in range(1, min(max(repeats, peer_repeats), case.repeats or sys.maxsize) + 1):
        for contender in case.contenders:
            wanted = 1 if contender.once else peer_repeats if contender.peer else repeats
            if seed > wanted or contender.name in failures:
                continue
            try:
                with tempfile.TemporaryDirectory(dir=context.scratch) as folder:
                    run = contender.run(Trial(seed, Path(folder)))
            except (WordvecError, OSError) as error:  # the other programs still get their turn
                failures[contender.name] = str(error)
                _say(f"  {contender.name} failed: {error}")
                continue
            runs[contender.name].append(run)
            figures = "".join(f"; {key} {value:.4g}" for key, value in run.figures.items())
            _say(f"  {contender.name}, seed {seed}: {run.seconds:.3f} s{figures}")
    rows = [_summary(one, runs[one.name], case.work) for one in case.contenders if runs[one.name]]
    _add_ratios(rows)
    return {
        "name": name,
        "title": case.title,
        "settings": case.settings,
        "unit": case.unit,
        "charted": case.charted,
        "panel": case.panel,
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "corpus": context.corpus.name if "corpus" in vars(context) else None,
        "quick": context.quick,
        "workers": context.workers,
        "machine": describe_machine(),
        "peers": dict(context.peers_asked),
        "failures": failures,
        "contenders": rows,
    }


def _summary(contender: Contender, runs: list[Run], work: float | None) -> Record:
    """The median time, the highest memory, and each figure's mean over the seeds."""
    times = [run.seconds for run in runs]
    seconds = statistics.median(times)
    return {
        "name": contender.name,
        "peer": contender.peer,
        "charted": contender.charted,
        "series": contender.series,
        "seconds": seconds,
        "fastest": min(times),
        "slowest": max(times),
        "rate": work / seconds if work else None,
        "memory": max(run.memory or 0 for run in runs) or None,
        "mapped_memory": max(run.mapped_memory or 0 for run in runs) or None,
        "figures": {
            key: statistics.fmean(run.figures[key] for run in runs) for key in runs[0].figures
        },
        "runs": [asdict(run) for run in runs],
    }


def _add_ratios(rows: list[Record]) -> None:
    """Give each peer its time over each of wordvec's; without peers, each row over the first."""
    peers = [row for row in rows if row["peer"]]
    ours = [row for row in rows if not row["peer"]]
    compared, bases = (peers, ours) if peers else (ours[1:], ours[:1])
    for row in rows:
        row["ratios"] = {}
    for row in compared:
        row["ratios"] = {base["name"]: row["seconds"] / base["seconds"] for base in bases}


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
