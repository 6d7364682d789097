import subprocess
from itertools import product

import numpy as np
import pytest
from scipy import sparse

from tests.reference import glove as reference
from wordvec.base import machine
from wordvec.models.glove.matrix import Matrix
from wordvec.models.glove.records import block_count, make_records, patch_side, tile_order
from wordvec.models.glove.scratch import Budget
from wordvec.models.glove.weights import Parameters, Table

WORDS = 23
WEIGHTING = {"x_max": 10, "power": 0.75}
COUNTS = np.random.default_rng(1).lognormal(1, 2, (WORDS, WORDS))
COUNTS[COUNTS < 2] = 0


def records_of(blocks, seed=1, memory=10**8, workers=1):
    matrix, budget = Matrix.from_sparse(sparse.csr_matrix(COUNTS)), Budget(memory, workers)
    return make_records(matrix, WORDS, budget, **WEIGHTING, seed=seed, blocks=blocks)


def cells_of(records):
    blocks = np.repeat(records.tiles, np.diff(records.offsets), axis=1)
    words = records.records["word"] * records.blocks + blocks[0]
    contexts = records.records["context"] * records.blocks + blocks[1]
    return list(zip(words, contexts, COUNTS[words, contexts], strict=True))


def lively_weights(size):
    weights = Parameters.start(WORDS, size, 1)
    weights.sides[:] *= 2 * size**0.6
    added = np.random.default_rng(2).random(weights.sides.shape, np.float32)
    return weights._replace(side_squares=weights.side_squares + added)


def check_step(start, records, clip, weights, cost):
    expected, plain = reference.train(start, cells_of(records), rate=0.1, clip=clip, **WEIGHTING)
    assert cost == pytest.approx(plain, rel=1e-5)
    for found, wanted in zip(weights, expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("clip", [100, 0.05])
@pytest.mark.parametrize(("size", "blocks"), [(1, 1), (16, 3), (50, 5), (301, 33)])
def test_each_family_agrees_with_numpy(cpu_family, size, blocks, clip):
    start, records = lively_weights(size), records_of(blocks)
    table = Table(start)
    position, cost = table.train(records, 0, len(records), rate=0.1, clip=clip, workers=3)
    assert position == len(records)
    check_step(start, records, clip, table.parameters, cost)
    assert not table.rows[..., size : table.span].any()


@pytest.mark.parametrize(("target", "family"), [("neon", "neon"), ("emulated", "avx512")])
def test_emulated_families_agree_with_numpy(c_program, monkeypatch, target, family):
    command, number = c_program("glove_step", target), machine.CPU_FAMILIES.index(family)
    monkeypatch.setattr(machine, "cpu_family", lambda: number)  # the table's layout depends on it
    for size, clip in product([1, 16, 50, 301], [100, 0.05]):
        start, records = lively_weights(size), records_of(1)
        table = Table(start)
        arguments = WORDS, table.rows.shape[2], table.span, len(records), 0.1, clip, number
        output = subprocess.run(
            [*command, *map(str, arguments)],
            input=table.rows.tobytes() + records.records.tobytes(),
            stdout=subprocess.PIPE,
            check=True,
        ).stdout
        table.rows.flat = np.frombuffer(output[:-8], np.float32)
        check_step(start, records, clip, table.parameters, np.frombuffer(output[-8:])[0])
        assert not table.rows[..., size : table.span].any()


def test_records_hold_each_cell_once_in_a_seeded_order():
    cells = cells_of(records_of(3))
    assert sorted(cell[:2] for cell in cells) == list(zip(*COUNTS.nonzero(), strict=True))
    assert cells == cells_of(records_of(3, memory=100, workers=5))
    assert cells != cells_of(records_of(3, seed=2))


@pytest.mark.parametrize("blocks", [1, 7, 49, 251])
def test_neighbouring_patches_share_no_block(blocks):
    order = tile_order(blocks, patch_side(blocks))
    assert sorted(order) == list(range(blocks * blocks))
    patches = np.array(np.divmod(order, blocks)) // patch_side(blocks)
    changed = np.diff(patches) != 0
    assert (changed[0] != changed[1]).sum() <= blocks  # only where a diagonal ends


def test_a_block_never_outgrows_its_16_bit_ids():
    assert block_count(30_000_000, 10) * 65536 >= 30_000_000
