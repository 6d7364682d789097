"""A model records what trained it."""

import copy
import json
import pickle

import pytest
from click.testing import CliRunner

import wordvec
from tests.reference.measures import topical_text
from wordvec import (
    CallbackAny2Vec,
    Cooccurrences,
    Doc2Vec,
    FastText,
    GloVe,
    Node2Vec,
    TextClassifier,
    Word2Vec,
    WordvecError,
)
from wordvec.cli.main import main
from wordvec.training import runs

LINES, MORE = topical_text(1, 40), topical_text(2, 30)
SMALL = {"vector_size": 4, "epochs": 2, "seed": 7, "min_count": 1}


def twins(model, path):
    model.save(path)
    return type(model).load(path), pickle.loads(pickle.dumps(model)), copy.deepcopy(model)


@pytest.mark.parametrize("kind", [Word2Vec, FastText, Doc2Vec, GloVe])
def test_every_run_is_kept_through_files_and_pickles(kind, tmp_path):
    model = kind(LINES, **SMALL, **{"bucket": 20} if kind is FastText else {})
    for twin in twins(model, tmp_path / "a.wordvec"):
        twin.train(LINES, epochs=1)
        assert twin.runs[:1] == model.runs
        assert all(again.runs == twin.runs for again in twins(twin, tmp_path / "b.wordvec"))
    first, second = twin.runs
    assert (first.version, first.seed, first.words, first.lines) == (
        wordvec.__version__,
        7,
        1200,
        40,
    )
    assert [(run.settings["epochs"], run.first_epoch) for run in twin.runs] == [(2, 1), (1, 3)]
    assert first.digest == second.digest


def test_graphs_and_matrices():
    (walked,) = Node2Vec([(1, 2), (2, 3)], 4, 5, 2, p=0.5, sample=0).runs
    assert (walked.words, walked.lines, walked.settings["p"]) == (30, 6, 0.5)
    one, other = (
        GloVe(Cooccurrences(text, window=2), vector_size=4).runs[0] for text in (LINES, MORE)
    )
    assert (one.lines, one.settings["window"]) == (None, 2) and one.digest != other.digest


def test_the_classifier(tmp_path):
    labels = [line[0][:2] for line in LINES]
    model = TextClassifier(**SMALL).fit(LINES, labels).partial_fit(LINES, labels[::-1])
    first, second = model.runs_
    assert (first.words, first.seed, first.settings["loss"], second.first_epoch) == (
        1200,
        7,
        "softmax",
        3,
    )
    assert first.digest != second.digest
    assert all(twin.runs_ == model.runs_ for twin in twins(model, tmp_path / "a.wordvec"))
    assert model.fit(LINES, labels).runs_ == [first]


def test_the_record_depends_on_the_words_and_not_on_files_or_threads(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "_BLOCK", 100)
    path = tmp_path / "secret.txt"
    path.write_text("\r\n\r\n".join(map(" ".join, LINES)))
    (run,) = Word2Vec(LINES, workers=1, **SMALL).runs
    assert Word2Vec(path, workers=3, folder=tmp_path, **SMALL).runs == [run]
    for other in (LINES[::-1], [[word.upper() for word in line] for line in LINES]):
        assert Word2Vec(other, **SMALL).runs[0].digest != run.digest


def test_it_holds_no_path_or_text(tmp_path):
    def secret(line):
        return line.split()

    Word2Vec(LINES, **SMALL).wv.save(start := tmp_path / "secret.bin")
    table, more = {"secret": list(map(" ".join, LINES))}, {"pretrained": start, "freeze": ["t0w0"]}
    (run,) = Word2Vec(table, column="secret", tokens=secret, **more, **SMALL).runs
    assert "secret" not in repr(run) and "t0w0" not in repr(run)
    tagged = Doc2Vec(table | {"secret id": range(40)}, tag_column="secret id", **SMALL)
    assert "secret" not in repr(tagged.runs)
    assert run.settings["frozen_words"] == 1 and run.settings["pretrained_words"] > 100


def test_a_resumed_run_counts_once_and_an_undone_one_not_at_all(tmp_path):
    class Interrupt(CallbackAny2Vec):
        def on_epoch_end(self, model):
            raise KeyboardInterrupt

    model, whole = Word2Vec(checkpoint=tmp_path / "run", **SMALL), Word2Vec(LINES, **SMALL)
    model.build_vocab(LINES)
    assert model.runs == []
    with pytest.raises(KeyboardInterrupt):
        model.train(LINES, callbacks=[Interrupt()])
    assert Word2Vec.load(tmp_path / "run").runs == whole.runs
    model.train(LINES)
    assert model.runs == whole.runs
    with pytest.raises(WordvecError, match="diverged"):
        whole.train(LINES, start_alpha=1e30)
    assert model.runs == whole.runs
    whole.reset_from(model)
    assert whole.runs == []


def test_info_shows_it(tmp_path):
    model, path = Word2Vec(LINES, **SMALL), str(tmp_path / "a.wordvec")
    model.train(MORE, epochs=1)
    model.save(path)
    shown = " ".join(CliRunner().invoke(main, ["info", path]).output.split())
    assert f"run 1 wordvec {wordvec.__version__}, seed 7" in shown
    assert f"run 2 corpus 900 words in 30 lines, digest {model.runs[1].digest}" in shown
    assert "run 2 settings epochs=1 " in shown
    facts = json.loads(CliRunner().invoke(main, ["info", path, "--json"]).output)
    assert facts["runs"] == list(map(vars, model.runs))
