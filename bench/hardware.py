"""The machine and the software that a result came from."""

import platform
import re
from pathlib import Path

import numpy as np

import wordvec
from wordvec.base import machine


def describe_machine() -> dict[str, str]:
    return {
        "Processor": f"{_processor()}, {machine.usable_cores()} usable cores",
        "Memory": f"{machine.usable_memory() / 2**30:.0f} GiB",
        "System": f"{platform.system()} {platform.machine()}",
        "Python": f"{platform.python_version()}, NumPy {np.__version__}",
        "wordvec": f"{wordvec.__version__}, {machine.CPU_FAMILIES[machine.cpu_family()]} kernels",
    }


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    named = listing.is_file() and re.search(r"model name\s*: (.+)", listing.read_text())
    return named[1] if named else platform.processor() or platform.machine()
