"""Check a loaded classifier's arrays, since the compiled kernels check no index.

Types go by their stable names here, so that a model imports only the learners that it has.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from rrlearn.support.stored_types import children, find, stable_name

# The fields in which NaN stands for something, such as a value that is not filled in.
MAY_HOLD_NAN = {"category", "fill", "entities", "missing", "decoder_state"}


def check_model(classifier: Any, n_columns: int, n_classes: int) -> None:
    """Raise a ValueError unless the classifier is whole, and fits its columns and classes."""
    _check(classifier, n_columns)
    for member in find("classifier", classifier):
        _require(member.n_classes == n_classes, "its classes are not those of its classifier")


def _check(value: Any, width: int, name: str = "") -> None:
    """Check a value and all within it. `width` is the number of columns that it gets to see."""
    if isinstance(value, csr_array):
        value.check_format()
        value = value.data
    if isinstance(value, np.ndarray | float) and name not in MAY_HOLD_NAN:
        _require(not _has_nan(np.asarray(value)), f"its '{name}' holds NaN")
    if parts := children(value):
        _check_indices(value, width)
    for field, part in parts:
        _check(part, _width_within(value, field, width), field or name)


def _has_nan(array: np.ndarray) -> bool:
    if array.dtype.names:
        return any(_has_nan(array[name]) for name in array.dtype.names)
    return array.dtype.kind == "f" and bool(np.isnan(array).any())


def _width_within(value: Any, field: str, width: int) -> int:
    match stable_name(value), field:
        case "two_blends", "for_new":
            return width - bool(value.known.entity)
        case "word_models", "models":
            return width + sum(len(vocabulary.terms) for vocabulary in value.words.vocabularies)
        case "estimator_models", "estimators" if stable_name(value.encoder) == "encoder":
            return len(value.encoder.sources)
    return width


def _check_indices(value: Any, width: int) -> None:
    match stable_name(value):
        case "classifier":
            _within(value.classes, value.n_classes)
            _require(len(set(value.classes)) == len(value.classes), "a class comes twice")
        case "committee":
            _within([member.n_classes for member in value.members], value.n_classes + 1)
        case "binary_models":
            n_models = len(value.flips) * value.code.n_columns
            _require(len(value.models) == n_models, "its code does not fit its models")
        case "code":
            _are_offsets(value.start, len(value.classes))
            _within(value.classes, value.n_classes)
        case "boosted_models":
            from rrlearn.methods.ensembles.boosting import NO_MODEL

            _within(value.members[value.members != NO_MODEL], len(value.models))
        case "estimator_models":
            _within(np.concatenate(value.seen), value.n_classes)
        case "encoder":
            _within([*value.source, *(block.source for block in value.blocks)], width)
        case "kernel_expansions":
            shape = (value.bias.size, value.kernel.n_points)
            _require(value.weights.shape == shape, "its weights do not fit its rows")
        case "neighbours":
            _are_offsets(value.start, len(value.entries))
            _within(value.entries["row"], len(value.points))
            _within(value.entries["label"], value.n_classes)
        case "rfm_machines":
            _check_machines(value)
        case "rule_sets":
            _check_rules(value, width)
        case "trees":
            _check_trees(value, width)
        case "forest":
            _check_forest(value, width)


def _check_machines(models: Any) -> None:
    _within(models.places[:, 0], len(models.machines))
    n_points, width = models.points.shape
    _require(width == len(models.encoder.sources), "its rows do not fit its columns")
    for machine in models.machines:
        for tree in (machine.euclidean, machine.manhattan):
            _require(len(tree.leaves) == len(tree.splits) + 1, "its leaves do not fit its nodes")
            for leaf in tree.leaves:
                _within(leaf.rows, n_points)
                _within(leaf.classes, machine.sides.shape[1])
                shape = (len(leaf.classes), len(leaf.rows))
                _require(leaf.weights.shape == shape, "its weights do not fit its rows")


def _check_rules(rules: Any, width: int) -> None:
    from rrlearn.methods.learners.rules.model import ALWAYS

    columns = rules.conditions["column"]
    _within(columns[columns != ALWAYS], width)
    size, place = _places(rules.start, len(columns))
    _within(rules.conditions["remaining"] - 1, size - place)


def _check_trees(trees: Any, width: int) -> None:
    nodes = trees.nodes
    size, place = _places(trees.start, len(nodes))
    _require(len(trees.scores) == len(nodes), "its scores do not fit its nodes")
    splits = nodes["children"] != 0
    _within(nodes["column"][splits], min(width, len(trees.categorical)))
    first = nodes["first_child"].astype(np.int64)
    # A child comes after its parent, so that no path goes round in a circle.
    for child in (first, first + nodes["children"] - 1):
        _within((child - place - 1)[splits], (size - place - 1)[splits])


def _check_forest(forest: Any, width: int) -> None:
    from rrlearn.methods.learners.libraries.random_forest import LEAF

    nodes = forest.nodes
    size, place = _places(np.append(forest.roots, len(nodes)), len(nodes))
    _require(len(forest.start) == len(nodes) + 1, "its leaves do not fit its nodes")
    _are_offsets(forest.start, min(len(forest.classes), len(forest.shares)))
    _within(forest.classes, forest.n_classes)
    splits = nodes["left"] != LEAF
    _within(nodes["column"][splits], width)
    for side in ("left", "right"):
        _within((nodes[side] - place - 1)[splits], (size - place - 1)[splits])


def _places(start: np.ndarray, total: int) -> tuple[np.ndarray, np.ndarray]:
    """Give each item the size of the stretch in which it lies, and its index in that stretch."""
    _are_offsets(start, total)
    sizes = np.diff(start)
    _require(bool((sizes > 0).all()), "one of its models is empty")
    return sizes.repeat(sizes), np.arange(total) - start[:-1].repeat(sizes)


def _are_offsets(start: np.ndarray, total: int) -> None:
    is_whole = start[0] == 0 and start[-1] == total and (np.diff(start) >= 0).all()
    _require(bool(is_whole), "its offsets do not fit its arrays")


def _within(indices: Any, end: Any) -> None:
    indices = np.asarray(indices)
    _require(bool(((indices >= 0) & (indices < end)).all()), "an index is out of range")


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValueError(problem)
