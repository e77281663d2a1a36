"""A sweep: each comparison against the number of classes, the rows, or another factor."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rrlearn.study.analysis.findings import Findings
from rrlearn.study.analysis.sweeps import NOISE_STEP, STRENGTH, AtLevel, metric_of
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import NO_ENSEMBLE
from rrlearn.study.report import charts, effects
from rrlearn.study.report.blocks import Block, Chart, Folded, Lead, Points, ReportTable
from rrlearn.study.report.drawing import INK, Sheet, colour, name_points, wrap
from rrlearn.study.report.words import SCHEMES, Words, dataset_label, listed, opening
from rrlearn.study.stats.effects import MIN_DATASETS
from rrlearn.study.stats.intervals import ALPHA
from rrlearn.study.stats.verdicts import Outcome

AXES = {
    "classes": "number of classes",
    "rows": "number of rows",
    "noise": "share of wrong labels",
    "imbalance": "ratio of the largest class to the smallest",
}
STEPS = {
    "classes": "twice as many classes",
    "rows": "twice as many rows",
    "noise": f"{100 * NOISE_STEP:.0f} % more of the labels wrong",
    "imbalance": "classes twice as unequal",
}
MORE = {
    "classes": "more classes",
    "rows": "more rows",
    "noise": "more wrong labels",
    "imbalance": "more unequal classes",
}
TRENDS = {
    Outcome.BETTER: "gains ground",
    Outcome.WORSE: "loses ground",
    Outcome.UNDECIDED: "has no clear trend",
}


def primary(findings: Findings) -> pd.DataFrame:
    """Keep the slopes that the study named beforehand, unless it has an answer apart from them."""
    slopes = findings.sweeps.slopes
    if findings.study.comparisons and not any(one.variant for one in findings.study.main_datasets):
        return slopes[:0]
    return slopes[slopes["factor"].isin(findings.study.primary_factors)] if len(slopes) else slopes


def answer(findings: Findings, words: Words) -> Iterator[Block]:
    """Write the first screen of a study that has `primary` slopes."""
    levels = _levels(findings, words)
    predicted = levels[levels["factor"].isin(primary(findings)["factor"])]
    clear = predicted[predicted["verdict"] != Outcome.UNDECIDED]
    sentences = []
    if len(clear):
        sentences.append(f"With {clear['more'].iloc[0]}, {next(_changes(clear))}.")
    others = predicted.loc[~predicted["more"].isin(clear["more"]), "more"]
    if len(others):
        sentences.append(f"No clear trend comes with {' or '.join(others.unique())}.")
    yield Lead(" ".join(sentences), SCHEMES)
    yield Chart("answer", " ".join(sentences), partial(_figure, levels, False))
    yield _points(levels, words)


def _changes(levels: pd.DataFrame) -> Iterator[str]:
    """Say how each comparison with a clear trend changes from the lowest level to the highest."""
    clear = levels[levels["verdict"] != Outcome.UNDECIDED]
    for _, rows in clear.groupby(["factor", "label"], sort=False):
        low, *_, high = rows.itertuples()
        start, end = (effects.amount([level.typical], level.words) for level in (low, high))
        yield f"{low.subject} goes from {start} than {low.rival} to {end}"


def _points(levels: pd.DataFrame, words: Words) -> Points:
    """Say in words what changes with each factor."""
    texts = {}
    for more, of_factor in levels.groupby("more", sort=False):
        sentences = [opening(f"{change}.") for change in _changes(of_factor)]
        unclear = of_factor.loc[of_factor["verdict"] == Outcome.UNDECIDED, "name"].unique()
        if len(unclear):
            sentences.append(f"There is no clear trend for {listed(unclear)}.")
        predicted = words.study.primary_factors
        if predicted and not of_factor["factor"].isin(predicted).any():
            sentences.append("Nothing was predicted here.")
        texts[f"With {more}."] = " ".join(sentences)
    return Points(texts)


def _judged(slopes: pd.DataFrame, words: Words) -> pd.DataFrame:
    """Add each slope's verdict, and the words for its factor and its two sides."""
    study = words.study
    is_clear = (slopes["holm_p"] < ALPHA) & (slopes["n_datasets"] >= MIN_DATASETS)
    direction = np.where(slopes["typical"] < 1, Outcome.BETTER, Outcome.WORSE)
    table = _named(slopes, study, words)
    table["verdict"] = np.where(is_clear, direction, Outcome.UNDECIDED)
    shares_a_learner = np.array(
        [row.first.as_native == row.second.as_native for row in table.itertuples()]
    )
    learners = table["first"].map(words.learner_with_ensemble)
    has_one_pair = ~table.assign(learner=learners).duplicated(["factor", "learner"], keep=False)
    return table.assign(
        trend=table["verdict"].map(TRENDS),
        step=table["factor"].map(STEPS).fillna(f"twice as many {study.strength_unit}"),
        more=table["factor"].map(MORE).fillna(f"more {study.strength_unit}"),
        subject=table["first"].map(words.method),
        rival=table["second"]
        .map(words.scheme)
        .where(shares_a_learner, table["second"].map(words.method)),
        name=learners.where(has_one_pair & shares_a_learner, table["label"]),
    )


def _levels(findings: Findings, words: Words) -> pd.DataFrame:
    """Give each comparison at each level, with its slope's verdict and words."""
    study = findings.study
    slopes = _judged(findings.sweeps.slopes, words)
    said = slopes[["label", "factor", "verdict", "more", "subject", "rival", "name"]]
    levels = _named(findings.sweeps.levels, study, words).merge(said)
    is_share = levels["factor"] == "noise"
    return levels.assign(
        axis=levels["factor"].map(AXES).fillna(f"number of {study.strength_unit}"),
        tick=levels["level"].map("{:,g}".format).mask(is_share, levels["level"].map(_percent)),
        words=[Words(replace(study, metric=metric_of(one, study))) for one in levels["factor"]],
    )


def _percent(share: float) -> str:
    return f"{100 * share:g} %"


def _named(table: pd.DataFrame, study: StudyDescription, words: Words) -> pd.DataFrame:
    """Label the pairs. That of the lowest strength stands for all, and loses its ensemble."""
    pairs = table[["first", "second"]]
    if len({pair.first.ensemble for pair in study.strength.values()}) > 1:
        shared = pairs.map(lambda method: replace(method, ensemble=NO_ENSEMBLE))
        pairs = shared.where(table["factor"] == STRENGTH, pairs, axis="index")
    return effects.of_pairs(table.assign(**pairs), words)


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Show all slopes, and for each factor a figure and its table."""
    study = findings.study
    unreached = dict.fromkeys(
        dataset_label(dataset.varied(dataset.variant._replace(draw=None)))
        for dataset in study.unreached
        if dataset.variant
    )
    if unreached:
        yield f"Not run, since the data set is too small: {listed(unreached, 8)}."
    if findings.sweeps.levels.empty:
        return
    all_levels = _levels(findings, words)
    if primary(findings).empty:  # or else the answer has them
        yield _points(all_levels, words)
    caption = (
        "By what ratio each step multiplies the first method's loss over the second's. Within each "
        "data set, a straight line is fitted to the logarithms. A trend needs "
        f"{MIN_DATASETS} data sets, and a p below {ALPHA} once that is corrected for the "
        "comparisons of one factor."
    )
    if study.primary_factors:
        caption += (
            f" The slopes by {listed(study.primary_factors)} were named beforehand, and all share "
            "one correction."
        )
    columns = {"Comparison": "{label}", "With": "{step}", **effects.ON_A_SUBSET}
    columns["The first"] = "{trend}"
    del columns["90 % interval"], columns["The first is"]
    slopes = _judged(findings.sweeps.slopes, words).drop(columns=["subject", "rival", "name"])
    yield ReportTable("slopes", caption, slopes, columns)
    for factor, levels in all_levels.groupby("factor", sort=False):
        yield from _on_factor(factor, levels)


def _on_factor(factor: str, levels: pd.DataFrame) -> Iterator[Block]:
    axis, words = levels[["axis", "words"]].iloc[0]
    caption = (
        f"How the first method's {words.loss} typically differs from the second's, against the "
        f"{axis}. A bar is the 95 % interval."
    )
    if levels.groupby("label")["n_datasets"].nunique().max() > 1:
        caption += " Not all data sets reach each level, so judge the trend by the slope."
    yield Chart(f"sweep-{factor}", caption, partial(_figure, levels, True))
    columns = {"Comparison": "{label}", opening(axis): "{level:,g}", "Data sets": "{n_datasets}"}
    caption = f"The typical ratio of {words.loss} at each level."
    frame = levels[[*AtLevel._fields, "label"]]
    table = ReportTable(f"sweep-{factor}", caption, frame, columns | effects.TYPICAL)
    yield Folded(f"The ratios by the {axis}", [table])


def _figure(levels: pd.DataFrame, has_intervals: bool, sheet: Sheet) -> Figure:
    """Draw a panel for each factor, with a named line for each comparison."""
    by_factor = levels.groupby("factor", sort=False)
    figure, panels = sheet.grid(len(by_factor), 2.4, 1 if sheet.is_narrow else 2, is_shared=False)
    for panel, (_, of_factor) in zip(panels, by_factor, strict=True):
        ticks = list(of_factor.sort_values("level")["tick"].unique())
        ends = []
        for number, (name, rows) in enumerate(of_factor.groupby("name", sort=False)):
            places = rows["tick"].map(ticks.index) + 0.03 * number * has_intervals
            shade = colour(rows["verdict"].iloc[0])
            panel.plot(places, rows["typical"], "o-", color=shade)
            if has_intervals:
                panel.vlines(
                    places, rows["typical_low"], rows["typical_high"], shade, linewidth=0.8
                )
            ends.append((name, places.iloc[-1], rows["typical"].iloc[-1]))
        axis, words, second = of_factor[["axis", "words", "rival"]].iloc[0]
        rival = second if of_factor["rival"].nunique() == 1 else "the second method"
        panel.axhline(1, color=INK, linewidth=0.8)
        panel.set(xlabel=wrap(axis, 30), ylabel=wrap(f"{words.loss}, compared with {rival}", 28))
        panel.set_xticks(range(len(ticks)), ticks)
        panel.yaxis.set_major_formatter(charts.as_change)
        name_points(panel, ends, sheet)
    return figure
