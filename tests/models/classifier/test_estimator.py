import json
import pickle
import random

import numpy as np
import pytest
import sklearn
from click.testing import CliRunner
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

from wordvec import KeyedVectors, TextClassifier, WordvecError, WordvecWarning, fasttext
from wordvec.cli.classify import command
from wordvec.models.classifier.job import ClassifierDevice
from wordvec.training.driver import Diverged

TEXTS = ["A fine film!", "Dull and slow", "Fine acting", "A dull plot", "So fine", "Too dull"]
Y = [7, 3, 7, 3, 7, 3]


def small(**params):
    return TextClassifier(**{"vector_size": 8, "bucket": 101, "workers": 1, "epochs": 30} | params)


@pytest.mark.parametrize("loss", ["softmax", "hs", "ova", "ns"])
def test_each_loss_learns_and_is_saved(loss, tmp_path):
    model = small(loss=loss, word_ngrams=2, min_n=3, max_n=4, epochs=60).fit(TEXTS, Y)
    chances = model.predict_proba(["fine", "dull", ""])
    assert model.classes_.tolist() == [3, 7] and chances[:2].argmax(axis=1).tolist() == [1, 0]
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    model.save(tmp_path / "m")
    for other in (TextClassifier.load(tmp_path / "m"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(other.predict_proba(["fine", "dull", ""]), chances)
        assert other.partial_fit(TEXTS, Y).predict(TEXTS).tolist() == Y


@pytest.mark.parametrize("loss", ["softmax", "ova"])
def test_a_step_is_the_formulas(loss, cpu_family):
    model = small(loss=loss, epochs=3).fit(TEXTS, Y)
    inner = model._fit.model
    inputs, outputs = inner.inputs.word_rows.copy(), inner.outputs.view.copy()
    data, offsets = np.frombuffer(b"fine</s>", np.uint8), np.array([0, 4, 8])
    rows = inner.words.find(data, offsets)
    hidden = inputs[rows].mean(axis=0)
    odds = np.exp(outputs @ hidden)
    truth = np.array(inner.labels) == b"__label__3"
    gradient = 0.5 * (truth - odds / (odds.sum() if loss == "softmax" else 1 + odds))
    inputs[rows] += gradient @ outputs / 2
    model.partial_fit(["fine"], [3])
    np.testing.assert_allclose(inner.inputs.word_rows, inputs, atol=1e-5)
    np.testing.assert_allclose(inner.outputs.view, outputs + np.outer(gradient, hidden), atol=1e-5)


def test_several_labels_come_back_in_the_form_given():
    texts, y = ["red", "big", "red big", "plain"] * 5, [["r"], ["b"], ["b", "r"], []] * 5
    assert list(map(sorted, small().fit(texts, y).predict(texts))) == y
    matrix = MultiLabelBinarizer().fit_transform(y)
    np.testing.assert_array_equal(small().fit(texts, matrix).predict(texts), matrix)


def test_it_is_a_scikit_learn_classifier():
    assert cross_val_score(small(), TEXTS * 2, Y * 2, cv=2, scoring="roc_auc").tolist() == [1, 1]


def test_partial_fit_adds_words_and_labels():
    model = small()
    for _ in range(30):
        model.partial_fit(TEXTS, Y).partial_fit(["scary"], [5])
    assert model.predict(["scary", "fine"]).tolist() == [5, 7]
    tree = small(loss="hs").fit(TEXTS, Y)
    with pytest.raises(WordvecError, match=r"label '5' is new.*cannot grow"):
        tree.partial_fit(["scary"], [5])
    assert tree.classes_.tolist() == [3, 7]


@pytest.mark.parametrize("failure", [Diverged, KeyboardInterrupt])
@pytest.mark.parametrize("loss", ["softmax", "hs"])
@pytest.mark.parametrize("name", [None, "m.wordvec", "m.bin"])
def test_a_failed_partial_fit_changes_nothing(failure, loss, name, tmp_path, monkeypatch):
    def saved():
        model.save(tmp_path / "state.bin")
        chances = model.predict_proba(["fine new words"]).tolist()
        return (tmp_path / "state.bin").read_bytes(), chances, len(model.history_)

    def interrupt(job):
        raise KeyboardInterrupt

    ngrams = {"word_ngrams": 3, "min_n": 2, "max_n": 3, "bucket": 5003}
    model = small(loss=loss, tokens="whitespace", vector_size=7, **ngrams)  # its rows are padded
    model.fit(TEXTS, list(map(str, Y)))
    if name:
        model.save(tmp_path / name)
        model = TextClassifier.load(tmp_path / name)
    before, new = saved(), "7" if loss == "hs" else "new"
    batch = ["fine new __label__3 words é", "", "dull and new"] * 20, ["3", "7", new] * 20
    with monkeypatch.context() as patch, pytest.raises(failure):
        if failure is KeyboardInterrupt:
            patch.setattr(ClassifierDevice, "evaluate", interrupt)
        model.set_params(alpha=1e9 if failure is Diverged else 0.5).partial_fit(*batch)
    assert saved() == before
    assert model.set_params(alpha=0.5).partial_fit(*batch).predict(["dull and new"]) == [new]


def test_a_file_with_negative_word_ngrams_trains_on_words_alone(tmp_path):
    small(tokens="whitespace").fit(TEXTS, Y).save(path := tmp_path / "m.bin")
    data = bytearray(path.read_bytes())
    data[28:32] = np.int32(-(2**31)).tobytes()
    path.write_bytes(data)
    assert TextClassifier.load(path).partial_fit(["dull"], ["3"]).predict(["dull"]) == [3]


def test_texts_without_words_are_refused():
    with pytest.raises(WordvecError, match="no word"):
        small().fit(["", "?"], [0, 1])


def test_labels_in_the_text_keep_their_case_and_stop_words_go():
    lines = ["__label__Good-1 FINE the", "Dull! __label__Bad"] * 3
    model = small(tokens="words", stop_words=["the"]).fit(lines)
    assert model.predict(["fine", "dull"]).tolist() == ["Good-1", "Bad"]
    assert model.predict_top(["the dull the"]) == model.predict_top(["dull"])


def test_a_rising_held_out_loss_stops_training():
    model = small(n_iter_no_change=2).fit(TEXTS, Y, held_out=(TEXTS, Y[::-1]))
    assert len(model.history_) < 10
    assert small(n_iter_no_change=2).fit(TEXTS, Y).history_[0].predictions == 5


def test_pretrained_words_need_not_occur_and_quantising_keeps_them():
    vectors = KeyedVectors.from_arrays(
        ["fine", "superb", "dull", "boring"], np.eye(8)[[0, 0, 1, 1]]
    )
    model = small(pretrained=vectors).fit(TEXTS, Y).quantize(TEXTS, Y, cutoff=6)
    assert model.predict(["superb", "boring"]).tolist() == [7, 3]


@pytest.mark.parametrize("y", [Y[1:], [None, *Y[1:]], [0.5, *Y[1:]], "abcdef", None])
def test_bad_labels_change_nothing(y):
    model = small().fit(TEXTS, Y)
    with pytest.raises(WordvecError, match="label"):
        model.fit(TEXTS, y)
    assert model.score(TEXTS, Y) == 1


def test_stored_models_open(stored, data):
    model = TextClassifier.load(stored / "text-classifier-v1.wordvec")
    assert model.predict(["Fine!", "dull"]).tolist() == [7, 3]
    languages = TextClassifier.load(data / "fasttext" / "lid.176.ftz")
    assert languages.predict(["Это кошка"]).tolist() == ["ru"]


def test_the_commands_take_a_table(tmp_path, monkeypatch):
    def run(line):
        result = CliRunner().invoke(command, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{text},{y}\n" for text, y in zip(TEXTS, Y, strict=True))
    (tmp_path / "a.csv").write_text(f"text,stars\n{rows}")
    (tmp_path / "b.csv").write_text(f"text,stars\n{rows}So fine,9\n")
    columns = "--column text --label-column stars"
    run(f"train a.csv {columns} -o m.wordvec --vector-size 8")
    (tmp_path / "a.txt").write_text("\n".join(TEXTS))
    for source in ("a.csv --column text", "a.csv", "a.txt"):
        assert run(f"predict m.wordvec {source}").split()[::2] == list(map(str, Y))
    assert "7          0.750      1.000      0.857          3" in run(
        f"test m.wordvec b.csv {columns}"
    )
    assert json.loads(run("test m.wordvec b.csv --json"))["accuracy"] == 6 / 7
    run(f"train a.csv {columns} -o m.bin --vector-size 8")
    assert json.loads(run(f"test m.bin a.csv {columns} --json"))["accuracy"] == 1
    refused = CliRunner().invoke(command, f"train a.csv {columns} -o n.ftz --tokens words".split())
    assert "cannot keep tokens='words'" in str(refused.exception)

    (tmp_path / "c.csv").write_text("title,text,a,b\nx y,fine film,1,0\nx z,dull plot,0,1\n")
    run("train c.csv --column text --label-column b --label-column a -o m.wordvec --vector-size 8")
    assert run("predict m.wordvec c.csv").split()[::2] == ["a", "b"]


def test_early_stopping_ends_on_the_best_epochs_weights():
    held_out = [*TEXTS, "fine"], [*Y, 3]
    model = small(n_iter_no_change=3, word_ngrams=2, epochs=100).fit(TEXTS, Y, held_out=held_out)
    losses = [epoch.held_out_loss for epoch in model.history_]
    assert min(losses) < min(losses[0], losses[-1]) - 0.01
    kept = log_loss(held_out[1], model.predict_proba(held_out[0]))
    assert kept == pytest.approx(min(losses), abs=1e-4)


@pytest.mark.parametrize(
    ("text", "params"),
    [
        (lambda topic: f"topic{topic}", {}),
        (lambda topic: f"topic{topic} " * 20, {}),
        (lambda topic: chr(0x430 + topic % 30) * 40, {"min_n": 3, "max_n": 3, "bucket": 1009}),
    ],
    ids=["one word", "one word repeated", "a long token"],
)
def test_few_features_with_many_labels_do_not_diverge(text, params):
    draws, chances = np.random.default_rng(0), 1 / np.arange(1, 101)
    y = [draws.choice(100, 4, False, chances / chances.sum()).tolist() for _ in range(2000)]
    model = TextClassifier(workers=1, epochs=10, **params).fit([text(row[0]) for row in y], y)
    best = model.predict_top([text(topic) for topic in range(10)])
    assert [top[0][0] for top in best] == list(range(10))


def test_it_is_scored_with_weights_and_under_metadata_routing():
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(small()).fit(TEXTS, Y)
        assert pipeline.score(TEXTS, Y) == 1
        assert pipeline.score(TEXTS[:2], [7, 7], sample_weight=[3, 1]) == 0.75
    with pytest.raises(WordvecError, match="sample_weight"):
        pipeline[0].score(TEXTS, Y, [1, 2])


def test_a_seed_is_drawn_and_kept(tmp_path):
    small(seed=None).fit(TEXTS, Y).save(tmp_path / "m")
    model = TextClassifier.load(tmp_path / "m")
    again = small(seed=model.seed_).fit(TEXTS, Y)
    np.testing.assert_array_equal(model.predict_proba(TEXTS), again.predict_proba(TEXTS))
    assert model.seed is None and small(seed=None).fit(TEXTS, Y).seed_ != model.seed_


@pytest.mark.parametrize("params", [{"negative": 2}, {"tol": 0.1}, {"validation_fraction": 0.5}])
def test_a_setting_that_needs_another_is_not_ignored_in_silence(params):
    with pytest.warns(WordvecWarning, match="has no effect without"):
        small(**params).fit(TEXTS, Y)
    small(**params, loss="ns", n_iter_no_change=1).fit(TEXTS * 9, Y * 9)


def test_arguments_that_cannot_take_effect_are_refused():
    with pytest.raises(WordvecError, match="max_n"):
        small(min_n=3).fit(TEXTS, Y)
    with pytest.raises(WordvecError, match="n_iter_no_change"):
        small(n_iter_no_change=2).partial_fit(TEXTS, Y)
    with pytest.raises(WordvecError, match="word_ngrams=1"):
        small().fit(TEXTS, Y).set_params(word_ngrams=2).partial_fit(TEXTS, Y)


@pytest.mark.parametrize("name", ["m.bin", "m.ftz"])
@pytest.mark.parametrize(
    ("y", "params"),
    [
        (Y, {}),
        (list(map(str, Y)), {"loss": "ova"}),
        ([label == 7 for label in Y], {"loss": "hs"}),
        ([[7, "both"], [3]] * 3, {}),
        (np.array([[0, 1], [1, 1]] * 3), {}),
    ],
)
def test_fasttexts_format_gives_the_same_predictions(y, params, name, tmp_path):
    model = small(tokens="whitespace", **params).fit(TEXTS, y)
    (model.quantize() if name == "m.ftz" else model).save(tmp_path / name)
    loaded = TextClassifier.load(tmp_path / name)
    assert repr(loaded.predict(TEXTS)) == repr(model.predict(TEXTS))
    np.testing.assert_array_equal(loaded.predict_proba(TEXTS), model.predict_proba(TEXTS))


@pytest.mark.parametrize("params", [{}, {"tokens": "whitespace", "stop_words": ["a"]}])
def test_fasttexts_format_is_refused_if_it_would_make_other_words(params, tmp_path):
    with pytest.raises(WordvecError, match=r"save as \.wordvec"):
        small(**params).fit(TEXTS, Y).save(tmp_path / "m.bin")
    assert not list(tmp_path.iterdir())


def test_a_fasttext_model_keeps_its_own_label_prefix(tmp_path):
    (text := tmp_path / "a.txt").write_text("@yes fine film\n@no dull plot\n" * 100)
    trained = fasttext.train_supervised(text, label="@", dim=8, lr=0.5, thread=1, verbose=0)
    trained.save_model(tmp_path / "m.bin")
    TextClassifier.load(tmp_path / "m.bin").partial_fit(text).save(tmp_path / "m.wordvec")
    model = TextClassifier.load(tmp_path / "m.wordvec")
    assert model.classes_.tolist() == ["@no", "@yes"]
    assert model.score(text) == model.score(["fine", "dull"], ["@yes", "@no"]) == 1
    assert model.predict_top(["@yes dull"]) == model.predict_top(["dull"])


@pytest.mark.parametrize(
    "letters",
    [
        ("山水花草树木", "车船路桥灯门"),
        ("あいうえおか", "さしすせそた"),
        ("กขคงจฉ", "ดตถทนบ"),
    ],
    ids=["Chinese", "Japanese", "Thai"],
)
def test_text_without_spaces_is_classified_at_any_length(letters):
    draws, y = random.Random(0), ["a", "b"] * 20

    def texts(length):
        return ["".join(draws.choices(letters[label == "b"], k=length)) for label in y]

    marked = [f"__label__{label} {text}" for label, text in zip(y, texts(400), strict=True)]
    ngrams = small(min_n=1, max_n=2, epochs=100)
    for model in (small().fit(texts(20), y), small().fit(marked), ngrams.fit(marked)):
        assert model.score(texts(20), y) == model.score(texts(400), y) == model.score(marked) == 1
    with pytest.raises(WordvecError, match="tokens='words'"):
        small(tokens="whitespace").fit(marked)
