"""Error-based pruning with subtree raising, and C5.0's global pass."""

import numpy as np

from rrlearn.learners.binning import Bins
from rrlearn.learners.trees.route import partition, weigh
from rrlearn.support.jit import compiled

SLACK = 0.1  # errors by which the simpler tree may be worse


def normal_deviate(confidence: float) -> float:
    """C4.5 interpolates the deviate in a short table: 0.6925 at 25 %."""
    levels = [0, 0.001, 0.005, 0.01, 0.05, 0.10, 0.20, 0.40, 1.00]
    deviates = [4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0.00]
    return float(np.interp(confidence, levels, deviates))


@compiled
def leaf_estimate(weight: float, errors: float, confidence: float, z: float) -> float:
    """The upper confidence limit of a leaf's errors."""
    if weight == 0:
        return 0.0
    spotless = weight * (1 - confidence ** (1 / weight))
    if errors < 1e-6:
        return spotless
    counted = max(errors, 1.0)
    f = counted + 0.5
    if f >= weight:
        upper = counted + 0.67 * (weight - counted)
    else:
        spread = z * np.sqrt(f * (1 - f / weight) + z * z / 4)
        upper = weight * (f + z * z / 2 + spread) / (weight + z * z)
    return upper if errors >= 1 else spotless + errors * (upper - spotless)


@compiled
def prune_node(
    bins: Bins,
    drafts: np.ndarray,
    visit: tuple[int, int, int],
    arena: np.ndarray,
    totals: np.ndarray,
    limit: tuple[float, float],
) -> tuple[np.ndarray, bool]:
    """Keep the subtree, make it a leaf, or raise its heaviest branch. Say if it was raised."""
    index, begin, end = visit
    node = drafts[index]
    as_tree, heaviest = 0.0, node.first_child
    for child in range(node.first_child, node.first_child + node.children):
        as_tree += drafts[child].estimate
        heaviest = child if drafts[child].weight > drafts[heaviest].weight else heaviest
    as_leaf, as_branch = leaf_estimate(node.weight, node.errors, *limit), np.inf
    branch = drafts[heaviest]
    if branch.children and branch.weight >= 0.1 * node.weight:
        as_branch, waiting = 0.0, [(heaviest, begin, end)]
        while waiting and as_branch <= as_tree + SLACK:
            at, low, high = waiting.pop()
            if drafts[at].children == 0:
                as_branch += leaf_estimate(*weigh(arena[low:high], totals), *limit)
                continue
            arena, bounds = partition(bins, drafts[at], arena, low, high)
            for step in range(drafts[at].children):
                if bounds[step] < bounds[step + 1]:
                    waiting.append((drafts[at].first_child + step, bounds[step], bounds[step + 1]))
    if as_leaf <= min(as_tree, as_branch) + SLACK:
        node.children, node.estimate = 0, as_leaf
        return arena, False
    if as_branch <= as_tree + SLACK:
        node.column, node.cut = branch.column, branch.cut
        node.children, node.first_child = branch.children, branch.first_child
        return arena, True
    node.estimate = as_tree
    return arena, False


@compiled
def prune_globally(drafts: np.ndarray) -> None:
    """Cut the subtrees that save the fewest errors a leaf, up to one standard error in all."""
    errors, leaves = np.empty(len(drafts)), np.empty(len(drafts))
    order, budget = np.zeros(len(drafts), np.int64), np.nan
    while drafts[0].children:
        done, count = 0, 1
        while done < count:
            node = drafts[order[done]]
            for step in range(node.children):
                order[count + step] = node.first_child + step
            done, count = done + 1, count + node.children
        weakest, lowest = -1, np.inf
        for place in range(count - 1, -1, -1):
            index = order[place]
            node = drafts[index]
            errors[index], leaves[index] = (0.0, 0.0) if node.children else (node.errors, 1.0)
            for child in range(node.first_child, node.first_child + node.children):
                errors[index] += errors[child]
                leaves[index] += leaves[child] * (drafts[child].weight > 0)
            if node.children and node.errors - errors[index] < lowest * (leaves[index] - 1):
                weakest, lowest = index, (node.errors - errors[index]) / (leaves[index] - 1)
        if np.isnan(budget):
            budget = np.sqrt(max(errors[0] * (1 - errors[0] / drafts[0].weight), 0.0))
        budget -= drafts[weakest].errors - errors[weakest]
        if weakest < 0 or budget < 0:
            return
        drafts[weakest].children = 0
