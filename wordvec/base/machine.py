"""What this process may use of the machine: cores, memory and vector instructions."""

import math
import os
import re
import time
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from wordvec._native import cpu
from wordvec.base import checks, system
from wordvec.errors import TooLarge

MAX_WORKERS = 1024
CPU_FAMILIES = ("portable", "neon", "avx2", "avx512")  # wv_family in csrc/simd/cpu.h
CGROUP = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")


def _cgroup_limits(controller: str, v2: list[str], v1: list[str]) -> Iterator[list[int]]:
    """The numbers in these files, for this process's cgroup and for each one above it.

    "max" and -1, which mean no limit, are left out.
    """
    own = os.fsdecode(OWN_CGROUPS.read_bytes()) if OWN_CGROUPS.is_file() else ""
    for name, files in (("", v2), (controller, v1)):
        listed = rf"(?:[^:]*,)?{name}(?:,[^:]*)?"
        found = re.search(rf"^\d+:{listed}:/(.*)", own, re.MULTILINE)
        group = Path(found[1] if found else "")
        for folder in (group, *group.parents):
            paths = [CGROUP / name / folder / file for file in files]
            texts = [path.read_text() for path in paths if os.access(path, os.R_OK)]
            yield [int(field) for text in texts for field in text.split() if field.isdigit()]


def usable_cores() -> int:
    """The cores that CPU affinity and the quota of a container or a job allow."""
    limits = [len(system.allowed_cores()), MAX_WORKERS]
    for quota in _cgroup_limits("cpu", ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        if len(quota) == 2:
            limits.append(math.ceil(quota[0] / quota[1]))
    return min(limits)


def threads_for(shares: int) -> int:
    """The threads for a query's work, which is worth so many."""
    return min(shares, _recent_cores(int(time.monotonic()))) if shares > 1 else 1


@lru_cache(maxsize=1)
def _recent_cores(second: int) -> int:
    """Reading the quota takes as long as a small search, so it is done once a second."""
    return usable_cores()


def worker_count(workers: int | None) -> int:
    """Check a `workers=` argument. None means every usable core."""
    return usable_cores() if workers is None else checks.integer("workers", workers, 1, MAX_WORKERS)


def usable_memory() -> int:
    groups = _cgroup_limits("memory", ["memory.max"], ["memory.limit_in_bytes"])
    return min([system.physical_memory(), *(limit for limits in groups for limit in limits)])


def check_memory(needed: int, what: str, cure: str) -> None:
    """Refuse, before allocating, what cannot fit."""
    if needed > (have := usable_memory()):
        raise TooLarge(
            f"{what} needs {needed / 1e9:,.1f} GB of memory, "
            f"and this machine has {have / 1e9:,.1f} GB; {cure}"
        )


@cache
def supported_families() -> tuple[str, ...]:
    return tuple(name for index, name in enumerate(CPU_FAMILIES) if cpu.supports(index))


def cpu_family() -> int:
    """The kernels to run: the fastest here, unless WORDVEC_CPU names another family."""
    supported = supported_families()
    name = os.environ.get("WORDVEC_CPU") or supported[-1]
    return CPU_FAMILIES.index(checks.choice("WORDVEC_CPU, on this machine,", name, supported))
