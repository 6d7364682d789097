"""fastText's classifier and files, against the original.

The labelled texts are the Brown corpus's genres and Reuters-21578, from the folder that NLTK_DATA
names. The language identifier is the file that LID_176 names.
"""

import os
import random
import struct
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bench import Case, Contender, Context, Step, Trial, function, program
from wordvec.errors import MissingFile

OURS = [sys.executable, "-m", "wordvec.cli.classic.fasttext"]
# Chosen on a held-out quarter of Reuters' training part.
REUTERS: dict[str, Any] = {
    "class_weight": "balanced", "thresholds": "tuned", "stemmer": "english",
    "stop_words": "english", "vector_size": 64, "alpha": 1.0, "epochs": 40,
}  # fmt: skip


def _named_by(variable: str, what: str) -> Path:
    if not os.environ.get(variable):
        raise MissingFile(f"this case needs {what}", f"set {variable} to its path")
    return Path(os.environ[variable]).resolve()


def _both(
    context: Context,
    command: Callable[[Sequence[object], Trial], Sequence[object]],
    score: Callable[[Trial], dict[str, float]],
) -> list[Contender]:
    contenders = [program("wordvec", lambda trial: command(OURS, trial), score=score)]
    if peer := context.peer("fasttext"):
        contenders.append(program("fastText", lambda t: command([peer], t), score=score, peer=True))
    return contenders


def _same_output() -> Callable[[Trial], dict[str, float]]:
    outputs = []

    def score(trial: Trial) -> dict[str, float]:
        outputs.append((trial.folder / "out").read_bytes().split())
        same = sum(a == b for a, b in zip(outputs[0], outputs[-1], strict=True))
        return {"same output as wordvec, %": 100 * same / len(outputs[0])}

    return score


def bigrams(context: Context) -> Case:
    import wordvec.fasttext as fasttext

    lines = [
        f"__label__{file.name[1]} {' '.join(word.rpartition('/')[0] for word in line.split())}\n"
        for file in sorted(_named_by("NLTK_DATA", "nltk_data").glob("corpora/brown/c[a-r][0-9]*"))
        for line in file.read_text().lower().splitlines()
        if line.strip()
    ]
    random.Random(1).shuffle(lines)
    train, test, cut = (
        context.scratch / "brown.train",
        context.scratch / "brown.test",
        len(lines) // 5,
    )
    test.write_text("".join(lines[:cut]))
    train.write_text("".join(lines[cut:]))
    epochs = 5 if context.quick else 25
    flags = ["-wordNgrams", 2, "-epoch", epochs, "-lr", 0.5, "-thread", context.workers]

    def command(start: Sequence[object], trial: Trial) -> Sequence[object]:
        return [*start, "supervised", "-input", train, "-output", "m", *flags, "-seed", trial.seed]

    def score(trial: Trial) -> dict[str, float]:
        return {"P@1, %": 100 * fasttext.load_model(trial.folder / "m.bin").test(test)[1]}

    settings = f"the genres of Brown's sentences, {epochs} epochs; both save a model of 800 MB"
    work = epochs * context.count_words(train)
    return Case(
        "A classifier with bigrams", _both(context, command, score), work, settings=settings
    )


def reuters_part(part: str) -> tuple[list[str], list[list[str]]]:
    """The texts and topics of "training" or "test": the ModApte split, with its 90 topics."""
    folder = _named_by("NLTK_DATA", "nltk_data") / "corpora/reuters"
    lines = (folder / "cats.txt").read_text("utf-8").splitlines()
    rows = [line.split() for line in lines if line.startswith(part)]
    return [(folder / row[0]).read_text("latin-1") for row in rows], [row[1:] for row in rows]


def reuters(context: Context) -> Case:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics import f1_score
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MultiLabelBinarizer
    from sklearn.svm import LinearSVC

    from wordvec import TextClassifier

    (texts, topics), (test, test_topics) = reuters_part("training"), reuters_part("test")
    binarizer = MultiLabelBinarizer().fit(topics)
    y, truth = binarizer.transform(topics), binarizer.transform(test_topics)

    def score(model: Any) -> dict[str, float]:
        found = model.predict(test)
        return {
            f"{mean.capitalize()}-F1": f1_score(truth, found, average=mean, zero_division=0)
            for mean in ("macro", "micro")
        }

    def ours(name: str, **params: Any) -> Contender:
        params |= {"workers": context.workers} | ({"epochs": 2} if context.quick else {})
        return function(
            name, lambda trial: TextClassifier(**params, seed=trial.seed).fit(texts, y), score=score
        )

    def svm(name: str, **params: Any) -> Contender:
        def fit(trial: Trial) -> Any:
            each = OneVsRestClassifier(LinearSVC(**params, random_state=trial.seed))
            return make_pipeline(TfidfVectorizer(), each).fit(texts, y)

        return function(name, fit, score=score, peer=True)

    contenders = [
        ours("wordvec, weights and thresholds", **REUTERS),
        ours("wordvec, defaults"),
        svm("TF-IDF and LinearSVC"),
    ]
    if not context.quick:
        contenders.append(svm("TF-IDF and LinearSVC, balanced", class_weight="balanced"))
    settings = (
        f"{len(texts):,} texts to train on and {len(test):,} to test; the first row has "
        + ", ".join(f"{name}={value!r}" for name, value in REUTERS.items())
    )
    return Case("Tagging Reuters-21578 with 90 topics", contenders, settings=settings)


def _predict(context: Context, title: str, pinning: Sequence[object]) -> Case:
    model, text = _named_by("LID_176", "lid.176.ftz"), context.head(30_000_000)

    def command(start: Sequence[object], _: Trial) -> Sequence[object]:
        return [Step([*pinning, *start, "predict", model, text], stdout="out")]

    contenders = _both(context, command, _same_output())
    return Case(title, contenders, context.count_words(text), settings="the corpus's first 30 MB")


def predict(context: Context) -> Case:
    return _predict(context, "Identifying languages", [])


def predict_on_one_core(context: Context) -> Case:
    return _predict(context, "Identifying languages on one core", ["taskset", "-c", 0])


def open_model(context: Context) -> Case:
    """A model of the published ones' shape, in which every row is written."""
    words, size = 100_000 if context.quick else 2_000_000, 300
    model, query = context.scratch / "large.bin", context.scratch / "query"
    block = np.random.default_rng(1).normal(size=(10_000, size)).astype("<f4").tobytes()
    with model.open("wb") as file:
        file.write(
            struct.pack("<14id", 793712314, 12, size, 5, 1, 5, 10, 1, 2, 1, words, 5, 5, 100, 1e-4)
        )
        file.write(struct.pack("<3i2q", words, words, 0, 10**10, -1))
        file.writelines(b"word%x\0" % n + struct.pack("<qB", words - n, 0) for n in range(words))
        for rows in (2 * words, words):
            file.write(struct.pack("<?2q", False, rows, size))
            file.writelines([block] * (rows // 10_000))
        file.flush()
        os.fsync(file.fileno())  # or the first contender would wait for the disk
    query.write_text("word1f unknown\n")

    def command(start: Sequence[object], _: Trial) -> Sequence[object]:
        return [Step([*start, "print-word-vectors", model], stdin=query, stdout="out")]

    settings = f"a generated model of {model.stat().st_size / 1e9:.1f} GB, in the page cache"
    contenders = _both(context, command, _same_output())
    return Case("Opening a fastText model and looking up words", contenders, settings=settings)


CASES = {
    "bigrams": bigrams,
    "reuters": reuters,
    "predict": predict,
    "predict-one-core": predict_on_one_core,
    "open-model": open_model,
}
