"""t-SNE for tens of thousands of points, with NumPy and SciPy alone.

With q = 1 / (1 + |y_i - y_j|^2), a point is drawn to each of its neighbours by p q (y_j - y_i), and
pushed from every other point by q^2 (y_i - y_j) / Z, where Z sums q over all pairs (van der Maaten
and Hinton, 2008). The push is a convolution, so it is taken on a grid by FFT (Linderman et al.,
2019). Points are complex numbers.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse
from scipy.spatial import KDTree

from wordvec.base.arrays import Indices
from wordvec.base.cosine import Floats

Points = NDArray[np.complex64]

STEPS = 500
_EARLY_STEPS = 100
_EARLY, _LATE = 6, 1.3  # the pull's exaggeration: at first regions form, and then they stay apart
_ROOM, _NUDGES = 1.2, 30  # the least gap sought, as a multiple of the spread over sqrt(points)
_LONGEST_STEP = 5
_EXACT_POINTS = 300  # up to which every pair is summed
_CELL, _MOST_CELLS = 0.5, 512  # the grid's spacing, and its side before the spacing doubles


def tsne(start: Floats, neighbours: Indices, seed: int, tick: Callable[[], Any]) -> Floats:
    """Move the points of `start` so that each lies near its row of `neighbours`, nearest first."""
    length, count = neighbours.shape
    noise = np.random.default_rng(seed).normal(0, 0.01, start.shape)  # parts equal vectors
    points = (start / (start.std() or 1) + noise).astype(np.float32)
    weights = 1 / np.arange(2, count + 2, dtype=np.float32)
    weights /= 2 * weights.sum()
    ends = np.ones(neighbours.size, np.float32), (neighbours.ravel(), np.arange(neighbours.size))
    to_other_ends = sparse.csc_array(ends, (length, neighbours.size))
    velocity, gains = np.zeros_like(points), np.ones_like(points)
    for step in range(STEPS):
        z = points.view(np.complex64)[:, 0]
        gaps = z[neighbours] - z[:, None]
        pulls = gaps * (weights / (1 + gaps.real**2 + gaps.imag**2))
        pull = _pairs(pulls.sum(axis=1)) - to_other_ends @ _pairs(pulls)
        if length <= _EXACT_POINTS:  # so few would fall into one point under a stronger pull
            push = _exact_push(z)
        else:
            push = _grid_push(z) / (_EARLY if step < _EARLY_STEPS else _LATE)
        force = pull + length * _pairs(push)
        gains = np.where(force * velocity > 0, gains + 0.2, np.maximum(gains * 0.8, 0.01))
        velocity = np.clip(0.8 * velocity + gains * force, -_LONGEST_STEP, _LONGEST_STEP)
        points += velocity
        tick()
    return _spread(points.view(np.complex64)[:, 0])


def _spread(z: Points) -> Floats:
    """Nudge apart the points that t-SNE piles up, so that each has room for its name."""
    room = _ROOM * z.std() / len(z) ** 0.5
    for _ in range(_NUDGES):
        near, rows = KDTree(_pairs(z)).query(_pairs(z), 5, distance_upper_bound=room)
        gaps = z[:, None] - z[np.minimum(rows, len(z) - 1)]
        z = z + (np.maximum(room - near, 0) * gaps / (np.abs(gaps) + 1e-9)).sum(axis=1) / 3
    return _pairs(z)


def _pairs(z: Points) -> Floats:
    return z.astype(np.complex64, copy=False).view(np.float32).reshape(-1, 2)


def _exact_push(z: Points) -> Points:
    gaps = z[:, None] - z
    q = 1 / (1 + gaps.real**2 + gaps.imag**2)
    np.fill_diagonal(q, 0)
    return (gaps * q**2).sum(axis=1) / q.sum()


def _grid_push(z: Points) -> Points:
    """Each point is shared among the four corners of its cell, and reads its push from them."""
    x, y = z.real - z.real.min(), z.imag - z.imag.min()
    extent, cell = float(max(x.max(), y.max())), _CELL
    while extent > cell * _MOST_CELLS:
        cell *= 2
    side = 2 * fft.next_fast_len(int(extent / cell) + 2, real=True)  # padded, so as not to wrap
    (u, column), (v, row) = np.modf(x / cell), np.modf(y / cell)
    corners = (row * side + column).astype(np.intp) + np.array([[0], [1], [side], [side + 1]])
    shares = np.array([(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v])
    density = np.bincount(corners.ravel(), shares.ravel(), side * side).astype(np.float32)
    spectrum = fft.fft2(density.reshape(side, side))
    q, push = _kernels(side, cell)
    total = (np.abs(spectrum) ** 2 * q).mean() - len(z)  # by Parseval, less each point's own
    field = fft.ifft2(spectrum * push, overwrite_x=True).ravel()
    return (field[corners] * shares).sum(axis=0) / max(total, 1)


@lru_cache(1)
def _kernels(side: int, cell: float) -> tuple[Floats, Points]:
    """The spectra of q, and of q^2 times the gap."""
    offsets = fft.fftfreq(side, 1 / (side * cell))
    gaps = (offsets + 1j * offsets[:, None]).astype(np.complex64)
    q = 1 / (1 + np.abs(gaps) ** 2)
    return fft.fft2(q).real, fft.fft2(gaps * q**2)
