"""Sequential minimal optimization on a small working set: the SVM's innermost loop.

Each step moves weight from one row to another. The first has the largest residual among those whose
weight can rise, and the second promises the largest gain (Fan, Chen and Lin 2005).

The two passes of a step are written so that they vectorize. All values are float32. A row that
cannot move gets a huge penalty in place of a branch. And an arg max is the largest of some integer
keys, which hold a value in their high bits and its row in the low ones.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from rrlearn.learners.kernels.row_cache import RowCache, gather, kernel_row
from rrlearn.support.jit import compiled, inlined

ROW_BITS = 11
MAX_ROWS = 1 << ROW_BITS
ROW_MASK = MAX_ROWS - 1
BLOCKED = np.float32(-1e30)  # the penalty
MIN_CURVATURE = np.float32(1e-7)  # between two rows that are equal
STEPS_A_ROW = 100  # after which rounding errors in the residuals call for a fresh start


class WorkingSet(NamedTuple):
    """Some of a problem's rows. The arrays are explained in `svm_solver.Dual`."""

    places: np.ndarray  # uint32, in the problem
    weights: np.ndarray
    low: np.ndarray
    high: np.ndarray
    residuals: np.ndarray  # float32, and less the bias, so that the keys resolve small ones


@compiled
def optimize(cache: RowCache, working: WorkingSet, tolerance: float, buffer: np.ndarray) -> int:
    """Improve the weights until no pair violates optimality by more than the tolerance.

    `buffer` has room for the working set's kernel matrix. The result is the number of steps.
    """
    size = len(working.places)
    weights = working.weights
    residuals = working.residuals
    kernel = buffer[: size * size].reshape(size, size)
    is_fetched = np.zeros(size, np.bool_)
    rise_penalty = np.empty(size, np.float32)
    fall_penalty = np.empty(size, np.float32)
    for row in range(size):
        _set_penalties(working, row, rise_penalty, fall_penalty)

    # A step of nothing only finds the first row.
    rising = _apply_step(residuals, rise_penalty, rise_penalty, rise_penalty, np.float32(0))
    for steps in range(STEPS_A_ROW * size):
        _fetch(cache, working.places, rising, kernel, is_fetched)
        top = residuals[rising] + rise_penalty[rising]
        falling, violation = _best_partner(residuals, fall_penalty, kernel[rising], top)
        if violation < tolerance:
            return steps
        _fetch(cache, working.places, falling, kernel, is_fetched)

        curvature = 2 * max(np.float32(1) - kernel[rising, falling], MIN_CURVATURE)
        room_to_rise = working.high[rising] - weights[rising]
        room_to_fall = weights[falling] - working.low[falling]
        step = min((top - residuals[falling]) / curvature, room_to_rise, room_to_fall)
        # A weight that reaches its bound must equal it, whatever the rounding.
        weights[rising] = working.high[rising] if step == room_to_rise else weights[rising] + step
        weights[falling] = working.low[falling] if step == room_to_fall else weights[falling] - step
        _set_penalties(working, rising, rise_penalty, fall_penalty)
        _set_penalties(working, falling, rise_penalty, fall_penalty)
        rising = _apply_step(
            residuals, rise_penalty, kernel[rising], kernel[falling], np.float32(step)
        )
    return STEPS_A_ROW * size


@inlined
def _set_penalties(
    working: WorkingSet, row: int, rise_penalty: np.ndarray, fall_penalty: np.ndarray
) -> None:
    rise_penalty[row] = 0 if working.weights[row] < working.high[row] else BLOCKED
    fall_penalty[row] = 0 if working.weights[row] > working.low[row] else BLOCKED


@inlined
def _fetch(
    cache: RowCache, places: np.ndarray, row: int, kernel: np.ndarray, is_fetched: np.ndarray
) -> None:
    if not is_fetched[row]:
        gather(kernel_row(cache, np.int64(places[row])), places, kernel[row])
        is_fetched[row] = True


@compiled
def _apply_step(
    residuals: np.ndarray,
    rise_penalty: np.ndarray,
    rising_kernel: np.ndarray,
    falling_kernel: np.ndarray,
    step: np.float32,
) -> int:
    """Update the residuals, and find the largest among the rows whose weight can rise."""
    best = np.int32(-(2**31))
    for row in range(len(residuals)):
        residual = residuals[row] - step * (rising_kernel[row] - falling_kernel[row])
        residuals[row] = residual
        bits = _bits(residual + rise_penalty[row])
        # The bits of negative floats are in reverse order.
        ordered = np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))
        best = max(best, np.int32(ordered & ~ROW_MASK | row))
    return int(best & ROW_MASK)


@compiled
def _best_partner(
    residuals: np.ndarray, fall_penalty: np.ndarray, rising_kernel: np.ndarray, top: np.float32
) -> tuple[int, float]:
    """The row whose weight should fall, and the largest violation of optimality."""
    best = np.int32(0)
    largest = np.int32(0)
    for row in range(len(residuals)):
        violation = max(top - residuals[row] + fall_penalty[row], np.float32(0))
        curvature = max(np.float32(1) - rising_kernel[row], MIN_CURVATURE)
        gain = violation * violation / curvature
        best = max(best, np.int32(_bits(gain) & ~ROW_MASK | row))
        largest = max(largest, _bits(violation))
    return int(best & ROW_MASK), float(np.int32(largest).view(np.float32))


def _float_bits(typing_context: Any, value: Any) -> Any:
    """A float32's bits as an int32. Among values of at least 0, both have the same order."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], ir.IntType(32))

    return numba.int32(numba.float32), emit


_bits: Any = intrinsic(_float_bits)  # numba supplies the first argument
