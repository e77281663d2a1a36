"""From a user's file and options to a data set, with notes on how it was read."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import MIN_GROUPS
from rrlearn.data.notes import ReadingNotes
from rrlearn.data.table import Column, Table
from rrlearn.data.user.cells import Cells
from rrlearn.data.user.decimal_mark import guess_decimal
from rrlearn.data.user.features import encode_features, encode_new_rows, source_names
from rrlearn.data.user.formats import read_cells
from rrlearn.data.user.labels import TrainingLabels, held_out_labels, training_labels
from rrlearn.data.user.leaks import warn_of_leaks
from rrlearn.data.user.limits import LIMITS
from rrlearn.data.user.options import TableOptions
from rrlearn.data.user.reading import Expected, Reading
from rrlearn.data.user.roles import Features, assign_roles, choose_features
from rrlearn.data.user.spelling import is_missing
from rrlearn.data.user.summary import describe_features
from rrlearn.data.user.times import rank_times
from rrlearn.data.user.weights import read_weights
from rrlearn.support.errors import InputError

# The columns with these roles have no say in the guess of the decimal mark.
_ROLES_WITHOUT_NUMBERS = ("target", "group", "drop", "categorical", "text")
LARGEST_NUMBER = float(np.finfo(np.float32).max)  # forests and xgboost compute in single precision


class _TrainingFile(NamedTuple):
    """The training rows, and the decisions about them that a test file has to follow."""

    cells: Cells
    target: TrainingLabels
    features: Features
    reading: Reading
    table: Table


class _TestFile(NamedTuple):
    """The test rows, encoded as the training rows are."""

    table: Table
    labels: pd.Series
    warnings: list[str]


def read_dataset(options: TableOptions) -> Dataset:
    """Read a user's table, guessing whatever `options` leaves open.

    Returns
    -------
    Dataset
        The training rows, followed by those of the test file if there is one. The columns and
        their types rest on the training rows alone. Its `notes` are `ReadingNotes`.

    Raises
    ------
    InputError
        If a file cannot be read, or does not fit the options. The message names the place and
        the fix.
    """
    _check_one_split(options)
    training = _read_training_file(options)
    cells = training.cells
    table = training.table
    labels = training.target.labels

    n_train = None
    if options.test:
        test = _read_test_file(Path(options.test), training, options)
        cells.warnings += [f"Test file: {warning}" for warning in test.warnings]
        n_train = len(labels)
        table = _joined(table, test.table)
        labels = pd.concat([labels, test.labels])

    groups = None
    if options.group:
        group_names = _read_split_column(cells, options.group, "group", options)
        group_codes, distinct = group_names.factorize(sort=True)
        groups = group_codes.astype(np.int64)
        if len(distinct) < MIN_GROUPS:
            cells.warnings.append(
                f"Column '{group_names.name}' has only {len(distinct)} groups. There can be no "
                "more folds than that, and the scores say little about a new group."
            )

    times = None
    if options.time:
        time_texts = _read_split_column(cells, options.time, "time", options)
        times = rank_times(cells, time_texts, training.reading)

    cells.warnings += _warn_of_flattery(training, groups)
    label_codes, classes = labels.factorize(sort=True)
    notes = _reading_notes(training, table, label_codes, classes)
    return Dataset(
        table=table,
        labels=label_codes.astype(np.int32),
        classes=tuple(classes),
        n_train=n_train,
        groups=groups,
        times=times,
        notes=dict(notes),
    )


def _joined(training: Table, test: Table) -> Table:
    """The test table's columns serve both, since they list training's texts first."""
    counts = None if training.counts is None else np.append(training.weights, test.weights)
    return Table(np.vstack([training.values, test.values]), test.columns, counts=counts)


def _weighted(table: Table, cells: Cells, options: TableOptions, reading: Reading) -> Table:
    if not options.weight:
        return table
    return replace(table, counts=read_weights(cells, options.weight, reading))


def _check_one_split(options: TableOptions) -> None:
    given = [value for value in (options.test, options.group, options.time) if value]
    if len(given) > 1:
        raise InputError(
            f"{options.file}: the options 'test', 'group' and 'time' each choose how the rows are "
            "split. Set only one."
        )


def _read_training_file(options: TableOptions) -> _TrainingFile:
    cells = read_cells(Path(options.file), options, Expected([options.target]))
    roles = assign_roles(cells, options)
    target = training_labels(cells, options)
    # From here on, every guess rests on the training rows alone.
    cells = cells.on_lines(target.labels.index)

    maybe_numeric = [
        name for name in cells.columns if roles.get(name) not in _ROLES_WITHOUT_NUMBERS
    ]
    reading = Reading(
        **cells.layout.model_dump(include={"encoding", "sheet", "separator", "header_row"}),
        **options.model_dump(include={"missing", *LIMITS}),
        decimal=options.decimal or guess_decimal(cells, maybe_numeric),
        lenient=tuple(name for name, role in roles.items() if role == "numeric"),
        width=len(cells.columns),
    )
    features = choose_features(cells, roles, reading)
    table = encode_features(cells, features.columns, reading)
    _check_range(cells, table)
    return _TrainingFile(
        cells, target, features, reading, _weighted(table, cells, options, reading)
    )


def _read_test_file(path: Path, training: _TrainingFile, options: TableOptions) -> _TestFile:
    columns = training.table.columns
    names = [options.target, *source_names(columns)]
    cells = read_cells(path, options, Expected(names, training.reading))
    labels = held_out_labels(cells, training.target, options)
    cells = cells.on_lines(labels.index)
    table = encode_new_rows(cells, columns, training.reading, options)
    _check_range(cells, table)

    n_shared = _count_shared_rows(table.values, training.table.values)
    if n_shared:
        cells.warnings.append(f"Rows that duplicate a training row: {n_shared:,}.")
    return _TestFile(_weighted(table, cells, options, training.reading), labels, cells.warnings)


def _check_range(cells: Cells, table: Table) -> None:
    is_too_large = (table.values > LARGEST_NUMBER) | (table.values < -LARGEST_NUMBER)
    if is_too_large.any():
        index = is_too_large.any(axis=0).argmax()
        texts = cells.texts(cells.find_column(table.columns[index].name))
        raise cells.error_at(
            texts[is_too_large[:, index]],
            f"is too large: learners take numbers up to {LARGEST_NUMBER:.1e}. Rescale the column, "
            "or if this marks a missing value, name it in the option 'missing'.",
        )


def _warn_of_flattery(training: _TrainingFile, groups: np.ndarray | None) -> list[str]:
    """Of duplicate rows and leaks."""
    labels, _ = training.target.labels.factorize()
    rows = map(bytes, training.table.values)  # as bytes, rows are hashable and NaN equals NaN
    is_duplicate = pd.Series(list(zip(rows, labels, strict=True))).duplicated().to_numpy()
    warnings = []
    if is_duplicate.any():
        warnings.append(
            f"Duplicate rows: {is_duplicate.sum():,}. A row that is both trained and tested on "
            "makes the scores look better."
        )
    return warnings + warn_of_leaks(training.table, labels, ~is_duplicate, groups)


def _count_shared_rows(test_values: np.ndarray, training_values: np.ndarray) -> int:
    """Count the test rows that have a training row's values, whatever their labels."""
    training_rows = set(map(bytes, training_values))
    return sum(bytes(row) in training_rows for row in test_values)


def _read_split_column(cells: Cells, name: str, option: str, options: TableOptions) -> pd.Series:
    """The column that the option "group" or "time" names, checked to be usable for folds."""
    texts = cells.texts(cells.find_column(name))
    missing = texts[texts.isin([text for text in texts.unique() if is_missing(text, options)])]
    if not missing.empty:
        raise cells.error_at(
            missing,
            f"counts as missing, and each row needs a {option}. Fill it in, delete the row, or "
            "set the option 'missing'.",
        )
    if texts.nunique() < 2:
        raise cells.error_at(
            texts,
            f"is the only {option}, and folds need at least two. Change the option '{option}'.",
        )
    return texts


def _type_of(column: Column) -> str:
    if column.date:
        return "date"
    if column.is_text:
        return "text"
    return "numeric" if column.categories is None else "categorical"


def _reading_notes(
    training: _TrainingFile, table: Table, label_codes: np.ndarray, classes: pd.Index
) -> ReadingNotes:
    """Collect the notes. `table` and `label_codes` include the rows of a test file."""
    class_sizes = np.bincount(label_codes).tolist()
    missing_counts = np.isnan(table.values).sum(axis=0).tolist()
    sources = [column.source for column in table.columns]
    file_format = training.cells.format
    if training.reading.decimal == ",":
        file_format += ", with decimal commas"
    return ReadingNotes(
        rows=len(label_codes),
        classes=dict(zip(classes, class_sizes, strict=True)),
        columns=dict(zip(sources, map(_type_of, table.columns), strict=True)),
        made=describe_features(table.columns),
        missing=dict(zip(sources, missing_counts, strict=True)),
        warnings=training.cells.warnings,
        left_out=training.features.left_out,
        format=f"{file_format}.",
        reading=training.reading.model_dump(mode="json"),
    )
