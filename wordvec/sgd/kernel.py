"""The C kernels of word2vec, with the tables that they need."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec._native import word2vec as native
from wordvec.base import machine
from wordvec.base.rows import Matrix, row_stride
from wordvec.corpus.idfile import LINE_END
from wordvec.errors import BadValue
from wordvec.sgd import hot_rows, sampling
from wordvec.sgd.hot_rows import SharedMatrix
from wordvec.sgd.huffman import Tree, huffman_tree, node_totals

MAX_SIZE = 65_536
MAX_NEGATIVE = 1_000
MAX_WINDOW = 2**31 - 1
MAX_REACH = 10_000  # a wider window is fine as long as no line is longer than this
CHUNK = 4096  # positions; costly settings halve it, so that a chunk stays short
_CHUNK_CELLS = 2e8  # matrix cells that a chunk may update: about a tenth of a second
_SHORT_WINDOW = 100  # up to which finding the longest line would save nothing
_SCAN = 1 << 20

Ids = NDArray[np.uint32]
Lookup = NDArray[np.int32]


@dataclass
class Weights:
    """Matrices from rows.padded_zeros."""

    size: int
    inputs: Matrix
    outputs: Matrix | None  # of negative sampling or the full softmax
    nodes: Matrix | None  # of hierarchical softmax


@dataclass(frozen=True)
class Settings:
    sg: bool
    negative: int
    hs: bool
    softmax: bool
    shared_negatives: bool
    window: int | None  # None is the whole line
    shrink_windows: bool
    cbow_mean: bool
    sample: float  # always a share of the text
    ns_exponent: float
    seed: int


class Tally(NamedTuple):
    position: int  # where to go on from
    loss: float  # summed over the predictions
    predictions: int
    words: int  # of the vocabulary, before subsampling


class Plan(NamedTuple):
    """One call: the fields of wv_word2vec and wv_pass in csrc/word2vec/train.h."""

    inputs: SharedMatrix
    outputs: SharedMatrix | None
    nodes: SharedMatrix | None
    size: int
    negative: int
    window: int
    reach: int
    skipgram: bool
    softmax: bool
    shared_negatives: bool
    shrink_windows: bool
    cbow_mean: bool
    keep: NDArray[np.uint32]
    frozen: NDArray[np.bool_] | None
    noise: NDArray[np.uint32] | None
    tree: Tree | None
    longest_path: int
    ids: Ids
    lookup: Lookup
    chunk: int
    seed: int
    threads: int
    family: int
    start: int
    stop: int
    epoch: int = 0
    alpha: tuple[float, float] = (0.0, 0.0)
    seconds: float = math.inf
    learn: bool = False


def randomize(inputs: Matrix, size: int, seed: int, first_row: int = 0) -> None:
    """Give rows their starting values, which depend on the seed and the row's number alone."""
    native.randomize(inputs, first_row, size, seed % 2**64)


def workspace_bytes(words: int, size: int, settings: Settings, workers: int) -> int:
    """About the most that a Kernel allocates, beside the weights."""
    matrices = 1 + bool(settings.hs) + bool(settings.negative or settings.softmax)
    hot = hot_rows.most_hot_rows(words, size, workers)
    paths = 5 * (words.bit_length() + 2) if settings.hs else 0
    scores = 20 * workers if settings.softmax else 0
    return matrices * workers * 2 * hot * 4 * row_stride(size) + words * (64 + paths + scores)


def context_words(settings: Settings) -> int:
    """About how many a centre word has."""
    return min(settings.window or _SHORT_WINDOW, _SHORT_WINDOW) + 1


def longest_line(ids: Ids) -> int:
    longest, last_end = 0, -1
    for start in range(0, len(ids), _SCAN):
        ends = start + np.flatnonzero(ids[start : start + _SCAN] == LINE_END)
        if len(ends):
            longest = max(longest, int(np.diff(ends, prepend=last_end).max()) - 1)
            last_end = int(ends[-1])
    return max(longest, len(ids) - last_end - 1)


class Kernel:
    """Trains `weights` in place. `counts` and `frozen` have an entry for each row."""

    def __init__(
        self,
        weights: Weights,
        counts: NDArray[np.int64],
        settings: Settings,
        workers: int,
        frozen: NDArray[np.bool_] | None = None,
    ) -> None:
        self._weights, self._settings, self._workers = weights, settings, workers
        self._frozen = frozen if frozen is not None and frozen.any() else None
        self._family = machine.cpu_family()
        self._negative = 0 if settings.softmax else settings.negative
        self._longest_lines: dict[int, tuple[Ids, int]] = {}

        self._keep_chances = sampling.keep_chances(counts, settings.sample)
        self._keep = sampling.keep_thresholds(self._keep_chances)
        self._noise = self._noise_chances = self._tree = None
        self._longest_path = 0
        if weights.outputs is not None and self._negative:
            self._noise_chances = sampling.noise_chances(counts, settings.ns_exponent)
            self._noise = sampling.alias_table(self._noise_chances)
        if weights.nodes is not None and settings.hs:
            self._tree = huffman_tree(counts)
            self._longest_path = int(np.diff(self._tree.offsets).max())

        uses = self.uses(counts)
        kept = max(float((counts * self._keep_chances).sum()), 1)
        if settings.softmax:  # every prediction writes to every row, if only a little
            uses["outputs"] = np.full(len(counts), uses["outputs"].sum())
        self._inputs = hot_rows.share(weights.inputs, uses["vectors"] / kept, workers)
        self._outputs = self._nodes = None
        if weights.outputs is not None and "outputs" in uses:
            self._outputs = hot_rows.share(weights.outputs, uses["outputs"] / kept, workers)
        if weights.nodes is not None and "nodes" in uses:
            halved = 0 if settings.sg else int((uses["nodes"] >= hot_rows.BUSY_NODE_USES).sum())
            self._nodes = hot_rows.share(weights.nodes, uses["nodes"] / kept, workers, halved)

    def uses(self, counts: NDArray[np.int64]) -> dict[str, NDArray[np.float64]]:
        """About how often a text with these counts updates each row, by the matrices' names.

        An update by the full softmax counts as much as the row's probability.
        """
        centres = counts * self._keep_chances
        contexts = context_words(self._settings)
        targets = centres * (contexts if self._settings.sg else 1)
        uses = {"vectors": centres * contexts}
        if self._settings.softmax:
            uses["outputs"] = targets
        elif self._noise_chances is not None:
            uses["outputs"] = targets + self._negative * targets.sum() * self._noise_chances
        if self._tree is not None:
            uses["nodes"] = node_totals(self._tree, targets)
        return uses

    def train(
        self,
        ids: Ids,
        lookup: Lookup,
        start: int,
        stop: int,
        *,
        epoch: int,
        alpha: tuple[float, float],
        seconds: float = math.inf,
    ) -> Tally:
        """Train whole chunks from `start` (0, or a returned position) until `stop` or `seconds`.

        `alpha` is the rate at position 0 and at len(ids). Divergence raises FloatingPointError.
        """
        plan = self.plan(ids, lookup, start, stop)
        return _run(plan._replace(epoch=epoch, alpha=alpha, seconds=seconds, learn=True))

    def evaluate(self, ids: Ids, lookup: Lookup) -> Tally:
        """The loss, with the same draws each time. Nothing changes."""
        plan = self.plan(ids, lookup, 0, len(ids))
        plan = plan._replace(  # with no hot rows, whose merges would write
            inputs=SharedMatrix(plan.inputs.shared),
            outputs=SharedMatrix(plan.outputs.shared) if plan.outputs else None,
            nodes=SharedMatrix(plan.nodes.shared) if plan.nodes else None,
            seconds=0.25,  # so that Ctrl-C is served
        )
        position, loss, predictions, words = 0, 0.0, 0, 0
        while position < len(ids):
            piece = _run(plan._replace(start=position))
            position, loss = piece.position, loss + piece.loss
            predictions, words = predictions + piece.predictions, words + piece.words
        return Tally(position, loss, predictions, words)

    def plan(self, ids: Ids, lookup: Lookup, start: int, stop: int) -> Plan:
        settings, reach = self._settings, self._reach(ids)
        return Plan(
            inputs=self._inputs,
            outputs=self._outputs,
            nodes=self._nodes,
            size=self._weights.size,
            negative=self._negative,
            window=settings.window or reach,
            reach=reach,
            skipgram=bool(settings.sg),
            softmax=bool(settings.softmax),
            shared_negatives=bool(settings.shared_negatives),
            shrink_windows=bool(settings.shrink_windows and settings.window),
            cbow_mean=bool(settings.cbow_mean),
            keep=self._keep,
            frozen=self._frozen,
            noise=self._noise,
            tree=self._tree,
            longest_path=self._longest_path,
            ids=ids,
            lookup=lookup,
            chunk=self._chunk(reach),
            seed=settings.seed % 2**64,
            threads=self._workers,
            family=self._family,
            start=start,
            stop=min(stop, len(ids)),
        )

    def _reach(self, ids: Ids) -> int:
        window = self._settings.window or MAX_WINDOW
        if window <= _SHORT_WINDOW:
            return window
        if id(ids) not in self._longest_lines:
            self._longest_lines[id(ids)] = ids, longest_line(ids)
        longest = self._longest_lines[id(ids)][1]
        if min(window, longest) > MAX_REACH:
            raise BadValue(
                f"window={self._settings.window} spans a line of {longest:,} words, and the limit "
                f"is {MAX_REACH:,}; give a smaller window, or split the line"
            )
        return max(min(window, longest), 1)

    def _chunk(self, reach: int) -> int:
        words, stride = self._weights.inputs.shape
        targets = (words if self._settings.softmax else self._negative + 1) + self._longest_path
        rows = 2 * reach * targets if self._settings.sg else 2 * reach + targets
        chunk = CHUNK
        while chunk > 1 and chunk * rows * stride > _CHUNK_CELLS:
            chunk //= 2
        return chunk


def _run(plan: Plan) -> Tally:
    try:
        return Tally(*native.train(plan))
    except IndexError:
        raise BadValue("the corpus is damaged: it holds an unknown id; build it again") from None
