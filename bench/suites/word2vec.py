"""Training word2vec, as whole processes, from the text to a saved binary file.

The first cases are the headline, at full length. `other-peers` and `demo` are cut short, because
the peers are slow.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bench import Case, Contender, Context, Trial, program, python, script
from bench.cases import Figures
from bench.suites._topics import topic_accuracy, write_topics

OUTPUT = "vectors.bin"
GENSIM = """
import json, sys
from gensim.models import Word2Vec
model = Word2Vec(corpus_file=sys.argv[1], **json.loads(sys.argv[3]))
model.wv.save_word2vec_format(sys.argv[2], binary=True)
"""
WAYS = {"-batched": "batched", "-shared-negatives": "shared negatives"}  # of skip-gram
DETERMINISTIC = "-deterministic"
SHORT_EPOCHS = (1, 2, 3)  # for the chart of accuracy against time
QUICK_SHARE = 20  # --quick divides the size of a case's own text by this


@dataclass(frozen=True)
class Work:
    title: str
    cbow: bool
    hs: bool = False
    negative: int = 5
    size: int = 100
    window: int = 5
    sample: float = 1e-4
    min_count: int = 5
    epochs: int = 5
    megabytes: int | None = None  # only so much of the corpus

    @property
    def alpha(self) -> float:
        return 0.05 if self.cbow else 0.025

    @property
    def architecture(self) -> str:
        return "CBOW" if self.cbow else "skip-gram"

    @property
    def can_be_batched(self) -> bool:
        return not self.cbow and self.negative > 0


SKIPGRAM = Work("Skip-gram, negative sampling", cbow=False)
MODES = {
    "skipgram-negative": SKIPGRAM,
    "skipgram-hierarchical": Work("Skip-gram, hierarchical softmax", False, hs=True, negative=0),
    "cbow-negative": Work("CBOW, negative sampling", cbow=True),
    "cbow-hierarchical": Work("CBOW, hierarchical softmax", cbow=True, hs=True, negative=0),
}
HEADLINES = {
    "size-300": replace(SKIPGRAM, title="Skip-gram at size 300", size=300),
    **MODES,
    "cbow-size-300": Work("CBOW at size 300", cbow=True, size=300),
}


def on_threads(name: str, threads: int | None) -> str:
    return f"{name}, {threads} thread{'s' * (threads > 1)}" if threads else name


class Race:
    """One work on one text, in each program's own words. An absent peer gives an empty list."""

    def __init__(self, context: Context, work: Work) -> None:
        self.context = context
        self.work = replace(work, epochs=1) if context.quick else work
        self.score: Callable[[Path], Figures] = context.quality
        self.text, self.words, self.described = self.choose_text()

    def choose_text(self) -> tuple[Path, int, str]:
        context = self.context
        if self.work.megabytes is None:
            return context.corpus, context.words, "the corpus"
        text = context.head(self.work.megabytes * 10**6 // (QUICK_SHARE if context.quick else 1))
        return text, context.count_words(text), "the start of the corpus"

    def case(
        self, contenders: list[Contender], *, repeats: int | None = None, charted: bool = False
    ) -> Case:
        work = self.work
        objective = "hierarchical softmax" if work.hs else f"{work.negative} negatives"
        settings = (
            f"{'CBOW' if work.cbow else 'Skip-gram'}, {objective}, size {work.size}, window "
            f"{work.window}, sample {work.sample:g}, min-count {work.min_count}, alpha "
            f"{work.alpha}; {work.epochs} epoch{'s' * (work.epochs > 1)} over {self.described} "
            f"({self.words:,} words)."
        )
        total = self.words * work.epochs
        panel = f"Size {work.size}" if charted and work.negative else None
        return Case(work.title, contenders, total, "words", settings, repeats, charted, panel)

    def _contender(
        self,
        name: str,
        command: Callable[[Trial], list[object]],
        output: str = OUTPUT,
        peer: bool = True,
    ) -> list[Contender]:
        timed = program(name, command, score=lambda t: self.score(t.folder / output), peer=peer)
        return [replace(timed, series=f"{name}: {self.work.architecture}")]

    def _flags(self, threads: int | None = None) -> list[object]:
        work = self.work
        return [
            "-train", self.text, "-output", OUTPUT, "-binary", 1, "-debug", 0,
            "-cbow", int(work.cbow), "-hs", int(work.hs), "-negative", work.negative,
            "-size", work.size, "-window", work.window, "-sample", work.sample,
            "-min-count", work.min_count, "-iter", work.epochs, "-alpha", work.alpha,
            "-threads", threads or self.context.workers,
        ]  # fmt: skip

    def wordvec(self, threads: int | None = None, way: str | None = None) -> list[Contender]:
        """`way` is one of WAYS, or DETERMINISTIC."""
        name = on_threads(f"wordvec, {WAYS.get(way, way[1:])}" if way else "wordvec", threads)
        command = [script("word2vec"), *self._flags(threads), *([way, 1] if way else [])]
        return self._contender(name, lambda trial: [*command, "-seed", trial.seed], peer=False)

    def ours(self, threads: int | None = None) -> list[Contender]:
        """The default, and then batched where that applies."""
        batched = self.wordvec(threads, "-batched") if self.work.can_be_batched else []
        return self.wordvec(threads) + batched

    def released(self) -> list[Contender]:
        path = self.context.peer("released")
        command = ["env", f"PYTHONPATH={path}", script("word2vec"), *self._flags()]
        (own,) = self._contender("earlier release", lambda trial: [*command, "-seed", trial.seed])
        return [replace(own, charted=False, series=None)] if path else []

    def c_tool(self, name: str, peer: str, file: str = "word2vec") -> list[Contender]:
        """The original, or a program that takes its flags. None of them has a seed."""
        path = self.context.peer(peer, file)
        return self._contender(name, lambda trial: [path, *self._flags()]) if path else []

    def gensim(self, threads: int | None = None) -> list[Contender]:
        work = self.work
        keywords = {
            "sg": int(not work.cbow), "hs": int(work.hs), "negative": work.negative,
            "vector_size": work.size, "window": work.window, "sample": work.sample,
            "min_count": work.min_count, "epochs": work.epochs, "alpha": work.alpha,
            "workers": threads or self.context.workers,
        }  # fmt: skip

        def command(trial: Trial) -> list[object]:
            return python(GENSIM, self.text, OUTPUT, json.dumps(keywords | {"seed": trial.seed}))

        name = on_threads("gensim", threads)
        return self._contender(name, command) if self.context.package("gensim") else []

    def fasttext(self) -> list[Contender]:
        work, path = self.work, self.context.peer("fasttext", "fasttext")
        command = [
            path, "cbow" if work.cbow else "skipgram", "-input", self.text, "-output", "vectors",
            "-minn", 0, "-maxn", 0, "-bucket", 0, "-verbose", 0,
            "-loss", "hs" if work.hs else "ns", "-neg", work.negative,
            "-dim", work.size, "-ws", work.window, "-t", work.sample,
            "-minCount", work.min_count, "-epoch", work.epochs, "-lr", work.alpha,
            "-thread", self.context.workers,
        ]  # fmt: skip
        name = "fastText, no subwords"
        seeded = self._contender(name, lambda trial: [*command, "-seed", trial.seed], "vectors.vec")
        return seeded if path else []

    def usual(self) -> list[Contender]:
        ours = self.ours() + self.released()
        return ours + self.c_tool("original word2vec", "original") + self.gensim()


class GeneratedRace(Race):
    """A vocabulary whose rows come from memory rather than from cache."""

    def choose_text(self) -> tuple[Path, int, str]:
        share = QUICK_SHARE if self.context.quick else 1
        distinct, words = 1_000_000 // share, 5_000_000 // share
        text = self.context.scratch / "topics.txt"
        write_topics(text, distinct, words)
        self.score = topic_accuracy
        return text, words, f"generated text with {distinct:,} distinct words and Zipf's law"


def headline(work: Work, context: Context) -> Case:
    race = Race(context, work)
    contenders = race.usual()
    if work is SKIPGRAM:
        (shared,) = race.wordvec(way="-shared-negatives")
        contenders.insert(2, replace(shared, series=None))
        contenders += race.c_tool("pWord2Vec, shared negatives", "pword2vec", "pWord2Vec")
    return race.case(contenders, charted=True)


def short_runs(size: int, context: Context) -> Case:
    """wordvec's other points in the chart of accuracy against time. The headlines give the rest."""
    contenders = [
        replace(one, name=f"{one.series}, {epochs} epoch{'s' * (epochs > 1)}")
        for work in (SKIPGRAM, MODES["cbow-negative"])
        for epochs in (SHORT_EPOCHS[:1] if context.quick else SHORT_EPOCHS)
        for one in Race(context, replace(work, size=size, epochs=epochs)).ours()
    ]
    title, settings = f"Fewer epochs at size {size}", "The other settings are those of five epochs."
    return Case(title, contenders, settings=settings, repeats=1, panel=f"Size {size}")


def other_peers(context: Context) -> Case:
    title = "Skip-gram against the original built with -Ofast, and fastText"
    race = Race(context, replace(SKIPGRAM, title=title, epochs=1, megabytes=40))
    ofast = race.c_tool("original word2vec, -Ofast", "ofast")
    return race.case(race.ours() + ofast + race.fasttext())


def demo(context: Context) -> Case:
    title = "The original demo's settings"
    work = Work(title, cbow=True, negative=25, size=200, window=8, epochs=1, megabytes=25)
    race = Race(context, work)
    return race.case(race.usual())


def million_words(context: Context) -> Case:
    work = replace(SKIPGRAM, title="A vocabulary of a million words", min_count=1)
    race = GeneratedRace(context, work)
    return race.case(race.usual())


def one_thread(work: Work, way: str | None, context: Context) -> Case:
    title = f"{work.title}{', batched' * bool(way)}: what threads gain"
    race = Race(context, replace(work, title=title))
    return race.case(race.wordvec(max(context.workers, 2), way) + race.wordvec(1, way))


def many_threads(work: Work, context: Context) -> Case:
    race = Race(context, replace(work, title=f"{work.title}: quality with many threads"))
    ways = [None, *WAYS] if work.can_be_batched else [None]
    return race.case([one for way in ways for n in (16, 64) for one in race.wordvec(n, way)])


def deterministic(work: Work, context: Context) -> Case:
    race = Race(context, replace(work, title=f"{work.title}: what deterministic training costs"))
    return race.case(race.wordvec() + race.wordvec(way=DETERMINISTIC))


CASES: dict[str, Callable[[Context], Case]] = {
    **{name: partial(headline, work) for name, work in HEADLINES.items()},
    **{f"epochs-{size}": partial(short_runs, size) for size in (300, 100)},
    "other-peers": other_peers,
    "demo": demo,
    "million-words": million_words,
    "one-thread-batched": partial(one_thread, SKIPGRAM, "-batched"),
    **{f"one-thread-{name}": partial(one_thread, work, None) for name, work in MODES.items()},
    **{f"deterministic-{name}": partial(deterministic, work) for name, work in MODES.items()},
    **{f"many-threads-{name}": partial(many_threads, work) for name, work in MODES.items()},
}
