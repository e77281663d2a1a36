"""The kinds of figure that several sections use."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rrlearn.report.blocks import Chart
from rrlearn.report.drawing import GREY, MARKERS, ROW, Sheet, colour, plain_log_ticks
from rrlearn.report.words import Words
from rrlearn.scoring.calibration import calibration_curve
from rrlearn.stats.verdicts import RATIO_MARGIN
from rrlearn.study.names import MethodId

HOW_TO_READ = (
    "A small dot is one data set, and an arrowhead is one beyond the edge. The large dot is the "
    "typical value, and its line is the interval. Within the grey band, two methods differ by "
    "under a tenth and count as equivalent."
)
IN_VIEW = (0.05, 0.95)  # the quantiles of the dots that set the axis, which outliers would squash
MARGIN = (RATIO_MARGIN, 1 / RATIO_MARGIN)
MARGIN_COLOUR = "#ececec"
DASHES = ("-", "--", ":", "-.")


def forest(
    labels: Sequence[str],
    colours: Sequence[str],
    table: pd.DataFrame,
    axis: str,
    sheet: Sheet,
    row_height: float = ROW,
) -> Figure:
    """A figure of `draw_ratios`, with a label for each row."""
    figure, (panel,) = sheet.labelled_rows(labels, row_height=row_height)
    draw_ratios(panel, colours, table, sheet.note(axis))
    return figure


def draw_ratios(panel: Axes, colours: Sequence[str], table: pd.DataFrame, axis: str) -> None:
    """A line for each row's `typical` ratio and its interval, over the ratios in `each`."""
    panel.axvspan(*MARGIN, color=MARGIN_COLOUR, linewidth=0)
    panel.axvline(1, color=GREY, linewidth=0.8)
    dots = np.concatenate(list(table["each"]))
    estimates = table[["typical", "typical_low", "typical_high"]].to_numpy(float).flat
    in_view = [0.8, 1.25, *estimates, *np.quantile(dots, IN_VIEW, method="nearest")]
    left = np.nanmin(in_view) / 1.05
    right = np.nanmax(in_view) * 1.05
    for place, (row, shade) in enumerate(zip(table.itertuples(), colours, strict=True)):
        each = np.array(row.each)
        shown = each.clip(left, right)
        for marker, own in ((".", each == shown), ("<", each < left), (">", each > right)):
            heights = np.full(own.sum(), place + 0.2)
            panel.plot(shown[own], heights, marker, color=shade, alpha=0.45, markeredgewidth=0)
        _interval(panel, place, row.typical, row.typical_low, row.typical_high, shade)
    panel.set(xscale="log", xlim=(left / 1.04, right * 1.04), xlabel=axis)
    plain_log_ticks(panel.xaxis)


def scores(table: pd.DataFrame, axis: str, words: Words, sheet: Sheet) -> Figure:
    """A line for each `method`, with its `score` from `low` to `high`."""
    figure, (panel,) = sheet.labelled_rows([words.method(method) for method in table["method"]])
    for place, row in enumerate(table.itertuples()):
        _interval(panel, place, row.score, row.low, row.high, colour(row.method))
    panel.set_xlabel(axis)
    return figure


def calibration(counts: pd.DataFrame, methods: Sequence[MethodId], words: Words) -> Chart:
    """A curve for each of up to four methods, from its counts on all the data sets."""
    caption = (
        "Calibration, over all test rows. On the diagonal, probabilities mean what they say; above "
        "it they are too modest, and below it too bold."
    )
    return Chart("calibration", caption, partial(_calibration_curves, counts, methods, words))


def _calibration_curves(
    counts: pd.DataFrame, methods: Sequence[MethodId], words: Words, sheet: Sheet
) -> Figure:
    figure, (panel,) = sheet.canvas(3.0 + 0.25 * len(methods))
    panel.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    for method, marker, dashes in zip(methods, MARKERS, DASHES, strict=False):
        curve = calibration_curve(counts, method)
        panel.plot(
            curve["probability"],
            curve["right"],
            label=sheet.note(words.method(method)),
            marker=marker,
            linestyle=dashes,
            color=colour(method),
        )
    panel.set(xlabel="probability given to the predicted class", ylabel="share that is right")
    figure.legend(loc="outside lower center", frameon=False, fontsize="small")
    return figure


def _interval(panel: Axes, place: int, value: float, low: float, high: float, shade: str) -> None:
    panel.plot([low, high], [place, place], color=shade, linewidth=2)
    panel.plot(value, place, "o", color=shade, markersize=6)
