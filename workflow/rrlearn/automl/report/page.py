"""The report on a table's run: its model, and the evidence for that."""

from collections.abc import Iterator

import pandas as pd

from rrlearn.automl.advice import TableFindings, pack_table_results
from rrlearn.automl.choice import SAMPLES
from rrlearn.automl.report import candidates, diagnostics, recommendation
from rrlearn.automl.run import BLEND, MODEL
from rrlearn.study.description import RESULTS, Status
from rrlearn.study.report import explorer, exports, study_page
from rrlearn.study.report.blocks import Block
from rrlearn.study.report.page import Page, Sections
from rrlearn.study.report.sections import provenance
from rrlearn.study.report.words import Words


def page_of(findings: TableFindings, model: bytes | None) -> Page:
    """Give the page on a table, with its model if that is at hand."""
    of_study, run, advice = findings
    study = run.study
    words = Words(study)
    evidence: Sections = {
        "Where the model fails": diagnostics.mistakes_section(findings, words),
        "The model and its rivals": candidates.section(findings, words),
        "The probabilities": diagnostics.probabilities_section(findings, words),
        "Which columns matter": diagnostics.importance_section(findings, words),
        "Does splitting the classes help?": candidates.binarizing_section(findings, words),
    }
    results = _with_the_blend(findings)
    files: dict[str, str | bytes] = dict(exports.of_results(results, of_study))
    files[RESULTS] = pack_table_results(of_study.stored, run, advice)
    if model:
        files[MODEL] = model
    if run.is_research:
        evidence |= study_page.evidence(of_study, words)
        files |= exports.of_research(of_study, words)

    return Page(
        title=study.title or recommendation.question(findings),
        summary=recommendation.in_one_sentence(findings, words),
        words=words,
        answer=recommendation.section(findings, words),
        evidence=evidence,
        explorer=_explorer(findings, results, words),
        making=provenance.section(of_study, words, _on_choosing(findings)),
        files=files,
        is_for_a_paper=run.is_research,
    )


def _with_the_blend(findings: TableFindings) -> pd.DataFrame:
    """Give the table of the results, with the blend as one more method."""
    results = findings.of_study.results.table
    if findings.advice.blend_results.empty:
        return results
    blend = findings.advice.blend_results.assign(**vars(BLEND), status=Status.DONE)
    return pd.concat([results, blend], ignore_index=True)


def _explorer(findings: TableFindings, results: pd.DataFrame, words: Words) -> Iterator[Block]:
    advice = findings.advice
    confusions = {}
    if BLEND in advice.confusions:
        confusions[findings.study.datasets[0].id, BLEND] = advice.confusions[BLEND].counts
    pairs = [(contrast.first, contrast.second) for contrast in advice.contrasts]
    yield "Here, a single method's log loss and Brier score are those before calibration."
    yield from explorer.section(
        findings.of_study, words, explorer.Additions(results, confusions, pairs)
    )


def _on_choosing(findings: TableFindings) -> Iterator[str]:
    """Yield the sentences that the paragraph on the methods needs for a model."""
    if findings.run.has_raced:
        yield "All methods ran on the first fold, and only the most promising on the others."
    yield (
        "We calibrated each method by temperature scaling, and blended them by greedy selection "
        "on log loss. Both were fitted on out-of-fold predictions, and scored on other rows."
    )
    if findings.advice.recommendation.is_corrected:
        yield (
            f"To correct the winner's score, we chose again on each of {SAMPLES} bootstrap "
            "samples of the test predictions, and scored the choice on the rows left out."
        )
