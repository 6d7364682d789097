"""Which rows each thread trains a copy of, and how often it merges them.

csrc/sgd/hot_rows.h gives the reason and the merge.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from wordvec._native.sgd import TIERS
from wordvec.base.rows import row_stride
from wordvec.training.sgd.tables import KernelSettings, Tables

HOT_BYTES = 4 << 20  # of one matrix, for each thread; as much again holds the rows' last merge
LEAST_USES = 1e-3  # for each centre word, of a row that is worth a copy

# Threads that cannot see each other's updates of a row all make the same correction, and the sum
# overshoots. So all of them together may hold only so many updates that are not yet merged.
UNMERGED = 96
# Two threads can at most double a correction, which does not build up.
UNMERGED_BY_TWO = 192
# One draw of a batched negative stands for some 60 updates, and would be merged almost at once.
UNMERGED_BY_TWO_BATCHED = 768
MOST_WORKERS = 32  # with more, such a copy would be merged at nearly every use, and save nothing

# The hottest rows' merges are damped instead, and come no sooner on more threads.
DAMPED_USES = 32  # by one thread, between two merges
LONGEST_WAIT = 1 << 15  # in all the threads' centre words; a damped row that waits longer lags

_planned: WeakKeyDictionary[Tables, tuple[int, dict[str, "HotRows"]]] = WeakKeyDictionary()


class HotRows(NamedTuple):
    """As in wv_matrix, in csrc/sgd/sgd.h."""

    tiers: tuple[int, ...] = (0,) * TIERS
    damped: tuple[int, ...] = (0,) * TIERS
    damping: float = 0.0


def most_hot_rows(rows: int, size: int, workers: int) -> int:
    return min(rows, HOT_BYTES // (4 * row_stride(size))) if workers > 1 else 0


def plan(
    uses: NDArray[np.float64], size: int, workers: int, damping: float, batched: bool = False
) -> HotRows:
    """Plan the copies of a matrix whose row i is updated uses[i] times for each centre word."""
    uses = uses[: most_hot_rows(len(uses), size, workers)]
    # A tier is a prefix of the rows, so a row counts as no colder than any after it.
    uses = np.maximum.accumulate(uses[::-1])[::-1]
    uses = uses[uses >= LEAST_USES]
    if workers == 2:
        tiers = _tiers(uses, (UNMERGED_BY_TWO_BATCHED if batched else UNMERGED_BY_TWO) / 2)
        return HotRows(tiers, tiers, damping) if damping else HotRows(tiers)
    hottest = uses[uses * LONGEST_WAIT >= DAMPED_USES * workers] if damping else uses[:0]
    tiers = _tiers(uses if workers <= MOST_WORKERS else hottest, UNMERGED / workers)
    return HotRows(tiers, _tiers(hottest, DAMPED_USES), damping)


def _damping(settings: KernelSettings, matrix: str, workers: int) -> float:
    """Steps that go the same way show more curvature than there is. Targets that are damped by that
    lag behind, and the inputs drift as one to make up for it, which blurs their cosines."""
    if matrix == "nodes":
        # Skip-gram's window takes the same step many times. Under CBOW, even two threads' summed
        # changes leave the nodes noisier, and the vectors worse.
        return 0 if settings.sg else 2
    return 0 if workers == 2 else 0.5 if settings.batched else 1


def _tiers(uses: NDArray[np.float64], between_merges: float) -> tuple[int, ...]:
    return tuple(int((uses * 2 ** (tier + 0.5) >= between_merges).sum()) for tier in range(TIERS))


def by_matrix(tables: Tables, workers: int) -> dict[str, HotRows]:
    """The plans by the matrices' names. They are kept for as long as the tables are."""
    if (known := _planned.get(tables)) and known[0] == workers:
        return known[1]
    settings, uses = tables.settings, tables.uses(tables.counts)
    kept = max(float((tables.counts * tables.keep_chances).sum()), 1)
    if settings.softmax:  # every prediction writes to every row, if only a little
        uses["outputs"] = np.full(tables.words, uses["outputs"].sum())
    hot = {}
    for name, rows in uses.items():
        damping, batched = _damping(settings, name, workers), settings.batched and name != "nodes"
        hot[name] = plan(rows / kept, tables.size, workers, damping, batched)
    _planned[tables] = workers, hot
    return hot
