"""Crammer and Singer's multi-class SVM, by coordinate ascent on its dual.

The kernel gets 1 added, which stands in for a bias.
"""

import numpy as np

from rrlearn.support.jit import compiled, random_below

GAP = 1e-3  # between the primal and the dual objective, relative to the primal
MAX_SWEEPS = 200


@compiled
def crammer_singer(
    gram: np.ndarray, labels: np.ndarray, costs: np.ndarray, n_classes: int, random: np.ndarray
) -> np.ndarray:
    """The weight of each row in each class's function, with shape (classes, rows)."""
    n_rows = len(labels)
    weights, outputs = np.zeros((n_classes, n_rows)), np.zeros((n_classes, n_rows))
    order, wanted = np.arange(n_rows), np.empty(n_classes)
    for _ in range(MAX_SWEEPS):
        for place in range(n_rows):
            other = place + random_below(random, n_rows - place)
            order[place], order[other] = order[other], order[place]
            row = order[place]
            own, kernels = labels[row], gram[row]
            for label in range(n_classes):
                slope = (outputs[label, row] + (label != own)) / (kernels[row] + 1)
                wanted[label] = weights[label, row] - slope - costs[row] * (label == own)
            shift = _level(wanted, costs[row])
            for label in range(n_classes):
                weight = min(wanted[label] - shift, 0.0) + costs[row] * (label == own)
                step = weight - weights[label, row]
                if abs(step) > 1e-12:
                    weights[label, row] = weight
                    for index in range(n_rows):
                        outputs[label, index] += step * (kernels[index] + 1)
        norm = loss = gain = 0.0
        for row in range(n_rows):
            own, worst = labels[row], 0.0
            for label in range(n_classes):
                norm += weights[label, row] * outputs[label, row]
                worst = max(worst, (label != own) + outputs[label, row] - outputs[own, row])
            loss += costs[row] * worst
            gain += weights[own, row]
        if norm + loss - gain <= GAP * (norm / 2 + loss):
            break
    return weights


@compiled
def _level(values: np.ndarray, total: float) -> float:
    """The level at which the values below it fall short of it by `total` in all."""
    level = np.inf
    while True:
        filled, count = total, 0
        for value in values:
            if value <= level:
                filled += value
                count += 1
        if filled / count >= level:
            return level
        level = filled / count
