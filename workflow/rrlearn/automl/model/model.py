"""A saved model as users get it from `load_model`.

The modules of the other methods are imported late, so that a first prediction comes sooner.
"""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
import pandas as pd

from rrlearn.automl.model.file import read_model, save_model
from rrlearn.automl.model.fitted import FittedModel, caller_of
from rrlearn.data.reader.columns.features import source_names
from rrlearn.support.errors import InputError
from rrlearn.support.messages import Caller, called_by

if TYPE_CHECKING:
    from rrlearn.automl.model.evaluation import Evaluation


class Model:
    """A fitted method, as `load_model` returns it. It can be the last step of a pipeline.

    It reads new rows as it read the training file. Columns are matched by name, so their order
    does not matter, and further columns are ignored. Values that match nothing in training give
    a warning for each column, and a column that lies far from training's is refused.

    Attributes
    ----------
    method : str
        The method's name in its study, such as "ripper.round_robin.none", or "blend".
    parameters : dict
        The learner's parameters that tuning chose. A blend has them under each member's name.
    classes_ : ndarray of shape (classes,)
        The labels: as `compare` was given them, or else as the training file spells them.

    Examples
    --------
    >>> import pandas as pd
    >>> import rrlearn
    >>> model = rrlearn.load_model("reports/my/model.rrl")
    >>> rows = pd.read_csv("new.csv")
    >>> labels = model.predict(rows)
    >>> probabilities = pd.DataFrame(model.predict_proba(rows), columns=model.classes_)
    """

    def __init__(self, fitted: FittedModel) -> None:
        self._fitted = fitted
        self.method = fitted.method
        self.parameters = fitted.parameters
        self.classes_ = fitted.labels

    def __repr__(self) -> str:
        return f"Model(method={self.method!r})"

    def predict(
        self,
        rows: Any,
        costs: Any = None,
        min_confidence: float | str | None = None,
        **options: Any,
    ) -> np.ndarray:
        """Label each row.

        Parameters
        ----------
        rows : DataFrame, dict, list of dicts, Series, array-like, str or path-like
            The rows, or the path of a table. Only a model from `compare` takes a matrix.
        costs : DataFrame, array-like, str or path-like, optional
            What each prediction costs, with a row for each true class and a column for each
            predicted one. Each row then gets the class of least expected cost.
        min_confidence : float or "auto", optional
            A row whose class has a lower probability gets None. "auto" is the confidence from
            which the error stayed at 5 % in the model's tests.
        **options
            How to read the table, such as `separator`, `sheet` or `allow_shift`.

        Returns
        -------
        ndarray of shape (rows,)
            One of `classes_` for each row.
        """
        table = self._fitted.read(rows, options).table
        if costs is None and min_confidence is None:
            return self._fitted.labels_of(self._fitted.classifier.label(table))
        labels, probabilities, _ = self._fitted.classifier.predict(table)
        if costs is not None:
            labels = (probabilities @ self._fitted.costs(costs)).argmin(axis=1)
        if min_confidence is None:
            return self._fitted.labels_of(labels)
        confidences = probabilities[np.arange(len(labels)), labels]
        is_accepted = confidences >= self._fitted.min_confidence(min_confidence)
        return np.where(is_accepted, self._fitted.labels_of(labels).astype(object), np.array(None))

    def explain(self, rows: Any, **options: Any) -> list[str]:
        """Name for each row the few columns or words that most favour its class over the runner-up.

        A model of rules quotes the rule that decided. `rows` and the options are as for `predict`.
        """
        from rrlearn.automl.model.explanation import explain

        table, _, written = self._fitted.read(rows, options, source_names(self._fitted.columns))
        labels = self._fitted.classifier.label(table)
        return explain(
            self._fitted, table, labels, {name: cells.array for name, cells in written.items()}
        )

    def predict_proba(self, rows: Any, **options: Any) -> np.ndarray:
        """Give each row a probability for each class.

        Parameters
        ----------
        rows : DataFrame, dict, list of dicts, Series, array-like, str or path-like
            The rows, or the path of a table. Only a model from `compare` takes a matrix.
        **options
            How to read the table, such as `separator`, `sheet` or `allow_shift`.

        Returns
        -------
        ndarray of shape (rows, classes)
            The probabilities, in the order of `classes_`. The predicted class has the largest.
        """
        prediction = self._fitted.classifier.predict(self._fitted.read(rows, options).table)
        return prediction.probabilities[:, self._fitted.places]

    def predict_set(self, rows: Any, coverage: float = 0.9, **options: Any) -> list[list[Any]]:
        """Give each row the classes that hold its true one with the probability `coverage`.

        That holds on average over new rows. The likeliest class comes first, and a set is empty
        if no class is likely enough. `rows` and the options are as for `predict`.
        """
        table = self._fitted.read(rows, options).table
        with called_by(Caller.function()):
            sets = self._fitted.sets(
                table, self._fitted.classifier.predict(table).probabilities, coverage
            )
        classes = self._fitted.labels_of(np.arange(len(self.classes_)))
        return [list(classes[labels]) for labels in sets]

    def evaluate(
        self,
        rows: Any,
        y: Any = None,
        *,
        groups: Any = None,
        sample_weight: Any = None,
        **options: Any,
    ) -> "Evaluation":
        """Score the model on labelled rows, as `rrlearn evaluate` does. It changes nothing.

        The classes are in `y`, or else in the rows' target column. `groups` and `sample_weight`
        are as for `compare`, and replace the columns that had those roles. With `min_confidence`,
        it also scores the rows that `predict` would then accept.
        """
        from rrlearn.automl.model.evaluation import evaluate
        from rrlearn.automl.model.labelled import RowValues, with_roles

        source = self._fitted.source(rows, y, groups, sample_weight)
        if isinstance(source, pd.DataFrame):
            source, roles = with_roles(source, y, RowValues(groups, None, sample_weight))
            options |= roles
        with called_by(caller_of(source)):
            return evaluate(self._fitted, source, options)

    def refit(
        self,
        rows: Any,
        y: Any = None,
        *,
        groups: Any = None,
        time: Any = None,
        sample_weight: Any = None,
        **options: Any,
    ) -> "Model":
        """Give a new model with the same methods, settings and shares, fitted on these rows.

        The classes are in `y`, or else in the rows' target column. `groups`, `time` and
        `sample_weight` are as for `compare`, and replace the columns that had those roles.
        """
        from rrlearn.automl.model.labelled import ARGUMENTS, RowValues
        from rrlearn.automl.model.refit import refit, refit_on_frame

        given = RowValues(groups, time, sample_weight)
        source = self._fitted.source(rows, y, *given)
        if isinstance(source, Path):
            with called_by(caller_of(source, **{role: role for role in ARGUMENTS})):
                return Model(refit(self._fitted, source, options))
        with called_by(caller_of(source, **ARGUMENTS)):
            return Model(refit_on_frame(self._fitted, source, y, given, options))

    def describe(self) -> str:
        """Say what the model predicts, from what, and how it was made, with any rules or trees."""
        from rrlearn.automl.model.description import describe

        return describe(self._fitted)

    def save(self, path: str | PathLike) -> None:
        """Write a model.rrl, for the commands of `rrlearn` and for `load_model`."""
        save_model(Path(path), self._fitted)

    def score(self, rows: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the share of the rows that it gets right. `y` is read as `evaluate` reads it."""
        from rrlearn.automl.model.evaluation import accuracy

        return accuracy(self._fitted, self._fitted.read(rows, {}).table, y, sample_weight)

    def fit(self, *_: Any) -> NoReturn:
        """Refuse. scikit-learn takes only what has this method for an estimator."""
        raise InputError("A loaded model is fitted already. To fit another, call `refit`.")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils  # late, since predicting does not need it

        return utils.Tags(
            estimator_type="classifier",
            target_tags=utils.TargetTags(required=True),
            classifier_tags=utils.ClassifierTags(),
            input_tags=utils.InputTags(allow_nan=True, string=True, categorical=True),
        )


def load_model(path: str | PathLike, trust: bool = False) -> Model:
    """Load a model.rrl that this or any earlier release wrote.

    Parameters
    ----------
    path : str or path-like
        The file, as a study writes it beside its report.
    trust : bool, default=False
        Whether to run the code of the plug-ins that the model holds. A model of built-in parts is
        plain data: it needs no trust, and loading it runs no code from the file.

    Returns
    -------
    Model
        The fitted method, ready to label new rows.

    Raises
    ------
    ValueError
        If the file is missing or damaged, comes from a newer release, or holds a plug-in and is
        not trusted.

    Examples
    --------
    >>> import rrlearn
    >>> model = rrlearn.load_model("reports/my/model.rrl")
    >>> labels = model.predict("new.csv")
    """
    with called_by(Caller.function()):
        return Model(read_model(Path(path), trust))
