"""For one table: whether splitting its classes into binary problems helps."""

from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import PAIR, Block, ReportTable
from rrlearn.report.scale import Scale
from rrlearn.report.words import Words
from rrlearn.stats.verdicts import Outcome

ANSWERS = {
    Outcome.BETTER: "Binarizing helps this table.",
    Outcome.WORSE: "Binarizing does not help this table.",
    Outcome.EQUIVALENT: "Binarizing makes no difference to this table.",
    Outcome.UNDECIDED: "These rows cannot tell whether binarizing helps.",
}


def headline(findings: Findings, words: Words) -> Iterator[str]:
    """The best binarized method against the best baseline, if both kinds ran."""
    table = _with_leads(findings, words)
    if table.empty or not table["second"].iloc[0].is_native:
        yield "Whether binarizing helps is open, since not both kinds of method ran."
        return
    scale = Scale(words.metric)
    row = table.iloc[0]
    yield ANSWERS[row["outcome"]]
    rival = f"the best baseline, {words.method(row['second'])}"
    yield f"The best binarized method, {words.method(row['first'])}, is {scale.gap(row, rival)}."


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Each learner against itself, under another binarization."""
    table = _with_leads(findings, words)
    same_learner = [row.first.learner == row.second.learner for row in table.itertuples()]
    if not any(same_learner):
        return
    yield (
        "The best binarized method and the best baseline may differ in their learner too. The two "
        "sides below share a learner and its tuning, so they differ only in how the classes are "
        "split."
    )
    caption = (
        f"By how much the first method's {words.metric.label} is better than the second's, with "
        "the 95 % paired bootstrap interval. The intervals are not corrected for their number."
    )
    columns = {
        "Comparison": PAIR,
        "The first is": "{outcome}",
        "Lead": Scale(words.metric).lead_template,
    }
    yield ReportTable("binarizing", caption, table[same_learner], columns)


def _with_leads(findings: Findings, words: Words) -> pd.DataFrame:
    contrasts = findings.contrasts
    return contrasts[["first", "second", "outcome"]].assign(**Scale(words.metric).leads(contrasts))
