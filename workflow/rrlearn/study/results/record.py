"""The record of one data set: all that the analysis needs of its results, and no feature."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import entropy

from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import Unit
from rrlearn.methods.metrics.base import MIN_PROBABILITY
from rrlearn.methods.metrics.display import load_metric
from rrlearn.methods.multiclass.base import Description
from rrlearn.methods.names import PROBABILITY_DECODERS, MethodId
from rrlearn.parts import METRICS
from rrlearn.study.description import DatasetDescription
from rrlearn.study.evaluation.predictions import FoldRecord
from rrlearn.study.names import HOLD_OUT, DatasetId
from rrlearn.study.results.runs import (
    ProbabilitySummary,
    Run,
    Runs,
    binned,
    calibrated,
    find_untested,
    find_untrained,
    used_rows,
)
from rrlearn.study.stats.intervals import Units
from rrlearn.support import storage
from rrlearn.support.errors import InputError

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


class Sizes(NamedTuple):
    """The figures on rows and classes are of the sample, if there is one."""

    rows: int
    columns: int
    classes: int
    majority_error_pct: float
    imbalance: float  # 1 − the classes' entropy, as a share of the most that it can be
    all_rows: int
    repeated_share: float  # of all rows, those that have an earlier row's features
    rare: list[str]  # the classes with fewer rows than folds
    sha256: list[str]  # of a built-in data set's files
    folds: int  # as many as the rows, groups or times allowed
    untrained_rows: int  # of the first repeat, those whose class their fold did not train on
    untrained_classes: list[str]
    untested_classes: list[str]
    unit: str  # what is independent: a row, a group or a period


def sizes_of(data: Dataset, run: Run, dataset: DatasetDescription, folds: int) -> Sizes:
    """Describe a data set in a few numbers. `folds` is the number that the study asks for."""
    labels = data.labels[used_rows(data, dataset)]
    untrained = find_untrained(data, dataset, run)
    present, class_sizes = np.unique(labels, return_counts=True)
    rare = []
    if dataset.id.split != HOLD_OUT:
        rare = [data.classes[label] for label in present[class_sizes < folds]]
    row_hashes = pd.util.hash_pandas_object(pd.DataFrame(data.table.values), index=False)
    return Sizes(
        rows=len(labels),
        columns=len(data.table.columns),
        classes=len(class_sizes),
        majority_error_pct=float(100 * (1 - class_sizes.max() / class_sizes.sum())),
        imbalance=float(1 - entropy(class_sizes, base=max(len(class_sizes), 2))),
        all_rows=len(data.labels),
        repeated_share=float(row_hashes.duplicated().mean()),
        rare=rare,
        sha256=list(data.notes.get("sha256", {}).values()),
        folds=len(np.unique(run.fold)),
        untrained_rows=untrained.rows,
        untrained_classes=untrained.classes,
        untested_classes=find_untested(data, run),
        unit=data.splitter.unit.value,
    )


@dataclass(frozen=True, kw_only=True)
class DatasetRecord:
    """All methods on one data set."""

    id: DatasetId
    checksum: str  # of all that a learner could see
    classes: list[str]
    class_sizes: list[int]  # in all rows
    sizes: Sizes
    unit: Unit  # of the test rows
    by_method: dict[MethodId, list[Run]]  # one a repeat
    environments: dict[MethodId, list[dict[str, Any]]]  # what ran each method's jobs
    rules: dict[MethodId, list[Description]] = field(default_factory=dict)  # which are not kept

    @property
    def tested(self) -> list[Run]:
        """A run for each repeat, which stands for all methods in its rows, folds and weights."""
        return next(iter(self.by_method.values()))

    @property
    def units(self) -> Units:
        """The independent units of the first repeat's test rows."""
        return Units(self.unit, self.tested[0].unit, self.tested[0].weight)

    def only(self, methods: list[MethodId]) -> "DatasetRecord":
        """Keep just these methods."""
        return replace(
            self,
            by_method={method: self.by_method[method] for method in methods},
            environments={method: self.environments[method] for method in methods},
        )

    def has_rows_of(self, other: "DatasetRecord") -> bool:
        """Tell whether two records have the same data, folds and true classes."""
        return self.checksum == other.checksum and _are_equal(self.tested, other.tested)

    def joined(self, other: "DatasetRecord") -> "DatasetRecord":
        """Add the methods that only the other record has. Refuse it unless its folds are ours."""
        if self.checksum != other.checksum:
            raise InputError(f"its data set '{self.id.name}' has other rows or other columns")
        if not _are_equal(self.tested, other.tested):
            raise InputError(f"it tested other rows of '{self.id.name}', or in other folds")
        new = other.only([method for method in other.by_method if method not in self.by_method])
        return replace(
            self,
            by_method=self.by_method | new.by_method,
            environments=self.environments | new.environments,
        )

    @property
    def is_calibrated(self) -> bool:
        """Whether all of its methods have calibrated losses. Those of format 1 have none."""
        return all(runs[0].summary.is_calibrated for runs in self.by_method.values())

    def with_probabilities(self, is_calibrated: bool) -> "DatasetRecord":
        """Score each method that only votes by the probabilities of another of its decoders."""
        by_method = {}
        for method, runs in self.by_method.items():
            lent = self.by_method[self.lender_of(method) or method]
            by_method[method] = [
                _with_losses_of(run, lender.summary, is_calibrated)
                for run, lender in zip(runs, lent, strict=True)
            ]
        return replace(self, by_method=by_method)

    def lender_of(self, method: MethodId) -> MethodId | None:
        """Find the method whose probabilities stand for this one's, if it has none of its own."""
        if self._gives_probabilities(method) or not method.has_default_decoder:
            return None
        lenders = (method.decoded_by(name) for name in PROBABILITY_DECODERS)
        return next((lender for lender in lenders if self._gives_probabilities(lender)), None)

    def _gives_probabilities(self, method: MethodId) -> bool:
        return method in self.by_method and bool(self.by_method[method][0].summary.raw_losses)


def _with_losses_of(run: Run, lent: ProbabilitySummary, is_calibrated: bool) -> Run:
    summary = lent._replace(ranks=run.summary.ranks, calibration=run.summary.calibration)
    return replace(run, summary=summary if is_calibrated else summary.uncalibrated())


def _are_equal(first: list[Run], second: list[Run]) -> bool:
    return len(first) == len(second) and all(
        np.array_equal(getattr(one, name), getattr(other, name))
        for one, other in zip(first, second, strict=True)
        for name in ("row", "fold", "truth")
    )


def record_of(runs: Runs, dataset: DatasetDescription, folds: int) -> DatasetRecord:
    """Summarize the runs on one data set. `folds` is the number that the study asks for."""
    with_rules = [method for method in runs.rules if method.binarization.endswith("round_robin")]
    return DatasetRecord(
        id=dataset.id,
        checksum=runs.data.checksum(),
        classes=runs.classes,
        class_sizes=np.bincount(runs.data.labels).tolist(),
        sizes=sizes_of(runs.data, runs.any_run, dataset, folds),
        unit=runs.data.outer_splitter.unit,
        by_method={
            method: [_summarized(run, runs) for run in repeats]
            for method, repeats in runs.by_method.items()
        },
        environments={method: runs.environments.get(method, []) for method in runs.by_method},
        rules={method: runs.rules[method] for method in with_rules[:1]},
    )


def _summarized(run: Run, runs: Runs) -> Run:
    metrics = {
        name: metric for name in METRICS if (metric := load_metric(name)).needs_probabilities
    }
    scaled = calibrated(run, runs.data)
    has_own = all(record["gives_probabilities"] for record in run.records)
    bins = binned(run, runs.units_of(run), run.weight)
    summary = ProbabilitySummary(
        ranks={f"top{k}_pct": 100 * run.top(k) for k in TOP_K} | {"mean_rank": run.mean_rank},
        calibration={name: sums.round(BIN_DECIMALS).tolist() for name, sums in bins.items()},
        losses={name: scaled.loss(metric) for name, metric in metrics.items()},
        row_losses={
            name: _from_steps(_to_steps(metric.row_losses(scaled)))
            for name, metric in metrics.items()
            if metric.row_losses
        },
        raw_losses={name: run.loss(metric) for name, metric in metrics.items() if has_own},
        raw_zeros=_count_zeros(_to_steps(run.log_losses)) if has_own else 0,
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


def _count_zeros(log_loss_steps: np.ndarray) -> int:
    return int(np.sum(log_loss_steps >= _to_steps(-np.log(MIN_PROBABILITY))))


def _to_steps(losses: np.ndarray) -> np.ndarray:
    return np.rint(LOSS_STEPS * np.sqrt(losses)).astype(np.uint16)


def _from_steps(steps: np.ndarray) -> np.ndarray:
    return (steps.astype(np.float32) / LOSS_STEPS) ** 2


def to_stored(record: DatasetRecord) -> storage.Contents:
    """Turn a record into its stored form, which docs/stored-results.md describes."""
    tested = record.tested
    columns = {"repeat": np.repeat(np.arange(len(tested)), [len(run.row) for run in tested])}
    for name, attribute in SHARED_COLUMNS.items():
        columns[name] = np.concatenate([getattr(run, attribute) for run in tested])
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
                    "is_calibrated": run.summary.is_calibrated,
                    "raw_losses": run.summary.raw_losses,
                    "raw_zeros": run.summary.raw_zeros,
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
    """Read what `to_stored` gave."""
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
        if "raw_losses" not in stored:  # format 1
            steps = _to_steps(row_losses.get("log_loss", np.empty(0)))
            raw = {"raw_losses": stored["losses"], "raw_zeros": _count_zeros(steps)}
            stored = stored | raw | {"is_calibrated": False}
        stored = stored | {"row_losses": row_losses}
        return Run(
            **shared,
            predicted=(shared["truth"] + misses) % len(about["classes"]),
            probabilities=np.empty(0),
            records=stored["folds"],
            summary=ProbabilitySummary._make(stored[name] for name in ProbabilitySummary._fields),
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
            MethodId.parse(name): [
                run_of(name, *numbered) for numbered in enumerate(stored["repeats"])
            ]
            for name, stored in methods
        },
        environments={MethodId.parse(name): stored["environments"] for name, stored in methods},
        rules={
            MethodId.parse(name): [Description(*fields) for fields in described]
            for name, described in about["rules"].items()
        },
    )
