"""An Encoder as a step of a scikit-learn Pipeline."""

import pickle
import zlib

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from wordvec import DocumentIndex
from wordvec.contextual import Encoder
from wordvec.errors import BadValue, WordvecWarning

TEXTS, LABELS = ["the river", "a boat", "money", "the bank"] * 2, [0, 0, 1, 1] * 2


@pytest.fixture
def encoder(stored):
    return Encoder(stored / "onnx-bert-v1")


def test_a_pipeline_is_searched_cloned_and_pickled(encoder):
    pipeline = make_pipeline(encoder, LogisticRegression(C=1e4))
    search = GridSearchCV(pipeline, {"encoder__max_length": [16, 20]}, cv=2).fit(TEXTS, LABELS)
    assert (search.best_estimator_[0].max_length, encoder.max_length) == (16, 32)
    back = pickle.loads(pickle.dumps(search.best_estimator_))
    assert (back[0].max_length, list(back.predict(TEXTS))) == (16, LABELS)
    assert clone(encoder).get_params() == encoder.get_params()


def test_every_kind_of_source(encoder, tmp_path, cli):
    expected = encoder.encode(["the river", "", "money"])
    table = pd.DataFrame({"id": [1, 2, 3], "text": ["the river", None, "money"]})
    table.to_csv(tmp_path / "a.csv", index=False)
    assert_allclose(encoder.transform([["the", "river"], [], ["money"]]), expected)
    columns = make_column_transformer((encoder, "text"))
    assert_allclose(columns.fit_transform(table), expected)
    assert len(columns.get_feature_names_out()) == 16
    assert_allclose(encoder.set_params(column="text").transform(tmp_path / "a.csv"), expected)
    model = encoder.get_params()["model"]
    cli("embed", model, tmp_path / "a.csv", "--column", "text", "-o", tmp_path / "a.npy")
    assert_allclose(np.load(tmp_path / "a.npy"), expected)


def test_a_bad_parameter_changes_nothing(encoder):
    for params in ({"max_length": 10**6}, {"size": 3}):
        with pytest.raises(BadValue):
            encoder.set_params(**params)
    assert encoder.get_params()["max_length"] is None


def test_a_pickle_is_refused_if_its_folder_gives_other_vectors(ready):
    saved = pickle.dumps(Encoder(ready))
    (ready / "README.md").write_text("The same model.")
    pickle.loads(saved)
    (ready / "modules.json").write_text('[{"type": "Pooling", "path": "1"}]')
    (ready / "1").mkdir()
    (ready / "1" / "config.json").write_text('{"pooling_mode": "max"}')
    with pytest.raises(BadValue, match="has changed"):
        pickle.loads(saved)


def test_a_prompt_starts_every_window_and_leaves_earlier_pickles_valid(ready, stored):
    config = ready / "config_sentence_transformers.json"
    plain, long = Encoder(ready), "we sat on the river bank " * 12
    config.write_text('{"prompts": {"query": "money ", "document": ""}}')
    assert (plain.prompts, Encoder(ready).prompts) == ({}, {"query": "money "})
    assert Encoder(ready)._network.folder.identity == plain._network.folder.identity
    earlier = Encoder(stored / "onnx-bert-v1")._network.folder
    assert earlier.identity == zlib.crc32((earlier.path / "wordvec.json").read_bytes())
    config.write_text('{"prompts": {"query": "money "}, "default_prompt_name": "query"}')
    assert_allclose(plain.encode(long, prompt="money "), Encoder(ready).encode(long))
    assert_allclose(plain.encode(long), Encoder(ready).encode(long, prompt=""))
    assert_allclose(plain.encode("boat", prompt="the "), plain.encode("the boat"))


def test_a_prompt_is_refused_where_the_pooling_would_leave_it_out(ready):
    expected = Encoder(ready).encode("boat")
    (ready / "modules.json").write_text('[{"type": "Pooling", "path": "last"}]')
    (ready / "last").mkdir()
    (ready / "last" / "config.json").write_text('{"include_prompt": false}')
    assert_allclose(Encoder(ready).encode("boat"), expected)
    with pytest.raises(BadValue, match="leaves a prompt out"):
        Encoder(ready).encode("boat", prompt="the ")


def test_every_route_reads_a_long_text_whole(encoder, tmp_path, cli):
    texts = ["we sat on the river bank " * 6 + end * 30 for end in ("money ", "boat ")]
    expected = encoder.encode(texts)
    assert not np.allclose(*expected, atol=0.01)
    assert_allclose(pickle.loads(pickle.dumps(encoder)).transform(texts), expected)
    model = encoder.get_params()["model"]
    cli("embed", model, "-o", tmp_path / "a.npy", input="\n".join(texts))
    assert_allclose(np.load(tmp_path / "a.npy"), expected)
    DocumentIndex(texts, encoder).save(tmp_path / "index.wordvec")
    for number, text in enumerate(texts):
        best, other = DocumentIndex.load(tmp_path / "index.wordvec").search(text)
        assert (best.id, best.score) == (number, pytest.approx(1)) and other.score < 0.999


@pytest.mark.filterwarnings("ignore:.*were cut")
def test_what_was_stored_when_every_text_was_cut_still_cuts(encoder, stored, tmp_path):
    short = "we sat on the river bank " * 5
    index = DocumentIndex.load(stored / "document-index-v1-encoder.wordvec", encoder=encoder)
    index.save(tmp_path / "again.wordvec")
    for each in (index, DocumentIndex.load(tmp_path / "again.wordvec", encoder=encoder)):
        (hit,) = each.search(short + "boat " * 30, 1)
        assert (hit.id, hit.score) == (0, pytest.approx(1))
    old = Encoder.__new__(Encoder)
    state = {"params": encoder.get_params(), "commit": None}
    old.__setstate__(state | {"identity": encoder._network.folder.identity})
    for each in (old, clone(old), pickle.loads(pickle.dumps(old))):
        assert_allclose(each.encode(short + "boat"), encoder.encode(short))


def test_an_index_keeps_its_own_max_length(encoder, tmp_path):
    short = clone(encoder).set_params(max_length=31)
    DocumentIndex(["money"], short).save(path := tmp_path / "index.wordvec")
    with pytest.warns(WordvecWarning, match="limit of 31"):
        DocumentIndex.load(path, encoder=encoder).search("a " * 40)
    with pytest.raises(BadValue, match="max_length=31"):
        DocumentIndex.load(path, encoder=short.set_params(max_length=30))
