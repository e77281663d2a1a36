"""A study's page: its question and its answer, and then the evidence across its data sets."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import starmap

import numpy as np
import pandas as pd

from rrlearn.methods.metrics.display import shown_value
from rrlearn.study.analysis.claims.papers import Family
from rrlearn.study.analysis.findings import Findings
from rrlearn.study.description import RESULTS
from rrlearn.study.report import charts, effects, explorer, exports
from rrlearn.study.report.blocks import Block, Caution, Chart, Folded, Lead, Link, Note, Points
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
from rrlearn.study.report.sections.data import families, unconverged, unfinished
from rrlearn.study.report.words import (
    SCHEMES,
    Words,
    counted,
    dataset_label,
    explained,
    listed,
    opening,
)
from rrlearn.study.results.frames import on_datasets
from rrlearn.study.results.stored import pack_results
from rrlearn.study.stats.effects import MIN_DATASETS
from rrlearn.study.stats.verdicts import Outcome

MAX_COMPARISONS = 8
NO_SIDE = {Outcome.EQUIVALENT: "small", Outcome.UNDECIDED: "unclear"}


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
    answer = list(answer_section(findings, words))
    lead = next(block for block in answer if isinstance(block, Lead))
    return Page(
        title=study.title or f"How do the methods of “{study.name}” compare?",
        summary=f"{lead.answer} {lead.introduction.removeprefix(SCHEMES).lstrip()}".rstrip(),
        words=words,
        answer=answer,
        best=leaderboard.best(findings, words),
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
        "The ranks": leaderboard.section(findings, words),
        "By the number of classes": classes.section(findings, words),
        "The papers": claims.section(findings, words),
        "Cost": leaderboard.cost_section(findings, words),
    }


def answer_section(findings: Findings, words: Words) -> Iterator[Block]:
    """Give the answer that the study is about, with a caution if some results fell short."""
    study = findings.study
    lead, *rest = next(filter(None, map(list, _answers(findings, words))))
    yield lead
    yield from map(Caution, unfinished(findings, words))
    yield from rest
    yield from map(Caution, unconverged(findings, words))
    yield from leaderboard.cards(findings, words)
    yield from starmap(Link, study.see_also.items())
    shows_probabilities = words.metric.needs_probabilities
    for _, table, own_words in comparisons.in_other_metrics(findings):
        if table["primary"].any():
            shows_probabilities |= own_words.metric.needs_probabilities
            yield _verdicts(table[table["primary"]], own_words, f"By {own_words.loss}: ")
    if not study.chosen_from:  # or else the reader has dropped them, and the evidence names them
        yield from map(Caution, coverage.untested(findings, words))
    yield from map(Note, families(study))
    yield from map(Note, coverage.too_costly(findings))
    if shows_probabilities:
        yield from map(Note, coverage.on_probabilities(findings, words))
    if not findings.leaderboard.ranking:
        yield from map(Note, coverage.unranked(findings, words))


def _answers(findings: Findings, words: Words) -> Iterator[Iterator[Block]]:
    """Yield each kind of answer that may suit the study, the most fitting first."""
    claimed = findings.study.claim_families
    if len(sweeps.primary(findings)):
        yield sweeps.answer(findings, words)
    if claimed == (Family.QUESTIONS,):
        yield claims.on_the_questions(findings)
    elif len(claimed) == 1 and findings.study.metric == "error":
        yield claims.on_a_paper(findings, Family(*claimed), words)
    if len(learners := _headline(findings)):
        yield _on_the_dispute(learners, words)
    if len(findings.comparisons.named):
        yield _on_named_pairs(findings.comparisons.named, words)
    yield _on_the_leader(findings, words)


def _headline(findings: Findings) -> pd.DataFrame:
    """Find the learners that a study of the papers' dispute answers for. Others have none."""
    table = findings.comparisons.by_learner
    if len(table) < 2:
        return table[:0]
    if Family.RIFKIN not in findings.study.claim_families:
        pairs = pd.Series(zip(table["first"], table["second"], strict=True))
        if not {pair[:2] for pair in findings.study.comparisons} <= set(pairs):
            return table[:0]  # the study asks something else, or more
        table = table[pairs.isin(findings.study.named_pairs)]
    is_clouded = effects.is_clouded(table["n_constant"], table["n_datasets"])
    # The geometric mean is left to the evidence, which says what it is.
    table = table.drop(columns="geometric_verdict")
    table = table[(table["n_datasets"] >= MIN_DATASETS) & ~is_clouded]
    return table if len(table) > 1 else table[:0]


def _on_the_dispute(learners: pd.DataFrame, words: Words) -> Iterator[Block]:
    table = _in_short(learners.sort_values("typical"), words)
    table["label"] = table["first"].map(words.learner_with_ensemble)
    datasets = counted(table["n_datasets"].max(), "data set")
    if table["n_datasets"].nunique() > 1:
        datasets = f"up to {datasets}"
    yield Lead(_by_verdict(table, words), f"{SCHEMES} We tried both ways on {datasets}.")
    picture = table.assign(label=table["label"].map(explained), footnote="")
    yield effects.first_picture(picture, "round robin", words)
    if notes := list(effects.footnotes(table)):
        yield Folded("What limits these answers", [*notes])


def _by_verdict(table: pd.DataFrame, words: Words) -> str:
    """Say in two sentences with which learners a round robin gains or loses, and with which not."""
    sides: dict[Outcome, str] = {}
    for verdict in (Outcome.BETTER, Outcome.WORSE, Outcome.EQUIVALENT, Outcome.UNDECIDED):
        if len(rows := table[table["verdict"].str.startswith(verdict)]):
            who = listed(rows["label"])
            if len(rows) > 2:
                who = f"{len(rows)} others" if sides else f"{len(rows)} of {len(table)} learners"
            size = effects.amount(rows["typical"], words)
            sides[verdict] = f"{NO_SIDE.get(verdict, size)} with {who}"
    gains = ", and ".join(text for verdict, text in sides.items() if verdict not in NO_SIDE)
    others = ", and ".join(text for verdict, text in sides.items() if verdict in NO_SIDE)
    if not gains:
        return f"The gain from learning each pair of classes is {others}."
    rest = f" The difference is {others}." if others else ""
    return f"Learning each pair of classes gives {gains}.{rest}"


def _in_short(table: pd.DataFrame, words: Words) -> pd.DataFrame:
    said = [effects.in_short(row, words) for row in table.to_dict("records")]
    return effects.marked(effects.of_pairs(table, words)).assign(said=said)


def _on_named_pairs(named: pd.DataFrame, words: Words) -> Iterator[Block]:
    table = _in_short(named[:MAX_COMPARISONS], words).assign(footnote="")
    ((verdict, grounds),) = _verdicts(named[:1], words).text_by_opening.items()
    yield Lead(verdict, grounds)
    yield effects.first_picture(table, "the first", words)
    if len(table) > 1:
        yield _verdicts(table[1:], words)
    if len(named) > len(table):
        yield f"“The comparisons” has all {len(named)}."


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


def _on_the_leader(findings: Findings, words: Words) -> Iterator[Block]:
    yield Lead(_leader(findings, words))
    dataset = findings.results.datasets[0]
    table = on_datasets(findings.results.finished, [dataset]).dropna(subset="loss")
    axis = f"{Scale(words.metric).axis}, on {dataset_label(dataset)}"
    if findings.leaderboard.ranking:
        table = findings.leaderboard.places[: leaderboard.N_BEST]
        axis = f"mean {Scale(words.metric).axis}"
    table = charts.of_methods(table.sort_values("loss", kind="stable"), words)
    table = table.assign(score=shown_value(words.metric, table["loss"]), low=np.nan, high=np.nan)
    if findings.study.metric == "error" and "error_low_pct" in table:
        table = table.assign(low=table["error_low_pct"], high=table["error_high_pct"])
        axis += "\nThe true error very likely lies on the line."
    if len(table):
        yield Chart("answer", opening(axis), partial(charts.scores, table, axis))
