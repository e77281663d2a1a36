"""Minimize ½‖w‖² + C Σ weightᵢ max(0, 1 − yᵢ w·xᵢ)², in which each xᵢ ends with a constant 1.

On the rows inside the margin this is a ridge regression. Newton's method solves that, and stops
when the solution leaves the same rows inside (Mangasarian 2002; Keerthi and DeCoste 2005).
"""

import numpy as np

from rrlearn.learners.base import POSITIVE
from rrlearn.support.jit import compiled

TOLERANCE = 1e-4  # of the gradient's norm, relative to that at 0, as in liblinear
MAX_STEPS = 1000
MAX_HALVINGS = 40  # of a step. If that is not enough, only rounding errors are left.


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
        own = entries[start[problem] : start[problem + 1]]
        signed = np.empty((len(own), n_columns + 1))  # yᵢ xᵢ
        row_weights = np.empty(len(own))
        label_sum = 0.0
        for place in range(len(own)):
            sign = 1.0 if own[place].label == POSITIVE else -1.0
            for column in range(n_columns):
                signed[place, column] = sign * points[own[place].row, column]
            signed[place, n_columns] = sign
            row_weights[place] = own[place].weight
            label_sum += sign

        # With fewer rows than columns, all steps take their products from one Gram matrix.
        gram = signed @ signed.T if len(own) <= n_columns else np.empty((0, 0))
        weights = np.zeros(n_columns + 1)
        for index in range(len(costs)):
            if abs(label_sum) == len(own):  # one class only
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
    """The minimum if the rows that are now inside the margin stayed there."""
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
    """The same minimum, as a coefficient for each row."""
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
    for place, row in enumerate(inside):
        coefficients[row] = targets[place] * solution[place]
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
