"""The kinds of figure that several sections use."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from rrlearn.methods.names import MethodId
from rrlearn.study.report.blocks import Chart
from rrlearn.study.report.drawing import GREY, MARKERS, Sheet, colour, plain_log_ticks
from rrlearn.study.report.words import Words
from rrlearn.study.results.runs import calibration_curve
from rrlearn.study.stats.verdicts import RATIO_MARGIN

IN_VIEW = (0.05, 0.95)  # the quantiles of the dots that set the axis, which outliers would squash
MARGIN = (RATIO_MARGIN, 1 / RATIO_MARGIN)
MARGIN_COLOUR = "#ececec"
BLUE = "#0072B2"
DASHES = ("-", "--", ":", "-.")


def forest(table: pd.DataFrame, axis: str, sheet: Sheet, has_band: bool = True) -> Figure:
    """Draw a line for each row, with its `label`, its `typical` ratio and its `verdict`.

    Any ratios in `each` are drawn as dots.
    """
    labels = list(table["label"])
    verdicts = list(table["verdict"] + table.get("footnote", ""))
    if sheet.is_narrow:
        labels = [f"{label}: {verdict}" for label, verdict in zip(labels, verdicts, strict=True)]
    figure, panel = sheet.labelled_rows(labels, bold=table.get("is_own", ()))
    if not sheet.is_narrow:
        panel.secondary_yaxis("right").set_ticks(range(len(table)), verdicts, color=GREY)
    if has_band:
        panel.axvspan(*MARGIN, color=MARGIN_COLOUR, linewidth=0)
    panel.axvline(1, color=GREY, linewidth=0.8)
    in_view = [*MARGIN, *table[["typical", "typical_low", "typical_high"]].to_numpy(float).flat]
    if "each" in table:
        in_view += [*np.quantile(np.concatenate(list(table["each"])), IN_VIEW, method="nearest")]
    edges = (np.nanmin(in_view) / 1.05, np.nanmax(in_view) * 1.05)
    for place, row in enumerate(table.to_dict("records")):
        shade = row["colour"]
        if "each" in row:
            _dots(panel, place + 0.25, np.array(row["each"]), edges, shade)
        inner = [row.get("typical_low90", np.nan), row.get("typical_high90", np.nan)]
        panel.plot(inner, [place, place], color=shade, linewidth=3.5, solid_capstyle="butt")
        _interval(panel, place, row["typical"], row["typical_low"], row["typical_high"], shade)
    panel.set(xscale="log", xlim=(edges[0] / 1.04, edges[1] * 1.04), xlabel=sheet.note(axis))
    plain_log_ticks(panel.xaxis)
    return figure


def changes(table: pd.DataFrame, axis: str, sheet: Sheet, has_band: bool = True) -> Figure:
    """Draw a plainer `forest`, without dots, and with changes in percent as in the text."""

    def as_change(ratio: float, _: object) -> str:
        percent = round(100 * (ratio - 1))
        return f"{percent:+} %".replace("-", "−") if percent else "0"

    figure = forest(table.drop(columns="each"), axis, sheet, has_band)
    figure.axes[0].xaxis.set_major_formatter(FuncFormatter(as_change))
    return figure


def _dots(
    panel: Axes, place: float, ratios: np.ndarray, edges: Sequence[float], shade: str
) -> None:
    left, right = edges
    style: dict[str, Any] = {"color": shade, "alpha": 0.45}
    # As one line of tiny dashes, the dots take a fraction of the room that markers would.
    inside = ratios[(left <= ratios) & (ratios <= right)]
    dashes = np.outer(inside, [1, 1.0001, np.nan]).ravel()
    panel.plot(dashes, np.full(len(dashes), place), linewidth=2.5, solid_capstyle="round", **style)
    for marker, edge, is_beyond in (("<", left, ratios < left), (">", right, ratios > right)):
        if is_beyond.any():
            panel.plot(edge, place, marker, markeredgewidth=0, **style)


def scores(table: pd.DataFrame, axis: str, sheet: Sheet) -> Figure:
    """Draw a line for each row, with its `label` and its `score` from `low` to `high`."""
    figure, panel = sheet.labelled_rows(list(table["label"]), bold=table.get("is_own", ()))
    for place, row in enumerate(table.to_dict("records")):
        _interval(panel, place, row["score"], row["low"], row["high"], row.get("colour", BLUE))
    panel.set_xlabel(sheet.note(axis))
    return figure


def of_methods(table: pd.DataFrame, words: Words) -> pd.DataFrame:
    """Add the `label` and the `colour` of each row's method."""
    methods = table["method"]
    return table.assign(
        label=methods.map(words.method),
        colour=methods.map(colour),
        is_own=methods.map(words.is_own),
    )


def calibration(counts: pd.DataFrame, methods: Sequence[MethodId], words: Words) -> Chart:
    """Chart a curve for each of up to four methods, from its counts on all the data sets."""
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
    panel.plot([low, high], [place, place], color=shade, linewidth=1.2)
    panel.plot(value, place, "o", color=shade, markersize=6)
