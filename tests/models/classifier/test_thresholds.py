import copy
import json
import pickle

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from wordvec import TextClassifier, WordvecError, fasttext
from wordvec.cli.classify import command

# The label "rare" has a chance of 0.3 after "hint", so the threshold 0.5 never gives it.
TEXTS = (["hint"] * 10 + ["plain"] * 10) * 30
SINGLE = (["rare"] * 3 + ["usual"] * 17) * 30
LISTS = [["rare", "usual"] if label == "rare" else ["usual"] for label in SINGLE]
MATRIX = MultiLabelBinarizer().fit_transform(LISTS)
PROBES = ["hint", "plain"]
FORMS = [
    (SINGLE, ["rare", "usual"]),
    (LISTS, [["usual", "rare"], ["usual"]]),
    (MATRIX, [[1, 1], [0, 1]]),
]


def small(**params):
    return TextClassifier(vector_size=8, workers=1, epochs=10, alpha=0.1, **params)


def predicted(model):
    found = model.predict(PROBES)
    return found if isinstance(found, list) else found.tolist()


@pytest.mark.parametrize(("y", "expected"), FORMS)
def test_tuned_thresholds_are_used_by_every_copy(y, expected, tmp_path):
    model = small().fit(TEXTS, y)
    before, chances = model.evaluate(TEXTS, y)["macro_f1"], model.predict_proba(PROBES)
    assert model.thresholds_ is None and predicted(model) != expected
    model.tune_thresholds(TEXTS, y).save(tmp_path / "m")
    np.testing.assert_array_equal(model.predict_proba(PROBES), chances)
    copies = [TextClassifier.load(tmp_path / "m"), pickle.loads(pickle.dumps(model))]
    for twin in (model, *copies, copy.copy(model).quantize()):
        assert predicted(twin) == expected
        np.testing.assert_array_equal(twin.thresholds_, model.thresholds_)
        assert twin.evaluate(TEXTS, y)["macro_f1"] > before + 0.1
    assert model.fit(TEXTS, y).thresholds_ is None


@pytest.mark.parametrize("how", [{}, {"n_iter_no_change": 5}, {"held_out": True}, {"loss": "hs"}])
def test_fit_tunes_on_texts_that_it_holds_out_or_is_given(how):
    params = {name: value for name, value in how.items() if name != "held_out"}
    model = small(thresholds="tuned", validation_fraction=0.3, **params)
    model.fit(TEXTS, SINGLE, held_out=(TEXTS, SINGLE) if "held_out" in how else None)
    assert predicted(model) == ["rare", "usual"]
    if "n_iter_no_change" not in how:  # in the end it has trained on all of them
        plain = small(**params).fit(TEXTS, SINGLE)
        np.testing.assert_array_equal(model.predict_proba(PROBES), plain.predict_proba(PROBES))


def test_predictions_follow_the_stated_rules_and_macro_f1_is_scikit_learns():
    random = np.random.default_rng(1)
    texts = random.integers(30, size=(900, 4))
    flags = (random.random((900, 5)) < 0.5 * (texts[:, :1] % 7 == np.arange(5)) + 0.02).astype(int)
    texts, labels = texts.tolist(), flags.argmax(axis=1)
    several = small(thresholds="tuned", validation_fraction=0.5).fit(texts, flags)
    assert len(set(several.thresholds_)) > 1
    expected = several.predict_proba(texts) >= several.thresholds_
    np.testing.assert_array_equal(several.predict(texts), expected)
    score = f1_score(flags, expected, average="macro")
    assert several.evaluate(texts, flags)["macro_f1"] == pytest.approx(score)
    one = small(thresholds="tuned", validation_fraction=0.5).fit(texts, labels)
    expected = (one.predict_proba(texts) / one.thresholds_).argmax(axis=1)
    np.testing.assert_array_equal(one.predict(texts), expected)


def test_a_label_that_comes_later_has_the_usual_threshold(tmp_path):
    model = small(thresholds="tuned").fit(TEXTS, LISTS)
    before = model.thresholds_.tolist()
    model.partial_fit(["new"], [["later"]]).save(tmp_path / "m")
    assert TextClassifier.load(tmp_path / "m").thresholds_.tolist() == [0.5, *before]


def test_what_would_lose_or_ignore_thresholds_is_refused(tmp_path):
    model = small(tokens="whitespace").fit(TEXTS, SINGLE).tune_thresholds(TEXTS, SINGLE)
    with pytest.raises(WordvecError, match="cannot keep thresholds"):
        model.save(tmp_path / "m.bin")
    with pytest.raises(WordvecError, match="no held-out text has one of the model's labels"):
        model.tune_thresholds(["hint"], ["other"])
    with pytest.raises(WordvecError, match="holds no texts out"):
        small(thresholds="tuned").partial_fit(TEXTS, SINGLE)
    with pytest.raises(WordvecError, match="thresholds must be"):
        small(thresholds=0.3).fit(TEXTS, SINGLE)


@pytest.fixture
def marked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = zip(TEXTS, LISTS, strict=True)
    lines = ("".join(f"__label__{label} " for label in own) + f"{text}\n" for text, own in rows)
    (tmp_path / "t.txt").write_text("".join(lines))
    return "t.txt"


def test_the_commands_tune_and_use_them(marked):
    def run(line):
        return CliRunner().invoke(command, line, input="hint\nplain\n")

    train = f"train {marked} --thresholds tuned --held-out {marked} --alpha 0.1 --workers 1 -o"
    assert "cannot keep thresholds" in str(run(f"{train} m.bin").exception)
    run(f"{train} m.wordvec")
    labels = [line.split()[::2] for line in run("predict m.wordvec -").stdout.splitlines()]
    assert labels == [["usual", "rare"], ["usual"]]
    assert run("predict m.wordvec - -n 1").stdout.split()[::2] == ["usual", "usual"]
    assert (
        json.loads(run(f"test m.wordvec {marked} --json").stdout)["labels"]["rare"]["recall"] == 1
    )


def test_autotuning_takes_macro_f1(marked, capsys):
    tuning = {"autotuneValidationFile": marked, "autotuneDuration": 0.5, "autotunePredictions": 2}
    fixed = {"dim": 4, "epoch": 1, "wordNgrams": 1, "minn": 0, "maxn": 0, "verbose": 1}
    fasttext.train_supervised(marked, autotuneMetric="macroF1", **tuning, **fixed)
    # Both labels are always predicted, so "usual" scores 1, and "rare" has a precision of 0.15.
    assert f"Best score: {(1 + 2 * 0.15 / 1.15) / 2:9.6f}" in capsys.readouterr().err
