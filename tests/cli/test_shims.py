import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner

from wordvec.cli.main import main


def shims(*arguments):
    return CliRunner().invoke(main, ["shims", *map(str, arguments)], catch_exceptions=False)


def test_all_ten_shims_name_a_tool(tmp_path):
    paths = json.loads(shims(tmp_path, "--json").stdout)
    assert len({Path(path).stem for path in paths}) == 10
    for path in paths:
        assert os.access(path, os.X_OK)
        assert find_spec(Path(path).read_text().split()[-2]), path


def test_a_shim_runs_its_tool_from_any_folder(tmp_path):
    folder = tmp_path / "it's a $folder"
    shims(folder)
    (folder / "numpy.py").write_text("raise SystemExit('imported from the folder')")
    (folder / "my vectors.txt").write_text("a 1 0\nb 1 1\n")
    shim = ["cmd", "/c", "distance.cmd"] if sys.platform == "win32" else ["./distance"]
    done = subprocess.run(
        [*shim, "my vectors.txt"], cwd=folder, input=b"a\n", capture_output=True, check=True
    )
    assert b" b\t\t0.707107\n" in done.stdout
    assert shims(folder).exit_code == 0


@pytest.mark.posix
def test_other_files_are_replaced_only_by_force(tmp_path):
    original, folder = tmp_path / "original", tmp_path / "bin"
    original.write_text("a program")
    folder.mkdir()
    (folder / "glove").symlink_to(original)
    (folder / "shuffle").write_text("a program")
    assert "already holds shuffle, glove" in shims(folder).stderr
    assert len(list(folder.iterdir())) == 2
    assert shims(folder, "--force").exit_code == 0
    assert "classic.glove" in (folder / "glove").read_text()
    assert original.read_text() == "a program"
