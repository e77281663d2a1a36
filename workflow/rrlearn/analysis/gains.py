"""Whether round robin, boosting and bagging help on the same data sets."""

from itertools import combinations

import numpy as np
import pandas as pd

from rrlearn.analysis.comparisons import PAIRWISE
from rrlearn.analysis.results import KEY, Results
from rrlearn.analysis.statistics import correlation, ratios, squared

BASELINES = ("native", "ordered")
REMEDIES = ("round_robin", "boosting", "bagging")


def gains(results: Results) -> pd.DataFrame:
    """For each learner and set, each remedy's loss over that of the learner's baseline."""
    tables = []
    for baseline in results.arms:
        learner, binarization, ensemble = baseline.split(".")
        if binarization in BASELINES and ensemble == "none":
            pairwise = [arm for x in PAIRWISE if (arm := f"{learner}.{x}.none") in results.arms]
            arms = [*pairwise[:1], *(f"{learner}.{binarization}.{x}" for x in REMEDIES[1:])]
            if pairwise:
                own = results.column(baseline, "loss")
                each = [results.on_main(ratios(results.column(arm, "loss"), own)) for arm in arms]
                table = pd.concat(each, axis=1, keys=REMEDIES).replace(np.inf, np.nan)
                table["classes"] = [len(results.data[key].classes) for key in table.index]
                tables.append(table.rename_axis(KEY).reset_index().assign(baseline=baseline))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def correlations(table: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for baseline, own in table.groupby("baseline", sort=False) if len(table) else ():
        for first, second in [*combinations(REMEDIES, 2), ("round_robin", "classes")]:
            r, interval, sets = correlation(own[first], own[second])
            if not np.isnan(r):
                rows.append((baseline, first, second, sets, r, *interval, r**2, *squared(interval)))
    names = ["baseline", "x", "y", "sets", "r", "low", "high", "r2", "r2_low", "r2_high"]
    return pd.DataFrame(rows, columns=names)
