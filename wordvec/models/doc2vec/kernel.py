"""The calls into csrc/doc2vec: training on tagged documents, and inferring new ones' vectors."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec._native import doc2vec as native
from wordvec.base import machine
from wordvec.base.rows import Matrix, padded_zeros, row_stride
from wordvec.errors import BadValue, warn
from wordvec.models.doc2vec.settings import Doc2VecSettings, Mode
from wordvec.text.corpus.idfile import Ids
from wordvec.training.cpu.device import SgdDevice
from wordvec.training.cpu.kernel import MATRICES, Kernel
from wordvec.training.driver import STEP_SECONDS
from wordvec.training.job import check_finite, mean_loss
from wordvec.training.sgd.tables import Reuse, Tables
from wordvec.training.sgd.task import SgdTask
from wordvec.training.vocabulary import Lookup

# The documents of a chunk share their negatives' rows in cache, so it is as long as keeps the
# threads evenly busy and Ctrl-C prompt. The vectors do not depend on it.
_CHUNKS_A_THREAD = 4
_CHUNK_STEPS = 300_000  # positions times passes
# One tag makes all of a document's steps, so each further use of a negative is one fewer that the
# tag meets. Word2vec's eight uses cost over a point of accuracy on long documents.
_DBOW_REUSE = Reuse(uses=2, spacing=31)
HELD_OUT_PASSES = 5


class Documents(NamedTuple):
    """wv_documents in csrc/doc2vec/examples.h."""

    mode: Mode
    starts: NDArray[np.intp]
    tags: NDArray[np.int32]
    tag_offsets: NDArray[np.int64]
    most_tags: int
    joined_tags: int
    padding: int
    passes: int = 0


class Learner(NamedTuple):
    """What the kernels need of a model, beside its matrices."""

    settings: Doc2VecSettings
    tables: Tables
    padding: int  # the row of the word that stands beyond a document's ends

    def kernel(
        self,
        documents: Documents,
        matrices: Mapping[str, Matrix],
        seed: int,
        frozen: NDArray[np.bool_] | None = None,
    ) -> Kernel:
        reuse = None
        if documents.passes:  # the documents share their negatives instead
            reuse = Reuse(spacing=native.STRETCH)
        elif documents.mode is Mode.DBOW:
            reuse = _DBOW_REUSE
        elif documents.mode is not Mode.DBOW_WORDS:  # under PV-DM even two uses cost accuracy
            reuse = Reuse()
        unused = "vectors" if documents.mode is Mode.DBOW else None
        return Kernel(
            self.tables,
            {name: matrix for name, matrix in matrices.items() if name != unused},
            seed,
            frozen,
            workers=self.settings.workers,
            reuse=reuse,
            learn=["extra"] if documents.passes else MATRICES,
            examples=partial(native.run, documents),
            target_size=self.settings.target_size,
        )

    def documents(
        self, starts: NDArray[np.intp], tags: NDArray[np.int32], offsets: NDArray[np.int64]
    ) -> Documents:
        settings, most = self.settings, int(np.diff(offsets).max())
        joined = settings.dm_tag_count
        return Documents(settings.mode, starts, tags, offsets, most, joined, self.padding)

    def infer(
        self,
        matrices: Mapping[str, Matrix],
        ids: Ids,
        lookup: Lookup,
        starts: NDArray[np.intp],
        advanced: Callable[[int], Any] = lambda positions: None,
    ) -> tuple[Matrix, float]:
        """A vector for each line, and the mean loss on the way there. The model does not change."""
        settings, count = self.settings, len(starts) - 1
        size = settings.vector_size
        machine.check_memory(8 * count * row_stride(size), "the result", "infer it in pieces")
        vectors = padded_zeros(count, size)
        # Under concatenation, the one new tag stands in the place of each of a document's.
        copies = settings.dm_tag_count if settings.mode is Mode.DM_CONCAT else 1
        tags = np.arange(count, dtype=np.int32).repeat(copies)
        documents = self.documents(starts, tags, np.arange(count + 1) * copies)
        mode = Mode.DBOW if settings.mode is Mode.DBOW_WORDS else settings.mode
        documents = documents._replace(mode=mode, passes=settings.epochs)
        kernel = self.kernel(documents, {**matrices, "extra": vectors}, settings.seed)
        chunk = len(ids) // (_CHUNKS_A_THREAD * settings.workers)
        chunk = max(min(chunk, _CHUNK_STEPS // settings.epochs), native.STRETCH)
        plan = kernel.plan(ids, lookup, 0, len(ids))._replace(
            chunk=chunk,
            threads=settings.workers,
            alpha=(settings.alpha, settings.min_alpha),
            seconds=STEP_SECONDS,
        )
        loss, predictions = 0.0, 0
        try:
            while plan.start < len(ids):
                piece = kernel.run(plan)
                loss, predictions = loss + piece.loss, predictions + piece.predictions
                advanced(piece.position - plan.start)
                plan = plan._replace(start=piece.position)
            check_finite(vectors)
            return np.ascontiguousarray(vectors[:, :size]), mean_loss(loss, predictions)
        except FloatingPointError:
            raise BadValue(
                f"inference diverged at a learning rate of {settings.alpha:g}", "lower alpha"
            ) from None


class DocumentDevice(SgdDevice):
    """Trains on examples in which a document's tags predict its words."""

    def __init__(self, task: SgdTask, learner: Learner, documents: Documents) -> None:
        super().__init__(task)
        self._learner, self._documents = learner, documents
        self._inference = learner._replace(
            settings=replace(learner.settings, epochs=HELD_OUT_PASSES)
        )
        _check_tags(documents)

    def make_kernel(self, matrices: Mapping[str, Matrix]) -> Kernel:
        task = self.task
        return self._learner.kernel(self._documents, matrices, task.settings.seed, task.frozen)

    def check_finite(self) -> None:
        super().check_finite()
        vectors, tags = self.task.weights.matrices["extra"].view, self._documents.tags
        check_finite(vectors[tags] if len(tags) < len(vectors) / 8 else vectors)

    def evaluate(self) -> float | None:
        """Held-out documents have no vectors, so this is the mean loss of inferring them."""
        if self.task.held_out is None:
            return None
        text, lookup = self.task.held_out
        _, loss = self._inference.infer(
            self.task.weights.padded(), text.ids, lookup, text.line_starts()
        )
        if math.isnan(loss):
            raise BadValue("no known word of held_out is left after subsampling", "give more text")
        return loss


def _check_tags(documents: Documents) -> None:
    """Refuse documents that the kernel would skip, and tell of those that train only words."""
    counts, wanted = np.diff(documents.tag_offsets), documents.joined_tags
    if documents.mode is Mode.DM_CONCAT and len(odd := np.flatnonzero(counts != wanted)):
        raise BadValue(
            f"dm_concat=1 needs exactly dm_tag_count={wanted} tags on each document, and "
            f"document {odd[0]:,} has {counts[odd[0]]:,}",
            "set dm_tag_count, or use dm_concat=0",
        )
    if untagged := int((counts == 0).sum()):
        warn(f"{untagged:,} of {len(counts):,} documents have no tag, so they get no vector")
