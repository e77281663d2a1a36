"""Any two methods side by side: on each data set, or for a single one on each class."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from rrlearn.analysis.findings import Findings
from rrlearn.metrics.display import shown_value
from rrlearn.report.blocks import Block, PairPicker
from rrlearn.report.scale import Scale
from rrlearn.report.words import Words, dataset_label
from rrlearn.scoring.frames import datasets_of
from rrlearn.stats.intervals import DECIMALS
from rrlearn.study.names import DatasetId


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """It gives no verdict, so that none can disagree with those of the tests."""
    if len(findings.results.methods) < 2:
        return
    yield (
        "This comparison is exploratory. It shows where each method is ahead, however slightly, "
        "and tests nothing: among many pairs, some differ by chance alone. For a test, name the "
        "pair under “comparisons” in a study file."
    )
    if len(findings.results.datasets) > 1:
        yield _by_dataset(findings, words)
    else:
        yield _by_class(findings, words)


def _by_dataset(findings: Findings, words: Words) -> PairPicker:
    results = findings.results
    by_unit = results.main_table(results.methods, "loss")
    main = by_unit.set_axis([dataset_label(DatasetId(*each)) for each in by_unit.index])
    finished = results.finished
    by_row = finished.assign(row=list(map(dataset_label, datasets_of(finished))))
    others = [each for each in results.datasets if each not in findings.study.main_datasets]
    extra = by_row.pivot(index="row", columns="method", values="loss")
    extra = extra.loc[[dataset_label(each) for each in others if not each.variant]]
    values = pd.concat([main, extra]).map(partial(shown_value, words.metric))
    return PairPicker(
        unit="data set",
        units="data sets",
        rows=list(values.index),
        n_main=len(main),
        measure=Scale(words.metric).axis,
        digits=2 if words.metric.is_share else 3,
        higher_is_better=words.metric.higher_is_better,
        methods=_methods(values, findings, words),
        start=_start(findings),
    )


def _by_class(findings: Findings, words: Words) -> PairPicker:
    recall = findings.recall
    rows = list(recall["class"].unique())
    values = 100 * recall.pivot(index="class", columns="method", values="recall").loc[rows]
    return PairPicker(
        unit="class",
        units="classes",
        rows=rows,
        n_main=len(rows),
        measure="recall, %",
        digits=1,
        higher_is_better=True,
        methods=_methods(values, findings, words),
        start=_start(findings),
    )


def _methods(values: pd.DataFrame, findings: Findings, words: Words) -> list[dict[str, Any]]:
    values = values.round(DECIMALS)
    return [
        {
            "name": str(method),
            "label": words.method(method),
            "values": [None if pd.isna(value) else value for value in values[method]],
        }
        for method in findings.results.methods
    ]


def _start(findings: Findings) -> list[str]:
    """The first pair that the page compares, if there is one."""
    for pairs in (findings.comparisons, findings.contrasts):
        if len(pairs):
            return [str(method) for method in pairs[["first", "second"]].iloc[0]]
    return [str(method) for method in findings.results.methods[-2:]]  # baselines come first
