"""Read labelled rows for a model, and find the column that holds their classes."""

from contextlib import suppress
from pathlib import Path

import pandas as pd

from rrlearn.models.fitted import FittedModel
from rrlearn.support.callers import is_command
from rrlearn.support.errors import InputError, unknown
from rrlearn.tables.cells import Cells, frame_cells
from rrlearn.tables.columns.features import source_names
from rrlearn.tables.columns.labels import TrainingLabels, held_out_labels
from rrlearn.tables.new_rows import read_like
from rrlearn.tables.options import FileOptions, Names, TableOptions
from rrlearn.tables.spelling import match_spellings


def read_rows(model: FittedModel, source: Path | pd.DataFrame, options: FileOptions) -> Cells:
    """All columns of a file or a data frame."""
    if isinstance(source, pd.DataFrame):
        return frame_cells(source, list(map(str, source.columns)))
    return read_like(source, source_names(model.columns), model.reading, options)


def find_target(model: FittedModel, cells: Cells, given: str | None) -> str:
    """Find the column by its name, or by its values if the model was given no such name."""
    if given:
        return cells.find_column(given)
    if name := model.card and column_if_there(cells, model.card.options["target"]):
        return name
    how = "--target" if is_command() else "target="
    if model.card and not model.interface:
        problem = unknown("column", model.card.options["target"], cells.columns)
        raise InputError(f"{cells.path}: {problem} Name the one with the classes with {how}.")

    def holds_classes(name: str) -> bool:
        texts = cells.texts(name)
        classes = [*model.classes, *match_spellings(texts.unique(), model.classes)]
        return bool(texts.isin(classes).mean() > 0.5)

    features = cells.find_columns(source_names(model.columns))
    others = [name for name, values in cells.columns.items() if values and name not in features]
    fitting = list(filter(holds_classes, others))
    if len(fitting) != 1:
        raise InputError(
            f"{cells.path}: {len(fitting)} of its further columns hold the model's classes. Name "
            f"the right one with {how}."
        )
    return fitting[0]


def read_labels(model: FittedModel, cells: Cells, target: str, missing: Names = ()) -> pd.Series:
    """Read the labels of the rows that have one, spelled as the model's classes are."""
    options = TableOptions(file="", target=target, missing=missing or model.reading.missing)
    return held_out_labels(cells, TrainingLabels(pd.Series(model.classes), []), options)


def column_if_there(cells: Cells, name: str | None) -> str | None:
    """Give the source's spelling of a column's name, or None if it has no such column."""
    with suppress(InputError):
        return name and cells.find_column(name)
    return None
