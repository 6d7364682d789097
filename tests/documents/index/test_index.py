import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from shutil import copytree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordvec import (
    Doc2Vec,
    DocumentVectors,
    KeyedVectors,
    Phrases,
    Tfidf,
    WordvecError,
    WordvecWarning,
)
from wordvec.contextual import Encoder
from wordvec.documents.index import duplicates
from wordvec.documents.index import index as index_module
from wordvec.documents.index import vectors as index_vectors
from wordvec.documents.index.index import DocumentIndex
from wordvec.io import container
from wordvec.vectors.search.cells import Cells

RANDOM = np.random.default_rng(0)
WORDS = [f"w{number}" for number in range(40)]
WV = KeyedVectors.from_arrays(WORDS, RANDOM.normal(size=(40, 8)).astype(np.float32))
ZIPF = (shares := 1 / np.arange(1, 41)) / shares.sum()
TEXTS = [" ".join(RANDOM.choice(WORDS, RANDOM.integers(2, 12), p=ZIPF)) for _ in range(60)]
TEXTS += ["", TEXTS[5]]
QUERIES = ["w3 w7 w7", "w0 w1 w20", "W9, w2!", "w4", "w5 w30 w0"]
NAMES = ["bm25", "tfidf", "mean", "sif", "wmd", ["bm25", "mean"]]


def build(documents, name, **options):
    vectors = None if name in ("bm25", "tfidf") else WV
    return DocumentIndex(documents, name, vectors=vectors, **options)


def scores(hits):
    return {hit[0]: pytest.approx(hit[1], abs=1e-5) for hit in hits}


def assert_same(hits, expected):
    assert {hit[0]: hit[1] for hit in hits} == scores(expected)
    assert [hit[1] for hit in hits] == pytest.approx([hit[1] for hit in expected], abs=1e-5)


@pytest.mark.parametrize(
    "model",
    [
        Tfidf(weighting="bm25"),
        Tfidf(weighting="bm25", k1=2, b=0.3, stop_words=["w0"], ngram_range=(1, 2)),
        Tfidf(sublinear_tf=True, min_df=3, max_df=0.5),
        Tfidf(weighting="textbook", max_features=12),
        Tfidf(binary=True, vocabulary=["w7", "w3", "w1", "w4"]),
    ],
    ids=repr,
)
def test_keyword_scores_are_tfidfs(model):
    index, matrix = DocumentIndex(TEXTS, model), model.fit_transform(TEXTS)
    for query, hits in zip(QUERIES * 4, index.search(QUERIES * 4, 100), strict=True):
        assert_same(hits, model.search(query, matrix, 100))
        assert index.search(query, 3) == hits[:3]


@pytest.mark.parametrize("weighting", ["bm25", "sklearn", "textbook"])
def test_skipping_common_terms_changes_no_result(weighting):
    random, shares = np.random.default_rng(1), 1 / np.arange(1, 301)
    ids = random.choice(300, (9000, 8), p=shares / shares.sum())
    texts = [row[: 1 + number % 8] for number, row in enumerate(ids.tolist())]
    model = Tfidf(weighting=weighting)
    index, matrix = DocumentIndex(texts, model), model.fit_transform(texts)
    for query, hits in zip(texts[:40], index.search(texts[:40], 10), strict=True):
        expected = [score for _, score in model.search(query, matrix, 10)]
        assert [hit.score for hit in hits] == pytest.approx(expected)
    assert [hits[:3] for hits in index.search(texts[:20], 1000)] == index.search(texts[:20], 3)


@pytest.mark.parametrize("weighting", ["mean", "sif"])
def test_vector_scores_are_cosines(weighting):
    model = DocumentVectors(WV, weighting=weighting, norm="l2").fit(TEXTS)
    cosines, index = model.transform(QUERIES) @ model.transform(TEXTS).T, build(TEXTS, weighting)
    for query, hits, row in zip(QUERIES, index.search(QUERIES, 100), cosines, strict=True):
        expected = [(at, row[at]) for at in np.argsort(-row) if TEXTS[at]]
        assert_same(hits, expected)
        assert_same(index.search(query, 100), expected)
    with pytest.warns(WordvecWarning, match="no word"):
        assert index.search("unknown") == []


def test_wmd_scores():
    query = QUERIES[0].split()
    expected = sorted((1 / (1 + WV.wmdistance(query, t.split())) for t in TEXTS), reverse=True)
    hits = build(TEXTS, "wmd").search(QUERIES[0], 5)
    assert [hit.score for hit in hits] == pytest.approx(expected[:5])
    assert [hit.text for hit in hits] == [TEXTS[hit.id] for hit in hits]


def test_reciprocal_rank_fusion():
    expected = dict.fromkeys(range(len(TEXTS)), 0)
    for name in ("bm25", "mean"):
        for rank, hit in enumerate(build(TEXTS, name).search(QUERIES[0], 100), 1):
            expected[hit.id] += 1 / (60 + rank)
    best = sorted(expected.items(), key=lambda pair: -pair[1])[:5]
    assert_same(DocumentIndex(TEXTS, ["bm25", WV], fusion="rrf").search(QUERIES[0], 5), best)


@pytest.mark.parametrize("name", NAMES, ids=str)
def test_similar_saving_and_copies(name, tmp_path):
    index = build(TEXTS, name)
    assert index.similar(5, 3)[0].id == 61
    assert 5 not in [hit.id for hit in index.similar(5, 100)]
    assert index.similar(60) == []
    index.add(["w3 w7 secret", "w3 w7"])
    index.remove(62)
    index.save(tmp_path / "index.wordvec")
    assert b"secret" not in (tmp_path / "index.wordvec").read_bytes()
    loaded = DocumentIndex.load(tmp_path / "index.wordvec")
    for other in (loaded, pickle.loads(pickle.dumps(loaded)), copy.copy(index)):
        assert list(other) == list(index)
        assert_same(other.search(QUERIES[0], 100), index.search(QUERIES[0], 100))
        assert other.add(["w1 w2"]) == [64]
    assert 64 not in index
    loaded.save(tmp_path / "index.wordvec")  # over the file that it maps
    assert loaded[64] == DocumentIndex.load(tmp_path / "index.wordvec")[64] == "w1 w2"


@pytest.mark.parametrize("name", ["bm25", "tfidf", "mean", "wmd"])
@settings(max_examples=8)
@given(st.lists(st.tuples(st.integers(1, 6), st.integers(0, 4)), min_size=1, max_size=5))
def test_changes_equal_a_fresh_index(name, steps):
    index, held, taken = build(TEXTS[:30], name), dict(enumerate(TEXTS[:30])), 30
    for added, removed in steps:
        more, taken = TEXTS[taken : taken + added], taken + added
        held |= zip(index.add(more), more, strict=True)
        index.remove(gone := list(held)[added::7][:removed])
        held = {key: text for key, text in held.items() if key not in gone}
    assert list(index) == list(held)
    assert_same(index.search(QUERIES[1], 100), build(held, name).search(QUERIES[1], 100))


@pytest.mark.parametrize("name", ["bm25", "tfidf", "mean", "wmd"])
def test_duplicates_are_every_pair_above_the_threshold(name, monkeypatch):
    monkeypatch.setattr(index_vectors, "TILE", 16)
    monkeypatch.setattr(duplicates, "STEP", 200)
    texts, pairs = TEXTS[:6] + TEXTS[-25:], list(combinations(range(31), 2))
    if name == "wmd":
        table = {
            (a, b): 1 / (1 + WV.wmdistance(texts[a].split(), texts[b].split())) for a, b in pairs
        }
    elif name == "mean":
        rows = DocumentVectors(WV, norm="l2").transform(texts)
        table = rows @ rows.T
    else:
        rows = Tfidf().fit_transform(texts).toarray()
        table = rows @ rows.T
    index = build(texts, name)
    found = [((a, b), score) for a, b, score in index.duplicates(0.57)]
    expected = [(pair, table[pair]) for pair in pairs if table[pair] >= 0.57]
    assert len(found) > 3
    assert_same(found, sorted(expected, key=lambda pair: -pair[1]))
    assert (5, 30, pytest.approx(1)) in index.duplicates(1)
    monkeypatch.setattr(index_module, "MAX_PAIRS", 3)
    with pytest.raises(WordvecError, match="raise the threshold"):
        index.duplicates(0.57)


@pytest.mark.parametrize("name", NAMES, ids=str)
def test_an_empty_index(name, tmp_path):
    build([], name).save(tmp_path / "index.wordvec")
    index = DocumentIndex.load(tmp_path / "index.wordvec")
    assert (index.search("w1"), index.search(["w1"]), index.duplicates()) == ([], [[]], [])
    index.remove(index.add(TEXTS[:9]))
    assert (len(index), index.search("w1")) == (0, [])


@pytest.mark.parametrize("name", ["bm25", "tfidf", "mean", "wmd"])
def test_documents_without_words(name):
    index = build(["", "..."], name)
    assert (index.search("w1"), index.search(""), index.duplicates()) == ([], [], [])
    index.add(["w1"])
    assert [hit.id for hit in index.search("w1")] == [2]


def test_sources_and_ids(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a.txt").write_text("red\nfox")
    (tmp_path / "rows.csv").write_bytes(b'id,text\nx,"red, caf\xe9"\n,\ny,\n,\n')
    assert DocumentIndex(tmp_path / "notes").search("fox")[0].id == "a.txt"
    assert DocumentIndex(tmp_path / "notes" / "a.txt").search("fox")[0][::2] == (1, "fox")
    table = DocumentIndex(tmp_path / "rows.csv", column="text", id_column="id", errors="replace")
    table.save(tmp_path / "index.wordvec")
    table = DocumentIndex.load(tmp_path / "index.wordvec")
    table.add(pd.DataFrame({"text": ["blue", None], "id": [7, 8]}))
    table.add({"z": "green"})
    expected = {"x": "red, caf\ufffd", "y": "", 7: "blue", 8: "", "z": "green"}
    assert {key: table[key] for key in table} == expected
    items = DocumentIndex([[1, 2], [2, "x y"]], ids=np.array([10, 20]))
    assert [hit[::2] for hit in items.search([["x y"]])[0]] == [(20, [2, "x y"])]


@pytest.mark.parametrize("name", ["bm25", "mean", "wmd"])
def test_phrases_are_saved_with_the_index(name, tmp_path):
    phrases = Phrases([["new", "york"]] * 9 + [["a"], ["b"]], min_count=1, threshold=0.1)
    wv = KeyedVectors.from_arrays(["new", "york", "new_york"], np.eye(3))
    options = {"vectors": None if name == "bm25" else wv, "phrases": phrases}
    DocumentIndex(["York, new", "New York"], name, **options).save(tmp_path / "index.wordvec")
    best, *others = DocumentIndex.load(tmp_path / "index.wordvec").search("new york")
    assert best.id == 1
    assert all(hit.score < best.score / 2 for hit in others)


def test_a_refused_change_changes_nothing():
    index = DocumentIndex({"a": "red fox"})
    for change, message in [
        (lambda: index.add(["x", "y"], ["b", "a"]), "already has.*'a'"),
        (lambda: index.add(["x", "y"], ["b", "b"]), "2 documents have the id 'b'"),
        (lambda: index.add(["x"], ["b", "c"]), "2 ids for 1"),
        (lambda: index.add(["x"], [1.5]), "string or an integer"),
        (lambda: index.add("some text"), "in a list"),
        (lambda: index.remove(["a", "b"]), "no document has the id 'b'"),
        (lambda: index.similar(0), "such as 'a'"),
        (lambda: index.search(7), "give a string"),
        (lambda: index.search("x", 0), "topn"),
        (lambda: index.duplicates(90), "at most 1"),
    ]:
        with pytest.raises(WordvecError, match=message):
            change()
    assert list(index) == ["a"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"representation": "bm26"}, "one of 'bm25'"),
        ({"representation": "wmd"}, "give vectors="),
        ({"vectors": WV}, "would not be used"),
        ({"representation": "mean", "vectors": "file.bin"}, "KeyedVectors.load"),
        ({"representation": 3}, "cannot be of type int"),
        ({"indexer": True}, "a vector for each document"),
        ({"representation": WV, "indexer": {"links": 3}}, "connectivity"),
        ({"representation": WV, "indexer": WV}, "builds its own"),
        ({"id_column": "id"}, "no table"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(WordvecError, match=message):
        DocumentIndex(["w1"], **options)


def test_searches_beside_changes():
    index = DocumentIndex(TEXTS)

    def work(number):
        [key] = index.add([f"own{number}"])
        return [hit.id for hit in index.search(f"own{number}")] == [key]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(40)))
    assert len(index) == len(TEXTS) + 40


def test_version_1_file(stored):
    """It has every representation that needs no download."""
    index = DocumentIndex.load(stored / "document-index-v1.wordvec")
    assert repr(index) == "<DocumentIndex of 3 documents, by bm25 and tfidf and sif and wmd>"
    assert index.search("dog", 1) == [(7, pytest.approx(4 / 61), "a dog ran")]
    assert index.add(["cat"]) == [8]


@pytest.mark.parametrize("name", ["0.block.rows", "0.block.offsets", "3.block.rows"])
@pytest.mark.parametrize("change", [lambda array: array + 9, lambda array: array[1:]])
def test_damaged_files(tmp_path, stored, name, change):
    good = container.load(stored / "document-index-v1.wordvec")
    arrays = {**good.arrays, name: change(good.arrays[name])}
    container.save(tmp_path / "bad.wordvec", good.kind, good.info, arrays)
    with pytest.raises(WordvecError, match="damaged"):
        DocumentIndex.load(tmp_path / "bad.wordvec").search("dog")


def test_approximate_search(monkeypatch, tmp_path):
    monkeypatch.setattr(index_vectors, "LEAST_TO_INDEX", 30)
    monkeypatch.setattr("wordvec.vectors.queries.index._ROWS_AN_ANSWER", 2)
    asked, search = [], Cells.scan
    monkeypatch.setattr(Cells, "scan", lambda *given: asked.append(1) or search(*given))
    exact, index = build(TEXTS, "mean"), build(TEXTS, "mean", indexer={"expansion_search": 1})
    for one in (exact, index):
        one.add(["w3 w7 w7 w1"])
    index.save(tmp_path / "index.wordvec")
    assert "0.block.graph.centres" in container.load(tmp_path / "index.wordvec").arrays
    loaded = DocumentIndex.load(tmp_path / "index.wordvec")
    for removed in ([], [hit.id for hit in exact.search(QUERIES[0], 25)]):
        for one in (exact, index, loaded):
            one.remove(removed)
        for one in (index, loaded, pickle.loads(pickle.dumps(loaded))):
            asked.clear()
            for hits, query in zip(one.search(QUERIES, 3), QUERIES, strict=True):
                assert_same(hits, exact.search(query, 3))
            assert asked
    assert loaded.similar(60) == []


def test_removing_and_saving_never_build_the_approximate_index_again(monkeypatch, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "index.wordvec"
    wv = KeyedVectors.from_arrays(range(5000), rng.normal(size=(5000, 8)))
    index = DocumentIndex([[n] for n in range(5000)], "mean", vectors=wv, indexer=True, workers=1)
    monkeypatch.setattr("wordvec.vectors.search.cells.Cells.around", None)
    for removed in (0, 700, 4999):
        index.remove(removed)
        index.save(path)
        index = DocumentIndex.load(path)
        asked = [1, 699, 701, 4998]
        assert [hits[0].id for hits in index.search([[n] for n in asked], 1)] == asked
        assert index.search([[removed]], 1)[0][0].id != removed


def test_an_encoder(stored, tmp_path):
    encoder = Encoder(copytree(stored / "onnx-bert-v1", tmp_path / "model"))
    texts = ["the cat sat", "", "a dog"]
    rows, index = encoder.encode(texts, normalize=True), DocumentIndex(texts, encoder)
    assert_same(index.search(texts[0]), [(0, 1), (2, rows[0] @ rows[2])])
    index.save(tmp_path / "index.wordvec")
    for other in (DocumentIndex.load(tmp_path / "index.wordvec"), copy.deepcopy(index)):
        assert_same(other.search("a dog"), index.search("a dog"))
    moved = Encoder((tmp_path / "model").rename(tmp_path / "moved"))
    assert DocumentIndex.load(tmp_path / "index.wordvec", encoder=moved).search("a dog")[0].id == 2
    with pytest.raises(WordvecError, match="encoder="):
        DocumentIndex.load(tmp_path / "index.wordvec").search("a dog")
    moved.encode = lambda text: -encoder.encode(text)
    with pytest.raises(WordvecError, match="other vectors"):
        DocumentIndex.load(tmp_path / "index.wordvec", encoder=moved)


@pytest.mark.parametrize("is_trained", [False, True])
def test_doc2vec_ranks_by_inferred_vectors(tmp_path, is_trained):
    texts, options = TEXTS[:60], {"vector_size": 8, "min_count": 1, "sample": 0, "workers": 1}
    trained = Doc2Vec(texts, **options, tokens="words")
    given = trained if is_trained else Doc2Vec(**options)
    index = DocumentIndex(texts, given, tokens="words")
    assert bool(given.history) == is_trained
    index.save(tmp_path / "index.wordvec")
    query = trained.infer_vector(["w9", "w2"])
    cosines = KeyedVectors.cosine_similarities(query, trained.infer_vectors(texts))
    expected = sorted(enumerate(cosines), key=lambda hit: -hit[1])[:5]
    for one in (index, DocumentIndex.load(tmp_path / "index.wordvec"), copy.deepcopy(index)):
        assert_same(one.search("W9, w2!", 5), expected)
        assert one.add(["w9 w2"]) == [60]
        assert one.search("W9, w2!", 1)[0].id == 60
