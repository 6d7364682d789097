import gzip
import json
import random
from dataclasses import astuple

import ir_measures
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from ir_measures import AP, RR, R, nDCG

from wordvec import DocumentIndex, WordvecError, WordvecWarning
from wordvec.cli.evaluate import command
from wordvec.evaluate import evaluate_search
from wordvec.evaluate.judgements import read_judgements, read_queries

QUERIES = {"1": 'open "the" file', "2": "sort a list, or a set"}
JUDGED = {"1": {"007": 2, "7": -1}, "2": {"10": 1, "1e3": 0}}
ROWS = [(query, id, grade) for query, own in JUDGED.items() for id, grade in own.items()]
DOCUMENTS = {"007": "Close the file.", 7: "Open the file.", 10: "Sort a list."}


def lines(form, rows=ROWS):
    return "".join(form.format(*row) + "\n" for row in rows)


@pytest.mark.parametrize("k", [1, 5, 100])
def test_the_measures_are_ir_measures(k):
    draw = random.Random(k)
    ids = [*range(30), "007", "1e3", "1.50", "a", "B", "é"]
    index = DocumentIndex({id: " ".join(draw.choices("abcde", k=2)) for id in ids})  # many tie
    queries = {n: " ".join(draw.choices("abcdef", k=2)) for n in range(60)} | {5: "no hit"}
    judged = {
        n: {id: draw.choice([-1, 0, 0, 1, 2, 3]) for id in draw.sample([*ids, "gone"], 1 + n % 20)}
        for n in range(5, 63)
    } | {6: {3: 0}}
    with pytest.warns(WordvecWarning, match="3 judged queries have no text"):
        report = evaluate_search(index, queries, judged, k)
    qrels = {str(n): {str(id): grade for id, grade in own.items()} for n, own in judged.items()}
    run = {str(n): {str(h.id): h.score for h in index.search(q, k)} for n, q in queries.items()}
    measures = [nDCG @ k, RR @ k, R @ k, AP @ k]
    means = ir_measures.calc_aggregate(measures, qrels, run)
    assert astuple(report)[:4] == pytest.approx([means[one] for one in measures], abs=1e-12)
    assert report.ndcg > 0 and report.queries.keys() == qrels.keys()
    for one in ir_measures.iter_calc(measures, qrels, run):
        own = astuple(report.queries[one.query_id])[measures.index(one.measure)]
        assert own == pytest.approx(one.value, abs=1e-12)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("qrels", lines("{} 0 {} {}")),
        ("qrels.txt", "\ufeff\n" + lines("{}  Q0 {}\t{} \r") + "\n"),
        ("qrels.tsv", lines("{}\t0\t{}\t{}")),
        ("test.tsv", "query-id\tcorpus-id\tscore\n" + lines("{}\t{}\t{}")),
        ("bare.tsv", lines("{}\t{}\t{}.0")),
        ("bare.csv", lines("{}, {}, {}")),
        ("a.csv", "Relevance;Query ID;doc_id\n" + lines("{2};{0};{1}") + ";;\n"),
        ("a.jsonl", lines('{{"query-id": {}, "corpus-id": "{}", "score": {}}}')),
    ],
)
def test_judgements_are_read_as_they_are_published(name, text, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(text.encode()))
    assert read_judgements(tmp_path / name, "utf-8") == JUDGED
    assert read_judgements(tmp_path / f"{name}.gz", "utf-8") == JUDGED


def test_judgements_and_queries_may_be_in_memory():
    frame = pd.DataFrame(ROWS, columns=["qid", "docno", "label"])
    for given in (ROWS, frame, frame.to_dict("list"), [ir_measures.Qrel(*row) for row in ROWS]):
        assert read_judgements(given, "utf-8") == JUDGED
    for given in (QUERIES.items(), pd.DataFrame({"query": QUERIES.values(), "qid": [1, 2]})):
        assert read_queries(given, "utf-8") == QUERIES


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("queries.jsonl", '{{"_id": "{0}", "text": {2}, "metadata": {{}}}}'),
        ("queries.tsv", "{0}\t{1}"),
        ("floats.tsv", "{0}.0\t{1}\t"),
        ("topics", "<top>\n<num> Number: 00{0}\n<title> Topic: {1}\n\n<desc> More\n</top>"),
        ("topics.xml", '<topic number="{0}">\n<query>{1}</query><question>?</question></topic>'),
    ],
)
def test_queries_are_read_as_they_are_published(name, form, tmp_path):
    (tmp_path / name).write_text(lines(form, [(*q, json.dumps(q[1])) for q in QUERIES.items()]))
    assert read_queries(tmp_path / name, "utf-8") == QUERIES


@pytest.mark.parametrize("first", ["cancer", "heart disease", "diet and heart disease"])
def test_a_short_first_query_is_no_header(first, tmp_path):
    queries = {"q-a": first, "q-b": "is it safe to eat eggs", "q-c": "how much sleep is enough"}
    (tmp_path / "q.tsv").write_text(lines("{}\t{}", queries.items()))
    assert read_queries(tmp_path / "q.tsv", "utf-8") == queries


@pytest.mark.parametrize(
    ("queries", "judged", "message"),
    [
        ({"q1": "file"}, JUDGED, "no judged query is in the queries"),
        (QUERIES, {1: {"d7": 1}}, "no judged document is in the index"),
        (QUERIES, {1: {7: 0.5}}, "whole number"),
        (QUERIES, {}, "no judgements"),
        (["open a file"], JUDGED, "not an id and a text"),
        ([(1, "a"), ("1", "b")], JUDGED, "two queries have the id '1'"),
        (QUERIES, "", "is empty"),
        (QUERIES, "1 0 7 1\n2 0 10\n", "line 2"),
        (QUERIES, "1 Q0 7 1 0.5 run\n2 Q0 10 1 0.4 run\n", "run"),
    ],
)
def test_what_cannot_be_scored_is_refused(queries, judged, message, tmp_path):
    if isinstance(judged, str):
        (tmp_path / "qrels").write_text(judged)
        judged = tmp_path / "qrels"
    with pytest.raises(WordvecError, match=message):
        evaluate_search(DocumentIndex(DOCUMENTS), queries, judged)


def test_the_command_scores_an_index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DocumentIndex(DOCUMENTS).save("i.wordvec")
    (tmp_path / "q.tsv").write_text(lines("{}\t{}", QUERIES.items()))
    (tmp_path / "qrels").write_text(lines("{} 0 {} {}"))

    def run(more):
        return CliRunner().invoke(command, f"i.wordvec --queries q.tsv {more}")

    assert ["MRR@10", "0.7500"] in map(str.split, run("--judgements qrels").stdout.splitlines())
    [report] = json.loads(run("--qrels qrels -k 1 --json").stdout)
    assert (report["recall"], report["queries"]["2"]["ndcg"], report["covered"]) == (0.5, 1, 2)
    assert "needs --queries and --judgements" in run("").stderr
    assert "--pairs is for vectors" in run("--qrels qrels --pairs simlex999").stderr


def test_each_query_is_searched_with_its_own_vector():
    rows = np.random.default_rng(0).normal(size=(300, 8))
    index, queries = DocumentIndex(embeddings=rows), dict.fromkeys(range(300), "")
    judged = {n: {n: 1} for n in range(299, 9, -1)}
    assert evaluate_search(index, queries, judged, embedding=rows).mrr == 1
    with pytest.raises(WordvecError, match="for 300 queries"):
        evaluate_search(index, queries, judged, embedding=rows[10:])
