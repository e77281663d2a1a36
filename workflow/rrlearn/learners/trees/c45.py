"""A decision tree after C4.5 (Quinlan 1993), with the changes that C5.0 made to it."""

from dataclasses import dataclass
from math import log2

import numpy as np

from rrlearn.learners.base import ENTRY, Cost, Problems, score_width
from rrlearn.learners.binning import BinnedLearner, Bins
from rrlearn.learners.trees.model import NODE, Trees
from rrlearn.learners.trees.prune import leaf_estimate, normal_deviate, prune_globally, prune_node
from rrlearn.learners.trees.route import DRAFT, partition, weigh
from rrlearn.learners.trees.split import NO_TEST, TINY, Search, choose_test, make_search
from rrlearn.support.errors import require
from rrlearn.support.jit import compiled, with_room
from rrlearn.support.unkeyed import Label, estimate

# The steps of a node. A raised branch is recounted and pruned again, but does not grow.
GROW, COLLAPSE, RECOUNT, PRUNE = range(4)


@dataclass(frozen=True)
class C45(BinnedLearner):
    confidence: float = 0.25
    min_rows: float = 2

    label = Label("C4.5")

    def __post_init__(self) -> None:
        require("confidence", self.confidence, above=0, below=1)
        require("min_rows", self.min_rows, above=0)

    def fit(self, bins: Bins, problems: Problems) -> Trees:
        search = make_search(bins, problems, float(self.min_rows))
        limit = float(self.confidence), normal_deviate(self.confidence)
        sizes = problems.first_sizes
        leaves = np.full(len(problems.seeds), np.inf) if sizes is None else sizes.astype(float)
        width = score_width(problems.n_classes)
        nodes, scores, start = _fit_all(search, *problems[:2], leaves, limit, width)
        return Trees(nodes, scores.reshape(-1, width), start, bins.categorical)

    @estimate
    def fit_cost(self, rows: float, columns: int, classes: int) -> Cost:
        return Cost(
            seconds=log2(classes) * (1e-5 + 3e-8 * rows * columns),
            mem_mb=1e-4 + 1e-6 * rows * classes,
        )


@compiled
def _fit_all(
    search: Search,
    entries: np.ndarray,
    start: np.ndarray,
    leaves: np.ndarray,
    limit: tuple[float, float],
    width: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    nodes, scores = np.empty(64, NODE), np.empty(64, np.float32)
    ends, totals = np.zeros(len(start), np.int64), np.empty(len(search.slots))
    drafts, arena = np.empty(64, DRAFT), np.empty(64, ENTRY)
    for problem in range(len(leaves)):
        size = start[problem + 1] - start[problem]
        arena = with_room(arena, size)
        for place in range(size):
            arena[place] = entries[start[problem] + place]
        drafts, arena, n_drafts = _grow(search, drafts, arena, size, leaves[problem], limit)
        prune_globally(drafts[:n_drafts])

        root, used = ends[problem], ends[problem] + 1
        nodes = with_room(nodes, root + n_drafts)
        scores = with_room(scores, (root + n_drafts) * width)
        nodes[root].value = 0.0
        waiting = [(0, root, 0, size)]
        while waiting:
            index, at, begin, end = waiting.pop()
            draft, node = drafts[index], nodes[at]
            weight, _ = weigh(arena[begin:end], totals)
            for label in range(width):
                share = totals[label] if width > 1 else totals[1] - totals[0]
                scores[at * width + label] = share / weight
            node.column, node.children, node.first_child, node.weight = 0, 0, used - root, weight
            if draft.children == 0:
                continue
            node.column = draft.column
            arena, bounds = partition(search.bins, draft, arena, begin, end)
            for step in range(draft.children):
                if bounds[step] < bounds[step + 1]:
                    category = search.bins.start[draft.column] + 1 + step
                    by_category = search.bins.categorical[draft.column]
                    nodes[used].value = search.bins.high[category if by_category else draft.cut]
                    waiting.append((draft.first_child + step, used, bounds[step], bounds[step + 1]))
                    node.children += 1
                    used += 1
        ends[problem + 1] = used
    return nodes[: ends[-1]].copy(), scores[: ends[-1] * width].copy(), ends


@compiled
def _grow(
    search: Search,
    drafts: np.ndarray,
    arena: np.ndarray,
    size: int,
    first_leaves: float,
    limit: tuple[float, float],
) -> tuple[np.ndarray, np.ndarray, int]:
    """Grow a tree on the arena's first rows, pruning each node once its children are done."""
    bins, totals = search.bins, np.empty(len(search.slots))
    whole, _ = weigh(arena[:size], totals)
    # In boosting, a node splits only if its share of the first tree's leaves rounds to two.
    least = max(2 * search.min_rows, 1.5 * whole / (1.1 * first_leaves)) - TINY
    n_drafts, waiting = 1, [(0, 0, size, GROW)]
    while waiting:
        index, begin, end, step = waiting.pop()
        node = drafts[index]
        if step == COLLAPSE:
            errors = 0.0
            for child in range(node.first_child, node.first_child + node.children):
                errors += drafts[child].grown_errors
            if errors >= node.errors - 0.001:
                node.children, node.estimate = 0, leaf_estimate(node.weight, node.errors, *limit)
                continue
            node.grown_errors, step = errors, PRUNE
        if step == PRUNE:
            arena, raised = prune_node(bins, drafts, (index, begin, end), arena, totals, limit)
            if raised:
                waiting.append((index, begin, end, RECOUNT))
            continue

        node.weight, node.errors = weigh(arena[begin:end], totals)
        if step == GROW:
            node.children, node.first_child, node.grown_errors = 0, n_drafts, node.errors
            if node.errors > TINY and node.weight >= least:
                column, cut = choose_test(search, arena[begin:end], totals, whole / len(totals))
                if column != NO_TEST:
                    n_bins = bins.start[column + 1] - bins.start[column] - 1
                    node.column, node.cut = column, cut
                    node.children = n_bins if bins.categorical[column] else 2
                    n_drafts += node.children
                    drafts = with_room(drafts, n_drafts)
                    node = drafts[index]
        if node.children == 0:
            node.estimate = leaf_estimate(node.weight, node.errors, *limit)
            continue
        waiting.append((index, begin, end, COLLAPSE if step == GROW else PRUNE))
        arena, bounds = partition(bins, node, arena, begin, end)
        for child in range(node.children):
            waiting.append((node.first_child + child, bounds[child], bounds[child + 1], step))
    return drafts, arena, n_drafts
