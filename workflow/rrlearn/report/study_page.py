"""A study's report: its answer, and the evidence across its data sets."""

from rrlearn.analysis.findings import Findings
from rrlearn.analysis.stored import pack_results
from rrlearn.report import explorer, exports
from rrlearn.report.page import Page, Sections
from rrlearn.report.sections import provenance
from rrlearn.report.sections.research import (
    answer,
    claims,
    classes,
    comparisons,
    cost,
    leaderboard,
    sweeps,
)
from rrlearn.report.words import Words
from rrlearn.study.stored import RESULTS


def page_of(findings: Findings) -> Page:
    """Give the page on a study's findings."""
    study = findings.study
    words = Words(study)
    files: list[tuple[str, str | bytes]] = [
        *exports.of_results(findings.results.table, findings),
        *exports.of_research(findings, words),
        *exports.of_rules(findings.scores.rules),
        (RESULTS, pack_results(findings.stored.to_files())),
    ]
    return Page(
        title=study.title or f"How to split the classes in “{study.name}”",
        summary=answer.in_one_sentence(findings, words),
        words=words,
        answer=answer.section(findings, words),
        evidence=evidence(findings, words),
        explorer=explorer.section(findings, words),
        making=provenance.section(findings, words),
        files=dict(files),
    )


def evidence(findings: Findings, words: Words) -> Sections:
    """Give the sections that compare the methods across the data sets."""
    return {
        "The experiments": sweeps.section(findings, words),
        "The comparisons": comparisons.section(findings, words),
        "All methods, ranked": leaderboard.section(findings, words),
        "By the number of classes": classes.section(findings, words),
        "The papers": claims.section(findings, words),
        "Cost": cost.section(findings, words),
    }
