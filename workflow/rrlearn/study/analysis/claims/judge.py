"""Give each comparison under each of the papers' claims its verdict."""

from typing import NamedTuple

import pandas as pd

from rrlearn.data.builtin.catalog import collection
from rrlearn.study.analysis.claims.measure import Evidence, measure
from rrlearn.study.analysis.claims.papers import (
    Check,
    Claim,
    Family,
    builtin_datasets,
    read_claims,
    read_published,
)
from rrlearn.study.analysis.comparisons import verdict_changes
from rrlearn.study.analysis.results import Datasets, Results, Subset
from rrlearn.study.names import CROSS_VALIDATION, HOLD_OUT, DatasetId
from rrlearn.study.results.frames import table_of
from rrlearn.study.results.scores import Scores
from rrlearn.study.stats.verdicts import Outcome, Verdict


class Judgement(NamedTuple):
    """One comparison of one claim. docs/reports.md explains the fields."""

    claim: str
    family: Family
    text: str
    comparison: str
    verdict: Verdict | Outcome
    measured: float
    low: float
    high: float
    level: float
    low90: float
    high90: float
    n_datasets: int
    published: float
    n_published: float
    published_in_interval: bool | None
    geometric_mean: float
    geometric_low: float
    geometric_high: float
    geometric_verdict: Verdict | Outcome | None
    published_mean: float
    sensitivity: str
    n_constant: int
    left_out: str
    measure: str | None
    learner: str | None
    n_tests: int
    each: list[float]


def judge_claims(
    results: Results,
    scores: Scores,
    timings: pd.DataFrame,
    penalties: pd.DataFrame,
    checked: dict[Subset, Datasets],
) -> pd.DataFrame:
    """Judge each comparison of every claim, whether or not the report shows it."""
    rows = []
    for claim in read_claims().values():
        datasets = _datasets_for(claim, results)
        evidence = Evidence(
            results, scores, timings, penalties, claim.family, datasets, _papers_datasets(claim)
        )
        rows += [_judge(claim, check, evidence, checked) for check in claim.checks]
    return table_of(rows, Judgement)


def _judge(
    claim: Claim, check: Check, evidence: Evidence, checked: dict[Subset, Datasets]
) -> Judgement:
    found = measure(check, evidence)
    n_constant = 0
    if check.ratio.is_of_errors:
        n_constant = evidence.results.n_constant(check.ratio.methods, found.datasets)
    return Judgement(
        claim=claim.name,
        family=claim.family,
        text=claim.text,
        comparison=check.what,
        verdict=found.verdict_on(frozenset(evidence.datasets)),
        measured=found.figure.measured,
        low=found.figure.interval.low,
        high=found.figure.interval.high,
        level=found.level,
        low90=found.figure.interval90.low,
        high90=found.figure.interval90.high,
        n_datasets=len(found.datasets) or len(found.each),  # F9 counts numbers of classes
        published=found.figure.published,
        n_published=found.n_published,
        published_in_interval=found.figure.covers_published,
        geometric_mean=found.geometric.measured,
        geometric_low=found.geometric.interval.low,
        geometric_high=found.geometric.interval.high,
        published_mean=found.geometric.published,
        left_out=found.left_out,
        measure=claim.measure,
        each=list(found.each),
        learner=check.learner,
        n_tests=check.n_tests,
        geometric_verdict=found.geometric_verdict,
        sensitivity=verdict_changes(found.verdict_on, found.datasets, checked),
        n_constant=n_constant,
    )


def _datasets_for(claim: Claim, results: Results) -> list[DatasetId]:
    """Choose a claim's data sets: its paper's own, unless the study tests it on the suite."""
    main = results.study.main_datasets
    if claim.family == Family.QUESTIONS:  # on one data set of each unit
        return list({results.units[dataset]: dataset for dataset in reversed(main)}.values())[::-1]
    builtin = builtin_datasets(results)
    if any(dataset.name not in collection("papers") for dataset in builtin if dataset in main):
        return [dataset for dataset in builtin if dataset in main]
    in_paper = set(read_published(claim.family).index)
    return _with_protocol_of(claim, [dataset for dataset in builtin if dataset in in_paper])


def _papers_datasets(claim: Claim) -> list[DatasetId]:
    if claim.family == Family.QUESTIONS:
        return []
    in_paper = map(DatasetId._make, read_published(claim.family).index.unique())
    return _with_protocol_of(claim, list(in_paper))


def _with_protocol_of(claim: Claim, datasets: list[DatasetId]) -> list[DatasetId]:
    """Keep the data sets that the paper would count for this claim."""
    if claim.prefers_holdout:
        return [
            dataset
            for dataset in datasets
            if dataset.protocol == HOLD_OUT or DatasetId(dataset.name, HOLD_OUT) not in datasets
        ]
    if claim.family == Family.FUERNKRANZ:
        return [dataset for dataset in datasets if dataset.protocol == CROSS_VALIDATION]
    return datasets
