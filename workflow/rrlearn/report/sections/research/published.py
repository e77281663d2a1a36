"""Our errors beside those that the papers published."""

from collections.abc import Iterator

from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import (
    DATASET_NAME,
    METHOD_NAME,
    Block,
    Folded,
    Heading,
    ReportTable,
    estimate,
)
from rrlearn.report.citations import PAPERS


def blocks(findings: Findings) -> Iterator[Block]:
    """For each method, and for each method on each data set."""
    cells = findings.papers.published
    if cells.empty:
        return
    yield Heading("The published error rates")
    yield (
        f"The papers published {len(cells)} of this study's error rates, and "
        f"{cells['beyond_noise'].sum()} of them differ from ours by more than sampling noise. Our "
        "C4.5 stands beside Fürnkranz's C5.0."
    )
    caption = "The geometric mean of each method's measured error over its published error."
    columns = {
        "Method": METHOD_NAME,
        "Data sets": "{n_datasets}",
        **estimate("Measured / published", "ratio", "low", "high", 3),
        "Beyond noise": "{beyond_noise}",
    }
    yield ReportTable("fidelity", caption, findings.papers.fidelity, columns)
    caption = "A gap is beyond noise if it exceeds the 95 % interval for two samples of that size."
    columns = {
        "Data set": DATASET_NAME,
        "Method": METHOD_NAME,
        "Error, %": "{error_pct:.2f}",
        "Published, %": "{published_pct:.2f}",
        "Beyond noise": "{beyond_noise:yes}",
        "Published by": "{authors}",
    }
    cells = cells.assign(authors=[PAPERS[paper].author for paper in cells["paper"]])
    yield Folded("Each error rate", [ReportTable("published", caption, cells, columns)])
