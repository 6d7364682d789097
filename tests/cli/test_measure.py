import csv
import json
from pathlib import Path

import pandas
import pytest
from click.testing import CliRunner

from tests.reference.measures import topical_text
from wordvec import KeyedVectors, Phrases, Word2Vec, evaluate
from wordvec.cli.main import main
from wordvec.cli.wordlists import pairs_in, words_in
from wordvec.errors import BadValue

LINES = [" ".join(line) for line in topical_text(1, 200)]
LISTS = [[f"t{t}w{n}" for n in range(3)] for t in (0, 5, 1, 6)]
SMALL = "--vector-size 6 --epochs 1 --workers 1"
MODEL = Word2Vec(vector_size=6, epochs=1, workers=1, tokens="words")
WV = Word2Vec(LINES, vector_size=6, workers=1).wv


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    WV.save("wv.bin")
    Path("old.txt").write_text("\n".join(LINES[:100]).upper())
    Path("new.txt").write_text("\n".join(LINES[100:]))
    pandas.DataFrame({"year": [1900] * 100 + [2000] * 100, "text": LINES}).to_csv("both.csv")


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in line and not status else result.output


def test_weat_from_files_columns_and_typed_words():
    Path("x.txt").write_text("\n".join(LISTS[0]))
    pandas.DataFrame({"y": LISTS[1], "a": LISTS[2]}).to_excel("lists.xlsx", index=False)
    line = f"measure weat wv.bin x.txt lists.xlsx:y lists.xlsx:A {','.join(LISTS[3])}"
    assert run(f"{line} --json") == evaluate.weat(WV, *LISTS).to_dict()
    assert run(line) == f"{evaluate.weat(WV, *LISTS)}\n"


def test_an_axis_as_csv_and_a_plot():
    words = ["=1+1", "a,b", "é"]
    KeyedVectors.from_arrays(["hi", "lo", *words], WV.vectors[:5]).save("odd.wordvec")
    Path("words.csv").write_text("word\n=1+1\né\n", "utf-8")
    run("measure axis odd.wordvec --pair hi lo --csv all.csv --plot axis.svg --title Class")
    with Path("all.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["word"] for row in csv.DictReader(file)} == {"'=1+1", "a,b", "é"}
    assert ">Class<" in Path("axis.svg").read_text("utf-8")
    rows = run("measure axis odd.wordvec --pair hi lo --words words.csv --json")["rows"]
    assert {row["word"] for row in rows} == {"=1+1", "é"}


def test_usage_in_files_or_by_a_column():
    expected = evaluate.a_la_carte(WV, LINES).usage("t0w0", [0] * 100 + [1] * 100, permutations=99)
    for corpora, names in [
        ("old.txt new.txt", ["old", "new"]),
        ("both.csv --by year", [1900, 2000]),
    ]:
        found = run(f"measure usage wv.bin T0W0 {corpora} --permutations 99 --json")
        assert (found["distance"], found["p_value"]) == (expected.distance, expected.p_value)
        assert [row["group"] for row in found["rows"]] == names


def test_change():
    expected = evaluate.semantic_change(LINES[:100], LINES[100:], MODEL, controls=2).to_dict()
    assert run(f"measure change old.txt new.txt --controls 2 {SMALL} --json") == expected
    assert run(f"measure change both.csv --by year --controls 2 {SMALL} --json") == expected


def test_bootstrap_of_each_statistic():
    line = f"measure bootstrap old.txt new.txt --resamples 2 {SMALL} --json"
    corpora = {"old": LINES[:100], "new": LINES[100:]}
    for options, statistic in {
        "--cosine T0W0 t0w1": lambda m: {
            "cosine of T0W0 and t0w1": m.wv.similarity("t0w0", "t0w1")
        },
        "--weat " + " ".join(map(",".join, LISTS)): lambda m: evaluate.weat(m, *LISTS),
        "--pair t0w0 t5w0 --words t1w0": lambda m: evaluate.semantic_axis(
            m, {"t0w0": "t5w0"}, ["t1w0"]
        ),
    }.items():
        expected = evaluate.bootstrap(corpora, statistic, MODEL, resamples=2)
        assert run(f"{line} {options}") == expected.to_dict()


def test_several_models_in_one_plot():
    Word2Vec(LINES, vector_size=6, seed=2).save("other.wordvec")
    found = run("plot wv.bin t0w0 t5w0 --also other.wordvec -o map.svg --json")
    assert [point["model"] for point in found["points"]] == ["wv", "wv", "other", "other"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("weat wv.bin x.txt a,b c d", "cannot read x.txt"),
        ("axis wv.bin", "needs opposites"),
        ("axis wv.bin --pair t0w0 t0w1 --words old.txt --csv old.txt", "also an input"),
        ("axis wv.bin --pair t0w0 t0w1 --title T", "add --plot"),
        ("axis wv.bin --pair t0w0 t0w1 --csv table.xlsx", "name it .csv"),
        ("change old.txt", "needs two corpora"),
        ("change old.txt new.txt --plot a.doc", "file extension"),
        ("bootstrap old.txt", "choose one statistic"),
        ("bootstrap old.txt --cosine a b --max-missing 1", "--max-missing"),
        ("bootstrap old.txt old.txt --cosine a b", "twice"),
        ("usage wv.bin yak old.txt", "does not occur in the group 'old'"),
    ],
)
def test_errors_name_the_cause(line, cause):
    assert cause in run(f"measure {line}", status=1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "rose\nlily\ncafé"),
        ("a.txt", "\ufeff# flowers\r\n rose \r\n\r\nlily\r\ncafe\u0301\r\n"),
        ("a.txt", "rose, lily,\ncafé\n"),
        ("a.txt", "rose lily café\n"),
        ("a.txt", "'rose', 'lily', 'café'"),
        ("a.txt", "\u201crose\u201d, \u2018lily\u2019, café"),
        ("a.txt", "rose\tlily\tcafé"),
        ("a.csv", '"rose";"lily";"café"\n'),
        ("a.csv", "rose,\nlily,\ncafé,\n"),
        ("a.csv", "Word\nrose\nlily\ncafé\n"),
        ("a.csv", "My flowers,\n\n,word\n0,rose\n1,lily\n2,café\n"),
        ("a.csv", "sep=;\nword;\nrose;\nlily;\ncafé;\n"),
        ("a.json", '["rose", "lily", "café"]'),
    ],
)
def test_a_list_as_people_save_it(name, text):
    Path(name).write_bytes(text.encode())
    assert words_in(name, "utf-8") == ["rose", "lily", "café"]


def test_a_text_file_has_a_heading_if_it_is_named_and_words_keep_their_apostrophes():
    Path("a.txt").write_text("Old\n'tis\no'\n")
    assert words_in("a.txt:Old", "utf-8") == ["'tis", "o'"]


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ("a.txt", "rich poor\nnew  old\n"),
        ("a.txt", "rich\tpoor\n\nnew\told"),
        ("a.txt", "rich, poor\nnew, old"),
        ("a.txt:High,Low", "High Low\nrich poor\nnew old"),
        ("a.csv", "Word 1;Word 2;note\nrich;poor;\nnew;old;x\n"),
        ("a.csv:positive,negative", "negative,positive\npoor,rich\nold,new\n"),
    ],
)
def test_pairs_as_people_save_them(given, text):
    Path(given.partition(":")[0]).write_text(text)
    assert pairs_in(given, "utf-8") == [("rich", "poor"), ("new", "old")]


@pytest.mark.parametrize(
    ("read", "given", "data", "cause"),
    [
        (words_in, "a.csv", b"x,y\nrose,wasp\n", "several columns.*a.csv:y"),
        (words_in, "a.csv:z", b"x,y\nrose,wasp\n", "no column 'z'"),
        (words_in, "a.csv", b"caf\xe9\n", "--set-encoding"),
        (words_in, "a.csv", b"Flowers\nrose\nlily\n", "may be a header.*a.csv:Flowers;"),
        (words_in, "a.txt", b"Flowers\nrose\nlily\n", "may be a header.*a.txt:Flowers;"),
        (words_in, "a.txt", b"word\nrose\nlily\n", "may be a header"),
        (words_in, "a.txt", b"rose\tflower\nlily\tflower\n", "several columns"),
        (words_in, "a.txt", b"rose,12\nlily,5\n", "several columns"),
        (pairs_in, "a.txt", b"Male Female\nhe she\n", "may be a header"),
        (pairs_in, "a.csv", b"positive,negative\nrich,poor\n", "may be a header"),
        (pairs_in, "a.csv", b"rich,poor\nnew,\n", "not two words"),
    ],
)
def test_an_ambiguous_file_is_refused(read, given, data, cause):
    Path(given.partition(":")[0]).write_bytes(data)
    with pytest.raises(BadValue, match=cause):
        read(given, "utf-8")


def test_usage_joins_the_phrases_of_the_model():
    lines = [f"{line} free trade {line}" for line in LINES]
    phrases = Phrases(lines, min_count=100, threshold=0.01)
    model = Word2Vec(lines, vector_size=6, epochs=1, workers=1, phrases=phrases)
    assert "free_trade" in model.wv
    model.save("model.wordvec")
    pandas.DataFrame({"year": [0, 1] * 100, "text": lines}).to_csv("trade.csv")
    expected = evaluate.a_la_carte(model, lines).usage("free_trade", [0, 1] * 100, permutations=9)
    found = run(
        "measure usage model.wordvec free_trade trade.csv --by year --permutations 9 --json"
    )
    assert found["distance"] == pytest.approx(expected.distance, rel=1e-3)


def test_info_shows_each_setting_once():
    Word2Vec(LINES, vector_size=6, window=3, epochs=1, workers=1).save("model.wordvec")
    shown = run("info model.wordvec")
    assert "window=3" in shown and shown.count("window ") == 0
