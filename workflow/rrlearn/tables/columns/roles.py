"""The part that each column plays: the target, a feature, or left out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rrlearn.data.table import MAX_NARROW_CATEGORIES, Column, Encoding
from rrlearn.support.callers import fix
from rrlearn.support.errors import InputError
from rrlearn.tables.cells import Cells
from rrlearn.tables.columns.column_types import guess_column
from rrlearn.tables.options import TableOptions
from rrlearn.tables.reading import Reading
from rrlearn.tables.spelling import is_missing, match_spellings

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
    "group": "it groups the folds",
    "time": "it orders the folds",
    "weight": "it weighs the rows",
}
# A column of few categories stays in a dense matrix when a model is fitted again, up to this many.
MAX_GROWN_CATEGORIES = 8 * MAX_NARROW_CATEGORIES

_MAX_REASONS_LENGTH = 1000  # characters in a message, since a table may have thousands of columns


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
    """A category that is only spelled in another way keeps the model's spelling."""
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
