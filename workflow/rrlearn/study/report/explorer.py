"""All results as data for the page, in which the reader picks what to see."""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rrlearn.methods.metrics.display import ERROR_PCT, column_of, metrics_by_column
from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.findings import Findings
from rrlearn.study.description import Status
from rrlearn.study.names import DatasetId, Pair
from rrlearn.study.report.blocks import Block, Explorer
from rrlearn.study.report.effects import Scale
from rrlearn.study.report.words import Words, dataset_label
from rrlearn.study.results.frames import datasets_of
from rrlearn.study.stats.intervals import DECIMALS
from rrlearn.study.stats.verdicts import Outcome

COSTS = {"fit_cpu_s": "Training, CPU seconds", "predict_cpu_s": "Predicting, CPU seconds"}


class Additions(NamedTuple):
    """What the explorer shows beside the study's own methods and pairs."""

    results: pd.DataFrame  # all rows of results.csv
    confusions: dict[tuple[DatasetId, MethodId], np.ndarray]  # of those that are no method's
    pairs: list[Pair]  # with which to start, if the study has none


def section(findings: Findings, words: Words, added: Additions | None = None) -> Iterator[Block]:
    """Yield the explorer, which explorer.js brings to life."""
    study = findings.study
    added = added or Additions(findings.results.table, {}, [])
    results = added.results[added.results["status"] == Status.DONE]
    methods = [
        {"name": str(method), "label": words.method(method)}
        for method in results["method"].unique()
    ]
    classes = {record.id: record.classes for record in findings.stored.records}
    datasets = [
        {
            "name": dataset.listed,
            "label": dataset_label(dataset),
            "isMain": dataset in study.main_datasets,
        }
        for dataset in findings.results.datasets
    ]
    metrics = _metrics(results, first=column_of(study.metric))
    values = results[[metric["name"] for metric in metrics]].round(DECIMALS)
    confusions = _confusions(findings, added)
    cells: dict[str, dict[str, Any]] = {dataset.listed: {} for dataset in classes}
    rows = zip(datasets_of(results), results["method"], values.to_dict("records"), strict=True)
    for dataset, method, row in rows:
        known = {name: value for name, value in row.items() if pd.notna(value)}
        cells[dataset.listed][str(method)] = known | confusions[dataset, method]
    data = {
        "datasets": datasets,
        "methods": methods,
        "metrics": metrics,
        "classes": {dataset.listed: names for dataset, names in classes.items()},
        "results": cells,
        "tests": dict(_tests(findings)),
    }
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), mtime=0)
    text = "Pick what to see. The page's address keeps your choice, so you can copy it as a link."
    if n_extra := len(datasets) - len(study.main_datasets):
        text += f" Of the {len(datasets)} data sets, {n_extra} are extra, and unticked at first."
    if n_decoded := sum(study.trained(name) != name for name in findings.results.methods):
        text += f" Of the {len(methods)} methods, {n_decoded} only give another a new decoder."
    yield text
    yield Explorer(datasets, methods, metrics, _start(findings, added), b64encode(packed).decode())


def _metrics(results: pd.DataFrame, first: str) -> list[dict[str, Any]]:
    """List the metrics that some method has."""
    metrics = {}
    for name, metric in metrics_by_column().items():
        digits = 2 if metric.is_share else 3
        metrics[name] = (Scale(metric).heading, digits, metric.higher_is_better)
    metrics |= {name: (label, 3, False) for name, label in COSTS.items()}
    return [
        dict(zip(("name", "label", "digits", "higherIsBetter"), (name, *shown), strict=True))
        for name, shown in ({first: metrics[first]} | metrics).items()
        if results[name].notna().any()
    ]


def _confusions(findings: Findings, added: Additions) -> dict[Any, dict[str, list[int]]]:
    """Give the filled cells of each confusion matrix, on the first repeat."""
    matrices = {key: counts.ravel() for key, counts in added.confusions.items()}
    for record in findings.stored.records:
        for method, (run, *_) in record.by_method.items():
            places = run.truth.astype(int) * len(record.classes) + run.predicted
            matrices[record.id, method] = np.bincount(places)
    # The steps from one cell to the next compress better than the cells' places would.
    return {
        key: {
            "steps": np.diff(np.flatnonzero(flat), prepend=0).tolist(),
            "counts": flat[flat > 0].tolist(),
        }
        for key, flat in matrices.items()
    }


def _tests(findings: Findings) -> Iterator[tuple[str, list[Any]]]:
    """Yield each test's 90 % interval, its two p-values and its verdict, in both directions."""
    of_errors = {"low90_pct": "low90", "high90_pct": "high90", "mcnemar_p": "p"}
    tables = {
        column_of(findings.study.metric): findings.comparisons.loss_by_dataset,
        ERROR_PCT: findings.comparisons.by_dataset.rename(columns=of_errors),
    }
    for metric, tests in tables.items():
        for test in tests.itertuples():
            low, high, *p_values = (
                None if pd.isna(value) else round(value, 5)
                for value in (test.low90, test.high90, test.p, test.corrected_t_p)
            )
            flipped = [end and -end for end in (high, low)]
            outcome = Outcome(test.outcome)
            key = f"{metric} {DatasetId(test.dataset, test.protocol).listed}"
            yield f"{key} {test.first} {test.second}", [low, high, *p_values, outcome]
            yield f"{key} {test.second} {test.first}", [*flipped, *p_values, outcome.reversed()]


def _start(findings: Findings, added: Additions) -> list[str]:
    """Give the first pair that the page compares, or else any two methods."""
    tables = (findings.comparisons.named, findings.comparisons.by_learner)
    pairs = [(row.first, row.second) for table in tables for row in table.itertuples()]
    methods = findings.results.methods
    return list(map(str, [*pairs, *added.pairs, (methods[-1], methods[0])][0]))
