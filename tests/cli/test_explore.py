"""`wordvec explore`."""

from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from tests.vectors.explorer.pages import topics, unpacked
from wordvec.cli.main import main
from wordvec.vectors.explorer import layout

KEYS = ["word", "cat", "café", "car", "007", "null", 7, "pet", "new york"]
LABELS = {"cat": "pet", "café": "place", "007": "spy", "null": "pet", "7": "1.10"}
LINES = "".join(f"{key},{label}\n" for key, label in LABELS.items())


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(layout, "STEPS", 3)
    topics(20, keys=KEYS).save("v.wordvec")


def run(line, status=0):
    arguments = ["explore", "v.wordvec", "-o", "m.html", *line.split()]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status else unpacked(Path("m.html").read_text())


def test_it_writes_the_page_that_python_does():
    run("--limit 12 --seed 3")
    wv = topics(20, keys=KEYS)
    expected = wv.vectors_for_all(wv.index_to_key[:12]).explore(title="v.wordvec", seed=3)
    assert Path("m.html").read_text() == expected.html


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LINES, ""),
        ("word,label\n" + LINES, ""),
        ("\ufeffAnimals\n\nkey;kind\n" + LINES.replace(",", ";").replace("\n", "\r\n"), ""),
        (LINES.replace(",", "\t"), ""),
        (LINES.replace(",", " "), ""),
        (LINES.replace("café", "cafe\u0301 "), ""),
        (LINES.replace(",", ", ") + "car, \n", ""),
        ("pet,kind\n" + LINES, "--label-column kind"),
        ("label,word\n" + "".join(f"{v},{k}\n" for k, v in LABELS.items()), ""),
        ("word,kind,n\n" + LINES.replace("\n", ",1\n"), "--label-column 1 --key-column 0"),
        (pd.DataFrame(LABELS.items(), columns=["word", "kind"]).to_csv(), ""),
        (pd.DataFrame(LABELS.items(), columns=["a", "b"]).to_json(orient="records"), ""),
    ],
)
def test_labels_as_users_save_them(text, options):
    Path("labels.txt").write_bytes(text.encode())
    assert run(f"--labels labels.txt {options}")["label_of"] == LABELS


def test_a_header_that_is_also_a_key_labels_nothing():
    Path("l.csv").write_text("word,label\nword,noun\nnew york,city\n")
    facts = run("--labels l.csv --labelled-only")
    assert facts["label_of"] == {"word": "noun", "new york": "city"}
    assert facts["keys"] == ["word", "new york"]


def test_a_first_row_that_may_be_a_header_must_be_settled():
    Path("l.csv").write_text("cat,animal\ncar,thing\n")
    assert "may be a header or data; give --label-column" in run("--labels l.csv", 1)
    assert run("--labels l.csv --label-column 1")["label_of"] == {"cat": "animal", "car": "thing"}
    assert run("--labels l.csv --label-column animal")["label_of"] == {"car": "thing"}


def test_labels_in_another_encoding():
    Path("l.csv").write_text(LINES, "cp1252")
    assert "--label-encoding" in run("--labels l.csv", 1)
    assert run("--labels l.csv --label-encoding cp1252")["label_of"] == LABELS


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("", "--labels l.html", "no two columns"),
        ("word,label\nyak,a\n", "--labels l.html", "none of the vectors' keys"),
        ("word,a,b\ncat,x,y\n", "--labels l.html", "give --label-column"),
        ("a,b\n" + "".join(f"w{n},w{n + 5}\n" for n in range(9, 14)), "--labels l.html", "a list"),
        (LINES, "--labels l.html -o l.html", "also an input"),
        ("", "--labels absent.csv", "absent.csv"),
        ("", "-o m.png", "'.html'"),
    ],
)
def test_refusals(text, line, message):
    Path("l.html").write_text(text, "utf-8")
    assert message in run(line, 1)
    assert not list(Path().glob("m.*"))


def test_options_for_labels_need_labels():
    assert "need --labels" in run("--labelled-only", 2)
