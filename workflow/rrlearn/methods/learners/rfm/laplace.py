"""The Laplace kernel exp(−distance / bandwidth) in float32, and least squares with it."""

import ctypes
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba.extending import get_cython_function_address

from rrlearn.methods.learners.kernels.rbf_rows import to_kernel
from rrlearn.support.jit import compiled_sums, inlined
from rrlearn.support.stored_types import stored

BANDWIDTH_MEDIANS = 1.5
BANDWIDTH_ROWS = 128  # whose distances give the median
PANEL = 256  # points whose columns stay in the processor's cache while all rows pass by
TILE = 4  # rows, and columns, that one pass over a panel takes


@stored("laplace_kernel")
class Laplace(NamedTuple):
    """A kernel of the Manhattan distance, or else of the Euclidean one."""

    is_manhattan: bool
    bandwidth: float

    @classmethod
    def fit(cls, points: np.ndarray, is_manhattan: bool) -> "Laplace":
        """Set the bandwidth by the typical distance between points, which are in random order."""
        sample = points[:BANDWIDTH_ROWS]
        distances = np.empty((len(sample), len(sample)), np.float32)
        _fill(sample, sample, distances, is_manhattan, 0.0, False)
        distances = distances[distances > 0]
        median = float(np.median(distances)) if len(distances) else 1.0
        return cls(is_manhattan, BANDWIDTH_MEDIANS * median)

    def between(self, rows: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Compute the kernel matrix, of shape (rows, points)."""
        matrix = np.empty((len(rows), len(points)), np.float32)
        _fill(rows, points, matrix, self.is_manhattan, 1 / self.bandwidth, False)
        return matrix

    def upper_triangle(self, points: np.ndarray) -> np.ndarray:
        """Compute the points' kernel matrix. What lies below the diagonal is not set."""
        matrix = np.empty((len(points), len(points)), np.float32)
        _fill(points, points, matrix, self.is_manhattan, 1 / self.bandwidth, True)
        return matrix

    def solve(self, points: np.ndarray, ridges: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Fit weights to the targets. Ridges that drown in float32's rounding are raised."""
        while (weights := solve(self.upper_triangle(points), ridges, targets)) is None:
            ridges = 10 * ridges
        return weights


def solve(gram: np.ndarray, ridges: np.ndarray, targets: np.ndarray) -> np.ndarray | None:
    """Solve (K + diag(ridges)) a = y, or return None if rounding makes the matrix indefinite.

    K's upper triangle is overwritten by its Cholesky factor. Targets have shape (outputs, rows).
    """
    gram.flat[:: len(gram) + 1] += ridges
    weights = targets.astype(np.float32, order="C")
    n_outputs, n_rows = (ctypes.byref(ctypes.c_int(size)) for size in weights.shape)
    failed = ctypes.c_int()
    # Fortran sees the transposes, so our upper triangle is its lower one.
    _sposv()(
        b"L", n_rows, n_outputs, gram.ctypes, n_rows, weights.ctypes, n_rows, ctypes.byref(failed)
    )
    return None if failed.value else weights


@cache
def _sposv() -> Any:
    """Return LAPACK's solver by way of ctypes, since SciPy's wrapper of it holds the GIL."""
    address = get_cython_function_address("scipy.linalg.cython_lapack", "sposv")
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 8)(address)


@compiled_sums
def _fill(
    rows: np.ndarray,
    points: np.ndarray,
    matrix: np.ndarray,
    is_manhattan: bool,
    gamma: float,
    is_triangle: bool,
) -> None:
    """Write exp(−γ · distance) into the matrix, or with a γ of 0 the distance itself.

    Distances come from differences and not from dot products, which float32 could not afford for
    near neighbours. So each value is also the same whichever rows come with it.
    """
    n_columns = points.shape[1]
    padded_columns = -(-n_columns // TILE) * TILE
    panel = np.zeros((padded_columns, PANEL), np.float32)
    tile = np.zeros((TILE, padded_columns), np.float32)
    sums = np.empty((TILE, PANEL), np.float32)
    for begin in range(0, len(points), PANEL):
        size = min(PANEL, len(points) - begin)
        for point in range(size):
            for column in range(n_columns):
                panel[column, point] = points[begin + point, column]
        n_rows = begin + size if is_triangle else len(rows)
        for first in range(0, n_rows, TILE):
            height = min(TILE, n_rows - first)
            for row in range(height):
                for column in range(n_columns):
                    tile[row, column] = rows[first + row, column]
            _sum_tile(tile, panel, size, sums, is_manhattan)
            for row in range(height):
                values = matrix[first + row, begin : begin + size]
                for point in range(size):
                    values[point] = sums[row, point] if is_manhattan else np.sqrt(sums[row, point])
                if gamma:
                    to_kernel(values, gamma)


@inlined
def _sum_tile(
    tile: np.ndarray, panel: np.ndarray, size: int, sums: np.ndarray, is_manhattan: bool
) -> None:
    """Sum the absolute or squared differences between each row of the tile and each point."""
    for row in range(TILE):
        for point in range(size):
            sums[row, point] = 0
    for column in range(0, len(panel), TILE):
        # Held in tuples, the tile's sixteen values stay in registers.
        first = _four(tile, 0, column)
        second = _four(tile, 1, column)
        third = _four(tile, 2, column)
        fourth = _four(tile, 3, column)
        for point in range(size):
            values = _four(panel.T, point, column)
            sums[0, point] += _gap(first, values, is_manhattan)
            sums[1, point] += _gap(second, values, is_manhattan)
            sums[2, point] += _gap(third, values, is_manhattan)
            sums[3, point] += _gap(fourth, values, is_manhattan)


@inlined
def _four(matrix: np.ndarray, row: int, column: int) -> tuple[float, ...]:
    return (
        matrix[row, column],
        matrix[row, column + 1],
        matrix[row, column + 2],
        matrix[row, column + 3],
    )


@inlined
def _gap(ours: tuple[float, ...], theirs: tuple[float, ...], is_manhattan: bool) -> float:
    a = ours[0] - theirs[0]
    b = ours[1] - theirs[1]
    c = ours[2] - theirs[2]
    d = ours[3] - theirs[3]
    if is_manhattan:
        return abs(a) + abs(b) + abs(c) + abs(d)
    return a * a + b * b + c * c + d * d
