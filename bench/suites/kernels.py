"""How much of one core's multiply-add peak each kernel reaches.

Each of word2vec's runs twice: as it is, and with the vocabulary folded onto a few rows that
stay in cache. The gap between the two is what waiting for memory costs.
"""

import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np

from bench import Case, Contender, Context, Run, Trial
from wordvec import Corpus, GloVe
from wordvec.base import machine
from wordvec.base.rows import padded_zeros
from wordvec.sgd.huffman import huffman_tree
from wordvec.sgd.kernel import Kernel, randomize
from wordvec.sgd.sampling import keep_chances
from wordvec.sgd.tables import Settings, Tables

SAMPLE, NEGATIVE, CACHED_BYTES = 1e-4, 5, 100_000
MODES = {  # sg, hs, shared negatives
    "Skip-gram, negative": (True, False, False),
    "Skip-gram, shared negatives": (True, False, True),
    "Skip-gram, hierarchical": (True, True, False),
    "CBOW, negative": (False, False, False),
    "CBOW, hierarchical": (False, True, False),
}


def peak_rate(scratch: Path) -> float:
    """Multiply-adds a second, with the instructions that the kernels use here."""
    family, here = machine.CPU_FAMILIES[machine.cpu_family()], Path(__file__).parent
    flags = ["-O3", "-ffp-contract=off", f"-DWV_FAMILY_{family.upper()}"]
    flags += ["-march=native"] * family.startswith("avx")
    program = scratch / "peak"
    include = f"-I{here.parent.parent / 'csrc'}"
    subprocess.run(["cc", *flags, include, here / "peak.c", "-o", program, "-lm"], check=True)
    return max(float(subprocess.check_output([program]).split()[0]) for _ in range(5))


def shares(size: int, context: Context) -> Case:
    corpus = Corpus(context.corpus)
    ids, vocabulary, peak = (
        corpus.encoded.ids,
        corpus.encoded.vocabulary(5),
        peak_rate(context.scratch),
    )
    stop = min(len(ids), 200_000 if context.quick else 100_000_000 // size)

    def train(mode: tuple[bool, bool, bool], seed: int, cached: bool) -> tuple[float, float, float]:
        sg, hs, shared = mode
        counts, lookup = vocabulary.counts, vocabulary.lookup
        centres = counts * keep_chances(counts, SAMPLE)
        if cached:
            rows = CACHED_BYTES // (4 * size)
            lookup = np.where(lookup < 0, -1, lookup % rows).astype(np.int32)
            centres = np.bincount(np.arange(len(counts)) % rows, centres).astype(np.float64)
            counts = centres.astype(np.int64)
        negative, sample = 0 if hs else NEGATIVE, 0 if cached else SAMPLE
        settings = Settings(sg, negative, hs, False, shared, 5, True, True, sample, 0.75)
        inputs, targets = padded_zeros(len(counts), size), padded_zeros(len(counts), size)
        targets.fill(0)  # so that no page is first touched while timing
        randomize(inputs, size, seed)
        tree = huffman_tree(counts) if hs else None
        matrices = {"vectors": inputs, "nodes" if hs else "outputs": targets}
        kernel = Kernel(Tables(counts, settings, size, 1, tree), matrices, seed)
        rows_met = np.average(np.diff(tree.offsets), weights=centres) if tree else negative + 1
        began = time.perf_counter()
        tally = kernel.train(ids, lookup, 0, stop, epoch=0, alpha=(0.025, 0.025))
        seconds = time.perf_counter() - began
        share = 100 * 3 * size * rows_met * tally.predictions / seconds / peak
        return seconds, float(share), tally.loss / tally.predictions

    def run(mode: tuple[bool, bool, bool], trial: Trial) -> Run:
        seconds, share, loss = train(mode, trial.seed, cached=False)
        _, cached_share, _ = train(mode, trial.seed, cached=True)
        figures = {"Share of peak, %": share, "With rows in cache, %": cached_share, "Loss": loss}
        return Run(seconds, figures=figures)

    return Case(
        f"The word2vec kernels against the multiply-add peak, at size {size}",
        [Contender(name, partial(run, mode)) for name, mode in MODES.items()],
        stop,
        settings=f"One thread, training alone. The peak is {2 * peak / 1e9:.0f} GFLOP/s. Each "
        "target row of a prediction counts as 3 multiply-adds a dimension; nothing else counts.",
    )


def glove(context: Context) -> Case:
    corpus, peak = (
        Corpus(context.head(2_000_000 if context.quick else 20_000_000)),
        peak_rate(context.scratch),
    )

    def run(size: int, trial: Trial) -> Run:
        epoch = GloVe(corpus, vector_size=size, epochs=2, workers=1, seed=trial.seed).history[-1]
        assert epoch.seconds is not None
        share = 100 * 5 * size * epoch.predictions / epoch.seconds / peak
        return Run(epoch.seconds, figures={"Share of peak, %": share, "Loss": epoch.loss})

    return Case(
        "The GloVe kernel against the multiply-add peak",
        [Contender(f"Size {size}", partial(run, size)) for size in (50, 100, 300)],
        settings="One thread, the second epoch over the corpus's start. The peak is "
        f"{2 * peak / 1e9:.0f} GFLOP/s. A pair counts as 5 multiply-adds a dimension: the score, "
        "and each side's step and accumulator.",
    )


CASES = {**{f"size-{size}": partial(shares, size) for size in (100, 300)}, "glove": glove}
