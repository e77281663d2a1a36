"""The kinds of figure that several sections use."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rrlearn.analysis.calibration import calibration_curve
from rrlearn.analysis.verdicts import RATIO_MARGIN
from rrlearn.experiment.names import MethodId
from rrlearn.report.blocks import Chart
from rrlearn.report.drawing import GREY, MARKERS, canvas, colour, labelled_rows, plain_log_ticks
from rrlearn.report.words import Words

HOW_TO_READ = (
    "A small dot is one data set; the large one is the typical ratio, with its interval. The "
    "grey band is the margin of equivalence."
)
MARGIN = (RATIO_MARGIN, 1 / RATIO_MARGIN)
MARGIN_COLOUR = "#ececec"
DASHES = ("-", "--", ":", "-.")


def forest(labels: Sequence[str], colours: Sequence[str], table: pd.DataFrame, axis: str) -> Figure:
    """A figure of `draw_ratios`, with a label for each row."""
    figure, (panel,) = labelled_rows(labels)
    draw_ratios(panel, colours, table, axis)
    return figure


def draw_ratios(panel: Axes, colours: Sequence[str], table: pd.DataFrame, axis: str) -> None:
    """A line for each row's `typical` ratio and its interval, over the ratios in `each`."""
    panel.axvspan(*MARGIN, color=MARGIN_COLOUR, linewidth=0)
    panel.axvline(1, color=GREY, linewidth=0.8)
    in_view = [0.8, 1.25]
    for place, (row, shade) in enumerate(zip(table.itertuples(), colours, strict=True)):
        heights = [place + 0.22] * len(row.each)
        panel.plot(row.each, heights, ".", color=shade, alpha=0.4, markeredgewidth=0)
        _interval(panel, place, row.typical, row.typical_low, row.typical_high, shade)
        in_view += row.each
    limits = (min(in_view) / 1.15, max(in_view) * 1.15)
    panel.set(xscale="log", xlim=limits, xlabel=axis)
    plain_log_ticks(panel.xaxis)


def scores(table: pd.DataFrame, axis: str, words: Words) -> Figure:
    """A line for each `method`, with its `score` from `low` to `high`."""
    figure, (panel,) = labelled_rows([words.method(method) for method in table["method"]])
    for place, row in enumerate(table.itertuples()):
        _interval(panel, place, row.score, row.low, row.high, colour(row.method))
    panel.set_xlabel(axis)
    return figure


def calibration(counts: pd.DataFrame, methods: Sequence[MethodId], words: Words) -> Chart:
    """A curve for each of up to four methods, from its counts on all the data sets."""
    figure, (panel,) = canvas(4.0)
    panel.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    for method, marker, dashes in zip(methods, MARKERS, DASHES, strict=False):
        curve = calibration_curve(counts, method)
        panel.plot(
            curve["probability"],
            curve["right"],
            label=words.method(method),
            marker=marker,
            linestyle=dashes,
            color=colour(method),
        )
    panel.set(xlabel="probability given to the predicted class", ylabel="share that is right")
    figure.legend(loc="outside lower center", frameon=False)
    caption = (
        "Calibration, over all test rows. On the diagonal, probabilities mean what they say; above "
        "it they are too modest, and below it too bold."
    )
    return Chart("calibration", caption, figure)


def _interval(panel: Axes, place: int, value: float, low: float, high: float, shade: str) -> None:
    panel.plot([low, high], [place, place], color=shade, linewidth=2)
    panel.plot(value, place, "o", color=shade, markersize=6)
