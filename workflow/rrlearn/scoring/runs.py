"""The predictions on one data set, by method and repeat."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.evaluation.predictions import FoldRecord, Predictions
from rrlearn.evaluation.provenance import ENVIRONMENT
from rrlearn.metrics.base import Metric, Scored
from rrlearn.metrics.display import metric_name
from rrlearn.multiclass.base import Description
from rrlearn.stats.units import Units
from rrlearn.study.description import Origin
from rrlearn.study.names import DEFAULT_DECODER, MethodId

TIE = 1e-5  # probabilities that differ by a smaller share are tied

Predicted = list[tuple[Origin, Predictions]]


class ProbabilitySummary(NamedTuple):
    """What stored results keep of a run's probabilities, which would take too much room."""

    ranks: dict[str, float]  # where the true class stands, by the columns of results.csv
    calibration: dict[str, list[float]]  # the columns of `calibration_counts`
    # By each metric that needs probabilities, if the method gives them.
    losses: dict[str, float]
    row_losses: dict[str, np.ndarray]  # rounded, and so only for the spread in a paired test


NO_SUMMARY = ProbabilitySummary({}, {}, {}, {})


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
        own = self.true_probability[:, None]
        above = (self.probabilities > own * (1 + TIE)).sum(axis=1, dtype=np.int32)
        not_below = (self.probabilities >= own * (1 - TIE)).sum(axis=1, dtype=np.int32)
        tied = not_below - above - 1
        # A tie for the first place has been broken, by the decoder's own rule.
        lost_tie = above == 0
        return np.where(self.wrong, above + lost_tie, 0), np.where(self.wrong, tied - lost_tie, 0)

    @property
    def mean_rank(self) -> float:
        """Of the true class, from 1."""
        above, tied = self.rivals
        return float(1 + np.mean(above + tied / 2))

    def loss(self, metric: Metric) -> float:
        """Give the loss on all rows. It is NaN if that needs probabilities, and none were kept."""
        if metric.needs_probabilities and self.summary is not NO_SUMMARY:
            return self.summary.losses.get(metric_name(metric), np.nan)
        return metric.loss(self, self.weight)

    def weight_under(self, metric: Metric) -> np.ndarray:
        """The rows' weights as in training: under a balanced metric, all classes weigh the same."""
        if not metric.balanced:
            return self.weight
        return self.weight / np.bincount(self.truth, self.weight)[self.truth]

    def top(self, k: int) -> float:
        """The share of rows whose true class is among the first k, with ties broken by chance."""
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
        """The methods come in the order given, each followed by its other decoders."""
        parts: dict[tuple[MethodId, str], dict[int, list[Predictions]]]
        parts = defaultdict(lambda: defaultdict(list))
        rules = {}
        environments: dict[MethodId, list[dict[str, Any]]] = defaultdict(list)
        places: dict[MethodId, int] = {}
        for origin, predictions in predicted:
            if origin.repeat == 0 and predictions.record.get("rules"):
                rules[origin.method] = [Description(*each) for each in predictions.record["rules"]]
            places.setdefault(origin.method, len(places))
            made_by = predictions.record.get("provenance")
            for decoder in predictions.record["folds"]:
                parts[origin.method, decoder][origin.repeat].append(predictions)
                known = environments[_named(origin.method, decoder)]
                if made_by and (own := {key: made_by[key] for key in ENVIRONMENT}) not in known:
                    known.append(own)
        by_method = {}
        for trained, decoder in sorted(parts, key=lambda names: places[names[0]]):
            repeats = [own for _, own in sorted(parts[trained, decoder].items())]
            runs = [Run.of(own, decoder, data) for own in repeats]
            by_method[_named(trained, decoder)] = runs
        return cls(data, by_method, rules, environments)

    @property
    def classes(self) -> list[str]:
        """Their names."""
        return list(self.data.classes)

    @property
    def any_run(self) -> Run:
        """One that stands for all in what they share: the test rows and their weights."""
        return next(iter(self.by_method.values()))[0]

    @property
    def units(self) -> Units:
        """The independent units of the first repeat's test rows."""
        return self.units_of(self.any_run)

    def units_of(self, run: Run) -> Units:
        """Those of one run's test rows."""
        return Units(self.data.outer_splitter.unit, run.unit, run.weight)


def _named(trained: MethodId, decoder: str) -> MethodId:
    return trained if decoder == DEFAULT_DECODER else trained.decoded_by(decoder)
