"""The papers' claims and open questions, each with a verdict, a figure and a table."""

import re
from collections.abc import Iterator
from functools import partial

import pandas as pd

from rrlearn.analysis.claims.definitions import Check, Claim, Family, Rule, read_claims
from rrlearn.analysis.findings import Findings
from rrlearn.report import charts, effects
from rrlearn.report.blocks import Block, Chart, Folded, Heading, ReportTable, interval
from rrlearn.report.drawing import colour
from rrlearn.report.sections.research import published
from rrlearn.report.sections.research.details import DETAILS
from rrlearn.report.words import Words, counted, listed
from rrlearn.stats.verdicts import Outcome, Verdict

TITLES = {
    Family.FUERNKRANZ: "The claims of Fürnkranz (2002)",
    Family.RIFKIN: "The claims of Rifkin and Klautau (2004)",
    Family.QUESTIONS: "The questions that Fürnkranz (2002) left open",
}
NEEDS = {
    Rule.LOWER: "an interval below 1",
    Rule.HIGHER: "an interval above 1",
    Rule.ADDS_NOTHING: "an interval above 0.9",
    Rule.AS_GOOD: "an interval within 0.9 to 1.111",
    Rule.ABOUT_TWICE: "a value from 1 to 4",
    Rule.OFTEN_BETTER: "a third of the sets, and no loss",
    Rule.NEVER_WORSE: "no loss, and wins on a third",
    Rule.WEAKLY_RELATED: "an interval below 0.5",
    Rule.WEAKLY_RELATED_APART: "an interval below 0.5",
    Rule.CHEAPER: "each ratio below 1, and the SVM's lower",
}
ON_CLAIMS = (
    "A claim is reproduced if its comparison meets the rule in its table. It is not reproduced if "
    "the evidence rules that out, or rules out the published value. Otherwise it is undecided. A "
    "claim is judged by error, on the data sets that suit its paper, and with no correction for "
    "the study's other comparisons. So its figures may differ from those above."
)
AS_EFFECT = {
    "measured": "typical",
    **{name: f"typical_{name}" for name in ("low", "high", "low90", "high90")},
}


def _judged(findings: Findings, family: Family) -> Iterator[tuple[Claim, pd.DataFrame]]:
    """Each claim of which the study ran a comparison, with the `Judgement`s of those."""
    claims = findings.papers.claims
    run = claims[(claims["family"] == family) & (claims["verdict"] != Verdict.NOT_RUN)]
    for name, rows in run.groupby("claim", sort=False):
        claim = read_claims()[name]
        checks = [_check(claim, what) for what in rows["comparison"]]
        labels = [check.label or check.what for check in checks]
        colours = [colour(check.ratio.second.method) for check in checks]
        yield claim, effects.marked(rows.assign(label=labels, colour=colours))


def _check(claim: Claim, what: str) -> Check:
    return next(check for check in claim.checks if check.what == what)


def answers(findings: Findings) -> dict[str, str]:
    """The answer to each open question, by its text."""
    judged = _judged(findings, Family.QUESTIONS)
    return {claim.text: _answer(claim, rows) for claim, rows in judged}


def _answer(question: Claim, rows: pd.DataFrame) -> str:
    if rows["learner"].notna().all():  # of many decoders
        tests = counted(len(rows), "comparison")
        sentences = [f"The verdicts of {tests} with the plain vote: {_tally(rows)}."]
        for verdict in (Outcome.BETTER, Outcome.WORSE):
            if names := listed(rows.loc[rows["verdict"].str.startswith(verdict), "label"], 4):
                sentences.append(f"{verdict.capitalize()}: {names}.")
        return " ".join(sentences)
    sentences = []
    for row in rows.rename(columns=AS_EFFECT).to_dict("records"):
        template = _check(question, row["comparison"]).says
        (below,) = re.findall(r"{(\w+)}", template)
        clause = template.format(**{below: effects.change(row["typical"], below)})
        verdict = row["verdict"] + row["footnote"]
        sentences.append(f"{clause}{effects.likely_range(row, below)}, which is {verdict}.")
    return " ".join(sentences)


def _tally(rows: pd.DataFrame) -> str:
    counts = rows["verdict"].value_counts(sort=False)
    tally = "; ".join(f"{count} {verdict}" for verdict, count in counts.items())
    n_reserved = (rows["footnote"] != "").sum()
    return f"{tally} ({n_reserved} with a reservation)" if n_reserved else tally


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """A fold for each claim and question, and our errors beside the published ones."""
    families = list(map(Family, findings.study.claim_families))
    if set(families) - {Family.QUESTIONS}:
        yield ON_CLAIMS
    for family in families:
        yield Heading(TITLES[family])
        for claim, rows in _judged(findings, family):
            evidence = _on_question if family == Family.QUESTIONS else _on_claim
            details = DETAILS[claim.name](findings, words) if claim.name in DETAILS else ()
            blocks = [*evidence(claim, rows), *_left_out(rows), *details]
            yield Folded(f"{claim.name}. {claim.text} — {_tally(rows)}", blocks)
        claims = findings.papers.claims[findings.papers.claims["family"] == family]
        counts = claims.loc[claims["verdict"] == Verdict.NOT_RUN, "claim"].value_counts(sort=False)
        if names := listed(f"{counted(n, 'comparison')} of {name}" for name, n in counts.items()):
            yield f"Not run, since this study lacks the methods, sets or timings: {names}."
    yield from published.blocks(findings)


def _left_out(rows: pd.DataFrame) -> Iterator[str]:
    for row in rows[rows["left_out"] != ""].itertuples():
        yield f"“{row.label}” leaves out {row.left_out}, where one side is 0 or less."


def _on_question(question: Claim, rows: pd.DataFrame) -> Iterator[Block]:
    yield _answer(question, rows)
    caption = f"Each ratio is {question.measure}. The intervals alone decide."
    if (n_tests := rows["n_tests"].max()) > 1:
        caption += f" They are widened for the {n_tests} decoders, by Bonferroni's correction."
    columns = {
        "Comparison": "{label}",
        "The first is": "{verdict}{footnote}",
        **effects.BOTH_INTERVALS,
        "Data sets": "{n_datasets}",
    }
    table = ReportTable(question.name.lower(), caption, rows.rename(columns=AS_EFFECT), columns)
    yield from effects.evidence(table, "ratio")


def _on_claim(claim: Claim, rows: pd.DataFrame) -> Iterator[Block]:
    name = claim.name.lower()
    caption = (
        "A small dot is one data set. The large dot is the typical ratio, and its line is the "
        "interval that the table gives."
    )
    if rows["each"].map(len).all():
        ratios = rows.drop(columns=["low90", "high90"]).rename(columns=AS_EFFECT)
        yield Chart(name, caption, partial(charts.forest, ratios, "ratio", has_band=False))
    is_count = rows["level"].isna().all()
    digits = 0 if is_count else 3
    columns = {
        "Comparison": "{label}",
        "The claim is": "{verdict}{footnote}",
        "It needs": "{needs}",
        "Measured": f"{{measured:.{digits}f}}",
        "Interval": interval("low", "high", digits),
        "Level, %": "{level:g}",
        "Data sets": "{n_datasets}",
        "Published": f"{{published:.{digits}f}}",
        "Its data sets": "{n_published:g}",
        "Geometric mean": "{geometric_mean:.3f}",
        "Published mean": "{published_mean:.3f}",
    }
    caption = (
        f"{TITLES[claim.family]}, {claim.name}. A ratio is the typical one, of errors unless it "
        "says otherwise. The published value is the same measure, from that paper's tables. A "
        "published mean is the geometric one, as Fürnkranz printed it."
    )
    needs = [NEEDS[_check(claim, what).rule] for what in rows["comparison"]]
    yield ReportTable(name, caption, rows.assign(needs=needs), columns)
    yield from effects.footnotes(rows)
