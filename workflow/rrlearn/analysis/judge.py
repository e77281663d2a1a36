"""The job that holds a study's results against the papers: their claims and their errors."""

from pathlib import Path
from typing import NamedTuple

from rrlearn.analysis import sensitivity
from rrlearn.analysis.checks import measure
from rrlearn.analysis.claims import Check, Claim, Family, read_claims
from rrlearn.analysis.evidence import Evidence
from rrlearn.analysis.published import (
    beside_published,
    builtin_datasets,
    fidelity_by_method,
    read_published,
)
from rrlearn.analysis.results import Results
from rrlearn.analysis.tables import read_table, read_tables, table_of, write_table
from rrlearn.analysis.traits import Datasets, Subset, subsets, traits_of
from rrlearn.analysis.verdicts import Verdict
from rrlearn.data.catalog import collection
from rrlearn.experiment.names import CROSS_VALIDATION, HOLD_OUT, DatasetId
from rrlearn.planning.description import StudyDescription


class Judgement(NamedTuple):
    """One comparison of one claim. docs/reports.md explains the fields."""

    claim: str
    family: Family
    text: str
    comparison: str
    published: float
    measured: float
    low: float
    high: float
    level: float
    n_datasets: int
    verdict: Verdict
    published_in_interval: bool | None
    verdict_one_per_family: Verdict  # counting only one of the data sets that share their rows
    n_published: float
    left_out: str
    measure: str | None
    each: list[float]
    learner: str | None
    n_tests: int
    typical: float
    typical_low: float
    typical_high: float
    published_typical: float
    published_typical_in_interval: bool | None
    geometric_verdict: Verdict | None
    sensitivity: str
    n_constant: int


def judge_claims(
    *,
    results: Path,
    sizes: list[Path],
    losses: list[Path],
    tests: list[Path],
    timings: Path,
    penalties: Path,
    claims: Path,
    published: Path,
    fidelity: Path,
    study: StudyDescription,
) -> None:
    """Judge every claim, whether or not the report shows it.

    Parameters
    ----------
    results, sizes, losses, tests
        The gathered results, and three tables of each scoring job.
    timings, penalties
        The two tables of `summarize_timings`.
    claims
        Where to write each `Judgement`.
    published, fidelity
        Where to write our errors beside the published ones, and each method's `Fidelity`.
    study
        The study's description.
    """
    gathered = Results.read(results, study)
    tables = {
        "losses": read_tables(losses),
        "tests": read_tables(tests),
        "timings": read_table(timings),
        "penalties": read_table(penalties),
    }
    checked = subsets(traits_of(read_tables(sizes), study))
    rows = []
    for claim in read_claims().values():
        evidence = Evidence(
            results=gathered,
            family=claim.family,
            datasets=_datasets_for(claim, gathered),
            papers_datasets=_papers_datasets(claim),
            **tables,
        )
        rows += [_judge(claim, check, evidence, checked) for check in claim.checks]
    write_table(claims, table_of(rows, Judgement))

    cells = beside_published(gathered)
    write_table(published, cells)
    write_table(fidelity, fidelity_by_method(cells, gathered))


def _judge(
    claim: Claim, check: Check, evidence: Evidence, checked: dict[Subset, Datasets]
) -> Judgement:
    found = measure(check, evidence)

    def worded(verdict: Verdict) -> Verdict:
        return verdict.as_answer() if claim.family == Family.QUESTIONS else verdict

    def verdict_on(kept: Datasets) -> Verdict:
        return worded(found.verdict_on(kept))

    n_constant = 0
    if check.ratio.is_of_errors:
        n_constant = evidence.results.n_constant(check.ratio.methods, found.datasets)
    return Judgement(
        claim=claim.name,
        family=claim.family,
        text=claim.text,
        comparison=check.what,
        published=found.plain.published,
        measured=found.plain.measured,
        low=found.plain.interval.low,
        high=found.plain.interval.high,
        level=found.level,
        n_datasets=len(found.datasets) or len(found.each),  # F9 counts numbers of classes
        verdict=verdict_on(frozenset(evidence.datasets)),
        published_in_interval=found.plain.covers_published,
        verdict_one_per_family=verdict_on(checked[Subset.ONE_PER_FAMILY]),
        n_published=found.n_published,
        left_out=found.left_out,
        measure=claim.measure,
        each=list(found.each),
        learner=check.learner,
        n_tests=check.n_tests,
        typical=found.typical.measured,
        typical_low=found.typical.interval.low,
        typical_high=found.typical.interval.high,
        published_typical=found.typical.published,
        published_typical_in_interval=found.typical.covers_published,
        geometric_verdict=found.geometric_verdict and worded(found.geometric_verdict),
        sensitivity=sensitivity.changes(verdict_on, found.datasets, checked),
        n_constant=n_constant,
    )


def _datasets_for(claim: Claim, results: Results) -> list[DatasetId]:
    """A paper's claim is judged on its own data sets, unless the study tests it on the suite's."""
    main = results.study.main_datasets
    if claim.family == Family.QUESTIONS:
        return main
    builtin = builtin_datasets(results)
    if any(dataset.name in collection("suite") for dataset in builtin if dataset in main):
        return [dataset for dataset in builtin if dataset in main]
    in_paper = set(read_published(claim.family).index)
    return _with_protocol_of(claim, [dataset for dataset in builtin if dataset in in_paper])


def _papers_datasets(claim: Claim) -> list[DatasetId]:
    if claim.family == Family.QUESTIONS:
        return []
    in_paper = map(DatasetId._make, read_published(claim.family).index.unique())
    return _with_protocol_of(claim, list(in_paper))


def _with_protocol_of(claim: Claim, datasets: list[DatasetId]) -> list[DatasetId]:
    """Those that the paper would count for this claim."""
    if claim.prefers_holdout:
        return [
            dataset
            for dataset in datasets
            if dataset.protocol == HOLD_OUT or DatasetId(dataset.name, HOLD_OUT) not in datasets
        ]
    if claim.family == Family.FUERNKRANZ:
        return [dataset for dataset in datasets if dataset.protocol == CROSS_VALIDATION]
    return datasets
