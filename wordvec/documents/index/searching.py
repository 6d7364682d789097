"""From queries to hits: each representation's ranking, their fusion, and a reranker's order."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from wordvec.base.keys import Key
from wordvec.base.locks import cached_property
from wordvec.base.rows import Matrix
from wordvec.contextual.cross import CrossEncoder
from wordvec.documents.index import embeddings, passages
from wordvec.documents.index.batch import split_once
from wordvec.documents.index.filters import Where
from wordvec.documents.index.fusion import Fusion, Match, Ranking, ranked
from wordvec.documents.index.metadata import Record
from wordvec.documents.index.representation import Blocks, Representation, ScoredRows
from wordvec.documents.index.segments import Snapshot
from wordvec.documents.index.texts import Document, as_text
from wordvec.errors import BadType, BadValue
from wordvec.text.queries import tokens_as_typed
from wordvec.text.tokens import CHINESE, Splitter, tokenizer

CANDIDATES = 100  # of each ranking, for fusion and reranking

Reranker = Callable[[Any, list[Any]], Any]  # from a query and texts to their scores


class _Found(NamedTuple):
    id: Key
    score: float
    text: Document


class Hit(_Found):
    """A document that a search found. It unpacks as (id, score, text).

    Attributes
    ----------
    id : str or int
        The document's id.
    score : float
        Higher is nearer.
    text : str or list of tokens
        The document, as it was given.
    metadata : dict
        Its metadata.
    passage : str or list of tokens
        The part of a long document that matches best; all of a short one.
    """

    _find_passage: Callable[[], Document] | None = None

    @cached_property
    def metadata(self) -> Record:
        return {}

    @cached_property
    def passage(self) -> Document:
        return self._find_passage() if self._find_passage else self.text

    def __getstate__(self) -> dict[str, Any]:
        return {"metadata": self.metadata, "passage": self.passage}


def asked_by(
    snapshot: Snapshot, queries: list[Document] | None, given: Matrix | None, fusion: Fusion
) -> list[Any]:
    """The queries as each representation takes them, split as its documents were; or None."""
    weights = fusion.weights_of(snapshot.representations)
    asked: list[Any] = [None] * len(snapshot.representations)
    if given is not None:
        place = embeddings.receiver(snapshot.representations, of_queries=True)
        embeddings.check_size("the query", given, snapshot.vector_size(place))
        asked[place] = given
    by_function: dict[int, list[Document]] = {}  # which is called once for a query
    for place, (one, held) in enumerate(zip(snapshot.representations, snapshot.held, strict=True)):
        takes_text = weights[place] and one.reads_text and asked[place] is None
        if (own := queries) is None or not takes_text:
            continue
        if callable(one.tokens):
            if id(one.tokens) not in by_function:
                by_function[id(one.tokens)] = _split(own, tokenizer(one.tokens))
            own = by_function[id(one.tokens)]
        elif snapshot.has_tokens and one.tokens not in (None, *CHINESE):
            is_token, split = partial(one.has_token, held), tokenizer(one.tokens)
            own = _split(own, partial(_like_tokens, is_token, split, snapshot.has_text))
        asked[place] = one.queries(own)
    return asked


def _split(queries: list[Document], split: Splitter) -> list[Document]:
    return [split(query) if isinstance(query, str) else query for query in queries]


def _like_tokens(
    is_token: Callable[[Key], bool], split: Splitter, has_text: bool, query: str
) -> list[Key]:
    typed = tokens_as_typed(query, is_token, split)
    return [*typed, *(Counter(split(query)) - Counter(typed)).elements()] if has_text else typed


def hits(
    snapshot: Snapshot,
    asked: list[Any],
    topn: int,
    where: Where | None,
    fusion: Fusion,
    candidates: int = CANDIDATES,
    left_out: int = -1,
) -> list[list[Hit]]:
    """`asked` is as `asked_by` gives it. `left_out` is a document's position."""
    held, weights = snapshot.filtered(where), fusion.weights_of(snapshot.representations)
    places = [at for at, queries in enumerate(asked) if queries is not None and weights[at]]
    if not places:
        raise BadValue(
            "no representation with a weight above 0 can take this query",
            "give the query's vector as embedding= (--embedding), or its text",
        )
    depth = topn if len(places) == 1 else max(topn, candidates)
    depth = min(depth, len(snapshot) + 1)
    answers = [_rankings(snapshot, at, held[at], asked[at], depth, left_out) for at in places]
    results = []
    for number, rankings in enumerate(zip(*answers, strict=True)):
        best = rankings[0]
        if len(rankings) > 1:
            best = fusion.fused(rankings, [weights[at] for at in places], depth)[:topn]
        results.append([_hit(snapshot, match, asked, number) for match in best])
    return results


def _rankings(
    snapshot: Snapshot, place: int, held: Blocks[Any], queries: Any, depth: int, left_out: int
) -> Iterator[Ranking]:
    """For each query the best documents, each with the score of its best passage."""
    one, wanted = snapshot.representations[place], depth + (left_out >= 0)
    all_firsts = [segment.firsts[place] for segment in snapshot.segments]

    def matches(found: Sequence[ScoredRows], count: int) -> list[Match] | None:
        """None if a few documents' passages have crowded others out."""
        listed = []
        for start, firsts, (rows, scores) in zip(snapshot.starts, all_firsts, found, strict=True):
            numbers: Any = [None] * len(rows)
            if firsts is not None:
                order = np.lexsort([rows, -scores])
                owners, at = np.unique(firsts.searchsorted(rows[order], "right") - 1, True)
                if len(rows) >= count and len(owners) < wanted:
                    return None
                best, is_whole = order[at], firsts[owners + 1] - firsts[owners] == 1
                numbers = np.where(is_whole, np.array(None), rows[best] - firsts[owners]).tolist()
                rows, scores = owners, scores[best]
            scored = zip(rows.tolist(), scores.tolist(), numbers, strict=True)
            listed += [Match(start + row, score, place, number) for row, score, number in scored]
        return listed

    first_count = wanted if all(firsts is None for firsts in all_firsts) else 4 * wanted
    for number, found in enumerate(one.search(held, queries, first_count)):
        count = first_count
        while (listed := matches(found, count)) is None:
            count *= 4
            [found] = one.search(held, queries[number : number + 1], count)
        yield ranked(match for match in listed if match.position != left_out)[:depth]


def _hit(snapshot: Snapshot, match: Match, asked: list[Any], number: int) -> Hit:
    segment, row = snapshot.at(match.position)
    hit = Hit(segment.ids[row], match.score, segment.text(row))
    if segment.fields:
        hit.metadata = segment.record(row)
    for place in match.place, *range(len(asked)):
        if (one := snapshot.representations[place]).reads_text and asked[place] is not None:
            query = asked[place][number : number + 1]
            hit._find_passage = partial(_passage, one, query, hit.text, match.passage)  # noqa: SLF001
            break
    return hit


def _passage(one: Representation[Any], query: Any, text: Document, number: int | None) -> Document:
    """Where the document was searched whole, its passages are now searched among themselves."""
    parts = passages.split(text, one.passage_words or passages.WORDS)
    if number is None and len(parts) > 1:
        block = one.encode(*split_once(parts, [one]))
        [[(rows, _)]] = one.search(Blocks([block], [np.ones(len(parts), bool)]), query, 1)
        number = int(rows[0]) if len(rows) else 0
    return parts[number or 0]


_cross_encoder = lru_cache(2)(CrossEncoder)


def reranker(given: Any, workers: int | None) -> Reranker:
    """The function for what was given as `rerank`."""
    if isinstance(given, str | os.PathLike):
        given = _cross_encoder(os.fspath(given), workers=workers)
    if hasattr(given, "predict"):
        return lambda query, texts: given.predict([(as_text(query), as_text(t)) for t in texts])
    if not callable(given):
        raise BadType(
            f"rerank cannot be {given!r:.60}",
            "give a CrossEncoder or its name, or a function from a query and texts to their scores",
        )
    return given


def reranked(found: list[Hit], query: Document, score: Reranker, by_passages: bool) -> list[Hit]:
    if not found:
        return found
    given = score(query, [hit.passage if by_passages else hit.text for hit in found])
    try:
        scores = np.array(list(given), float).ravel()
    except (TypeError, ValueError):
        scores = np.empty(0)
    if len(scores) != len(found) or np.isnan(scores).any():
        raise BadValue(
            f"rerank gave {given!r:.60} for {len(found):,} texts",
            "return a number for each, in their order",
        )
    best = []
    for at in np.argsort(-scores, kind="stable").tolist():
        best.append(found[at]._replace(score=float(scores[at])))
        vars(best[-1]).update(vars(found[at]))
    return best
