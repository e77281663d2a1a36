"""A fitted method with all that it needs to label new rows."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rrlearn.data.table import Column, Table
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.predict import read_features
from rrlearn.data.user.reading import Reading
from rrlearn.multiclass.base import MAX_SCORES, Classifier
from rrlearn.support.errors import InputError

Rows: TypeAlias = pd.DataFrame | str | PathLike


@dataclass(frozen=True)
class Model:
    """A fitted method, as `load_model` returns it.

    It reads new rows as it read the training file. Columns are matched by name, so their order
    does not matter, and further columns are ignored. Values that match nothing in training give
    a warning for each column.

    Parameters
    ----------
    method : str
        The method's name in its study, such as "ripper.round_robin.none".
    parameters : dict
        The learner's parameters that tuning chose.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels, as the training file spells them.

    Examples
    --------
    >>> import pandas as pd
    >>> import rrlearn
    >>> model = rrlearn.load_model("reports/my/model.rrl")
    >>> rows = pd.read_csv("new.csv")
    >>> labels = model.predict(rows)
    >>> probabilities = pd.DataFrame(model.predict_proba(rows), columns=model.classes_)
    """

    method: str
    parameters: dict[str, Any]
    _columns: tuple[Column, ...]
    _classes: tuple[str, ...]
    _reading: Reading
    _classifier: Classifier

    @property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of the columns of `predict_proba`."""
        return np.array(self._classes, object)

    def predict(self, rows: Rows, **options: Any) -> np.ndarray:
        """Label each row.

        Parameters
        ----------
        rows : DataFrame, str or path-like
            The rows, or the path of a table that holds them.
        **options
            How to read the table, such as `separator`, `decimal` or `sheet`.

        Returns
        -------
        ndarray of shape (rows,)
            The labels, as text that is spelt as in the training file.
        """
        return self.classes_[self._classifier.label(self._read(rows, options))]

    def predict_proba(self, rows: Rows, **options: Any) -> np.ndarray:
        """Give each row a probability for each class.

        Parameters
        ----------
        rows : DataFrame, str or path-like
            The rows, or the path of a table that holds them.
        **options
            How to read the table, such as `separator`, `decimal` or `sheet`.

        Returns
        -------
        ndarray of shape (rows, classes)
            The probabilities, in the order of `classes_`. The predicted class has the largest.
        """
        return self._classifier.predict(self._read(rows, options)).probabilities

    def _read(self, rows: Rows, options: dict[str, Any]) -> Table:
        if not isinstance(rows, Rows):
            raise InputError("Columns are matched by name. Give a data frame or a file's path.")
        source = rows if isinstance(rows, pd.DataFrame) else Path(rows)
        file_options = FileOptions.model_validate(options)
        new_rows = read_features(source, self._columns, self._reading, file_options)
        for warning in new_rows.warnings:
            warnings.warn(warning, stacklevel=3)
        return new_rows.table


def prediction_frames(
    model: Model, rows: Rows, options: dict[str, Any], with_probabilities: bool
) -> Iterator[pd.DataFrame]:
    """The output of `rrlearn predict`, in parts whose size does not grow with the table."""
    table = model._read(rows, options)
    classes = model.classes_
    if not with_probabilities:
        yield pd.DataFrame({"prediction": classes[model._classifier.label(table)]})
        return
    step = max(MAX_SCORES // len(classes), 1)
    for begin in range(0, len(table), step):
        predicted = model._classifier.predict(table.take(slice(begin, begin + step)))
        frame = pd.DataFrame(predicted.probabilities, columns=[f"p_{label}" for label in classes])
        frame.insert(0, "prediction", classes[predicted.labels])
        yield frame
