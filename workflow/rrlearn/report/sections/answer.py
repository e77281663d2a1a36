"""The first screen of a study: the answer in plain words, above one figure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from rrlearn.analysis.claims.definitions import Family
from rrlearn.analysis.findings import Findings
from rrlearn.metrics.display import shown_value
from rrlearn.report import charts, plain
from rrlearn.report.blocks import PAIR, Block, Caution, Chart, Lead, Points
from rrlearn.report.drawing import Sheet, colour
from rrlearn.report.scale import Scale
from rrlearn.report.sections import data, unscored
from rrlearn.report.sections.research import (
    claims,
    comparisons,
    dispute,
    leaderboard,
    questions,
    sweeps,
)
from rrlearn.report.sections.table import recommendation
from rrlearn.report.words import Words, counted, dataset_label, listed, opening
from rrlearn.scoring.frames import on_datasets
from rrlearn.stats.verdicts import Outcome
from rrlearn.study.description import Status

MAX_COMPARISONS = 8
FIGURE_HEIGHT = 2.2  # inches, for all rows together
VERDICTS = {
    Outcome.BETTER: "{first:method} is better than {second:method}.",
    Outcome.BETTER_BY_LITTLE: "{first:method} is better than {second:method}, by under a tenth.",
    Outcome.EQUIVALENT: "{first:method} and {second:method} are equivalent.",
    Outcome.WORSE_BY_LITTLE: "{first:method} is worse than {second:method}, by under a tenth.",
    Outcome.WORSE: "{first:method} is worse than {second:method}.",
    Outcome.UNDECIDED: "{first:method} against {second:method} is undecided.",
}
VERY_LIKELY = "The sentences give the typical change, and “very likely” is its {} interval."


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """The answer that the study is about, after a caution if some cells fell short."""
    yield from _unfinished(findings, words)
    yield from _unconverged(findings, words)
    study = findings.study
    learners = dispute.headline_rows(findings)
    if study.recommends:
        yield from recommendation.answer(findings, words)
    elif len(primary_slopes := sweeps.primary(findings)):
        yield from sweeps.answer(primary_slopes, findings.study, words)
    elif len(learners):
        yield from _on_the_dispute(learners, findings, words)
    elif study.claim_families == (Family.QUESTIONS,) and len(questions.answered(findings)):
        yield from _on_the_questions(findings)
    elif len(findings.comparisons):
        yield from _on_the_named_pairs(findings.comparisons, words)
    else:
        yield Lead(_leader(findings, words))
        yield from _on_first_dataset(findings, words)
    for _, table, own_words in comparisons.in_other_metrics(findings):
        for row in table.to_dict("records"):
            yield " ".join(comparisons.sentences(row, own_words))
    yield from data.families(study)
    yield from sweeps.in_short(findings, words)
    yield from unscored.blocks(findings, words)


def in_one_sentence(findings: Findings, words: Words) -> str:
    """The answer for a terminal."""
    if findings.study.recommends:
        return recommendation.in_one_sentence(findings, words)
    if len(slopes := sweeps.primary(findings)):
        return sweeps.sentence(slopes.iloc[0], findings.study, words)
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


def _unconverged(findings: Findings, words: Words) -> Iterator[Caution]:
    finished = findings.results.finished
    stopped = finished[finished["unconverged"] > 0]
    cells = dict.fromkeys(
        f"{words.method(findings.study.trained(row.method))} on {row.dataset}"
        for row in stopped.itertuples()
    )
    if cells:
        yield Caution(
            f"A solver gave up before it converged, so these scores may be too poor: "
            f"{listed(cells, 5)}. The column “unconverged” of results.csv counts such models."
        )


def _unfinished(findings: Findings, words: Words) -> Iterator[Caution]:
    unfetched = findings.study.unfetched
    if unfetched:
        yield Caution(
            f"Not run, since no URL gave the files: {listed(unfetched, len(unfetched))}. The "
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
        return leaderboard.best_ranked(findings.ranking, words)
    results = findings.results
    losses = results.main_table(results.methods, "loss").dropna(how="all")
    if losses.empty:
        return f"No method has a {words.loss} on the main data sets."
    wins = Counter(map(words.method, losses.idxmin(axis="columns")))
    winners = [f"{name} on {counted(count, 'data set')}" for name, count in wins.items()]
    return f"The lowest {words.loss} measured is that of {listed(winners)}."


def _on_the_dispute(learners: pd.DataFrame, findings: Findings, words: Words) -> Iterator[Block]:
    yield Lead(opening(f"{dispute.by_verdict(learners, words)}."))
    yield dispute.answers(learners, findings.study, words)
    labels = [words.learner_with_ensemble(method) for method in learners["first"]]
    colours = [colour(method) for method in learners["first"]]
    axis = f"{words.loss} of round robin, compared with one against all"
    caption = f"Left of 0, round robin is better. {VERY_LIKELY.format('95 %')}"
    doubled = [
        label
        for label, method in zip(labels, learners["first"], strict=True)
        if method.binarization == "double_round_robin"
    ]
    if doubled:
        caption += f" For {listed(doubled)}, it is a double round robin."
    yield _changes(labels, colours, learners, axis, caption)


def _on_the_named_pairs(named: pd.DataFrame, words: Words) -> Iterator[Block]:
    table = named[:MAX_COMPARISONS]
    rows = table.to_dict("records")
    evidence_by_verdict = {
        opening(words(VERDICTS[row["verdict"]], row)): plain.evidence("The first", row, words)
        for row in rows
    }
    yield Points(evidence_by_verdict)
    if len(named) > len(table):
        yield f"“The tests” has all {len(named)} comparisons."
    yield from comparisons.cautions(table, words)
    labels = [words(PAIR, row) for row in rows]
    colours = [colour(method) for method in table["first"]]
    axis = f"{words.loss} of the first method, compared with the second"
    caption = f"Left of 0, the first method is better. {VERY_LIKELY.format('95 %')}"
    yield _changes(labels, colours, table, axis, caption)


def _on_the_questions(findings: Findings) -> Iterator[Block]:
    points, quoted = questions.in_short(findings)
    yield points
    checks = [claims.check_of(row) for row in quoted.to_dict("records")]
    labels = [check.label for check in checks]
    colours = [colour(check.ratio.methods[0]) for check in checks]
    caption = (
        f"The comparisons that the answers quote. {VERY_LIKELY.format('confidence')} “The open "
        "questions” gives the level of each."
    )
    yield _changes(labels, colours, quoted, "the first, compared with the second", caption)


def _changes(
    labels: Sequence[str], colours: Sequence[str], table: pd.DataFrame, axis: str, caption: str
) -> Chart:
    """Ratios as changes in percent, as the sentences give them."""

    def draw(sheet: Sheet) -> Figure:
        row_height = min(FIGURE_HEIGHT / len(table), 0.6)
        figure = charts.forest(labels, colours, table, axis, sheet, row_height)
        figure.axes[0].xaxis.set_major_formatter(FuncFormatter(_as_change))
        return figure

    return Chart("answer", f"{caption} {charts.HOW_TO_READ}", draw)


def _as_change(ratio: float, _: object) -> str:
    percent = round(100 * (ratio - 1))
    return f"{percent:+} %".replace("-", "−") if percent else "0"


def _on_first_dataset(findings: Findings, words: Words) -> Iterator[Chart]:
    dataset = findings.results.datasets[0]
    table = on_datasets(findings.results.finished, [dataset]).dropna(subset="loss")
    table = table.sort_values("loss", kind="stable")
    table = table.assign(score=shown_value(words.metric, table["loss"]), low=np.nan, high=np.nan)
    caption = opening(f"{words.metric.label} on {dataset_label(dataset)}, the best first.")
    if findings.study.metric == "error":
        table = table.assign(low=table["error_low_pct"], high=table["error_high_pct"])
        caption += " The lines are 95 % intervals."
    if len(table):
        yield Chart(
            "answer", caption, partial(charts.scores, table, Scale(words.metric).axis, words)
        )
