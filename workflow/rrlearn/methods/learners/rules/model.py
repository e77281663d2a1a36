"""Fitted rule sets: how they are stored, applied and printed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rrlearn.data.table import Column
from rrlearn.methods.learners.base import NEGATIVE, POSITIVE, Models, offsets
from rrlearn.methods.learners.binning import Bins
from rrlearn.support.jit import compiled, with_room
from rrlearn.support.stored_types import stored

ALWAYS = -1  # the column of a rule without conditions
COLUMN, LOW, HIGH = range(3)  # the parts of a condition on bins, in a rule that is being learnt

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

    conditions: np.ndarray  # of all sets, end to end
    start: np.ndarray  # each set's first condition
    additive: bool  # whether the scores of all rules that fire add up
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

    def part(self, begin: int, end: int) -> Self:
        return replace(self, start=self.start[begin : end + 1])

    def sizes(self) -> np.ndarray:
        ends_rule = self.conditions["remaining"] == 1
        is_test = self.conditions["column"] != ALWAYS
        n_rules = np.add.reduceat(ends_rule, self.start[:-1]) - 1  # without the default rule
        n_conditions = np.add.reduceat(is_test, self.start[:-1])
        return np.column_stack([n_rules, n_conditions])

    def describe(self, model: int, columns: Sequence[Column], classes: Sequence[str]) -> list[str]:
        negative, positive = classes
        rules = self._rules(model)
        default = rules.pop()[0]
        lines = []
        for rule in rules:
            tests = " and ".join(_describe(condition, columns) for condition in rule)
            outcome = f"{rule[0]['score']:+.2f} for {positive}" if self.additive else positive
            coverage = _coverage(right=rule[0]["positives"], wrong=rule[0]["negatives"])
            lines.append(f"if {tests} then {outcome}  {coverage}")
        if self.additive:
            lines.append(f"always {default['score']:+.2f}; {negative} unless the sum is above 0")
        else:
            coverage = _coverage(right=default["negatives"], wrong=default["positives"])
            lines.append(f"else {negative}  {coverage}")
        return lines

    def deciding_rule(
        self, model: int, values: np.ndarray, columns: Sequence[Column]
    ) -> str | None:
        """Write the tests of the rule that counts most for a row's being positive, if one fires."""
        fired = [
            rule
            for rule in self._rules(model)[:-1]
            if np.all(
                (rule["low"] <= values[rule["column"]]) & (values[rule["column"]] <= rule["high"])
            )
        ]
        if not fired:
            return None
        rule = max(fired, key=lambda rule: rule[0]["score"]) if self.additive else fired[0]
        return " and ".join(_describe(condition, columns) for condition in rule)

    def _rules(self, model: int) -> list[np.ndarray]:
        conditions = self.conditions[self.start[model] : self.start[model + 1]]
        ends = np.flatnonzero(conditions["remaining"] == 1) + 1
        return np.split(conditions, ends[:-1])


def _coverage(right: float, wrong: float) -> str:
    return f"({round(float(right), 1):.10g} right, {round(float(wrong), 1):.10g} wrong)"


def _describe(condition: np.void, columns: Sequence[Column]) -> str:
    if condition["column"] == ALWAYS:
        return "true"
    column = columns[condition["column"]]
    if column.categories is not None:
        return f"{column.name} = {column.categories[int(condition['low'])]}"
    if condition["low"] == -np.inf:
        return column.compared("<=", condition["high"])
    return column.compared(">=", condition["low"])


@compiled
def append_rule(
    stored: np.ndarray, used: int, bins: Bins, rule: np.ndarray, score: float, covered: np.ndarray
) -> tuple[np.ndarray, int]:
    """Store a rule on bins as one on values, without the conditions that a later one implies.

    `stored` is a buffer of which `used` CONDITION records are filled. It gives both anew, since the
    buffer may move. `covered` has the rule's negative and positive weight.
    """
    stored = with_room(stored, used + len(rule) + 1)
    first = used
    for line in range(len(rule)):
        column = rule[line, COLUMN]
        low = rule[line, LOW]
        high = rule[line, HIGH]
        implied = False
        for later in range(line + 1, len(rule)):  # no two columns share a bin
            if low <= rule[later, LOW] and rule[later, HIGH] <= high:
                implied = True
        if implied:
            continue
        condition = stored[used]
        condition.column = column
        condition.low = bins.low[low]
        condition.high = bins.high[high]
        if not bins.categorical[column]:  # its open end reaches beyond the training values
            if low == bins.start[column] + 1:
                condition.low = -np.inf
            else:
                condition.high = np.inf
        used += 1
    if used == first:
        condition = stored[used]
        condition.column = ALWAYS
        condition.low = -np.inf
        condition.high = np.inf
        used += 1
    for index in range(first, used):
        condition = stored[index]
        condition.remaining = used - index
        condition.score = score
        condition.negatives = covered[NEGATIVE]
        condition.positives = covered[POSITIVE]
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
    """Return the margin of `rows[i]` under the rule set `models[i]`."""
    margins = np.empty(len(rows))
    for query in range(len(rows)):
        at = start[models[query]]
        end = start[models[query] + 1]
        row = np.uint64(rows[query])
        total = 0.0
        while at < end:
            test = conditions[np.uint64(at)]
            if test.column != ALWAYS and not test.low <= values[row, test.column] <= test.high:
                at += test.remaining  # on to the next rule
                continue
            at += 1
            if test.remaining == 1:  # the rule fires
                total += test.score
                if not additive:
                    break
        margins[query] = np.tanh(total) if additive else total
    return margins
