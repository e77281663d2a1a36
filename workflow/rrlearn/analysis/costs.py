"""The timing jobs' measurements. Times are compared only within one job."""

import numpy as np
import pandas as pd

from rrlearn.analysis.results import KEY, Results


def probe_table(results: Results) -> pd.DataFrame:
    """For each set and method: training time a fold, and the time and memory of threads."""
    key_of = {name: (name, protocol) for name, protocol in results.main[::-1]}
    rows: dict[tuple, dict] = {}
    for name, lines in results.timings.get("training_cost", {}).items():
        seconds = lines.mean()
        for arm in seconds.index.drop("prepare"):
            rows[*key_of[name], arm] = {"training_s": seconds[arm], "prepare_s": seconds["prepare"]}
    for name, lines in results.timings.get("parallel_fits", {}).items():
        for arm, line in lines.set_index("binarization").to_dict("index").items():
            rows.setdefault((*key_of[name], arm), {}).update(line)
    index = pd.MultiIndex.from_tuples(rows, names=[*KEY, "arm"])
    return pd.DataFrame(rows.values(), index).reset_index()


def class_penalties(results: Results) -> pd.DataFrame:
    """Each binarization's time over that of one binary fit on all rows, beside the theory's."""
    tables = []
    for learner, lines in results.timings.get("class_penalty", {}).items():
        single = lines[lines["fit"] == "one"]
        # The slope within each number of classes, since that number sets a fit's difficulty.
        logs = np.log(single[["rows", "s"]])
        centred = logs - logs.groupby(single["classes"]).transform("mean")
        exponent = (centred["rows"] * centred["s"]).sum() / (centred["rows"] ** 2).sum()
        whole = single[single["rows"] == single["rows"].max()].set_index("classes")["s"]
        table = lines[lines["fit"] != "one"].rename(columns={"fit": "arm", "s": "seconds"})
        table["penalty"] = table["seconds"] / table["classes"].map(whole)
        table["theory"] = [_theory(x.arm, x.classes, exponent) for x in table.itertuples()]
        tables.append(table.assign(learner=learner, exponent=exponent))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _theory(method: str, c: int, exponent: float) -> float:
    """For c classes of equal size, and a learner that takes n^exponent for n rows."""
    pairs = (c - 1) * (2 / c) ** (exponent - 1)
    return {
        "one_vs_all": c,
        "ordered_strict": np.sum((np.arange(2, c + 1) / c) ** exponent),
        "round_robin": pairs,
        "double_round_robin": 2 * pairs,
    }[method.split(".")[1]]
