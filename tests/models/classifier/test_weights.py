import pickle

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import log_loss
from sklearn.utils.class_weight import compute_sample_weight

from wordvec import TextClassifier, WordvecError
from wordvec.cli.classify import command

TEXTS, Y = ["same words"] * 400, np.array([1, 1, 1, 2] * 100)
LOSSES = ["softmax", "hs", "ova", "ns"]


def small(**params):
    return TextClassifier(**{"vector_size": 8, "workers": 1, "epochs": 20, "alpha": 0.1} | params)


def weights_of(model):
    inner = model._fit.model
    return inner.inputs.word_rows.tobytes(), inner.outputs.view.tobytes()


def chance_of_2(model):
    return model.predict_proba(TEXTS[:1])[0, 1]


@pytest.mark.parametrize("deterministic", [False, True])
@pytest.mark.parametrize("loss", LOSSES)
def test_a_weight_counts_as_so_many_copies(loss, deterministic):
    model = small(loss=loss, deterministic=deterministic)
    copies = np.where(Y == 2, 9, 1)
    expected = chance_of_2(model.fit(TEXTS[:1] * copies.sum(), np.repeat(Y, copies)))
    assert expected > 0.7
    assert chance_of_2(model.fit(TEXTS, Y, copies / 100)) == pytest.approx(expected, abs=0.04)
    by_sample = weights_of(model.fit(TEXTS, Y, copies))
    assert weights_of(model.set_params(class_weight={2: 9}).fit(TEXTS, Y)) == by_sample


def test_a_weighted_step_is_a_step_at_a_lower_rate(cpu_family):
    one, other = small().fit(TEXTS, Y), small().fit(TEXTS, Y)
    one.partial_fit(["same"], [2], sample_weight=[0.25])
    assert weights_of(other.set_params(alpha=0.025).partial_fit(["same"], [2])) == weights_of(one)
    one.set_params(class_weight={2: 4}).partial_fit(["same"], [2], sample_weight=[0.5])
    other.set_params(alpha=0.1).partial_fit(["same"] * 2, [2, 2])
    assert weights_of(one) == weights_of(other)


def test_equal_weights_are_none_and_a_weight_of_zero_leaves_a_text_out():
    plain = weights_of(small().fit(TEXTS, Y))
    assert weights_of(small().fit(TEXTS, Y, np.full(400, 0.3))) == plain
    assert weights_of(small().fit([*TEXTS, "secret"], [*Y, 2], [1] * 400 + [0])) == plain


def test_balanced_is_scikit_learns():
    expected = weights_of(small().fit(TEXTS, Y, compute_sample_weight("balanced", Y)))
    model = small(class_weight="balanced").fit(TEXTS, Y)
    assert weights_of(model) == expected and chance_of_2(model) == pytest.approx(0.5, abs=0.04)


def test_a_text_with_several_labels_has_the_mean_of_their_weights():
    y = [["a"], ["a", "b"], [], ["b"]] * 100
    by_text = weights_of(small().fit(TEXTS, y, [1, 3, 1, 5] * 100))
    assert weights_of(small(class_weight={"b": 5}).fit(TEXTS, y)) == by_text


def test_any_number_of_workers_gives_the_same_weighted_model():
    random = np.random.default_rng(1)
    texts, weights = (
        random.integers(50, size=(3000, 5)).tolist(),
        random.pareto(1, size=3000),
    )
    y = [text[0] % 3 for text in texts]
    models = [small(deterministic=True, workers=n, epochs=2).fit(texts, y, weights) for n in (1, 3)]
    assert weights_of(models[0]) == weights_of(models[1])


def test_the_losses_are_weighted_means():
    model = small(class_weight={1: 0.2, 2: 2.5}).fit(TEXTS, Y, held_out=(TEXTS, Y))
    expected = log_loss(Y, model.predict_proba(TEXTS), sample_weight=np.where(Y == 1, 0.2, 2.5))
    assert model.history_[-1].held_out_loss == pytest.approx(expected, rel=1e-4)
    assert model.history_[-1].loss == pytest.approx(expected, rel=0.02)


def test_weights_are_stored_and_used_after_a_cutoff(tmp_path):
    small(class_weight={np.int64(2): 9}).fit(TEXTS, Y).save(tmp_path / "m")
    model = pickle.loads(pickle.dumps(TextClassifier.load(tmp_path / "m")))
    assert model.class_weight == {2: 9}
    assert chance_of_2(model.quantize(TEXTS, Y, cutoff=2)) > 0.7
    model = small().fit(TEXTS, Y).quantize(TEXTS, Y, cutoff=2, sample_weight=np.where(Y == 2, 9, 1))
    assert chance_of_2(model) > 0.7


@pytest.mark.parametrize(
    ("class_weight", "sample_weight", "message"),
    [
        (None, [1, 2], "each of the 400 texts"),
        (None, [[1], [1, 2]], "holds lists"),
        (None, ["1"] * 400, "must hold a number"),
        (None, [1] * 399 + [-1], "-1.0 for text 399"),
        (None, [np.nan] * 400, "nan for text 0"),
        (None, [0] * 400, "zero for every"),
        ({1: 0, 2: 0}, None, "weight of zero"),
        ({3: 2}, None, "has 3, which is none of the classes"),
        ({1: -1}, None, r"class_weight\[1\] must be at least 0"),
        ("even", None, "'balanced'"),
        (np.ones(2), None, "class_weight"),
    ],
)
def test_bad_weights_are_refused_and_change_nothing(class_weight, sample_weight, message):
    model = small(epochs=1).fit(TEXTS, Y).set_params(class_weight=class_weight)
    before = weights_of(model)
    for method in (model.fit, model.partial_fit):
        with pytest.raises(WordvecError, match=f"{message}|give a dict"):
            method(TEXTS, Y, sample_weight=sample_weight)
    assert weights_of(model) == before


def test_partial_fit_refuses_what_needs_all_the_texts():
    with pytest.raises(WordvecError, match="give a dict"):
        small(class_weight="balanced").partial_fit(TEXTS, Y)
    with pytest.raises(WordvecError, match="scale the weights"):
        small().partial_fit(TEXTS, Y, sample_weight=[1e9] * 400)


@pytest.mark.parametrize(("given", "chance"), [("balanced", 0.5), ("2=9", 0.75)])
def test_the_command_takes_class_weights(given, chance, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("text,y\n" + "".join(f"same words,{label}\n" for label in Y))
    flags = f"--label-column y --class-weight {given} --epochs 20 --alpha 0.1 --workers 1"
    assert not CliRunner().invoke(command, f"train t.csv -o m.wordvec {flags}").exit_code
    assert chance_of_2(TextClassifier.load("m.wordvec")) == pytest.approx(chance, abs=0.04)
