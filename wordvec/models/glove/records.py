"""A matrix's cells as training records: grouped in tiles, and shuffled within each.

csrc/glove/records.h says what a tile is. The layout depends only on the cells and the seed, never
on the threads or the memory, and so does the result of training.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, zip_longest

import numpy as np
from numpy.typing import NDArray

from wordvec._native import glove
from wordvec.base.parallel import in_order
from wordvec.base.progress import progress_bar
from wordvec.errors import BadValue
from wordvec.models.glove.matrix import Cells, CellSource, Span, even_spans, weighed_spans
from wordvec.models.glove.scratch import Budget, scratch_array

RECORD = np.dtype([("word", "u2"), ("context", "u2"), ("log_count", "f4"), ("weight", "f4")])
MOST_BLOCKS, _WORDS_A_BLOCK = 511, 1 << 16
MAX_WORDS = 30_000_000  # below the product of those two
_RECORDS_A_TILE = 1000
_LONGEST_SIDE = 8
_MOST_PARTS = 8  # each has a counter a tile
_BATCH = 1 << 18
_SHARE = 1 / 2  # of the budget, less a little for the batches


@dataclass(frozen=True)
class Records:
    """Tile t is records[offsets[t]:offsets[t + 1]], of word and context blocks tiles[:, t]."""

    records: NDArray[np.void]
    offsets: NDArray[np.int64]
    tiles: NDArray[np.uint32]
    blocks: int
    side: int  # of the patches that threads take

    def __len__(self) -> int:
        return len(self.records)


def block_count(size: int, cells: int) -> int:
    """Odd, since rows a power of two apart would compete for the same few sets of the cache."""
    wanted = min(math.isqrt(cells // _RECORDS_A_TILE), size, MOST_BLOCKS)
    return max(wanted, -(-size // _WORDS_A_BLOCK)) | 1


def tile_order(blocks: int, side: int) -> NDArray[np.int64]:
    """The tiles, each as word block * blocks + context block, in the order of training.

    They go in square patches, and the patches in diagonals. Those of one diagonal share no block,
    so they can run at once. This order scores about a point more on analogies than those that treat
    words and contexts apart. The likely reason is that the partners a word meets last as a word are
    those it meets first as a context, so that the noise in their sum cancels.
    """
    word, context = np.array(np.divmod(np.arange(blocks * blocks), blocks)) // side
    return np.lexsort([word, (context - word) % -(-blocks // side)])


def patch_side(blocks: int) -> int:
    """In tiles. A larger patch reads less from memory, and leaves room for fewer threads."""
    return max(min(_LONGEST_SIDE, blocks // 16), 1)


def make_records(
    source: CellSource,
    size: int,
    budget: Budget,
    *,
    x_max: float,
    power: float,
    seed: int,
    blocks: int | None = None,
    side: int | None = None,
    order: NDArray[np.int64] | None = None,
) -> Records:
    """A stable counting sort by tile, in which each thread takes one part of the source."""
    if size > MAX_WORDS:
        raise BadValue(f"GloVe takes up to {MAX_WORDS:,} words, not {size:,}; raise min_count")
    blocks = blocks or block_count(size, len(source))
    tiling = glove.Tiling(size, blocks, x_max, power)
    side = side or patch_side(blocks)
    order = tile_order(blocks, side) if order is None else order
    parts = min(budget.workers, _MOST_PARTS)
    tallies = np.zeros((parts, blocks * blocks), np.int64)
    try:
        _each_batch(source, parts, lambda part, cells: tiling.tally(cells, tallies[part]))
    except (ValueError, IndexError) as error:
        if isinstance(error, BadValue):
            raise
        raise BadValue(f"the co-occurrences are damaged ({error}); count them again") from error
    lengths = tallies.sum(axis=0)[order]
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    cursors = np.cumsum(tallies, axis=0) - tallies
    cursors[:, order] += offsets[:-1]
    records = scratch_array(RECORD, int(offsets[-1]), budget.share(_SHARE), budget.folder)

    def place(part: int, cells: Cells) -> None:
        tiling.place(cells, cursors[part], records)

    def shuffle(span: Span) -> int:
        glove.shuffle_tiles(records, offsets, *span, seed)
        return int(offsets[span[1]] - offsets[span[0]])

    if len(records):
        with progress_bar(budget.progress, "shuffling", len(records), "pairs") as bar:
            _each_batch(source, parts, place)
            for done in in_order(shuffle, weighed_spans(lengths, 4 * _BATCH), budget.workers):
                bar.update(done)
    return Records(records, offsets, np.array(np.divmod(order, blocks), np.uint32), blocks, side)


def _each_batch(source: CellSource, parts: int, work: Callable[[int, Cells], None]) -> None:
    """Call work(part, cells) on every cell: the parts side by side, and each part in order."""
    cuts = [len(source) * part // parts for part in range(parts + 1)]
    rounds = zip_longest(*(even_spans(*part, 8 * _BATCH) for part in pairwise(cuts)))

    def run(task: tuple[int, Span | None]) -> None:
        part, span = task
        for batch in even_spans(*span, _BATCH // 4) if span else []:
            work(part, source.cells(*batch))

    for spans in rounds:
        list(in_order(run, enumerate(spans), parts))
