"""A fitted model as plain data, with all that it needs to read and label new rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from rrlearn.automl.blend import FittedBlend
from rrlearn.automl.model.card import Card, smallest_size, threshold
from rrlearn.automl.model.plugins import Plugins
from rrlearn.automl.routing import TwoBlends
from rrlearn.data.reader.cells import Cells, frame_cells, spell
from rrlearn.data.reader.columns.numeric import choose_marks, read_numbers
from rrlearn.data.reader.formats.detect import read_cells
from rrlearn.data.reader.frames import as_frame, as_records
from rrlearn.data.reader.new_rows import NewRows, read_features
from rrlearn.data.reader.options import Expected, FileOptions, Reading
from rrlearn.data.reader.spelling import match_spellings, quote
from rrlearn.data.table import Column, Table
from rrlearn.methods.metrics.display import load_metric
from rrlearn.methods.multiclass.base import Classifier
from rrlearn.support.errors import InputError
from rrlearn.support.messages import Caller, called_by, checked

FRAME_OPTIONS = ("missing", "decimal", "allow_shift")  # the others are about a file's layout
SAVED_EARLIER = (
    "An earlier rrlearn saved it without a record of how it was made and tested. Run its table "
    "again for a new model."
)

Predictor: TypeAlias = Classifier | FittedBlend | TwoBlends


def read_costs(source: Any, classes: Sequence[str]) -> np.ndarray:
    """Read the costs, with a row for each true class and a column for each predicted one.

    The source is a file's path, a data frame, or a matrix in the order of `classes`.
    """
    cells = _cells(source, classes)
    first, *names = cells.columns
    true_classes = cells.texts_of_filled_rows(first)
    cells = cells.on_lines(true_classes.index)
    rows = _places(true_classes.tolist(), classes, f"{cells.path}: its first column")
    columns = _places(names, classes, f"{cells.path}: its header")
    cells.marks = choose_marks(cells, dict.fromkeys(names), FileOptions())
    costs = np.column_stack([read_numbers(cells, name, Reading()).values for name in names])
    for name, is_number in zip(names, np.isfinite(costs).T, strict=True):
        if not is_number.all():
            problem = "is no cost. Give a number in each cell, and 0 where nothing is lost."
            raise cells.error_at(cells.texts(name)[~is_number], problem)
    return costs[np.ix_(rows, columns)]


def _cells(source: Any, classes: Sequence[str]) -> Cells:
    if isinstance(source, str | PathLike):
        return read_cells(Path(source), FileOptions(), Expected(classes))
    if not isinstance(source, pd.DataFrame):
        if np.shape(source) != (len(classes), len(classes)):
            raise InputError(
                f"The costs need a row and a column for each of {len(classes)} classes."
            )
        source = pd.DataFrame(source, classes, classes)
    if source.shape[0] >= source.shape[1]:  # so the true classes are not in a column
        source = source.rename_axis("true class").reset_index()
    return frame_cells(source, list(map(spell, source.columns)))


def _places(written: list[str], classes: Sequence[str], place: str) -> list[int]:
    """Find where each class stands among the written ones."""
    respelled = match_spellings(written, classes)
    named = [respelled.get(text, text) for text in written]
    if unknown := [text for text in named if text not in classes]:
        raise InputError(
            f"{place} has {quote(unknown)}, but the classes are {quote(classes)}. Name the true "
            "classes in the first column, the predicted ones in the header, and nothing else."
        )
    if lacking := [name for name in classes if name not in named]:
        raise InputError(f"{place} lacks the class {quote(lacking)}. Add its costs.")
    if twice := [name for name in classes if named.count(name) > 1]:
        raise InputError(f"{place} has the class {quote(twice)} twice. Keep one.")
    return list(map(named.index, classes))


class _Abstaining(BaseModel):
    min_confidence: float = Field(ge=0, le=1)


class Interface(NamedTuple):
    """What a model from `compare` keeps of the X and the y that it was given."""

    names: list[str]  # of the columns of X, by which those of a matrix are known
    classes: np.ndarray  # in order, and of the labels' own type
    spellings: list[str]  # of the classes, as text

    def as_stored(self) -> dict[str, Any]:
        """Give it as JSON. Labels that JSON has no type for, such as decimals, become text."""
        classes = self.classes.astype(str) if self.classes.dtype.kind in "Mm" else self.classes
        labels = [x if isinstance(x, str | int | float) else str(x) for x in classes.tolist()]
        return self._asdict() | {"classes": labels, "dtype": self.classes.dtype.str}

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Interface":
        """Read what `as_stored` gave."""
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
        return Interface(self.names, classes[order], [spellings[index] for index in order])

    def _label(self, text: str) -> Any:
        kind = type(self.classes.tolist()[0])
        if kind not in (int, float, str) or spell(kind(text)) != text:
            raise ValueError(text)
        return kind(text)


@dataclass(frozen=True, eq=False)
class FittedModel:
    """All that a model.rrl holds."""

    method: str  # its name in its study, or "blend"
    parameters: dict[str, Any]  # that tuning chose; a blend has them under each member's name
    columns: tuple[Column, ...]
    classes: tuple[str, ...]  # as text, in the classifier's order
    reading: Reading
    classifier: Predictor
    interface: Interface | None = None
    card: Card | None = None
    plugins: Plugins = field(default_factory=Plugins)

    @property
    def labels(self) -> np.ndarray:
        """The classes as the user knows them, in the user's order."""
        return self.interface.classes if self.interface else np.array(self.classes, object)

    def labels_of(self, numbers: np.ndarray) -> np.ndarray:
        """Turn the classifier's numbers of some classes into their labels."""
        return self.labels[np.argsort(self.places)[numbers]]

    @cached_property
    def places(self) -> list[int]:
        """The classifier's number for each of `labels`."""
        spellings = self.interface.spellings if self.interface else self.classes
        return list(map(self.classes.index, spellings))

    def costs(self, source: Any) -> np.ndarray:
        """Read the matrix that turns the classifier's probabilities into expected costs."""
        order = np.argsort(self.places)
        with called_by(Caller.function()):  # no option is about the table of costs
            costs = read_costs(source, [self.classes[index] for index in self.places])
        costs = costs[np.ix_(order, order)]
        if self.card and load_metric(self.card.metric).balanced:
            # Its probabilities are for equally common classes, but costs arise from real rows.
            return costs * np.array(self.card.class_sizes)[:, None]
        return costs

    def sets(self, table: Table, probabilities: np.ndarray, coverage: float) -> list[np.ndarray]:
        """List for each row the classifier's numbers of the classes in its set."""
        if self.card is None:
            raise InputError(f"This model has no sets. {SAVED_EARLIER}")
        if not 0 < coverage < 1:
            raise InputError(
                f"A set's coverage lies between 0 and 1, as 0.9 does, but is {coverage}."
            )
        blend_of_row = np.zeros(len(table), int)
        if isinstance(self.classifier, TwoBlends):
            blend_of_row = self.classifier.known.includes(table).astype(int)
        thresholds = np.array([threshold(blend.scores, coverage) for blend in self.card.blends])
        smallest_sizes = np.array(list(map(smallest_size, self.card.blends)))
        sizes = (probabilities >= thresholds[blend_of_row, None]).sum(axis=1)
        sizes = np.maximum(sizes, smallest_sizes[blend_of_row])
        ranked = np.argsort(-probabilities, axis=1, stable=True)
        return [ranking[:size] for ranking, size in zip(ranked, sizes, strict=True)]

    def min_confidence(self, given: float | str | None) -> float:
        """Give the confidence below which the model abstains. "auto" is the one of its report."""
        if given != "auto":
            return checked(
                _Abstaining, {"min_confidence": given or 0}, "The options"
            ).min_confidence
        if self.card is None or self.card.confident is None:
            raise InputError(
                "This model has no tested confidence from which its error stays at 5 %. Give a "
                "number between 0 and 1 in place of 'auto'."
            )
        return self.card.confident

    def source(self, rows: Any, *row_values: Any) -> Path | pd.DataFrame:
        """Give rows as a path or a frame. `row_values` are further arguments, such as `y`."""
        if isinstance(rows, str | PathLike):
            if any(values is not None for values in row_values):
                raise InputError(
                    "A file holds all of its values itself. Name the column of its labels with "
                    "target=, or give a data frame."
                )
            return Path(rows)
        if (records := as_records(rows)) is not None:
            return pd.DataFrame(records, dtype=object)
        frame = as_frame(rows)
        if hasattr(rows, "columns"):
            return frame
        if self.interface is None:
            raise InputError(
                "Columns are matched by name. Give a data frame, dicts or a file's path."
            )
        names = self.interface.names
        if frame.shape[1] != len(names):
            raise InputError(f"X has {frame.shape[1]} columns, but the model takes {len(names)}.")
        return frame.set_axis(names, axis="columns")

    def read(self, rows: Any, options: dict[str, Any], copied: Sequence[str] = ()) -> NewRows:
        """Read new rows as the model's columns, and the `copied` ones as text."""
        source = as_records(rows) or self.source(rows)
        file_options = checked(FileOptions, options, "The options")
        with called_by(caller_of(source)):
            new_rows = read_features(source, self.columns, self.reading, file_options, copied)
        for warning in new_rows.warnings:
            warnings.warn(warning, stacklevel=3)
        return new_rows


def caller_of(source: object, **further: str) -> Caller:
    """Describe a method of the model that reads this source, and takes these further options."""
    options = FileOptions.model_fields if isinstance(source, Path) else FRAME_OPTIONS
    return Caller.function(options, **further)
