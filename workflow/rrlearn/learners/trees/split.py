"""Choose a node's test by gain ratio. Information is in bits times weight."""

from typing import NamedTuple

import numpy as np

from rrlearn.learners.base import Problems
from rrlearn.learners.binning import Bins
from rrlearn.learners.tally import Cells, make_cells, tally
from rrlearn.support.jit import compiled

TINY = 1e-9
NO_TEST = -1
_WHOLE_NUMBERS = np.arange(4096) * np.log2(np.maximum(np.arange(4096), 1))


class Search(NamedTuple):
    """The settings and buffers of the search."""

    bins: Bins
    cells: Cells
    min_rows: float
    slots: np.ndarray  # numbers the classes that a node holds
    known: np.ndarray  # by slot: the weight on which a column is known
    left: np.ndarray  # by slot: its part left of the cut
    terms: np.ndarray  # by slot: its term in the entropy of both sides
    gains: np.ndarray  # by column
    ratios: np.ndarray
    cuts: np.ndarray


def make_search(bins: Bins, problems: Problems, min_rows: float) -> Search:
    known, left, terms = np.zeros((3, problems.n_classes))
    gains, ratios = np.zeros((2, len(bins.categorical)))
    slots, cuts = np.zeros(problems.n_classes, np.int64), np.zeros(len(gains), np.int64)
    cells = make_cells(bins, problems)
    return Search(bins, cells, min_rows, slots, known, left, terms, gains, ratios, cuts)


@compiled
def x_log_x(x: float) -> float:
    whole = np.int64(x)
    if whole == x and whole < len(_WHOLE_NUMBERS):
        return _WHOLE_NUMBERS[np.uint64(whole)]
    return x * np.log2(x) if x > TINY else 0.0


@compiled
def choose_test(
    search: Search, entries: np.ndarray, totals: np.ndarray, rows_a_class: float
) -> tuple[int, int]:
    """The column to test, or NO_TEST, and for a numeric one the last bin of its left side."""
    weight, n_slots, shift = 0.0, 0, 0
    present = np.empty(len(totals))
    for label in range(len(totals)):
        if totals[label] > 0:
            search.slots[label], present[n_slots] = n_slots, totals[label]
            weight += totals[label]
            n_slots += 1
    while 1 << shift < n_slots:
        shift += 1
    tally(search.bins, entries, search.slots, shift, search.cells)
    _rate_columns(search, present[:n_slots], weight, shift)

    gains, ratios = search.gains, search.ratios
    useful, gain_sum = 0, 0.0
    for gain in gains:
        useful += gain > TINY
        gain_sum += gain * (gain > TINY)
    if useful == 0:
        return NO_TEST, 0
    # With many rows a class, C5.0 moves the bar from the mean gain to the cost of naming a column.
    plenty = min(max(rows_a_class / 500 - 1, 0.0), 1.0)
    bar = (1 - plenty) * gain_sum / useful + plenty * 0.9 * np.log2(useful) / weight - 0.001
    best, highest = NO_TEST, 0.0
    for column in range(len(gains)):
        if gains[column] > TINY and gains[column] >= bar and ratios[column] > highest + TINY:
            best, highest = column, ratios[column]
    if best == NO_TEST or search.bins.categorical[best]:
        return best, 0
    # The threshold is the largest training value not above the middle of the gap.
    low, high = search.bins.low, search.bins.high
    cell = search.cuts[best]
    cut, above = search.cells.ids[cell] >> shift, search.cells.ids[cell + 1] >> shift
    middle = high[cut] / 2 + low[above] / 2
    while cut + 1 < above and high[cut + 1] <= middle:
        cut += 1
    return best, cut


@compiled
def _rate_columns(search: Search, totals: np.ndarray, weight: float, shift: int) -> None:
    """Fill in each column's gain, gain ratio and best cut."""
    ids, weights, start = search.cells.ids, search.cells.weights, search.cells.start
    known, left, terms, min_rows = search.known, search.left, search.terms, search.min_rows
    mask, whole = (1 << shift) - 1, x_log_x(weight)
    total_terms = np.empty(len(totals))
    for slot in range(len(totals)):
        total_terms[slot] = x_log_x(totals[slot])

    for column in range(len(search.gains)):
        first, end, known_weight = start[column], start[column + 1], weight
        for slot in range(len(totals)):
            known[slot], left[slot], terms[slot] = totals[slot], 0.0, total_terms[slot]
        while first < end and ids[first] >> shift == search.bins.start[column]:
            slot = ids[first] & mask
            known[slot] = max(known[slot] - weights[first], 0.0)
            terms[slot] = x_log_x(known[slot])
            known_weight -= weights[first]
            first += 1
        search.gains[column] = 0.0
        if first == end or ids[first] >> shift == ids[end - 1] >> shift:
            continue
        term_sum = 0.0
        for slot in range(len(totals)):
            term_sum += terms[slot]
        before = (whole if known_weight == weight else x_log_x(known_weight)) - term_sum

        side = after = branch_terms = 0.0
        if search.bins.categorical[column]:
            large = 0
            for cell in range(first, end):
                side += weights[cell]
                after -= x_log_x(weights[cell])
                if ids[cell + 1] >> shift != ids[cell] >> shift:
                    large += side >= min_rows - TINY
                    branch_terms += x_log_x(side)
                    side = 0.0
            if large < 2:
                continue
            after += branch_terms
        else:
            least = max(min_rows, min(25.0, 0.1 * known_weight / len(known))) - TINY
            most, n_cuts, after, previous = known_weight - least, 0, np.inf, -1
            for cell in range(first, end - 1):
                at = np.uint64(cell)
                here, own = ids[at] >> shift, np.uint64(ids[at] & mask)
                following, alone = ids[at + np.uint64(1)], here != previous
                previous = here
                left[own] += weights[at]
                side += weights[at]
                if side > most:
                    break
                admissible = (following >> shift != here) & (side >= least)
                n_cuts += admissible
                # Between two bins that hold only one class, the best cut lies only at the limits.
                if (
                    alone
                    & (following & mask == ids[at] & mask)
                    & (ids[at + np.uint64(2)] >> shift != following >> shift)
                    & (n_cuts != 1)
                    & (side + weights[at + np.uint64(1)] <= most)
                ):
                    continue
                term = x_log_x(left[own]) + x_log_x(max(known[own] - left[own], 0.0))
                term_sum += term - terms[own]
                terms[own] = term
                if admissible:
                    sides = x_log_x(side) + x_log_x(known_weight - side)
                    if sides - term_sum < after - TINY:
                        after, branch_terms, search.cuts[column] = sides - term_sum, sides, cell
            if n_cuts == 0:
                continue
            after += np.log2(n_cuts)
        search.gains[column] = (before - after) / weight
        split_information = whole - branch_terms - x_log_x(max(weight - known_weight, 0.0))
        search.ratios[column] = (before - after) / split_information
