"""The sections on a table's candidates: which one is saved, and whether binarizing helps."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from rrlearn.automl.advice import TableFindings
from rrlearn.automl.blending import Blend
from rrlearn.automl.choice import Contrast
from rrlearn.automl.report import expected
from rrlearn.automl.run import BLEND, TableRun
from rrlearn.methods.metrics.display import unit_factor
from rrlearn.methods.names import MAJORITY
from rrlearn.study.names import HOLD_OUT
from rrlearn.study.report import charts
from rrlearn.study.report.blocks import METHOD_NAME, Block, Chart, ReportTable
from rrlearn.study.report.effects import Scale, of_pairs
from rrlearn.study.report.words import Words, counted, listed, whole_percents
from rrlearn.study.results.frames import table_of
from rrlearn.study.stats.verdicts import POINT_MARGIN


def advice(findings: TableFindings, words: Words) -> str:
    """Say which model to use."""
    saved = findings.advice.recommendation
    name = _name(findings.advice.blend, words)
    if saved.method == saved.advised:
        return f"Use {name}."
    return f"As asked, the model is {name}. The recommendation is {words.method(saved.advised)}."


def _name(blend: Blend, words: Words) -> str:
    names = list(map(words.method, blend.members))
    if len(names) == 1:
        return names[0]
    percents = whole_percents(blend.mixture.shares)
    shares = (f"{percent} % {name}" for name, percent in zip(names, percents, strict=True))
    return f"a blend of {listed(shares)}"


def section(findings: TableFindings, words: Words) -> Iterator[Block]:
    """Say what the model is and how it was tested and chosen, and show each candidate's score."""
    table = Scale(words.metric).table(findings.advice.candidates)
    yield " ".join([advice(findings, words), *_recipe(findings, table, words)])
    yield " ".join(_testing(findings, table, words))
    yield from expected.tables(findings, words)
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
    if known_blend := findings.advice.known_blend:
        yield (
            "The model can see which case a row belongs to. For rows like the table's own it has a "
            f"second part, which was chosen for them: {_name(known_blend, words)}."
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
    yield from training_rows(findings, words)


def _choosing(findings: TableFindings, words: Words) -> Iterator[str]:
    metric = words.metric
    methods = findings.advice.candidates["method"]
    trained = {findings.study.trained(method) for method in methods if method != BLEND}
    n_decoded = (methods != BLEND).sum() - len(trained)
    kinds = [counted(len(trained), "method")]
    kinds += [f"{counted(n_decoded, 'variant')} with another decoder"] * bool(n_decoded)
    kinds += ["the blend"] * (BLEND in set(methods))
    yield from budget_in_short(findings.run, words)
    yield f"The candidates for the model are {listed(kinds)}."
    if metric.needs_probabilities:
        yield f"That with the lowest {metric.label} is recommended."
    else:
        yield (
            f"Of those whose {metric.label} is within two standard errors of the best, that with "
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


def budget_in_short(run: TableRun, words: Words) -> Iterator[str]:
    """Say which methods did not run."""
    if run.has_raced:
        yield "Further methods raced on the first fold, and only the most promising are shown."
    if run.too_costly:
        budget = (
            f"the budget of {run.budget:,g} CPU seconds" if run.budget else "the default budget"
        )
        names = listed(map(words.method, run.too_costly), len(run.too_costly))
        yield f"Not tried, for {budget} or for their memory: {names}. A larger budget tries more."


def training_rows(findings: TableFindings, words: Words) -> Iterator[str]:
    """Say how many rows the tested models had, and how many the saved one has."""
    run = findings.run
    saved = findings.advice.recommendation
    yield f"The tested models learnt from about {counted(saved.fold_rows, 'row')}."
    members = dict.fromkeys(member.as_trained for member in findings.advice.blend.members)
    if not members.keys() & run.final_rows:
        yield f"The one in model.rrl learnt from all {saved.all_rows:,}, so it may well do better."
        return
    rows = listed(
        f"{words.method(member)} from {run.final_rows.get(member, saved.all_rows):,}"
        for member in members
    )
    yield (
        f"The one in model.rrl learnt from as many of the {saved.all_rows:,} rows as the budget "
        f"and the memory allowed, so it may well do better: {rows}."
    )


def binarizing_headline(findings: TableFindings, words: Words) -> Iterator[str]:
    """Judge binarizing by the best learner that ran both ways, and by the best of each kind."""
    table = _with_leads(findings, words)
    scale = Scale(words.metric)
    losses = findings.advice.candidates.set_index("method")["loss"]
    rows = [row for _, row in table.iterrows() if row["second"].is_native]
    both_ways = [row for row in rows if row["first"].as_native == row["second"]]
    best = min(
        both_ways, key=lambda row: sorted(losses[[row["first"], row["second"]]]), default=None
    )
    if best is None:
        yield "No learner ran both with and without binarizing, so whether that helps is open."
    else:
        yield words("For {second:learner} on this table, binarizing is {outcome}.", best)
        gap = scale.gap(best, words.method(best["second"]))
        yield f"The binarized form, {words.method(best['first'])}, is {gap}."
    if rows and rows[0] is not best:
        gap = scale.gap(rows[0], f"the best baseline, {words.method(rows[0]['second'])}")
        yield f"The best binarized method, {words.method(rows[0]['first'])}, is {gap}."


def binarizing_section(findings: TableFindings, words: Words) -> Iterator[Block]:
    """Compare each learner with itself under another scheme."""
    yield "Binarizing splits a problem with many classes into several that have two each."
    yield " ".join(binarizing_headline(findings, words))
    table = _with_leads(findings, words)
    same_learner = [row.first.learner == row.second.learner for row in table.itertuples()]
    caption = (
        "The two sides share a learner and its tuning, so they differ only in how the classes are "
        "split. The verdicts are as for the candidates, and are not corrected for their number."
    )
    lead = Scale(words.metric).lead_columns("Its lead")
    columns = {"Comparison": "{label}", "The first is": "{outcome}", **lead}
    if any(same_learner):
        yield ReportTable("binarizing", caption, of_pairs(table[same_learner], words), columns)


def _with_leads(findings: TableFindings, words: Words) -> pd.DataFrame:
    contrasts = table_of(findings.advice.contrasts, Contrast)
    return contrasts[["first", "second", "outcome"]].assign(**Scale(words.metric).leads(contrasts))
