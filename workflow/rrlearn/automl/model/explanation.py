"""Say why a model chose a row's class over the runner-up.

A column counts by how much of that lead can be lost when it gets another usual value. A word counts
by how much is lost without it. This asks only for predictions, and so it works for any blend.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from heapq import nlargest
from math import ceil
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from rrlearn.automl.model.fitted import FittedModel
from rrlearn.automl.routing import TwoBlends
from rrlearn.data.table import Table
from rrlearn.methods.learners.rules.model import RuleSets
from rrlearn.methods.learners.words import WordModels
from rrlearn.methods.metrics.base import MIN_PROBABILITY
from rrlearn.methods.terms import WORD, folded
from rrlearn.support.stored_types import find

MAX_REASONS = 3
MIN_SHARE = 0.1  # of the first reason's effect, for a further one
MAX_TRIED = 24  # causes of one row. More are tried in groups, of which the best are divided.
BRANCHES = 4
BATCH_VALUES = 2**21  # of changed rows, and of their probabilities


class Cause(NamedTuple):
    """One of the user's columns, or one word in it."""

    source: str
    word: str | None = None

    def with_value(self, cell: str) -> str:
        """Name it, given the row's cell in its column."""
        if self.word:
            return f"{self.source} has “{self.word}”"
        return f"{self.source} = {cell}" if cell else f"{self.source} is missing"


def explain(
    model: FittedModel, table: Table, labels: np.ndarray, written: dict[str, Any]
) -> list[str]:
    """Give the reasons for each row's label. `written` holds the cells of each of its columns."""
    reasons = [""] * len(table)
    step = BATCH_VALUES // (2 * MAX_TRIED * max(len(table.columns), len(model.classes))) + 1
    for begin in range(0, len(table), step):
        chunk = table.take(slice(begin, begin + step))
        parts: Any = [(model.classifier, np.arange(len(chunk)), chunk)]
        if isinstance(model.classifier, TwoBlends):
            parts = model.classifier.parts(chunk)
        for blend, places, part in parts:
            rows = begin + places
            contest = _Contest.of(model, blend, part, labels[rows])
            found = zip(rows, contest.rivals, contest.rules(), contest.causes(), strict=True)
            for row, rival, rule, causes in found:
                named = [cause.with_value(written[cause.source][row]) for cause in causes]
                because = rule or "; ".join(named) or "no single value"
                reasons[row] = f"{because} (rather than {model.classes[rival]})"
    return reasons


@dataclass(frozen=True)
class _Contest:
    """Some rows, the blend that predicts them, and each one's class and runner-up."""

    model: FittedModel
    blend: Any
    table: Table
    winners: np.ndarray
    rivals: np.ndarray
    leads: np.ndarray

    @classmethod
    def of(cls, model: FittedModel, blend: Any, table: Table, winners: np.ndarray) -> "_Contest":
        probabilities = blend.predict(table).probabilities
        is_winner = np.arange(probabilities.shape[1]) == winners[:, None]
        rivals = np.where(is_winner, -1, probabilities).argmax(axis=1)
        return cls(model, blend, table, winners, rivals, _leads(probabilities, winners, rivals))

    def rules(self) -> list[str | None]:
        """Quote the rule by which each winner beat its rival, if the model is one of rules."""
        member, *others = find("classifier", self.blend)
        (models, *_) = member.parts() or [None]
        rule_sets, columns = models, self.table.columns
        if isinstance(models, WordModels):
            rule_sets, columns = models.models, models.words.columns(columns)
        if others or not isinstance(rule_sets, RuleSets):
            return [None] * len(self.table)
        roles = member.combiner.roles([self.model.classes[label] for label in member.classes])
        sets = {tuple(sides): number for number, sides in enumerate(roles)}
        quoted = []
        for values, *labels in zip(models.view(self.table), self.winners, self.rivals, strict=True):
            winner, rival = (self.model.classes[label] for label in labels)
            number = sets.get((rival, winner), sets.get(("the rest", winner)))
            tests = None if number is None else rule_sets.deciding_rule(number, values, columns)
            quoted.append(tests and f"the rule “if {tests} then {winner}”")
        return quoted

    def causes(self) -> Iterator[list[Cause]]:
        """Find the few causes that favour each winner most."""
        tried = [_divided(self._causes_in(row), MAX_TRIED) for row in range(len(self.table))]
        while True:
            rows = np.repeat(np.arange(len(tried)), list(map(len, tried)))
            losses = iter(self._losses(rows, [group for groups in tried for group in groups]))
            measured = ([(next(losses), group) for group in groups] for groups in tried)
            best = [nlargest(MAX_REASONS, pairs, key=itemgetter(0)) for pairs in measured]
            if all(len(group) == 1 for pairs in best for _, group in pairs):
                break
            tried = [
                [part for _, group in pairs for part in _divided(group, BRANCHES)] for pairs in best
            ]
        for pairs in best:
            yield [cause for loss, (cause,) in pairs if loss > max(MIN_SHARE * pairs[0][0], 0)]

    def _causes_in(self, row: int) -> list[Cause]:
        causes = []
        for index, column in enumerate(self.table.columns):
            if column.is_text:
                (text,) = self.table.take(slice(row, row + 1)).texts(index)
                causes += [Cause(column.source, word) for word in WORD.findall(folded(text))]
            elif not column.blank_of:
                causes.append(Cause(column.source))
        return list(dict.fromkeys(causes))

    def _losses(self, rows: np.ndarray, groups: list[list[Cause]]) -> np.ndarray:
        """Measure how much of its lead each of these rows loses without its group of causes."""
        if not groups:
            return np.empty(0)
        changed: dict[str, list[int]] = defaultdict(list)
        for place, group in enumerate(groups):
            for source in {cause.source for cause in group}:
                changed[source].append(place)
        table = self.table.take(rows)
        columns = list(table.columns)
        copies = [table.values, table.values.copy()]
        for index, column in enumerate(table.columns):
            places = changed[column.source]
            if column.is_text:
                texts = table.texts(index)
                for place in places:
                    texts[place] = _without(texts[place], column.source, groups[place])
                columns[index] = replace(column, categories=tuple(texts))
                places, others = list(range(len(texts))), [np.arange(len(texts))] * 2
            else:
                others = self._usual_values(index, table.values[places, index])
            for values, other in zip(copies, others, strict=True):
                values[places, index] = other
        if all(column.is_text for column in columns):
            copies.pop()
        predicted = [self.blend.predict(Table(values, tuple(columns))) for values in copies]
        leads = [
            _leads(prediction.probabilities, self.winners[rows], self.rivals[rows])
            for prediction in predicted
        ]
        # A mean would hide the cause of a row near a boundary, whose lead grows on the one side.
        return self.leads[rows] - np.min(leads, axis=0)

    def _usual_values(self, index: int, own: np.ndarray) -> list[Any]:
        """Give a low and a high value of training, or the two commonest other categories."""
        column = self.table.columns[index]
        if column.blank_of:
            return [0, 0]
        marks = self.model.card.histograms[column.name].marks if self.model.card else []
        if not marks:
            return [np.nan, np.nan]
        if column.categories is not None:
            first, second, third = np.resize(marks, 3)
            return [
                np.where(own == first, second, first),
                np.where(np.isin(own, [first, second]), third, second),
            ]
        return [marks[len(marks) // 5], marks[-1 - len(marks) // 5]]


def _leads(probabilities: np.ndarray, winners: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    rows = np.arange(len(winners))
    logarithms = np.log(probabilities[rows, [winners, rivals]].clip(MIN_PROBABILITY))
    return logarithms[0] - logarithms[1]


def _divided(causes: list[Cause], most: int) -> list[list[Cause]]:
    size = ceil(len(causes) / most) or 1
    return [causes[begin : begin + size] for begin in range(0, len(causes), size)]


def _without(text: str, source: str, causes: list[Cause]) -> str:
    words = {cause.word for cause in causes if cause.source == source}
    return WORD.sub(lambda found: " " if found[0] in words else found[0], folded(text))
