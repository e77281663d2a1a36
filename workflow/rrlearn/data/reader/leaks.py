"""Find leakage: copies of rows, and the columns that make every score look better than it is."""

import numpy as np
import pandas as pd

from rrlearn.data.reader.options import how_to_drop
from rrlearn.data.reader.spelling import quote
from rrlearn.data.splitters import Splitter, shuffle_within_classes
from rrlearn.data.table import Table
from rrlearn.support.messages import is_command

MIN_SHARE = 0.01  # of the rows; fewer copies move no error by over a point
MIN_COPIES = 5
BEYOND_CHANCE = 5  # times as many as chance gives

# A column gives the class away if it leaves at most this share of the majority class's errors.
_MAX_ERRORS_LEFT = 0.02
# By chance, a column avoids n errors about once in eⁿ tries. It must avoid this many more than
# the luckiest of the table's columns would.
_MIN_ERRORS_AVOIDED = 8
_MIN_SHARE_OF_REPEATS = 1 / 3  # of the rows, that have an earlier row's value


def number_copies(values: np.ndarray) -> np.ndarray:
    """Number the rows, so that those with the same features have the same number."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(values, copy=False), index=False)
    return pd.factorize(hashes)[0]


def has_copies(values: np.ndarray, labels: np.ndarray) -> bool:
    """Tell whether far more rows repeat another than would by chance.

    With a few categorical columns, different cases often have the same row. Shuffling each column
    within each class shows how often.
    """
    n_copies = _count_copies(values)
    if n_copies < max(MIN_COPIES, MIN_SHARE * len(values)):
        return False
    shuffled = [
        column[shuffle_within_classes(labels, seed)] for seed, column in enumerate(values.T)
    ]
    return n_copies > BEYOND_CHANCE * _count_copies(np.column_stack(shuffled))


def _count_copies(values: np.ndarray) -> int:
    return len(values) - 1 - number_copies(values).max()


def find_leakage(
    table: Table, labels: np.ndarray, splitter: Splitter, seen: Table
) -> tuple[list[str], list[str]]:
    """Warn of duplicate rows that the folds would part, and of `seen` columns that leak."""
    together, _ = pd.factorize(splitter.together(len(labels)))
    rows = pd.DataFrame({"copy": number_copies(table.values), "label": labels})
    is_duplicate = rows.duplicated().to_numpy()
    n_parted = (is_duplicate & ~rows.assign(together=together).duplicated()).sum()
    duplicates = []
    if n_parted:
        duplicates.append(
            f"Duplicate rows: {n_parted:,}. A row that is both trained and tested on can make "
            "the scores look better."
        )
    return duplicates, _warn_of_leaks(seen, labels, ~is_duplicate, together)


def _warn_of_leaks(
    table: Table, labels: np.ndarray, is_first: np.ndarray, groups: np.ndarray
) -> list[str]:
    """Name the columns that restate the target, alone or together, or fix it as an id would.

    `is_first` marks the rows that duplicate no earlier one, since duplicates agree in any column.
    `groups` are the rows that the folds keep together. What agrees only among those leaks nothing.
    """
    needed = _MIN_ERRORS_AVOIDED + np.log(len(table.columns))
    if _majority_errors(labels[is_first]) < needed:
        return []
    copies = []
    ids = []
    parts = {}  # the columns that the class fixes
    for column, values in zip(table.columns, table.values.T, strict=True):
        if (part := _part_of_the_class(values[is_first], labels[is_first])) is not None:
            parts[column.source] = part
        rows = np.flatnonzero(is_first & ~np.isnan(values))
        if _majority_errors(labels[rows]) < needed:
            continue
        codes, distinct = pd.factorize(values[rows])
        is_numeric = column.categories is None
        if len(distinct) <= labels.max() + 1:
            if _fixes_the_class(codes, labels[rows], needed):
                copies.append(column.source)
        elif _fixes_the_class(*_once_a_group(codes, labels[rows], groups, rows), needed):
            ids.append(column.source)
        elif is_numeric and _has_a_range_for_each_class(values[rows], labels[rows]):
            copies.append(column.source)

    warnings = []
    if copies:
        warnings.append(
            f"Columns that alone tell the class: {quote(dict.fromkeys(copies))}. If one restates "
            f"the target, or is not known before it, {how_to_drop()}."
        )
    parts = {name: part for name, part in parts.items() if name not in copies}
    combinations = number_copies(np.column_stack([*parts.values()])) if parts else None
    if combinations is not None and _fixes_the_class(combinations, labels[is_first], needed):
        warnings.append(
            f"Columns that {'together' if len(parts) > 1 else 'alone'} tell the class: "
            f"{quote(parts)}. If they restate the target, or are not known before it, "
            f"{how_to_drop('them')}."
        )
    if ids:
        how_to_group = "name it in the option 'group'" if is_command() else "pass it as groups"
        warnings.append(
            "Columns whose repeated values always have the same class: "
            f"{quote(dict.fromkeys(ids))}. If one is an id, as of a patient, {how_to_group}, "
            "or the scores will hold only for ids that the model has seen. If it restates the "
            f"target, {how_to_drop()}."
        )
    return warnings


def _part_of_the_class(values: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """Give a column's codes if the class fixes them, as it does an indicator of its own."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)  # a blank may be a tick box's no
    is_few = 1 < len(distinct) <= labels.max() + 1
    return codes if is_few and _fixes_the_class(labels, codes, needed=0) else None


def _majority_errors(labels: np.ndarray) -> int:
    return len(labels) - np.bincount(labels, minlength=1).max()


def _once_a_group(
    codes: np.ndarray, labels: np.ndarray, groups: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    keys = (groups[rows] * len(codes) + codes) * (labels.max() + 1) + labels
    _, firsts = np.unique(keys, return_index=True)
    return codes[firsts], labels[firsts]


def _fixes_the_class(codes: np.ndarray, labels: np.ndarray, needed: float) -> bool:
    """Tell whether many rows repeat a value, and nearly all have their value's commonest class."""
    n_values = codes.max() + 1
    share_of_repeats = 1 - n_values / len(codes)
    errors_by_chance = _majority_errors(labels) * share_of_repeats
    if errors_by_chance < needed or share_of_repeats < _MIN_SHARE_OF_REPEATS:
        return False
    n_classes = labels.max() + 1
    pairs, counts = np.unique(codes * n_classes + labels, return_counts=True)
    commonest = np.zeros(n_values, np.int64)
    np.maximum.at(commonest, pairs // n_classes, counts)
    return len(codes) - commonest.sum() <= _MAX_ERRORS_LEFT * errors_by_chance


def _has_a_range_for_each_class(values: np.ndarray, labels: np.ndarray) -> bool:
    """Tell whether the classes are ranges of a column, as if they were cut from a score."""
    lowest = np.full(labels.max() + 1, np.inf)
    highest = np.full(labels.max() + 1, -np.inf)
    np.minimum.at(lowest, labels, values)
    np.maximum.at(highest, labels, values)
    in_order = np.argsort(lowest)
    return bool((highest[in_order[:-1]] < lowest[in_order[1:]]).all())
