"""What makes a `Method` a scikit-learn classifier."""

from abc import ABCMeta, abstractmethod
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from rrlearn.data.dataset import Dataset
from rrlearn.data.frames import frame_table
from rrlearn.data.table import Table, numeric_table
from rrlearn.ensembles.method import Method
from rrlearn.learners.binning import BinnedLearner
from rrlearn.multiclass.base import Prediction, Task
from rrlearn.support.errors import InputError


class MethodClassifier(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    reads_frames = True

    @abstractmethod
    def _method(self) -> Method: ...

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to an array or a data frame, which may hold text and missing values."""
        method = self._method()
        validate_data(self, X, y, skip_check_array=True)
        table, y = self._table(X, None), column_or_1d(y, warn=True)
        check_consistent_length(table.values, y)
        if pd.isna(y).any():
            raise InputError("Input y contains NaN. Leave out the rows without a label.")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.columns_ = table.columns
        method.binarization.check(method.learner, len(self.classes_))
        if sample_weight is not None:
            weights = _checked_weights(sample_weight, len(y), method)
            rows = np.flatnonzero(weights)
            table, labels = replace(table, counts=weights).take(rows), labels[rows]
        data = Dataset(table, labels, tuple(map(str, self.classes_)))
        n_jobs = effective_n_jobs(getattr(self, "n_jobs", 1))
        task = Task.of(method.learner.prepare(data), data, self._seed(), n_jobs)
        self.classifier_ = method.fit(task)
        return self

    def predict(self, X: Any) -> np.ndarray:
        labels = self._predict(X).labels
        return self.classes_[labels]

    def predict_proba(self, X: Any) -> np.ndarray:
        """A probability for each of `classes_`. The predicted class has the largest."""
        return self._predict(X).probabilities

    def describe(self) -> str:
        """The rules or trees of a fitted classifier without an ensemble, as text."""
        check_is_fitted(self)
        models = self.classifier_.describe(self.columns_, list(map(str, self.classes_)))
        return "\n\n".join(
            "\n  ".join([f"{' against '.join(classes[::-1])}:", *lines])
            for classes, lines in models
            if lines
        )

    def _predict(self, X: Any) -> Prediction:
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=False, skip_check_array=True)
        return self.classifier_.predict(self._table(X, self.columns_))

    def _table(self, X: Any, columns: Any) -> Table:
        if isinstance(X, pd.DataFrame):
            return frame_table(X, columns)
        array = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        if columns:
            validate_data(self, array, reset=False, skip_check_array=True)
        if array.dtype.kind in "OUS" and any(isinstance(cell, str) for cell in array.flat):
            cells = pd.DataFrame(np.asarray(X, object)).add_prefix("x")
            return frame_table(cells, columns)
        if columns and any(column.categories is not None for column in columns):
            return frame_table(pd.DataFrame(array), columns)
        numbers = check_array(array, dtype=float, ensure_all_finite="allow-nan", estimator=self)
        return numeric_table(numbers)

    def _seed(self) -> int:
        """From `random_state`, or else from that of the estimator inside."""
        states = (x for key, x in self.get_params().items() if key.endswith("random_state"))
        state = next(
            (x for x in (getattr(self, "random_state", 0), *states) if x is not None), None
        )
        return int(check_random_state(state).randint(2**31 - 1))


def _checked_weights(sample_weight: Any, n_rows: int, method: Method) -> np.ndarray:
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n_rows,) or (weights < 0).any():
        raise InputError(f"sample_weight must hold {n_rows} numbers, none below 0.")
    if not weights.any():
        raise InputError("Every sample weight is zero. At least one must be positive.")
    if not method.learner.weighted:
        raise InputError("The estimator inside takes no sample_weight.")
    if isinstance(method.learner, BinnedLearner):
        # Rules and trees read weights as counts of rows, and AdaBoost hands them a sum of 1.
        return weights / min(weights[weights > 0].mean(), 1)
    return weights
