"""Calibrate each method, and blend them, from their stored out-of-fold probabilities."""

from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

import numpy as np

from rrlearn.automl.blend import Mixture, select_shares
from rrlearn.automl.run import BLEND
from rrlearn.data.dataset import Dataset
from rrlearn.methods.metrics.base import Metric
from rrlearn.methods.names import MethodId
from rrlearn.methods.temperature import Scaling, fit_scaling, rows_to_fit_on
from rrlearn.study.results.runs import Run, Runs

PARTS = 5


class Blend(NamedTuple):
    """How a candidate's probabilities follow from those of one method, or of several."""

    members: list[MethodId]
    mixture: Mixture

    def apply(self, probabilities: dict[MethodId, np.ndarray]) -> np.ndarray:
        """Compute the candidate's probabilities from those of the methods."""
        return self.mixture.apply(probabilities[member] for member in self.members)


class OutOfFoldProbabilities(NamedTuple):
    """Each method's probabilities for the same rows, on which none of them was trained."""

    probabilities: dict[MethodId, np.ndarray]
    truth: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, runs: dict[MethodId, list[Run]], metric: Metric) -> "OutOfFoldProbabilities":
        """Stack the rows of all repeats."""
        shared = next(iter(runs.values()))
        return cls(
            {
                method: np.vstack([run.probabilities for run in repeats])
                for method, repeats in runs.items()
            },
            np.concatenate([run.truth for run in shared]),
            np.concatenate([run.weight_under(metric) for run in shared]),
        )

    def take(self, rows: np.ndarray) -> "OutOfFoldProbabilities":
        """Keep only these rows."""
        probabilities = {method: matrix[rows] for method, matrix in self.probabilities.items()}
        return OutOfFoldProbabilities(probabilities, self.truth[rows], self.weights[rows])

    def sample(self) -> "OutOfFoldProbabilities":
        """Draw as many rows as fitting needs. The draw is always the same."""
        return self.take(rows_to_fit_on(*next(iter(self.probabilities.values())).shape))


def fit_blends(held_out: OutOfFoldProbabilities) -> dict[MethodId, Blend]:
    """Calibrate each method as a blend of one, and then select the blend of several."""
    held_out = held_out.sample()
    probabilities, truth, weights = held_out
    scalings = {
        method: fit_scaling(matrix, truth, weights) for method, matrix in probabilities.items()
    }
    blends = {
        method: Blend([method], Mixture([scaling], shares=[1.0]))
        for method, scaling in scalings.items()
    }
    return blends | {BLEND: _fit_blend(held_out, scalings)}


def _fit_blend(held_out: OutOfFoldProbabilities, scalings: dict[MethodId, Scaling]) -> Blend:
    probabilities, truth, weights = held_out
    methods = list(scalings)
    shares = np.full(len(methods), 1 / len(methods))  # as long as no row says otherwise
    if len(truth):
        of_truth = (np.arange(len(truth)), truth)
        calibrated = [scalings[method].apply(probabilities[method])[of_truth] for method in methods]
        shares = select_shares(np.array(calibrated), weights)
    places = np.argsort(-shares, stable=True)[: np.count_nonzero(shares)]
    return _mixed({methods[index]: float(shares[index]) for index in places}, scalings, held_out)


def calibrate(shares: dict[MethodId, float], held_out: OutOfFoldProbabilities) -> Blend:
    """Calibrate a blend whose members and shares are settled."""
    held_out = held_out.sample()
    probabilities, truth, weights = held_out
    scalings = {member: fit_scaling(probabilities[member], truth, weights) for member in shares}
    if len(shares) == 1:
        return Blend(list(shares), Mixture(list(scalings.values()), shares=[1.0]))
    return _mixed(shares, scalings, held_out)


def _mixed(
    shares: dict[MethodId, float],
    scalings: dict[MethodId, Scaling],
    held_out: OutOfFoldProbabilities,
) -> Blend:
    members = list(shares)
    mixture = Mixture([scalings[member] for member in members], list(shares.values()))
    mean = Blend(members, mixture).apply(held_out.probabilities)
    overall = fit_scaling(mean, held_out.truth, held_out.weights)
    return Blend(members, mixture._replace(overall=overall))


def applied(blends: dict[MethodId, Blend], predictions: Runs) -> Runs:
    """Predict test rows that had no part in fitting the blends."""
    repeats = [
        _as_runs(_apply(blends, _probabilities(runs)), runs) for runs in _repeats(predictions)
    ]
    return _joined(repeats, predictions)


def parts_of(run: Run, data: Dataset) -> np.ndarray:
    """Number the parts of a run that calibrate each other: its folds, or fifths of just one."""
    splitter = data.outer_splitter
    if np.ptp(run.fold) or not splitter.is_repeatable:
        return run.fold
    return splitter.take(run.row).assign(run.truth, PARTS, seed=0)


def cross_fitted(predictions: Runs, metric: Metric, fitted_on: Runs | None = None) -> Runs:
    """Predict each fold by blends that were fitted only on rows that may train it.

    So no candidate is scored on the rows that calibrated it, or that chose its members. The
    blends are fitted on these same predictions, or on those of another case in `fitted_on`.
    """
    data = predictions.data
    repeats = []
    for runs, source in zip(_repeats(predictions), cycle(_repeats(fitted_on or predictions))):
        held_out = OutOfFoldProbabilities.of(
            {method: [run] for method, run in source.items()}, metric
        )
        source_rows = next(iter(source.values())).row
        any_run = next(iter(runs.values()))
        folds = parts_of(any_run, data)
        by_fold = []
        for fold in np.unique(folds):
            is_test = np.isin(np.arange(len(data.labels)), any_run.row[folds == fold])
            may_train = data.outer_splitter.may_train(is_test)
            blends = fit_blends(held_out.take(may_train[source_rows]))
            tested = {method: run.probabilities[folds == fold] for method, run in runs.items()}
            by_fold.append(_apply(blends, tested))
        place_of_row = np.argsort(np.argsort(folds, stable=True))
        joined = {
            name: np.vstack([part[name] for part in by_fold])[place_of_row] for name in by_fold[0]
        }
        repeats.append(_as_runs(joined, runs))
    return _joined(repeats, predictions)


def _repeats(predictions: Runs) -> list[dict[MethodId, Run]]:
    by_repeat = zip(*predictions.by_method.values(), strict=True)
    return [dict(zip(predictions.by_method, runs, strict=True)) for runs in by_repeat]


def _joined(repeats: list[dict[MethodId, Run]], like: Runs) -> Runs:
    return like._replace(by_method={name: [runs[name] for runs in repeats] for name in repeats[0]})


def _probabilities(runs: dict[MethodId, Run]) -> dict[MethodId, np.ndarray]:
    return {method: run.probabilities for method, run in runs.items()}


def _apply(
    blends: dict[MethodId, Blend], probabilities: dict[MethodId, np.ndarray]
) -> dict[MethodId, np.ndarray]:
    return {name: blend.apply(probabilities) for name, blend in blends.items()}


def _as_runs(
    candidates: dict[MethodId, np.ndarray], methods: dict[MethodId, Run]
) -> dict[MethodId, Run]:
    """Turn probabilities into runs. Calibration changes no label, so only the blend has its own."""
    runs = {}
    for name, probabilities in candidates.items():
        if name == BLEND:
            any_run = next(iter(methods.values()))
            run = replace(any_run, predicted=probabilities.argmax(axis=1), records=[])
        else:
            run = methods[name]
        runs[name] = replace(run, probabilities=probabilities.astype(np.float32))
    return runs
