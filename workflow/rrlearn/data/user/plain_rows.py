"""A shortcut for a few rows of a data frame, where a look at each column costs more than its cells.

It takes only the cells that are spelled exactly as in training, and leaves any column with another
cell to `encode_new_rows`.
"""

from collections.abc import Sequence
from math import isinf, isnan

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionDtype

from rrlearn.data.table import Column
from rrlearn.data.user.spelling import missing_numbers
from rrlearn.data.user.values import spell

MAX_ROWS = 32


def encode_plain_columns(
    frame: pd.DataFrame, columns: Sequence[Column], missing: tuple[str, ...]
) -> dict[int, list[float]]:
    """The encoded cells of the columns that need no interpreting, by their places in `columns`."""
    if not 0 < len(frame) <= MAX_ROWS or not frame.columns.is_unique:
        return {}
    cells_of = dict(zip(frame.columns.tolist(), frame.to_numpy(object).T.tolist(), strict=True))
    type_of = dict(zip(cells_of, frame.dtypes.tolist(), strict=True))
    missing_codes = set(map(float, missing_numbers(missing)))
    encoded = {}
    for place, column in enumerate(columns):
        if column.is_text or column.date or column.name not in cells_of:
            continue
        cells = cells_of[column.name]
        if type_of[column.name] == np.float32:
            cells = [float(str(np.float32(cell))) for cell in cells]  # as `widen` does
        elif isinstance(type_of[column.name], ExtensionDtype) and any(map(_is_float, cells)):
            continue  # their precision is not known here
        codes = [_encode(cell, column, missing_codes) for cell in cells]
        if None not in codes:
            encoded[place] = [code for code in codes if code is not None]
    return encoded


def _is_float(cell: object) -> bool:
    return isinstance(cell, float) and not isnan(cell)


def _encode(cell: object, column: Column, missing_codes: set[float]) -> float | None:
    if cell is None or cell is pd.NA or (isinstance(cell, float) and isnan(cell)):
        return np.nan
    if column.categories is not None:
        return column.codes.get(spell(cell)) if isinstance(cell, str | int) else None
    if isinstance(cell, int | float) and not isinf(cell) and cell not in missing_codes:
        return cell + 0.0  # which turns −0 into 0
    return None
