"""A column of dates or times as features: its point in time, and its calendar parts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.table import Column, DatePart
from rrlearn.data.user.cells import Cells
from rrlearn.data.user.reading import Reading
from rrlearn.data.user.spelling import is_missing, quote, share_of_rows
from rrlearn.data.user.times import DATE_OR_TIME, TIME_ALONE

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
# Each part, with its categories if it is no number. The time counts the days since 1970.
PARTS = {"time": None, "month": MONTHS, "day": None, "weekday": WEEKDAYS, "hour": None}

_DATE_OR_TIME = re.compile(DATE_OR_TIME)
_TIME_ALONE = re.compile(TIME_ALONE)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)(.*)")
_FIRST_SHORT_YEAR = 1969  # as in POSIX, 69 is 1969 and 68 is 2068
_WEEKDAY_OF_DAY_0 = WEEKDAYS.index("Thu")
_NEARLY_ALL = 0.9  # of a column's values
_ADVICE = "Write the dates like 2024-01-31."


class _YearLast(NamedTuple):
    """A date that starts with its day and its month, in either order."""

    first: int
    second: int
    has_dots: bool
    year: int
    time: str

    @classmethod
    def of(cls, text: str) -> "_YearLast | None":
        match = _YEAR_LAST.fullmatch(text)
        if match is None:
            return None
        first, mark, second, year, time = match.groups()
        full_year = int(year)
        if len(year) == 2:
            full_year = _FIRST_SHORT_YEAR + (full_year - _FIRST_SHORT_YEAR) % 100
        return cls(int(first), int(second), mark == ".", full_year, time)

    @property
    def day_first(self) -> bool | None:
        """The order that this date alone proves, if any."""
        if self.second > len(MONTHS):
            return False
        return True if self.first > len(MONTHS) or self.has_dots else None

    @property
    def is_ambiguous(self) -> bool:
        return self.day_first is None and self.first != self.second

    def iso(self, usually_day_first: bool) -> str:
        day_first = usually_day_first if self.day_first is None else self.day_first
        day, month = (self.first, self.second) if day_first else (self.second, self.first)
        return f"{self.year}-{month:02}-{day:02}{self.time}"


def date_columns(cells: Cells, name: str, counts: dict[str, int]) -> list[Column] | str | None:
    """Type a training column whose values have these `counts`.

    Returns
    -------
    list of Column, str or None
        The parts that vary, or the reason to leave the column out, or None if it holds no dates.
    """
    texts = [text for text in counts if _DATE_OR_TIME.fullmatch(text)]
    sizes = np.array([counts[text] for text in texts])
    needed = _NEARLY_ALL * sum(counts.values())
    if sizes.sum() < needed:
        return None
    year_last = list(filter(None, map(_YearLast.of, texts)))
    proven = {date.day_first for date in year_last} - {None}
    is_ambiguous = any(date.is_ambiguous for date in year_last)
    if len(proven) == 2 and is_ambiguous:
        return "some of its dates start with the day, and some with the month"
    day_first = proven.pop() if len(proven) == 1 else None
    if day_first is None and is_ambiguous:
        day_first = len({date.first for date in year_last}) == 1  # as on the first of each month
        order = "day" if day_first else "month"
        cells.warnings.append(
            f"The dates in column '{name}' are read with the {order} first. If that is wrong, "
            "write them like 2024-01-31."
        )

    instants = _parse(texts, bool(day_first))
    is_date = ~np.isnat(instants)
    if sizes[is_date].sum() < needed:
        return None
    columns = [
        Column(f"{name} ({part})", PARTS[part], date=DatePart(name, part, day_first))
        for part, values in _parts(instants[is_date]).items()
        if np.ptp(values) > 0
    ]
    return columns or "it holds only one date"


def read_dates(
    cells: Cells, name: str, day_first: bool | None, reading: Reading
) -> dict[str, np.ndarray]:
    """Each row's value of each of the `PARTS`. `day_first` is training's order, if it had one.

    Raises
    ------
    InputError
        If a date can be read in two ways, and training and the other dates do not settle it.
    """
    texts, of_row = cells.values(name).distinct
    instants = _parse(texts, _follow_order(cells, name, texts, day_first))
    is_present = np.array([not is_missing(text, reading) for text in texts])
    instants[~is_present] = np.datetime64("NaT")
    is_unusable = is_present & np.isnat(instants)
    if is_unusable.any():
        examples = quote((texts[place] for place in np.flatnonzero(is_unusable)), limit=3)
        cells.warnings.append(
            f"In column '{name}', {examples} is no date, and counts as missing"
            f"{share_of_rows(is_unusable[of_row])}. {_ADVICE}"
        )
    return {
        part: np.where(np.isnat(instants), np.nan, values)[of_row]
        for part, values in _parts(instants).items()
    }


def _follow_order(cells: Cells, name: str, texts: Sequence[str], trained: bool | None) -> bool:
    """No date is ever read in one way alone and in another among others."""
    year_last = {text: date for text in texts if (date := _YearLast.of(text))}
    orders = {trained, *(date.day_first for date in year_last.values())} - {None}
    ambiguous = [text for text, date in year_last.items() if date.is_ambiguous]
    if ambiguous and len(orders) != 1:
        column = cells.texts(name)
        raise cells.error_at(
            column[column.isin(ambiguous)], f"may start with the day or the month. {_ADVICE}"
        )
    return True in orders


def _parse(texts: Sequence[str], day_first: bool) -> np.ndarray:
    """In UTC where a cell has a time zone, and NaT where it is no date."""
    spelled = [_unambiguous(text, day_first) for text in texts]
    instants = pd.to_datetime(spelled, format="mixed", errors="coerce", utc=True)
    return instants.tz_localize(None).to_numpy().astype("datetime64[s]")


def _unambiguous(text: str, day_first: bool) -> str | None:
    if not _DATE_OR_TIME.fullmatch(text):
        return None
    if _TIME_ALONE.fullmatch(text):
        return f"1970-01-01 {text}"  # or pandas would take today
    date = _YearLast.of(text)
    return date.iso(day_first) if date else text


def _parts(instants: np.ndarray) -> dict[str, np.ndarray]:
    days = instants.astype("datetime64[D]")
    months = instants.astype("datetime64[M]")
    return {
        "time": days.astype(np.int64),
        "month": months.astype(np.int64) % len(MONTHS),
        "day": (days - months).astype(np.int64) + 1,
        "weekday": (days.astype(np.int64) % len(WEEKDAYS) + _WEEKDAY_OF_DAY_0) % len(WEEKDAYS),
        "hour": (instants - days) / np.timedelta64(1, "h"),
    }
