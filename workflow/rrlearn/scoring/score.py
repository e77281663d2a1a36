"""From the predictions on one data set to its tables."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import entropy

from rrlearn.data.dataset import Dataset
from rrlearn.metrics.base import Metric
from rrlearn.scoring.calibration import calibration_counts
from rrlearn.scoring.classes import Confusion, recall_by_class
from rrlearn.scoring.coverage import find_untested, find_untrained, used_rows
from rrlearn.scoring.frames import stacked, table_of, with_dataset
from rrlearn.scoring.measures import losses_by_repeat, score_methods
from rrlearn.scoring.paired import paired_tests
from rrlearn.scoring.pairs import Pair, one_vs_all_methods, round_robins_of
from rrlearn.scoring.rules import stored_rules
from rrlearn.scoring.runs import Run, Runs
from rrlearn.scoring.tuning import chosen_parameters, skipped_candidates
from rrlearn.study.description import DatasetDescription
from rrlearn.study.names import CROSS_VALIDATION, MethodId


class Sizes(NamedTuple):
    """A data set in a few numbers. Those on rows and classes are of the sample, if there is one."""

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


@dataclass(frozen=True, kw_only=True)
class Scores:
    """The tables of one data set, or those of several stacked."""

    sizes: pd.DataFrame  # of `Sizes`
    measures: pd.DataFrame  # each method's metrics, costs and sizes
    losses: pd.DataFrame  # of `RepeatLoss`
    tests: pd.DataFrame  # of `PairedTest`
    confusion: pd.DataFrame  # of the best method
    recall: pd.DataFrame
    calibration: pd.DataFrame
    tuning: pd.DataFrame  # of `ChosenValue`
    skipped: pd.DataFrame  # of `SkippedCandidate`
    rules: pd.DataFrame  # of `PairRules`

    @classmethod
    def stack(cls, scored: list["Scores"]) -> "Scores":
        """Those of several data sets as one."""
        names = vars(scored[0])
        return cls(**{name: stacked([vars(each)[name] for each in scored]) for name in names})


def score(
    runs: Runs, dataset: DatasetDescription, metric: Metric, folds: int, pairs: list[Pair]
) -> Scores:
    """Measure each method, and test these pairs and each round robin against one against all."""
    measures = score_methods(runs, metric)
    best = measures.set_index("method")["loss"].idxmin()
    tables = {
        "sizes": table_of([_sizes(runs.data, runs.any_run, dataset, folds)], Sizes),
        "measures": measures,
        "losses": losses_by_repeat(runs, metric),
        "tests": paired_tests(runs, [*pairs, *_against_one_vs_all(list(runs.by_method))]),
        "confusion": Confusion.of(runs, best).to_table(),
        "recall": recall_by_class(runs),
        "calibration": calibration_counts(runs, runs.by_method),
        "tuning": chosen_parameters(runs.by_method),
        "skipped": skipped_candidates(runs.by_method),
        "rules": stored_rules(runs),
    }
    return Scores(**{name: with_dataset(table, dataset.id) for name, table in tables.items()})


def _against_one_vs_all(methods: list[MethodId]) -> list[Pair]:
    """Both round robins, since it depends on the other data sets which one the report shows."""
    return [
        (round_robin, one_vs_all)
        for one_vs_all in one_vs_all_methods(methods)
        for round_robin in round_robins_of(one_vs_all, among=methods)
    ]


def _sizes(data: Dataset, run: Run, dataset: DatasetDescription, folds: int) -> Sizes:
    labels = data.labels[used_rows(data, dataset)]
    untrained = find_untrained(data, dataset, run)
    present, class_sizes = np.unique(labels, return_counts=True)
    rare = []
    if dataset.id.protocol == CROSS_VALIDATION:
        rare = [data.classes[label] for label in present[class_sizes < folds]]
    row_hashes = pd.util.hash_pandas_object(pd.DataFrame(data.table.values), index=False)
    return Sizes(
        rows=len(labels),
        columns=len(data.table.columns),
        classes=len(class_sizes),
        majority_error_pct=100 * (1 - class_sizes.max() / class_sizes.sum()),
        imbalance=1 - entropy(class_sizes, base=max(len(class_sizes), 2)),
        all_rows=len(data.labels),
        repeated_share=row_hashes.duplicated().mean(),
        rare=rare,
        sha256=list(data.notes.get("sha256", {}).values()),
        folds=len(np.unique(run.fold)),
        untrained_rows=untrained.rows,
        untrained_classes=untrained.classes,
        untested_classes=find_untested(data, run),
        unit=data.splitter.unit.value,
    )
