"""Training subword vectors by fastText's names."""

import pickle

import numpy as np
import pytest

from tests.models.texts import purity, topic_lines, write_lines
from wordvec import KeyedVectors, WordvecError, fasttext
from wordvec.cli.classic.fasttext.command import main

SMALL = {"dim": 12, "bucket": 2000, "t": 1, "thread": 1, "verbose": 0}


@pytest.fixture
def text(tmp_path):
    return write_lines(tmp_path / "text.txt", [["__label__a", *line] for line in topic_lines()])


@pytest.mark.parametrize(
    ("model", "loss"), [("skipgram", "ns"), ("cbow", "hs"), ("cbow", "softmax")]
)
def test_the_module_learns_the_topics(text, model, loss):
    trained = fasttext.train_unsupervised(text, model, loss=loss, **SMALL)
    assert trained.words[0] == "</s>" and len(trained.words) == 49
    assert trained.get_word_id("__label__a") == 49 and trained.loss == loss
    vectors = np.array([trained[word] for word in trained.words[1:]])
    assert purity(KeyedVectors.from_arrays(trained.words[1:], vectors)) > 0.9
    assert np.array_equal(pickle.loads(pickle.dumps(trained))["fruity"], trained["fruity"])


def test_the_command_has_the_originals_dictionary_and_header(data, tmp_path, capfdbinary):
    folder, flags = data / "fasttext", []
    original = fasttext.load_model(folder / "skipgram.bin")
    for name in ("dim", "ws", "epoch", "minCount", "neg", "bucket", "minn", "maxn", "t"):
        flags += [f"-{name}", str(getattr(original, name))]
    main(["skipgram", "-input", str(folder / "corpus.txt"), "-output", str(tmp_path / "m"), *flags])
    assert b"Progress: 100.0%" in capfdbinary.readouterr().err
    main(["dump", str(tmp_path / "m.bin"), "args"])
    assert capfdbinary.readouterr().out == (folder / "skipgram.bin.args").read_bytes()
    ours = fasttext.load_model(tmp_path / "m.bin")
    counts = (dict(zip(*one.get_words(True), strict=True)) for one in (ours, original))
    assert next(counts) == next(counts)
    written = KeyedVectors.load(tmp_path / "m.vec")
    np.testing.assert_allclose(written[ours.words[5]], ours[ours.words[5]], rtol=1e-4)


def test_pretrained_words_are_kept_with_their_own_rows(text, tmp_path):
    (tmp_path / "given.vec").write_text("1 12\nabsent" + " 0.5" * 12 + "\n")
    trained = fasttext.train_unsupervised(text, pretrainedVectors=tmp_path / "given.vec", **SMALL)
    assert (trained.get_input_vector(trained.get_word_id("absent")) == 0.5).all()


def test_what_cannot_be_trained_is_refused(text):
    for keywords, message in [
        ({"model": "glove"}, "skipgram"),
        ({"loss": "ova"}, "for classifiers"),
        ({"minCount": 10**6}, "lower minCount"),
        ({"lr": 1e9}, "lower lr"),
    ]:
        with pytest.raises(WordvecError, match=message):
            fasttext.train_unsupervised(text, **SMALL, **keywords)
