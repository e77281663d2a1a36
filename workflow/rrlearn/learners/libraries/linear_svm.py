"""The linear support vector machine, as scikit-learn's `LinearSVC` defines it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Table
from rrlearn.encoding.encoder import Encoder
from rrlearn.learners.base import Cost, Models, Problems, Trainer, Width, by_model, score_width
from rrlearn.learners.libraries.base import LibraryLearner
from rrlearn.learners.libraries.squared_hinge import solve_paths
from rrlearn.support.errors import require
from rrlearn.support.stored_types import converts, stored
from rrlearn.support.unkeyed import Label, estimate


class LinearSVM(LibraryLearner):
    """Takes the parameters of `LinearSVC`.

    With no parameter but `C`, binary problems go to our own solver. It minimizes the same
    objective, but reaches the optimum for any C, and has no overhead on a small pair.
    """

    label = Label("linear SVM")
    scale = True
    path_parameter = "C"
    smoother_when_lower = ("C",)

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self.C = params.get("C", 1.0)
        require("C", self.C, above=0)

    def prepare(self, data: Dataset, previous: Any = None) -> Trainer:
        library = previous.library if previous else super().prepare(data)
        return _Trainer(self, library)

    def estimator_class(self) -> type:
        from sklearn.svm import LinearSVC

        return LinearSVC

    def for_classes(self, estimator: Any, n_classes: int) -> Any:
        if n_classes > 2:
            # By default the library would binarize by itself, as one against all.
            estimator.set_params(multi_class="crammer_singer")
        return estimator

    @estimate
    def fit_cost(self, rows: float, width: Width, classes: int) -> Cost:
        return Cost(
            seconds=score_width(classes) * (1e-4 + 5e-8 * rows * width.columns), mem_mb=0.01
        )


class _Trainer(Trainer):
    def __init__(self, learner: LinearSVM, library: Any) -> None:
        self.learner = learner
        self.library = library  # the trainer that fits `LinearSVC` itself
        self.view = library.view

    def fit(self, problems: Problems) -> Models:
        return self.fit_path(problems, [self.learner.C])[0]

    def fit_path(self, problems: Problems, values: Sequence[float]) -> list[Models]:
        params = self.learner.params
        is_plain = problems.n_classes == 2 and params.keys() <= {"C"}
        if not is_plain or sparse.issparse(self.view):
            learners = [LinearSVM(**params | {"C": cost}) for cost in values]
            return [replace(self.library, learner=each).fit(problems) for each in learners]
        costs, place_of_value = np.unique(np.array(values, float), return_inverse=True)
        weights, unconverged = solve_paths(self.view, problems.entries, problems.start, costs)
        encoder = self.library.encoder
        return [
            Hyperplanes(encoder, weights[at, :, :-1], weights[at, :, -1], int(unconverged[at]))
            for at in place_of_value
        ]


@stored("hyperplanes")
@dataclass(frozen=True)
class Hyperplanes(Models):
    """Binary linear models."""

    encoder: Encoder
    coefficients: np.ndarray  # (models, encoded columns)
    intercepts: np.ndarray
    n_unconverged: int = 0

    output = "hinge"

    def __len__(self) -> int:
        return len(self.intercepts)

    def view(self, table: Table) -> np.ndarray:
        return self.encoder.transform(table)

    def score(self, view: np.ndarray, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        margins = self.intercepts[models]
        for model, queries in by_model(models):
            margins[queries] += view[rows[queries]] @ self.coefficients[model]
        return margins[:, None]

    def score_all(self, view: np.ndarray, rows: np.ndarray) -> np.ndarray:
        margins = self.coefficients @ view[rows].T + self.intercepts[:, None]
        return margins[:, :, None]

    def join(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        coefficients = np.vstack([part.coefficients for part in parts])
        intercepts = np.concatenate([part.intercepts for part in parts])
        n_unconverged = sum(part.n_unconverged for part in parts)
        return type(self)(self.encoder, coefficients, intercepts, n_unconverged)

    def unconverged(self) -> int:
        return self.n_unconverged


@stored("linear_model")
@dataclass(frozen=True)
class LinearModel:
    """A fitted `LinearSVC`, as it is saved."""

    coefficients: np.ndarray  # (classes, columns); two classes share one row, for the second
    intercepts: np.ndarray | float  # 0 if none were fitted

    def decision_function(self, inputs: np.ndarray) -> np.ndarray:
        """The margins, of shape (rows, classes), or (rows,) for two classes."""
        margins = inputs @ self.coefficients.T + self.intercepts
        return margins.ravel() if len(self.coefficients) == 1 else margins


@converts("sklearn", "LinearSVC")
def _convert(estimator: Any) -> LinearModel:
    return LinearModel(estimator.coef_, estimator.intercept_)
