"""A learner and a binarization, with the wrappers that ensembles put around its trainer."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from rrlearn.methods.learners.base import Learner, Trainer
from rrlearn.methods.multiclass.base import Binarization, Classifier, Task
from rrlearn.methods.multiclass.coded import Coded, Decoder
from rrlearn.support.errors import InputError
from rrlearn.support.unkeyed import Label


class Method(NamedTuple):
    """All that is needed to fit a classifier."""

    learner: Learner
    binarization: Binarization
    wrappers: tuple[Callable[[Trainer], Trainer], ...] = ()  # the innermost first
    rounds: int = 1  # the most fits of the learner for one model

    def decoded_by(self, decoder: Decoder) -> "Method":
        """Return the method with another decoder."""
        if not isinstance(self.binarization, Coded):
            raise InputError("The binarization has no code matrix, and so takes no decoder.")
        return self._replace(binarization=replace(self.binarization, decoder=decoder))

    def gives_probabilities(self, fitted: Classifier) -> bool:
        """Tell whether the scores of one of its fits are meant as probabilities."""
        return fitted.combiner is None or self.binarization.gives_probabilities(fitted.parts())

    def wrap(self, task: Task) -> Task:
        """Return the task with the wrappers around its trainer."""
        for wrapper in self.wrappers:
            task = task._replace(trainer=wrapper(task.trainer))
        return task

    def fit(self, task: Task) -> Classifier:
        """Fit a task whose trainer is what the bare learner prepared."""
        return Classifier.fit(self.binarization, self.wrap(task))


class Ensemble(NamedTuple):
    """An ensemble's record."""

    apply: Callable[..., Method]  # turns a method into its ensemble, given the study's settings
    label: Label
    describe: Callable[..., str] | None = None  # the same settings, as a clause


NO_ENSEMBLE = Ensemble(lambda method: method, Label(""))
