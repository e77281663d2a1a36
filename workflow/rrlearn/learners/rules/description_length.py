"""RIPPER's description length, in bits: what it costs to send the rules and their exceptions."""

import numpy as np

from rrlearn.learners.base import NEGATIVE, POSITIVE
from rrlearn.learners.binning import Bins
from rrlearn.learners.tally import BINARY_SHIFT, Histogram
from rrlearn.support.jit import compiled

EMPTY = 1e-9  # a smaller weight is what rounding has left of 0
MIN_SHARE = 1e-12  # keeps the logarithms finite


@compiled
def count_conditions(bins: Bins, cells: Histogram) -> int:
    """The possible conditions in tallied rows: one for a category, two for a numeric value."""
    total = 0
    for column in range(len(bins.categorical)):
        previous_bin = bins.start[column]  # that of missing values, which thus does not count
        n_values = 0
        for cell in range(cells.start[column], cells.start[column + 1]):
            this_bin = cells.ids[cell] >> BINARY_SHIFT
            n_values += this_bin != previous_bin  # avoids a branch
            previous_bin = this_bin
        total += n_values if bins.categorical[column] else 2 * n_values
    return total


@compiled
def rule_bits(length: int, n_conditions: int) -> float:
    """The bits of a rule that has `length` of the `n_conditions` possible conditions."""
    if length == 0:
        return 0.0
    length_bits = np.log2(length)
    if length > 1:
        length_bits += 2 * np.log2(np.log2(length))
    condition_bits = _subset_bits(float(n_conditions), float(length), float(length))
    return (length_bits + condition_bits) / 2  # Cohen's allowance for redundant conditions


@compiled
def exception_bits(totals: np.ndarray, covered: np.ndarray) -> float:
    """The bits that name the rows which a rule set gets wrong.

    `totals` has the negative and the positive weight of all rows, and `covered` of the covered.
    """
    total = totals[NEGATIVE] + totals[POSITIVE]
    inside = covered[NEGATIVE] + covered[POSITIVE]
    outside = total - inside
    false_positives = covered[NEGATIVE]
    false_negatives = totals[POSITIVE] - covered[POSITIVE]
    errors = false_positives + false_negatives
    if inside > outside:
        expected_inside = totals[POSITIVE] / total * errors
        expected_outside = false_negatives
    else:
        expected_inside = false_positives
        expected_outside = totals[NEGATIVE] / total * errors
    return (
        np.log2(total + 1)
        + _subset_bits(inside, false_positives, expected_inside)
        + _subset_bits(outside, false_negatives, expected_outside)
    )


@compiled
def _subset_bits(size: float, chosen: float, expected: float) -> float:
    """The cost of naming `chosen` of `size` items to a reader who expects `expected`."""
    if size < EMPTY:
        return 0.0
    share = min(max(expected / size, MIN_SHARE), 1 - MIN_SHARE)
    return -chosen * np.log2(share) - (size - chosen) * np.log2(1 - share)
