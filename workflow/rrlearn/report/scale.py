"""Show a table's losses as the metric that the user asked for."""

import pandas as pd

from rrlearn.metrics.base import Metric
from rrlearn.metrics.display import shown_value, unit_factor


class Scale:
    """The units, digits and direction of a metric."""

    def __init__(self, metric: Metric) -> None:
        self.metric = metric
        self.digits = 1 if metric.is_share else 3
        self.unit = " %" if metric.is_share else ""
        self.unit_of_lead = " points" if metric.is_share else ""
        self.axis = f"{metric.label}, %" if metric.is_share else metric.label
        self.score_template = f"{{score:.{self.digits}f}}{self.unit}"
        signed = f"+.{self.digits}f"
        self.lead_template = f"{{lead:{signed}}}| [{{lead_low:{signed}}}, {{lead_high:{signed}}}]"

    def text(self, score: float) -> str:
        """A score with its unit."""
        return f"{score:.{self.digits}f}{self.unit}"

    def about(self, score: float, low: float, high: float) -> str:
        """A score with its interval, as the end of a sentence."""
        if pd.isna(low):
            return (
                f"about {self.text(score)} (one tested group or period is too few for an interval)"
            )
        return f"about {self.text(score)} (95 % interval {self.text(low)} to {self.text(high)})"

    def gap(self, leads: pd.Series, rival: str) -> str:
        """One row of `leads` in words, as in "1.1 points behind it, and very likely …"."""

        def size(lead: float) -> str:
            return f"{abs(lead):.{self.digits}f}"

        def side(lead: float) -> str:
            return "behind" if lead < 0 else "ahead"

        lead, low, high = leads[["lead", "lead_low", "lead_high"]]
        place = "behind" if lead < 0 else "ahead of"
        text = f"{size(lead)}{self.unit_of_lead} {place} {rival}"
        if round(lead, self.digits) == 0:
            text = f"level with {rival}"
        if pd.isna(low):
            return text
        return f"{text}, and very likely {size(low)} {side(low)} to {size(high)} {side(high)}"

    def leads(self, differences: pd.DataFrame) -> dict[str, pd.Series]:
        """From differences of losses, the columns that `lead_template` shows."""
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
            score=shown_value(self.metric, candidates["loss"]),
            low=low,
            high=high,
            **self.leads(candidates),
            best_pct=100 * candidates["best_share"],
            log_loss=candidates["log_loss"],
            error_pct=100 * candidates["error"],
            accuracy_pct=100 * (1 - candidates["error"]),
        )
