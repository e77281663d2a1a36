"""Ordered binarization: a model for each class from the rarest up; the first to say yes decides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrlearn.learners.base import Models, Problems, problem_seeds
from rrlearn.multiclass.base import Binarization, Combiner, Task, Workload, to_probabilities
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label, estimate


@dataclass(frozen=True)
class Ordered(Binarization):
    """RIPPER drops the rows that a model says yes to. The strict form drops the model's class."""

    strict: bool

    @estimate
    def workload(self, n_classes: int) -> Workload:
        return Workload(models=n_classes - 1, row_share=0.7)

    def fit(self, task: Task) -> Combiner:
        trainer, left, fitted = task.trainer, task.entries, []
        seeds = problem_seeds(task.seed, task.n_classes - 1)[:, None]
        for label, seed in zip(range(task.n_classes - 1, 0, -1), seeds, strict=True):
            binary = left.copy()
            binary["label"] = drops = left["label"] == label
            fitted.append(trainer.fit(Problems(binary, np.array([0, len(binary)]), seed)))
            if not self.strict:
                drops = fitted[-1].score_all(trainer.view, left["row"].astype(np.int64)).ravel() > 0
            if drops.all():
                break
            left = left[~drops]
        return DecisionList(fitted[0].join(fitted[1:]), task.n_classes)


@stored("decision_list")
@dataclass(frozen=True)
class DecisionList(Combiner):
    models: Models  # of the last class, the one before it, and so on
    n_classes: int

    def parts(self) -> list[Models]:
        return [self.models]

    def decide(self, view: Any, rows: np.ndarray) -> tuple[np.ndarray, int]:
        margins = self.models.score_all(view, rows)[:, :, 0].T
        classes = np.append(self.n_classes - 1 - np.arange(len(self.models)), 0)
        always = np.ones((len(rows), 1))
        yes = np.hstack([self.models.probabilities(margins), always])
        scores = np.zeros((len(rows), self.n_classes))
        scores[:, classes] = yes * np.cumprod(np.hstack([always, 1 - yes[:, :-1]]), axis=1)
        first_yes = (np.hstack([margins, always]) > 0).argmax(axis=1)
        return to_probabilities(scores, classes[first_yes]), margins.size

    def roles(self, classes: Sequence[str]) -> Iterable[Sequence[str]]:
        return [("the rest", name) for name in classes[::-1][: len(self.models)]]


ORDERED = Ordered(strict=False, label=Label("ordered"))
ORDERED_STRICT = Ordered(strict=True, label=Label("strictly ordered"))
