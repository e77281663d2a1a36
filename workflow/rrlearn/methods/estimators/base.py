"""What makes a `Method` a scikit-learn classifier."""

import warnings
from abc import ABCMeta, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from rrlearn.data.dataset import Dataset
from rrlearn.data.reader.cells import widen
from rrlearn.data.reader.frames import frame_table
from rrlearn.data.table import Column, Table, numeric_table
from rrlearn.methods.ensembles.method import Method
from rrlearn.methods.learners.adapter import SklearnLearner, check_settings
from rrlearn.methods.learners.binning import BinnedLearner
from rrlearn.methods.multiclass.base import Task
from rrlearn.methods.multiclass.native import NATIVE
from rrlearn.methods.multiclass.ordered import Ordered
from rrlearn.methods.multiclass.round_robin import ROUND_ROBIN
from rrlearn.support.errors import InputError

MAX_SEED = 2**31 - 1
WORKING_METHODS = ("fit", "predict", "predict_proba", "decision_function")
FITTED_ATTRIBUTES = (
    *("classifier_", "classes_", "columns_", "n_features_in_", "feature_names_in_"),
    *("estimators_", "best_params_", "skipped_"),
)
SPARSE_COLUMNS = (Column("a sparse matrix"),)  # which stand for its own

# One of ours inside another sees only some of the rows, so it leaves warnings to the outermost.
_is_inside = ContextVar("is_inside", default=False)

SHARED_ATTRIBUTES = """classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Only set if `X` was a data frame whose column names are all strings.
    columns_ : tuple of Column
        Each column's name, and its categories unless it is numeric.
    classifier_ : Classifier
        The fitted models."""


class MethodClassifier(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """The base of all estimators. A subclass makes a `Method` of its parameters."""

    reads_frames = True  # tells a wrapper to hand it the data frame, not an encoded matrix

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.__doc__ = cls.__doc__ and cls.__doc__.replace("{shared attributes}", SHARED_ATTRIBUTES)

    @abstractmethod
    def _method(self) -> Method: ...

    def _as_part(self) -> Method:
        """Return the method, for a wrapper to build on."""
        return self._method()

    def _tuned(self, method: Method, data: Dataset, seed: int) -> Method:
        """Return the method, with whatever it chooses from the training rows."""
        return method

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classifier_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the classifier.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features)
            The training rows. A column may hold numbers or text, and missing values.
        y : array-like of shape (n_samples,)
            Their classes, none missing.
        sample_weight : array-like of shape (n_samples,), default=None
            Their weights, none below 0. Rules and trees read a weight as a count of rows, after
            scaling the weights up to a mean of 1 if it is lower.

        Returns
        -------
        self : object
            The fitted classifier.

        Examples
        --------
        >>> from rrlearn import C45Classifier
        >>> X = [["red"], ["red"], ["blue"], ["blue"]]
        >>> C45Classifier().fit(X, ["rose", "rose", "sky", "sky"]).classes_.tolist()
        ['rose', 'sky']
        """
        self._forget()
        try:
            self._fit(X, y, sample_weight)
        except BaseException:
            self._forget()
            raise
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Predict a class for each row.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features)
            Rows with the columns of the training rows. Unseen categories are allowed.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            One of `classes_` for each row.

        Examples
        --------
        >>> from rrlearn import C45Classifier
        >>> model = C45Classifier().fit([[1], [2], [8], [9]], ["low", "low", "high", "high"])
        >>> model.predict([[0], [10]]).tolist()
        ['low', 'high']
        """
        with self._new_rows(X) as table:
            return self.classes_[self.classifier_.label(table)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Estimate the probability of each class.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features)
            Rows with the columns of the training rows. Unseen categories are allowed.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            In the order of `classes_`. The predicted class has the largest. They are not
            calibrated: under a vote, they are the shares of the votes.

        Examples
        --------
        >>> from rrlearn import C45Classifier
        >>> model = C45Classifier().fit([[1], [2], [3], [8], [9]], [0, 0, 0, 1, 1])
        >>> model.predict_proba([[0], [float("nan")]]).round(2).tolist()
        [[1.0, 0.0], [0.6, 0.4]]
        """
        with self._new_rows(X) as table:
            return self.classifier_.predict(table).probabilities

    def describe(self) -> str:
        """Write out the fitted rules or trees.

        Returns
        -------
        text : str
            A paragraph for each model, headed by its classes. It is empty for other learners,
            after boosting, and after bagging anything but a round robin.

        Examples
        --------
        >>> from rrlearn import C45Classifier
        >>> model = C45Classifier().fit([[1], [2], [3], [8], [9]], ["a", "a", "a", "b", "b"])
        >>> print(model.describe())
        b against a:
          x0 <= 3: a  (100% of 3)
          x0 > 3: b  (100% of 2)
        """
        check_is_fitted(self)
        paragraphs = []
        for model in self.classifier_.describe(self.columns_, self._class_names()):
            if model.lines:
                heading = " against ".join(reversed(model.classes))
                paragraphs.append("\n  ".join([f"{heading}:", *model.lines]))
        return "\n\n".join(paragraphs)

    def _forget(self) -> None:
        """Remove all that a fit sets. A subclass's own attributes are its own business."""
        for name in FITTED_ATTRIBUTES:
            self.__dict__.pop(name, None)

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> None:
        method = _with_plain_numbers(self)._method()
        validate_data(self, X, y, skip_check_array=True)
        table = self._table(X, columns=None)
        y = _checked_labels(y, table)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.columns_ = table.columns
        method.binarization.check(method.learner, len(self.classes_))
        has_fixed_sides = len(self.classes_) > 2 and self._has_fixed_sides()
        check_settings(self._settings(), has_fixed_sides=has_fixed_sides)
        data = Dataset(table, labels, self._class_names())
        if sample_weight is not None:
            weights = _checked_weights(sample_weight, len(y), method)
            data = replace(data, table=replace(table, counts=weights))
            data = data.take(np.flatnonzero(weights))
        n_jobs = effective_n_jobs(getattr(self, "n_jobs", 1))
        seed = self._seed()
        with _as_outermost():
            method = self._tuned(method, data, seed)
            task = Task.of(method.learner.prepare(data), data, seed, n_jobs)
            self.classifier_ = method.fit(task)
        if unconverged := self.classifier_.unconverged():
            message = f"The solver gave up on {unconverged} of the models. Regularize them more."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _has_fixed_sides(self) -> bool:
        """Tell whether each model inside has one class as its label 1, and all others as 0."""
        inner = getattr(self, "estimator", None)
        return isinstance(inner, MethodClassifier) and inner._has_fixed_sides()

    def _settings(self) -> list[tuple[str, Any]]:
        """List each value that a parameter may take, also of the estimators inside."""
        return list(self.get_params().items())

    def _class_names(self) -> tuple[str, ...]:
        return tuple(str(label) for label in self.classes_)

    @contextmanager
    def _new_rows(self, X: Any) -> Iterator[Table]:
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=False, skip_check_array=True)
        table = self._table(X, self.columns_)
        with _as_outermost():
            yield table

    def _table(self, X: Any, columns: Sequence[Column] | None) -> Table:
        """Read `X` as the `columns` of training, or without them type its columns by content."""
        is_quiet = _is_inside.get() or isinstance(self, Member)
        stays_sparse = (
            columns == SPARSE_COLUMNS if columns else sparse.issparse(X) and self._takes_sparse()
        )
        if stays_sparse:
            matrix = validate_data(
                self, X, reset=False, accept_sparse="csr", ensure_all_finite="allow-nan"
            )
            matrix = sparse.csr_array(matrix)
            return Table(np.zeros((matrix.shape[0], 1)), SPARSE_COLUMNS, frame=matrix)
        if sparse.issparse(X):
            X = X.toarray()
        if isinstance(X, pd.DataFrame):
            return frame_table(X, columns, is_quiet=is_quiet)
        array = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        if columns:
            validate_data(self, array, reset=False, skip_check_array=True)
        if _holds_text(array):
            # From `X` again, since in `array` the numbers beside text may have become text.
            cells = pd.DataFrame(np.asarray(X, object)).add_prefix("x")
            return frame_table(cells, columns, is_quiet=is_quiet)
        if columns and any(column.categories is not None for column in columns):
            return frame_table(pd.DataFrame(array), columns, is_quiet=is_quiet)
        floats = [np.float64, np.float32]
        numbers = check_array(array, dtype=floats, ensure_all_finite="allow-nan", estimator=self)
        return numeric_table(widen(numbers))

    def _takes_sparse(self) -> bool:
        """Tell whether only a library's classifier reads the columns, and takes them sparse."""
        learner = _with_plain_numbers(self)._method().learner
        parts = (value for name, value in self._settings() if name.endswith(("decoder", "code")))
        reads_columns = any(
            callable(part) or hasattr(part, "fit") or np.array_equal(part, "dynamic")
            for part in parts
        )
        if reads_columns or not isinstance(learner, SklearnLearner):
            return False
        return get_tags(learner.estimator).input_tags.sparse

    def _seed(self) -> int:
        """Take the seed from `random_state`, or else from that of the estimator inside."""
        states = [getattr(self, "random_state", 0)]
        for key, value in self.get_params().items():
            if key.endswith("random_state"):
                states.append(value)
        first_given = next((state for state in states if state is not None), None)
        return int(check_random_state(first_given).randint(MAX_SEED))


class Member(MethodClassifier):
    """Any method as a classifier, for an ensemble to hold."""

    def __init__(self, method: Any = None, random_state: Any = None) -> None:
        self.method = method
        self.random_state = random_state

    def _method(self) -> Method:
        return self.method


def method_of(estimator: Any) -> Method:
    """Turn any classifier into a method that a wrapper can build on."""
    if is_built_in(estimator):
        return _with_plain_numbers(estimator)._as_part()
    return Method(SklearnLearner(estimator), NATIVE)


def _with_plain_numbers(estimator: MethodClassifier) -> MethodClassifier:
    """Replace NumPy's integers, which a grid search hands out and which can overflow."""
    plain = copy(estimator)
    for name, value in vars(estimator).items():
        if isinstance(value, np.number):
            setattr(plain, name, value.item())
    return plain


def is_built_in(estimator: Any) -> bool:
    """Tell whether it is one of ours, and no subclass that fits or predicts in a way of its own."""
    foreign = [
        kind for kind in type(estimator).__mro__ if not kind.__module__.startswith("rrlearn.")
    ]
    is_overridden = any(name in vars(kind) for kind in foreign for name in WORKING_METHODS)
    return isinstance(estimator, MethodClassifier) and not is_overridden


@contextmanager
def _as_outermost() -> Iterator[None]:
    token = _is_inside.set(True)
    try:
        yield
    finally:
        _is_inside.reset(token)


def is_one_model(method: Method) -> bool:
    """Tell whether the method fits one plain model on two classes."""
    binarization = method.binarization
    return (
        binarization is NATIVE or binarization is ROUND_ROBIN or isinstance(binarization, Ordered)
    )


def _holds_text(array: np.ndarray) -> bool:
    objects_or_strings = array.dtype.kind in "OUS"
    return objects_or_strings and any(isinstance(cell, str) for cell in array.flat)


def _checked_labels(y: Any, table: Table) -> np.ndarray:
    y = column_or_1d(y, warn=True)
    check_consistent_length(table.values, y)
    if pd.isna(y).any():
        raise InputError("Input y contains NaN. Leave out the rows without a label.")
    check_classification_targets(y)
    return y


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
