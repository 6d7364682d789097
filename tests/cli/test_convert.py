"""wordvec convert and wordvec info."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from wordvec import KeyedVectors
from wordvec.cli.main import main
from wordvec.io import container

ROWS = "cat 1.0 2.0\ndog 3.0 4.0\n7 5.0 6.0\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text(ROWS)


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_through_every_format():
    run("convert in.txt a.bin.gz --progress")
    run("convert a.bin.gz a.wordvec --dtype float16")
    run("convert a.wordvec a.vec")
    run("convert a.vec out --format glove")
    assert Path("out").read_text() == ROWS
    assert KeyedVectors.load("a.wordvec").vectors.dtype == np.float16
    assert "a_metadata.tsv" in run("convert a.wordvec a.tsv --limit 2").stderr
    assert Path("a_metadata.tsv").read_text() == "cat\ndog\n"


def test_a_word_list_in_another_encoding():
    Path("words").write_bytes("cat\ncafé\n".encode("cp1252"))
    assert "line 2" in run("convert in.txt out.txt --words words", 1).stderr


def test_a_word_list():
    Path("words").write_bytes(b"\xef\xbb\xbf7\r\n\r\ncat \r\nbird")
    assert "1 word(s)" in run("convert in.txt out.txt --words words").stderr
    assert KeyedVectors.load("out.txt").index_to_key == ["cat", "7"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in.txt out.npy", "--format"),
        ("in.txt in.txt --limit 1", "also an input"),
        ("in.txt out.bin --dtype float16", "native"),
        ("in.txt absent/out.bin", "cannot write"),
        ("absent out.bin", "cannot read"),
        ("in.txt out.bin --words in.txt", "no word"),
    ],
)
def test_refusals(arguments, message):
    (line,) = run(f"convert {arguments}", 1).stderr.splitlines()
    assert message in line
    assert [path.name for path in Path().iterdir()] == ["in.txt"]
    assert Path("in.txt").read_text() == ROWS


@pytest.mark.parametrize("text", ["9 2\n" + ROWS, ROWS + "cow 1.5", ROWS + "cow 0.5 1.5 2.5\n"])
def test_a_damaged_source_writes_nothing(text):
    Path("in.txt").write_text(text)
    assert "limit=3" in run("convert in.txt out.wordvec", 1).stderr
    assert not Path("out.wordvec").exists()
    run("convert in.txt out.wordvec --limit 3")


def test_info(stored):
    facts = json.loads(run("info in.txt --json").stdout)
    assert (facts["format"], facts["words"], facts["vector_size"]) == ("glove", 3, 2)
    Path("a").write_bytes((stored / "vectors-v1.wordvec").read_bytes())
    lines = [" ".join(line.split()) for line in run("info a").stdout.splitlines()]
    assert {"kind vectors", "version 1", "words 6", "total count 210"} <= set(lines)
    assert "first words cat, new york, 中文, 7, 7, caf\\udce9" in lines


def test_info_on_a_native_file_without_vectors():
    container.save("a", "phrases", {"settings": {"threshold": 10.0}}, {"x": np.ones(1)})
    assert run("info a").stdout.split()[-2:] == ["threshold", "10.0"]


def test_info_on_a_checkpoint(stored):
    Path("a").write_bytes((stored / "word2vec-v1.wordvec").read_bytes())
    lines = [" ".join(line.split()) for line in run("info a").stdout.splitlines()]
    assert {"checkpoint 2 of 4 epochs done", "words 12"} <= set(lines)
    assert "loss 0.0" not in lines


def test_json_has_no_nan():
    container.save("a", "phrases", {"loss": float("nan")}, {"x": np.ones(1)})
    assert json.loads(run("info a --json").stdout)["details"] == {"loss": None}


def test_a_dash_is_not_taken_for_a_files_name():
    assert "/dev/stdout" in run("convert in.txt - --format text", 1).stderr
    assert not Path("-").exists()


def test_the_source_is_safe_under_its_home_folder_name(home):
    assert "also an input" in run("convert ~/in.txt in.txt --limit 1", 1).stderr
    assert Path("in.txt").read_text() == ROWS


@pytest.mark.parametrize("ending", ["npz", "npz.gz", "parquet", "csv", "tsv"])
def test_tables_and_arrays_are_described_and_made_native(ending):
    run(f"convert in.txt a.{ending}")
    assert json.loads(run(f"info a.{ending} --json").stdout)["first_words"] == ["cat", "dog", "7"]
    run(f"convert a.{ending} a.wordvec")
    assert KeyedVectors.load("a.wordvec")["dog"].tolist() == [3, 4]
