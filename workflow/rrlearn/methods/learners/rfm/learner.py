"""The learner `rfm`, which fits one machine for all problems that have the same rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Column, Table
from rrlearn.methods.encoding import MAX_DENSE, Encoder, Preprocessing
from rrlearn.methods.learners.base import (
    Cost,
    Learner,
    Models,
    Problems,
    Trainer,
    Width,
    by_model,
    map_in_threads,
    score_width,
)
from rrlearn.methods.learners.rfm.leaves import Leaf, Tree, node_sizes, partition
from rrlearn.methods.learners.rfm.metric import (
    GRADIENT_ROWS,
    MAX_OUTPUTS,
    METRIC_ROWS,
    Examples,
    learn_metrics,
)
from rrlearn.support.errors import require
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label, estimate

SOFT_LIMIT = 3.0  # standard deviations, which a softened number approaches
HARD_LIMIT = 1e6  # so that its square fits into float32
FULL_METRIC_COLUMNS = 300  # beyond, the metric only weighs the columns
MIN_LEAF_ROWS = 10
MIN_SHARE = 1e-4  # least squares can estimate a share below 0


@dataclass(frozen=True, kw_only=True)
class RFM(Learner):
    """The mean of two kernel ridge regressions, under metrics that it learns from its gradients."""

    ridge: float | None = None  # by default, chosen by leaving one out
    leaf_rows: int = 4000  # the most that are solved together
    n_jobs: int = 1  # the threads that fit leaves

    label = Label("RFM")
    fits_sides = True
    smoother_when_higher = ("ridge",)

    def __post_init__(self) -> None:
        if self.ridge is not None:
            require("ridge", self.ridge, above=0)
        require("leaf_rows", self.leaf_rows, at_least=MIN_LEAF_ROWS, whole=True)
        require("n_jobs", self.n_jobs, at_least=1, whole=True)

    def preprocessing(self) -> Preprocessing:
        return Preprocessing(indicators=True, imputed=True, scaled=True)

    def prepare(self, data: Dataset, previous: Any = None) -> Trainer:
        """Encode the rows. The metric learns from labels, and so belongs to each fit."""
        if previous:
            return replace(previous, learner=self)
        encoder = Encoder.scaling(data.table)
        view = _softened(encoder.transform(data.table))
        as_bytes = view.view(f"V{view[0].nbytes}").ravel()
        _, firsts, point_of_row = np.unique(as_bytes, return_index=True, return_inverse=True)
        # By the columns' definitions, so that it is the same in each fold and in the saved model.
        is_diagonal = sum(map(_n_features, data.table.columns)) > FULL_METRIC_COLUMNS
        return _Trainer(self, encoder, view, view[firsts], point_of_row, is_diagonal)

    @estimate
    def prepare_cost(self, rows: float, width: Width) -> Cost:
        gram_mb = 4e-6 * min(rows, self.leaf_rows) ** 2
        return Cost(mem_mb=self.n_jobs * gram_mb + 2e-5 * rows * width.dense)

    @estimate
    def fit_cost(self, rows: float, width: Width, classes: int) -> Cost:
        def solving(size: float, outputs: float) -> float:
            return size**2 * (1e-9 + 2e-11 * (width.dense + outputs) + 3e-12 * size)

        *inner, leaf = node_sizes(round(rows), self.leaf_rows)
        n_leaves = 2 * 2 ** len(inner)  # of both trees
        sample = min(rows, METRIC_ROWS)
        gradients = min(classes, MAX_OUTPUTS) * min(sample, GRADIENT_ROWS)
        metric = 2 * solving(sample, 1) + gradients * sample * (2e-9 + 4e-11 * width.dense)
        ridge = 2 * sample * (1e-5 + 2e-8 * width.dense)
        seconds = 3e-3 + metric + ridge + n_leaves * solving(leaf, classes)
        return Cost(seconds, mem_mb=4e-6 * n_leaves * leaf * (classes + 2))


def _n_features(column: Column) -> int:
    return 1 if column.categories is None else min(len(column.categories), MAX_DENSE)


def _softened(scaled: np.ndarray) -> np.ndarray:
    """Bend the outliers in, so that no one value decides a distance."""
    points = scaled.clip(-HARD_LIMIT, HARD_LIMIT, out=scaled).astype(np.float32, order="C")
    points /= np.sqrt(1 + (points / SOFT_LIMIT) ** 2)
    return points


@stored("rfm_machine")
class Machine(NamedTuple):
    """Two trees that estimate each class's share at a point, and the models that these serve."""

    euclidean: Tree
    manhattan: Tree
    sides: sparse.csr_array  # (outputs, classes), with a 1 where a class counts for an output

    def outputs(self, points: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Estimate the share of each output's classes, with shape (outputs, new rows)."""
        totals = np.zeros((len(new), self.sides.shape[1]))
        self.euclidean.add_shares(points, new, totals)
        self.manhattan.add_shares(points, new, totals)
        return self.sides @ totals.T / 2


@dataclass
class _Trainer(Trainer):
    learner: RFM
    encoder: Encoder
    view: np.ndarray
    points: np.ndarray  # the distinct rows
    point_of_row: np.ndarray
    is_diagonal: bool

    shares_work = True

    def fit(self, problems: Problems) -> Models:
        all_entries = list(problems.each())
        if problems.n_classes > 2:
            sides = np.eye(problems.n_classes, dtype=bool)
            machines = list(map(self._fit_machine, all_entries, repeat(sides), problems.seeds))
            places = np.column_stack([np.arange(len(machines)), np.zeros(len(machines), int)])
            return Machines(self.encoder, self.points, machines, places, problems.n_classes)

        by_rows = defaultdict(list)
        for number, entries in enumerate(all_entries):
            by_rows[entries["row"].tobytes(), entries["weight"].tobytes()].append(number)
        machines = []
        places = np.empty((len(all_entries), 2), np.int64)
        for numbers in by_rows.values():
            # Rows that have the same label in each problem form one class of the machine.
            labels = np.array([all_entries[number]["label"] for number in numbers], bool)
            entries = all_entries[numbers[0]].copy()
            sides, entries["label"] = np.unique(labels, axis=1, return_inverse=True)
            places[numbers, 0] = len(machines)
            places[numbers, 1] = np.arange(len(numbers))
            machines.append(self._fit_machine(entries, sides, problems.seeds[numbers[0]]))
        return Machines(self.encoder, self.points, machines, places, n_classes=2)

    def fit_sides(self, problem: Problems, sides: np.ndarray) -> Models:
        machine = self._fit_machine(problem.entries, sides, problem.seeds[0])
        places = np.column_stack([np.zeros(len(sides), np.int64), np.arange(len(sides))])
        return Machines(self.encoder, self.points, [machine], places, n_classes=2)

    def _fit_machine(self, entries: np.ndarray, sides: np.ndarray, seed: int) -> Machine:
        generator = np.random.default_rng(seed)
        examples = self._examples(entries, sides.shape[1], generator)
        metrics = learn_metrics(examples, self.learner.ridge, self.is_diagonal, generator)
        return Machine(
            euclidean=self._fit_tree(examples, metrics.euclidean, False, metrics.ridge),
            manhattan=self._fit_tree(examples, metrics.manhattan, True, metrics.ridge),
            sides=sparse.csr_array(sides, dtype=float),
        )

    def _examples(
        self, entries: np.ndarray, n_classes: int, generator: np.random.Generator
    ) -> Examples:
        """Merge the copies of a row that have one class, and shuffle."""
        keys = self.point_of_row[entries["row"]] * n_classes + entries["label"]
        keys, places = np.unique(keys, return_inverse=True)
        weights = np.bincount(places, entries["weight"])
        weights = weights / min(weights.mean(), 1)  # they count rows, but AdaBoost's add up to 1
        order = generator.permutation(len(keys))
        rows, labels = np.divmod(keys[order], n_classes)
        return Examples(rows, self.points[rows], labels, weights[order])

    def _fit_tree(
        self, examples: Examples, metric: np.ndarray, is_manhattan: bool, ridge: float
    ) -> Tree:
        examples = examples.under(metric)
        splits, rows_of_leaves = partition(examples.points, self.learner.leaf_rows)

        def fit_leaf(rows: np.ndarray) -> Leaf:
            return Leaf.fit(examples.take(rows), is_manhattan, ridge)

        return Tree(metric, splits, map_in_threads(fit_leaf, rows_of_leaves, self.learner.n_jobs))


@stored("rfm_machines")
@dataclass(frozen=True)
class Machines(Models):
    """Fitted machines. A binary model is one output of a machine, and any other is a whole one."""

    encoder: Encoder
    points: np.ndarray
    machines: list[Machine]
    places: np.ndarray  # for each model, its machine and its output there
    n_classes: int

    cached_scores = 2**22  # since each call reads whole leaves, which outweigh the scores

    def __len__(self) -> int:
        return len(self.places)

    def view(self, table: Table) -> np.ndarray:
        return _softened(self.encoder.transform(table))

    def score(self, view: np.ndarray, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        scores = np.empty((len(rows), score_width(self.n_classes)))
        for number, queries in by_model(self.places[models, 0]):
            distinct, columns = np.unique(rows[queries], return_inverse=True)
            shares = self.machines[number].outputs(self.points, view[distinct])
            if self.n_classes == 2:
                positive = shares[self.places[models[queries], 1], columns]
                scores[queries, 0] = 2 * positive.clip(MIN_SHARE, 1 - MIN_SHARE) - 1
            else:
                shares = shares.clip(MIN_SHARE)
                scores[queries] = (shares / shares.sum(axis=0)).T[columns]
        return scores

    def join(self, others: Sequence[Self]) -> Self:
        machines: list[Machine] = []
        places = []
        for part in (self, *others):
            places.append(part.places + np.array([len(machines), 0]))
            machines += part.machines
        return replace(self, machines=machines, places=np.vstack(places))

    def column_weights(self) -> np.ndarray:
        """Give each column of the table its share of the first machine's Manhattan metric."""
        squares = self.machines[0].manhattan.metric.astype(float) ** 2
        sizes = np.sqrt(np.bincount(self.encoder.sources, squares, len(self.encoder.fill)))
        return sizes / (sizes.sum() or 1)
