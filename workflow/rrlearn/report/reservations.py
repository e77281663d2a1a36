"""What must stand beside a verdict across data sets, wherever the report quotes it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rrlearn.report.blocks import ReportTable

MOSTLY_CONSTANT = 0.25  # the share of data sets from which constant classifiers cloud a comparison


def is_clouded(n_constant: Any, n_datasets: Any) -> Any:
    """Whether a comparison is largely of constant classifiers. It takes numbers or columns."""
    return n_constant >= MOSTLY_CONSTANT * n_datasets


def reservations(row: Mapping[Any, Any]) -> str:
    """Sentences on an `Effect` or a `Judgement`. Empty if its verdict needs none."""
    sentences = []
    if row["sensitivity"]:
        sentences.append(f"The verdict becomes {row['sensitivity']}.")
    if pd.notna(row["geometric_verdict"]) and row["geometric_verdict"] != row["verdict"]:
        sentences.append(f"By the geometric mean it is “{row['geometric_verdict']}”.")
    if row["n_constant"] and is_clouded(row["n_constant"], row["n_datasets"]):
        sentences.append(
            f"On {row['n_constant']} of the {row['n_datasets']} data sets, at least one side does "
            "no better than a constant classifier."
        )
    return " ".join(sentences)


def with_reservations(table: ReportTable) -> Iterator[ReportTable]:
    """A table of verdicts, and one of their reservations, for which the first has no room.

    Its first column names the comparison, and its second gives the verdict.
    """
    sentences = np.array([reservations(row) for row in table.frame.to_dict("records")])
    is_reserved = sentences != ""
    frame = table.frame.assign(reservations=sentences, footnote=np.where(is_reserved, " §", ""))
    if not is_reserved.any():
        yield replace(table, frame=frame)
        return
    name, (heading, verdict), *_ = table.columns.items()
    yield replace(
        table,
        caption=f"{table.caption} The next table has a reservation on each verdict with §.",
        frame=frame,
        columns=table.columns | {heading: verdict + "{footnote}"},
    )
    columns = dict([name, ("Verdict and reservation", verdict + ". {reservations}")])
    yield ReportTable(
        f"{table.name}-reservations", "The reservations.", frame[is_reserved], columns
    )
