"""A decision tree after C4.5 (Quinlan 1993), with the changes that C5.0 made to it."""

from dataclasses import dataclass
from math import log2, sqrt
from typing import NamedTuple

import numpy as np

from rrlearn.methods.learners.base import (
    ENTRY,
    NEGATIVE,
    POSITIVE,
    Cost,
    Problems,
    Width,
    score_width,
)
from rrlearn.methods.learners.binning import BinnedLearner, Bins
from rrlearn.methods.learners.trees.model import NODE, Trees
from rrlearn.methods.learners.trees.prune import (
    Confidence,
    leaf_estimate,
    normal_deviate,
    prune_globally,
    prune_node,
)
from rrlearn.methods.learners.trees.route import DRAFT, Visit, partition, weigh
from rrlearn.methods.learners.trees.split import NO_TEST, TINY, Search, choose_test, make_search
from rrlearn.support.errors import require
from rrlearn.support.jit import INITIAL_ROOM, compiled, inlined, with_room
from rrlearn.support.unkeyed import Label, estimate

# The steps of a node. A raised branch is recounted and pruned again, but does not grow.
GROW, COLLAPSE, RECOUNT, PRUNE = range(4)
MIN_SAVED_ERRORS = 0.001  # on the training rows, below which a subtree collapses into a leaf
LEAF_ALLOWANCE = 1.1  # in boosting, the leaves of a later tree for each leaf of the first
ROUNDS_TO_TWO = 1.5


@dataclass(frozen=True)
class C45(BinnedLearner):
    """A pruned tree. A lower `confidence` prunes more, and two branches need `min_rows` each."""

    confidence: float = 0.25
    min_rows: float = 2

    label = Label("C4.5")

    def __post_init__(self) -> None:
        require("confidence", self.confidence, above=0, below=1)
        require("min_rows", self.min_rows, above=0)

    def fit(self, bins: Bins, problems: Problems) -> Trees:
        search = make_search(bins, problems, float(self.min_rows))
        confidence = Confidence(float(self.confidence), normal_deviate(self.confidence))
        if problems.first_sizes is None:
            first_leaves = np.full(len(problems.seeds), np.inf)
        else:
            first_leaves = problems.first_sizes.astype(float)
        width = score_width(problems.n_classes)
        nodes, scores, start = _fit_all(
            search, problems.entries, problems.start, first_leaves, confidence, width
        )
        return Trees(nodes, scores.reshape(-1, width), start, bins.categorical)

    @estimate
    def fit_cost(self, rows: float, width: Width, classes: int) -> Cost:
        return Cost(
            seconds=log2(classes) * (1e-5 + 3e-8 * rows**1.3 * sqrt(width.columns)),
            mem_mb=1e-4 + 1e-6 * rows * classes,
        )


class _Step(NamedTuple):
    """What to do next with a node, whose rows are `arena[begin:end]`."""

    action: int
    node: int
    begin: int
    end: int


class _Copy(NamedTuple):
    """A draft that is yet to be stored as a node. Its rows are `arena[begin:end]`."""

    draft: int
    node: int
    begin: int
    end: int


@compiled
def _fit_all(
    search: Search,
    entries: np.ndarray,
    start: np.ndarray,
    first_leaves: np.ndarray,
    confidence: Confidence,
    width: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit each problem, and return the `nodes`, the flat `scores` and the `start` of `Trees`."""
    nodes = np.empty(INITIAL_ROOM, NODE)
    scores = np.empty(INITIAL_ROOM, np.float32)
    drafts = np.empty(INITIAL_ROOM, DRAFT)
    arena = np.empty(INITIAL_ROOM, ENTRY)
    bounds = np.zeros(len(start), np.int64)
    for problem in range(len(first_leaves)):
        size = start[problem + 1] - start[problem]
        arena = with_room(arena, size)
        for index in range(size):
            arena[index] = entries[start[problem] + index]
        drafts, arena, n_drafts = _grow(
            search, drafts, arena, size, first_leaves[problem], confidence
        )
        prune_globally(drafts[:n_drafts])

        root = bounds[problem]
        nodes = with_room(nodes, root + n_drafts)
        scores = with_room(scores, (root + n_drafts) * width)
        n_nodes = _store(search, drafts, arena, size, nodes[root:], scores[root * width :], width)
        bounds[problem + 1] = root + n_nodes
    n_nodes = bounds[-1]
    return nodes[:n_nodes].copy(), scores[: n_nodes * width].copy(), bounds


@compiled
def _grow(
    search: Search,
    drafts: np.ndarray,
    arena: np.ndarray,
    size: int,
    first_leaves: float,
    confidence: Confidence,
) -> tuple[np.ndarray, np.ndarray, int]:
    """Grow a tree on `arena[:size]`, pruning each node once its children are done.

    Returns `drafts` and `arena`, which may have moved, and the number of drafts.
    """
    bins = search.bins
    totals = np.empty(len(search.slots))
    root_weight = weigh(arena[:size], totals).weight
    rows_a_class = root_weight / len(totals)
    # In boosting, a node splits only if its share of the first tree's leaves rounds to two.
    weight_for_two_leaves = ROUNDS_TO_TWO * root_weight / (LEAF_ALLOWANCE * first_leaves)
    min_weight = max(2 * search.min_rows, weight_for_two_leaves) - TINY
    n_drafts = 1
    waiting = [_Step(action=GROW, node=0, begin=0, end=size)]
    while waiting:
        action, index, begin, end = waiting.pop()
        node = drafts[index]

        # On the way up, after the node's children.
        if action == COLLAPSE:
            errors = 0.0
            for child in range(node.first_child, node.first_child + node.children):
                errors += drafts[child].grown_errors
            if errors >= node.errors - MIN_SAVED_ERRORS:
                node.children = 0
                node.estimate = leaf_estimate(
                    node.weight, node.errors, confidence.level, confidence.z
                )
                continue
            node.grown_errors = errors
            action = PRUNE
        if action == PRUNE:
            visit = Visit(index, begin, end)
            arena, raised = prune_node(bins, drafts, visit, arena, totals, confidence)
            if raised:
                waiting.append(_Step(RECOUNT, index, begin, end))
            continue

        # On the way down.
        node.weight, node.errors = weigh(arena[begin:end], totals)
        if action == GROW:
            node.children = 0
            node.first_child = n_drafts
            node.grown_errors = node.errors
            if node.errors > TINY and node.weight >= min_weight:
                test = choose_test(search, arena[begin:end], totals, rows_a_class)
                if test.column != NO_TEST:
                    n_values = bins.start[test.column + 1] - bins.start[test.column] - 1
                    node.column = test.column
                    node.cut = test.cut
                    node.children = n_values if bins.categorical[test.column] else 2
                    n_drafts += node.children
                    drafts = with_room(drafts, n_drafts)
                    node = drafts[index]  # the buffer may have moved
        if node.children == 0:
            node.estimate = leaf_estimate(node.weight, node.errors, confidence.level, confidence.z)
            continue
        afterwards = COLLAPSE if action == GROW else PRUNE
        waiting.append(_Step(afterwards, index, begin, end))
        arena, bounds = partition(bins, node, arena, begin, end)
        for branch in range(node.children):
            child = node.first_child + branch
            waiting.append(_Step(action, child, bounds[branch], bounds[branch + 1]))
    return drafts, arena, n_drafts


@inlined
def _store(
    search: Search,
    drafts: np.ndarray,
    arena: np.ndarray,
    size: int,
    nodes: np.ndarray,
    scores: np.ndarray,
    width: int,
) -> int:
    """Write a pruned tree without its empty branches to `nodes` and `scores`; count its nodes."""
    bins = search.bins
    totals = np.empty(len(search.slots))
    nodes[0].value = 0.0  # no branch leads into the root
    n_nodes = 1
    waiting = [_Copy(draft=0, node=0, begin=0, end=size)]
    while waiting:
        copy = waiting.pop()
        draft = drafts[copy.draft]
        weight = weigh(arena[copy.begin : copy.end], totals).weight
        if width == 1:
            scores[copy.node] = (totals[POSITIVE] - totals[NEGATIVE]) / weight
        else:
            for label in range(width):
                scores[copy.node * width + label] = totals[label] / weight
        node = nodes[copy.node]
        node.column = 0
        node.children = 0
        node.first_child = n_nodes
        node.weight = weight
        if draft.children == 0:
            continue
        node.column = draft.column
        arena, bounds = partition(bins, draft, arena, copy.begin, copy.end)
        for branch in range(draft.children):
            if bounds[branch] == bounds[branch + 1]:
                continue
            if bins.categorical[draft.column]:
                value_bin = bins.start[draft.column] + 1 + branch
            else:
                value_bin = draft.cut
            nodes[n_nodes].value = bins.high[value_bin]
            child = draft.first_child + branch
            waiting.append(_Copy(child, n_nodes, bounds[branch], bounds[branch + 1]))
            node.children += 1
            n_nodes += 1
    return n_nodes
