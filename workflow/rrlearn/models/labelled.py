"""Read labelled rows for a model, and find the column that holds their classes."""

from pathlib import Path

import pandas as pd

from rrlearn.models.model import Model
from rrlearn.support.errors import InputError
from rrlearn.tables.cells import Cells, frame_cells
from rrlearn.tables.columns.features import source_names
from rrlearn.tables.new_rows import read_like
from rrlearn.tables.options import FileOptions


def read_rows(model: Model, source: Path | pd.DataFrame, options: FileOptions) -> Cells:
    """All columns of a file or a data frame."""
    if isinstance(source, pd.DataFrame):
        return frame_cells(source, list(map(str, source.columns)))
    return read_like(source, source_names(model._columns), model._reading, options)


def find_target(model: Model, cells: Cells, given: str | None) -> str:
    """A model from `compare` or from an earlier release has no name for it, and goes by values."""
    if given:
        return cells.find_column(given)
    if model._card and not model._interface:
        return cells.find_column(model._card.options["target"])
    features = cells.find_columns(source_names(model._columns))
    others = [name for name, values in cells.columns.items() if values and name not in features]
    fitting = [name for name in others if cells.texts(name).isin(model._classes).mean() > 0.5]
    if len(fitting) != 1:
        raise InputError(
            f"{cells.path}: {len(fitting)} of its further columns hold the model's classes. Name "
            "the right one with --target, or target= in Python."
        )
    return fitting[0]
