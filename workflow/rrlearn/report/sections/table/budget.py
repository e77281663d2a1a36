"""For one table: how the budget was spent, and how the race of its methods ended."""

from collections.abc import Iterator

from rrlearn.analysis.findings import Findings
from rrlearn.metrics.display import shown_value
from rrlearn.report.blocks import METHOD_NAME, Block, Folded, ReportTable
from rrlearn.report.scale import Scale
from rrlearn.report.words import Words, counted, listed
from rrlearn.scoring.frames import table_of
from rrlearn.study.description import Standing, StudyDescription


def in_short(study: StudyDescription, words: Words) -> Iterator[str]:
    """A sentence on the race, and one on the methods that did not run."""
    if standings := study.standings.get(0):
        finalists = sum(study.finishes(each.method) for each in standings)
        yield (
            f"Of the {counted(len(standings), 'method')} that raced on the first fold, "
            f"{finalists} went on to the others."
        )
    if study.too_costly:
        budget = (
            f"the budget of {study.budget:,g} CPU seconds" if study.budget else "the default budget"
        )
        names = listed(map(words.method, study.too_costly), len(study.too_costly))
        yield f"Not tried, for {budget} or for their memory: {names}. A larger budget tries more."


def training_rows(findings: Findings, words: Words) -> Iterator[str]:
    """How many rows the tested models had, and how many the saved one has."""
    study = findings.study
    saved = findings.recommended
    yield f"The tested models learnt from about {counted(saved.fold_rows, 'row')}."
    members = dict.fromkeys(member.as_trained for member in findings.members["method"])
    if not members.keys() & study.final_rows:
        yield f"The one in model.rrl learnt from all {saved.all_rows:,}, so it may well do better."
        return
    rows = listed(
        f"{words.method(member)} from {study.final_rows.get(member, saved.all_rows):,}"
        for member in members
    )
    yield (
        f"The one in model.rrl learnt from as many of the {saved.all_rows:,} rows as the budget "
        f"and the memory allowed, so it may well do better: {rows}."
    )


def race(study: StudyDescription, words: Words) -> Iterator[Block]:
    """Each method's score on the first fold."""
    if not study.standings:
        return
    text = (
        "There was no time for every method on every fold. The leader of the first fold went on, "
        "and then, as far as the time reached, the methods that blend well with it, one learner "
        "with and without a split of the classes, and those that were not clearly behind."
    )
    scale = Scale(words.metric)
    standings = table_of(study.standings[0], Standing)
    table = standings[["method", "log_loss"]].assign(
        score=shown_value(words.metric, standings["loss"]),
        finalist=standings["method"].map(study.finishes),
    )
    caption = (
        "Each method on the first fold, under its best decoder, with the lowest log loss first. "
        "The same rows calibrated it, so these scores are a little too good."
    )
    columns = {
        "Method": METHOD_NAME,
        scale.heading: f"{{score:.{scale.digits}f}}",
        "Log loss": "{log_loss:.3f}",
        "Went on": "{finalist:yes}",
        "Name": "{method!s}",
    }
    yield Folded("The race on the first fold", [text, ReportTable("race", caption, table, columns)])
