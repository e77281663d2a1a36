"""A study's page: its question and its answer, and then the evidence across its data sets."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from rrlearn.methods.metrics.display import shown_value
from rrlearn.study.analysis.claims.papers import Family
from rrlearn.study.analysis.findings import Findings
from rrlearn.study.description import RESULTS
from rrlearn.study.report import charts, effects, explorer, exports
from rrlearn.study.report.blocks import Block, Caution, Chart, Idea, Lead, Points
from rrlearn.study.report.effects import Scale
from rrlearn.study.report.page import Page, Sections
from rrlearn.study.report.sections import (
    claims,
    classes,
    comparisons,
    coverage,
    leaderboard,
    provenance,
    sweeps,
)
from rrlearn.study.report.sections.data import families, unfinished
from rrlearn.study.report.words import Words, counted, dataset_label, listed, opening
from rrlearn.study.results.frames import on_datasets
from rrlearn.study.results.stored import pack_results
from rrlearn.study.stats.effects import MIN_DATASETS
from rrlearn.study.stats.verdicts import Outcome

MAX_COMPARISONS = 8
IDEA = (
    "A learner is a program that makes a model from labelled examples. To tell many classes apart, "
    "it can make several models that each tell only two apart. There are several schemes for that. "
    "One against all has a model for each class, and round robin has a model for each pair of "
    "classes. A method is a learner with a scheme."
)
HOW_TO_READ = (
    "A dot is the typical change across the data sets, and the true change very likely lies on its "
    f"thin line, the 95 % interval. {effects.BAND}"
)


def page_of(findings: Findings) -> Page:
    """Give the page on a study's findings."""
    study = findings.study
    words = Words(study)
    files: list[tuple[str, str | bytes]] = [
        *exports.of_results(findings.results.table, findings),
        *exports.of_research(findings, words),
        *exports.of_rules(findings.scores.rules),
        (RESULTS, pack_results(findings.stored.to_files())),
    ]
    return Page(
        title=study.title or f"How to split the classes in “{study.name}”",
        summary=in_one_sentence(findings, words),
        words=words,
        answer=answer_section(findings, words),
        evidence=evidence(findings, words),
        explorer=explorer.section(findings, words),
        making=provenance.section(findings, words),
        files=dict(files),
    )


def evidence(findings: Findings, words: Words) -> Sections:
    """Give the sections that compare the methods across the data sets."""
    return {
        "The experiments": sweeps.section(findings, words),
        "The comparisons": comparisons.section(findings, words),
        "All methods, ranked": leaderboard.section(findings, words),
        "By the number of classes": classes.section(findings, words),
        "The papers": claims.section(findings, words),
        "Cost": leaderboard.cost_section(findings, words),
    }


def answer_section(findings: Findings, words: Words) -> Iterator[Block]:
    """Give the answer that the study is about, after a caution if some results fell short."""
    study = findings.study
    yield from map(Caution, unfinished(findings, words))
    yield Idea()
    yield IDEA
    if len(slopes := sweeps.primary(findings)):
        yield from sweeps.answer(slopes, study, words)
    elif len(learners := _headline(findings)):
        yield from _on_the_dispute(learners, words)
        if n_extra := len(study.datasets) - len(study.main_datasets):
            yield f"This answer leaves out the study's {counted(n_extra, 'extra data set')}."
    elif study.claim_families == (Family.QUESTIONS,) and (answers := claims.answers(findings)):
        yield Points(answers)
    elif len(findings.comparisons.named):
        yield from _on_named_pairs(findings.comparisons.named, words)
    elif not findings.leaderboard.ranking:
        yield Lead(_leader(findings, words))
        yield from _on_first_dataset(findings, words)
    for _, table, own_words in comparisons.in_other_metrics(findings):
        if table["primary"].any():
            yield _verdicts(table[table["primary"]], own_words, f"By {own_words.loss}: ")
    if slopes.empty and len(findings.sweeps.slopes):
        yield sweeps.points(findings.sweeps.slopes, study, words)
    yield from families(study)
    yield from coverage.too_costly(findings)
    yield from coverage.on_probabilities(findings, words)
    if not study.chosen_from:  # or else the reader has dropped them, and the evidence names them
        yield from map(Caution, coverage.untested(findings, words))
    yield from leaderboard.answer(findings, words)
    yield from coverage.unranked(findings, words)


def in_one_sentence(findings: Findings, words: Words) -> str:
    """Give the answer for a terminal."""
    if len(slopes := sweeps.primary(findings)):
        points = sweeps.points(slopes[:1], findings.study, words)
    elif len(learners := _headline(findings)):
        reserved = learners.loc[effects.marked(learners)["footnote"] != "", "first"]
        names = listed(map(words.learner_with_ensemble, reserved))
        reservation = f" The report has a reservation on {names}." if names else ""
        return f"{_question(learners, words)} {_by_verdict(learners, words)}{reservation}"
    elif len(findings.comparisons.named):
        points = _verdicts(findings.comparisons.named[:1], words)
    else:
        return _leader(findings, words)
    return " ".join(*points.text_by_opening.items())


def _headline(findings: Findings) -> pd.DataFrame:
    """Find the learners that a study of the papers' dispute answers for. Others have none."""
    table = findings.comparisons.by_learner
    if len(table) < 2:
        return table[:0]
    if Family.RIFKIN not in findings.study.claim_families:
        primary = [(pair.first, pair.second) for pair in findings.study.comparisons]
        pairs = zip(table["first"], table["second"], strict=True)
        table = table[[pair in primary for pair in pairs]]
        if len(table) < max(len(primary), 2):  # the study asks something else, or more
            return table[:0]
    is_clouded = effects.is_clouded(table["n_constant"], table["n_datasets"])
    # The geometric mean is left to the evidence, which says what it is.
    table = table.drop(columns="geometric_verdict")
    return table[(table["n_datasets"] >= MIN_DATASETS) & ~is_clouded]


def _question(learners: pd.DataFrame, words: Words) -> str:
    datasets = counted(learners["n_datasets"].max(), "data set")
    if learners["n_datasets"].nunique() > 1:
        datasets = f"up to {datasets}"
    return f"How does round robin compare with one against all, by {words.loss} on {datasets}?"


def _by_verdict(learners: pd.DataFrame, words: Words) -> str:
    sentences = []
    for verdict in Outcome:
        methods = learners.loc[learners["verdict"] == verdict, "first"]
        if names := listed(map(words.learner_with_ensemble, methods)):
            sentences.append(f"With {names}, it is {verdict}.")
    return " ".join(sentences)


def _on_the_dispute(learners: pd.DataFrame, words: Words) -> Iterator[Block]:
    yield Lead(_question(learners, words))
    yield Lead(_by_verdict(learners, words))
    table = effects.marked(effects.of_pairs(learners, words))
    table["label"] = table["first"].map(words.learner_with_ensemble)
    caption = f"Left of 0, round robin is ahead. {HOW_TO_READ}"
    is_double = [method.binarization == "double_round_robin" for method in table["first"]]
    if any(is_double):
        caption += f" For {listed(table.loc[is_double, 'label'])}, it is a double round robin."
    axis = f"{words.loss} of round robin, compared with one against all"
    yield Chart("answer", caption, partial(charts.changes, table.sort_values("typical"), axis))
    yield from effects.footnotes(table)


def _on_named_pairs(named: pd.DataFrame, words: Words) -> Iterator[Block]:
    table = named[:MAX_COMPARISONS]
    yield _verdicts(table, words)
    if len(named) > len(table):
        yield f"“The comparisons” has all {len(named)}."
    axis = f"{words.loss} of the first method, compared with the second"
    caption = f"Left of 0, the first method is ahead. {HOW_TO_READ}"
    yield Chart("answer", caption, partial(charts.changes, effects.of_pairs(table, words), axis))


def _verdicts(table: pd.DataFrame, words: Words, prefix: str = "") -> Points:
    rows = table.drop(columns="geometric_verdict").to_dict("records")
    return Points(
        {prefix + effects.verdict_on(row, words): effects.grounds(row, words) for row in rows}
    )


def _leader(findings: Findings, words: Words) -> str:
    if findings.leaderboard.ranking:
        return leaderboard.best_ranked(findings.leaderboard.ranking, words)
    results = findings.results
    losses = results.main_table(results.methods, "loss").dropna(how="all")
    if losses.empty:
        return f"No method has a {words.loss} on the main data sets."
    wins = Counter(map(words.method, losses.idxmin(axis="columns")))
    winners = [f"{name} on {counted(count, 'data set')}" for name, count in wins.items()]
    return f"The lowest {words.loss} measured is that of {listed(winners)}."


def _on_first_dataset(findings: Findings, words: Words) -> Iterator[Chart]:
    dataset = findings.results.datasets[0]
    table = on_datasets(findings.results.finished, [dataset]).dropna(subset="loss")
    table = charts.of_methods(table.sort_values("loss", kind="stable"), words)
    table = table.assign(score=shown_value(words.metric, table["loss"]), low=np.nan, high=np.nan)
    caption = opening(f"{words.metric.label} on {dataset_label(dataset)}, the best first.")
    if findings.study.metric == "error":
        table = table.assign(low=table["error_low_pct"], high=table["error_high_pct"])
        caption += " The lines are 95 % intervals."
    if len(table):
        yield Chart("answer", caption, partial(charts.scores, table, Scale(words.metric).axis))
