"""A data frame as a `Table`, for the estimators."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from rrlearn.data.table import UNSEEN, Column, Table
from rrlearn.support.errors import InputError

NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
TEXT = ("string", "categorical", "boolean", "mixed-integer", "mixed", "bytes")


def frame_table(frame: pd.DataFrame, columns: Sequence[Column] | None = None) -> Table:
    """Type the columns by their content, or read them as the given ones, by position."""
    if 0 in frame.shape:
        raise InputError(f"The table has {frame.shape[0]} rows and {frame.shape[1]} columns.")
    series = [frame.iloc[:, index] for index in range(frame.shape[1])]
    columns = columns or [_column(cells) for cells in series]
    values = [_values(cells, column) for cells, column in zip(series, columns, strict=True)]
    return Table(np.ascontiguousarray(np.column_stack(values)), tuple(columns), frame)


def _column(cells: pd.Series) -> Column:
    kind = infer_dtype(cells.dropna())
    if kind not in NUMBERS + TEXT:
        raise InputError(f"Column '{cells.name}' holds {kind} values. Give numbers or text.")
    if kind in NUMBERS:
        return Column(str(cells.name))
    return Column(str(cells.name), tuple(sorted(set(map(_spell, cells.dropna().unique())))))


def _values(cells: pd.Series, column: Column) -> np.ndarray:
    if column.categories is not None:
        code_of = {category: code for code, category in enumerate(column.categories)}
        places, distinct = pd.factorize(cells)  # a missing cell gets place −1, the last
        return np.array([*(code_of.get(_spell(x), UNSEEN) for x in distinct), np.nan])[places]
    try:
        values = cells.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column '{column.name}' held numbers in training: {error}.") from None
    if np.isinf(values).any():
        raise InputError(f"Column '{column.name}' holds an infinite value. Make it missing.")
    return values


def _spell(cell: object) -> str:
    # One missing cell turns a column of integers into floats.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
