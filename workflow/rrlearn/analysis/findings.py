"""The analysis job: all that the report shows, from the stored predictions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rrlearn.analysis import classes, comparisons, costs, gains, published
from rrlearn.analysis.claims import judge_claims
from rrlearn.analysis.recommendation import Recommendation, recommend
from rrlearn.analysis.results import DONE, KEY, Key, Results, read_results
from rrlearn.analysis.rules import Rules, fitted_rules, stored_rules
from rrlearn.analysis.statistics import Ranking
from rrlearn.analysis.tuning import chosen_parameters
from rrlearn.support import pickles
from rrlearn.support.errors import InputError

DOUBLE, ONE_VS_ALL = "ripper.double_round_robin.none", "ripper.one_vs_all.none"
ORDERED, STRICT = "ripper.ordered.none", "ripper.ordered_strict.none"
CALIBRATED = ("", "/weighted_vote", "/hastie_tibshirani", "/wu_lin_weng")


@dataclass(frozen=True)
class Findings:
    """A table is empty if the study has no data for it."""

    study: dict[str, Any]
    sets: pd.DataFrame
    results: pd.DataFrame
    claims: pd.DataFrame
    comparisons: pd.DataFrame
    tests: pd.DataFrame  # on each set
    repeats: pd.DataFrame
    ranking: Ranking | None
    ladder: pd.DataFrame
    strict: pd.DataFrame
    published: pd.DataFrame
    fidelity: pd.DataFrame
    gains: pd.DataFrame
    correlations: pd.DataFrame
    probes: pd.DataFrame
    penalties: pd.DataFrame
    tuning: pd.DataFrame
    calibration: pd.DataFrame
    recall_changes: pd.DataFrame
    recommendation: Recommendation | None
    details: dict[Key, classes.Detail]
    rules: dict[Key, tuple[str, Rules]]

    @classmethod
    def load(cls, path: str) -> "Findings":
        return next(pickles.read(Path(path)))


def analyse(
    output: Path, *, study: dict[str, Any], sources: list, cells: list, probes: list
) -> None:
    if not any(cell["files"] for cell in cells):
        raise InputError("No training job has finished, so there is nothing to report on.")
    results = read_results(study | {"sources": sources}, sources, cells, probes)
    pickles.write(output, [pickles.pack(find(results))])


def find(results: Results) -> Findings:
    study, pairs = results.study, results.study["comparisons"]
    recommendation = recommend(results) if study["recommend"] else None
    done = results.table[results.table["status"] == DONE].set_index("arm")
    shown = done.groupby(KEY, sort=False)["loss"].idxmin()
    details = {
        key: classes.detail(results, key, recommendation.arm if recommendation else arm)
        for key, arm in shown.items()
    }
    rules = {key: found for key in details if (found := stored_rules(results, key))}
    for key, detail in details.items() if recommendation else ():
        confused = [(first, second) for first, second, _ in detail.confused]
        rules[key] = "ripper", fitted_rules(results.data[key], confused, study["seed"])
    probes, penalties = costs.probe_table(results), costs.class_penalties(results)
    cells, each_gain = published.beside_published(results), gains.gains(results)
    tested = pairs if recommendation else [*pairs, *comparisons.ladder_pairs(results)]
    strict = [(STRICT, ORDERED), (DOUBLE, ORDERED), (DOUBLE, STRICT)] * (STRICT in results.arms)
    decoded = [arm.partition("/")[0] for arm in results.arms if arm.endswith(CALIBRATED[1:])]
    calibrated = [method + decoder for method in decoded[:1] for decoder in CALIBRATED]
    return Findings(
        study=study,
        sets=_sets(results),
        results=results.table,
        claims=judge_claims(results, probes, penalties),
        comparisons=comparisons.across_sets(results, pairs),
        tests=comparisons.on_each_set(results, tested),
        repeats=comparisons.by_repeat(results, pairs),
        ranking=comparisons.ranking(results),
        ladder=comparisons.ladder(results),
        strict=comparisons.across_sets(results, strict),
        published=cells,
        fidelity=published.fidelity(cells, results),
        gains=each_gain,
        correlations=gains.correlations(each_gain),
        probes=probes,
        penalties=penalties,
        tuning=chosen_parameters(results),
        calibration=classes.calibration(
            results, [recommendation.arm] if recommendation else calibrated
        ),
        recall_changes=classes.recall_changes(results, DOUBLE, ONE_VS_ALL),
        recommendation=recommendation,
        details=details,
        rules=rules,
    )


def _sets(results: Results) -> pd.DataFrame:
    rows = []
    for source in results.study["sources"]:
        key = source["dataset"], source["protocol"]
        if data := results.data.get(key):
            sizes = np.bincount(data.labels)
            rare = np.flatnonzero((sizes < results.study["folds"]) & (key[1] == "cv"))
            rows.append(
                dict(zip(KEY, key, strict=True))
                | {"main": source["main"], "own": bool(source["notes"])}
                | {"rows": len(data.labels), "columns": len(data.table.columns)}
                | {
                    "classes": len(sizes),
                    "majority_error_pct": 100 * (1 - sizes.max() / sizes.sum()),
                }
                | {"rare": [data.classes[index] for index in rare]}
                | {"sha256": (source["notes"] or data.notes)["sha256"]}
            )
    return pd.DataFrame(rows)
