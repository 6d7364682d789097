import copy
import gzip
import json
import pickle
import subprocess

import numpy as np
import pytest
from click.testing import CliRunner
from gensim.models import fasttext as theirs

from wordvec import (
    FastTextKeyedVectors,
    KeyedVectors,
    load_facebook_vectors,
)
from wordvec.cli.main import main
from wordvec.errors import WordvecWarning

WORDS = ["city", "cafés", "zzzqqq"]


@pytest.fixture
def path(data):
    return data / "fasttext" / "skipgram.bin"


@pytest.fixture
def wv(path):
    return KeyedVectors.load(path)


@pytest.mark.parametrize("name", ["skipgram.bin", "hs.bin", "softmax.ftz", "qout.ftz"])
def test_word_vectors_are_the_originals(data, name):
    wv = KeyedVectors.load(data / "fasttext" / name)
    assert type(wv) is FastTextKeyedVectors
    for line in (data / "fasttext" / f"{name}.word-vectors").read_bytes().splitlines():
        word, *values = line.split()
        expected = np.array(values, float)
        found = wv[word.decode()] if word.decode() in wv else np.zeros(10)
        np.testing.assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())


def test_a_search_composes_the_vocabulary_and_a_lookup_does_not(wv, path):
    wv[WORDS]
    assert wv.storage._composed is None
    printed = path.with_suffix(".bin.nn").read_text().split("Query word? ")[1:4]
    for word, lines in zip(WORDS, printed, strict=True):
        assert [key for key, _ in wv.most_similar(word, topn=5)] == lines.split()[::2]
    text = KeyedVectors.load(path.with_suffix(".vec"))
    assert wv.index_to_key == text.index_to_key
    np.testing.assert_allclose(wv.vectors, text.vectors, rtol=1e-4, atol=1e-6)


def test_unknown_words_have_vectors_in_every_query(wv):
    assert "zzzqqq" in wv and not wv.has_index_for("zzzqqq")
    assert wv.similarity("zzzqqq", "zzzqqq") == pytest.approx(1)
    assert wv.most_similar_to_given("zzzqqq", ["city", "zzzqqq"]) == "zzzqqq"
    matrix = wv.embedding_matrix(WORDS, padding=None, unknown=None)
    np.testing.assert_array_equal(matrix.vectors, wv[WORDS])
    plain = wv.vectors_for_all(WORDS)
    assert type(plain) is KeyedVectors and plain.index_to_key == WORDS


@pytest.mark.parametrize("name", ["skipgram.bin", "softmax.ftz"])
def test_files_and_copies_keep_the_ngrams(data, name, tmp_path):
    wv = load_facebook_vectors(data / "fasttext" / name)
    wv.save(tmp_path / "a.wordvec")
    (tmp_path / "b").write_bytes(gzip.compress((data / "fasttext" / name).read_bytes(), 1))
    others = [KeyedVectors.load(tmp_path / "a.wordvec"), KeyedVectors.load(tmp_path / "b")]
    for other in [*others, copy.copy(wv), pickle.loads(pickle.dumps(wv))]:
        assert type(other) is FastTextKeyedVectors and other.index_to_key == wv.index_to_key
        np.testing.assert_array_equal(other[WORDS], wv[WORDS])


def test_the_stored_format_opens(stored):
    wv = KeyedVectors.load(stored / "subword-vectors-v1.wordvec")
    assert (wv.index_to_key, wv.min_n, wv.max_n, wv.bucket) == (["cat"], 2, 3, 7)
    np.testing.assert_allclose(wv[["cat", "dog"]], [[1, 2], [3, 3]], atol=1e-5)


def test_a_part_can_be_loaded(wv, path):
    few = KeyedVectors.load(path, limit=3)
    assert few.index_to_key == wv.index_to_key[:3] and len(few.vectors) == 3
    np.testing.assert_array_equal(few["zzzqqq"], wv["zzzqqq"])
    chosen = KeyedVectors.load(path, words={"zzzqqq", "city"})
    np.testing.assert_array_equal(chosen.vectors, wv[["city", "zzzqqq"]])
    assert KeyedVectors.load(path, dtype="float16", words=["city"]).vectors.dtype == np.float16


@pytest.mark.parametrize("wv", [KeyedVectors(2), FastTextKeyedVectors(2, 2, 3, 7)])
def test_a_part_is_chosen_by_ids_of_either_type(wv, tmp_path):
    wv.add_vectors(["7", 8, "cat"], [[1, 2], [3, 4], [5, 6]])
    wv.save(tmp_path / "ids.wordvec")
    chosen = KeyedVectors.load(tmp_path / "ids.wordvec", words=[7, "8"])
    assert chosen.index_to_key == ["7", 8]
    np.testing.assert_allclose(chosen.vectors, [[1, 2], [3, 4]], atol=1e-5)


def test_an_edit_changes_only_its_own_word(wv):
    before, unknown = np.array(wv.vectors), wv["zzzqqq"]
    wv[["city", "brand-new"]] = np.ones((2, 10))
    before[wv.get_index("city")] = 1
    np.testing.assert_allclose(wv.vectors, np.vstack([before, np.ones(10)]), atol=1e-5)
    np.testing.assert_array_equal(wv["zzzqqq"], unknown)


def test_gensim_agrees(wv, path):
    original = theirs.load_facebook_vectors(str(path))
    for other in (original, wv.to_gensim(), FastTextKeyedVectors.from_gensim(original)):
        np.testing.assert_allclose(other[WORDS], wv[WORDS], atol=1e-6)


def test_the_commands_open_a_model(wv, path):
    similar = CliRunner().invoke(main, ["similar", str(path), "zzzqqq", "--json"])
    assert json.loads(similar.stdout)[0]["word"] == wv.most_similar("zzzqqq")[0][0]
    info = json.loads(CliRunner().invoke(main, ["info", str(path), "--json"]).stdout)
    assert (info["format"], info["words"], info["bucket"]) == ("fasttext", len(wv), 2003)


def test_a_compressed_native_file_keeps_the_ngrams(wv, tmp_path):
    wv.save(packed := tmp_path / "vectors.wordvec.gz")
    assert gzip.decompress(packed.read_bytes())
    assert np.array_equal(KeyedVectors.load(packed)[WORDS], wv[WORDS])
    assert len(KeyedVectors.load(packed, limit=3)) == 3
    assert KeyedVectors.load(packed, words=iter(["city"])).index_to_key == ["city"]
    info = json.loads(CliRunner().invoke(main, ["info", str(packed), "--json"]).stdout)
    assert (info["format"], info["words"], info["bucket"]) == ("native", len(wv), 2003)


def test_a_model_comes_through_a_pipe(wv, path):
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
        piped = KeyedVectors.load(f"/dev/fd/{cat.stdout.fileno()}")
    assert np.array_equal(piped[WORDS], wv[WORDS])


@pytest.mark.parametrize("dtype", ["float16", "float64"])
def test_another_dtype_has_vectors_for_unknown_words_too(wv, path, tmp_path, dtype):
    loaded = KeyedVectors.load(path, dtype=dtype)
    for one in loaded, pickle.loads(pickle.dumps(loaded)):
        assert one.vectors.dtype == one["zzzqqq"].dtype == dtype
        np.testing.assert_array_equal(one.vectors, wv.vectors.astype(dtype))
        np.testing.assert_array_equal(one["zzzqqq"], wv["zzzqqq"].astype(dtype))
        assert one.most_similar("cityy")[0][0] == wv.most_similar("cityy")[0][0]
    for one, options in (wv, {"dtype": dtype}), (loaded, {}):
        with pytest.warns(WordvecWarning, match="holds no n-grams"):
            one.save(tmp_path / "plain.wordvec", **options)
        plain = KeyedVectors.load(tmp_path / "plain.wordvec")
        assert np.array_equal(plain.vectors, loaded.vectors) and "zzzqqq" not in plain
