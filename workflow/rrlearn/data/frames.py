"""A data frame as a `Table`, for the estimators."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from rrlearn.data.table import UNSEEN, Column, Table
from rrlearn.support.errors import InputError

# The kinds of content, as pandas' `infer_dtype` names them.
_NUMERIC_KINDS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_CATEGORICAL_KINDS = ("string", "categorical", "boolean", "mixed-integer", "mixed", "bytes")


def frame_table(frame: pd.DataFrame, columns: Sequence[Column] | None = None) -> Table:
    """Encode a data frame as numbers and category codes, with NaN for missing values.

    Parameters
    ----------
    columns
        The columns that a model was fitted on, matched with the frame's by position. Without
        them, each column gets its type from its content.

    Raises
    ------
    InputError
        If the frame is empty, a column holds neither numbers nor text, or a numeric column holds
        text or an infinite value.
    """
    n_rows, n_columns = frame.shape
    if n_rows == 0 or n_columns == 0:
        raise InputError(f"The table has {n_rows} rows and {n_columns} columns.")
    frame_columns = [frame.iloc[:, index] for index in range(n_columns)]
    if not columns:
        columns = [_infer_column(cells) for cells in frame_columns]

    encoded = []
    for cells, column in zip(frame_columns, columns, strict=True):
        if column.categories is None:
            encoded.append(_encode_numbers(cells, column.name))
        else:
            encoded.append(_encode_categories(cells, column.categories))
    values = np.ascontiguousarray(np.column_stack(encoded))
    return Table(values, tuple(columns), frame)


def _infer_column(cells: pd.Series) -> Column:
    name = str(cells.name)
    present = cells.dropna()
    kind = infer_dtype(present)
    if kind in _NUMERIC_KINDS:
        return Column(name)
    if kind in _CATEGORICAL_KINDS:
        categories = {_category_name(value) for value in present.unique()}
        return Column(name, tuple(sorted(categories)))
    raise InputError(f"Column '{cells.name}' holds {kind} values. Give numbers or text.")


def _encode_numbers(cells: pd.Series, name: str) -> np.ndarray:
    try:
        numbers = cells.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column '{name}' held numbers in training: {error}.") from None
    if np.isinf(numbers).any():
        raise InputError(f"Column '{name}' holds an infinite value. Make it missing.")
    return numbers


def _encode_categories(cells: pd.Series, categories: Sequence[str]) -> np.ndarray:
    code_by_category = {category: code for code, category in enumerate(categories)}
    positions, distinct = pd.factorize(cells)
    codes = [code_by_category.get(_category_name(value), UNSEEN) for value in distinct]
    codes.append(np.nan)  # a missing value has position −1, which selects this last entry
    return np.array(codes)[positions]


def _category_name(value: object) -> str:
    # One missing value turns a column of integers into floats.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)
