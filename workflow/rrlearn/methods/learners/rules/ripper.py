"""RIPPER (Cohen 1995): rules for the positive class; what they leave is negative."""

from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np

from rrlearn.methods.learners.base import NEGATIVE, POSITIVE, Cost, Problems, Width
from rrlearn.methods.learners.binning import BinnedLearner, Bins
from rrlearn.methods.learners.rules.grow import (
    TINY,
    Workspace,
    apply_condition,
    class_weights,
    covered_indices,
    grow_rule,
    make_workspace,
    split_grow_prune,
)
from rrlearn.methods.learners.rules.model import CONDITION, RuleSets, append_rule
from rrlearn.methods.learners.tally import BINARY_SHIFT, Histogram, tally
from rrlearn.support.errors import require
from rrlearn.support.jit import INITIAL_ROOM, compiled
from rrlearn.support.unkeyed import Label, estimate

MAX_SURPLUS_BITS = 64  # over the shortest description so far, at which adding rules stops
MIN_MARGIN = 1e-6  # keeps a rule's margin on its own side, however poor its coverage

EMPTY = 1e-9  # a smaller weight is what rounding has left of 0
MIN_SHARE = 1e-12  # keeps the logarithms finite


@dataclass(frozen=True)
class Ripper(BinnedLearner):
    """A rule set that is built, and then optimized `optimizations` times."""

    optimizations: int = 2

    label = Label("RIPPER")
    multiclass = False

    def __post_init__(self) -> None:
        require("optimizations", self.optimizations, at_least=0, whole=True)

    def fit(self, bins: Bins, problems: Problems) -> RuleSets:
        work = make_workspace(bins, problems)
        conditions, start = _fit_all(
            work, problems.entries, problems.start, problems.seeds, int(self.optimizations)
        )
        return RuleSets(conditions, start, additive=False, abstains=True)

    @estimate
    def fit_cost(self, rows: float, width: Width, classes: int) -> Cost:
        # More rows also bring more rules.
        return Cost(seconds=3e-5 + 5e-8 * rows**1.3 * sqrt(width.columns), mem_mb=2e-4)


class _Draft(NamedTuple):
    """A rule set under construction, with what it covers."""

    entries: np.ndarray
    rules: list[np.ndarray]
    coverage: list[np.ndarray]  # for each rule, the indices of the entries that it covers
    hits: np.ndarray  # for each entry, how many rules cover it
    totals: np.ndarray  # negative and positive weight
    covered: np.ndarray  # the part of both that some rule covers
    n_conditions: int  # that a rule could choose from


@compiled
def _fit_all(
    work: Workspace, entries: np.ndarray, start: np.ndarray, seeds: np.ndarray, optimizations: int
) -> tuple[np.ndarray, np.ndarray]:
    """Fit each problem, and return the `conditions` and the `start` of `RuleSets`."""
    stored = np.empty(INITIAL_ROOM, CONDITION)
    bounds = np.zeros(len(start), np.int64)
    for problem in range(len(seeds)):
        work.random[0] = seeds[problem]
        problem_entries = entries[start[problem] : start[problem + 1]]
        tally(work.bins, problem_entries, work.slots, np.int64(BINARY_SHIFT), work.cells)
        totals = np.zeros(2)
        totals[NEGATIVE], totals[POSITIVE] = class_weights(problem_entries)
        draft = _Draft(
            entries=problem_entries,
            rules=[work.rule for _ in range(0)],  # an empty list whose type numba can infer
            coverage=[work.indices for _ in range(0)],
            hits=np.zeros(len(problem_entries), np.int32),
            totals=totals,
            covered=np.zeros(2),
            n_conditions=count_conditions(work.bins, work.cells),
        )
        for iteration in range(optimizations + 1):
            if iteration > 0:
                _optimize(work, draft)
            _add_rules(work, draft)
            _delete_rules(draft)
        stored, used = _store(work, draft, stored, bounds[problem])
        bounds[problem + 1] = used
    return stored[: bounds[-1]].copy(), bounds


@compiled
def _update_coverage(draft: _Draft, indices: np.ndarray, adding: bool) -> None:
    """Count the entries that a rule covers in, or out."""
    entries = draft.entries
    hits = draft.hits
    covered = draft.covered
    step = 1 if adding else -1
    own_hits = 0 if adding else 1
    for index in indices:
        entry = entries[index]
        by_no_other = hits[index] == own_hits
        covered[entry.label] += step * entry.weight * by_no_other  # avoids a branch
        hits[index] += step


@compiled
def _bits_with(draft: _Draft, rule: np.ndarray, indices: np.ndarray) -> float:
    """Return the bits of this rule and of the exceptions, were it added to the set."""
    covered = draft.covered.copy()
    for index in indices:
        entry = draft.entries[index]
        covered[entry.label] += entry.weight * (draft.hits[index] == 0)  # avoids a branch
    return rule_bits(len(rule), draft.n_conditions) + exception_bits(draft.totals, covered)


@compiled
def _add_rules(work: Workspace, draft: _Draft) -> None:
    """Cover the remaining positives, until a rule is half wrong or costs too many bits."""
    entries = draft.entries
    hits = draft.hits
    covered = draft.covered
    added_bits = 0.0
    fewest_bits = exception_bits(draft.totals, covered)
    while draft.totals[POSITIVE] - covered[POSITIVE] > TINY:
        grow, prune = split_grow_prune(work, entries, left_out=hits, left_out_of_prune=hits)
        rule = _learn_rule(work, grow, prune, work.rule[:0], for_accuracy=np.bool_(False))
        indices = covered_indices(work, entries, rule)
        bits = added_bits + _bits_with(draft, rule, indices)
        lead = 0.0  # of the newly covered positives over the newly covered negatives
        for index in indices:
            sign = 2.0 * entries[index].label - 1
            lead += entries[index].weight * sign * (hits[index] == 0)  # avoids a branch
        if bits > fewest_bits + MAX_SURPLUS_BITS or lead < TINY:
            return
        _update_coverage(draft, indices, adding=np.bool_(True))
        draft.rules.append(rule)
        draft.coverage.append(indices)
        added_bits += rule_bits(len(rule), draft.n_conditions)
        fewest_bits = min(fewest_bits, bits)


@compiled
def _delete_rules(draft: _Draft) -> None:
    """From the last rule to the first, delete each that does not shorten the description."""
    for number in range(len(draft.rules) - 1, -1, -1):
        indices = draft.coverage[number]
        _update_coverage(draft, indices, adding=np.bool_(False))
        bits_without = exception_bits(draft.totals, draft.covered)
        if bits_without <= _bits_with(draft, draft.rules[number], indices) + TINY:
            # Not pop(number): in numba that frees the last array of the list twice.
            for later in range(number + 1, len(draft.rules)):
                draft.rules[later - 1] = draft.rules[later]
                draft.coverage[later - 1] = draft.coverage[later]
            draft.rules.pop()
            draft.coverage.pop()
        else:
            _update_coverage(draft, indices, adding=np.bool_(True))


@compiled
def _optimize(work: Workspace, draft: _Draft) -> None:
    """Offer each rule a revision and a replacement, and keep the shortest description."""
    covered_earlier = np.zeros(len(draft.entries), np.int32)
    for number in range(len(draft.rules)):
        original = draft.rules[number]
        _update_coverage(draft, draft.coverage[number], adding=np.bool_(False))
        fewest_bits = _bits_with(draft, original, draft.coverage[number])
        grow, prune = split_grow_prune(
            work, draft.entries, left_out=covered_earlier, left_out_of_prune=draft.hits
        )
        empty = original[:0]
        for initial in (original, empty):
            rule = _learn_rule(work, grow, prune, initial, for_accuracy=np.bool_(True))
            indices = covered_indices(work, draft.entries, rule)
            bits = _bits_with(draft, rule, indices)
            if bits < fewest_bits - TINY:
                fewest_bits = bits
                draft.rules[number] = rule
                draft.coverage[number] = indices
        _update_coverage(draft, draft.coverage[number], adding=np.bool_(True))
        for index in draft.coverage[number]:
            covered_earlier[index] = 1


@compiled
def _learn_rule(
    work: Workspace, grow: np.ndarray, prune: np.ndarray, initial: np.ndarray, for_accuracy: bool
) -> np.ndarray:
    """Grow a rule, and keep the prefix with the best accuracy or precision on the prune set."""
    rule = grow_rule(work, grow, initial, foil=np.bool_(True))
    if len(prune) == 0:
        return rule
    negative, positive = class_weights(prune)
    best_score = -np.inf if for_accuracy else positive / (positive + negative)
    best_length = len(rule)
    for line in range(len(rule)):
        prune = apply_condition(work, prune, rule[line])
        negative, positive = class_weights(prune)
        score = positive - negative if for_accuracy else (positive + 1) / (positive + negative + 2)
        if score > best_score + TINY:
            best_score = score
            best_length = line + 1
    return rule[:best_length]


@compiled
def _store(work: Workspace, draft: _Draft, stored: np.ndarray, used: int) -> tuple[np.ndarray, int]:
    """Append the rules by falling Laplace estimate, then the default rule. See `append_rule`."""
    n_rules = len(draft.rules)
    default = n_rules  # the number of the default rule
    covered = np.zeros((n_rules + 1, 2))
    for number in range(n_rules):
        for index in draft.coverage[number]:
            entry = draft.entries[index]
            covered[number, entry.label] += entry.weight
    for label in range(2):
        covered[default, label] = max(draft.totals[label] - draft.covered[label], 0.0)
    margins = np.zeros(n_rules + 1)
    for number in range(n_rules + 1):
        negative = covered[number, NEGATIVE]
        positive = covered[number, POSITIVE]
        margins[number] = (positive - negative) / (positive + negative + 2)
    for _ in range(n_rules):  # a selection sort, since numba compiles its own sort slowly
        best = 0
        for number in range(n_rules):
            if margins[number] > margins[best]:
                best = number
        margin = max(margins[best], MIN_MARGIN)
        margins[best] = -np.inf
        rule = draft.rules[best]
        stored, used = append_rule(stored, used, work.bins, rule, margin, covered[best])
    margin = min(margins[default], -MIN_MARGIN)
    return append_rule(stored, used, work.bins, work.rule[:0], margin, covered[default])


@compiled
def count_conditions(bins: Bins, cells: Histogram) -> int:
    """Count the possible conditions in tallied rows: one for a category, two for a number."""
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
    """Return the bits of a rule that has `length` of the `n_conditions` possible conditions."""
    if length == 0:
        return 0.0
    length_bits = np.log2(length)
    if length > 1:
        length_bits += 2 * np.log2(np.log2(length))
    condition_bits = _subset_bits(float(n_conditions), float(length), float(length))
    return (length_bits + condition_bits) / 2  # Cohen's allowance for redundant conditions


@compiled
def exception_bits(totals: np.ndarray, covered: np.ndarray) -> float:
    """Return the bits that name the rows which a rule set gets wrong.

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
    """Return the cost of naming `chosen` of `size` items to a reader who expects `expected`."""
    if size < EMPTY:
        return 0.0
    share = min(max(expected / size, MIN_SHARE), 1 - MIN_SHARE)
    return -chosen * np.log2(share) - (size - chosen) * np.log2(1 - share)
