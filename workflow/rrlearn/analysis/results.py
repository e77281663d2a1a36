"""A study's stored predictions, read back and scored.

An arm is a method with a decoder: `method` for its own, or else `method/decoder`.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rrlearn.analysis.statistics import wilson
from rrlearn.data.dataset import Dataset
from rrlearn.experiment.metrics import LOSSES, Scored
from rrlearn.experiment.predictions import DEFAULT
from rrlearn.support import storage

Key = tuple[str, str]  # a data set and its protocol
KEY = ["dataset", "protocol"]
DONE = "done"
TOP_K = (2, 3, 5)
SMALL_CLASS = 0.5  # of the mean class's rows
TIE = 1e-5  # probabilities that differ by a smaller share are tied


class Run(NamedTuple):
    """One arm on one repeat, with an entry for each test row."""

    truth: np.ndarray
    predicted: np.ndarray
    chance: np.ndarray  # the probability of the true class
    confidence: np.ndarray  # and of the predicted one
    above: np.ndarray  # classes ranked above the true one
    tied: np.ndarray  # and level with it
    row: np.ndarray
    fold: np.ndarray
    records: list[storage.Record]  # one a fold

    @property
    def scored(self) -> Scored:
        return Scored(self.truth, self.predicted, self.chance)

    @property
    def wrong(self) -> np.ndarray:
        return self.truth != self.predicted

    def top(self, k: int) -> float:
        """The share of rows whose true class is among the first k, with ties broken by chance."""
        return float(np.mean(((k - self.above) / (self.tied + 1)).clip(0, 1)))


@dataclass
class Results:
    study: dict[str, Any]
    data: dict[Key, Dataset]
    main: list[Key]  # the sets on which methods are compared
    runs: dict[tuple[Key, str], list[Run]]  # one a repeat
    rules: dict[tuple[Key, str], list]  # of the first fold
    table: pd.DataFrame  # a row for each set and arm
    timings: dict[str, dict[str, pd.DataFrame]] = field(default_factory=dict)  # by probe and set

    @property
    def arms(self) -> list[str]:
        return list(dict.fromkeys(arm for _, arm in self.runs))

    def column(self, arm: str, quantity: str = "error_pct") -> pd.Series:
        """A quantity on each set where the arm has it."""
        rows = self.table[self.table["arm"] == arm].set_index(KEY)
        return rows.reindex(columns=[quantity])[quantity].dropna().astype(float)

    def on_main(self, values: pd.Series) -> pd.Series:
        """Leave out the extra sets, which may repeat a main one under another protocol."""
        main = values[values.index.isin(self.main)]
        return main if len(main) else values

    def by_repeat(self, arm: str, repeat: int, metric: str = "error") -> pd.Series:
        keys = self.column(arm).index
        runs = [self.runs[key, arm][repeat:] for key in keys]
        losses = [loss(own[0], metric) if own else np.nan for own in runs]
        return pd.Series(losses, keys, float).dropna()


def loss(run: Run, metric: str) -> float:
    return LOSSES[metric](run.scored, np.ones(len(run.truth)))


def read_results(
    study: dict[str, Any], sources: list[dict], cells: list[dict], probes: list[dict]
) -> Results:
    keys = [(source["dataset"], source["protocol"]) for source in sources]
    data = {
        k: Dataset.load(Path(x["file"])) for k, x in zip(keys, sources, strict=True) if x["file"]
    }
    checksums = {key: dataset.checksum() for key, dataset in data.items()}
    main = [key for key, source in zip(keys, sources, strict=True) if source["main"]]
    results = Results(study, data, main, defaultdict(list), {}, pd.DataFrame())
    status = {
        (x["dataset"], x["protocol"], x["method"]): x["status"] for x in cells if "status" in x
    }
    rows = []
    for cell in cells:
        key, method = (cell["dataset"], cell["protocol"]), cell["method"]
        if (*key, method) not in status:  # a method counts only with all of its repeats
            parts = defaultdict(list)
            for file in map(Path, cell["files"]):
                columns, record = storage.read(file)
                if record["data"] != checksums[key]:
                    raise storage.damaged(file)
                if record.get("rules"):
                    results.rules.setdefault((key, method), record["rules"])
                for decoder, run in _runs(columns, record):
                    parts[method if decoder == DEFAULT else f"{method}/{decoder}"].append(run)
            for arm, runs in parts.items():
                *arrays, records = zip(*runs, strict=True)
                joined = [*map(np.concatenate, arrays), [x for part in records for x in part]]
                results.runs[key, arm].append(Run._make(joined))
    results.runs = dict(results.runs)
    for (key, arm), runs in results.runs.items():
        rows.append(_names(key, arm) | _summary(runs, data[key], study["metric"]))
    rows += [
        _names((name, protocol), arm) | {"status": x} for (name, protocol, arm), x in status.items()
    ]
    results.table = pd.DataFrame(rows)
    for probe in probes:
        lines = pd.DataFrame(storage.read(Path(probe["file"]))[1]["lines"])
        results.timings.setdefault(probe["probe"], {})[probe["on"]] = lines
    return results


def _runs(columns: storage.Columns, record: storage.Record) -> Iterator[tuple[str, Run]]:
    for decoder, records in record["folds"].items():
        probabilities = columns[f"probabilities:{decoder}"]
        scored = Scored.of(columns["label"], columns[f"prediction:{decoder}"], probabilities)
        own = scored.chance[:, None]
        above = (probabilities > own * (1 + TIE)).sum(axis=1, dtype=np.int32)
        level = (probabilities >= own * (1 - TIE)).sum(axis=1, dtype=np.int32) - above - 1
        # A tie for the first place has been broken, by the decoder's own rule.
        right, lost_tie = scored.truth == scored.predicted, (above == 0)
        above, level = np.where(right, 0, above + lost_tie), np.where(right, 0, level - lost_tie)
        places = columns["row"], columns["fold"]
        yield decoder, Run(*scored, probabilities.max(axis=1), above, level, *places, records)


def _names(key: Key, arm: str) -> dict[str, Any]:
    method, _, decoder = arm.partition("/")
    names = [*KEY, "learner", "binarization", "ensemble", "decoder", "arm"]
    return dict(zip(names, [*key, *method.split("."), decoder or DEFAULT, arm], strict=True))


def _summary(runs: list[Run], data: Dataset, metric: str) -> dict[str, Any]:
    mean = pd.DataFrame([_measure(run, data) for run in runs]).mean().to_dict()
    n_test = len(runs[0].truth)
    low, high = wilson(mean["errors"], n_test)
    return {
        "repeats": len(runs),
        "n_test": n_test,
        **mean,
        "error_low_pct": 100 * low,
        "error_high_pct": 100 * high,
        "loss": np.mean([loss(run, metric) for run in runs]),
        "status": DONE,
    }


def _measure(run: Run, data: Dataset) -> dict[str, float]:
    folds = pd.DataFrame(run.records).drop(columns="chosen")
    total = defaultdict(lambda: np.nan, folds.sum().to_dict())
    sizes = np.bincount(data.labels)
    is_small = sizes < SMALL_CLASS * sizes.mean()
    missed = pd.Series(run.wrong).groupby(run.truth).mean()
    return {
        "errors": run.wrong.sum(),
        "error_pct": 100 * run.wrong.mean(),
        "fit_cpu_s": total["fit_cpu_s"],
        "predict_cpu_s": total["predict_cpu_s"],
        "balanced_accuracy_pct": 100 * (1 - loss(run, "balanced_accuracy")),
        "macro_f1_pct": 100 * (1 - loss(run, "macro_f1")),
        "log_loss": loss(run, "log_loss"),
        "small_class_error_pct": 100 * missed[is_small[missed.index]].mean(),
        **{f"top{k}_pct": 100 * run.top(k) for k in TOP_K},
        "mean_rank": 1 + np.mean(run.above + run.tied / 2),
        "evaluations_per_row": total["evaluations"] / len(run.truth),
        **{size: total[size] / len(folds) for size in ("models", "rules", "conditions")},
        "error_correlation": total["error_covariance"]
        / (total["error_covariance_limit"] or np.nan),
    }
