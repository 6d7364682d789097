import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import released
from tests.interrupts import interrupted_everywhere, paused_everywhere
from wordvec import KeyedVectors, WordvecError
from wordvec.vectors.formats import writing
from wordvec.vectors.formats.writing import check_keys, write_word2vec

MATRIX = np.array([[0.5, -1.25], [1e-5, 100]], "f4")


def small(keys=("a", "é")):
    return KeyedVectors.from_arrays(keys, MATRIX.copy())


def test_the_bytes_of_each_format(tmp_path):
    path = tmp_path / "out"
    rows = "a 0.5 -1.25\né 1e-05 100.0\n".encode()
    packed = b"a " + MATRIX[0].tobytes() + "\né ".encode() + MATRIX[1].tobytes() + b"\n"
    for kind, expected in {
        "text": b"2 2\n" + rows,
        "glove": rows,
        "binary": b"2 2\n" + packed,
    }.items():
        small().save(path, format=kind)
        assert path.read_bytes() == expected
    write_word2vec(path, ["a", 7], np.repeat(MATRIX, 2, 1)[:, ::2], binary=False, classic=True)
    assert path.read_bytes() == b"2 2\na 0.500000 -1.250000 \n7 0.000010 100.000000 \n"


@pytest.mark.parametrize("packing", ["", ".gz", ".bz2", ".xz", ".zst", ".zip"])
@pytest.mark.parametrize("ending", [".txt", ".vec", ".BIN", ".wordvec", ".kv"])
def test_round_trip(tmp_path, ending, packing):
    path = tmp_path / f"out{ending}{packing}"
    small().save(path)
    back = KeyedVectors.load(path)
    assert back.index_to_key == ["a", "é"]
    np.testing.assert_array_equal(back.vectors, MATRIX)
    assert list(tmp_path.iterdir()) == [path]
    magic = {".gz": b"\x1f\x8b", ".bz2": b"BZh", ".xz": b"\xfd7z", ".zst": b"(\xb5", ".zip": b"PK"}
    assert path.read_bytes().startswith(magic.get(packing, b""))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_text_loses_no_bit(tmp_path, dtype):
    bits = np.frombuffer(np.random.default_rng(1).bytes(80_000), dtype)
    matrix = np.where(np.isfinite(bits), bits, 0).reshape(-1, 50)
    KeyedVectors.from_arrays(range(len(matrix)), matrix).save(tmp_path / "a.txt")
    assert KeyedVectors.load(tmp_path / "a.txt", dtype=dtype).vectors.tobytes() == matrix.tobytes()


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.npz"])
@pytest.mark.parametrize("keys", [["1 2", "3 4"], ["0.5", "1,5"], ["[1]", "[2]"], ["nan", "inf"]])
def test_keys_that_look_like_vectors_come_back(tmp_path, name, keys):
    small(keys).save(tmp_path / name)
    assert KeyedVectors.load(tmp_path / name).index_to_key == keys


def test_no_vectors(tmp_path):
    for name in ["a.txt", "a.bin", "a.wordvec", "a.csv", "a.parquet", "a.npz"]:
        KeyedVectors(3).save(tmp_path / name)
        assert KeyedVectors.load(tmp_path / name).vectors.shape == (0, 3)


@pytest.mark.parametrize("name", ["out.txt", "out.bin.gz"])
@pytest.mark.parametrize("key", ["new york", "a\nb", "a\tb", "a\r", "", "\ud800", 7])
def test_unfit_keys_are_refused_before_writing(tmp_path, name, key):
    (path := tmp_path / name).write_text("earlier")
    for attempt in [lambda: small(["7", key]).save(path), lambda: check_keys(["7", key], path)]:
        with pytest.raises(ValueError, match=r"\.wordvec") as caught:
            attempt()
        assert repr(key) in str(caught.value)
    assert path.read_text() == "earlier"


@given(
    st.lists(st.text(min_size=1), min_size=2, max_size=2, unique=True),
    st.sampled_from(["text", "binary", "glove"]),
)
def test_whatever_is_written_loads_again(tmp_path, keys, kind):
    try:
        small(keys).save(tmp_path / "out", format=kind)
    except WordvecError:
        assert set("".join(keys)) & set(" \t\r\n")
    else:
        assert KeyedVectors.load(tmp_path / "out").index_to_key == keys


def test_a_failed_write_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    small().save(path := tmp_path / "out.txt")
    earlier = path.read_bytes()
    monkeypatch.setattr(writing, "print_rows", full)
    with pytest.raises(WordvecError, match="No space"):
        small(["x", "y"]).save(path)
    assert path.read_bytes() == earlier
    assert list(tmp_path.iterdir()) == [path]


def test_projector_pair(tmp_path):
    small(["new york", 7]).save(tmp_path / "map.tsv")
    assert (tmp_path / "map.tsv").read_text() == "0.5\t-1.25\n1e-05\t100.0\n"
    assert (tmp_path / "map_metadata.tsv").read_text() == "new york\n7\n"
    with pytest.raises(ValueError, match="projector"):
        small(["a\tb", "c"]).save(tmp_path / "map.tsv")


def test_a_tilde_is_the_home_folder_and_an_open_file_is_refused(tmp_path, home):
    wv = KeyedVectors(2)
    wv["a"] = [1, 2]
    wv.save("~/a.wordvec")
    wv.save_word2vec_format("~/a.txt", "~/a.vocab")
    assert {path.name for path in tmp_path.iterdir()} == {"a.wordvec", "a.txt", "a.vocab"}
    assert KeyedVectors.load("~/a.txt").index_to_key == ["a"]
    with (tmp_path / "b").open("wb") as file, pytest.raises(TypeError, match="expected a path"):
        wv.save(file)


def test_reading_counts_leaves_no_file_open(tmp_path, recwarn):
    small().save_word2vec_format(tmp_path / "a.txt", tmp_path / "a.vocab")
    KeyedVectors.load_word2vec_format(tmp_path / "a.txt", tmp_path / "a.vocab")
    assert not [each for each in recwarn if "a.vocab" in str(each.message)]


def test_counts_do_not_overwrite_their_vectors(tmp_path):
    wv = KeyedVectors(2)
    wv.add_vector("a", [1, 2])
    with pytest.raises(ValueError, match="overwritten"):
        wv.save_word2vec_format(tmp_path / "a.txt", fvocab=tmp_path / "a.txt")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.npy", "a.json.gz", "a.xlsx", "a.parquet", "a.wordvec"])
def test_no_format_is_written_under_another_s_ending(tmp_path, name):
    for save in (
        lambda path: small().save(path, format="csv"),
        lambda path: small().save(path, format="text"),
        lambda path: small().save_word2vec_format(path, binary=True),
    ):
        with pytest.raises(WordvecError, match="promises"):
            save(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestWarning")
def test_the_projector_s_files_are_never_of_two_saves(tmp_path):
    def read():
        with contextlib.suppress(WordvecError):
            return released.answers(KeyedVectors.load(path))

    path, old, new = tmp_path / "x.tsv", small(), KeyedVectors.from_arrays("bc", -MATRIX)
    allowed, steps = released.answers([old, new]), (lambda: new.save(path), lambda: old.save(path))
    for place in interrupted_everywhere(*steps, 25):
        assert read() in allowed, place
    for place, found in paused_everywhere(steps[0], read, steps[1], 100).items():
        assert found in (*allowed, None), place
