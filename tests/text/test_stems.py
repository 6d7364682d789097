import pickle
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from wordvec import (
    BagOfWords,
    DocumentVectors,
    OneHot,
    TextClassifier,
    Tfidf,
    Word2Vec,
    WordvecError,
)
from wordvec.cli.main import main

TEXTS = ["The printers were printing", "Willing to connect", "", "A connection will print"]
STEMS = ["printer were print", "will to connect", "", "a connect print"]
OPTIONS = {"stemmer": "english", "stop_words": ["the", "will"]}


def copies(model, folder):
    model.save(folder / "m")
    return model, type(model).load(folder / "m"), pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("kind", [OneHot, BagOfWords, Tfidf])
def test_terms_are_the_stems_of_what_the_stop_words_leave(kind, tmp_path):
    plain = kind(ngram_range=(1, 2)).fit(STEMS)
    for model in copies(kind(ngram_range=(1, 2), **OPTIONS).fit(TEXTS), tmp_path):
        assert model.stemmer == "english" and model.vocabulary_ == plain.vocabulary_
        assert (model.transform(TEXTS) != plain.transform(STEMS)).nnz == 0


def test_queries_are_stemmed():
    model = Tfidf(**OPTIONS).fit(TEXTS)
    assert sorted(row for row, _ in model.search("Connected", TEXTS)) == [1, 3]
    tokens = [["Wi-Fi-routers", 7], ["wi", "fi", "cables", "\udcffs"]]
    model = Tfidf(stemmer="english").fit(tokens)
    assert [row for row, _ in model.search("Wi-Fi-router", tokens)] == [0]
    assert {7, "cabl"} < model.vocabulary_.keys()


def test_document_vectors_train_on_stems_and_look_them_up(tmp_path):
    trainer = Word2Vec(vector_size=4, min_count=1, sample=0, workers=1)
    plain = DocumentVectors(trainer).fit(STEMS).transform(STEMS)
    for model in copies(DocumentVectors(trainer, **OPTIONS).fit(TEXTS), tmp_path):
        np.testing.assert_array_equal(model.transform(TEXTS), plain)


def test_a_vocabulary_is_of_stems():
    counts = BagOfWords(stemmer="english", vocabulary=["print"]).fit_transform(TEXTS)
    assert counts.toarray().ravel().tolist() == [1, 0, 0, 1]
    with pytest.raises(WordvecError, match=r"'printing' as \['print'\]"):
        BagOfWords(stemmer="english", vocabulary=["printing"]).fit(TEXTS)


@pytest.mark.parametrize("marked", [False, True])
def test_a_classifier_stems_its_texts_but_not_their_labels(marked, tmp_path):
    texts, y = ["printers jammed", "connection dropped"], ["printing", "connecting"]
    given = [[f"__label__{b} {a}" for a, b in zip(texts, y, strict=True)]] if marked else [texts, y]
    fitted = TextClassifier(stemmer="english", tokens="whitespace", workers=1).fit(*given)
    for model in copies(fitted, tmp_path):
        assert model.predict(["printer jams", "connects"]).tolist() == y
    with pytest.raises(WordvecError, match="cannot keep stemmer"):
        fitted.save(tmp_path / "m.bin")


def test_the_commands_take_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.txt").write_text("__label__a printers jammed\n__label__b connection dropped\n")

    def run(line, **more):
        return CliRunner().invoke(main, line.split(), **more).stdout

    assert run("tfidf t.txt --stemmer english -q connects").startswith("2\t")
    run("classify train t.txt --stemmer english -o m.wordvec")
    assert run("classify predict m.wordvec -", input="jams\ndrops\n").split()[::2] == ["a", "b"]


def test_a_bad_stemmer_and_a_missing_extra_are_named(monkeypatch):
    with pytest.raises(WordvecError, match=r"stemmer must be one of .*'english'.* not 'klingon'"):
        Tfidf(stemmer="klingon").fit(TEXTS)
    with pytest.raises(WordvecError, match="stemmer or vocabulary changed"):
        Tfidf().partial_fit(TEXTS).set_params(stemmer="english").partial_fit(TEXTS)
    monkeypatch.setitem(sys.modules, "Stemmer", None)
    with pytest.raises(ImportError, match="'stem' extra"):
        Tfidf(stemmer="english").fit(TEXTS)
