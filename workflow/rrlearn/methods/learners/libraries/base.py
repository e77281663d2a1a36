"""What the learners from a library share."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

from rrlearn.data.dataset import Dataset
from rrlearn.methods.learners.adapter import EstimatorLearner
from rrlearn.methods.learners.base import Trainer


class LibraryLearner(EstimatorLearner):
    """A library's classifier, whose parameters a study sets by the library's own names."""

    defaults: ClassVar[dict[str, Any]] = {}  # where ours differ from the library's
    takes_sparse = True

    def __init__(self, **params: Any) -> None:
        self.params = params

    @abstractmethod
    def estimator_class(self) -> type:
        """Import the classifier's class. That takes a second, which planning seldom needs."""

    def build(self) -> Any:
        params = self.defaults | self.params
        return self.estimator_class()(**params)

    def prepare(self, data: Dataset, previous: Any = None) -> Trainer:
        if previous and previous.learner.takes_missing() == self.takes_missing():
            return replace(previous, learner=self)  # with the same encoding
        return super().prepare(data)
