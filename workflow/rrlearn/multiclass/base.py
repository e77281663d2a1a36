"""What all binarizations share.

Inside a binarization the classes are numbered from the largest to the smallest. So the first of
several equal scores belongs to the largest class, which is the paper's rule for ties.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import inner_folds
from rrlearn.data.table import Column, Table
from rrlearn.learners.base import Learner, Models, Trainer, make_entries
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label, estimate

MAX_SCORES = 1 << 21  # models × rows, held at one time
LEAD = 1e-6  # by which a winner's probability exceeds that of a class that it tied with


class Task(NamedTuple):
    """Rows to learn from, and a trainer that is prepared for them.

    Attributes
    ----------
    trainer
        What a learner prepared of `data`.
    data
        The training fold, with its features, groups and times. It holds no test row.
    entries
        The rows of `data` to learn from, with their labels and weights.
    n_classes, seed
        The number of labels that the entries may hold, and the seed of all random choices.
    n_jobs
        The threads to fit with.
    originals
        Once the classes are renumbered by size, each one's number in `data`.
    """

    trainer: Trainer
    data: Dataset
    entries: np.ndarray
    n_classes: int
    seed: int
    n_jobs: int = 1
    originals: np.ndarray | None = None

    @classmethod
    def of(cls, trainer: Trainer, data: Dataset, seed: int, n_jobs: int = 1) -> "Task":
        """The task of learning from all rows of `data`."""
        entries = make_entries(data.labels, data.table.counts)
        return cls(trainer, data, entries, len(data.classes), seed, n_jobs)

    def inner_folds(self, n_folds: int) -> list["InnerFold"]:
        """Split the task for a cross-validation that respects its data's groups and times."""
        return [
            InnerFold(self._replace(entries=self.entries[fold.train]), self.entries[fold.test])
            for fold in inner_folds(self.data, self.entries["row"], n_folds, self.seed)
        ]

    def balanced(self) -> "Task":
        """The task with weights under which all classes weigh the same."""
        entries = self.entries.copy()
        weights = self.class_weights()
        weight_a_class = weights.sum() / np.count_nonzero(weights)
        entries["weight"] *= weight_a_class / weights[entries["label"]]
        return self._replace(entries=entries)

    def class_weights(self) -> np.ndarray:
        return np.bincount(self.entries["label"], self.entries["weight"], self.n_classes)

    def ranked(self) -> tuple["Task", np.ndarray]:
        """The task with its classes numbered by size, then by a coin; and those classes."""
        weights = self.class_weights()
        coin = np.random.default_rng(self.seed).random(self.n_classes)
        classes = np.lexsort((coin, -np.round(weights / weights.sum(), 12)))
        entries = self.entries.copy()
        entries["label"] = np.argsort(classes)[entries["label"]]
        present = int(np.count_nonzero(weights))
        classes = classes[:present]
        originals = classes if self.originals is None else self.originals[classes]
        return self._replace(entries=entries, n_classes=present, originals=originals), classes

    def map(self, work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        if self.n_jobs == 1:
            return list(map(work, items))
        with ThreadPoolExecutor(self.n_jobs) as pool:
            return list(pool.map(work, items))


class InnerFold(NamedTuple):
    """One fold of a cross-validation within a task."""

    train: Task
    held_out: np.ndarray  # entries


class Combiner(ABC):
    """Fitted models, and the way in which they choose among the classes."""

    @abstractmethod
    def parts(self) -> list[Models]: ...

    @abstractmethod
    def decide(self, view: Any, rows: np.ndarray) -> tuple[np.ndarray, int]:
        """Scores of shape (rows, classes), none below 0, and how many model scores that took."""

    def roles(self, classes: Sequence[str]) -> Iterable[Sequence[str]]:
        """For each model that is worth reading, the names of its own classes."""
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

    @estimate
    @abstractmethod
    def workload(self, n_classes: int) -> Workload:
        """What it fits for this many classes."""

    @abstractmethod
    def fit(self, task: Task) -> Combiner: ...


class Prediction(NamedTuple):
    labels: np.ndarray
    probabilities: np.ndarray  # the predicted class has the largest
    evaluations: int


@stored("classifier")
@dataclass(frozen=True)
class Classifier:
    """A fitted binarization, which answers in the classes' original numbers."""

    combiner: Combiner | None  # None if the training rows had one class
    classes: np.ndarray  # those of the training rows, the largest first
    n_classes: int

    @classmethod
    def fit(cls, binarization: Binarization, task: Task) -> "Classifier":
        ranked, classes = task.ranked()
        return cls(binarization.fit(ranked) if len(classes) > 1 else None, classes, task.n_classes)

    def parts(self) -> list[Models]:
        return self.combiner.parts() if self.combiner else []

    def predict(self, table: Table) -> Prediction:
        parts = self.parts()
        step = parts[0].chunk_rows if parts else len(table)
        chunks = (table.take(slice(begin, begin + step)) for begin in range(0, len(table), step))
        return _join(
            self.predict_view(parts[0].view(chunk) if parts else None, np.arange(len(chunk)))
            for chunk in chunks
        )

    def predict_view(self, view: Any, rows: np.ndarray) -> Prediction:
        step = max(MAX_SCORES // max([self.n_classes, *map(len, self.parts())]), 1)
        return _join(self._predict(view, rows[at : at + step]) for at in range(0, len(rows), step))

    def describe(
        self, columns: Sequence[Column], names: Sequence[str]
    ) -> Iterable[tuple[Sequence[str], list[str]]]:
        """Each model's classes, and its rules as lines of text."""
        if self.combiner:
            roles = self.combiner.roles([names[index] for index in self.classes])
            for model, classes in enumerate(roles):
                yield classes, self.parts()[0].describe(model, columns, classes)

    def _predict(self, view: Any, rows: np.ndarray) -> Prediction:
        scores, evaluations = np.ones((len(rows), 1)), 0
        if self.combiner:
            scores, evaluations = self.combiner.decide(view, rows)
        winners = scores.argmax(axis=1)
        probabilities = np.zeros((len(rows), self.n_classes))
        probabilities[:, self.classes] = to_probabilities(scores, winners)
        return Prediction(self.classes[winners], probabilities, evaluations)


def to_probabilities(scores: np.ndarray, winners: np.ndarray) -> np.ndarray:
    """Scores as probabilities, of which the winner's is the largest beyond any rounding."""
    rows, scores = np.arange(len(scores)), scores.astype(float)
    own = scores[rows, winners]
    scores[rows, winners] = 0
    scores[rows, winners] = np.maximum(own, scores.max(axis=1) * (1 + LEAD))
    return scores / scores.sum(axis=1, keepdims=True)


def _join(predictions: Iterable[Prediction]) -> Prediction:
    labels, probabilities, evaluations = zip(*predictions, strict=True)
    return Prediction(np.concatenate(labels), np.concatenate(probabilities), sum(evaluations))
