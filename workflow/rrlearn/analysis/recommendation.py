"""Choose a method for one table, and say what it can be expected to score."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.analysis.comparisons import outcome
from rrlearn.analysis.results import Results
from rrlearn.analysis.statistics import Interval
from rrlearn.analysis.verdicts import POINT_MARGIN
from rrlearn.experiment.metrics import LOSSES

SAMPLES = 500
# Among tied methods, a lower time counts only if it is this clear, since times vary between runs.
CHEAPER_FACTOR, CHEAPER_SECONDS = 2.0, 1.0


class Recommendation(NamedTuple):
    arm: str
    best: str  # the arm with the lowest loss, which a cheaper one may tie with
    loss: float  # corrected for the choice
    interval: Interval
    table: pd.DataFrame  # each arm, and how the recommended one compares with it


def recommend(results: Results) -> Recommendation:
    arms = results.arms
    table = results.table.set_index("arm").loc[arms, ["loss", "fit_cpu_s", "predict_cpu_s"]]
    losses = _bootstrap(results, arms, left_out=False)

    best = table["loss"].idxmin()
    tied = table[losses.sub(losses[best], axis=0).quantile(0.95) <= POINT_MARGIN]
    cheap = tied[tied["fit_cpu_s"] <= CHEAPER_FACTOR * tied["fit_cpu_s"].min() + CHEAPER_SECONDS]
    chosen = cheap["loss"].idxmin()
    gap = table.loc[chosen, "loss"] - table.loc[best, "loss"]

    lead = -losses.sub(losses[chosen], axis=0)
    table["low"], table["high"] = losses.quantile(0.025), losses.quantile(0.975)
    table["difference"] = table.loc[chosen, "loss"] - table["loss"]
    table["difference_low"], table["difference_high"] = lead.quantile(0.025), lead.quantile(0.975)
    equivalent = lead.quantile([0.05, 0.95]).abs().max() <= POINT_MARGIN
    table["outcome"] = [
        outcome(equivalent[x.Index], Interval(x.difference_low, x.difference_high), 0)
        for x in table.itertuples()
    ]
    table["best_share"] = losses.eq(losses.min(axis=1), axis=0).mean()
    expected = _of_the_picked(results, losses.idxmin(axis=1), table["loss"]) + gap
    most = np.inf if results.study["metric"] == "log_loss" else 1
    loss, low, high = np.clip([expected.mean(), *expected.quantile([0.025, 0.975])], 0, most)
    ranked = table.sort_values("loss", kind="stable").reset_index()
    return Recommendation(chosen, best, loss, Interval(low, high), ranked)


def _of_the_picked(results: Results, picked: pd.Series, measured: pd.Series) -> pd.Series:
    """For each sample, the loss of the arm that it picks, on the rows that it leaves out."""
    losses = _bootstrap(results, list(picked.unique()), left_out=True)
    # Those rows often lack a rare class, which would flatter a balanced metric.
    losses += measured[losses.columns] - losses.mean()
    return pd.Series([losses.loc[sample, arm] for sample, arm in picked.items()]).dropna()


def _bootstrap(results: Results, arms: list[str], left_out: bool) -> pd.DataFrame:
    """Each arm's loss on each sample, or on the rows outside it. The samples never vary."""
    ((key, data),) = results.data.items()
    metric, tested = LOSSES[results.study["metric"]], results.runs[key, arms[0]][0].row
    # Rows of one group are not independent, so they are drawn together.
    units = np.arange(len(data.labels)) if data.groups is None else data.groups
    drawable, rng = np.unique(units[tested]), np.random.default_rng(0)
    losses = np.full((SAMPLES, len(arms)), np.nan)
    for sample in losses:
        drawn = np.bincount(rng.choice(drawable, len(drawable)), minlength=units.max() + 1)[units]
        weights = drawn == 0 if left_out else drawn
        for place, arm in enumerate(arms if weights[tested].any() else ()):
            runs = results.runs[key, arm]
            sample[place] = np.mean([metric(run.scored, weights[run.row]) for run in runs])
    return pd.DataFrame(losses, columns=arms)
