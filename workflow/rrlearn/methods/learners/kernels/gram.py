"""The RBF kernel, and models as weights on the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Table
from rrlearn.methods.encoding import Encoder, Preprocessing
from rrlearn.methods.learners.base import Learner, Models, by_model, offsets
from rrlearn.methods.learners.kernels.rbf_rows import sparse_distances
from rrlearn.support.errors import InputError, require
from rrlearn.support.jit import compiled
from rrlearn.support.stored_types import stored

BLOCK_ROWS = 128  # of a kernel matrix, finished while they are in the processor's cache
MIN_EXPONENT = -100  # keeps products clear of denormal numbers, which are a hundred times slower
VIEW_FLOATS = 2**24  # kernel values that a prediction holds at one time
SUM_ROWS = 256  # scored together, so that their kernel values stay in the processor's cache
MIN_DENSITY = 0.2  # of the weights, from which a matrix product is the quicker way to add them up
UNUSED = -1


@stored("rbf_kernel")
@dataclass(frozen=True)
class Kernel:
    """exp(−γ‖x − x′‖²) between a table's encoded rows and the training rows."""

    encoder: Encoder
    points: Any  # the encoded training rows, which are sparse if the encoder is
    gamma: float

    @property
    def n_points(self) -> int:
        """The number of training rows."""
        return self.points.shape[0]

    def against(self, others: Any) -> np.ndarray:
        """Return the kernel matrix, of shape (training rows, other rows), for encoded rows."""
        if self.encoder.is_sparse:
            matrix = sparse_distances(self.points, others, np.float64)
            matrix *= -self.gamma
            return np.exp(matrix.clip(MIN_EXPONENT, 0, out=matrix), out=matrix)
        matrix = np.empty((len(self.points), len(others)))
        terms = self._terms(others)
        step = max(BLOCK_ROWS, BLOCK_ROWS**2 // max(len(others), 1))  # few blocks for few rows
        for begin in range(0, len(matrix), step):
            rows = slice(begin, begin + step)
            self._fill(matrix[rows], self.points[rows], *terms)
        return matrix

    def gram(self) -> np.ndarray:
        """Compute the training rows' kernel matrix. Half of it is computed, and half mirrored."""
        if self.encoder.is_sparse:
            return self.against(self.points)
        matrix = np.empty((len(self.points), len(self.points)))
        scaled, norms = self._terms(self.points)
        for begin in range(0, len(matrix), BLOCK_ROWS):
            end = begin + BLOCK_ROWS
            block = matrix[begin:end, :end]
            self._fill(block, self.points[begin:end], scaled[:, :end], norms[:end])
            matrix[:begin, begin:end] = block[:, :begin].T
        return matrix

    def _terms(self, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return what the other rows bring to the exponent, 2γ x·x′ − γ‖x′‖² − γ‖x‖²."""
        return 2 * self.gamma * others.T, self.gamma * (others**2).sum(axis=1)

    def _fill(
        self, block: np.ndarray, points: np.ndarray, scaled: np.ndarray, norms: np.ndarray
    ) -> None:
        np.matmul(points, scaled, out=block)
        block -= norms
        block -= self.gamma * (points**2).sum(axis=1, keepdims=True)
        block.clip(MIN_EXPONENT, 0, out=block)
        np.exp(block, out=block)


def block_of(
    matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray, precision: DTypeLike
) -> np.ndarray:
    """Return a copy of some rows and columns."""
    block: np.ndarray = np.empty((len(rows), len(columns)), precision)
    _gather(matrix, np.ascontiguousarray(rows), np.ascontiguousarray(columns), block)
    return block


@compiled
def _gather(matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray, block: np.ndarray) -> None:
    for row in range(len(rows)):
        for column in range(len(columns)):
            block[row, column] = matrix[rows[row], columns[column]]


class Expansion(NamedTuple):
    """One output of a model: the training rows whose kernels it sums, and their weights."""

    rows: np.ndarray
    weights: np.ndarray
    converged: bool = True


@stored("kernel_expansions")
@dataclass(frozen=True)
class KernelExpansions(Models):
    """Each output is a weighted sum of kernels, plus a bias.

    A view is the kernel between the training rows and a table's. None stands for the training rows
    themselves, where their Gram matrix is too large to hold or too coarse.
    """

    kernel: Kernel
    weights: sparse.csr_array  # (models × width, training rows)
    bias: np.ndarray  # (models, width)
    output: str
    n_unconverged: int = 0

    @classmethod
    def of(cls, kernel: Kernel, outputs: list[Expansion], bias: np.ndarray, loss: str) -> Self:
        """Gather models from their outputs, in the order of `bias`."""
        rows = np.concatenate([output.rows for output in outputs])
        weights = np.concatenate([output.weights for output in outputs])
        start = offsets([len(output.rows) for output in outputs])
        matrix = sparse.csr_array((weights, rows, start), shape=(len(outputs), kernel.n_points))
        converged = np.reshape([output.converged for output in outputs], bias.shape).all(axis=1)
        return cls(kernel, matrix, bias, loss, int((~converged).sum()))

    @property
    def chunk_rows(self) -> int:  # type: ignore[override]
        return VIEW_FLOATS // self.kernel.n_points + 1

    def __len__(self) -> int:
        return len(self.bias)

    def view(self, table: Table) -> np.ndarray:
        return self.kernel.against(self.kernel.encoder.transform(table))

    def score(self, view: np.ndarray | None, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        scores = self.bias[models]
        width = self.bias.shape[1]
        for model, queries in by_model(models):
            outputs = self.weights.indptr[model * width : (model + 1) * width + 1]
            scores[queries] += self._sums(view, rows[queries], outputs).T
        return scores

    def score_all(self, view: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
        sums = self._sums(view, rows, self.weights.indptr).reshape(*self.bias.shape, len(rows))
        return (sums + self.bias[:, :, None]).transpose(0, 2, 1)

    def join(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        weights = sparse.vstack([part.weights for part in parts], format="csr")
        bias = np.concatenate([part.bias for part in parts])
        n_unconverged = sum(part.unconverged() for part in parts)
        return replace(self, weights=weights, bias=bias, n_unconverged=n_unconverged)

    def unconverged(self) -> int:
        return self.n_unconverged

    def _sums(self, view: np.ndarray | None, rows: np.ndarray, start: np.ndarray) -> np.ndarray:
        """Sum the outputs of this stretch of `weights.indptr`, in shape (outputs, rows)."""
        terms = slice(start[0], start[-1])
        support = self.weights.indices[terms].astype(np.int64)
        weights = self.weights.data[terms].copy()  # a loaded model's are read-only
        start = (start - start[0]).astype(np.int64)
        # Least squares weigh each of their rows, so several such outputs make a dense matrix.
        n_outputs = len(start) - 1
        is_full = len(support) >= MIN_DENSITY * n_outputs * self.kernel.n_points
        is_dense = self.output == "squared" and n_outputs > 2 and is_full
        add_up = _dense_sums if is_dense else _weighted_sums
        if view is not None:
            return add_up(view, rows.astype(np.uint32), support, weights, start)
        needed, support = np.unique(support, return_inverse=True)
        kernel = replace(self.kernel, points=self.kernel.points[needed])
        sums = []
        for begin in range(0, len(rows), self.chunk_rows):
            view = kernel.against(self.kernel.points[rows[begin : begin + self.chunk_rows]])
            places = np.arange(view.shape[1], dtype=np.uint32)
            sums.append(add_up(view, places, support, weights, start))
        return np.hstack(sums)


def _dense_sums(
    view: np.ndarray, rows: np.ndarray, support: np.ndarray, weights: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Compute what `_weighted_sums` does, by matrix products in the view's precision."""
    matrix = sparse.csr_array((weights, support, start), (len(start) - 1, len(view)), view.dtype)
    used = np.flatnonzero(np.bincount(support))
    dense = matrix.toarray()
    sums = np.zeros((len(dense), len(rows)))
    for begin in range(0, len(used), SUM_ROWS):
        block = used[begin : begin + SUM_ROWS]
        sums += dense[:, block] @ block_of(view, block, rows, view.dtype)
    return sums


@compiled
def _weighted_sums(
    view: np.ndarray, rows: np.ndarray, support: np.ndarray, weights: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Output i sums `weights[j] * view[support[j], rows]` for j in `start[i]:start[i + 1]`."""
    # Outputs share support vectors, so each one's kernel values are gathered once, into a slot.
    slot_of = np.full(len(view), UNUSED)
    vector_of = np.empty(len(view), np.int64)
    n_slots = 0
    for vector in support:
        if slot_of[vector] == UNUSED:
            slot_of[vector] = n_slots
            vector_of[n_slots] = vector
            n_slots += 1

    sums = np.zeros((len(start) - 1, len(rows)))
    gathered = np.empty((n_slots, min(SUM_ROWS, len(rows))), view.dtype)
    for begin in range(0, len(rows), SUM_ROWS):
        block = rows[begin : begin + SUM_ROWS]
        for slot in range(n_slots):
            kernels = view[vector_of[slot]]
            for index in range(len(block)):
                gathered[slot, index] = kernels[block[index]]
        for output in range(len(start) - 1):
            total = sums[output, begin : begin + SUM_ROWS]
            for term in range(start[output], start[output + 1]):
                weight = weights[term]
                kernel_values = gathered[slot_of[support[term]]]
                for index in range(len(block)):
                    total[index] += weight * kernel_values[index]
    return sums


@dataclass(frozen=True, kw_only=True)
class KernelLearner(Learner):
    """A learner with an RBF kernel on imputed and standardized columns."""

    gamma: float | None = None
    relative_gamma: float = 1.0  # without `gamma`, γ is this over the number of encoded columns
    gram_mb: float = 3000  # the largest Gram matrix to hold

    def __post_init__(self) -> None:
        if self.gamma is not None:
            require("gamma", self.gamma, above=0)
            if self.relative_gamma != 1:
                raise InputError("Set gamma or relative_gamma, not both.")
        require("relative_gamma", self.relative_gamma, above=0)
        require("gram_mb", self.gram_mb, above=0)

    def preprocessing(self) -> Preprocessing:
        return Preprocessing(indicators=True, imputed=True, scaled=True)

    def kernel_of(self, data: Dataset, previous: Any = None) -> Kernel:
        """Make the kernel on a training fold, with the encoding of any earlier trainer."""
        if previous:
            encoder = previous.kernel.encoder
            points = previous.kernel.points
        else:
            encoder = Encoder.scaling(data.table, allow_sparse=True)
            points = encoder.transform(data.table)
        gamma = self.relative_gamma / encoder.dimensions if self.gamma is None else self.gamma
        return Kernel(encoder, points, float(gamma))
