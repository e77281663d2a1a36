"""A table's first layer: what its model predicts, how well, and how to use it."""

from collections.abc import Iterator

from rrlearn import parts
from rrlearn.automl.advice import TableFindings
from rrlearn.automl.report import candidates, diagnostics, expected
from rrlearn.methods.names import DEFAULT_DECODER, MAJORITY
from rrlearn.study.report.blocks import Block, Caution, Heading, Lead, Listing, Points
from rrlearn.study.report.sections.data import reading_in_short, unfinished, untrained_classes
from rrlearn.study.report.words import Words, counted, listed
from rrlearn.study.stats.verdicts import Outcome

MAX_NAMED = 7  # columns or classes


def in_one_sentence(findings: TableFindings, words: Words) -> str:
    """Name the saved model and its score, for a terminal."""
    advice = candidates.advice(findings, words)
    return " ".join([advice, *expected.sentences(findings, words), *_doubts(findings)])


def section(findings: TableFindings, words: Words) -> Iterator[Block]:
    """Write the first layer, for a reader who knows no machine learning."""
    notes = findings.run.table.notes
    target = notes["options"]["target"]
    headline, *others = expected.how_often_right(findings, words)
    if len(notes["cases"]) > 1:
        others.append("The rest of this page is about the first case.")
    yield from map(Caution, unfinished(findings.of_study, words))
    columns = counted(len(notes["columns"]), "column")
    yield Lead(f"The model predicts “{target}” from {columns}. {headline}")
    yield from map(Caution, _doubts(findings))
    classes = listed((f"“{name}”" for name in notes["classes"]), MAX_NAMED)
    inputs = listed((f"“{name}”" for name in notes["columns"]), MAX_NAMED)
    points = {
        "What it predicts.": f"It gives each row one of {len(notes['classes']):,} classes: "
        f"{classes}. It reads {inputs}.",
        "What else to expect.": " ".join(others),
        "Compared with guessing.": _against_guessing(findings),
        "Where it fails.": diagnostics.mistakes_in_short(findings.advice.mistakes),
        "When to trust it.": diagnostics.when_to_trust(findings),
    }
    yield Points({title: text for title, text in points.items() if text})
    yield from reading_in_short(findings.of_study, with_doubts=False)
    yield diagnostics.hardest_classes(findings.advice.mistakes)
    yield Heading("How to use it")
    yield from _how_to_predict(findings)


def _against_guessing(findings: TableFindings) -> str:
    errors = findings.advice.candidates.set_index("method")["error"]
    if MAJORITY in errors:
        right = 1 - errors[MAJORITY]
        model_right = 1 - errors[findings.advice.recommendation.method]
    else:  # by plain counts
        counts = findings.advice.mistakes.counts
        right = counts.sum(axis=1).max() / counts.sum()
        model_right = counts.trace() / counts.sum()
    return (
        f"On the tested rows, always guessing the commonest class was right {100 * right:.1f} % of "
        f"the time, and the model {100 * model_right:.1f} %."
    )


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
    title = "The model is the file model.rrl, in the report's folder. This predicts new.csv:"
    yield Listing(title, [command])
    lines = [
        "from rrlearn import load_model",
        f'labels = load_model("model.rrl"{argument}).predict("new.csv")  # or a data frame',
    ]
    yield Listing("Or in Python:", lines)


def _doubts(findings: TableFindings) -> Iterator[str]:
    """Yield the warnings that must stand beside the recommendation."""
    yield from expected.doubts(findings)
    outcomes = findings.advice.candidates.set_index("method")["outcome"]
    has_native = any(method.is_native and method != MAJORITY for method in findings.study.recipes)
    if not (has_native or findings.run.too_costly):
        yield (
            "No baseline ran, so a method that does not split the classes, such as a random "
            "forest, may well do better."
        )
    if outcomes.get(MAJORITY, Outcome.BETTER) != Outcome.BETTER:
        yield (
            f"The model does not clearly beat the majority class: the {findings.unit}s "
            "are too few, or say too little."
        )
    yield from untrained_classes(findings.of_study)
