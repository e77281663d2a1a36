"""Where each paper holds: round robin against one against all, from weak learners to strong."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.comparisons import Comparison
from rrlearn.analysis.methods import SVM_ONE_VS_ALL, SVM_ROUND_ROBIN
from rrlearn.analysis.tables import datasets_of, rows_of
from rrlearn.analysis.verdicts import Outcome
from rrlearn.report import charts
from rrlearn.report.blocks import RATIO, Block, Chart, ReportTable
from rrlearn.report.drawing import colour, labelled_rows
from rrlearn.report.findings import Findings
from rrlearn.report.words import Words, dataset_label, listed

BY_LEARNER = {
    Outcome.BETTER: "Fürnkranz holds for {}: round robin beats one against all.",
    Outcome.EQUIVALENT: "Rifkin and Klautau hold for {}: the two are equivalent.",
    Outcome.WORSE: "Neither paper holds for {}: one against all is better.",
    Outcome.UNDECIDED: "For {}, the evidence does not decide between the papers.",
}
BY_DATASET = {
    Outcome.EQUIVALENT: "the two are within a point on {}",
    Outcome.BETTER: "round robin is better on {}",
    Outcome.WORSE: "one against all is better on {}",
    Outcome.UNDECIDED: "the test rows are too few to decide on {}",
}


def sentences(findings: Findings, words: Words) -> list[str]:
    """One for each outcome, with the learners that have it."""
    learners = defaultdict(list)
    for comparison in rows_of(findings.by_learner, Comparison):
        name = words.learner_with_ensemble(comparison.first)
        if comparison.left_out:
            name += f" (without {comparison.left_out})"
        learners[comparison.outcome].append(name)
    return [
        template.format(listed(learners[outcome]))
        for outcome, template in BY_LEARNER.items()
        if outcome in learners
    ]


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Each learner's gain from round robin, beside how far its pairwise models err together."""
    table = findings.by_learner
    if len(table) < 2 or findings.study.recommends:
        return
    yield " ".join(sentences(findings, words))
    tests = findings.by_dataset
    svm_tests = tests[(tests["first"] == SVM_ROUND_ROBIN) & (tests["second"] == SVM_ONE_VS_ALL)]
    if len(svm_tests):
        yield f"With the {words.learner(SVM_ONE_VS_ALL.learner)}, {_by_dataset(svm_tests)}."
    yield _chart(table, words)
    columns = {
        "Learner": "{first:learner}",
        "Weakness": "{weakness:.2f}",
        "Ratio": RATIO,
        "90 % interval": "{low90:.3f} to {high90:.3f}",
        "Round robin is": "{outcome}",
        "Error correlation": "{error_correlation:.2f}",
    }
    caption = (
        f"The same in figures. Weakness is the learner's {words.loss} under one against all, over "
        "that of the best learner on each set, in geometric mean. The intervals do not allow for "
        "the number of learners, and a set on which one side has no error is left out."
    )
    yield ReportTable("ladder", caption, table, columns)


def _by_dataset(tests: pd.DataFrame) -> str:
    clauses = []
    for outcome, template in BY_DATASET.items():
        datasets = datasets_of(tests[tests["outcome"] == outcome])
        if datasets:
            clauses.append(template.format(listed(map(dataset_label, datasets))))
    return "; ".join(clauses)


def _chart(table: pd.DataFrame, words: Words) -> Chart:
    labels = [words.learner_with_ensemble(method) for method in table["first"]]
    colours = [colour(method) for method in table["first"]]
    figure, (left, right) = labelled_rows(labels, 2)
    charts.draw_ratios(left, colours, table, "round robin / one against all")
    right.barh(range(len(table)), table["error_correlation"], 0.5, color=colours)
    right.set_xlabel("correlation of the pairs' errors")
    caption = (
        f"From the weakest learner down to the strongest. Left, the ratio of {words.loss}. "
        f"{charts.HOW_TO_READ} Right, how far the pairwise models of a row's own class err "
        "together. Rifkin and Klautau expect the gain to fade as that correlation grows."
    )
    return Chart("ladder", caption, figure)
