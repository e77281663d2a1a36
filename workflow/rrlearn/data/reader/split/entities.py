"""The columns that may tie rows together, since they name an entity or say when a row arose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.reader.cells import Cells
from rrlearn.data.reader.options import Reading
from rrlearn.data.reader.spelling import is_missing
from rrlearn.data.table import Table

# With few values, a column is more often a category. It then needs some mark of an id.
MIN_VALUES = 20
MIN_VALUES_IF_MARKED = 8
MIN_VALUES_IF_NAMED = 4
MAX_SHARE_OF_ONE_VALUE = 0.2  # of the rows, unless the column is marked
MIN_SHARE_OF_REPEATS = 0.1  # of the rows, that have an earlier row's value
MIN_SHARE_WITH_A_STEM = 0.9  # of a column's values
MAX_ROWS_A_FRACTION = 10  # on average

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


class Entity(NamedTuple):
    """A way to group the rows."""

    column: str
    stem: str | None  # the pattern in STEMS, or None for the whole cell
    groups: np.ndarray  # numbered from 0, in the order of the values
    is_marked: bool  # as an id, by its name, its values or its place in the file
    may_be_measured: bool  # since it is a number, and not marked
    may_be_category: bool  # since it has few values, and no entity's name


class _Keys(NamedTuple):
    """A number for each row that stands for its cell or its stem, or NaN if it is blank."""

    values: np.ndarray
    stem: str | None = None
    are_codes: bool = False


def possible_entities(
    cells: Cells, names: list[str], table: Table, labels: np.ndarray, reading: Reading
) -> Iterator[Entity]:
    """Find each column, and each stem of one, whose values repeat as an entity's would."""
    numbers = {
        column.source: values
        for column, values in zip(table.columns, table.values.T, strict=True)
        if column.categories is None
    }
    for name in names:
        is_number = name in numbers
        keys = [_Keys(numbers[name])] if is_number else _words_and_stems(cells, name, reading)
        for values, stem, are_codes in keys:
            groups = number_groups(values)
            is_named = stem is None and ENTITY_NAME.search(name) is not None
            is_marked = is_named or are_codes or _come_in_blocks(groups)
            if not _repeats(groups, is_named, is_marked) or _are_levels(values, groups):
                continue
            if classes_have_groups(groups, labels):
                is_few = groups.max() + 1 < MIN_VALUES
                yield Entity(
                    name,
                    stem,
                    groups,
                    is_marked,
                    may_be_measured=is_number and not is_marked,
                    may_be_category=is_few and not is_named,
                )


def groups_of(cells: Cells, name: str, stem: str | None, reading: Reading) -> np.ndarray:
    """Group the rows by a column's cells, or by their stems."""
    texts, of_row = cells.values(name).distinct
    return number_groups(_codes(_stems(texts, stem, reading))[of_row])


def number_groups(values: np.ndarray) -> np.ndarray:
    """Number the values in their order. A row without one is a group of its own."""
    groups, distinct = pd.factorize(values, sort=True)
    is_alone = groups < 0
    groups[is_alone] = len(distinct) + np.arange(is_alone.sum())
    return groups


def classes_have_groups(groups: np.ndarray, labels: np.ndarray) -> bool:
    """Tell whether most rows are of a class that has several groups. Others can never be tested."""
    any_group = np.zeros(labels.max() + 1, int)
    any_group[labels] = groups
    has_several = np.bincount(labels, groups != any_group[labels]) > 0
    return bool(has_several[labels].mean() > 0.5)


def has_fractions(values: np.ndarray) -> bool:
    """Tell whether any of the numbers is not whole."""
    return bool((values % 1 > 0).any())


def _words_and_stems(cells: Cells, name: str, reading: Reading) -> Iterator[_Keys]:
    """Yield the whole cells, and each stem that groups the rows in another way."""
    texts, of_row = cells.values(name).distinct
    sizes_seen = set()
    for stem in (None, *STEMS) if len(texts) >= MIN_VALUES else (None,):
        words = _stems(texts, stem, reading)
        distinct = words.dropna().unique()
        has_stems = stem is None or (words != pd.Series(texts)).mean() >= MIN_SHARE_WITH_A_STEM
        if has_stems and len(distinct) not in sizes_seen:
            sizes_seen.add(len(distinct))
            yield _Keys(_codes(words)[of_row], stem, _are_codes(distinct[:MIN_VALUES]))


def _stems(texts: list[str], stem: str | None, reading: Reading) -> pd.Series:
    words = pd.Series([None if is_missing(text, reading) else text for text in texts], dtype="str")
    return words.str.replace(f"(?s)^({stem}).*", r"\1", regex=True) if stem else words


def _codes(words: pd.Series) -> np.ndarray:
    codes, _ = words.factorize(sort=True)
    return np.where(codes < 0, np.nan, codes)


def _are_codes(words: np.ndarray) -> bool:
    """Tell whether they all have one prefix and a number."""
    matches = list(map(_CODE.fullmatch, words))
    return all(matches) and len({match[1] for match in matches if match}) == 1


def _are_levels(values: np.ndarray, groups: np.ndarray) -> bool:
    """Tell whether many rows share each fraction, as with a price. Few can betray an entity."""
    return has_fractions(values) and len(groups) > MAX_ROWS_A_FRACTION * (groups.max() + 1)


def _come_in_blocks(groups: np.ndarray) -> bool:
    """Tell whether the rows of each group follow one another."""
    return bool(np.count_nonzero(np.diff(groups)) == groups.max())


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
        if _BIRTH_NAME.search(column.name) or len(known) < MIN_SHARE_WITH_A_TIME * len(values):
            continue
        if np.ptp(known) > 0 and (is_date or _look_like_times(known)):
            yield column.name


def possible_counters(table: Table) -> Iterator[str]:
    """Return the names of the times and the ids, in which new rows may have ever higher values."""
    yield from possible_times(table)
    for column, values in zip(table.columns, table.values.T, strict=True):
        is_rising = column.categories is None and (np.diff(values) > 0).all()
        if is_rising or ENTITY_NAME.search(column.name):
            yield column.name


def times_of(table: Table, name: str) -> np.ndarray:
    """Rank the rows in time by a feature. A row without a time comes first, and only trains."""
    features = dict(zip((column.name for column in table.columns), table.values.T, strict=True))
    source = table.columns[table.index_of(name)].source
    times = features[name] + features.get(f"{source} (hour)", 0) / 24
    return np.unique(np.nan_to_num(times, nan=np.nanmin(times)), return_inverse=True)[1]


def _look_like_times(numbers: np.ndarray) -> bool:
    """Tell whether numbers are times, by their size or the table's order. A duration is none."""
    is_sorted = bool((np.diff(numbers) >= 0).all())
    lowest, highest = numbers.min(), numbers.max()
    return is_sorted or any(low <= lowest and highest <= high for low, high in _NUMBERS_FOR_TIMES)
