"""Between the plain matrices that a model shows and the padded ones that the kernels train."""

from wordvec.base.rows import Matrix, padded_zeros

_BLOCK_ROWS = 1024


def padded(matrix: Matrix | None, rows: int, size: int) -> Matrix:
    """A padded copy of `matrix`, if there is one, with rows of zeros after it."""
    result = padded_zeros(rows, size)
    if matrix is not None:
        result[: len(matrix), :size] = matrix
    return result


def closed_up(matrix: Matrix, size: int) -> Matrix:
    """Squeeze the padding out in place, so that no second copy is needed. `matrix` is spent."""
    rows, stride = matrix.shape
    plain = matrix.reshape(-1)[: rows * size].reshape(rows, size)
    if stride != size:
        # Rows only move towards the front, and NumPy buffers a block that overlaps its target.
        for start in range(0, rows, _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            plain[block] = matrix[block, :size]
    return plain
