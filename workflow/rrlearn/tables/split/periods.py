"""The features that may say when a row arose."""

import re
from collections.abc import Iterator

import numpy as np

from rrlearn.data.table import Table
from rrlearn.tables.split.entities import ENTITY_NAME

MIN_SHARE_WITH_A_TIME = 0.9  # of the rows

_TIME_NAME = re.compile(r"(?i)year|date|time|period|quarter|month|week|day|^ts?$")
_BIRTH_NAME = re.compile(r"(?i)birth|born|dob")  # an age, which says nothing of when a row arose
_NUMBERS_FOR_TIMES = (
    (1900, 2100),  # years
    (1900_01, 2100_12),  # 202401
    (1900_01_01, 2100_12_31),  # 20240131
    (5e8, 5e9),  # seconds since 1970
    (5e11, 5e12),  # milliseconds
)


def possible_times(table: Table) -> Iterator[str]:
    """The names of the dates, and of the numbers that have a time's name and look like one."""
    for column, values in zip(table.columns, table.values.T, strict=True):
        is_date = column.date is not None and column.date.part == "time"
        is_number = column.date is None and column.categories is None
        if not (is_date or (is_number and _TIME_NAME.search(column.name))):
            continue
        known = values[~np.isnan(values)]
        if _BIRTH_NAME.search(column.name) or len(known) < MIN_SHARE_WITH_A_TIME * len(values):
            continue
        if np.ptp(known) > 0 and (is_date or _look_like_times(known)):
            yield column.name


def possible_counters(table: Table) -> Iterator[str]:
    """The names of the times and the ids, in which new rows may have ever higher values."""
    yield from possible_times(table)
    for column, values in zip(table.columns, table.values.T, strict=True):
        is_rising = column.categories is None and (np.diff(values) > 0).all()
        if is_rising or ENTITY_NAME.search(column.name):
            yield column.name


def times_of(table: Table, name: str) -> np.ndarray:
    """Each row's rank in time by a feature. A row without a time comes first, and only trains."""
    features = dict(zip((each.name for each in table.columns), table.values.T, strict=True))
    source = table.columns[table.place_of(name)].source
    times = features[name] + features.get(f"{source} (hour)", 0) / 24
    return np.unique(np.nan_to_num(times, nan=np.nanmin(times)), return_inverse=True)[1]


def _look_like_times(numbers: np.ndarray) -> bool:
    """By their size, or since the table is in their order. A duration is neither."""
    is_sorted = bool((np.diff(numbers) >= 0).all())
    lowest, highest = numbers.min(), numbers.max()
    return is_sorted or any(low <= lowest and highest <= high for low, high in _NUMBERS_FOR_TIMES)
