"""Guess whether a column holds numbers, categories, dates or text, or is no feature at all."""

import re
from collections.abc import Collection
from itertools import islice

import numpy as np

from rrlearn.data.table import Column
from rrlearn.support.callers import fix
from rrlearn.tables.advice import how_to_mend_number
from rrlearn.tables.cells import UNREADABLE, Cells
from rrlearn.tables.columns.dates import date_columns
from rrlearn.tables.columns.decimal_mark import are_ticks
from rrlearn.tables.columns.ids import looks_like_id
from rrlearn.tables.columns.numeric import (
    OTHER_MARK,
    Numbers,
    read_numbers,
    to_number,
)
from rrlearn.tables.reading import Reading
from rrlearn.tables.spelling import TRUTH_VALUES, is_missing, look_alikes, quote

_FEW_VALUES = 10  # fewer values than this show no pattern
_MANY_CATEGORIES = 50  # more are read as text, if they have several words
_NEARLY_ALL = 0.9  # as a share of a column's values
_DIGIT_SHARE = 0.3  # of the characters
_MIN_SPACES_IN_TEXT = 1  # on average, in a value
_CODE = re.compile(r"\w+", re.ASCII)
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{3}")  # Thai to Chinese

# The share of numbers at which a column that also holds words is refused, or gets a warning.
_NUMBER_SHARE_TO_REFUSE = 0.8
_NUMBER_SHARE_TO_WARN = 0.5


def guess_column(cells: Cells, name: str, role: str | None, reading: Reading) -> list[Column] | str:
    """The features that are made of a column of training rows, or the reason to leave it out.

    `role` is the option that names the column, if any. "numeric", "categorical" and "text" set the
    type, and "keep" takes a column as plain numbers or categories, whatever it looks like.
    """
    values = cells.columns[name]
    if values is None:
        return f"it {UNREADABLE}"
    if role == "text":
        return [Column(name, (), is_text=True)]
    may_leave_out = role != "keep"
    declared = None if role == "numeric" else cells.declared.get(name)
    is_categorical = role == "categorical" or declared == "category"
    numbers = read_numbers(cells, name, reading)
    present = numbers.values[~np.isnan(numbers.values)]
    if len(present) and not numbers.is_word.any() and not (is_categorical or declared):
        are_integers = (np.isfinite(present) & (present == np.floor(present))).all()
        may_be_id = role not in ("keep", "numeric") and len(present) >= _FEW_VALUES
        if are_integers and may_be_id and looks_like_id(cells, name, present):
            return "it looks like an id"
        return [Column(name)]

    texts, of_row = values.distinct
    sizes = zip(texts, np.bincount(of_row).tolist(), strict=True)
    written = {text: count for text, count in sizes if text}
    counts = {text: count for text, count in written.items() if not is_missing(text, reading)}
    words = written if cells.has_nulls and not reading.missing else counts
    if not words:
        return "it has no values"
    if role == "numeric":
        return [Column(name)]
    if counts and not is_categorical and not are_ticks(counts):
        mixture_warning = None if declared else _check_mixture(cells, name, numbers)
        if mixture_warning:
            if may_leave_out and _seldom_repeats(counts):
                return "it mixes numbers with text"
            cells.warnings.append(mixture_warning)
        elif may_leave_out and (other := _other_than_categorical(cells, name, counts)):
            return other
    column = categorical_column(name, words)
    if alike := look_alikes(column.categories or ()):
        cells.warnings.append(f"Column '{name}' has categories that look alike: {quote(alike)}.")
    return [column]


def categorical_column(name: str, texts: Collection[str]) -> Column:
    """The column with these categories."""
    lowercase = {text.lower() for text in texts}
    return Column(name, tuple(sorted(lowercase if lowercase <= TRUTH_VALUES.keys() else texts)))


def _other_than_categorical(
    cells: Cells, name: str, counts: dict[str, int]
) -> list[Column] | str | None:
    """What `guess_column` makes of a column of words, or None if they are categories."""
    if name not in cells.declared and (dates := date_columns(cells, name, counts)):
        return dates
    has_many_values = len(counts) > _MANY_CATEGORIES or _hardly_repeats(counts)
    is_text = has_many_values and _has_several_words(counts)
    is_id = _hardly_repeats(counts) and not is_text
    if len(counts) >= _FEW_VALUES and name not in cells.declared and _are_digit_patterns(counts):
        # Reports show the warnings, and must hold no cell of a column that is left out.
        example = "" if is_id else f", as in {quote(islice(counts, 1))}"
        cells.warnings.append(
            f"Column '{name}' is mostly digits{example}, but is not read as numbers or dates. If "
            "it holds those, write them like 1234.5 or 2024-01-31."
        )
    if is_text:
        return [Column(name, (), is_text=True)]
    return "it looks like an id: few values repeat" if is_id else None


def _are_digit_patterns(texts: Collection[str]) -> bool:
    """Such as "12 kg", "2024-W05" or "5'11", but not a code such as "S12"."""
    sample = list(islice(texts, _MANY_CATEGORIES))
    n_digits = sum(char.isdigit() for text in sample for char in text)
    has_marks = sum(not _CODE.fullmatch(text) for text in sample) > len(sample) / 2
    return has_marks and n_digits > _DIGIT_SHARE * sum(map(len, sample))


def _hardly_repeats(counts: dict[str, int]) -> bool:
    return len(counts) >= _FEW_VALUES and len(counts) >= _NEARLY_ALL * sum(counts.values())


def _seldom_repeats(counts: dict[str, int]) -> bool:
    has_few_rows_each = len(counts) > max(_MANY_CATEGORIES, sum(counts.values()) / 2)
    return has_few_rows_each or _hardly_repeats(counts)


def _has_several_words(texts: Collection[str]) -> bool:
    breaks = sum(text.count(" ") + len(_UNSPACED_SCRIPT.findall(text)) for text in texts)
    return breaks >= _MIN_SPACES_IN_TEXT * len(texts)


def _check_mixture(cells: Cells, name: str, numbers: Numbers) -> str | None:
    """Refuse a column that mixes numbers with words, or return the warning that it needs, if any.

    A few words among many distinct numbers are a mistake. Among 2, 3 and 4, however, "5 or more"
    is a category.
    """
    texts, of_row = cells.values(name).distinct
    other_mark = OTHER_MARK[cells.marks.get(name, ".")]
    fits_other_mark = ~np.isnan([to_number(text, other_mark) for text in texts])
    is_number = ~np.isnan(numbers.values) | (numbers.is_word & fits_other_mark[of_row])
    if not is_number.any():
        return None

    words = cells.texts(name)[numbers.is_word]
    number_share = is_number.sum() / (is_number | numbers.is_word).sum()
    if number_share > _NUMBER_SHARE_TO_REFUSE and len(set(of_row[is_number])) > _FEW_VALUES:
        other_type = fix(
            "name the column in 'numeric', 'categorical' or 'drop'",
            otherwise="give the column the type category",
        )
        problem = f"is not a number. {how_to_mend_number()}, or {other_type}."
        raise cells.error_at(words, problem)
    if number_share < _NUMBER_SHARE_TO_WARN:
        return None
    as_numbers = fix("name it in the option 'numeric'", otherwise="convert it to numbers")
    return (
        f"Column '{name}' mixes numbers with text ({quote(words.unique(), limit=3)}), and is "
        f"read as categories. To read the text as missing, {as_numbers}."
    )
