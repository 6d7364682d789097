"""A query is split as the documents were, and each document is split once."""

import pickle
import sys
from collections import Counter

import numpy as np
import pytest

from wordvec import Doc2Vec, DocumentIndex, KeyedVectors, Phrases, Tfidf, Word2Vec
from wordvec.errors import BadValue
from wordvec.text.corpus.reader import Reader

TOKENS = [
    ["Lisbon", "tram"],
    ["C++", "compiler"],
    ["c", "lisbon"],
    ["New York", 42],
    ["北京大学", "图书馆"],
    ["हिन्दी", "plain"],
]
FOUND = {
    "Lisbon": [0],
    "lisbon": [2],
    "in Lisbon, Portugal": [0],
    "C++": [1],
    "(C++)": [1],
    "TRAM!": [0],
    "New York": [3],
    "42": [3],
    "我去北京大学了": [4],
    "हिन्दी": [5],
    "trams": [],
}
TEXTS = ["The cat sat", "A Dog ran far", "the Cat ran", "dogs sat far away"]
WORDS = ["the", "cat", "Cat", "sat", "a", "dog", "ran", "far", "dogs", "away"]


def ids(hits):
    return [hit[0] for hit in hits]


def vectors_for(keys):
    return KeyedVectors.from_arrays(keys, np.eye(len(keys), dtype=np.float32))


def test_an_index_of_token_lists_finds_tokens_as_they_are_typed(tmp_path):
    index = DocumentIndex(TOKENS)
    index.save(tmp_path / "index.wordvec")
    tfidf = Tfidf().fit(TOKENS)
    for query, expected in FOUND.items():
        for one in index, DocumentIndex.load(tmp_path / "index.wordvec"):
            assert ids(one.search(query)) == expected, query
        assert ids(tfidf.search(query, TOKENS)) == expected, query


@pytest.mark.parametrize("kind", ["mean", "wmd"])
def test_so_does_one_by_word_vectors(kind):
    wv = vectors_for([token for tokens in TOKENS for token in tokens])
    index = DocumentIndex(TOKENS, kind, vectors=wv)
    for query in ("Lisbon", "C++", "New York", "42"):
        assert ids(index.search(query, 1)) == FOUND[query]


def test_token_lists_beside_texts_and_with_phrases():
    index = DocumentIndex(["To Lisbon!", ["Lisbon"], ["Porto"]])
    assert sorted(ids(index.search("Lisbon"))) == [0, 1]
    index.remove(1)
    assert ids(index.search("Lisbon")) == [0]
    documents = [["New", "York", str(n)] for n in range(20)]
    index = DocumentIndex([["Boston"], documents[0]], phrases=Phrases(documents, threshold=0.1))
    assert ids(index.search("New York")) == [1]


@pytest.mark.parametrize("weighting", ["bm25", "sklearn"])
def test_one_character_finds_the_runs_that_hold_it(weighting):
    texts = ["我喜欢猫", "猫在睡觉", "他的狗很大", "猫，狗", "Python的书", "我的他的你的她的书的"]
    model = Tfidf(weighting=weighting)
    index = DocumentIndex(texts, model)
    assert sorted(ids(index.search("猫"))) == [0, 1, 3]
    assert ids(index.search("python的"))[0] == 4
    index.remove(1)
    rest = [text for number, text in enumerate(texts) if number != 1]
    for query in ("猫", "狗 python", "猫 欢猫"):
        expected = [score for _, score in model.fit(rest).search(query, rest)]
        assert [hit.score for hit in index.search(query)] == pytest.approx(expected)


def test_stop_words_are_split_as_the_text_is():
    index = DocumentIndex(["The cat", "I don't", "为什么猫"], stop_words=["The", "don't", "为什么"])
    assert index.search(["the", "Don't", "什么"]) == [[], [], []]
    assert ids(index.search("cat")) == [0]


def every_representation():
    doc2vec = Doc2Vec(vector_size=4, min_count=1, epochs=1, sample=0, workers=1)
    return ["bm25", Tfidf(max_features=5), "sif", "mean", "wmd", doc2vec]


def test_a_function_is_called_once_for_each_document_and_query():
    calls = Counter()

    def split(text):
        calls[text] += 1
        return text.lower().split()

    index = DocumentIndex(TEXTS, every_representation(), vectors=vectors_for(WORDS), tokens=split)
    index.add(["the dog sat"])
    index.search("a cat")
    assert calls == Counter([*TEXTS, "the dog sat", "a cat"])


def test_a_named_rule_reads_once_and_gives_each_representation_its_own_words(monkeypatch):
    wv, chosen, readings, read = vectors_for(WORDS), every_representation(), [], Reader.read
    with monkeypatch.context() as patch:
        patch.setattr(Reader, "read", lambda *given: readings.append(read(*given)))
        index = DocumentIndex(TEXTS, chosen, vectors=wv, tokens="words", fusion="rrf")
    assert len(readings) == 1
    places = Counter()
    for one in chosen:
        needs = {"vectors": wv} if one in ("sif", "mean", "wmd") else {}
        alone = DocumentIndex(TEXTS, one, tokens="words", **needs).search("Cat ran")
        places.update({hit.id: 1 / (60 + rank) for rank, hit in enumerate(alone, 1)})
    assert {hit.id: hit.score for hit in index.search("Cat ran")} == pytest.approx(dict(places))


@pytest.mark.parametrize("topn", [sys.maxsize, 10**30])
@pytest.mark.parametrize("kind", ["bm25", "tfidf", "mean", "wmd", ["bm25", "mean"]])
def test_any_topn_gives_every_match(kind, topn):
    needs = {} if kind in ("bm25", "tfidf") else {"vectors": vectors_for(WORDS)}
    index = DocumentIndex(TEXTS, kind, **needs)
    assert index.similar(0, topn) == index.similar(0, 10) != []
    assert index.search("cat", topn) == index.search("cat", 10) != []


def test_a_removed_document_is_in_no_pickle():
    index = DocumentIndex({"a": "public text", "b": "private salary figures"})
    index.remove("b")
    assert b"salary" not in pickle.dumps(index)


@pytest.mark.parametrize("kind", ["mean", "wmd"])
def test_an_index_follows_edits_and_training_of_its_vectors(kind):
    model = Word2Vec(TEXTS * 9, tokens="words", vector_size=8, sample=0, workers=1)
    index = DocumentIndex(TEXTS, kind, vectors=model.wv)
    index.remove(1)
    edits = lambda: model.train(TEXTS * 9), lambda: model.wv.__setitem__("cat", np.ones(8))
    for edit in edits:
        before = index.search("cat sat")
        edit()
        fresh = DocumentIndex({n: TEXTS[n] for n in index}, kind, vectors=model.wv)
        assert index.search("cat sat") == fresh.search("cat sat") != before
    snapshot = index._snapshot
    index.search("cat"), model.wv.most_similar("cat"), model.wv.vectors
    assert index._current() is snapshot


def test_a_dict_of_columns_or_one_record_is_a_table():
    columns = {"text": ["open the old file", "sort the long list"], "stars": [1, 2]}
    assert ids(DocumentIndex(columns).search("list")) == [1]
    assert list(DocumentIndex({"id": "a", "text": "b c"}, column="text", id_column="id")) == ["a"]
    assert list(DocumentIndex({"a": ["New York", "x"], "b": ["y", "z"]})) == ["a", "b"]


def test_an_option_that_nothing_would_use_is_refused():
    with pytest.raises(BadValue, match="stop_words would not be used by Doc2Vec"):
        DocumentIndex(TEXTS, Doc2Vec(), stop_words=["a"])
