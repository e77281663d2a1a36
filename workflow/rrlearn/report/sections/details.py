"""Each data set: errors by class, confusion and rules."""

import re
from collections.abc import Iterator

from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import Block, File, Folded, Listing, ReportTable
from rrlearn.report.exports import to_csv
from rrlearn.report.sections.confusion import confusion_chart
from rrlearn.report.words import Words, counted, dataset_label
from rrlearn.scoring.frames import on_datasets, rows_of
from rrlearn.scoring.rules import PairRules
from rrlearn.study.names import DatasetId

HARDEST = "The class that it most clearly misses is “{class}”, with {recall_pct:.0f} % recall."


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Where the best method fails on each data set, or the recommended one on a user's table."""
    for number, dataset in enumerate(findings.confusions, 1):
        safe_name = re.sub("[^A-Za-z0-9]+", "-", dataset.name)[:40].strip("-")
        file_name = f"{number}-{safe_name}"
        blocks = [
            *_errors(findings, dataset, file_name, words),
            *_rules(findings, dataset, file_name, words),
        ]
        if findings.study.recommends:
            yield from blocks
        else:
            yield Folded(dataset_label(dataset), blocks)


def _errors(
    findings: Findings, dataset: DatasetId, file_name: str, words: Words
) -> Iterator[Block]:
    confusion = findings.confusions[dataset]
    method = words.method(confusion.method)
    recall = confusion.recall()
    if findings.study.recommends:
        intro = f"These are the errors of the saved model, {method}."
    else:
        intro = f"The lowest {words.loss} here is that of {method}."
        if on_datasets(findings.results.finished, [dataset])["loss"].isna().all():
            intro = f"These are the errors of {method}."
    if confusion.mistakes.any():
        hardest = recall.sort_values("high_pct").iloc[0]
        yield f"{intro} {words(HARDEST, hardest)}"
    else:
        yield f"{intro} It gets every row right."

    yield confusion_chart(f"confusion-{file_name}", confusion, dataset.name, words)
    cells = confusion.to_table()
    counts = cells.loc[cells["rows"] > 0, ["true", "predicted", "rows"]]
    yield File(f"tables/confusion-{file_name}.csv", "All counts, as CSV", to_csv(counts))

    caption = f"Recall in % for each class of “{dataset.name}”, with Wilson's 95 % interval."
    columns = {
        "Class": "{class}",
        "Test rows": "{rows:,}",
        "Recall": "{recall_pct:.1f} [{low_pct:.1f}, {high_pct:.1f}]",
        "Most often taken for": "{taken_for}",
    }
    yield ReportTable(f"recall-{file_name}", caption, recall, columns)


def _rules(findings: Findings, dataset: DatasetId, file_name: str, words: Words) -> Iterator[Block]:
    models = rows_of(on_datasets(findings.rules, [dataset]), PairRules)
    for pair in findings.confusions[dataset].confused_pairs():
        title = f"“{pair.first}” and “{pair.second}” are mixed up on {counted(pair.rows, 'row')}"
        classes = {pair.first, pair.second}
        # A double round robin has two models for a pair.
        listings = [model.lines for model in models if {model.negative, model.positive} == classes]
        yield Listing(title, max(listings, key=len, default=[]))
    if not models:
        return
    if findings.study.recommends:
        yield (
            "RIPPER learnt these rules from all rows of each pair. They describe the table, not "
            "the model."
        )
        return
    yield (
        f"The rules are those of {words.method(models[0].method)} on the first fold, with their "
        "training rows."
    )
    lines = []
    for model in models:
        lines.append(f"{model.positive} against {model.negative}:")
        lines += [f"  {line}" for line in model.lines]
    title = f"The rules of {counted(len(models), 'pairwise model')}"
    yield File(f"rules/{file_name}.txt", title, "\n".join(lines))
