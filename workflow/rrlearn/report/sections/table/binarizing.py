"""For one table: whether splitting its classes into binary problems helps."""

from collections.abc import Iterator

import pandas as pd

from rrlearn.automl.findings import TableFindings
from rrlearn.recommend.bootstrap import Contrast
from rrlearn.report.blocks import Block, ReportTable
from rrlearn.report.effects import of_pairs
from rrlearn.report.scale import Scale
from rrlearn.report.words import Words
from rrlearn.scoring.frames import table_of


def headline(findings: TableFindings, words: Words) -> Iterator[str]:
    """The best learner that ran both ways, and the best method of each kind."""
    table = _with_leads(findings, words)
    scale = Scale(words.metric)
    losses = findings.advice.candidates.set_index("method")["loss"]
    rows = [row for _, row in table.iterrows() if row["second"].is_native]
    both_ways = [row for row in rows if row["first"].as_native == row["second"]]
    best = min(
        both_ways, key=lambda row: sorted(losses[[row["first"], row["second"]]]), default=None
    )
    if best is None:
        yield "Whether binarizing helps is undecided, since no learner ran all folds in both ways."
    else:
        yield words("For {second:learner} on this table, binarizing is {outcome}.", best)
        gap = scale.gap(best, words.method(best["second"]))
        yield f"The binarized form, {words.method(best['first'])}, is {gap}."
    if rows and rows[0] is not best:
        gap = scale.gap(rows[0], f"the best baseline, {words.method(rows[0]['second'])}")
        yield f"The best binarized method, {words.method(rows[0]['first'])}, is {gap}."


def section(findings: TableFindings, words: Words) -> Iterator[Block]:
    """Each learner against itself, under another scheme."""
    yield "Binarizing splits a problem with many classes into several that have two each."
    yield " ".join(headline(findings, words))
    table = _with_leads(findings, words)
    same_learner = [row.first.learner == row.second.learner for row in table.itertuples()]
    caption = (
        "The two sides share a learner and its tuning, so they differ only in how the classes are "
        "split. The verdicts are as for the candidates, and are not corrected for their number."
    )
    lead = Scale(words.metric).lead_columns("Its lead")
    columns = {"Comparison": "{label}", "The first is": "{outcome}", **lead}
    if any(same_learner):
        yield ReportTable("binarizing", caption, of_pairs(table[same_learner], words), columns)


def _with_leads(findings: TableFindings, words: Words) -> pd.DataFrame:
    contrasts = table_of(findings.advice.contrasts, Contrast)
    return contrasts[["first", "second", "outcome"]].assign(**Scale(words.metric).leads(contrasts))
