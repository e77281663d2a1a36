"""Grow one rule, for RIPPER and SLIPPER.

A rule is an int64 array of shape (conditions, 3). A condition is a COLUMN, and the LOW and the HIGH
end of a range of its bins.
"""

from typing import NamedTuple

import numpy as np

from rrlearn.methods.learners.base import ENTRY, NEGATIVE, Problems
from rrlearn.methods.learners.binning import Bins
from rrlearn.methods.learners.rules.model import COLUMN, HIGH, LOW
from rrlearn.methods.learners.tally import BINARY_MASK, BINARY_SHIFT, Histogram, make_cells, tally
from rrlearn.support.jit import compiled, random_below

MAX_CONDITIONS = 128
MIN_POSITIVES = 2.0  # that a condition must cover, under FOIL's gain
PRUNE_ONE_IN = 3
TINY = 1e-9  # a smaller difference is put down to rounding


class Workspace(NamedTuple):
    """Buffers that all problems of a batch reuse."""

    bins: Bins
    cells: Histogram
    slots: np.ndarray  # for `tally`: each label stands for itself
    grow: np.ndarray  # for `split_grow_prune`
    prune: np.ndarray
    covered: np.ndarray  # for `apply_condition`
    indices: np.ndarray  # for `covered_indices`
    rule: np.ndarray  # for `grow_rule`; `rule[:0]` serves as the empty rule
    random: np.ndarray  # the state of `random_below`


class ClassWeights(NamedTuple):
    """The weight of each class among some entries."""

    negative: float
    positive: float


class GrowPrune(NamedTuple):
    """The entries to grow a rule on, and those to prune it on."""

    grow: np.ndarray
    prune: np.ndarray


def make_workspace(bins: Bins, problems: Problems) -> Workspace:
    """Make buffers with room for any of the problems."""
    size = int(np.diff(problems.start).max()) + 1  # a loop without branches writes one too many
    return Workspace(
        bins=bins,
        cells=make_cells(bins, problems),
        slots=np.arange(2),
        grow=np.empty(size, ENTRY),
        prune=np.empty(size, ENTRY),
        covered=np.empty(size, ENTRY),
        indices=np.empty(size, np.uint32),
        rule=np.empty((MAX_CONDITIONS, 3), np.int64),
        random=np.zeros(1, np.uint64),
    )


@compiled
def class_weights(entries: np.ndarray) -> ClassWeights:
    """Sum the weights of each class."""
    negative = positive = 0.0
    for entry in entries:  # multiplying by the label avoids a branch
        negative += entry.weight * (1 - np.int64(entry.label))
        positive += entry.weight * entry.label
    return ClassWeights(negative, positive)


@compiled
def split_grow_prune(
    work: Workspace, entries: np.ndarray, left_out: np.ndarray, left_out_of_prune: np.ndarray
) -> GrowPrune:
    """Split each class 2:1 at random, into buffers that the next call overwrites.

    An entry takes no part if `left_out` is not 0 for it, and with `left_out_of_prune` is dropped
    only if it is drawn for the prune set.
    """
    grow = work.grow
    prune = work.prune
    random = work.random
    remaining = np.zeros(2, np.int64)  # in each class
    wanted = np.zeros(2, np.int64)  # of those, by the grow set
    for index in range(len(entries)):
        remaining[entries[index].label] += left_out[index] == 0  # avoids a branch
    for label in range(2):
        wanted[label] = remaining[label] - remaining[label] // PRUNE_ONE_IN
    n_grow = n_prune = 0
    for index in range(len(entries)):
        if left_out[index] == 0:
            entry = entries[index]
            grows = random_below(random, remaining[entry.label]) < wanted[entry.label]
            remaining[entry.label] -= 1
            # Writing to both sets and advancing one avoids a branch that no processor can guess.
            grow[np.uint64(n_grow)] = entry
            prune[np.uint64(n_prune)] = entry
            wanted[entry.label] -= grows
            n_grow += grows
            n_prune += (not grows) & (left_out_of_prune[index] == 0)
    return GrowPrune(grow[:n_grow], prune[:n_prune])


@compiled
def apply_condition(work: Workspace, entries: np.ndarray, condition: np.ndarray) -> np.ndarray:
    """Return the entries that meet the condition, in a buffer that the next call overwrites."""
    codes = work.bins.by_column[condition[COLUMN]]
    covered = work.covered
    low = condition[LOW]
    span = np.uint64(condition[HIGH] - low)
    count = 0
    for entry in entries:
        # Unsigned, a bin below `low` wraps around, so that one comparison checks both ends.
        meets = np.uint64(codes[entry.row] - low) <= span
        covered[np.uint64(count)] = entry  # writing every entry avoids a branch
        count += 1 if meets else 0
    return covered[:count]


@compiled
def covered_indices(work: Workspace, entries: np.ndarray, rule: np.ndarray) -> np.ndarray:
    """Index the entries that the rule covers. It filters as `apply_condition` does."""
    indices = work.indices
    count = len(entries)
    for at in range(count):
        indices[at] = at
    for line in range(len(rule)):
        codes = work.bins.by_column[rule[line, COLUMN]]
        low = rule[line, LOW]
        span = np.uint64(rule[line, HIGH] - low)
        kept = 0
        for at in range(count):
            index = indices[at]
            indices[np.uint64(kept)] = index
            meets = np.uint64(codes[entries[index].row] - low) <= span
            kept += 1 if meets else 0
        count = kept
    return indices[:count].copy()


@compiled
def grow_rule(work: Workspace, entries: np.ndarray, initial: np.ndarray, foil: bool) -> np.ndarray:
    """Extend the `initial` rule greedily, by FOIL's gain or else by SLIPPER's √W₊ − √W₋."""
    rule = work.rule
    length = len(initial)
    for line in range(length):
        rule[line, COLUMN] = initial[line, COLUMN]
        rule[line, LOW] = initial[line, LOW]
        rule[line, HIGH] = initial[line, HIGH]
        entries = apply_condition(work, entries, rule[line])
    while length < MAX_CONDITIONS:
        negative, positive = class_weights(entries)
        if negative == 0 or positive == 0 or (foil and positive < MIN_POSITIVES):
            break
        tally(work.bins, entries, work.slots, np.int64(BINARY_SHIFT), work.cells)
        found = _best_condition(work.bins, work.cells, negative, positive, foil, rule[length])
        if not found:
            break
        entries = apply_condition(work, entries, rule[length])
        length += 1
    return rule[:length].copy()


@compiled
def _best_condition(
    bins: Bins,
    cells: Histogram,
    negative: float,
    positive: float,
    foil: bool,
    condition: np.ndarray,
) -> bool:
    """Write the best `condition`, if any improves the rule. Only a bin with positives bounds it."""
    ids = cells.ids
    weights = cells.weights
    precision = (positive + 1) / (positive + negative + 1)
    information = -np.log(precision)
    baseline = TINY if foil else np.sqrt(positive) - np.sqrt(negative) + TINY
    best = baseline
    for column in range(len(bins.categorical)):
        first_bin = bins.start[column] + 1  # after that of missing values
        last_bin = bins.start[column + 1] - 1
        first = cells.start[column]
        end = cells.start[column + 1]
        known_negative = negative
        known_positive = positive
        while first < end and ids[first] >> BINARY_SHIFT < first_bin:
            label = ids[first] & BINARY_MASK  # multiplying by it avoids a branch
            known_negative -= weights[first] * (1 - label)
            known_positive -= weights[first] * label
            first += 1
        categorical = bins.categorical[column]
        # Positive and negative weight: `_before` leaves the current bin out, `_up_to` includes it.
        n_before = n_up_to = p_up_to = 0.0
        for cell in range(np.uint64(first), np.uint64(end)):
            if ids[cell] & BINARY_MASK == NEGATIVE:
                n_before = n_up_to
                n_up_to += weights[cell]
                continue
            if cell == first or ids[cell - np.uint64(1)] != ids[cell] - 1:
                n_before = n_up_to  # the bin holds no negatives
            this_bin = ids[cell] >> BINARY_SHIFT
            p_before = p_up_to
            p_up_to += weights[cell]
            if categorical:  # column = value
                p = weights[cell]
                n = n_up_to - n_before
                low = this_bin
            else:  # column ≥ value, and then column ≤ value
                p = known_positive - p_before
                n = max(known_negative - n_before, 0.0)
                gain = _gain(p, n, precision, information, foil, best)
                if gain > best and this_bin > first_bin:
                    best = gain
                    condition[COLUMN] = column
                    condition[LOW] = this_bin
                    condition[HIGH] = last_bin
                p = p_up_to
                n = n_up_to
                low = first_bin
            gain = _gain(p, n, precision, information, foil, best)
            if gain > best and (categorical or this_bin < last_bin):
                best = gain
                condition[COLUMN] = column
                condition[LOW] = low
                condition[HIGH] = this_bin
    return best > baseline


@compiled
def _gain(
    p: float, n: float, precision: float, information: float, foil: bool, best: float
) -> float:
    """Compute the gain of covering p positives and n negatives, or `best` if plainly no higher.

    `precision` is that of the rule so far, and `information` is −ln(precision).
    """
    if not foil:
        if p > n or best < 0:
            return np.sqrt(p) - np.sqrt(n)
        return best
    right = p + 1
    covered = p + n + 1
    # Two bounds spare most logarithms: ln x ≤ x − 1, and up to 1 also ln x ≤ 2(x − 1)/(x + 1).
    # Unlike `or`, `|` needs no branch.
    hopeless = (
        (p < MIN_POSITIVES)
        | (p * (right - precision * covered) <= best * precision * covered)
        | (p * (information * (right + covered) - 2 * n) <= best * (right + covered))
    )
    if hopeless:
        return best
    return p * (np.log(right / covered) + information)
