"""RIPPER's description length, in bits: what it costs to send the rules and their exceptions."""

import numpy as np

from rrlearn.learners.binning import Bins
from rrlearn.learners.tally import Cells
from rrlearn.support.jit import compiled


@compiled
def count_conditions(bins: Bins, cells: Cells) -> int:
    """The possible conditions in tallied rows: one for a category, two for a numeric value."""
    total = 0
    for column in range(len(bins.categorical)):
        previous, values = bins.start[column], 0
        for cell in range(cells.start[column], cells.start[column + 1]):
            values += cells.ids[cell] >> 1 != previous
            previous = cells.ids[cell] >> 1
        total += values if bins.categorical[column] else 2 * values
    return total


@compiled
def rule_bits(length: int, n_conditions: int) -> float:
    if length == 0:
        return 0.0
    bits = np.log2(length) + (2 * np.log2(np.log2(length)) if length > 1 else 0.0)
    return (bits + _subset_bits(float(n_conditions), float(length), float(length))) / 2


@compiled
def exception_bits(totals: np.ndarray, covered: np.ndarray) -> float:
    """Both arguments hold a negative and a positive weight."""
    everything, inside = totals[0] + totals[1], covered[0] + covered[1]
    outside = everything - inside
    false_yes, false_no = covered[0], totals[1] - covered[1]
    expected_yes, expected_no = false_yes, false_no
    if inside > outside:
        expected_yes = totals[1] / everything * (false_yes + false_no)
    else:
        expected_no = totals[0] / everything * (false_yes + false_no)
    return (
        np.log2(everything + 1)
        + _subset_bits(inside, false_yes, expected_yes)
        + _subset_bits(outside, false_no, expected_no)
    )


@compiled
def _subset_bits(size: float, chosen: float, expected: float) -> float:
    """The cost of naming `chosen` of `size` items to a reader who expects `expected`."""
    if size < 1e-9:
        return 0.0
    share = min(max(expected / size, 1e-12), 1 - 1e-12)
    return -chosen * np.log2(share) - (size - chosen) * np.log2(1 - share)
