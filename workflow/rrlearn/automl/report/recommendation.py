"""A table's first layer: what its model predicts, how well, and how to use it."""

from collections.abc import Iterator
from shlex import quote

import pandas as pd

from rrlearn import parts
from rrlearn.automl.advice import TableFindings
from rrlearn.automl.report import candidates, diagnostics, expected
from rrlearn.methods.names import DEFAULT_DECODER, MAJORITY
from rrlearn.study.report.blocks import Block, Cards, Caution, Folded, Lead, Listing, Note
from rrlearn.study.report.sections.data import (
    reading_in_short,
    unconverged,
    unfinished,
    untrained_classes,
)
from rrlearn.study.report.words import Words, counted, listed
from rrlearn.study.stats.verdicts import Outcome


def in_one_sentence(findings: TableFindings, words: Words) -> str:
    """Name the saved model and its score, for a terminal."""
    advice = candidates.advice(findings, words)
    scores = expected.sentences(findings, words)
    return " ".join([advice, *scores, *_doubts(findings), *_limits(findings)])


def question(findings: TableFindings) -> str:
    """Ask what the model answers."""
    notes = findings.run.table.notes
    columns = counted(len(notes["columns"]), "column")
    classes = counted(len(notes["classes"]), "class")
    return f"How well can {columns} predict “{notes['options']['target']}”, which has {classes}?"


def section(findings: TableFindings, words: Words) -> Iterator[Block]:
    """Write the first layer, for a reader who knows no machine learning."""
    table = findings.run.table
    yield Lead(f"{expected.headline(findings, words)} {_against_guessing(findings, words)}")
    yield from map(Caution, _doubts(findings))
    yield Cards([*expected.cards(findings, words), *diagnostics.when_it_is_sure(findings)])
    yield from diagnostics.commonest_mistakes(findings.advice.mistakes)
    yield from diagnostics.relied_on(findings)
    yield from _how_to_predict(findings)
    notes = [*_limits(findings), *reading_in_short(table.notes)]
    if table.weight:
        notes.insert(0, f"In the large figures, rows count by “{table.weight}”.")
    if len(table.notes["cases"]) > 1:
        notes.insert(0, f"Unless it says otherwise, this page is on {expected.new_rows(findings)}.")
    if notes:
        yield Note(" ".join(notes))
    yield from map(Note, unfinished(findings.of_study, words))
    yield from map(Note, unconverged(findings.of_study, words))
    yield from _for_other_cases(findings)


def _against_guessing(findings: TableFindings, words: Words) -> str:
    errors = findings.advice.candidates.set_index("method")["error"]
    if MAJORITY in errors:
        right = 1 - errors[MAJORITY]
        model_right = 1 - errors[findings.advice.recommendation.method]
    else:  # by plain counts
        counts = findings.advice.mistakes.counts
        right = counts.sum(axis=1).max() / counts.sum()
        model_right = counts.trace() / counts.sum()
    guessing = "guessing the commonest class"
    loss = findings.advice.recommendation.loss
    if words.loss == "error" and expected.can_promise(findings):
        return f"Always {guessing} is right {expected.times(right)}."
    if words.loss == "error" and pd.notna(loss):
        model_right = 1 - loss  # as on its card
    start = f"In the tests, the model was right {expected.times(model_right)} in 100"
    return f"{start}, and {guessing} {expected.times(right)}."


def _how_to_predict(findings: TableFindings) -> Iterator[Block]:
    study = findings.study
    has_plugins = any(
        any(part.is_plugin for part in study.recipes[study.trained(member)].parts)
        or member.decoder not in (DEFAULT_DECODER, *parts.DECODERS)
        for blend in filter(None, [findings.advice.blend, findings.advice.known_blend])
        for member in blend.members
    )
    flag, argument = (" --trust", ", trust=True") if has_plugins else ("", "")
    command = f"rrlearn predict model.rrl new.csv{flag} --confidence > predictions.csv"
    yield Listing("To predict the rows of new.csv, run this in the report's folder:", [command])
    lines = [
        "from rrlearn import load_model",
        f'labels = load_model("model.rrl"{argument}).predict("new.csv")  # or a data frame',
    ]
    yield Folded("The same in Python", [Listing("", lines)])


def _for_other_cases(findings: TableFindings) -> Iterator[Folded]:
    notes = findings.run.table.notes
    command = f"rrlearn run my.csv --target {quote(notes['options']['target'])}"
    listings: list[Block] = [
        Listing(f"For new rows {case['meaning']}:", [f"{command} {case['option']}"])
        for case in notes["cases"][1:]
        if case["option"].startswith("--")
    ]
    if listings:
        advice = "Put your table in the place of my.csv, and keep any other options that you gave."
        yield Folded("Choose a model for another kind of new rows alone", [*listings, advice])


def _doubts(findings: TableFindings) -> Iterator[str]:
    """Yield the warnings that put the model's figure, or its use, in doubt."""
    yield from findings.run.table.notes["doubts"]
    outcomes = findings.advice.candidates.set_index("method")["outcome"]
    if outcomes.get(MAJORITY, Outcome.BETTER) != Outcome.BETTER:
        yield (
            f"The model does not clearly beat guessing the commonest class: the {findings.unit}s "
            "are too few, or say too little."
        )


def _limits(findings: TableFindings) -> Iterator[str]:
    """Say what the tests left open."""
    size = findings.size
    if size.rows < size.all_rows:
        yield (
            f"The scores are from a sample of {size.rows:,} of the {size.all_rows:,} rows. The "
            "saved model may do much better, as far as it has learnt from more."
        )
    if size.untested_classes:
        classes = listed((f"“{name}”" for name in size.untested_classes), 5)
        yield f"No row of {classes} was tested, so how well the model finds those is not known."
    yield from untrained_classes(findings.of_study)
    has_native = any(method.is_native and method != MAJORITY for method in findings.study.recipes)
    if not (has_native or findings.run.too_costly):
        yield "No baseline ran, so a plain model, such as a random forest, may well do better."
