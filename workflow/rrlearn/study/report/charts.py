"""The kinds of figure that several sections use."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rrlearn.study.report.drawing import INK, Sheet, colour, plain_log_ticks
from rrlearn.study.report.words import Words, plain
from rrlearn.study.stats.verdicts import RATIO_MARGIN

IN_VIEW = (0.05, 0.95)  # the quantiles of the dots that set the axis, which outliers would squash
MARGIN = (RATIO_MARGIN, 1 / RATIO_MARGIN)
MARGIN_COLOUR = "#eef0f3"


def forest(table: pd.DataFrame, axis: str, sheet: Sheet, has_band: bool = True) -> Figure:
    """Draw a line for each row, with its `label`, its `typical` ratio and its `verdict`.

    Any ratios in `each` are drawn as dots, and any text in `said` stands for the verdict.
    """
    labels = list(table["label"])
    said = list(table.get("said", table["verdict"].map(plain)) + table.get("footnote", ""))
    if sheet.is_narrow:
        labels = [f"{label} – {text}" for label, text in zip(labels, said, strict=True)]
    figure, panel = sheet.labelled_rows(labels, bold=table.get("is_own", ()))
    if has_band:
        panel.axvspan(*MARGIN, color=MARGIN_COLOUR, linewidth=0)
    panel.axvline(1, color=INK, linewidth=0.8)
    in_view = [*MARGIN, *table[["typical", "typical_low", "typical_high"]].to_numpy(float).flat]
    if "each" in table:
        in_view += [*np.quantile(np.concatenate(list(table["each"])), IN_VIEW, method="nearest")]
    edges = (np.nanmin(in_view) / 1.05, np.nanmax(in_view) * 1.05)
    for place, row in enumerate(table.to_dict("records")):
        shade = colour(row["verdict"])
        if "each" in row:
            _dots(panel, place + 0.25, np.array(row["each"]), edges, shade)
        inner = [row.get("typical_low90", np.nan), row.get("typical_high90", np.nan)]
        panel.plot(inner, [place, place], color=shade, linewidth=3.5, solid_capstyle="butt")
        _interval(panel, place, row["typical"], row["typical_low"], row["typical_high"], shade)
        if not sheet.is_narrow:
            beside = panel.get_yaxis_transform()
            panel.text(1.02, place, said[place], color=shade, va="center", transform=beside)
    panel.set(xscale="log", xlim=(edges[0] / 1.04, edges[1] * 1.04), xlabel=sheet.note(axis))
    plain_log_ticks(panel.xaxis)
    return figure


def changes(table: pd.DataFrame, axis: str, sheet: Sheet) -> Figure:
    """Draw a `forest` for a first screen: one dot and one line a row, and changes in percent."""
    table = table.drop(columns=["each", "typical_low90", "typical_high90"])
    figure = forest(table, axis, sheet, has_band=False)
    figure.axes[0].xaxis.set_major_formatter(as_change)
    return figure


def as_change(ratio: float, _: object) -> str:
    """Label a tick at a ratio with its change in percent."""
    percent = round(100 * (ratio - 1))
    return f"{percent:+} %".replace("-", "−") if percent else "same"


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
        _interval(panel, place, row["score"], row["low"], row["high"], INK)
    panel.set_xlabel(sheet.note(axis))
    return figure


def of_methods(table: pd.DataFrame, words: Words) -> pd.DataFrame:
    """Add the `label` of each row's method, and whether it is the study's own."""
    methods = table["method"]
    return table.assign(label=methods.map(words.method), is_own=methods.map(words.is_own))


def _interval(panel: Axes, place: int, value: float, low: float, high: float, shade: str) -> None:
    panel.plot([low, high], [place, place], color=shade, linewidth=1.6)
    panel.plot(value, place, "o", color=shade, markersize=6)
