"""All methods ranked, with how far each is behind the best and what it costs."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import METHOD_NAME, TYPICAL, Block, Chart, Folded, ReportTable
from rrlearn.report.drawing import Sheet, colour
from rrlearn.report.words import SMALLEST_P, Words, opening, p_value
from rrlearn.stats.intervals import ALPHA
from rrlearn.stats.ranking import Ranking
from rrlearn.study.description import StudyDescription


def best_ranked(ranking: Ranking, words: Words) -> str:
    """A sentence on the method with the lowest mean rank."""
    best = opening(words.method(ranking.ranks.index[0]))
    leader = f"{best} ranks best of {len(ranking.ranks)} methods"
    if ranking.p >= ALPHA:
        return f"{leader}, but the ranks may differ by chance alone."
    for group in ranking.groups:
        if group.first == 0:
            return f"{leader}, though the test cannot tell it from {group.last} of the others."
    return f"{leader}, ahead of all others."


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """On all main data sets, and then in each range of classes."""
    ranking = findings.ranking
    if ranking is None:
        return
    finding = "they differ" if ranking.p < ALPHA else "no difference is shown"
    p = p_value(ranking.p)
    if ranking.p >= SMALLEST_P:
        p = f"= {p}"
    yield (
        f"Friedman's test asks whether the methods' ranks differ at all, and {finding} "
        f"(χ² = {ranking.statistic:.1f}, p {p}, {ranking.n_datasets} data sets). Ranks ignore the "
        f"size of a gap. {best_ranked(ranking, words)}"
    )
    caption = (
        f"The critical-difference diagram: each method's mean rank by {words.loss}, the best "
        "first. A bar joins methods that the tests cannot tell apart, which does not make them "
        f"equal. Nemenyi's critical distance is {ranking.distance:.2f}."
    )
    yield Chart("ranks", caption, partial(_critical_difference_diagram, ranking, words))
    yield _table("ranks", findings.places, findings.study, words)
    if len(findings.places_by_classes):
        for classes, places in findings.places_by_classes.groupby("classes", sort=False):
            table = _table(f"ranks-{classes.replace(' ', '-')}", places, findings.study, words)
            yield Folded(f"With {classes}", [table])


def _table(name: str, places: pd.DataFrame, study: StudyDescription, words: Words) -> ReportTable:
    columns = {
        "Place": "{place}",
        "Method": METHOD_NAME,
        "Mean rank": "{mean_rank:.1f}| [{rank_low:.1f}, {rank_high:.1f}]",
        "Ratio to the first": TYPICAL,
        "CPU seconds": "{cpu_s:number}",
    }
    if study.stored:
        places = places.assign(baseline_study=list(map(study.stored.get, places["method"])))
        columns["Stored in"] = "{baseline_study}"
    caption = words(
        f"The methods by {words.loss}, on {{n_datasets}} data sets with {{classes}}. A mean rank "
        "has its 95 % bootstrap interval over the data sets. The ratio is the typical one, with "
        "its 95 % interval, which does not allow for the first having been picked as the best. The "
        "seconds are those of tuning, training and testing on all folds of a data set, in "
        "geometric mean.",
        places.iloc[0],
    )
    return ReportTable(name, caption, places, columns)


def _critical_difference_diagram(ranking: Ranking, words: Words, sheet: Sheet) -> Figure:
    methods = list(ranking.ranks.index)
    n_methods = len(methods)
    figure, (panel,) = sheet.labelled_rows([words.method(method) for method in methods])
    colours = [colour(method) for method in methods]
    panel.scatter(ranking.ranks, range(n_methods), color=colours, zorder=3)
    # The bars stand side by side, to the right of the worst possible rank.
    spacing = n_methods / 45
    for number, group in enumerate(ranking.groups, 2):
        x = n_methods + number * spacing
        panel.plot([x, x], [group.first, group.last], color="black", linewidth=2)
    right_edge = n_methods + (len(ranking.groups) + 3) * spacing
    panel.set_xticks(range(1, n_methods + 1, 1 + n_methods // 9))
    panel.set(xlim=(0.7, right_edge), xlabel="mean rank")
    return figure
