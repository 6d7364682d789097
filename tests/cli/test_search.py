import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from wordvec import KeyedVectors
from wordvec.cli.main import main


@pytest.fixture(autouse=True)
def lines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lines.txt").write_text("The cat sat.\n\nThe dog\x1b[2J,\tthe dog!\nthe cat sat\n")
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("A cat\nat home")


def run(command, status=0):
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def found(question):
    return [hit["id"] for hit in json.loads(run(f"search i.wordvec --json {question}").stdout)]


def test_lines():
    assert json.loads(run("index lines.txt -o i.wordvec --json").stdout)["documents"] == 4
    name, score, text = run("search i.wordvec dog").stdout.split("\t")
    assert (name, text) == ("3", "The dog\\x1b[2J, the dog!\n")
    [hit] = json.loads(run("search i.wordvec dog --json").stdout)
    assert hit == {
        "id": 3,
        "score": pytest.approx(float(score), abs=1e-6),
        "text": "The dog\x1b[2J,\tthe dog!",
    }
    assert found("the cat -n 2") == [1, 4]
    assert found("--similar 4") == [1, 3]
    assert run("search i.wordvec --duplicates 0.9").stdout == "1\t4\t1.000000\n"
    assert run("search i.wordvec --duplicates 0.01 -n 1").stdout == "1\t4\t1.000000\n"
    assert "no document matches" in run("search i.wordvec fish").stderr


def test_folders_tables_and_several_sources():
    run("index notes -o i.wordvec")
    assert found("home") == ["a.txt"]
    run("index notes lines.txt -o i.wordvec")
    assert found("home dog") == ["lines.txt:3", "notes/a.txt"]
    Path("rows.csv").write_bytes(b"id;text\n17;caf\xe9 cat\n18;cat\n")
    run("index rows.csv --column text --id-column id --errors ignore -o i.wordvec")
    assert (found("caf"), found("--similar 17")) == ([17], [18])


def test_vectors():
    vectors = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [0.1, 1, 0]])
    KeyedVectors.from_arrays(["cat", "dog", "the", "sat", "puppy"], vectors).save("v.txt")
    for methods in ("", "--method bm25 --method mean"):
        run(f"index lines.txt --vectors v.txt {methods} -o i.wordvec")
        assert found("puppy -n 1") == [3]


def test_filters_and_changes():
    Path("a.csv").write_text("id,text,lang,year,zip\n1,cats,en,2019,007\n2,a cat,de,2021,12\n")
    Path("b.csv").write_text("id,text,lang,year,zip\n2,big cat,fr,2022,12\n3,cat,,2023,5\n")
    run("index a.csv --column text --id-column id --all-metadata --stemmer english -o i.wordvec")
    [hit] = json.loads(run("search i.wordvec cat --where zip=007 --json").stdout)
    assert hit["metadata"] == {"lang": "en", "year": 2019, "zip": "007"}
    assert found("cat --where zip=12") == [2]
    changes = json.loads(run("index b.csv --add -o i.wordvec --json").stdout)
    assert [changes[name] for name in ("documents", "added", "replaced")] == [3, 1, 1]
    for where, expected in {
        "lang=en --where lang=fr": [1, 2],
        "year>=2020 --where year<2023": [2],
        "lang!=fr": [1, 3],
        "lang=": [3],
        "zip=12": [2],
        "lang=__import__('os')": [],
    }.items():
        assert sorted(found(f"cats --where {where}")) == expected
    assert found("--similar 1 --where year=2023") == [3]
    run("index --remove 1 --remove 3 -o i.wordvec")
    before = Path("i.wordvec").read_bytes()
    for command, message in {
        "index --remove 2 --remove 9 -o i.wordvec": "no document has the id 9",
        "index b.csv --add --method tfidf -o i.wordvec": "--method cannot change",
        "index b.csv --add -o lines.txt.wordvec": "lines.txt.wordvec",
        "search i.wordvec cat --where yaer=1": "no field 'yaer'",
        "search i.wordvec cat --where year=x": "holds numbers",
        "search i.wordvec cat --where year": "no condition",
        "search i.wordvec --duplicates 1 --where year=1": "--where would not be used",
    }.items():
        assert message in run(command, 1).stderr
    assert "--add" in run("index b.csv --remove 2 -o i.wordvec", 2).stderr
    assert (found("cat"), Path("i.wordvec").read_bytes()) == ([2], before)


def test_an_id_is_replaced_whatever_the_files_other_ids_are():
    Path("a.csv").write_text("id,text,price,n\nA1,cat,20,5\n17,cat,unknown,2000\n")
    Path("b.csv").write_text("id,text,price,n\n17,big cat,300,2000\n")
    run("index a.csv --column text --id-column id --all-metadata -o i.wordvec")
    run("index b.csv --add -o i.wordvec")
    assert (found("cat"), found("cat --where price=300")) == (["A1", "17"], ["17"])
    for where, message in ("price>=100", "holds strings"), ("n>=1,000", "never '1,000'"):
        assert message in run(f"search i.wordvec cat --where {where}", 1).stderr


def test_one_of_several_sources_is_updated_alone():
    run("index notes lines.txt -o i.wordvec")
    Path("notes/a.txt").write_text("A hen")
    run("index notes --add -o i.wordvec")
    assert (found("home"), found("hen")) == ([], ["notes/a.txt"])


def test_a_static_model_is_not_given_again():
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "static-v1", "static")
    run("index lines.txt --model static -o i.wordvec")
    assert "leave out --model" in run("index notes --add --model static -o i.wordvec", 1).stderr


def test_added_lines_are_numbered_on():
    run("index lines.txt -o i.wordvec")
    run("index lines.txt --add -o i.wordvec")
    assert found("dog") == [3, 7]


def test_embeddings_weights_and_passages():
    np.save("rows.npy", np.eye(4))
    np.save("query.npy", np.eye(4)[1:2])
    run("index lines.txt --embeddings rows.npy --passages 2 --weight 2 --weight 1 -o i.wordvec")
    assert found("--embedding query.npy -n 1") == [2]
    assert found("dog --embedding query.npy -n 2") == [3, 2]
    assert found("dog --embedding query.npy -n 2 --weight 1 --weight 2") == [2, 3]
    assert run("search i.wordvec sat -n 1").stdout.endswith("\tsat.\n")
    assert ".npy" in run("search i.wordvec --embedding lines.txt", 1).stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("index lines.txt -o lines.txt", "also an input"),
        ("index lines.txt -o i.wordvec --method wmd", "--vectors"),
        ("index lines.txt -o i.wordvec --method encoder", "--model"),
        ("index - -o i.wordvec", "nothing to index"),
        ("search lines.txt cat", "wordvec index"),
        ("search lines.txt", "give a query"),
    ],
)
def test_refusals(command, message):
    assert message in run(command, 1).stderr
    assert not Path("i.wordvec").exists()
