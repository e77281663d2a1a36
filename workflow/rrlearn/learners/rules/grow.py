"""Grow one rule, for RIPPER and SLIPPER.

A rule is an int64 array with a line (column, lowest bin, highest bin) for each condition.
"""

from typing import NamedTuple

import numpy as np

from rrlearn.learners.base import ENTRY, Problems
from rrlearn.learners.binning import Bins
from rrlearn.learners.tally import Cells, make_cells, tally
from rrlearn.support.jit import compiled, random_below

MAX_CONDITIONS = 128
MIN_POSITIVES = 2.0  # that a condition must cover, under FOIL's gain
TINY = 1e-9


class Workspace(NamedTuple):
    """Buffers that all problems of a batch reuse."""

    bins: Bins
    cells: Cells
    slots: np.ndarray
    grow: np.ndarray
    prune: np.ndarray
    covered: np.ndarray
    places: np.ndarray
    rule: np.ndarray
    random: np.ndarray


def make_workspace(bins: Bins, problems: Problems) -> Workspace:
    size = int(np.diff(problems.start).max()) + 1
    grow, prune, covered = np.empty((3, size), ENTRY)
    return Workspace(
        bins,
        make_cells(bins, problems),
        np.arange(2),
        grow,
        prune,
        covered,
        np.empty(size, np.uint32),
        np.empty((MAX_CONDITIONS, 3), np.int64),
        np.zeros(1, np.uint64),
    )


@compiled
def class_weights(entries: np.ndarray) -> tuple[float, float]:
    """The negative and the positive weight."""
    negative = positive = 0.0
    for entry in entries:
        negative += entry.weight * (1 - np.int64(entry.label))
        positive += entry.weight * entry.label
    return negative, positive


@compiled
def split(
    work: Workspace, entries: np.ndarray, taken: np.ndarray, unfit_to_prune: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Split the entries that are not taken 2:1 in each class, into a grow and a prune set."""
    grow, prune, random = work.grow, work.prune, work.random
    left, wanted = np.zeros(2, np.int64), np.zeros(2, np.int64)
    for index in range(len(entries)):
        left[entries[index].label] += taken[index] == 0
    for label in range(2):
        wanted[label] = left[label] - left[label] // 3
    n_grow = n_prune = 0
    for index in range(len(entries)):
        if taken[index] == 0:
            entry = entries[index]
            grows = random_below(random, left[entry.label]) < wanted[entry.label]
            left[entry.label] -= 1
            wanted[entry.label] -= grows
            # Writing to both sets and advancing one avoids a branch that no processor can guess.
            grow[np.uint64(n_grow)] = prune[np.uint64(n_prune)] = entry
            n_grow += grows
            n_prune += (not grows) & (unfit_to_prune[index] == 0)
    return grow[:n_grow], prune[:n_prune]


@compiled
def narrow(work: Workspace, entries: np.ndarray, condition: np.ndarray) -> np.ndarray:
    """The entries that meet the condition, in a buffer that the next call overwrites."""
    codes, covered = work.bins.by_column[condition[0]], work.covered
    low, span = condition[1], np.uint64(condition[2] - condition[1])
    count = 0
    for entry in entries:
        meets = np.uint64(codes[entry.row] - low) <= span
        covered[np.uint64(count)] = entry
        count += 1 if meets else 0
    return covered[:count]


@compiled
def coverage(work: Workspace, entries: np.ndarray, rule: np.ndarray) -> np.ndarray:
    """The places of the entries that the rule covers."""
    places, count = work.places, len(entries)
    for index in range(count):
        places[index] = index
    for line in range(len(rule)):
        codes = work.bins.by_column[rule[line, 0]]
        low, span = rule[line, 1], np.uint64(rule[line, 2] - rule[line, 1])
        kept = 0
        for index in range(count):
            place = places[np.uint64(kept)] = places[index]
            kept += 1 if np.uint64(codes[entries[place].row] - low) <= span else 0
        count = kept
    return places[:count].copy()


@compiled
def grow_rule(work: Workspace, entries: np.ndarray, stem: np.ndarray, foil: bool) -> np.ndarray:
    """Extend `stem` greedily, by FOIL's gain or else by SLIPPER's √W₊ − √W₋."""
    rule, length = work.rule, len(stem)
    for line in range(length):
        rule[line, 0], rule[line, 1], rule[line, 2] = stem[line, 0], stem[line, 1], stem[line, 2]
        entries = narrow(work, entries, rule[line])
    while length < MAX_CONDITIONS:
        negative, positive = class_weights(entries)
        if negative == 0 or positive == 0 or (foil and positive < MIN_POSITIVES):
            break
        tally(work.bins, entries, work.slots, np.int64(1), work.cells)
        if not _best_condition(work.bins, work.cells, negative, positive, foil, rule[length]):
            break
        entries = narrow(work, entries, rule[length])
        length += 1
    return rule[:length].copy()


@compiled
def _best_condition(
    bins: Bins, cells: Cells, negative: float, positive: float, foil: bool, condition: np.ndarray
) -> bool:
    """Write the best condition, if any improves the rule. Only bins with positives can bound it."""
    ids, weights = cells.ids, cells.weights
    precision = (positive + 1) / (positive + negative + 1)
    surprise = -np.log(precision)
    best = floor = TINY if foil else np.sqrt(positive) - np.sqrt(negative) + TINY
    for column in range(len(bins.categorical)):
        first_bin, last_bin = bins.start[column] + 1, bins.start[column + 1] - 1
        cell, end = cells.start[column], cells.start[column + 1]
        known_negative, known_positive = negative, positive
        while cell < end and ids[cell] >> 1 < first_bin:
            known_negative -= weights[cell] * (1 - (ids[cell] & 1))
            known_positive -= weights[cell] * (ids[cell] & 1)
            cell += 1
        categorical = bins.categorical[column]
        n_below = p_below = n_before = 0.0
        for at in range(np.uint64(cell), np.uint64(end)):
            if not ids[at] & 1:
                n_before = n_below
                n_below += weights[at]
                continue
            if at == cell or ids[at - np.uint64(1)] != ids[at] - 1:
                n_before = n_below  # the bin holds no negatives
            here, p_before = ids[at] >> 1, p_below
            p_below += weights[at]
            if categorical:
                p, n, low = weights[at], n_below - n_before, here
            else:
                p, n, low = known_positive - p_before, known_negative - n_before, first_bin
                worth = _worth(p, max(n, 0.0), precision, surprise, foil, best)
                if worth > best and here > first_bin:
                    best, condition[0], condition[1], condition[2] = worth, column, here, last_bin
                p, n = p_below, n_below
            worth = _worth(p, n, precision, surprise, foil, best)
            if worth > best and (categorical or here < last_bin):
                best, condition[0], condition[1], condition[2] = worth, column, low, here
    return best > floor


@compiled
def _worth(p: float, n: float, precision: float, surprise: float, foil: bool, best: float) -> float:
    """What covering p positives and n negatives is worth, or `best` if that is plainly no more."""
    if not foil:
        return np.sqrt(p) - np.sqrt(n) if p > n or best < 0 else best
    top, bottom = p + 1, p + n + 1
    # Two upper bounds on the logarithm spare most calls to it.
    hopeless = (
        (p < MIN_POSITIVES)
        | (p * (top - precision * bottom) <= best * precision * bottom)
        | (p * (surprise * (top + bottom) - 2 * n) <= best * (top + bottom))
    )
    return best if hopeless else p * (np.log(top / bottom) + surprise)
