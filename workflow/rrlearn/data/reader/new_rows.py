"""Read new rows as a fitted model's columns."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.reader.cells import HANDFUL, Cells, fold_case, frame_cells, record_cells
from rrlearn.data.reader.columns.features import encode_new_rows, source_names
from rrlearn.data.reader.formats.detect import read_cells
from rrlearn.data.reader.options import LIMITS, Expected, FileOptions, Reading
from rrlearn.data.reader.spelling import quote
from rrlearn.data.table import Column, Table


class NewRows(NamedTuple):
    """One row for each of the source's, even where all its values are missing."""

    table: Table
    warnings: list[str]
    copied: dict[str, pd.Series]  # the text of the columns that were asked for


def read_features(
    source: Path | pd.DataFrame | list[Mapping[Any, Any]],
    columns: Sequence[Column],
    trained: Reading,
    options: FileOptions,
    copied: Sequence[str] = (),
) -> NewRows:
    """Read a file, a frame or records as a model's `columns`, which were read as `trained` says.

    `options` are what the user says about this source, and `copied` columns to give back as text.
    """
    names = source_names(columns)
    if isinstance(source, pd.DataFrame):
        cells = _cells_of(source, names, also=trained.key and trained.key[0])
    elif isinstance(source, list):
        cells = record_cells(source)
    else:
        cells = read_like(source, names, trained, options)
    texts = dict(zip(copied, map(cells.texts, cells.find_columns(copied)), strict=True))
    table = encode_new_rows(cells, columns, trained, options)
    return NewRows(table, cells.warnings + _warn_of_emptiness(table, cells.lines), texts)


def read_like(path: Path, names: list[str], trained: Reading, options: FileOptions) -> Cells:
    """Read a file that should have these columns, within the limits that training had."""
    limits = trained.model_dump(include=LIMITS - options.model_fields_set)
    return read_cells(path, options.model_copy(update=limits), Expected(names, trained))


def _cells_of(frame: pd.DataFrame, names: list[str], also: str | None) -> Cells:
    """Take the columns that may have these names, or all if some lack, for an error to list."""
    folded = set(map(fold_case, names))
    labels = list(map(str, frame.columns.tolist()))
    needed = [index for index, label in enumerate(labels) if fold_case(label) in folded]
    if len(names) <= len(needed) < len(labels) and not also:
        return frame_cells(frame.iloc[:, needed], [labels[index] for index in needed])
    return frame_cells(frame, labels)


def _warn_of_emptiness(table: Table, lines: np.ndarray) -> list[str]:
    """Warn of rows that may be no data at all, and of columns that an export may have lost."""
    n_read = sum(not column.blank_of for column in table.columns)
    is_missing = np.isnan(table.values[:, :n_read])
    warnings = []
    is_empty_row = is_missing.all(axis=1)
    if is_empty_row.any():
        warnings.append(
            f"Rows without any value get a prediction too: {is_empty_row.sum():,}, the first on "
            f"line {lines[is_empty_row.argmax()]}."
        )
    empty = [table.columns[index].source for index in np.flatnonzero(is_missing.all(axis=0))]
    if empty and len(table) > HANDFUL:
        warnings.append(f"Columns without any value: {quote(dict.fromkeys(empty))}.")
    return warnings
