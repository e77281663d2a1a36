"""Error-based pruning with subtree raising, and C5.0's global pass."""

from typing import NamedTuple

import numpy as np

from rrlearn.methods.learners.binning import Bins
from rrlearn.methods.learners.trees.route import Visit, partition, weigh
from rrlearn.support.jit import compiled, inlined

SLACK = 0.1  # errors by which the simpler tree may be worse
MIN_RAISED_SHARE = 0.1  # of a node's weight, that a branch needs to take its place
NO_ERRORS = 1e-6  # a smaller weight of errors is put down to rounding
CONTINUITY_CORRECTION = 0.5
SMALL_LEAF_ERROR_RATE = 0.67  # charged on the right rows of a leaf too small for the formula
NO_NODE = -1


class Confidence(NamedTuple):
    """The confidence level of the error estimates."""

    level: float
    z: float  # its `normal_deviate`


def normal_deviate(confidence: float) -> float:
    """Interpolate the deviate in a short table, as C4.5 does. At 25 % it is 0.6925."""
    levels = [0, 0.001, 0.005, 0.01, 0.05, 0.10, 0.20, 0.40, 1.00]
    deviates = [4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0.00]
    return float(np.interp(confidence, levels, deviates))


@compiled
def leaf_estimate(weight: float, errors: float, confidence: float, z: float) -> float:
    """Return the upper confidence limit of a leaf's errors. `z` is the deviate of `confidence`."""
    if weight == 0:
        return 0.0
    if_pure = weight * (1 - confidence ** (1 / weight))
    if errors < NO_ERRORS:
        return if_pure
    counted = max(errors, 1.0)
    corrected = counted + CONTINUITY_CORRECTION
    if corrected >= weight:
        upper = counted + SMALL_LEAF_ERROR_RATE * (weight - counted)
    else:  # Wilson's score interval
        spread = z * np.sqrt(corrected * (1 - corrected / weight) + z * z / 4)
        upper = weight * (corrected + z * z / 2 + spread) / (weight + z * z)
    if errors >= 1:
        return upper
    return if_pure + errors * (upper - if_pure)


@compiled
def prune_node(
    bins: Bins,
    drafts: np.ndarray,
    visit: Visit,
    arena: np.ndarray,
    totals: np.ndarray,
    confidence: Confidence,
) -> tuple[np.ndarray, bool]:
    """Keep a subtree, make it a leaf, or raise its heaviest branch, by their estimated errors.

    The node's children are pruned already, and `totals` is scratch. It gives the arena, which may
    have moved, and whether a branch was raised, which must then be recounted and pruned again.
    """
    node = drafts[visit.node]
    as_leaf = leaf_estimate(node.weight, node.errors, confidence.level, confidence.z)
    as_tree = 0.0
    heaviest = node.first_child
    for child in range(node.first_child, node.first_child + node.children):
        as_tree += drafts[child].estimate
        if drafts[child].weight > drafts[heaviest].weight:
            heaviest = child

    branch = drafts[heaviest]
    as_branch = np.inf
    if branch.children and branch.weight >= MIN_RAISED_SHARE * node.weight:
        # Send all of the node's rows down the branch, for as long as it can still win.
        as_branch = 0.0
        waiting = [Visit(heaviest, visit.begin, visit.end)]
        while waiting and as_branch <= as_tree + SLACK:
            index, begin, end = waiting.pop()
            below = drafts[index]
            if below.children == 0:
                weight, errors = weigh(arena[begin:end], totals)
                as_branch += leaf_estimate(weight, errors, confidence.level, confidence.z)
                continue
            arena, bounds = partition(bins, below, arena, begin, end)
            for child in range(below.children):
                if bounds[child] < bounds[child + 1]:
                    waiting.append(
                        Visit(below.first_child + child, bounds[child], bounds[child + 1])
                    )

    if as_leaf <= min(as_tree, as_branch) + SLACK:
        node.children = 0
        node.estimate = as_leaf
        return arena, False
    if as_branch <= as_tree + SLACK:
        node.column = branch.column
        node.cut = branch.cut
        node.children = branch.children
        node.first_child = branch.first_child
        return arena, True
    node.estimate = as_tree
    return arena, False


@compiled
def prune_globally(drafts: np.ndarray) -> None:
    """Cut the subtrees that save the fewest errors a leaf, up to one standard error in all."""
    errors = np.empty(len(drafts))  # of each node's subtree
    leaves = np.empty(len(drafts))
    order = np.zeros(len(drafts), np.int64)
    allowance = np.nan  # set once the errors of the whole tree are known
    while drafts[0].children:
        n_nodes = _list_breadth_first(drafts, order)
        weakest = NO_NODE
        lowest_saving = np.inf  # in errors a leaf
        for position in range(n_nodes - 1, -1, -1):  # children before their parents
            index = order[position]
            node = drafts[index]
            if node.children == 0:
                errors[index] = node.errors
                leaves[index] = 1.0
                continue
            errors[index] = 0.0
            leaves[index] = 0.0
            for child in range(node.first_child, node.first_child + node.children):
                errors[index] += errors[child]
                if drafts[child].weight > 0:
                    leaves[index] += leaves[child]
            saved_errors = node.errors - errors[index]
            extra_leaves = leaves[index] - 1
            if saved_errors < lowest_saving * extra_leaves:
                weakest = index
                lowest_saving = saved_errors / extra_leaves
        if weakest == NO_NODE:
            return
        if np.isnan(allowance):
            variance = errors[0] * (1 - errors[0] / drafts[0].weight)
            allowance = np.sqrt(max(variance, 0.0))
        allowance -= drafts[weakest].errors - errors[weakest]
        if allowance < 0:
            return
        drafts[weakest].children = 0


@inlined
def _list_breadth_first(drafts: np.ndarray, order: np.ndarray) -> int:
    """Write the nodes that the root reaches to `order`, which starts with it, and count them."""
    n_listed = 1
    position = 0
    while position < n_listed:
        node = drafts[order[position]]
        for child in range(node.children):
            order[n_listed + child] = node.first_child + child
        n_listed += node.children
        position += 1
    return n_listed
