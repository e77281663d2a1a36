"""Decide what each column is: the target, a feature of some type, or one to leave out.

Those give away how the rows were collected, also after a filter, a sample or a shuffle.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import regex

from rrlearn.data.reader.cells import UNREADABLE, Cells
from rrlearn.data.reader.columns.dates import date_columns
from rrlearn.data.reader.columns.numeric import (
    OTHER_MARK,
    Numbers,
    are_ticks,
    read_numbers,
    to_number,
)
from rrlearn.data.reader.options import Reading, TableOptions, how_to_drop, how_to_mend_number
from rrlearn.data.reader.spelling import (
    TRUTH_VALUES,
    is_missing,
    look_alikes,
    match_spellings,
    quote,
)
from rrlearn.data.table import MAX_NARROW_CATEGORIES, UNSPACED, Column, Encoding
from rrlearn.support.errors import InputError
from rrlearn.support.messages import fix

_ID_NAME = re.compile(
    r"(?i:"  # in any case:
    r"(^|[\W_])(id|index|key|no|nr)\.?$"  # "key", "customer_id", "Order no."
    r"|^id[\W_]"  # "id_customer"
    r"|^unnamed"  # "Unnamed: 0", as pandas calls a saved index
    r")"
    r"|[a-z]I[dD]$"  # in camel case: "customerId", but not "paid"
)
# What pandas, R, readr, Spark and others call them. They repeat where tables were stacked.
_PROGRAMS_NAME = re.compile(
    r"(?i)unnamed.*|__index_level_\d+__|level_0|\.\.\.1|_c0|#"
    r"|row[\W_]?(names?|id|index|n|no|nr|num|number)"
)
# These may also name a feature, and so count only if no number repeats.
_USUAL_NAME = re.compile(r"(?i:row|index|idx|obs|line|rn)|X(\.\d+)?")
# A measurement that would repeat this often by chance never does so in 1 of 20,000 tables.
_MIN_REPEATS_BY_CHANCE = 10
_MAX_COUNTER_SPAN = 1.1  # a row counter spans less than this many integers for each row
_NEARLY_ALL_DISTINCT = 0.9  # of the values
_SERIAL_DATES = (36_526, 51_136)  # the years 2000 to 2039, as a spreadsheet counts days

_FEW_VALUES = 10  # fewer values than this show no pattern
_MANY_CATEGORIES = 50  # more are read as text, if they have several words
_NEARLY_ALL = 0.9  # as a share of a column's values
_DIGIT_SHARE = 0.3  # of the characters
_MIN_SPACES_IN_TEXT = 1  # on average, in a value
_CODE = re.compile(r"\w+", re.ASCII)
_UNSPACED_SCRIPT = regex.compile(f"[{UNSPACED}]{{3}}")
_POSTCODE_NAME = re.compile(r"(?i)(zip|post|postal).?code|(^|[\W_])(zip|plz)$")
_LONG_POSTCODE = r"\d{5}[- ]\d{3,4}"  # as in the USA and Brazil

# The share of numbers at which a column that also holds words is refused, or gets a warning.
_NUMBER_SHARE_TO_REFUSE = 0.8
_NUMBER_SHARE_TO_WARN = 0.5

# The options that name columns. A column's role is the first of them that names it.
_ROLES = ("target", "group", "time", "weight", "drop", "categorical", "numeric", "text", "keep")
# The pairs of them that may name the same column, each in the order above.
_COMPATIBLE_ROLES = {
    ("target", "categorical"),
    ("group", "drop"),
    ("time", "drop"),
    ("weight", "drop"),
    ("categorical", "keep"),
    ("numeric", "keep"),
    ("text", "keep"),
}
_LEFT_OUT_BY_ROLE = {
    "drop": "the option 'drop' names it",
    "group": "it groups the rows",
    "time": "it orders the rows",
    "weight": "it weighs the rows",
}
# A column of few categories stays in a dense matrix when a model is fitted again, up to this many.
MAX_GROWN_CATEGORIES = 8 * MAX_NARROW_CATEGORIES

_MAX_REASONS_LENGTH = 1000  # characters in a message, since a table may have thousands of columns


def looks_like_id(cells: Cells, name: str, integers: np.ndarray) -> bool:
    """Tell whether a column of whole numbers is no feature. In doubt, it gets a warning."""
    n_values = len(integers)
    n_distinct = len(np.unique(integers))
    span = np.ptp(integers)
    # A column without a name is called by its position, as all are in a file without a header.
    is_nameless = name == next(iter(cells.columns)) == "1" and "2" not in cells.columns
    if integers.min() >= 0 and (is_nameless or _PROGRAMS_NAME.fullmatch(name)):
        return True
    if _ID_NAME.search(name) and n_distinct > _NEARLY_ALL_DISTINCT * n_values:
        return True
    if n_distinct == n_values:
        is_dense = n_values**2 / (2 * span) >= _MIN_REPEATS_BY_CHANCE
        starts_low = 0 <= integers.min() <= span  # as timestamps do not
        is_counter = span + 1 < _MAX_COUNTER_SPAN * n_values
        if is_counter or (starts_low and (is_dense or _USUAL_NAME.fullmatch(name))):
            return True

    advice = f"{how_to_drop()}."
    if (np.diff(integers) > 0).all():
        cells.warnings.append(f"Column '{name}' rises with every row. If it is an id, {advice}")
    elif _SERIAL_DATES[0] <= integers.min() and integers.max() <= _SERIAL_DATES[1]:
        cells.warnings.append(f"Column '{name}' may hold a spreadsheet's dates. If so, {advice}")
    return False


def guess_column(cells: Cells, name: str, role: str | None, reading: Reading) -> list[Column] | str:
    """Make features of a column of training rows, or give the reason to leave it out.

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
    """Return the column with these categories."""
    lowercase = {text.lower() for text in texts}
    return Column(name, tuple(sorted(lowercase if lowercase <= TRUTH_VALUES.keys() else texts)))


def _other_than_categorical(
    cells: Cells, name: str, counts: dict[str, int]
) -> list[Column] | str | None:
    """Guess what a column of words is, or return None if they are categories."""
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
    """Recognize texts such as "12 kg", "2024-W05" or "5'11", but no code such as "S12"."""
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
    is a category, and so is any postcode.
    """
    texts, of_row = cells.values(name).distinct
    other_mark = OTHER_MARK[cells.marks.get(name, ".")]
    fits_other_mark = ~np.isnan([to_number(text, other_mark) for text in texts])
    is_number = ~np.isnan(numbers.values) | (numbers.is_word & fits_other_mark[of_row])
    if not is_number.any():
        return None

    words = cells.texts(name)[numbers.is_word]
    if _POSTCODE_NAME.search(name) or words.str.fullmatch(_LONG_POSTCODE).all():
        return None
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


class Features(NamedTuple):
    """The columns to learn from, and the reason for each column that is left out, by name."""

    columns: tuple[Column, ...]
    left_out: dict[str, str]
    warnings: Sequence[str] = ()  # for those that a guess leaves out


def assign_roles(cells: Cells, options: TableOptions) -> dict[str, str]:
    """Map each column that an option names to that option, such as "target" or "drop"."""
    roles: dict[str, str] = {}
    for option in _ROLES:
        for name in map(cells.find_column, _names_in_option(options, option)):
            role = roles.setdefault(name, option)
            if role != option and (role, option) not in _COMPATIBLE_ROLES:
                raise InputError(
                    f"{cells.path}: the options '{role}' and '{option}' both name the column "
                    f"'{name}'. Remove it from one."
                )
    return roles


def choose_features(cells: Cells, roles: dict[str, str], reading: Reading) -> Features:
    """Type each column that can be a feature. One that a guess leaves out gets a warning."""
    columns = []
    left_out = {}
    warnings = []
    for name in cells.columns:
        role = roles.get(name)
        if role == "target":
            continue
        if role in _LEFT_OUT_BY_ROLE:
            left_out[name] = _LEFT_OUT_BY_ROLE[role]
            continue
        guess = guess_column(cells, name, role, reading)
        if isinstance(guess, str):
            left_out[name] = guess
            warnings.append(f"Column '{name}' is left out: {guess}.")
        else:
            columns += guess

    if not columns:
        reasons = "".join(f" '{name}' is left out: {reason}." for name, reason in left_out.items())
        keep = fix("name some in the option 'keep'", otherwise="give some the type category")
        raise InputError(
            f"{cells.path}: no column is left to learn from.{reasons[:_MAX_REASONS_LENGTH]} "
            f"Add columns, or {keep}."
        )
    cells.warnings += warnings
    return Features(tuple(columns), left_out, warnings)


def features_like(columns: Sequence[Column], cells: Cells, reading: Reading) -> Features:
    """Give a model's features, each with its encoding and with the categories of these rows."""
    features = []
    for column in columns:
        if column.categories and column.name == column.source:
            features.append(_with_categories_of(cells, column, reading))
        else:
            features.append(column)
    return Features(tuple(features), left_out={})


def _with_categories_of(cells: Cells, column: Column, reading: Reading) -> Column:
    """Give a column the model's spelling of each category that is only spelled differently."""
    known = column.categories or ()
    texts = cells.values(cells.find_column(column.name)).distinct.texts
    present = [text for text in texts if text in column.codes or not is_missing(text, reading)]
    respelled = match_spellings(present, known)
    categories = {respelled.get(text, text) for text in present}
    if column.encoding is Encoding.FEW_CATEGORIES and len(categories) > MAX_GROWN_CATEGORIES:
        raise InputError(
            f"{cells.path}: column '{column.name}' has {len(categories):,} categories, and the "
            f"model was made for {len(known):,}. Compare the methods anew on these rows."
        )
    return replace(column, categories=tuple(sorted(categories or known)))


def _names_in_option(options: TableOptions, option: str) -> Sequence[str]:
    value = getattr(options, option)
    return [value] if isinstance(value, str) else value or ()
