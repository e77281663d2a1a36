"""The first screen of a study: the answer in words, one figure, and the scoreboard."""

from collections.abc import Iterator

from rrlearn.analysis.findings import Findings
from rrlearn.analysis.results import DONE
from rrlearn.analysis.statistics import ALPHA
from rrlearn.report import charts
from rrlearn.report.blocks import Block, Caution, Chart
from rrlearn.report.drawing import colour
from rrlearn.report.sections import claims, comparisons, dispute, recommendation
from rrlearn.report.words import Words, counted, listed, opening


def section(found: Findings, words: Words) -> Iterator[Block]:
    unfinished = found.results[found.results["status"] != DONE]
    for status, own in unfinished.groupby("status"):
        cells = (words("{arm:method} on {dataset}", row) for row in own.to_dict("records"))
        yield Caution(f"This report is partial. {opening(status)}: {listed(cells, 5)}.")
    if found.recommendation:
        yield from recommendation.answer(found, words)
        return
    sentences = [comparisons.sentence(x, words) for x in found.comparisons[:1].to_dict("records")]
    if len(found.ladder) > 1 and "R" in found.study["claims"]:
        sentences += dispute.sentences(found, words)
    if sentences:
        yield " ".join(sentences)
    yield " ".join([*claims.sentences(found), _leader(found, words)])
    yield _figure(found, words)
    yield from claims.scoreboard(found)


def _leader(found: Findings, words: Words) -> str:
    if ranking := found.ranking:
        leader = (
            f"{words.method(ranking.ranks.index[0])} ranks best of {len(ranking.ranks)} methods"
        )
        if ranking.p >= ALPHA:
            return opening(f"{leader}, but the ranks may differ by chance alone.")
        close = sum(last for first, last in ranking.groups if first == 0)
        rivals = f"though the test cannot tell it from {close} of the others"
        return opening(f"{leader}, {rivals if close else 'ahead of all others'}.")
    best = [words.method(detail.arm) for detail in found.details.values()]
    wins = [f"{name} on {counted(best.count(name), 'data set')}" for name in dict.fromkeys(best)]
    return f"The lowest {words.loss} measured is that of {listed(wins)}."


def _figure(found: Findings, words: Words) -> Chart:
    if len(found.ladder) > 2 and "R" in found.study["claims"]:
        labels = [words.learner(arm) for arm in found.ladder["first"]]
        table, what = (
            found.ladder,
            "round robin over that of one against all, weakest learner first",
        )
    elif len(found.comparisons):
        table, what = found.comparisons, "the first method over that of the second"
        labels = [words(comparisons.PAIR, row) for row in table.to_dict("records")]
    else:
        key = next(iter(found.details))
        table = found.results.set_index(["dataset", "protocol"]).sort_index().loc[[key]]
        table = table.dropna(subset="error_pct").sort_values("error_pct")
        table = table.rename(columns={"error_low_pct": "low", "error_high_pct": "high"})
        figure = charts.scores(
            list(map(words.method, table["arm"])), table, "error_pct", "error, %"
        )
        return Chart(
            "answer", f"Error on {key[0]}, with its 95 % interval. Lower is better.", figure
        )
    figure = charts.forest(labels, list(map(colour, table["first"])), table, f"{words.loss} ratio")
    caption = f"The {words.loss} of {what}; left of 1 it is better. {charts.HOW_TO_READ}"
    return Chart("answer", caption, figure)
