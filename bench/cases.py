"""What a suite describes: cases, each one piece of work that several contenders do in turn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Figures = Mapping[str, float]


@dataclass(frozen=True)
class Trial:
    """One repeat of one contender."""

    seed: int
    folder: Path  # empty, and removed afterwards


@dataclass(frozen=True)
class Run:
    """What one trial measured."""

    seconds: float
    memory: int | None = None  # peak resident bytes, mapped files aside
    mapped_memory: int | None = None  # the same with them
    figures: Figures = field(default_factory=dict)  # quality and the like; each becomes a column


@dataclass(frozen=True)
class Contender:
    """bench.program and bench.function make the usual ones."""

    name: str
    run: Callable[[Trial], Run]
    peer: bool = False
    once: bool = False  # a side row, which gets one run whatever --repeats says
    charted: bool = True  # whether it has a bar, if its case is charted
    series: str | None = None  # its line in the chart of accuracy against time


@dataclass(frozen=True)
class Case:
    title: str
    contenders: Sequence[Contender]  # wordvec first
    work: float | None = None  # how many `unit` one run gets through, for the rate
    unit: str = "words"
    settings: str = ""  # a sentence for under the title
    repeats: int | None = None  # at most this many, whatever --repeats says
    charted: bool = False  # whether the README's chart shows it
    panel: str | None = None  # of the chart of accuracy against time; cases may share one
