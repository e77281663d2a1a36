"""Read new rows as a fitted model's columns."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from rrlearn.data.table import Column, Table
from rrlearn.data.user.cells import Cells, columns_to_frame, tidy_all
from rrlearn.data.user.features import encode_features, find_numeric_columns
from rrlearn.data.user.formats import read_cells
from rrlearn.data.user.numeric import guess_decimal
from rrlearn.data.user.options import FileOptions


def read_features(
    source: Path | pd.DataFrame, columns: Sequence[Column], options: FileOptions
) -> Table:
    """Read the rows to predict from a file or a data frame.

    Parameters
    ----------
    columns
        The columns that the model was fitted on. They are found in the source by name, and its
        other columns are ignored.

    Returns
    -------
    Table
        One row for each of the source's, even where all its values are missing.

    Raises
    ------
    InputError
        If the file cannot be read, a column is absent, or a numeric column holds text.
    """
    if isinstance(source, pd.DataFrame):
        cells = _frame_to_cells(source, options)
    else:
        cells = read_cells(source, options, expected_names=[column.name for column in columns])
    decimal = guess_decimal(cells, find_numeric_columns(cells, columns), options)
    return encode_features(cells, columns, decimal, options)


def _frame_to_cells(frame: pd.DataFrame, options: FileOptions) -> Cells:
    """Spell a frame as text, so that it is read exactly as the file that it came from."""
    columns = []
    for _, values in frame.items():
        texts = values.astype("str").fillna("")
        if values.dtype.kind == "f":
            texts = texts.str.replace(".", options.decimal or ".")
        columns.append(tidy_all(texts).array)
    names = [str(name) for name in frame.columns]
    row_numbers = range(1, len(frame) + 1)
    text_frame = columns_to_frame(names, columns, row_numbers)
    return Cells(text_frame, "data frame", path=Path("The data frame"))
