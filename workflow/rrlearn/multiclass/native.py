"""No binarization: one model for all classes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrlearn.learners.base import Learner, Models, Problems
from rrlearn.multiclass.base import Binarization, Combiner, Task
from rrlearn.support.errors import InputError


class Native(Binarization):
    def check(self, learner: Learner, n_classes: int) -> None:
        if not learner.multiclass:
            raise InputError("The learner takes only two classes. Binarize it, as with 'ordered'.")

    def count(self, n_classes: int) -> tuple[int, float]:
        return 1, 1.0

    def fit(self, task: Task) -> Combiner:
        return Whole(task.trainer.fit(Problems.single(task.entries, task.seed, task.n_classes)))


@dataclass(frozen=True)
class Whole(Combiner):
    model: Models

    def parts(self) -> list[Models]:
        return [self.model]

    def decide(self, view: Any, rows: np.ndarray) -> tuple[np.ndarray, int]:
        return self.model.class_probabilities(self.model.score_all(view, rows)[0]), len(rows)

    def roles(self, classes: Sequence[str]) -> Iterable[Sequence[str]]:
        return [classes]


NATIVE = Native()
