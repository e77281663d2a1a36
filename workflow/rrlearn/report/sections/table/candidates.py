"""For one table: what the saved model is, and all candidates beside it."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from rrlearn.automl.findings import TableFindings
from rrlearn.automl.run import BLEND
from rrlearn.metrics.display import unit_factor
from rrlearn.recommend.blending import Formula
from rrlearn.report import charts
from rrlearn.report.blocks import METHOD_NAME, Block, Chart, ReportTable
from rrlearn.report.scale import Scale
from rrlearn.report.sections.table import budget, expected
from rrlearn.report.words import Words, counted, listed, whole_percents
from rrlearn.stats.verdicts import POINT_MARGIN
from rrlearn.study.names import HOLD_OUT, MAJORITY


def advice(findings: TableFindings, words: Words) -> str:
    """Which model to use."""
    saved = findings.advice.recommendation
    name = _name(findings.advice.formula, words)
    if saved.method == saved.advised:
        return f"Use {name}."
    return f"As asked, the model is {name}. The recommendation is {words.method(saved.advised)}."


def _name(formula: Formula, words: Words) -> str:
    names = list(map(words.method, formula.members))
    if len(names) == 1:
        return names[0]
    percents = whole_percents(formula.mixture.shares)
    shares = (f"{percent} % {name}" for name, percent in zip(names, percents, strict=True))
    return f"a blend of {listed(shares)}"


def section(findings: TableFindings, words: Words) -> Iterator[Block]:
    """The recipe, how it was tested and chosen, and each candidate's score."""
    table = Scale(words.metric).table(findings.advice.candidates)
    yield " ".join([advice(findings, words), *_recipe(findings, table, words)])
    yield " ".join(_testing(findings, table, words))
    yield expected.table(findings, words)
    yield " ".join(_choosing(findings, words))
    yield _chart(table, words)
    yield _table(findings, table, words)


def _recipe(findings: TableFindings, table: pd.DataFrame, words: Words) -> Iterator[str]:
    saved = findings.advice.recommendation
    if saved.best != saved.method:
        gap = Scale(words.metric).gap(table.set_index("method").loc[saved.best], "it")
        yield f"The best single method is {words.method(saved.best)}. The model is {gap}."
    elif len(table) > 1:
        yield "It is the best single method."
    if known_formula := findings.advice.known_formula:
        yield (
            "The model can see which case a row belongs to. For rows like the table's own it has a "
            f"second part, which was chosen for them: {_name(known_formula, words)}."
        )


def _testing(findings: TableFindings, table: pd.DataFrame, words: Words) -> Iterator[str]:
    saved = findings.advice.recommendation
    yield from expected.grounds(findings)
    if findings.study.datasets[0].id.split == HOLD_OUT:
        yield "It was scored on the test file, which had no part in choosing or calibrating it."
    elif saved.is_corrected and len(table) > 1:
        measured = Scale(words.metric).text(table.set_index("method")["score"][saved.method])
        yield (
            f"On the tested rows its {words.metric.label} was {measured}. What to expect is "
            "corrected for the luck of being picked as the best."
        )
    yield from budget.training_rows(findings, words)


def _choosing(findings: TableFindings, words: Words) -> Iterator[str]:
    metric = words.metric
    methods = findings.advice.candidates["method"]
    trained = {findings.study.trained(method) for method in methods if method != BLEND}
    n_decoded = (methods != BLEND).sum() - len(trained)
    kinds = [counted(len(trained), "method")]
    kinds += [f"{counted(n_decoded, 'variant')} with another decoder"] * bool(n_decoded)
    kinds += ["the blend"] * (BLEND in set(methods))
    yield from budget.in_short(findings.run, words)
    yield f"The candidates for the model are {listed(kinds)}."
    if metric.needs_probabilities:
        yield f"That with the lowest {metric.label} is recommended."
    else:
        yield (
            f"Of those whose {metric.label} is within one standard error of the best, that with "
            "the lowest log loss is recommended."
        )
    if BLEND in set(methods):
        yield "Where the rows can hardly tell it from another, the blend is preferred as the safer."
    yield "The command rrlearn run saves another candidate if --model gives its name."


def _chart(table: pd.DataFrame, words: Words) -> Chart:
    caption = f"Each candidate's measured {words.metric.label}, with its 95 % interval."
    is_majority = table["method"] == MAJORITY
    if is_majority.iloc[-1] and len(table) > 1:  # it would squash the axis
        caption += " The majority class, which comes last, is left out."
        table = table[~is_majority]
    draw = partial(charts.scores, charts.of_methods(table, words), Scale(words.metric).axis)
    return Chart("candidates", caption, draw)


def _table(findings: TableFindings, table: pd.DataFrame, words: Words) -> ReportTable:
    scale = Scale(words.metric)
    margin = unit_factor(words.metric) * POINT_MARGIN
    caption = (
        "Each candidate against the saved model. It is equivalent if the 90 % interval of the "
        f"model's lead lies within ± {margin:g}, and else better or worse if the 95 % interval "
        f"excludes 0. These are bootstrap intervals over the tested {findings.unit}s. Log loss is "
        "that after calibration. The seconds are the CPU time to tune and train on all folds."
    )
    columns = {
        "Candidate": METHOD_NAME,
        "It is": "{standing}",
        scale.heading: f"{{score:.{scale.digits}f}}",
        **scale.lead_columns("The model's lead"),
        "Error, %": "{error_pct:.1f}",
        "Log loss": "{log_loss:.3f}",
        "Seconds": "{fit_cpu_s:,.1f}",
        "Name": "{method!s}",
    }
    table = table.copy()
    is_saved = table["method"] == findings.advice.recommendation.method
    table.loc[is_saved, ["lead", "lead_low", "lead_high", "outcome"]] = None
    table.loc[is_saved, "standing"] = "the saved model"
    return ReportTable("recommendation", caption, table, columns)
