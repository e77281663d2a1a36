"""Solve the dual of the soft-margin SVM with a bias, for a kernel whose diagonal is 1.

The solver picks a working set of the rows that violate optimality most, improves their weights by
SMO, and then updates all rows' residuals. The working set stays in the processor's cache, and rows
that have settled at a bound drop out of it, as they would by shrinking. The residuals are kept in
float64 here, so the rounding errors of SMO's float32 never add up.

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

from rrlearn.methods.learners.base import POSITIVE
from rrlearn.methods.learners.kernels.row_cache import (
    KernelSource,
    RowCache,
    gather,
    kernel_row,
    open_cache,
)
from rrlearn.support.jit import compiled, inlined

TOLERANCE = 1e-3  # of the optimality conditions, as in libsvm
MAX_STEPS = 10_000_000  # which only an extreme C comes near
PROGRESS = 0.1  # a working set is solved to this share of the whole problem's violation
MIN_ROWS_A_SIDE = 48  # of a working set: rows whose weight should rise, or fall
BISECTIONS = 12

ROW_BITS = 11
MAX_ROWS = 1 << ROW_BITS
ROW_MASK = MAX_ROWS - 1
BLOCKED = np.float32(-1e30)  # the penalty
MIN_CURVATURE = np.float32(1e-7)  # between two rows that are equal
STEPS_A_ROW = 100  # after which rounding errors in the residuals call for a fresh start


class Dual(NamedTuple):
    """A problem and its current solution. The margin of x is Σ weightᵢ k(xᵢ, x) + bias."""

    weights: np.ndarray  # the dual variables, with their label's sign; they sum to 0
    low: np.ndarray  # one of their two bounds is 0, and the other ± C times the row's weight
    high: np.ndarray
    residuals: np.ndarray  # each row's label, as ±1, less its margin without the bias


class WorkingSet(NamedTuple):
    """Some of a problem's rows. The arrays are explained in `svm_solver.Dual`."""

    places: np.ndarray  # uint32, in the problem
    weights: np.ndarray
    low: np.ndarray
    high: np.ndarray
    residuals: np.ndarray  # float32, and less the bias, so that the keys resolve small ones


class _Standing(NamedTuple):
    """The solution is optimal when `top` is at most `bottom`. The bias lies between them."""

    top: float  # the largest residual of a row whose weight can rise
    bottom: float  # the smallest of one whose weight can fall
    n_free: int  # the rows whose weight can do both
    n_at_c: int
    free_residual: float  # the sum over the free rows


@compiled
def solve_paths(
    source: KernelSource, entries: np.ndarray, start: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Solve each of a batch of binary problems for each of some rising values of C.

    It gives the weights, of shape (costs, entries), the biases, of shape (costs, problems), and
    for each C the number of problems on which it gave up.
    """
    weights = np.empty((len(costs), len(entries)))
    biases = np.empty((len(costs), len(start) - 1))
    unconverged = np.zeros(len(costs), np.int64)
    largest = min(len(entries), MAX_ROWS)
    buffer = np.empty(largest * largest, np.float32)
    cache = open_cache(source, _rows_of(entries[start[0] : start[1]]))
    for problem in range(len(start) - 1):
        problem_entries = entries[start[problem] : start[problem + 1]]
        if not _holds_rows(cache, problem_entries):  # in one against all, it serves all problems
            cache = open_cache(source, _rows_of(problem_entries))
        dual = _cold_start(problem_entries)
        for index in range(len(costs)):
            if index:
                _warm_start(dual, problem_entries, costs[index] / costs[index - 1])
            _set_bounds(dual, problem_entries, costs[index])
            standing = _solve(cache, dual, buffer)
            biases[index, problem] = _bias(standing)
            unconverged[index] += standing.top - standing.bottom >= TOLERANCE
            for place in range(len(problem_entries)):
                weights[index, start[problem] + place] = dual.weights[place]
    return weights, biases, unconverged


@compiled
def _rows_of(entries: np.ndarray) -> np.ndarray:
    rows = np.empty(len(entries), np.uint32)
    for index in range(len(entries)):
        rows[index] = entries[index].row
    return rows


@inlined
def _holds_rows(cache: RowCache, entries: np.ndarray) -> bool:
    same = len(entries) == len(cache.members)
    for index in range(min(len(entries), len(cache.members))):
        same &= entries[index].row == cache.members[index]
    return same


@inlined
def _sign(label: int) -> float:
    return 1.0 if label == POSITIVE else -1.0


@inlined
def _cold_start(entries: np.ndarray) -> Dual:
    size = len(entries)
    dual = Dual(np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(size))
    for index in range(size):
        dual.residuals[index] = _sign(entries[index].label)
    return dual


@inlined
def _warm_start(dual: Dual, entries: np.ndarray, growth: float) -> None:
    """Where most support vectors are at the bound C, they will stay there, so scale with it."""
    standing = _standing(dual)
    if standing.n_at_c > standing.n_free:
        for index in range(len(entries)):
            label = _sign(entries[index].label)
            dual.weights[index] *= growth
            dual.residuals[index] = label - growth * (label - dual.residuals[index])


@inlined
def _set_bounds(dual: Dual, entries: np.ndarray, cost: float) -> None:
    for index in range(len(entries)):
        bound = _sign(entries[index].label) * cost * entries[index].weight
        dual.low[index] = min(bound, 0.0)
        dual.high[index] = max(bound, 0.0)
        if abs(dual.weights[index] - bound) < 1e-12 * abs(bound):  # scaled, but for rounding
            dual.weights[index] = bound


@compiled
def _solve(cache: RowCache, dual: Dual, buffer: np.ndarray) -> _Standing:
    """Optimize the weights in place."""
    total_steps = 0
    standing = _standing(dual)
    while standing.top - standing.bottom >= TOLERANCE and total_steps < MAX_STEPS:
        working = _working_set(dual, standing)
        # Below the tolerance, or the rounding of SMO's residuals would ask for another round.
        target = max(0.9 * TOLERANCE, PROGRESS * (standing.top - standing.bottom))
        steps = optimize(cache, working, target, buffer)
        if steps == 0:  # what is left is below the resolution of float32
            break
        total_steps += steps
        for index, place in enumerate(working.places):
            change = working.weights[index] - dual.weights[place]
            if change != 0:
                dual.weights[place] = working.weights[index]
                _subtract(dual.residuals, change, kernel_row(cache, np.int64(place)))
        standing = _standing(dual)
    return standing


@inlined
def _bias(standing: _Standing) -> float:
    if standing.n_free:
        return standing.free_residual / standing.n_free
    if np.isinf(standing.bottom):  # all rows are positive
        return 1.0
    if np.isinf(standing.top):
        return -1.0
    return (standing.top + standing.bottom) / 2


@compiled
def _subtract(residuals: np.ndarray, weight: float, kernel: np.ndarray) -> None:
    for index in range(len(residuals)):
        residuals[index] -= weight * kernel[index]


@compiled
def _standing(dual: Dual) -> _Standing:
    top = -np.inf
    bottom = np.inf
    n_free = 0
    n_support = 0
    free_residual = 0.0
    for index in range(len(dual.weights)):
        residual = dual.residuals[index]
        can_rise = dual.weights[index] < dual.high[index]
        can_fall = dual.weights[index] > dual.low[index]
        top = max(top, residual if can_rise else -np.inf)
        bottom = min(bottom, residual if can_fall else np.inf)
        n_free += can_rise & can_fall
        n_support += dual.weights[index] != 0
        free_residual += residual if can_rise & can_fall else 0.0
    return _Standing(top, bottom, n_free, n_support - n_free, free_residual)


@compiled
def _working_set(dual: Dual, standing: _Standing) -> WorkingSet:
    """Pick the rows that most need to rise and to fall, with room for all that are free."""
    size = len(dual.weights)
    middle = (standing.top + standing.bottom) / 2
    need_to_rise = np.empty(size, np.float32)
    need_to_fall = np.empty(size, np.float32)
    for place in range(size):
        excess = np.float32(dual.residuals[place] - middle)
        need_to_rise[place] = excess if dual.weights[place] < dual.high[place] else BLOCKED
        need_to_fall[place] = -excess if dual.weights[place] > dual.low[place] else BLOCKED
    quota = min(MIN_ROWS_A_SIDE + standing.n_free, MAX_ROWS // 2)
    is_chosen = np.zeros(size, np.bool_)
    greatest_need = np.float32(standing.top - middle)
    _choose_largest(need_to_rise, greatest_need, quota, is_chosen)
    _choose_largest(need_to_fall, greatest_need, quota, is_chosen)

    places = np.empty(2 * quota + 1, np.uint32)
    count = 0
    for place in range(size):
        places[count] = place
        count += is_chosen[place]  # which avoids a branch
    working = WorkingSet(
        places[:count], np.empty(count), np.empty(count), np.empty(count), need_to_rise[:count]
    )
    for index, place in enumerate(working.places):
        working.weights[index] = dual.weights[place]
        working.low[index] = dual.low[place]
        working.high[index] = dual.high[place]
        working.residuals[index] = dual.residuals[place] - middle
    return working


@compiled
def _choose_largest(
    needs: np.ndarray, greatest: np.float32, quota: int, chosen: np.ndarray
) -> None:
    """Mark up to `quota` rows of about the greatest need. Counting beats sorting here."""
    # Below this, a row violates optimality with no other, and is not close to doing so.
    floor = np.float32(-2) * greatest
    ceiling = greatest
    for _ in range(BISECTIONS):
        level = np.float32(0.5) * (floor + ceiling)
        above = np.int32(0)
        for index in range(len(needs)):
            above = np.int32(above + (needs[index] > level))
        if above > quota:
            floor = level
        else:
            ceiling = level
    # Rows between the two levels count as tied, and take the room that the others leave.
    room = quota
    for index in range(len(needs)):
        room -= needs[index] > ceiling
        chosen[index] |= needs[index] > ceiling
    for index in range(len(needs)):
        if (needs[index] > floor) & (needs[index] <= ceiling) & (room > 0):
            chosen[index] = True
            room -= 1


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
        if not is_fetched[rising]:
            _fetch(cache, working.places, rising, kernel, is_fetched)
        top = residuals[rising] + rise_penalty[rising]
        falling, violation = _best_partner(residuals, fall_penalty, kernel[rising], top)
        if violation < tolerance:
            return steps
        if not is_fetched[falling]:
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
    """Fetch a row. The caller checks if it must, as a call counts references to all the cache."""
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
    """Return the row whose weight should fall, and the largest violation of optimality."""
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
    """Return a float32's bits as an int32. Among values of at least 0, both have the same order."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], ir.IntType(32))

    return numba.int32(numba.float32), emit


_bits: Any = intrinsic(_float_bits)  # numba supplies the first argument
