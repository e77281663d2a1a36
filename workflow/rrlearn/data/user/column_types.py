"""Guess whether a column is numeric, categorical, or no feature at all."""

import re

import numpy as np
import pandas as pd

from rrlearn.data.table import Column
from rrlearn.data.user.cells import Cells
from rrlearn.data.user.numeric import NOT_A_NUMBER, to_numbers
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.times import DATE_OR_TIME
from rrlearn.data.user.values import drop_missing, look_alikes, quote

_ID_NAME = re.compile(
    r"(?i:"  # in any case:
    r"(^|[\W_])(id|index|key|no|nr)\.?$"  # "key", "customer_id", "Order no."
    r"|^id[\W_]"  # "id_customer"
    r"|^unnamed"  # "Unnamed: 0", as pandas calls a saved index
    r")"
    r"|[a-z]I[dD]$"  # in camel case: "customerId", but not "paid"
)
_FEW_VALUES = 10  # fewer values than this show no pattern
_MANY_CATEGORIES = 50  # more are too many, if they have under two rows each on average
_NEARLY_ALL = 0.9  # as a share of a column's values
_MAX_COUNTER_SPAN = 1.1  # a row counter spans less than this many integers for each row
_MIN_SPACES_IN_FREE_TEXT = 2  # on average, in a cell

# Spreadsheets store a date as a count of days.
_FIRST_SERIAL_DATE = 36_526  # 2000-01-01
_LAST_SERIAL_DATE = 51_136  # 2040-01-01

# The share of numbers at which a column that also holds words is refused, or gets a warning.
_NUMBER_SHARE_TO_REFUSE = 0.8
_NUMBER_SHARE_TO_WARN = 0.5


def guess_column(
    cells: Cells, name: str, role: str | None, decimal: str, options: FileOptions
) -> Column | str:
    """Guess a column's type from its values.

    Parameters
    ----------
    cells
        The training rows. Doubts about the guess are appended to their warnings.
    role
        The option that names the column, if any. "numeric" and "categorical" set the type, and
        "keep" keeps a column that looks like an id, dates or free text.

    Returns
    -------
    Column or str
        The typed column, or the reason to leave it out.

    Raises
    ------
    InputError
        If the column holds a few words among many numbers.
    """
    texts = drop_missing(cells.frame[name], options)
    if texts.empty:
        return "it has no values"
    if role == "numeric":
        return Column(name)
    if role == "categorical" or name in cells.declared_categorical:
        return _categorical_column(cells, name, texts)

    may_leave_out = role != "keep"
    number_texts = drop_missing(texts, options, numeric=True)
    numbers = to_numbers(number_texts, decimal)
    is_numeric = len(numbers) > 0 and not np.isnan(numbers).any()
    if is_numeric:
        if may_leave_out and _are_many_integers(numbers):
            if _looks_like_id(name, numbers):
                return "it looks like an id"
            _warn_of_possible_id_or_dates(cells, name, numbers)
        return Column(name)

    mixture_warning = _check_mixture(cells, number_texts, numbers, decimal)
    if may_leave_out:
        reason = _why_not_categorical(texts)
        if reason:
            return "it mixes numbers with text" if mixture_warning else reason
    if mixture_warning:
        cells.warnings.append(mixture_warning)
    return _categorical_column(cells, name, texts)


def _categorical_column(cells: Cells, name: str, texts: pd.Series) -> Column:
    distinct = set(texts.unique())
    lowercase = {text.lower() for text in distinct}
    if lowercase <= {"true", "false"}:  # each program writes these in its own case
        distinct = lowercase
    categories = sorted(distinct)
    alike = look_alikes(categories)
    if alike:
        cells.warnings.append(f"Column '{name}' has categories that look alike: {quote(alike)}.")
    return Column(name, tuple(categories))


def _are_many_integers(numbers: np.ndarray) -> bool:
    if len(numbers) < _FEW_VALUES:
        return False
    is_integer = np.isfinite(numbers) & (numbers == np.floor(numbers))
    return bool(is_integer.all())


def _looks_like_id(name: str, integers: np.ndarray) -> bool:
    """An id counts the rows with few skips, or has an id's name and few repeated values."""
    n_values = len(integers)
    n_distinct = len(pd.unique(integers))
    counter_end = integers.min() + _MAX_COUNTER_SPAN * n_values - 1
    if n_distinct == n_values and integers.max() < counter_end:
        return True
    has_id_name = _ID_NAME.search(name) is not None
    return has_id_name and n_distinct > _NEARLY_ALL * n_values


def _warn_of_possible_id_or_dates(cells: Cells, name: str, integers: np.ndarray) -> None:
    is_increasing = (integers[1:] > integers[:-1]).all()
    if is_increasing:
        cells.warnings.append(
            f"Column '{name}' rises with every row. If it is an id, name it in the option 'drop'."
        )
    elif integers.min() >= _FIRST_SERIAL_DATE and integers.max() <= _LAST_SERIAL_DATE:
        cells.warnings.append(
            f"Column '{name}' may hold a spreadsheet's dates. If so, name it in the option 'drop'."
        )


def _why_not_categorical(texts: pd.Series) -> str | None:
    """The reason to leave out a column of text, or None if it can serve as categories."""
    n_values = len(texts)
    counts = texts.value_counts()
    n_dates = counts[counts.index.str.fullmatch(DATE_OR_TIME)].sum()
    if n_dates >= _NEARLY_ALL * n_values:
        return "it holds dates or times"

    n_distinct = len(counts)
    hardly_repeats = n_distinct >= _FEW_VALUES and n_distinct >= _NEARLY_ALL * n_values
    has_too_many_categories = n_distinct > _MANY_CATEGORIES and n_distinct > n_values / 2
    if not (hardly_repeats or has_too_many_categories):
        return None
    if texts.str.count(" ").mean() >= _MIN_SPACES_IN_FREE_TEXT:
        return "it looks like free text"
    return "it looks like an id: few values repeat"


def _check_mixture(cells: Cells, texts: pd.Series, numbers: np.ndarray, decimal: str) -> str | None:
    """Refuse a column that mixes numbers with words, or return the warning that it needs, if any.

    A few words among many distinct numbers are a mistake. Among 2, 3 and 4, however, "5 or more"
    is a category.
    """
    is_parsed = ~np.isnan(numbers)
    words = texts[~is_parsed]
    if words.empty:
        return None
    other_decimal = "," if decimal == "." else "."
    is_parsed_with_other_mark = ~np.isnan(to_numbers(texts, other_decimal))
    is_number = is_parsed | is_parsed_with_other_mark

    number_share = is_number.mean()
    if number_share > _NUMBER_SHARE_TO_REFUSE and texts[is_number].nunique() > _FEW_VALUES:
        raise cells.error_at(
            words, f"{NOT_A_NUMBER}, or name the column in 'numeric', 'categorical' or 'drop'."
        )
    if number_share < _NUMBER_SHARE_TO_WARN:
        return None
    examples = quote(words.unique(), limit=3)
    return (
        f"Column '{texts.name}' mixes numbers with text ({examples}), and is "
        "read as categories. To read the text as missing, name it in the option 'numeric'."
    )
