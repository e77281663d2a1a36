"""Tune a whole method, so that all of its binary models share one setting."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import inner_folds, stratified_sample
from rrlearn.data.splitters import Fold
from rrlearn.ensembles.method import Method
from rrlearn.metrics.base import Metric, Scored
from rrlearn.multiclass.base import Task
from rrlearn.tuning.candidates import Build, Candidate, Candidates, make_axes
from rrlearn.tuning.search import STRATEGIES, Choice, Point

LEAVE_ONE_OUT = "leave_one_out"
ROWS_A_CLASS_AND_FOLD = 2  # that a sample keeps at least


@dataclass(frozen=True)
class Searched:
    """What tuning did on one training fold.

    Attributes
    ----------
    shared
        The chosen parameters, if all binary models share them.
    choices
        The outcome of each search. There is none if no rows could be held out.
    skipped
        A sentence for each candidate that could not be fitted.
    """

    shared: dict[str, Any] = field(default_factory=dict)
    choices: list[Choice] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Tuner:
    """A search for the parameters with the lowest loss in an inner cross-validation.

    Attributes
    ----------
    build
        Makes the method for some values of the parameters.
    search
        The candidate values of each parameter.
    metric, strategy
        The loss, and a name in `search.STRATEGIES`.
    folds
        The number of inner folds, or LEAVE_ONE_OUT.
    rows
        If given, tune on a sample of about this many rows.
    balanced
        Whether all classes weigh the same in training.
    """

    build: Build
    search: dict[str, list[Any]]
    metric: Metric
    strategy: str = "grid"
    folds: int | str = 3
    rows: int | None = None
    balanced: bool = False

    def candidates(self, data: Dataset) -> Candidates:
        """The search's candidates on some training rows."""
        axes = make_axes(self.search, self.build({}).learner)
        return Candidates(self.build, axes, data, leaves_one_out=self.folds == LEAVE_ONE_OUT)

    def sample(self, labels: np.ndarray, seed: int) -> np.ndarray:
        """The places of the rows to tune on."""
        if self.rows is None:
            return np.arange(len(labels))
        n_folds = 2 if self.folds == LEAVE_ONE_OUT else int(self.folds)
        return stratified_sample(labels, self.rows, seed, at_least=ROWS_A_CLASS_AND_FOLD * n_folds)

    def tune(self, data: Dataset, seed: int) -> Searched:
        """Search once, for the method as a whole."""
        if self.rows:
            data = data.take(self.sample(data.labels, seed))
        folds = self.splits(data, np.arange(len(data.labels)), seed)
        if not folds:  # one group or one instant cannot be split
            return Searched()
        candidates = self.candidates(data)
        known: dict[Point, float] = {}

        def loss(candidate: Candidate) -> float:
            return self._loss(candidate.method, Task.of(candidate.trainer, data, seed), folds)

        def losses(points: Sequence[Point]) -> list[float]:
            if new := [point for point in points if point not in known]:
                known.update(dict.fromkeys(new, np.inf) | candidates.evaluate(new, loss))
            return [known[point] for point in points]

        choice = STRATEGIES[self.strategy](candidates.axes, losses)
        candidates.fail_if_all_did(tried=len(known))
        return Searched(choice.parameters, [choice], candidates.notes())

    def splits(self, data: Dataset, rows: np.ndarray, seed: int) -> list[Fold]:
        """The inner folds of some rows, as places among them."""
        if self.folds == LEAVE_ONE_OUT:
            # One fit serves, since its models score each row as if they had not seen it.
            everything = np.arange(len(rows))
            return [Fold(0, everything, everything)]
        return list(inner_folds(data, rows, int(self.folds), seed))

    def _loss(self, method: Method, task: Task, folds: list[Fold]) -> float:
        by_fold = []
        for fold in folds:
            inner = task._replace(entries=task.entries[fold.train])
            classifier = method.fit(inner.balanced() if self.balanced else inner)
            prediction = classifier.predict_view(task.data.table, task.trainer.view, fold.test)
            truth = task.data.labels[fold.test]
            by_fold.append(Scored.of(truth, prediction.labels, prediction.probabilities))
        scored = Scored(*map(np.concatenate, zip(*by_fold, strict=True)))
        weights = np.concatenate([task.entries["weight"][fold.test] for fold in folds])
        return self.metric.loss(scored, weights)
