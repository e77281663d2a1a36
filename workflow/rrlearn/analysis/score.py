"""The scoring job: from one data set's stored predictions to its tables."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import entropy

from rrlearn.analysis.calibration import calibration_counts
from rrlearn.analysis.claims import pairs_to_test
from rrlearn.analysis.classes import Confusion, recall_by_class
from rrlearn.analysis.coverage import find_untested, find_untrained, used_rows
from rrlearn.analysis.measures import losses_by_repeat, score_methods
from rrlearn.analysis.methods import Pair, one_vs_all_methods, round_robins_of
from rrlearn.analysis.metrics import load_metric
from rrlearn.analysis.paired import paired_tests
from rrlearn.analysis.rules import stored_rules
from rrlearn.analysis.runs import Run, read_predictions
from rrlearn.analysis.tables import table_of, with_dataset, write_table
from rrlearn.analysis.tuning import chosen_parameters, skipped_candidates
from rrlearn.data.dataset import Dataset
from rrlearn.experiment.names import CROSS_VALIDATION, MethodId
from rrlearn.experiment.recipe import Recipe
from rrlearn.planning.description import DatasetDescription, Origin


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
    sha256: list[str]  # of the files that it was read from
    folds: int  # as many as the rows, groups or times allowed
    untrained_rows: int  # of the first repeat, those whose class their fold did not train on
    untrained_classes: list[str]
    untested_classes: list[str]
    unit: str  # what is independent: a row, a group or a period


def score(
    *,
    table: Path,
    predictions: list[Path],
    sizes: Path,
    scores: Path,
    losses: Path,
    tests: Path,
    confusion: Path,
    recall: Path,
    calibration: Path,
    tuning: Path,
    skipped: Path,
    rules: Path,
    origins: list[Origin],
    dataset: DatasetDescription,
    metric: str,
    folds: int,
    recipes: dict[MethodId, Recipe],
    comparisons: list[Pair],
) -> None:
    """Score and test the methods on one data set.

    Parameters
    ----------
    table, predictions
        The prepared data set, and the files of its training and decoding jobs.
    sizes, scores, losses, tests
        Where to write the data set's `Sizes`, each method's `Result`, its `RepeatLoss` on each
        repeat, and the `PairedTest` of each pair that a later job may ask for.
    confusion, recall, calibration
        Where to write the best method's confusion matrix, and each method's recall by class and
        counts by probability.
    tuning, skipped, rules
        Where to write each `ChosenValue` and `SkippedCandidate`, and a round robin's `PairRules`.
    origins
        Whose predictions each file holds. Among equal methods, the earlier one counts as the best.
    dataset, metric, folds, recipes
        As in the study's description.
    comparisons
        The pairs that the study names.
    """
    stored = read_predictions(table, predictions, origins)
    study_metric = load_metric(metric)
    results = score_methods(stored, study_metric)
    best = results.set_index("method")["loss"].idxmin()
    pairs = [*comparisons, *_against_one_vs_all(list(stored.runs)), *pairs_to_test()]
    outputs = {
        sizes: table_of([_sizes(stored.data, stored.runs[best][0], dataset, folds)], Sizes),
        scores: results,
        losses: losses_by_repeat(stored, study_metric),
        tests: paired_tests(stored, pairs),
        confusion: Confusion.of(stored, best).to_table(),
        recall: recall_by_class(stored),
        calibration: calibration_counts(stored, stored.runs),
        tuning: chosen_parameters(stored.runs, recipes),
        skipped: skipped_candidates(stored.runs),
        rules: stored_rules(stored),
    }
    for path, output in outputs.items():
        write_table(path, with_dataset(output, dataset.id))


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
    checksums = dataset.user_table.sha256 if dataset.user_table else data.notes["sha256"]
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
        sha256=list(checksums.values()),
        folds=len(np.unique(run.fold)),
        untrained_rows=untrained.rows,
        untrained_classes=untrained.classes,
        untested_classes=find_untested(data, run),
        unit=data.splitter.unit.value,
    )
