"""Crammer and Singer's multi-class SVM, by coordinate ascent on its dual.

The kernel gets 1 added, which stands in for a bias.
"""

import numpy as np

from rrlearn.learners.kernels.row_cache import RowCache, kernel_row
from rrlearn.support.jit import compiled, inlined, random_below

DUALITY_GAP = 1e-3  # between the primal and the dual objective, relative to the primal
MAX_SWEEPS = 200
OWN_KERNEL = 2  # between a row and itself, with the 1 that is added
MIN_STEP = 1e-12  # a smaller change of a weight is not worth a pass over the rows


@compiled
def crammer_singer(
    cache: RowCache, labels: np.ndarray, costs: np.ndarray, n_classes: int, random: np.ndarray
) -> np.ndarray:
    """Solve the dual problem one row at a time, in random order.

    Parameters
    ----------
    cache
        The kernel between the problem's rows.
    labels, costs
        For each row, its class and its C.
    n_classes
        The number of classes.
    random
        The state of `random_below`.

    Returns
    -------
    The weight of each row in each class's function, with shape (classes, rows).
    """
    n_rows = len(labels)
    weights = np.zeros((n_classes, n_rows))
    outputs = np.zeros((n_classes, n_rows))  # each class's function on each row, kept current
    order = np.arange(n_rows)
    wanted = np.empty(n_classes)  # a row's best weights without constraints, less their bounds
    for _ in range(MAX_SWEEPS):
        for position in range(n_rows):
            other = position + random_below(random, n_rows - position)
            order[position], order[other] = order[other], order[position]
            row = order[position]
            for label in range(n_classes):
                margin = 0.0 if label == labels[row] else 1.0
                bound = costs[row] if label == labels[row] else 0.0
                descent = (outputs[label, row] + margin) / OWN_KERNEL
                wanted[label] = weights[label, row] - descent - bound
            shift = _water_level(wanted, costs[row])  # makes the row's weights sum to 0
            for label in range(n_classes):
                bound = costs[row] if label == labels[row] else 0.0
                weight = min(wanted[label] - shift, 0.0) + bound
                step = weight - weights[label, row]
                if abs(step) > MIN_STEP:
                    weights[label, row] = weight
                    kernels = kernel_row(cache, row)
                    for index in range(n_rows):
                        outputs[label, index] += step * (kernels[index] + 1)
        if _converged(weights, outputs, labels, costs):
            break
    return weights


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
