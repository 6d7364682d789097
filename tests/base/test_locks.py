import copy
import multiprocessing
import pickle
import signal
import sys
import threading
import time

import pytest

from wordvec.base.locks import InPlaceLock, Lock, cached_property

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")

pytestmark = pytest.mark.posix


def passes_in_a_child(check):
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(not check()))
    child.start()
    child.join()
    return child.exitcode == 0


def test_a_child_takes_a_lock_that_a_thread_of_its_parent_holds():
    lock, holding, done = Lock(), threading.Event(), threading.Event()

    def hold():
        with lock:
            holding.set()
            done.wait()

    (thread := threading.Thread(target=hold)).start()
    holding.wait()
    try:
        assert passes_in_a_child(lambda: lock.acquire(blocking=False))
        assert not lock.acquire(blocking=False)
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize("order", [1, -1])
def test_a_fork_waits_for_work_in_place_under_nested_locks(order):
    outer, inner = [InPlaceLock(), InPlaceLock()][::order]
    steps, begun = [], threading.Event()

    def change():
        with outer:
            begun.set()
            time.sleep(0.1)
            with inner:
                steps.append("done")

    (thread := threading.Thread(target=change)).start()
    begun.wait()
    assert passes_in_a_child(lambda: steps == ["done"] and outer.acquire(blocking=False))
    thread.join()


@pytest.mark.parametrize("kind", [Lock, InPlaceLock])
def test_the_forking_thread_keeps_its_lock_and_a_copy_is_free(kind):
    with (lock := kind()):
        assert passes_in_a_child(lambda: lock.release() is None)
        for twin in copy.deepcopy(lock), pickle.loads(pickle.dumps(lock)):
            assert type(twin) is kind
            with pytest.raises(RuntimeError):
                twin.release()


def test_a_child_computes_a_property_that_a_thread_of_its_parent_is_computing():
    computing, done = threading.Event(), threading.Event()

    class Slow:
        @cached_property
        def value(self):
            return computing.is_set() or computing.set() or done.wait()

    (thread := threading.Thread(target=lambda: Slow().value)).start()
    computing.wait()
    try:
        assert passes_in_a_child(lambda: signal.alarm(20) == 0 and Slow().value)
    finally:
        done.set()
        thread.join()
