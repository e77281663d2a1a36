"""Breiman's random forest, from scikit-learn."""

from dataclasses import dataclass
from math import ceil, sqrt
from typing import Any

import numpy as np
from scipy import sparse

from rrlearn.methods.learners.base import Cost, Width, offsets
from rrlearn.methods.learners.libraries.base import LibraryLearner
from rrlearn.support.jit import compiled
from rrlearn.support.stored_types import converts, stored
from rrlearn.support.unkeyed import Label, estimate

LEAF = -1  # in place of a child, as in scikit-learn
DENSE_CELLS = 2**20  # of a sparse matrix, that are spelled out at one time
NODE_BYTES = 80  # with its classes, and while the trees are joined
GROWING_BYTES = 2**27  # of trees in the library's form, at one time
NEED_ALL_TREES = {"oob_score", "class_weight", "categorical_features"}

NODE = np.dtype(
    [
        ("threshold", np.float64),  # a value up to it goes left
        ("column", np.int32),
        ("left", np.int32),  # counted from the tree's root, like the next
        ("right", np.int32),
        ("missing_goes_left", np.bool_),
    ]
)


class RandomForest(LibraryLearner):
    """Takes the parameters of `RandomForestClassifier`."""

    label = Label("random forest")
    scale = None
    row_share = 0.632  # of the distinct rows, in a bootstrap sample
    seconds_a_split = 1.5e-7  # of a row by a column, for the estimate

    def estimator_class(self) -> type:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier

    def fitted(self, estimator: Any, inputs: Any, labels: np.ndarray, **fit_params: Any) -> Any:
        """Grow the same trees a few at a time, since the library keeps each class in each node."""
        if self.params.keys() & NEED_ALL_TREES:
            return super().fitted(estimator, inputs, labels, **fit_params)
        n_trees = estimator.n_estimators
        step = ceil(GROWING_BYTES / (16 * len(labels) * (labels.max() + 1)))
        trees: list[Forest] = []
        while len(trees) < n_trees:
            estimator.set_params(warm_start=True, n_estimators=min(len(trees) + step, n_trees))
            estimator.fit(inputs, labels, **fit_params)
            trees += map(_stored_tree, estimator.estimators_[len(trees) :])
            estimator.estimators_ = [None] * len(trees)  # a warm start only counts them
        return _joined(trees)

    @estimate
    def fit_cost(self, rows: float, width: Width, classes: int) -> Cost:
        trees = self.params.get("n_estimators", 100)
        if width.is_sparse:  # where the trees grow deep
            a_row = 7e-9 * rows**0.3 * sqrt(width.features)
        else:
            a_row = self.seconds_a_split * sqrt(width.features)
        seconds_a_tree = 6e-4 + rows * (2e-7 + 1.5e-8 * classes + a_row)
        nodes = 2 * self.row_share * rows  # each row may get a leaf of its own
        return Cost(seconds=trees * seconds_a_tree, mem_mb=trees * nodes * NODE_BYTES / 2**20)


@stored("forest")
@dataclass(frozen=True)
class Forest:
    """A forest, as it is saved. Most leaves hold one class, so their zeros are left out."""

    nodes: np.ndarray  # the trees, end to end, with the fields of `NODE`
    roots: np.ndarray  # where each tree starts in `nodes`
    start: np.ndarray  # leaf i owns `start[i]:start[i + 1]` of the next two
    classes: np.ndarray  # those in each leaf
    shares: np.ndarray  # of each leaf
    n_classes: int  # in the forest's training rows

    def predict_proba(self, inputs: Any) -> np.ndarray:
        """Give the probabilities, (rows, classes), which equal scikit-learn's to the bit."""
        if sparse.issparse(inputs):
            step = DENSE_CELLS // inputs.shape[1] + 1
            chunks = (inputs[begin : begin + step] for begin in range(0, inputs.shape[0], step))
            return np.vstack([self.predict_proba(chunk.toarray()) for chunk in chunks])
        totals = np.zeros((len(inputs), self.n_classes))
        _add_leaves(self.nodes, self.roots, self.start, self.classes, self.shares, inputs, totals)
        return totals / len(self.roots)


@compiled
def _add_leaves(
    nodes: np.ndarray,
    roots: np.ndarray,
    start: np.ndarray,
    classes: np.ndarray,
    shares: np.ndarray,
    inputs: np.ndarray,
    totals: np.ndarray,
) -> None:
    # Tree after tree, as scikit-learn adds them. Another order could round a tie the other way.
    for root in roots:
        for row in range(len(inputs)):
            leaf = _find_leaf(nodes, root, inputs[row])
            for index in range(start[leaf], start[leaf + 1]):
                totals[row, classes[index]] += shares[index]


@compiled
def _find_leaf(nodes: np.ndarray, root: int, values: np.ndarray) -> int:
    index = root
    while nodes[index]["left"] != LEAF:
        node = nodes[index]
        value = np.float32(values[node["column"]])  # the precision that the tree was grown in
        goes_left = node["missing_goes_left"] if np.isnan(value) else value <= node["threshold"]
        child = node["left"] if goes_left else node["right"]
        index = root + child
    return index


@converts("sklearn", "RandomForestClassifier")
def convert_forest(estimator: Any) -> Forest | None:
    """Return the stored form of any of scikit-learn's forests of classifiers."""
    if getattr(estimator, "is_categorical_", None) is not None:
        return None  # scikit-learn keeps the splits of `categorical_features` private
    return _joined(list(map(_stored_tree, estimator.estimators_)))


def _stored_tree(member: Any) -> Forest:
    tree = member.tree_
    values = tree.value[:, 0, :]  # (nodes, classes)
    leaves = np.flatnonzero(tree.children_left == LEAF)
    places, classes = np.divmod(np.flatnonzero(values[leaves] != 0), values.shape[1])
    return Forest(
        nodes=_nodes_of(tree),
        roots=np.zeros(1, np.int64),
        start=offsets(np.bincount(leaves[places], minlength=len(values))),
        classes=classes.astype(np.int32),
        shares=values[leaves[places], classes],
        n_classes=values.shape[1],
    )


def _joined(trees: list[Forest]) -> Forest:
    return Forest(
        nodes=np.concatenate([tree.nodes for tree in trees]),
        roots=offsets([len(tree.nodes) for tree in trees])[:-1],
        start=offsets(np.concatenate([np.diff(tree.start) for tree in trees])),
        classes=np.concatenate([tree.classes for tree in trees]),
        shares=np.concatenate([tree.shares for tree in trees]),
        n_classes=trees[0].n_classes,
    )


def _nodes_of(tree: Any) -> np.ndarray:
    nodes = np.empty(len(tree.threshold), NODE)
    nodes["threshold"] = tree.threshold
    nodes["column"] = tree.feature
    nodes["left"] = tree.children_left
    nodes["right"] = tree.children_right
    nodes["missing_goes_left"] = tree.missing_go_to_left
    return nodes
