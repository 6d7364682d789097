"""What all the commands have in common about the files that they are given."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from wordvec.cli.main import main

ROWS = "cat 1 0\n中文 1 1\ncar 0 1\n"
INPUTS = ("in.txt", "in.svg", "in_metadata.tsv", "in.vocab.json", "notes/m.npz")


@pytest.fixture(autouse=True)
def _home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("notes").mkdir()
    for name in INPUTS:
        Path(name).write_text(ROWS, "utf-8")


def run(arguments, **options):
    return CliRunner(**options).invoke(main, arguments.split())


@pytest.mark.parametrize(
    "arguments",
    [
        "convert in.svg in.txt --words in.txt",
        "convert in_metadata.tsv in.tsv",
        "train in_metadata.tsv -o in.tsv",
        "train in.txt -o out.bin --held-out in.svg --plot-loss in.svg",
        "plot in.svg -o in.svg",
        "phrases notes -o notes/m.npz",
        "tfidf in.vocab.json -o in.npz",
        "tfidf notes -o notes/m.npz",
    ],
)
def test_no_input_is_overwritten(arguments):
    result = run(arguments)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "overwritten" in result.stderr
    files = [path for path in Path().rglob("*.*") if not path.parts[0].startswith(".")]
    held = {path.as_posix(): path.read_text("utf-8") for path in files}
    assert held == dict.fromkeys(INPUTS, ROWS)


@pytest.mark.parametrize("arguments", ["demo -o -", "embed model in.txt -o -"])
def test_a_dash_does_not_become_a_file(arguments):
    assert "must be a file" in run(arguments).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "convert ~/in.txt ~/out.bin --words ~/words",
        "info ~/in.txt",
        "evaluate ~/in.txt --pairs ~/pairs",
        "train ~/in.txt --min-count 1 --sample 0 --freeze ~/words --output=~/out.bin",
        "phrases ~/in.txt -o ~/out.txt --save ~/out.wordvec",
        "tfidf ~/notes ~/notes --stop-words ~/words -o ~/out.npz",
        "shims ~/bin",
    ],
)
def test_a_tilde_is_the_home_folder(arguments):
    Path("words").write_text("cat\n")
    Path("pairs").write_text("cat car 1\n")
    result = run(arguments)
    assert result.exit_code == 0, result.stderr
    assert not Path("~").exists()


def test_a_word_that_stdout_cannot_encode_is_escaped():
    assert r"\u4e2d\u6587" in run("similar in.txt cat", charset="latin-1").stdout
