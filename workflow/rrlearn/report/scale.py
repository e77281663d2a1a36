"""Show losses as the metric that the user asked for."""

import pandas as pd

from rrlearn.metrics.base import Metric
from rrlearn.metrics.display import shown_value, unit_factor
from rrlearn.report.blocks import estimate
from rrlearn.report.words import opening
from rrlearn.stats.verdicts import Outcome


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
        """A score with its unit."""
        return f"{score:.{self.digits}f}{self.unit}"

    def about(self, score: float, low: float, high: float, of_what: str = "") -> str:
        """A score with its interval, as the end of a sentence."""
        interval = f"95 % interval {self.text(low)} to {self.text(high)}"
        if pd.isna(low):
            interval = "one tested group or period is too few for an interval"
        return f"about {self.text(score)}{of_what} ({interval})"

    def gap(self, leads: pd.Series, rival: str) -> str:
        """One row of `leads` in words, as in "1.1 points worse than it (95 % interval …)"."""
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
        """Those of a table that shows `leads`."""
        heading += ", points" if self.metric.is_share else ""
        return estimate(heading, "lead", "lead_low", "lead_high", self.digits)

    def leads(self, differences: pd.DataFrame) -> dict[str, pd.Series]:
        """From differences of losses, the lead of the first and its interval."""
        factor = unit_factor(self.metric)
        # Subtracted from 0, since negating a lead of 0 would give −0.
        return {
            "lead": 0 - factor * differences["difference"],
            "lead_low": 0 - factor * differences["difference_high"],
            "lead_high": 0 - factor * differences["difference_low"],
        }

    def table(self, candidates: pd.DataFrame) -> pd.DataFrame:
        """With scores in place of losses, and the saved model's lead over each."""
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
