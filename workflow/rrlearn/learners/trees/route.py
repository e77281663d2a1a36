"""Send rows down a tree under construction.

The rows of all open nodes lie in one growing array, the arena. A node's children get theirs just
above its own, so the children must be visited last to first.
"""

import numpy as np

from rrlearn.learners.binning import Bins
from rrlearn.support.jit import compiled, with_room

DRAFT = np.dtype(
    [
        ("column", np.int64),
        ("cut", np.int64),  # the last bin on the left of a numeric test
        ("children", np.int64),  # 0 in a leaf; a categorical test has one for each bin
        ("first_child", np.int64),
        ("weight", np.float64),
        ("errors", np.float64),  # as a leaf
        ("grown_errors", np.float64),  # of the subtree before pruning
        ("estimate", np.float64),  # of the subtree's errors on new rows
    ]
)


@compiled
def weigh(entries: np.ndarray, totals: np.ndarray) -> tuple[float, float]:
    """Fill in each class's weight, and return the whole weight and a leaf's errors."""
    for label in range(len(totals)):
        totals[label] = 0.0
    for entry in entries:
        totals[entry.label] += entry.weight
    weight = largest = 0.0
    for total in totals:
        weight += total
        largest = max(largest, total)
    return weight, weight - largest


@compiled
def partition(
    bins: Bins, node: np.record, arena: np.ndarray, begin: int, end: int
) -> tuple[np.ndarray, np.ndarray]:
    """The arena, and the bounds of each child's rows. A missing value goes to all, in parts."""
    codes, missing = bins.by_column[node.column], np.int64(bins.start[node.column])
    categorical, cut, children = bins.categorical[node.column], node.cut, node.children
    bounds, weights = np.zeros(children + 2, np.int64), np.zeros(children)
    n_missing, known_weight = 0, 0.0
    for entry in arena[begin:end]:
        code = np.int64(codes[entry.row])
        if code == missing:
            n_missing += 1
        else:
            child = np.uint64(code - missing - 1 if categorical else code > cut)
            bounds[child + np.uint64(2)] += 1
            weights[child] += entry.weight
    # Shifted by one place, the bounds serve as write positions and end up where they belong.
    bounds[0] = bounds[1] = end
    for branch in range(children):
        known_weight += weights[branch]
        bounds[branch + 2] += bounds[branch + 1] + n_missing * (weights[branch] > 0)
    arena = with_room(arena, bounds[children + 1])
    for entry in arena[begin:end]:
        code = np.int64(codes[entry.row])
        if code != missing:
            place = np.uint64(code - missing if categorical else 1 + (code > cut))
            arena[np.uint64(bounds[place])] = entry
            bounds[place] += 1
            continue
        for branch in range(children):
            if weights[branch] > 0:
                arena[bounds[branch + 1]] = entry
                arena[bounds[branch + 1]].weight *= weights[branch] / known_weight
                bounds[branch + 1] += 1
    return arena, bounds
