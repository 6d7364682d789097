"""Word2Vec on a cluster: each rank trains its own text for a round, and then the changes merge."""

from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from wordvec.base.extras import require
from wordvec.distributed.cluster import Cluster
from wordvec.distributed.damping import Curvature
from wordvec.distributed.merge import Replica
from wordvec.distributed.rounds import Merger, Rounds, patience
from wordvec.models.job import Cursor, Step
from wordvec.models.together import agreed_recipe
from wordvec.models.vocabulary import counts_by_row
from wordvec.models.word2vec import steepness
from wordvec.models.word2vec.job import Word2VecJob
from wordvec.sgd.kernel import CHUNK

_ROUNDS_A_STEP = 16  # between reports to the driver; a full merge comes at a multiple of it
_SEED_STEP = 0xD1B54A32D192ED03  # odd, so that no two ranks draw alike
_EARLY_ROUNDS = 64  # of a run, in which the vectors change too fast to measure only once a step
# For the inputs and for the targets: a row's updates, by all the ranks, between two of its merges.
_SKIPGRAM_UPDATES, _CBOW_UPDATES = (512, 512), (256, 128)
_CAUTIONS = 1.0, 0.5  # an input's uses come in bursts, so it is kept from overshooting
_USUAL_ALPHA = 0.05  # up to which those updates were measured


class Word2VecClusterJob(Word2VecJob):
    """A position counts the words of all the ranks."""

    def __init__(self, cluster: Cluster, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.cluster, self.is_merged = cluster, True
        self._recipe = agreed_recipe(cluster, self.model, super().recipe())
        self._seed += cluster.rank * _SEED_STEP
        lengths, workers = zip(
            *cluster.gather((self.length, self._options["workers"])), strict=True
        )
        self._rounds = Rounds.plan(lengths, len(self.counts), max(workers), CHUNK)
        self.length = self._rounds.length
        self._libraries = require("threadpoolctl", "mpi").ThreadpoolController()

    @cached_property
    def _uses(self) -> steepness.Uses:
        """In an epoch over this text, whose counts need not be the model's."""
        return self.kernel.tables.uses(counts_by_row(self.corpus, self.lookup, len(self.counts)))

    @cached_property
    def _mergers(self) -> dict[str, Merger]:
        """Made on first use, so that they set out from any resumed weights."""
        # A larger step settles a row in fewer uses.
        weight = max(self.alpha(0), self.alpha(self.epochs), _USUAL_ALPHA) / _USUAL_ALPHA
        weight /= patience(self.cluster.ranks)
        updates = _SKIPGRAM_UPDATES if self._settings.sg else _CBOW_UPDATES
        mergers, matrices = {}, self._matrices()
        for name, shares in steepness.shares(self._uses).items():
            side = name != "vectors"
            tiers = self._rounds.tiers(weight * self._uses[name] / updates[side])
            self.cluster.broadcast(tiers)  # other hardware may round another way
            replica = Replica(matrices[name], self.weights.size)
            mergers[name] = Merger(self.cluster, replica, tiers, shares, _CAUTIONS[side])
        return mergers

    def advance(self, cursor: Cursor, stop: int, seconds: float) -> Step:
        if "_mergers" not in vars(self):
            self.held_out_loss()  # the base class's first step would, on ranks that have any text
        # Idle BLAS threads spin, on the cores of the kernels and of other ranks.
        with self._libraries.limit(limits=1, user_api="blas"):
            return self._advance(cursor, seconds)

    def _advance(self, cursor: Cursor, seconds: float) -> Step:
        rounds, mergers = self._rounds, self._mergers
        before = rounds.done(cursor.position)
        own = Cursor(cursor.first_epoch, cursor.epoch, self._own_position(cursor.position))
        self.is_merged, loss = False, 0.0
        for done in range(before + 1, min(before + _ROUNDS_A_STEP, rounds.count) + 1):
            end = self._own_position(rounds.position(done))
            while own.position < end:
                own.add(super().advance(own, end, seconds))
            if not loss or cursor.epoch * rounds.count + done <= _EARLY_ROUNDS:
                loss = sum(self.cluster.gather(own.loss)) / (done - before)
                curvatures = self._curvatures()
            exposure = steepness.exposure(self.alpha(cursor.epoch + done / rounds.count), loss)
            for name, merger in mergers.items():
                merger.merge(rounds.tier(done), done, exposure, curvatures[name])
        self.is_merged = rounds.tier(done) == rounds.top_tier
        sums = zip(*self.cluster.gather((own.loss, own.predictions, own.words)), strict=True)
        return Step(rounds.position(done), *map(sum, sums))

    @cached_property
    def _samples(self) -> steepness.Samples:
        return steepness.samples(self._uses)

    def _curvatures(self) -> dict[str, Curvature]:
        matrices = {name: rows[:, : self.weights.size] for name, rows in self._matrices().items()}
        return steepness.curvatures(matrices, self._samples, self._settings)

    def _own_position(self, position: int) -> int:
        """As far through this rank's share, at the edge of one of the kernel's chunks."""
        length = len(self.corpus.encoded.ids)
        return min(-(-length * position // (self.length * CHUNK)) * CHUNK, length)

    def held_out_loss(self) -> float | None:
        return self.cluster.from_lead(super().held_out_loss())

    def recipe(self) -> dict[str, Any]:
        return self._recipe

    def shared_arrays(self) -> list[NDArray[Any]]:
        return list(self._matrices().values())

    def close(self, *, in_place: bool) -> None:
        vars(self).pop("_mergers", None)
        super().close(in_place=in_place)
