"""Fitted trees: how they are stored, applied and printed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from rrlearn.data.table import Column
from rrlearn.methods.learners.base import Models, offsets
from rrlearn.support.jit import compiled
from rrlearn.support.stored_types import stored

NODE = np.dtype(
    [
        ("column", np.int32),
        ("children", np.int32),  # 0 in a leaf; they lie side by side
        ("first_child", np.int32),  # counted from the tree's root
        ("weight", np.float32),
        ("value", np.float64),  # of the branch into this node: a category, or a threshold
    ]
)


@stored("trees")
@dataclass(frozen=True)
class Trees(Models):
    """Fitted trees. Every node has scores: a margin, or the share of each class."""

    nodes: np.ndarray  # of all trees, end to end
    scores: np.ndarray  # float32 (nodes, width)
    start: np.ndarray  # each tree's root
    categorical: np.ndarray  # for each column

    def __len__(self) -> int:
        return len(self.start) - 1

    def score(self, view: np.ndarray, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return _apply(self.nodes, self.scores, self.start, self.categorical, view, models, rows)

    def join(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        return replace(
            self,
            nodes=np.concatenate([part.nodes for part in parts]),
            scores=np.concatenate([part.scores for part in parts]),
            start=offsets(np.concatenate([np.diff(part.start) for part in parts])),
        )

    def part(self, begin: int, end: int) -> Self:
        return replace(self, start=self.start[begin : end + 1])

    def sizes(self) -> np.ndarray:
        """A leaf counts as a rule, and a branch as a condition."""
        leaves = np.add.reduceat(self.nodes["children"] == 0, self.start[:-1])
        branches = np.diff(self.start) - 1
        return np.column_stack([leaves, branches])

    def describe(self, model: int, columns: Sequence[Column], classes: Sequence[str]) -> list[str]:
        tree = slice(self.start[model], self.start[model + 1])
        nodes = self.nodes[tree]
        shares = self.class_probabilities(self.scores[tree])
        lines = []
        waiting = [_Branch(node=0, depth=-1, test="always")]  # printed only if the root is a leaf
        while waiting:
            index, depth, test = waiting.pop()
            node = nodes[index]
            line = "|  " * depth + test
            if node["children"] == 0:
                label = classes[shares[index].argmax()]
                share = shares[index].max()
                lines.append(f"{line}: {label}  ({share:.0%} of {node['weight']:.0f})")
                continue
            if index > 0:
                lines.append(line)
            for branch in reversed(range(node["children"])):
                child = node["first_child"] + branch
                child_test = _describe(columns[node["column"]], branch, nodes[child]["value"])
                waiting.append(_Branch(child, depth + 1, child_test))
        return lines


class _Branch(NamedTuple):
    """A line that is yet to be printed."""

    node: int
    depth: int
    test: str


def _describe(column: Column, branch: int, value: float) -> str:
    if column.categories is not None:
        return f"{column.name} = {column.categories[int(value)]}"
    return column.compared("<=" if branch == 0 else ">", value)


@compiled
def _apply(
    nodes: np.ndarray,
    scores: np.ndarray,
    start: np.ndarray,
    categorical: np.ndarray,
    values: np.ndarray,
    models: np.ndarray,
    rows: np.ndarray,
) -> np.ndarray:
    """Score `rows[i]` under the tree `models[i]`. A missing value mixes all branches."""
    result = np.zeros((len(rows), scores.shape[1]))
    # Branches that a missing value has opened and that are yet to be followed.
    open_nodes = np.empty(len(nodes), np.int64)
    open_shares = np.empty(len(nodes))
    for query in range(len(rows)):
        root = start[models[query]]
        row = np.uint64(rows[query])
        at = root
        share = 1.0
        n_open = 0
        while True:
            node = nodes[np.uint64(at)]
            if node.children:
                first = root + node.first_child
                value = values[row, np.uint64(node.column)]
                if np.isnan(value):
                    for child in range(first, first + node.children):
                        open_nodes[n_open] = child
                        open_shares[n_open] = share * nodes[child].weight / node.weight
                        n_open += 1
                    n_open -= 1
                    at = open_nodes[n_open]
                    share = open_shares[n_open]
                    continue
                if not categorical[node.column]:
                    at = first + (value > nodes[np.uint64(first)].value)  # avoids a branch
                    continue
                child = first
                end = first + node.children
                while child < end and nodes[child].value != value:
                    child += 1
                if child < end:  # a category without a branch is predicted by this node
                    at = child
                    continue
            for index in range(scores.shape[1]):
                result[query, index] += share * scores[np.uint64(at), index]
            if n_open == 0:
                break
            n_open -= 1
            at = open_nodes[n_open]
            share = open_shares[n_open]
    return result
