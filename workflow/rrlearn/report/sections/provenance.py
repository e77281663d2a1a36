"""How the report was made: a methods paragraph, settings, data, versions and credits."""

import json
from collections.abc import Iterable, Iterator

import pandas as pd

from rrlearn.analysis.findings import Findings
from rrlearn.analysis.results import in_study_order
from rrlearn.report import citations
from rrlearn.report.blocks import METHOD_NAME, Block, Caution, File, Folded, ReportTable
from rrlearn.report.methods_paragraph import methods_paragraph
from rrlearn.report.sections import data, reading, software
from rrlearn.report.words import Words, dataset_label, listed
from rrlearn.study.description import StudyDescription
from rrlearn.tuning.settings import Range, Tuning


def section(findings: Findings, words: Words, further: Iterable[str] = ()) -> Iterator[Block]:
    """Yield all that a paper needs to describe and to cite the study.

    The `further` sentences end the paragraph on its methods.
    """
    study = findings.study
    paragraph = " ".join([methods_paragraph(findings, words), *further])
    yield paragraph
    yield File("methods.txt", "This paragraph, as text", paragraph + "\n")
    yield from study.notes
    if study.excluded:
        yield f"Not run: {listed(map(dataset_label, study.excluded))}."
    settings = [*_settings(study, words)]
    if len(findings.scores.tuning):
        settings += _chosen_values(in_study_order(findings.scores.tuning, study), words)
    if len(findings.scores.skipped):
        yield Caution("Tuning skipped candidates that could not be fitted. The settings list them.")
        settings.append(_skipped_candidates(in_study_order(findings.scores.skipped, study)))
    if settings:
        yield Folded("The settings", settings)
    yield Folded("The data, and its credits", [*data.blocks(findings)])
    yield from reading.blocks(findings)
    yield " ".join(software.sentences(findings))
    yield " ".join(["The papers:", *citations.papers()])
    datasets = findings.results.datasets
    builtin = dict.fromkeys(each.name for each in datasets if each not in study.user_tables)
    bibtex = citations.bibtex(list(builtin))
    yield File("citations.bib", "The papers and the data sets, as BibTeX", bibtex)


def _settings(study: StudyDescription, words: Words) -> Iterator[Block]:
    rows = []
    for method, recipe in study.recipes.items():
        learner = words.learner(method.learner)
        for parameter, value in recipe.params.items():
            rows.append((learner, parameter, str(value)))
        if recipe.tuning:
            rows += [(learner, *offer) for offer in _offers(recipe.tuning)]
    if not rows:
        return
    table = pd.DataFrame(rows, columns=["learner", "parameter", "value"]).drop_duplicates()
    caption = "The parameters that were set or tuned. Any other has its default."
    columns = {"Learner": "{learner}", "Parameter": "{parameter}", "Value": "{value}"}
    yield ReportTable("settings", caption, table, columns)


def _offers(tuning: Tuning) -> Iterator[tuple[str, str]]:
    """What tuning chose from: for each parameter, and for each whole setting."""
    for parameter, values in tuning.search.items() if isinstance(tuning.search, dict) else ():
        offer = (
            str(values) if isinstance(values, Range) else f"one of {', '.join(map(str, values))}"
        )
        if tuning.strategy == "growing":
            offer += ", or beyond if the best lies on an edge"
        yield parameter, offer
    for number, setting in enumerate(tuning.settings, 1):
        named = ", ".join(f"{name} = {value}" for name, value in setting.items())
        yield f"setting {number}", named or "the defaults"


def _chosen_values(tuning: pd.DataFrame, words: Words) -> Iterator[Block]:
    on_edge = tuning[tuning["on_edge"]]
    if len(on_edge):
        parameters = dict.fromkeys(
            f"{row.parameter} of {words.learner_with_ensemble(row.method)}"
            for row in on_edge.itertuples()
        )
        yield Caution(
            f"{on_edge['folds'].sum():,} of {tuning['folds'].sum():,} tuned values lie on the edge "
            f"of their range: {listed(parameters)}. A wider range might do better."
        )
    counts = tuning.groupby(["method", "parameter", "value"], sort=False)["folds"].sum()
    table = counts.sort_values(ascending=False, kind="stable").reset_index()
    table["chosen"] = [f"{json.loads(row.value)} ({row.folds})" for row in table.itertuples()]
    table = table.groupby(["method", "parameter"])["chosen"].agg(listed).reset_index()
    caption = "The values that tuning chose most often, and in how many searches."
    columns = {"Method": METHOD_NAME, "Parameter": "{parameter}", "Chosen": "{chosen}"}
    yield ReportTable("tuning", caption, table, columns)


def _skipped_candidates(skipped: pd.DataFrame) -> ReportTable:
    caption = "The candidates that could not be fitted, and in how many folds."
    columns = {
        "Data set": "{dataset}",
        "Method": METHOD_NAME,
        "Candidate and reason": "{note}",
        "Folds": "{folds}",
    }
    return ReportTable("skipped", caption, skipped, columns)
