"""Training subword vectors with fastText's defaults, as whole processes, to a saved model."""

import json
import sys
from functools import partial

from bench import Case, Context, Trial, program, python
from bench.cases import Figures

# The one script, for gensim and for wordvec.
SCRIPT = """
import json, sys
from {0}.models.fasttext import FastText, save_facebook_model
model = FastText(corpus_file=sys.argv[1], **json.loads(sys.argv[2]))
save_facebook_model(model, "model.bin")
model.wv.save_word2vec_format("model.vec")
"""


def skipgram(title: str, epochs: int, context: Context) -> Case:
    epochs, buckets = (1, 100_000) if context.quick else (epochs, 2_000_000)
    flags = [
        "skipgram", "-input", context.corpus, "-output", "model", "-epoch", epochs,
        "-bucket", buckets, "-thread", context.workers, "-verbose", 0,
    ]  # fmt: skip
    keywords = {
        "sg": 1, "alpha": 0.05, "min_alpha": 0, "sample": 1e-4, "ns_exponent": 0.5,
        "epochs": epochs, "bucket": buckets, "workers": context.workers,
    }  # fmt: skip

    def score(trial: Trial) -> Figures:
        return context.quality(trial.folder / "model.vec")

    def script(package: str, trial: Trial, **more: object) -> list[object]:
        given = json.dumps(keywords | more | {"seed": trial.seed})
        return python(SCRIPT.format(package), context.corpus, given)

    ours = [sys.executable, "-m", "wordvec.cli.classic.fasttext", *flags]
    contenders = [
        program("wordvec", lambda trial: [*ours, "-seed", trial.seed], score=score),
        program("wordvec, batched", lambda t: script("wordvec", t, batched=True), score=score),
    ]
    if path := context.peer("fasttext", "fasttext"):
        contenders.append(
            program("fastText", lambda t: [path, *flags, "-seed", t.seed], score=score, peer=True)
        )
    if context.package("gensim"):
        contenders.append(program("gensim", lambda t: script("gensim", t), score=score, peer=True))
    settings = (
        f"fastText's defaults: size 100, n-grams of 3 to 6 characters in {buckets:,} buckets, 5 "
        f"negatives, window 5, sample 0.0001, alpha 0.05; {epochs} epoch{'s' * (epochs > 1)} over "
        f"the corpus ({context.words:,} words). Each program writes a .bin and a .vec file."
    )
    return Case(title, contenders, context.words * epochs, "words", settings)


CASES = {
    "skipgram": partial(skipgram, "Subword skip-gram", 5),
    "one-epoch": partial(skipgram, "Subword skip-gram, one epoch", 1),
}
