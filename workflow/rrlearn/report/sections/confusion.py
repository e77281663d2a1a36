"""A confusion matrix that shows the mistakes, which a full diagonal would outshine."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from rrlearn.report.blocks import Chart
from rrlearn.report.drawing import GREY, Sheet, printable
from rrlearn.report.words import Words
from rrlearn.scoring.classes import Confusion

MAX_CLASSES = 14  # whose counts can be read on a phone
LABEL_CHARS = 14


def confusion_chart(name: str, confusion: Confusion, dataset: str, words: Words) -> Chart:
    """Of all classes, or of those that are mixed up most."""
    shown = _most_confused(confusion.mistakes)
    caption = (
        f"The confusion matrix of {words.method(confusion.method)} on “{dataset}”, in rows of the "
        "first repeat. The darker a cell, the more mistakes it holds. The grey numbers on the "
        "diagonal are the rows that were right."
    )
    if len(shown) < len(confusion.classes):
        caption += (
            f" It shows the {len(shown)} of {len(confusion.classes):,} classes that are mixed up "
            f"most, with {confusion.mistakes[np.ix_(shown, shown)].sum():,} of the "
            f"{confusion.mistakes.sum():,} mistakes."
        )
    return Chart(name, caption, partial(_matrix, confusion, shown), is_compact=True)


def _most_confused(mistakes: np.ndarray) -> list[int]:
    """The classes of the worst pairs, in their usual order."""
    worst_first = np.argsort(-(mistakes + mistakes.T), axis=None, stable=True)
    pairs = np.column_stack(np.unravel_index(worst_first, mistakes.shape))
    return sorted(list(dict.fromkeys(pairs.ravel().tolist()))[:MAX_CLASSES])


def _matrix(confusion: Confusion, shown: list[int], sheet: Sheet) -> Figure:
    counts = confusion.counts[np.ix_(shown, shown)]
    mistakes = confusion.mistakes[np.ix_(shown, shown)]
    labels = [printable(confusion.classes[place], LABEL_CHARS) for place in shown]
    longest = max(map(len, labels))
    is_crowded = (longest + 1) * len(labels) > 32
    height = 0.7 + min(0.35 * len(labels), 2.6) + (0.075 * longest if is_crowded else 0)
    figure, (panel,) = sheet.canvas(height)

    # By the root, or one large cell would leave all others pale.
    shades = np.sqrt(mistakes / max(mistakes.max(), 1))
    panel.imshow(shades, cmap="Oranges", vmin=0, vmax=1, aspect="auto", interpolation="none")
    panel.set_xticks(range(len(labels)), labels, rotation=90 if is_crowded else 0, fontsize=7)
    panel.set_yticks(range(len(labels)), labels, fontsize=7)
    panel.set(xlabel="predicted class", ylabel="true class")
    panel.grid(False)
    for row, column in np.argwhere(counts):
        ink = "white" if shades[row, column] > 0.6 else "black"
        text = str(counts[row, column])
        size = min(8, 260 / len(labels) / len(text))  # so that it fits its cell
        shade = GREY if row == column else ink
        panel.text(column, row, text, color=shade, ha="center", va="center", size=size)
    return figure
