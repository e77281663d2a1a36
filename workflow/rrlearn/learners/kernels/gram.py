"""The RBF kernel: one Gram matrix for a training fold, and models as weights on its rows."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Table
from rrlearn.learners.base import Cost, Learner, Models, Trainer, by_model, offsets
from rrlearn.learners.encoding import Encoder
from rrlearn.support.errors import InputError, require
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import estimate

BLOCK_ROWS = 128  # of a kernel matrix, finished while they are in the processor's cache
MIN_EXPONENT = -100  # keeps products clear of denormal numbers, which are a hundred times slower
FLOATS_PER_MB = 2**20 // 8


@stored("rbf_kernel")
@dataclass(frozen=True)
class Kernel:
    """exp(−γ‖x − x′‖²) between a table's encoded rows and the training rows."""

    encoder: Encoder
    points: np.ndarray  # the encoded training rows
    gamma: float

    def against(self, others: np.ndarray) -> np.ndarray:
        """The kernel matrix, of shape (training rows, other rows), for encoded rows."""
        matrix = np.empty((len(self.points), len(others)))
        scaled = 2 * self.gamma * others.T
        norms = self.gamma * (others**2).sum(axis=1)
        for begin in range(0, len(matrix), BLOCK_ROWS):
            points = self.points[begin : begin + BLOCK_ROWS]
            block = matrix[begin : begin + BLOCK_ROWS]
            np.matmul(points, scaled, out=block)
            block -= norms
            block -= self.gamma * (points**2).sum(axis=1, keepdims=True)
            block.clip(MIN_EXPONENT, 0, out=block)
            np.exp(block, out=block)
        return matrix


@stored("kernel_expansions")
@dataclass(frozen=True)
class KernelExpansions(Models):
    """Each output is a weighted sum of kernels, plus a bias."""

    kernel: Kernel
    weights: sparse.csr_array  # (models × width, training rows)
    bias: np.ndarray  # (models, width)
    output: str

    chunk_rows = 1024

    def __len__(self) -> int:
        return len(self.bias)

    def view(self, table: Table) -> np.ndarray:
        return self.kernel.against(self.kernel.encoder.transform(table))

    def score(self, view: np.ndarray, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        scores = self.bias[models]
        width = self.bias.shape[1]
        start = self.weights.indptr
        for model, queries in by_model(models):
            for index in range(width):
                output = model * width + index
                own = slice(start[output], start[output + 1])
                kernels = view[np.ix_(self.weights.indices[own], rows[queries])]
                scores[queries, index] += self.weights.data[own] @ kernels
        return scores

    def score_all(self, view: np.ndarray, rows: np.ndarray) -> np.ndarray:
        n_models, width = self.bias.shape
        sums = (self.weights @ view.take(rows, axis=1)).reshape(n_models, width, len(rows))
        return (sums + self.bias[:, :, None]).transpose(0, 2, 1)

    def join(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        weights = sparse.vstack([part.weights for part in parts], format="csr")
        return replace(self, weights=weights, bias=np.concatenate([part.bias for part in parts]))


class Expansion(NamedTuple):
    """One output of a model: the training rows whose kernels it sums, and their weights."""

    rows: np.ndarray
    weights: np.ndarray


@dataclass
class KernelTrainer(Trainer):
    """A learner with the Gram matrix of one training fold."""

    learner: Any
    kernel: Kernel
    view: np.ndarray  # the Gram matrix

    def gram(self, rows: np.ndarray) -> np.ndarray:
        """The Gram matrix of these rows; for all rows, the shared one itself."""
        if np.array_equal(rows, np.arange(len(self.view))):
            return self.view
        return self.view[np.ix_(rows, rows)]

    def expansions(self, outputs: list[Expansion], bias: np.ndarray, loss: str) -> KernelExpansions:
        """Gather models from their outputs, in the order of `bias`, which is (models, width)."""
        rows = np.concatenate([output.rows for output in outputs])
        weights = np.concatenate([output.weights for output in outputs])
        start = offsets([len(output.rows) for output in outputs])
        matrix = sparse.csr_array((weights, rows, start), shape=(len(outputs), len(self.view)))
        return KernelExpansions(self.kernel, matrix, bias, loss)


@dataclass(frozen=True, kw_only=True)
class KernelLearner(Learner):
    """A learner with an RBF kernel on imputed and standardized columns."""

    gamma: float | None = None  # by default, 1 / the number of encoded columns
    gram_mb: float = 3000  # the largest Gram matrix to accept

    def __post_init__(self) -> None:
        if self.gamma is not None:
            require("gamma", self.gamma, above=0)
        require("gram_mb", self.gram_mb, above=0)

    def check(self, n_rows: int) -> None:
        gram_mb = n_rows**2 / FLOATS_PER_MB
        if gram_mb > self.gram_mb:
            most_rows = int((self.gram_mb * FLOATS_PER_MB) ** 0.5)
            raise InputError(
                f"The Gram matrix of {n_rows:,} training rows needs {gram_mb:,.0f} MB, and gram_mb "
                f"is {self.gram_mb:,.0f}. Up to {most_rows:,} rows would fit. Raise gram_mb, "
                "or choose another learner."
            )

    @estimate
    def prepare_cost(self, rows: float) -> Cost:
        gram_mb = rows**2 / FLOATS_PER_MB
        # A subproblem's copy of the matrix, or its factor, lies beside it.
        return Cost(seconds=1e-8 * rows**2, mem_mb=2.2 * gram_mb)

    def prepare(self, data: Dataset, previous: Any = None) -> Trainer:
        table = data.table
        self.check(len(table))
        if previous and previous.learner.gamma == self.gamma:
            return self.trainer(previous.kernel, previous.view)
        encoder = Encoder.fit(table, impute=True, scale=True)
        points = encoder.transform(table)
        gamma = 1 / points.shape[1] if self.gamma is None else float(self.gamma)
        kernel = Kernel(encoder, points, gamma)
        return self.trainer(kernel, kernel.against(points))

    @abstractmethod
    def trainer(self, kernel: Kernel, gram: np.ndarray) -> KernelTrainer:
        """The trainer for a fold with this kernel and Gram matrix."""
