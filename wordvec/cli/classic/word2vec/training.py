"""The two ways to train: on the fast kernels, or as the original does to the bit."""

import time

import numpy as np

from wordvec._native import exact
from wordvec.base import machine
from wordvec.base.rows import Matrix, padded_zeros, row_stride
from wordvec.cli.classic.word2vec.options import Options
from wordvec.cli.classic.word2vec.vocabulary import LINE_END, Vocabulary, exact_ids
from wordvec.corpus import ClassicCorpus
from wordvec.errors import BadValue
from wordvec.sgd.huffman import huffman_tree
from wordvec.sgd.kernel import Kernel, randomize
from wordvec.sgd.tables import Settings, Tables, workspace_bytes

STEP_SECONDS = 0.5  # how soon Ctrl-C and the progress line are served
LAST_RATE = 1e-4  # as a share of the first


def train(corpus: ClassicCorpus, vocabulary: Vocabulary, options: Options) -> Matrix:
    try:
        vectors = (_train_exactly if options.exact else _train_fast)(corpus, vocabulary, options)
        if not np.isfinite([vectors.min(), vectors.max()]).all():
            raise FloatingPointError
    except FloatingPointError:
        raise BadValue(f"training diverged from -alpha {options.alpha:g}; lower it") from None
    return vectors


def _train_fast(corpus: ClassicCorpus, vocabulary: Vocabulary, options: Options) -> Matrix:
    words, size, epochs = len(vocabulary.keys), options.size, options.epochs
    settings = Settings(
        sg=not options.cbow,
        negative=options.negative,
        hs=options.hs,
        softmax=False,
        shared_negatives=options.shared_negatives,
        window=options.window,
        shrink_windows=True,
        cbow_mean=True,
        sample=options.sample,
        ns_exponent=0.75,
    )
    _check_memory(words, options, workspace_bytes(words, size, settings, options.threads))
    used = {"vectors": True, "outputs": options.negative, "nodes": options.hs}
    matrices = {name: padded_zeros(words, size) for name in used if used[name]}
    randomize(matrices["vectors"], size, options.seed)
    counts = np.append(0, vocabulary.counts[1:])  # a line end is never a negative sample
    tree = huffman_tree(counts) if options.hs else None
    kernel = Kernel(Tables(counts, settings, size, options.threads, tree), matrices, options.seed)

    def rate(epochs_done: float) -> float:
        return options.alpha * (1 - (1 - LAST_RATE) * epochs_done / epochs)

    ids, done, progress = corpus.encoded.ids, 0, _Progress(options)
    for epoch in range(epochs):
        position, rates = 0, (rate(epoch), rate(epoch + 1))
        while position < len(ids):
            tally = kernel.train(
                ids,
                vocabulary.lookup,
                position,
                len(ids),
                epoch=epoch,
                alpha=rates,
                seconds=STEP_SECONDS,
            )
            position, done = tally.position, done + tally.words
            epochs_done = epoch + min(position / len(ids), 1)
            progress.show(rate(epochs_done), 100 * epochs_done / epochs, done)
    return matrices["vectors"][:, :size]


def _train_exactly(corpus: ClassicCorpus, vocabulary: Vocabulary, options: Options) -> Matrix:
    keys = vocabulary.keys
    _check_memory(len(keys), options, workspace=0)
    vectors = np.empty((len(keys), options.size), np.float32)
    run = exact.Run(
        exact_ids(corpus),
        vocabulary.lookup,
        keys.index(LINE_END) if LINE_END in keys else -1,
        vocabulary.counts,
        vectors,
        window=options.window,
        negative=options.negative,
        epochs=options.epochs,
        cbow=options.cbow,
        hs=options.hs,
        alpha=options.alpha,
        sample=options.sample,
    )
    total = np.float32(options.epochs * int(vocabulary.counts.sum()) + 1)
    progress = _Progress(options)
    for alpha, done in run:
        progress.show(alpha, float(np.float32(done) / total * np.float32(100)), done)
    return vectors


def _check_memory(words: int, options: Options, workspace: int) -> None:
    matrices = 1 + options.hs + bool(options.negative)
    machine.check_memory(
        4 * matrices * words * row_stride(options.size) + workspace,
        f"training {words:,} words at -size {options.size}",
        "raise -min-count or lower -size",
    )


class _Progress:
    """The original's progress line. Its speed is in thousands of words a second of CPU time."""

    def __init__(self, options: Options) -> None:
        self.shown = options.debug >= 2
        self.began = time.process_time()

    def show(self, alpha: float, percent: float, words: int) -> None:
        if self.shown:
            speed = words / max(time.process_time() - self.began, 1e-6) / 1000
            line = f"Alpha: {alpha:f}  Progress: {percent:.2f}%  Words/thread/sec: {speed:.2f}k"
            print(f"\r{line}  ", end="", flush=True)
