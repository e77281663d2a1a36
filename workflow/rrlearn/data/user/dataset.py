"""From a user's file and options to a data set, with notes on how it was read."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.dataset import Dataset
from rrlearn.data.notes import Dependence, ReadingNotes
from rrlearn.data.split.choice import ChosenSplit, choose_split
from rrlearn.data.split.copies import number_copies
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
from rrlearn.data.user.summary import describe_features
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


class TableCases(NamedTuple):
    """A user's table as a data set for each case of new rows, with the headline first."""

    datasets: list[Dataset]
    dependence: Dependence


def read_dataset(options: TableOptions) -> Dataset:
    """Read a user's table for its headline case. See `read_cases`."""
    return read_cases(options).datasets[0]


def read_cases(options: TableOptions, dependence: Dependence | None = None) -> TableCases:
    """Read a user's table, guessing whatever `options` leaves open.

    Each data set has the training rows, followed by those of the test file if there is one. The
    columns and their types rest on the training rows alone. Its `notes` are `ReadingNotes`.

    Parameters
    ----------
    dependence
        What an earlier call found, which spares the search for it.

    Raises
    ------
    InputError
        If a file cannot be read, or does not fit the options. The message names the place and
        the fix.
    """
    _check_one_split(options)
    training = _read_training_file(options)
    table = training.table
    labels = training.target.labels
    split = choose_split(
        training.cells, table, labels.factorize(sort=True)[0], training.reading, options, dependence
    )

    n_train = None
    if options.test:
        test = _read_test_file(Path(options.test), training, options)
        training.cells.warnings += [f"Test file: {warning}" for warning in test.warnings]
        n_train = len(labels)
        table = _joined(table, test.table)
        labels = pd.concat([labels, test.labels])

    label_codes, classes = labels.factorize(sort=True)
    notes = _reading_notes(training, table, label_codes, classes, split)
    data = Dataset(table, label_codes.astype(np.int32), tuple(classes), n_train, notes=dict(notes))
    return TableCases(split.datasets(data), split.dependence)


def _joined(training: Table, test: Table) -> Table:
    """The test table's columns serve both, since they list training's texts first."""
    counts = None if training.counts is None else np.append(training.weights, test.weights)
    return Table(np.vstack([training.values, test.values]), test.columns, counts=counts)


def _weighted(table: Table, cells: Cells, options: TableOptions, reading: Reading) -> Table:
    if not options.weight:
        return table
    return replace(table, counts=read_weights(cells, options.weight, reading))


def _check_one_split(options: TableOptions) -> None:
    if options.test and (options.group or options.time):
        raise InputError(
            f"{options.file}: a test file is a split of its own. Set the option 'test', or else "
            "'group' and 'time'."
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


def _flattery(training: _TrainingFile, split: ChosenSplit) -> tuple[list[str], list[str]]:
    """A warning of any duplicate rows that the folds would part, and one of each kind of leak."""
    labels, _ = training.target.labels.factorize()
    # What the folds keep together cannot flatter the scores.
    together = split.splits[0].splitter.together(len(labels))
    rows = pd.DataFrame({"copy": number_copies(training.table.values), "label": labels})
    is_duplicate = rows.duplicated().to_numpy()
    n_parted = (is_duplicate & ~rows.assign(together=together).duplicated()).sum()
    duplicates = []
    if n_parted:
        duplicates.append(
            f"Duplicate rows: {n_parted:,}. A row that is both trained and tested on can make "
            "the scores look better."
        )
    return duplicates, warn_of_leaks(split.seen(training.table), labels, ~is_duplicate, together)


def _count_shared_rows(test_values: np.ndarray, training_values: np.ndarray) -> int:
    """Count the test rows that have a training row's values, whatever their labels."""
    training_rows = set(map(bytes, training_values))
    return sum(bytes(row) in training_rows for row in test_values)


def _type_of(column: Column) -> str:
    if column.date:
        return "date"
    if column.is_text:
        return "text"
    return "numeric" if column.categories is None else "categorical"


def _reading_notes(
    training: _TrainingFile,
    table: Table,
    label_codes: np.ndarray,
    classes: pd.Index,
    split: ChosenSplit,
) -> ReadingNotes:
    """Collect the notes. `table` and `label_codes` include the rows of a test file."""
    class_sizes = np.bincount(label_codes).tolist()
    missing_counts = np.isnan(table.values).sum(axis=0).tolist()
    sources = [column.source for column in table.columns]
    file_format = training.cells.format
    if training.reading.decimal == ",":
        file_format += ", with decimal commas"
    duplicates, leaks = _flattery(training, split)
    doubts = [*split.doubts, *leaks]
    return ReadingNotes(
        rows=len(label_codes),
        classes=dict(zip(classes, class_sizes, strict=True)),
        columns=dict(zip(sources, map(_type_of, table.columns), strict=True)),
        made=describe_features(table.columns),
        missing=dict(zip(sources, missing_counts, strict=True)),
        warnings=[*training.cells.warnings, *duplicates, *doubts],
        doubts=doubts,
        cases=[each.case for each in split.splits],
        telling=split.telling,
        left_out=training.features.left_out,
        format=f"{file_format}.",
        reading=training.reading.model_dump(mode="json"),
    )
