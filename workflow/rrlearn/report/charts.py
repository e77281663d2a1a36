"""The kinds of figure that several sections use."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rrlearn.analysis.verdicts import RATIO_MARGIN
from rrlearn.report.drawing import GREY, colour, plain_log_ticks, rows

HOW_TO_READ = (
    "A small dot is one data set; the large one is their geometric mean, with its interval. The "
    "grey band is the margin of equivalence."
)


def forest(labels: Sequence[str], colours: Sequence[str], table: pd.DataFrame, axis: str) -> Figure:
    """A line for each row's `ratio`, from `low` to `high`, over the ratios in `each`."""
    figure, (panel,) = rows(labels)
    draw_ratios(panel, colours, table, axis)
    return figure


def draw_ratios(panel: Axes, colours: Sequence[str], table: pd.DataFrame, axis: str) -> None:
    panel.axvspan(RATIO_MARGIN, 1 / RATIO_MARGIN, color="#ececec", linewidth=0)
    panel.axvline(1, color=GREY, linewidth=0.8)
    shown = [0.8, 1.25]
    for place, (row, own) in enumerate(zip(table.itertuples(), colours, strict=True)):
        each = [ratio for ratio in row.each if 0 < ratio < np.inf]
        panel.plot(each, [place + 0.22] * len(each), ".", color=own, alpha=0.4, markeredgewidth=0)
        _interval(panel, place, row.ratio, row.low, row.high, own)
        shown += each
    # With two or three sets an interval may be vast, and must not squeeze the dots.
    panel.set(xscale="log", xlim=(min(shown) / 1.15, max(shown) * 1.15), xlabel=axis)
    plain_log_ticks(panel.xaxis)


def scores(labels: Sequence[str], table: pd.DataFrame, value: str, axis: str) -> Figure:
    """A line for each `arm`, with its value from `low` to `high`."""
    figure, (panel,) = rows(labels)
    for place, row in enumerate(table.to_dict("records")):
        _interval(panel, place, row[value], row["low"], row["high"], colour(row["arm"]))
    panel.set_xlabel(axis)
    return figure


def _interval(panel: Axes, place: int, value: float, low: float, high: float, own: str) -> None:
    panel.plot([low, high], [place, place], color=own, linewidth=2)
    panel.plot(value, place, "o", color=own, markersize=6)
