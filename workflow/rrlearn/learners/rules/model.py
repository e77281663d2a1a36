"""Fitted rule sets: how they are stored, applied and printed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rrlearn.data.table import Column
from rrlearn.learners.base import Models, offsets
from rrlearn.learners.binning import Bins
from rrlearn.support.jit import compiled, with_room
from rrlearn.support.stored_types import stored

ALWAYS = -1  # the column of a rule without conditions

# A condition holds if low ≤ value ≤ high, so a missing value fails it. The last three fields
# belong to its rule.
CONDITION = np.dtype(
    [
        ("column", np.int32),
        ("remaining", np.int32),  # conditions left in the rule, this one included
        ("low", np.float64),
        ("high", np.float64),
        ("score", np.float64),
        ("positives", np.float32),
        ("negatives", np.float32),
    ]
)


@stored("rule_sets")
@dataclass(frozen=True)
class RuleSets(Models):
    """Each set ends in its default rule. The first rule to fire decides, or all add up."""

    conditions: np.ndarray
    start: np.ndarray
    additive: bool
    abstains: bool

    def __len__(self) -> int:
        return len(self.start) - 1

    def score(self, view: np.ndarray, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return _apply(self.conditions, self.start, self.additive, view, models, rows)[:, None]

    def join(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        start = offsets(np.concatenate([np.diff(part.start) for part in parts]))
        conditions = np.concatenate([part.conditions for part in parts])
        return replace(self, conditions=conditions, start=start)

    def sizes(self) -> np.ndarray:
        rules = np.add.reduceat(self.conditions["remaining"] == 1, self.start[:-1]) - 1
        tests = np.add.reduceat(self.conditions["column"] != ALWAYS, self.start[:-1])
        return np.column_stack([rules, tests])

    def describe(self, model: int, columns: Sequence[Column], classes: Sequence[str]) -> list[str]:
        negative, positive = classes
        *rules, (default,) = self._rules(model)
        lines = []
        for rule in rules:
            tests = " and ".join(_describe(condition, columns) for condition in rule)
            outcome = f"{rule[0]['score']:+.2f} for {positive}" if self.additive else positive
            coverage = _coverage(rule[0]["positives"], rule[0]["negatives"])
            lines.append(f"if {tests} then {outcome}  {coverage}")
        if self.additive:
            return [*lines, f"always {default['score']:+.2f}; {negative} unless the sum is above 0"]
        return [*lines, f"else {negative}  {_coverage(default['negatives'], default['positives'])}"]

    def _rules(self, model: int) -> Iterator[np.ndarray]:
        conditions = self.conditions[self.start[model] : self.start[model + 1]]
        yield from np.split(conditions, np.flatnonzero(conditions["remaining"] == 1)[:-1] + 1)


def _coverage(right: float, wrong: float) -> str:
    return f"({round(float(right), 1):.10g} right, {round(float(wrong), 1):.10g} wrong)"


def _describe(condition: np.void, columns: Sequence[Column]) -> str:
    if condition["column"] == ALWAYS:
        return "true"
    column, low, high = columns[condition["column"]], condition["low"], condition["high"]
    if column.categories is not None:
        return f"{column.name} = {column.categories[int(low)]}"
    return f"{column.name} <= {high:.10g}" if low == -np.inf else f"{column.name} >= {low:.10g}"


@compiled
def append_rule(
    stored: np.ndarray, used: int, bins: Bins, rule: np.ndarray, score: float, covers: np.ndarray
) -> tuple[np.ndarray, int]:
    """Store a rule over bins as one over values. `covers` is its negative and positive weight."""
    stored = with_room(stored, used + len(rule) + 1)
    first = used
    for index in range(len(rule)):
        column, low, high = rule[index, 0], rule[index, 1], rule[index, 2]
        implied = False
        for later in range(index + 1, len(rule)):
            implied |= low <= rule[later, 1] and rule[later, 2] <= high
        if not implied:
            numeric = not bins.categorical[column]
            from_bottom = numeric and low == bins.start[column] + 1
            stored[used].column = column
            stored[used].low = -np.inf if from_bottom else bins.low[low]
            stored[used].high = np.inf if numeric and not from_bottom else bins.high[high]
            used += 1
    if used == first:
        stored[used].column, stored[used].low, stored[used].high = ALWAYS, -np.inf, np.inf
        used += 1
    for index in range(first, used):
        condition = stored[index]
        condition.remaining, condition.score = used - index, score
        condition.negatives, condition.positives = covers[0], covers[1]
    return stored, used


@compiled
def _apply(
    conditions: np.ndarray,
    start: np.ndarray,
    additive: bool,
    values: np.ndarray,
    models: np.ndarray,
    rows: np.ndarray,
) -> np.ndarray:
    margins = np.empty(len(rows))
    for query in range(len(rows)):
        at, end = start[models[query]], start[models[query] + 1]
        row, total = np.uint64(rows[query]), 0.0
        while at < end:
            test = conditions[np.uint64(at)]
            if test.column != ALWAYS and not test.low <= values[row, test.column] <= test.high:
                at += test.remaining
                continue
            at += 1
            if test.remaining == 1:
                total += test.score
                if not additive:
                    break
        margins[query] = np.tanh(total) if additive else total
    return margins
