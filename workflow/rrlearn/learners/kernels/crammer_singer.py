"""Crammer and Singer's multi-class SVM, by coordinate ascent on its dual.

The kernel gets 1 added, which stands in for a bias.
"""

import numpy as np

from rrlearn.learners.kernels.row_cache import RowCache, kernel_row
from rrlearn.support.jit import compiled, inlined, random_below

DUALITY_GAP = 1e-3  # between the primal and the dual objective, relative to the primal
MAX_SWEEPS = 2000
MAX_CHANGES_A_ROW = 600  # each change of a weight costs a pass over the rows
GREED = 0.3  # a sweep skips the rows under this share of the last sweep's worst violation
OWN_KERNEL = 2  # between a row and itself, with the 1 that is added
MIN_STEP = 1e-12  # a smaller change of a weight is not worth a pass over the rows


@compiled
def crammer_singer(
    cache: RowCache, labels: np.ndarray, costs: np.ndarray, n_classes: int, random: np.ndarray
) -> np.ndarray:
    """Solve the dual problem one row at a time, in random order.

    A large C makes this slow, so it also stops after a fixed amount of work. `costs` has each row's
    C. It gives each row's weight in each class's function, with shape (classes, rows).
    """
    n_rows = len(labels)
    weights = np.zeros((n_classes, n_rows))
    outputs = np.zeros((n_classes, n_rows))  # each class's function on each row, kept current
    order = np.arange(n_rows)
    wanted = np.empty(n_classes)  # a row's best weights without constraints, less their bounds
    threshold = 0.0
    changes = 0
    for _ in range(MAX_SWEEPS):
        worst = 0.0
        for position in range(n_rows):
            other = position + random_below(random, n_rows - position)
            order[position], order[other] = order[other], order[position]
            row = order[position]
            steepest = -np.inf
            flattest = np.inf  # among the weights that can rise
            for label in range(n_classes):
                bound = costs[row] if label == labels[row] else 0.0
                gradient = outputs[label, row] + (label != labels[row])
                steepest = max(steepest, gradient)
                flattest = min(flattest, gradient if weights[label, row] < bound else np.inf)
                wanted[label] = weights[label, row] - gradient / OWN_KERNEL - bound
            violation = steepest - flattest
            worst = max(worst, violation)
            if violation <= threshold:
                continue

            shift = _water_level(wanted, costs[row])  # makes the row's weights sum to 0
            for label in range(n_classes):
                bound = costs[row] if label == labels[row] else 0.0
                weight = min(wanted[label] - shift, 0.0) + bound
                step = weight - weights[label, row]
                if abs(step) > MIN_STEP:
                    weights[label, row] = weight
                    _add_kernel(outputs[label], step, kernel_row(cache, row))
                    changes += 1
        if changes > MAX_CHANGES_A_ROW * n_rows or _converged(weights, outputs, labels, costs):
            break
        threshold = GREED * worst
    return weights


@compiled
def _add_kernel(outputs: np.ndarray, weight: float, kernel: np.ndarray) -> None:
    for row in range(len(outputs)):
        outputs[row] += weight * kernel[row] + weight


@inlined
def _converged(
    weights: np.ndarray, outputs: np.ndarray, labels: np.ndarray, costs: np.ndarray
) -> bool:
    norm = loss = own_weights = 0.0
    for row in range(len(labels)):
        own = labels[row]
        hinge = 0.0
        for label in range(len(weights)):
            norm += weights[label, row] * outputs[label, row]
            margin = 0.0 if label == own else 1.0
            hinge = max(hinge, margin + outputs[label, row] - outputs[own, row])
        loss += costs[row] * hinge
        own_weights += weights[own, row]
    primal = norm / 2 + loss
    gap = norm + loss - own_weights
    return gap <= DUALITY_GAP * primal


@compiled
def _water_level(values: np.ndarray, total: float) -> float:
    """The level at which the values below it fall short of it by `total` in all."""
    level = np.inf
    while True:
        filled = total
        count = 0
        for value in values:
            if value <= level:
                filled += value
                count += 1
        if filled / count >= level:
            return level
        level = filled / count
