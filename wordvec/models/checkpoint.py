"""A checkpoint is a model file with one more entry, "run": what is being trained, and how far."""

import hashlib
import time
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec.errors import BadValue
from wordvec.io import container
from wordvec.io.paths import StrPath, given_path
from wordvec.models.base import Model, stored_history
from wordvec.models.job import Cursor, Job

_DIGESTS = {
    "corpus": "another corpus (or other tokens= or encoding=)",
    "held_out": "other held_out text",
    "freeze": "other words to freeze",
}
_AFRESH = "name another checkpoint, or delete it, to start afresh"
_CURE = f"repeat its command to resume it, or {_AFRESH}"
_DIGEST_ROWS = 4096  # at a time, since a strided array has to be copied


def digest(arrays: Iterable[NDArray[Any]]) -> str:
    hashed = hashlib.sha256()
    for array in arrays:
        for start in range(0, len(array), _DIGEST_ROWS):
            hashed.update(np.ascontiguousarray(array[start : start + _DIGEST_ROWS]).tobytes())
    return hashed.hexdigest()


class Checkpoint:
    def __init__(self, path: StrPath, seconds: float, model: Model, job: Job) -> None:
        self._path, self._seconds, self._model, self._job = given_path(path), seconds, model, job
        self._recipe = job.recipe()
        job.publish()
        self._origin = digest(array for _, array in sorted(model._contents()[1].items()))
        self._saved_at = time.monotonic()

    def resume(self) -> Cursor | None:
        """Put the model where the file's run stopped, or return None if there is no file yet."""
        model = self._model
        cursor = None
        if Path(self._path).exists():
            try:
                stored = container.load(self._path, model._KIND)
            except BadValue as error:
                raise BadValue(f"the checkpoint {error.cause}; {_AFRESH}") from error
            with container.damage_errors(self._path):
                self._check_same_run(stored.info.get("run"))
                self._origin = stored.info["run"]["origin"]
                cursor = Cursor(**stored.info["run"]["cursor"])
                self._job.resume(stored)
                model.history[:] = stored_history(stored)
        model._origin = self._origin
        return cursor

    def _check_same_run(self, run: dict[str, Any] | None) -> None:
        if run is None:
            raise BadValue(
                f"{self._path} is a saved model, not a checkpoint; name another checkpoint"
            )
        ranks, ours = run["recipe"].get("ranks", 1), self._recipe.get("ranks", 1)
        if ranks != ours:
            raise BadValue(
                f"the checkpoint {self._path} is of a run with ranks={ranks}, not {ours}; {_CURE}"
            )
        differences = [
            _DIGESTS.get(name) or f"{name}={run['recipe'].get(name)!r}, not {value!r}"
            for name, value in self._recipe.items()
            if run["recipe"].get(name) != value
        ]
        # A model that was interrupted in this very run may take it up again.
        if not differences and run["origin"] not in (self._origin, self._model._origin):
            differences = ["other starting vectors"]
        if differences:
            raise BadValue(
                f"the checkpoint {self._path} is of a run with {' and '.join(differences)}; {_CURE}"
            )

    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= self._seconds

    def save(self, cursor: Cursor) -> None:
        self._job.publish()
        run = {"recipe": self._recipe, "origin": self._origin, "cursor": asdict(cursor)}
        self._model._write(self._path, {"run": run})
        self._saved_at = time.monotonic()
