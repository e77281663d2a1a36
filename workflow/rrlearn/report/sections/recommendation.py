"""The first screen for one table: which model to use, and what to expect of it."""

from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.verdicts import Outcome
from rrlearn.experiment.names import BLEND, HOLD_OUT, MAJORITY
from rrlearn.planning.description import StudyDescription
from rrlearn.report import charts
from rrlearn.report.blocks import Block, Caution, Chart
from rrlearn.report.findings import Findings
from rrlearn.report.scale import Scale
from rrlearn.report.sections import binarizing, probabilities
from rrlearn.report.sections.data import untrained_classes
from rrlearn.report.words import Words, counted, listed


def in_one_sentence(findings: Findings, words: Words) -> str:
    """The saved model and its score, for a terminal."""
    return " ".join([_advice(findings, words), *_expectation(findings, words), *_doubts(findings)])


def answer(findings: Findings, words: Words) -> Iterator[Block]:
    """The model, its score, its probabilities, and whether binarizing helps."""
    scale = Scale(words.metric)
    table = scale.table(findings.candidates)
    yield " ".join(
        [
            _advice(findings, words),
            *_expectation(findings, words),
            *_grounds(findings, table, words),
        ]
    )
    yield " ".join([*_best_single(findings, table, words), *binarizing.headline(findings, words)])
    yield probabilities.trust(findings)
    yield from map(Caution, _doubts(findings))
    yield from left_out(findings.study, words)
    caption = (
        f"Each candidate's measured {words.metric.label}, with its 95 % interval, the best first."
    )
    yield Chart("answer", caption, charts.scores(table, scale.axis, words))


def left_out(study: StudyDescription, words: Words) -> Iterator[str]:
    """A sentence on the methods that did not run, if there are any."""
    if study.too_costly:
        budget = (
            f"the budget of {study.budget:,g} CPU seconds" if study.budget else "the default budget"
        )
        names = listed(map(words.method, study.too_costly), len(study.too_costly))
        yield f"Left out for {budget}, or for their memory: {names}. A larger budget runs more."


def _advice(findings: Findings, words: Words) -> str:
    saved = findings.recommended
    name = words.method(saved.method)
    if saved.method == BLEND:
        shares = (
            f"{words.method(member.method)} at {100 * member.share:.0f} %"
            for member in findings.members.itertuples()
        )
        name = f"a blend of {listed(shares)}"
    if saved.method == saved.advised:
        return f"Use {name}."
    return f"As asked, the model is {name}. The recommendation is {words.method(saved.advised)}."


def _expectation(findings: Findings, words: Words) -> Iterator[str]:
    if pd.notna(findings.recommended.loss):
        yield f"On new rows, {Scale(words.metric).expected(findings.recommended)}."


def _grounds(findings: Findings, table: pd.DataFrame, words: Words) -> Iterator[str]:
    saved = findings.recommended
    measured = Scale(words.metric).text(table.set_index("method")["score"][saved.method])
    if findings.study.datasets[0].id.protocol == HOLD_OUT:
        yield "That is its score on the test file, which had no part in choosing or calibrating it."
    elif saved.is_corrected and len(table) > 1:
        yield (
            f"It measured {measured}, and the expectation allows for its having been picked from "
            f"{counted(len(table), 'candidate')}."
        )
    yield (
        f"The tested models learnt from about {counted(saved.fold_rows, 'row')}. The one in "
        f"model.rrl learnt from all {saved.all_rows:,}, so it may well do better."
    )


def _best_single(findings: Findings, table: pd.DataFrame, words: Words) -> Iterator[str]:
    saved = findings.recommended
    if saved.best == saved.method:
        if len(table) > 1:
            yield "It is the best single method."
        return
    scale = Scale(words.metric)
    best = table.set_index("method").loc[saved.best]
    yield (
        f"The best single method is {words.method(saved.best)}, at {scale.text(best['score'])}. "
        f"The model's lead over it is {words(scale.lead_template, best)}{scale.unit_of_lead}."
    )


def _doubts(findings: Findings) -> Iterator[str]:
    """What must stand beside the recommendation."""
    outcomes = findings.candidates.set_index("method")["outcome"]
    if not any(method.is_native and method != MAJORITY for method in outcomes.index):
        yield (
            "No baseline ran, so a method that does not binarize, such as a random forest, may "
            "well do better."
        )
    if outcomes.get(MAJORITY, Outcome.BETTER) != Outcome.BETTER:
        yield (
            "The model does not clearly beat the majority class: the rows are too few, or say too "
            "little."
        )
    yield from untrained_classes(findings)
