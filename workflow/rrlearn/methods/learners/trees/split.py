"""Choose a node's test by its gain ratio, from the node's histogram.

Information is in bits times weight. For class weights w with the sum W, it is W lg W − Σ w lg w.
Each x lg x in such a sum is called a term.
"""

from typing import NamedTuple

import numpy as np

from rrlearn.methods.learners.base import Problems
from rrlearn.methods.learners.binning import Bins
from rrlearn.methods.learners.tally import Histogram, make_cells, tally
from rrlearn.support.jit import compiled, inlined

TINY = 1e-9  # a smaller difference is put down to rounding
MIN_SIDE_SHARE = 0.1  # of the weight of an average class, that each side of a cut needs
MAX_MIN_SIDE = 25.0  # but no side needs more than this

_WHOLE_NUMBERS = np.arange(4096)
_X_LOG_X = _WHOLE_NUMBERS * np.log2(np.maximum(_WHOLE_NUMBERS, 1))

NO_TEST = -1
MANY_ROWS_A_CLASS = 500  # from here to twice as many, the least gain that a test needs shifts
COLUMN_COST_FACTOR = 0.9  # on the bits that name a column
GAIN_SLACK = 0.001  # by which a test may miss the least gain


class Search(NamedTuple):
    """The settings and buffers of the search."""

    bins: Bins
    cells: Histogram
    min_rows: float
    slots: np.ndarray  # numbers the classes that a node holds
    known: np.ndarray  # by slot: the weight on which a column is known
    left: np.ndarray  # by slot: its part left of the cut
    terms: np.ndarray  # by slot: its term in the entropy of both sides
    gains: np.ndarray  # by column
    ratios: np.ndarray  # by column
    cuts: np.ndarray  # by column: the last cell left of its best cut


class _Split(NamedTuple):
    """How good a column's best test is."""

    information: float  # that is left in its branches; infinite if no test is admissible
    branch_terms: float  # the sum of the terms of its branches' weights
    cut: int  # of a numeric test, the last cell on the left


def make_search(bins: Bins, problems: Problems, min_rows: float) -> Search:
    """Make buffers with room for any of the problems."""
    n_columns = len(bins.categorical)
    return Search(
        bins=bins,
        cells=make_cells(bins, problems),
        min_rows=min_rows,
        slots=np.zeros(problems.n_classes, np.int64),
        known=np.zeros(problems.n_classes),
        left=np.zeros(problems.n_classes),
        terms=np.zeros(problems.n_classes),
        gains=np.zeros(n_columns),
        ratios=np.zeros(n_columns),
        cuts=np.zeros(n_columns, np.int64),
    )


@compiled
def x_log_x(x: float) -> float:
    """Compute x lg x. Most weights are small whole numbers, which are looked up."""
    whole = np.int64(x)
    if whole == x and whole < len(_X_LOG_X):
        return _X_LOG_X[np.uint64(whole)]
    return x * np.log2(x) if x > TINY else 0.0


@compiled
def rate_columns(search: Search, totals: np.ndarray, weight: float, shift: int) -> None:
    """Fill in each column's gain, gain ratio and best cut from the histogram `search.cells`.

    `totals` is the node's weight by slot, and `weight` their sum.
    """
    ids = search.cells.ids
    weights = search.cells.weights
    start = search.cells.start
    known = search.known
    left = search.left
    terms = search.terms
    min_rows = search.min_rows
    slot_mask = (1 << shift) - 1
    node_term = x_log_x(weight)
    total_terms = np.empty(len(totals))
    for slot in range(len(totals)):
        total_terms[slot] = x_log_x(totals[slot])

    for column in range(len(search.gains)):
        first = start[column]
        end = start[column + 1]
        known_weight = weight
        for slot in range(len(totals)):
            known[slot] = totals[slot]
            left[slot] = 0.0
            terms[slot] = total_terms[slot]
        while first < end and ids[first] >> shift == search.bins.start[column]:  # missing values
            slot = ids[first] & slot_mask
            known[slot] = max(known[slot] - weights[first], 0.0)
            terms[slot] = x_log_x(known[slot])
            known_weight -= weights[first]
            first += 1
        search.gains[column] = 0.0
        if first == end or ids[first] >> shift == ids[end - 1] >> shift:  # fewer than two values
            continue
        term_sum = 0.0
        for slot in range(len(totals)):
            term_sum += terms[slot]
        known_term = node_term if known_weight == weight else x_log_x(known_weight)
        information_before = known_term - term_sum

        if search.bins.categorical[column]:
            split = _split_by_category(ids, weights, first, end, shift, min_rows)
        else:
            by_class_size = min(MAX_MIN_SIDE, MIN_SIDE_SHARE * known_weight / len(known))
            min_side = max(min_rows, by_class_size) - TINY
            split = _best_cut(
                ids,
                weights,
                first,
                end,
                shift,
                min_side,
                known,
                left,
                terms,
                known_weight,
                term_sum,
            )
        if split.information == np.inf:
            continue
        gained = information_before - split.information
        missing_term = x_log_x(max(weight - known_weight, 0.0))
        split_information = node_term - split.branch_terms - missing_term
        search.gains[column] = gained / weight
        search.ratios[column] = gained / split_information
        search.cuts[column] = split.cut


@inlined
def _split_by_category(
    ids: np.ndarray, weights: np.ndarray, first: int, end: int, shift: int, min_rows: float
) -> _Split:
    """Rate a branch for each bin of the cells from `first` to `end`."""
    information = branch_terms = branch_weight = 0.0
    n_large = 0
    for cell in range(first, end):
        branch_weight += weights[cell]
        information -= x_log_x(weights[cell])
        if ids[cell + 1] >> shift != ids[cell] >> shift:  # the bin's last cell
            n_large += branch_weight >= min_rows - TINY  # avoids a branch
            branch_terms += x_log_x(branch_weight)
            branch_weight = 0.0
    if n_large < 2:
        return _Split(np.inf, 0.0, cut=0)
    return _Split(information + branch_terms, branch_terms, cut=0)


@inlined
def _best_cut(
    ids: np.ndarray,
    weights: np.ndarray,
    first: int,
    end: int,
    shift: int,
    min_side: float,
    known: np.ndarray,
    left: np.ndarray,
    terms: np.ndarray,
    known_weight: float,
    term_sum: float,
) -> _Split:
    """Move the cells from `first` to `end` to the left side one by one, and rate the best cut.

    The arrays come singly, since numba would count a reference to each array of a `Search`.
    """
    slot_mask = (1 << shift) - 1
    max_left = known_weight - min_side
    information = np.inf
    branch_terms = left_weight = 0.0
    n_cuts = best_cut = 0
    previous_bin = -1
    for cell in range(first, end - 1):
        at = np.uint64(cell)
        this_bin = ids[at] >> shift
        slot = np.uint64(ids[at] & slot_mask)
        next_id = ids[at + np.uint64(1)]
        opens_bin = this_bin != previous_bin
        previous_bin = this_bin
        left[slot] += weights[at]
        left_weight += weights[at]
        if left_weight > max_left:
            break
        # Here and below, `&` and adding a comparison avoid branches.
        admissible = (next_id >> shift != this_bin) & (left_weight >= min_side)
        n_cuts += admissible
        # Between two bins that hold only one class, the best cut lies only at the limits.
        same_class_next = next_id & slot_mask == ids[at] & slot_mask
        next_closes_bin = ids[at + np.uint64(2)] >> shift != next_id >> shift
        within_limits = (n_cuts != 1) & (left_weight + weights[at + np.uint64(1)] <= max_left)
        if opens_bin & same_class_next & next_closes_bin & within_limits:
            continue
        term = x_log_x(left[slot]) + x_log_x(max(known[slot] - left[slot], 0.0))
        term_sum += term - terms[slot]
        terms[slot] = term
        if admissible:
            side_terms = x_log_x(left_weight) + x_log_x(known_weight - left_weight)
            if side_terms - term_sum < information - TINY:
                information = side_terms - term_sum
                branch_terms = side_terms
                best_cut = cell
    if n_cuts > 0:
        information += np.log2(n_cuts)  # the cost of naming the cut
    return _Split(information, branch_terms, best_cut)


class NodeTest(NamedTuple):
    """The test that a node is to make."""

    column: int  # or NO_TEST
    cut: int  # for a numeric column, the last bin on the left


@compiled
def choose_test(
    search: Search, entries: np.ndarray, totals: np.ndarray, rows_a_class: float
) -> NodeTest:
    """Find the test with the highest gain ratio, among those whose gain is high enough.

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
    share_of_cost = min(max(rows_a_class / MANY_ROWS_A_CLASS - 1, 0.0), 1.0)
    from_mean = (1 - share_of_cost) * gain_sum / n_useful
    from_cost = share_of_cost * COLUMN_COST_FACTOR * np.log2(n_useful) / weight
    min_gain = from_mean + from_cost - GAIN_SLACK
    best = NO_TEST
    best_ratio = 0.0
    for column in range(len(gains)):
        gain = gains[column]
        if gain > TINY and gain >= min_gain and ratios[column] > best_ratio + TINY:
            best = column
            best_ratio = ratios[column]
    return best
