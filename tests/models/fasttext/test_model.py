"""What FastText adds to the contract of every model."""

import io
import shutil
import subprocess

import numpy as np
import pytest

from tests.models.texts import topic_lines
from wordvec import FastText, KeyedVectors, Word2Vec, WordvecError, WordvecWarning
from wordvec.models.fasttext import load_facebook_model, save_facebook_model

STEMS = {"walk": "road", "cook": "oven", "sing": "choir"}
TEXT = [[stem + end, place] for stem, place in STEMS.items() for end in ("s", "ed", "er")] * 100
ACCENTS = [["né", "日本語", "naïve", "née"]] * 20
OBJECTIVES = [{}, {"hs": 1, "negative": 0}, {"softmax": True}]


def small(text=TEXT, **changes):
    usual = {"vector_size": 12, "bucket": 3000, "sg": 1, "sample": 0, "workers": 1, "min_count": 1}
    return FastText(text, **usual | changes)


@pytest.mark.parametrize("way", [{}, {"batched": True}, {"sg": 0}, {"hs": 1, "negative": 0}])
def test_an_unseen_word_lies_with_those_of_its_stem(way):
    wv = small(epochs=20, **way).wv
    for stem in STEMS:
        assert not wv.has_index_for(stem + "ing")
        assert wv.most_similar(stem + "ing", topn=1)[0][0].startswith(stem)


def test_a_word_is_the_mean_of_its_own_row_and_its_ngrams():
    wv = small().wv
    rows = np.vstack([wv.vectors_vocab[4], wv.vectors_ngrams[wv.buckets_word[4]]])
    np.testing.assert_allclose(wv[wv.index_to_key[4]], rows.mean(axis=0), atol=1e-6)


@pytest.mark.parametrize("none", [{"max_n": 0}, {"bucket": 0}, {"min_n": 5, "max_n": 4}])
@pytest.mark.filterwarnings("ignore:bucket=.* has no effect")
def test_without_ngrams_an_unknown_word_has_no_vector(none):
    model = small(**none)
    assert model.wv.bucket == 0 and model.history[-1].loss < model.history[0].loss
    with pytest.raises(KeyError):
        model.wv["walking"]


def test_a_new_word_starts_near_the_vector_that_its_ngrams_gave_it():
    model = small(epochs=20)
    known, composed = model.wv.vectors.copy(), model.wv["walking"]
    model.build_vocab([["walking", "road"]], update=True)
    assert np.array_equal(model.wv.vectors[: len(known)], known)
    assert model.wv.has_index_for("walking")
    assert model.wv.cosine_similarities(composed, model.wv[["walking"]])[0] > 0.99


def test_a_frozen_word_keeps_its_vector_although_it_shares_ngrams():
    model = small()
    before = model.wv[["walks", "walked"]]
    model.train(TEXT, freeze=["walks"])
    assert np.array_equal(model.wv["walks"], before[0])
    assert not np.array_equal(model.wv["walked"], before[1])


def test_a_key_that_was_added_by_hand_is_trained_with_its_ngrams():
    model = small()
    model.wv["walking"] = np.ones(12)
    model.train([["cooks", "oven"]], start_alpha=1e-9, end_alpha=1e-9)
    assert len(model.wv.buckets_word[-1]) == 22
    np.testing.assert_allclose(model.wv["walking"], 1, atol=1e-4)


def test_settings_that_cannot_hold_are_refused():
    for keywords, cure in [
        ({"word_ngrams": 2}, "TextClassifier"),
        ({"shared_negatives": True}, "batched=True"),
        ({"bucket": 2**31 - 1, "vector_size": 5000}, "lower bucket"),
        ({"max_n": 1000}, "max_n"),
    ]:
        with pytest.raises(WordvecError, match=cure):
            small(**keywords)
    model = small()
    model.max_n = 4
    with pytest.raises(WordvecError, match="make a new FastText"):
        model.train(TEXT)


def test_a_native_file_gives_its_ngrams_to_keyed_vectors(tmp_path):
    (model := small()).save(tmp_path / "model")
    assert np.array_equal(KeyedVectors.load(tmp_path / "model")["walking"], model.wv["walking"])
    with pytest.raises(WordvecError, match="fasttext"):
        Word2Vec.load(tmp_path / "model")


def test_the_first_format_version_opens_and_trains(stored):
    model = FastText.load(stored / "fasttext-v1.wordvec")
    assert (model.min_n, model.max_n, model.bucket, len(model.history)) == (3, 4, 200, 20)
    assert model.wv.most_similar("walking", topn=1)[0][0].startswith("walk")
    model.train(TEXT, epochs=1)
    assert model.history[-1].loss < model.history[0].loss


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_model_trains_on_from_fasttexts_file_as_it_would_have(objective, tmp_path):
    model = small(TEXT + ACCENTS, **objective)
    save_facebook_model(model, tmp_path / "model.bin.gz")
    loaded = load_facebook_model(tmp_path / "model.bin.gz")
    assert loaded.predict_output_word("walks") == model.predict_output_word("walks")
    with pytest.raises(WordvecError, match="update=True"):
        loaded.build_vocab(TEXT)
    model.history.clear()  # the draws depend on the epoch's number
    loaded.workers = 1
    for each in (model, loaded):
        each.build_vocab([["unseen", "road"]], update=True)
        each.train(TEXT)
    assert np.array_equal(loaded.wv.vectors, model.wv.vectors)


def test_gensim_reads_the_same_vectors(tmp_path):
    theirs = pytest.importorskip("gensim.models.fasttext", reason="needs the gensim extra")
    save_facebook_model(model := small(TEXT + ACCENTS), tmp_path / "model.bin")
    loaded, words = theirs.load_facebook_model(str(tmp_path / "model.bin")), ["né", "walking"]
    np.testing.assert_allclose(loaded.wv[words], model.wv[words], atol=1e-6)
    assert np.array_equal(loaded.syn1neg, model.output_vectors.vectors)


@pytest.mark.skipif(not shutil.which("fasttext"), reason="needs the fasttext program")
class TestAgainstTheOriginal:
    def test_it_reads_the_same_vectors(self, tmp_path):
        save_facebook_model(model := small(TEXT + ACCENTS), tmp_path / "model.bin")
        command, words = ["fasttext", "print-word-vectors", "model.bin"], ["né", "日本", "walks"]
        printed = subprocess.check_output(command, input="\n".join(words).encode(), cwd=tmp_path)
        vectors = [line.split()[1:] for line in printed.splitlines()]
        np.testing.assert_allclose(np.array(vectors, float), model.wv[words], rtol=1e-4, atol=1e-6)

    @pytest.mark.parametrize("loss", ["hs", "ns", "softmax"])
    def test_its_targets_predict_here_what_they_learnt_there(self, loss, tmp_path):
        (tmp_path / "text").write_text("".join(" ".join(line) + "\n" for line in topic_lines()))
        flags = f"-input text -output model -loss {loss} -dim 10 -maxn 0 -t 1 -thread 12 -verbose 0"
        subprocess.run(["fasttext", "skipgram", *flags.split()], cwd=tmp_path, check=True)
        model, line = load_facebook_model(tmp_path / "model.bin"), topic_lines()[0]
        predicted = [word for word, _ in model.predict_output_word(line[0], 5) if word != "</s>"]
        assert {word[:3] for word in predicted} == {line[0][:3]}


def test_what_fasttexts_file_cannot_hold_is_named(tmp_path):
    with pytest.warns(WordvecWarning, match="cannot keep this model's tree"):
        save_facebook_model(small(hs=1), io.BytesIO())
    for model, options, message in [
        (small([[1, 2]] * 9), {}, "integer keys"),
        (small(None), {}, "no vocabulary"),
        (small(ACCENTS), {"encoding": "cp1252"}, "encoding='utf-8'"),
        (Word2Vec(), {}, "not Word2Vec"),
    ]:
        with pytest.raises(WordvecError, match=message):
            save_facebook_model(model, tmp_path / "model.bin", **options)
    assert not list(tmp_path.iterdir())


def test_a_classifier_is_no_model_to_train_on(data):
    with pytest.raises(WordvecError, match=r"TextClassifier\.load"):
        load_facebook_model(data / "fasttext" / "softmax.bin")


@pytest.mark.parametrize("way", [{}, {"batched": True}, {"sg": 0}, {"hs": 1, "negative": 0}])
@pytest.mark.parametrize("token", ["-" * 900, "ha" * 450])
def test_a_word_that_repeats_its_ngrams_does_not_disturb_training(way, token):
    clean = topic_lines(400)
    ruled = [[*line, token] if number % 5 == 0 else line for number, line in enumerate(clean)]
    model, plain = (small(text, epochs=2, alpha=0.05, **way) for text in (ruled, clean))
    assert model.history[-1].loss < 1.2 * plain.history[-1].loss
    assert np.abs(model.wv.vectors).max() < 5 * np.abs(plain.wv.vectors).max()
