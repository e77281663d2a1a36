"""Histograms of row weights by bin and class: the hot loop of every tree and rule."""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.core.cgutils import get_or_insert_function
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from rrlearn.methods.learners.base import Problems
from rrlearn.methods.learners.binning import Bins
from rrlearn.support.jit import compiled, inlined

LINE_BYTES = 64  # of a cache line

# With two classes, a cell's bin is `id >> BINARY_SHIFT` and its label `id & BINARY_MASK`.
BINARY_SHIFT = 1
BINARY_MASK = 1
BLOCK_CELLS = 2**16  # counted at once, so that they stay in the processor's cache
CACHE_BYTES = 2**21  # the rows of a larger table are prefetched
PREFETCH_ROWS = 8  # how far ahead
N_SENTINELS = 2
WORD_BITS = 64


@compiled
def prefetch_row(matrix: np.ndarray, row: int, first: int, last: int) -> None:
    """Prefetch columns `first` to `last` of a row of a C-ordered matrix. This is only a hint."""
    start = np.int64(matrix.ctypes.data) + row * matrix.strides[0]
    for offset in range(first * matrix.itemsize, last * matrix.itemsize + LINE_BYTES, LINE_BYTES):
        _prefetch(start + offset)  # type: ignore[call-arg]


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        int32 = ir.IntType(32)
        pointer = ir.IntType(8).as_pointer()
        function_type = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
        function = get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        target = builder.inttoptr(arguments[0], pointer)
        for_reading = int32(0)
        highest_locality = int32(3)
        data_cache = int32(1)
        builder.call(function, [target, for_reading, highest_locality, data_cache])

    return numba.void(numba.int64), emit


class Histogram(NamedTuple):
    """A sparse histogram: the cells that hold any weight, in order.

    A cell's id is `bin << shift | class`. Two sentinels follow the last cell, so that a search may
    look ahead without a check.
    """

    ids: np.ndarray
    weights: np.ndarray
    start: np.ndarray  # each column's first cell
    counters: np.ndarray  # scratch, all zero between calls
    touched: np.ndarray  # scratch: one bit a counter


def make_cells(bins: Bins, problems: Problems) -> Histogram:
    """Make an empty histogram, with room for any of the problems."""
    shift = (problems.n_classes - 1).bit_length()
    n_columns = len(bins.categorical)
    most_values = int(np.diff(problems.start).max()) * n_columns
    possible_cells = int(bins.start[-1]) << shift
    capacity = min(most_values, possible_cells) + N_SENTINELS
    widest_column = int(np.diff(bins.start).max()) << shift
    n_counters = max(BLOCK_CELLS, widest_column)
    return Histogram(
        ids=np.zeros(capacity, np.int64),
        weights=np.zeros(capacity),
        start=np.zeros(n_columns + 1, np.int64),
        counters=np.zeros(n_counters),
        touched=np.zeros(n_counters // WORD_BITS + 1, np.uint64),
    )


@compiled
def tally(bins: Bins, entries: np.ndarray, slots: np.ndarray, shift: int, cells: Histogram) -> None:
    """Build the histogram of some entries, a block of columns at a time.

    `slots` has the class that stands for each label in a cell's id, where it takes `shift` bits.
    """
    codes = bins.by_row
    start = bins.start
    ids = cells.ids
    weights = cells.weights
    counters = cells.counters
    touched = cells.touched
    n_columns = codes.shape[1]
    beyond_cache = codes.nbytes > CACHE_BYTES
    n_cells = 0
    first = 0
    while first < n_columns:
        last = first + 1
        while last < n_columns and (start[last + 1] - start[first]) << shift <= BLOCK_CELLS:
            last += 1
        first_id = start[first] << shift
        size = (start[last] << shift) - first_id
        # With few rows, remembering the touched counters is cheaper than reading them all.
        dense = 2 * len(entries) * (last - first) > size
        for index, entry in enumerate(entries):
            if beyond_cache and index + PREFETCH_ROWS < len(entries):
                prefetch_row(codes, entries[index + PREFETCH_ROWS].row, first, last)
            row = entry.row
            weight = entry.weight
            offset = slots[entry.label] - first_id
            if dense:
                for column in range(np.uint64(first), np.uint64(last)):
                    at = np.uint64((np.int64(codes[row, column]) << shift) + offset)
                    counters[at] += weight
            else:
                for column in range(np.uint64(first), np.uint64(last)):
                    at = np.uint64((np.int64(codes[row, column]) << shift) + offset)
                    counters[at] += weight
                    bit = np.uint64(1) << (at % np.uint64(WORD_BITS))
                    touched[at // np.uint64(WORD_BITS)] |= bit
        if dense:
            n_cells = _collect_all(counters, size, first_id, ids, weights, n_cells)
        else:
            n_cells = _collect_touched(counters, touched, size, first_id, ids, weights, n_cells)
        first = last
    for sentinel in range(N_SENTINELS):
        ids[n_cells + sentinel] = start[n_columns] << shift
    cell = 0
    for index in range(1, n_columns + 1):
        while ids[np.uint64(cell)] < start[index] << shift:
            cell += 1
        cells.start[index] = cell


@inlined
def _collect_all(
    counters: np.ndarray,
    size: int,
    first_id: int,
    ids: np.ndarray,
    weights: np.ndarray,
    n_cells: int,
) -> int:
    """Move a block's counts to the end of the histogram, and return its new length."""
    for at in range(size):
        ids[np.uint64(n_cells)] = first_id + at
        weights[np.uint64(n_cells)] = counters[at]
        n_cells += counters[at] > 0  # avoids a branch: the next cell overwrites an empty one
        counters[at] = 0
    return n_cells


@inlined
def _collect_touched(
    counters: np.ndarray,
    touched: np.ndarray,
    size: int,
    first_id: int,
    ids: np.ndarray,
    weights: np.ndarray,
    n_cells: int,
) -> int:
    """Collect as `_collect_all` does, but read only the counters whose bit is set."""
    for word in range((size + WORD_BITS - 1) // WORD_BITS):
        bits = touched[word]
        touched[word] = 0
        while bits:
            at = np.uint64(WORD_BITS * word) + trailing_zeros(bits)  # type: ignore[call-arg]
            bits &= bits - np.uint64(1)  # clears the lowest bit
            ids[np.uint64(n_cells)] = first_id + np.int64(at)
            weights[np.uint64(n_cells)] = counters[at]
            counters[at] = 0
            n_cells += 1
    return n_cells
