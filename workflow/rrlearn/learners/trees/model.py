"""Fitted trees: how they are stored, applied and printed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rrlearn.data.table import Column
from rrlearn.learners.base import Models, offsets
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
    nodes: np.ndarray
    scores: np.ndarray  # float32 (nodes, width)
    start: np.ndarray
    categorical: np.ndarray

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

    def sizes(self) -> np.ndarray:
        """A leaf counts as a rule, and a branch as a condition."""
        leaves = np.add.reduceat(self.nodes["children"] == 0, self.start[:-1])
        return np.column_stack([leaves, np.diff(self.start) - 1])

    def describe(self, model: int, columns: Sequence[Column], classes: Sequence[str]) -> list[str]:
        tree = slice(self.start[model], self.start[model + 1])
        nodes, shares = self.nodes[tree], self.class_probabilities(self.scores[tree])
        lines, waiting = [], [(0, -1, "always")]
        while waiting:
            index, depth, test = waiting.pop()
            node, line = nodes[index], "|  " * depth + test
            if node["children"] == 0:
                label, share = classes[shares[index].argmax()], shares[index].max()
                lines.append(f"{line}: {label}  ({share:.0%} of {node['weight']:.0f})")
                continue
            lines += [line] if index else []
            for branch in reversed(range(node["children"])):
                child, column = node["first_child"] + branch, columns[node["column"]]
                waiting.append((child, depth + 1, _describe(column, branch, nodes[child]["value"])))
        return lines


def _describe(column: Column, branch: int, value: float) -> str:
    if column.categories is not None:
        return f"{column.name} = {column.categories[int(value)]}"
    return f"{column.name} {'>' if branch else '<='} {value:.10g}"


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
    result = np.zeros((len(rows), scores.shape[1]))
    # Branches that a missing value has opened and that are yet to be followed.
    open_nodes, open_shares = np.empty(len(nodes), np.int64), np.empty(len(nodes))
    for query in range(len(rows)):
        root, row = start[models[query]], np.uint64(rows[query])
        at, share, n_open = root, 1.0, 0
        while True:
            node = nodes[np.uint64(at)]
            if node.children:
                first, value = root + node.first_child, values[row, np.uint64(node.column)]
                if np.isnan(value):
                    for child in range(first, first + node.children):
                        open_nodes[n_open] = child
                        open_shares[n_open] = share * nodes[child].weight / node.weight
                        n_open += 1
                    n_open -= 1
                    at, share = open_nodes[n_open], open_shares[n_open]
                    continue
                if not categorical[node.column]:
                    at = first + (value > nodes[np.uint64(first)].value)
                    continue
                child, end = first, first + node.children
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
            at, share = open_nodes[n_open], open_shares[n_open]
    return result
