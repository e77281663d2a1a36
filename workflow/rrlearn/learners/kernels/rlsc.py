"""Regularized least squares classification: solve (K + ridge · I) a = y, without a bias."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Self

import numpy as np
from scipy.linalg import lapack

from rrlearn.learners.base import Cost, Models, Problems, Trainer, score_width
from rrlearn.learners.kernels.gram import Kernel, KernelLearner, KernelTrainer
from rrlearn.support.errors import InputError, require
from rrlearn.support.unkeyed import Label, estimate


@dataclass(frozen=True, kw_only=True)
class RLSC(KernelLearner):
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


class _Trainer(KernelTrainer):
    shares_work = True

    def fit(self, problems: Problems) -> Models:
        outputs = [(rows, own) for rows, _, _, weights in self.solve(problems) for own in weights]
        bias = np.zeros((len(problems.seeds), score_width(problems.n_classes)))
        return self.expansions(outputs, bias, "squared")

    def solve(self, problems: Problems) -> Iterator[tuple[np.ndarray, ...]]:
        """Rows, Cholesky factor, targets and weights for each run of problems on the same rows."""
        classes = np.arange(problems.n_classes)[-score_width(problems.n_classes) :, None]
        for _, run in groupby(
            problems.each(), lambda e: (e["row"].tobytes(), e["weight"].tobytes())
        ):
            first, *others = run
            targets = np.vstack([2.0 * (own["label"] == classes) - 1 for own in (first, *others)])
            gram = self.gram(first["row"])
            system = gram.copy() if gram is self.view else gram
            system.flat[:: len(system) + 1] += self.learner.ridge / first["weight"]
            factor, failed = lapack.dpotrf(system.T, lower=True, overwrite_a=True)
            if failed:
                raise InputError(
                    f"A ridge of {self.learner.ridge} is too small to solve. Raise it."
                )
            yield first["row"], factor, targets, lapack.dpotrs(factor, targets.T, lower=True)[0].T


class _LeaveOneOut(_Trainer):
    def fit(self, problems: Problems) -> Models:
        tables = []
        for rows, factor, targets, weights in self.solve(problems):
            margins = weights @ self.view[rows]
            inverse = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
            margins[:, rows] = targets - weights / np.einsum("ij,ij->j", inverse, inverse)
            tables.append(margins)
        return _Margins(np.vstack(tables))


@dataclass(frozen=True)
class _Margins(Models):
    table: np.ndarray  # (models, training rows)

    output = "squared"

    def __len__(self) -> int:
        return len(self.table)

    def score(self, view: Any, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.table[models, rows][:, None]

    def join(self, others: Sequence[Self]) -> Self:
        return type(self)(np.vstack([part.table for part in (self, *others)]))
