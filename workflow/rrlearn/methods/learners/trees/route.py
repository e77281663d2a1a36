"""Send rows down a tree under construction.

The rows of all open nodes lie in one growing array, the arena. A node's children get theirs just
above its own, so the children must be visited last to first.
"""

from typing import NamedTuple

import numpy as np

from rrlearn.methods.learners.binning import Bins
from rrlearn.support.jit import compiled, with_room

# A node of a tree under construction.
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


class Visit(NamedTuple):
    """A node, with its rows `arena[begin:end]`."""

    node: int
    begin: int
    end: int


class Leaf(NamedTuple):
    """Some rows, as a leaf that predicts their largest class."""

    weight: float
    errors: float


class Partition(NamedTuple):
    """The rows of a node's children. Child i has `arena[bounds[i]:bounds[i + 1]]`."""

    arena: np.ndarray  # which may have moved
    bounds: np.ndarray


@compiled
def weigh(entries: np.ndarray, totals: np.ndarray) -> Leaf:
    """Write each class's weight to `totals`, and rate the entries as a leaf."""
    for label in range(len(totals)):
        totals[label] = 0.0
    for entry in entries:
        totals[entry.label] += entry.weight
    weight = largest = 0.0
    for total in totals:
        weight += total
        largest = max(largest, total)
    return Leaf(weight, weight - largest)


@compiled
def partition(bins: Bins, node: np.record, arena: np.ndarray, begin: int, end: int) -> Partition:
    """Sort `arena[begin:end]` by the node's test, into the arena from `end` on.

    A row with a missing value goes to every child that has rows, with that child's share of its
    weight.
    """
    codes = bins.by_column[node.column]
    missing_bin = np.int64(bins.start[node.column])
    categorical = bins.categorical[node.column]
    cut = node.cut
    n_children = node.children

    # A counting sort. `bounds[i + 2]` first counts child i's rows. Summed up, `bounds[i + 1]` is
    # where child i writes next, and so it finishes as that child's end.
    bounds = np.zeros(n_children + 2, np.int64)
    weights = np.zeros(n_children)
    n_missing = 0
    for entry in arena[begin:end]:
        code = np.int64(codes[entry.row])
        if code == missing_bin:
            n_missing += 1
        else:
            # Taking the comparison as the child's number avoids a branch.
            child = np.uint64(code - missing_bin - 1 if categorical else code > cut)
            bounds[child + np.uint64(2)] += 1
            weights[child] += entry.weight
    bounds[0] = bounds[1] = end
    known_weight = 0.0
    for branch in range(n_children):
        known_weight += weights[branch]
        bounds[branch + 2] += bounds[branch + 1]
        if weights[branch] > 0:
            bounds[branch + 2] += n_missing

    arena = with_room(arena, bounds[n_children + 1])
    for entry in arena[begin:end]:
        code = np.int64(codes[entry.row])
        if code != missing_bin:
            child = np.uint64(code - missing_bin - 1 if categorical else code > cut)
            cursor = child + np.uint64(1)
            arena[np.uint64(bounds[cursor])] = entry
            bounds[cursor] += 1
            continue
        for branch in range(n_children):
            if weights[branch] > 0:
                at = bounds[branch + 1]
                arena[at] = entry
                arena[at].weight *= weights[branch] / known_weight
                bounds[branch + 1] += 1
    return Partition(arena, bounds)
