"""What the platform layer promises, on whichever system runs these tests."""

import gc
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
import pytest

from wordvec import Corpus, KeyedVectors, Word2Vec, WordvecError
from wordvec.base import system
from wordvec.io.atomic import atomic_write, check_writable
from wordvec.io.guards import check_outputs

WINDOWS = sys.platform == "win32"
TEXT = [[f"w{n % 500}" for n in range(start, start + 100)] for start in range(400)]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(system, "PATIENCE", 0, raising=False)


def names(folder):
    gc.collect()
    return sorted(path.name for path in folder.iterdir())


def vectors(value):
    made = KeyedVectors(3)
    made.add_vectors(["日本", "tea"], np.full((2, 3), value, np.float32))
    return made


def write(path):
    with atomic_write(path) as file:
        file.write(b"new")


@pytest.mark.parametrize("name", ["v.wordvec", "v.wordvec.gz", "v.pkl", "v.bin", "v.npz", "v.txt"])
def test_a_loaded_file_can_be_saved_over_again_and_again(tmp_path, monkeypatch, name):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    loaded = []
    for value in range(3):
        vectors(value).save(tmp_path / name)
        loaded.append(KeyedVectors.load(tmp_path / name))
    loaded[-1].save(tmp_path / name)
    loaded.append(KeyedVectors.load(tmp_path / name))
    assert [one["tea"][0] for one in loaded] == [0, 1, 2, 2]
    del loaded
    assert names(tmp_path) == [name]


def test_a_model_is_loaded_trained_and_saved_under_one_name(tmp_path):
    Word2Vec(TEXT, vector_size=4, epochs=1).save(path := tmp_path / "m.wordvec")
    model, before = Word2Vec.load(path), KeyedVectors.load(path)
    earlier = before.vectors.copy()
    model.train(TEXT, epochs=1)
    model.save(path)
    assert np.array_equal(KeyedVectors.load(path).vectors, model.wv.vectors)
    assert np.array_equal(before.vectors, earlier)
    assert not np.array_equal(earlier, model.wv.vectors)


def test_a_file_that_another_process_has_loaded_is_replaced(tmp_path):
    vectors(1).save(path := tmp_path / "v.wordvec")
    code = "import sys, wordvec; v = wordvec.KeyedVectors.load(sys.argv[1]); print(flush=True); "
    command = [sys.executable, "-c", code + "input(); print(v['tea'][0])", path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        check_writable(path)
        vectors(2).save(path)
        assert reader.communicate(b"\n")[0].strip() == b"1.0"
    assert names(tmp_path) == [path.name]
    assert KeyedVectors.load(path)["tea"][0] == 2


def test_a_refused_save_keeps_both_files(tmp_path, monkeypatch, impatient):
    def refuse(*_):
        raise PermissionError(13, "in use")

    (path := tmp_path / "out").write_bytes(b"earlier")
    if not WINDOWS:  # where the open file is enough
        monkeypatch.setattr(Path, "replace", refuse)
    with path.open("rb"), pytest.raises(WordvecError, match="close any program") as refused:
        write(path)
    [kept] = set(tmp_path.iterdir()) - {path}
    assert kept.name in str(refused.value)
    assert (path.read_bytes(), kept.read_bytes()) == (b"earlier", b"new")


def test_a_file_that_was_moved_aside_comes_back(tmp_path, monkeypatch, impatient):
    def refuse(*_):
        raise PermissionError(13, "in use")

    (path := tmp_path / "out").write_bytes(b"earlier")
    (new := tmp_path / "new").write_bytes(b"new")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(PermissionError):
        system.replace(new, path)
    assert (names(tmp_path), path.read_bytes()) == (["new", "out"], b"earlier")


def test_a_save_waits_for_a_brief_reader(tmp_path):
    (path := tmp_path / "out").write_bytes(b"earlier")
    with path.open("rb") as reader:
        threading.Timer(0.1, reader.close).start()
        write(path)
    assert (names(tmp_path), path.read_bytes()) == (["out"], b"new")


if WINDOWS:

    def test_an_output_that_is_in_use_is_found_beforehand(tmp_path, impatient):
        vectors(1).save(path := tmp_path / "v.tsv", format="projector")
        before = names(tmp_path)
        with path.open("rb"):
            with pytest.raises(WordvecError, match="cannot write"):
                check_writable(path)
            with pytest.raises(WordvecError, match="cannot write"):
                vectors(2).save(path, format="projector")
        assert names(tmp_path) == before


def test_an_input_may_be_on_another_drive(tmp_path):
    (path := tmp_path / "out.txt").touch()
    check_outputs([path], ["Q:\\texts"])
    with pytest.raises(WordvecError, match="read as text"):
        check_outputs([path], ["Q:\\texts", tmp_path])


def test_the_null_device_is_written_to_and_not_replaced():
    write(os.devnull)
    assert Path(os.devnull).read_bytes() == b""


def test_the_id_file_goes_with_its_corpus(tmp_path):
    corpus = Corpus(TEXT, folder=tmp_path)
    assert list(corpus) == TEXT
    del corpus
    assert not names(tmp_path)


def test_redirected_output_is_utf8_with_line_feeds(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    vectors(1).save(path := tmp_path / "données.wordvec")
    command = [sys.executable, "-m", "wordvec", "similar", path, "tea"]
    assert subprocess.run(command, capture_output=True).stdout == " 1.0000  日本\n".encode()
