"""Show losses in the user's metric, and their ratios across data sets with their verdicts."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rrlearn.methods.metrics.base import Metric
from rrlearn.methods.metrics.display import shown_value, unit_factor
from rrlearn.study.report import charts
from rrlearn.study.report.blocks import Block, Chart, Points, ReportTable, estimate, interval
from rrlearn.study.report.words import Words, counted, opening, plain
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
    "Corrected p": "{holm_p:p}",
}
BAND = "Within the grey band, two methods differ by under 10 %."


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

    def about(self, score: float, low: float, high: float) -> str:
        """Write a score with its interval, as the end of a sentence."""
        interval = f"95 % interval {self.text(low)} to {self.text(high)}"
        if pd.isna(low):
            interval = "one tested group or period is too few for an interval"
        return f"about {self.text(score)} ({interval})"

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


def amount(ratios: Iterable[float], words: Words) -> str:
    """Put ratios that lie on one side of 1 in words, as in "5 to 17 % fewer errors"."""
    near, *_, far = sorted([*ratios] * 2, key=lambda ratio: abs(ratio - 1))
    start = "" if _percent(near) == _percent(far) else f"{_percent(near)} to "
    if words.loss == "error":
        return f"{start}{change(far, 'fewer')} errors"
    return f"{start}{change(far, 'lower')} {words.loss}"


def likely_range(row: Row, words: Words) -> str:
    """Write the interval as the end of a clause, or nothing if there is none."""
    low, high = row["typical_low"], row["typical_high"]
    if pd.isna(low) or low == high:
        return ""
    if low < 1 < high:
        return f" (very likely {amount([low], words)} to {amount([high], words)})"
    return f" (very likely {amount([low, high], words)})"


def _percent(ratio: float) -> str:
    percent = 100 * abs(ratio - 1)
    return f"{percent:.1f}" if 0 < percent < 0.95 else f"{percent:,.0f}"


def in_short(row: Row, words: Words) -> str:
    """Give the verdict of an `Effect` in a few words, for a figure."""
    if row["verdict"] == Outcome.EQUIVALENT:
        n_close = row["n_datasets"] - count_apart(row["each"])
        return f"about the same ({n_close} of {row['n_datasets']} sets)"
    return "unclear" if row["verdict"] == Outcome.UNDECIDED else amount([row["typical"]], words)


def verdict_on(row: Row, words: Words) -> str:
    """Write the verdict of an `Effect` as a sentence."""
    if row["verdict"] == Outcome.UNDECIDED:
        return words("How {first:method} compares with {second:method} is {verdict}.", row)
    if row["verdict"] == Outcome.EQUIVALENT:
        return opening(words("{first:method} does about as well as {second:method}.", row))
    size = amount([row["typical"]], words)
    return opening(f"{words.method(row['first'])} gives {size} than {words.method(row['second'])}.")


def grounds(row: Row, words: Words) -> str:
    """Say how far an `Effect`'s first method is ahead or behind, and how firm that is."""
    size = amount([row["typical"]], words) + likely_range(row, words)
    datasets = counted(row["n_datasets"], "data set")
    text = f"The first gives {size}, and wins on {row['wins']} of {datasets}."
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
        sentences.append("Among so many comparisons, this gap may be chance.")
    if row["verdict"] in WITHIN_A_TENTH and (n_apart := count_apart(row.get("each", []))):
        sentences.append(
            f"On {n_apart} of the {row['n_datasets']} data sets, the two differ by over 10 %."
        )
    if row.get("sensitivity"):
        sentences.append(f"The verdict becomes {plain(row['sensitivity'])}.")
    if pd.notna(row.get("geometric_verdict")) and row["geometric_verdict"] != row["verdict"]:
        sentences.append(f"By the geometric mean it is “{plain(row['geometric_verdict'])}”.")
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
    """Add the `label` of each pair, and whether it has one of the study's own methods."""
    labels = list(map(words.pair, table["first"], table["second"]))
    is_own = table["first"].map(words.is_own) | table["second"].map(words.is_own)
    return table.assign(label=labels, is_own=is_own)


def first_picture(table: pd.DataFrame, subject: str, words: Words) -> Chart:
    """Chart some `Effect`s so that they need no caption."""
    axis = f"← fewer errors with {subject}  |  more →"
    if words.loss != "error":
        axis = f"← lower {words.loss} with {subject}  |  higher →"
    if table["typical_low"].notna().any():
        axis += "\nThe true change very likely lies on the line."
    description = " ".join(f"{row.label}, {row.said}." for row in table.itertuples())
    return Chart("answer", description, partial(charts.changes, table, axis))


def evidence(table: ReportTable, axis: str) -> Iterator[Block]:
    """Show a table of verdicts, with its figure above it and its reservations below it."""
    table = replace(table, frame=marked(table.frame))
    caption = (
        "A small dot is one data set, and an arrowhead shows any beyond the edge. The large dot is "
        f"the typical ratio, with its 90 % interval (thick) and its 95 % interval (thin). {BAND}"
    )
    if len(measured := table.frame.dropna(subset="typical")):
        yield Chart(table.name, caption, partial(charts.forest, measured, axis))
    yield table
    yield from footnotes(table.frame)
