"""A fitted method with all that it needs to label new rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeAlias

import numpy as np
import pandas as pd

from rrlearn.data.table import Column, Table
from rrlearn.ensembles.blend import Blend
from rrlearn.ensembles.two_blends import TwoBlends
from rrlearn.metrics.display import load_metric
from rrlearn.models.card import Card
from rrlearn.models.costs import read_costs
from rrlearn.models.plugins import Plugins
from rrlearn.models.sets import smallest_size, threshold
from rrlearn.multiclass.base import Classifier
from rrlearn.support.callers import Caller, called_by, is_command
from rrlearn.support.errors import InputError
from rrlearn.support.validation import checked
from rrlearn.tables.frames import as_frame
from rrlearn.tables.new_rows import NewRows, read_features
from rrlearn.tables.options import FileOptions
from rrlearn.tables.reading import Reading
from rrlearn.tables.values import spell

if TYPE_CHECKING:
    from rrlearn.models.evaluation import Evaluation

FRAME_OPTIONS = ("missing", "decimal", "allow_shift")  # the others are about a file's layout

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

    def with_classes(self, spellings: Sequence[str]) -> "Interface":
        """Give the interface for other classes. They keep their type, unless a new one lacks it."""
        labels = dict(zip(self.spellings, self.classes, strict=True))
        try:
            for text in set(spellings) - labels.keys():
                labels[text] = self._label(text)
        except ValueError:
            return Interface(self.names, np.array(spellings, object), list(spellings))
        # NumPy widens a type of numbers by itself, where a new class needs that.
        dtype = object if self.classes.dtype == object else None
        classes = np.array([labels[text] for text in spellings], dtype)
        order = np.argsort(classes, stable=True)
        return Interface(self.names, classes[order], [spellings[place] for place in order])

    def _label(self, text: str) -> Any:
        kind = type(self.classes.tolist()[0])
        if kind not in (int, float, str) or spell(kind(text)) != text:
            raise ValueError(text)
        return kind(text)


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
    _card: Card | None = None
    _plugins: Plugins = field(default_factory=Plugins)

    @property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of the columns of `predict_proba`."""
        return self._interface.classes if self._interface else np.array(self._classes, object)

    def predict(self, rows: Any, costs: Any = None, **options: Any) -> np.ndarray:
        """Label each row.

        Parameters
        ----------
        rows : DataFrame, array-like, str or path-like
            The rows, or the path of a table. Only a model from `compare` takes a matrix.
        costs : DataFrame, array-like, str or path-like, optional
            What each prediction costs, with a row for each true class and a column for each
            predicted one. Each row then gets the class of least expected cost.
        **options
            How to read the table, such as `separator`, `sheet` or `allow_shift`.

        Returns
        -------
        ndarray of shape (rows,)
            One of `classes_` for each row.
        """
        table = self._read(rows, options).table
        if costs is None:
            labels = self._classifier.label(table)
        else:
            probabilities = self._classifier.predict(table).probabilities
            labels = (probabilities @ self._costs(costs)).argmin(axis=1)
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

    def predict_set(self, rows: Any, coverage: float = 0.9, **options: Any) -> list[list[Any]]:
        """Give each row the classes that hold its true one with the probability `coverage`.

        That holds on average over new rows. The likeliest class comes first, and a set is empty
        if no class is likely enough. `rows` and the options are as for `predict`.
        """
        table = self._read(rows, options).table
        with called_by(Caller.function()):
            sets = self._sets(table, self._classifier.predict(table).probabilities, coverage)
        classes = self.classes_[np.argsort(self._places)]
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
        are as for `compare`, and replace the columns that had those roles.
        """
        from rrlearn.models.evaluation import evaluate  # late, like the next, to predict sooner
        from rrlearn.models.frames import RowValues, with_roles

        source = self._source(rows, y, groups, sample_weight)
        if isinstance(source, pd.DataFrame):
            source, roles = with_roles(source, y, RowValues(groups, None, sample_weight))
            options |= roles
        with called_by(_caller(source)):
            return evaluate(self, source, options)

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
        from rrlearn.models.frames import ARGUMENTS, RowValues
        from rrlearn.models.refit import refit, refit_on_frame

        given = RowValues(groups, time, sample_weight)
        source = self._source(rows, y, *given)
        if isinstance(source, Path):
            with called_by(_caller(source, **{role: role for role in ARGUMENTS})):
                return refit(self, source, options)
        with called_by(_caller(source, **ARGUMENTS)):
            return refit_on_frame(self, source, y, given, options)

    def describe(self) -> str:
        """Say what the model predicts, from what, and how it was made, with any rules or trees."""
        from rrlearn.models.description import describe

        return describe(self)

    def save(self, path: str | PathLike) -> None:
        """Write a model.rrl, for the commands of `rrlearn` and for `load_model`."""
        from rrlearn.models.file import save_model

        save_model(Path(path), self)

    def score(self, rows: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the share of the rows that it gets right. `y` is read as `evaluate` reads it."""
        from rrlearn.models.evaluation import accuracy

        return accuracy(self, self._read(rows, {}).table, y, sample_weight)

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

    @cached_property
    def _places(self) -> list[int]:
        """The classifier's number for each of `classes_`."""
        spellings = self._interface.spellings if self._interface else self._classes
        return list(map(self._classes.index, spellings))

    def _costs(self, source: Any) -> np.ndarray:
        """The matrix that turns the classifier's probabilities into expected costs."""
        order = np.argsort(self._places)
        with called_by(Caller.function()):  # no option is about the table of costs
            costs = read_costs(source, [self._classes[place] for place in self._places])
        costs = costs[np.ix_(order, order)]
        if self._card and load_metric(self._card.metric).balanced:
            # Its probabilities are for equally common classes, but costs arise from real rows.
            return costs * np.array(self._card.class_sizes)[:, None]
        return costs

    def _sets(self, table: Table, probabilities: np.ndarray, coverage: float) -> list[np.ndarray]:
        """For each row, the classifier's numbers of the classes in its set."""
        if self._card is None:
            how = "Run rrlearn refit on it" if is_command() else "Call its method refit"
            raise InputError(
                f"An earlier rrlearn saved this model without the scores that a set needs. {how} "
                "first."
            )
        if not 0 < coverage < 1:
            raise InputError(
                f"A set's coverage lies between 0 and 1, as 0.9 does, but is {coverage}."
            )
        blend_of_row = np.zeros(len(table), int)
        if isinstance(self._classifier, TwoBlends):
            blend_of_row = self._classifier.known.includes(table).astype(int)
        thresholds = np.array([threshold(blend.scores, coverage) for blend in self._card.blends])
        smallest_sizes = np.array(list(map(smallest_size, self._card.blends)))
        sizes = (probabilities >= thresholds[blend_of_row, None]).sum(axis=1)
        sizes = np.maximum(sizes, smallest_sizes[blend_of_row])
        ranked = np.argsort(-probabilities, axis=1, stable=True)
        return [own[:size] for own, size in zip(ranked, sizes, strict=True)]

    def _source(self, rows: Any, *row_values: Any) -> Path | pd.DataFrame:
        """`row_values` are the further arguments with a value for each row, or None."""
        if isinstance(rows, str | PathLike):
            if any(each is not None for each in row_values):
                raise InputError(
                    "A file holds all of its values itself. Name the column of its labels with "
                    "target=, or give a data frame."
                )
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
        file_options = checked(FileOptions, options, "The options")
        with called_by(_caller(source)):
            new_rows = read_features(source, self._columns, self._reading, file_options, copied)
        for warning in new_rows.warnings:
            warnings.warn(warning, stacklevel=3)
        return new_rows


def _caller(source: Path | pd.DataFrame, **further: str) -> Caller:
    """Describe a method of the model that reads this source, and takes these further options."""
    options = FileOptions.model_fields if isinstance(source, Path) else FRAME_OPTIONS
    return Caller.function(options, **further)
