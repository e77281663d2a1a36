"""Tune a whole method, so that all of its binary models share one setting."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset, inner_folds, stratified_sample
from rrlearn.data.splitters import Fold
from rrlearn.methods.ensembles.method import Method
from rrlearn.methods.learners.base import Learner, Models, Problems, Trainer
from rrlearn.methods.metrics.base import Metric, Scored
from rrlearn.methods.metrics.labels import ERROR
from rrlearn.methods.multiclass.base import Task
from rrlearn.methods.tuning.search import STRATEGIES, Axis, Choice, Point, parameters_at
from rrlearn.methods.tuning.settings import HOLDOUT, LEAVE_ONE_OUT, Tuning
from rrlearn.support.errors import InputError

Build = Callable[[dict[str, Any]], Method]  # from the tuned parameters

ROWS_A_CLASS_AND_FOLD = 2  # that a sample keeps at least


def make_axes(tuning: Tuning, learner: Learner) -> list[Axis]:
    """Return the axes of a search. A name may have an estimator's prefix, as in `estimator__C`."""
    if settings := tuning.settings:
        return [Axis("", settings)]
    roughening = dict.fromkeys(learner.smoother_when_lower, 1)
    roughening |= dict.fromkeys(learner.smoother_when_higher, -1)
    return [
        Axis(name, list(values), roughening.get(_bare(name), 0))
        for name, values in tuning.grid.items()
    ]


def _bare(name: str) -> str:
    return name.rpartition("__")[2]


class Candidate(NamedTuple):
    """A point of a search, ready to be fitted."""

    method: Method
    trainer: Trainer


@dataclass
class Candidates:
    """Builds and tries the candidates of one search on one data set."""

    build: Build
    axes: list[Axis]
    data: Dataset  # the training rows
    leaves_one_out: bool = False  # whether models score each training row as if it were unseen
    # Of the candidates that could not be fitted.
    failures: dict[Point, Exception] = field(default_factory=dict)
    _previous: Trainer | None = None
    _previous_kind: type | None = None

    def evaluate(self, points: Sequence[Point], measure: Callable[[Candidate], Any]) -> dict:
        """Measure each candidate that can be fitted. The others go to `failures`."""
        results = {}
        for path in self._paths(points):
            solved: dict[tuple, list[Models]] = {}
            for point in path:
                try:
                    results[point] = measure(self._prepare(point, path, solved))
                except MemoryError:  # a result must not depend on the machine
                    raise
                except Exception as error:
                    self.failures[point] = error
        return results

    def fail_if_all_did(self, tried: int) -> None:
        """Raise the first candidate's error if none of those that were tried could be fitted."""
        if len(self.failures) == tried > 0:
            raise next(iter(self.failures.values()))

    def notes(self) -> list[str]:
        """Write a sentence for each candidate that was skipped."""
        notes = []
        for point, error in self.failures.items():
            parameters = parameters_at(self.axes, point)
            named = ", ".join(f"{name} = {value}" for name, value in parameters.items())
            notes.append(f"{named or 'the defaults'}: {error}")
        return notes

    @cached_property
    def _path_axis(self) -> int | None:
        """The axis along which a trainer can fit several candidates at once, if there is one."""
        learner = self.build({}).learner
        names = [_bare(axis.name) for axis in self.axes]
        return names.index(learner.path_parameter) if learner.path_parameter in names else None

    def _paths(self, points: Sequence[Point]) -> Iterator[list[Point]]:
        """Group the points that differ only along the path's axis."""
        along = self._path_axis
        paths = defaultdict(list)
        for point in points:
            paths[tuple(index for axis, index in enumerate(point) if axis != along)].append(point)
        return iter(paths.values())

    def _prepare(self, point: Point, path: list[Point], solved: dict) -> Candidate:
        method = self.build(parameters_at(self.axes, point))
        learner = method.learner
        previous = self._previous if type(learner) is self._previous_kind else None
        trainer = learner.prepare(self.data, previous)
        self._previous = trainer
        self._previous_kind = type(learner)
        if self.leaves_one_out:
            trainer = learner.leaving_one_out(trainer)  # type: ignore[attr-defined]
        along = self._path_axis
        if along is not None and len(path) > 1 and learner.path_parameter:
            values = [self.axes[along].value(point[along]) for point in path]
            trainer = _OnPath(trainer, values, path.index(point), solved)
        return Candidate(method, trainer)


class _OnPath(Trainer):
    """One step of a path. The first fits all steps at once, and the others look their models up.

    A later step may bring other problems, as it does under boosting. It then fits them alone.
    """

    def __init__(self, trainer: Trainer, values: list[Any], step: int, solved: dict) -> None:
        self.trainer = trainer
        self.view = trainer.view
        self.shares_work = trainer.shares_work
        self.values = values
        self.step = step
        self.solved = solved

    def fit_sides(self, problem: Problems, sides: np.ndarray) -> Models | None:
        return self.trainer.fit_sides(problem, sides)

    def fit(self, problems: Problems) -> Models:
        key = (problems.entries.tobytes(), problems.start.tobytes(), problems.seeds.tobytes())
        if self.step == 0:
            with suppress(InputError):  # a value that the learner refuses fails at its own step
                self.solved[key] = self.trainer.fit_path(problems, self.values)
        if key in self.solved:
            return self.solved[key][self.step]
        return self.trainer.fit(problems)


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
        """Return the search's candidates on some training rows."""
        axes = make_axes(self.tuning, self.build({}).learner)
        return Candidates(self.build, axes, data, leaves_one_out=self.tuning.folds == LEAVE_ONE_OUT)

    def sample(self, labels: np.ndarray, seed: int) -> np.ndarray:
        """Draw the indices of the rows to tune on."""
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
        """Split some rows into inner folds, as indices among them."""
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
