"""What `explore` puts in its page."""

import html
import re
import tomllib
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.vectors.explorer.pages import ODD_KEYS, topics, unpacked
from wordvec import FastText, KeyedVectors, WordvecError, WordvecWarning
from wordvec.base.display import shown
from wordvec.vectors.explorer import layout, page


@pytest.fixture(autouse=True)
def short_layout(monkeypatch):
    monkeypatch.setattr(layout, "STEPS", 3)


@pytest.fixture
def wv():
    return topics(60)


def test_the_file_and_the_notebook_get_the_same_page_each_time(wv, tmp_path):
    made = wv.explore(tmp_path / "map.html")
    assert (tmp_path / "map.html").read_bytes() == made.html.encode()
    assert html.unescape(re.search('srcdoc="([^"]*)"', made._repr_html_())[1]) == made.html
    assert made == wv.explore() != wv.explore(seed=2)
    assert repr(made) == "Page(key_count=60)"


@pytest.mark.parametrize("kind", ["plain", "quantized", "some"])
def test_neighbours_are_those_of_most_similar(kind):
    wv = topics(1100).quantized(4) if kind == "quantized" else topics(1100)
    words = wv.index_to_key[::-3] if kind == "some" else None
    facts = unpacked(wv.explore(words=words).html)
    assert facts["keys"] == (words or wv.index_to_key)
    for row in range(0, len(facts["keys"]), 23):
        vector = wv[facts["keys"][row]]
        plain = KeyedVectors.from_arrays(wv.index_to_key, wv.vectors)
        keys, cosines = zip(
            *plain.most_similar([vector], topn=16, candidates=words)[1:], strict=True
        )
        assert tuple(facts["keys"][n] for n in facts["neighbours"][row]) == keys
        assert facts["cosines"][row] / 32767 == pytest.approx(cosines, abs=2e-5)


def test_no_key_is_its_own_neighbour_among_equal_vectors():
    facts = unpacked(KeyedVectors.from_arrays(range(40), np.ones((40, 3))).explore().html)
    assert (facts["neighbours"] != np.arange(40)[:, None]).all()


def test_users_text_is_kept_and_never_reaches_the_markup(wv):
    made = topics(60, keys=ODD_KEYS).explore(labels={k: k for k in ODD_KEYS}, title=ODD_KEYS[1])
    facts = unpacked(made.html)
    assert facts["label_of"] == {shown(key): shown(key) for key in ODD_KEYS}
    assert facts["title"] == ODD_KEYS[1]
    assert len({re.sub("H4sI[A-Za-z0-9+/=]+", "", p.html) for p in (made, wv.explore())}) == 1


@pytest.mark.parametrize(
    "labels",
    [
        {"w1": "a", "w2": "a", "w3": 0, "w4": None, "w5": ""},
        {"a": ["w1", "w2"], 0: {"w3"}},
        pd.Series({"w1": "a", "w2": "a", "w3": 0.0, "w4": np.nan}),
    ],
)
def test_labels_come_in_several_shapes(wv, labels):
    assert unpacked(wv.explore(labels=labels).html)["label_of"] == {"w1": "a", "w2": "a", "w3": "0"}


def test_no_label_is_lost_in_silence():
    wv = topics(20, keys=[7, "8"])
    with pytest.warns(WordvecWarning, match="1 of the labels .* such as 'yak'"):
        made = wv.explore(labels={"a": ["7", 8, "yak"], "b": [7]})
    assert unpacked(made.html)["label_of"] == {"7": "a, b", "8": "a"}


def test_without_labels_the_colours_are_clusters_named_after_their_keys(wv):
    facts = unpacked(wv.explore().html)
    assert len(facts["label_of"]) == 60 and len(facts["labels"]) == 5
    assert all(
        facts["label_of"][key] == name for name in facts["labels"] for key in name.split(", ")
    )


def test_a_large_vocabulary_gives_its_labelled_keys_and_its_first(wv, monkeypatch):
    monkeypatch.setattr(page, "MAX_KEYS", 4)
    facts = unpacked(wv.explore(labels={"w50": "a", "w1": "b"}).html)
    assert (facts["keys"], facts["total"]) == (["w0", "w1", "w2", "w50"], 60)
    with pytest.raises(WordvecError, match=r"2 to 4 keys .* not 5 keys"):
        wv.explore(words=wv.index_to_key[:5])


def test_words_may_be_made_of_subwords():
    wv = FastText(["cats and dogs"], min_count=1, vector_size=8, bucket=50, sample=0, workers=1).wv
    made = wv.explore(words=["cats", "catlike"], labels={"catlike": "new"})
    assert unpacked(made.html)["label_of"] == {"catlike": "new"}


def test_another_method_places_the_keys(wv):
    class Line:
        def fit_transform(self, rows):
            return np.c_[np.arange(len(rows)), np.zeros(len(rows))]

    points = unpacked(wv.explore(method=Line()).html)["points"]
    assert points[:, 0] == pytest.approx(np.linspace(0, 32767, 60), abs=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"path": "model.wordvec"}, "file extension"),
        ({"path": "no/folder/map.html"}, "cannot write"),
        ({"path": ["w1", "w2"]}, "path"),
        ({"words": ["w1"]}, "not 1 keys"),
        ({"words": []}, "not 0 keys"),
        ({"words": "w1"}, "list of keys"),
        ({"words": ["w1", "yak"]}, "'yak' is not in the vocabulary"),
        ({"labels": ["a", "b"]}, "cannot be a list"),
        ({"labels": {"W1": "a"}}, "such as 'W1'"),
        ({"labels": {"w1": "a"}, "words": ["w2", "w3"]}, "no key of the map has a label"),
        ({"method": "umap"}, "fit_transform"),
    ],
)
def test_refusals(wv, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(WordvecError, match=message):
        wv.explore(**{"path": "map.html", **arguments})
    assert not list(tmp_path.iterdir())


def test_the_pages_files_are_package_data():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())
    patterns = ["*.py", *project["tool"]["setuptools"]["package-data"]["wordvec.vectors.explorer"]]
    for file in filter(Path.is_file, Path(page.__file__).parent.iterdir()):
        assert any(fnmatch(file.name, pattern) for pattern in patterns), file
