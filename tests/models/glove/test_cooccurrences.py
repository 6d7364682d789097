import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tests.reference import glove as reference
from wordvec import Cooccurrences, Corpus, GloVe, WordvecError
from wordvec.io import container
from wordvec.models.glove import counting
from wordvec.models.glove.scratch import memory_bytes

SENTENCE = "an efficient method for learning high quality distributed vector"
WEATHER = ["ice solid"] * 3 + ["steam gas"] * 3 + ["ice gas", "steam solid", "ice cold", "alone"]
WEATHER += ["ice water", "steam water", "steam hot"]


def same(first, second):
    return (
        first.index_to_key == second.index_to_key
        and first.encoded.digest() == second.encoded.digest()
    )


def test_the_worked_example():
    counts = Cooccurrences([SENTENCE], window=2, min_count=1, distance_weighting=False)
    near = {word for word in SENTENCE.split() if counts["method", word]}
    assert near == {"an", "efficient", "for", "learning"}
    matrix = counts.to_sparse()
    assert matrix.sum() == matrix.nnz == counts.nnz == 30


@given(
    lines=st.lists(st.lists(st.sampled_from("aaabbcdefg"), max_size=30), max_size=5),
    window=st.integers(1, 20),
    symmetric=st.booleans(),
    weighted=st.booleans(),
)
def test_counts_equal_the_plain_ones(lines, window, symmetric, weighted):
    lines = [*lines, ["a", "rare", "a"]]
    counts = Cooccurrences(
        lines, window=window, min_count=2, symmetric=symmetric, distance_weighting=weighted
    )
    expected = reference.count(lines, counts.index_to_key, window, symmetric, weighted)
    np.testing.assert_allclose(counts.to_sparse().toarray(), expected, rtol=1e-14)


def test_a_wide_window_and_a_wide_vocabulary():
    line = list(range(9000))
    counts = Cooccurrences([line], window=100, min_count=1)
    assert counts.to_sparse().has_canonical_format
    row = [counts[4090, 4090 + distance] for distance in range(1, 102)]
    np.testing.assert_allclose(row, [*1 / np.arange(1, 101), 0], rtol=1e-6)


@pytest.mark.parametrize("options", [{}, {"symmetric": False}, {"window": 40}])
@pytest.mark.parametrize(("memory", "workers"), [("50kB", 1), ("400kB", 3), ("1GB", 32)])
def test_any_budget_gives_the_same_matrix(zipf, memory, workers, options):
    expected = Cooccurrences(zipf, workers=1, **options)
    assert same(Cooccurrences(zipf, memory=memory, workers=workers, **options), expected)


def test_layers_are_merged_in_rounds(zipf, monkeypatch):
    heights, merged = [], counting.Layers.merged

    def watched(layers, **options):
        heights.append(layers.count)
        return merged(layers, **options)

    monkeypatch.setattr(counting.Layers, "merged", watched)
    Cooccurrences(zipf, window=2, memory="30kB", workers=1)
    assert len(heights) > 2 and max(heights) < 20


@pytest.mark.posix
def test_two_runs_spill_more_often_than_they_may_open_files(zipf_lines, tmp_path):
    corpus = Corpus(zipf_lines[:600])  # 40 segments
    corpus.save(tmp_path / "corpus.wordvec")
    code = (
        "import resource, wordvec; resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32));"
        "print(wordvec.Cooccurrences('corpus.wordvec', memory='10kB', workers=1, folder='.',"
        "window=2).encoded.digest())"
    )
    command = [sys.executable, "-c", code]
    runs = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(2)]
    digests = {run.communicate()[0].decode().strip() for run in runs}
    assert digests == {Cooccurrences(corpus, window=2).encoded.digest()}
    assert [path.name for path in tmp_path.iterdir()] == ["corpus.wordvec"]


def test_a_missing_folder_is_named(zipf, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"temporary files in .*nowhere"):
        Cooccurrences(zipf, memory="50kB", folder=tmp_path / "nowhere")


def test_lines_of_one_word_make_an_empty_matrix(tmp_path):
    Cooccurrences(["a"] * 2000, memory="10kB").save(tmp_path / "empty.wordvec")
    counts = Cooccurrences.load(tmp_path / "empty.wordvec")
    assert counts.nnz == counts["a", "a"] == 0
    with pytest.raises(ValueError, match="nothing to learn"):
        GloVe(counts)


def test_probabilities_and_ratios():
    counts = Cooccurrences(WEATHER, min_count=1)
    assert counts.probability("solid", given="ice") == 0.5
    words = "solid", "gas", "water", "cold", "hot"
    ratios = [counts.ratio(word, given=("ice", "steam")) for word in words]
    assert ratios == pytest.approx([3, 1 / 3, 1, math.inf, 0])
    assert math.isnan(counts.ratio("alone", given=("ice", "steam")))
    assert math.isnan(counts.probability("ice", given="alone"))
    with pytest.raises(KeyError, match="'fog' is not in the vocabulary"):
        counts.probability("fog", given="ice")
    with pytest.raises(TypeError, match="two words"):
        counts.ratio("gas", given="ice")


def test_a_saved_matrix_trains_as_its_text_does(zipf, tmp_path):
    Cooccurrences(zipf, window=3).save(tmp_path / "counts.wordvec")
    model = GloVe(Cooccurrences.load(tmp_path / "counts.wordvec"), vector_size=8, epochs=1)
    assert model.window == 3
    expected = GloVe(zipf, window=3, vector_size=8, epochs=1)
    assert np.array_equal(model.wv.vectors, expected.wv.vectors)


def test_version_1_opens(stored):
    counts = Cooccurrences.load(stored / "cooccurrences-v1.wordvec")
    assert counts.index_to_key == ["ice", "is", "solid", "steam", 7]
    assert (counts["ice", "is"], counts["ice", "solid"], counts["steam", 7]) == (2, 0.5, 1)


@pytest.mark.parametrize(
    ("name", "value"), [("columns", 99), ("columns", -1), ("values", -1), ("offsets", 99)]
)
def test_a_damaged_matrix_is_refused(tmp_path, name, value):
    arrays = Cooccurrences(WEATHER, min_count=1).encoded.arrays()
    arrays[name][1] = value
    container.save(tmp_path / "bad.wordvec", "cooccurrences", {"window": None}, arrays)
    with pytest.raises(WordvecError, match="damaged"):
        GloVe(Cooccurrences.load(tmp_path / "bad.wordvec"))


@pytest.mark.parametrize("kind", ["coo", "csr", "csc", "lil"])
def test_scipy_matrices_are_copied_and_tidied(kind):
    given = sparse.coo_matrix(([200, 0, 50, 4], ([0, 1, 0, 1], [1, 1, 1, 0])), dtype=np.uint8)
    counts = Cooccurrences.from_sparse(given := given.asformat(kind), np.array(["x", "y"]))
    assert (counts.nnz, counts["x", "y"], counts["y", "x"]) == (2, 250, 4)
    counts.to_sparse().data[:] = 9
    assert counts["x", "y"] == given.toarray()[0, 1] == 250


@pytest.mark.parametrize(
    ("matrix", "keys", "message"),
    [
        ([[1, 2, 3]], None, r"shape \(1, 3\)"),
        ([[1, 0], [-2, 1]], None, "-2 at row 1, column 0"),
        ([[1, np.nan], [0, 1]], None, "nan at row 0, column 1"),
        ([[1j]], None, "real numbers"),
        ([[1, 0], [0, 1]], ["a"], "2 rows and there are 1 keys"),
        ([[1, 0], [0, 1]], ["a", "a"], "1 of them distinct"),
        ([[1, 0], [0, 1]], {"a", "b"}, "has no order"),
        ([[1, 0], [0, 1]], {"a": 1, "b": 2}, "counted from 0"),
    ],
)
def test_bad_matrices_are_refused(matrix, keys, message):
    with pytest.raises(WordvecError, match=message):
        Cooccurrences.from_sparse(sparse.csr_matrix(matrix), keys)


def test_sizes_of_memory():
    sizes = ["256MB", "1.5 GiB", "64k", "2g", 50_000, 4e9]
    assert list(map(memory_bytes, sizes)) == [256e6, 1.5 * 2**30, 64e3, 2e9, 50_000, 4e9]
    for bad in ("lots", "-1GB", 4, "4", 4.0, math.inf, None):
        with pytest.raises(WordvecError, match="memory"):
            memory_bytes(bad)


def test_a_dict_of_keys_names_rows_by_its_values():
    matrix = sparse.csr_matrix([[0, 7], [2, 0]])
    counts = Cooccurrences.from_sparse(matrix, {"tea": 1, "milk": np.int64(0)})
    assert counts.index_to_key == ["milk", "tea"] and counts["milk", "tea"] == 7


def test_a_matrix_is_not_counted_as_text():
    matrix = sparse.csr_matrix([[0, 7], [2, 0]])
    for source in matrix, Cooccurrences.from_sparse(matrix):
        with pytest.raises(WordvecError, match="a matrix, not text"):
            Cooccurrences(source)
