"""A sweep: each comparison against the number of classes, the rows, noise or strength."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from rrlearn.analysis.findings import Findings
from rrlearn.analysis.sweeps import NOISE_STEP, STRENGTH
from rrlearn.report import charts, plain
from rrlearn.report.blocks import PAIR, TYPICAL, Block, Chart, Heading, ReportTable
from rrlearn.report.drawing import GREY, Sheet, colour, plain_log_ticks, wrap
from rrlearn.report.words import Words, counted, dataset_label, listed, opening
from rrlearn.stats.effects import MIN_DATASETS
from rrlearn.stats.intervals import ALPHA
from rrlearn.study.description import StudyDescription

AXES = {"classes": "number of classes", "rows": "number of rows", "noise": "share of wrong labels"}
STEPS = {
    "classes": "twice as many classes",
    "rows": "twice as many rows",
    "noise": f"wrong labels in a further {100 * NOISE_STEP:.0f} % of the training rows",
}
TITLE_CHARS = 42


def primary(findings: Findings) -> pd.DataFrame:
    """The slopes that the study named beforehand."""
    slopes = findings.slopes
    return slopes[slopes["factor"].isin(findings.study.primary_factors)] if len(slopes) else slopes


def answer(slopes: pd.DataFrame, study: StudyDescription, words: Words) -> Iterator[Block]:
    """The first screen of a study that has such slopes."""
    rows = slopes.to_dict("records")
    labels = [f"{words(PAIR, row)}, with {_step(row['factor'], study)}" for row in rows]
    yield from (sentence(row, study, words) for row in rows)
    caption = f"The slopes. Left of 1, the first method gains. {charts.HOW_TO_READ}"
    colours = list(map(colour, slopes["first"]))
    axis = f"factor on the ratio of {words.loss}"
    yield Chart("answer", caption, partial(charts.forest, labels, colours, slopes, axis))


def in_short(findings: Findings, words: Words) -> Iterator[str]:
    """A sentence for each slope, unless the study named some as its answer."""
    if primary(findings).empty:
        for row in findings.slopes.to_dict("records"):
            yield sentence(row, findings.study, words)


def sentence(slope: plain.Row, study: StudyDescription, words: Words) -> str:
    """What one step in a factor does to a comparison, and how firm that is."""
    ratio = words(f"the {words.loss} of {{first:method}} over that of {{second:method}}", slope)
    size = plain.change(slope["typical"], "lower") + plain.likely_range(slope, "lower")
    return f"With {_step(slope['factor'], study)}, {ratio} is typically {size}. {_verdict(slope)}"


def _axis(factor: str, study: StudyDescription) -> str:
    return f"number of {study.strength_unit}" if factor == STRENGTH else AXES[factor]


def _step(factor: str, study: StudyDescription) -> str:
    return f"twice as many {study.strength_unit}" if factor == STRENGTH else STEPS[factor]


def _verdict(slope: plain.Row) -> str:
    datasets = counted(slope["n_datasets"], "data set")
    if slope["n_datasets"] < MIN_DATASETS:
        return f"That is from {datasets}, and a verdict takes {MIN_DATASETS}."
    if slope["holm_p"] >= ALPHA:
        return f"On {datasets}, that may be chance."
    return f"On {datasets}, the first method {'gains' if slope['typical'] < 1 else 'loses'} by it."


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """For each factor, a figure and its table, and then all slopes."""
    study = findings.study
    if unreached := study.unreached:
        levels = dict.fromkeys(
            dataset_label(each.varied(each.variant._replace(draw=None)))
            for each in unreached
            if each.variant
        )
        yield f"Not run, since the data set is too small: {listed(levels, 8)}."
    if findings.levels.empty:
        return
    for factor, levels in findings.levels.groupby("factor", sort=False):
        yield Heading(f"By the {_axis(factor, study)}")
        yield from _levels(factor, levels, study, words)
    caption = (
        f"The slopes: by what factor each step multiplies the ratio of {words.loss}. Within each "
        "data set, a straight line is fitted to the logarithm of the ratio. The table has the "
        "typical slope, with its 95 % interval. Below 1, the first method gains. "
        "Holm's correction covers the comparisons of one factor."
    )
    if study.primary_factors:
        caption += (
            f" The slopes by {listed(study.primary_factors)} were named beforehand, and all share "
            "one correction. Any others are exploratory."
        )
    columns = {
        "Comparison": PAIR,
        "With": "{step}",
        "Data sets": "{n_datasets}",
        "Factor": TYPICAL,
        "Holm p": "{holm_p:p}",
    }
    slopes = findings.slopes.assign(step=[_step(each, study) for each in findings.slopes["factor"]])
    yield ReportTable("slopes", caption, slopes, columns)


def _levels(
    factor: str, levels: pd.DataFrame, study: StudyDescription, words: Words
) -> Iterator[Block]:
    axis = _axis(factor, study)
    caption = (
        f"The first method's {words.loss} over the second's, against the {axis}. Below 1, "
        "the first is better. A thin line is one data set, averaged over its draws. A large dot is "
        "the typical ratio, and its bar the 95 % interval, which takes "
        f"{MIN_DATASETS} data sets. Within the grey band, the two differ by under a tenth."
    )
    if levels.groupby(["first", "second"])["n_datasets"].nunique().max() > 1:
        caption += " Not all data sets reach each level, so judge the trend by the slope."
    yield Chart(f"sweep-{factor}", caption, partial(_figure, factor, axis, levels, words))
    caption = f"The typical ratio by the {axis}, with its 95 % interval and its data sets."
    columns = {"Comparison": PAIR, "": TYPICAL + "| ({n_datasets})"}
    levels = levels.assign(unit=study.strength_unit if factor == STRENGTH else factor)
    yield ReportTable(f"sweep-{factor}", caption, levels, columns, across="{level:,g} {unit}")


def _figure(factor: str, axis: str, levels: pd.DataFrame, words: Words, sheet: Sheet) -> Figure:
    by_pair = levels.groupby(["first", "second"], sort=False)
    figure, panels = sheet.grid(len(by_pair), panel_height=2.8, most=1 if sheet.is_narrow else 2)
    for panel, (_, rows) in zip(panels, by_pair, strict=True):
        _draw(panel, rows)
        panel.set_title(opening(wrap(words(PAIR, rows.iloc[0]), TITLE_CHARS)))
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
    shade = colour(rows["first"].iloc[0])
    panel.axhspan(*charts.MARGIN, color=charts.MARGIN_COLOUR, linewidth=0)
    panel.axhline(1, color=GREY, linewidth=0.8)
    panel.plot(rows["level"], pd.DataFrame(list(rows["each"])), color=shade, alpha=0.25, lw=0.7)
    panel.vlines(rows["level"], rows["typical_low"], rows["typical_high"], shade, linewidth=2)
    panel.plot(rows["level"], rows["typical"], "o-", color=shade, markersize=6)
