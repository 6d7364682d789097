"""The search for a classifier's settings: perturb the best so far, until the time is up."""

import math
import re
import time
from collections.abc import Callable, Container
from dataclasses import replace
from typing import Any

import numpy as np

from wordvec.base import machine
from wordvec.errors import BadValue, TooLarge
from wordvec.fasttext import supervised
from wordvec.fasttext.args import Args
from wordvec.fasttext.progress import say
from wordvec.models.classifier import compressing
from wordvec.models.classifier.examples import Examples
from wordvec.models.classifier.meter import Meter
from wordvec.models.classifier.model import Classifier
from wordvec.training.driver import Diverged
from wordvec.vectors.subwords.quantized import CENTROIDS

# For each setting, its range and the spread of its log2 at the start and at the end of the search.
_SCALED = {
    "epoch": (1, 100, 2.5, 1.5),
    "lr": (0.01, 5.0, 1.9, 1.0),
    "dim": (1, 1000, 1.4, 0.3),
    "bucket": (10_000, 10_000_000, 2.0, 1.5),
    "wordNgrams": (1, 5, 1.2, 0.6),
    "dsub": (2, 16, 1.5, 1.0),
}
_CHARACTER_NGRAMS = (0, 0), (2, 5), (3, 6)
_METRIC = re.compile(r"(?:f1|(precisionAtRecall|recallAtPrecision):(\d+(?:\.\d+)?))(?::(.+))?")
_MEMORY_SHARE = 0.25  # that a trial's matrix may take


class _DoesNotFit(BadValue):
    """No useful model with these settings is as small as was asked."""


def _metric(args: Args) -> Callable[[Meter, list[bytes]], float]:
    if re.fullmatch("(?i)macro-?f1", args.autotuneMetric):
        return lambda meter, _: meter.macro_f1()
    if not (found := _METRIC.fullmatch(args.autotuneMetric)):
        cure = "give macroF1; or f1, precisionAtRecall:N or recallAtPrecision:N, and any :LABEL"
        raise BadValue(f"unknown metric {args.autotuneMetric!r}", cure)
    kind, percent, name = found.groups()

    def score(meter: Meter, labels: list[bytes]) -> float:
        wanted = name and name.encode("utf-8", "surrogateescape")
        if wanted and wanted not in labels:
            raise BadValue(f"the metric's label {name!r} is unknown", "give it with its prefix")
        label = labels.index(wanted) if wanted else None
        if kind is None:
            return meter.counts(label).f1
        at = meter.precision_at_recall if kind[0] == "p" else meter.recall_at_precision
        return at(float(percent) / 100, label)

    return score


def _file_bytes(size: str) -> int | None:
    if not size:
        return None
    if not (found := re.fullmatch(r"([0-9]{1,18})([kmg]?)", size.lower())):
        raise BadValue(f"unknown model size {size!r}", "give one such as 500K or 2M")
    return int(found[1]) * 1000 ** ("", "k", "m", "g").index(found[2])


def _perturbed(best: Args, fixed: Container[str], done: float, random: np.random.Generator) -> Args:
    changes: dict[str, Any] = {}
    for name, (least, most, *spreads) in _SCALED.items():
        spread = float(np.interp(done, (0.25, 0.75), spreads))
        value = min(max(getattr(best, name) * 2 ** random.normal(0, spread), least), most)
        changes[name] = round(value) if isinstance(least, int) else value
    if "minn" in fixed:
        changes["maxn"] = best.minn and best.minn + 3
    elif random.random() < 0.5:
        changes["minn"], changes["maxn"] = _CHARACTER_NGRAMS[random.integers(3)]
    if "bucket" in fixed and not best.bucket:
        changes |= {"wordNgrams": 1, "minn": 0, "maxn": 0}
    return replace(best, **{name: new for name, new in changes.items() if name not in fixed})


def _trained(
    args: Args, examples: Examples, size: int | None, deadline: float = math.inf
) -> Classifier:
    model = supervised.train(args, examples, deadline)
    if size is None:
        return model
    outputs = len(model.labels) >= CENTROIDS
    cutoff = compressing.cutoff_for(model, size, args.dsub, outputs=outputs)
    if cutoff < min(CENTROIDS, len(model.inputs.matrix)):
        raise _DoesNotFit(f"the model does not fit in {size:,} bytes", "allow a larger one")
    smaller = replace(args, cutoff=cutoff, retrain=True, qnorm=True, qout=outputs)
    return supervised.quantize(model, smaller, examples, deadline)


def train(args: Args, given: Container[str]) -> tuple[Classifier, Args]:
    """Train a classifier. With a validation file, first search the settings not in `given`."""
    if not args.autotuneValidationFile:
        return supervised.train(args, supervised.examples_of(args, args.input)), args
    score, size = _metric(args), _file_bytes(args.autotuneModelSize)
    validation = supervised.examples_of(args, args.autotuneValidationFile)
    examples = supervised.examples_of(args, args.input)
    random, began = np.random.default_rng(args.seed), time.monotonic()
    deadline, most_cells = (
        began + args.autotuneDuration,
        _MEMORY_SHARE * machine.usable_memory() / 4,
    )
    best, best_score, trials = args, -math.inf, 0
    failure = BadValue("no training ended in time", "give autotuning a longer duration")
    while (done := (time.monotonic() - began) / args.autotuneDuration) < 1:
        trial = _perturbed(best, given, done, random) if trials else args
        trials += 1
        if (
            trials > 1
            and trial.classifier_settings().has_ngrams * trial.bucket * trial.dim > most_cells
        ):
            continue
        try:
            model = _trained(replace(trial, verbose=0), examples, size, deadline)
        except supervised.OutOfTime:
            break
        except (Diverged, TooLarge, _DoesNotFit) as error:
            failure = BadValue(f"no settings that were tried worked: {error}")
            continue
        meter = supervised.meter(model, validation, args.autotunePredictions, 0, args.workers)
        if not meter.examples:
            raise BadValue(
                f"{args.autotuneValidationFile} has none of the input's labels", "check it"
            )
        if (found := float(np.nan_to_num(score(meter, model.labels)))) > best_score:
            best, best_score = trial, found
        del model
        say(
            args,
            1,
            f"\rProgress: {100 * done:5.1f}% Trials: {trials:4d} Best score: {best_score:9.6f}",
        )
    if best_score == -math.inf:
        raise failure
    say(args, 1, "\nTraining again with best arguments\n")
    return _trained(best, examples, size), best
