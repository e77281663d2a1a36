"""Show losses in the user's metric, and their ratios across data sets with their verdicts."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rrlearn.methods.metrics.base import Metric
from rrlearn.methods.metrics.display import shown_value, unit_factor
from rrlearn.study.report import charts
from rrlearn.study.report.blocks import Block, Chart, Points, ReportTable, estimate, interval
from rrlearn.study.report.drawing import colour
from rrlearn.study.report.words import Words, counted, opening
from rrlearn.study.stats.effects import MIN_DATASETS
from rrlearn.study.stats.intervals import ALPHA
from rrlearn.study.stats.verdicts import Outcome, count_apart

Row = Mapping[Any, Any]  # of a table of `Effect`s, `Judgement`s or `Slope`s

MOSTLY_CONSTANT = 0.25  # the share of data sets from which constant classifiers cloud a comparison
WITHIN_A_TENTH = (Outcome.BETTER_BY_LITTLE, Outcome.EQUIVALENT, Outcome.WORSE_BY_LITTLE)
ABOVE = {"fewer": "more", "less": "more", "lower": "higher"}  # by the word for a ratio below 1
TYPICAL = estimate("Typical ratio", "typical", "typical_low", "typical_high", 3)
BOTH_INTERVALS = TYPICAL | {"90 % interval": interval("typical_low90", "typical_high90", 3)}
ON_A_SUBSET = {
    "Data sets": "{n_datasets}",
    "The first is": "{verdict}",
    **BOTH_INTERVALS,
    "Holm p": "{holm_p:p}",
}
BAND = (
    "The grey band is a difference of under a tenth. The lines decide, and not the dot: better or "
    "worse needs a thin line that misses the band's middle, and equivalent needs the thick line, "
    "the 90 % interval, within the band."
)


class Scale:
    """The units, digits and direction of a metric."""

    def __init__(self, metric: Metric) -> None:
        self.metric = metric
        self.digits = 1 if metric.is_share else 3
        self.unit = " %" if metric.is_share else ""
        self.unit_of_lead = " points" if metric.is_share else ""
        self.axis = f"{metric.label}, %" if metric.is_share else metric.label
        self.heading = opening(self.axis)

    def text(self, score: float) -> str:
        """Write a score with its unit."""
        return f"{score:.{self.digits}f}{self.unit}"

    def about(self, score: float, low: float, high: float, of_what: str = "") -> str:
        """Write a score with its interval, as the end of a sentence."""
        interval = f"95 % interval {self.text(low)} to {self.text(high)}"
        if pd.isna(low):
            interval = "one tested group or period is too few for an interval"
        return f"about {self.text(score)}{of_what} ({interval})"

    def gap(self, leads: pd.Series, rival: str) -> str:
        """Put a row of `leads` in words, as in "1.1 points worse than it (95 % interval …)"."""
        lead, low, high = leads[["lead", "lead_low", "lead_high"]]

        def size(lead: float) -> str:
            return f"{abs(lead):.{self.digits}f}"

        def with_side(lead: float) -> str:
            return f"{size(lead)}{self.unit_of_lead} {'worse' if lead < 0 else 'better'}"

        text = f"{with_side(lead)} than {rival}" if float(size(lead)) else f"level with {rival}"
        if pd.isna(low):
            return text
        if low < 0 < high:
            return f"{text} (95 % interval {with_side(low)} to {with_side(high)})"
        near, far = sorted((low, high), key=abs)
        return f"{text} (95 % interval {size(near)} to {with_side(far)})"

    def lead_columns(self, heading: str) -> dict[str, str]:
        """Give the columns of a table that shows `leads`."""
        heading += ", points" if self.metric.is_share else ""
        return estimate(heading, "lead", "lead_low", "lead_high", self.digits)

    def leads(self, differences: pd.DataFrame) -> dict[str, pd.Series]:
        """Turn differences of losses into the lead of the first, with its interval."""
        factor = unit_factor(self.metric)
        # Subtracted from 0, since negating a lead of 0 would give −0.
        return {
            "lead": 0 - factor * differences["difference"],
            "lead_low": 0 - factor * differences["difference_high"],
            "lead_high": 0 - factor * differences["difference_low"],
        }

    def table(self, candidates: pd.DataFrame) -> pd.DataFrame:
        """Replace the candidates' losses by scores, and add the saved model's lead over each."""
        low = shown_value(self.metric, candidates["low"])
        high = shown_value(self.metric, candidates["high"])
        if self.metric.higher_is_better:
            low, high = high, low
        return candidates[["method", "outcome", "fit_cpu_s", "predict_cpu_s"]].assign(
            standing=[Outcome(outcome).reversed() for outcome in candidates["outcome"]],
            score=shown_value(self.metric, candidates["loss"]),
            low=low,
            high=high,
            **self.leads(candidates),
            best_pct=100 * candidates["best_share"],
            log_loss=candidates["log_loss"],
            error_pct=100 * candidates["error"],
            accuracy_pct=100 * (1 - candidates["error"]),
        )


def change(ratio: float, below: str) -> str:
    """Put a ratio in words, as in "21 % fewer" or "4 % more"."""
    if ratio == 1:
        return f"no {ABOVE[below]}"
    return f"{_percent(ratio)} % {below if ratio < 1 else ABOVE[below]}"


def likely_range(row: Row, below: str) -> str:
    """Write the interval as the end of a clause, or nothing if there is none."""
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


def verdict_on(row: Row, words: Words) -> str:
    """Write the verdict of an `Effect` as a sentence."""
    if row["verdict"] == Outcome.UNDECIDED:
        return words("How {first:method} compares with {second:method} is {verdict}.", row)
    return words("Compared with {second:method}, {first:method} is {verdict}.", row)


def grounds(row: Row, words: Words) -> str:
    """Say how far an `Effect`'s first method is ahead or behind, and how firm that is."""
    if words.loss == "error":
        size = f"makes {change(row['typical'], 'fewer')} errors{likely_range(row, 'fewer')}"
    else:
        size = f"has a {change(row['typical'], 'lower')} {words.loss}{likely_range(row, 'lower')}"
    subject = "The first" if row["verdict"] == Outcome.UNDECIDED else "It"
    text = (
        f"{subject} {size}, and wins on {row['wins']} of {counted(row['n_datasets'], 'data set')}."
    )
    if row["n_datasets"] < MIN_DATASETS:
        text += f" A verdict takes {MIN_DATASETS} data sets."
    if row["unlike"]:
        text += f" This does not compare like with like: {row['unlike']}."
    return f"{text} {reservations(row)}".strip()


def is_clouded(n_constant: Any, n_datasets: Any) -> Any:
    """Tell whether a comparison is largely of constant classifiers. It takes numbers or columns."""
    return (n_constant > 0) & (n_constant >= MOSTLY_CONSTANT * n_datasets)


def reservations(row: Row) -> str:
    """Say what must stand beside a verdict, wherever the report gives it. It may be nothing."""
    if pd.notna(row.get("dropped")):
        return row["dropped"]
    sentences = []
    excludes_one = row.get("typical_high", 1) < 1 or row.get("typical_low", 1) > 1
    if excludes_one and row.get("holm_p", 0) >= ALPHA:
        sentences.append(
            f"Among so many comparisons, this gap may be chance (Holm's p is {row['holm_p']:.2f})."
        )
    if row["verdict"] in WITHIN_A_TENTH and (n_apart := count_apart(row.get("each", []))):
        sentences.append(
            f"On {n_apart} of the {row['n_datasets']} data sets, the two differ by over a tenth."
        )
    if row.get("sensitivity"):
        sentences.append(f"The verdict becomes {row['sensitivity']}.")
    if pd.notna(row.get("geometric_verdict")) and row["geometric_verdict"] != row["verdict"]:
        sentences.append(f"By the geometric mean it is “{row['geometric_verdict']}”.")
    if is_clouded(row.get("n_constant", 0), row["n_datasets"]):
        sentences.append(
            f"On {row['n_constant']} of the {row['n_datasets']} data sets, at least one side does "
            "no better than always guessing one class."
        )
    return " ".join(sentences)


def marked(table: pd.DataFrame) -> pd.DataFrame:
    """Add each verdict's `reservations`, and a `footnote` mark if it has any."""
    texts = np.array([reservations(row) for row in table.to_dict("records")], object)
    return table.assign(reservations=texts, footnote=np.where(texts != "", " §", ""))


def footnotes(table: pd.DataFrame) -> Iterator[Points]:
    """Yield the footnotes of a table that is `marked`."""
    if notes := ReportTable("", "", table, {}).footnotes:
        yield Points(notes, is_small=True)


def of_pairs(table: pd.DataFrame, words: Words) -> pd.DataFrame:
    """Add the `label` of each pair, and its `colour` in a figure."""
    labels = list(map(words.pair, table["first"], table["second"]))
    is_own = table["first"].map(words.is_own) | table["second"].map(words.is_own)
    return table.assign(label=labels, colour=table["first"].map(colour), is_own=is_own)


def evidence(table: ReportTable, axis: str) -> Iterator[Block]:
    """Show a table of verdicts, with its figure above it and its reservations below it."""
    table = replace(table, frame=marked(table.frame))
    caption = (
        "A small dot is one data set, and an arrowhead shows any beyond the edge. The large dot is "
        f"the typical ratio, and the thin line is its 95 % interval. {BAND}"
    )
    if len(measured := table.frame.dropna(subset="typical")):
        yield Chart(table.name, caption, partial(charts.forest, measured, axis))
    yield table
    yield from footnotes(table.frame)
