"""Round robin, or one-vs-one: a model for each pair of classes, or two in the double form."""

from rrlearn.learners.base import Models
from rrlearn.multiclass.base import Task
from rrlearn.multiclass.code import Code
from rrlearn.multiclass.coded import Coded
from rrlearn.multiclass.decoders.vote import VOTE
from rrlearn.support.unkeyed import Label


class RoundRobin(Coded):
    """A column for each pair of classes. The double form fits each from both sides."""

    pairwise = True

    def code(self, n_classes: int, seed: int) -> Code:
        return Code.all_pairs(n_classes)

    def fit_models(self, task: Task, code: Code) -> Models:
        if self.flips == (False,):
            all_at_once = task.trainer.fit_all_pairs(task.entries, task.n_classes)
            if all_at_once is not None:
                return all_at_once
        return super().fit_models(task, code)


ROUND_ROBIN = RoundRobin(VOTE, label=Label("round robin"))
DOUBLE_ROUND_ROBIN = RoundRobin(VOTE, flips=(False, True), label=Label("double round robin"))
