"""Fixtures that the whole suite shares."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from wordvec.base import machine
from wordvec.errors import MissingExtra

ROOT = Path(__file__).parent.parent
IN_CI = os.environ.get("CI") == "true"

# A shell starts a background job with Ctrl-C ignored, which would hide it from the tests too.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """The core tests run where few extras are installed."""
    try:
        return (yield)
    except MissingExtra as error:
        pytest.skip(str(error))


def _fail_skips_in_ci(report):
    if IN_CI and report.skipped:
        report.outcome = "failed"
        report.longrepr = f"tests may not skip in CI: {report.longrepr}"
    return report


def pytest_configure(config):
    config.addinivalue_line("markers", "posix: needs what Windows lacks, such as fork or a FIFO")


def pytest_collection_modifyitems(items):
    """Marks what `make quick` leaves out, and what Windows does."""
    for item in items:
        if sys.platform == "win32" and item.get_closest_marker("posix"):
            item.add_marker(pytest.mark.skip("needs POSIX"))
        if {"mpiexec", "c_program", "models", "published"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def data():
    """The folder of reference data: the originals' outputs, evaluation sets, sample vectors."""
    folder = Path(os.environ.get("WORDVEC_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs reference data that wordvec does not ship; set WORDVEC_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def stored():
    """The folder with one small file of each stored kind and format version."""
    return ROOT / "tests" / "fixtures"


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Makes ~ stand for `tmp_path`."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


@pytest.fixture(params=machine.supported_families())
def cpu_family(request, monkeypatch):
    """Runs a test once with each family of kernels that this machine supports."""
    monkeypatch.setenv("WORDVEC_CPU", request.param)
    return request.param


@pytest.fixture(scope="session")
def c_program():
    """c_program(name, target) builds tests/c/NAME.c and returns the command that runs it.

    The target is "sanitized", "neon", or "emulated" for the AVX-512 kernels on an AVX2 machine.
    """

    import fcntl

    def build(name, target):
        emulator = ["qemu-aarch64"] if target == "neon" else []
        if emulator and not all(map(shutil.which, [*emulator, "aarch64-linux-gnu-gcc"])):
            pytest.skip("the NEON kernels need qemu-user and gcc-aarch64-linux-gnu")
        if target == "emulated" and "avx2" not in machine.supported_families():
            pytest.skip("emulating the AVX-512 kernels needs a processor with AVX2")
        command = ["make", "-s", "-j2", "-C", ROOT / "tests" / "c", f"TARGET={target}", name]
        with (ROOT / "tests" / "c" / "Makefile").open() as lock:  # workers share the build folder
            fcntl.flock(lock, fcntl.LOCK_EX)
            subprocess.run(command, check=True)
        return [*emulator, str(ROOT / "build" / f"c-{target}" / name)]

    return build
