"""Ordered binarization: a model for each class from the rarest up; the first to say yes decides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrlearn.data.table import Table
from rrlearn.methods.learners.base import Models, Problems, offsets, problem_seeds
from rrlearn.methods.multiclass.base import (
    Binarization,
    Combiner,
    Decision,
    Task,
    Workload,
    to_probabilities,
)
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
        trainer = task.trainer
        remaining = task.entries
        rarest_first = range(task.n_classes - 1, 0, -1)  # the largest class is the default
        seeds = problem_seeds(task.seed, len(rarest_first))
        fitted = []
        for label, seed in zip(rarest_first, seeds, strict=True):
            in_class = remaining["label"] == label
            binary = remaining.copy()
            binary["label"] = in_class
            model = trainer.fit(Problems(binary, offsets([len(binary)]), np.array([seed])))
            fitted.append(model)
            if self.strict:
                dropped = in_class
            else:
                margins = model.score_all(trainer.view, remaining["row"].astype(np.int64))
                dropped = margins.ravel() > 0
            if dropped.all():
                break
            remaining = remaining[~dropped]
        return DecisionList(fitted[0].join(fitted[1:]), task.n_classes)


@stored("decision_list")
@dataclass(frozen=True)
class DecisionList(Combiner):
    """Models that are asked in turn. If none says yes, the largest class wins."""

    models: Models  # of the last class, the one before it, and so on
    n_classes: int

    def parts(self) -> list[Models]:
        return [self.models]

    def decide(self, table: Table, view: Any, rows: np.ndarray) -> Decision:
        margins = self.models.score_all(view, rows)[:, :, 0].T
        # The default counts as a last model, for class 0, that always says yes.
        classes = np.append(self.n_classes - 1 - np.arange(len(self.models)), 0)
        always = np.ones((len(rows), 1))
        yes = np.hstack([self.models.probabilities(margins), always])
        no_before = np.cumprod(np.hstack([always, 1 - yes[:, :-1]]), axis=1)
        scores = np.zeros((len(rows), self.n_classes))
        scores[:, classes] = yes * no_before
        first_yes = (np.hstack([margins, always]) > 0).argmax(axis=1)
        return Decision(to_probabilities(scores, classes[first_yes]), evaluations=margins.size)

    def roles(self, classes: Sequence[str]) -> Iterable[Sequence[str]]:
        rarest_first = classes[::-1]
        return [("the rest", name) for name in rarest_first[: len(self.models)]]


ORDERED = Ordered(strict=False, label=Label("ordered"))
ORDERED_STRICT = Ordered(strict=True, label=Label("strictly ordered"))
