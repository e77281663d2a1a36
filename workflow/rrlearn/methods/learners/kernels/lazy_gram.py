"""Blocks of a fold's Gram matrix, and products with it, whether or not it fits in memory."""

from dataclasses import dataclass, replace

import numpy as np

from rrlearn.methods.learners.kernels.gram import Kernel, block_of
from rrlearn.methods.learners.kernels.rbf_rows import (
    by_column,
    distance_row,
    squared_distances,
    to_kernel,
)
from rrlearn.support.jit import compiled, compiled_sums

MIN_FLOAT32_ROWS = 2000  # from which the whole is in float32, for half the time and memory
# Keeps a factor's products clear of denormal numbers, which are very slow on some processors.
MIN_FLOAT32_VALUE = 1e-12

PANEL_ROWS = 64
ROWS_A_PASS = 4
COLUMNS_A_PASS = 1024  # so that a pass's kernel values stay in the cache for all vectors


@dataclass
class LazyGram:
    """A single fit computes only its own block, which halves its memory.

    Whatever fits many times over, as tuning does, asks for the whole. Blocks are then copied, if
    its precision suffices.
    """

    kernel: Kernel
    room: float  # in bytes
    matrix: np.ndarray | None = None

    @property
    def is_float32(self) -> bool:
        """Whether the whole is. Sparse rows' blocks would be slow to compute anew."""
        return self.kernel.n_points >= MIN_FLOAT32_ROWS and not self.kernel.encoder.is_sparse

    def has_room_for(self, n_rows: int) -> bool:
        """Tell whether the matrix of this many rows fits, in float64."""
        return 8 * n_rows**2 <= self.room

    def whole(self) -> np.ndarray:
        """Return the Gram matrix, which is kept from now on."""
        if self.matrix is None and self.is_float32:
            matrix = squared_distances(self.kernel.points)
            to_kernel(matrix.ravel(), self.kernel.gamma)
            self.matrix = matrix
        elif self.matrix is None:
            self.matrix = self.kernel.gram()
        return self.matrix

    def among(self, rows: np.ndarray, precision: type = np.float64) -> np.ndarray:
        """Return a new matrix with the kernel among some training rows."""
        if self.matrix is not None and np.can_cast(precision, self.matrix.dtype):
            return _rounded(block_of(self.matrix, rows, rows, precision), precision)
        return _rounded(self._on(rows).gram(), precision)

    def between(
        self, rows: np.ndarray, columns: np.ndarray, precision: type = np.float64
    ) -> np.ndarray:
        """Return a new matrix with the kernel between some training rows and others."""
        if self.matrix is not None and np.can_cast(precision, self.matrix.dtype):
            return _rounded(block_of(self.matrix, rows, columns, precision), precision)
        return _rounded(self._on(rows).against(self.kernel.points[columns]), precision)

    def _on(self, rows: np.ndarray) -> Kernel:
        return replace(self.kernel, points=self.kernel.points[rows])


def _rounded(block: np.ndarray, precision: type) -> np.ndarray:
    if precision is np.float64:
        return block
    block = block.astype(precision, copy=False)
    return np.maximum(block, MIN_FLOAT32_VALUE, out=block)


class Panels:
    """The lower triangle in float32, cut into panels of rows.

    Those that fit in `room` bytes are kept. The others are computed anew for each product.
    """

    def __init__(self, gram: LazyGram, rows: np.ndarray, room: float) -> None:
        self.gram = gram
        self.rows = np.pad(rows, (0, -len(rows) % PANEL_ROWS))
        self.is_computed = gram.matrix is None and not gram.kernel.encoder.is_sparse
        if self.is_computed:
            self.features = by_column(gram.kernel.points, self.rows)
        self.ends = np.arange(0, len(self.rows), PANEL_ROWS) + PANEL_ROWS
        fits = 4 * PANEL_ROWS * self.ends.cumsum() <= room
        self.kept = {end: self._panel(end) for end in self.ends[fits].tolist()}

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Multiply with vectors of shape (vectors, rows), in their shape and precision."""
        padded, products = _zeros((2, len(vectors), len(self.rows)), vectors.dtype)
        padded[:, : vectors.shape[1]] = vectors
        for end in self.ends.tolist():
            _add_products(
                self.kept[end] if end in self.kept else self._panel(end), padded, products
            )
        return products[:, : vectors.shape[1]]

    def _panel(self, end: int) -> np.ndarray:
        if self.is_computed:
            panel = _compute(self.features, self.gram.kernel.gamma, end)
        else:
            panel = self.gram.between(
                self.rows[end - PANEL_ROWS : end], self.rows[:end], np.float32
            )
        panel[:, -PANEL_ROWS:] /= 2  # the square on the diagonal is its own mirror image
        return panel


@compiled
def _zeros(shape: tuple[int, ...], precision: np.dtype) -> np.ndarray:
    """Make an array of zeros in numba, which unlike NumPy aligns it for vector instructions."""
    return np.zeros(shape, precision)


@compiled
def _compute(features: np.ndarray, gamma: float, end: int) -> np.ndarray:
    panel = np.empty((PANEL_ROWS, end), np.float32)
    for row in range(PANEL_ROWS):
        distance_row(features, end - PANEL_ROWS + row, panel[row])
        to_kernel(panel[row], gamma)
    return panel


@compiled_sums
def _add_products(panel: np.ndarray, vectors: np.ndarray, products: np.ndarray) -> None:
    """Apply a panel and its mirror image in one pass. For few vectors, BLAS is far slower."""
    end = panel.shape[1]
    for left in range(0, end, COLUMNS_A_PASS):
        right = min(left + COLUMNS_A_PASS, end)
        for top in range(0, PANEL_ROWS, ROWS_A_PASS):
            a = panel[top, left:right]
            b = panel[top + 1, left:right]
            c = panel[top + 2, left:right]
            d = panel[top + 3, left:right]
            row = end - PANEL_ROWS + top
            for index in range(len(vectors)):
                vector = vectors[index, left:right]
                product = products[index, left:right]
                at_a, at_b = vectors[index, row], vectors[index, row + 1]
                at_c, at_d = vectors[index, row + 2], vectors[index, row + 3]
                sum_a = sum_b = sum_c = sum_d = vectors.dtype.type(0)
                for at in range(len(vector)):
                    sum_a += a[at] * vector[at]
                    sum_b += b[at] * vector[at]
                    sum_c += c[at] * vector[at]
                    sum_d += d[at] * vector[at]
                    product[at] += at_a * a[at] + at_b * b[at] + at_c * c[at] + at_d * d[at]
                products[index, row] += sum_a
                products[index, row + 1] += sum_b
                products[index, row + 2] += sum_c
                products[index, row + 3] += sum_d
