"""The results on one data set: all that the analysis needs, and none of its features."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rrlearn.data.splitters import Unit
from rrlearn.multiclass.base import Description
from rrlearn.scoring.runs import Run
from rrlearn.scoring.sizes import Sizes
from rrlearn.stats.units import Units
from rrlearn.study.names import PROBABILITY_DECODERS, DatasetId, MethodId
from rrlearn.support.errors import InputError


@dataclass(frozen=True, kw_only=True)
class DatasetRecord:
    """All methods on one data set."""

    id: DatasetId
    checksum: str  # of all that a learner could see
    classes: list[str]
    class_sizes: list[int]  # in all rows
    sizes: Sizes
    unit: Unit  # of the test rows
    by_method: dict[MethodId, list[Run]]  # one a repeat
    environments: dict[MethodId, list[dict[str, Any]]]  # what ran each method's jobs
    rules: dict[MethodId, list[Description]] = field(default_factory=dict)  # which are not kept

    @property
    def tested(self) -> list[Run]:
        """A run for each repeat, which stands for all methods in its rows, folds and weights."""
        return next(iter(self.by_method.values()))

    @property
    def units(self) -> Units:
        """The independent units of the first repeat's test rows."""
        return Units(self.unit, self.tested[0].unit, self.tested[0].weight)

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
                    _with_losses_of(run, lent)
                    for run, lent in zip(runs, self.by_method[lender], strict=True)
                ]
        return replace(self, by_method=by_method)

    def lender_of(self, method: MethodId) -> MethodId | None:
        """The method whose probabilities stand for this one's, if it has none of its own."""
        if self.by_method[method][0].summary.losses or not method.has_default_decoder:
            return None
        lenders = (method.decoded_by(name) for name in PROBABILITY_DECODERS)
        return next((each for each in lenders if self._gives_probabilities(each)), None)

    def _gives_probabilities(self, method: MethodId) -> bool:
        return method in self.by_method and bool(self.by_method[method][0].summary.losses)


def _with_losses_of(run: Run, lender: Run) -> Run:
    _, _, losses, row_losses = lender.summary
    return replace(run, summary=run.summary._replace(losses=losses, row_losses=row_losses))


def _are_equal(first: list[Run], second: list[Run]) -> bool:
    return len(first) == len(second) and all(
        np.array_equal(own.row, other.row) and np.array_equal(own.fold, other.fold)
        for own, other in zip(first, second, strict=True)
    )
