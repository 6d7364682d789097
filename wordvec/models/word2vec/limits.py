"""Refusing, before any work, a model that would not fit in memory or a run that would take days."""

import numpy as np
from numpy.typing import NDArray

from wordvec.base import machine
from wordvec.base.rows import row_stride
from wordvec.corpus import Corpus
from wordvec.errors import BadValue
from wordvec.models.word2vec.options import Options
from wordvec.sgd.sampling import keep_chances
from wordvec.sgd.tables import context_words, workspace_bytes

KEY_BYTES = 150  # a short string, its count, and its places in a list and a dict
SOFTMAX_DAYS = 1
SOFTMAX_RATE = 1e10  # multiply-adds a second on one core: a round figure, for the estimate alone
_SECONDS_A_DAY = 86_400


def check_memory(options: Options, words: int) -> None:
    size = options.vector_size
    matrices = 1 + options._has_outputs() + options.hs
    # One spare matrix, while one is being padded or copied.
    row_bytes = 4 * (matrices * row_stride(size) + size)
    workspace = workspace_bytes(words, size, options._kernel_settings(1), options.workers)
    machine.check_memory(
        words * (row_bytes + KEY_BYTES) + workspace,
        f"a model of {words:,} words at vector_size={size:,}",
        "raise min_count, set max_final_vocab or lower vector_size",
    )


def check_softmax_time(
    options: Options,
    epochs: int,
    counts: NDArray[np.int64],
    corpus: Corpus,
    lookup: NDArray[np.int32],
) -> None:
    """Each prediction scores every word, and updates both sides: 3 * words * size multiply-adds."""
    known = lookup >= 0
    settings = options._kernel_settings(counts.sum())
    kept = (
        corpus.encoded.counts[known] * keep_chances(counts, settings.sample)[lookup[known]]
    ).sum()
    predictions = kept * (context_words(settings, kept / corpus.total_lines) if options.sg else 1)
    work = 3.0 * len(counts) * options.vector_size * predictions * epochs
    days = work / (SOFTMAX_RATE * min(options.workers, machine.usable_cores())) / _SECONDS_A_DAY
    if days > SOFTMAX_DAYS:
        raise BadValue(
            f"softmax=True scores all {len(counts):,} words at every step, which would take about "
            f"{days:,.1f} days here; use negative=5 or hs=1, or lower max_final_vocab or epochs"
        )
