"""A fitted method with all that it needs to label new rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rrlearn.data.table import Column
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.predict import NewRows, read_features
from rrlearn.data.user.reading import Reading
from rrlearn.ensembles.blend import Blend
from rrlearn.ensembles.two_blends import TwoBlends
from rrlearn.multiclass.base import Classifier
from rrlearn.support.errors import InputError

Rows: TypeAlias = pd.DataFrame | str | PathLike
Predictor: TypeAlias = Classifier | Blend | TwoBlends


@dataclass(frozen=True)
class Model:
    """A fitted method, as `load_model` returns it.

    It reads new rows as it read the training file. Columns are matched by name, so their order
    does not matter, and further columns are ignored. Values that match nothing in training give
    a warning for each column.

    Parameters
    ----------
    method : str
        The method's name in its study, such as "ripper.round_robin.none", or "blend".
    parameters : dict
        The learner's parameters that tuning chose. A blend has them under each member's name.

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
    _classifier: Predictor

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
        return self.classes_[self._classifier.label(self._read(rows, options).table)]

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
        return self._classifier.predict(self._read(rows, options).table).probabilities

    def _read(self, rows: Rows, options: dict[str, Any], copied: Sequence[str] = ()) -> NewRows:
        if not isinstance(rows, Rows):
            raise InputError("Columns are matched by name. Give a data frame or a file's path.")
        source = rows if isinstance(rows, pd.DataFrame) else Path(rows)
        file_options = FileOptions.model_validate(options)
        new_rows = read_features(source, self._columns, self._reading, file_options, copied)
        for warning in new_rows.warnings:
            warnings.warn(warning, stacklevel=3)
        return new_rows
