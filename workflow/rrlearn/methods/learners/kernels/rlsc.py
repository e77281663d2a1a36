"""Regularized least squares classification: solve (K + ridge · I) a = y, without a bias."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import linalg

from rrlearn.data.dataset import Dataset
from rrlearn.methods.learners.base import Cost, Models, Problems, Trainer, Width, score_width
from rrlearn.methods.learners.kernels.gram import Kernel, KernelExpansions, KernelLearner
from rrlearn.methods.learners.kernels.lazy_gram import LazyGram
from rrlearn.methods.learners.kernels.ridge_systems import (
    System,
    factors,
    solve,
    solve_paths,
    systems_of,
)
from rrlearn.support.errors import InputError, require
from rrlearn.support.unkeyed import Label, estimate

FLOATS_PER_MB = 2**20 // 8
# From this many ridges on, one eigendecomposition is faster than an inverse for each.
EIGEN_RIDGES = 8
MIN_FLOAT32_RIDGE = 1e-4  # weights grow with its inverse, and magnify the kernel's rounding
MIN_KRYLOV_FLOATS = 1500  # of `gram_mb` for each row, which gives the space 1,000 vectors


@dataclass(frozen=True, kw_only=True)
class RLSC(KernelLearner):
    """Kernel ridge regression on targets of ±1. It needs no whole Gram matrix."""

    ridge: float = 1.0  # Rifkin and Klautau's λℓ

    label = Label("RLSC")
    path_parameter = "ridge"
    smoother_when_lower = ("gamma", "relative_gamma")
    smoother_when_higher = ("ridge",)

    def __post_init__(self) -> None:
        super().__post_init__()
        require("ridge", self.ridge, above=0)

    def check(self, n_rows: int) -> None:
        # Either the Gram matrix or a Krylov space must fit.
        needed_mb = n_rows * min(n_rows, MIN_KRYLOV_FLOATS) / FLOATS_PER_MB
        if needed_mb > self.gram_mb:
            raise InputError(
                f"{n_rows:,} training rows need a gram_mb of {ceil(needed_mb):,}, and it is "
                f"{self.gram_mb:,g}. Raise it, or choose another learner."
            )

    def prepare(self, data: Dataset, previous: Any = None) -> Trainer:
        self.check(len(data.labels))
        kernel = self.kernel_of(data, previous)
        in_largest_class = data.labels == np.bincount(data.labels).argmax()
        if previous and previous.kernel.gamma == kernel.gamma:
            return _Trainer(self, kernel, previous.gram, in_largest_class)
        return _Trainer(self, kernel, LazyGram(kernel, self.gram_mb * 2**20), in_largest_class)

    def leaving_one_out(self, trainer: Any) -> Trainer:
        """Give a trainer whose binary models score each training row as if they had not seen it."""
        if not trainer.gram.has_room_for(trainer.kernel.n_points):
            raise InputError(
                f"Leaving one out needs the Gram matrix of {trainer.kernel.n_points:,} rows, which "
                "exceeds gram_mb. Raise that, or tune with folds or on fewer rows."
            )
        return _LeaveOneOut(self, trainer.kernel, trainer.gram, trainer.in_largest_class)

    @estimate
    def prepare_cost(self, rows: float, width: Width) -> Cost:
        # A subproblem's copy of the matrix, or its factor, lies beside it.
        gram_mb = rows**2 / FLOATS_PER_MB
        seconds = rows**2 * (3e-9 if gram_mb <= self.gram_mb else 2e-8)  # or it is often recomputed
        return Cost(seconds, mem_mb=2.2 * min(gram_mb, self.gram_mb))

    @estimate
    def fit_cost(self, rows: float, width: Width, classes: int) -> Cost:
        """Estimate a cost between that of models that share their rows and of those that don't."""
        return Cost(seconds=score_width(classes) * (1e-4 + 3e-9 * rows**2), mem_mb=1e-5 * rows)


@dataclass
class _Trainer(Trainer):
    learner: RLSC
    kernel: Kernel
    gram: LazyGram
    in_largest_class: np.ndarray  # for each training row

    shares_work = True

    @property
    def view(self) -> np.ndarray | None:
        """The Gram matrix, if it fits, and is exact enough for the weights of this ridge."""
        is_coarse = self.gram.is_float32 and self.learner.ridge < MIN_FLOAT32_RIDGE
        if is_coarse or not self.gram.has_room_for(self.kernel.n_points):
            return None
        return self.gram.whole()

    def fit(self, problems: Problems) -> Models:
        return self.fit_path(problems, [self.learner.ridge])[0]

    def fit_path(self, problems: Problems, values: Sequence[float]) -> list[Models]:
        bias = np.zeros((len(problems.seeds), score_width(problems.n_classes)))
        by_ridge = solve_paths(self.gram, problems, values, self.in_largest_class)
        return [
            KernelExpansions.of(self.kernel, expansions, bias, "squared") for expansions in by_ridge
        ]


class _Inverse(NamedTuple):
    """What the leave-one-out formula needs of G, the inverse of a system."""

    weights: np.ndarray  # G y, of shape (outputs, rows)
    diagonal: np.ndarray


class _LeaveOneOut(_Trainer):
    """Row i's leave-one-out margin is yᵢ − aᵢ / Gᵢᵢ."""

    def fit_path(self, problems: Problems, values: Sequence[float]) -> list[Models]:
        margins = np.empty((len(values), len(problems.seeds), self.kernel.n_points))
        invert = self._by_eigenvalues if len(values) >= EIGEN_RIDGES else self._by_factors
        for system in systems_of(problems):
            to_all_rows = self.gram.between(system.rows, np.arange(self.kernel.n_points))
            for table, inverse in zip(margins, invert(system, values), strict=True):
                margins_of_all = (
                    inverse.weights @ to_all_rows
                )  # right for the rows that it never saw
                margins_of_all[:, system.rows] = system.targets - inverse.weights / inverse.diagonal
                table[system.outputs] = margins_of_all
        return [_Margins(table) for table in margins]

    def _by_factors(self, system: System, ridges: Sequence[float]) -> Iterator[_Inverse]:
        for factor in factors(self.gram, system, ridges):
            weights = solve(factor, system.targets)
            (invert,) = linalg.get_lapack_funcs(["trtri"], [factor])
            inverse_factor, _ = invert(factor, lower=True, overwrite_c=True)
            inverse_factor = np.tril(inverse_factor)
            yield _Inverse(weights, np.einsum("ij,ij->j", inverse_factor, inverse_factor))

    def _by_eigenvalues(self, system: System, ridges: Sequence[float]) -> Iterator[_Inverse]:
        """With S the roots of the row weights and S K S = Q Λ Qᵀ, G is S Q (Λ + ridge)⁻¹ Qᵀ S."""
        roots = np.sqrt(system.row_weights)
        scaled = self.gram.among(system.rows)
        scaled *= roots
        scaled *= roots[:, None]
        eigenvalues, vectors = linalg.eigh(scaled.T, overwrite_a=True, driver="evd")
        vectors *= roots[:, None]
        projections = system.targets @ vectors
        for ridge in ridges:
            inverted = 1 / (eigenvalues.clip(0) + ridge)
            diagonal = np.einsum("ij,ij,j->i", vectors, vectors, inverted)
            yield _Inverse((projections * inverted) @ vectors.T, diagonal)


@dataclass(frozen=True)
class _Margins(Models):
    """Models that know only their margins on the training rows."""

    table: np.ndarray  # (models, training rows)

    output = "squared"

    def __len__(self) -> int:
        return len(self.table)

    def score(self, view: Any, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.table[models, rows][:, None]

    def join(self, others: Sequence[Self]) -> Self:
        return type(self)(np.vstack([part.table for part in (self, *others)]))
