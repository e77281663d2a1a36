"""What training and prediction cost, and the theory of that cost."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from rrlearn.analysis.claims.definitions import Family
from rrlearn.analysis.claims.published import read_published
from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import (
    DATASET_NAME,
    METHOD_NAME,
    Block,
    Chart,
    Folded,
    Heading,
    ReportTable,
)
from rrlearn.report.drawing import MARKERS, Sheet, colour, plain_log_ticks
from rrlearn.report.sections import software
from rrlearn.report.words import Words, binarization_label, listed
from rrlearn.scoring.frames import DATASET, on_datasets
from rrlearn.scoring.pairs import RIPPER_DOUBLE, RIPPER_ONE_VS_ALL, RIPPER_ORDERED
from rrlearn.study.names import MethodId

EXPONENT = "{exponent:.2f} for {method:learner}"


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Each method's CPU time, and what the timing jobs found."""
    if findings.study.recommends:
        return
    yield from software.foreign_times(findings, words)
    yield _totals(findings)
    if "training_s" in findings.timings:
        yield Heading("Training time, within one job")
        yield _training_ratios(findings.timings.dropna(subset="training_s"))
    if len(findings.penalties):
        yield Heading("The cost of more classes")
        yield from _penalties(findings.penalties, words)


def _totals(findings: Findings) -> ReportTable:
    results = findings.results.finished.dropna(subset="fit_cpu_s")
    trained = results[results["method"].isin(list(findings.study.recipes))]
    on_main = on_datasets(trained, findings.study.main_datasets)
    counted_rows = on_main if len(on_main) else trained
    totals = counted_rows.groupby("method", sort=False).agg(
        n_datasets=("dataset", "nunique"),
        models=("models", "mean"),
        fit_cpu_s=("fit_cpu_s", "sum"),
        predict_cpu_s=("predict_cpu_s", "sum"),
    )
    caption = (
        "CPU seconds for one repeat, summed over folds and data sets. Fitting includes preparing "
        "each fold and tuning, but not start-up or compilation. Jobs may have run on different "
        "machines, so take these as a guide."
    )
    columns = {
        "Method": METHOD_NAME,
        "Data sets": "{n_datasets}",
        "Models a fit": "{models:,.0f}",
        "Fitting": "{fit_cpu_s:,.2f}",
        "Predicting": "{predict_cpu_s:,.2f}",
    }
    return ReportTable("cost", caption, totals.reset_index(), columns)


def _training_ratios(timings: pd.DataFrame) -> ReportTable:
    seconds = timings.pivot(index=DATASET, columns="method", values="training_s")
    measured = {
        "double_round_robin_ms": 1000 * seconds[RIPPER_DOUBLE],
        "prepare_ms": 1000 * timings.groupby(DATASET)["prepare_s"].first(),
        "to_one_vs_all": seconds[RIPPER_DOUBLE] / seconds[RIPPER_ONE_VS_ALL],
        "to_ordered": seconds[RIPPER_DOUBLE] / seconds[RIPPER_ORDERED],
    }
    published = read_published(Family.FUERNKRANZ, "runtime").add_prefix("published_")
    table = pd.DataFrame(measured).join(published)
    caption = (
        "The paper's Table 3: the CPU time of RIPPER's double round robin for one fold, and its "
        "ratio to the other two, with the published ratio in brackets. All three share one "
        "preparation of the fold, which is shown apart and is not in the ratios."
    )
    columns = {
        "Data set": DATASET_NAME,
        "Fitting, ms": "{double_round_robin_ms:.1f}",
        "Preparing, ms": "{prepare_ms:.1f}",
        "To one against all": "{to_one_vs_all:.2f}| ({published_to_one_vs_all:.2f})",
        "To ordered": "{to_ordered:.2f}| ({published_to_ordered:.2f})",
    }
    return ReportTable("training-time", caption, table.reset_index(), columns)


def _penalties(table: pd.DataFrame, words: Words) -> Iterator[Block]:
    exponents = []
    savings = []
    for learner, rows in table.groupby("learner", sort=False):
        seconds = rows.pivot(index="classes", columns="method", values="seconds")
        round_robin = seconds[MethodId(learner, "round_robin")]
        one_vs_all = seconds[MethodId(learner, "one_vs_all")]
        savings.append(f"{(round_robin < one_vs_all).sum()} for {words.learner(learner)}")
        exponents.append(words(EXPONENT, rows.iloc[0]))
    yield (
        f"One binary fit on n rows takes time in proportion to n^p, with p = {listed(exponents)}. "
        f"Of the {table['classes'].nunique()} numbers of classes tried, a single round robin is "
        f"cheaper than one against all at {listed(savings)}."
    )

    caption = (
        "The class penalty: the time of all of a binarization's fits over that of one binary fit "
        f"on all {table['rows'].max():,} rows, on synthetic classes of equal size. Marks are "
        "measured in one job; lines are the theory at the fitted p. Computing kernel values is "
        "counted, and preparing the bins is not. The theory takes all binary problems to be "
        "equally hard, whereas the reference fit splits the classes into two mixed halves. All "
        "binarizations of a learner use the same solver."
    )
    yield Chart("class-penalty", caption, partial(_penalty_figure, table, words))

    caption = "The measured class penalty, with the theory's in brackets."
    columns = {
        "Learner": "{method:learner}",
        "Classes": "{classes}",
        "": "{penalty:.2f} ({theory:.2f})",
    }
    named = table.assign(binarization=[method.binarization for method in table["method"]])
    across = "{binarization:binarization}"
    yield Folded("The penalties", [ReportTable("class-penalty", caption, named, columns, across)])


def _penalty_figure(table: pd.DataFrame, words: Words, sheet: Sheet) -> Figure:
    by_learner = table.groupby("learner", sort=False)
    figure, panels = sheet.canvas(3.2, len(by_learner), sharey=True)
    for panel, (_, rows) in zip(panels, by_learner, strict=True):
        by_method = rows.groupby("method", sort=False)
        for marker, (method, line) in zip(MARKERS, by_method, strict=False):
            # The panels share one legend.
            label = binarization_label(method.binarization) if panel is panels[0] else None
            panel.plot(line["classes"], line["theory"], color=colour(method), linewidth=1)
            panel.plot(line["classes"], line["penalty"], marker, color=colour(method), label=label)
        title = f"p = {words(EXPONENT, rows.iloc[0])}"
        panel.set(xscale="log", yscale="log", xlabel="classes", title=title)
        plain_log_ticks(panel.xaxis)
    plain_log_ticks(panels[0].yaxis)
    figure.supylabel("class penalty", size="medium")
    figure.legend(loc="outside lower center", ncols=2 if sheet.is_narrow else 4, frameon=False)
    return figure
