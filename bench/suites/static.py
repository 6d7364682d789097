"""Static sentence vectors: encoding, and distilling MiniLM. The peer is model2vec, if installed.

Distilled models are scored on the development part of the STS benchmark (Cer et al. 2017):
stsb-dev.csv in --eval-dir, whose rows are two sentences and a rating.
"""

import csv
from pathlib import Path
from typing import Any

import numpy as np

from bench import Case, Context, function
from bench.cases import Figures
from bench.suites.contextual import MODEL
from wordvec.base import cosine
from wordvec.base.extras import require
from wordvec.errors import FileProblem, MissingExtra

PEER = "model2vec"


def _snippets(corpus: Path, count: int) -> list[str]:
    """Runs of 5 to 20 words, from all over the corpus."""
    random = np.random.default_rng(1)
    found = []
    with corpus.open("rb") as file:
        for place in random.integers(corpus.stat().st_size, size=count):
            file.seek(place)
            words = file.read(300).decode(errors="ignore").split()[1:-1]
            found.append(" ".join(words[: random.integers(5, 21)]))
    return found


def _teacher(context: Context) -> Any:
    from wordvec.contextual import Encoder

    return Encoder(MODEL, workers=context.workers)


def encode(context: Context) -> Case:
    from wordvec import StaticEncoder

    title = "Static sentence vectors"
    try:
        tokenizer = _teacher(context).sentences.tokenizer
    except (MissingExtra, FileProblem) as error:
        return Case(title, [], settings=f"Skipped: {error}.")
    vectors = np.random.default_rng(1).standard_normal((tokenizer.id_count, 256), np.float32)
    StaticEncoder(vectors, tokenizer.inner, normalize=True).save(path := context.scratch / "static")
    encoders: dict[str, Any] = {"wordvec": StaticEncoder.load(path, workers=context.workers)}
    if context.package(PEER):
        encoders[PEER] = require(PEER, "bench").StaticModel.from_pretrained(path)
    texts = _snippets(context.corpus, 20_000 if context.quick else 200_000)
    *_, reference = [each.encode(texts) for each in encoders.values()]

    def score(found: Any) -> Figures:
        return {"Largest difference, millionths": 1e6 * float(np.abs(found - reference).max())}

    contenders = [
        function(name, each.encode, setup=lambda _: texts, score=score, peer=name == PEER)
        for name, each in encoders.items()
    ]
    settings = (
        "Runs of 5 to 20 of the corpus's words. Both open one folder, with MiniLM's tokenizer and "
        "256 random numbers a token. Differences are from the peer's vectors."
    )
    return Case(title, contenders, len(texts), "sentences", settings)


def distill(context: Context) -> Case:
    from scipy.stats import spearmanr

    from wordvec import StaticEncoder

    title = "Distilling MiniLM"
    if not context.eval_dir or not (path := context.eval_dir / "stsb-dev.csv").exists():
        return Case(title, [], settings="Skipped: it needs stsb-dev.csv in --eval-dir.")
    try:
        teacher = _teacher(context)
    except (MissingExtra, FileProblem) as error:
        return Case(title, [], settings=f"Skipped: {error}.")
    with path.open(encoding="utf-8", newline="") as file:
        first, second, ratings = zip(*csv.reader(file), strict=True)

    def score(model: Any) -> Figures:
        left, right = (cosine.unit(model.encode(list(side))) for side in (first, second))
        rho = spearmanr((left * right).sum(axis=1), np.array(ratings, float))[0]
        return {"STS, Spearman": 100 * float(rho)}

    texts = _snippets(context.corpus, 500 if context.quick else 20_000)
    contenders = [
        function("wordvec", lambda _: StaticEncoder.distill(teacher), score=score),
        function(
            f"wordvec, {len(texts):,} texts",
            lambda _: StaticEncoder.distill(teacher, texts),
            score=score,
        ),
    ]
    if context.package(PEER) and context.package("skeletoken"):  # its `distill` extra
        require("torch", "export").set_num_threads(context.workers)
        theirs = require("model2vec.distill", "dev").distill
        contenders.append(
            function(PEER, lambda _: theirs(MODEL, device="cpu"), score=score, peer=True)
        )
    settings = (
        f"{MODEL} to 256 columns. The texts are runs of 5 to 20 of the corpus's words. The score "
        "is on the STS benchmark's development part."
    )
    return Case(title, contenders, settings=settings, repeats=1)


CASES = {"encode": encode, "distill": distill}
