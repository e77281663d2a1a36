"""A sweep: each comparison against the number of classes, the rows, or another factor."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from rrlearn.study.analysis.findings import Findings
from rrlearn.study.analysis.sweeps import NOISE_STEP, STRENGTH, metric_of
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import NO_ENSEMBLE
from rrlearn.study.report import charts, effects
from rrlearn.study.report.blocks import Block, Chart, Folded, Lead, Points, ReportTable
from rrlearn.study.report.drawing import GREY, Sheet, plain_log_ticks, wrap
from rrlearn.study.report.words import Words, counted, dataset_label, listed, opening
from rrlearn.study.stats.effects import MIN_DATASETS
from rrlearn.study.stats.intervals import ALPHA
from rrlearn.study.stats.verdicts import Outcome

AXES = {
    "classes": "number of classes",
    "rows": "number of rows",
    "noise": "share of wrong labels",
    "imbalance": "ratio of the largest class to the smallest",
}
STEPS = {
    "classes": "twice as many classes",
    "rows": "twice as many rows",
    "noise": f"{100 * NOISE_STEP:.0f} % more of the labels wrong",
    "imbalance": "classes twice as unequal",
}
TITLE_CHARS = 48


def primary(findings: Findings) -> pd.DataFrame:
    """Keep the slopes that the study named beforehand, unless it has an answer apart from them."""
    slopes = findings.sweeps.slopes
    if findings.study.comparisons and not any(one.variant for one in findings.study.main_datasets):
        return slopes[:0]
    return slopes[slopes["factor"].isin(findings.study.primary_factors)] if len(slopes) else slopes


def answer(slopes: pd.DataFrame, study: StudyDescription, words: Words) -> Iterator[Block]:
    """Write the first screen of a study that has such slopes."""
    axes = " or the ".join(_axis(factor, study) for factor in slopes["factor"].unique())
    yield Lead(f"Does one method gain on another, if nothing changes but the {axes}?")
    yield points(slopes, study, words)
    table = _judged(slopes, study, words)
    table["label"] += ", with " + table["step"]
    caption = (
        "Left of 0, the first method gains by the change. A dot is the typical effect, and its "
        "line is the 95 % interval, which the text calls “very likely”."
    )
    axis = f"change in the ratio of {words.loss}"
    yield Chart("answer", caption, partial(charts.changes, table, axis, has_band=False))


def points(slopes: pd.DataFrame, study: StudyDescription, words: Words) -> Points:
    """Say what one step in a factor does to each comparison, and how firm that is."""
    texts = {}
    for row in _judged(slopes, study, words).to_dict("records"):
        verdict = "With {step}, {first:method} does {verdict} against {second:method}."
        if row["verdict"] == Outcome.UNDECIDED:
            verdict = (
                "With {step}, it is {verdict} whether {first:method} gains on {second:method}."
            )
        size = effects.change(row["typical"], "lower") + effects.likely_range(row, "lower")
        datasets = counted(row["n_datasets"], "data set")
        loss = _words_of(row["factor"], study).loss
        text = f"On {datasets}, that step typically makes their ratio of {loss} {size}."
        if row["n_datasets"] < MIN_DATASETS:
            text += f" A verdict takes {MIN_DATASETS} data sets."
        texts[words(verdict, row)] = f"{text} {effects.reservations(row)}".strip()
    return Points(texts)


def _judged(slopes: pd.DataFrame, study: StudyDescription, words: Words) -> pd.DataFrame:
    is_clear = (slopes["holm_p"] < ALPHA) & (slopes["n_datasets"] >= MIN_DATASETS)
    direction = np.where(slopes["typical"] < 1, Outcome.BETTER, Outcome.WORSE)
    steps = STEPS | {STRENGTH: f"twice as many {study.strength_unit}"}
    return _named(slopes, study, words).assign(
        verdict=np.where(is_clear, direction, Outcome.UNDECIDED), step=slopes["factor"].map(steps)
    )


def _named(table: pd.DataFrame, study: StudyDescription, words: Words) -> pd.DataFrame:
    """Label the pairs. That of the lowest strength stands for all, and loses its ensemble."""
    pairs = table[["first", "second"]]
    if len({pair.first.ensemble for pair in study.strength.values()}) > 1:
        shared = pairs.map(lambda method: replace(method, ensemble=NO_ENSEMBLE))
        pairs = shared.where(table["factor"] == STRENGTH, pairs, axis="index")
    return effects.of_pairs(table.assign(**pairs), words)


def _words_of(factor: str, study: StudyDescription) -> Words:
    return Words(replace(study, metric=metric_of(factor, study)))


def _axis(factor: str, study: StudyDescription) -> str:
    return f"number of {study.strength_unit}" if factor == STRENGTH else AXES[factor]


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Show all slopes, and for each factor a figure and its table."""
    study = findings.study
    unreached = dict.fromkeys(
        dataset_label(dataset.varied(dataset.variant._replace(draw=None)))
        for dataset in study.unreached
        if dataset.variant
    )
    if unreached:
        yield f"Not run, since the data set is too small: {listed(unreached, 8)}."
    if findings.sweeps.levels.empty:
        return
    caption = (
        f"The slopes: by what ratio each step multiplies the first method's {words.loss} over the "
        "second's. Within each data set, a straight line is fitted to the logarithms. Better or "
        f"worse needs Holm's p below {ALPHA}, which corrects for the comparisons of one factor."
    )
    if study.primary_factors:
        caption += (
            f" The slopes by {listed(study.primary_factors)} were named beforehand, and all share "
            "one correction. Any others are exploratory."
        )
    if "imbalance" in set(findings.sweeps.slopes["factor"]):
        caption += f" The slopes by imbalance are of the {_words_of('imbalance', study).loss}."
    columns = {"Comparison": "{label}", "With": "{step}", **effects.ON_A_SUBSET}
    del columns["90 % interval"]
    yield ReportTable("slopes", caption, _judged(findings.sweeps.slopes, study, words), columns)
    for factor, levels in _named(findings.sweeps.levels, study, words).groupby(
        "factor", sort=False
    ):
        yield from _levels(factor, _axis(factor, study), levels, _words_of(factor, study))


def _levels(factor: str, axis: str, levels: pd.DataFrame, words: Words) -> Iterator[Block]:
    caption = (
        f"The first method's {words.loss} over the second's, against the {axis}. Below 1, "
        "the first is ahead. A thin line is one data set, averaged over its draws. A large dot is "
        "the typical ratio, and its bar the 95 % interval, which takes "
        f"{MIN_DATASETS} data sets. The grey band is a difference of under a tenth."
    )
    if levels.groupby(["first", "second"])["n_datasets"].nunique().max() > 1:
        caption += " Not all data sets reach each level, so judge the trend by the slope."
    yield Chart(f"sweep-{factor}", caption, partial(_figure, factor, axis, levels, words))
    columns = {"Comparison": "{label}", opening(axis): "{level:,g}", "Data sets": "{n_datasets}"}
    caption = f"The typical ratio of {words.loss} at each level."
    table = ReportTable(f"sweep-{factor}", caption, levels, columns | effects.TYPICAL)
    yield Folded(f"The ratios by the {axis}", [table])


def _figure(factor: str, axis: str, levels: pd.DataFrame, words: Words, sheet: Sheet) -> Figure:
    by_pair = levels.groupby(["first", "second"], sort=False)
    figure, panels = sheet.grid(len(by_pair), panel_height=2.8, most=1 if sheet.is_narrow else 2)
    for panel, (_, rows) in zip(panels, by_pair, strict=True):
        _draw(panel, rows)
        panel.set_title(opening(wrap(rows["label"].iloc[0], TITLE_CHARS)))
    first = panels[0]  # they share their axes
    first.set(xscale="linear" if factor == "noise" else "log", yscale="log")
    ticks = sorted(set(levels["level"]))
    first.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
    first.xaxis.set_minor_locator(NullLocator())
    plain_log_ticks(first.yaxis)
    figure.supxlabel(axis, size="medium")
    figure.supylabel(f"ratio of {words.loss}", size="medium")
    return figure


def _draw(panel: Axes, rows: pd.DataFrame) -> None:
    shade = rows["colour"].iloc[0]
    panel.axhspan(*charts.MARGIN, color=charts.MARGIN_COLOUR, linewidth=0)
    panel.axhline(1, color=GREY, linewidth=0.8)
    panel.plot(rows["level"], pd.DataFrame(list(rows["each"])), color=shade, alpha=0.25, lw=0.7)
    panel.vlines(rows["level"], rows["typical_low"], rows["typical_high"], shade, linewidth=2)
    panel.plot(rows["level"], rows["typical"], "o-", color=shade, markersize=6)
