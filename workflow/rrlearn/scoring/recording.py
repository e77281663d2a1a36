"""From the predictions on one data set to its record, and that record's stored form."""

from dataclasses import replace
from typing import Any

import numpy as np

from rrlearn.data.splitters import Unit
from rrlearn.evaluation.predictions import FoldRecord
from rrlearn.metrics.display import load_metric
from rrlearn.multiclass.base import Description
from rrlearn.parts import METRICS
from rrlearn.scoring.calibration import binned
from rrlearn.scoring.record import DatasetRecord
from rrlearn.scoring.runs import ProbabilitySummary, Run, Runs
from rrlearn.scoring.sizes import Sizes, sizes_of
from rrlearn.study.description import DatasetDescription
from rrlearn.study.names import DatasetId, MethodId
from rrlearn.support import storage

TOP_K = (2, 3, 5)
LOSS_STEPS = 256  # a row's loss is stored as its square root, in so many steps to 1
SECONDS_DECIMALS = 5
BIN_DECIMALS = 3
# The field of a run that each of the stored columns holds. All methods share them.
SHARED_COLUMNS = {
    "row": "row",
    "fold": "fold",
    "label": "truth",
    "weight": "weight",
    "unit": "unit",
}


def record_of(runs: Runs, dataset: DatasetDescription, folds: int) -> DatasetRecord:
    """`folds` is the number that the study asks for."""
    with_rules = [method for method in runs.rules if method.binarization.endswith("round_robin")]
    return DatasetRecord(
        id=dataset.id,
        checksum=runs.data.checksum(),
        classes=runs.classes,
        class_sizes=np.bincount(runs.data.labels).tolist(),
        sizes=sizes_of(runs.data, runs.any_run, dataset, folds),
        unit=runs.data.outer_splitter.unit,
        by_method={
            method: [_summarized(run, runs) for run in own]
            for method, own in runs.by_method.items()
        },
        environments={method: runs.environments.get(method, []) for method in runs.by_method},
        rules={method: runs.rules[method] for method in with_rules[:1]},
    )


def _summarized(run: Run, runs: Runs) -> Run:
    losses = {}
    row_losses = {}
    if all(record["gives_probabilities"] for record in run.records):
        for name in METRICS:
            metric = load_metric(name)
            if metric.needs_probabilities:
                losses[name] = run.loss(metric)
            if metric.row_losses:
                row_losses[name] = _from_steps(_to_steps(metric.row_losses(run)))
    bins = binned(run, runs.units_of(run), run.weight)
    summary = ProbabilitySummary(
        ranks={f"top{k}_pct": 100 * run.top(k) for k in TOP_K} | {"mean_rank": run.mean_rank},
        calibration={name: sums.round(BIN_DECIMALS).tolist() for name, sums in bins.items()},
        losses=losses,
        row_losses=row_losses,
    )
    records = list(map(_as_kept, run.records))
    return replace(run, probabilities=np.empty(0), records=records, summary=summary)


def _as_kept(record: FoldRecord) -> FoldRecord:
    kept = record.copy()
    kept.pop("setup", None)
    return kept | FoldRecord(
        fit_cpu_s=round(record["fit_cpu_s"], SECONDS_DECIMALS),
        predict_cpu_s=round(record["predict_cpu_s"], SECONDS_DECIMALS),
    )


def _to_steps(losses: np.ndarray) -> np.ndarray:
    return np.rint(LOSS_STEPS * np.sqrt(losses)).astype(np.uint16)


def _from_steps(steps: np.ndarray) -> np.ndarray:
    return (steps.astype(np.float32) / LOSS_STEPS) ** 2


def to_stored(record: DatasetRecord) -> storage.Contents:
    """docs/stored-results.md gives the format."""
    tested = record.tested
    columns = {"repeat": np.repeat(np.arange(len(tested)), [len(run.row) for run in tested])}
    for name, field in SHARED_COLUMNS.items():
        columns[name] = np.concatenate([getattr(run, field) for run in tested])
    if record.unit is Unit.ROW:
        del columns["unit"]
    n_classes = len(record.classes)
    methods = {}
    for method, runs in record.by_method.items():
        # Most rows are right, and zeros take hardly any room.
        misses = (np.concatenate([run.predicted for run in runs]) - columns["label"]) % n_classes
        columns[f"miss:{method}"] = misses.astype(np.min_scalar_type(n_classes))
        for metric in runs[0].summary.row_losses:
            losses = np.concatenate([run.summary.row_losses[metric] for run in runs])
            columns[f"{metric}:{method}"] = _to_steps(losses)
        methods[str(method)] = {
            "environments": record.environments[method],
            "repeats": [
                {
                    "folds": run.records,
                    "losses": run.summary.losses,
                    "ranks": run.summary.ranks,
                    "calibration": run.summary.calibration,
                }
                for run in runs
            ],
        }
    about = {
        "dataset": record.id.name,
        "protocol": record.id.protocol,
        "checksum": record.checksum,
        "classes": record.classes,
        "class_sizes": record.class_sizes,
        "sizes": record.sizes._asdict(),
        "unit": record.unit,
        "methods": methods,
        "rules": {str(method): rules for method, rules in record.rules.items()},
    }
    return storage.Contents(columns, about)


def from_stored(columns: storage.Columns, about: storage.Record) -> DatasetRecord:
    """The reverse of `to_stored`."""
    columns = {"unit": columns["row"]} | columns
    starts = np.flatnonzero(np.diff(columns["repeat"])) + 1
    by_repeat = {name: np.split(column, starts) for name, column in columns.items()}

    def run_of(method: str, repeat: int, stored: dict[str, Any]) -> Run:
        shared = {field: by_repeat[name][repeat] for name, field in SHARED_COLUMNS.items()}
        misses = by_repeat[f"miss:{method}"][repeat]
        row_losses = {
            metric: _from_steps(by_repeat[f"{metric}:{method}"][repeat])
            for metric in stored["losses"]
            if f"{metric}:{method}" in columns
        }
        return Run(
            **shared,
            predicted=(shared["truth"] + misses) % len(about["classes"]),
            probabilities=np.empty(0),
            records=stored["folds"],
            summary=ProbabilitySummary(
                stored["ranks"], stored["calibration"], stored["losses"], row_losses
            ),
        )

    methods = about["methods"].items()
    return DatasetRecord(
        id=DatasetId(about["dataset"], about["protocol"]),
        checksum=about["checksum"],
        classes=about["classes"],
        class_sizes=about["class_sizes"],
        sizes=Sizes(**about["sizes"]),
        unit=Unit(about["unit"]),
        by_method={
            MethodId.parse(name): [run_of(name, *each) for each in enumerate(own["repeats"])]
            for name, own in methods
        },
        environments={MethodId.parse(name): own["environments"] for name, own in methods},
        rules={
            MethodId.parse(name): [Description(*each) for each in own]
            for name, own in about["rules"].items()
        },
    )
