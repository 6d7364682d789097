"""How well an index ranks the documents that were judged relevant to some queries."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordvec.base import checks
from wordvec.base.display import Cells
from wordvec.errors import BadType, BadValue, warn
from wordvec.evaluate.reports import Report

MEASURES = {"ndcg": "nDCG", "mrr": "MRR", "recall": "recall", "map": "MAP"}
_QUERIES_AT_ONCE = 256


@dataclass(frozen=True, kw_only=True)
class SearchScore:
    """The measures of the first k hits. A document is relevant from grade 1.

    Attributes
    ----------
    ndcg : float
        The sum of grade / log2(rank + 1), over the best possible. A negative grade gains 0.
    mrr : float
        1 / rank of the first relevant document.
    recall : float
        The share of the relevant documents that were found.
    map : float
        The mean precision at each relevant document, with 0 for one that was not found.
    """

    ndcg: float
    mrr: float
    recall: float
    map: float


@dataclass(frozen=True, kw_only=True, repr=False)
class SearchReport(Report, SearchScore):
    """The means of `ndcg`, `mrr`, `recall` and `map` over the judged queries.

    Attributes
    ----------
    k : int
        How many hits were scored.
    queries : dict of str to SearchScore
        By each judged query's id.
    relevant : int
        The judgements of grade 1 or more.
    covered : int
        Those whose document the index has.
    """

    k: int
    queries: dict[str, SearchScore]
    relevant: int
    covered: int

    def _table(self) -> tuple[str, Cells]:
        scores = {measure: getattr(self, name) for name, measure in MEASURES.items()}
        return (
            f"Search: {len(self.queries):,} queries; the index has {self.covered:,} of their "
            f"{self.relevant:,} relevant documents",
            [[f"{name}@{self.k}" for name in scores], [f"{s:.4f}" for s in scores.values()]],
        )


def evaluate_search(
    index: Any,
    queries: Any,
    judgements: Any,
    k: int = 10,
    *,
    embedding: ArrayLike | None = None,
    encoding: str = "utf-8",
    **options: Any,
) -> SearchReport:
    """Search for each judged query, and give ir-measures' nDCG@k, RR@k, R@k and AP@k.

    Ids are compared as strings, so 7 is "7". A document without a judgement is not relevant, and a
    query without any is left out. A judged query that `queries` lacks scores 0, with a warning.

    Parameters
    ----------
    index : DocumentIndex
        With the ids that the judgements have.
    queries : path, table or dict
        Each query's id and text: BEIR's queries.jsonl, any other table of the two, or TREC's
        topics, whose titles are searched for.
    judgements : path, table or dict
        TREC's qrels, BEIR's TSV or any table of its three columns, (query, document, grade) tuples,
        or {query: {document: grade}}.
    k : int, default 10
        How many hits to score.
    embedding : array, default None
        Your own vector for each of `queries`, in their order, judged or not.
    encoding : str, default "utf-8"
        The encoding of both files.
    **options
        For `index.search`, such as `where`.

    Examples
    --------
    >>> from wordvec import DocumentIndex
    >>> index = DocumentIndex({"a": "Open the file.", "b": "Sort a list.", "c": "Close a file."})
    >>> report = evaluate_search(index, {1: "open file"}, {1: {"b": 1, "c": 1}})
    >>> report.mrr, report.recall
    (0.5, 0.5)
    """
    from wordvec.evaluate.judgements import read_judgements, read_queries

    if not (hasattr(index, "search") and hasattr(index, "__iter__")):
        raise BadType(f"expected a DocumentIndex, not {type(index).__name__}", "build or load one")
    if "topn" in options:
        raise BadType("evaluate_search takes no topn", "give k")
    k, judged = checks.integer("k", k), read_judgements(judgements, encoding)
    texts, known = read_queries(queries, encoding), set(map(str, index))
    _check_shared("query", judged, texts, "the queries")
    _check_shared("document", (id for own in judged.values() for id in own), known, "the index")
    asked, vectors = [query for query in texts if query in judged], None
    if embedding is not None:
        if (rows := np.asarray(embedding)).shape[:1] != (len(texts),):
            problem = f"embedding has the shape {rows.shape}, for {len(texts):,} queries"
            raise BadValue(problem, "give a row for each, judged or not")
        vectors = rows[[query in judged for query in texts]]
    if lost := [query for query in judged if query not in texts]:
        warn(f"{len(lost):,} judged queries have no text, and score 0: the first is {lost[0]!r}")
    scores = {query: _score({}, grades, k) for query, grades in judged.items()}
    for start in range(0, len(asked), _QUERIES_AT_ONCE):
        some = asked[start : start + _QUERIES_AT_ONCE]
        if vectors is not None:
            options["embedding"] = vectors[start : start + _QUERIES_AT_ONCE]
        found = index.search([texts[query] for query in some], k, **options)
        for query, hits in zip(some, found, strict=True):
            scores[query] = _score({str(hit.id): hit.score for hit in hits}, judged[query], k)
    relevant = [id for own in judged.values() for id, grade in own.items() if grade > 0]
    means = {
        name: math.fsum(getattr(one, name) for one in scores.values()) / len(scores)
        for name in MEASURES
    }
    covered = sum(id in known for id in relevant)
    return SearchReport(**means, k=k, queries=scores, relevant=len(relevant), covered=covered)


def _check_shared(kind: str, judged: Iterable[str], known: Iterable[str], where: str) -> None:
    if set(known).isdisjoint(ids := list(judged)):
        raise BadValue(
            f"no judged {kind} is in {where}: the judgements have ids such as {ids[:1]!r:.60}, and "
            f"{where} such as {sorted(known)[:1]!r:.60}",
            "give both the same ids",
        )


def _score(hits: Mapping[str, float], grades: Mapping[str, int], k: int) -> SearchScore:
    """Ties fall as in ir-measures, which takes RR@k from MS MARCO and the rest from trec_eval.

    The first puts the lower id first. The second puts it last, and compares scores as float32.
    """
    ranking = sorted(hits, key=lambda id: (np.float32(hits[id]), id), reverse=True)
    gains = [max(grades.get(id, 0), 0) for id in ranking]
    ranks = [rank for rank, gain in enumerate(gains, 1) if gain]
    if not ranks:
        return SearchScore(ndcg=0.0, mrr=0.0, recall=0.0, map=0.0)
    best = sorted((grade for grade in grades.values() if grade > 0), reverse=True)
    by_marco = sorted(hits, key=lambda id: (-hits[id], id))
    return SearchScore(
        ndcg=_discounted(gains) / _discounted(best[:k]),
        mrr=next(1 / rank for rank, id in enumerate(by_marco, 1) if grades.get(id, 0) > 0),
        recall=len(ranks) / len(best),
        map=sum(found / rank for found, rank in enumerate(ranks, 1)) / len(best),
    )


def _discounted(gains: list[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))
