"""The record of what trained a model."""

import hashlib
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from wordvec.base.arrays import Array
from wordvec.base.parallel import in_order
from wordvec.text.corpus.encoded import EncodedText
from wordvec.text.options import TextOptions

_BLOCK = 1 << 22  # bytes
_LEFT_OUT = ("seed", "workers", "tag_column")  # a column's name is the user's text


@dataclass(frozen=True, kw_only=True)
class TrainingRun:
    """One call that trained a model: an entry of its `runs`. It holds no path and no text.

    Attributes
    ----------
    version : str
        wordvec's.
    seed : int
    settings : dict
        All others that shape the result, so neither `workers` nor `device`.
    words, lines : int or None
        The corpus's size. A matrix of co-occurrences has no lines.
    digest : str
        A hash of the corpus's words and their order, whatever file or list they came from.
    first_epoch : int
        The number that the run's first epoch has in the model's history.
    """

    version: str
    seed: int
    settings: dict[str, Any]
    words: int
    lines: int | None
    digest: str
    first_epoch: int


def described(
    settings: dict[str, Any], text: TextOptions, data: Any, workers: int, *labels: Array
) -> dict[str, Any]:
    """All of a run's record but `first_epoch`. `data` is encoded text, or has `arrays`."""
    is_text = isinstance(data, EncodedText)
    arrays = [*data.words, data.ids] if is_text else data.arrays().values()
    own = {name: value for name, value in settings.items() if name not in _LEFT_OUT}
    tokens = "a function" if callable(text.tokens) else text.tokens
    return {
        "version": import_module("wordvec").__version__,  # the package is above every layer
        "seed": settings["seed"],
        "settings": own | {"tokens": tokens, "phrases": text.phrases is not None},
        "words": int(data.counts.sum()),
        "lines": data.total_lines if is_text else None,
        "digest": digest_of([*arrays, *labels], workers),
    }


def digest_of(arrays: Iterable[Array], workers: int) -> str:
    """A hash of the blocks' checksums. It tells corpora apart, but is no proof against forgery.

    Every run pays for it, so all threads share the work, and no block goes through SHA-256.
    """
    data = [np.ascontiguousarray(array).reshape(-1).view(np.uint8) for array in arrays]
    blocks = [one[at : at + _BLOCK].data for one in data for at in range(0, len(one), _BLOCK)]
    sums = in_order(zlib.crc32, blocks, workers if sum(map(len, blocks)) > _BLOCK else 1)
    return hashlib.sha256(repr([*map(len, data), *sums]).encode()).hexdigest()[:16]


def add_run(runs: list[TrainingRun], description: dict[str, Any], epochs_before: int) -> None:
    """Record a run as it begins, unless it resumes the last one."""
    run = TrainingRun(**description, first_epoch=epochs_before + 1)
    if runs[-1:] != [run]:
        runs.append(run)


def stored_runs(runs: list[TrainingRun]) -> list[dict[str, Any]]:
    """Each with only what differs from the run before, since there may be thousands."""
    entries = list(map(vars, runs))
    return [
        {name: value for name, value in entry.items() if name not in last or last[name] != value}
        for last, entry in zip([{}, *entries], entries, strict=False)
    ]


def restored_runs(entries: Iterable[dict[str, Any]]) -> list[TrainingRun]:
    runs: list[TrainingRun] = []
    for entry in entries:
        runs.append(TrainingRun(**(vars(runs[-1]) if runs else {}) | entry))
    return runs
