"""The C kernels against plain NumPy, in every CPU family."""

import struct
import subprocess
from collections import namedtuple
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reference.batched import BatchedTrainer
from tests.reference.word2vec import LINE_END, Trainer
from wordvec import WordvecError
from wordvec._native import word2vec as native
from wordvec.base import machine
from wordvec.base.rows import padded_zeros
from wordvec.training.cpu import hot_rows
from wordvec.training.cpu.kernel import CHUNK, MATRICES, Kernel
from wordvec.training.sgd.huffman import huffman_tree
from wordvec.training.sgd.sampling import randomize
from wordvec.training.sgd.tables import MAX_REACH, KernelSettings, Tables

DEFAULTS = KernelSettings(
    sg=True, negative=5, hs=False, softmax=False, shared_negatives=False, window=5,
    shrink_windows=True, cbow_mean=True, sample=0, ns_exponent=0.75,
)  # fmt: skip
OBJECTIVES = {
    "negative": {},
    "shared": {"shared_negatives": True},
    "hierarchical": {"hs": True, "negative": 0},
    "both": {"hs": True},
    "softmax": {"softmax": True, "negative": 0},
}
MODES = [replace(DEFAULTS, sg=sg, **more) for sg in (True, False) for more in OBJECTIVES.values()]
MODES += [replace(DEFAULTS, batched=True), replace(DEFAULTS, batched=True, hs=True)]
NAMES = [f"{kind}-{name}" for kind in ("skipgram", "cbow") for name in OBJECTIVES]
every_mode = pytest.mark.parametrize("mode", MODES, ids=[*NAMES, "batched", "batched-both"])


Weights = namedtuple("Weights", "size inputs outputs nodes")


def bind(weights, counts, mode, workers, frozen=None, seed=1, **options):
    tables = Tables(counts, mode, weights.size, huffman_tree(counts) if mode.hs else None)
    used = {"vectors": True, "outputs": mode.negative or mode.softmax, "nodes": mode.hs}
    matrices = {name: m for name, m in zip(used, weights[1:], strict=True) if used[name]}
    return Kernel(tables, matrices, seed, frozen, workers=workers, **options)


def random_weights(words, size, spread=1.0, seed=0):
    """Dot products have a standard deviation of `spread`."""
    rng = np.random.default_rng(seed)
    matrices = [padded_zeros(words, size) for _ in range(3)]
    for matrix in matrices:
        matrix[:, :size] = rng.normal(0, (spread**2 / size) ** 0.25, (words, size))
    return Weights(size, *matrices)


def random_text(words, length, line_ends=0.05, seed=0):
    rng = np.random.default_rng(seed)
    ids = (rng.zipf(1.3, length) % words).astype(np.uint32)
    counts = np.bincount(ids, minlength=words)
    ids[rng.random(length) < line_ends] = LINE_END
    return ids, np.arange(words, dtype=np.int32), counts


@st.composite
def plans(draw):
    """Few words, so that rows repeat within windows and among the negatives."""
    seed, words = draw(st.integers(0, 2**32)), draw(st.sampled_from([1, 2, 3, 7, 13, 40]))
    size = draw(st.integers(1, 130) | st.sampled_from([224, 225, 300, 1000, 1031]))
    mode = draw(st.sampled_from(MODES))
    mode = replace(
        mode,
        negative=mode.negative and draw(st.sampled_from([1, 2, 3, 4, 5, 5, 6, 12, 25, 150])),
        window=draw(st.sampled_from([1, 2, 5, 8, 500, None])),
        shrink_windows=draw(st.booleans()),
        cbow_mean=draw(st.booleans()),
        sample=draw(st.sampled_from([0, 0.05])),
    )
    if words <= 3 and mode.negative > 25:  # float32 drifts over 10^5 equal additions to one row
        mode = replace(mode, window=min(mode.window or 8, 8))
    ids, lookup, counts = random_text(words + 1, draw(st.sampled_from([2, 9, 30, 45])), seed=seed)
    rng = np.random.default_rng(seed)
    lookup = rng.permutation(lookup) - np.int32(1)  # one word is unknown
    frozen = rng.random(words) < draw(st.sampled_from([0, 0.4]))
    spread = draw(st.sampled_from([0.3, 4])) if mode.cbow_mean else 0.3  # 4 saturates some scores
    weights = random_weights(words, size, spread, seed)
    learn = draw(st.sampled_from([MATRICES] * 3 + [["vectors"], ["outputs"], ["nodes"]]))
    kernel = bind(weights, counts[:words], mode, 1, frozen, seed, learn=learn)
    plan = kernel.plan(ids, lookup, 0, len(ids))
    chunk, block = draw(st.sampled_from([1, 4, 4096])), draw(st.sampled_from([0, 1, 3, 8]))
    return plan._replace(chunk=chunk, block=block, epoch=seed % 3, alpha=(0.004, 0.001))


def check_against_numpy(plan, run):
    matrices = [matrix.shared for matrix in plan[:4] if matrix]
    before = [matrix.copy() for matrix in matrices]
    is_batched = plan.tables.settings.batched
    expected = (BatchedTrainer if is_batched else Trainer)(plan).run()
    position, loss, predictions, words = run(plan)
    assert (position, words) == (len(plan.ids), expected.words)
    assert predictions == pytest.approx(expected.predictions, rel=0.01 * is_batched)  # rounded
    assert loss == pytest.approx(expected.loss, rel=1e-4, abs=1e-4)
    wanted = [m for m in (expected.inputs, expected.outputs, expected.nodes) if m is not None]
    for got, want, start in zip(matrices, wanted, before, strict=True):
        tolerance = 1e-4 * np.abs(want - start).max() + 1e-5 * np.abs(start).max()
        np.testing.assert_allclose(got, want, rtol=0, atol=tolerance)
        assert not got[:, plan.tables.size :].any()


@settings(max_examples=120)
@given(plans())
def test_kernels_agree_with_numpy(cpu_family, plan):
    assert machine.CPU_FAMILIES[plan.family] == cpu_family
    check_against_numpy(plan, native.train)


@pytest.mark.parametrize("way", ["shared_negatives", "batched"])
def test_bounded_steps_agree_with_numpy(cpu_family, way):
    ids, lookup, counts = random_text(7, 40)
    kernel = bind(random_weights(7, 20), counts, replace(DEFAULTS, negative=30, **{way: True}), 1)
    check_against_numpy(kernel.plan(ids, lookup, 0, 40)._replace(alpha=(0.05, 0.05)), native.train)


def run_in_c(command, family, plan):
    """The other side of tests/c/run_word2vec.c."""
    tables, mode = plan.tables, plan.tables.settings
    operands = plan.inputs, plan.outputs, plan.nodes
    matrices = [operand and operand.shared for operand in operands]
    numbers = [
        tables.words, tables.negative, mode.window or plan.reach, plan.reach,
        tables.longest_path, len(tables.noise) if tables.negative else 0, *tables.reuse,
        mode.sg, mode.softmax, mode.shared_negatives, bool(mode.shrink_windows and mode.window),
        mode.cbow_mean, len(tables.keep) - 1, len(plan.ids), len(plan.lookup), plan.chunk,
        plan.block, plan.seed, plan.epoch, machine.CPU_FAMILIES.index(family), tables.size,
        *(bool(operand and operand.learn) for operand in operands),
    ]  # fmt: skip
    arrays = [np.array(plan.alpha), plan.ids, plan.lookup, tables.keep, plan.inputs.frozen]
    request = struct.pack(f"{len(numbers)}q", *numbers)
    for array in [*arrays, tables.noise, *(tables.tree or [None] * 3), *matrices]:
        data = b"" if array is None else array.tobytes()
        request += struct.pack("q", len(data)) + data
    reply = subprocess.run(command, input=request, stdout=subprocess.PIPE, check=True).stdout
    results = np.frombuffer(reply[32:], np.float32).reshape(-1, *matrices[0].shape)
    for matrix, result in zip((m for m in matrices if m is not None), results, strict=True):
        matrix[:] = result
    return struct.unpack("qdqq", reply[:32])


@pytest.mark.parametrize(
    ("target", "family"),
    [("neon", "neon"), ("emulated", "avx512"), ("sanitized", machine.supported_families()[-1])],
)
def test_kernels_agree_with_numpy_under_emulators_and_sanitizers(c_program, target, family):
    command = c_program("run_word2vec", target)

    @settings(max_examples=80, phases=["generate"])  # shrinking through a process is slow
    @given(plans())
    def check(plan):
        check_against_numpy(plan, lambda plan: run_in_c(command, family, plan))

    check()


@every_mode
def test_the_update_is_the_gradient_of_the_loss(mode):
    """With a tiny rate, an epoch is one step of gradient descent on the loss that it reports."""
    ids, lookup, counts = random_text(6, 12, line_ends=0)
    weights = random_weights(6, 5, spread=0.5)
    # CBOW gives each context row more than its share, so one context word is all that it gets here.
    ids = ids if mode.sg else np.insert(ids, range(2, 12, 2), LINE_END)
    plan = bind(weights, counts, mode, 1).plan(ids, lookup, 0, len(ids))
    matrices = [matrix.shared for matrix in plan[:4] if matrix]
    slopes = [np.zeros_like(matrix) for matrix in matrices]
    for matrix, slope in zip(matrices, slopes, strict=True):
        for cell in np.ndindex(6, 5):
            value = matrix[cell]
            for step in (0.01, -0.01):
                matrix[cell] = value + step
                slope[cell] += native.train(plan)[1] / (2 * step)
            matrix[cell] = value
    before = [matrix.copy() for matrix in matrices]
    native.train(plan._replace(alpha=(1e-4, 1e-4)))
    for matrix, start, slope in zip(matrices, before, slopes, strict=True):
        assert np.abs(slope).max() > 0.1
        np.testing.assert_allclose((start - matrix) / 1e-4, slope, atol=0.03 * np.abs(slope).max())


@pytest.mark.parametrize("workers", [1, 2, 3, 8, 32])
@pytest.mark.parametrize("lines", [[200_000], [150_001, 3, 2, 1], [5] * 9000, [7]], ids=len)
def test_each_word_is_trained_exactly_once(workers, lines):
    """All words differ, so a word's output row counts the predictions of that word."""
    words = sum(lines)
    ids = np.insert(np.arange(words, dtype=np.uint32), np.cumsum(lines), LINE_END)
    weights = Weights(1, padded_zeros(words, 1), padded_zeros(words, 1), None)
    weights.inputs[:, 0] = 1
    counts = np.zeros(words, np.int64)
    counts[0] = 1  # the one negative
    mode = replace(DEFAULTS, negative=1, window=2, shrink_windows=False)
    kernel = bind(weights, counts, mode, workers, frozen=np.ones(words, bool))
    lookup, position, trained = np.arange(words, dtype=np.int32), 0, 0
    while position < len(ids):
        tally = kernel.train(
            ids, lookup, position, len(ids), epoch=0, alpha=(2e-3, 2e-3), seconds=0.001
        )
        position, trained = tally.position, trained + tally.words
    places = [np.arange(length) for length in lines]
    contexts = np.concatenate([np.minimum(p, 2) + np.minimum(p[::-1], 2) for p in places])
    assert trained == words
    assert np.array_equal(np.rint(weights.outputs[1:, 0] / 1e-3), contexts[1:])


@every_mode
def test_one_thread_does_not_depend_on_where_calls_are_cut(mode):
    ids, lookup, counts = random_text(50, 15_000)
    results = []
    for seconds in (np.inf, 0):
        weights, position, calls = random_weights(50, 20, 0.1), 0, 0
        while position < len(ids):
            kernel = bind(weights, counts, replace(mode, sample=0.01), 1)
            position = kernel.train(
                ids, lookup, position, len(ids), epoch=2, alpha=(0.02, 0.01), seconds=seconds
            ).position
            calls += 1
        results.append((calls, weights.inputs.tobytes()))
    assert [calls for calls, _ in results] == [1, 4]
    assert results[0][1] == results[1][1]


@pytest.mark.parametrize("workers", [2, 16])
@pytest.mark.parametrize("sg", [False, True])
def test_merges_add_up_changes_where_the_loss_is_flat(sg, workers):
    mode, roots = replace(DEFAULTS, sg=sg, hs=True, negative=0), []
    for threads in (1, workers):
        weights = Weights(1, padded_zeros(2, 1), None, padded_zeros(1, 1))
        weights.inputs[:, 0] = 1
        kernel = bind(weights, np.full(2, 100), mode, threads)
        ids, lookup = np.zeros(5000, np.uint32), np.arange(2, dtype=np.int32)
        kernel.train(ids, lookup, 0, len(ids), epoch=0, alpha=(1e-8, 1e-8))
        roots.append(weights.nodes[0, 0])
    assert roots[1] / roots[0] == pytest.approx(1, rel=0.05)


def test_merges_are_damped_where_the_loss_is_steep():
    """The root settles within each copy's turn, so the whole of 16 changes would be 16 too many."""
    mode, weights = replace(DEFAULTS, sg=False, hs=True, negative=0), random_weights(2, 1)
    ids, lookup = np.zeros(CHUNK + 1, np.uint32), np.arange(2, dtype=np.int32)
    kernel, roots = bind(weights, np.full(2, 100), mode, 16, frozen=np.ones(2, bool)), []
    plan = kernel.plan(ids, lookup, 0, len(ids))._replace(chunk=2, stop=2, alpha=(0.5, 0.5))
    for hot in (hot_rows.HotRows(plan.nodes.hot.tiers), plan.nodes.hot):
        weights.inputs[:, 0], weights.nodes[0, 0] = 1, 0
        kernel.run(plan._replace(nodes=plan.nodes._replace(hot=hot)))
        roots.append(weights.nodes[0, 0])
    assert 0 < roots[1] / roots[0] < 0.2


@pytest.mark.parametrize("workers", [2, 16, 64])
def test_skipgrams_nodes_are_never_damped(workers):
    """Damped on 16 threads, they take WordSim-353 from 0.66 to 0.48."""
    counts, mode = 10**6 // np.arange(1, 1000), replace(DEFAULTS, sg=True, hs=True, negative=0)
    hot = hot_rows.by_matrix(Tables(counts, mode, 4, huffman_tree(counts)), workers)
    assert not any(hot["nodes"].damped)
    assert any(hot["vectors"].damped) == (workers > 2)


def test_more_threads_merge_the_hottest_rows_no_sooner_and_damp_fewer():
    uses = 6 / np.arange(1, 10_000)
    few, many = (hot_rows.plan(uses, 100, workers, 1).damped for workers in (4, 64))
    assert few[:8] == many[:8] and few[7] > 0
    assert 0 < many[-1] <= few[-1] / 16 + 1


@every_mode
def test_many_threads_learn_as_well_as_one(mode):
    """A small vocabulary makes every row hot, so all learning passes through the merges."""
    rng = np.random.default_rng(0)
    topics = rng.integers(0, 6, (12_000, 1)) * 8
    ids = np.c_[topics + rng.integers(0, 8, (12_000, 9)), np.full(12_000, LINE_END)]
    ids, lookup = ids.astype(np.uint32).ravel(), np.arange(48, dtype=np.int32)
    losses = []
    for workers in (1, 16):
        weights = Weights(16, *(padded_zeros(48, 16) for _ in range(3)))
        randomize(weights.inputs, 16, seed=1)
        kernel = bind(weights, np.full(48, 2250), mode, workers)
        untrained = kernel.evaluate(ids, lookup).loss
        for epoch, alpha in enumerate([0.05, 0.01, 0.001]):
            kernel.train(ids, lookup, 0, len(ids), epoch=epoch, alpha=(alpha, alpha))
        losses.append(kernel.evaluate(ids, lookup).loss)
    assert losses[0] < 0.7 * untrained
    assert losses[1] == pytest.approx(losses[0], rel=0.02)


@every_mode
def test_evaluation_changes_nothing_and_a_wild_rate_is_caught(mode):
    ids, lookup, counts = random_text(30, 9000)
    weights = random_weights(30, 10)
    kernel, before = bind(weights, counts, mode, 2), repr(weights.inputs.tolist())
    assert kernel.evaluate(ids, lookup) == pytest.approx(kernel.evaluate(ids, lookup))
    assert repr(weights.inputs.tolist()) == before
    if mode.batched or mode.shared_negatives:  # their steps are bounded at any rate
        weights.inputs[3, 0] = np.inf
    with pytest.raises(FloatingPointError):
        kernel.train(ids, lookup, 0, len(ids), epoch=0, alpha=(1000, 1000))


def test_a_call_of_one_chunk_copies_no_hot_rows():
    ids, lookup, counts = random_text(30, 9000)
    kernel = bind(random_weights(30, 10), counts, DEFAULTS, 2)
    assert kernel.plan(ids, lookup, 0, 100).outputs.copies is None
    assert len(kernel.plan(ids, lookup, 0, 9000).outputs.copies) == 2 * 2 * 30


def test_words_that_are_newer_than_the_tree_have_no_path():
    ids, lookup, counts = random_text(8, 9000)
    mode, weights = replace(DEFAULTS, hs=True, negative=0), random_weights(8, 4)
    tables = Tables(counts, mode, 4, huffman_tree(counts[:5]))
    kernel = Kernel(tables, {"vectors": weights.inputs, "nodes": weights.nodes[:4]}, seed=1)
    plan = kernel.plan(ids[:60], lookup, 0, 60)._replace(alpha=(0.01, 0.01))
    check_against_numpy(plan, native.train)


def test_an_id_outside_the_lookup_is_reported():
    ids, lookup, counts = random_text(5, 100)
    ids[50] = 5
    with pytest.raises(WordvecError, match="damaged"):
        bind(random_weights(5, 4), counts, DEFAULTS, 1).evaluate(ids, lookup)


def test_a_whole_line_window_is_refused_past_its_limit():
    ids, lookup, counts = random_text(5, MAX_REACH + 1, line_ends=0)
    kernel = bind(random_weights(5, 4), counts, replace(DEFAULTS, window=None), 1)
    with pytest.raises(WordvecError, match="10,001 words"):
        kernel.evaluate(ids, lookup)


def test_starting_values_are_uniform_and_belong_to_their_rows():
    whole, grown = padded_zeros(400, 50), padded_zeros(400, 50)
    randomize(whole, 50, seed=3)
    randomize(grown[300:], 50, seed=3, first_row=300)
    assert np.array_equal(grown[300:], whole[300:]) and not grown[:300].any()
    assert not whole[:, 50:].any()
    quantiles = np.quantile(whole[:, :50] * 50, [0, 0.25, 0.5, 0.75, 1])
    np.testing.assert_allclose(quantiles, [-1, -0.5, 0, 0.5, 1], atol=0.02)
