"""For one table: all candidates beside the saved model."""

from collections.abc import Iterator

from rrlearn.analysis.findings import Findings
from rrlearn.metrics.display import unit_factor
from rrlearn.report.blocks import METHOD_NAME, Block, Folded, ReportTable
from rrlearn.report.scale import Scale
from rrlearn.report.sections.research.errors import all_metrics
from rrlearn.report.sections.table import expected
from rrlearn.report.words import Words, opening, whole_percents
from rrlearn.stats.verdicts import POINT_MARGIN
from rrlearn.study.names import BLEND


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """How the choice was made, each candidate's score, and the other metrics."""
    metric = words.metric
    scale = Scale(metric)
    if metric.needs_probabilities:
        yield f"The recommendation is the candidate with the lowest {metric.label}."
    else:
        yield (
            f"Of the candidates whose {metric.label} is within one standard error of the best, the "
            "recommendation is the one with the best probabilities, by log loss."
        )
    if BLEND in set(findings.candidates["method"]):
        yield "Where the rows can hardly tell it from another, the blend is preferred as the safer."
    yield (
        "The option 'model' saves another one, by its name in the last column, without running "
        "the comparison again."
    )
    margin = unit_factor(metric) * POINT_MARGIN
    caption = (
        f"The lead is by how much the saved model's {metric.label} is better, with its 95 % paired "
        f"bootstrap interval. That covers the choice of tested {findings.unit}s, not of training "
        f"rows. Equivalent means that the 90 % interval lies within ± {margin:g}. “Best in” is the "
        "share of bootstrap samples that a candidate leads. Log loss is that after calibration. "
        "Times are CPU seconds over all folds, with tuning."
    )
    own_metric = {opening(metric.label): scale.score_template}
    columns = {
        "Candidate": METHOD_NAME,
        "The saved model is": "{outcome}",
        **own_metric,
        "Error": "{error_pct:.1f} %",
        "Accuracy": "{accuracy_pct:.1f} %",
        "Log loss": "{log_loss:.3f}",
        "Lead over it": scale.lead_template,
        "Best in": "{best_whole_pct} %",
        "Fitting": "{fit_cpu_s:,.1f}",
        "Predicting": "{predict_cpu_s:,.2f}",
        "Name": "{method!s}",
    }
    table = scale.table(findings.candidates)
    table["best_whole_pct"] = whole_percents(findings.candidates["best_share"])
    is_saved = table["method"] == findings.recommended.method
    table.loc[is_saved, ["lead", "lead_low", "lead_high", "outcome"]] = None
    yield ReportTable("recommendation", caption, table, columns)
    yield expected.table(findings, words)
    yield Folded("Other metrics, before calibration", [all_metrics(findings.results.table)])
