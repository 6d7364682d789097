"""GloVe on a GPU. csrc/cuda/glove.cu is the kernel."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from wordvec.base.arrays import Arrays
from wordvec.models.glove.device import GloveDevice
from wordvec.models.glove.records import RECORD, Records
from wordvec.models.glove.settings import GloveSettings
from wordvec.models.glove.weights import GloveWeights, Parameters
from wordvec.training.cluster.ranks import Cluster
from wordvec.training.cuda.card import Card, card_for
from wordvec.training.cuda.compiler import Program
from wordvec.training.cuda.device import CudaDevice, Piece
from wordvec.training.device import Device

PIECE_RECORDS = 1 << 23  # at most, unless one tile has more
WARPS_A_BLOCK = 16  # of words. No more than about so many updates of a row are ever in flight.
WORDS_A_WARP = 8


class GloveCudaDevice(CudaDevice):
    """A warp takes a tile. Pieces end where tiles do, so the CPU can go on from any of them."""

    SAMPLE_ALPHA = 1.0

    host: GloveDevice

    def __init__(self, card: Card, host: GloveDevice) -> None:
        super().__init__(card, host, Program("glove.cu", "glove", host.settings.vector_size))
        records, words = host.records, host.weights.parameters.words
        most = min(WARPS_A_BLOCK * records.blocks, max(words // WORDS_A_WARP, 1))
        self.warps = min(self.function.warps, most)
        longest = int(np.diff(records.offsets).max())
        self._records = max(min(PIECE_RECORDS, len(records)), longest)  # in a piece
        self.piece_bytes = 32 * records.tiles.shape[1], self._records * RECORD.itemsize

    def weights(self) -> Arrays:
        weights = self.host.weights
        words, contexts = weights.table.rows[:, : weights.parameters.words]
        return {"words": words, "contexts": contexts}

    def tables(self) -> Arrays:
        return {}

    def arguments(self, epoch: int, alpha: tuple[float, float]) -> list[int | float]:
        host, table = self.host, self.host.weights.table
        sides = self.addresses["words"], self.addresses["contexts"]
        layout = table.rows.shape[2], table.span, host.records.blocks
        return [*sides, *layout, float(alpha[0]), float(host.settings.grad_clip)]

    def pieces(
        self, start: int, stop: int, epoch: int, alpha: tuple[float, float]
    ) -> Iterator[Piece]:
        records, offsets = self.host.records, self.host.records.offsets
        while start < min(stop, len(records)):
            reached = [start, min(start + self._records, stop)]
            first, last = (np.searchsorted(offsets, reached, "right") - 1).tolist()
            last = max(last, first + 1)
            bounds = offsets[first : last + 1] - offsets[first]
            tiles = np.column_stack([bounds[:-1], bounds[1:], *records.tiles[:, first:last]])
            start = int(offsets[last])
            yield Piece(start, tiles, records.records[offsets[first] : start])

    def evaluate(self) -> float | None:
        self.pull()  # as after each epoch anyway, to look for NaN
        return self.host.evaluate()

    @classmethod
    def sample(cls, card: Card, program: Program) -> tuple[Self, int]:
        """No two of its records share a row."""
        records = np.array([(n, 11 - n, n / 4, 1 - n / 16) for n in range(12)] * 3, RECORD)
        tiles = np.array([[0, 1, 2], [1, 2, 0]], np.uint32)
        weights = GloveWeights(Parameters.start(36, program.size, 0))
        weights.table.parameters.sides[:] *= 2 * program.size**0.75  # so that scores are about 1
        weights.table.parameters.side_squares[:] = weights.table.parameters.bias_squares[:] = 4
        settings = GloveSettings(vector_size=program.size, workers=1)
        host = GloveDevice(weights, settings, Records(records, 12 * np.arange(4), tiles, 3, 1))
        return cls(card, host), len(records)


def placed(host: GloveDevice, cluster: Cluster | None = None) -> Device:
    """The device that the settings name, for this job of the CPU's."""
    card = card_for(host.settings, cluster)
    return GloveCudaDevice(card, host) if card else host
