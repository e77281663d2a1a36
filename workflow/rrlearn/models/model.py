"""A fitted method with all that it needs to label new rows."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rrlearn.data.table import Column
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.predict import read_features
from rrlearn.multiclass.base import Classifier
from rrlearn.support.errors import InputError

Rows: TypeAlias = pd.DataFrame | str | PathLike


@dataclass(frozen=True)
class Model:
    """Takes a data frame, or a table's path with the options for reading it."""

    method: str
    parameters: dict[str, Any]  # that tuning chose
    _columns: tuple[Column, ...]
    _classes: tuple[str, ...]
    _missing: tuple[str, ...]  # the spellings that training was told of
    _classifier: Classifier

    @property
    def classes_(self) -> np.ndarray:
        return np.array(self._classes, object)

    def predict(self, rows: Rows, **options: Any) -> np.ndarray:
        """The labels, as the training file spells them."""
        return self.classes_[self.predict_proba(rows, **options).argmax(axis=1)]

    def predict_proba(self, rows: Rows, **options: Any) -> np.ndarray:
        """A probability for each of `classes_`. The predicted class has the largest."""
        if not isinstance(rows, Rows):
            raise InputError("Columns are matched by name. Give a data frame or a file's path.")
        source = rows if isinstance(rows, pd.DataFrame) else Path(rows)
        reading = FileOptions.model_validate({"missing": self._missing} | options)
        table = read_features(source, self._columns, reading)
        return self._classifier.predict(table).probabilities
