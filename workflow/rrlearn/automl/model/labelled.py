"""Read labelled rows for a model, from a file or from a data frame and its labels."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rrlearn.automl.model.fitted import FittedModel, Interface
from rrlearn.data.reader.cells import Cells, fold_case, frame_cells, from_series, tidy
from rrlearn.data.reader.columns.features import source_names
from rrlearn.data.reader.columns.labels import TrainingLabels, held_out_labels
from rrlearn.data.reader.new_rows import read_like
from rrlearn.data.reader.options import BYTES_PER_CELL, MB, FileOptions, Names, TableOptions
from rrlearn.data.reader.spelling import match_spellings
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.messages import is_command


class Stored(NamedTuple):
    """What `store` wrote."""

    options: dict[str, Any]  # under which to read the file
    interface: Interface


class RowValues(NamedTuple):
    """The optional arguments of `compare` that have a value for each row."""

    groups: Any = None
    time: Any = None
    sample_weight: Any = None


ARGUMENTS = {"group": "groups", "time": "time", "weight": "sample_weight"}  # by their options


def store(frame: pd.DataFrame, y: Any, given: RowValues, path: Path) -> Stored:
    """Write the rows as Parquet, with a column for the labels and one for each of `given`."""
    whole, roles = with_roles(frame, y, given)
    names = list(map(str, whole.columns))
    columns = []
    for name, (_, series) in zip(names, whole.items(), strict=True):
        is_key = name in (roles["target"], roles.get("group"))
        is_declared = isinstance(series.dtype, pd.CategoricalDtype)
        columns.append(_as_texts(series) if is_key and not is_declared else _as_arrow(series))
    table = pa.table(columns, names)
    pq.write_table(table, path)

    labels = whole[roles["target"]]
    try:
        classes = np.unique(labels.to_numpy())
    except TypeError:
        raise InputError("y mixes types, such as text and numbers. Give it one type.") from None
    spellings = _as_texts(pd.Series(classes, dtype=labels.dtype)).to_pylist()
    if "" in spellings or len(set(spellings)) < len(spellings):
        raise InputError(
            "y has an empty label, or labels that differ only in spaces. Correct them."
        )
    interface = Interface(names[: frame.shape[1]], classes, spellings)
    return Stored(roles | _limits_for(table), interface)


def with_roles(
    frame: pd.DataFrame, y: Any, given: RowValues
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Add a column for `y` and each of `given`, if set. Also give the options that name them."""
    arguments = {"target": "y"} | ARGUMENTS
    roles = {}
    for (role, argument), values in zip(arguments.items(), (y, *given), strict=True):
        if values is not None:
            own_name = getattr(y, "name", None) if role == "target" else None
            name = tidy(own_name) if isinstance(own_name, str) else ""
            roles[role] = _unused_name(name or role, list(map(str, frame.columns)))
            frame = frame.copy(deep=False)
            frame[roles[role]] = one_for_each_row(argument, values, len(frame)).array
    return frame, roles


@contextmanager
def naming_x(file: Path) -> Iterator[None]:
    """Let errors speak of X, and not of the file in which it was stored."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace(str(file), "X")) from None


def _limits_for(table: pa.Table) -> dict[str, int]:
    """Raise the limits on a file where need be, since these rows are in memory already."""
    n_bytes = 2 * table.nbytes + BYTES_PER_CELL * table.num_rows * table.num_columns
    needed = {
        "max_rows": table.num_rows,
        "max_columns": table.num_columns,
        "max_unpacked_mb": ceil(n_bytes / MB),
    }
    return {name: size for name, size in needed.items() if size > getattr(FileOptions(), name)}


def one_for_each_row(name: str, given: Any, n_rows: int) -> pd.Series:
    """Check the argument of this name, and give it as a series."""
    if np.shape(given) not in ((n_rows,), (n_rows, 1)):
        raise InputError(
            f"{name} needs one value for each of the {n_rows:,} rows of X, but has the shape "
            f"{np.shape(given)}."
        )
    values = pd.DataFrame(given.to_pandas() if hasattr(given, "to_pandas") else given).iloc[:, 0]
    if values.isna().any():
        raise InputError(f"{name} is missing in row {values.isna().argmax() + 1}. Drop that row.")
    return values


def _as_arrow(series: pd.Series) -> pa.Array:
    """Convert a column to the Arrow type that tells the reader what its own type does."""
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
    while fold_case(name) in map(fold_case, taken):
        name += "_"
    return name


def read_rows(model: FittedModel, source: Path | pd.DataFrame, options: FileOptions) -> Cells:
    """Read all columns of a file or a data frame."""
    if isinstance(source, pd.DataFrame):
        return frame_cells(source, list(map(str, source.columns)))
    return read_like(source, source_names(model.columns), model.reading, options)


def find_target(model: FittedModel, cells: Cells, given: str | None) -> str:
    """Find the column by its name, or by its values if the model was given no such name."""
    if given:
        return cells.find_column(given)
    if name := model.card and cells.column_if_there(model.card.options["target"]):
        return name
    how = "--target" if is_command() else "target="
    if model.card and not model.interface:
        problem = unknown("column", model.card.options["target"], cells.columns)
        raise InputError(f"{cells.path}: {problem} Name the one with the classes with {how}.")

    def holds_classes(name: str) -> bool:
        texts = cells.texts(name)
        classes = [*model.classes, *match_spellings(texts.unique(), model.classes)]
        return bool(texts.isin(classes).mean() > 0.5)

    features = cells.find_columns(source_names(model.columns))
    others = [name for name, values in cells.columns.items() if values and name not in features]
    fitting = list(filter(holds_classes, others))
    if len(fitting) != 1:
        raise InputError(
            f"{cells.path}: {len(fitting)} of its further columns hold the model's classes. Name "
            f"the right one with {how}."
        )
    return fitting[0]


def read_labels(model: FittedModel, cells: Cells, target: str, missing: Names = ()) -> pd.Series:
    """Read the labels of the rows that have one, spelled as the model's classes are."""
    options = TableOptions(file="", target=target, missing=missing or model.reading.missing)
    return held_out_labels(cells, TrainingLabels(pd.Series(model.classes), []), options)
