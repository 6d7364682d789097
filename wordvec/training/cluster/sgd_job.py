"""SGD on a cluster: each rank trains its own text for a round, and then the changes merge."""

from dataclasses import replace

from wordvec.base.extras import require
from wordvec.training.cluster.damping import CurvatureEstimate, total_curvature
from wordvec.training.cluster.driver import ClusterJob
from wordvec.training.cluster.merge import Replica
from wordvec.training.cluster.ranks import Cluster
from wordvec.training.cluster.rounds import Merger, Rounds, patience
from wordvec.training.cpu.kernel import CHUNK
from wordvec.training.device import Device, Step
from wordvec.training.job import Cursor
from wordvec.training.sgd.task import SgdTask
from wordvec.training.vocabulary import counts_by_row
from wordvec.training.weights import Role

_ROUNDS_A_STEP = 16  # between reports to the driver; a full merge comes at a multiple of it
_SEED_STEP = 0xD1B54A32D192ED03  # odd, so that no two ranks draw alike
_EARLY_ROUNDS = 64  # of a run, in which the vectors change too fast to measure only once a step
# A row's updates, by all the ranks, between two of its merges.
_SKIPGRAM_UPDATES = {Role.INPUT: 512, Role.TARGET: 512}
_CBOW_UPDATES = {Role.INPUT: 256, Role.TARGET: 128}
# An input's uses come in bursts, so it is kept from overshooting.
_DAMPING = {Role.INPUT: 1.0, Role.TARGET: 0.5}
_USUAL_ALPHA = 0.05  # up to which those updates were measured


def for_rank(task: SgdTask, cluster: Cluster) -> SgdTask:
    """The task with this rank's own seed."""
    seed = task.settings.seed + cluster.rank * _SEED_STEP
    return task._replace(settings=replace(task.settings, seed=seed))


class SgdClusterJob(ClusterJob):
    def __init__(self, cluster: Cluster, task: SgdTask, device: Device) -> None:
        self.cluster, self.weights, self._task = cluster, task.weights, task
        settings, length = task.settings, len(task.text.encoded.ids)
        own = length, 1 if settings.deterministic else settings.workers, device.least_step
        lengths, workers, steps = zip(*cluster.gather(own), strict=True)
        self._rounds = Rounds.plan(lengths, task.tables.words, max(workers), CHUNK, max(steps))
        self._libraries = require("threadpoolctl", "mpi").ThreadpoolController()
        super().__init__(device, sum(lengths), settings.epochs, settings.alpha, settings.min_alpha)

    def prepare(self) -> None:
        super().prepare()
        tables, roles, matrices = self._task.tables, self.weights.roles, self.weights.padded()
        # In an epoch over this text, whose counts need not be the model's.
        uses = tables.uses(counts_by_row(*self._task.text, tables.words))
        self._estimate = CurvatureEstimate(self.weights, uses, tables.settings)
        # A larger step settles a row in fewer uses.
        weight = max(self.alpha(0), self.alpha(self.epochs), _USUAL_ALPHA) / _USUAL_ALPHA
        weight /= patience(self.cluster.ranks)
        updates = _SKIPGRAM_UPDATES if tables.settings.sg else _CBOW_UPDATES
        self._mergers = {}
        for name, shares in self._estimate.shares.items():
            row_uses, shares = (self.weights.by_row(name, each) for each in (uses[name], shares))
            tiers = self._rounds.tiers(weight * row_uses / updates[roles[name]])
            if roles[name] is Role.INPUT:
                tiers[row_uses == 0] = self._rounds.top_tier + 1  # never, as no rank changes them
            self.cluster.broadcast(tiers)  # other hardware may round another way
            replica = Replica(matrices[name], self.weights.matrices[name].size)
            self._mergers[name] = Merger(
                self.cluster, replica, tiers, shares, _DAMPING[roles[name]]
            )

    def advance(self, cursor: Cursor, seconds: float) -> Step:
        # Idle BLAS threads spin, on the cores of the kernels and of other ranks.
        with self._libraries.limit(limits=1, user_api="blas"):
            step = self._advance(cursor, seconds)
        if step.position == self.length:
            self.device.check_finite()
        return step

    def _advance(self, cursor: Cursor, seconds: float) -> Step:
        rounds = self._rounds
        before = rounds.done(cursor.position)
        own = Cursor(cursor.first_epoch, cursor.epoch, self._own_position(cursor.position))
        own.in_order = cursor.in_order
        loss, early = 0.0, _EARLY_ROUNDS // patience(self.cluster.ranks)
        for done in range(before + 1, min(before + _ROUNDS_A_STEP, rounds.count) + 1):
            end = self._own_position(rounds.position(done))
            while own.position < end:
                own.add(self.train(own, end, seconds))
            self.device.pull()
            if not loss or cursor.epoch * rounds.count + done <= early:
                loss = sum(self.cluster.gather(own.loss)) / (done - before)
                curvatures = self._estimate.by_role()
            total = total_curvature(self.alpha(cursor.epoch + done / rounds.count), loss)
            for name, merger in self._mergers.items():
                merger.merge(rounds.tier(done), done, total, curvatures[self.weights.roles[name]])
            self.device.push()
        self.is_merged = rounds.tier(done) == rounds.top_tier
        sums = zip(*self.cluster.gather((own.loss, own.predictions, own.words)), strict=True)
        return Step(rounds.position(done), *map(sum, sums))

    def _own_position(self, position: int) -> int:
        """As far through this rank's share, at the edge of one of the kernel's chunks."""
        length = len(self._task.text.encoded.ids)
        return min(-(-length * position // (self.length * CHUNK)) * CHUNK, length)
