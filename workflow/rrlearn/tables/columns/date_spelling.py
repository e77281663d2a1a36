"""How programs write dates, and how to respell one so that pandas has nothing to guess."""

import re
from typing import NamedTuple

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# Hours east of UTC. Where a name has several meanings, that in North America or Europe counts.
_ZONES = {"HST": -10, "AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6}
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
        """None for any other text."""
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
        """With the year first. One of two digits lies in the century from `first_year` on."""
        day_first = usually_day_first or not self.mark if self.day_first is None else self.day_first
        day, month = (self.first, self.second) if day_first else (self.second, self.first)
        year = self.year if self.year >= 100 else first_year + (self.year - first_year) % 100
        return f"{year}-{month:02}-{day:02} {self.time}".strip()


def is_date(text: str) -> bool:
    """Whether a cell is written as a date or a time of day."""
    return bool(_OTHER_DATE.fullmatch(text) or YearLast.of(text))


def with_offset(text: str, posix: bool) -> str:
    """A date with its time zone as a plain offset. pandas would take GMT+2 for two hours west."""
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
