"""Kills, Ctrl-C, full disks, cut files, forks and threads: nothing hangs, and nothing is lost."""

import multiprocessing
import random
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest

from tests.models.texts import AfterEpoch, saved_bytes, stop_after, topic_lines, write_lines
from wordvec import WordvecError

PATIENCE = 120  # seconds before a process counts as hung


@pytest.fixture(scope="module")
def longer(tmp_path_factory):
    path = tmp_path_factory.mktemp("longer") / "longer.txt"
    return write_lines(path, topic_lines(4000, words=200))


@contextmanager
def started(kind, source, checkpoint, **changes):
    """A process that saves after every piece of work; yields once it has saved anew."""
    call = kind.code(source, checkpoint=str(checkpoint), checkpoint_seconds=0, **changes)
    code = (
        "import signal, wordvec, wordvec.training.driver as t; t.STEP_SECONDS = 0;"
        f"signal.signal(signal.SIGINT, signal.default_int_handler); {call}"
    )

    def version():
        return checkpoint.exists() and checkpoint.stat().st_mtime_ns

    before, deadline = version(), time.monotonic() + PATIENCE
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as child:
        try:
            while version() == before and child.poll() is None:
                assert time.monotonic() < deadline
                time.sleep(0.005)
            yield child
        finally:
            child.kill()


@contextmanager
def disk_full():
    """Writes fail past a file's first kilobyte."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_kills_at_random_moments_leave_the_unbroken_result(kind, longer, tmp_path):
    path, moments = tmp_path / "run", random.Random(1)
    for _ in range(3):
        with started(kind, longer, path, epochs=12) as child:
            time.sleep(moments.uniform(0, 0.03))
        assert child.returncode in (-signal.SIGKILL, 0)
        assert len(kind.model_class.load(path).wv) > 700
    resumed = kind(longer, epochs=12, checkpoint=path)
    assert saved_bytes(resumed, tmp_path) == saved_bytes(kind(longer, epochs=12), tmp_path)


def test_ctrl_c_stops_an_endless_run_and_keeps_the_checkpoint(kind, longer, tmp_path):
    path, endless = tmp_path / "run", {"epochs": 1_000_000}
    with started(kind, longer, path, **endless) as child:
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=PATIENCE)[1]
    assert [file.name for file in tmp_path.iterdir()] == ["run"]
    stop = [stop_after(len(kind.model_class.load(path).history) + 1)]
    resumed = kind(longer, **endless, checkpoint=path, callbacks=stop)
    assert np.array_equal(resumed.wv.vectors, kind(longer, **endless, callbacks=stop).wv.vectors)


def test_a_full_disk_leaves_the_earlier_model(kind, topics, tmp_path):
    path, later = tmp_path / "model", kind(topics, seed=2)
    kind(topics).save(path)
    before = path.read_bytes()
    with pytest.raises(OSError, match=r"cannot write .*model.*free space"), disk_full():
        later.save(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_full_disk_leaves_a_checkpoint_that_resumes(kind, topics, tmp_path):
    path = tmp_path / "run"
    with pytest.raises(WordvecError, match="cannot write"), ExitStack() as stack:
        kind(
            topics,
            checkpoint=path,
            callbacks=[AfterEpoch(lambda _: stack.enter_context(disk_full()))],
        )
    assert len(kind.model_class.load(path).history) == 1
    assert saved_bytes(kind(topics, checkpoint=path), tmp_path) == saved_bytes(
        kind(topics), tmp_path
    )


def test_a_truncated_checkpoint_is_refused_and_left_alone(kind, topics, tmp_path):
    path = tmp_path / "run"
    kind(topics, checkpoint=path, callbacks=[stop_after(1)])
    whole = path.read_bytes()
    for length in (0, 5, 100, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(WordvecError, match=r"run is (damaged|not a native).*delete it"):
            kind(topics, checkpoint=path)
        assert path.read_bytes() == whole[:length]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_can_query_and_train(kind, longer, tmp_path):
    model = kind(longer, workers=2)

    def child_work():
        assert len(model.wv.most_similar("tool0")) == 10
        kind(longer, workers=2).save(tmp_path / "child")

    child = multiprocessing.get_context("fork").Process(target=child_work, daemon=True)
    child.start()
    child.join(PATIENCE)
    assert child.exitcode == 0
    assert len(kind.model_class.load(tmp_path / "child").history) == 3


def test_two_trainings_at_once_do_not_disturb_each_other(kind, longer, tmp_path):
    def train(seed, checkpoint=None):
        return kind(longer, seed=seed, epochs=8, checkpoint=checkpoint).wv.vectors

    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(train, (1, 2), (tmp_path / "one", tmp_path / "two")))
    assert np.array_equal(together, [train(1), train(2)])
