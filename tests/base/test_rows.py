import pytest

from wordvec.base.rows import padded_zeros


@pytest.mark.parametrize(("size", "stride"), [(1, 16), (16, 16), (17, 32), (300, 304)])
def test_every_row_starts_on_a_cache_line(size, stride):
    for matrix in [padded_zeros(rows, size) for rows in range(1, 9)]:
        assert matrix.shape[1] == stride
        assert matrix.flags.c_contiguous
        assert {row.ctypes.data % 64 for row in matrix} == {0}
        assert not matrix.any()
