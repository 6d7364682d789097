"""A classifier's epochs, for the driver."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec._native import classify as native
from wordvec._native.subwords import hash_words
from wordvec.base.keys import PackedStrings
from wordvec.base.locks import cached_property
from wordvec.base.rows import Matrix, Rows
from wordvec.errors import BadValue
from wordvec.models.classifier.examples import Examples, Floats, are_labels
from wordvec.models.classifier.model import Classifier
from wordvec.models.classifier.settings import ClassifierSettings
from wordvec.training.best_epoch import BestEpoch
from wordvec.training.cpu.kernel import Kernel
from wordvec.training.device import Device, Step
from wordvec.training.driver import Driver, Outcome
from wordvec.training.job import Cursor, Job, check_finite, mean_loss
from wordvec.training.options import RunOptions
from wordvec.training.sgd.tables import KernelSettings, Reuse, Tables
from wordvec.training.weights import Arrays
from wordvec.vectors.subwords.embeddings import KernelMatrix, floats_of
from wordvec.vectors.subwords.hashing import END_WORD

CHUNK_ROWS = 8192  # that a thread updates for each chunk of examples that it takes
MOST_REPEATS = 1000  # of a text in an epoch, where weights count as they are
_NGRAM_FACTOR = np.uint64(116049371)  # as in csrc's wv_next_word
_NO_LOOKUP = np.zeros(1, np.int32)


class LabelledLines(NamedTuple):
    """wv_labelled in csrc/classify/labelled.h."""

    ids: NDArray[np.uint32]
    line_starts: NDArray[np.int64]
    label_starts: NDArray[np.int64]
    labels: NDArray[np.int32]
    row_starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    hashes: NDArray[np.uint32]
    is_label: NDArray[np.bool_]
    layout: KernelMatrix
    word_ngrams: int
    one_vs_all: bool
    clips: bool
    weights: NDArray[np.float32] | None = None


def _labelled_lines(model: Classifier, examples: Examples, clips: bool) -> LabelledLines:
    data, offsets = examples.text.words
    words = PackedStrings(
        np.append(data, np.frombuffer(END_WORD, np.uint8)),
        np.append(offsets, len(data) + len(END_WORD)),
    )
    indices = model.words.find(*words)
    return LabelledLines(
        examples.text.ids,
        examples.texts.starts,
        examples.starts,
        examples.labels,
        *model.inputs.rows_of(words, indices),
        hash_words(*words),
        are_labels(words, model.prefix, model.labels) & (indices < 0),
        model.inputs.layout(),
        model.header.wordNgrams,
        model.header.loss == "ova",
        clips,
    )


def _input_rows(text: LabelledLines) -> NDArray[np.intp]:
    """All that training on `text` can change, in a model whose buckets come first."""
    found = [np.unique(text.rows).astype(np.intp)]
    if buckets := text.layout.hashing.rows:
        ids = np.minimum(text.ids, len(text.hashes) - 1)  # the last word stands for a line end
        runs = words = text.hashes[ids[~text.is_label[ids]]].view(np.int32).astype(np.uint64)
        for length in range(1, text.word_ngrams):
            runs = runs[:-1] * _NGRAM_FACTOR + words[length:]
            found.append(np.unique(runs % np.uint64(buckets)).astype(np.intp))
    return np.unique(np.concatenate(found))


def _padded(model: Classifier) -> tuple[Matrix, Matrix]:
    """The inputs and outputs with their padding, which a run that diverges fills with NaN."""
    assert isinstance(model.inputs.matrix, Rows) and isinstance(model.outputs, Rows)
    return model.inputs.matrix.padded(), model.outputs.padded()


def _tables(model: Classifier, counts: NDArray[np.int64], deterministic: bool) -> Tables:
    loss = model.header.loss
    settings = KernelSettings(
        sg=False,
        negative=model.header.neg if loss == "ns" else 0,
        hs=loss == "hs",
        softmax=loss in ("softmax", "ova"),
        shared_negatives=False,
        window=1,
        shrink_windows=False,
        cbow_mean=True,
        sample=0,
        ns_exponent=0.5,
        deterministic=deterministic,
    )
    return Tables(counts, settings, model.inputs.size, model.tree)


def _repeats(weights: Floats, is_scaled: bool) -> tuple[NDArray[np.intp], Floats]:
    """How often an epoch takes each line, and the weight of each of those steps.

    One long step would overshoot, so a heavy line takes several of about the usual length.
    """
    if is_scaled:
        weights = weights / weights[weights > 0].mean()
    elif weights.max() > MOST_REPEATS:
        raise BadValue(
            f"a text has the weight {weights.max():g}, over partial_fit's {MOST_REPEATS:,}",
            "scale the weights to about 1",
        )
    repeats = np.maximum(weights.round(), 1)
    return repeats.astype(np.intp) * (weights > 0), weights / repeats


def _weighted_counts(
    counts: NDArray[np.int64], examples: Examples, weights: NDArray[np.number]
) -> NDArray[np.int64]:
    """The labels' counts, times their lines' mean weight. Negatives are drawn by those."""
    sums = np.bincount(examples.labels, weights[examples.lines], len(counts))
    own = examples.counts()
    means = np.divide(sums, own, out=np.ones(len(counts)), where=own > 0)
    return np.maximum((counts * means).round(), 1).astype(np.int64)


class _Epoch(NamedTuple):
    """The steps of one pass over some examples."""

    kernel: Kernel
    text: LabelledLines
    lines: NDArray[np.uint32]
    examples: int  # the distinct lines
    mean_weight: float


class ClassifierDevice(Device):
    """Each epoch takes the labelled lines in a new random order.

    Where their weights are `scaled`, only the ratios count.
    """

    def __init__(
        self,
        model: Classifier,
        examples: Examples,
        settings: ClassifierSettings,
        held_out: Examples | None,
        scaled: bool,
    ) -> None:
        self._model, self._settings = model, settings
        ngrams = max(model.header.wordNgrams, 1)
        line_rows = len(examples.text.ids) / examples.text.total_lines * ngrams
        self._chunk = math.ceil(CHUNK_ROWS / (line_rows + len(model.labels) + 32))
        self.steps = self._bind(examples, "the training text", scaled)
        self._held_out = self._bind(held_out, "the held-out text", True) if held_out else None
        self._shuffled = -1, self.steps.lines  # an epoch, and its order

    def _bind(self, examples: Examples, what: str, scaled: bool) -> _Epoch:
        model = self._model
        examples = examples.numbered(model.labels)
        if not len(lines := examples.labelled_lines()):
            raise BadValue(f"no line of {what} has one of the model's labels", "check its labels")
        if model.header.loss == "ova":  # it also learns from texts that have no label
            lines = np.flatnonzero(examples.is_example()).astype(np.uint32)
        text = _labelled_lines(model, examples, self._settings.clips)
        count, mean_weight, counts = len(lines), 1.0, model.label_counts
        if examples.weights is not None:
            if not examples.weights[lines].any():
                raise BadValue(f"each line of {what} has a weight of zero", "raise some")
            weights = np.zeros(len(examples.weights), np.float32)
            repeats, weights[lines] = _repeats(examples.weights[lines], scaled)
            whole = np.bincount(lines, repeats * weights[lines])
            counts = _weighted_counts(counts, examples, whole)
            text, lines = text._replace(weights=weights), np.repeat(lines, repeats)
            count, mean_weight = int(np.count_nonzero(repeats)), float(weights[lines].mean())
        (inputs, outputs), buckets = _padded(model), model.inputs.hashing.rows
        matrices = {
            "vectors": inputs[buckets:],
            "extra": inputs[:buckets],
            "outputs" if model.tree is None else "nodes": outputs,
        }
        tables = _tables(model, counts, self._settings.deterministic)
        kernel = Kernel(
            tables, matrices, self._settings.seed, workers=self._settings.workers,
            copied=(), reuse=Reuse(), chunk=self._chunk, examples=partial(native.train, text=text),
        )  # fmt: skip
        return _Epoch(kernel, text, lines, count, mean_weight)

    def train(
        self, start: int, stop: int, *, epoch: int, alpha: tuple[float, float], seconds: float
    ) -> Step:
        if self._shuffled[0] != epoch:
            random = np.random.default_rng([self._settings.seed, epoch])
            self._shuffled = epoch, random.permutation(self.steps.lines)
        step = self.steps.kernel.train(
            self._shuffled[1], _NO_LOOKUP, start, stop, epoch=epoch, alpha=alpha, seconds=seconds
        )
        return step._replace(loss=step.loss / (self.steps.mean_weight or 1))

    def evaluate(self) -> float | None:
        if (held := self._held_out) is None:
            return None
        step = held.kernel.evaluate(held.lines, _NO_LOOKUP)
        return mean_loss(step.loss / held.mean_weight, step.predictions)

    def check_finite(self) -> None:
        check_finite(floats_of(self._model.outputs))


class ClassifierJob(Job):
    """A position is a labelled line.

    A job whose rate never `decays` is one batch of many, so its weights count as they are.
    """

    unit = "examples"

    def __init__(
        self,
        model: Classifier,
        examples: Examples,
        settings: ClassifierSettings,
        held_out: Examples | None = None,
        *,
        decays: bool = True,
    ) -> None:
        device = ClassifierDevice(model, examples, settings, held_out, scaled=decays)
        self._model, self._text = model, device.steps.text
        length, epochs = len(device.steps.lines), settings.epochs_for(device.steps.examples)
        super().__init__(device, length, epochs, settings.alpha, 0 if decays else None)

    @cached_property
    def _rows_in_reach(self) -> NDArray[np.intp] | slice:
        """The input rows that a run can change; or all, where that is the less to work out."""
        assert self._model.inputs.buckets_first
        rows = len(self._model.inputs.matrix)
        return slice(rows) if len(self._text.ids) > rows else _input_rows(self._text)

    def arrays(self) -> Arrays:
        """The weights that a run can change, at a cost by the examples' size. They may be views."""
        inputs, outputs = _padded(self._model)
        return {"inputs": inputs[self._rows_in_reach], "outputs": outputs}

    def assign(self, stored: Arrays) -> None:
        """Put back a copy of `arrays`."""
        inputs, outputs = _padded(self._model)
        inputs[self._rows_in_reach], outputs[:] = stored["inputs"], stored["outputs"]

    def run(
        self,
        outcome: Outcome,
        options: RunOptions,
        on_step: Callable[[Cursor], None] = lambda cursor: None,
    ) -> None:
        """Train the model, and add the epochs to `outcome`. Early stopping ends on the best."""
        best = None if options.n_iter_no_change is None else BestEpoch(self)
        Driver(
            self, outcome, options, best=best, publish=self._model.changed, on_step=on_step
        ).run()
