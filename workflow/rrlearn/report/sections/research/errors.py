"""Each method's error on each data set, beside the published one."""

from collections import defaultdict
from collections.abc import Iterator
from math import ceil

import numpy as np
import pandas as pd

from rrlearn.analysis.claims.definitions import Family
from rrlearn.analysis.claims.published import read_published
from rrlearn.analysis.findings import Findings
from rrlearn.metrics.display import ERROR_PCT, column_of, metrics_by_column
from rrlearn.report.blocks import (
    DATASET_NAME,
    METHOD_NAME,
    RATIO,
    Block,
    Folded,
    Heading,
    ReportTable,
)
from rrlearn.report.scale import Scale
from rrlearn.report.sections.research import comparisons
from rrlearn.report.words import Words, dataset_label, listed, opening
from rrlearn.scoring.frames import DATASET
from rrlearn.scoring.pairs import RIPPER_DOUBLE, RIPPER_ORDERED, RIPPER_STRICT
from rrlearn.study.description import Status
from rrlearn.study.names import DatasetId, MethodId

MAX_COLUMNS = 6


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """The errors, and how close they come to the papers'."""
    study = findings.study
    if study.recommends:
        return
    published = findings.published
    if len(published):
        yield (
            f"{len(published)} of these error rates have been published, and "
            f"{published['beyond_noise'].sum()} of them differ from ours by more than sampling "
            "noise."
        )
    if study.excluded:
        yield f"Not run: {listed(map(dataset_label, study.excluded))}."
    trained = findings.results.table[findings.results.table["method"].isin(list(study.recipes))]
    if study.metric != "error":
        yield from _metric_tables(trained, study.metric, words)
    yield from _error_tables(trained, published)
    metrics = all_metrics(findings.results.table)
    yield Folded("With intervals, other metrics and all decoders", [metrics])
    if len(findings.fidelity):
        yield _fidelity(findings.fidelity)
    if Family.FUERNKRANZ in study.claim_families:
        yield from _marks(findings.by_dataset)
    if len(findings.ordered):
        yield from _two_readings_of_ordered(findings, words)


def all_metrics(results: pd.DataFrame) -> ReportTable:
    """A column for each metric, and a row for each data set and method."""
    metrics = metrics_by_column()
    not_shares = [metric.label for metric in metrics.values() if not metric.is_share]
    caption = (
        f"All metrics, in % but for {listed(not_shares)}. The error has Wilson's 95 % interval, "
        "which covers the choice of test rows alone. A method that only votes has the "
        "probabilities of another of its decoders, or else a dash."
    )
    columns = {
        "Data set": DATASET_NAME,
        "Method": METHOD_NAME,
        "Error": "{error_pct:.2f} [{error_low_pct:.2f}, {error_high_pct:.2f}]",
        "Accuracy": "{accuracy_pct:.2f}",
    }
    if len(results[DATASET].drop_duplicates()) == 1:
        del columns["Data set"]
    del metrics[ERROR_PCT]
    for column, metric in metrics.items():
        digits = 2 if metric.is_share else 3
        columns[opening(metric.label)] = f"{{{column}:.{digits}f}}"
    table = results[[*DATASET, "method", ERROR_PCT, "error_low_pct", "error_high_pct", *metrics]]
    table = table.assign(accuracy_pct=100 - table[ERROR_PCT])
    return ReportTable("metrics", caption, table, columns)


def _error_tables(results: pd.DataFrame, published: pd.DataFrame) -> Iterator[ReportTable]:
    cell = [*DATASET, "method"]
    merged = results.merge(published[[*cell, "published_pct", "beyond_noise"]], "left", on=cell)
    table = merged[[*cell, "error_pct", "published_pct"]].assign(
        mark=np.where(merged["beyond_noise"].eq(True), "†", ""),
        constant=np.where(merged["constant"].eq(True), "‡", ""),
        problem=merged["status"].where(merged["status"] != Status.DONE),
    )
    caption = "Error in %, averaged over the repeats."
    if len(published):
        caption += (
            " The published rate is in brackets, and † marks a gap beyond the 95 % interval for "
            "two samples of that size. C4.5 stands beside the paper's C5.0."
        )
    if table["constant"].any():
        caption += (
            " A method with ‡ does no better than a constant classifier: it predicts one class, or "
            "has at least the majority class's error."
        )
    columns = {
        "Data set": DATASET_NAME,
        "": "{error_pct:.2f}|{mark}{constant}| ({published_pct:.2f})| {problem}",
    }
    yield from _by_method("errors", caption, table, columns)


def _metric_tables(results: pd.DataFrame, metric: str, words: Words) -> Iterator[ReportTable]:
    column = column_of(metric)
    table = results[[*DATASET, "method", column]].dropna(subset=column)
    scale = Scale(words.metric)
    caption = opening(f"{scale.axis}, averaged over the repeats.")
    columns = {"Data set": DATASET_NAME, "": f"{{{column}:.{scale.digits}f}}"}
    yield from _by_method(metric, caption, table, columns)


def _by_method(
    name: str, caption: str, table: pd.DataFrame, columns: dict[str, str]
) -> Iterator[ReportTable]:
    for number, group in enumerate(_column_groups(list(table["method"].unique())), 1):
        rows = table[table["method"].isin(group)]
        yield ReportTable(f"{name}-{number}", caption, rows, columns, across=METHOD_NAME)


def _column_groups(methods: list[MethodId]) -> list[list[MethodId]]:
    """Tables narrow enough to print, which keep a learner's methods together where they can."""
    by_learner = defaultdict(list)
    for method in methods:
        by_learner[method.learner].append(method)
    groups: list[list[MethodId]] = []
    for related in by_learner.values():
        n_parts = ceil(len(related) / MAX_COLUMNS)
        for part in np.array_split(np.array(related), n_parts):
            if not groups or len(groups[-1]) + len(part) > MAX_COLUMNS:
                groups.append([])
            groups[-1].extend(part)
    return groups


def _fidelity(fidelity: pd.DataFrame) -> ReportTable:
    caption = (
        "How close each method comes to the papers: the geometric mean of measured over "
        "published error, with its 95 % interval."
    )
    columns = {
        "Method": METHOD_NAME,
        "Data sets": "{n_datasets}",
        "Measured / published": RATIO,
        "Beyond noise": "{beyond_noise}",
    }
    return ReportTable("fidelity", caption, fidelity, columns)


def _marks(tests: pd.DataFrame) -> Iterator[Block]:
    tests = tests[(tests["first"] == RIPPER_DOUBLE) & (tests["second"] == RIPPER_ORDERED)]
    tests = tests.merge(read_published(Family.FUERNKRANZ, "mcnemar").reset_index())
    if tests.empty:
        return
    tests["measured"] = [_mark(test.mcnemar_p, test.difference_pct) for test in tests.itertuples()]
    caption = (
        "McNemar's marks for RIPPER's double round robin against its ordered mode: ++ is better "
        "at p < 0.01, + at p < 0.05, − is worse, and = is no significant difference."
    )
    columns = {
        "Data set": DATASET_NAME,
        "p": "{mcnemar_p:p}",
        "Measured": "{measured}",
        "Published": "{mark}",
    }
    table = tests[[*DATASET, "mcnemar_p", "measured", "mark"]]
    yield ReportTable("mcnemar", caption, table, columns)


def _mark(p: float, difference: float) -> str:
    sign = "+" if difference < 0 else "−"
    if p < 0.01:
        return sign + sign
    if p < 0.05:
        return sign
    return "="


def _two_readings_of_ordered(findings: Findings, words: Words) -> Iterator[Block]:
    yield Heading("Two readings of “ordered”")
    sentences = [
        "The paper defines ordered binarization with only the later classes as negatives, but its "
        "figures come from RIPPER's own mode, which keeps the rows that no rule covers."
    ]
    for comparison in findings.ordered.to_dict("records"):
        sentences += comparisons.sentences(comparison, words)
    yield " ".join(sentences)
    errors = findings.results.table.pivot(index=DATASET, columns="method", values=ERROR_PCT)
    errors = errors.reindex(columns=[RIPPER_ORDERED, RIPPER_STRICT, RIPPER_DOUBLE]).dropna()
    if len(errors):
        gaps = (errors[RIPPER_ORDERED] - errors[RIPPER_STRICT]).abs()
        dataset = DatasetId(*gaps.idxmax())
        ordered, strict, double = errors.loc[dataset]
        yield (
            f"The two differ most on {dataset_label(dataset)}: {ordered:.1f} % error in RIPPER's "
            f"mode and {strict:.1f} % by the definition, against {double:.1f} % for the double "
            "round robin."
        )
    yield from comparisons.summary(
        "ordered", "The ratios, with 95 % intervals.", findings.ordered, words
    )
