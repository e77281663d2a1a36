"""The papers' claims, with a verdict on each of their comparisons."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.analysis.claims.definitions import Check, Family, read_claims
from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import Block, ReportTable
from rrlearn.report.plain import Row
from rrlearn.report.reservations import with_reservations
from rrlearn.report.words import Words, counted, listed
from rrlearn.stats.verdicts import Verdict

TITLES = {
    Family.FUERNKRANZ: "Fürnkranz's claims",
    Family.RIFKIN: "Rifkin and Klautau's claims",
    Family.QUESTIONS: "the open questions",
}


class Standing(NamedTuple):
    """What all the verdicts on a claim or on a question come to, in words."""

    of_claim: str
    of_question: str


HOLDS = Standing("reproduced in full", "answered with yes")
HOLDS_AS_RUN = Standing("reproduced as far as run", "answered with yes as far as run")
HOLDS_IN_PART = Standing("reproduced in part", "answered with yes in part")
MIXED = Standing("partly reproduced and partly not", "answered partly with yes and partly with no")
FAILS_IN_PART = Standing(
    "not reproduced in part, and otherwise inconclusive",
    "answered with no in part, and otherwise still open",
)
FAILS = Standing("not reproduced", "answered with no")
OPEN = Standing("inconclusive", "still open")
STANDINGS = (HOLDS, HOLDS_AS_RUN, HOLDS_IN_PART, MIXED, FAILS_IN_PART, FAILS, OPEN)


def shown_claims(findings: Findings, *families: Family) -> pd.DataFrame:
    """The judgements of those of the families that the study asks for."""
    wanted = [family for family in families if family in findings.study.claim_families]
    return findings.claims[findings.claims["family"].isin(wanted)]


def sentences(findings: Findings) -> Iterator[str]:
    """One for each family, on how its claims stand."""
    for family, title in TITLES.items():
        by_standing = defaultdict(list)
        for claim, verdicts in shown_claims(findings, family).groupby("claim")["verdict"]:
            by_standing[_standing(verdicts)].append(claim)
        clauses = []
        for standing in STANDINGS:
            claims = by_standing[standing]
            if claims:
                verb = "is" if len(claims) == 1 else "are"
                state = standing.of_question if family == Family.QUESTIONS else standing.of_claim
                clauses.append(f"{listed(claims)} {verb} {state}")
        if clauses:
            yield f"Of {title}, {'; '.join(clauses)}."
    shown = shown_claims(findings, *Family)
    sensitive = shown.loc[shown["sensitivity"] != "", "claim"].unique()
    if len(sensitive):
        yield f"A sensitivity check changes at least one verdict on {listed(sensitive)}."


def _standing(verdicts: pd.Series) -> Standing | None:
    """None if nothing was run."""
    holds = verdicts.isin([Verdict.REPRODUCED, Verdict.YES])
    fails = verdicts.isin([Verdict.NOT_REPRODUCED, Verdict.NO])
    is_open = verdicts == Verdict.INCONCLUSIVE
    if fails.any() and holds.any():
        return MIXED
    if fails.any():
        return FAILS_IN_PART if is_open.any() else FAILS
    if holds.all():
        return HOLDS
    if holds.any():
        return HOLDS_IN_PART if is_open.any() else HOLDS_AS_RUN
    if is_open.any():
        return OPEN
    return None


def _scoreboard(findings: Findings) -> Iterator[Block]:
    """A line for each claim."""
    claims = shown_claims(findings, *Family)
    if claims.empty:
        return
    summaries = claims.groupby(["claim", "text"], sort=False).agg(
        verdicts=("verdict", _summary), sensitive=("sensitivity", "any")
    )
    caption = "The scoreboard. Where a claim's verdicts differ, it counts those that were run."
    if summaries["sensitive"].any():
        caption += " With §, a sensitivity check changes at least one of them."
    table = summaries.assign(footnote=np.where(summaries["sensitive"], " §", "")).reset_index()
    columns = {"Claim": "{claim}: {text}", "Verdict": "{verdicts}{footnote}"}
    yield ReportTable("scoreboard", caption, table, columns)


def _summary(verdicts: pd.Series) -> str:
    if verdicts.nunique() == 1:
        return verdicts.iloc[0]
    counts = verdicts[verdicts != Verdict.NOT_RUN].value_counts()
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.items())


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """How each claim stands, and a table for each paper."""
    if standings := " ".join(sentences(findings)):
        yield standings
        yield " ".join(_why_they_may_differ(findings, words))
    yield from _scoreboard(findings)
    for family in (Family.FUERNKRANZ, Family.RIFKIN):
        claims = shown_claims(findings, family)
        yield from verdict_table(f"claims-{family.lower()}", TITLES[family], claims)


def _why_they_may_differ(findings: Findings, words: Words) -> Iterator[str]:
    yield (
        "A pair of methods may appear both under a claim and elsewhere on this page, where the "
        "question is only which is better. A claim asks more, such as whether the published figure "
        "is plausible, and has no correction for the study's other comparisons. So the two "
        "verdicts need not agree. A claim of equal accuracy takes the 90 % interval."
    )
    if words.loss != "error":
        yield f"Claims are also judged by error, whereas the other tests use {words.loss}."
    shown = pd.concat([findings.comparisons, findings.by_learner])
    n_elsewhere = {(row.first, row.second): row.n_datasets for row in shown.itertuples()}
    claims = shown_claims(findings, *Family)
    on_other_sets = []
    for row in claims[claims["geometric_mean"].notna()].to_dict("records"):
        ratio = check_of(row).ratio
        n_here = row["n_datasets"]
        if ratio.is_of_errors and n_elsewhere.get(ratio.methods, n_here) != n_here:
            on_other_sets.append(row["claim"])
    if on_other_sets:
        yield (
            f"The values differ too under {listed(dict.fromkeys(on_other_sets))}, since a claim "
            "counts only the data sets and splits that suit its paper."
        )


def check_of(judgement: Row) -> Check:
    """The comparison as claims.yaml states it."""
    checks = read_claims()[judgement["claim"]].checks
    return next(check for check in checks if check.what == judgement["comparison"])


def verdict_table(name: str, title: str, claims: pd.DataFrame) -> Iterator[Block]:
    """The comparisons that were run, and a word on what is missing."""
    run = claims[claims["verdict"] != Verdict.NOT_RUN]
    not_run = claims[claims["verdict"] == Verdict.NOT_RUN]
    if len(run):
        checks = map(check_of, run.to_dict("records"))
        labelled = run.assign(label=[check.label or check.what for check in checks])
        yield from with_reservations(_table(name, title, labelled))
    for datasets, rows in run[run["left_out"] != ""].groupby("left_out"):
        yield f"The ratios leave out {datasets}, where one side is 0 or less, in {_named(rows)}."
    if len(not_run):
        yield (
            "Not run, since this study lacks the methods, sets, repeats or timings: "
            f"{_named(not_run)}."
        )


def _table(name: str, title: str, run: pd.DataFrame) -> ReportTable:
    columns = {
        "Comparison": "{claim}: {label}",
        "Verdict": "{verdict}",
        "Measured": "{measured:number}| [{low:number}, {high:number}]{star}",
        "Data sets": "{n_datasets}",
        "Published": "{published:number}| ({other_sets:.0f} sets)",
        "Published in interval": "{published_in_interval:yes}",
        "Geometric mean": (
            "{geometric_mean:number}| [{geometric_low:number}, {geometric_high:number}]"
        ),
        "Published mean": "{published_mean:number}",
    }
    caption = (
        f"{title}. A ratio is the typical one over the sets, with its 95 % interval, or with * the "
        "90 % one. It is of errors unless it says otherwise. The published typical ratio comes "
        "from the paper's error rates, on the same sets or on as many as it says. Fürnkranz "
        "printed geometric means, which stand beside ours. Inconclusive means too little "
        "evidence, not equality. Each verdict was checked on subsets, such as one set of those "
        "that share their rows."
    )
    if (run["n_tests"] > 1).any():
        caption += " An interval with † is wider, by Bonferroni's correction for the decoders."
    on_other_sets = (run["n_published"] > 0) & (run["n_published"] != run["n_datasets"])
    marked = run.assign(
        star=np.select([run["n_tests"] > 1, run["level"] == 90], ["†", "*"], ""),
        other_sets=run["n_published"].where(on_other_sets),
    )
    if marked["published"].isna().all():
        del columns["Published"], columns["Published in interval"], columns["Published mean"]
    return ReportTable(name, caption, marked, columns)


def _named(rows: pd.DataFrame) -> str:
    counts = rows["claim"].value_counts(sort=False)
    return listed(f"{counted(count, 'comparison')} of {claim}" for claim, count in counts.items())
