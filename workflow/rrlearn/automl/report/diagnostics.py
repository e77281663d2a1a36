"""The sections on the saved model: where it fails, when to trust it, and which columns matter."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rrlearn.automl.advice import TableFindings
from rrlearn.automl.diagnostics import TARGET_ERROR, Confusion, Importance, Threshold
from rrlearn.automl.report.expected import new_rows
from rrlearn.study.report import charts
from rrlearn.study.report.blocks import (
    Bars,
    Block,
    Card,
    Chart,
    Folded,
    Listing,
    ReportTable,
    estimate,
)
from rrlearn.study.report.drawing import GREY, INK, Sheet, printable
from rrlearn.study.report.words import Words, counted, listed, percent
from rrlearn.study.results.frames import table_of
from rrlearn.study.results.runs import calibration_curve, reliability

MAX_CLASSES = 14  # whose counts can be read on a phone
LABEL_CHARS = 14
N_HARDEST = 10

SMALL_GAP = 0.05
BEYOND_CHANCE = 2  # times the gap that exact probabilities would show

N_BARS = 3


def commonest_mistakes(confusion: Confusion) -> Iterator[Bars]:
    """Show which classes the model most often takes for which."""
    mistakes = confusion.mistakes
    worst = np.argsort(-mistakes, axis=None, stable=True)[: min(N_BARS, np.count_nonzero(mistakes))]
    rows = [
        (
            f"It takes “{confusion.classes[true]}” for “{confusion.classes[predicted]}”",
            f"{mistakes[true, predicted]:,} of {counted(confusion.counts[true].sum(), 'row')}",
            mistakes[true, predicted] / mistakes.max(),
        )
        for true, predicted in zip(*np.unravel_index(worst, mistakes.shape), strict=True)
    ]
    if rows:
        yield Bars("Its commonest mistakes in the tests", rows, "bad")


def relied_on(findings: TableFindings) -> Iterator[Bars]:
    """Show the columns without which the model clearly makes more mistakes."""
    table = table_of(findings.advice.importance, Importance)
    clear = table[(table["low"] > 0) & (table["error_pct"].round() > 0)]
    top = clear.sort_values("error_pct", ascending=False, kind="stable")[:N_BARS]
    rows = [
        (
            f"Scrambling “{row.column}” adds",
            f"{counted(round(row.error_pct), 'mistake')} in 100",
            row.error_pct / top["error_pct"].max(),
        )
        for row in top.itertuples()
    ]
    if rows:
        yield Bars("What it relies on", rows)


def when_it_is_sure(findings: TableFindings) -> Iterator[Card]:
    """Give the share that is right among the confident predictions, if those are not all."""
    row = findings.advice.confident
    if row and row.confidence:
        title = f"Right when it is at least {100 * row.confidence:g} % sure"
        note = f"It is that sure of {percent(row.coverage_pct)} of the rows."
        yield Card(title, percent(100 - row.error_pct), note)


def _hardest_classes(confusion: Confusion) -> Iterator[Block]:
    """Name and chart the classes with the lowest recall."""
    recall = confusion.recall()
    table = recall.sort_values(["recall_pct", "high_pct"])[:N_HARDEST]
    n_missed = (recall["recall_pct"] < 50).sum()
    if n_missed:
        names = listed((f"“{name}”" for name in table["class"][:n_missed]), N_HARDEST)
        names = f"{names}, among others" if n_missed > N_HARDEST else names
        yield f"It misses most rows of {n_missed} of the {len(recall)} tested classes: {names}."
    else:
        yield "It finds at least half the rows of each tested class."
    table = table.rename(columns={"recall_pct": "score", "low_pct": "low", "high_pct": "high"})
    table["label"] = table["class"] + table["rows"].map(lambda rows: f" ({counted(rows, 'row')})")
    caption = "How many of each class's tested rows the model finds, with the 95 % interval."
    if len(recall) > N_HARDEST:
        caption += f" These are the {N_HARDEST} classes of which it finds the fewest."
    yield Chart("hardest-classes", caption, partial(charts.scores, table, "rows that it finds, %"))


def mistakes_section(findings: TableFindings, words: Words) -> Iterator[Block]:
    """Show the confusion matrix, each class's recall, and rules for the most confused pairs."""
    confusion = findings.advice.mistakes
    yield from _hardest_classes(confusion)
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
    recall = confusion.recall()
    if findings.advice.words:
        recall["words"] = recall["class"].map(dict(findings.advice.words))
        columns["Telling words"] = "{words}"
        caption += " Its telling words are those that are most typical of it in the table."
    yield ReportTable("recall", caption, recall, columns)
    listings: list[Block] = []
    for model in findings.advice.rules:
        listings.append(Listing(f"“{model.negative}” or “{model.positive}”?", model.lines))
    if listings:
        note = "RIPPER learnt these from all rows. They describe the table, and not the model."
        yield Folded("Rules for the classes that are mixed up most", [note, *listings])


def _most_confused(mistakes: np.ndarray) -> list[int]:
    """List the classes of the worst pairs, in their usual order."""
    worst_first = np.argsort(-(mistakes + mistakes.T), axis=None, stable=True)
    pairs = np.column_stack(np.unravel_index(worst_first, mistakes.shape))
    return sorted(list(dict.fromkeys(pairs.ravel().tolist()))[:MAX_CLASSES])


def _matrix(confusion: Confusion, shown: list[int], sheet: Sheet) -> Figure:
    counts = confusion.counts[np.ix_(shown, shown)]
    mistakes = confusion.mistakes[np.ix_(shown, shown)]
    labels = [printable(confusion.classes[index], LABEL_CHARS) for index in shown]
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


def _when_to_trust(findings: TableFindings) -> str:
    """Say from which confidence the model aims at a low error, and what that gave."""
    target = f"{100 * TARGET_ERROR:.0f} %"
    row = findings.advice.confident
    if row is None:
        return f"The tested rows show no confidence from which it keeps to an error of {target}."
    rule = "you can accept every prediction"
    if row.confidence:
        rule = (
            f"accept a prediction only if its confidence is at least {row.confidence:g}, as it is "
            f"for {row.coverage_pct:.0f} % of the tested rows (--min-confidence auto does that)"
        )
    return (
        f"To aim at an error of at most {target}, {rule}. On rows that had no part in choosing "
        f"such a limit, {row.error_pct:.1f} % of the accepted ones were wrong (95 % interval "
        f"{row.low_pct:.1f} to {row.high_pct:.1f} %)."
    )


def _trust(findings: TableFindings, words: Words) -> str:
    """Say how well the probabilities hold on rows that the calibration had not seen."""
    gap, chance_gap, overconfidence = reliability(findings.advice.calibration)
    rows = new_rows(findings)
    counting = _counting(findings, words)
    if gap <= SMALL_GAP and counting:
        verdict = f"On {rows}, its probabilities hold only {counting}, and not for plain counts."
    elif gap <= SMALL_GAP:
        verdict = f"On {rows}, its probabilities can be taken at face value."
    elif gap <= BEYOND_CHANCE * chance_gap:
        verdict = (
            f"The tested {findings.unit}s are too few to vouch for its probabilities on {rows}."
        )
    else:
        direction = "bold" if overconfidence > 0 else "modest"
        verdict = (
            f"On {rows}, take its probabilities as a rough guide: on the whole, they are too "
            f"{direction}."
        )
    if gap > SMALL_GAP and counting:
        verdict += f" They are meant to hold {counting}, and not for plain counts."
    return (
        f"{verdict} The probability of the predicted class was on average {100 * gap:.1f} points "
        f"from the share that was right, where chance alone would give {100 * chance_gap:.1f}."
    )


def _counting(findings: TableFindings, words: Words) -> str:
    """Say how rows were weighted in calibrating and judging the probabilities, if at all."""
    conditions = []
    if weight := findings.run.table.weight:
        conditions.append(f"rows count by “{weight}”")
    if words.metric.balanced:
        conditions.append("all classes are made equally common")
    return f"where {listed(conditions)}" if conditions else ""


def probabilities_section(findings: TableFindings, words: Words) -> Iterator[Block]:
    """Show the calibration curve, and the error against the coverage."""
    text = (
        "Each method's probabilities are calibrated by a temperature, which is fitted on its "
        "predictions for held-out rows. The figures here come from yet other rows."
    )
    if counting := _counting(findings, words):
        text += f" The probabilities and the curve are those {counting}."
    yield _trust(findings, words)
    yield text
    caption = (
        "Calibration, over all test rows. On the diagonal, probabilities mean what they say; above "
        "it they are too modest, and below it too bold."
    )
    curve = calibration_curve(findings.advice.calibration)
    yield Chart("calibration", caption, partial(_calibration, curve), is_compact=True)
    yield _when_to_trust(findings)

    table = table_of(findings.advice.abstention, Threshold)
    if len(table) < 2:
        return
    caption = "The error if the rows with a lower confidence are left to a person."
    if weight := findings.run.table.weight:
        caption += f" Rows count by “{weight}”."
    columns = {
        "Confidence from": "{confidence:.3f}",
        "Rows answered, %": "{coverage_pct:.0f}",
        **estimate("Error on those, %", "error_pct", "low_pct", "high_pct", 1),
    }
    yield ReportTable("abstention", caption, table, columns)


def _calibration(curve: pd.DataFrame, sheet: Sheet) -> Figure:
    figure, (panel,) = sheet.canvas(3.0)
    panel.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    panel.plot("probability", "right", "o-", data=curve, color=INK)
    panel.set(xlabel="probability given to the predicted class", ylabel="share that is right")
    return figure


def importance_section(findings: TableFindings, words: Words) -> Iterator[Block]:
    """Show the rise in log loss when each column is shuffled."""
    if not findings.advice.importance:
        return
    table = table_of(findings.advice.importance, Importance)
    if not (table["low"] > 0).any():
        yield "No single column clearly matters to the model."
    text = (
        f"The model was fitted on one fold's training rows, and each column in turn was shuffled "
        f"among {counted(table['rows'].iloc[0], 'held-out row')}. Columns that say the same can "
        "stand in for each other, and then each looks unimportant."
    )
    notes = findings.run.table.notes
    hidden = notes["telling"] and notes["telling"]["entity"]
    if hidden:
        text += f" “{hidden}” is not among them, since the model ignores it where it is new."
    if len(notes["columns"]) - bool(hidden) > len(table):
        text += (
            f" Only {len(table)} columns were tried: those of categories or text, and the numbers "
            "that differ most between the classes of the training rows."
        )
    yield text
    caption = "The rise in log loss when a column is shuffled, with its 95 % interval."
    columns = {
        "Column": "{column}",
        **estimate("Rise in log loss", "log_loss", "low", "high", 3),
        "Rise in error, points": "{error_pct:.1f}",
    }
    yield ReportTable("importance", caption, table, columns)
