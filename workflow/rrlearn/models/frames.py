"""Store a data frame and its labels as a table, which is then read as any user's file is."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rrlearn.models.model import Interface
from rrlearn.support.errors import InputError
from rrlearn.tables.values import from_series


class Stored(NamedTuple):
    """What `store` wrote."""

    options: dict[str, Any]  # under which to read the file
    interface: Interface


class RowValues(NamedTuple):
    """The optional arguments of `compare` that have a value for each row."""

    groups: Any = None
    time: Any = None
    sample_weight: Any = None


def store(frame: pd.DataFrame, y: Any, given: RowValues, path: Path) -> Stored:
    """Write the rows as Parquet, with a column for the labels and one for each of `given`."""
    names = list(map(str, frame.columns))
    columns = [_as_arrow(series) for _, series in frame.items()]
    options: dict[str, Any] = {"data": str(path)}
    labels = _one_for_each_row("y", y, len(frame))
    roles = {"target": labels}
    for role, argument, values in zip(
        ("group", "time", "weight"), given._fields, given, strict=True
    ):
        if values is not None:
            roles[role] = _one_for_each_row(argument, values, len(frame))
    for role, values in roles.items():
        options[role] = _unused_name(role, names)
        names.append(options[role])
        columns.append(_as_texts(values) if role in ("target", "group") else _as_arrow(values))
    pq.write_table(pa.table(columns, names), path)

    try:
        classes = np.unique(labels.to_numpy())
    except TypeError:
        raise InputError("y mixes types, such as text and numbers. Give it one type.") from None
    spellings = _as_texts(pd.Series(classes, dtype=labels.dtype)).to_pylist()
    if "" in spellings or len(set(spellings)) < len(spellings):
        raise InputError(
            "y has an empty label, or labels that differ only in spaces. Correct them."
        )
    return Stored(options, Interface(list(map(str, frame.columns)), classes, spellings))


def with_labels(rows: Path | pd.DataFrame, y: Any) -> tuple[pd.DataFrame, str]:
    """The rows with a further column for the labels, and its name."""
    if isinstance(rows, Path):
        raise InputError("A file holds its labels itself. Name their column with target=.")
    name = _unused_name("target", list(map(str, rows.columns)))
    return rows.assign(**{name: _one_for_each_row("y", y, len(rows)).array}), name


def _one_for_each_row(name: str, given: Any, n_rows: int) -> pd.Series:
    if np.shape(given) not in ((n_rows,), (n_rows, 1)):
        raise InputError(
            f"{name} needs one value for each of the {n_rows:,} rows of X, but has the shape "
            f"{np.shape(given)}."
        )
    values = pd.DataFrame(given).iloc[:, 0]
    if values.isna().any():
        raise InputError(f"{name} is missing in row {values.isna().argmax() + 1}. Drop that row.")
    return values


def _as_arrow(series: pd.Series) -> pa.Array:
    """In a type that declares to the reader what the column's own type does."""
    values = from_series(series)
    if values is None:  # lists or bytes, which the reader leaves out
        return pa.nulls(len(series), pa.list_(pa.null()))
    if isinstance(series.dtype, pd.CategoricalDtype):
        return values.texts.dictionary_encode()
    if values.is_stored_number is not None and (values.is_stored_number == series.notna()).all():
        return pa.array(series.map(float, na_action="ignore"), pa.float64(), from_pandas=True)
    return values.array


def _as_texts(series: pd.Series) -> pa.Array:
    values = from_series(series)
    if values is None:
        raise InputError("Labels and groups must be numbers or text.")
    return values.texts


def _unused_name(name: str, taken: list[str]) -> str:
    while name in (other.strip().casefold() for other in taken):
        name += "_"
    return name
