"""Before any work: refuse a model that would not fit in memory, and warn of a run of days."""

from wordvec._native.sgd import SHARDS
from wordvec.base import machine
from wordvec.base.rows import row_stride
from wordvec.errors import warn
from wordvec.training.cpu.hot_rows import MOST_WORKERS, most_hot_rows
from wordvec.training.sgd.settings import SgdSettings
from wordvec.training.sgd.tables import context_words
from wordvec.training.sgd.task import SgdTask
from wordvec.training.vocabulary import counts_by_row

KEY_BYTES = 150  # a short string, its count, and its places in a list and a dict
_TABLE_BYTES = 64  # for each word
_SHARD_ROWS = 4096  # of one matrix that a shard uses, about
SOFTMAX_DAYS = 1
SOFTMAX_RATE = 1e10  # multiply-adds a second on one core: a round figure, for the estimate alone
_SECONDS_A_DAY = 86_400


def needed_bytes(settings: SgdSettings, words: int, *, spare_matrix: bool = True) -> int:
    """Estimate the most that the weights, the tables and the threads take."""
    size, targets, workers = (
        settings.vector_size,
        settings.has_outputs + settings.hs,
        settings.workers,
    )
    word_bytes = 4 * (row_stride(size) + targets * row_stride(settings.target_size)) + KEY_BYTES
    word_bytes += 4 * spare_matrix * size  # while a layout changes
    paths = 5 * (words.bit_length() + 2) if settings.hs else 0
    scores = 20 * workers if settings.softmax else 0
    copying = workers if settings.softmax else min(workers, MOST_WORKERS)  # more copy few rows
    copies = (1 + targets) * copying * 2 * most_hot_rows(words, size, workers)
    if settings.deterministic:  # the threads' copies, and the shards' changes at half their size
        shard_rows = words if settings.softmax else min(words, _SHARD_ROWS)
        copies = (1 + targets) * (min(workers, SHARDS) + SHARDS // 2) * shard_rows
    return words * (word_bytes + _TABLE_BYTES + paths + scores) + copies * 4 * row_stride(size)


def check_memory(settings: SgdSettings, words: int, buckets: int = 0) -> None:
    size, ngrams = settings.vector_size, f" and {buckets:,} buckets" if buckets else ""
    machine.check_memory(
        needed_bytes(settings, words) + 4 * buckets * row_stride(size),
        f"a model of {words:,} words{ngrams} at vector_size={size:,}",
        "lower bucket or vector_size"
        if buckets
        else "raise min_count, set max_final_vocab or lower vector_size",
    )


def warn_of_slow_softmax(task: SgdTask) -> None:
    """Each prediction scores every word, and updates both sides: 3 * words * size multiply-adds."""
    settings, tables, text = task.settings, task.tables, task.text
    kept = float(counts_by_row(*text, tables.words) @ tables.keep_chances)
    contexts = (
        context_words(tables.settings, kept / text.encoded.total_lines) if tables.settings.sg else 1
    )
    work = 3.0 * tables.words * settings.vector_size * kept * contexts * settings.epochs
    days = work / (SOFTMAX_RATE * min(settings.workers, machine.usable_cores())) / _SECONDS_A_DAY
    if days > SOFTMAX_DAYS:
        warn(
            f"softmax=True scores all {tables.words:,} words at every step, which will take about "
            f"{days:,.1f} days here; use negative=5 or hs=1, or lower max_final_vocab or epochs"
        )
