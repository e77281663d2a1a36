"""How the report was made: a methods paragraph, settings, data, versions and credits."""

import json
from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.findings import Findings
from rrlearn.analysis.results import in_study_order
from rrlearn.report import citations
from rrlearn.report.blocks import (
    DATASET_NAME,
    METHOD_NAME,
    Block,
    Caution,
    File,
    Folded,
    Heading,
    Link,
    ReportTable,
)
from rrlearn.report.methods_paragraph import methods_paragraph
from rrlearn.report.sections import data, software
from rrlearn.report.words import Words, listed
from rrlearn.scoring.frames import DATASET
from rrlearn.study.description import StudyDescription
from rrlearn.study.stored import RESULTS
from rrlearn.tuning.settings import Range, Tuning


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """All that a paper needs to describe and to cite the study."""
    study = findings.study
    paragraph = methods_paragraph(findings, words)
    yield paragraph
    yield File("methods.txt", "This paragraph, as text", paragraph + "\n")
    if study.notes:
        yield Heading("Notes from the study file")
        yield from study.notes
    yield from _settings(study, words)
    if len(findings.tuning):
        yield from _chosen_values(in_study_order(findings.tuning, study), words)
    if len(findings.skipped):
        yield from _skipped_candidates(in_study_order(findings.skipped, study))
    yield Heading("Data")
    yield from data.blocks(findings)
    yield Heading("Software and sources")
    yield " ".join(software.sentences(findings))
    yield Link(RESULTS, "The stored results, from which rrlearn report makes this page again")
    yield from citations.papers()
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
    yield Heading("Settings")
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
    texts = []
    for row in tuning.itertuples():
        mark = "†" if row.on_edge else ""
        texts.append(f"{json.loads(row.value)}{mark} ({row.folds})")
    by_parameter = tuning.assign(chosen=texts).groupby(
        [*DATASET, "method", "parameter"], sort=False
    )
    table = by_parameter["chosen"].agg(", ".join).reset_index()
    caption = "The values that tuning chose, and in how many searches. † is on the range's edge."
    columns = {
        "Data set": DATASET_NAME,
        "Method": METHOD_NAME,
        "Parameter": "{parameter}",
        "Chosen": "{chosen}",
    }
    yield Folded("The chosen values", [ReportTable("tuning", caption, table, columns)])


def _skipped_candidates(skipped: pd.DataFrame) -> Iterator[Block]:
    yield Caution("Tuning skipped candidates that could not be fitted, and chose among the others.")
    caption = "The candidates that could not be fitted, and in how many folds."
    columns = {
        "Data set": DATASET_NAME,
        "Method": METHOD_NAME,
        "Candidate and reason": "{note}",
        "Folds": "{folds}",
    }
    yield Folded("The skipped candidates", [ReportTable("skipped", caption, skipped, columns)])
