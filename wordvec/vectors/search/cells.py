"""An inverted file: unit vectors in k-means cells, of which a query scans the nearest.

A row is in the cell whose centre is nearest to it, and a query for it scans that cell first. So no
row is out of reach. The row is kept as codes of its offset r from that centre c, which stay precise
however much the vectors share. With the decoded offset d, its cosine with a query q is

    q.c + q.r = q.c + c.r + (q - c).r, which is about q.c + q.d + c.(r - d)

The last term is stored. d is scaled so that r.d = r.r, which makes a row's own score exact.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.base import cosine
from wordvec.base.arrays import Arrays, Indices, Mask
from wordvec.base.cosine import Floats
from wordvec.base.locks import cached_property
from wordvec.base.parallel import in_order
from wordvec.base.rows import Matrix
from wordvec.vectors.formats.codes import LENGTH, STEP, WEIGHT, Codes
from wordvec.vectors.search import kmeans, neighbours, quantizing
from wordvec.vectors.search.kmeans import Take

Tick = Callable[[int], Any]  # is told of so many more rows done

PASSES = 4  # of k-means
_TIE = 3e-6  # between two cosines, which another order of summing may put either way
_MOST_AT_8_BITS = 64  # numbers in a vector. A longer one's errors at 4 bits average out
_ENCODED_AT_ONCE = 1 << 17  # numbers, so that encoding stays in cache
_FEW = 3  # a subset of up to so many times the rows that a query scans is scanned whole


class Subset:
    """Some of the rows, with what queries find out about them. It serves one Cells."""

    def __init__(self, mask: Mask) -> None:
        self.mask, self.count = mask, int(np.count_nonzero(mask))
        self.is_all = self.count == len(mask)
        self.in_cells: tuple[Indices, Indices] | None = None  # places, and each cell's first

    @cached_property
    def rows(self) -> Indices:
        return np.flatnonzero(self.mask)


@dataclass(frozen=True, eq=False)
class Cells:
    """It never changes, so any number of threads may search it. A row of zeros is in no cell."""

    centres: Matrix  # of length 1
    starts: Indices  # cell i holds the members from starts[i] up to starts[i + 1]
    members: Indices  # the row of each
    codes: Codes  # of each member's offset. Its weight is the stored term

    @classmethod
    def around(cls, take: Take, sample: Indices, count: int, tick: Tick) -> Self:
        """At most `count` empty cells, fitted to a shuffled `sample` from its first rows on."""
        centres = np.unique(cosine.unit(take(sample[:count])).astype(np.float32), axis=0)
        if not len(centres := centres[centres.any(axis=1)]):
            centres = np.eye(1, centres.shape[1], dtype=np.float32)
        passed = lambda: tick(len(sample))  # noqa: E731
        kmeans.refine(lambda block: take(sample[block]), len(sample), centres, PASSES, passed)
        starts = np.zeros(len(centres) + 1, np.intp)
        return cls(centres, starts, starts[:0], _encode(centres[:0], centres[:0]))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], rows: int) -> Self:
        """Call it under `container.damage_errors`."""
        self = cls(
            arrays["centres"], arrays["starts"], arrays["members"], Codes.from_arrays(arrays)
        )
        (length, size), ends = self.codes.shape, self.starts[[0, -1]].tolist()
        if (
            (self.centres.shape, ends) != ((len(self.starts) - 1, size), [0, length])
            or not self.starts.dtype.kind == self.members.dtype.kind == "i"
            or self.members.shape != (length,)
            or (np.diff(self.starts) < 0).any()
            or ((self.members < 0) | (self.members >= rows)).any()
        ):
            raise ValueError("its cells disagree")
        return self

    def arrays(self) -> Arrays:
        return dict(
            self.codes.arrays(), centres=self.centres, starts=self.starts, members=self.members
        )

    def with_rows(self, take: Take, rows: Indices, workers: int, tick: Tick) -> Self:
        """A copy that holds these rows as they are now, whether it held them before or not."""
        kept = np.flatnonzero(~np.isin(self.members, rows))
        cells, members = [self._cell_of_each()[kept]], [self.members[kept]]
        parts = [self.codes[kept]]
        step = max(1, _ENCODED_AT_ONCE // self.centres.shape[1])
        for block in cosine.row_blocks(len(rows), max(self.centres.shape)):
            units = cosine.unit(take(rows[block])).astype(np.float32, copy=False)
            filled = units.any(axis=1)
            units = units[filled]
            cells.append((units @ self.centres.T).argmax(axis=1))
            members.append(rows[block][filled])
            centres = self.centres[cells[-1]]
            pieces = [
                (units[a : a + step], centres[a : a + step]) for a in range(0, len(units), step)
            ]
            parts += in_order(lambda piece: _encode(*piece), pieces, workers)
            tick(block.stop - block.start)
        cell_of_each = np.concatenate(cells)
        order = np.argsort(cell_of_each, kind="stable")
        codes = np.concatenate([part.codes for part in parts])[order]
        factors = np.concatenate([part.factors for part in parts])[order]
        return replace(
            self,
            starts=cell_of_each[order].searchsorted(np.arange(len(self.starts))),
            members=np.concatenate(members)[order],
            codes=replace(self.codes, codes=codes, factors=factors),
        )

    def only(self, kept: NDArray[np.bool_]) -> Self:
        """A copy with the `kept` rows alone, numbered anew in their order."""
        places = np.flatnonzero(kept[self.members])
        members = (np.cumsum(kept) - 1)[self.members[places]]
        starts = places.searchsorted(self.starts)
        return replace(self, starts=starts, members=members, codes=self.codes[places])

    def _cell_of_each(self) -> Indices:
        return np.repeat(np.arange(len(self.centres)), np.diff(self.starts))

    def scan_for(self, queries: Floats, wanted: Indices, share: float) -> int:
        """How many cells the queries must scan to meet this share of their `wanted` rows."""
        cell_of = np.zeros(max(self.members.max(initial=0), wanted.max(initial=0)) + 1, np.intp)
        cell_of[self.members] = self._cell_of_each()
        places = np.argsort(np.argsort(-(queries @ self.centres.T), kind="stable"))
        found = np.take_along_axis(places, cell_of[wanted], axis=1)
        return 1 + math.ceil(np.quantile(found, share)) if found.size else 1

    def scan(
        self, query: Floats, cells: int, least: int, among: Subset | None = None
    ) -> tuple[Indices, Floats]:
        """The places in `members` of the nearest cells' rows, and their estimated cosines.

        More cells are scanned where so many hold fewer than `least` rows. Of `among`, which must
        have only rows that are in cells, about as many are scanned as otherwise of all.
        """
        nearness = cosine.cosines(self.centres, query)
        if among is None:
            places, near = _nearest_runs(self.starts, nearness, cells, least)
        else:
            places, near = self._runs_among(among, nearness, cells, least)
        (estimates,) = quantizing.Scorer(self.codes, query[None], shared=1).cosines(places)
        estimates += near
        return places, estimates

    def _runs_among(
        self, among: Subset, nearness: Floats, cells: int, least: int
    ) -> tuple[Indices, Floats]:
        usual = max(least, cells * len(self.members) // len(self.centres))
        is_few, spread = among.count <= _FEW * usual, len(self.members) / among.count
        if not is_few:  # a subset that is spread evenly needs no pass over all rows
            wider = round(cells * spread), round(least * spread)
            places, near = _nearest_runs(self.starts, nearness, *wider)
            kept = np.flatnonzero(among.mask.take(self.members.take(places)))
            if 2 * len(kept) * spread >= len(places):
                return places.take(kept), near.take(kept)
        if among.in_cells is None:
            places = np.sort(self._place_of_row.take(among.rows))
            among.in_cells = places, places.searchsorted(self.starts)
        places, starts = among.in_cells
        if is_few:
            return places, np.repeat(nearness, np.diff(starts))
        chosen, near = _nearest_runs(starts, nearness, 1, usual)
        return places.take(chosen), near

    @cached_property
    def _place_of_row(self) -> Indices:
        places = np.zeros(self.members.max(initial=0) + 1, np.int32)
        places[self.members] = np.arange(len(self.members))
        return places


def _nearest_runs(
    starts: Indices, nearness: Floats, cells: int, least: int
) -> tuple[Indices, Floats]:
    """The places of the nearest cells, at least `least`, and for each its cell's nearness."""
    tied = int(np.count_nonzero(nearness >= nearness.max() - _TIE))
    nearest = neighbours.best(nearness, max(cells, tied))
    if (starts[nearest + 1] - starts[nearest]).sum() < least:
        nearest = neighbours.best(nearness, len(nearness))
        nearest = nearest[: 1 + np.diff(starts)[nearest].cumsum().searchsorted(least)]
    firsts = starts[nearest]
    sizes = starts[nearest + 1] - firsts
    places = np.repeat(firsts - (sizes.cumsum() - sizes), sizes)
    places += np.arange(len(places))
    return places, np.repeat(nearness[nearest], sizes)


def _encode(units: Matrix, centres: Matrix) -> Codes:
    offsets, size = units - centres, units.shape[1]
    bits = 8 if size <= _MOST_AT_8_BITS else 4
    codes = quantizing.encode(offsets, np.zeros(size, np.float32), bits)
    decoded, factors = codes.astype(np.float32), codes.factors
    overlaps = np.einsum("ij,ij->i", offsets, decoded)
    scales = factors[:, LENGTH] ** 2 / np.where(overlaps > 0, overlaps, 1)
    factors[:, STEP] *= factors[:, LENGTH] * scales
    factors[:, WEIGHT] = np.einsum("ij,ij->i", centres, offsets - decoded * scales[:, None])
    return codes
