"""An Encoder as a step of a scikit-learn Pipeline."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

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


def test_a_pickle_warns_if_its_folder_has_changed(ready):
    saved = pickle.dumps(Encoder(ready))
    (ready / "modules.json").write_text('[{"type": "Normalize", "path": "2"}]')
    with pytest.warns(WordvecWarning, match="has changed"):
        pickle.loads(saved)
