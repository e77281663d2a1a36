"""No binarization: one model for all classes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrlearn.data.table import Table
from rrlearn.methods.learners.base import Learner, Models, Problems
from rrlearn.methods.multiclass.base import Binarization, Combiner, Decision, Task, Workload
from rrlearn.support.errors import InputError
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label, estimate


class Native(Binarization):
    """Hands all classes to a learner that takes more than two."""

    def check(self, learner: Learner, n_classes: int) -> None:
        if not learner.multiclass:
            raise InputError("The learner takes only two classes. Binarize it, as with 'ordered'.")

    @estimate
    def workload(self, n_classes: int) -> Workload:
        return Workload(models=1, row_share=1.0, classes=n_classes)

    def fit(self, task: Task) -> Combiner:
        problem = Problems.single(task.entries, task.seed, task.n_classes)
        return SingleModel(task.trainer.fit(problem))


@stored("single_model")
@dataclass(frozen=True)
class SingleModel(Combiner):
    """One model, whose class probabilities are the scores."""

    model: Models

    def parts(self) -> list[Models]:
        return [self.model]

    def decide(self, table: Table, view: Any, rows: np.ndarray) -> Decision:
        scores = self.model.score_all(view, rows)[0]
        return Decision(self.model.class_probabilities(scores), evaluations=len(rows))

    def roles(self, classes: Sequence[str]) -> Iterable[Sequence[str]]:
        return [classes]


NATIVE = Native(label=Label("native"))
