import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def golden(data):
    """Models and outputs of fastText 0.9.2."""
    return data / "fasttext"


@pytest.fixture(scope="session")
def original():
    """original(*arguments, stdin=b"") gives what the original program prints."""
    if not (program := shutil.which("fasttext")):
        pytest.skip("needs the original fasttext program, such as Debian's")

    def run(*arguments, stdin=b""):
        return subprocess.check_output([program, *map(str, arguments)], input=stdin)

    return run
