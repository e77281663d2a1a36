"""A fitted method with all that it needs to label new rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np
import pandas as pd

from rrlearn.data.table import Column
from rrlearn.ensembles.blend import Blend
from rrlearn.ensembles.two_blends import TwoBlends
from rrlearn.multiclass.base import Classifier
from rrlearn.support.errors import InputError
from rrlearn.tables.frames import as_frame
from rrlearn.tables.new_rows import NewRows, read_features
from rrlearn.tables.options import FileOptions
from rrlearn.tables.reading import Reading

Predictor: TypeAlias = Classifier | Blend | TwoBlends


class Interface(NamedTuple):
    """What a model from `compare` keeps of the X and the y that it was given."""

    names: list[str]  # of the columns of X, by which those of a matrix are known
    classes: np.ndarray  # in order, and of the labels' own type
    spellings: list[str]  # of the classes, as text

    def as_stored(self) -> dict[str, Any]:
        """As JSON. Labels that it has no type for, such as decimals, are stored as text."""
        classes = self.classes.astype(str) if self.classes.dtype.kind in "Mm" else self.classes
        labels = [x if isinstance(x, str | int | float) else str(x) for x in classes.tolist()]
        return self._asdict() | {"classes": labels, "dtype": self.classes.dtype.str}

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Interface":
        """The reverse of `as_stored`."""
        classes = np.array(stored["classes"], stored["dtype"])
        return cls(stored["names"], classes, stored["spellings"])


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted method, as `load_model` returns it. It can be the last step of a pipeline.

    It reads new rows as it read the training file. Columns are matched by name, so their order
    does not matter, and further columns are ignored. Values that match nothing in training give
    a warning for each column, and a column that lies far from training's is refused.

    Parameters
    ----------
    method : str
        The method's name in its study, such as "ripper.round_robin.none", or "blend".
    parameters : dict
        The learner's parameters that tuning chose. A blend has them under each member's name.

    Attributes
    ----------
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

    method: str
    parameters: dict[str, Any]
    _columns: tuple[Column, ...]
    _classes: tuple[str, ...]
    _reading: Reading
    _classifier: Predictor
    _interface: Interface | None = None

    @property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of the columns of `predict_proba`."""
        return self._interface.classes if self._interface else np.array(self._classes, object)

    def predict(self, rows: Any, **options: Any) -> np.ndarray:
        """Label each row.

        Parameters
        ----------
        rows : DataFrame, array-like, str or path-like
            The rows, or the path of a table. Only a model from `compare` takes a matrix.
        **options
            How to read the table, such as `separator`, `sheet` or `allow_shift`.

        Returns
        -------
        ndarray of shape (rows,)
            One of `classes_` for each row.
        """
        labels = self._classifier.label(self._read(rows, options).table)
        return self.classes_[np.argsort(self._places)[labels]]

    def predict_proba(self, rows: Any, **options: Any) -> np.ndarray:
        """Give each row a probability for each class.

        Parameters
        ----------
        rows : DataFrame, array-like, str or path-like
            The rows, or the path of a table. Only a model from `compare` takes a matrix.
        **options
            How to read the table, such as `separator`, `sheet` or `allow_shift`.

        Returns
        -------
        ndarray of shape (rows, classes)
            The probabilities, in the order of `classes_`. The predicted class has the largest.
        """
        prediction = self._classifier.predict(self._read(rows, options).table)
        return prediction.probabilities[:, self._places]

    def score(self, rows: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows whose label in `y` is predicted."""
        return float(np.average(self.predict(rows) == np.ravel(y), weights=sample_weight))

    def fit(self, *_: Any) -> NoReturn:
        """Refuse. scikit-learn takes only what has this method for an estimator."""
        raise InputError("A loaded model is fitted already. To fit another, call `compare`.")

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

    @cached_property
    def _places(self) -> list[int]:
        """The classifier's number for each of `classes_`."""
        spellings = self._interface.spellings if self._interface else self._classes
        return list(map(self._classes.index, spellings))

    def _source(self, rows: Any) -> Path | pd.DataFrame:
        if isinstance(rows, str | PathLike):
            return Path(rows)
        frame = as_frame(rows)
        if hasattr(rows, "columns"):
            return frame
        if self._interface is None:
            raise InputError("Columns are matched by name. Give a data frame or a file's path.")
        names = self._interface.names
        if frame.shape[1] != len(names):
            raise InputError(f"X has {frame.shape[1]} columns, but the model takes {len(names)}.")
        return frame.set_axis(names, axis="columns")

    def _read(self, rows: Any, options: dict[str, Any], copied: Sequence[str] = ()) -> NewRows:
        source = self._source(rows)
        file_options = FileOptions.model_validate(options)
        new_rows = read_features(source, self._columns, self._reading, file_options, copied)
        for warning in new_rows.warnings:
            warnings.warn(warning, stacklevel=3)
        return new_rows
