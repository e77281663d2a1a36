"""Whether round robin helps where boosting and bagging do."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import DATASET_NAME, Block, Chart, Folded, ReportTable
from rrlearn.report.drawing import COLOURS, Sheet
from rrlearn.report.words import Words, listed
from rrlearn.study.names import MethodId

CORRELATION = "{x} and {y} for {baseline:learner} (r = {r:.2f})"


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """The correlations of the gains, and the gains themselves."""
    table = findings.correlations
    if table.empty:
        return
    readable = table.assign(x=table["x"].replace("round_robin", "round robin"))
    clear = readable[(table["low"] > 0) | (table["high"] < 0)]
    if len(clear):
        named = listed(words(CORRELATION, row) for row in clear.to_dict("records"))
        yield f"Across data sets, these correlations are clear: {named}."
    else:
        yield "Across data sets, no correlation is clear: each interval includes 0."
    for baseline, rows in table[table["x"] == "round_robin"].groupby("baseline", sort=False):
        if len(rows) > 1:
            yield _scatter(findings.gains, baseline, list(rows["y"]), words)

    caption = (
        "Pearson's correlation across data sets, with Fisher's 95 % interval. A gain is the ratio "
        f"of {words.loss} to the baseline's. Two such ratios share their denominator, which alone "
        "makes them correlate a little."
    )
    columns = {
        "Baseline": "{baseline:method}",
        "Between": "{x} and {y}",
        "Data sets": "{n_datasets}",
        "r": "{r:.2f} [{low:.2f}, {high:.2f}]",
        "r²": "{r2:.2f} [{r2_low:.2f}, {r2_high:.2f}]",
    }
    yield ReportTable("correlations", caption, readable, columns)

    caption = f"Each remedy's {words.loss} over the baseline's. Below 1 it helps."
    columns = {
        "Baseline": "{baseline:method}",
        "Data set": DATASET_NAME,
        "Classes": "{classes:g}",
        "Round robin": "{round_robin:.3f}",
        "Boosting": "{boosting:.3f}",
        "Bagging": "{bagging:.3f}",
    }
    gains = ReportTable("gains", caption, findings.gains, columns)
    yield Folded("The gain on each data set", [gains])


def _scatter(gains: pd.DataFrame, baseline: MethodId, others: list[str], words: Words) -> Chart:
    """Round robin's gain against each of some other columns."""
    rows = gains[gains["baseline"] == baseline]
    caption = (
        "Each dot is a data set, and the line is the least-squares fit. Ratios are of "
        f"{words.loss} to that of {words.method(baseline)}, so lower is a larger gain."
    )
    name = f"gains-{baseline.learner}-{baseline.binarization}"
    return Chart(name, caption, partial(_figure, rows, baseline, others))


def _figure(rows: pd.DataFrame, baseline: MethodId, others: list[str], sheet: Sheet) -> Figure:
    figure, panels = sheet.canvas(2.4, len(others), sharey=True)
    round_robin = "double_round_robin" if baseline.binarization == "ordered" else "round_robin"
    for panel, other in zip(panels, others, strict=True):
        sns.regplot(rows, x=other, y="round_robin", ci=None, color=COLOURS[round_robin], ax=panel)
        label = "classes" if other == "classes" else f"ratio of {other}"
        panel.set(xlabel=label, ylabel="")
    figure.supylabel("ratio of round robin", size="medium")
    return figure
