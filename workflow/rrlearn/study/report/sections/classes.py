"""Round robin's gain by the number of classes, and what else goes with that gain."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rrlearn.study.analysis.causes import IMBALANCE_STEP
from rrlearn.study.analysis.findings import Findings
from rrlearn.study.analysis.results import MANY_CLASSES, Subset
from rrlearn.study.report import charts, effects
from rrlearn.study.report.blocks import Block, Chart, Folded, ReportTable, estimate
from rrlearn.study.report.drawing import GREY, Sheet, plain_log_ticks, wrap
from rrlearn.study.report.words import Words, listed

RANGES = (Subset.FEW_CLASSES, Subset.MANY_CLASSES)
STEPS = {
    "log2_classes": "twice as many classes",
    "weakness": "a learner with twice the loss",
    "imbalance": f"an imbalance that is higher by {IMBALANCE_STEP}",
    "is_ordinal": "ordered classes",
}


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Show the gain against the number of classes, if the study has enough data sets."""
    if findings.papers.learner_gains.empty:
        return
    pairs = findings.comparisons.by_learner[["first", "second"]]
    by_range = pairs.merge(
        findings.comparisons.by_subset[findings.comparisons.by_subset["subset"].isin(RANGES)]
    )
    caption = (
        f"Round robin's {words.loss} over that of one against all. Each dot is a data set, and "
        f"below 1 round robin is ahead there. The bars are the typical ratios {listed(RANGES)}, "
        f"with their 95 % intervals. {effects.BAND}"
    )
    draw = partial(_figure, findings.papers.learner_gains, by_range, words)
    yield Chart("gain-by-classes", caption, draw)
    caption = "Round robin against one against all. Each range of classes has its own correction."
    columns = {"Learner": "{first:learner}", "Judged": "{subset}", **effects.ON_A_SUBSET}
    yield ReportTable("guide", caption, by_range, columns)
    if len(findings.papers.causes):
        yield Folded("What else goes with the gain", [_causes(findings.papers.causes, words)])


def _figure(gains: pd.DataFrame, by_range: pd.DataFrame, words: Words, sheet: Sheet) -> Figure:
    by_method = by_range.groupby("first", sort=False)
    figure, panels = sheet.grid(len(by_method), panel_height=1.9, most=2 if sheet.is_narrow else 5)
    for panel, (method, ranges) in zip(panels, by_method, strict=True):
        _draw_gains(panel, gains[gains["first"] == method], ranges)
        panel.set_title(wrap(words.learner_with_ensemble(method), 20))
    plain_log_ticks(panels[0].xaxis)
    plain_log_ticks(panels[0].yaxis)
    figure.supxlabel("classes", size="medium")
    figure.supylabel("round robin / one against all", size="medium")
    return figure


def _draw_gains(panel: Axes, gains: pd.DataFrame, ranges: pd.DataFrame) -> None:
    panel.axhspan(*charts.MARGIN, color=charts.MARGIN_COLOUR, linewidth=0)
    panel.axhline(1, color=GREY, linewidth=0.8)
    panel.plot(gains["classes"], gains["ratio"], ".", color=GREY, alpha=0.5, markeredgewidth=0)
    for row in ranges.itertuples():
        has_many = row.subset == Subset.MANY_CLASSES
        classes = gains.loc[(gains["classes"] >= MANY_CLASSES) == has_many, "classes"]
        span = [classes.min(), classes.max()]
        panel.fill_between(span, row.typical_low, row.typical_high, color="k", alpha=0.2, lw=0)
        panel.plot(span, [row.typical] * 2, color="black", linewidth=1.2)
    panel.set(xscale="log", yscale="log")


def _causes(causes: pd.DataFrame, words: Words) -> ReportTable:
    table = causes.assign(step=causes["cause"].map(STEPS).str.replace("loss", words.loss))
    caption = (
        "The factor by which each step changes the ratio of round robin to one against all, with "
        "the others held still. Below 1, round robin gains. This is Huber's regression on all "
        "learners and data sets, with a jackknife over the data sets. Imbalance is 1 − the "
        "classes' normalized entropy. These are associations, and no proof of a cause."
    )
    factor = estimate("Factor", "factor", "low", "high", 3)
    columns = {"With": "{step}", **factor, "Corrected p": "{holm_p:p}"}
    return ReportTable("causes", caption, table, columns)
