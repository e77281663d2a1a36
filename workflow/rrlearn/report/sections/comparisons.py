"""The comparisons that the study names beforehand, and the ranking of all methods."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from rrlearn.analysis.comparisons import BETTER, EQUIVALENT, UNDECIDED, WORSE
from rrlearn.analysis.findings import Findings
from rrlearn.analysis.statistics import ALPHA, Ranking
from rrlearn.report.blocks import RATIO, SET, Block, Chart, Folded, Heading, Table
from rrlearn.report.drawing import colour, rows
from rrlearn.report.words import Words, counted, opening

PAIR = "{first:method} / {second:method}"
SUMMARY = {
    "Comparison": PAIR,
    "Ratio": RATIO,
    "Wins, ties, losses": "{wins}/{ties}/{losses}",
    "Outcome": "{outcome}",
}


def sentence(row: dict[str, Any], words: Words) -> str:
    ending = {
        BETTER: "so it is better",
        WORSE: "so it is worse",
        EQUIVALENT: "so the two are equivalent",
        UNDECIDED: "which does not settle it",
    }[row["outcome"]]
    template = (
        "{first:method} has less {loss} than {second:method} on {wins} of {where}.| The mean "
        "ratio is {ratio:.2f}|, with a 95 % interval of {low:.2f} to {high:.2f}, {ending}"
    )
    more = {"loss": words.loss, "where": counted(row["sets"], "data set"), "ending": ending}
    if row["left_out"]:
        template = template.replace("The mean", "Without {left_out}, where one has none, the mean")
    return opening(words(template, row | more).removesuffix(".") + ".")


def section(found: Findings, words: Words) -> Iterator[Block]:
    if len(table := found.comparisons):
        caption = (
            f"The comparisons that the study named beforehand. The ratio is the geometric mean of "
            f"the first method's {words.loss} over the second's, with its 95 % interval. "
            "Equivalent "
            "means that the 90 % interval lies within 0.9 to 1/0.9. Wilcoxon's test shows whether "
            "one method tends to win, not by how much, and a large p never shows equality. Holm's "
            "p allows for the number of comparisons."
        )
        columns = SUMMARY | {"Wilcoxon p": "{wilcoxon_p:p}", "Holm p": "{holm_p:p}"}
        yield Table("comparisons", caption, table, columns)
        for row in table[table["left_out"] != ""].to_dict("records"):
            yield words(f"The mean of {PAIR} leaves out {{left_out}}, where one is 0.", row)
    for number, (pair, own) in enumerate(_groups(found.tests), 1):
        name = words(PAIR, dict(zip(("first", "second"), pair, strict=True)))
        yield Folded(f"On each data set: {name}", [_tests(f"tests-{number}", name, own)])
    if len(found.repeats):
        spread = found.repeats.groupby(["first", "second"])["ratio"].agg(
            lambda x: x.max() - x.min()
        )
        yield Heading("From one repeat to the next")
        yield f"New folds move a mean ratio by up to {spread.max():.3f}."
        caption = "Each comparison's mean ratio on each repeat of the cross-validation alone."
        columns = {"Comparison": PAIR, "": "{ratio:.3f}"}
        yield Table("repeats", caption, found.repeats, columns, across="Repeat {repeat}")
    if ranking := found.ranking:
        yield Heading("All methods, ranked")
        finding = "they differ" if ranking.p < ALPHA else "no difference is shown"
        yield (
            f"Friedman's test asks whether the methods' ranks differ at all, and {finding} "
            f"(χ² = {ranking.statistic:.1f}, p {'' if ranking.p < 0.001 else '= '}"
            f"{words.p(ranking.p)}, {ranking.n_sets} data sets). Ranks ignore the size of a gap."
        )
        caption = (
            f"The critical-difference diagram: each method's mean rank by {words.loss}, the best "
            "first. A bar joins methods that the tests cannot tell apart, which does not make them "
            f"equal. Nemenyi's critical distance is {ranking.distance:.2f}."
        )
        yield Chart("ranks", caption, _ranks(ranking, words))


def _groups(tests: pd.DataFrame) -> list:
    return list(tests.groupby(["first", "second"], sort=False)) if len(tests) else []


def _tests(name: str, title: str, tests: pd.DataFrame) -> Table:
    caption = (
        f"{title}, by error in % on the first repeat. The difference has its 90 % bootstrap "
        "interval; equivalent means within ± 1 point. Agreement is the share of equal predictions. "
        "McNemar's exact test covers the choice of test rows but not of training rows. The "
        "corrected t-test covers both, over all folds of all repeats."
    )
    columns = {
        "Data set": SET,
        "First": "{first_pct:.2f}",
        "Second": "{second_pct:.2f}",
        "Difference": "{difference_pct:+.2f} [{low90_pct:+.2f}, {high90_pct:+.2f}]",
        "Outcome": "{outcome}",
        "Agreement": "{agreement_pct:.1f}",
        "McNemar p": "{mcnemar_p:p}",
        "Corrected t p": "{corrected_t_p:p}| {note}",
    }
    return Table(name, caption, tests, columns)


def _ranks(ranking: Ranking, words: Words) -> Figure:
    arms = list(ranking.ranks.index)
    figure, (panel,) = rows(list(map(words.method, arms)))
    panel.scatter(ranking.ranks, range(len(arms)), color=list(map(colour, arms)), zorder=3)
    step = len(arms) / 45
    for number, (first, last) in enumerate(ranking.groups, 2):
        across = len(arms) + number * step
        panel.plot([across, across], [first, last], color="black", linewidth=2)
    panel.set_xticks(range(1, len(arms) + 1, 1 + len(arms) // 12))
    panel.set(xlim=(0.7, len(arms) + (len(ranking.groups) + 3) * step), xlabel="mean rank")
    return figure
