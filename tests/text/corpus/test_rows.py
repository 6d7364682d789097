"""Every row keeps its place and its id, whichever way it reaches a model."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from wordvec import (
    Corpus,
    Doc2Vec,
    DocumentIndex,
    GloVe,
    Phrases,
    TextClassifier,
    Tfidf,
    Word2Vec,
    WordvecWarning,
)
from wordvec.cli.main import main

TEXTS = ["", "warm tea", "", "", "cold soup", "warm soup", ""]
SMALL = {"vector_size": 4, "min_count": 1, "workers": 1, "epochs": 2}


@pytest.fixture(params=["list", "lines", "table", "saved"])
def corpus(request, write, tmp_path):
    if request.param == "list":
        return Corpus([text or None for text in TEXTS])
    if request.param == "lines":
        return Corpus(write("".join(f"{text}\n" for text in TEXTS)))
    rows = "".join(f"{number},{text}\n" for number, text in enumerate(TEXTS))
    read = Corpus(write(f"id,text\n{rows}", "t.csv"))
    read.save(tmp_path / "c.wordvec")
    return read if request.param == "table" else tmp_path / "c.wordvec"


def test_empty_rows_stay_in_their_places(corpus):
    lines = [text.split() for text in TEXTS]
    assert list(Corpus(corpus)) == list(Phrases(corpus)[corpus]) == lines
    assert (Tfidf().fit_transform(corpus) != Tfidf().fit_transform(TEXTS)).nnz == 0
    assert [hit.id for hit in DocumentIndex(corpus).search("cold")] == [4]
    assert np.array_equal(Doc2Vec(corpus, **SMALL).dv.vectors, Doc2Vec(TEXTS, **SMALL).dv.vectors)
    classifier = TextClassifier(workers=1, epochs=50).fit(corpus, list("xaxxbbx"))
    assert classifier.predict(corpus).tolist() == classifier.predict(TEXTS).tolist()


@pytest.mark.parametrize("model", [partial(Word2Vec, sample=0), GloVe])
def test_training_passes_over_them(corpus, model):
    clean = list(filter(None, TEXTS))
    assert np.array_equal(model(corpus, **SMALL).wv.vectors, model(clean, **SMALL).wv.vectors)


def test_a_row_whose_words_were_all_forgotten_stays_too():
    with pytest.warns(WordvecWarning, match="max_vocab_size"):
        assert list(Corpus(["a a", "b", "a"], max_vocab_size=1)) == [["a", "a"], [], ["a"]]


@pytest.mark.parametrize("index", [[2, 0, 1], [7, 30, 9], ["x", "y", "z"]])
@pytest.mark.parametrize("as_frame", [False, True])
def test_pandas_own_index_gives_the_ids(index, as_frame):
    texts = pd.Series(["cocoa prices", "oil output", "wheat crop"], index, name="text")
    source = texts.to_frame() if as_frame else texts
    assert DocumentIndex(source).search("cocoa")[0].id == index[0]
    assert DocumentIndex(source, ids=["a", "b", "c"]).search("oil")[0].id == "b"
    tagged, plain = Doc2Vec(source, **SMALL), Doc2Vec(list(texts), **SMALL)
    assert np.array_equal([tagged.dv[tag] for tag in index], plain.dv.vectors)


@pytest.mark.parametrize("as_frame", [False, True])
def test_an_index_with_repeats_leaves_the_rows_numbered(as_frame):
    texts = pd.Series(["cocoa prices", "oil output", "wheat crop"], [0, 1, 0], name="text")
    source = texts.to_frame() if as_frame else texts
    index = DocumentIndex(source)
    assert index.search("wheat")[0].id == 2
    assert index.add(source) == [3, 4, 5]
    tagged, plain = Doc2Vec(source, **SMALL), Doc2Vec(list(texts), **SMALL)
    assert np.array_equal(tagged.dv[[0, 1, 2]], plain.dv.vectors)


def test_an_index_tells_a_record_and_columns_from_texts_by_id():
    index = DocumentIndex({"id": ["a"], "text": ["warm tea"]}, column="text", id_column="id")
    assert index.add({"id": "b", "text": "fish pie"}) == ["b"]
    assert len(DocumentIndex({"text": ["a b", "c d", "e f"], "label": ["x", "y", "x"]})) == 3
    assert DocumentIndex({"x": "warm tea", "y": "fish pie"}).search("pie")[0].id == "y"


def test_commands_read_a_table_s_text_or_with_lines_all_of_it(write):
    path = write("id,text\n1,tea time\n", "t.csv")
    found, whole = (CliRunner().invoke(main, ["tfidf", str(path), *o]) for o in ([], ["--lines"]))
    assert (found.exit_code, len(found.stdout.splitlines())) == (0, 1)
    assert (whole.exit_code, len(whole.stdout.splitlines())) == (0, 2)


@pytest.mark.parametrize("index", [["a", "b"], [7, 3]])
def test_a_corpus_keeps_the_index_of_its_series(index, tmp_path):
    corpus = Corpus(pd.Series(["good food here", "bad wine there"], index=index))
    corpus.save(path := tmp_path / "corpus.wordvec")
    for source in (corpus, Corpus.load(path), path):
        assert DocumentIndex(source).search("wine")[0].id == index[1]
        assert Doc2Vec(source, min_count=1, sample=0, vector_size=4).dv.index_to_key == index


def test_a_table_on_standard_input_is_read_by_the_classifiers_own_columns(tmp_path):
    table = "title,body,stars\n" + "a title,good food,5\nthe same,bad wine,1\n" * 20
    model, run = str(tmp_path / "model.wordvec"), partial(CliRunner().invoke, main, input=table)
    run(["classify", "train", "-", "--column", "body", "--label-column", "stars", "-o", model])
    assert "accuracy 1.000 on 40 texts" in run(["classify", "test", model, "-"]).stdout
    lines = run(["classify", "predict", model, "-"]).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["5", "1"] * 20
