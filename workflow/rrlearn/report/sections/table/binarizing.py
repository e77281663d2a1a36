"""For one table: whether splitting its classes into binary problems helps."""

from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import PAIR, Block, ReportTable
from rrlearn.report.scale import Scale
from rrlearn.report.words import Words
from rrlearn.stats.verdicts import Outcome

ANSWERS = {
    Outcome.BETTER: "Binarizing helps {} on this table.",
    Outcome.WORSE: "Binarizing harms {} on this table.",
    Outcome.EQUIVALENT: "Binarizing makes no difference to {} on this table.",
    Outcome.UNDECIDED: "These rows cannot tell whether binarizing helps {}.",
}


def headline(findings: Findings, words: Words) -> Iterator[str]:
    """The best learner that ran both ways, and the best method of each kind."""
    table = _with_leads(findings, words)
    scale = Scale(words.metric)
    losses = findings.candidates.set_index("method")["loss"]
    rows = [row for _, row in table.iterrows() if row["second"].is_native]
    both_ways = [row for row in rows if row["first"].as_native == row["second"]]
    best = min(
        both_ways, key=lambda row: sorted(losses[[row["first"], row["second"]]]), default=None
    )
    if best is None:
        yield "Whether binarizing helps is open, since no learner ran all folds in both ways."
    else:
        yield ANSWERS[best["outcome"]].format(words.learner_with_ensemble(best["second"]))
        gap = scale.gap(best, words.method(best["second"]))
        yield f"The binarized form, {words.method(best['first'])}, is {gap}."
    if rows and rows[0] is not best:
        gap = scale.gap(rows[0], f"the best baseline, {words.method(rows[0]['second'])}")
        yield f"The best binarized method, {words.method(rows[0]['first'])}, is {gap}."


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
