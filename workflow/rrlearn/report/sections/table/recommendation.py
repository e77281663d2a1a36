"""The first screen for one table: which model to use, and what to expect of it."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from rrlearn import parts
from rrlearn.analysis.findings import Findings
from rrlearn.report import charts
from rrlearn.report.blocks import Block, Caution, Chart, Lead, Link, Listing
from rrlearn.report.scale import Scale
from rrlearn.report.sections import reading
from rrlearn.report.sections.data import untrained_classes
from rrlearn.report.sections.table import binarizing, budget, expected, probabilities
from rrlearn.report.words import Words, counted, listed, whole_percents
from rrlearn.stats.verdicts import Outcome
from rrlearn.study.names import DEFAULT_DECODER, HOLD_OUT, MAJORITY


def in_one_sentence(findings: Findings, words: Words) -> str:
    """The saved model and its score, for a terminal."""
    return " ".join([_lead(findings, words), *_doubts(findings)])


def answer(findings: Findings, words: Words) -> Iterator[Block]:
    """The model and its score, what it lacks, how to use it, and whether binarizing helps."""
    table = Scale(words.metric).table(findings.candidates)
    yield Lead(_lead(findings, words))
    yield from map(Caution, _doubts(findings))
    yield " ".join(_grounds(findings, table, words))
    yield from reading.in_short(findings)
    yield from _how_to_predict(findings)
    yield " ".join([*_best_single(findings, table, words), *binarizing.headline(findings, words)])
    yield probabilities.trust(findings, words)
    yield _chart(table, words)
    if spent := " ".join(budget.in_short(findings.study, words)):
        yield spent


def _how_to_predict(findings: Findings) -> Iterator[Block]:
    study = findings.study
    has_plugins = any(
        any(part.is_plugin for part in study.recipes[study.trained(member)].parts)
        or member.decoder not in (DEFAULT_DECODER, *parts.DECODERS)
        for member in (*findings.members["method"], *findings.known_members["method"])
    )
    flag, argument = (" --trust", ", trust=True") if has_plugins else ("", "")
    command = f"rrlearn predict model.rrl new.csv{flag} > predictions.csv"
    yield Listing("To predict the rows of new.csv, run this beside model.rrl:", [command])
    lines = [
        "from rrlearn import load_model",
        f'labels = load_model("model.rrl"{argument}).predict("new.csv")  # or a data frame',
    ]
    yield Listing("Or in Python:", lines)
    yield Link("model.rrl", "Download the model, model.rrl")


def _chart(table: pd.DataFrame, words: Words) -> Chart:
    """Without the majority class if that is far behind, since it would squash the axis."""
    scale = Scale(words.metric)
    caption = (
        f"Each candidate's measured {words.metric.label}, with its 95 % interval, the best first. "
        "“Very likely” above is the 95 % interval of a difference."
    )
    is_majority = table["method"] == MAJORITY
    others = table[~is_majority]
    for score in table.loc[is_majority, "score"]:
        values = others[["score", "low", "high"]].stack()
        if len(others) and not values.min() <= score <= values.max():
            caption += f" Always guessing the majority class gives {scale.text(score)}."
            table = others
    return Chart("answer", caption, partial(charts.scores, table, scale.axis, words))


def _lead(findings: Findings, words: Words) -> str:
    return " ".join([_advice(findings, words), *expected.sentences(findings, words)])


def _advice(findings: Findings, words: Words) -> str:
    saved = findings.recommended
    name = _name(findings.members, words)
    if saved.method == saved.advised:
        return f"Use {name}."
    return f"As asked, the model is {name}. The recommendation is {words.method(saved.advised)}."


def _name(members: pd.DataFrame, words: Words) -> str:
    names = list(map(words.method, members["method"]))
    if len(names) == 1:
        return names[0]
    percents = whole_percents(members["share"])
    shares = (f"{percent} % {name}" for name, percent in zip(names, percents, strict=True))
    return f"a blend of {listed(shares)}"


def _second_part(findings: Findings, words: Words) -> Iterator[str]:
    if findings.study.table.notes["telling"]:
        yield (
            "The model can see which case a row belongs to. For rows like the table's own it has a "
            f"second part, which was chosen for them: {_name(findings.known_members, words)}."
        )


def _grounds(findings: Findings, table: pd.DataFrame, words: Words) -> Iterator[str]:
    saved = findings.recommended
    measured = Scale(words.metric).text(table.set_index("method")["score"][saved.method])
    yield from _second_part(findings, words)
    yield from expected.grounds(findings)
    if findings.study.datasets[0].id.split == HOLD_OUT:
        yield "It was scored on the test file, which had no part in choosing or calibrating it."
    elif saved.is_corrected and len(table) > 1:
        yield (
            f"In cross-validation its {words.metric.label} was {measured}. Its expected score is "
            f"corrected for the luck of being picked from {counted(len(table), 'candidate')}."
        )
    if findings.study.standings and findings.sizes["folds"].iloc[0] > 1:
        yield "The first fold decided the race, so the expected score rests on the others."
    yield from budget.training_rows(findings, words)


def _best_single(findings: Findings, table: pd.DataFrame, words: Words) -> Iterator[str]:
    saved = findings.recommended
    among = " among the race's finalists" if findings.study.standings else ""
    if saved.best == saved.method:
        if len(table) > 1:
            yield f"It is the best single method{among}."
        return
    scale = Scale(words.metric)
    best = table.set_index("method").loc[saved.best]
    yield (
        f"The best single method{among} is {words.method(saved.best)}, at "
        f"{scale.text(best['score'])}. The saved model is {scale.gap(best, 'it')}."
    )


def _doubts(findings: Findings) -> Iterator[str]:
    """What must stand beside the recommendation."""
    yield from expected.doubts(findings)
    outcomes = findings.candidates.set_index("method")["outcome"]
    if not any(method.is_native and method != MAJORITY for method in findings.study.recipes):
        yield (
            "No baseline ran, so a method that does not binarize, such as a random forest, may "
            "well do better."
        )
    if outcomes.get(MAJORITY, Outcome.BETTER) != Outcome.BETTER:
        yield (
            f"The model does not clearly beat the majority class: the {findings.unit}s "
            "are too few, or say too little."
        )
    yield from untrained_classes(findings)
