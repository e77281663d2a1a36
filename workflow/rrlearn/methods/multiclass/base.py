"""What all binarizations share.

Inside a binarization the classes are numbered from the largest to the smallest. So the first of
several equal scores belongs to the largest class, which is the paper's rule for ties.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset, inner_folds
from rrlearn.data.table import Column, Table
from rrlearn.methods.learners.base import Learner, Models, Trainer, make_entries, map_in_threads
from rrlearn.support.errors import InputError
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label, estimate

MAX_SCORES = 2**21  # models × rows, held at one time
LEAD = 1e-6  # by which a winner's probability exceeds that of a class that it tied with
SHARE_DECIMALS = 12  # classes whose shares agree this far are of equal size


class Task(NamedTuple):
    """Rows to learn from, and a trainer that is prepared for them."""

    trainer: Trainer  # what a learner prepared of `data`
    data: Dataset  # the training fold, which holds no test row
    entries: np.ndarray  # the rows of `data` to learn from, with their labels and weights
    n_classes: int  # that the entries may hold
    seed: int
    n_jobs: int = 1  # the threads to fit with
    originals: np.ndarray | None = None  # each class's number in `data`, once they are ranked

    @classmethod
    def of(cls, trainer: Trainer, data: Dataset, seed: int, n_jobs: int = 1) -> "Task":
        """Return the task of learning from all rows of `data`."""
        entries = make_entries(data.labels, data.table.counts)
        return cls(trainer, data, entries, len(data.classes), seed, n_jobs)

    def inner_folds(self, n_folds: int) -> list["InnerFold"]:
        """Split the task for a cross-validation that respects its data's groups and times."""
        return [
            InnerFold(self._replace(entries=self.entries[fold.train]), self.entries[fold.test])
            for fold in inner_folds(self.data, self.entries["row"], n_folds, self.seed)
        ]

    def balanced(self) -> "Task":
        """Return the task with weights under which all classes weigh the same."""
        entries = self.entries.copy()
        weights = self.class_weights()
        weight_a_class = weights.sum() / np.count_nonzero(weights)
        entries["weight"] *= weight_a_class / weights[entries["label"]]
        return self._replace(entries=entries)

    def class_weights(self) -> np.ndarray:
        """Return the total weight of each class."""
        return np.bincount(self.entries["label"], self.entries["weight"], self.n_classes)

    def ranked(self) -> "Ranked":
        """Number the classes by size, then by a coin, and drop those without rows."""
        weights = self.class_weights()
        shares = np.round(weights / weights.sum(), SHARE_DECIMALS)
        coin = np.random.default_rng(self.seed).random(self.n_classes)
        by_size = np.lexsort((coin, -shares))
        rank_of_class = np.argsort(by_size)
        entries = self.entries.copy()
        entries["label"] = rank_of_class[entries["label"]]
        classes = by_size[: np.count_nonzero(weights)]
        originals = classes if self.originals is None else self.originals[classes]
        task = self._replace(entries=entries, n_classes=len(classes), originals=originals)
        return Ranked(task, classes)

    def rows(self) -> Table:
        """Return the features of the entries, in their order."""
        return self.data.table.take(self.entries["row"])

    def map(self, work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        """Do the work for each item, on the task's threads."""
        return map_in_threads(work, items, self.n_jobs)


class Ranked(NamedTuple):
    """A task whose classes are numbered from the largest to the smallest."""

    task: Task
    classes: np.ndarray  # the number that each had before


class InnerFold(NamedTuple):
    """One fold of a cross-validation within a task."""

    train: Task
    held_out: np.ndarray  # entries


class Decision(NamedTuple):
    """What a combiner makes of some rows."""

    scores: np.ndarray  # (rows, classes), none below 0
    evaluations: int  # how many model scores that took


class Combiner(ABC):
    """Fitted models, and the way in which they choose among the classes."""

    @abstractmethod
    def parts(self) -> list[Models]:
        """Return the batches of models that it holds."""

    @abstractmethod
    def decide(self, table: Table, view: Any, rows: np.ndarray) -> Decision:
        """Score each class on these rows of a table. `view` is what `Models.view` made of it."""

    def models_at_once(self) -> int:
        """Count the models whose scores for a row it holds at one time."""
        return max(map(len, self.parts()), default=0)

    def roles(self, classes: Sequence[str]) -> Iterable[Sequence[str]]:
        """Name, for each model that is worth reading, its own classes."""
        return []


class Workload(NamedTuple):
    """How much a binarization fits."""

    models: int
    row_share: float  # of the training rows, that one model sees
    classes: int = 2  # that one model tells apart


@dataclass(frozen=True)
class Binarization(ABC):
    """A way to split a multi-class problem. An instance is a binarization's whole record."""

    label: Label = field(default=Label(""), kw_only=True)  # by default, its name in the study

    def check(self, learner: Learner, n_classes: int) -> None:
        """Refuse a learner or a number of classes that does not suit."""
        return

    def with_size(self, size: int) -> "Binarization":
        """Return the same binarization with this many trees or columns."""
        raise InputError("Only dichotomies, dense_code and sparse_code have a size.")

    def gives_probabilities(self, models: list[Models]) -> bool:
        """Tell whether the classes' scores are meant as probabilities, given the fitted `parts`."""
        return all(batch.gives_probabilities for batch in models)

    @estimate
    @abstractmethod
    def workload(self, n_classes: int) -> Workload:
        """Say what it fits for this many classes."""

    @abstractmethod
    def fit(self, task: Task) -> Combiner:
        """Fit the models for a ranked task of at least two classes."""


class Prediction(NamedTuple):
    """A classifier's answer for some rows."""

    labels: np.ndarray
    probabilities: np.ndarray  # the predicted class has the largest
    evaluations: int  # how many model scores that took

    @classmethod
    def join(cls, parts: Iterable["Prediction"]) -> "Prediction":
        """Join the rows of several, one after the other."""
        labels, probabilities, evaluations = zip(*parts, strict=True)
        return cls(np.concatenate(labels), np.concatenate(probabilities), sum(evaluations))


class Description(NamedTuple):
    """One model as text."""

    classes: Sequence[str]  # by name; of a binary model, the negative and then the positive one
    lines: list[str]


@stored("classifier")
@dataclass(frozen=True)
class Classifier:
    """A fitted binarization, which answers in the classes' original numbers."""

    combiner: Combiner | None  # None if the training rows had one class
    classes: np.ndarray  # those of the training rows, the largest first
    n_classes: int
    n_columns: int | None = None  # of the training rows, if known

    @classmethod
    def fit(cls, binarization: Binarization, task: Task) -> "Classifier":
        """Rank the task's classes by size, and fit the binarization."""
        ranked = task.ranked()
        combiner = binarization.fit(ranked.task) if len(ranked.classes) > 1 else None
        return cls(combiner, ranked.classes, task.n_classes, len(task.data.table.columns))

    def parts(self) -> list[Models]:
        """Return the batches of models that it holds."""
        return self.combiner.parts() if self.combiner else []

    def unconverged(self) -> int:
        """Count the models whose solver gave up."""
        return sum(part.unconverged() for part in self.parts())

    def predict(self, table: Table) -> Prediction:
        """Predict all rows of a table."""
        return Prediction.join(map(self._predict, self._decide_table(table)))

    def label(self, table: Table) -> np.ndarray:
        """Predict the labels alone, for which the memory does not grow with rows × classes."""
        winners = [decision.scores.argmax(axis=1) for decision in self._decide_table(table)]
        return self.classes[np.concatenate(winners)]

    def predict_view(self, table: Table, view: Any, rows: np.ndarray) -> Prediction:
        """Predict these rows of a table that is prepared already, as by a trainer's `view`."""
        return Prediction.join(map(self._predict, self._decide_rows(table, view, rows)))

    def scores(self, table: Table) -> np.ndarray:
        """Give the combiner's scores, (rows, classes). The winner's alone is the highest."""
        ranked = np.vstack([decision.scores for decision in self._decide_table(table)])
        ranked = ranked.astype(float)
        rows = np.arange(len(ranked))
        winners = ranked.argmax(axis=1)
        is_tied = (ranked == ranked.max(axis=1, keepdims=True)).sum(axis=1) > 1
        ranked[rows[is_tied], winners[is_tied]] += LEAD
        # A class without training rows gets the lowest.
        scores = np.tile(np.minimum(ranked.min(axis=1, keepdims=True) - LEAD, 0), self.n_classes)
        scores[:, self.classes] = ranked
        return scores

    def describe(self, columns: Sequence[Column], names: Sequence[str]) -> Iterable[Description]:
        """Write each model's rules, given the table's columns and the names of the classes."""
        if self.combiner:
            roles = self.combiner.roles([names[index] for index in self.classes])
            for model, classes in enumerate(roles):
                yield Description(classes, self.parts()[0].describe(model, columns, classes))

    def _decide_table(self, table: Table) -> Iterator[Decision]:
        # The compiled kernels check no index.
        if self.n_columns not in (None, len(table.columns)):
            raise InputError(f"The model takes {self.n_columns} columns, not {len(table.columns)}.")
        parts = self.parts()
        if not parts:
            yield from self._decide_rows(table, None, np.arange(len(table)))
            return
        models = parts[0]  # all parts view a table alike
        for begin in range(0, len(table), models.chunk_rows):
            chunk = table.take(slice(begin, begin + models.chunk_rows))
            yield from self._decide_rows(chunk, models.view(chunk), np.arange(len(chunk)))

    def _decide_rows(self, table: Table, view: Any, rows: np.ndarray) -> Iterator[Decision]:
        most_models = self.combiner.models_at_once() if self.combiner else 0
        cached = min((part.cached_scores for part in self.parts()), default=MAX_SCORES)
        step = max(min(MAX_SCORES // max(most_models, 1), cached // self.n_classes), 1)
        for begin in range(0, len(rows), step):
            chunk = rows[begin : begin + step]
            if self.combiner:
                yield self.combiner.decide(table, view, chunk)
            else:
                yield Decision(np.ones((len(chunk), 1)), evaluations=0)

    def _predict(self, decision: Decision) -> Prediction:
        winners = decision.scores.argmax(axis=1)
        probabilities = np.zeros((len(winners), self.n_classes))
        probabilities[:, self.classes] = to_probabilities(decision.scores, winners)
        return Prediction(self.classes[winners], probabilities, decision.evaluations)


def to_probabilities(scores: np.ndarray, winners: np.ndarray) -> np.ndarray:
    """Turn scores into probabilities, of which the winner's is the largest beyond rounding."""
    rows = np.arange(len(scores))
    scores = scores.astype(float)
    winning = scores[rows, winners]
    scores[rows, winners] = 0
    best_rival = scores.max(axis=1)
    scores[rows, winners] = np.maximum(winning, best_rival * (1 + LEAD))
    return scores / scores.sum(axis=1, keepdims=True)
