"""The predictions on one data set, by method and repeat, and what they show at first hand."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import NEVER_TESTED, NOT_SAMPLED, Fold
from rrlearn.methods.metrics.base import Metric, Scored
from rrlearn.methods.metrics.display import metric_name
from rrlearn.methods.multiclass.base import Description
from rrlearn.methods.names import DEFAULT_DECODER, MethodId
from rrlearn.methods.temperature import fit_scaling, rows_to_fit_on
from rrlearn.study.description import DatasetDescription, Origin
from rrlearn.study.evaluation.predictions import FoldRecord, Predictions
from rrlearn.study.evaluation.provenance import ENVIRONMENT
from rrlearn.study.stats.intervals import Units

TIE = 1e-5  # probabilities that differ by a smaller share are tied

Predicted = list[tuple[Origin, Predictions]]

BINS = 10
CALIBRATION_PARTS = 5  # of test rows that are in one fold


class ProbabilitySummary(NamedTuple):
    """What stored results keep of a run's probabilities, which would take too much room."""

    ranks: dict[str, float]  # where the true class stands, by the columns of results.csv
    calibration: dict[str, list[float]]  # the columns of `calibration_counts`
    losses: dict[str, float]  # by each metric that needs probabilities
    row_losses: dict[str, np.ndarray]  # rounded, and so only for the spread in a paired test
    raw_losses: dict[str, float]  # before calibration, if the method gives probabilities
    raw_zeros: int = 0  # the rows whose true class had a probability of 0, before calibration
    is_calibrated: bool = True  # or else `losses` are the raw ones, as in format 1

    def uncalibrated(self) -> "ProbabilitySummary":
        """Put the raw losses in the place of the calibrated ones."""
        if not self.is_calibrated:
            return self
        return self._replace(losses=self.raw_losses, row_losses={}, is_calibrated=False)

    @property
    def zeros(self) -> int:
        """The rows that count with the arbitrary floor of a probability in `losses`."""
        return 0 if self.is_calibrated else self.raw_zeros


NO_SUMMARY = ProbabilitySummary({}, {}, {}, {}, {})


@dataclass(frozen=True)
class Run(Scored):
    """One method on one repeat. Each array has an entry for each test row."""

    row: np.ndarray
    fold: np.ndarray
    weight: np.ndarray
    unit: np.ndarray  # the number of the row itself, or of its group or period
    records: list[FoldRecord]  # one a fold
    summary: ProbabilitySummary = NO_SUMMARY  # in place of the probabilities, once it is stored

    @classmethod
    def of(cls, parts: list[Predictions], decoder: str, data: Dataset) -> "Run":
        """Join the parts by their folds, so that all methods list the rows alike."""
        parts = sorted(parts, key=lambda part: part.columns["fold"][0])

        def joined(name: str) -> np.ndarray:
            columns = [part.columns[name] for part in parts]
            return np.concatenate(columns) if len(columns) > 1 else columns[0]

        return cls(
            truth=joined("label"),
            predicted=joined(f"prediction:{decoder}"),
            probabilities=joined(f"probabilities:{decoder}"),
            row=joined("row"),
            fold=joined("fold"),
            weight=data.table.weights[joined("row")],
            unit=data.outer_splitter.units(joined("row"), joined("fold")),
            records=[record for part in parts for record in part.record["folds"][decoder]],
        )

    @cached_property
    def confidence(self) -> np.ndarray:
        """The probability of the predicted class."""
        return self.probabilities.max(axis=1)

    @cached_property
    def rivals(self) -> tuple[np.ndarray, np.ndarray]:
        """How many classes rank above the true one, and how many are level with it."""
        of_truth = self.true_probability[:, None]
        above = (self.probabilities > of_truth * (1 + TIE)).sum(axis=1, dtype=np.int32)
        not_below = (self.probabilities >= of_truth * (1 - TIE)).sum(axis=1, dtype=np.int32)
        tied = not_below - above - 1
        # A tie for the first place has been broken, by the decoder's own rule.
        lost_tie = above == 0
        return np.where(self.wrong, above + lost_tie, 0), np.where(self.wrong, tied - lost_tie, 0)

    @property
    def mean_rank(self) -> float:
        """The mean rank of the true class, from 1."""
        above, tied = self.rivals
        return float(1 + np.mean(above + tied / 2))

    def loss(self, metric: Metric) -> float:
        """Give the loss on all rows. It is NaN if that needs probabilities, and none were kept."""
        if metric.needs_probabilities and self.summary is not NO_SUMMARY:
            return self.summary.losses.get(metric_name(metric), np.nan)
        return metric.loss(self, self.weight)

    def weight_under(self, metric: Metric) -> np.ndarray:
        """Weigh the rows as in training. Under a balanced metric, all classes weigh the same."""
        if not metric.balanced:
            return self.weight
        return self.weight / np.bincount(self.truth, self.weight)[self.truth]

    def top(self, k: int) -> float:
        """Give the share of rows whose true class is among the first k, with ties at random."""
        above, tied = self.rivals
        chances = (k - above) / (tied + 1)
        return float(np.average(chances.clip(0, 1), weights=self.weight))


class Runs(NamedTuple):
    """All that the methods predicted on one data set."""

    data: Dataset
    by_method: dict[MethodId, list[Run]]  # one a repeat
    rules: dict[MethodId, list[Description]]  # of the first fold, for the methods that have any
    environments: dict[MethodId, list[dict[str, Any]]]  # what ran each method's jobs

    @classmethod
    def of(cls, data: Dataset, predicted: Predicted) -> "Runs":
        """Gather the runs. The methods keep their order, each followed by its other decoders."""
        parts: dict[tuple[MethodId, str], dict[int, list[Predictions]]]
        parts = defaultdict(lambda: defaultdict(list))
        rules = {}
        environments: dict[MethodId, list[dict[str, Any]]] = defaultdict(list)
        places: dict[MethodId, int] = {}
        for origin, predictions in predicted:
            if origin.repeat == 0 and predictions.record.get("rules"):
                rules[origin.method] = [
                    Description(*fields) for fields in predictions.record["rules"]
                ]
            places.setdefault(origin.method, len(places))
            made_by = predictions.record.get("provenance")
            for decoder in predictions.record["folds"]:
                parts[origin.method, decoder][origin.repeat].append(predictions)
                known = environments[_named(origin.method, decoder)]
                environment = made_by and {key: made_by[key] for key in ENVIRONMENT}
                if environment and environment not in known:
                    known.append(environment)
        by_method = {}
        for trained, decoder in sorted(parts, key=lambda names: places[names[0]]):
            repeats = [of_repeat for _, of_repeat in sorted(parts[trained, decoder].items())]
            runs = [Run.of(of_repeat, decoder, data) for of_repeat in repeats]
            by_method[_named(trained, decoder)] = runs
        return cls(data, by_method, rules, environments)

    @property
    def classes(self) -> list[str]:
        """The names of the classes."""
        return list(self.data.classes)

    @property
    def any_run(self) -> Run:
        """A run that stands for all in their test rows and the weights of those."""
        return next(iter(self.by_method.values()))[0]

    @property
    def units(self) -> Units:
        """The independent units of the first repeat's test rows."""
        return self.units_of(self.any_run)

    def units_of(self, run: Run) -> Units:
        """Give the independent units of one run's test rows."""
        return Units(self.data.outer_splitter.unit, run.unit, run.weight)


def calibrated(run: Run, data: Dataset) -> Run:
    """Scale each fold's scores by what the other folds show, or in time by the earlier ones.

    The test rows of a single fold are cut into parts instead, which keep their groups whole.
    """
    has_folds = np.ptp(run.fold) > 0
    parts = run.fold
    if not has_folds:
        _, units = np.unique(run.unit if np.ptp(run.unit) else run.row, return_inverse=True)
        parts = np.random.default_rng(0).permutation(units.max() + 1)[units] % CALIBRATION_PARTS
    scaled = np.empty_like(run.probabilities)
    for part in np.unique(parts):
        is_scored = parts == part
        may_fit = ~is_scored
        if has_folds:
            is_test = np.isin(np.arange(len(data.labels)), run.row[is_scored])
            may_fit = data.outer_splitter.may_train(is_test)[run.row]
        rows = np.flatnonzero(may_fit)[rows_to_fit_on(may_fit.sum(), len(data.classes))]
        scaling = fit_scaling(run.probabilities[rows], run.truth[rows], run.weight[rows])
        scaled[is_scored] = scaling.apply(run.probabilities[is_scored])
    return replace(run, probabilities=scaled)


def _named(trained: MethodId, decoder: str) -> MethodId:
    return trained if decoder == DEFAULT_DECODER else trained.decoded_by(decoder)


class Untrained(NamedTuple):
    """The test rows whose class is absent from their fold's training rows."""

    rows: int
    classes: list[str]


def used_rows(data: Dataset, dataset: DatasetDescription) -> np.ndarray:
    """List the rows of the study's sample, or else all."""
    return dataset.sample.rows_of(data) if dataset.sample else np.arange(len(data.labels))


def folds_of(data: Dataset, dataset: DatasetDescription, run: Run) -> list[Fold]:
    """Rebuild the folds that a run was made on."""
    fold_of_row = np.full(len(data.labels), NOT_SAMPLED)
    fold_of_row[used_rows(data, dataset)] = NEVER_TESTED
    fold_of_row[run.row] = run.fold
    return data.folds(fold_of_row)


def find_untrained(data: Dataset, dataset: DatasetDescription, run: Run) -> Untrained:
    """Count them over a run's folds."""
    labels: list[int] = []
    for fold in folds_of(data, dataset, run):
        tested = data.labels[fold.test]
        labels += tested[~np.isin(tested, data.labels[fold.train])].tolist()
    return Untrained(len(labels), [data.classes[label] for label in sorted(set(labels))])


def find_untested(data: Dataset, run: Run) -> list[str]:
    """List the classes that have no test row."""
    return [data.classes[label] for label in np.setdiff1d(data.labels, run.truth)]


class Reliability(NamedTuple):
    """How well the probability of the predicted class matches the share that is right."""

    gap: float  # the mean distance between the two over the bins: the expected calibration error
    chance_gap: float  # what exact probabilities would give on so few rows
    overconfidence: float  # the mean probability, less the accuracy


def binned(run: Run, units: Units, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Sum the rows in each bin of probability, in a form that can be pooled.

    The weights are scaled to sum to the number of independent rows that they are worth.
    """
    confidence = run.confidence.clip(0, 1)
    bins = np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], confidence)
    worth = units.weighted(weights).worth(confidence - ~run.wrong)
    weights = weights / weights.mean() * (worth / len(weights))
    return {
        "rows": np.bincount(bins, weights, BINS),
        "right_rows": np.bincount(bins, weights * ~run.wrong, BINS),
        "probability_sum": np.bincount(bins, weights * confidence, BINS),
    }


def calibration_counts(predictions: Runs, method: MethodId, metric: Metric) -> pd.DataFrame:
    """Bin a method's first repeat. The rows weigh as they did for its calibration."""
    run = predictions.by_method[method][0]
    sums = binned(run, predictions.units, run.weight_under(metric))
    return pd.DataFrame({"method": method, "bin": np.arange(BINS), **sums})


def calibration_curve(counts: pd.DataFrame) -> pd.DataFrame:
    """Give each filled bin's mean `probability`, and the share of it that is `right`."""
    sums = counts[counts["rows"] > 0].groupby("bin").sum(numeric_only=True)
    columns = {
        "probability": sums["probability_sum"] / sums["rows"],
        "right": sums["right_rows"] / sums["rows"],
    }
    return pd.DataFrame(columns)


def reliability(counts: pd.DataFrame) -> Reliability:
    """Measure the calibration, from one method's `calibration_counts`."""
    filled = counts[counts["rows"] > 0]
    n_rows = filled["rows"].sum()
    excess = filled["probability_sum"] - filled["right_rows"]
    variances = filled["probability_sum"] * (1 - filled["probability_sum"] / filled["rows"])
    # The mean of a normal deviation's absolute value.
    by_chance = np.sqrt(2 / np.pi * variances.clip(0))
    return Reliability(excess.abs().sum() / n_rows, by_chance.sum() / n_rows, excess.sum() / n_rows)
