"""The linear support vector machine, as scikit-learn's `LinearSVC` defines it.

On the rows inside the margin this is a ridge regression. Newton's method solves that, and stops
when the solution leaves the same rows inside (Mangasarian 2002; Keerthi and DeCoste 2005).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Table
from rrlearn.methods.encoding import Encoder
from rrlearn.methods.learners.base import (
    POSITIVE,
    Cost,
    Models,
    Problems,
    Trainer,
    Width,
    score_width,
)
from rrlearn.methods.learners.libraries.base import LibraryLearner
from rrlearn.methods.learners.libraries.sparse_svm import fit_together
from rrlearn.support.errors import require
from rrlearn.support.jit import compiled, compiled_sums
from rrlearn.support.stored_types import converts, stored
from rrlearn.support.unkeyed import Label, estimate

TOLERANCE = 1e-4  # of the gradient's norm, relative to that at 0, as in liblinear
MAX_STEPS = 1000
MAX_HALVINGS = 40  # of a step. If that is not enough, only rounding errors are left.


class LinearSVM(LibraryLearner):
    """Takes the parameters of `LinearSVC`.

    With no parameter but `C`, binary problems go to our own solvers, which minimize the same
    objective. The dense one reaches the optimum for any C, and has no overhead on a small pair.
    """

    label = Label("linear SVM")
    scale = True
    fits_sides = True
    path_parameter = "C"
    smoother_when_lower = ("C",)

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self.C = params.get("C", 1.0)
        require("C", self.C, above=0)

    def prepare(self, data: Dataset, previous: Any = None) -> Trainer:
        library = previous.library if previous else super().prepare(data)
        return _Trainer(self, library)

    def takes_missing(self) -> bool:
        return False  # as the library would say, after a second of imports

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
        n_models = score_width(classes)
        if not width.is_sparse:
            a_value = 1e-8 + 1e-10 * min(rows, width.features)
            seconds = 1e-5 + a_value * rows * width.features
            return Cost(n_models * seconds, mem_mb=8e-6 * n_models * width.features)
        # Scaled numbers make the rows longer, and the descent takes that many more passes.
        values = rows * width.filled * min(1 + width.plain / 2, 100)
        seconds = 2e-4 + 1e-8 * width.features + values * (2e-8 + 3e-9 * n_models)
        n_weights = min(rows * width.filled / 2, width.features / 4)
        return Cost(seconds, mem_mb=8e-6 * n_models * n_weights)


class _Trainer(Trainer):
    def __init__(self, learner: LinearSVM, library: Any) -> None:
        self.learner = learner
        self.library = library  # the trainer that fits `LinearSVC` itself
        self.view = library.view

    def fit(self, problems: Problems) -> Models:
        return self.fit_path(problems, [self.learner.C])[0]

    def fit_sides(self, problem: Problems, sides: np.ndarray) -> Models | None:
        if not (self.learner.params.keys() <= {"C"} and sparse.issparse(self.view)):
            return None
        return self._fit_sparse(problem.entries, problem.seeds[0], sides, self.learner.C)

    def fit_path(self, problems: Problems, values: Sequence[float]) -> list[Models]:
        params = self.learner.params
        if problems.n_classes > 2 or params.keys() - {"C"}:
            learners = [LinearSVM(**params | {"C": cost}) for cost in values]
            return [replace(self.library, learner=learner).fit(problems) for learner in learners]
        if sparse.issparse(self.view):
            return [self._fit_each_sparse(problems, cost) for cost in values]
        costs, place_of_value = np.unique(np.array(values, float), return_inverse=True)
        weights, unconverged = solve_paths(self.view, problems.entries, problems.start, costs)
        encoder = self.library.encoder
        return [
            Hyperplanes(encoder, weights[at, :, :-1], weights[at, :, -1], int(unconverged[at]))
            for at in place_of_value
        ]

    def _fit_each_sparse(self, problems: Problems, cost: float) -> Models:
        sides = np.array([[False, True]])
        seeded = zip(problems.each(), problems.seeds, strict=True)
        first, *others = (self._fit_sparse(*problem, sides, cost) for problem in seeded)
        return first.join(others)

    def _fit_sparse(self, entries: np.ndarray, seed: int, sides: np.ndarray, cost: float) -> Models:
        return fit_together(self.library.encoder, self.view, entries, sides, float(cost), seed)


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
        return (_products(view, self.coefficients, models, rows) + self.intercepts[models])[:, None]

    def part(self, begin: int, end: int) -> Self:
        return replace(
            self, coefficients=self.coefficients[begin:end], intercepts=self.intercepts[begin:end]
        )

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


@compiled_sums
def _products(
    view: np.ndarray, coefficients: np.ndarray, models: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    products = np.zeros(len(rows))
    for query in range(len(rows)):
        total = 0.0
        for column in range(view.shape[1]):
            total += view[rows[query], column] * coefficients[models[query], column]
        products[query] = total
    return products


@stored("linear_model")
@dataclass(frozen=True)
class LinearModel:
    """A fitted `LinearSVC`, as it is saved."""

    coefficients: np.ndarray  # (classes, columns); two classes share one row, for the second
    intercepts: np.ndarray | float  # 0 if none were fitted

    def decision_function(self, inputs: np.ndarray) -> np.ndarray:
        """Return the margins, of shape (rows, classes), or (rows,) for two classes."""
        margins = inputs @ self.coefficients.T + self.intercepts
        return margins.ravel() if len(self.coefficients) == 1 else margins


@converts("sklearn", "LinearSVC")
def _convert(estimator: Any) -> LinearModel:
    return LinearModel(estimator.coef_, estimator.intercept_)


@compiled
def solve_paths(
    points: np.ndarray, entries: np.ndarray, start: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Solve each of a batch of binary problems for each of some rising values of C.

    It gives the weights, of shape (costs, problems, columns + 1), each ending in its intercept,
    and for each C the number of problems on which it gave up.
    """
    n_columns = points.shape[1]
    solutions = np.zeros((len(costs), len(start) - 1, n_columns + 1))
    unconverged = np.zeros(len(costs), np.int64)
    for problem in range(len(start) - 1):
        problem_entries = entries[start[problem] : start[problem + 1]]
        signed = np.empty((len(problem_entries), n_columns + 1))  # yᵢ xᵢ
        row_weights = np.empty(len(problem_entries))
        label_sum = 0.0
        for place in range(len(problem_entries)):
            sign = 1.0 if problem_entries[place].label == POSITIVE else -1.0
            for column in range(n_columns):
                signed[place, column] = sign * points[problem_entries[place].row, column]
            signed[place, n_columns] = sign
            row_weights[place] = problem_entries[place].weight
            label_sum += sign

        # With fewer rows than columns, all steps take their products from one Gram matrix.
        gram = signed @ signed.T if len(problem_entries) <= n_columns else np.empty((0, 0))
        weights = np.zeros(n_columns + 1)
        for index in range(len(costs)):
            if abs(label_sum) == len(problem_entries):  # one class only
                weights[n_columns] = np.sign(label_sum)
            else:
                row_costs = costs[index] * row_weights
                weights = _minimize(signed, gram, row_costs, weights)
                unconverged[index] += not _is_optimal(signed, row_costs, weights)
            for column in range(n_columns + 1):
                solutions[index, problem, column] = weights[column]
    return solutions, unconverged


@compiled
def _is_optimal(signed: np.ndarray, costs: np.ndarray, weights: np.ndarray) -> bool:
    """Tell whether the objective's gradient has all but vanished."""
    pulls = signed @ weights
    for row in range(len(pulls)):
        pulls[row] = 2 * costs[row] * max(1 - pulls[row], 0.0)
    gradient = weights - pulls @ signed
    at_zero = 2 * costs @ signed
    # The 1 is for a problem whose classes cancel out, so that 0 is the optimum.
    return gradient @ gradient <= TOLERANCE**2 * max(at_zero @ at_zero, 1.0)


@compiled
def _minimize(
    signed: np.ndarray, gram: np.ndarray, costs: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    margins = signed @ weights
    for _ in range(MAX_STEPS):
        if len(gram):
            new_weights = _dual_coefficients(gram, costs, margins) @ signed
        else:
            new_weights = _ridge_regression(signed, costs, margins)
        new_margins = signed @ new_weights
        crossed = False
        for row in range(len(margins)):
            crossed |= (margins[row] < 1) != (new_margins[row] < 1)
        if not crossed:
            return new_weights

        objective = _objective(weights, margins, costs)
        halvings = 0
        while _objective(new_weights, new_margins, costs) >= objective:
            if halvings == MAX_HALVINGS:
                return weights
            _halve_step(weights, new_weights)
            _halve_step(margins, new_margins)
            halvings += 1
        weights = new_weights
        margins = new_margins
    return weights


@compiled
def _ridge_regression(signed: np.ndarray, costs: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Find the minimum if the rows that are now inside the margin stayed there."""
    design = np.empty(signed.shape)
    targets = np.empty(len(signed))
    count = 0
    for row in range(len(signed)):
        if margins[row] < 1:
            targets[count] = np.sqrt(2 * costs[row])
            for column in range(signed.shape[1]):
                design[count, column] = targets[count] * signed[row, column]
            count += 1
    design = design[:count]
    targets = targets[:count]
    if count == 0:
        return np.zeros(signed.shape[1])
    if count < signed.shape[1]:  # the dual system is the smaller one
        return _solve_shifted(design @ design.T, targets) @ design
    return _solve_shifted(design.T @ design, targets @ design)


@compiled
def _dual_coefficients(gram: np.ndarray, costs: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Find the same minimum, as a coefficient for each row."""
    inside = np.flatnonzero(margins < 1)
    coefficients = np.zeros(len(margins))
    if len(inside) == 0:
        return coefficients
    targets = np.sqrt(2 * costs[inside])
    products = np.empty((len(inside), len(inside)))
    for first, row in enumerate(inside):
        for second, other in enumerate(inside):
            products[first, second] = targets[first] * targets[second] * gram[row, other]
    solution = _solve_shifted(products, targets)
    for index, row in enumerate(inside):
        coefficients[row] = targets[index] * solution[index]
    return coefficients


@compiled
def _solve_shifted(products: np.ndarray, right_side: np.ndarray) -> np.ndarray:
    for index in range(len(products)):
        products[index, index] += 1
    return np.linalg.solve(products, right_side)


@compiled
def _objective(weights: np.ndarray, margins: np.ndarray, costs: np.ndarray) -> float:
    total = weights @ weights / 2
    for row in range(len(margins)):
        total += costs[row] * max(1 - margins[row], 0.0) ** 2
    return total


@compiled
def _halve_step(origin: np.ndarray, end: np.ndarray) -> None:
    for index in range(len(origin)):
        end[index] = (origin[index] + end[index]) / 2
