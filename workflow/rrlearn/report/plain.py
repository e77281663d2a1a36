"""A ratio across data sets in plain words: its size, and how sure that is."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rrlearn.report.reservations import reservations
from rrlearn.report.words import Words, counted
from rrlearn.stats.effects import MIN_DATASETS
from rrlearn.stats.intervals import ALPHA

Row = Mapping[Any, Any]  # of a table of `Effect`s or `Judgement`s

# The words for a ratio below 1, by those for one above.
ABOVE = {"fewer": "more", "less": "more", "lower": "higher"}


def change(ratio: float, below: str) -> str:
    """As in "21 % fewer" or "4 % more"."""
    if ratio == 1:
        return f"no {ABOVE[below]}"
    return f"{_percent(ratio)} % {below if ratio < 1 else ABOVE[below]}"


def likely_range(row: Row, below: str) -> str:
    """The interval as the end of a clause. Empty if there is none."""
    low, high = row["typical_low"], row["typical_high"]
    if pd.isna(low) or low == high:
        return ""
    if high <= 1:
        span = f"{_percent(high)} to {change(low, below)}"
    elif low >= 1:
        span = f"{_percent(low)} to {change(high, below)}"
    else:
        span = f"{change(low, below)} to {change(high, below)}"
    return f" (very likely {span})"


def _percent(ratio: float) -> str:
    percent = 100 * abs(ratio - 1)
    return f"{percent:.1f}" if 0 < percent < 0.95 else f"{percent:,.0f}"


def evidence(subject: str, row: Row, words: Words) -> str:
    """Sentences on how far an `Effect`'s first method, the subject, is ahead or behind."""
    if words.loss == "error":
        size = f"makes {change(row['typical'], 'fewer')} errors{likely_range(row, 'fewer')}"
    else:
        size = f"has a {change(row['typical'], 'lower')} {words.loss}{likely_range(row, 'lower')}"
    wins = f"{row['wins']} of {counted(row['n_datasets'], 'data set')}"
    sentences = [f"{subject} {size}, and wins on {wins}."]
    if row["n_datasets"] < MIN_DATASETS:
        sentences.append(f"A verdict takes {MIN_DATASETS} data sets.")
    elif not row["typical_low"] <= 1 <= row["typical_high"] and row["holm_p"] >= ALPHA:
        sentences.append("Among all the comparisons that were made, this lead may be chance.")
    # The geometric mean's verdict is left to the tables, which say what that measure is.
    return " ".join(filter(None, [*sentences, reservations({**row, "geometric_verdict": None})]))
