"""Read a column of dates or times, however they are written, and make features of it."""

import re
import warnings
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.reader.cells import Cells
from rrlearn.data.reader.columns.numeric import read_numbers
from rrlearn.data.reader.options import Convention, Reading, Zone
from rrlearn.data.reader.spelling import is_missing, quote, share_of_rows
from rrlearn.data.table import Column, DatePart

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# Hours east of UTC. Where a name has several meanings, that in North America or Europe counts.
_ZONES = {"HST": -10, "AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6}

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
# Each part, with its categories if it is no number. The time counts the days since 1970.
PARTS = {"time": None, "month": MONTHS, "day": None, "weekday": WEEKDAYS, "hour": None}

_POSIX_FIRST_YEAR = 1969
_LAST_SHORT_YEAR = 2049  # fixed, so that no file changes its meaning as the years go by
_WEEKDAY_OF_DAY_0 = WEEKDAYS.index("Thu")
_NEARLY_ALL = 0.9  # of a column's values
_OFFSET = re.compile(r":\d\d.*?(?:(Z|[+-]00:?0?0?)|[+-]\d\d?:?\d?\d?)$")
_ADVICE = "Write the dates like 2024-01-31."


_ZONES |= {"CST": -6, "CDT": -5, "EST": -5, "EDT": -4, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1}
_ZONES |= {"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "AEST": 10}
_ZONES |= {"AEDT": 11, "NZST": 12, "NZDT": 13}

_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
_THEN_A_TIME = r"(?:[T ,:]+(?:at )?(\d\d?:\d\d.*))?"
_YEAR_LAST = re.compile(  # 1/31/24, 31.01.2024, 31-Jan-24, 31JAN2024
    rf"(?i){_WEEKDAY}(\d\d?)(?:([-/.])(\d\d?)[-/.]|[-./ ]*({_MONTH})[-./, ]*)(\d{{4}}|\d\d)"
    + _THEN_A_TIME
)
_OTHER_DATES = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",  # 2024-01-31
    r"\d{4}-[01]\d",  # 2024-01
    rf"\d{{4}}[- ]{_MONTH}[- ]\d\d?",  # 2024-Jan-31
    rf"{_MONTH}\.?[- ](?:\d\d?(?:st|nd|rd|th)?,? )?\d{{4}}",  # January 31, 2024, or Jan 2024
    rf"{_MONTH} +\d\d? {_CLOCK} (?:\S+ )?\d{{4}}",  # Jan 31 09:30:00 CET 2024
    r"\d{8}T\d{6}Z?",  # 20240131T093000Z
)
_OTHER_DATE = re.compile(rf"(?i){_WEEKDAY}(?:{'|'.join(_OTHER_DATES)}){_THEN_A_TIME}|{_CLOCK}")
_PERIOD = re.compile(  # 2024Q1, Q1 2024, 2024-H2, 2024-W05
    r"(?i)(?=.*?(?P<year>(?:19|20)\d\d))(?=.*?(?P<unit>[QHW])(?P<number>\d\d?)\b)"
    r"(?:\d{4}[-/ ]?(?:Q[1-4]|H[12]|W[0-5]\d)|(?:Q[1-4]|H[12])[-/ ]\d{4})"
)
_TIME_ALONE = re.compile(f"(?i){_CLOCK}")
_FRACTION_OR_REMARK = re.compile(r"(?<=:\d\d)[.,]\d+| ?\([^()]*\)$|\[[^\[\]]*\]$")
_NAME_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)")
_ZONE_NAME = re.compile(rf"\b({'|'.join(_ZONES)})\b(.*)")
_OTHER_ZONE_NAME = re.compile(" [A-Z]{2,4}T$")  # such as IST, whose times stay local


class YearLast(NamedTuple):
    """A date that starts with its day and its month, in either order."""

    first: int
    second: int
    year: int  # as it is written
    time: str
    mark: str | None  # between the numbers, or None if the month has a name

    @classmethod
    def of(cls, text: str) -> "YearLast | None":
        """Parse a date whose year comes last, or return None for any other text."""
        match = _YEAR_LAST.fullmatch(text)
        if match is None:
            return None
        first, mark, second, month, year, time = match.groups()
        # 24-01-31 may start with the year, and 1.2.10 be a version.
        if len(year) == 2 and (mark == "-" or (mark == "." and len(first + second) < 4)):
            return None
        second = MONTHS.index(month[:3].title()) + 1 if month else int(second)
        return cls(int(first), second, int(year), time or "", mark)

    @property
    def day_first(self) -> bool | None:
        """The order of two numbers that this date proves, if any."""
        if self.second > len(MONTHS):
            return False
        return True if self.mark == "." or (self.mark and self.first > len(MONTHS)) else None

    @property
    def is_ambiguous(self) -> bool:
        """Whether the two orders give two dates."""
        return bool(self.mark) and self.day_first is None and self.first != self.second

    def iso(self, usually_day_first: bool, first_year: int) -> str:
        """Write it with the year first. Two digits lie in the century from `first_year` on."""
        day_first = usually_day_first or not self.mark if self.day_first is None else self.day_first
        day, month = (self.first, self.second) if day_first else (self.second, self.first)
        year = self.year if self.year >= 100 else first_year + (self.year - first_year) % 100
        return f"{year}-{month:02}-{day:02} {self.time}".strip()


def is_date(text: str) -> bool:
    """Tell whether a cell is written as a date or a time of day."""
    return bool(_OTHER_DATE.fullmatch(text) or YearLast.of(text) or _PERIOD.fullmatch(text))


def with_offset(text: str, posix: bool) -> str:
    """Write a date's time zone as a plain offset. pandas would take GMT+2 for two hours west."""
    if ":" not in text:
        return text
    if _TIME_ALONE.fullmatch(text):
        return f"1970-01-01 {text}"  # or pandas would take today
    text = _FRACTION_OR_REMARK.sub("", text)  # nanoseconds would end the calendar in 2262
    if posix:
        return text
    text = _NAME_BEFORE_OFFSET.sub("", text)
    text = _ZONE_NAME.sub(lambda zone: f"{zone[2]} {_ZONES[zone[1]]:+03}:00", text)
    return _OTHER_ZONE_NAME.sub("", text)


class Dates(NamedTuple):
    """A column's instants, in UTC where a cell has a time zone and NaT where it is no date."""

    instants: np.ndarray
    convention: Convention


def date_columns(cells: Cells, name: str, counts: dict[str, int]) -> list[Column] | str | None:
    """Give a date's parts that vary, or a reason to leave it out, or None if it is no date."""
    texts = list(filter(is_date, counts))
    sizes = np.array([counts[text] for text in texts])
    needed = _NEARLY_ALL * sum(counts.values())
    if sizes.sum() < needed:
        return None
    if _orders(texts) == {True, False} and _ambiguous(texts):
        return "some of its dates start with the day, and some with the month"
    day_first = _guess_order(cells, name, texts)
    instants = _parse(texts, bool(day_first), _guess_first_year(cells, name, texts)).instants
    if sizes[~np.isnat(instants)].sum() < needed:
        return None
    parts = [
        part for part, values in parts_of(instants).items() if np.nanmax(values) > np.nanmin(values)
    ]
    if parts == ["hour"] and not _TIME_ALONE.fullmatch(texts[0]):
        parts = ["time", "hour"]  # so that a later day can be told from this one
    columns = [
        Column(f"{name} ({part})", PARTS[part], date=DatePart(name, part, day_first))
        for part in parts
    ]
    return columns or "it holds only one date"


def read_dates(
    cells: Cells, name: str, day_first: bool | None, reading: Reading, trained: Convention
) -> Dates:
    """Read each row's instant. `day_first` is training's order of day and month, if any."""
    texts, of_row = cells.values(name).distinct
    # No date is ever read in one way alone and in another among others.
    orders = ({day_first} | _orders(texts)) - {None}
    if len(orders) != 1 and (ambiguous := _ambiguous(texts)):
        column = cells.texts(name)
        problem = f"may start with the day or the month. {_ADVICE}"
        raise cells.error_at(column[column.isin(ambiguous)], problem)
    first_year = _POSIX_FIRST_YEAR if reading.posix_dates else trained.first_year
    first_year = first_year or _guess_first_year(cells, name, texts)
    instants, convention = _parse(texts, True in orders, first_year, reading.posix_dates)

    is_present = np.array([not is_missing(text, reading) for text in texts])
    instants[~is_present] = np.datetime64("NaT", "s")
    is_unusable = is_present & np.isnat(instants)
    if is_unusable.any():
        examples = quote((texts[index] for index in np.flatnonzero(is_unusable)), limit=3)
        doubt = f"In column '{name}', {examples} is no date{share_of_rows(is_unusable[of_row])}."
        if trained.zone:
            cells.object_to(is_unusable[of_row], is_present[of_row], f"{doubt} {_ADVICE}")
        cells.warnings.append(f"{doubt} It counts as missing.")
    if {trained.zone, convention.zone} == {"none", "offset"}:
        cells.objections.append(
            f"The times in column '{name}' have a time zone only "
            f"{'in training' if convention.zone == 'none' else 'here'}. Write them as in training."
        )
    return Dates(instants[of_row], convention)


def rank_times(cells: Cells, name: str, reading: Reading) -> np.ndarray:
    """Rank a column of numbers or dates, from 0 for the earliest. Equal times share a rank."""
    times = read_numbers(cells, name, reading).values
    is_unread = np.isnan(times)
    if is_unread.any():
        day_first = _guess_order(cells, name, cells.values(name).distinct.texts)
        instants, _ = read_dates(cells, name, day_first, reading, Convention())
        if np.isnat(instants).sum() < is_unread.sum():
            times = instants
            is_unread = np.isnat(instants)
    if is_unread.any():
        problem = "cannot be read as a time. Write the times as numbers, or dates like 2024-01-31."
        raise cells.error_at(cells.texts(name)[is_unread], problem)
    return np.unique(times, return_inverse=True)[1]


def parts_of(instants: np.ndarray) -> dict[str, np.ndarray]:
    """Compute each of the `PARTS`, with NaN for NaT."""
    days = instants.astype("datetime64[D]")
    months = instants.astype("datetime64[M]")
    parts = {
        "time": days.astype(np.int64),
        "month": months.astype(np.int64) % len(MONTHS),
        "day": (days - months).astype(np.int64) + 1,
        "weekday": (days.astype(np.int64) % len(WEEKDAYS) + _WEEKDAY_OF_DAY_0) % len(WEEKDAYS),
        "hour": (instants - days) / np.timedelta64(1, "h"),
    }
    return {part: np.where(np.isnat(instants), np.nan, values) for part, values in parts.items()}


def _orders(texts: Collection[str]) -> set[bool | None]:
    """Tell whether the day comes first, by each date that proves it."""
    return {date.day_first for text in texts if (date := YearLast.of(text))} - {None}


def _ambiguous(texts: Collection[str]) -> dict[str, YearLast]:
    return {text: date for text in texts if (date := YearLast.of(text)) and date.is_ambiguous}


def _guess_order(cells: Cells, name: str, texts: Collection[str]) -> bool | None:
    proven = _orders(texts)
    ambiguous = _ambiguous(texts).values()
    if proven or not ambiguous:
        return proven.pop() if len(proven) == 1 else None
    day_first = len({date.first for date in ambiguous}) == 1  # as on the first of each month
    cells.warnings.append(
        f"The dates in column '{name}' are read with the {'day' if day_first else 'month'} first. "
        "If that is wrong, write them like 2024-01-31."
    )
    return day_first


def _guess_first_year(cells: Cells, name: str, texts: Collection[str]) -> int:
    """Years of two digits are taken to lie as close together as they can, and before 2050."""
    short = sorted({date.year for text in texts if (date := YearLast.of(text)) and date.year < 100})
    if not short:
        return _POSIX_FIRST_YEAR
    before_the_gap = short[np.diff(short, append=short[0] + 100).argmax()]
    last = _LAST_SHORT_YEAR - (_LAST_SHORT_YEAR - before_the_gap) % 100
    earliest = min(last - (last - year) % 100 for year in short)
    if earliest < 2000:
        cells.warnings.append(
            f"The years in column '{name}' are read as {earliest} to {last}. If that is wrong, "
            "write them with four digits."
        )
    return last - 99


def _first_day(year: str, unit: str, number: int) -> str:
    if unit == "W":  # near enough, and in order
        return str(np.datetime64(f"{year}-01-01") + 7 * (number - 1))
    return f"{year}-{(number - 1) * (3 if unit == 'Q' else 6) + 1:02}-01"


def _parse(texts: Sequence[str], day_first: bool, first_year: int, posix: bool = False) -> Dates:
    spelled = []
    for text in texts:
        if date := YearLast.of(text):
            text = date.iso(day_first, first_year)
        elif period := _PERIOD.fullmatch(text):
            text = _first_day(period["year"], period["unit"].upper(), int(period["number"]))
        elif not is_date(text):
            text = ""
        spelled.append(with_offset(text, posix))
    with warnings.catch_warnings(action="ignore"):  # of a time zone's name that nobody knows
        parsed = pd.to_datetime(spelled, format="mixed", errors="coerce", utc=True)

    offsets = list(filter(None, map(_OFFSET.search, spelled)))
    zone: Zone = (
        "none" if not offsets else "utc" if all(offset[1] for offset in offsets) else "offset"
    )
    instants = parsed.tz_convert(None).to_numpy().astype("datetime64[s]")  # in UTC
    years = 1970 + instants[~np.isnat(instants)].astype("datetime64[Y]").astype(int)
    usual = years[(years > 1800) & (years < 2200)]  # not 9999, for "never"
    middle = int(usual.min() + usual.max() + 1) // 2 if len(usual) else first_year + 50
    return Dates(instants, Convention(zone=zone if len(years) else None, first_year=middle - 50))
