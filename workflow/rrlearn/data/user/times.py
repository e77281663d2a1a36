"""Recognize dates, and put rows in the order of their times."""

import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from rrlearn.data.user.cells import Cells
from rrlearn.data.user.numeric import read_numbers
from rrlearn.data.user.reading import Reading

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = "|".join(
    [
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",  # 2024-01-31
        r"\d{4}-[01]\d",  # 2024-01
        r"\d\d?[-/.]\d\d?[-/.]\d{4}",  # 31.01.2024
        r"\d\d?/\d\d?/\d\d",  # 1/31/24
        r"\d\d\.\d\d\.\d\d",  # 31.01.24
        rf"\d\d?[-. ]+{_MONTH}[-., ]+\d{{2,4}}",  # 31 Jan 2024
        rf"{_MONTH}\.? \d\d?,? \d{{4}}",  # January 31, 2024
    ]
)
_TIME_AFTER_DATE = r"[T ,]+\d\d?:\d\d.*"  # T09:30, with any seconds and time zone
TIME_ALONE = r"\d\d?:\d\d:\d\d(?:\.\d+)?"  # 9:30:00
DATE_OR_TIME = rf"(?i)(?:{_DATE})(?:{_TIME_AFTER_DATE})?|{TIME_ALONE}"

_STARTS_WITH_DAY_AND_MONTH = r"\d\d?[-/.]\d"  # as two numbers, in either order


def rank_times(cells: Cells, texts: pd.Series, reading: Reading) -> np.ndarray:
    """Rank a column of numbers or dates, from 0 for the earliest. Equal times share a rank.

    Raises
    ------
    InputError
        If a cell is not a time, or the ranks depend on whether the day or the month comes first.
    """
    # Each reading is one way to parse the whole column, with missing values where it fails.
    numbers = read_numbers(cells.values(str(texts.name)), reading)
    as_numbers = pd.Series(numbers.values, index=texts.index)
    readings = [as_numbers]
    if as_numbers.isna().any():
        readings += _date_readings(texts)

    advice = "Write the times as numbers, or as dates like 2024-01-31."
    complete_readings = [times for times in readings if times.notna().all()]
    if not complete_readings:
        best_reading = max(readings, key=pd.Series.count)
        raise cells.error_at(texts[best_reading.isna()], f"cannot be read as a time. {advice}")

    # Two readings are complete only if the dates fit both month first and day first.
    rankings = [times.rank(method="dense") for times in complete_readings]
    is_ambiguous = rankings[0] != rankings[-1]
    if is_ambiguous.any():
        raise cells.error_at(texts[is_ambiguous], f"may start with the day or the month. {advice}")
    return rankings[0].to_numpy(np.int64) - 1


def _date_readings(texts: pd.Series) -> list[pd.Series]:
    """Parse the column as dates, in each format that its first cell allows."""
    # A date that starts with two small numbers needs one order for the whole column.
    needs_order = texts.str.match(_STARTS_WITH_DAY_AND_MONTH)
    is_like_first = needs_order == needs_order.iloc[0]
    dates = texts.where(texts.str.fullmatch(DATE_OR_TIME) & is_like_first)
    with warnings.catch_warnings(action="ignore"):  # pandas objects to `dayfirst` at times
        if needs_order.iloc[0]:
            month_first = guess_datetime_format(texts.iloc[0], dayfirst=False)
            day_first = guess_datetime_format(texts.iloc[0], dayfirst=True)
            formats = [month_first or "ISO8601", day_first or "ISO8601"]
        else:
            formats = ["mixed"]
        return [pd.to_datetime(dates, format=form, errors="coerce", utc=True) for form in formats]
