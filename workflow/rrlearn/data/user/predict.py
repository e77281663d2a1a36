"""Read new rows as a fitted model's columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from rrlearn.data.table import Column, Table
from rrlearn.data.user.cells import fold_case, frame_cells
from rrlearn.data.user.features import encode_new_rows
from rrlearn.data.user.formats import read_cells
from rrlearn.data.user.limits import LIMITS
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.reading import Expected, Reading


class NewRows(NamedTuple):
    """One row for each of the source's, even where all its values are missing."""

    table: Table
    warnings: list[str]


def read_features(
    source: Path | pd.DataFrame, columns: Sequence[Column], trained: Reading, options: FileOptions
) -> NewRows:
    """Read the rows to predict from a file or a data frame.

    Parameters
    ----------
    columns, trained
        The columns that the model was fitted on, and how they were read. They are found in the
        source by name, and its other columns are ignored.
    options
        What the user says about this source.

    Raises
    ------
    InputError
        If the file cannot be read, a column is absent, or a numeric column holds text.
    """
    names = [column.name for column in columns]
    if isinstance(source, pd.DataFrame):
        folded = set(map(fold_case, names))
        needed = source.loc[:, [fold_case(str(name)) in folded for name in source.columns]]
        frame = needed if needed.shape[1] >= len(names) else source  # so that an error lists all
        cells = frame_cells(frame, [str(name) for name in frame.columns])
    else:
        limits = trained.model_dump(include=LIMITS - options.model_fields_set)
        cells = read_cells(source, options.model_copy(update=limits), Expected(names, trained))
    return NewRows(encode_new_rows(cells, columns, trained, options), cells.warnings)
