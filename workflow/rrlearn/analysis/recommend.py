"""The job that chooses a method for one table, and says what it can be expected to score."""

from pathlib import Path

import numpy as np
import pandas as pd

from rrlearn.analysis.calibration import calibration_counts
from rrlearn.analysis.classes import ConfusedPair, Confusion
from rrlearn.analysis.coverage import has_few_groups, widened
from rrlearn.analysis.measures import score_methods
from rrlearn.analysis.metrics import load_metric
from rrlearn.analysis.recommendation import Recommendation
from rrlearn.analysis.rules import rules_table
from rrlearn.analysis.runs import Predictions, read_predictions
from rrlearn.analysis.statistics import Interval
from rrlearn.analysis.tables import table_of, with_dataset, write_table
from rrlearn.analysis.verdicts import POINT_MARGIN, Outcome
from rrlearn.data.dataset import Dataset
from rrlearn.experiment.names import MethodId
from rrlearn.learners.rules.ripper import Ripper
from rrlearn.metrics.base import Metric
from rrlearn.multiclass.base import Classifier, Description, Task
from rrlearn.multiclass.round_robin import ROUND_ROBIN
from rrlearn.planning.description import DatasetDescription, Origin

SAMPLES = 500
# Among tied methods, a lower time counts only if it is this clear, since times vary between runs.
CHEAPER_FACTOR = 2.0
CHEAPER_SECONDS = 1.0


def recommend(
    *,
    table: Path,
    predictions: list[Path],
    candidates: Path,
    recommendation: Path,
    confusion: Path,
    calibration: Path,
    rules: Path,
    origins: list[Origin],
    dataset: DatasetDescription,
    metric: str,
    seed: int,
) -> None:
    """Recommend the best method, or a clearly cheaper one that ties with it.

    Parameters
    ----------
    table, predictions, origins, dataset, metric
        As the scoring job gets them.
    candidates
        Where to write each method's loss, and how the recommended one compares with it.
    recommendation
        Where to write the `Recommendation`, as one row.
    confusion, calibration, rules
        Where to write what the report shows in place of the scoring job's tables of these names:
        the recommended method's errors, and rules for the classes that it confuses most.
    seed
        The study's seed.
    """
    stored = read_predictions(table, predictions, origins)
    study_metric = load_metric(metric)
    results = score_methods(stored, study_metric).set_index("method")
    sampled = _bootstrap(stored, study_metric, list(stored.runs), out_of_bag=False)
    best = results["loss"].idxmin()
    chosen = best if has_few_groups(stored.data) else _cheapest_tie(results, sampled, best)

    expected = _loss_of_the_picked(stored, study_metric, sampled, results["loss"])
    expected += results.loc[chosen, "loss"] - results.loc[best, "loss"]
    worst = 1 if study_metric.is_share else np.inf
    loss, low, high = np.clip([expected.mean(), *expected.quantile([0.025, 0.975])], 0, worst)
    interval = widened(Interval(low, high), loss, study_metric, stored.data, stored.runs[best][0])

    mistakes = Confusion.of(stored, chosen)
    pair_rules = _fit_rules(stored.data, mistakes.confused_pairs(), seed)
    outputs = {
        candidates: _candidates(stored, study_metric, results, sampled, chosen),
        recommendation: table_of([Recommendation(chosen, best, loss, *interval)], Recommendation),
        confusion: mistakes.to_table(),
        calibration: calibration_counts(stored, [chosen]),
        rules: rules_table(MethodId("ripper", "round_robin"), pair_rules),
    }
    for path, output in outputs.items():
        write_table(path, with_dataset(output, dataset.id))


def _cheapest_tie(results: pd.DataFrame, sampled: pd.DataFrame, best: MethodId) -> MethodId:
    behind_best = sampled.sub(sampled[best], axis="index")
    tied = results[behind_best.quantile(0.95) <= POINT_MARGIN]
    affordable_seconds = CHEAPER_FACTOR * tied["fit_cpu_s"].min() + CHEAPER_SECONDS
    cheap = tied[tied["fit_cpu_s"] <= affordable_seconds]
    return cheap["loss"].idxmin()


def _candidates(
    stored: Predictions,
    metric: Metric,
    results: pd.DataFrame,
    sampled: pd.DataFrame,
    chosen: MethodId,
) -> pd.DataFrame:
    """The best first. A difference is the chosen method's loss less the candidate's."""
    differences = sampled.rsub(sampled[chosen], axis="index")
    if has_few_groups(stored.data):
        differences[:] = np.nan  # which leaves each outcome undecided
    intervals = [
        widened(
            Interval(*sampled[method].quantile([0.025, 0.975])),
            loss,
            metric,
            stored.data,
            stored.runs[method][0],
        )
        for method, loss in results["loss"].items()
    ]
    is_equivalent = differences.quantile([0.05, 0.95]).abs().max() <= POINT_MARGIN
    leads_sample = sampled.eq(sampled.min(axis="columns"), axis="index")
    table = results[["loss", "fit_cpu_s", "predict_cpu_s"]].assign(
        low=[interval.low for interval in intervals],
        high=[interval.high for interval in intervals],
        difference=results.loc[chosen, "loss"] - results["loss"],
        difference_low=differences.quantile(0.025),
        difference_high=differences.quantile(0.975),
        best_share=leads_sample.mean(),
    )
    table = table.reset_index()
    table["outcome"] = [
        _outcome(is_equivalent[row.method], row.difference_low, row.difference_high)
        for row in table.itertuples()
    ]
    return table.sort_values("loss", kind="stable")


def _outcome(is_equivalent: bool, low: float, high: float) -> Outcome:
    # Equivalence comes first: a difference within the margin is too small to matter.
    if is_equivalent:
        return Outcome.EQUIVALENT
    if high < 0:
        return Outcome.BETTER
    return Outcome.WORSE if low > 0 else Outcome.UNDECIDED


def _loss_of_the_picked(
    predictions: Predictions, metric: Metric, sampled: pd.DataFrame, measured: pd.Series
) -> pd.Series:
    """For each sample, the loss of the method that it picks, on the rows that it leaves out."""
    picked = sampled.idxmin(axis="columns")
    losses = _bootstrap(predictions, metric, list(picked.unique()), out_of_bag=True)
    # Those rows often lack a rare class, which would flatter a balanced metric.
    losses += measured[losses.columns] - losses.mean()
    return pd.Series([losses.loc[sample, method] for sample, method in picked.items()]).dropna()


def _bootstrap(
    predictions: Predictions, metric: Metric, methods: list[MethodId], out_of_bag: bool
) -> pd.DataFrame:
    """Each method's loss on each sample, or on the rows outside it. The samples never vary."""
    data = predictions.data
    tested = predictions.runs[methods[0]][0].row
    # Rows of one group are not independent, so they are drawn together.
    units = np.arange(len(data.labels)) if data.groups is None else data.groups
    drawable = np.unique(units[tested])
    rng = np.random.default_rng(0)
    losses = np.full((SAMPLES, len(methods)), np.nan)
    for sample in losses:
        drawn = rng.choice(drawable, len(drawable))
        times_drawn = np.bincount(drawn, minlength=units.max() + 1)[units]
        weights = times_drawn == 0 if out_of_bag else times_drawn
        if not weights[tested].any():
            continue
        for place, method in enumerate(methods):
            runs = predictions.runs[method]
            sample[place] = np.mean([metric.loss(run.scored, weights[run.row]) for run in runs])
    return pd.DataFrame(losses, columns=methods)


def _fit_rules(data: Dataset, pairs: list[ConfusedPair], seed: int) -> list[Description]:
    """RIPPER on all rows of each pair. These describe the data, and are not tested."""
    models: list[Description] = []
    for pair in pairs:
        labels = [data.classes.index(pair.first), data.classes.index(pair.second)]
        rows = data.take(np.flatnonzero(np.isin(data.labels, labels)))
        classifier = Classifier.fit(ROUND_ROBIN, Task.of(Ripper().prepare(rows), rows, seed))
        models.extend(classifier.describe(data.table.columns, data.classes))
    return models
