"""From a user's file and options to a data set, with notes on how it was read."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.dataset import Dataset
from rrlearn.data.reader.cells import Cells
from rrlearn.data.reader.columns.features import (
    encode_features,
    encode_new_rows,
    marks_like,
    note_ranges,
    source_names,
    with_blanks,
)
from rrlearn.data.reader.columns.labels import TrainingLabels, held_out_labels, training_labels
from rrlearn.data.reader.columns.numeric import choose_marks, read_numbers
from rrlearn.data.reader.columns.roles import Features, assign_roles, choose_features, features_like
from rrlearn.data.reader.formats.detect import read_cells
from rrlearn.data.reader.leaks import find_leakage, number_copies
from rrlearn.data.reader.notes import Dependence, Omissions, ReadingNotes, describe_features
from rrlearn.data.reader.options import LASTING_OPTIONS, LIMITS, Expected, Reading, TableOptions
from rrlearn.data.reader.split.choice import ChosenSplit, choose_split
from rrlearn.data.reader.split.entities import possible_counters
from rrlearn.data.table import Column, Table
from rrlearn.support.errors import InputError
from rrlearn.support.messages import has_option

# The columns with these roles have no say in the guess of the decimal mark.
_WITHOUT_NUMBERS = ("target", "group", "drop", "categorical", "text")
LARGEST_NUMBER = float(np.finfo(np.float32).max)  # forests and xgboost compute in single precision


class _TrainingFile(NamedTuple):
    """The training rows, and the decisions about them that a test file has to follow."""

    cells: Cells
    target: TrainingLabels
    features: Features
    reading: Reading
    table: Table


class Precedent(NamedTuple):
    """What a model knows of its training table. The rows for a refit are read in the same way."""

    columns: Sequence[Column]
    classes: Sequence[str]
    reading: Reading
    dependence: Dependence


class TableCases(NamedTuple):
    """A user's table as a data set for each case of new rows, with the headline first."""

    datasets: list[Dataset]
    dependence: Dependence


def read_dataset(options: TableOptions) -> Dataset:
    """Read a user's table for its headline case. See `read_cases`."""
    return read_cases(options).datasets[0]


def read_cases(
    options: TableOptions, dependence: Dependence | None = None, precedent: Precedent | None = None
) -> TableCases:
    """Read a user's table, guessing whatever `options` leaves open.

    Each data set has the training rows, followed by those of the test file if there is one. The
    columns and their types rest on the training rows alone. Its `notes` are `ReadingNotes`.
    `dependence` is what an earlier call found, which spares the search for it. With a
    `precedent`, the table gets that model's features and no others.
    """
    if options.test and (options.group or options.time):
        raise InputError(
            f"{options.file}: a test file is a split of its own. Set the option 'test', or else "
            "'group' and 'time'."
        )
    training = _read_training_file(options, precedent)
    table = training.table
    labels = training.target.labels
    codes, _ = labels.factorize(sort=True)
    earlier = precedent.dependence if precedent else Dependence()
    split = choose_split(
        training.cells, table, codes, training.reading, options, dependence, earlier
    )
    if split.telling and split.telling.get("by") == "key":
        key = split.dependence.entity, split.dependence.stem
        training = training._replace(reading=training.reading.model_copy(update={"key": key}))
    counters = {*possible_counters(table), *filter(None, [split.dependence.entity])}
    note_ranges(training.reading.conventions, table, counters)

    n_train = None
    if options.test:
        n_train = len(labels)
        table, labels = _with_test_rows(training, Path(options.test), options)
        note_ranges(training.reading.conventions, table, counters)  # the model learns from all

    label_codes, classes = labels.factorize(sort=True)
    notes = _reading_notes(training, table, label_codes, classes, split, options)
    data = Dataset(table, label_codes.astype(np.int32), tuple(classes), n_train, notes=dict(notes))
    return TableCases(split.datasets(data), split.dependence)


def _read_training_file(options: TableOptions, precedent: Precedent | None) -> _TrainingFile:
    expected = Expected([options.target])
    if precedent:
        expected = Expected([options.target, *source_names(precedent.columns)], precedent.reading)
    cells = read_cells(Path(options.file), options, expected)
    roles = assign_roles(cells, options)
    target = training_labels(cells, options, precedent.classes if precedent else ())

    # From here on, every guess rests on the training rows alone.
    cells = cells.on_lines(target.labels.index)
    reading = Reading(
        **cells.layout.model_dump(
            include={"encoding", "sheet", "separator", "quote", "header_row"}
        ),
        **options.model_dump(include={"missing", *LIMITS}),
        lenient=tuple(name for name, role in roles.items() if role == "numeric"),
        width=len(cells.columns),
        conventions=expected.trained.conventions,
    )
    if precedent:
        others = dict.fromkeys(name for name, role in roles.items() if role in ("time", "weight"))
        cells.marks = choose_marks(cells, others, options)
        cells.marks |= marks_like(cells, precedent.columns, precedent.reading, options)
        features = features_like(precedent.columns, cells, reading)
    else:
        maybe_numeric = [name for name in cells.columns if roles.get(name) not in _WITHOUT_NUMBERS]
        cells.marks = choose_marks(cells, dict.fromkeys(maybe_numeric), options)
        features = choose_features(cells, roles, reading)
    cells.warn_of_encoding(cells.find_columns([options.target, *source_names(features.columns)]))

    table, conventions = encode_features(cells, features.columns, reading)
    cells.warnings += cells.objections  # a refit may well be meant for another unit
    _check_size(cells, table)
    reading = reading.model_copy(update={"conventions": conventions})
    if not precedent:  # whose columns include those for blanks
        table = with_blanks(table)
    table = table.settled()
    if options.weight:
        weights = read_weights(cells, cells.find_column(options.weight), reading)
        table = replace(table, counts=weights)
    return _TrainingFile(cells, target, features, reading, table)


def _with_test_rows(
    training: _TrainingFile, path: Path, options: TableOptions
) -> tuple[Table, pd.Series]:
    """Return the rows and the labels of both files."""
    trained_on = training.table
    names = [options.target, *source_names(trained_on.columns)]
    cells = read_cells(path, options, Expected(names, training.reading))
    labels = held_out_labels(cells, training.target, options)
    cells = cells.on_lines(labels.index)
    test = encode_new_rows(cells, trained_on.columns, training.reading, options)
    _check_size(cells, test)
    counts = None
    if options.weight:
        mark = training.cells.marks[training.cells.find_column(options.weight)]
        weight = cells.find_column(options.weight)
        cells.marks |= choose_marks(cells, {weight: mark}, options, training.reading.separator)
        counts = np.append(trained_on.weights, read_weights(cells, weight, training.reading))

    values = np.vstack([trained_on.values, test.values])
    copies = number_copies(values)
    if n_shared := np.isin(copies[len(trained_on) :], copies[: len(trained_on)]).sum():
        cells.warnings.append(f"Rows that duplicate a training row: {n_shared:,}.")
    training.cells.warnings += [f"Test file: {warning}" for warning in cells.warnings]
    training.cells.omissions += [f"Test file: {warning}" for warning in cells.omissions]
    # The test table's columns serve both, since they list training's texts first.
    return Table(values, test.columns, counts=counts), pd.concat([training.target.labels, labels])


def read_weights(cells: Cells, name: str, reading: Reading) -> np.ndarray:
    """Read the column that says how much each row counts."""
    weights = read_numbers(cells, name, reading).values
    is_usable = np.isfinite(weights) & (weights > 0)
    if not is_usable.all():
        problem = "is no weight: each row needs a number above 0. Correct it, or delete the row."
        raise cells.error_at(cells.texts(name)[~is_usable], problem)
    return weights


def _check_size(cells: Cells, table: Table) -> None:
    is_too_large = (table.values > LARGEST_NUMBER) | (table.values < -LARGEST_NUMBER)
    if is_too_large.any():
        index = is_too_large.any(axis=0).argmax()
        texts = cells.texts(cells.find_column(table.columns[index].name))
        how = "name it in the option 'missing'" if has_option("missing") else "put NaN in its place"
        raise cells.error_at(
            texts[is_too_large[:, index]],
            f"is too large: learners take numbers up to {LARGEST_NUMBER:.1e}. Rescale the column, "
            f"or if this marks a missing value, {how}.",
        )


def type_of(column: Column) -> str:
    """Name a column's type, as `rrlearn inspect` does."""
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
    options: TableOptions,
) -> ReadingNotes:
    """Collect the notes. `table` and `label_codes` include the rows of a test file."""
    class_sizes = np.bincount(label_codes).tolist()
    columns = [column for column in table.columns if not column.blank_of]  # which come last
    missing_counts = np.isnan(table.values[:, : len(columns)]).sum(axis=0).tolist()
    sources = [column.source for column in columns]
    file_format = training.cells.format
    if any(convention.decimal == "," for convention in training.reading.conventions.values()):
        file_format += ", with decimal commas"
    labels = label_codes[: len(training.table)]
    splitter = split.splits[0].splitter
    duplicates, leaks = find_leakage(training.table, labels, splitter, split.seen(training.table))
    doubts = [*split.doubts, *leaks]
    return ReadingNotes(
        rows=len(label_codes),
        classes=dict(zip(classes, class_sizes, strict=True)),
        columns=dict(zip(sources, map(type_of, columns), strict=True)),
        made=describe_features(columns),
        missing=dict(zip(sources, missing_counts, strict=True)),
        warnings=[*dict.fromkeys(training.cells.warnings), *duplicates, *doubts],
        doubts=doubts,
        omissions=Omissions(rows=training.cells.omissions, columns=[*training.features.warnings]),
        cases=[one_split.case for one_split in split.splits],
        telling=split.telling,
        left_out=training.features.left_out,
        format=f"{file_format}.",
        options=options.model_dump(include=LASTING_OPTIONS, exclude_defaults=True),
        dependence=split.dependence._asdict(),
        reading=training.reading.model_dump(mode="json"),
    )
