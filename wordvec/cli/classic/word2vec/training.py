"""The two ways to train: on the fast kernels, or as the original does to the bit."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from wordvec._native import exact
from wordvec.base import machine
from wordvec.base.rows import Matrix
from wordvec.cli.classic.word2vec.vocabulary import LINE_END, ClassicVocabulary, exact_ids
from wordvec.errors import BadValue
from wordvec.models.word2vec.settings import Word2VecSettings
from wordvec.text.corpus.classic import ClassicCorpus
from wordvec.training.cpu.device import SgdDevice
from wordvec.training.cpu.limits import needed_bytes
from wordvec.training.cuda.card import card_for
from wordvec.training.cuda.sgd import SgdCudaDevice
from wordvec.training.driver import Diverged, Driver, Outcome
from wordvec.training.job import Cursor, check_finite
from wordvec.training.options import RunOptions
from wordvec.training.sgd.task import MatchedText, SgdTask
from wordvec.training.sgd.weights import SgdWeights, random_rows
from wordvec.training.weights import Role

_Show = Callable[[float, float, int], None]  # the learning rate, percent done and words done


def train(
    corpus: ClassicCorpus,
    vocabulary: ClassicVocabulary,
    settings: Word2VecSettings,
    exactly: bool,
    shows_progress: bool,
) -> Matrix:
    words, began = len(vocabulary.keys), time.process_time()
    machine.check_memory(
        needed_bytes(settings, words, spare_matrix=False),
        f"training {words:,} words at -size {settings.vector_size}",
        "raise -min-count or lower -size",
    )

    def show(alpha: float, percent: float, done: int) -> None:
        """The original's line. Its speed is in thousands of words a second of CPU time."""
        if shows_progress:
            speed = done / max(time.process_time() - began, 1e-6) / 1000
            line = f"Alpha: {alpha:f}  Progress: {percent:.2f}%  Words/thread/sec: {speed:.2f}k"
            print(f"\r{line}  ", end="", flush=True)

    try:
        return (_train_exactly if exactly else _train_fast)(corpus, vocabulary, settings, show)
    except (Diverged, FloatingPointError):
        raise BadValue(f"training diverged from -alpha {settings.alpha:g}; lower it") from None


def _train_fast(
    corpus: ClassicCorpus, vocabulary: ClassicVocabulary, settings: Word2VecSettings, show: _Show
) -> Matrix:
    if settings.sample >= 1:  # a share of the text, which the library would read as a count
        settings = replace(settings, sample=0)
    counts = np.append(0, vocabulary.counts[1:])  # a line end is never a negative sample
    weights, size = SgdWeights(), settings.vector_size
    rows = random_rows(len(counts), size, settings.seed, 0, settings.workers)
    weights.hold("vectors", Role.INPUT, rows)
    weights.fit(counts, settings)
    text = MatchedText(corpus.encoded, vocabulary.lookup)
    task = SgdTask(weights, settings, weights.tables(counts, None, settings), text)
    host, card = SgdDevice(task), card_for(settings)
    job = task.job(SgdCudaDevice(card, host) if card else host)
    outcome = Outcome()

    def on_step(cursor: Cursor) -> None:
        done = cursor.epoch + cursor.position / job.length
        words = cursor.words + sum(epoch.words for epoch in outcome.history[:1]) * cursor.epoch
        show(job.alpha(done), 100 * done / job.epochs, words)

    Driver(job, outcome, RunOptions(), on_step=on_step).run()
    return rows.view


def _train_exactly(
    corpus: ClassicCorpus, vocabulary: ClassicVocabulary, settings: Word2VecSettings, show: _Show
) -> Matrix:
    keys = vocabulary.keys
    vectors = np.empty((len(keys), settings.vector_size), np.float32)
    run = exact.Run(
        exact_ids(corpus),
        vocabulary.lookup,
        keys.index(LINE_END) if LINE_END in keys else -1,
        vocabulary.counts,
        vectors,
        window=settings.window or 0,
        negative=settings.negative,
        epochs=settings.epochs,
        cbow=not settings.sg,
        hs=bool(settings.hs),
        alpha=settings.alpha,
        sample=settings.sample,
    )
    total = np.float32(settings.epochs * int(vocabulary.counts.sum()) + 1)
    for alpha, done in run:
        show(alpha, float(np.float32(done) / total * np.float32(100)), done)
    check_finite(vectors)
    return vectors
