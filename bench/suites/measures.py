"""The bootstrap over documents, and the pass of à la carte over a corpus."""

from pathlib import Path
from typing import Any

from bench import Case, Context, function

DOCUMENT_WORDS = 1000


def _documents(context: Context) -> Path:
    """The corpus, with any longer line cut into documents: text8 is one line."""
    path = context.scratch / "documents.txt"
    if not path.exists():
        with context.corpus.open("rb") as lines, path.open("wb") as out:
            for words in map(bytes.split, lines):
                for at in range(0, len(words), DOCUMENT_WORDS):
                    out.write(b" ".join(words[at : at + DOCUMENT_WORDS]) + b"\n")
    return path


def bootstrap(context: Context) -> Case:
    from wordvec import Word2Vec, evaluate

    text, resamples = _documents(context), 2 if context.quick else 25

    def resample(trial: Any) -> Any:
        model = Word2Vec(workers=context.workers, seed=trial.seed)
        return evaluate.bootstrap(
            text, lambda one: one.wv.similarity("one", "two"), model, resamples=resamples
        )

    def figures(result: Any) -> dict[str, float]:
        low, high = result.interval
        return {"Cosine": result.estimate, "Low": low, "High": high}

    return Case(
        "Bootstrap over documents",
        [function("wordvec", resample, score=figures)],
        work=resamples + 1,
        unit="models",
        settings=f"Default CBOW on the text and on {resamples} resamples, from the file to the "
        'interval of the cosine of "one" and "two".',
        repeats=1,
    )


def a_la_carte(context: Context) -> Case:
    from wordvec import Cooccurrences, Word2Vec, evaluate

    text, workers = _documents(context), context.workers
    wv = Word2Vec(text, workers=workers).wv
    contenders = [
        function(
            "wordvec",
            lambda _: evaluate.a_la_carte(wv, text, workers=workers),
            score=lambda fit: {"Cosine, left out": fit.fit, "Words fitted": len(fit.words)},
        ),
        function(
            "wordvec, counting co-occurrences",
            lambda _: Cooccurrences(text, window=5, workers=workers),
        ),
    ]
    settings = "From the file to the fitted matrix, with window 5 and CBOW vectors of size 100."
    return Case("À la carte", contenders, work=context.words, settings=settings)


CASES = {"bootstrap": bootstrap, "a-la-carte": a_la_carte}
