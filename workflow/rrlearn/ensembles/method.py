"""A learner and a binarization, with the wrappers that ensembles put around its trainer."""

from collections.abc import Callable
from typing import NamedTuple

from rrlearn.learners.base import Learner, Trainer
from rrlearn.multiclass.base import Binarization, Classifier, Task


class Method(NamedTuple):
    learner: Learner
    binarization: Binarization
    wrappers: tuple[Callable[[Trainer], Trainer], ...] = ()
    rounds: int = 1  # the most fits of the learner for one model

    def wrap(self, task: Task) -> Task:
        for wrapper in self.wrappers:
            task = task._replace(trainer=wrapper(task.trainer))
        return task

    def fit(self, task: Task) -> Classifier:
        """`task.trainer` is what the bare learner prepared."""
        return Classifier.fit(self.binarization, self.wrap(task))
