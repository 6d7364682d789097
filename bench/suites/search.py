"""Searching documents: by keywords against bm25s, by word mover's distance against gensim,
every representation on one task, hybrids against their parts, and what a filter costs."""

import os
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bench import Case, Contender, Context, Trial, function
from bench.cases import Figures, Run
from bench.suites.contextual import MODEL
from bench.suites.tfidf import documents_file

TOPN = 10
K1, B = 1.2, 0.75
SAME = "Same ranking as wordvec, %"
NO_REUTERS = "Skipped: it needs NLTK's reuters, unzipped in NLTK_DATA."
GROUPS = 100  # into which documents fall at random, for filters to choose among


def _lines(context: Context) -> list[str]:
    return documents_file(context)[0].read_text("utf-8").split("\n")[:-1]


def _agreement(expected: list[list[float]], found: list[list[float]]) -> Figures:
    """Documents that tie may come in any order, so rankings are compared by their scores."""
    same = [
        len(ours) == len(theirs) and np.allclose(ours, theirs, rtol=1e-5)
        for ours, theirs in zip(expected, found, strict=True)
    ]
    return {SAME: 100 * float(np.mean(same))}


def keywords(context: Context) -> Case:
    from wordvec import Tfidf
    from wordvec.documents.index.index import DocumentIndex

    lines, random = _lines(context), np.random.default_rng(1)
    queries = []
    for row in random.integers(len(lines), size=200 if context.quick else 1000):
        words, size = lines[row].split(), int(random.integers(2, 9))
        start = random.integers(max(1, len(words) - size))
        queries.append(" ".join(words[start : start + size]))
    model = Tfidf(weighting="bm25", k1=K1, b=B, tokens="whitespace", workers=context.workers)
    index, matrix = DocumentIndex(lines, model), model.fit_transform(lines)
    expected = [[hit[1] for hit in hits] for hits in index.search(queries, TOPN)]

    def judged(rankings: Any) -> Figures:
        """Each document's score is taken from the matrix, so the ids must be right too."""
        scores = []
        for query, rows in zip(queries, rankings, strict=True):
            columns = [model.vocabulary_[word] for word in query.split()]
            sums = np.ravel(matrix[list(rows)][:, columns].sum(axis=1))
            scores.append(sums[sums > 0].tolist())
        return _agreement(expected, scores)

    def ours(name: str, search: Callable[[], Any]) -> Contender:
        return function(
            name,
            lambda _: search(),
            score=lambda found: judged([hit[0] for hit in hits] for hits in found),
        )

    contenders = [
        ours("wordvec", lambda: index.search(queries, TOPN)),
        ours("wordvec, a query a call", lambda: [index.search(q, TOPN) for q in queries]),
        replace(
            ours("wordvec, Tfidf.search", lambda: [model.search(q, matrix, TOPN) for q in queries]),
            once=True,
        ),
    ]
    if context.package("bm25s"):
        import bm25s

        peer = bm25s.BM25(method="lucene", k1=K1, b=B)
        peer.index([line.split() for line in lines], show_progress=False)
        options = {"k": TOPN, "n_threads": context.workers, "show_progress": False}
        contenders.append(
            function(
                "bm25s",
                lambda _: peer.retrieve([query.split() for query in queries], **options),
                score=lambda found: judged(found.documents),
                peer=True,
            )
        )
    settings = (
        f"The best {TOPN} of {len(lines):,} lines for runs of 2 to 8 of their words, with no stop "
        "words removed. Indexing is not timed. bm25s has its default NumPy backend."
    )
    return Case("BM25 search", contenders, work=len(queries), unit="queries", settings=settings)


def movers(context: Context) -> Case:
    from wordvec import Word2Vec
    from wordvec.similarities import WmdSimilarity

    size, asked = (500, 2) if context.quick else (5000, 3)
    lines = [line for line in _lines(context) if line.count(" ") >= 9]
    chosen = np.random.default_rng(1).permutation(len(lines))[: size + asked]
    texts = [lines[row].split()[:100] for row in chosen]
    queries, documents = texts[:asked], texts[asked:]
    wv = Word2Vec(context.corpus, epochs=2, workers=context.workers).wv
    wv.wmdistance(*queries[:2])  # imports the solver
    expected = WmdSimilarity(documents, wv, TOPN)[queries]

    def judged(found: Any) -> Figures:
        same = [
            np.shape(ours) == np.shape(theirs) and np.allclose(ours, theirs, rtol=0, atol=1e-6)
            for ours, theirs in zip(expected, found, strict=True)
        ]
        return {SAME: 100 * float(np.mean(same))}

    def contender(name: str, kind: Any, vectors: Any) -> Contender:
        search = lambda _: kind(documents, vectors, TOPN)[queries]  # noqa: E731
        return function(name, search, score=judged, peer=name != "wordvec")

    contenders = [contender("wordvec", WmdSimilarity, wv)]
    if context.package("gensim"):
        from gensim import similarities

        contenders.append(contender("gensim", similarities.WmdSimilarity, wv.to_gensim()))
    settings = (
        f"WmdSimilarity, built and then asked for the best {TOPN} of {len(documents):,} lines, cut "
        f"to 100 words, for {asked} other lines. Both must give the same lines, and scores to 1e-6."
    )
    return Case("Word mover's distance", contenders, work=asked, unit="queries", settings=settings)


class _Article(NamedTuple):
    headline: str
    body: str
    topics: set[str]


def _articles() -> list[_Article]:
    """Reuters-21578 (ApteMod) as NLTK's data has it, shuffled, without those that lack a part."""
    folder = Path(os.environ.get("NLTK_DATA", "~/nltk_data"), "corpora", "reuters").expanduser()
    if not folder.is_dir():
        return []
    articles = []
    for name, *topics in map(str.split, (folder / "cats.txt").read_text().splitlines()):
        headline, _, body = (
            (folder / name).read_text("latin-1").replace("&lt;", "<").partition("\n")
        )
        if headline.isupper() and len(words := body.split()) >= 20:
            articles.append(_Article(headline.lower(), " ".join(words), set(topics)))
    return [articles[at] for at in np.random.default_rng(1).permutation(len(articles))]


def _representations(context: Context, texts: list[str]) -> dict[str, dict[str, Any]]:
    """Each row's keywords for DocumentIndex. Models may learn from `texts`, which is not timed."""
    from wordvec import Doc2Vec, Word2Vec
    from wordvec.contextual import Encoder

    wv = Word2Vec(texts, tokens="words", sg=1, epochs=10, min_count=2, workers=context.workers).wv
    wv.wmdistance(["the"], ["a"])  # imports the solver
    rows: dict[str, dict[str, Any]] = {name: {"representation": name} for name in ("bm25", "tfidf")}
    rows |= {name: {"representation": name, "vectors": wv} for name in ("mean", "sif", "wmd")}
    doc2vec = Doc2Vec(texts, tokens="words", dm=0, epochs=20, min_count=2, workers=context.workers)
    rows["Doc2Vec, PV-DBOW"] = {"representation": doc2vec}
    rows["bm25 and sif"] = {"representation": ["bm25", "sif"], "vectors": wv}
    if context.package("onnxruntime"):
        encoder = Encoder(MODEL, workers=context.workers)
        rows["MiniLM"] = {"representation": encoder}
        rows["bm25 and MiniLM"] = {"representation": ["bm25", encoder]}
    return rows


def representations(context: Context) -> Case:
    from wordvec.documents.index.index import DocumentIndex

    title = "Finding news articles from their headlines"
    if not (everything := _articles()):
        return Case(title, [], settings=NO_REUTERS)
    articles = everything[: 100 if context.quick else 500]
    asked = articles[: len(articles) // 2]

    def contender(name: str, options: dict[str, Any]) -> Contender:
        def run(trial: Trial) -> Run:
            start = time.perf_counter()
            index = DocumentIndex(
                [one.body for one in articles], **options, workers=context.workers
            )
            built = time.perf_counter()
            found = index.search([one.headline for one in asked], TOPN + 1)
            seconds, first, shared = time.perf_counter() - built, 0, 0
            for own, hits in enumerate(found):
                rows = [hit.id for hit in hits]
                first += rows[:1] == [own]
                others = [articles[row] for row in rows if row != own][:TOPN]
                shared += sum(bool(other.topics & asked[own].topics) for other in others)
            figures = {
                "Own article first, %": 100 * first / len(asked),
                "Next ten on its topic, %": 100 * shared / TOPN / len(asked),
                "Indexing, s": built - start,
            }
            return Run(seconds, figures=figures)

        return Contender(name, run)

    rows = _representations(context, [article.body for article in everything])
    settings = (
        f"{len(asked):,} headlines against the bodies of {len(articles):,} articles of "
        "Reuters-21578, Distribution 1.0, whose topics Reuters and Carnegie Group assigned. The "
        f"word vectors (skip-gram) and Doc2Vec learn from all {len(everything):,} bodies and no "
        "headline."
    )
    contenders = [contender(name, options) for name, options in rows.items()]
    return Case(title, contenders, work=len(asked), unit="queries", settings=settings, repeats=1)


class _Query(NamedTuple):
    text: str
    relevant: set[int]
    left_out: int = -1


def _query_sets(articles: list[_Article], count: int) -> dict[str, list[_Query]]:
    """Two sets that seek one known article, and two that seek any on a topic."""
    from wordvec import Tfidf

    model, random, remembered = Tfidf(), np.random.default_rng(1), []
    weights, words = (
        model.fit_transform([one.body for one in articles]),
        model.get_feature_names_out(),
    )
    for at, row in enumerate(weights[:count]):
        drawn = random.choice(row.indices, 3, replace=False, p=row.data / row.data.sum(dtype=float))
        remembered.append(_Query(" ".join(words[drawn]), {at}))

    def on(topics: set[str]) -> set[int]:
        return {at for at, other in enumerate(articles) if other.topics & topics}

    asked = list(enumerate(articles[:count]))
    sizes = Counter(topic for one in articles for topic in sorted(one.topics))
    return {
        "Known: headline": [_Query(one.headline, {at}) for at, one in asked],
        "Known: three words": remembered,
        "Topic: headline": [_Query(one.headline, on(one.topics) - {at}, at) for at, one in asked],
        "Topic: name": [_Query(name, on({name})) for name, size in sizes.items() if size >= 3],
    }


def _ndcg(queries: list[_Query], found: list[list[Any]]) -> float:
    gains, scores = 1 / np.log2(np.arange(TOPN) + 2), []
    for query, hits in zip(queries, found, strict=True):
        rows = [hit[0] for hit in hits if hit[0] != query.left_out][:TOPN]
        if query.relevant:
            right = [at for at, row in enumerate(rows) if row in query.relevant]
            scores.append(gains[right].sum() / gains[: len(query.relevant)].sum())
    return 100 * float(np.mean(scores))


def hybrid(context: Context) -> Case:
    from wordvec import DocumentIndex, Word2Vec
    from wordvec.contextual import Encoder

    title = "Hybrid search against its parts"
    if not (everything := _articles()):
        return Case(title, [], settings=NO_REUTERS)
    articles = everything[: 100 if context.quick else 750]
    bodies, sets = [one.body for one in articles], _query_sets(articles, len(articles) // 3)
    texts, options = [one.body for one in everything], dict[str, Any](workers=context.workers)
    wv = Word2Vec(texts, tokens="words", sg=1, batched=True, epochs=10, min_count=2, workers=1).wv
    indexes = {"sif": DocumentIndex(bodies, ["bm25", "sif"], vectors=wv, **options)}
    if context.package("onnxruntime"):
        indexes["MiniLM"] = DocumentIndex(bodies, ["bm25", Encoder(MODEL, **options)], **options)
    scored: dict[str, Figures] = {}

    def contender(name: str, index: Any, parts: tuple[str, ...] = (), **options: Any) -> Contender:
        def search(_: Any) -> list[Any]:
            return [
                index.search([q.text for q in own], TOPN + 1, **options) for own in sets.values()
            ]

        def score(found: list[Any]) -> Figures:
            own = scored[name] = dict(zip(sets, map(_ndcg, sets.values(), found), strict=True))
            shares = [own[n] / max(scored[part][n] for part in parts) for n in sets if parts]
            return own | ({"Least share of the better part, %": 100 * min(shares)} if parts else {})

        return function(name, search, score=score)

    contenders = [contender("bm25", indexes["sif"], weights=[1, 0])]
    for name, index in indexes.items():
        contenders += [
            contender(name, index, weights=[0, 1]),
            contender(f"bm25 and {name}", index, ("bm25", name)),
            contender(f"bm25 and {name}, rrf", index, ("bm25", name), fusion="rrf"),
        ]
    settings = (
        f"nDCG@{TOPN} among {len(articles):,} articles of Reuters-21578. One is sought by its "
        "headline, or by three of its words drawn by TF-IDF weight. The others on a topic, as "
        "Reuters and Carnegie Group assigned it, are sought by a headline or by the topic's name."
    )
    work = sum(map(len, sets.values()))
    return Case(title, contenders, work=work, unit="queries", settings=settings, repeats=1)


@lru_cache(1)
def _short_texts(corpus: Path, count: int) -> list[str]:
    words = corpus.read_text("utf-8").split()
    size = max(1, len(words) // count)
    return [" ".join(words[at : at + size]) for at in range(0, size * count, size)]


def filters(kind: str, context: Context) -> Case:
    from wordvec import DocumentIndex, DocumentVectors, Word2Vec

    texts = _short_texts(context.corpus, 20_000 if context.quick else 1_000_000)
    random, options = np.random.default_rng(1), dict[str, Any](workers=context.workers)
    groups = random.integers(GROUPS, size=len(texts))
    metadata = [{"group": group} for group in groups.tolist()]
    drawn = random.integers(len(texts), size=50 if kind == "exact" or context.quick else 500)
    queries: Any = [" ".join(texts[row].split()[: random.integers(2, 9)]) for row in drawn]
    if kind == "keywords":
        index = whole = DocumentIndex(texts, metadata=metadata, **options)
    else:
        model = DocumentVectors(Word2Vec(context.corpus, epochs=1, **options).wv, weighting="sif")
        rows, queries = model.fit_transform(texts), model.transform(queries)
        index = whole = DocumentIndex(embeddings=rows, metadata=metadata, **options)
        if kind == "approximate":
            index = DocumentIndex(embeddings=rows, metadata=metadata, indexer=True, **options)
    checked = [[hit[:2] for hit in whole.search(query, 30 * GROUPS)] for query in queries[:50]]

    def contender(name: str, kept: int, is_new: bool) -> Contender:
        firsts = [at % (GROUPS - kept + 1) * is_new for at in range(len(queries))]
        spans = [range(first, first + kept) for first in firsts]
        wheres = [{"group": span} if kept < GROUPS else None for span in spans]

        def score(found: list[list[Any]]) -> Figures:
            right = total = 0
            for ranking, span, hits in zip(checked, spans, found, strict=False):
                best = [row for row, _ in ranking if groups[row] in span][:TOPN]
                right, total = right + len({hit.id for hit in hits} & {*best}), total + len(best)
            return {"Answers of filtering a full ranking, %": 100 * right / total}

        asked = list(zip(queries, wheres, strict=True))
        search = lambda _: [index.search(query, TOPN, where=where) for query, where in asked]  # noqa: E731
        return function(name, search, score=score)

    contenders = [contender("no filter", GROUPS, False)]
    for kept in 1, 50:
        contenders.append(contender(f"{kept}% kept", kept, False))
        contenders.append(contender(f"{kept}% kept, a new filter each time", kept, True))
    how = "BM25" if kind == "keywords" else f"{kind} cosines of SIF vectors of size 100"
    settings = (
        f"The best {TOPN} of {len(texts):,} runs of the corpus's words, by {how}, a query a call. "
        f"A filter keeps some of {GROUPS} random groups. The first 50 answers are checked."
    )
    title = f"Filtered search: {kind}"
    return Case(title, contenders, work=len(queries), unit="queries", settings=settings)


CASES = {
    "keywords": keywords,
    "movers": movers,
    "representations": representations,
    "hybrid": hybrid,
    **{f"filters-{kind}": partial(filters, kind) for kind in ("keywords", "exact", "approximate")},
}
