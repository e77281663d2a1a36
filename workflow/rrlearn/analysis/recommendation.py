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
    (key,) = results.data
    arms, metric = results.arms, LOSSES[results.study["metric"]]
    table = results.table.set_index("arm").loc[arms, ["loss", "fit_cpu_s", "predict_cpu_s"]]
    data, tested = results.data[key], results.runs[key, arms[0]][0].row
    # Rows of one group are not independent, so they are drawn together.
    units = np.arange(len(data.labels)) if data.groups is None else data.groups
    drawable, rng = np.unique(units[tested]), np.random.default_rng(0)

    def loss(arm: str, weights: np.ndarray) -> float:
        return float(
            np.mean([metric(run.scored, weights[run.row]) for run in results.runs[key, arm]])
        )

    sampled, left_out = np.empty((SAMPLES, len(arms))), []
    for sample in sampled:
        drawn = np.bincount(rng.choice(drawable, len(drawable)), minlength=units.max() + 1)[units]
        sample[:] = [loss(arm, drawn) for arm in arms]
        if not drawn[tested].all():
            left_out.append(loss(arms[sample.argmin()], drawn == 0))
    losses = pd.DataFrame(sampled, columns=arms)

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
    expected = pd.Series(left_out, dtype=float) + gap
    interval = Interval(*expected.quantile([0.025, 0.975]))
    ranked = table.sort_values("loss", kind="stable").reset_index()
    return Recommendation(chosen, best, expected.mean(), interval, ranked)
