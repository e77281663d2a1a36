"""For one table: what to expect of the saved model, and on which new rows."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rrlearn.automl.advice import ExpectedLoss, PeriodLoss, TableFindings
from rrlearn.automl.model.card import Promise
from rrlearn.data.splitters import Unit
from rrlearn.methods.metrics.display import shown_value
from rrlearn.study.report.blocks import ReportTable, estimate
from rrlearn.study.report.effects import Scale
from rrlearn.study.report.words import Words, listed
from rrlearn.study.results.frames import table_of


def sentences(findings: TableFindings, words: Words) -> Iterator[str]:
    """Give the headline's figure, and then that of each other case with its flag."""
    saved = findings.advice.recommendation
    if pd.isna(saved.loss):
        return
    scale = Scale(words.metric)
    weight = findings.run.table.weight
    weighted = f", weighted by “{weight}”," if weight else ""
    accuracy = "weighted accuracy" if weight else "accuracy"
    for case in _scores(findings, words).itertuples():
        yield _in_words(findings, words, case) or (
            f"On new rows {case.meaning}, expect its {words.metric.label}{weighted} to be "
            f"{scale.about(case.estimate, case.low, case.high)}."
        )
        if case.Index > 0:
            yield from [f"If that is your case, add {case.option}."] * bool(case.option)
        elif words.loss != "error":
            error_pct = 100 * findings.advice.candidates.set_index("method")["error"][saved.method]
            yield (
                f"Its measured {accuracy} is {100 - error_pct:.1f} %, and its error "
                f"{error_pct:.1f} %."
            )
        elif not _in_words(findings, words, case):
            article = "a" if weight else "an"
            yield f"That is {article} {accuracy} of about {100 * (1 - saved.loss):.1f} %."


def how_often_right(findings: TableFindings, words: Words) -> Iterator[str]:
    """Write `sentences` with errors as the share that is right. There is always at least one."""
    if pd.isna(findings.advice.recommendation.loss):
        yield "The rows were too few to test it."
        return
    if findings.study.metric != "error":
        yield from sentences(findings, words)
        return
    scale = Scale(words.metric)
    weight = findings.run.table.weight
    weighted = f" Rows count by “{weight}”." if weight else ""
    for case in _scores(findings, words).itertuples():
        share = scale.about(100 - case.estimate, 100 - case.high, 100 - case.low, " of the time")
        promise = f"On new rows {case.meaning}, expect it to be right {share}.{weighted}"
        yield _in_words(findings, words, case) or promise
        if case.option and case.Index > 0:
            yield f"If that is your case, add {case.option}."


def _in_words(findings: TableFindings, words: Words, case: Any) -> str:
    """Say what is known of a case whose interval is too wide for a promise, or else nothing."""
    if not Promise(*findings.advice.expected[case.Index]).is_vague(findings.study.metric):
        return ""
    text = Scale(words.metric).text
    weight = findings.run.table.weight
    label = f"{words.metric.label}, weighted by “{weight}”," if weight else words.metric.label
    start = f"For new rows {case.meaning}, no figure can be promised. Its {label} was"
    periods = _periods(findings, words).query("rows == @case.rows")["estimate"]
    if len(periods):
        span = f"between {text(periods.min())} and {text(periods.max())}"
        return f"{start} {span} in the {len(periods)} tested periods."
    return f"{start} {text(case.estimate)} in the tests, which were too few to pin it down."


def grounds(findings: TableFindings) -> Iterator[str]:
    """Say how the folds stand for the new rows."""
    table = findings.run.table
    size = findings.size
    if table.headline["folds"]:
        yield f"The folds were {table.headline['folds']}."
    if findings.unit is Unit.PERIOD and size.folds > 1:
        yield (
            f"The interval is for the next period, and holds the spread between the {size.folds} "
            "tested ones. Further ahead, the model may do worse."
        )


def doubts(findings: TableFindings) -> Iterator[str]:
    """Say what biases the figure, and what the rows could not estimate."""
    yield from findings.run.table.notes["doubts"]
    size = findings.size
    if size.rows < size.all_rows:
        yield (
            f"The scores are from a sample of {size.rows:,} of the {size.all_rows:,} rows. The "
            "saved model may do much better, as far as it has learnt from more."
        )
    if size.untested_classes:
        classes = listed((f"“{name}”" for name in size.untested_classes), 5)
        yield f"How well the model finds {classes} cannot be estimated, since no fold tested that."


def tables(findings: TableFindings, words: Words) -> Iterator[ReportTable]:
    """Make a table with a line for each case, and one with a line for each tested period."""
    scale = Scale(words.metric)
    score = estimate(scale.heading, "estimate", "low", "high", scale.digits)
    columns = {"New rows": "{meaning}", **score}
    caption = "What to expect of the saved model."
    scores = _scores(findings, words).drop(columns="option")
    yield ReportTable("expected", caption, scores, columns)
    if findings.advice.periods:
        columns = {
            "New rows": "{meaning}",
            "Period": "{period}",
            "Tested rows": "{tested:,}",
            scale.heading: f"{{estimate:.{scale.digits}f}}",
        }
        caption = "Each period, as a model of the rows before it predicted it."
        periods = _periods(findings, words).merge(scores[["rows", "meaning"]])
        yield ReportTable("periods", caption, periods, columns)


def _periods(findings: TableFindings, words: Words) -> pd.DataFrame:
    periods = table_of(findings.advice.periods, PeriodLoss)
    return periods.assign(estimate=shown_value(words.metric, periods.pop("loss")))


def _scores(findings: TableFindings, words: Words) -> pd.DataFrame:
    """Give each case's score in the metric's own units and direction."""
    expected = table_of(findings.advice.expected, ExpectedLoss)
    cases = pd.DataFrame(findings.run.table.notes["cases"])
    low, high = (shown_value(words.metric, expected[end]) for end in ("low", "high"))
    if words.metric.higher_is_better:
        low, high = high, low
    columns = {
        "rows": expected["rows"],
        "metric": findings.study.metric,
        "estimate": shown_value(words.metric, expected["loss"]),
        "low": low,
        "high": high,
    }
    return pd.DataFrame(columns).join(cases[["meaning", "option"]])
