"""How time and memory go with the cores, the corpus's size, and its shape or source.

Most runs are one epoch of CBOW, the quickest mode, in which the costs around the kernel weigh most.
"""

import gzip
import json
import re
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from bench import Case, Contender, Context, Step, Trial, function, program, python
from bench.suites.word2vec import DETERMINISTIC, MODES, Race, Work, on_threads
from wordvec.base.machine import usable_cores

TIMES = 10
MIN_COUNT = 5
SHORT_LINE = 5
SETTINGS = "One epoch of CBOW with 5 negatives: size 100, window 5, sample 1e-4."

_TRAIN = """
import json, sys, wordvec
path, form, min_count, workers, seed = sys.argv[1:]
source = (line.split() for line in open(path, encoding="utf-8")) if form == "lists" else path
model = wordvec.Word2Vec(
    source, epochs=1, sample=1e-4, alpha=0.05,
    min_count=int(min_count), workers=int(workers), seed=int(seed),
)
model.wv.save("vectors.bin")
epoch = model.history[0]
json.dump([epoch.seconds, epoch.predictions, epoch.loss, len(model.wv)], sys.stdout)
"""

_STAGES = """
import json, sys, time, wordvec
path, workers, marks = sys.argv[1], int(sys.argv[2]), [time.perf_counter()]
corpus = wordvec.Corpus(path, workers=workers)
marks.append(time.perf_counter())
model = wordvec.Word2Vec(epochs=1, sample=1e-4, alpha=0.05, workers=workers)
model.build_vocab(corpus)
marks.append(time.perf_counter())
model.train(corpus, epochs=1)
marks.append(time.perf_counter())
model.wv.save("vectors.txt")
marks.append(time.perf_counter())
json.dump([stop - start for start, stop in zip(marks, marks[1:])], sys.stdout)
"""


def _training(
    name: str, context: Context, path: Path, form: str = "file", min_count: int = MIN_COUNT
) -> Contender:
    def steps(trial: Trial) -> list[Step]:
        command = python(_TRAIN, path, form, min_count, context.workers, trial.seed)
        return [Step(command, stdout="epoch.json")]

    def score(trial: Trial) -> dict[str, float]:
        seconds, predictions, loss, words = json.loads((trial.folder / "epoch.json").read_text())
        return {
            "Vocabulary": words,
            "Training, s": seconds,
            "Million predictions/s": predictions / seconds / 1e6,
            "Loss": loss,
        }

    return program(name, steps, score=score)


def size(context: Context) -> Case:
    repeated = context.scratch / "repeated.txt"
    with repeated.open("wb") as target:
        for _ in range(TIMES):
            with context.corpus.open("rb") as text:
                shutil.copyfileobj(text, target)
            target.write(b"\n")
    contenders = [
        _training("the corpus", context, context.corpus),
        _training(f"{TIMES} times the corpus", context, repeated, min_count=MIN_COUNT * TIMES),
    ]
    settings = f"{SETTINGS} min_count grows with the text, so that the vocabulary is the same."
    return Case(f"A corpus {TIMES} times as long", contenders, settings=settings, repeats=1)


def shapes(context: Context) -> Case:
    text = context.corpus.read_bytes()

    def written(name: str, content: bytes) -> Path:
        (context.scratch / name).write_bytes(content)
        return context.scratch / name

    one_line = written("one-line.txt", text.replace(b"\n", b" "))
    short_lines = written("short-lines.txt", _short_lines(text))
    gzipped = written("corpus.txt.gz", gzip.compress(text, compresslevel=1))
    contenders = [
        _training("plain file", context, context.corpus),
        _training("one line", context, one_line),
        _training(f"{SHORT_LINE}-word lines", context, short_lines),
        _training("gzip", context, gzipped),
        _training("token lists", context, context.corpus, form="lists"),
    ]
    settings = (
        f"{SETTINGS} The time is the whole process; the rate of predictions is the training alone."
    )
    return Case("The same text in other shapes", contenders, work=context.words, settings=settings)


def _short_lines(text: bytes) -> bytes:
    return re.sub(rb"((?:\S+ +){%d}\S+) +" % (SHORT_LINE - 1), rb"\1\n", text.replace(b"\n", b" "))


def thread_counts() -> list[int]:
    """Every power of two up to this machine's cores."""
    return [2**power for power in range(usable_cores().bit_length())]


def cores(work: Work, context: Context) -> Case:
    race = Race(context, replace(work, title=f"{work.title}: from one core to all"))
    rows = (race.wordvec, partial(race.wordvec, way=DETERMINISTIC), race.gensim)
    return race.case([one for row in rows for n in thread_counts() for one in row(n)])


def stages(context: Context) -> Case:
    def steps(threads: int, trial: Trial) -> list[Step]:
        return [Step(python(_STAGES, context.corpus, threads), stdout="stages.json")]

    def score(trial: Trial) -> dict[str, float]:
        seconds = json.loads((trial.folder / "stages.json").read_text())
        names = "Counting, s", "Vocabulary, s", "Training, s", "Saving as text, s"
        return dict(zip(names, seconds, strict=True))

    contenders = [
        program(on_threads("wordvec", n), partial(steps, n), score=score) for n in thread_counts()
    ]
    settings = f"{SETTINGS} Saving takes the machine's cores, whatever the threads."
    return Case("Each stage, from one core to all", contenders, context.words, settings=settings)


def shared_lines(context: Context) -> Case:
    """What threads would contend for. It is counted from the kernels' plan, so needs no cores."""
    from wordvec import Corpus
    from wordvec.base.rows import LINE_FLOATS, row_stride
    from wordvec.training.cpu import hot_rows
    from wordvec.training.sgd.huffman import huffman_tree
    from wordvec.training.sgd.tables import KernelSettings, Tables

    counts = Corpus(context.corpus).encoded.counts
    counts = counts[counts >= MIN_COUNT]

    def count(work: Work, threads: int, trial: Trial) -> dict[str, float]:
        settings = KernelSettings(
            sg=not work.cbow, negative=work.negative, hs=work.hs, softmax=False,
            shared_negatives=False, window=work.window, shrink_windows=True, cbow_mean=True,
            sample=work.sample, ns_exponent=0.75,
        )  # fmt: skip
        tables = Tables(counts, settings, work.size, huffman_tree(counts) if work.hs else None)
        writes, centres = tables.uses(counts), counts @ tables.keep_chances
        for name, hot in hot_rows.by_matrix(tables, threads).items():
            for tiers in hot.tiers, hot.damped:
                periods = np.repeat(2.0 ** np.arange(len(tiers)), np.diff(tiers, prepend=0))
                writes[name][: len(periods)] = centres / periods
        lines = np.concatenate([*writes.values()]) * row_stride(work.size) / LINE_FLOATS
        lines /= context.words
        return {"Shared lines a word": lines.sum(), "Of the busiest row": lines.max()}

    contenders = [
        function(on_threads(work.title, n), partial(count, work, n), score=dict)
        for work in MODES.values()
        for n in (2, 16, 64)
    ]
    settings = "Writes to cache lines that threads share, for each word of the corpus, at size 100."
    return Case("What threads share", contenders, settings=settings, repeats=1)


CASES = {
    "cores-skipgram": partial(cores, MODES["skipgram-negative"]),
    "cores-cbow": partial(cores, MODES["cbow-negative"]),
    "cores-stages": stages,
    "shared-lines": shared_lines,
    "size": size,
    "shapes": shapes,
}
