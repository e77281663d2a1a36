"""The results on one data set: all that the analysis needs, and none of its features."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rrlearn.data.splitters import Unit
from rrlearn.evaluation.predictions import FoldRecord
from rrlearn.metrics.base import Scored
from rrlearn.metrics.display import load_metric
from rrlearn.multiclass.base import Description
from rrlearn.scoring.sizes import Sizes
from rrlearn.stats.units import Units
from rrlearn.study.names import PROBABILITY_DECODERS, DatasetId, MethodId
from rrlearn.support.errors import InputError


class TestedRows(NamedTuple):
    """The test rows of one repeat, which all methods share. Each array has an entry for each."""

    row: np.ndarray
    fold: np.ndarray
    label: np.ndarray
    weight: np.ndarray
    unit: np.ndarray  # the number of the row itself, or of its group or period


@dataclass(frozen=True)
class RunRecord:
    """One method on one repeat. The probabilities of all classes would take too much room."""

    rows: TestedRows
    predicted: np.ndarray
    records: list[FoldRecord]  # one a fold
    ranks: dict[str, float]  # where the true class stands, by the columns of results.csv
    calibration: dict[str, list[float]]  # the columns of `calibration_counts`
    # By each metric that needs probabilities, if the method gives them.
    losses: dict[str, float]
    row_losses: dict[str, np.ndarray]  # rounded, and so only for the spread in a paired test

    @property
    def truth(self) -> np.ndarray:
        """Each test row's class."""
        return self.rows.label

    @cached_property
    def wrong(self) -> np.ndarray:
        """Whether each row is predicted wrongly."""
        return self.truth != self.predicted

    def loss(self, metric: str) -> float:
        """NaN if the metric needs probabilities that the method does not give."""
        definition = load_metric(metric)
        if definition.needs_probabilities:
            return self.losses.get(metric, np.nan)
        return definition.loss(Scored(self.truth, self.predicted, np.empty(0)), self.rows.weight)


@dataclass(frozen=True, kw_only=True)
class DatasetRecord:
    """All methods on one data set."""

    id: DatasetId
    checksum: str  # of all that a learner could see
    classes: list[str]
    class_sizes: list[int]  # in all rows
    sizes: Sizes
    unit: Unit  # of the test rows
    by_method: dict[MethodId, list[RunRecord]]  # one a repeat
    environments: dict[MethodId, list[dict[str, Any]]]  # what ran each method's jobs
    rules: dict[MethodId, list[Description]] = field(default_factory=dict)  # which are not kept

    @property
    def tested(self) -> list[TestedRows]:
        """Of each repeat."""
        return [run.rows for run in next(iter(self.by_method.values()))]

    @property
    def units(self) -> Units:
        """The independent units of the first repeat's test rows."""
        rows = self.tested[0]
        return Units(self.unit, rows.unit, rows.weight)

    def only(self, methods: list[MethodId]) -> "DatasetRecord":
        """With just these methods."""
        return replace(
            self,
            by_method={method: self.by_method[method] for method in methods},
            environments={method: self.environments[method] for method in methods},
        )

    def joined(self, other: "DatasetRecord") -> "DatasetRecord":
        """With the methods that only the other has. Refuse it unless it had the same folds."""
        if self.checksum != other.checksum:
            raise InputError(f"its data set '{self.id.name}' has other rows or other columns")
        if not _are_equal(self.tested, other.tested):
            raise InputError(f"it tested other rows of '{self.id.name}', or in other folds")
        new = other.only([method for method in other.by_method if method not in self.by_method])
        return replace(
            self,
            by_method=self.by_method | new.by_method,
            environments=self.environments | new.environments,
        )

    def with_probabilities(self) -> "DatasetRecord":
        """A method that only votes is scored by the probabilities of another of its decoders."""
        by_method = dict(self.by_method)
        for method, runs in self.by_method.items():
            if lender := self.lender_of(method):
                by_method[method] = [
                    replace(run, losses=lent.losses, row_losses=lent.row_losses)
                    for run, lent in zip(runs, self.by_method[lender], strict=True)
                ]
        return replace(self, by_method=by_method)

    def lender_of(self, method: MethodId) -> MethodId | None:
        """The method whose probabilities stand for this one's, if it has none of its own."""
        if self.by_method[method][0].losses or not method.has_default_decoder:
            return None
        lenders = (method.decoded_by(name) for name in PROBABILITY_DECODERS)
        return next((each for each in lenders if self._gives_probabilities(each)), None)

    def _gives_probabilities(self, method: MethodId) -> bool:
        return method in self.by_method and bool(self.by_method[method][0].losses)


def _are_equal(first: list[TestedRows], second: list[TestedRows]) -> bool:
    return len(first) == len(second) and all(
        np.array_equal(own.row, other.row) and np.array_equal(own.fold, other.fold)
        for own, other in zip(first, second, strict=True)
    )
