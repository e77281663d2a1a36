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
from rrlearn.metrics.error import ERROR
from rrlearn.multiclass.base import Task
from rrlearn.tuning.candidates import Build, Candidate, Candidates, make_axes
from rrlearn.tuning.search import STRATEGIES, Choice, Point
from rrlearn.tuning.settings import HOLDOUT, LEAVE_ONE_OUT, Tuning

ROWS_A_CLASS_AND_FOLD = 2  # that a sample keeps at least


@dataclass(frozen=True)
class Searched:
    """What tuning did on one training fold."""

    shared: dict[str, Any] = field(default_factory=dict)  # the parameters that all models share
    choices: list[Choice] = field(default_factory=list)  # of each search that could hold rows out
    skipped: list[str] = field(default_factory=list)  # a sentence for each candidate that failed


@dataclass(frozen=True)
class Tuner:
    """A search for the parameters with the lowest loss in an inner cross-validation."""

    build: Build
    tuning: Tuning
    metric: Metric
    balanced: bool = False  # whether all classes weigh the same in training

    def candidates(self, data: Dataset) -> Candidates:
        """The search's candidates on some training rows."""
        axes = make_axes(self.tuning, self.build({}).learner)
        return Candidates(self.build, axes, data, leaves_one_out=self.tuning.folds == LEAVE_ONE_OUT)

    def sample(self, labels: np.ndarray, seed: int) -> np.ndarray:
        """The places of the rows to tune on."""
        if self.tuning.rows is None:
            return np.arange(len(labels))
        at_least = ROWS_A_CLASS_AND_FOLD * self.tuning.n_folds
        return stratified_sample(labels, self.tuning.rows, seed, at_least)

    def tune(self, data: Dataset, seed: int) -> Searched:
        """Search once, for the method as a whole."""
        if self.tuning.rows:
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

        choice = STRATEGIES[self.tuning.strategy](candidates.axes, losses)
        candidates.fail_if_all_did(tried=len(known))
        return Searched(choice.parameters, [choice], candidates.notes())

    def splits(self, data: Dataset, rows: np.ndarray, seed: int) -> list[Fold]:
        """The inner folds of some rows, as places among them."""
        if self.tuning.folds == LEAVE_ONE_OUT:
            # One fit serves, since its models score each row as if they had not seen it.
            everything = np.arange(len(rows))
            return [Fold(0, everything, everything)]
        folds = list(inner_folds(data, rows, self.tuning.n_folds, seed))
        return folds[-1:] if self.tuning.folds == HOLDOUT else folds  # in time, the latest

    def _loss(self, method: Method, task: Task, folds: list[Fold]) -> float:
        metric = self.metric
        by_fold = []
        for fold in folds:
            inner = task._replace(entries=task.entries[fold.train])
            classifier = method.fit(inner.balanced() if self.balanced else inner)
            if metric.needs_probabilities and not method.gives_probabilities(classifier):
                metric = ERROR
            prediction = classifier.predict_view(task.data.table, task.trainer.view, fold.test)
            truth = task.data.labels[fold.test]
            by_fold.append((truth, prediction.labels, prediction.probabilities))
        scored = Scored(*map(np.concatenate, zip(*by_fold, strict=True)))
        weights = np.concatenate([task.entries["weight"][fold.test] for fold in folds])
        return metric.loss(scored, weights)
