"""Sums of the vectors around words: for every frequent word at once, or for one target.

A window stops at its document's ends. A word without a vector takes a place in it, but adds zero.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordvec._native.cooccur import RowSum, Segment
from wordvec.base.arrays import Indices
from wordvec.base.cosine import row_blocks
from wordvec.base.keys import Key
from wordvec.base.parallel import in_order
from wordvec.base.progress import progress_bar
from wordvec.evaluate.measures.words import Floats, WordVectors
from wordvec.text.corpus.encoded import EncodedText
from wordvec.text.corpus.idfile import STEP, steps

_SEGMENT_WORDS = 1 << 25  # indexed at once, at 8 bytes each
_BATCH_CELLS = 1 << 19  # of the co-occurrence matrix, in one thread at a time


def frequent_sums(
    text: EncodedText,
    rows: NDArray[np.int32],
    space: WordVectors,
    count: int,
    window: int,
    workers: int,
    progress: bool,
) -> Floats:
    """The sums for the `count` commonest words that have a vector; `rows` has each word's, or -1.

    GloVe's kernel counts their rows of the co-occurrence matrix, a batch at a time. So a vector is
    added once for each pair of distinct words, and not for each of their meetings.
    """
    from scipy.sparse import csr_array

    size = int((rows >= 0).sum()) + 1  # the last stands for all unknown words
    lookup = np.where(rows >= 0, np.cumsum(rows >= 0) - 1, size - 1).astype(np.int32)
    table = _with_ones(space, np.append(rows[rows >= 0], -1))
    segment = Segment(size, window, min(len(text.ids), _SEGMENT_WORDS) + window + 3)
    sums, weights, done = np.zeros((count, table.shape[1])), np.ones(window + 1), 0

    def add(batch: tuple[int, int, int]) -> None:
        first, last, cells = batch
        lengths, columns, values = RowSum(size).count(segment, weights, 1, True, first, last, cells)
        offsets = np.append(0, np.cumsum(lengths)).astype(np.int32)
        counted = csr_array((values.astype(np.float32), columns, offsets), (last - first, size))
        sums[first:last] += counted @ table

    with progress_bar(progress, "summing contexts", len(text.ids)) as bar:
        while done < len(text.ids):
            done += (taken := segment.fill(text.ids[done:], lookup))
            cells = (2 * window * segment.occurrences()[:count]).clip(max=size)
            firsts = np.flatnonzero(np.diff(np.cumsum(cells) // _BATCH_CELLS, prepend=-1)).tolist()
            spans = zip(firsts, [*firsts[1:], count], strict=True)
            batches = [(first, last, int(cells[first:last].sum())) for first, last in spans]
            for _ in in_order(add, batches, workers):
                bar.update(taken / len(batches))
    return sums


def target_sums(
    text: EncodedText, space: WordVectors, target: Sequence[Key], window: int
) -> tuple[Floats, int]:
    """The sums around a run of words, for each document that has it; and how often it occurs."""
    from scipy.sparse import csr_array

    places, ids = _places(text, target), text.ids
    starts = text.line_starts()
    lines = np.searchsorted(starts, places, "right") - 1
    used, owners = np.unique(lines, return_inverse=True)
    sums = np.zeros((len(used), space.size + 1))
    offsets = np.r_[-window:0, len(target) : len(target) + window]
    for block in row_blocks(len(places), len(offsets)):
        around, line = places[block, None] + offsets, lines[block, None]
        inside = (around >= starts[line]) & (around < starts[line + 1] - 1)
        words, columns = np.unique(ids[around[inside]], return_inverse=True)
        cells = owners[block][inside.nonzero()[0]], columns
        counted = csr_array((np.ones(len(columns)), cells), (len(used), len(words)))
        rows = space.rows(text.decode(text.words.take(words.astype(np.intp))))
        sums += counted @ _with_ones(space, rows)
    return sums[sums[:, -1] > 0], len(places)


def _with_ones(space: WordVectors, rows: NDArray[np.integer]) -> NDArray[np.float32]:
    """Each row's vector and a 1, so that a sum also counts its words. Row -1 is all zeros."""
    table = np.zeros((len(rows), space.size + 1), np.float32)
    table[rows >= 0, :-1], table[rows >= 0, -1] = space.take(rows[rows >= 0].astype(np.intp)), 1
    return table


def _places(text: EncodedText, target: Sequence[Key]) -> Indices:
    """Where the run of words starts."""
    numbers = text.lookup(target)
    wanted = [np.flatnonzero(numbers == target.index(word)) for word in target]
    if not all(map(len, wanted)):
        return np.empty(0, np.intp)
    first, pieces = int(wanted[0][0]), enumerate(steps(text.ids))
    places = np.concatenate([np.flatnonzero(piece == first) + n * STEP for n, piece in pieces])
    for offset, (word,) in enumerate(wanted[1:], 1):  # the text's last id ends a line, so stops it
        places = places[text.ids[places + offset] == word]
    return places
