"""The columns that may tie rows together, since they name an entity or say when a row arose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.reader.cells import Cells
from rrlearn.data.reader.ids import EXACT_INTEGERS, groups_of, number_groups, stems_of
from rrlearn.data.reader.options import Reading
from rrlearn.data.table import Table

# With few values, a column is more often a category. It then needs some mark of an id.
MIN_VALUES = 20
MIN_VALUES_IF_MARKED = 8
MIN_VALUES_IF_NAMED = 4
MAX_SHARE_OF_ONE_VALUE = 0.2  # of the rows, unless the column is marked
MIN_SHARE_OF_REPEATS = 0.1  # of the rows, that have an earlier row's value
MIN_SHARE_WITH_A_STEM = 0.9  # of a column's values
MAX_ROWS_A_FRACTION = 10  # on average; a rarer fraction can betray an entity
MAX_SPAN_A_VALUE = 3  # of ids that count up, with gaps

ENTITY_NAME = re.compile(
    r"(?i:(^|[\W_])id($|[\W_])"
    r"|(patient|subject|participant|person|customer|client|user|speaker|writer|author|household"
    r"|donor|animal|student|account|device|site|session|batch)[\W_]?(id|no|nr|number|code|name)?$)"
    r"|[a-z]I[dD]$"
)
_CODE = re.compile(r"(\D*)\d+\W?")  # "S01"
# The pattern of each stem, with its name in a sentence.
STEMS = {
    r"\D*": "the part before its first digit",  # "ann_" of "ann_07_2.png"
    r"\D*\d+": "the part up to its first number",  # "ann_07"
    r"\D*\d+\D+\d+": "the part up to its second number",  # "ann_07_2"
    r".*[-_/:#]": "the part before its last separator",  # "ann_07_"
}

MIN_ROWS_WITH_A_TIME = 10

_TIME_NAME = re.compile(r"(?i)year|date|time|period|quarter|month|week|day|^ts?$")
_BIRTH_NAME = re.compile(r"(?i)birth|born|dob")  # an age, which says nothing of when a row arose
_NUMBERS_FOR_TIMES = (
    (1900, 2100),  # years
    (1900_01, 2100_12),  # 202401
    (1900_01_01, 2100_12_31),  # 20240131
    (5e8, 5e9),  # seconds since 1970
    (5e11, 5e12),  # milliseconds
)


class Entity(NamedTuple):
    """A way to group the rows. The order of the file has no part in it."""

    column: str
    stem: str | None  # the pattern in STEMS, or None for the whole cell
    groups: np.ndarray  # numbered from 0, in the order of the values
    is_marked: bool  # as an id, by its name or its values
    needs_features: bool  # to show it, since a category or an amount may go with the class alone
    may_be_measured: bool = False  # since it is a number, and not marked
    is_counted: bool = False  # since such a number's values nearly follow one another


def possible_entities(
    cells: Cells, names: list[str], table: Table, labels: np.ndarray, reading: Reading
) -> Iterator[Entity]:
    """Find each column, and each stem of one, whose values repeat as an entity's would."""
    numbers = {
        column.source: values
        for column, values in zip(table.columns, table.values.T, strict=True)
        if column.categories is None and not exceeds_floats(values)
    }
    for name in names:
        has_name = ENTITY_NAME.search(name) is not None
        if name in numbers and not has_name:
            candidates = _as_numbers(name, numbers[name])
        else:
            candidates = _as_written(cells, name, has_name, reading)
        yield from (entity for entity in candidates if classes_have_groups(entity.groups, labels))


def _as_numbers(name: str, values: np.ndarray) -> Iterator[Entity]:
    groups = number_groups(values)
    n_groups = groups.max() + 1
    is_fraction = has_fractions(values)
    is_price = is_fraction and len(groups) > MAX_ROWS_A_FRACTION * n_groups
    if not is_price and _repeats(groups, is_named=False, is_marked=False):
        span = np.nanmax(values) - np.nanmin(values)
        is_counted = not is_fraction and span <= MAX_SPAN_A_VALUE * n_groups
        yield Entity(
            name, None, groups, False, is_fraction, may_be_measured=True, is_counted=is_counted
        )


def _as_written(cells: Cells, name: str, has_name: bool, reading: Reading) -> Iterator[Entity]:
    """Try the whole cells, and each stem that groups the rows in another way."""
    texts = cells.values(name).distinct.texts
    sizes_seen = set()
    for stem in (None, *STEMS) if len(texts) >= MIN_VALUES else (None,):
        words = stems_of(texts, stem, reading)
        distinct = words.dropna().unique()
        has_stems = stem is None or (words != pd.Series(texts)).mean() >= MIN_SHARE_WITH_A_STEM
        if not has_stems or len(distinct) in sizes_seen:
            continue
        sizes_seen.add(len(distinct))
        groups = groups_of(cells, name, stem, reading)
        is_named = has_name and stem is None
        is_marked = is_named or _are_codes(np.sort(distinct)[:MIN_VALUES])
        if _repeats(groups, is_named, is_marked):
            may_be_category = groups.max() + 1 < MIN_VALUES and not is_named
            yield Entity(name, stem, groups, is_marked, needs_features=may_be_category)


def exceeds_floats(values: np.ndarray) -> bool:
    """Tell whether some numbers are so large that different ids may have been read as one."""
    return bool((np.abs(values) >= EXACT_INTEGERS).any())


def classes_have_groups(groups: np.ndarray, labels: np.ndarray) -> bool:
    """Tell whether most rows are of a class that has several groups. Others can never be tested."""
    any_group = np.zeros(labels.max() + 1, int)
    any_group[labels] = groups
    has_several = np.bincount(labels, groups != any_group[labels]) > 0
    return bool(has_several[labels].mean() > 0.5)


def has_fractions(values: np.ndarray) -> bool:
    """Tell whether any of the numbers is not whole."""
    return bool((values % 1 > 0).any())


def _are_codes(words: np.ndarray) -> bool:
    """Tell whether they all have one prefix and a number."""
    matches = list(map(_CODE.fullmatch, words))
    return all(matches) and len({match[1] for match in matches if match}) == 1


def _repeats(groups: np.ndarray, is_named: bool, is_marked: bool) -> bool:
    sizes = np.bincount(groups)
    if len(sizes) > (1 - MIN_SHARE_OF_REPEATS) * len(groups):
        return False
    n_repeated = int(np.count_nonzero(sizes > 1))
    if is_named:
        return n_repeated >= MIN_VALUES_IF_NAMED
    if is_marked:
        return n_repeated >= MIN_VALUES_IF_MARKED
    return n_repeated >= MIN_VALUES and int(sizes.max()) <= MAX_SHARE_OF_ONE_VALUE * len(groups)


def possible_times(table: Table) -> Iterator[str]:
    """Name the dates, and the numbers that have a time's name and look like one."""
    for column, values in zip(table.columns, table.values.T, strict=True):
        is_date = column.date is not None and column.date.part == "time"
        is_number = column.date is None and column.categories is None
        if not (is_date or (is_number and _TIME_NAME.search(column.name))):
            continue
        known = values[~np.isnan(values)]
        if _BIRTH_NAME.search(column.name) or len(known) < MIN_ROWS_WITH_A_TIME:
            continue
        if is_date or (np.ptp(known) > 0 and _look_like_times(known)):
            yield column.name


def possible_counters(table: Table) -> Iterator[str]:
    """Return the names of the times and the ids, in which new rows may have ever higher values."""
    yield from possible_times(table)
    for column, values in zip(table.columns, table.values.T, strict=True):
        is_rising = column.categories is None and (np.diff(values) > 0).all()
        if is_rising or ENTITY_NAME.search(column.name):
            yield column.name


def times_of(table: Table, name: str) -> np.ndarray:
    """Rank the rows in time by a feature. A row without a time has NaN."""
    return pd.Series(table.instants(name)).rank(method="dense").to_numpy() - 1


def _look_like_times(numbers: np.ndarray) -> bool:
    """Tell whether numbers are times, by their size or the table's order. A duration is none."""
    is_sorted = bool((np.diff(numbers) >= 0).all())
    lowest, highest = numbers.min(), numbers.max()
    return is_sorted or any(low <= lowest and highest <= high for low, high in _NUMBERS_FOR_TIMES)
