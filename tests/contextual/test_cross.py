"""Cross-encoders, and the published models that an index is meant for."""

import json
import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from wordvec import DocumentIndex, WordvecError
from wordvec.contextual import CrossEncoder, Encoder, exporting

MARCO = "cross-encoder/ms-marco-MiniLM-L6-v2"
E5 = "intfloat/e5-small-v2"
QUERY = "How many people live in Berlin?"
TEXTS = [
    "Berlin is well known for its museums.",
    "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
    "kilometers.",
    "Cats like fish.",
    "",
]


@pytest.fixture
def counter(stored, tmp_path, monkeypatch):
    """A repository with only an ONNX file, whose score is the sum of the second text's ids."""
    from onnx import TensorProto, helper, save

    monkeypatch.setenv("WORDVEC_DATA", str(tmp_path / "cache"))
    (folder := tmp_path / "counter").mkdir()
    names = "input_ids", "token_type_ids"
    graph = helper.make_graph(
        [
            helper.make_node("Mul", names, ["second"]),
            helper.make_node("ReduceSum", ["second", "axes"], ["sum"]),
            helper.make_node("Cast", ["sum"], ["logits"], to=TensorProto.FLOAT),
        ],
        "counter",
        [helper.make_tensor_value_info(name, TensorProto.INT64, ["n", "m"]) for name in names],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["n", 1])],
        [helper.make_tensor("axes", TensorProto.INT64, [1], [1])],
    )
    opsets = [helper.make_opsetid("", 17)]
    save(helper.make_model(graph, opset_imports=opsets, ir_version=8), folder / "model.onnx")
    shutil.copy(stored / "onnx-bert-v1" / "tokenizer.json", folder)
    config = {"model_type": "bert", "max_position_embeddings": 32, "id2label": {"0": "LABEL_0"}}
    config["architectures"] = ["BertForSequenceClassification"]
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    return folder


def test_a_ready_graph_scores_the_best_window(counter):
    model = pickle.loads(pickle.dumps(CrossEncoder(counter)))
    texts = ["the", "water", "the " * 200, "the " * 200 + "water"]
    low, high, long, ending = model.predict([("a river", text) for text in texts])
    assert ending - long == high - low > 0
    assert model.predict([]).shape == (0,)
    assert DocumentIndex(texts[:1] + texts[2:]).search("the", 1, rerank=counter)[0].id == 2
    for pairs, message in [(("a", "b"), "not a pair"), ([("a " * 40, "b")], "shorten the query")]:
        with pytest.raises(WordvecError, match=message):
            model.predict(pairs)


def test_each_kind_of_model_is_refused_as_the_other(counter, stored, cli, tmp_path):
    with pytest.raises(WordvecError, match=r"is a cross-encoder.*rerank="):
        Encoder(counter)
    with pytest.raises(WordvecError, match="rerank="):
        DocumentIndex(TEXTS, CrossEncoder(counter))
    with pytest.raises(WordvecError, match="is an encoder"):
        CrossEncoder(stored / "onnx-bert-v1")
    path = tmp_path / "index.wordvec"
    assert "--rerank" in cli("index", "-", "--model", counter, "-o", path, input="a").stderr
    cli("index", "-", "-o", path, input="the\nthe water\n")
    assert cli("search", path, "the", "--rerank", counter).stdout.startswith("2\t")


def as_cached_by_0_2(source, stored):
    shutil.copytree(stored / "onnx-bert-v1", exporting._cache_path(str(source), None, "-quick"))


def test_a_cross_encoder_that_was_cached_as_an_encoder_is_refused(counter, stored):
    as_cached_by_0_2(counter, stored)
    with pytest.raises(WordvecError, match="is a cross-encoder"):
        Encoder(counter)
    assert CrossEncoder(counter).predict([("a", "b")]).shape == (1,)


def test_a_model_that_was_cached_without_its_prompts_has_them(counter, stored):
    (counter / "config.json").write_text('{"model_type": "bert"}', encoding="utf-8")
    config = counter / "config_sentence_transformers.json"
    config.write_text('{"prompts": {"query": "q: "}}', encoding="utf-8")
    as_cached_by_0_2(counter, stored)
    assert Encoder(counter).prompts == Encoder(counter, int8=True).prompts == {"query": "q: "}


@pytest.mark.slow
def test_ms_marco_gives_its_reference_scores(published):
    from sentence_transformers import CrossEncoder as Reference

    model, pairs = published(CrossEncoder, MARCO), [(QUERY, text) for text in TEXTS[:3]]
    assert_allclose(model.predict(pairs), Reference(MARCO, device="cpu").predict(pairs), 0, 1e-4)
    index = DocumentIndex([*TEXTS, "Berlin. " + "The recipe needs two eggs. " * 150 + TEXTS[1]])
    assert index.search(QUERY, 1, rerank=model)[0][:2] == (1, pytest.approx(8.607, abs=1e-3))
    assert [hit.id for hit in index.search(QUERY, rerank=MARCO)] == [1, 4, 0]


@pytest.mark.slow
def test_e5_reads_its_prefixes(published):
    from sentence_transformers import SentenceTransformer

    hits = DocumentIndex(TEXTS, published(Encoder, E5)).search(QUERY)
    reference = SentenceTransformer(E5, device="cpu")
    texts = [f"query: {QUERY}", *(f"passage: {hit.text}" for hit in hits)]
    query, *rows = reference.encode(texts, normalize_embeddings=True)
    assert hits[0].id == 1
    assert_allclose([hit.score for hit in hits], np.dot(rows, query), 0, 1e-5)


def test_a_pickle_keeps_the_commit_when_the_branch_moves(counter, monkeypatch):
    found, head, opened = exporting.load(counter, "cross-encoder"), "first", []

    def load(model, kind, revision, progress):
        opened.append(revision or head)
        return replace(found, settings=found.settings | {"commit": opened[-1]})

    monkeypatch.setattr(exporting, "load", load)
    pickled = pickle.dumps(CrossEncoder("some/model"))
    head = "second"
    pickle.loads(pickled)
    assert opened[-1] == "first"
