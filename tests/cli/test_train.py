"""`wordvec train` and `wordvec demo`."""

import gzip
import inspect
import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import wordvec
from tests.models.texts import topic_lines, write_lines
from wordvec import KeyedVectors, Word2Vec
from wordvec.cli import demo, train
from wordvec.cli.main import main

SMALL = "--vector-size 12 --workers 1 --epochs 2"
SMALL_KEYWORDS = {"vector_size": 12, "workers": 1, "epochs": 2}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path / "text.txt", topic_lines())
    return tmp_path


def run(arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.mark.parametrize(
    ("flags", "keywords", "output"),
    [
        ("", {}, "out.wordvec"),
        ("--method skipgram --shared-negatives", {"sg": 1, "shared_negatives": True}, "out.bin"),
        ("--hs 1 --negative 0 --cbow-mean 0", {"hs": 1, "negative": 0, "cbow_mean": 0}, "out.txt"),
        ("--hs --no-shrink-windows", {"hs": 1, "shrink_windows": False}, "out.vec"),
        ("--window none --softmax --seed 3", {"window": None, "softmax": True, "seed": 3}, "o.bin"),
        (
            "--method glove --x-max 5 --no-symmetric",
            {"x_max": 5, "symmetric": False},
            "out.wordvec",
        ),
    ],
)
def test_the_command_gives_what_python_gives(flags, keywords, output):
    result = run(f"train text.txt -o {output} {SMALL} {flags}")
    model = (wordvec.GloVe if "glove" in flags else Word2Vec)(
        "text.txt", **SMALL_KEYWORDS, **keywords
    )
    loss = model.history[-1].loss
    assert result.stdout == f"{output}: 48 vectors of size 12; loss {loss:.4f} after epoch 2\n"
    assert not result.stderr
    saved = KeyedVectors.load(output)
    assert saved.index_to_key == model.wv.index_to_key
    assert np.array_equal(saved.vectors, model.wv.vectors)


@pytest.mark.parametrize("name", ["Word2Vec", "GloVe"])
def test_every_keyword_is_an_option(name):
    keywords = set(inspect.signature(getattr(wordvec, name)).parameters)
    python_only = {"sentences", "corpus_file", "sg", "callbacks", "gensim_keywords", "comm"}
    python_only |= {"trim_rule", "sorted_vocab", "hashfxn", "null_word", "comment"}  # gensim's
    python_only |= {"compute_loss", "batch_words"}
    assert keywords - python_only <= {option.name for option in train.command.params}


@pytest.mark.parametrize("output", ["out.wordvec", "out.bin", "out.bin.gz"])
def test_subwords_give_unknown_words_vectors(output):
    flags = "--subwords --method skipgram --batched --max-n 4 --bucket 500"
    assert run(f"train text.txt -o {output} {flags} {SMALL}").exit_code == 0
    model = wordvec.FastText("text.txt", sg=1, batched=True, max_n=4, bucket=500, **SMALL_KEYWORDS)
    assert np.array_equal(KeyedVectors.load(output)["fruity"], model.wv["fruity"])


def test_subword_options_need_a_model_with_subwords():
    assert "add --subwords" in run("train text.txt -o out.bin --bucket 9").stderr
    assert "does not apply" in run("train text.txt -o out.bin --subwords --method glove").stderr


def test_several_files_and_standard_input_equal_one_file(folder):
    lines = topic_lines()
    write_lines(folder / "a.txt", lines[:100])
    rest = write_lines(folder / "rest", lines[100:]).read_bytes()
    (folder / "b.gz").write_bytes(gzip.compress(rest))
    run(f"train text.txt -o one.bin {SMALL}")
    run(f"train a.txt b.gz -o two.bin {SMALL}")
    command = [sys.executable, "-m", "wordvec", *f"train - -o piped.bin {SMALL}".split()]
    subprocess.run(command, input=(folder / "text.txt").read_bytes(), check=True)
    assert len({(folder / name).read_bytes() for name in ("one.bin", "two.bin", "piped.bin")}) == 1


def test_a_watched_run_reports_its_history_and_can_be_repeated(folder):
    write_lines(folder / "held.txt", topic_lines(seed=1))
    arguments = (
        f"train text.txt -o out.wordvec {SMALL} --held-out held.txt --checkpoint run.wordvec "
        "--plot-loss loss.svg --json --progress"
    )
    result = run(arguments)
    report, model = json.loads(result.stdout), Word2Vec.load("out.wordvec")
    assert (report["words"], report["vector_size"]) == (48, 12)
    assert [e["held_out_loss"] for e in report["history"]] == [
        e.held_out_loss for e in model.history
    ]
    assert "epoch 2/2" in result.stderr
    assert "<svg" in (folder / "loss.svg").read_text()
    before = (folder / "out.wordvec").read_bytes()
    assert [epoch["seconds"] for epoch in json.loads(run(arguments).stdout)["history"]] == [
        None
    ] * 2
    assert (folder / "out.wordvec").read_bytes() == before


@pytest.mark.parametrize(("freeze", "kept"), [("words.txt", 2), ("pretrained", 48)])
def test_freezing(folder, freeze, kept):
    (folder / "words.txt").write_bytes(b"\xef\xbb\xbftool0\r\nbird1\r\n")
    run(f"train text.txt -o first.bin {SMALL}")
    run(f"train text.txt -o second.bin {SMALL} --pretrained first.bin --freeze {freeze}")
    first, second = (KeyedVectors.load(name).vectors for name in ("first.bin", "second.bin"))
    assert (first == second).all(axis=1).sum() == kept


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.txt -o out.bin", "absent.txt"),
        ("empty.txt -o out.bin", "no words"),
        ("text.txt -o out.bin --min-count 99999", "min_count"),
        ("text.txt -o out.bin --alpha 1e30", "diverged in epoch 1"),
        ("text.txt -o text.txt", "would be overwritten"),
        (". -o text.txt", "text.txt is in ., so it would be read as text and then overwritten"),
        ("text.txt -o -", "must be a file"),
        # With the corpus missing too, these show that they are found before it is read.
        ("absent.txt -o nowhere/out.bin", "cannot write nowhere"),
        ("absent.txt -o out.npy", "promises an array"),
        ("absent.txt -o out.bin --freeze empty.txt", "empty.txt lists no words"),
        ("absent.txt -o out.bin --plot-loss loss.doc", "loss.doc"),
        ("absent.txt -o out.wordvec --checkpoint out.wordvec", "also an input"),
        ("absent.txt -o text.txt --pretrained text.txt", "also an input"),
        ("absent.txt -o text.txt --freeze text.txt", "also an input"),
        ("text.txt -o out.wordvec --checkpoint text.txt", "promises text"),
        ("text.txt -o out.wordvec --shared-negatives", "is for skip-gram"),
        ("absent.txt -o out.bin --negative 0", "negative=0 and hs=0"),
        ("absent.txt -o out.bin --method glove --x-max 0", "x_max"),
        ("absent.txt -o out.bin --x-max 5", "--x-max does not apply to --method cbow"),
        ("absent.txt -o out.bin --method glove --negative 5", "--negative does not apply"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_no_file(folder, arguments, message):
    (folder / "empty.txt").touch()
    result = run(f"train {arguments}")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert result.stderr.startswith("wordvec: error: ")
    assert message in result.stderr
    assert {file.name for file in folder.iterdir()} == {"empty.txt", "text.txt"}


def test_keys_that_the_output_cannot_hold_are_found_before_training(folder):
    wordvec.Corpus([["new york", "paris"]] * 10).save("cities.wordvec")
    result = run("train cities.wordvec -o out.bin --checkpoint run.wordvec")
    assert "'new york'" in result.stderr
    assert not (folder / "run.wordvec").exists()
    assert run("train cities.wordvec -o out.wordvec --sample 0").exit_code == 0


def test_the_demo_shows_sensible_neighbours():
    result = run("demo -o demo.wordvec --workers 1")
    shown = dict(
        line.strip().split(": ") for line in result.stdout.splitlines() if line[:2] == "  "
    )
    assert list(shown) == list(demo.WORDS)
    assert {"day", "year"} & set(shown["month"].split(", "))
    assert {"write", "reading", "readline"} & set(shown["read"].split(", "))
    assert len(KeyedVectors.load("demo.wordvec")) > 1000


def test_the_demo_text_is_docstrings_and_comments_without_code(folder, monkeypatch):
    source = '''"""The Module's
    first words."""
colour = "# not a comment here"  # but this one
# goes on
'''
    for name in ("package/module.py", "test/test_module.py", "site-packages/other.py"):
        (folder / name).parent.mkdir()
        (folder / name).write_text(source)
    monkeypatch.setattr(demo.sysconfig, "get_path", lambda _: str(folder))
    assert list(demo.standard_library_text()) == [
        "the module s first words",
        "but this one goes on",
    ]


def test_a_model_saved_in_the_texts_folder_is_not_read_as_text(folder):
    assert run(f"train . -o out.wordvec {SMALL}").exit_code == 0
    first = (folder / "out.wordvec").read_bytes()
    again = run(f"train . -o out.wordvec {SMALL}")
    assert again.exit_code == 0
    assert "out.wordvec is a native wordvec" in run(f"train . -o other.wordvec {SMALL}").stderr
    assert (folder / "out.wordvec").read_bytes() == first
