"""The training driver on a cluster: rank 0 supervises the run, and the other ranks follow it."""

import logging
from typing import Any, Protocol

from numpy.typing import NDArray

from wordvec.base.keys import pack_keys
from wordvec.distributed.cluster import Cluster
from wordvec.models.base import Model
from wordvec.models.checkpoint import digest
from wordvec.models.history import Epoch
from wordvec.models.job import Cursor, Job
from wordvec.models.training import Run, Supervision
from wordvec.models.vocabulary import counts_of

logger = logging.getLogger(__name__)


class ClusterJob(Job, Protocol):
    """`advance` and `held_out_loss` take all ranks, and return the same on each."""

    cluster: Cluster
    is_merged: bool  # whether every rank has all the weights, as a checkpoint needs

    def shared_arrays(self) -> list[NDArray[Any]]:
        """The weights, by row, for rank 0 to overwrite before the first `advance`."""


def agreed_recipe(cluster: Cluster, model: Model, recipe: dict[str, Any]) -> dict[str, Any]:
    """The whole cluster's recipe from this rank's, which must fit the others'."""
    common = {name: value for name, value in recipe.items() if name not in ("corpus", "held_out")}
    common["their vocabulary"] = digest([*pack_keys(model.wv.index_to_key), counts_of(model.wv)])
    cluster.check_same(common, "give every rank the same model and settings")
    return {**recipe, "ranks": cluster.ranks, "corpus": cluster.gather(recipe["corpus"])}


class ClusterRun(Run):
    """Only rank 0's `supervision` has callbacks, a checkpoint and the like."""

    job: ClusterJob

    def __init__(self, model: Model, job: ClusterJob, supervision: Supervision) -> None:
        super().__init__(model, job, supervision)
        self.cursor, model.history[:] = job.cluster.from_lead((self.cursor, model.history))
        for array in job.shared_arrays():
            job.cluster.broadcast(array)

    def complete(self) -> list[Epoch]:
        cluster, job = self.job.cluster, self.job
        before, began = cluster.bytes_sent, self.cursor.epoch + self.cursor.position / job.length
        finished = super().complete()
        sent, epochs = max(cluster.gather(cluster.bytes_sent - before)), self.cursor.epoch - began
        self.model._bytes_an_epoch = round(sent / epochs) if epochs else 0
        logger.info("the busiest rank sent %d bytes an epoch", self.model._bytes_an_epoch)
        return finished

    def is_over(self) -> bool:
        return self.job.cluster.from_lead(super().is_over())

    def save_checkpoint(self, cursor: Cursor) -> None:
        """An epoch's end is saved once, when its held-out loss is known."""
        if self.job.is_merged and cursor.position < self.job.length:
            super().save_checkpoint(cursor)
