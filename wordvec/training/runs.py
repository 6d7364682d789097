"""The record of what trained a model."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from wordvec.base.arrays import Array
from wordvec.base.parallel import in_order
from wordvec.text.corpus.encoded import EncodedText
from wordvec.text.options import TextOptions

_BLOCK_BYTES = 1 << 22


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
    settings: dict[str, Any], text: TextOptions, data: Any, *more: Array
) -> dict[str, Any]:
    """All of a run's record but `first_epoch`. `data` is encoded text, or has `arrays`."""
    is_text, own = isinstance(data, EncodedText), dict(settings)
    arrays = [*data.words, data.ids] if is_text else data.arrays().values()
    own["tokens"] = "a function" if callable(text.tokens) else text.tokens
    own["phrases"] = text.phrases is not None
    return {
        "version": import_module("wordvec").__version__,
        "seed": own.pop("seed"),
        "words": int(data.counts.sum()),
        "lines": data.total_lines if is_text else None,
        "digest": digest_of([*arrays, *more], own.pop("workers")),
        "settings": own,
    }


def digest_of(arrays: Iterable[Array], workers: int) -> str:
    """SHA-256 of the blocks' SHA-256, so that all threads share the work. It is cut to 128 bits."""
    data = [np.ascontiguousarray(array).reshape(-1).view(np.uint8) for array in arrays]
    blocks = [
        one[at : at + _BLOCK_BYTES] for one in data for at in range(0, len(one), _BLOCK_BYTES)
    ]
    workers = workers if sum(map(len, blocks)) > _BLOCK_BYTES else 1
    hashes = in_order(lambda block: hashlib.sha256(block.data).digest(), blocks, workers)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:32]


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
