"""Contenders that are timed as whole processes, or as calls in this process."""

import gc
import os
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.cases import Contender, Figures, Run, Trial
from wordvec.base.extras import require
from wordvec.errors import WordvecError

SAMPLE_SECONDS = 0.02
SAMPLES_PER_CHILD_SEARCH = 25


class ProgramFailed(WordvecError):
    """A contender ended with an error."""


@dataclass(frozen=True)
class Step:
    """One process, run in the trial's folder, to which relative paths refer."""

    command: Sequence[object]
    stdin: Path | str = os.devnull
    stdout: Path | str = os.devnull
    label: str | None = None  # gives the step's own time a column


def script(name: str) -> Path:
    """One of wordvec's installed commands."""
    return Path(sysconfig.get_path("scripts"), name)


def python(code: str, *arguments: object) -> list[object]:
    """The command that runs `code` in a new interpreter."""
    return [sys.executable, "-c", code, *arguments]


def program(
    name: str,
    command: Callable[[Trial], Sequence[object]],
    *,
    score: Callable[[Trial], Figures] | None = None,
    peer: bool = False,
) -> Contender:
    """Time whole processes. `command` gives one command's arguments, or Steps to run in turn.

    `score` runs afterwards, untimed, on what they left in the trial's folder.
    """

    def run(trial: Trial) -> Run:
        given = command(trial)
        steps = [step for step in given if isinstance(step, Step)] or [Step(given)]
        runs = [_run_step(step, trial.folder) for step in steps]
        stages = {f"{s.label}, s": r.seconds for s, r in zip(steps, runs, strict=True) if s.label}
        return Run(
            sum(run.seconds for run in runs),
            max(run.memory or 0 for run in runs),
            max(run.mapped_memory or 0 for run in runs),
            {**stages, **(score(trial) if score else {})},
        )

    return Contender(name, run, peer)


def function(
    name: str,
    call: Callable[[Any], Any],
    *,
    setup: Callable[[Trial], Any] = lambda trial: trial,
    score: Callable[[Any], Figures] | None = None,
    peer: bool = False,
) -> Contender:
    """Time only the middle of `score(call(setup(trial)))`, in this process."""

    def run(trial: Trial) -> Run:
        prepared = setup(trial)
        gc.collect()
        start = time.perf_counter()
        result = call(prepared)
        seconds = time.perf_counter() - start
        return Run(seconds, figures=score(result) if score else {})

    return Contender(name, run, peer)


def _run_step(step: Step, folder: Path) -> Run:
    command = [str(argument) for argument in step.command]
    watch = _MemoryWatch()
    with ExitStack() as stack:
        stdin = stack.enter_context((folder / step.stdin).open("rb"))
        stdout = stack.enter_context((folder / step.stdout).open("wb"))
        stderr = stack.enter_context(tempfile.TemporaryFile())
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdin=stdin, stdout=stdout, stderr=stderr)
        try:
            watch.start(child.pid)
            child.wait()
            seconds = time.perf_counter() - start
        finally:
            child.kill()
            child.wait()
            watch.stop()
        if child.returncode:
            stderr.seek(0)
            said = stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise ProgramFailed(f"{Path(command[0]).name} exited with {child.returncode}: {said}")
    return Run(seconds, watch.memory, watch.mapped_memory)


class _MemoryWatch:
    """Samples the resident memory of a process and its descendants.

    A sample reads the kernel's counters, which takes microseconds and never stops the process.
    Finding descendants scans every process, so it is done less often. getrusage would not do: it
    cannot leave mapped files out, and a child inherits this process's own peak.
    """

    def __init__(self) -> None:
        self.memory = self.mapped_memory = 0
        self._psutil = require("psutil", "bench")
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, pid: int) -> None:
        self._thread = threading.Thread(target=self._watch, args=[self._psutil.Process(pid)])
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread:
            self._thread.join()

    def _watch(self, root: Any) -> None:
        family, samples = [root], 0
        while not self._stopped.wait(SAMPLE_SECONDS):
            samples += 1
            with suppress(self._psutil.Error):  # one of them has just ended
                if samples % SAMPLES_PER_CHILD_SEARCH == 5:
                    family = [root, *root.children(recursive=True)]
            resident = mapped = 0
            for member in family:
                with suppress(self._psutil.Error):
                    usage = member.memory_info()
                    resident += usage.rss
                    mapped += getattr(usage, "shared", 0)  # only Linux tells them apart
            self.memory = max(self.memory, resident - mapped)
            self.mapped_memory = max(self.mapped_memory, resident)
