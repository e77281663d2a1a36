"""For one table: how far the saved model's probabilities can be trusted, and when to abstain."""

from collections.abc import Iterator

from rrlearn.automl.findings import TableFindings
from rrlearn.recommend.abstention import TARGET_ERROR, Threshold
from rrlearn.report import charts
from rrlearn.report.blocks import Block, ReportTable, estimate
from rrlearn.report.words import Words, listed
from rrlearn.scoring.calibration import reliability
from rrlearn.scoring.frames import table_of

SMALL_GAP = 0.05
BEYOND_CHANCE = 2  # times the gap that exact probabilities would show


def when_to_trust(findings: TableFindings) -> str:
    """The confidence from which the model aims at a low error, and what that gave."""
    target = f"{100 * TARGET_ERROR:.0f} %"
    row = findings.advice.confident
    if row is None:
        return f"The tested rows show no confidence from which it keeps to an error of {target}."
    rule = "you can accept every prediction"
    if row.confidence:
        rule = (
            f"accept a prediction only if its confidence is at least {row.confidence:g}, as it is "
            f"for {row.coverage_pct:.0f} % of the tested rows"
        )
    return (
        f"To aim at an error of at most {target}, {rule}. On rows that had no part in choosing "
        f"such a limit, {row.error_pct:.1f} % of the accepted ones were wrong (95 % interval "
        f"{row.low_pct:.1f} to {row.high_pct:.1f} %)."
    )


def _trust(findings: TableFindings, words: Words) -> str:
    """In words, from the rows that the calibration had not seen."""
    gap, chance_gap, boldness = reliability(findings.advice.calibration)
    rows = f"new rows {findings.run.table.headline['meaning']}"
    counting = _counting(findings, words)
    if gap <= SMALL_GAP and counting:
        verdict = f"On {rows}, its probabilities hold only {counting}, and not for plain counts."
    elif gap <= SMALL_GAP:
        verdict = f"On {rows}, its probabilities can be taken at face value."
    elif gap <= BEYOND_CHANCE * chance_gap:
        verdict = (
            f"The tested {findings.unit}s are too few to vouch for its probabilities on {rows}."
        )
    else:
        direction = "bold" if boldness > 0 else "modest"
        verdict = (
            f"On {rows}, take its probabilities as a rough guide: on the whole, they are too "
            f"{direction}."
        )
    if gap > SMALL_GAP and counting:
        verdict += f" They are meant to hold {counting}, and not for plain counts."
    return (
        f"{verdict} The probability of the predicted class was on average {100 * gap:.1f} points "
        f"from the share that was right, where chance alone would give {100 * chance_gap:.1f}."
    )


def _counting(findings: TableFindings, words: Words) -> str:
    """How rows were counted in calibrating and in judging the probabilities, if not alike."""
    conditions = []
    if weight := findings.run.table.weight:
        conditions.append(f"rows count by “{weight}”")
    if words.metric.balanced:
        conditions.append("all classes are made equally common")
    return f"where {listed(conditions)}" if conditions else ""


def section(findings: TableFindings, words: Words) -> Iterator[Block]:
    """The calibration curve, and the error against the coverage."""
    text = (
        "Each method's probabilities are calibrated by a temperature, which is fitted on its "
        "predictions for held-out rows. The figures here come from yet other rows."
    )
    if counting := _counting(findings, words):
        text += f" The probabilities and the curve are those {counting}."
    yield _trust(findings, words)
    yield text
    yield charts.calibration(
        findings.advice.calibration, [findings.advice.recommendation.method], words
    )

    table = table_of(findings.advice.abstention, Threshold)
    if len(table) < 2:
        return
    yield "To make fewer errors, leave the rows with a low confidence to a person."
    caption = "The error on the rows that the model answers."
    if weight := findings.run.table.weight:
        caption += f" Rows count by “{weight}”."
    columns = {
        "Confidence from": "{confidence:.3f}",
        "Rows answered, %": "{coverage_pct:.0f}",
        **estimate("Error on those, %", "error_pct", "low_pct", "high_pct", 1),
    }
    yield ReportTable("abstention", caption, table, columns)
