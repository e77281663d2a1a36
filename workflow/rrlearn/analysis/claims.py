"""Measure and judge each figure of the claims in config/published/claims.yaml."""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import yaml

from rrlearn.analysis import verdicts
from rrlearn.analysis.comparisons import on_one_set
from rrlearn.analysis.published import PUBLISHED, is_the_papers, published_errors, read_published
from rrlearn.analysis.results import KEY, Key, Results
from rrlearn.analysis.statistics import Interval, correlation, mean_ratio, ratios, squared
from rrlearn.analysis.verdicts import NOT_REPRODUCED, NOT_RUN, REPRODUCED, verdict
from rrlearn.data.catalog import catalog

ALL_SETS = 17  # on which the printed figures rest
SIGNIFICANT = 0.01
WEAK_R2 = 0.5
COLUMNS = ["claim", "text", "comparison", "published", "measured", "low", "high", "level", "sets"]
COLUMNS += ["verdict", "published_in_interval", "verdict_one_per_family", "published_sets"]
COLUMNS += ["left_out", "measure", "each"]

Row = dict[str, Any]
Term = str | list[str]


@cache
def read_claims() -> dict[str, Any]:
    return yaml.safe_load((PUBLISHED / "claims.yaml").read_text(encoding="utf-8"))


def judge_claims(results: Results, probes: pd.DataFrame, penalties: pd.DataFrame) -> pd.DataFrame:
    table = results.table.merge(probes, "left") if len(probes) else results.table
    table = table.set_index(KEY).assign(
        ranked_above=lambda x: x["mean_rank"] - 1,
        rules_per_model=lambda x: x["rules"] / x["models"],
        conditions_per_model=lambda x: x["conditions"] / x["models"],
    )
    rows = []
    for claim, entry in read_claims().items():
        for figure in entry["figures"]:
            keys = _sets(results, claim)
            row, alone = (
                RULES[figure["rule"]](Evidence(results, table, penalties, claim[0], own), figure)
                for own in (keys, _one_per_family(keys))
            )
            row = {"verdict": NOT_RUN, "published": figure.get("printed"), "sets": 0} | row
            row["verdict_one_per_family"] = alone.get("verdict", NOT_RUN)
            if pd.notna([row["published"], row.get("low")]).all():
                row["published_in_interval"] = row["low"] <= row["published"] <= row["high"]
            for name in ("verdict", "verdict_one_per_family") if claim[0] == "Q" else ():
                row[name] = verdicts.ANSWERS.get(row[name], row[name])
            rows.append(entry | {"claim": claim, "comparison": figure["what"]} | row)
    return pd.DataFrame(rows, columns=COLUMNS).astype({"published": float})


def _sets(results: Results, claim: str) -> list[Key]:
    """A paper's claim is judged on the paper's own data sets and protocols."""
    if claim[0] == "Q":
        return results.main
    own = {x["dataset"] for x in results.study["sources"] if x["notes"]}
    published = read_published(claim[0]).index
    keys = [key for key in results.data if key in published and key[0] not in own]
    if claim == "F2":  # counts each set once, by its hold-out split if it has one
        return [key for key in keys if key[1] == "holdout" or (key[0], "holdout") not in keys]
    return [key for key in keys if claim[0] == "R" or key[1] == "cv"]


def _one_per_family(keys: list[Key]) -> list[Key]:
    first: dict[object, Key] = {}
    for key in keys:
        first.setdefault((key[0] in catalog() and catalog()[key[0]].family) or key, key)
    return list(first.values())


@dataclass(frozen=True)
class Evidence:
    """Our figures and the paper's, on some data sets."""

    results: Results
    table: pd.DataFrame
    penalties: pd.DataFrame
    family: str
    keys: list[Key]

    def measured(self, term: Term) -> pd.Series:
        if isinstance(term, list):
            return self._best(term)
        arm, _, quantity = term.partition("@")
        quantity, usable = quantity or "error_pct", is_the_papers(arm, self.results)
        rows = self.table[(self.table["arm"] == arm) & self.table.index.isin(self.keys) & usable]
        return rows.reindex(columns=[quantity])[quantity].dropna().astype(float)

    def _best(self, patterns: list[str]) -> pd.Series:
        """On each set, the error of the arm that ranks best on the other sets."""
        arms = [arm for arm in self.results.arms if any(fnmatchcase(arm, x) for x in patterns)]
        errors = pd.DataFrame({arm: self.measured(arm) for arm in arms}).dropna(axis=1)
        if len(errors) < 2 or errors.empty:
            return self.measured("")
        ranks = errors.rank(axis=1)
        chosen = (ranks.sum() - ranks).to_numpy().argmin(axis=1)
        return pd.Series(errors.to_numpy()[np.arange(len(errors)), chosen], errors.index)

    def ratios(self, terms: list[Term]) -> pd.Series:
        return ratios(*map(self.measured, terms))

    def published_ratios(self, terms: list[Term], index: pd.Index) -> pd.Series:
        """With NaN on each set where the paper has none."""
        first, second = map(str, terms)
        if self.family == "Q":
            return pd.Series(np.nan, index)
        if second.endswith("@training_s"):
            return read_published("F", "runtime")[f"to_{second.split('.')[1]}"].reindex(index)
        errors = (published_errors(self.family, method) for method in (first, second))
        return ratios(*errors).reindex(index)


def _by_ratio(evidence: Evidence, figure: Row) -> Row:
    each = evidence.ratios(figure["ratio"])
    theirs = evidence.published_ratios(figure["ratio"], each.index)
    if divisor := figure.get("relative_to"):
        each = ratios(each, evidence.ratios(divisor))
        theirs = theirs.reindex(each.index) / evidence.published_ratios(divisor, each.index)
    if each.empty:
        return {}
    mean, rule = mean_ratio(each), figure["rule"]
    theirs = theirs.drop(mean.left_out)
    published = _printed(figure, len(theirs), np.exp(np.log(theirs).mean()))
    level, interval = (90, mean.interval90) if rule in MARGINS else (95, mean.interval)
    if rule == "as_good" and len(each) == 1:
        one = on_one_set(evidence.results, each.index[0], *figure["ratio"])
        found = verdicts.as_good_on_one_set(
            Interval(one["low90_pct"] / 100, one["high90_pct"] / 100)
        )
    elif rule == "about_twice":
        found = REPRODUCED if 1 <= mean.ratio <= 4 else NOT_REPRODUCED
    else:
        found = MARGINS[rule](interval) if rule in MARGINS else SIDES[rule](interval, published)
    return interval._asdict() | {
        "published": published,
        "measured": mean.ratio,
        "level": level,
        "sets": len(theirs),
        "published_sets": theirs.count(),
        "verdict": found,
        "left_out": ", ".join(name for name, _ in mean.left_out),
        "each": each.tolist(),
    }


def _printed(figure: Row, n_sets: int, computed: float) -> float:
    return figure.get("printed", computed) if n_sets == ALL_SETS else computed


def _by_count(evidence: Evidence, figure: Row) -> Row:
    keys = evidence.ratios(figure["ratio"]).index
    if keys.empty:
        return {}
    tests = pd.DataFrame(on_one_set(evidence.results, key, *figure["ratio"]) for key in keys)
    signs = tests.loc[tests["mcnemar_p"] < SIGNIFICANT, "difference_pct"]
    better, worse = (signs < 0).sum(), (signs > 0).sum()
    marks = read_published("F", "mcnemar")["mark"].reindex(keys)
    counts = (better, "++") if figure["rule"] == "often_better" else (worse, "--")
    return {
        "published": (marks == counts[1]).sum(),
        "measured": counts[0],
        "sets": len(keys),
        "verdict": verdict(3 * better >= len(keys) and not worse, worse or not better),
    }


def _by_correlation(evidence: Evidence, figure: Row) -> Row:
    pairs = figure["ratio"], figure["against"]
    each = [evidence.ratios(terms) for terms in pairs]
    published = np.nan
    if figure["rule"] == "weakly_related_apart":
        each = [
            ratios(*(evidence.results.by_repeat(arm, repeat) for arm in terms)).reindex(own.index)
            for repeat, (terms, own) in enumerate(zip(pairs, each, strict=True))
        ]
    r, interval, sets = correlation(*each)
    if not sets:
        return {}
    if figure["rule"] == "weakly_related":
        theirs = map(evidence.published_ratios, pairs, (own.index for own in each))
        published = _printed(figure, sets, correlation(*theirs)[0] ** 2)
    low, high = squared(interval)
    found = verdict(high < WEAK_R2, low > WEAK_R2)
    row = {"published": published, "measured": r**2, "low": low, "high": high, "level": 95}
    return row | {"sets": sets, "verdict": found}


def _by_penalty(evidence: Evidence, figure: Row) -> Row:
    """The published figure is the theory's, at the learner's fitted exponent."""
    if evidence.penalties.empty or evidence.penalties["learner"].nunique() < 2:
        return {}
    table = evidence.penalties.query("classes > 3").set_index(["arm", "classes"])

    def to_one_vs_all(learner: str, column: str = "seconds") -> pd.Series:
        values = table[column]
        return values[f"{learner}.round_robin.none"] / values[f"{learner}.one_vs_all.none"]

    costly, cheap = to_one_vs_all("svm"), to_one_vs_all("ripper")
    holds = (costly < 1).all() and mean_ratio(costly).ratio < mean_ratio(cheap).ratio
    learner = figure["ratio"][0].partition(".")[0]
    mean = mean_ratio(each := to_one_vs_all(learner))
    return mean.interval._asdict() | {
        "published": mean_ratio(to_one_vs_all(learner, "theory")).ratio,
        "measured": mean.ratio,
        "level": 95,
        "sets": len(each),
        "verdict": verdict(holds, not holds),
    }


SIDES = {"lower": verdicts.lower, "higher": verdicts.higher}
MARGINS = {"adds_nothing": verdicts.adds_nothing, "as_good": verdicts.as_good}
RULES: dict[str, Callable[[Evidence, Row], Row]] = {
    **dict.fromkeys([*SIDES, *MARGINS, "about_twice"], _by_ratio),
    **dict.fromkeys(["often_better", "never_worse"], _by_count),
    **dict.fromkeys(["weakly_related", "weakly_related_apart"], _by_correlation),
    "cheaper": _by_penalty,
}
