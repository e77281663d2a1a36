"""Read new rows as a fitted model's columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.table import Column, Table
from rrlearn.data.user.cells import Cells, fold_case, frame_cells
from rrlearn.data.user.features import encode_new_rows, source_names
from rrlearn.data.user.formats import read_cells
from rrlearn.data.user.limits import LIMITS
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.plain_rows import encode_plain_columns
from rrlearn.data.user.reading import Expected, Reading
from rrlearn.data.user.spelling import quote

_ENOUGH_ROWS = 10  # among fewer, a column may well be empty by chance


class NewRows(NamedTuple):
    """One row for each of the source's, even where all its values are missing."""

    table: Table
    warnings: list[str]
    copied: dict[str, pd.Series]  # the text of the columns that were asked for


def read_features(
    source: Path | pd.DataFrame,
    columns: Sequence[Column],
    trained: Reading,
    options: FileOptions,
    copied: Sequence[str] = (),
) -> NewRows:
    """Read the rows to predict from a file or a data frame.

    Parameters
    ----------
    columns, trained
        The columns that the model was fitted on, and how they were read. They are found in the
        source by name, and its other columns are ignored.
    options
        What the user says about this source.
    copied
        Columns of a file to give back as they are written.

    Raises
    ------
    InputError
        If the file cannot be read, a column is absent, or a numeric column holds text.
    """
    if isinstance(source, pd.DataFrame):
        return _read_frame(source, columns, trained, options)
    limits = trained.model_dump(include=LIMITS - options.model_fields_set)
    expected = Expected(source_names(columns), trained)
    cells = read_cells(source, options.model_copy(update=limits), expected)
    texts = {name: cells.texts(cells.find_column(name)) for name in copied}
    table = encode_new_rows(cells, columns, trained, options)
    return NewRows(table, cells.warnings + _warn_of_emptiness(table, cells.lines), texts)


def _read_frame(
    frame: pd.DataFrame, columns: Sequence[Column], trained: Reading, options: FileOptions
) -> NewRows:
    lines = np.arange(len(frame)) + 1
    plain = encode_plain_columns(frame, columns, (*trained.missing, *options.missing))
    table = Table(np.empty((len(frame), 0)), ())
    warnings = []
    if others := [column for place, column in enumerate(columns) if place not in plain]:
        taken = {columns[place].name for place in plain}
        cells = _cells_of(frame, source_names(others), taken)
        table = encode_new_rows(cells, others, trained, options)
        warnings = cells.warnings
    if plain:
        table = _merged(table, plain, columns)
    return NewRows(table, warnings + _warn_of_emptiness(table, lines), {})


def _cells_of(frame: pd.DataFrame, names: list[str], taken: set[str]) -> Cells:
    """The columns that may have these names. Those that are `taken` stand for no other."""
    folded = set(map(fold_case, names))
    labels = list(map(str, frame.columns.tolist()))
    free = [place for place, label in enumerate(labels) if label not in taken]
    needed = [place for place in free if fold_case(labels[place]) in folded]
    places = needed if len(needed) >= len(names) else free  # so that an error lists all
    return frame_cells(frame.iloc[:, places], [labels[place] for place in places])


def _merged(others: Table, plain: dict[int, list[float]], columns: Sequence[Column]) -> Table:
    """The plain columns at their places, and the others between them."""
    is_plain = np.zeros(len(columns), bool)
    is_plain[list(plain)] = True
    values = np.empty((len(others), len(columns)))
    values[:, is_plain] = np.array(list(plain.values())).T
    values[:, ~is_plain] = others.values
    rest = iter(others.columns)
    merged = (column if place in plain else next(rest) for place, column in enumerate(columns))
    return Table(values, tuple(merged))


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
    empty = [table.columns[index].source for index in np.flatnonzero(is_missing.all(axis=0))]
    if empty and len(table) >= _ENOUGH_ROWS:
        warnings.append(f"Columns without any value: {quote(dict.fromkeys(empty))}.")
    return warnings
