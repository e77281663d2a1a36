"""For one table: where the saved model fails."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from rrlearn.automl.findings import TableFindings
from rrlearn.report import charts
from rrlearn.report.blocks import Block, Chart, Folded, Listing, ReportTable, estimate
from rrlearn.report.drawing import GREY, Sheet, printable
from rrlearn.report.words import Words, counted, listed
from rrlearn.scoring.classes import Confusion

MAX_CLASSES = 14  # whose counts can be read on a phone
LABEL_CHARS = 14
N_HARDEST = 10


def in_short(confusion: Confusion) -> str:
    """The classes that the model mostly misses, and its commonest mistake."""
    if not confusion.mistakes.any():
        return "It got every tested row right."
    recall = confusion.recall().sort_values("recall_pct", kind="stable")
    missed = recall[recall["recall_pct"] < 50].sort_values("rows", ascending=False, kind="stable")
    if len(missed):
        names = listed((f"“{name}”" for name in missed["class"]), 9)
        text = f"It misses most rows of {len(missed)} of the {len(recall)} tested classes: {names}."
    else:
        hardest = recall.iloc[0]
        text = (
            f"It finds at least half the rows of each tested class. The hardest is "
            f"“{hardest['class']}”, of which it finds {hardest['recall_pct']:.0f} %."
        )
    true, predicted = divmod(int(confusion.mistakes.argmax()), len(confusion.classes))
    return (
        f"{text} Its commonest mistake is to take “{confusion.classes[true]}” for "
        f"“{confusion.classes[predicted]}”, on {counted(confusion.mistakes.max(), 'row')}."
    )


def hardest_classes(confusion: Confusion) -> Chart:
    """For the first screen."""
    recall = confusion.recall()
    table = recall.nsmallest(N_HARDEST, "high_pct").sort_values("recall_pct", kind="stable")
    table = table.rename(columns={"recall_pct": "score", "low_pct": "low", "high_pct": "high"})
    table["label"] = table["class"] + table["rows"].map(lambda rows: f" ({counted(rows, 'row')})")
    caption = "How many of each class's tested rows the model finds, with the 95 % interval."
    if len(recall) > N_HARDEST:
        caption += f" These are the {N_HARDEST} classes on which it most clearly falls short."
    return Chart("answer", caption, partial(charts.scores, table, "rows that it finds, %"))


def section(findings: TableFindings, words: Words) -> Iterator[Block]:
    """The confusion matrix, each class's recall, and rules for the classes that are mixed up."""
    confusion = findings.advice.mistakes
    shown = _most_confused(confusion.mistakes)
    caption = (
        "The saved model's confusion matrix, in tested rows. The darker a cell, the more mistakes "
        "it holds. The grey numbers on the diagonal are the rows that were right."
    )
    if len(shown) < len(confusion.classes):
        caption += (
            f" It shows the {len(shown)} of {len(confusion.classes):,} classes that are mixed up "
            "most. The explorer has all."
        )
    yield Chart("confusion", caption, partial(_matrix, confusion, shown), is_compact=True)
    columns = {
        "Class": "{class}",
        "Tested rows": "{rows:,}",
        **estimate("Recall, %", "recall_pct", "low_pct", "high_pct", 1),
        "Most often taken for": "{taken_for}",
    }
    caption = "The recall of a class is the share of its rows that the model finds."
    yield ReportTable("recall", caption, confusion.recall(), columns)
    listings: list[Block] = []
    for model in findings.advice.rules:
        listings.append(Listing(f"“{model.negative}” or “{model.positive}”?", model.lines))
    if listings:
        note = "RIPPER learnt these from all rows. They describe the table, and not the model."
        yield Folded("Rules for the classes that are mixed up most", [note, *listings])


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
