"""What a report compares, and why any method or named comparison is missing from it."""

from collections import defaultdict
from collections.abc import Iterator

from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.findings import Findings
from rrlearn.study.analysis.results import Results
from rrlearn.study.description import NamedPair, Status
from rrlearn.study.report.words import Words, listed, opening

MAX_NAMED = 60  # so that a whole benchmark's methods can be named


def compared_methods(findings: Findings) -> list[MethodId]:
    """List the methods of the ranking, or without a ranking all that have a loss."""
    if ranking := findings.leaderboard.ranking:
        return list(ranking.ranks.index)
    results = findings.results
    return [method for method in findings.study.recipes if len(results.column(method, "loss"))]


def unranked(findings: Findings, words: Words) -> Iterator[str]:
    """Name each of the study's methods that is not among the compared ones, with the reason."""
    compared = compared_methods(findings)
    by_reason = defaultdict(list)
    for method in findings.study.recipes:
        if method not in compared:
            reason = _why_unscored(method, findings.results, words)
            by_reason[reason or "did not run on all of the data sets"].append(words.method(method))
    for reason, names in by_reason.items():
        subject = "it" if len(names) == 1 else "each"
        yield f"The ranking leaves out {listed(names, MAX_NAMED)}, since {subject} {reason}."


def too_costly(findings: Findings) -> Iterator[str]:
    """Say how many cells the study's limit on time has kept from running."""
    study = findings.study
    if n_costly := sum(cell.status == Status.TOO_COSTLY for cell in study.cells):
        yield (
            f"Of {len(study.cells):,} pairs of a method and a data set, {n_costly:,} did not run, "
            f"since their estimate was over {study.max_minutes:g} CPU minutes. Each comparison "
            "uses the data sets on which both of its sides ran."
        )


def dropped_pairs(findings: Findings) -> dict[NamedPair, str]:
    """Give the reason for each named comparison that has no data set with both of its losses."""
    study = findings.study
    reasons = {}
    for pair in map(study.with_metric, (*study.comparisons, *study.secondary)):
        results = findings.results.under(str(pair.metric))
        if results.ratios(pair.first, pair.second).empty:
            words = Words(results.study)
            causes = [
                f"{words.method(method)} {reason}"
                for method in (pair.first, pair.second)
                if (reason := _why_unscored(method, results, words))
            ]
            reasons[pair] = opening(f"{', and '.join(causes) or 'the two share no data set'}.")
    return reasons


def untested(findings: Findings, words: Words) -> Iterator[str]:
    """Name each of the `dropped_pairs`."""
    for pair, reason in dropped_pairs(findings).items():
        yield f"The comparison “{words.pair(pair.first, pair.second)}” is left out. {reason}"


def _why_unscored(method: MethodId, results: Results, words: Words) -> str | None:
    if method not in results.methods:
        return "is not among these results"
    if len(results.column(method, "loss")):
        return None
    if method in results.on_the_floor:
        return "gave some true classes a probability of 0, whose log loss is arbitrary"
    return f"gives no probabilities, and so has no raw {words.loss}"


def on_probabilities(findings: Findings, words: Words) -> Iterator[str]:
    """Say which probabilities are scored, if the metric or a named comparison needs any."""
    others = findings.comparisons.in_other_metrics.get("metric", [])
    if not (words.metric.needs_probabilities or {"log_loss", "brier"} & set(others)):
        return
    if findings.stored.is_calibrated:
        yield (
            "All methods' scores were calibrated alike, by a temperature and a share of the "
            "uniform distribution, which were fitted on other held-out rows than those scored."
        )
    else:
        yield (
            "Some of these results are of format 1, which has no calibrated losses. So all methods "
            "are compared by their raw probabilities. Run their study again to calibrate them."
        )
    borrowers = defaultdict(list)
    for record in findings.stored.records if words.metric.needs_probabilities else ():
        for method in record.by_method:
            if lender := record.lender_of(method):
                borrowers[lender.decoder].append(words.method(method))
    for decoder, methods in borrowers.items():
        yield (
            f"The {words.loss} of {listed(dict.fromkeys(methods), 4)} is that of the decoder "
            f"“{decoder}”, which turns the same binary models into probabilities."
        )
