"""Each data set: errors by class, confusion and rules."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rrlearn.analysis.findings import Findings
from rrlearn.analysis.results import Key
from rrlearn.report.blocks import Block, Chart, File, Folded, Listing, Table
from rrlearn.report.drawing import canvas, printable
from rrlearn.report.exports import to_csv
from rrlearn.report.words import Words, counted

MAX_TICKS, MAX_COUNTED = 40, 12  # classes that are all named, and whose cells show their counts


def section(found: Findings, words: Words) -> Iterator[Block]:
    for number, key in enumerate(found.details, 1):
        name = f"{number}-{re.sub('[^A-Za-z0-9]+', '-', key[0])[:40].strip('-')}"
        blocks = list(_detail(found, words, key, name))
        yield from (
            blocks if found.recommendation else [Folded(key[0] + words.protocol(key[1]), blocks)]
        )


def _detail(found: Findings, words: Words, key: Key, name: str) -> Iterator[Block]:
    detail = found.details[key]
    method = words.method(detail.arm)
    intro = f"The lowest {words.loss} here is that of {method}."
    if found.recommendation:
        intro = f"These are the errors of the recommended method, {method}."
    worst = detail.recall.sort_values("high_pct").iloc[0]
    hardest = "The class that it most clearly misses is “{class}”, with {recall_pct:.0f} % recall."
    yield f"{intro} {words(hardest, worst) if detail.confused else 'It gets every row right.'}"
    caption = (
        f"The confusion matrix of {method} on “{key[0]}”, on the first repeat. A cell's shade is "
        "its "
        "share of the true class's rows, so a perfect method fills only the diagonal."
    )
    yield Chart(f"confusion-{name}", caption, _confusion(detail.confusion))
    counts = detail.confusion.stack().rename_axis(["true", "predicted"]).reset_index(name="rows")
    yield File(
        f"tables/confusion-{name}.csv", "The counts, as CSV", to_csv(counts[counts["rows"] > 0])
    )
    caption = f"Recall in % for each class of “{key[0]}”, with Wilson's 95 % interval."
    columns = {
        "Class": "{class}",
        "Test rows": "{rows:,}",
        "Recall": "{recall_pct:.1f} [{low_pct:.1f}, {high_pct:.1f}]",
        "Most often taken for": "{taken_for}",
    }
    yield Table(f"recall-{name}", caption, detail.recall, columns)

    source, rules = found.rules.get(key, ("", []))
    for first, second, rows in detail.confused:
        title = f"“{first}” and “{second}” are mixed up on {counted(rows, 'row')}"
        lines = [lines for classes, lines in rules if set(classes) == {first, second}]
        yield Listing(title, max(lines, key=len, default=[]))
    if rules and found.recommendation:
        yield (
            "RIPPER learnt these rules from all rows of each pair. They describe the table, not "
            "the model."
        )
    elif rules:
        yield (
            f"The rules are those of {words.method(source)} on the first fold, with their training "
            "rows."
        )
        text = "\n".join(
            "\n  ".join([f"{positive} against {negative}:", *lines])
            for (negative, positive), lines in rules
        )
        yield File(
            f"rules/{name}.txt", f"The rules of {counted(len(rules), 'pairwise model')}", text
        )


def _confusion(counts: pd.DataFrame) -> Figure:
    n_classes = len(counts)
    places = range(0, n_classes, -(-n_classes // MAX_TICKS))
    labels = [printable(counts.index[place], 22) for place in places]
    longest = max(map(len, labels))
    figure, (panel,) = canvas(
        max(2.2, 1.0 + 0.125 * len(labels), min(n_classes, MAX_COUNTED) * 0.3) + 0.07 * longest
    )
    shares = counts.to_numpy() / counts.to_numpy().sum(axis=1, keepdims=True).clip(1)
    image = panel.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    panel.set_xticks(
        places, labels, rotation=90 if (longest + 1) * len(labels) > 55 else 0, fontsize=7
    )
    panel.set_yticks(places, labels, fontsize=7)
    panel.set(xlabel="predicted class", ylabel="true class")
    panel.grid(False)
    figure.colorbar(image, label="share of the true class")
    for row, column in np.argwhere(shares) if n_classes <= MAX_COUNTED else ():
        ink = "white" if shares[row, column] > 0.55 else "black"
        panel.text(
            column, row, counts.iat[row, column], color=ink, ha="center", va="center", size=7
        )
    return figure
