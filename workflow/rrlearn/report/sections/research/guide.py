"""When a round robin is worth it: its gain by the number of classes, and what that depends on."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rrlearn.analysis.causes import IMBALANCE_STEP
from rrlearn.analysis.findings import Findings
from rrlearn.analysis.traits import MANY_CLASSES, Subset
from rrlearn.report import charts
from rrlearn.report.blocks import TYPICAL, Block, Chart, Heading, ReportTable
from rrlearn.report.drawing import COLOURS, GREY, Sheet, plain_log_ticks, printable
from rrlearn.report.sections.research.dispute import by_verdict
from rrlearn.report.words import Words, listed, opening
from rrlearn.stats.intervals import ALPHA

RANGES = (Subset.FEW_CLASSES, Subset.MANY_CLASSES)
STEPS = {
    "log2_classes": "twice as many classes",
    "weakness": "a learner with twice the loss",
    "imbalance": f"an imbalance that is higher by {IMBALANCE_STEP}",
    "is_ordinal": "ordered classes",
}
CLEAR_CAUSE = "With {step}, the ratio is {factor:.3f} times as large ({low:.3f} to {high:.3f}), so"


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Only a study with enough data sets has it."""
    if findings.learner_gains.empty:
        return
    pairs = findings.by_learner[["first", "second"]]
    by_range = pairs.merge(findings.by_subset[findings.by_subset["subset"].isin(RANGES)])
    advice = [
        f"{opening(subset)}, {by_verdict(by_range[by_range['subset'] == subset], words)}."
        for subset in RANGES
        if subset in set(by_range["subset"])
    ]
    yield from advice
    yield _cost(findings.by_learner, words)
    yield _chart(findings.learner_gains, by_range, words)
    yield _table(findings.by_learner, by_range, words)
    if len(findings.causes):
        yield Heading("What the gain depends on")
        yield from _causes(findings.causes, words)


def _cost(by_learner: pd.DataFrame, words: Words) -> str:
    groups = {
        "trains faster with": by_learner["time_high"] < 1,
        "trains more slowly with": by_learner["time_low"] > 1,
    }
    clauses = [
        f"{clause} {listed(map(words.learner_with_ensemble, by_learner.loc[rows, 'first']))}"
        for clause, rows in groups.items()
        if rows.any()
    ]
    if by_learner["time_ratio"].isna().all():
        return "The training times are from different machines, and are not compared."
    finding = f"Round robin {'. It '.join(clauses)}." if clauses else "Neither is clearly faster."
    return f"Where the {words.loss} does not decide, the cost may. {finding}"


def _table(by_learner: pd.DataFrame, by_range: pd.DataFrame, words: Words) -> ReportTable:
    table = by_range.merge(by_learner[["first", "time_ratio", "time_low", "time_high"]])
    caption = (
        f"Round robin's typical {words.loss} and training time over those of one against all, with "
        "95 % intervals. Holm's correction is applied within each range of classes. The times are "
        "for all data sets and come from different jobs, so take them as a guide."
    )
    columns = {
        "Learner": "{first:learner}",
        "": TYPICAL + "|, {verdict}",
        "Training time": "{time_ratio:.2f}| [{time_low:.2f}, {time_high:.2f}]",
    }
    table["heading"] = table["subset"].map(opening)
    return ReportTable("guide", caption, table, columns, across="{heading} ({n_datasets} sets)")


def _chart(gains: pd.DataFrame, by_range: pd.DataFrame, words: Words) -> Chart:
    caption = (
        "The gain against the number of classes. Each dot is a data set, and below 1 round robin "
        f"is better there. The bars are the typical ratios {listed(RANGES)}, with their 95 % "
        "intervals. The grey band is the margin of equivalence."
    )
    return Chart("gain-by-classes", caption, partial(_figure, gains, by_range, words))


def _figure(gains: pd.DataFrame, by_range: pd.DataFrame, words: Words, sheet: Sheet) -> Figure:
    by_method = by_range.groupby("first", sort=False)
    figure, panels = sheet.grid(len(by_method), panel_height=2.2, most=2 if sheet.is_narrow else 4)
    for panel, (method, ranges) in zip(panels, by_method, strict=True):
        _draw_gains(panel, gains[gains["first"] == method], ranges)
        panel.set_title(printable(words.learner_with_ensemble(method), 20))
    plain_log_ticks(panels[0].xaxis)
    plain_log_ticks(panels[0].yaxis)
    figure.supxlabel("classes", size="medium")
    figure.supylabel("round robin / one against all", size="medium")
    return figure


def _draw_gains(panel: Axes, gains: pd.DataFrame, ranges: pd.DataFrame) -> None:
    panel.axhspan(*charts.MARGIN, color=charts.MARGIN_COLOUR, linewidth=0)
    panel.axhline(1, color=GREY, linewidth=0.8)
    shade = COLOURS["round_robin"]
    panel.plot(gains["classes"], gains["ratio"], ".", color=shade, alpha=0.5, markeredgewidth=0)
    for row in ranges.itertuples():
        has_many = row.subset == Subset.MANY_CLASSES
        classes = gains.loc[(gains["classes"] >= MANY_CLASSES) == has_many, "classes"]
        span = [classes.min(), classes.max()]
        panel.fill_between(span, row.typical_low, row.typical_high, color="k", alpha=0.2, lw=0)
        panel.plot(span, [row.typical] * 2, color="black", linewidth=1.2)
    panel.set(xscale="log", yscale="log")


def _causes(causes: pd.DataFrame, words: Words) -> Iterator[Block]:
    table = causes.assign(step=causes["cause"].map(STEPS).str.replace("loss", words.loss))
    is_clear = table["holm_p"] < ALPHA
    sentences = [
        f"{words(CLEAR_CAUSE, row)} round robin fares {'better' if row['factor'] < 1 else 'worse'}."
        for row in table[is_clear].to_dict("records")
    ]
    if not is_clear.all():
        sentences.append(f"No effect is shown for {listed(table.loc[~is_clear, 'step'])}.")
    yield " ".join(sentences)
    caption = (
        "How each cause changes the ratio of round robin to one against all, with the others held "
        "still, and its 95 % interval. The model is Huber's regression on all learners and data "
        "sets, with errors from a jackknife over the data sets. A learner's weakness is the "
        f"{words.loss} of both its binarizations, relative to the other learners' on that data "
        "set. Imbalance is 1 − the classes' normalized entropy. An effect counts as shown if "
        f"Holm's p is below {ALPHA}. These are associations, and no proof of a cause."
    )
    columns = {
        "With": "{step}",
        "Factor": "{factor:.3f} [{low:.3f}, {high:.3f}]",
        "p": "{p:p}",
        "Holm p": "{holm_p:p}",
    }
    yield ReportTable("causes", caption, table, columns)
