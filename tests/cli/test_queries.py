"""`wordvec similar`, `analogy`, `evaluate` and `plot`."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner

from wordvec import KeyedVectors
from wordvec.cli.main import main

WORDS = {
    "man": [1, 0, 0, 1],
    "king": [1, 0, 1, 1],
    "woman": [0, 1, 0, 1],
    "queen": [0, 1, 1, 1],
    "$x^$": [-1, 0, 0, 0],
    "<b>&": [0, -1, 0, 0],
    "\x1b[2J\udcff": [0, 0, -1, 0],
    "中文": [0, 0, 0, -1],
    7: [1, 0, 0.1, 1],
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    vectors = np.array(list(WORDS.values()), np.float32)
    KeyedVectors.from_arrays(list(WORDS), vectors).save("v.wordvec")
    KeyedVectors.from_arrays(list(WORDS)[:3], vectors[:3]).save("few.bin")
    Path("q.txt").write_text(": royal\nMan King Woman Queen\n: none\na b c d\n")
    Path("p.csv").write_text("a;b;score\nMAN;king;9,5\nman;woman;5\nman;queen;1\nman;x;2\n")


def run(line, *more, status=0):
    result = CliRunner().invoke(main, [*line.split(), *more], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def svg_texts():
    return [text.text for text in ElementTree.parse("m.svg").findall(".//{*}text")]


def test_similar():
    assert run("similar v.wordvec man -n 2").stdout == " 0.9975  7\n 0.8165  king\n"
    (best,) = json.loads(run("similar v.wordvec 7 -n 1 --json").stdout)
    assert best == {"word": "man", "score": pytest.approx(0.9975, abs=1e-4)}
    assert run("similar v.wordvec king woman --negative man -n 1").stdout.endswith("queen\n")
    assert len(run("similar v.wordvec man --limit 3").stdout.splitlines()) == 2


def test_a_word_cannot_steer_the_terminal():
    assert r"\x1b[2J\udcff" in run("similar v.wordvec man").stdout


@pytest.mark.parametrize("method", ["3cosadd", "3CosMul"])
def test_analogy(method):
    found = json.loads(run("analogy v.wordvec man king woman --json --method", method).stdout)
    assert found[0]["word"] == "queen"
    assert not {"man", "king", "woman"} & {entry["word"] for entry in found}


def test_evaluate_shows_files_side_by_side_with_their_rules():
    lines = run("evaluate v.wordvec few.bin --analogies q.txt --pairs p.csv").stdout.splitlines()
    lines = [" ".join(line.split()) for line in lines]
    assert lines[0] == "v.wordvec few.bin"
    assert "royal 100.0% [20.7%, 100.0%] 1/1 n/a 0/1" in lines
    assert "none n/a 0/1 n/a 0/1" in lines
    assert "Spearman 1.000 [-1.000, 1.000] 3/4 1.000 [-1.000, 1.000] 2/4" in lines
    assert lines[-1] == "Cut-off: the first 300,000 words. Letter case: ignored."


def test_evaluate_as_json():
    line = "evaluate v.wordvec --analogies q.txt --case-sensitive --restrict-vocab 0 --json"
    report = json.loads(run(line).stdout)[0]["analogies"]["q.txt"]
    assert (report["restrict_vocab"], report["case_insensitive"]) == (None, False)
    assert (report["overall"]["accuracy"], report["overall"]["total"]) == (None, 2)


def test_plot_keeps_words_as_text():
    run("plot v.wordvec -o m.svg --title $a_$")
    assert {"$x^$", "<b>&", r"\x1b[2J\udcff", "中文", "7", "$a_$"} <= set(svg_texts())
    first = Path("m.svg").read_bytes()
    run("plot v.wordvec -o m.svg --title $a_$")
    assert Path("m.svg").read_bytes() == first


def test_plot_draws_an_analogy_as_parallel_arrows():
    drawn = json.loads(run("plot v.wordvec --analogy man king woman -o m.png --json").stdout)
    assert Path("m.png").read_bytes().startswith(b"\x89PNG")
    assert drawn["arrows"][1] == {"from": "woman", "to": "queen", "predicted": True}
    at = {point["word"]: np.array([point["x"], point["y"]]) for point in drawn["points"]}
    one, other = at["king"] - at["man"], at["queen"] - at["woman"]
    assert one @ other / np.linalg.norm(one) / np.linalg.norm(other) > 0.8


def test_plot_adds_neighbours_and_warns_of_missing_letters():
    run("plot v.wordvec man -n 2 -o m.svg")
    assert {"man", "7", "king"} < set(svg_texts())
    assert run("plot v.wordvec man 中文 -o m.png").stderr.count("--font") == 1


def test_plot_by_clusters_and_as_a_heat_map():
    drawn = json.loads(run("plot v.wordvec --clusters 2 --method tsne -o m.svg --json").stdout)
    assert (len(drawn["points"]), drawn["explained_variance"]) == (9, None)
    drawn = json.loads(run("plot v.wordvec man king --heatmap -o m.svg --json").stdout)
    assert drawn["cosines"][0] == pytest.approx([1, 0.8165], abs=1e-4)
    assert "0.82" in svg_texts()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("similar v.wordvec quen", "queen"),
        ("similar v.wordvec 3", "'3'"),
        ("similar few.bin 1", "'1'"),
        ("analogy absent.bin a b c", "absent.bin"),
        ("evaluate v.wordvec absent.bin --pairs p.csv", "absent.bin"),
        ("evaluate v.wordvec --pairs q.txt", "no rated word pairs"),
        ("plot v.wordvec -o m.jpg", "one of '.png'"),
        ("plot v.wordvec -o absent/m.png", "cannot write"),
        ("plot v.wordvec man -o m.png", "at least 2"),
        ("plot v.wordvec -o m.png --font Absent", "no font"),
        pytest.param("plot v.wordvec -o m.png " + " ".join(map(str, range(501))), "500", id="many"),
    ],
)
def test_a_refusal_is_one_line(line, message):
    result = run(line, status=1)
    assert message in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert not list(Path().glob("m.*"))
