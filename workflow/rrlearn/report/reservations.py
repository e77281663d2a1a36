"""What must stand beside a verdict across data sets, wherever the report quotes it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

MOSTLY_CONSTANT = 0.25  # the share of data sets from which constant classifiers cloud a comparison


def is_clouded(n_constant: Any, n_datasets: Any) -> Any:
    """Whether a comparison is largely of constant classifiers. It takes numbers or columns."""
    return n_constant >= MOSTLY_CONSTANT * n_datasets


def reservations(row: Mapping[Any, Any]) -> str:
    """Sentences on a `Comparison` or a `Judgement`. Empty if its verdict needs none."""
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


def with_reservations(table: pd.DataFrame) -> pd.DataFrame:
    """The table with each row's `reservations` in a column of that name."""
    return table.assign(reservations=[reservations(row) for row in table.to_dict("records")])
