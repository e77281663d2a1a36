"""Where each paper holds: round robin against one against all, from weak learners to strong."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from rrlearn.analysis.claims.definitions import Family
from rrlearn.analysis.findings import Findings
from rrlearn.report import charts, plain
from rrlearn.report.blocks import RECORD, TYPICAL, Block, Caution, Chart, Points, ReportTable
from rrlearn.report.drawing import Sheet, colour
from rrlearn.report.reservations import is_clouded, with_reservations
from rrlearn.report.sections.idea import kind_of
from rrlearn.report.words import Words, counted, dataset_label, listed, opening
from rrlearn.scoring.frames import datasets_of
from rrlearn.scoring.pairs import SVM_ONE_VS_ALL, SVM_ROUND_ROBIN
from rrlearn.stats.effects import MIN_DATASETS
from rrlearn.stats.verdicts import Outcome
from rrlearn.study.description import StudyDescription

ANSWERS = {
    Outcome.BETTER: "round robin is better",
    Outcome.BETTER_BY_LITTLE: "round robin is better by under a tenth",
    Outcome.EQUIVALENT: "the two are equivalent",
    Outcome.WORSE_BY_LITTLE: "one against all is better by under a tenth",
    Outcome.WORSE: "one against all is better",
    Outcome.UNDECIDED: "the evidence does not decide",
}
BY_DATASET = {
    Outcome.EQUIVALENT: "the two are within a point on {}",
    Outcome.BETTER: "round robin is better on {}",
    Outcome.WORSE: "one against all is better on {}",
    Outcome.UNDECIDED: "the test rows are too few to decide on {}",
}


def headline_rows(findings: Findings) -> pd.DataFrame:
    """The learners that a study of the dispute answers for. Empty for any other study."""
    table = findings.by_learner
    if len(table) < 2:
        return table[:0]
    if Family.RIFKIN not in findings.study.claim_families:
        primary = [(pair.first, pair.second) for pair in findings.study.comparisons]
        table = table[
            [pair in primary for pair in zip(table["first"], table["second"], strict=True)]
        ]
        if len(table) < max(len(primary), 2):  # the study asks something else, or more
            return table[:0]
    has_verdict = table["n_datasets"] >= MIN_DATASETS
    return table[has_verdict & ~is_clouded(table["n_constant"], table["n_datasets"])]


def answers(table: pd.DataFrame, study: StudyDescription, words: Words) -> Points:
    """One for each of these learners."""
    evidence_by_answer = {}
    for row in table.to_dict("records"):
        method = row["first"]
        learner = opening(words.learner_with_ensemble(method)) + kind_of(method, study)
        answer = f"{learner}: {ANSWERS[row['verdict']]}."
        subject = "It" if ANSWERS[row["verdict"]].startswith("round robin") else "Round robin"
        evidence_by_answer[answer] = plain.evidence(subject, row, words)
    return Points(evidence_by_answer)


def by_verdict(table: pd.DataFrame, words: Words) -> str:
    """A clause for each verdict, with the learners that have it."""
    clauses = []
    for verdict, answer in ANSWERS.items():
        methods = table.loc[table["verdict"] == verdict, "first"]
        if len(methods):
            clauses.append(f"{answer} for {listed(map(words.learner_with_ensemble, methods))}")
    return "; ".join(clauses)


def in_short(table: pd.DataFrame, words: Words) -> str:
    """The learners by their verdicts, and which of those a sensitivity check changes."""
    text = opening(f"{by_verdict(table, words)}.")
    sensitive = table.loc[table["sensitivity"] != "", "first"]
    if len(sensitive):
        learners = listed(map(words.learner_with_ensemble, sensitive))
        text += f" For {learners}, a sensitivity check changes the verdict."
    return text


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Each learner's gain from round robin, beside how far its pairwise models err together."""
    table = findings.by_learner
    if len(table) < 2 or findings.study.recommends:
        return
    clouded = is_clouded(table["n_constant"], table["n_datasets"])
    if not clouded.all():
        yield (
            "Fürnkranz expects round robin to beat one against all. Rifkin and Klautau expect the "
            f"two to be equivalent once the learner is strong. {in_short(table[~clouded], words)}"
        )
    for row in table[clouded].itertuples():
        yield Caution(
            f"{opening(words.learner_with_ensemble(row.first))} says little on the dispute. On "
            f"{row.n_constant} of {counted(row.n_datasets, 'data set')}, at least one of its two "
            "binarizations predicts one class, or has no less error than the majority class."
        )
    tests = findings.on_whole(findings.by_dataset)
    svm_tests = tests[(tests["first"] == SVM_ROUND_ROBIN) & (tests["second"] == SVM_ONE_VS_ALL)]
    if len(svm_tests) and not words.metric.needs_probabilities:
        yield f"With the {words.learner(SVM_ONE_VS_ALL.learner)}, {_by_dataset(svm_tests)}."
    yield _chart(table, words)
    columns = {
        "Learner": "{first:learner}",
        "Round robin is": "{verdict}",
        "Typical ratio": TYPICAL,
        "90 % interval": "{typical_low90:.3f} to {typical_high90:.3f}",
        "Wins, ties, losses": RECORD,
        "Weakness": "{weakness:.2f}",
        "Error correlation": "{error_correlation:.2f}",
    }
    caption = (
        f"The same in figures. Weakness is the learner's {words.loss} under both binarizations, "
        "over that of all these learners, in geometric mean. Only the comparisons that the study "
        "named have Holm's correction; the others are exploratory."
    )
    yield from with_reservations(ReportTable("ladder", caption, table, columns))


def _by_dataset(tests: pd.DataFrame) -> str:
    clauses = []
    for outcome, template in BY_DATASET.items():
        datasets = datasets_of(tests[tests["outcome"] == outcome])
        if datasets:
            clauses.append(template.format(listed(map(dataset_label, datasets))))
    return "; ".join(clauses)


def _chart(table: pd.DataFrame, words: Words) -> Chart:
    caption = (
        "From the weakest learner down to the strongest. The first panel has the ratio of "
        f"{words.loss}. {charts.HOW_TO_READ} The second shows how far the pairwise models of a "
        "row's own class err together. Rifkin and Klautau expect the gain to fade as that "
        "correlation grows."
    )
    return Chart("ladder", caption, partial(_figure, table, words))


def _figure(table: pd.DataFrame, words: Words, sheet: Sheet) -> Figure:
    labels = [words.learner_with_ensemble(method) for method in table["first"]]
    colours = [colour(method) for method in table["first"]]
    figure, (ratios, correlations) = sheet.labelled_rows(labels, 2)
    charts.draw_ratios(ratios, colours, table, "round robin / one against all")
    correlations.barh(range(len(table)), table["error_correlation"], 0.35, color=colours)
    correlations.set_xlabel("correlation of the pairs' errors")
    return figure
