import os

import pytest

from wordvec import WordvecError
from wordvec.base import machine

V1_PERIOD = {"cpu/cpu.cfs_period_us": "100000"}


@pytest.fixture
def limit(tmp_path, monkeypatch):
    """limit(files) puts the process in a container with these files, on a machine of 8 cores."""
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n", newline="\n")

    return write


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu.max": "10000 100000"}, 1),
        ({"cpu.max": "6400000 100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "-1", **V1_PERIOD}, 8),
        ({"cpu/cpu.cfs_quota_us": "200000", **V1_PERIOD}, 2),
    ],
)
def test_cpu_quotas(limit, files, cores):
    limit(files)
    assert (machine.worker_count(None), machine.worker_count(20)) == (cores, 20)


@pytest.mark.parametrize(
    ("name", "unlimited"), [("memory.max", "max"), ("memory/memory.limit_in_bytes", 2**63 - 4096)]
)
def test_memory_quotas(limit, name, unlimited):
    physical = machine.usable_memory()
    limit({name: unlimited})
    assert machine.usable_memory() == physical
    limit({name: 10**8})
    machine.check_memory(10**8, "the model", "shrink it")
    with pytest.raises(MemoryError, match=r"the model needs 2\.0 GB .* has 0\.1 GB; shrink it"):
        machine.check_memory(2 * 10**9, "the model", "shrink it")


def test_choosing_the_kernels(monkeypatch):
    monkeypatch.setenv("WORDVEC_CPU", "portable")
    assert machine.cpu_family() == 0
    monkeypatch.setenv("WORDVEC_CPU", "sse")
    with pytest.raises(WordvecError, match=r"WORDVEC_CPU.*'portable'"):
        machine.cpu_family()


@pytest.mark.parametrize(
    "files",
    [
        {
            "own": "0::/slurm/job/step",
            "slurm/cpu.max": "400000 100000",
            "slurm/job/memory.max": 10**8,
            "slurm/job/step/cpu.max": "200000 100000",
            "slurm/job/step/memory.max": "max",
            "slurm/other/memory.max": 10**6,
        },
        {
            "own": "5:cpuset:/other\n4:cpu,cpuacct:/job\n3:memory:/job/step\n0::/",
            "cpu/job/cpu.cfs_quota_us": 200000,
            "cpu/job/cpu.cfs_period_us": 100000,
            "memory/job/memory.limit_in_bytes": 10**8,
        },
        {"own": "0::/not/mounted/here", "cpu.max": "200000 100000", "memory.max": 10**8},
    ],
)
def test_limits_of_nested_cgroups(limit, files):
    limit(files)
    assert (machine.usable_cores(), machine.usable_memory()) == (2, 10**8)
