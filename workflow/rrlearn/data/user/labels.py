"""The target column: which rows have a class, and whether the values are classes at all."""

import numpy as np
import pandas as pd

from rrlearn.data.user.cells import Cells
from rrlearn.data.user.options import TableOptions
from rrlearn.data.user.values import MISSING, look_alikes, present, quote, respell, to_numbers
from rrlearn.support.errors import InputError

RARE = 10  # a smaller class is absent from some test folds


def training_labels(cells: Cells, options: TableOptions) -> tuple[pd.Series, list[str]]:
    """The labels of the rows to train on, and the classes left out as too small."""
    labels = _labelled(cells, options)
    place = f"{cells.path}, column '{labels.name}'"
    counts = labels.value_counts().sort_index()
    if not options.discrete_target and _looks_continuous(counts, options):
        raise InputError(
            f"{place}: the target looks continuous or like an id ({len(counts):,} values in "
            f"{len(labels):,} rows), and rrlearn predicts classes. Choose another target, bin "
            "this one, or set the option 'discrete_target'."
        )
    small = list(counts.index[counts < options.min_class_size])
    counts = counts.drop(small)
    if len(counts) < 2:
        found = f"only one class, {quote(counts.index)}" if len(counts) else "no class"
        fix = "Lower the option 'min_class_size'." if small else "Choose another target."
        raise InputError(f"{place}: there is {found}, and at least two are needed. {fix}")
    if len(counts) > options.max_classes:
        raise InputError(
            f"{place}: it has {len(counts):,} classes, more than {options.max_classes:,}. "
            "Raise the option 'max_classes' or 'min_class_size'."
        )
    for names, warning in (
        (small, f"Classes with fewer than {options.min_class_size} rows are left out"),
        (counts.index[counts < RARE], f"Rare classes (under {RARE} rows) get unreliable scores"),
        (
            look_alikes(counts.index),
            "Labels that differ only in case, spacing or notation stay apart",
        ),
        (
            [label for label in counts.index if label in MISSING],
            "Labels that look missing are classes, unless the option 'missing' lists them",
        ),
    ):
        if len(names):
            cells.warnings.append(f"{warning}: {quote(names)}.")
    return labels[~labels.isin(small)], small


def held_out_labels(
    cells: Cells, trained: list[str], small: list[str], options: TableOptions
) -> pd.Series:
    """The labels of a test file, spelled as in the training file."""
    written = _labelled(cells, options)
    labels = respell(written, trained + small)
    if (changed := labels != written).any():
        cells.warnings.append(
            f"The labels {quote(written[changed].unique())} are matched with the training "
            f"file's {quote(labels[changed].unique())}."
        )
    if not labels.isin(trained).any():
        raise InputError(
            f"{cells.path}, column '{labels.name}': no label is a class of the training file "
            f"({quote(trained)}). Spell the labels alike in both files."
        )
    labels = labels[~labels.isin(small)]
    if new := sorted(set(labels.unique()) - set(trained)):
        cells.warnings.append(f"Classes without training rows count as errors: {quote(new)}.")
    return labels


def _labelled(cells: Cells, options: TableOptions) -> pd.Series:
    frame = cells.frame[(cells.frame != "").any(axis=1)]
    first = frame.iloc[:, 0]
    is_total = first.str.fullmatch(r"(?i)(grand )?totals?:?|sum:?")
    if is_total.sum() == 1 and is_total.iloc[-1]:
        cells.warnings.append(f"The last row, '{first.iloc[-1]}', is left out as a row of totals.")
        frame = frame.iloc[:-1]
    # NA may be North America, so only the user can call a label missing.
    labels = frame[cells.find(options.target)]
    unlabelled = labels.isin(["", *options.missing])
    if count := unlabelled.sum():
        rows = "1 row is" if count == 1 else f"{count:,} rows are"
        cells.warnings.append(
            f"{rows} unlabelled and left out, the first on line {unlabelled.idxmax()}."
        )
    return labels[~unlabelled]


def _looks_continuous(counts: pd.Series, options: TableOptions) -> bool:
    if len(counts) <= 10:
        return False
    if (counts == 1).all():
        return True
    texts = present(counts.index.to_series(), options)
    for decimal in ".,":
        if not np.isnan(numbers := to_numbers(texts, decimal)).any():
            # Whole numbers are often the codes of classes, but those repeat.
            return bool((numbers != np.floor(numbers)).any() or (counts == 1).mean() > 0.4)
    return False
