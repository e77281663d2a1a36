"""The first screen of a study: the answer in words, one figure, and the scoreboard."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.ranking import Ranking
from rrlearn.analysis.statistics import ALPHA
from rrlearn.analysis.tables import on_datasets
from rrlearn.planning.description import Status
from rrlearn.report import charts
from rrlearn.report.blocks import Block, Caution, Chart
from rrlearn.report.drawing import colour
from rrlearn.report.findings import Findings
from rrlearn.report.sections import claims, comparisons, dispute, recommendation
from rrlearn.report.words import Words, counted, listed, opening


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """The answer, after a caution if some cells are unfinished."""
    yield from _unfinished(findings, words)
    if findings.study.recommends:
        yield from recommendation.answer(findings, words)
        return
    learners = dispute.headline_rows(findings)
    if len(learners):
        yield (
            f"For each learner, the ratio is round robin's {words.loss} over that of one against "
            f"all, on {_datasets_compared(learners)}. Below 1, round robin has less."
        )
        yield dispute.answers(learners, words)
    elif len(findings.comparisons):
        yield " ".join(comparisons.sentences(findings.comparisons.iloc[0], words))
        yield from comparisons.cautions(findings.comparisons[:1], words)
    yield " ".join([*claims.sentences(findings), _leader(findings, words)])
    yield _figure(findings, words)
    yield from claims.scoreboard(findings)


def in_one_sentence(findings: Findings, words: Words) -> str:
    """The answer for a terminal."""
    if findings.study.recommends:
        return recommendation.in_one_sentence(findings, words)
    learners = dispute.headline_rows(findings)
    if len(learners):
        return (
            f"Round robin or one against all, on {_datasets_compared(learners)}? "
            f"{dispute.in_short(learners, words)}"
        )
    if findings.comparisons.empty:
        return _leader(findings, words)
    first = findings.comparisons.iloc[0]
    sentences = comparisons.sentences(first, words)
    if first["unlike"]:
        sentences.append(f"This does not compare like with like: {first['unlike']}.")
    return " ".join(sentences)


def _unfinished(findings: Findings, words: Words) -> Iterator[Caution]:
    unfetched = findings.study.unfetched
    if unfetched:
        yield Caution(
            f"Not run, since no address gave the files: {listed(unfetched, len(unfetched))}. The "
            "results are those of the other data sets."
        )
    results = findings.results.table
    unfinished = results[(results["status"] != Status.DONE) & ~results["dataset"].isin(unfetched)]
    for status, cells in unfinished.groupby("status"):
        names = [f"{words.method(cell.method)} on {cell.dataset}" for cell in cells.itertuples()]
        yield Caution(f"This report is partial. {opening(status)}: {listed(names, 5)}.")


def _datasets_compared(learners: pd.DataFrame) -> str:
    most = counted(learners["n_datasets"].max(), "data set")
    return most if learners["n_datasets"].nunique() == 1 else f"up to {most}"


def _leader(findings: Findings, words: Words) -> str:
    if findings.ranking:
        return opening(_best_ranked(findings.ranking, words))
    wins = Counter(words.method(confusion.method) for confusion in findings.confusions.values())
    winners = [f"{name} on {counted(count, 'data set')}" for name, count in wins.items()]
    return f"The lowest {words.loss} measured is that of {listed(winners)}."


def _best_ranked(ranking: Ranking, words: Words) -> str:
    leader = f"{words.method(ranking.ranks.index[0])} ranks best of {len(ranking.ranks)} methods"
    if ranking.p >= ALPHA:
        return f"{leader}, but the ranks may differ by chance alone."
    for group in ranking.groups:
        if group.first == 0:
            return f"{leader}, though the test cannot tell it from {group.last} of the others."
    return f"{leader}, ahead of all others."


def _figure(findings: Findings, words: Words) -> Chart:
    learners = dispute.headline_rows(findings)
    if len(learners):
        labels = [words.learner_with_ensemble(method) for method in learners["first"]]
        what = "round robin over that of one against all, weakest learner first"
        return _ratios(learners, labels, what, words)
    if len(findings.comparisons):
        labels = [words(comparisons.PAIR, row) for row in findings.comparisons.to_dict("records")]
        what = "the first method over that of the second"
        return _ratios(findings.comparisons, labels, what, words)
    return _errors_on_first_dataset(findings, words)


def _ratios(table: pd.DataFrame, labels: list[str], what: str, words: Words) -> Chart:
    colours = [colour(method) for method in table["first"]]
    figure = charts.forest(labels, colours, table, f"{words.loss} ratio")
    caption = f"The {words.loss} of {what}; left of 1 it is better. {charts.HOW_TO_READ}"
    return Chart("answer", caption, figure)


def _errors_on_first_dataset(findings: Findings, words: Words) -> Chart:
    dataset = next(iter(findings.confusions))
    table = on_datasets(findings.results.finished, [dataset]).sort_values("error_pct")
    names = {"error_pct": "score", "error_low_pct": "low", "error_high_pct": "high"}
    figure = charts.scores(table.rename(columns=names), "error, %", words)
    caption = f"Error on {dataset.name}, with its 95 % interval. Lower is better."
    return Chart("answer", caption, figure)
