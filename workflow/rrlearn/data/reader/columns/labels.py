"""The target column: which rows have a class, and whether the values are classes at all."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.reader.cells import Cells
from rrlearn.data.reader.columns.numeric import OTHER_MARK, to_number
from rrlearn.data.reader.options import TableOptions
from rrlearn.data.reader.spelling import (
    MISSING_SPELLINGS,
    is_missing,
    look_alikes,
    match_spellings,
    quote,
)
from rrlearn.support.errors import InputError
from rrlearn.support.messages import fix, has_option

_RARE_CLASS_SIZE = 10  # a smaller class is absent from some test folds
_FEW_CLASSES = 10  # a target with no more values than this never looks continuous
_MAX_SINGLETON_SHARE = 0.4  # with more one-row classes, an integer target looks continuous
_LIST_ITEM = re.compile(r"\w(?:[^|;,]*\w)?")  # as in "a|b", "a; b" or "['a', 'b']"
_has_digit = re.compile(r"\d").search
_TOTALS_CAPTION = r"(?i)(grand )?totals?:?|sum:?"  # "Total", "Grand totals:", "SUM"


class TrainingLabels(NamedTuple):
    """The target column of a training file."""

    labels: pd.Series  # of the rows to train on, by line number
    dropped_classes: list[str]  # for having fewer rows than the option `min_class_size`


def training_labels(
    cells: Cells, options: TableOptions, known: Sequence[str] = ()
) -> TrainingLabels:
    """Read the labels of a training file, and append doubts about them to `cells.warnings`.

    `known` are the classes of a model that is fitted again. The labels take their spelling.
    """
    labels = _respelled(cells, _read_labels(cells, options), known)
    place = f"{cells.path}, column '{labels.name}'"
    class_sizes = labels.value_counts().sort_index()
    is_declared = _is_declared(cells, labels, options) or labels.isin(known).mean() > 0.5
    if not is_declared and _looks_continuous(class_sizes, options):
        declare = fix("set the option 'discrete_target'", otherwise="give it a categorical type")
        raise InputError(
            f"{place}: the target looks continuous or like an id ({len(class_sizes):,} values in "
            f"{len(labels):,} rows), and rrlearn predicts classes. Choose another target, bin "
            f"this one, or {declare}."
        )
    dropped_classes = list(class_sizes.index[class_sizes < options.min_class_size])
    class_sizes = class_sizes.drop(dropped_classes)
    _check_class_count(place, class_sizes.index, dropped_classes, options)
    if dropped_classes:
        cells.warn_of_omission(
            f"Classes with fewer than {options.min_class_size} rows are left out: "
            f"{quote(dropped_classes)}."
        )
    cells.warnings += _class_warnings(class_sizes)
    return TrainingLabels(labels[~labels.isin(dropped_classes)], dropped_classes)


def held_out_labels(cells: Cells, training: TrainingLabels, options: TableOptions) -> pd.Series:
    """Read the labels of a test file, spelled as in the training file.

    Rows of the classes that training dropped are left out. Rows of new classes stay, with a
    warning in `cells.warnings`.
    """
    trained_classes = sorted(training.labels.unique())
    known = trained_classes + training.dropped_classes
    labels = _respelled(cells, _read_labels(cells, options), known)
    if not labels.isin(trained_classes).any():
        raise InputError(
            f"{cells.path}, column '{labels.name}': no label is a class of the training file "
            f"({quote(trained_classes)}). Spell the labels alike in both files."
        )

    labels = labels[~labels.isin(training.dropped_classes)]
    new_classes = sorted(set(labels.unique()) - set(trained_classes))
    if new_classes:
        cells.warnings.append(
            f"Classes without training rows count as errors: {quote(new_classes)}."
        )
    return labels


def _respelled(cells: Cells, labels: pd.Series, classes: Sequence[str]) -> pd.Series:
    respelled = match_spellings(labels.unique(), classes)
    if respelled:
        cells.warnings.append(
            f"The labels {quote(respelled)} are matched with the training file's "
            f"{quote(respelled.values())}."
        )
    return labels.replace(respelled)


def _is_declared(cells: Cells, labels: pd.Series, options: TableOptions) -> bool:
    """Tell whether an option or the source's own type says that the target holds classes."""
    if options.discrete_target or labels.name in map(cells.find_column, options.categorical):
        return True
    declared = cells.declared.get(str(labels.name))
    return declared == "category" or (declared == "string" and not labels.is_unique)


def _read_labels(cells: Cells, options: TableOptions) -> pd.Series:
    """Read the target column, without blank rows, a last row of totals, and unlabelled rows."""
    labels = cells.texts_of_filled_rows(cells.find_column(options.target))

    readable = (name for name, values in cells.columns.items() if values)
    first_column = cells.texts(next(readable)).loc[labels.index]
    is_total = first_column.str.fullmatch(_TOTALS_CAPTION)
    if is_total.sum() == 1 and is_total.iloc[-1] and not cells.has_nulls:
        caption = first_column.iloc[-1]
        cells.warn_of_omission(f"The last row, '{caption}', is left out as a row of totals.")
        labels = labels.iloc[:-1]

    # NA may be North America, so only the user can call a label missing.
    is_unlabelled = labels.isin(["", *options.missing])
    n_unlabelled = is_unlabelled.sum()
    if n_unlabelled:
        rows_are = "1 row is" if n_unlabelled == 1 else f"{n_unlabelled:,} rows are"
        first_line = is_unlabelled.idxmax()
        cells.warn_of_omission(
            f"{rows_are} unlabelled and left out, the first on line {first_line}."
        )
    return labels[~is_unlabelled]


def _looks_continuous(class_sizes: pd.Series, options: TableOptions) -> bool:
    if len(class_sizes) <= _FEW_CLASSES:
        return False
    is_singleton = class_sizes == 1
    if is_singleton.all():
        return True
    texts = [text for text in class_sizes.index if not is_missing(text, options)]
    for decimal in OTHER_MARK:
        numbers = np.array([to_number(text, decimal) for text in texts])
        if not np.isnan(numbers).any():
            has_fractions = (numbers != np.floor(numbers)).any()
            # Integers are often the codes of classes, but those repeat.
            seldom_repeats = is_singleton.mean() > _MAX_SINGLETON_SHARE
            return bool(has_fractions or seldom_repeats)
    return False


def _check_class_count(
    place: str, classes: pd.Index, dropped_classes: list[str], options: TableOptions
) -> None:
    if len(classes) < 2:
        found = f"only one class, {quote(classes)}" if len(classes) == 1 else "no class"
        advice = "Choose another target"
        if dropped_classes:
            advice = fix("Lower the option 'min_class_size'", otherwise="Give more rows of each")
        raise InputError(f"{place}: there is {found}, and at least two are needed. {advice}.")
    if len(classes) > options.max_classes:
        advice = fix(
            "Raise the option 'max_classes' or 'min_class_size'",
            otherwise="Merge the rarest classes, or leave their rows out",
        )
        raise InputError(
            f"{place}: it has {len(classes):,} classes, more than {options.max_classes:,}. "
            f"{advice}."
        )


def _class_warnings(class_sizes: pd.Series) -> list[str]:
    classes = class_sizes.index
    warnings = []
    rare = list(classes[class_sizes < _RARE_CLASS_SIZE])
    if rare:
        warnings.append(
            f"Rare classes (under {_RARE_CLASS_SIZE} rows) get unreliable scores: {quote(rare)}."
        )
    alike = look_alikes(classes)
    if alike:
        warnings.append(
            f"Labels that differ only in case, spacing or notation stay apart: {quote(alike)}."
        )
    if lists := _lists_of_classes(classes):
        warnings.append(
            f"Labels such as {quote(lists, limit=3)} list several classes, but each list counts "
            "as one class. If a row can have several, predict each by a table of its own."
        )
    spelled_as_missing = [label for label in classes if label in MISSING_SPELLINGS]
    if spelled_as_missing:
        unless = ", unless the option 'missing' lists them" if has_option("missing") else ""
        warnings.append(
            f"Labels that look missing are classes{unless}: {quote(spelled_as_missing)}."
        )
    return warnings


def _lists_of_classes(classes: pd.Index) -> list[str]:
    """Find the labels whose items are all classes, or that another label has in another order."""
    items = {label: frozenset(_LIST_ITEM.findall(label)) for label in classes}
    alone = {item for listed in items.values() if len(listed) == 1 for item in listed}
    # Numbers in another order are more likely a code, as of a floor and a room.
    spellings = Counter(listed for listed in items.values() if not any(map(_has_digit, listed)))
    return [
        label
        for label, listed in items.items()
        if len(listed) > 1 and (listed <= alone or spellings[listed] > 1)
    ]
