"""word2vec's examples on a GPU. csrc/cuda/sgd.cu is the kernel."""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wordvec._native import sgd as native
from wordvec.base.arrays import Arrays
from wordvec.base.keys import PackedStrings
from wordvec.base.rows import Rows, row_stride
from wordvec.text.corpus.encoded import EncodedText
from wordvec.text.corpus.idfile import LINE_END
from wordvec.training.cpu.device import SgdDevice
from wordvec.training.cpu.kernel import BLOCK, longest_line
from wordvec.training.cuda import damping
from wordvec.training.cuda.card import Card
from wordvec.training.cuda.compiler import Program
from wordvec.training.cuda.device import CudaDevice, Piece
from wordvec.training.sgd import sampling
from wordvec.training.sgd.settings import WordSettings
from wordvec.training.sgd.task import MatchedText, SgdTask
from wordvec.training.sgd.weights import SgdWeights
from wordvec.training.vocabulary import counts_by_row
from wordvec.training.weights import Role

SPAN = np.dtype([("origin", "i8"), ("first", "i4"), ("stop", "i4"), ("alpha", "f8")])
PIECE_IDS = 1 << 23  # at most, unless that is not one span for each warp
SAMPLE_WORDS = 24
_LAUNCH_ROWS = 200_000  # that a warp updates in one launch, so that Ctrl-C does not wait long
_MARGIN, _LONG_MARGIN = 32, 256  # of context around a span: the least, and the most without a scan
_MATRICES = ("vectors", "outputs", "nodes")


class SgdCudaDevice(CudaDevice):
    """A warp takes a span of the CPU's order, sent with a margin of its context on either side."""

    host: SgdDevice

    def __init__(self, card: Card, host: SgdDevice) -> None:
        self.task = task = host.task
        tables, mode, ids = task.tables, task.tables.settings, task.text.encoded.ids
        function = "batched" if mode.batched else "skipgram" if mode.sg else "cbow"
        super().__init__(card, host, Program("sgd.cu", function, tables.size))
        self.counts = counts_by_row(*task.text, tables.words)
        self.warps = min(self.function.warps, damping.most_warps(tables, self.counts))
        self._reach = host.make_kernel(self.weights()).plan(ids, task.text.lookup, 0, 0).reach

        targets, contexts = 1 + tables.negative + tables.longest_path, 2 * self._reach
        rows = contexts * targets if mode.sg else contexts + targets  # for each word
        self._span = min(BLOCK, 1 << max(_LAUNCH_ROWS // rows, 1).bit_length() - 1)
        # Wide enough that subsampling all but never leaves a window short.
        kept_share = max(float(self.counts @ tables.keep_chances), 1) / len(ids)
        self._margin = max(math.ceil(2 * self._reach / kept_share), _MARGIN)
        if self._margin > _LONG_MARGIN:
            self._margin = min(self._margin, longest_line(ids), 2 * self._reach + 16 * BLOCK)
        self._stretch = min(self._span + 2 * self._margin, len(ids))
        turns = min(_LAUNCH_ROWS // (rows * self._span), PIECE_IDS // (self.warps * self._stretch))
        self._spans = self.warps * max(turns, 1)  # in a piece
        self.least_step = self._spans * self._span
        self.piece_bytes = self._spans * SPAN.itemsize, self._spans * self._stretch * ids.itemsize

    def weights(self) -> Arrays:
        return self.task.weights.padded()

    def frozen_rows(self) -> NDArray[np.bool_] | None:
        return self.task.frozen

    def by_input_row(self, amounts: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each row of "vectors", the sum of the amounts of its words."""
        return amounts

    def tables(self) -> Arrays:
        task, tables = self.task, self.task.tables
        arrays: Arrays = {"lookup": task.text.lookup, "keep": tables.keep}
        for name, flying in damping.in_flight(tables, self.counts).items():
            flying = self.by_input_row(flying) if name == "vectors" else flying
            rates = damping.highest_rates(name, tables.settings.sg, flying, self.warps)
            arrays[f"{name} rates"] = rates
        if (frozen := self.frozen_rows()) is not None:
            arrays["vectors rates"][frozen] = 0
        if tables.noise is not None:
            arrays["noise"] = tables.noise
        if tables.tree is not None:
            arrays |= {f"path {name}": array for name, array in tables.tree._asdict().items()}
        return arrays

    def arguments(self, epoch: int, alpha: tuple[float, float]) -> list[int | float]:
        tables, mode = self.task.tables, self.task.tables.settings

        def at(*names: str) -> list[int]:
            return [self.addresses.get(name, 0) for name in names]

        # A model may keep the targets of an objective that it no longer trains: they have no rates.
        matrices = [at(name, f"{name} rates") for name in _MATRICES]
        return [
            self._stretch, self.task.settings.seed % 2**64, epoch,
            *(address * all(matrix) for matrix in matrices for address in matrix),
            row_stride(tables.size), *at("lookup"), len(self.task.text.lookup),
            *at("keep"), len(tables.keep) - 1,
            *at("noise"), 0 if tables.noise is None else len(tables.noise),
            tables.negative, tables.reuse.rolling, *at("path offsets", "path nodes", "path bits"),
            mode.window or self._reach, self._reach, bool(mode.window and mode.shrink_windows),
            mode.cbow_mean, *at("bucket starts", "buckets", "gains"),
            len(self.task.weights.matrices["vectors"]) - tables.words,
        ]  # fmt: skip

    def pieces(
        self, start: int, stop: int, epoch: int, alpha: tuple[float, float]
    ) -> Iterator[Piece]:
        ids, seed = self.task.text.encoded.ids, self.task.settings.seed % 2**64
        stretches, block = sliding_window_view(ids, self._stretch), 0 if self.in_order else BLOCK
        bounds, stop = np.empty((self._spans, 2), np.int64), min(stop, len(ids))
        while start < stop:
            end = min(start - start % self.least_step + self.least_step, stop)
            count = native.next_spans(ids, block, seed, epoch, start, end, self._span, bounds)
            (firsts, stops), spans = bounds[:count].T, np.empty(count, SPAN)
            spans["origin"] = origins = np.clip(firsts - self._margin, 0, len(stretches) - 1)
            spans["first"], spans["stop"] = firsts - origins, stops - origins
            middles = start + np.cumsum(stops - firsts) - (stops - firsts) / 2
            spans["alpha"] = np.interp(middles, [0, len(ids)], alpha)
            start += int((stops - firsts).sum())
            yield Piece(start, spans, stretches[origins])

    def evaluate(self) -> float | None:
        if self.task.held_out is not None:
            self.pull()
        return self.host.evaluate()

    @classmethod
    def sample(cls, card: Card, program: Program) -> tuple[Self, int]:
        task = sample_task(program)
        return cls(card, SgdDevice(task)), len(task.text.encoded.ids)


def sample_task(program: Program, buckets: int = 0) -> SgdTask:
    """A job with both objectives, on which the two devices' random draws make no difference."""
    random, size = np.random.default_rng(0), program.size
    ids = random.integers(0, SAMPLE_WORDS - 1, 96).astype(np.uint32)
    ids[[40, 41, -1]] = LINE_END
    counts = np.bincount(ids[ids != LINE_END], minlength=SAMPLE_WORDS)
    settings = WordSettings(
        vector_size=size, window=2, shrink_windows=False, negative=2, hs=1, sample=0.02, workers=1,
        sg=int(program.function != "cbow"), batched=program.function == "batched",
    )  # fmt: skip
    weights = SgdWeights()
    weights.fit(counts, settings)
    weights.hold("vectors", Role.INPUT, Rows.zeros(buckets + SAMPLE_WORDS, size))
    for rows in weights.matrices.values():
        rows.view[:] = random.normal(0, size**-0.5, rows.view.shape)
    tables = weights.tables(counts, None, settings)
    tables.noise = sampling.alias_table(np.eye(SAMPLE_WORDS)[-1])  # a word that the text lacks
    no_keys = PackedStrings(np.empty(0, np.uint8), np.zeros(SAMPLE_WORDS + 1, np.int64))
    rows_of = np.arange(SAMPLE_WORDS, dtype=np.int32)
    text = EncodedText(ids, counts, no_keys, rows_of.astype(np.uint32))
    return SgdTask(weights, settings, tables, MatchedText(text, rows_of))
