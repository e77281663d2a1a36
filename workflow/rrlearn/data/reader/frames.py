"""Any table in memory as a data frame, and that as a `Table` for the estimators."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype
from scipy import sparse

from rrlearn.data.reader.cells import Cells, frame_cells, tidy
from rrlearn.data.reader.columns.features import encode_new_rows
from rrlearn.data.reader.columns.numeric import read_numbers
from rrlearn.data.reader.columns.roles import categorical_column
from rrlearn.data.reader.options import FileOptions, Reading
from rrlearn.data.table import Column, Table
from rrlearn.support.errors import InputError
from rrlearn.support.messages import Caller, called_by

READING = Reading(decimal=".")
# The kinds of content, as pandas' `infer_dtype` names them.
_NUMERIC_KINDS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_MIXED_KINDS = ("mixed-integer", "mixed")
_CATEGORICAL_KINDS = ("string", "categorical", "boolean", "bytes")
_MANY_NUMBERS = 10  # more different ones than this are seldom meant as categories


def as_frame(X: Any) -> pd.DataFrame:
    """Return a data frame as it is, or make one of a matrix, with columns x0, x1 and so on."""
    if isinstance(X, pd.DataFrame):
        return X
    if sparse.issparse(X):
        raise InputError("X is sparse. Give a dense matrix, or the raw columns as a data frame.")
    if hasattr(X, "to_pandas"):  # as the tables of Polars and Arrow have
        return X.to_pandas()
    if np.ndim(X) != 2:
        raise InputError(f"X must have rows and columns, but has {np.ndim(X)} dimensions.")
    return pd.DataFrame(X).infer_objects().add_prefix("x")


def as_records(rows: Any) -> list[Mapping[Any, Any]] | None:
    """List rows that are given as a dict, a list of dicts or a Series. Other forms give None."""
    if isinstance(rows, pd.Series):
        return [rows.to_dict()]
    listed = [rows] if isinstance(rows, Mapping) else rows
    is_listed = isinstance(listed, list | tuple) and all(isinstance(row, Mapping) for row in listed)
    return list(listed) if is_listed else None


def frame_table(
    frame: pd.DataFrame, columns: Sequence[Column] | None = None, *, is_quiet: bool = False
) -> Table:
    """Encode a data frame as a user's file is encoded.

    A model's `columns` are matched with the frame's by position. Without them, each column gets its
    type from that of its values.
    """
    n_rows, n_columns = frame.shape
    if n_rows == 0 or n_columns == 0:
        raise InputError(f"The table has {n_rows} rows and {n_columns} columns.")
    names = [column.name for column in columns] if columns else list(map(str, frame.columns))
    cells = frame_cells(frame, _distinct(names))
    if columns:
        named = [
            replace(column, name=key) for column, key in zip(columns, cells.columns, strict=True)
        ]
    else:
        each_series = (series for _, series in frame.items())
        named = list(map(_infer_column, each_series, cells.columns, [cells] * n_columns))
    with called_by(Caller.function()):
        table = encode_new_rows(cells, named, READING, FileOptions())
    if not is_quiet:
        for warning in cells.warnings:
            warnings.warn(warning, stacklevel=2)
    return replace(table, frame=frame)


def _distinct(names: list[str]) -> list[str]:
    """Name the columns by their positions if a frame's names are blank or repeat."""
    tidy_names = {tidy(name) for name in names} - {""}
    return names if len(tidy_names) == len(names) else [f"x{index}" for index in range(len(names))]


def _infer_column(series: pd.Series, name: str, cells: Cells) -> Column:
    is_dictionary = isinstance(series.dtype, pd.ArrowDtype) and pa.types.is_dictionary(
        series.dtype.pyarrow_dtype
    )
    kind = "categorical" if is_dictionary else infer_dtype(series.dropna())
    if kind in _NUMERIC_KINDS:
        return Column(name)
    if kind not in _MIXED_KINDS + _CATEGORICAL_KINDS:
        raise InputError(f"Column '{name}' holds {kind} values. Give numbers or text.")
    values = cells.values(name)
    if kind != "categorical":
        numbers, is_word, _ = read_numbers(cells, name, READING)
        if kind in _MIXED_KINDS and not is_word.any():  # numbers, and marks such as "?"
            return Column(name)
        present = numbers[~np.isnan(numbers)]
        if len(present) > is_word.sum() and len(np.unique(present)) > _MANY_NUMBERS:
            cells.warnings.append(
                f"Column '{name}' holds numbers as text or beside text, and is read as categories. "
                "Convert it with pandas.to_numeric, or else to the type 'category'."
            )
    # Unlike in a file, no option could say that "NA" or "None" is a category. So they are.
    return categorical_column(name, set(values.distinct.texts) - {""})
