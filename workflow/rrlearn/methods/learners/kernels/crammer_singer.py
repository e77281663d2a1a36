"""Crammer and Singer's multi-class SVM, by coordinate ascent on its dual.

The kernel gets 1 added, which stands in for a bias. Plain ascent needs sweeps in proportion to C,
and momentum cuts that to about the square root. Most rows soon settle at their bounds, so each
round sweeps only a working set of the others, and then updates the gradients of all.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrlearn.methods.learners.kernels.row_cache import (
    KernelSource,
    RowCache,
    kernel_row,
    open_cache,
)
from rrlearn.support.jit import compiled, inlined, random_below

DUALITY_GAP = 1e-3  # between the primal and the dual objective, relative to the primal
MAX_SWEEPS = 100_000  # which only an extreme C comes near
PROGRESS = 0.2  # a round cuts its working set's gap to this share
MIN_BOUND_ROWS = 100  # that a working set holds beside the free ones
SWEEPS_A_CHECK = 4
CURVATURE = 2.5  # along a weight it is 2, and shorter steps keep the momentum stable
MIN_STEP = 1e-12  # a smaller change of a weight is not worth a pass over the rows


class Dual(NamedTuple):
    """A problem and its current solution."""

    labels: np.ndarray
    costs: np.ndarray  # each row's C, which bounds its own class's weight; the others' bound is 0
    weights: np.ndarray  # (classes, rows); those of a row sum to 0
    gradients: np.ndarray  # each class's function on each row, plus 1 unless it is the row's own


def crammer_singer(
    source: KernelSource, entries: np.ndarray, n_classes: int, costs: np.ndarray, seed: int
) -> Iterator[tuple[np.ndarray, bool]]:
    """Solve for each of some rising values of C, and tell whether each has converged."""
    rows = np.ascontiguousarray(entries["row"])
    labels = entries["label"].astype(np.int64)
    margins = (labels != np.arange(n_classes)[:, None]).astype(float)
    weights, gradients = np.zeros_like(margins), margins.copy()
    random = np.array([seed], np.uint64)
    for cost in costs:
        dual = Dual(labels, cost * entries["weight"], weights, gradients)
        sweeps_left = MAX_SWEEPS
        while True:
            gaps, slacks = _standing(dual)
            objective = -(weights * (gradients + margins)).sum() / 2
            converged = gaps.sum() <= DUALITY_GAP * (objective + gaps.sum())
            if converged or not sweeps_left:
                break
            # The free rows, and those of the others that most need to leave their bounds.
            n_free = np.isinf(slacks).sum()
            size = n_free + n_free // 4 + MIN_BOUND_ROWS
            chosen = np.sort(np.argsort(slacks, kind="stable")[:size])
            working = Dual(*(array.take(chosen, axis=-1) for array in dual))
            # Below the tolerance, since the other rows add to the gap.
            target = max(PROGRESS * gaps[chosen].sum(), 0.7 * DUALITY_GAP * objective)
            cache = open_cache(source, rows[chosen])
            sweeps_left -= _ascend(cache, working, target, sweeps_left, random)
            _adopt(open_cache(source, rows), dual, chosen, working.weights)
        yield weights.copy(), converged


@compiled
def _ascend(cache: RowCache, dual: Dual, target: float, max_sweeps: int, random: np.ndarray) -> int:
    """Solve for one row at a time, in random order, until the gap is at the target.

    A sweep's moves are kept apart, and the next starts with a share of them: Nesterov's momentum.
    The result is the number of sweeps.
    """
    labels, costs, weights, gradients = dual
    moves = np.zeros(weights.shape)
    gradient_moves = np.zeros(weights.shape, np.float32)
    order = np.arange(len(labels))
    wanted = np.empty(len(weights))  # a row's best weights without constraints, less their bounds
    streak = 0
    for sweep in range(1, max_sweeps + 1):
        agreement = 0.0  # of the steps with the whole move
        for position in range(len(order)):
            other = position + random_below(random, len(order) - position)
            order[position], order[other] = order[other], order[position]
            row = order[position]
            for label in range(len(wanted)):
                gradient = gradients[label, row] + gradient_moves[label, row]
                wanted[label] = weights[label, row] + moves[label, row] - gradient / CURVATURE
            wanted[labels[row]] -= costs[row]
            shift = _water_level(wanted, costs[row])  # makes the row's weights sum to 0
            kernel = kernel_row(cache, row)
            for label in range(len(wanted)):
                weight = min(wanted[label] - shift, 0.0) + costs[row] * (label == labels[row])
                move = weight - weights[label, row]
                step = move - moves[label, row]
                weights[label, row], moves[label, row] = weight, move
                agreement += step * move
                if abs(step) > MIN_STEP:
                    _add_kernel(gradient_moves, label, np.float32(step), kernel)

        # Once the steps oppose the momentum, it starts anew (O'Donoghue and Candès 2015).
        streak = streak + 1 if agreement > 0 else 0
        momentum = streak / (streak + 3)
        for label in range(len(wanted)):
            for row in range(len(order)):
                gradients[label, row] += gradient_moves[label, row]
                gradient_moves[label, row] *= momentum
                moves[label, row] *= momentum
        if sweep % SWEEPS_A_CHECK == 0 and _standing(dual)[0].sum() <= target:
            return sweep
    return max_sweeps


@compiled
def _adopt(cache: RowCache, dual: Dual, rows: np.ndarray, weights: np.ndarray) -> None:
    """Give some rows new weights. This is in float64, so a round's rounding errors never add up."""
    for index, row in enumerate(rows):
        for label in range(len(weights)):
            change = weights[label, index] - dual.weights[label, row]
            if change != 0:
                dual.weights[label, row] = weights[label, index]
                _add_kernel(dual.gradients, label, change, kernel_row(cache, row))


@inlined
def _add_kernel(outputs: np.ndarray, label: int, weight: float, kernel: np.ndarray) -> None:
    for row in range(len(kernel)):
        outputs[label, row] += weight * kernel[row] + weight


@compiled
def _standing(dual: Dual) -> tuple[np.ndarray, np.ndarray]:
    """Compute each row's part of the duality gap, and the slack of its weights at their bounds.

    A row is free if two weights are below their bounds. Its slack is then minus infinity.
    """
    gaps = np.zeros(len(dual.labels))
    slacks = np.empty(len(dual.labels))
    for row, own in enumerate(dual.labels):
        below_bound = at_bound = -np.inf  # the largest gradient of such weights
        n_below = 0
        for label in range(len(dual.weights)):
            weight, gradient = dual.weights[label, row], dual.gradients[label, row]
            gaps[row] += weight * gradient
            if weight < dual.costs[row] * (label == own):
                below_bound = max(below_bound, gradient)
                n_below += 1
            else:
                at_bound = max(at_bound, gradient)
        gaps[row] += dual.costs[row] * (max(below_bound, at_bound) - dual.gradients[own, row])
        slacks[row] = -np.inf if n_below > 1 else below_bound - at_bound
    return gaps, slacks


@inlined
def _water_level(values: np.ndarray, total: float) -> float:
    """Return the level at which the values below it fall short of it by `total` in all."""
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
