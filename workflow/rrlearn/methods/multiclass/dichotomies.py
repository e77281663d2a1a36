"""Nested dichotomies: a tree that splits the classes in two, again and again, and ensembles of it.

The trees and their product rule are Frank and Kramer's (2004). Each split is chosen by a random
pair of classes, as Leathart, Pfahringer and Frank (2016) do.
"""

from dataclasses import dataclass, replace
from math import log2
from typing import NamedTuple

import numpy as np

from rrlearn.methods.learners.base import offsets
from rrlearn.methods.multiclass.base import Binarization, Task, Workload
from rrlearn.methods.multiclass.code import Code, ProblemCutter
from rrlearn.methods.multiclass.coded import BinaryOutputs, Coded, Decoder, fit_code
from rrlearn.methods.multiclass.decoders.coupling import DECIMALS, clipped_probabilities
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label, estimate


class _Node(NamedTuple):
    """Some classes that a tree has yet to tell apart."""

    tree: int
    classes: np.ndarray


@dataclass(frozen=True)
class Dichotomies(Coded):
    """The code has a column for each inner node: c − 1 of the first tree, and so on."""

    n_trees: int = 1

    def with_size(self, size: int) -> Binarization:
        return replace(self, n_trees=size)

    @estimate
    def workload(self, n_classes: int) -> Workload:
        depth = 2 * log2(n_classes)  # twice that of a balanced tree
        return Workload(self.n_trees * (n_classes - 1), row_share=min(depth / (n_classes - 1), 1))

    def code_for(self, task: Task) -> Code:
        """Grow all trees a level at a time, so that each level's pairs are fitted in one batch."""
        rng = np.random.default_rng(task.seed)
        weights = task.class_weights()
        columns: list[list[np.ndarray]] = [[] for _ in range(self.n_trees)]
        level = [_Node(tree, np.arange(task.n_classes)) for tree in range(self.n_trees)]
        while level:
            below = []
            for node, is_second in zip(level, _split(task, level, rng), strict=True):
                sides = [node.classes[~is_second], node.classes[is_second]]
                # The smaller side is the positive one, since a rule learner describes that.
                negative, positive = sorted(sides, key=lambda side: -weights[side].sum())
                column = np.zeros(task.n_classes, np.int8)
                column[negative] = -1
                column[positive] = 1
                columns[node.tree].append(column)
                below += [_Node(node.tree, side) for side in sides if len(side) > 1]
            level = below
        return Code.from_matrix(np.vstack([*map(np.vstack, columns)]).T, task.n_classes)


def _split(task: Task, nodes: list[_Node], rng: np.random.Generator) -> list[np.ndarray]:
    """Tell for each node whether each of its classes goes with the second of a random pair.

    A model is fitted to the pair. Each other class joins the one that most of its rows get.
    """
    pairs = np.array([np.sort(rng.choice(node.classes, 2, replace=False)) for node in nodes])
    is_second = [node.classes == pair[1] for node, pair in zip(nodes, pairs, strict=True)]
    larger = [index for index, node in enumerate(nodes) if len(node.classes) > 2]
    if not larger:
        return is_second

    code = Code.of_pairs(pairs[larger], task.n_classes)
    models = fit_code(task._replace(seed=int(rng.integers(2**63))), code)
    splitter = ProblemCutter(code, task.entries)
    members = [splitter.of_classes(nodes[index].classes) for index in larger]
    sizes = [len(entries) for entries in members]
    rows = np.concatenate(members)["row"].astype(np.int64)
    margins = models.score(task.trainer.view, np.repeat(np.arange(len(larger)), sizes), rows)
    votes = np.split(np.where(margins[:, 0] > 0, 1, -1), offsets(sizes)[1:-1])
    for index, entries, own_votes in zip(larger, members, votes, strict=True):
        classes = nodes[index].classes
        lead = np.bincount(entries["label"], own_votes * entries["weight"], task.n_classes)
        is_second[index] |= (lead[classes] > 0) & (classes != pairs[index, 0])
    return is_second


@stored("path_product")
def path_product(outputs: BinaryOutputs) -> np.ndarray:
    """Multiply the probabilities on the way to a class in each tree, and average the trees."""
    code = outputs.code
    yes = clipped_probabilities(outputs)
    nodes_a_tree = code.n_classes - 1
    n_trees = code.n_columns // nodes_a_tree
    total = np.zeros((len(outputs.rows), code.n_classes))
    for tree, of_tree in enumerate(np.split(yes, n_trees)):
        first = tree * nodes_a_tree
        own_code = code._replace(start=code.start[first : first + nodes_a_tree + 1])
        total += np.exp(own_code.credit(np.log(of_tree), np.log(1 - of_tree)))
    return (total / n_trees).round(DECIMALS)


PATH_PRODUCT = Decoder(path_product, calibrates="margins", keeps_probabilities=True)
DICHOTOMY = Dichotomies(PATH_PRODUCT, label=Label("nested dichotomy"))
DICHOTOMIES = Dichotomies(PATH_PRODUCT, n_trees=10, label=Label("nested dichotomies"))
