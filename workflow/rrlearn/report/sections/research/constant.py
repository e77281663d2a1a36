"""The binary models that give all rows the same answer, and so have learned nothing."""

from collections.abc import Iterator

from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import DATASET_NAME, METHOD_NAME, Block, Folded, ReportTable
from rrlearn.report.words import Words, counted

MORE_THAN_A_FEW = 0.1  # of a method's binary models on one data set


def blocks(findings: Findings, words: Words) -> Iterator[Block]:
    """A row for each method that has more than a few on some data set."""
    measured = findings.on_whole(findings.results.finished).dropna(subset="constant_share")
    many = measured[measured["constant_share"] > MORE_THAN_A_FEW]
    if many.empty:
        return
    by_share = many.sort_values("constant_share", ascending=False, kind="stable")
    worst = by_share.drop_duplicates("method")
    table = worst[["method", "dataset", "protocol", "constant_share"]].assign(
        n_affected=worst["method"].map(many["method"].value_counts()),
        n_datasets=worst["method"].map(measured["method"].value_counts()),
    )
    text = (
        "A binary model is constant if it gives all training rows the same score. That happens "
        "where a class has too few rows for the learner to split them off, and it can make a "
        "scheme look worse than it is."
    )
    caption = (
        f"The methods of which over {100 * MORE_THAN_A_FEW:.0f} % of the binary models are "
        "constant on some data set."
    )
    columns = {
        "Method": METHOD_NAME,
        "On so many data sets": "{n_affected}",
        "Of": "{n_datasets}",
        "Most on": DATASET_NAME,
        "Constant there, %": "{constant_pct:.0f}",
    }
    table["constant_pct"] = 100 * table.pop("constant_share")
    summary = f"Over a tenth of the binary models are constant for {counted(len(table), 'method')}"
    yield Folded(summary, [text, ReportTable("constant-models", caption, table, columns)])
