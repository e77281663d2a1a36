"""Blocks of a training fold's Gram matrix, with or without the whole of it in memory."""

from dataclasses import dataclass, replace

import numpy as np

from rrlearn.learners.kernels.gram import Kernel, block_of
from rrlearn.learners.kernels.rbf_rows import squared_distances, to_kernel

MIN_FLOAT32_ROWS = 2000  # from which the whole is in float32, for half the time and memory
# Keeps a factor's products clear of denormal numbers, which are very slow on some processors.
MIN_FLOAT32_VALUE = 1e-12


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
        """Whether the matrix of this many rows fits, in float64."""
        return 8 * n_rows**2 <= self.room

    def whole(self) -> np.ndarray:
        """The Gram matrix, which is kept from now on."""
        if self.matrix is None and self.is_float32:
            matrix = squared_distances(self.kernel.points)
            to_kernel(matrix.ravel(), self.kernel.gamma)
            self.matrix = matrix
        elif self.matrix is None:
            self.matrix = self.kernel.gram()
        return self.matrix

    def among(self, rows: np.ndarray, precision: type = np.float64) -> np.ndarray:
        """A new matrix with the kernel among some training rows."""
        if self.matrix is not None and np.can_cast(precision, self.matrix.dtype):
            return _rounded(block_of(self.matrix, rows, rows, precision), precision)
        return _rounded(self._on(rows).gram(), precision)

    def between(
        self, rows: np.ndarray, columns: np.ndarray, precision: type = np.float64
    ) -> np.ndarray:
        """A new matrix with the kernel between some training rows and others."""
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
