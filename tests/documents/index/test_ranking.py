"""Fusion, reranking, passages, prefixes and the user's own vectors."""

import pickle
from shutil import copytree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordvec import DocumentIndex, KeyedVectors, WordvecError
from wordvec.contextual import Encoder, StaticEncoder
from wordvec.documents.index import passages

RANDOM = np.random.default_rng(0)
WORDS = [f"w{number}" for number in range(300)]
WV = KeyedVectors.from_arrays(["pump", *WORDS], RANDOM.normal(size=(301, 20)))
TEXTS = [" ".join(["pump"] * (n < 150) + [*RANDOM.choice(WORDS, 4)]) for n in range(400)]
FILLER = "The sky was grey all day. " * 60
LONG = f"{FILLER}Reset the pump with the red key. {FILLER}"


def ids(hits):
    return [hit.id for hit in hits]


def scores(hits):
    return {hit.id: hit.score for hit in hits}


def reloaded(index, tmp_path):
    index.save(tmp_path / "index.wordvec")
    return DocumentIndex.load(tmp_path / "index.wordvec")


def test_the_only_document_with_a_rare_word_stays_first():
    index = DocumentIndex([*TEXTS, "zx81 w1 w2 w3 w4"], ["bm25", "sif"], vectors=WV)
    assert index.search("zx81 pump")[0].id == 400


def test_a_weighted_sum_of_scaled_scores(tmp_path):
    index = DocumentIndex(TEXTS, ["bm25", WV], weights=[3, 1])
    keywords = scores(DocumentIndex(TEXTS).search("w1 w2", 100))
    cosines = scores(DocumentIndex(TEXTS, WV).search("w1 w2", 100))
    assert len(keywords) < len(cosines) == 100
    low, high = min(cosines.values()), max(cosines.values())
    expected = {
        id: 0.75 * keywords.get(id, 0) / max(keywords.values())
        + 0.25 * (cosines.get(id, low) - low) / (high - low)
        for id in keywords | cosines
    }
    best = dict(sorted(expected.items(), key=lambda pair: -pair[1])[:10])
    for one in index, reloaded(index, tmp_path):
        assert scores(one.search("w1 w2")) == pytest.approx(best)
    assert scores(index.search("w1 w2", 100, weights=[0, 2])) == cosines
    assert index.search("w1 w2", 1, fusion="rrf")[0].score <= 4 / 61


def test_reranking_by_a_function():
    index, seen = DocumentIndex(TEXTS, metadata=[{"n": n} for n in range(400)]), []

    def by_length(query, texts):
        seen.append((query, len(texts)))
        return [len(text) for text in texts]

    first = index.search("pump w1", 20, where={"n": range(99)})
    found = index.search("pump w1", 3, where={"n": range(99)}, rerank=by_length, candidates=20)
    assert ids(found) == ids(sorted(first, key=lambda hit: -len(hit.text))[:3])
    assert (found[0].score, found[0].metadata) == (len(found[0].text), {"n": found[0].id})
    assert list(map(len, index.search(["pump", "nothing"], rerank=by_length))) == [10, 0]
    assert seen == [("pump w1", 20), ("pump", 100)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1]}, "for 2 representations"),
        ({"weights": [0, 0]}, "above 0"),
        ({"weights": [1, -1]}, "at least 0"),
        ({"weights": 0.5}, "list of numbers"),
        ({"fusion": "max"}, "'sum', 'rrf'"),
        ({"rerank": 3}, "CrossEncoder"),
        ({"rerank": lambda query, texts: [1]}, "a number for each"),
        ({"rerank": lambda query, texts: texts}, "a number for each"),
    ],
)
def test_bad_options_of_a_search(options, message):
    with pytest.raises(WordvecError, match=message):
        DocumentIndex(TEXTS, ["bm25", "tfidf"]).search("pump", **options)


@pytest.mark.parametrize(
    "options",
    [{"weights": [1]}, {"query_prefix": "q: "}, {"representation": WV, "stemmer": "english"}],
)
def test_options_that_nothing_would_use(options):
    with pytest.raises(WordvecError, match="would not be used"):
        DocumentIndex(TEXTS, **options)


def test_own_embeddings(tmp_path):
    rows = RANDOM.normal(size=(400, 6))
    kept, units = rows.copy(), rows / np.linalg.norm(rows, axis=1, keepdims=True)
    expected = {int(n): units[n] @ units[7] for n in np.argsort(-units @ units[7])[:5]}
    both = DocumentIndex(TEXTS[:300], embeddings=rows[:300])
    both.add(TEXTS[300:], embeddings=rows[300:].tolist())
    for index in both, reloaded(both, tmp_path), DocumentIndex(embeddings=rows):
        assert scores(index.search(embedding=rows[7], topn=5)) == pytest.approx(expected)
        assert ids(index.search(rows[:2], 1)[1]) == [1]
    assert (rows == kept).all()
    assert both.search("w1 pump") == DocumentIndex(TEXTS).search("w1 pump")
    assert both.search(TEXTS[7], 1, embedding=rows[7]) == [(7, pytest.approx(1), TEXTS[7])]
    with pytest.raises(WordvecError, match="embedding="):
        DocumentIndex(TEXTS, "embeddings", embeddings=rows).search("pump")


def test_own_embeddings_outlast_an_edit_of_the_word_vectors():
    wv = KeyedVectors.from_arrays(["a", "b"], np.eye(2))
    index = DocumentIndex(["a", "b"], "mean", vectors=wv, embeddings=np.eye(2, 3))
    wv["b"] = np.array([-1, 0])
    assert scores(index.search("a")) == {0: 1, 1: -1}
    assert scores(index.search(embedding=[0, 1, 0])) == {1: 1, 0: 0}


@settings(max_examples=30, derandomize=True)
@given(st.lists(st.sampled_from(["", "", "", ".", "\n\n"]), max_size=40), st.integers(1, 12))
def test_passages_hold_every_word_in_order(endings, size):
    words = [f"w{n}{ending}" for n, ending in enumerate(endings)]
    parts = [part.split() for part in passages.split(" ".join(words), size)]
    assert [*dict.fromkeys(word for part in parts for word in part)] == " ".join(words).split()
    assert max(map(len, parts)) <= size


def test_passages_end_with_sentences_in_any_script():
    assert passages.split("A b c. D e f g. H i j.", 5) == ["A b c.", "D e f g.", "H i j."]
    assert passages.split("我喜欢猫。他的狗很大。", 6) == ["我喜欢猫。", "他的狗很大。"]
    assert passages.split([1, 2, 3, 4, 5, 6, 7], 4) == [[1, 2, 3, 4], [4, 5, 6, 7]]


@pytest.mark.parametrize("size", [None, 20])
@pytest.mark.parametrize("name", ["bm25", "mean", "wmd", ["tfidf", "mean"]], ids=str)
def test_a_hit_shows_the_passage_that_matched(name, size, tmp_path):
    words = sorted({*LONG.lower().replace(".", "").split(), "blue"})
    wv = None if name == "bm25" else KeyedVectors.from_arrays(words, np.eye(len(words)))
    index = DocumentIndex({"gone": LONG, "short": "Blue."}, name, vectors=wv, passages=size)
    index.add({"long": LONG, "copy": LONG, "filler": FILLER})
    index.remove("gone")
    for one in index, reloaded(index, tmp_path):
        hit = pickle.loads(pickle.dumps(one.search("red key")))[0]
        assert hit[::2] == ("long", LONG)
        assert "Reset the pump with the red key." in hit.passage
        assert len(hit.passage.split()) <= (size or passages.WORDS)
        assert one.search("blue", 1)[0].passage == "Blue."
        assert one.similar("long", 1)[0].id == "copy"
        assert ("long", "copy", pytest.approx(1)) in one.duplicates(0.99)


def test_a_document_scores_as_its_best_passage_and_crowds_no_other_out():
    texts = ["pump. " * 500, *TEXTS[:20]]
    index = DocumentIndex(texts, WV, passages=2, metadata=[{"n": n % 2} for n in range(21)])
    apart = {(n, at): p for n, t in enumerate(texts) for at, p in enumerate(passages.split(t, 2))}
    best = {}
    for hit in DocumentIndex(list(apart.values()), WV).search("pump", 1000):
        best.setdefault(list(apart)[hit.id][0], hit)
    found = index.search("pump", 5)
    assert [(hit.id, hit.passage) for hit in found] == [(n, best[n].text) for n in best][:5]
    assert [hit.score for hit in found] == pytest.approx([hit.score for hit in best.values()][:5])
    assert ids(index.search("pump", 5, where={"n": 0})) == [n for n in best if n % 2 == 0][:5]


def test_prefixes(stored, tmp_path):
    plain = Encoder(stored / "onnx-bert-v1")
    e5 = Encoder(copytree(stored / "onnx-bert-v1", tmp_path / "e5-small-v2"))
    for encoder, options, query, text in [
        (plain, {"query_prefix": "the ", "document_prefix": "a "}, "the cat", "a dog"),
        (e5, {}, "query: cat", "passage: dog"),
        (e5, {"query_prefix": "", "document_prefix": ""}, "cat", "dog"),
    ]:
        first, second = plain.encode([query, text], normalize=True)
        index = reloaded(DocumentIndex([], encoder, **options), tmp_path)
        index.add(["dog"])
        assert index.search("cat") == [(0, pytest.approx(first @ second, abs=1e-6), "dog")]


def test_an_encoder_reads_passages_and_takes_vectors_that_it_made_before(stored):
    encoder, needle = Encoder(stored / "onnx-bert-v1"), "a dog " * 50
    text = f"{'the cat sat ' * 50}\n\n{needle}"
    [hit] = DocumentIndex([text], encoder).search(needle)
    assert (hit.score, hit.passage) == (pytest.approx(1), needle.strip())
    assert DocumentIndex([text], encoder, passages=False).search(needle)[0].score < hit.score
    index = DocumentIndex(["x"], encoder, embeddings=encoder.encode(["a dog"]))
    assert index.search("a dog")[0].score == pytest.approx(1)
    with pytest.raises(WordvecError, match="3 numbers"):
        DocumentIndex(["x"], encoder, embeddings=[[1, 2, 3]])


def test_a_static_encoder_is_held_in_the_file(stored, tmp_path):
    encoder = StaticEncoder.distill(Encoder(stored / "onnx-bert-v1"))
    rows = encoder.encode(["the cat sat", "a dog"], normalize=True)
    index = DocumentIndex(["the cat sat", "a dog"], encoder)
    for one in index, reloaded(index, tmp_path), pickle.loads(pickle.dumps(index)):
        assert scores(one.search("a dog")) == pytest.approx({1: 1, 0: rows[0] @ rows[1]}, abs=1e-5)


def test_the_stemmer_is_stored_and_is_for_keywords_alone(tmp_path):
    wv = KeyedVectors.from_arrays(["running", "walks"], np.eye(2))
    texts = ["walks", "Running", ["connections"]]
    index = DocumentIndex(texts, ["bm25", "mean"], vectors=wv, stemmer="english")
    for one in index, reloaded(index, tmp_path):
        assert list(map(ids, one.search(["runs", "connected"], weights=[1, 0]))) == [[1], [2]]
        assert one.search("running", 1, weights=[0, 1]) == [(1, 1, "Running")]
