"""Sum the weight of rows by bin and class: the hot loop of every tree and rule search."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from rrlearn.learners.base import Problems
from rrlearn.learners.binning import Bins
from rrlearn.learners.prefetch import prefetch_row
from rrlearn.support.jit import compiled

BLOCK = 1 << 16  # cells counted at once, so that they stay in the processor's cache
CACHE_BYTES = 1 << 21  # from a larger table, rows are asked for ahead of their turn
AHEAD = 8


class Cells(NamedTuple):
    """The cells that hold any weight, in order. A cell's id is `bin << shift | class`."""

    ids: np.ndarray
    weights: np.ndarray
    start: np.ndarray  # each column's first cell
    counters: np.ndarray  # scratch, all zero between calls
    touched: np.ndarray  # scratch: one bit a counter


def make_cells(bins: Bins, problems: Problems) -> Cells:
    shift = (problems.n_classes - 1).bit_length()
    n_columns = len(bins.categorical)
    most = min(int(np.diff(problems.start).max()) * n_columns, int(bins.start[-1]) << shift) + 2
    block = max(BLOCK, int(np.diff(bins.start).max()) << shift)
    return Cells(
        np.zeros(most, np.int64),
        np.zeros(most),
        np.zeros(n_columns + 1, np.int64),
        np.zeros(block),
        np.zeros(block // 64 + 1, np.uint64),
    )


@compiled
def tally(bins: Bins, entries: np.ndarray, slots: np.ndarray, shift: int, cells: Cells) -> None:
    """Fill `cells` from these entries, counting class k as `slots[k]`."""
    codes, start = bins.by_row, bins.start
    ids, weights, counters, touched = cells.ids, cells.weights, cells.counters, cells.touched
    n_columns, beyond_cache = codes.shape[1], codes.nbytes > CACHE_BYTES
    found = first = 0
    while first < n_columns:
        last = first + 1
        while last < n_columns and (start[last + 1] - start[first]) << shift <= BLOCK:
            last += 1
        base = start[first] << shift
        size = (start[last] << shift) - base
        # With few rows, remembering the touched counters is cheaper than reading them all.
        crowded = 2 * len(entries) * (last - first) > size
        for index, entry in enumerate(entries):
            if beyond_cache and index + AHEAD < len(entries):
                prefetch_row(codes, entries[index + AHEAD].row, first, last)
            row, weight, offset = entry.row, entry.weight, slots[entry.label] - base
            if crowded:
                for column in range(np.uint64(first), np.uint64(last)):
                    counters[np.uint64((np.int64(codes[row, column]) << shift) + offset)] += weight
            else:
                for column in range(np.uint64(first), np.uint64(last)):
                    at = np.uint64((np.int64(codes[row, column]) << shift) + offset)
                    counters[at] += weight
                    touched[at >> np.uint64(6)] |= np.uint64(1) << (at & np.uint64(63))
        if crowded:
            for cell in range(size):
                ids[np.uint64(found)], weights[np.uint64(found)] = base + cell, counters[cell]
                found += counters[cell] > 0
                counters[cell] = 0
        else:
            for word in range((size + 63) >> 6):
                bits = touched[word]
                touched[word] = 0
                while bits:
                    at = np.uint64(64 * word) + trailing_zeros(bits)  # type: ignore[call-arg]
                    bits &= bits - np.uint64(1)
                    ids[np.uint64(found)] = base + np.int64(at)
                    weights[np.uint64(found)] = counters[at]
                    counters[at] = 0
                    found += 1
        first = last
    ids[found] = ids[found + 1] = start[n_columns] << shift
    cell = 0
    for index in range(1, n_columns + 1):
        while ids[np.uint64(cell)] < start[index] << shift:
            cell += 1
        cells.start[index] = cell
