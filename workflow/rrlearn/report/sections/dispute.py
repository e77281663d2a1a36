"""Where each paper holds: round robin against one against all, from weak learners to strong."""

from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.comparisons import BETTER, EQUIVALENT, UNDECIDED, WORSE
from rrlearn.analysis.findings import Findings
from rrlearn.report import charts
from rrlearn.report.blocks import RATIO, SET, Block, Chart, Table
from rrlearn.report.drawing import colour, rows
from rrlearn.report.words import Words, listed, opening

BY_LEARNER = {
    BETTER: "Fürnkranz holds for {}: round robin beats one against all.",
    EQUIVALENT: "Rifkin and Klautau hold for {}: the two are equivalent.",
    WORSE: "Neither paper holds for {}: one against all is better.",
    UNDECIDED: "For {}, the evidence does not decide between the papers.",
}
BY_SET = {
    EQUIVALENT: "the two are within a point on {}",
    BETTER: "round robin is better on {}",
    WORSE: "one against all is better on {}",
    UNDECIDED: "the test rows are too few to decide on {}",
}
SVM = "svm.one_vs_all.none"


def sentences(found: Findings, words: Words) -> list[str]:
    names = [
        words.learner(x.first) + f" (without {x.left_out})" * bool(x.left_out)
        for x in found.ladder.itertuples()
    ]
    by_outcome = pd.Series(names, found.ladder["outcome"])
    return [
        template.format(listed(by_outcome[[outcome]]))
        for outcome, template in BY_LEARNER.items()
        if outcome in by_outcome
    ]


def section(found: Findings, words: Words) -> Iterator[Block]:
    if len(table := found.ladder) < 2 or found.recommendation:
        return
    yield " ".join(sentences(found, words))
    tests = found.tests
    tests = tests[(tests["second"] == SVM) & (tests["first"] == "svm.round_robin.none")]
    if len(tests):
        yield opening(f"with the {words.learner(SVM)}, {_by_set(tests, words)}.")
    colours = list(map(colour, table["first"]))
    figure, (gain, alike) = rows(list(map(words.learner, table["first"])), 2)
    charts.draw_ratios(gain, colours, table, "round robin / one against all")
    alike.barh(range(len(table)), table["error_correlation"], 0.5, color=colours)
    alike.set_xlabel("correlation of the pairs' errors")
    caption = (
        f"From the weakest learner down to the strongest. Left, the ratio of {words.loss}. "
        f"{charts.HOW_TO_READ} Right, how far the pairwise models of a row's own class err "
        "together. Rifkin and Klautau expect the gain to fade as that correlation grows."
    )
    yield Chart("ladder", caption, figure)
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
    yield Table("ladder", caption, table, columns)


def _by_set(tests: pd.DataFrame, words: Words) -> str:
    return "; ".join(
        template.format(listed(words(SET, row) for row in own.to_dict("records")))
        for outcome, template in BY_SET.items()
        if len(own := tests[tests["outcome"] == outcome])
    )
