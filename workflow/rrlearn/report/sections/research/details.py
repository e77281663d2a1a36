"""What some claims and questions show beside their verdicts."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from rrlearn.analysis.claims.definitions import Family, read_claims
from rrlearn.analysis.claims.published import read_published
from rrlearn.analysis.findings import Findings
from rrlearn.report import charts
from rrlearn.report.blocks import DATASET_NAME, METHOD_NAME, Block, Chart, ReportTable, estimate
from rrlearn.report.drawing import MARKERS, Sheet, colour, plain_log_ticks
from rrlearn.report.sections.research import comparisons
from rrlearn.report.words import Words
from rrlearn.scoring.frames import DATASET
from rrlearn.scoring.paired import tests_of
from rrlearn.scoring.pairs import RIPPER_DOUBLE, RIPPER_ONE_VS_ALL, RIPPER_ORDERED
from rrlearn.scoring.recording import TOP_K

ERROR = {"Error, %": "{error_pct:.2f}"}
WORK = {"Models asked a row": "{evaluations_per_row:.1f}", "Seconds": "{predict_cpu_s:.3f}"}
RANKS = {f"In the top {k}, %": f"{{top{k}_pct:.1f}}" for k in TOP_K}
SIZES = {
    "Models": "{models:,.0f}",
    "Rules a model": "{rules_per_model:.1f}",
    "Conditions a model": "{conditions_per_model:.1f}",
    "All conditions": "{conditions:,.0f}",
}


def _two_readings_of_ordered(findings: Findings, words: Words) -> Iterator[Block]:
    if len(findings.comparisons.ordered):
        caption = (
            "The paper defines ordered binarization strictly, with only the later classes as "
            "negatives. But its figures come from RIPPER's own mode, which keeps the rows that no "
            "rule covers."
        )
        yield from comparisons.evidence("ordered", caption, findings.comparisons.ordered, words)


def _mcnemar(findings: Findings, words: Words) -> Iterator[Block]:
    tests = tests_of(findings.scores.tests, RIPPER_DOUBLE, RIPPER_ORDERED)
    tests = tests.merge(read_published(Family.FUERNKRANZ, "mcnemar").reset_index())
    caption = (
        "RIPPER's double round robin against its ordered mode, by McNemar's test. In Fürnkranz's "
        "marks, ++ is better at p < 0.01, + is better at p < 0.05, and = is neither."
    )
    columns = {
        "Data set": DATASET_NAME,
        "Difference in error, points": "{difference_pct:+.2f}",
        "p": "{mcnemar_p:p}",
        "Published mark": "{mark}",
    }
    if len(tests):
        yield ReportTable("mcnemar", caption, tests, columns)


def _correlations(findings: Findings, words: Words) -> Iterator[Block]:
    table = findings.papers.correlations.replace("round_robin", "round robin")
    caption = (
        "Pearson's correlation of two gains across the data sets, or of a gain and the number of "
        f"classes. A gain is the ratio of {words.loss} to the baseline's. Two such ratios share "
        "their denominator, which alone makes them correlate a little."
    )
    columns = {
        "Baseline": "{baseline:method}",
        "Between": "{x} and {y}",
        **estimate("r", "r", "low", "high", 2),
        "r²": "{r2:.2f}",
    }
    if len(table):
        yield ReportTable("correlations", caption, table, columns)


def _training_times(findings: Findings, words: Words) -> Iterator[Block]:
    timings = findings.papers.timings.dropna(subset="training_s")
    seconds = timings.pivot(index=DATASET, columns="method", values="training_s")
    measured = {
        "double_round_robin_ms": 1000 * seconds[RIPPER_DOUBLE],
        "to_one_vs_all": seconds[RIPPER_DOUBLE] / seconds[RIPPER_ONE_VS_ALL],
        "to_ordered": seconds[RIPPER_DOUBLE] / seconds[RIPPER_ORDERED],
    }
    published = read_published(Family.FUERNKRANZ, "runtime").add_prefix("published_")
    table = pd.DataFrame(measured).join(published).reset_index()
    caption = (
        "The CPU time of RIPPER's double round robin for one fold, and its ratios to the other "
        "two, beside Fürnkranz's Table 3. The preparation of the fold is not counted."
    )
    columns = {
        "Data set": DATASET_NAME,
        "Milliseconds": "{double_round_robin_ms:.1f}",
        "To one against all": "{to_one_vs_all:.2f}",
        "Published": "{published_to_one_vs_all:.2f}",
        "To ordered": "{to_ordered:.2f}",
        "Published, to ordered": "{published_to_ordered:.2f}",
    }
    yield ReportTable("training-time", caption, table, columns)


def _class_penalty(findings: Findings, words: Words) -> Iterator[Block]:
    table = findings.papers.penalties
    caption = (
        "The class penalty: the time of all of a scheme's fits over that of one binary fit on all "
        f"{table['rows'].max():,} rows, on synthetic classes of equal size. One fit on n rows "
        "takes time in proportion to n^p. The marks are measured, and the lines are the theory at "
        "the fitted p, which takes all binary problems to be equally hard. The table's published "
        "value is that theory's."
    )
    yield Chart("class-penalty", caption, partial(_penalty_figure, table, words))


def _penalty_figure(table: pd.DataFrame, words: Words, sheet: Sheet) -> Figure:
    by_learner = table.groupby("learner", sort=False)
    figure, panels = sheet.canvas(3.2, len(by_learner), sharey=True)
    for panel, (_, rows) in zip(panels, by_learner, strict=True):
        by_method = rows.groupby("method", sort=False)
        for marker, (method, line) in zip(MARKERS, by_method, strict=False):
            label = words.scheme(method) if panel is panels[0] else None  # they share one legend
            panel.plot(line["classes"], line["theory"], color=colour(method), linewidth=1)
            panel.plot(line["classes"], line["penalty"], marker, color=colour(method), label=label)
        title = words("p = {exponent:.2f} for {method:learner}", rows.iloc[0])
        panel.set(xscale="log", yscale="log", xlabel="classes", title=title)
        plain_log_ticks(panel.xaxis)
    plain_log_ticks(panels[0].yaxis)
    figure.supylabel("class penalty", size="medium")
    figure.legend(loc="outside lower center", ncols=2 if sheet.is_narrow else 4, frameon=False)
    return figure


def _means(
    question: str, columns: dict[str, str], findings: Findings, words: Words
) -> Iterator[Block]:
    """Of the methods that a question compares."""
    methods = [method for check in read_claims()[question].checks for method in check.ratio.methods]
    results = findings.on_main(findings.results.finished)
    means = results[results["method"].isin(methods)].groupby("method").mean(numeric_only=True)
    columns = {"Method": METHOD_NAME} | columns
    caption = "Means over the data sets."
    yield ReportTable(f"{question.lower()}-means", caption, means.reset_index(), columns)


def _decoders(findings: Findings, words: Words) -> Iterator[Block]:
    yield from _means("Q1", ERROR | {"Log loss": "{log_loss:.3f}"}, findings, words)
    counts = findings.on_main(findings.scores.calibration)
    decoders = ("default", "weighted_vote", "hastie_tibshirani", "wu_lin_weng")
    methods = map(RIPPER_DOUBLE.decoded_by, decoders)
    if calibrated := [method for method in methods if method in set(counts["method"])]:
        yield charts.calibration(counts, calibrated, words)


def _threads(findings: Findings, words: Words) -> Iterator[Block]:
    table = findings.papers.timings.dropna(subset="two_threads_s")
    caption = (
        "One fold's fit: elapsed seconds, the best of seven, and memory in kB beyond the prepared "
        f"fold. The machine had {table['processors'].min():.0f} processors."
    )
    columns = {
        "Data set": DATASET_NAME,
        "Method": METHOD_NAME,
        "One thread": "{one_thread_s:.4f}",
        "Two threads": "{two_threads_s:.4f}",
        "Largest model": "{largest_model_kb:,.0f}",
        "Whole fit": "{whole_fit_kb:,.0f}",
    }
    yield ReportTable("threads", caption, table, columns)


DETAILS: dict[str, Callable[[Findings, Words], Iterable[Block]]] = {
    "F1": _two_readings_of_ordered,
    "F2": _mcnemar,
    "F5": _correlations,
    "F8": _training_times,
    "F9": _class_penalty,
    "Q1": _decoders,
    "Q2": partial(_means, "Q2", ERROR | WORK),
    "Q3": partial(_means, "Q3", RANKS | {"Mean rank": "{mean_rank:.2f}"}),
    "Q6": partial(_means, "Q6", SIZES),
    "Q7": _threads,
}
