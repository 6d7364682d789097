"""Doc2Vec on Pang and Lee's 2,000 movie reviews: training, and inferring their vectors again."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench import Case, Context, function
from bench.cases import Figures

INFERENCE_EPOCHS = 10
MODES = {"dbow": ("PV-DBOW", {"dm": 0, "epochs": 20}), "dm": ("PV-DM", {"dm": 1, "epochs": 10})}
_trained: dict[tuple[str, str], Any] = {}  # by mode and program, so that inference need not train


class Reviews:
    def __init__(self, context: Context, folder: Path, mode: str) -> None:
        from wordvec.models import doc2vec

        files = sorted(folder.glob("*/cv*.txt"))[:: 10 if context.quick else 1]
        files = [files[at] for at in np.random.default_rng(0).permutation(len(files))]
        self.texts = [file.read_text().split() for file in files]
        self.labels = [file.parent.name for file in files]
        self.folds = [int(file.name[2]) for file in files]  # the data set's own ten
        self.mode, self.workers = mode, context.workers
        self.settings = {"vector_size": 100, "min_count": 2, **MODES[mode][1]}
        self.programs: dict[str, Any] = {"wordvec": doc2vec}
        if context.package("gensim"):
            from gensim.models import doc2vec as theirs

            self.programs["gensim"] = theirs
        self.described = (
            f"{len(files):,} of Pang and Lee's movie reviews (polarity data set 2.0), as token "
            f"lists in memory; size 100, min-count 2, {self.settings['epochs']} epochs of "
            "training. Accuracy is logistic regression's over the ten folds, on vectors from all "
            "the texts."
        )

    def train(self, name: str, seed: int) -> Any:
        module = self.programs[name]
        documents = [module.TaggedDocument(words, [n]) for n, words in enumerate(self.texts)]
        model = module.Doc2Vec(documents, **self.settings, workers=self.workers, seed=seed)
        _trained[self.mode, name] = model
        return model

    def infer(self, model: Any) -> tuple[Any, Any]:
        if hasattr(model, "infer_vectors"):
            return model, model.infer_vectors(self.texts, epochs=INFERENCE_EPOCHS)
        with ThreadPoolExecutor(self.workers) as pool:
            one = partial(model.infer_vector, epochs=INFERENCE_EPOCHS)
            return model, np.array(list(pool.map(one, self.texts)))

    def accuracy(self, vectors: Any) -> Figures:
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import PredefinedSplit, cross_val_score

        classifier, folds = LogisticRegression(max_iter=1000), PredefinedSplit(self.folds)
        scores = cross_val_score(classifier, vectors, self.labels, cv=folds)
        return {"Accuracy, %": 100 * float(scores.mean())}

    def quality(self, result: tuple[Any, Any]) -> Figures:
        model, vectors = result
        nearest = (vectors @ model.dv.get_normed_vectors().T).argmax(axis=1)
        own = 100 * float(np.mean(nearest == np.arange(len(vectors))))
        return {**self.accuracy(vectors), "Nearest their own row, %": own}


def training(reviews: Reviews, title: str) -> Case:
    contenders = [
        function(
            name,
            partial(reviews.train, name),
            setup=lambda trial: trial.seed,
            score=lambda model: reviews.accuracy(model.dv.vectors),
            peer=name != "wordvec",
        )
        for name in reviews.programs
    ]
    words = sum(map(len, reviews.texts)) * reviews.settings["epochs"]
    return Case(title, contenders, words, settings=reviews.described)


def inference(reviews: Reviews, title: str) -> Case:
    def model_of(name: str, trial: Any) -> Any:
        return _trained.get((reviews.mode, name)) or reviews.train(name, trial.seed)

    contenders = [
        function(
            name,
            reviews.infer,
            setup=partial(model_of, name),
            score=reviews.quality,
            peer=name != "wordvec",
        )
        for name in reviews.programs
    ]
    settings = (
        f"{reviews.described} Inference makes {INFERENCE_EPOCHS} passes. gensim's infer_vector is "
        "called from a pool of as many threads."
    )
    return Case(title, contenders, len(reviews.texts), "documents", settings)


def _case(work: Callable[[Reviews, str], Case], mode: str, context: Context) -> Case:
    title = f"Doc2Vec, {MODES[mode][0]}: {work.__name__}"
    data = Path(os.environ.get("NLTK_DATA", "~/nltk_data")).expanduser()
    if not (folder := data / "corpora" / "movie_reviews").is_dir():
        return Case(title, [], settings="Skipped: it needs NLTK's movie_reviews in NLTK_DATA.")
    return work(Reviews(context, folder, mode), title)


CASES = {
    f"{mode}-{work.__name__}": partial(_case, work, mode)
    for mode in MODES
    for work in (training, inference)
}
