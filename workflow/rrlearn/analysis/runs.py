"""One data set's stored predictions, read back."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rrlearn.analysis.methods import as_trained
from rrlearn.analysis.units import Units
from rrlearn.data.dataset import Dataset
from rrlearn.experiment.names import MethodId
from rrlearn.experiment.predictions import FoldRecord
from rrlearn.metrics.base import Metric, Scored
from rrlearn.multiclass.base import Description
from rrlearn.planning.description import Origin
from rrlearn.support import storage

TIE = 1e-5  # probabilities that differ by a smaller share are tied
NOT_HELD = np.empty(0)


class Run(NamedTuple):
    """One method on one repeat. Each array has an entry for each test row."""

    truth: np.ndarray
    predicted: np.ndarray
    row: np.ndarray
    fold: np.ndarray
    weight: np.ndarray
    records: list[FoldRecord]  # one a fold
    # What `with_probabilities` finds.
    true_probability: np.ndarray = NOT_HELD
    confidence: np.ndarray = NOT_HELD  # the probability of the predicted class
    above: np.ndarray = NOT_HELD  # the number of classes that rank above the true one
    tied: np.ndarray = NOT_HELD  # and level with it
    # Of all classes. They are large, and only calibration needs them.
    probabilities: np.ndarray = NOT_HELD

    @classmethod
    def from_stored(
        cls, columns: storage.Columns, decoder: str, records: list[FoldRecord], weights: np.ndarray
    ) -> "Run":
        """One decoder's part of a file of predictions. `weights` are those of the whole table."""
        run = cls(
            truth=columns["label"],
            predicted=columns[f"prediction:{decoder}"],
            row=columns["row"],
            fold=columns["fold"],
            weight=weights[columns["row"]],
            records=records,
        )
        return run.with_probabilities(columns[f"probabilities:{decoder}"])

    def with_probabilities(self, probabilities: np.ndarray) -> "Run":
        """The run with all that is measured of these probabilities, but not with themselves."""
        true_probability = Scored.of(self.truth, self.predicted, probabilities).true_probability
        own = true_probability[:, None]
        above = (probabilities > own * (1 + TIE)).sum(axis=1, dtype=np.int32)
        not_below = (probabilities >= own * (1 - TIE)).sum(axis=1, dtype=np.int32)
        tied = not_below - above - 1
        # A tie for the first place has been broken, by the decoder's own rule.
        lost_tie = above == 0
        return self._replace(
            true_probability=true_probability,
            confidence=probabilities.max(axis=1),
            above=np.where(self.wrong, above + lost_tie, 0),
            tied=np.where(self.wrong, tied - lost_tie, 0),
            probabilities=NOT_HELD,
        )

    @classmethod
    def join(cls, parts: list["Run"]) -> "Run":
        """Join the parts of a run by their folds, so that all methods list the rows alike."""
        parts = sorted(parts, key=lambda part: part.fold[0])
        arrays = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in cls._fields
            if name != "records"
        }
        return cls(**arrays, records=[record for part in parts for record in part.records])

    @property
    def scored(self) -> Scored:
        """What a metric sees of it."""
        return Scored(self.truth, self.predicted, self.true_probability)

    @property
    def wrong(self) -> np.ndarray:
        """Whether each row is predicted wrongly."""
        return self.truth != self.predicted

    def loss(self, metric: Metric) -> float:
        """Over all of its rows."""
        return metric.loss(self.scored, self.weight)

    def weight_under(self, metric: Metric) -> np.ndarray:
        """The rows' weights as in training: under a balanced metric, all classes weigh the same."""
        if not metric.balanced:
            return self.weight
        return self.weight / np.bincount(self.truth, self.weight)[self.truth]

    def top(self, k: int) -> float:
        """The share of rows whose true class is among the first k, with ties broken by chance."""
        chances = (k - self.above) / (self.tied + 1)
        return float(np.average(chances.clip(0, 1), weights=self.weight))


class Predictions(NamedTuple):
    """All that the methods predicted on one data set."""

    data: Dataset
    runs: dict[MethodId, list[Run]]  # one a repeat
    rules: dict[MethodId, list[Description]]  # of the first fold, for the methods that have any

    @property
    def any_run(self) -> Run:
        """One that stands for all in what they share: the test rows and their weights."""
        return next(iter(self.runs.values()))[0]

    @property
    def units(self) -> Units:
        """The independent units of the first repeat's test rows."""
        run = self.any_run
        splitter = self.data.outer_splitter
        return Units(splitter.unit, splitter.units(run.row, run.fold), run.weight)


def read_predictions(
    table: Path, files: list[Path], origins: list[Origin], with_probabilities: bool = False
) -> Predictions:
    """Read a prepared data set and the predictions on it.

    The methods come in the order of their first files, each followed by its other decoders.
    """
    data = Dataset.load(table)
    checksum = data.checksum()
    parts: dict[MethodId, dict[int, list[Run]]] = defaultdict(lambda: defaultdict(list))
    rules = {}
    for file, origin in zip(files, origins, strict=True):
        columns, record = storage.read(file)
        if record["data"] != checksum:
            raise storage.damaged(file)
        if origin.repeat == 0 and record.get("rules"):
            rules[origin.method] = [Description(*model) for model in record["rules"]]
        for decoder, records in record["folds"].items():
            method = origin.method.decoded_by(decoder)
            run = Run.from_stored(columns, decoder, records, data.table.weights)
            if with_probabilities:
                run = run._replace(probabilities=columns[f"probabilities:{decoder}"])
            parts[method][origin.repeat].append(run)

    trained = list(dict.fromkeys(as_trained(origin.method) for origin in origins))
    runs = {}
    for method in sorted(parts, key=lambda method: trained.index(as_trained(method))):
        by_repeat = parts.pop(method)
        runs[method] = [Run.join(by_repeat[repeat]) for repeat in sorted(by_repeat)]
    return Predictions(data, runs, rules)
