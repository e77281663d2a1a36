"""For one table: what to expect of the saved model, and on which new rows."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from rrlearn.automl.advice import ExpectedLoss, PeriodLoss, TableFindings
from rrlearn.automl.model.card import Promise
from rrlearn.data.splitters import Unit
from rrlearn.methods.metrics.display import shown_value
from rrlearn.study.report.blocks import Card, ReportTable, estimate
from rrlearn.study.report.effects import Scale
from rrlearn.study.report.words import Words, counted, opening, percent
from rrlearn.study.results.frames import table_of

NO_PROMISE = "no figure can be promised"
Writer = Callable[[float], str]  # of a score


def sentences(findings: TableFindings, words: Words) -> Iterator[str]:
    """Give the headline's figure, and then that of each other case with its flag."""
    saved = findings.advice.recommendation
    if pd.isna(saved.loss):
        return
    scale = Scale(words.metric)
    weight = findings.run.table.weight
    label = f"{words.metric.label}, weighted by “{weight}”," if weight else words.metric.label
    accuracy = "weighted accuracy" if weight else "accuracy"
    for case in _scores(findings, words).itertuples():
        if can_promise(findings, case.Index):
            about = scale.about(case.estimate, case.low, case.high)
            yield f"On new rows {case.meaning}, expect its {label} to be {about}."
        else:
            measured = _as_measured(findings, words, case, scale.text)
            yield f"For new rows {case.meaning}, {NO_PROMISE}. Its {label} was {measured}."
        if case.Index > 0:
            yield from [f"If that is your case, add {case.option}."] * bool(case.option)
        elif words.loss != "error":
            error_pct = 100 * findings.advice.candidates.set_index("method")["error"][saved.method]
            yield (
                f"Its measured {accuracy} is {100 - error_pct:.1f} %, and its error "
                f"{error_pct:.1f} %."
            )
        elif can_promise(findings):
            article = "a" if weight else "an"
            yield f"That is {article} {accuracy} of about {100 * (1 - saved.loss):.1f} %."


def can_promise(findings: TableFindings, case: int = 0) -> bool:
    """Tell whether a case has a figure, and an interval that is narrow enough for a promise."""
    promise = Promise(*findings.advice.expected[case])
    return pd.notna(promise.loss) and not promise.is_vague(findings.study.metric)


def new_rows(findings: TableFindings) -> str:
    """Name the headline's case."""
    return f"new rows {findings.run.table.headline['meaning']}"


def headline(findings: TableFindings, words: Words) -> str:
    """Say in a plain sentence how well the model does on the first case."""
    loss = findings.advice.recommendation.loss
    if not can_promise(findings):
        return f"For {new_rows(findings)}, {NO_PROMISE}."
    if words.loss == "error":
        return f"On {new_rows(findings)}, the model is right {times(1 - loss, 'about ')} in 100."
    score = Scale(words.metric).text(shown_value(words.metric, loss))
    return f"On {new_rows(findings)}, the model's {words.metric.label} is about {score}."


def times(share: float, hedge: str = "") -> str:
    """Write a share as so many times in 100, and never round it to always or never."""
    count = round(100 * share)
    if count == 100:
        return "more than 99 times"
    return hedge + counted(count, "time") if count else "less than once"


def cards(findings: TableFindings, words: Words) -> Iterator[Card]:
    """Give the figure of each case. Rows like the table's own are the easiest, and come last."""
    is_error = findings.study.metric == "error"

    def text(score: float) -> str:
        return percent(100 - score) if is_error else Scale(words.metric).text(score)

    scores = _scores(findings, words).dropna(subset="estimate")
    for case in sorted(scores.itertuples(), key=lambda case: case.rows == "similar"):
        title = f"{'Right' if is_error else opening(words.metric.label)} on new rows {case.meaning}"
        if not can_promise(findings, case.Index):
            note = f"That is no promise. It was {_as_measured(findings, words, case, text)}."
        elif pd.isna(case.low):
            note = "One test cannot say how far this may be off."
        else:
            note = f"It is very likely {_span([case.low, case.high], text)}."
        yield Card(title, text(case.estimate), note)


def _as_measured(findings: TableFindings, words: Words, case: Any, text: Writer) -> str:
    """Say what is known of a case whose interval is too wide for a promise."""
    periods = _periods(findings, words).query("rows == @case.rows")["estimate"]
    if len(periods):
        return f"{_span([periods.min(), periods.max()], text)} in the {len(periods)} tested periods"
    return f"{text(case.estimate)} in the tests, which were too few to pin it down"


def _span(ends: list[float], text: Writer) -> str:
    low, high = sorted(map(text, ends), key=lambda end: float(end.removesuffix(" %")))
    return f"between {low} and {high}"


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
