"""Read new rows as a fitted model's columns."""

from collections.abc import Sequence
from pathlib import Path

from rrlearn.data.table import Column, Table
from rrlearn.data.user.features import encode
from rrlearn.data.user.formats import read_cells
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.values import guess_decimal


def read_features(path: Path, columns: Sequence[Column], options: FileOptions) -> Table:
    """One row for each of the file's, even where all its values are missing."""
    cells = read_cells(path, options, [column.name for column in columns])
    numeric = [cells.find(column.name) for column in columns if column.categories is None]
    return encode(cells, columns, guess_decimal(cells, numeric, options), options)
