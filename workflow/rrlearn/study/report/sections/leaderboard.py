"""The methods ranked, among all and among the schemes of one learner, with what each costs."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rrlearn.methods.metrics.display import shown_value
from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.findings import Findings
from rrlearn.study.analysis.leaderboard import ALL_CLASSES
from rrlearn.study.description import StudyDescription
from rrlearn.study.report import charts, effects
from rrlearn.study.report.blocks import (
    DATASET_NAME,
    METHOD_NAME,
    Block,
    Card,
    Cards,
    Chart,
    Folded,
    Heading,
    ReportTable,
    interval,
)
from rrlearn.study.report.drawing import GREY, INK, Sheet, name_points, plain_log_ticks
from rrlearn.study.report.effects import Scale
from rrlearn.study.report.sections import coverage
from rrlearn.study.report.sections.provenance import foreign_times
from rrlearn.study.report.words import Words, counted, explained, opening, p_value
from rrlearn.study.stats.effects import Ranking
from rrlearn.study.stats.intervals import ALPHA
from rrlearn.study.stats.verdicts import RATIO_MARGIN

N_BEST = 10
SECONDS = (
    "The seconds are the CPU time to tune, train and test on all folds of one data set, in "
    "geometric mean."
)

MORE_THAN_A_FEW = 0.1  # of a method's binary models on one data set


def best_ranked(ranking: Ranking, words: Words) -> str:
    """Say which method has the lowest mean rank."""
    best = opening(words.method(ranking.ranks.index[0]))
    leader = f"{best} ranks best of {len(ranking.ranks)} methods on {ranking.n_datasets} data sets"
    if ranking.p >= ALPHA:
        return f"{leader}, but the ranks may differ by chance alone."
    n_close = (~ranking.differ[ranking.ranks.index[0]]).sum() - 1
    if n_close:
        return f"{leader}, but its lead over {n_close} of them may be chance."
    return f"{leader}, ahead of all others."


def cards(findings: Findings, words: Words) -> Iterator[Cards]:
    """Name the best method, the best without tuning, and the cheapest of the best."""
    ranking = findings.leaderboard.ranking
    if ranking is None:
        return
    places = _scored(findings.leaderboard.places, words)
    n_good = min(N_BEST, len(places) // 2)
    is_tuned = [bool(findings.study.recipes[method].tuning) for method in places["method"]]
    picks = {
        f"Best of {len(places)} methods, by rank": places,
        "Best without tuning": places[~np.array(is_tuned)],
        f"Cheapest of the best {n_good}": places[:n_good]
        .dropna(subset="cpu_s")
        .sort_values("cpu_s"),
    }
    chosen: dict[MethodId, Card] = {}
    for title, rows in picks.items():
        for row in rows[:1].to_dict("records"):
            note = f"Its mean {words.metric.label} is {Scale(words.metric).text(row['score'])}"
            note += words("|, in {cpu_s:number} seconds for a data set|.", row)
            name, _, meaning = explained(words.learner_with_ensemble(row["method"])).partition(": ")
            if row["method"].is_native:
                note = f"It does not split the classes. {note}"
            else:
                note = f"Its scheme is {words.scheme(row['method'])}. {note}"
            note = f"{opening(meaning)}. {note}" if meaning else note
            chosen.setdefault(row["method"], Card(title, opening(name), note))
    yield Cards(list(chosen.values()))


def best(findings: Findings, words: Words) -> Iterator[Block]:
    """Show the ranking, and each learner's best scheme."""
    if findings.leaderboard.ranking is None:
        return
    yield best_ranked(findings.leaderboard.ranking, words)
    yield from coverage.unranked(findings, words)
    yield _table("ranks", findings.leaderboard.places, findings.study, words)
    if len(findings.leaderboard.schemes):
        yield Heading("Which scheme should I use with my learner?")
        yield _best_schemes(findings, words)


def _scored(places: pd.DataFrame, words: Words) -> pd.DataFrame:
    return places.assign(score=shown_value(words.metric, places["loss"]))


def _best_schemes(findings: Findings, words: Words) -> ReportTable:
    """Make a table with a row for each learner, and a column for each range of classes."""
    schemes = _scored(findings.leaderboard.schemes, words)
    schemes["learner"] = schemes["method"].map(words.learner_with_ensemble)
    table = pd.DataFrame(index=pd.Index(schemes["learner"].unique(), name="learner"))
    columns = {"Learner": "{learner}"}
    for number, (classes, places) in enumerate(schemes.groupby("classes", sort=False)):
        n_datasets = places["n_datasets"].max()
        advice = {
            learner: _advice(own, n_datasets, findings, words)
            for learner, own in places.groupby("learner")
        }
        table[f"range{number}"] = [advice.get(learner, "too costly") for learner in table.index]
        columns[f"{opening(classes)} ({counted(n_datasets, 'data set')})"] = f"{{range{number}}}"
    caption = (
        f"The scheme that ranks best with each learner, its mean {words.metric.label}, and its "
        "seconds for a data set. With †, several schemes tie, and this is the cheapest of them. "
        "With ‡, its lead may be chance."
    )
    if findings.study.max_minutes:
        caption += " A scheme that was too costly there is no choice."
    return ReportTable("best-schemes", caption, table.reset_index(), columns)


def _advice(places: pd.DataFrame, n_datasets: int, findings: Findings, words: Words) -> str:
    """Name one learner's scheme. Those tie that are within 10 %, and not clearly behind."""
    is_open = ~_clearly_behind(places, findings)
    tied = places[is_open & (places["typical"] <= 1 / RATIO_MARGIN)]
    advised = tied.sort_values(["cpu_s", "place"]).iloc[0]
    mark = " †" if len(tied) > 1 else " ‡" if is_open.sum() > 1 else ""
    score = Scale(words.metric).text(advised["score"])
    text = f"{words.scheme(advised['method'])}{mark}: {score}"
    if pd.notna(advised["cpu_s"]):
        text += words(", {cpu_s:number} s", advised)
    if advised["n_datasets"] < n_datasets:
        text += f" (on {advised['n_datasets']})"
    return text


def _clearly_behind(places: pd.DataFrame, findings: Findings) -> pd.Series:
    """Judge by the interval of each ratio to the best, unless the study's own test disagrees."""
    best = places["method"].iloc[0]
    tested = [
        *findings.comparisons.named.itertuples(),
        *findings.comparisons.by_learner.itertuples(),
    ]
    doubted = [{pair.first, pair.second} for pair in tested if pair.holm_p >= ALPHA]
    is_doubted = places["method"].map(lambda method: {best, method} in doubted)
    return (places["typical_low"] > 1) & ~is_doubted


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Show the ranks on all main data sets, in each range of classes, and for each learner."""
    ranking = findings.leaderboard.ranking
    if ranking is None:
        return
    finding = "they do" if ranking.p < ALPHA else "that is undecided"
    yield (
        f"Friedman's test asks whether the methods' ranks differ at all, and {finding} "
        f"(χ² is {ranking.statistic:.1f}, and p is {p_value(ranking.p).replace('<', 'below')})."
    )
    study = findings.study
    methods = list(ranking.ranks.index)
    shown = ranking.among([*methods[:N_BEST], *filter(words.is_own, methods)])
    caption = (
        f"Each method's mean rank by {words.loss}, the best first. A bar joins methods that "
        "Wilcoxon's paired tests cannot tell apart, under Holm's correction for all pairs. That "
        "does not make them equal."
    )
    if len(shown.ranks) < len(methods):
        caption += f" It shows {len(shown.ranks)} of the {len(methods)} methods."
    if any(map(words.is_own, methods)):
        caption += " The study's own methods are in bold."
    yield Chart("ranks", caption, partial(_diagram_of_ranks, shown, words), is_compact=True)
    if len(by_classes := findings.leaderboard.places_by_classes):
        table = _table("ranks-by-classes", by_classes, study, words)
        yield Folded("By the number of classes", [table])
    if len(findings.leaderboard.schemes):
        yield Folded(
            "Each learner's schemes",
            [_table("schemes", findings.leaderboard.schemes, study, words)],
        )


def _table(name: str, places: pd.DataFrame, study: StudyDescription, words: Words) -> ReportTable:
    scale = Scale(words.metric)
    columns = {
        "Method": METHOD_NAME,
        "Classes": "{classes}",
        "Data sets": "{n_datasets}",
        "Place": "{place}",
        f"Mean {scale.axis}": f"{{score:.{scale.digits}f}}",
        "Mean rank": "{mean_rank:.1f}",
        "Its 95 % interval": interval("rank_low", "rank_high", 1),
        **effects.TYPICAL,
        "Seconds to fit": "{fit_cpu_s:number}",
        "Seconds to predict": "{predict_cpu_s:number}",
    }
    if (places["classes"] == ALL_CLASSES).all() and places["n_datasets"].nunique() == 1:
        del columns["Classes"], columns["Data sets"]
    if study.stored:
        places = places.assign(baseline_study=list(map(study.stored.get, places["method"])))
        columns["Stored in"] = "{baseline_study}"
    caption = (
        f"The methods by {words.loss}. The interval of a mean rank is a bootstrap over the data "
        f"sets. The ratio is to the {words.loss} of the method in first place, and its interval "
        f"does not allow for that method having been picked as the best. {SECONDS}"
    )
    places = _scored(places, words)
    places.loc[places["place"] == 1, ["typical", "typical_low", "typical_high"]] = np.nan
    return ReportTable(name, caption, places, columns)


def _diagram_of_ranks(ranking: Ranking, words: Words, sheet: Sheet) -> Figure:
    methods = list(ranking.ranks.index)
    is_own = list(map(words.is_own, methods))
    figure, panel = sheet.labelled_rows(list(map(words.method, methods)), bold=is_own)
    sizes = np.where(is_own, 45, 20)
    panel.scatter(ranking.ranks, range(len(methods)), sizes, color=INK, zorder=3)
    # The bars stand side by side, to the right of the worst rank.
    worst = ranking.ranks.max() + 0.5
    spacing = worst / 40
    for number, group in enumerate(ranking.groups, 1):
        x = worst + number * spacing
        panel.plot([x, x], [group.first, group.last], color=GREY, linewidth=2, zorder=4)
    panel.set_xticks(range(1, int(worst) + 1, 1 + int(worst) // 11))
    panel.set(xlim=(0.7, worst + (len(ranking.groups) + 1) * spacing), xlabel="mean rank")
    return figure


def cost_section(findings: Findings, words: Words) -> Iterator[Block]:
    """Rank against time, and the models that learn nothing."""
    yield from foreign_times(findings, words)
    if (
        findings.leaderboard.ranking
        and len(timed := findings.leaderboard.places.dropna(subset="cpu_s")) > 1
    ):
        caption = (
            "Each method's mean rank against its time. The line joins the methods that no faster "
            f"one outranks. {SECONDS} Start-up and compilation do not count."
        )
        yield Chart("rank-by-time", caption, partial(_figure, timed, words))
    yield from constant_models(findings, words)


def _figure(places: pd.DataFrame, words: Words, sheet: Sheet) -> Figure:
    by_time = charts.of_methods(places.sort_values(["cpu_s", "place"]), words)
    is_unbeaten = by_time["place"] == by_time["place"].cummin()
    named = by_time[is_unbeaten | by_time["is_own"]]
    figure, (panel,) = sheet.canvas(max(3.4, 0.55 * len(named)))
    panel.step("cpu_s", "mean_rank", data=by_time[is_unbeaten], where="post", color=GREY, lw=0.8)
    panel.plot("cpu_s", "mean_rank", ".", data=by_time, color=GREY)
    panel.plot("cpu_s", "mean_rank", "o", data=named, color=INK)
    panel.set(xscale="log", xlabel="CPU seconds for a data set", ylabel="mean rank")
    panel.invert_yaxis()
    plain_log_ticks(panel.xaxis)
    name_points(panel, named[["label", "cpu_s", "mean_rank"]].itertuples(index=False), sheet)
    return figure


def constant_models(findings: Findings, words: Words) -> Iterator[Block]:
    """List each method that has more than a few constant models on some data set."""
    measured = findings.on_whole(findings.results.finished).dropna(subset="constant_share")
    many = measured[measured["constant_share"] > MORE_THAN_A_FEW]
    if many.empty:
        return
    by_share = many.sort_values("constant_share", ascending=False, kind="stable")
    worst = by_share.drop_duplicates("method")
    table = worst[["method", "dataset", "protocol", "constant_share"]].assign(
        n_affected=worst["method"].map(many["method"].value_counts()),
        n_datasets=worst["method"].map(measured["method"].value_counts()),
    )
    text = (
        "A binary model is constant if it gives all training rows the same score. That happens "
        "where a class has too few rows for the learner to split them off, and it can make a "
        "scheme look worse than it is."
    )
    caption = (
        f"The methods of which over {100 * MORE_THAN_A_FEW:.0f} % of the binary models are "
        "constant on some data set."
    )
    columns = {
        "Method": METHOD_NAME,
        "On so many data sets": "{n_affected}",
        "Of": "{n_datasets}",
        "Most on": DATASET_NAME,
        "Constant there, %": "{constant_pct:.0f}",
    }
    table["constant_pct"] = 100 * table.pop("constant_share")
    summary = f"Over 10 % of the binary models are constant for {counted(len(table), 'method')}"
    yield Folded(summary, [text, ReportTable("constant-models", caption, table, columns)])
