"""The papers' claims, with a verdict on each figure."""

from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.findings import Findings
from rrlearn.analysis.verdicts import NOT_RUN
from rrlearn.report.blocks import Block, Table
from rrlearn.report.words import Words, counted, listed

OWNERS = {"F": "Fürnkranz's claims", "R": "Rifkin and Klautau's claims", "Q": "the open questions"}
MEASURED = "{measured:figure}| [{low:figure}, {high:figure}]"


def shown(found: Findings, families: str = "FRQ") -> pd.DataFrame:
    wanted = set(families) & set(found.study["claims"])
    return found.claims[found.claims["claim"].str[0].isin(wanted)]


def tallies(found: Findings) -> Iterator[str]:
    for family, owner in OWNERS.items():
        if tally := _tally(shown(found, family)):
            yield f"Our comparisons for {owner} come out as {listed(tally)}."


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
            "Published": "{published:figure}",
            "Measured": MEASURED,
            "Level": "{level:.0f} %",
            "Sets": "{sets}",
            "Verdict": "{verdict}",
            "Published in interval": "{published_in_interval:yes}",
            "One set a family": "{verdict_one_per_family}",
        }
        if run["published"].isna().all():
            del columns["Published"], columns["Published in interval"]
        caption = (
            f"{title}. A ratio is the geometric mean over the sets, with its t interval, and is of "
            "errors unless it says otherwise. A published figure covers the same sets. The last "
            "column counts only one of the sets that share their rows. Inconclusive means too "
            "little evidence, not equality."
        )
        yield Table(name, caption, run.drop(columns="text"), columns)
    for sets, rows in run[run["left_out"].fillna("") != ""].groupby("left_out"):
        yield f"A ratio that is not positive and finite leaves {sets} out of {_named(rows)}."
    if len(absent := own[own["verdict"] == NOT_RUN]):
        yield (
            "Not run, since this study lacks the methods, sets, repeats or timings: "
            f"{_named(absent)}."
        )


def _named(rows: pd.DataFrame) -> str:
    counts = rows["claim"].value_counts(sort=False)
    return listed(f"{counted(count, 'comparison')} of {claim}" for claim, count in counts.items())
