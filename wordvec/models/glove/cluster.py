"""GloVe on a cluster, where no two ranks ever change the same row.

The vocabulary forms a ring of groups, and each rank owns a stretch of it: those words'
co-occurrences, and their rows. In round d the words of group g meet the contexts of group g + d.
Then each rank hands one group's context rows to its neighbour. These are one machine's diagonals;
other orders cost about a point of analogy accuracy.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wordvec.base.arrays import Indices
from wordvec.errors import BadValue
from wordvec.models.glove.counting import Layers, Rows
from wordvec.models.glove.cuda import placed
from wordvec.models.glove.device import GloveDevice, GloveJob
from wordvec.models.glove.matrix import Cells, CellSource, Matrix, weighed_spans
from wordvec.models.glove.pairs import Pairs
from wordvec.models.glove.records import (
    MOST_BLOCKS,
    Records,
    block_count,
    make_records,
    patch_side,
    tile_order,
)
from wordvec.models.glove.scratch import Budget
from wordvec.models.glove.settings import GloveSettings
from wordvec.models.glove.weights import GloveWeights
from wordvec.text.corpus.corpus import Corpus
from wordvec.training.cluster.driver import ClusterJob
from wordvec.training.cluster.ranks import PIECE_BYTES, Cluster
from wordvec.training.device import Step
from wordvec.training.job import Cursor

_GROUPS = 32


class GloveClusterJob(GloveJob, ClusterJob):
    """The ranks' weights are brought together after the last epoch, and after each if `watched`."""

    weights: GloveWeights

    def __init__(
        self,
        cluster: Cluster,
        weights: GloveWeights,
        settings: GloveSettings,
        pairs: Pairs,
        held_out: CellSource | None,
        budget: Budget,
        watched: bool,
    ) -> None:
        self.cluster, self.weights, self._round = cluster, weights, 0
        self._watched = cluster.from_lead(watched)
        self._held = max(_GROUPS // cluster.ranks, 1)  # groups on each rank
        self._ring = self._held * cluster.ranks  # groups in all, and rounds in an epoch
        records = self._own_records(pairs, budget, settings)
        rounds = self._rounds(records.tiles.astype(np.int64))
        # Where each round ends, in this rank's records and in all the ranks' together.
        self._own_ends = records.offsets[np.searchsorted(rounds, range(self._ring + 1))]
        self._ends = np.sum(cluster.gather(self._own_ends), axis=0)
        device = placed(GloveDevice(weights, settings, records, held_out), cluster)
        super().__init__(device, int(self._ends[-1]), settings)

    def _own_records(self, pairs: Pairs, budget: Budget, settings: GloveSettings) -> Records:
        cluster, size = self.cluster, pairs.words
        cells: CellSource
        if isinstance(pairs.data, Corpus):
            half = replace(budget, memory=budget.memory // 2)  # two matrices at a time
            counted = [pairs.counted(half)]  # to be let go of before the layers merge
            self._lay_out(size, sum(cluster.gather(len(counted[0]))))
            cells = _owned_sum(cluster, counted.pop(), self._owners, half)
        else:
            if len(set(cluster.gather(pairs.data.encoded.digest()))) > 1:
                raise BadValue("ranks differ in their co-occurrences; give each the whole matrix")
            whole = pairs.cells(budget)
            self._lay_out(size, len(whole))
            cells = _Owned(whole, self._owners == cluster.rank)
        blocks = self._blocks
        side = patch_side(blocks // cluster.ranks)
        order = tile_order(blocks, side)
        rounds = self._rounds(np.array(np.divmod(order, blocks)))
        order = order[np.argsort(rounds, kind="stable")]
        return make_records(
            cells, size, budget, x_max=settings.x_max, power=settings.power, seed=settings.seed,
            blocks=blocks, side=side, order=order,
        )  # fmt: skip

    def _lay_out(self, size: int, cells: int) -> None:
        """Give each word its group and its rank."""
        self._blocks = blocks = even_blocks(block_count(size, cells), size, self._ring)
        self._groups = np.arange(size) % blocks * self._ring // blocks
        self._owners = self._groups // self._held

    def _rounds(self, tiles: NDArray[np.int64]) -> NDArray[np.int64]:
        """In which each tile is trained, given as [word blocks, context blocks]."""
        word_groups, context_groups = tiles * self._ring // self._blocks
        return (context_groups - word_groups) % self._ring

    def advance(self, cursor: Cursor, seconds: float) -> Step:
        cluster, cost = self.cluster, 0.0
        self.is_merged = False
        while True:
            cost += self._train_round(cursor, seconds)
            self._round += 1
            position = int(self._ends[self._round])
            if self._round == self._ring or cursor.position < position < self.length:
                break
        if self._round == self._ring:
            self._round = 0
            if self._watched or cursor.epoch + 1 == self.epochs:
                self._merge()
            self.device.check_finite()
        records = position - cursor.position
        return Step(position, sum(cluster.gather(cost)), records, records)

    def _train_round(self, cursor: Cursor, seconds: float) -> float:
        """Train against the groups held now, pass the first on, and take the next."""
        rank, ranks = self.cluster.rank, self.cluster.ranks
        start, end = self._own_ends[self._round : self._round + 2].tolist()
        own = Cursor(cursor.first_epoch, cursor.epoch, start)
        while own.position < end:
            own.add(self.train(own, end, seconds))
        self.device.pull()
        first = rank * self._held + self._round
        passed = first % self._ring, (first + self._held) % self._ring
        for leaving, arriving in self._batches(self._groups, passed):
            received = self.cluster.send(self._packed(1, leaving), (rank - 1) % ranks)
            self._unpack(1, arriving, received)
        self.device.push()
        return own.loss

    def _merge(self) -> None:
        """After a whole epoch, each rank has the latest of both sides of its own words."""
        for side in (0, 1):
            for rows in self._batches(self._owners, range(self.cluster.ranks)):
                received, _ = self.cluster.concatenate(self._packed(side, rows[self.cluster.rank]))
                self._unpack(side, np.concatenate(rows), received)
        self.device.push()
        self.is_merged = True

    def _batches(self, labels: Indices, wanted: Sequence[int]) -> Iterator[list[Indices]]:
        """Some rows at a time, in a list for each of the wanted labels."""
        step = max(PIECE_BYTES // self.weights.table.rows[0, 0].nbytes, 1)
        for start in range(0, len(labels), step):
            batch = labels[start : start + step]
            yield [start + np.flatnonzero(batch == label) for label in wanted]

    def _packed(self, side: int, rows: Indices) -> NDArray[np.float32]:
        return np.column_stack([array[side, rows] for array in self.weights.parameters])

    def _unpack(self, side: int, rows: Indices, packed: NDArray[np.float32]) -> None:
        weights = self.weights.parameters
        weights.sides[side, rows], weights.side_squares[side, rows] = np.hsplit(packed[:, :-2], 2)
        weights.biases[side, rows], weights.bias_squares[side, rows] = packed[:, -2:].T


def even_blocks(wanted: int, size: int, groups: int) -> int:
    """An odd count, from `wanted` up, that deals out so that no group has more than another."""
    least = max(wanted, min(4 * groups, size))
    return min(-(-least // groups) * groups - 1 | 1, MOST_BLOCKS)


@dataclass(frozen=True)
class _Owned:
    """One rank's rows of a matrix that every rank can read."""

    source: CellSource
    is_own: NDArray[np.bool_]  # for each word

    def __len__(self) -> int:
        return len(self.source)

    def cells(self, start: int, stop: int) -> Cells:
        words, contexts, values = self.source.cells(start, stop)
        own = self.is_own[words]
        return words[own], contexts[own], values[own]


def _owned_sum(cluster: Cluster, counted: Matrix, owners: Indices, budget: Budget) -> Matrix:
    """This rank's rows of the sum of the matrices that the ranks counted in their shares."""
    rank, ranks, size = cluster.rank, cluster.ranks, counted.size
    lengths = np.diff(counted.offsets)
    outgoing = np.bincount(owners, lengths, ranks).astype(np.int64)
    layers = Layers(size, budget, int(cluster.exchange(outgoing, [1] * ranks)[0].sum()))
    for distance in range(ranks):
        owner = (rank + distance) % ranks
        layers.append(_received(cluster, counted, owners, owner))
    del counted
    return layers.merged(in_memory=True).stacked()


def _received(cluster: Cluster, counted: Matrix, owners: Indices, owner: int) -> Iterator[Rows]:
    """Send `owner` its rows, while another rank sends this one's: a layer, in batches."""
    lengths = np.diff(counted.offsets) * (owners == owner)
    spans = weighed_spans(lengths, PIECE_BYTES // counted.values.itemsize)
    spans += [(0, 0)] * (max(cluster.gather(len(spans))) - len(spans))
    for start, stop in spans:
        rows = start + np.flatnonzero(lengths[start:stop])
        bounds = counted.offsets[rows].tolist(), counted.offsets[rows + 1].tolist()
        cuts = [slice(0), *map(slice, *bounds)]
        columns = np.concatenate([counted.columns[cut] for cut in cuts])
        values = np.concatenate([counted.values[cut] for cut in cuts])
        yield (
            cluster.send(lengths[start:stop], owner),
            cluster.send(columns, owner),
            cluster.send(values, owner),
        )
