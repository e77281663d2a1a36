"""The baseline that always predicts the largest class."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rrlearn.data.table import Table
from rrlearn.methods.encoding import Encoder, Preprocessing
from rrlearn.methods.learners.base import Cost, Width
from rrlearn.methods.learners.libraries.base import LibraryLearner
from rrlearn.support.stored_types import converts, stored
from rrlearn.support.unkeyed import Label, estimate


class Majority(LibraryLearner):
    """Takes the parameters of `DummyClassifier`."""

    label = Label("majority")

    def estimator_class(self) -> type:
        from sklearn.dummy import DummyClassifier

        return DummyClassifier

    def encoder(self, table: Table) -> Encoder:
        """Encode nothing but a constant, which spares a wide table's time."""
        fill = np.full(len(table.columns), np.nan)
        return Encoder(np.zeros(1, np.int64), np.full(1, np.inf), fill, np.zeros(1), np.ones(1))

    def preprocessing(self) -> Preprocessing:
        return Preprocessing(None, None, None)

    @estimate
    def fit_cost(self, rows: float, width: Width, classes: int) -> Cost:
        return Cost(seconds=1e-3)


@stored("baseline_model")
@dataclass(frozen=True)
class BaselineModel:
    """A model that ignores the features, as it is saved."""

    probabilities: np.ndarray  # one for each class
    seed: int | None = None  # if not None, each row gets one class, drawn with those probabilities

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        """Return the probabilities, of shape (rows, classes)."""
        if self.seed is None:
            return np.tile(self.probabilities, (inputs.shape[0], 1))
        # scikit-learn draws from the same generator, whose stream NumPy has frozen.
        generator = np.random.RandomState(self.seed)
        return generator.multinomial(1, self.probabilities, inputs.shape[0]).astype(float)


@converts("sklearn", "DummyClassifier")
def _convert(estimator: Any) -> BaselineModel | None:
    prior = estimator.class_prior_
    classes = np.arange(len(prior))
    match estimator.strategy:
        case "prior":
            return BaselineModel(prior)
        case "most_frequent":
            return BaselineModel((classes == prior.argmax()).astype(float))
        case "constant":
            return BaselineModel((classes == estimator.constant).astype(float))
        case "uniform":
            return BaselineModel(np.full(len(classes), 1 / len(classes)))
        case "stratified" if isinstance(estimator.random_state, int):
            return BaselineModel(prior, estimator.random_state)
    return None
