"""Choose a node's test by gain ratio."""

from typing import NamedTuple

import numpy as np

from rrlearn.learners.tally import tally
from rrlearn.learners.trees.gain import TINY, Search, rate_columns
from rrlearn.support.jit import compiled, inlined

NO_TEST = -1
MANY_ROWS_A_CLASS = 500  # from here to twice as many, the least gain that a test needs shifts
COLUMN_COST_FACTOR = 0.9  # on the bits that name a column
GAIN_SLACK = 0.001  # by which a test may miss the least gain


class NodeTest(NamedTuple):
    """The test that a node is to make."""

    column: int  # or NO_TEST
    cut: int  # for a numeric column, the last bin on the left


@compiled
def choose_test(
    search: Search, entries: np.ndarray, totals: np.ndarray, rows_a_class: float
) -> NodeTest:
    """The test with the highest gain ratio, among those whose gain is high enough.

    `totals` has each class's weight in the node, and `rows_a_class` an average class's at the root.
    """
    # Numbering only the classes that are present keeps the histogram small.
    slot_totals = np.empty(len(totals))
    n_slots = 0
    weight = 0.0
    for label in range(len(totals)):
        if totals[label] > 0:
            search.slots[label] = n_slots
            slot_totals[n_slots] = totals[label]
            weight += totals[label]
            n_slots += 1
    shift = 0
    while 1 << shift < n_slots:
        shift += 1
    tally(search.bins, entries, search.slots, shift, search.cells)
    rate_columns(search, slot_totals[:n_slots], weight, shift)

    column = _best_column(search.gains, search.ratios, weight, rows_a_class)
    if column == NO_TEST or search.bins.categorical[column]:
        return NodeTest(column, 0)
    # The threshold is the largest training value not above the midpoint of the two sides.
    high = search.bins.high
    cell = search.cuts[column]
    cut = search.cells.ids[cell] >> shift
    first_right = search.cells.ids[cell + 1] >> shift
    midpoint = high[cut] / 2 + search.bins.low[first_right] / 2
    while cut + 1 < first_right and high[cut + 1] <= midpoint:
        cut += 1
    return NodeTest(column, cut)


@inlined
def _best_column(gains: np.ndarray, ratios: np.ndarray, weight: float, rows_a_class: float) -> int:
    n_useful = 0
    gain_sum = 0.0
    for gain in gains:
        useful = gain > TINY  # as a number, it avoids a branch
        n_useful += useful
        gain_sum += gain * useful
    if n_useful == 0:
        return NO_TEST
    # With many rows a class, C5.0 moves the bar from the mean gain to the cost of naming a column.
    blend = min(max(rows_a_class / MANY_ROWS_A_CLASS - 1, 0.0), 1.0)
    from_mean = (1 - blend) * gain_sum / n_useful
    from_cost = blend * COLUMN_COST_FACTOR * np.log2(n_useful) / weight
    min_gain = from_mean + from_cost - GAIN_SLACK
    best = NO_TEST
    best_ratio = 0.0
    for column in range(len(gains)):
        gain = gains[column]
        if gain > TINY and gain >= min_gain and ratios[column] > best_ratio + TINY:
            best = column
            best_ratio = ratios[column]
    return best
