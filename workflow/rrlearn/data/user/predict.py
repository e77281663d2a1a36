"""Read new rows as a fitted model's columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.table import Column, Table
from rrlearn.data.user.cells import fold_case, frame_cells
from rrlearn.data.user.features import encode_new_rows
from rrlearn.data.user.formats import read_cells
from rrlearn.data.user.limits import LIMITS
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.reading import Expected, Reading
from rrlearn.data.user.spelling import quote

_ENOUGH_ROWS = 10  # among fewer, a column may well be empty by chance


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
    table = encode_new_rows(cells, columns, trained, options)
    return NewRows(table, cells.warnings + _warn_of_emptiness(table, cells.lines))


def _warn_of_emptiness(table: Table, lines: np.ndarray) -> list[str]:
    """Of rows that may be no data at all, and of columns that an export may have lost."""
    is_missing = np.isnan(table.values)
    warnings = []
    is_empty_row = is_missing.all(axis=1)
    if is_empty_row.any():
        warnings.append(
            f"Rows without any value get a prediction too: {is_empty_row.sum():,}, the first on "
            f"line {lines[is_empty_row.argmax()]}."
        )
    empty = [table.columns[index].name for index in np.flatnonzero(is_missing.all(axis=0))]
    if empty and len(table) >= _ENOUGH_ROWS:
        warnings.append(f"Columns without any value: {quote(empty)}.")
    return warnings
