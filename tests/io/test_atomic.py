import os
import stat
import subprocess
import sys

import pytest

from wordvec import WordvecError
from wordvec.io.atomic import atomic_write, check_writable
from wordvec.io.guards import check_outputs


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "out"
    path.write_bytes(b"earlier")
    return path


def write(path):
    with atomic_write(path) as file:
        file.write(b"new")


def run(code, path, **options):
    prelude = "import os, sys; from wordvec.io.atomic import atomic_write; path = sys.argv[1]\n"
    return subprocess.run([sys.executable, "-c", prelude + code, path], **options)


@pytest.mark.posix
def test_a_write_keeps_the_mode_and_follows_a_link(earlier, tmp_path):
    earlier.chmod(0o640)
    (link := tmp_path / "link").symlink_to(earlier)
    write(link)
    assert (earlier.read_bytes(), stat.S_IMODE(earlier.stat().st_mode)) == (b"new", 0o640)
    assert link.is_symlink()
    assert sorted(tmp_path.iterdir()) == [link, earlier]


def test_an_interrupted_write_leaves_the_earlier_file(earlier, tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_write(earlier) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert earlier.read_bytes() == b"earlier"
    assert list(tmp_path.iterdir()) == [earlier]


def test_a_killed_write_leaves_the_earlier_file(earlier):
    code = "with atomic_write(path) as f: f.write(b'new'); f.flush(); os.kill(os.getpid(), 9)"
    assert run(code, earlier).returncode in (-9, 9)
    assert earlier.read_bytes() == b"earlier"


@pytest.mark.posix
@pytest.mark.parametrize(
    "save",
    [
        "with atomic_write(path) as file: file.write(bytes(5000))",
        "container.save(path, 'vectors', {}, {'a': numpy.zeros(5000)})",
    ],
    ids=["plain", "native"],
)
def test_a_full_disk_leaves_the_earlier_file(earlier, tmp_path, save):
    code = (
        "import numpy, resource; from wordvec.io import container\n"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n{save}"
    )
    last_line = run(code, earlier, capture_output=True, text=True).stderr.splitlines()[-1]
    assert f"FileProblem: cannot write {earlier}" in last_line
    assert earlier.read_bytes() == b"earlier"
    assert list(tmp_path.iterdir()) == [earlier]


@pytest.mark.parametrize(("name", "cause"), [("missing/out", "No such file"), (".", "a folder")])
def test_a_bad_place_is_found_beforehand(tmp_path, name, cause):
    with pytest.raises(WordvecError, match=f"cannot write .*{cause}"):
        check_writable(tmp_path / name)


@pytest.mark.posix
def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe)
        assert reader.read() == b"new"
    assert pipe.is_fifo()


def test_a_redirected_output_is_appended_to(earlier):
    with earlier.open("ab") as appended:
        code = "with atomic_write(path) as file: file.write(b' stdout ')"
        run(code, "/dev/stdout", stdout=appended, check=True)
        write(f"/dev/fd/{appended.fileno()}")
    assert earlier.read_bytes() == b"earlier stdout new"


def test_a_tilde_is_the_home_folder(earlier, home):
    write("~/out")
    assert earlier.read_bytes() == b"new"


def test_an_open_file_in_place_of_a_path_is_refused(earlier):
    with earlier.open("rb") as file, pytest.raises(WordvecError, match="expected a path"):
        write(file)


@pytest.mark.parametrize(
    "name", ["out", "./out", "~/out", pytest.param("link", marks=pytest.mark.posix), "hard", "."]
)
def test_an_output_may_not_be_an_input_under_any_name(earlier, home, monkeypatch, name):
    monkeypatch.chdir(earlier.parent)
    if name == "link":
        earlier.with_name("link").symlink_to("out")
    os.link("out", "hard")
    with pytest.raises(WordvecError, match="overwritten"):
        check_outputs([None, earlier], [None, "absent", name])


def test_only_a_device_takes_two_outputs(tmp_path):
    with pytest.raises(WordvecError, match="another output"):
        check_outputs([tmp_path / "new", f"{tmp_path}/./new"], [])
    check_outputs([os.devnull, os.devnull], [os.devnull])


def test_what_a_folders_reader_leaves_out_may_be_replaced(tmp_path):
    outputs = [tmp_path / ".hidden", tmp_path / "model.wordvec"]
    for path in outputs:
        path.touch()
    check_outputs([*outputs, tmp_path / "new.txt"], [tmp_path])


def test_a_file_on_standard_input_is_an_input(earlier):
    code = "from wordvec.io.guards import check_outputs; check_outputs([path], ['-'])"
    with earlier.open() as text:
        assert b"also an input" in run(code, earlier, stdin=text, capture_output=True).stderr
