"""From a user's file and options to a data set, with notes on how it was read."""

from pathlib import Path

import numpy as np
import pandas as pd

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Column, Table
from rrlearn.data.user.cells import Cells
from rrlearn.data.user.features import encode, guess_column
from rrlearn.data.user.formats import read_cells
from rrlearn.data.user.labels import held_out_labels, training_labels
from rrlearn.data.user.options import TableOptions
from rrlearn.data.user.values import guess_decimal, present, to_ranks_in_time
from rrlearn.support.errors import InputError

_RESERVED = {
    "drop": "the option 'drop' names it",
    "group": "it groups the folds",
    "time": "it orders the folds",
}
_COMPATIBLE = {
    ("target", "categorical"),
    ("group", "drop"),
    ("time", "drop"),
    ("categorical", "keep"),
    ("numeric", "keep"),
}


def read_dataset(options: TableOptions) -> Dataset:
    if sum(map(bool, (options.test, options.group, options.time))) > 1:
        raise InputError(
            f"{options.file}: the options 'test', 'group' and 'time' each choose how the rows are "
            "split. Set only one."
        )
    cells = read_cells(Path(options.file), options, [options.target])
    roles = _assign_roles(cells, options)
    labels, small = training_labels(cells, options)
    cells.frame = cells.frame.loc[labels.index]

    # From here on, every guess rests on the training rows alone.
    used = [name for name in cells.frame if roles.get(name) not in ("target", "drop", "group")]
    decimal = guess_decimal(cells, [n for n in used if roles.get(n) != "categorical"], options)
    columns, left_out = _choose_features(cells, roles, decimal, options)
    lenient = [name for name, role in roles.items() if role == "numeric"]
    values = encode(cells, columns, decimal, options, lenient).values
    seen = set(map(bytes, values))
    if repeats := len(labels) - len(set(zip(map(bytes, values), labels, strict=True))):
        cells.warnings.append(
            f"Duplicate rows: {repeats:,}. A row that is both trained and tested on makes "
            "the scores look better."
        )

    n_train = None
    if options.test:
        test = read_cells(Path(options.test), options, [options.target, *(c.name for c in columns)])
        test_labels = held_out_labels(test, sorted(labels.unique()), small, options)
        test.frame = test.frame.loc[test_labels.index]
        numeric = [test.find(column.name) for column in columns if column.categories is None]
        fallback = decimal if cells.separator == test.separator else None
        test_decimal = guess_decimal(test, numeric, options, fallback)
        test_values = encode(test, columns, test_decimal, options, lenient).values
        if shared := sum(bytes(row) in seen for row in test_values):
            test.warnings.append(f"Rows that duplicate a training row: {shared:,}.")
        cells.warnings += [f"Test file: {warning}" for warning in test.warnings]
        n_train = len(labels)
        values, labels = np.vstack([values, test_values]), pd.concat([labels, test_labels])

    groups = times = None
    if options.group:
        groups = _splitter(cells, "group", options).factorize(sort=True)[0].astype(np.int64)
    if options.time:
        times = to_ranks_in_time(cells, _splitter(cells, "time", options), decimal)

    codes, classes = labels.factorize(sort=True)
    missing = np.isnan(values).sum(axis=0).tolist()
    notes = {
        "rows": len(labels),
        "classes": dict(zip(classes, np.bincount(codes).tolist(), strict=True)),
        "columns": {c.name: "numeric" if c.categories is None else "categorical" for c in columns},
        "missing": {column.name: count for column, count in zip(columns, missing, strict=True)},
        "warnings": cells.warnings,
        "left_out": left_out,
        "format": cells.format + (", with decimal commas." if decimal == "," else "."),
    }
    table = Table(values, columns)
    return Dataset(table, codes.astype(np.int32), tuple(classes), n_train, groups, times, notes)


def _assign_roles(cells: Cells, options: TableOptions) -> dict[str, str]:
    """For each column that an option names, that option."""
    roles: dict[str, str] = {}
    for option in ("target", "group", "time", "drop", "categorical", "numeric", "keep"):
        value = getattr(options, option)
        for name in map(cells.find, [value] if isinstance(value, str) else value or ()):
            earlier = roles.setdefault(name, option)
            if earlier != option and (earlier, option) not in _COMPATIBLE:
                raise InputError(
                    f"{cells.path}: the options '{earlier}' and '{option}' both name the column "
                    f"'{name}'. Remove it from one."
                )
    return roles


def _choose_features(
    cells: Cells, roles: dict[str, str], decimal: str, options: TableOptions
) -> tuple[tuple[Column, ...], dict[str, str]]:
    columns, left_out = [], {}
    for name in cells.frame:
        role = roles.get(name)
        if role in _RESERVED:
            left_out[name] = _RESERVED[role]
        elif role != "target":
            guess = guess_column(cells, name, role, decimal, options)
            if isinstance(guess, Column):
                columns.append(guess)
            else:
                left_out[name] = guess
                cells.warnings.append(f"Column '{name}' is left out: {guess}.")
    if not columns:
        reasons = "".join(f" '{name}' is left out: {why}." for name, why in left_out.items())
        raise InputError(
            f"{cells.path}: no column is left to learn from.{reasons[:1000]} "
            "Add columns, or name some in the option 'keep'."
        )
    return tuple(columns), left_out


def _splitter(cells: Cells, option: str, options: TableOptions) -> pd.Series:
    """The column that the option 'group' or 'time' names."""
    texts = cells.frame[cells.find(getattr(options, option))]
    if len(absent := texts.drop(present(texts, options).index)):
        raise cells.refuse(
            absent,
            f"counts as missing, and each row needs a {option}. Fill it in, delete the row, or "
            "set the option 'missing'.",
        )
    if texts.nunique() < 2:
        raise cells.refuse(
            texts,
            f"is the only {option}, and folds need at least two. Change the option '{option}'.",
        )
    return texts
