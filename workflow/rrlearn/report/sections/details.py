"""Each data set: errors by class, confusion and rules."""

import re
from collections.abc import Iterator
from math import ceil

import numpy as np
from matplotlib.figure import Figure

from rrlearn.analysis.classes import Confusion
from rrlearn.analysis.rules import PairRules
from rrlearn.analysis.tables import on_datasets, rows_of
from rrlearn.experiment.names import DatasetId
from rrlearn.report.blocks import Block, Chart, File, Folded, Listing, ReportTable
from rrlearn.report.drawing import canvas, printable
from rrlearn.report.exports import to_csv
from rrlearn.report.findings import Findings
from rrlearn.report.words import Words, counted, dataset_label

MAX_TICKS = 40  # classes that are all named
MAX_COUNTED = 12  # classes whose cells show their counts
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
    if confusion.mistakes.any():
        hardest = recall.sort_values("high_pct").iloc[0]
        yield f"{intro} {words(HARDEST, hardest)}"
    else:
        yield f"{intro} It gets every row right."

    caption = (
        f"The confusion matrix of {method} on “{dataset.name}”, on the first repeat. A cell's "
        "shade is its share of the true class's rows, so a perfect method fills only the diagonal."
    )
    yield Chart(f"confusion-{file_name}", caption, _confusion_figure(confusion))
    cells = confusion.to_table()
    counts = cells.loc[cells["rows"] > 0, ["true", "predicted", "rows"]]
    yield File(f"tables/confusion-{file_name}.csv", "The counts, as CSV", to_csv(counts))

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


def _confusion_figure(confusion: Confusion) -> Figure:
    counts = confusion.counts
    n_classes = len(counts)
    ticks = range(0, n_classes, ceil(n_classes / MAX_TICKS))
    labels = [printable(confusion.classes[tick], 22) for tick in ticks]
    longest = max(map(len, labels))
    height_for_labels = 1.0 + 0.125 * len(labels)
    height_for_counts = min(n_classes, MAX_COUNTED) * 0.3
    figure, (panel,) = canvas(max(2.2, height_for_labels, height_for_counts) + 0.07 * longest)

    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    image = panel.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    is_crowded = (longest + 1) * len(labels) > 55
    panel.set_xticks(ticks, labels, rotation=90 if is_crowded else 0, fontsize=7)
    panel.set_yticks(ticks, labels, fontsize=7)
    panel.set(xlabel="predicted class", ylabel="true class")
    panel.grid(False)
    figure.colorbar(image, label="share of the true class")
    if n_classes <= MAX_COUNTED:
        for row, column in np.argwhere(counts):
            ink = "white" if shares[row, column] > 0.55 else "black"
            count = counts[row, column]
            panel.text(column, row, count, color=ink, ha="center", va="center", size=7)
    return figure
