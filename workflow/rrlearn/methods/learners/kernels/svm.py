"""The support vector machine: the standard one for two classes, Crammer and Singer's for more."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from rrlearn.data.dataset import Dataset
from rrlearn.methods.learners.base import (
    Cost,
    Models,
    Problems,
    Trainer,
    Width,
    offsets,
    score_width,
)
from rrlearn.methods.learners.kernels.crammer_singer import crammer_singer
from rrlearn.methods.learners.kernels.gram import Expansion, Kernel, KernelExpansions, KernelLearner
from rrlearn.methods.learners.kernels.rbf_rows import (
    SparseRows,
    sparse_distances,
    squared_distances,
    to_kernel,
)
from rrlearn.methods.learners.kernels.row_cache import KernelSource
from rrlearn.methods.learners.kernels.svm_solver import solve_paths
from rrlearn.support.errors import require
from rrlearn.support.unkeyed import Label, estimate

FLOATS_PER_MB = 2**20 // 4
CACHE_SHARE = 1 / 3  # of `gram_mb`, for the kernel rows of one problem
SPARSE_VALUE_SECONDS = 1e-8  # to compute the kernel between two sparse rows
MATRICES_WHEN_TUNING = 3  # the distances, and the Gram matrices of this γ and the last


@dataclass(frozen=True, kw_only=True)
class SVM(KernelLearner):
    """A soft-margin SVM, in which a margin violation costs `C`.

    It holds no Gram matrix above `gram_mb`, but computes the rows that it needs.
    """

    C: float = 1.0

    label = Label("SVM")
    path_parameter = "C"
    smoother_when_lower = ("C", "gamma", "relative_gamma")

    def __post_init__(self) -> None:
        super().__post_init__()
        require("C", self.C, above=0)

    def prepare(self, data: Dataset, previous: Any = None) -> Trainer:
        kernel = self.kernel_of(data, previous)
        if previous is None:
            return _Trainer(self, kernel)
        if previous.kernel.gamma == kernel.gamma:
            return _Trainer(self, kernel, previous.gram, previous.distances)
        # A second γ means a search, so the distances are worth keeping.
        distances = previous.distances
        needed_mb = MATRICES_WHEN_TUNING * _gram_mb(kernel.n_points)
        if distances is None and needed_mb <= self.gram_mb:
            distances = _distances(kernel.points)
        return _Trainer(self, kernel, distances=distances)

    @estimate
    def prepare_cost(self, rows: float, width: Width) -> Cost:
        gram_mb = _gram_mb(rows)
        cache_mb = min(gram_mb, CACHE_SHARE * self.gram_mb)
        if gram_mb > self.gram_mb:
            return Cost(mem_mb=cache_mb)
        matrices_mb = min(MATRICES_WHEN_TUNING * gram_mb, 2 * self.gram_mb)
        a_value = SPARSE_VALUE_SECONDS if width.is_sparse else 1.5e-9 + 3e-11 * width.filled
        return Cost(seconds=7e-4 + a_value * rows**2, mem_mb=matrices_mb + cache_mb)

    @estimate
    def fit_cost(self, rows: float, width: Width, classes: int) -> Cost:
        seconds = 1e-5 + 3e-7 * rows + 1.5e-9 * rows**2
        is_large = MATRICES_WHEN_TUNING * _gram_mb(rows) > self.gram_mb
        if is_large and not width.is_sparse:  # each model then computes its own kernel values
            seconds += rows**2 * (1e-9 + 5e-11 * width.filled)
        elif _gram_mb(rows) > self.gram_mb:
            seconds += rows**2 * SPARSE_VALUE_SECONDS
        return Cost(seconds=score_width(classes) * seconds, mem_mb=1e-5 * rows)


def _gram_mb(rows: float) -> float:
    return rows**2 / FLOATS_PER_MB


def _distances(points: Any) -> np.ndarray:
    if sparse.issparse(points):
        return sparse_distances(points, points, np.float32)
    return squared_distances(points)


@dataclass
class _Trainer(Trainer):
    """A single fit needs few rows of the Gram matrix, so that is computed only for a `view`.

    Whatever fits many times over, as tuning and boosting do, also asks for the view.
    """

    learner: SVM
    kernel: Kernel
    gram: np.ndarray | None = None
    distances: np.ndarray | None = None

    @property
    def view(self) -> np.ndarray | None:
        """The Gram matrix, if it fits."""
        points = self.kernel.points
        if self.gram is None and _gram_mb(self.kernel.n_points) <= self.learner.gram_mb:
            gram = _distances(points) if self.distances is None else self.distances.copy()
            to_kernel(gram.ravel(), self.kernel.gamma)
            self.gram = gram
        return self.gram

    def fit(self, problems: Problems) -> Models:
        return self.fit_path(problems, [self.learner.C])[0]

    def fit_path(self, problems: Problems, values: Sequence[float]) -> list[Models]:
        source = self._source(largest=np.diff(problems.start).max())
        costs, place_of_value = np.unique(np.array(values, float), return_inverse=True)
        if problems.n_classes > 2:
            path = list(self._single_machines(source, problems, costs))
        else:
            solved = solve_paths(source, problems.entries, problems.start, costs)
            path = [
                self._expansions(problems, *solutions) for solutions in zip(*solved, strict=True)
            ]
        return [path[at] for at in place_of_value]

    def _source(self, largest: int) -> KernelSource:
        """Give the source of rows, with a cache for up to `largest`. Each thread has its own."""
        allowed = int(CACHE_SHARE * self.learner.gram_mb * FLOATS_PER_MB)
        room = max(min(largest**2, allowed), largest)
        points = self.kernel.points
        gram = self.gram
        no_columns = np.empty((self.kernel.n_points, 0))
        sparse_points = sparse.csr_array(no_columns)
        if sparse.issparse(points):
            points, sparse_points = no_columns, points
            gram = self.view  # which is quicker than an index for each problem
        if gram is None:
            gram = np.empty((0, 0), np.float32)
        buffer = np.empty(room, np.float32)
        return KernelSource(gram, points, SparseRows.of(sparse_points), self.kernel.gamma, buffer)

    def _expansions(
        self, problems: Problems, weights: np.ndarray, bias: np.ndarray, unconverged: int
    ) -> Models:
        is_support = weights != 0
        start = offsets(is_support)[problems.start]
        matrix = sparse.csr_array(
            (weights[is_support], problems.entries["row"][is_support], start),
            shape=(len(bias), self.kernel.n_points),
        )
        return KernelExpansions(self.kernel, matrix, bias[:, None], "hinge", int(unconverged))

    def _single_machines(
        self, source: KernelSource, problems: Problems, costs: np.ndarray
    ) -> Iterator[Models]:
        entries_of = list(problems.each())
        paths = [
            crammer_singer(source, entries, problems.n_classes, costs, seed)
            for entries, seed in zip(entries_of, problems.seeds, strict=True)
        ]
        for solutions in zip(*paths, strict=True):
            outputs = [
                Expansion(
                    entries["row"][class_weights != 0], class_weights[class_weights != 0], converged
                )
                for entries, (weights, converged) in zip(entries_of, solutions, strict=True)
                for class_weights in weights
            ]
            # From the 1 that is added to the kernel.
            bias = np.array([weights.sum(axis=1) for weights, _ in solutions])
            yield KernelExpansions.of(self.kernel, outputs, bias, "hinge")
