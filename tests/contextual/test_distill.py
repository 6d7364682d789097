"""Distilling a static model from an Encoder."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from wordvec import StaticEncoder
from wordvec.base.cosine import unit
from wordvec.contextual import Encoder
from wordvec.errors import BadType, BadValue

WORDS = "the a of on in river bank money sat we by boat is was she he it and to water".split()  # noqa: SIM905


def sentences(count, seed):
    random = np.random.default_rng(seed)
    return [" ".join(random.choice(WORDS, random.integers(2, 8))) for _ in range(count)]


@pytest.fixture(scope="module")
def teacher(stored):
    return Encoder(stored / "onnx-bert-v1", workers=1)


def test_without_texts_it_is_model2vec_s_recipe(teacher):
    tokens = teacher.sentences.tokenizer.id_count
    found = teacher._network.states([[number] for number in range(tokens)], [-1])
    states = np.array([last.mean(axis=0) for _, (last,) in sorted(found)], float)
    left, lengths, _ = np.linalg.svd(states - states.mean(axis=0), full_matrices=False)
    zipf = 1 / np.arange(2, tokens + 2)
    expected = (left * lengths)[:, :5] * (1e-4 / (1e-4 + zipf / zipf.sum()))[:, None]
    expected[teacher.sentences.tokenizer.unknown] = 0
    rows = StaticEncoder.distill(teacher, vector_size=5).get_params()["vectors"]
    assert_allclose(np.abs(rows), np.abs(expected), 0, 1e-5)  # an axis may point either way


def test_texts_bring_it_nearer_to_the_teacher_on_other_texts(teacher):
    unseen = sentences(100, 1)
    targets = unit(unit(vectors := teacher.encode(unseen)) - unit(vectors).mean(axis=0))

    def agreement(*texts, **options):
        found = StaticEncoder.distill(teacher, *texts, **options).encode(unseen)
        pairs = np.triu_indices(len(unseen), 1)
        return np.corrcoef((found @ found.T)[pairs], (targets @ targets.T)[pairs])[0, 1]

    texts = sentences(600, 0)
    assert agreement() < agreement(texts, epochs=1) < agreement(texts, epochs=40)


def test_the_command_gives_the_same_model_and_passes_over_blank_lines(teacher, cli, tmp_path):
    texts, model = sentences(30, 0), teacher.get_params()["model"]
    (tmp_path / "a.csv").write_text("id,text\n" + "".join(f"1,{t}\n2,\n" for t in texts))
    options = "--vector-size", 4, "--epochs", 2, "--workers", 1, "-o", tmp_path / "static"
    result = cli("distill", model, tmp_path / "a.csv", "--column", "text", *options)
    assert (result.exit_code, result.output) == (0, "")
    expected = StaticEncoder.distill(teacher, iter(texts), vector_size=4, epochs=2).encode(texts)
    assert_array_equal(StaticEncoder.load(tmp_path / "static").encode(texts), expected)


def test_the_command_checks_its_output_before_the_model(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for out, message in [
        (tmp_path, "already exists"),
        (tmp_path / "no" / "parent", "cannot write"),
        (tmp_path / "static.npy", "extension"),
    ]:
        assert message in cli("distill", tmp_path / "no-model", "-o", out).stderr
    assert "need TEXT" in cli("distill", "model", "--column", "a", "-o", tmp_path / "a").stderr


def test_one_text_is_enough_for_a_whole_model(teacher):
    found = StaticEncoder.distill(teacher, ["the river"]).encode(WORDS)
    assert np.linalg.matrix_rank(found, 1e-3) > 10


def test_a_teacher_that_lower_cases_its_text(ready):
    described = json.loads((ready / "tokenizer.json").read_text())
    (ready / "tokenizer.json").write_text(json.dumps(described | {"normalizer": None}))
    (ready / "sentence_bert_config.json").write_text('{"do_lower_case": true}')
    upper, lower = StaticEncoder.distill(Encoder(ready)).encode(["RIVER", "river"])
    assert upper @ lower == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vector_size": 17}, "vector_size"),
        ({"epochs": 2}, "no effect without texts"),
        ({"texts": ["a"], "epochs": 0}, "epochs"),
        ({"texts": []}, "no words"),
        ({"texts": ["", " ", "☃"]}, "no words"),
    ],
)
def test_bad_arguments(teacher, options, message):
    with pytest.raises(BadValue, match=message):
        StaticEncoder.distill(teacher, **options)
    with pytest.raises(BadType, match="must be an Encoder"):
        StaticEncoder.distill("a name")


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["roberta", "xlm-roberta", "mpnet", "xlnet", "distilbert"])
def test_every_family_of_teacher(architecture, tiny, tmp_path):
    for texts in (None, sentences(20, 0)):
        StaticEncoder.distill(tiny(architecture).ours, texts).save(tmp_path / "static")
        texts = ["the river bank", "the bank river", "we sat"]
        first, reordered, other = StaticEncoder.load(tmp_path / "static").encode(texts)
        assert first @ reordered == pytest.approx(1) and first @ other < 0.99
