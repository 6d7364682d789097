"""Nothing that is kept holds a descriptor, and nothing that is interrupted leaves a folder."""

import contextlib
import os
import shutil
import signal
import sys
import tracemalloc

import numpy as np
import pytest

from wordvec import Cooccurrences, Corpus, KeyedVectors, Phrases, Word2Vec, WordvecError
from wordvec.base.system import STOP_SIGNALS, map_file
from wordvec.cli.reporting import reported
from wordvec.io import atomic, container

TEXT = [[f"w{n % 500}" for n in range(start, start + 100)] for start in range(400)]


@pytest.mark.posix
def test_kept_objects_hold_no_descriptor(tmp_path):
    model, corpus = Word2Vec(TEXT, vector_size=4, epochs=1), Corpus(TEXT)
    counts = Cooccurrences(corpus, window=2)
    for name, saved in {"m": model, "c": corpus, "x": counts}.items():
        saved.save(tmp_path / name)
    before = len(os.listdir("/dev/fd"))  # noqa: PTH208
    kept = [
        Corpus(TEXT),
        Phrases(corpus)[corpus],
        Corpus.load(tmp_path / "c"),
        Word2Vec.load(tmp_path / "m"),
        KeyedVectors.load(tmp_path / "m"),
        Cooccurrences.load(tmp_path / "x"),
    ]
    assert len(os.listdir("/dev/fd")) <= before  # noqa: PTH208
    assert list(kept[0]) == list(kept[2]) == TEXT


@pytest.mark.posix
def test_the_limit_on_open_files_is_named(tmp_path):
    import resource

    Corpus(["a b"]).save(tmp_path / "c")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    for make in (lambda: Corpus.load(tmp_path / "c"), lambda: Corpus(["a b"], workers=1)):
        with pytest.raises(WordvecError, match=r"Too many open files.*ulimit -n"):
            resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
            try:
                make()
            finally:
                resource.setrlimit(resource.RLIMIT_NOFILE, limits)


@pytest.mark.parametrize(("mode", "after"), [("c", b"abc"), ("w", b"xbc")])
def test_only_a_shared_mapping_changes_its_file(tmp_path, mode, after):
    (tmp_path / "f").write_bytes(b"abc")
    with (tmp_path / "f").open("r+b") as file:
        mapped, read_only = map_file(file, mode), map_file(file)
    mapped[0] = ord("x")
    assert (mapped.tobytes(), read_only.tobytes()) == (b"xbc", after)
    assert not read_only.flags.writeable


def test_a_strided_matrix_is_saved_without_a_copy(tmp_path):
    matrix = np.arange(4_000_000, dtype=np.float32).reshape(-1, 100)[:, :90]
    tracemalloc.start()
    container.save(tmp_path / "m", "vectors", {}, {"matrix": matrix})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < matrix.nbytes / 4
    assert np.array_equal(container.load(tmp_path / "m").arrays["matrix"], matrix)


def test_an_interrupt_at_any_line_leaves_no_folder(tmp_path):
    def trace(frame, event, _):
        nonlocal left
        if frame.f_code.co_filename not in (atomic.__file__, contextlib.__file__):
            return None
        if event == "line" and not (left := left - 1):
            raise KeyboardInterrupt
        return trace

    for line in range(1, 1000):
        left = line
        with contextlib.suppress(KeyboardInterrupt):
            sys.settrace(trace)
            try:
                with atomic.scratch_folder(tmp_path) as folder:
                    (folder / "part").touch()
            finally:
                sys.settrace(None)
        assert not list(tmp_path.iterdir())
        if left > 0:
            break
    assert 15 < line < 999


def test_repeated_interrupts_do_not_stop_the_removal(tmp_path, monkeypatch):
    remove, interrupts = shutil.rmtree, [KeyboardInterrupt] * 5

    def interrupted(*arguments, **options):
        if interrupts:
            raise interrupts.pop()
        remove(*arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "rmtree", interrupted)
        with atomic.scratch_folder(tmp_path):
            pass
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("number", STOP_SIGNALS)
def test_a_command_treats_sigterm_as_ctrl_c(tmp_path, capsys, number):
    with pytest.raises(SystemExit) as ended, reported("tool"), atomic.atomic_write(tmp_path / "a"):
        signal.raise_signal(number)
    assert (ended.value.code, capsys.readouterr().err) == (143, "\ntool: interrupted\n")
    assert not list(tmp_path.iterdir())
    assert signal.getsignal(number) is signal.SIG_DFL
