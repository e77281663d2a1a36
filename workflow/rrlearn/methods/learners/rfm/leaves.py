"""Kernel ridge regression that is exact within leaves, so that its cost is linear in the rows.

As in xRFM (Beaglehole and others 2025), the rows are halved again and again. Here each leaf also
learns from the nearest rows beyond its borders, so that a new row near a border has all neighbours.
"""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, log2
from typing import NamedTuple

import numpy as np

from rrlearn.methods.learners.base import by_model
from rrlearn.methods.learners.rfm.laplace import Laplace
from rrlearn.methods.learners.rfm.metric import Examples, mapped
from rrlearn.support.stored_types import stored

OVERLAP = 0.6  # the rows that a leaf borrows, for each of its own
SPLIT_LEAF = 0.75  # of `leaf_rows`; the smaller leaves of a split table pay for their overlap
DIRECTION_ROWS = 2000  # that set the direction of a split
POWER_STEPS = 10
BLOCK_ROWS = 512  # of new rows, whose kernel values are held at one time


@stored("rfm_leaf")
class Leaf(NamedTuple):
    """A weighted sum of kernels for each class that the leaf holds, plus that class's share."""

    rows: np.ndarray  # among the training points
    kernel: Laplace
    classes: np.ndarray
    shares: np.ndarray
    weights: np.ndarray  # (classes, rows)

    @classmethod
    def fit(cls, examples: Examples, is_manhattan: bool, ridge: float) -> "Leaf":
        """Solve for all classes with one factorization."""
        classes, shares, targets = examples.targets()
        kernel = Laplace.fit(examples.points, is_manhattan)
        weights = kernel.solve(examples.points, ridge / examples.weights, targets)
        return cls(examples.rows, kernel, classes, shares, weights)


@stored("rfm_tree")
@dataclass(frozen=True)
class Tree:
    """A complete binary tree in a metric's space. Node i has the children 2i + 1 and 2i + 2."""

    metric: np.ndarray
    splits: np.ndarray  # for each inner node, a direction and then the threshold along it
    leaves: list[Leaf]

    def add_shares(self, points: np.ndarray, new: np.ndarray, totals: np.ndarray) -> None:
        """Add each class's estimated share at the new rows to totals of (new rows, classes)."""
        # In float64, the rounding of a product hardly depends on how many rows it has.
        new = mapped(new.astype(float), self.metric)
        for number, rows in by_model(self._leaf_numbers(new)):
            leaf = self.leaves[number]
            ready = self._ready.get(number)
            members, weights = ready or (
                mapped(points[leaf.rows], self.metric),
                leaf.weights.T.astype(float),
            )
            if len(new) == 1:  # as in a service, where preparing a leaf would be most of the time
                self._ready[number] = members, weights
            for begin in range(0, len(rows), BLOCK_ROWS):
                block = rows[begin : begin + BLOCK_ROWS]
                values = leaf.kernel.between(new[block].astype(np.float32), members)
                totals[block[:, None], leaf.classes] += values @ weights + leaf.shares

    @cached_property
    def _ready(self) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        return {}

    def _leaf_numbers(self, new: np.ndarray) -> np.ndarray:
        nodes = np.zeros(len(new), np.int64)
        for _ in range(int(log2(len(self.leaves)))):
            splits = self.splits[nodes]
            is_high = np.einsum("ij,ij->i", new, splits[:, :-1]) > splits[:, -1]
            nodes = 2 * nodes + 1 + is_high
        return nodes - len(self.splits)


class _Cell(NamedTuple):
    """The rows of a node."""

    rows: np.ndarray
    outside: np.ndarray  # each one's squared distances beyond the node's borders, added up


def node_sizes(n_rows: int, leaf_rows: int) -> list[int]:
    """Count the rows of a node at each depth, from the root to the leaves."""
    sizes = [n_rows]
    while n_rows > leaf_rows and sizes[-1] > SPLIT_LEAF * leaf_rows:
        sizes.append(ceil((1 + OVERLAP) * n_rows / 2 ** len(sizes)))
    return sizes


def partition(points: np.ndarray, leaf_rows: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """Give a tree's splits, and for each of its leaves at most `leaf_rows` rows."""
    cells = [_Cell(np.arange(len(points)), np.zeros(len(points)))]
    splits = []
    for size in node_sizes(len(points), leaf_rows)[1:]:
        halves = []
        for cell in cells:
            members = points[cell.rows]
            direction = _principal_direction(members[:DIRECTION_ROWS])
            positions = members @ direction
            threshold = np.median(positions[cell.outside == cell.outside.min()])
            splits.append([*direction, threshold])
            for beyond in (positions - threshold, threshold - positions):
                outside = cell.outside + beyond.clip(0) ** 2
                kept = np.sort(np.argsort(outside, stable=True)[:size])
                halves.append(_Cell(cell.rows[kept], outside[kept]))
        cells = halves
    return np.reshape(splits, (-1, points.shape[1] + 1)), [cell.rows for cell in cells]


def _principal_direction(points: np.ndarray) -> np.ndarray:
    """Approach the direction of the largest variance by power iteration."""
    centred = points - points.mean(axis=0)
    direction = centred[np.linalg.norm(centred, axis=1).argmax()]
    for _ in range(POWER_STEPS):
        direction = (centred @ direction) @ centred
        direction /= np.linalg.norm(direction) or 1
    return direction
