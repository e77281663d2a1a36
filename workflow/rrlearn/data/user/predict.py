"""Read new rows as a fitted model's columns."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from rrlearn.data.table import Column, Table
from rrlearn.data.user.cells import Cells, name_columns, tidy_all
from rrlearn.data.user.features import encode
from rrlearn.data.user.formats import read_cells
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.values import guess_decimal


def read_features(
    source: Path | pd.DataFrame, columns: Sequence[Column], options: FileOptions
) -> Table:
    """One row for each of the source's, even where all its values are missing."""
    if isinstance(source, pd.DataFrame):
        cells = _frame_cells(source)
    else:
        cells = read_cells(source, options, [column.name for column in columns])
    numeric = [cells.find(column.name) for column in columns if column.categories is None]
    return encode(cells, columns, guess_decimal(cells, numeric, options), options)


def _frame_cells(frame: pd.DataFrame) -> Cells:
    """As text, so that a frame is read exactly as the file that it came from."""
    texts = [tidy_all(cells.astype("str").fillna("")).array for _, cells in frame.items()]
    named = name_columns(list(map(str, frame.columns)), texts, range(1, len(frame) + 1))
    return Cells(named, "data frame", path=Path("The data frame"))
