"""Metadata, and filters on it."""

import datetime
import enum
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from wordvec import DocumentIndex, KeyedVectors, WordvecError
from wordvec.documents.index import metadata
from wordvec.io import container

RANDOM = np.random.default_rng(0)
WORDS = [f"w{number}" for number in range(20)]
WV = KeyedVectors.from_arrays(WORDS, RANDOM.normal(size=(20, 8)).astype(np.float32))
TEXTS = [" ".join(RANDOM.choice(WORDS, RANDOM.integers(3, 9))) for _ in range(90)]
RECORDS = [
    {"lang": ["en", "de", None][n % 3], "year": 2000 + n % 30, "price": n / 4, "open": n % 2 == 0}
    | ({"tags": [f"t{n % 4}", f"t{n % 5}"]} if n % 7 else {})
    for n in range(90)
]
FILTERS = [
    ({"lang": "en"}, lambda r: r["lang"] == "en"),
    ({"lang": None}, lambda r: r["lang"] is None),
    ({"lang": "fr"}, lambda r: False),
    ({"lang": {"en", "de"}, "open": True}, lambda r: r["lang"] and r["open"]),
    ({"lang": {"!=": "en"}}, lambda r: r["lang"] != "en"),
    ({"lang": []}, lambda r: False),
    ({"year": range(2020, 2025)}, lambda r: 2020 <= r["year"] < 2025),
    ({"year": range(2000, 2030, 2)}, lambda r: r["year"] % 2 == 0),
    ({"year": np.array([2001, 2007])}, lambda r: r["year"] in (2001, 2007)),
    ({"price": range(3, 5)}, lambda r: 3 <= r["price"] < 5),
    ({"price": {">": 3, "<=": 7.25}}, lambda r: 3 < r["price"] <= 7.25),
    ({"price": {">": 7, "<": 3}}, lambda r: False),
    ({"tags": "t3"}, lambda r: "t3" in r.get("tags", ())),
    ({"tags": None}, lambda r: "tags" not in r),
    ({}, lambda r: True),
]


def ids(hits):
    return [hit.id for hit in hits]


@pytest.mark.parametrize("name", ["bm25", "tfidf", "mean", "wmd"])
def test_a_filter_gives_the_answers_of_filtering_a_full_ranking(name, tmp_path):
    vectors = WV if name in ("mean", "wmd") else None
    index = DocumentIndex(TEXTS[:80], name, vectors=vectors, metadata=RECORDS[:80])
    index.add(TEXTS[80:], metadata=RECORDS[80:])
    index.remove([3, 81])
    whole, near = index.search("w1 w2 w3", 100), index.similar(0, 100)
    for is_loaded in (False, True):
        if is_loaded:
            index.save(tmp_path / "index.wordvec")
            index = DocumentIndex.load(tmp_path / "index.wordvec")
        for where, keeps in FILTERS[:: 4 if name == "wmd" else 1]:
            expected = [hit for hit in whole if keeps(RECORDS[hit.id])][:5]
            found = index.search("w1 w2 w3", 5, where=where)
            assert ids(found) == ids(expected), where
            assert [hit.score for hit in found] == pytest.approx([hit.score for hit in expected])
            assert [hit.metadata for hit in found] == [RECORDS[hit.id] for hit in found]
        where, keeps = FILTERS[0]
        assert (
            ids(index.similar(0, 5, where=where))
            == [hit.id for hit in near if keeps(RECORDS[hit.id])][:5]
        )
        [batch, *_] = index.search(["w1 w2 w3"] * 6, 5, where=where)
        assert ids(batch) == ids(index.search("w1 w2 w3", 5, where=where))


def test_the_approximate_index_finds_topn_under_any_filter():
    random = np.random.default_rng(1)
    clusters = random.integers(40, size=12_000)
    rows = random.normal(size=(40, 16))[clusters] + random.normal(size=(12_000, 16)) / 2
    records = [{"n": n % 100, "cluster": int(one)} for n, one in enumerate(clusters)]
    index = DocumentIndex(embeddings=rows, metadata=records, indexer={"expansion_search": 32})
    exact, queries = DocumentIndex(embeddings=rows, metadata=records), rows[clusters == 39][:20]
    shares = [{"n": range(50)}, {"n": range(8)}, {"n": 0}, {"cluster": range(20)}, {"cluster": 3}]
    for where in shares:
        pairs = zip(*(one.search(queries, where=where) for one in (index, exact)), strict=True)
        recalls = [len(set(ids(ours)) & set(ids(right))) / 10 for ours, right in pairs]
        assert np.mean(recalls) > 0.85, where
        assert len(index.search(queries[0], 50, where=where)) == 50
    assert index.search(queries[0], where={"n": 100}) == []


def test_values_are_read_back_and_dates_compare():
    day = datetime.date(2024, 3, 1)
    record = {"a": "", "b": 2**70, "c": [1, "x"], "d": {"e": None}, "f": "\udc80", "g": True}
    odd = {"day": day, "a": np.float32("nan"), "b": np.int64(1), "c": {"y"}, "g": 1}
    index = DocumentIndex(["x", "x", "x"], metadata=[record, odd, None])
    assert [hit.metadata for hit in pickle.loads(pickle.dumps(index.search("x")))] == [
        record,
        {"day": "2024-03-01", "a": None, "b": 1, "c": ["y"], "g": 1},
        {},
    ]
    index.metadata(0)["c"].append("edited")
    assert index.metadata(0) == record
    assert [ids(index.search("x", where={"g": value})) for value in (True, 1)] == [[0], [1]]
    for bound in day, pd.Timestamp(day), np.datetime64("2024-02-29T23:00"), "2024":
        assert ids(index.search("x", where={"day": {">=": bound}})) == [1]
    assert index.search("x", where={"day": {">": day}}) == []


def test_metadata_from_tables(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("id,text,lang,stars\n7,red fox,en,4.5\n,,,\n8,red hen,,3\n", encoding="utf-8")
    expected = [{"lang": "en", "stars": 4.5}, {"lang": None, "stars": 3}]
    frame = pd.read_csv(path).dropna(how="all")
    for source in path, frame, frame.to_dict("records"):
        for named in True, ["lang", "stars"]:
            index = DocumentIndex(source, id_column="id", metadata=named)
            assert [index.metadata(7), index.metadata(8)] == expected
    index.save(tmp_path / "index.wordvec")
    index = DocumentIndex.load(tmp_path / "index.wordvec")
    index.add([{"id": 9, "text": "red cow", "lang": "de", "stars": 1}])
    index.add({10: "red ant"})
    assert ids(index.search("red", where={"lang": {"de", None}})) == [8, 9, 10]
    for apart in frame[["lang", "stars"]], {8: expected[1], 7: expected[0]}:
        index = DocumentIndex({7: "a", 8: "b"}, metadata=apart)
        assert [index.metadata(7), index.metadata(8)] == expected
    index = DocumentIndex(frame.set_index("id"), column="text", metadata="lang")
    assert index.metadata(7) == {"lang": "en"}
    assert DocumentIndex(path, id_column="id").metadata(7) == {}


def test_no_column_of_metadata_is_lost(tmp_path):
    late = DocumentIndex([{"text": "a b"}] * 1000 + [{"text": "a c", "n": 1}], metadata=True)
    assert ids(late.search("a", where={"n": 1})) == [1000]
    (tmp_path / "a.csv").write_text("text,n\na b,1\n", encoding="utf-8")
    (tmp_path / "b.csv").write_text("text,n,m\na c,2,3\n", encoding="utf-8")
    with pytest.raises(WordvecError, match="a column 'm'"):
        DocumentIndex(tmp_path, metadata=True)


def test_a_later_file_is_read_by_the_types_that_the_index_has(tmp_path):
    def file(*rows, header="id,text,zip,rank,open"):
        path = tmp_path / "rows.csv"
        path.write_text("\n".join([header, *rows]), encoding="utf-8")
        return path

    options = {"column": "text", "id_column": "id", "metadata": True}
    index = DocumentIndex(file("A1,a,01234,1,true", "17,a,12345,3,false"), **options)
    assert index.upsert(file("17,a,12345,2,NA", "18,a,54321,high,true")) == ["17", 18]
    assert index.upsert(file("18,a,54321,NA,true", "B2,a,1.10,high,?")) == [18, "B2"]
    assert [[*index.metadata(id).values()] for id in index] == [
        ["01234", 1, True],
        ["12345", 2, None],
        ["54321", None, True],
        ["1.10", "high", "?"],
    ]
    index.add({"C3": "a"}, metadata=file("12345,5", header="ZIP,Rank"))
    assert ids(index.search("a", where={"zip": "12345", "rank": range(2, 9)})) == ["17", "C3"]


def test_times_compare_however_they_are_spelt():
    times = ["2024-01-05T10:00:00Z", "2024-01-05 13:00", "2024-01-05T15:00+05:00", "2024-01-06"]
    times += ["2024-01-06T00:00:00", "2024-13-45T00 is no time"]
    index = DocumentIndex(["a"] * 3, metadata=[{"at": time} for time in times[:3]])
    index.add(["a"] * 3, metadata=[{"at": time} for time in times[3:]])
    index = pickle.loads(pickle.dumps(index))
    assert [index.metadata(id)["at"] for id in index] == times
    for condition, expected in [
        ({"<": datetime.datetime(2024, 1, 5, 12)}, [0, 2]),
        ({">": "2024-01-05T10:00", "<=": "2024-01-06"}, [1, 3, 4]),
        (pd.Timestamp("2024-01-05 11:00", tz="Europe/Berlin"), [0, 2]),
    ]:
        assert ids(index.search("a", where={"at": condition})) == expected


@pytest.mark.parametrize("day", ["05/01/2024", "1/5/24 9:30", "5.1.2024", "2024/1/5", "5 Jan 2024"])
def test_dates_in_other_forms_are_not_ordered_as_text(day):
    index = DocumentIndex(["a", "a"], metadata=[{"day": "2024-01-05"}, {"day": day}])
    assert ids(index.search("a", where={"day": day})) == [1]
    with pytest.raises(WordvecError, match=f"holds '{day}'"):
        index.search("a", where={"day": {">=": datetime.date(2024, 1, 1)}})


def test_an_enumeration_is_its_value():
    language = enum.Enum("Language", {"ENGLISH": "en"}, type=str).ENGLISH
    index = DocumentIndex(["a", "a"], metadata=[{"lang": language}, {"lang": "en"}])
    for value in language, "en":
        assert ids(index.search("a", where={"lang": value})) == [0, 1]


def test_vectors_are_queries_in_any_container():
    index, rows = DocumentIndex(embeddings=np.eye(2)), np.eye(2, dtype=np.float32)
    for one in (0.0, 1.0), list(rows[1]):
        assert ids(index.search(one, 1)) == [1]
    for several in rows.tolist(), list(rows):
        assert [*map(ids, index.search(several, 1))] == [[0], [1]]


def test_upsert(tmp_path):
    index = DocumentIndex({"a": "old text", "b": "text"}, metadata={"a": {"owner": "private"}})
    assert index.upsert({"a": "new text", "c": "more"}, metadata={"c": {"n": 1}}) == ["a", "c"]
    assert (sorted(index), index["a"], index.metadata("a")) == (["a", "b", "c"], "new text", {})
    assert index.search("old") == []
    index.save(tmp_path / "index.wordvec")
    assert b"private" not in (tmp_path / "index.wordvec").read_bytes()
    assert DocumentIndex.load(tmp_path / "index.wordvec").search("text", where={"owner": "x"}) == []


def test_refusals_name_the_cause_and_change_nothing(monkeypatch):
    monkeypatch.setattr(metadata, "MAX_FIELDS", 3)
    index = DocumentIndex({"a": "red"}, metadata=[{"year": 2020}], embeddings=[[1, 0]])
    vector = {"embeddings": [[0, 1]]}
    for call, message in [
        (lambda: index.search("red", where={"yaer": 1}), "no field 'yaer'.*'year'"),
        (lambda: index.search("red", where={"year": "2020"}), "'year' holds numbers"),
        (lambda: index.search("red", where={"year": {"$gt": 1}}), r"operator on 'year'.*\$gt"),
        (lambda: index.search("red", where={"year": {">": None}}), "missing value"),
        (lambda: index.search("red", where={"year": lambda year: True}), "'year' cannot hold"),
        (lambda: index.search("red", where={"year": {}}), "on 'year' is empty"),
        (lambda: index.search("red", where={"year": [[1]]}), "cannot compare 'year'"),
        (lambda: index.search("red", where={"year": range(0, 10**12, 2)}), "give a range"),
        (lambda: index.search("red", where="year == 2020"), "give a dict"),
        (lambda: index.search(embedding=[1, 2, 3]), "3 numbers, and the index of 2"),
        (lambda: index.search(["a", "b"], embedding=[1, 2]), "1 vectors for 2"),
        (lambda: index.upsert({"a": "x"}, embeddings=[[1, 2, 3]]), "3 numbers, and the index of 2"),
        (lambda: index.upsert({"a": "x"}, embeddings=[[1, np.nan]]), "row 0 of embeddings"),
        (lambda: index.upsert({"a": "x"}), "give embeddings="),
        (lambda: index.upsert(["x"], **vector), "needs the documents' ids"),
        (lambda: index.add(["x", "y"], embeddings=[[1, 2], [3]]), "row 1 of embeddings has 1"),
        (lambda: index.add(["x", "y"], **vector), r"\(1, 2\), for 2 documents"),
        (lambda: index.upsert({"a": "x"}, metadata=[{}, {}], **vector), "for 2 of 1"),
        (lambda: index.upsert({"a": "x"}, metadata={"b": {}}, **vector), "metadata for 'b'"),
        (lambda: index.upsert({"a": "x"}, metadata=[{"n": b"1"}], **vector), "'n' cannot hold"),
        (lambda: index.upsert({"a": "x"}, metadata=[{1: 1}], **vector), "by a string"),
        (lambda: index.add(["x"], metadata=[dict.fromkeys("abc")], **vector), "at most 3 fields"),
        (lambda: index.add(["x"], metadata=["lang"], **vector), "no table"),
        (lambda: index.add(["x"], metadata=[1.5], **vector), "a dict for each"),
    ]:
        with pytest.raises(WordvecError, match=message):
            call()
    assert [(*hit[::2], hit.metadata) for hit in index.search([1.0, 0])] == [
        ("a", "red", {"year": 2020})
    ]


@pytest.mark.parametrize("name", ["field.0.codes", "field.0.value_offsets", "0.firsts"])
@pytest.mark.parametrize("change", [lambda array: array + 9, lambda array: array[1:]])
def test_damaged_files(tmp_path, name, change):
    path = Path(tmp_path, "index.wordvec")
    DocumentIndex(["a b c d", "a"], metadata=[{"n": 1}, {"n": 2}], passages=2).save(path)
    good = container.load(path)
    arrays = {**good.arrays, name: change(good.arrays[name])}
    container.save(tmp_path / "bad.wordvec", good.kind, good.info, arrays)
    with pytest.raises(WordvecError, match="damaged"):
        DocumentIndex.load(tmp_path / "bad.wordvec").search("a")
