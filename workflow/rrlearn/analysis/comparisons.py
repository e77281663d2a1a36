"""Paired comparisons of two arms: on each data set, and across them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import multipletests

from rrlearn.analysis import statistics, verdicts
from rrlearn.analysis.results import KEY, Key, Results, Run
from rrlearn.analysis.statistics import Interval, Ranking, mean_ratio, ratios

BETTER, WORSE, EQUIVALENT, UNDECIDED = "better", "worse", "equivalent", "undecided"
PAIRWISE = ("double_round_robin", "round_robin")


def outcome(equivalent: bool, interval: Interval, even: float) -> str:
    """Equivalence comes first: a difference within the margin is too small to matter."""
    if equivalent:
        return EQUIVALENT
    return BETTER if interval.high < even else WORSE if interval.low > even else UNDECIDED


def on_one_set(results: Results, key: Key, first: str, second: str) -> dict[str, Any]:
    """Tests on rows take the first repeat, since repeats share their rows."""
    runs = results.runs[key, first], results.runs[key, second]
    a, b = runs[0][0], runs[1][0]
    only = int((a.wrong & ~b.wrong).sum()), int((b.wrong & ~a.wrong).sum())
    interval = statistics.bootstrap_difference(*only, len(a.truth))
    equivalent = verdicts.as_good_on_one_set(interval) == verdicts.REPRODUCED
    corrected = np.nan
    if len(a.records) > 1:
        differences = _fold_errors(runs[0]) - _fold_errors(runs[1])
        corrected = statistics.corrected_t(differences, 1 / (len(a.records) - 1))
    return dict(zip(KEY, key, strict=True)) | {
        "first": first,
        "second": second,
        "first_pct": 100 * a.wrong.mean(),
        "second_pct": 100 * b.wrong.mean(),
        "difference_pct": 100 * (only[0] - only[1]) / len(a.truth),
        "low90_pct": 100 * interval.low,
        "high90_pct": 100 * interval.high,
        "outcome": outcome(equivalent, interval, 0),
        "agreement_pct": 100 * np.mean(a.predicted == b.predicted),
        "mcnemar_p": statistics.mcnemar(*only),
        "corrected_t_p": corrected,
        "note": "the same on all folds" if len(a.records) > 1 and np.isnan(corrected) else "",
    }


def _fold_errors(runs: list[Run]) -> np.ndarray:
    return np.concatenate([pd.Series(run.wrong).groupby(run.fold).mean() for run in runs])


def on_each_set(results: Results, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    return pd.DataFrame(
        on_one_set(results, key, first, second)
        for first, second in dict.fromkeys(map(tuple, pairs))
        for key in results.data
        if (key, first) in results.runs and (key, second) in results.runs
    )


def across_sets(results: Results, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """In the study's metric. Holm's correction covers all the pairs, also those not run."""
    rows, pairs = [], list(pairs)
    for first, second in pairs:
        losses = [results.column(arm, "loss") for arm in (first, second)]
        if len(each := results.on_main(ratios(*losses))):
            losses, mean = [own[each.index] for own in losses], mean_ratio(each)
            equivalent = verdicts.as_good(mean.interval90) == verdicts.REPRODUCED
            tally = statistics.wins_ties_losses(*losses)
            rows.append(
                {"first": first, "second": second, "sets": len(each), "ratio": mean.ratio}
                | mean.interval._asdict()
                | {"low90": mean.interval90.low, "high90": mean.interval90.high}
                | dict(zip(("wins", "ties", "losses"), tally, strict=True))
                | {"outcome": outcome(equivalent, mean.interval, 1)}
                | {"left_out": ", ".join(name for name, _ in mean.left_out), "each": each.tolist()}
                | {"wilcoxon_p": statistics.wilcoxon(*losses)[1]}
            )
    table = pd.DataFrame(rows)
    if rows:
        padded = [*table["wilcoxon_p"], *[1.0] * (len(pairs) - len(rows))]
        table["holm_p"] = multipletests(padded, method="holm")[1][: len(rows)]
    return table


def by_repeat(results: Results, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """Each pair's mean ratio on each repeat alone, over the sets that have repeats."""
    rows, metric, last = [], results.study["metric"], results.study["repeats"] - 1
    for first, second in pairs if last else ():
        repeated = ratios(results.by_repeat(first, last), results.by_repeat(second, last)).index
        for repeat in range(last + 1) if len(repeated) else ():
            each = ratios(*(results.by_repeat(arm, repeat, metric) for arm in (first, second)))
            ratio = mean_ratio(results.on_main(each[repeated])).ratio
            rows.append({"first": first, "second": second, "repeat": repeat + 1, "ratio": ratio})
    return pd.DataFrame(rows)


def losses_on_main(results: Results) -> pd.DataFrame:
    """Sets × methods, for the methods that ran on all of the main sets."""
    columns = {arm: results.column(arm, "loss") for arm in results.arms if "/" not in arm}
    table = pd.DataFrame(columns)
    return table[table.index.isin(results.main)].dropna(axis=1)


def ranking(results: Results) -> Ranking | None:
    losses = losses_on_main(results)
    return statistics.friedman(losses) if len(losses) > 1 and losses.shape[1] > 2 else None


def ladder_pairs(results: Results) -> list[tuple[str, str]]:
    """Round robin and one against all, for each learner and ensemble that has both."""
    pairs = []
    for arm in results.arms:
        rivals = [arm.replace(".one_vs_all.", f".{name}.") for name in PAIRWISE]
        if ".one_vs_all." in arm and "/" not in arm:
            pairs += [(rival, arm) for rival in rivals if rival in results.arms][:1]
    return pairs


def ladder(results: Results) -> pd.DataFrame:
    """Round robin's gain over one against all, from the weakest learner to the strongest."""
    table = across_sets(results, ladder_pairs(results))
    if len(table):
        baselines = pd.DataFrame({arm: results.column(arm, "loss") for arm in table["second"]})
        best = baselines.min(axis=1)
        table["weakness"] = [
            mean_ratio(results.on_main(ratios(baselines[arm], best))).ratio for arm in baselines
        ]
        table["error_correlation"] = [
            results.on_main(results.column(arm, "error_correlation")).mean()
            for arm in table["first"]
        ]
        table = table.drop(columns=["wilcoxon_p", "holm_p"])
        table = table.sort_values("weakness", ascending=False, kind="stable")
    return table
