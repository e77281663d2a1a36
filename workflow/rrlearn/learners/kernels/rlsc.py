"""Regularized least squares classification: solve (K + ridge · I) a = y, without a bias."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.linalg import lapack

from rrlearn.learners.base import POSITIVE, Cost, Models, Problems, Trainer, score_width
from rrlearn.learners.kernels.gram import Expansion, Kernel, KernelLearner, KernelTrainer
from rrlearn.support.errors import InputError, require
from rrlearn.support.unkeyed import Label, estimate


@dataclass(frozen=True, kw_only=True)
class RLSC(KernelLearner):
    """Kernel ridge regression on targets of ±1."""

    ridge: float = 1.0  # Rifkin and Klautau's λℓ

    label = Label("RLSC")

    def __post_init__(self) -> None:
        super().__post_init__()
        require("ridge", self.ridge, above=0)

    def trainer(self, kernel: Kernel, gram: np.ndarray) -> KernelTrainer:
        return _Trainer(self, kernel, gram)

    def leaving_one_out(self, trainer: Any) -> Trainer:
        """A trainer whose binary models score each training row as if they had not seen it."""
        return _LeaveOneOut(self, trainer.kernel, trainer.view)

    @estimate
    def fit_cost(self, rows: float, columns: int, classes: int) -> Cost:
        return Cost(seconds=1e-4 + 1e-8 * rows**2, mem_mb=1e-5 * rows)


class _Solution(NamedTuple):
    """The solution of some problems that have the same rows."""

    rows: np.ndarray
    factor: np.ndarray  # the lower Cholesky factor of K + ridge · I
    targets: np.ndarray  # (outputs, rows)
    weights: np.ndarray  # (outputs, rows)


class _Trainer(KernelTrainer):
    shares_work = True

    def fit(self, problems: Problems) -> Models:
        outputs = []
        for solution in self.solve(problems):
            outputs += [Expansion(solution.rows, weights) for weights in solution.weights]
        bias = np.zeros((len(problems.seeds), score_width(problems.n_classes)))
        return self.expansions(outputs, bias, "squared")

    def solve(self, problems: Problems) -> Iterator[_Solution]:
        """Solve each run of problems on the same weighted rows with one factorization."""
        for _, group in groupby(problems.each(), _rows_and_weights):
            run = list(group)
            targets = np.vstack([_targets(entries["label"], problems.n_classes) for entries in run])
            factor = self._factorize(run[0])
            weights, _ = lapack.dpotrs(factor, targets.T, lower=True)
            yield _Solution(run[0]["row"], factor, targets, weights.T)

    def _factorize(self, entries: np.ndarray) -> np.ndarray:
        system = self.gram(entries["row"])
        if system is self.view:
            system = system.copy()
        system[np.diag_indices(len(system))] += self.learner.ridge / entries["weight"]
        # The transpose is in Fortran's order, so LAPACK needs no copy.
        factor, failed = lapack.dpotrf(system.T, lower=True, overwrite_a=True)
        if failed:
            raise InputError(f"A ridge of {self.learner.ridge} is too small to solve. Raise it.")
        return factor


def _rows_and_weights(entries: np.ndarray) -> bytes:
    return entries["row"].tobytes() + entries["weight"].tobytes()


def _targets(labels: np.ndarray, n_classes: int) -> np.ndarray:
    """±1 for each of a model's outputs and each row."""
    classes = np.array([POSITIVE]) if n_classes == 2 else np.arange(n_classes)
    return np.where(labels == classes[:, None], 1.0, -1.0)


class _LeaveOneOut(_Trainer):
    """With G the inverse of the system, row i's leave-one-out margin is yᵢ − aᵢ / Gᵢᵢ."""

    def fit(self, problems: Problems) -> Models:
        tables = []
        for rows, factor, targets, weights in self.solve(problems):
            margins = weights @ self.view[rows]
            inverse_factor, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
            inverse_diagonal = np.einsum("ij,ij->j", inverse_factor, inverse_factor)
            margins[:, rows] = targets - weights / inverse_diagonal
            tables.append(margins)
        return _Margins(np.vstack(tables))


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
