"""The papers' claims, with a verdict on each figure."""

from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.findings import Findings
from rrlearn.analysis.verdicts import ANSWERS, NOT_REPRODUCED, NOT_RUN, REPRODUCED
from rrlearn.report.blocks import Block, Table
from rrlearn.report.words import Words, counted, listed

OWNERS = {"F": "Fürnkranz's claims", "R": "Rifkin and Klautau's claims", "Q": "the open questions"}
STANDINGS = {  # of a claim, and of a question
    "holds": ("reproduced in full", "answered with yes"),
    "partly": ("reproduced in part", "answered with yes in part"),
    "mixed": ("partly reproduced and partly not", "answered partly with yes and partly with no"),
    "fails": ("not reproduced", "answered with no"),
    "open": ("inconclusive", "still open"),
}


def shown(found: Findings, families: str = "FRQ") -> pd.DataFrame:
    wanted = set(families) & set(found.study["claims"])
    return found.claims[found.claims["claim"].str[0].isin(wanted)]


def sentences(found: Findings) -> Iterator[str]:
    for family, owner in OWNERS.items():
        standings = shown(found, family).groupby("claim")["verdict"].agg(_standing)
        parts = [
            f"{listed(claims)} {'is' if len(claims) == 1 else 'are'} {wording[family == 'Q']}"
            for standing, wording in STANDINGS.items()
            if len(claims := standings.index[standings == standing])
        ]
        if parts:
            yield f"Of {owner}, {'; '.join(parts)}."


def _standing(verdicts: pd.Series) -> str:
    run = verdicts[verdicts != NOT_RUN]
    holds, fails = (run.isin([x, ANSWERS[x]]) for x in (REPRODUCED, NOT_REPRODUCED))
    if fails.any():
        return "mixed" if holds.any() else "fails"
    if holds.any():
        return "holds" if holds.sum() == len(verdicts) else "partly"
    return "open" if len(run) else NOT_RUN


def _tally(rows: pd.DataFrame) -> list[str]:
    counts = rows["verdict"].value_counts().drop(NOT_RUN, errors="ignore")
    return [f"{count} {verdict}" for verdict, count in counts.items()]


def scoreboard(found: Findings) -> Iterator[Block]:
    rows = []
    for (claim, text), own in shown(found).groupby(["claim", "text"], sort=False):
        summary = ", ".join(_tally(own)) if own["verdict"].nunique() > 1 else own["verdict"].iloc[0]
        rows.append({"claim": claim, "text": text, "verdicts": summary})
    if rows:
        caption = "The scoreboard. Where a claim's verdicts differ, it counts those that were run."
        columns = {"Claim": "{claim}", "Says": "{text}", "Verdict": "{verdicts}"}
        yield Table("scoreboard", caption, pd.DataFrame(rows), columns)


def section(found: Findings, words: Words) -> Iterator[Block]:
    for family in "FR":
        if len(own := shown(found, family)):
            yield from verdict_table(f"claims-{family.lower()}", OWNERS[family], own)


def verdict_table(name: str, title: str, own: pd.DataFrame) -> Iterator[Block]:
    run = own[own["verdict"] != NOT_RUN]
    if len(run):
        columns = {
            "Claim": "{claim}",
            "Comparison": "{comparison}",
            "Published": "{published:figure}| ({fewer:.0f} sets)",
            "Measured": "{measured:figure}| [{low:figure}, {high:figure}]{star}",
            "Sets": "{sets}",
            "Verdict": "{verdict}",
            "Published in interval": "{published_in_interval:yes}",
            "One set a family": "{verdict_one_per_family}",
        }
        if run["published"].isna().all():
            del columns["Published"], columns["Published in interval"]
        caption = (
            f"{title}. A ratio is the geometric mean over the sets, with its 95 % t interval, or "
            "with * the 90 % one. It is of errors unless it says otherwise. A published figure "
            "covers the same sets, or as many as it says. The last column counts only one of the "
            "sets that share their rows. Inconclusive means too little evidence, not equality."
        )
        marked = run.assign(
            star=run["level"].eq(90).map({True: "*", False: ""}),
            fewer=run["published_sets"].where(run["published_sets"].between(1, run["sets"] - 1)),
        )
        yield Table(name, caption, marked, columns)
    for sets, rows in run[run["left_out"].fillna("") != ""].groupby("left_out"):
        yield f"The means leave out {sets}, where one side is 0 or less, in {_named(rows)}."
    if len(absent := own[own["verdict"] == NOT_RUN]):
        yield (
            "Not run, since this study lacks the methods, sets, repeats or timings: "
            f"{_named(absent)}."
        )


def _named(rows: pd.DataFrame) -> str:
    counts = rows["claim"].value_counts(sort=False)
    return listed(f"{counted(count, 'comparison')} of {claim}" for claim, count in counts.items())
