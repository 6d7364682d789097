"""setup.py, under a Python that says it is python.org's for macOS or Windows."""

import _osx_support
import os
import runpy
import sysconfig
from pathlib import Path
from unittest import mock

import pytest


def configure(monkeypatch, host, platform="macosx-10.13-universal2", **environment):
    monkeypatch.setattr(os, "environ", environment)
    monkeypatch.setattr(os, "uname", lambda: mock.Mock(machine=host))
    monkeypatch.setattr(sysconfig, "get_platform", lambda: platform)
    tools = [
        "Cython.Build",
        "setuptools",
        *(f"setuptools.command.build_{x}" for x in ("ext", "py")),
    ]
    stand_in = mock.Mock(build_ext=object, build_py=object)
    with mock.patch.dict("sys.modules", dict.fromkeys(tools, stand_in)):
        return runpy.run_path(str(Path(__file__).parents[1] / "setup.py"))


@pytest.mark.parametrize(("host", "family"), [("arm64", "neon"), ("x86_64", "avx512")])
def test_universal2_builds_for_the_host_alone(monkeypatch, host, family):
    assert list(configure(monkeypatch, host)["cpu_families"]())[-1] == family
    monkeypatch.setattr(_osx_support, "_supports_universal_builds", lambda: True)
    both = ["clang", "-arch", "arm64", "-arch", "x86_64"]
    assert _osx_support.compiler_fixup(both, []) == ["clang", "-arch", host]
    assert os.environ["_PYTHON_HOST_PLATFORM"] == f"macosx-10.13-{host}"


def test_windows_gets_the_x86_kernels_and_no_aligned_spills(monkeypatch):
    found = configure(monkeypatch, "AMD64", "win-amd64")
    assert list(found["cpu_families"]()) == ["portable", "avx2", "avx512"]
    assert "-Wa,-muse-unaligned-vector-move" in found["FLAGS"]
    assert "-pthread" not in found["FLAGS"]


def test_the_list_of_core_tests_names_what_exists():
    root = Path(__file__).parents[1]
    listed = (root / "tests" / "core.txt").read_text().splitlines()
    assert [name for name in listed if name[0] != "-" and not (root / name).exists()] == []


def test_two_architectures_are_refused(monkeypatch):
    with pytest.raises(SystemExit, match="one architecture at a time"):
        configure(monkeypatch, "arm64", ARCHFLAGS="-arch arm64 -arch x86_64")
