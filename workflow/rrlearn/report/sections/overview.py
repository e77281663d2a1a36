"""The whole experiment in two pictures: a heat map of all methods, and score against time."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, count
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rrlearn import parts
from rrlearn.analysis.findings import Findings
from rrlearn.metrics.display import shown_value
from rrlearn.report.blocks import Block, Chart
from rrlearn.report.drawing import GREY, LINE, MARKERS, Sheet, colour, plain_log_ticks, wrap
from rrlearn.report.scale import Scale
from rrlearn.report.sections import software
from rrlearn.report.words import Words, listed
from rrlearn.study.names import MAJORITY, MethodId

SHORTEST_SECONDS = 1e-3  # a logarithmic axis has no 0
LEGEND_CHARS = 24


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Of the methods that learn, as they were trained."""
    results = findings.results
    methods = [method for method in results.methods if _is_shown(method, findings)]
    losses = results.main_table(methods, "loss")
    n_datasets = len(losses)
    is_complete = losses.notna().all() & (n_datasets > 0)
    seconds = results.main_table(methods, "fit_cpu_s").sum(skipna=False)
    table = pd.DataFrame({"loss": losses.mean(), "fit_cpu_s": seconds})[is_complete]
    table = table.rename_axis("method").reset_index()
    if len(table) < 2:
        return
    # Grouped by names and not by labels, since a study may give two learners the same label.
    table["learner"] = [f"{method.learner}.{method.ensemble}" for method in table["method"]]
    table["binarization"] = [
        f"{method.binarization}/{method.decoder}" for method in table["method"]
    ]
    table["seconds"] = table["fit_cpu_s"].clip(lower=SHORTEST_SECONDS)

    text = "These pictures describe all methods at once. They test nothing."
    over = ""
    if n_datasets > 1:
        over = f", as a mean over {n_datasets} data sets"
        text += " Hard data sets weigh most in a mean, so its gaps differ from the typical ratios."
    if not is_complete.all():
        lacking = listed(map(words.method, is_complete.index[~is_complete]))
        text += f" The pictures leave out {lacking}, for lack of a {words.loss} on some data sets."
    yield text

    unit = " in %" if words.metric.is_share else ""
    caption = (
        f"Each method's {words.metric.label}{unit}{over}. A row is a learner with its ensemble, "
        "and a column is a binarization. A darker cell ranks better, and an empty one was not run."
    )
    yield Chart("heat-map", caption, partial(_heat_map, table, words))

    table = table.dropna(subset="seconds")  # which were taken on another machine
    if len(table) < 2:
        return
    frontier = _frontier(table)
    measure = "Accuracy" if words.loss == "error" else "The same measure"
    caption = (
        f"{measure} against the CPU time of all training, with tuning. The line joins the methods "
        f"that no faster one beats: {listed(map(words.method, frontier['method']))}."
    )
    caption = " ".join([caption, *software.foreign_times(findings, words)])
    yield Chart("score-by-time", caption, partial(_score_by_time, table, frontier, words))


def _is_shown(method: MethodId, findings: Findings) -> bool:
    return method in findings.study.recipes and method.learner != MAJORITY.learner


def _frontier(table: pd.DataFrame) -> pd.DataFrame:
    by_time = table.sort_values(["seconds", "loss"])
    return by_time[by_time["loss"] < by_time["loss"].cummin().shift(fill_value=float("inf"))]


def _in_usual_order(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each binarization, as the manual lists them, and then the study's own."""
    places = {name: place for place, name in enumerate(parts.BINARIZATIONS)}
    order = [places.get(method.binarization, len(places)) for method in table["method"]]
    in_order = table.assign(order=order).sort_values("order", kind="stable")
    return in_order.drop_duplicates("binarization")


def _heat_map(table: pd.DataFrame, words: Words, sheet: Sheet) -> Figure:
    rows = table.drop_duplicates("learner")
    columns = _in_usual_order(table)
    losses = table.pivot(index="learner", columns="binarization", values="loss")
    losses = losses.loc[rows["learner"], columns["binarization"]]
    n_rows, n_columns = losses.shape
    is_upright = n_columns > (2 if sheet.is_narrow else 7)
    row_chars = 16 if sheet.is_narrow else 28
    column_chars = 26 if is_upright else 12
    learners = [wrap(words.learner_with_ensemble(each), row_chars) for each in rows["method"]]
    binarizations = [wrap(words.scheme(each), column_chars) for each in columns["method"]]
    row_height = 0.15 + LINE * (1 + max(label.count("\n") for label in learners))
    figure, (panel,) = sheet.canvas(n_rows * row_height + (1.6 if is_upright else 0.7))

    # By rank, or one poor method would leave all the others in the same shade.
    shades = losses.stack().rank(pct=True).unstack().reindex_like(losses)
    panel.pcolormesh(shades, cmap="Blues_r", vmin=-0.1, vmax=1.15, edgecolors="white", lw=1.5)
    digits = Scale(words.metric).digits
    cell_points = 72 * 0.65 * sheet.width / n_columns
    size = min(9, cell_points / (0.7 * (digits + 3)))
    for row, column in np.argwhere(losses.notna()):
        text = f"{shown_value(words.metric, losses.iat[row, column]):.{digits}f}"
        ink = "white" if shades.iat[row, column] < 0.42 else "black"
        panel.text(column + 0.5, row + 0.5, text, color=ink, ha="center", va="center", size=size)
    centres = [place + 0.5 for place in range(max(losses.shape))]
    panel.set_yticks(centres[:n_rows], learners)
    panel.set_xticks(centres[:n_columns], binarizations, rotation=90 if is_upright else 0)
    panel.xaxis.tick_top()
    panel.tick_params(length=0)
    panel.invert_yaxis()
    panel.grid(False)
    return figure


def _score_by_time(
    table: pd.DataFrame, frontier: pd.DataFrame, words: Words, sheet: Sheet
) -> Figure:
    def score(loss: pd.Series) -> pd.Series:
        return 100 * (1 - loss) if words.loss == "error" else shown_value(words.metric, loss)

    stars = ((points, 1, 0) for points in count(3))
    markers = dict(zip(table["learner"].unique(), chain(MARKERS, stars), strict=False))
    keys = [
        _key(words.learner_with_ensemble(row.method), markers[row.learner], GREY)
        for row in table.drop_duplicates("learner").itertuples()
    ]
    for row in _in_usual_order(table).itertuples():
        keys.append(_key(words.scheme(row.method), "_", colour(row.method), markeredgewidth=5))
    n_columns = 2 if sheet.is_narrow else 4
    lines = sum(1 + str(key.get_label()).count("\n") for key in keys)
    figure, (panel,) = sheet.canvas(3.2 + LINE * lines / n_columns)

    panel.step(frontier["seconds"], score(frontier["loss"]), where="post", color=GREY, lw=0.8)
    for row, value in zip(table.itertuples(), score(table["loss"]), strict=True):
        marker = markers[row.learner]
        panel.plot(row.seconds, value, marker=marker, color=colour(row.method), ms=7, alpha=0.85)
    axis = "accuracy, %" if words.loss == "error" else Scale(words.metric).axis
    panel.set(xscale="log", xlabel="training time, CPU seconds", ylabel=axis)
    plain_log_ticks(panel.xaxis)
    figure.legend(
        handles=keys, loc="outside lower center", ncols=n_columns, frameon=False, fontsize=8
    )
    return figure


def _key(label: str, marker: Any, shade: str, **style: Any) -> Line2D:
    text = wrap(label, LEGEND_CHARS)
    return Line2D([], [], linestyle="", marker=marker, color=shade, ms=7, label=text, **style)
