"""Score a model on labelled rows, beside what was promised of it."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rrlearn.automl.model.card import Card, drifted, group_size
from rrlearn.automl.model.description import in_metric, promised
from rrlearn.automl.model.fitted import FittedModel
from rrlearn.automl.model.labelled import (
    find_target,
    one_for_each_row,
    read_labels,
    read_rows,
)
from rrlearn.data.reader.cells import Cells, frame_cells
from rrlearn.data.reader.columns.features import encode_new_rows
from rrlearn.data.reader.ids import groups_of
from rrlearn.data.reader.notes import printable
from rrlearn.data.reader.options import FileOptions
from rrlearn.data.reader.read import read_weights
from rrlearn.data.reader.spelling import quote
from rrlearn.data.splitters import Unit
from rrlearn.data.table import Table
from rrlearn.methods.metrics.base import Scored
from rrlearn.methods.metrics.display import load_metric
from rrlearn.methods.metrics.probabilities import LOG_LOSS
from rrlearn.study.stats.intervals import Units, wilson
from rrlearn.support.messages import checked, is_command

N_WORST = 5  # classes


@dataclass(frozen=True)
class Evaluation:
    """How a model did on labelled rows. Printing it gives the same in sentences."""

    rows: int
    weighted_by: str | None  # the column by which the rows count in each figure, if there is one
    error_pct: float
    low: float  # the error's 95 % interval, in %
    high: float
    log_loss: float  # on the rows whose class the model knows
    metric: str  # that the model was chosen by, and its loss on these rows
    loss: float
    promised: list[str]  # a sentence for each case of new rows
    worst_classes: list[dict[str, Any]]  # each one's `class`, `rows` and `wrong` rows
    new_classes: list[str]
    drifted: list[str]
    # With a least confidence: the rows that reach it, and the error on those, if there are any.
    accepted_pct: float | None = None
    accepted_error_pct: float | None = None

    def __str__(self) -> str:
        weighted = f" weighted by '{self.weighted_by}'" if self.weighted_by else ""
        lines = [
            f"On {self.rows:,} rows{weighted}, the error is {self.error_pct:.1f} % (95 % interval "
            f"{self.low:.1f} % to {self.high:.1f} %), and the log loss is {self.log_loss:.3f}."
        ]
        if self.metric not in ("error", "log_loss"):
            label = load_metric(self.metric).label
            lines.append(f"The {label} is {in_metric(self.loss, self.metric)}.")
        if self.accepted_pct is not None:
            error = f", and the error on those is {self.accepted_error_pct:.1f} %" * bool(
                self.accepted_pct
            )
            lines.append(f"{self.accepted_pct:.1f} % of the rows reach the confidence{error}.")
        lines += self.promised
        if self.worst_classes:
            worst = ("'{class}' ({wrong:,} of {rows:,})".format(**x) for x in self.worst_classes)
            lines.append(f"The classes that are missed most: {', '.join(worst)}.")
        if self.new_classes:
            lines.append(
                f"New classes, which count in the error but not in the log loss: "
                f"{quote(self.new_classes)}."
            )
        if self.drifted:
            lines.append(f"Columns that have drifted: {quote(self.drifted, len(self.drifted))}.")
        return "\n".join(map(printable, lines))


def evaluate(model: FittedModel, source: Path | pd.DataFrame, given: dict[str, Any]) -> Evaluation:
    """Score the rows, even those far from training's. `given` are the options for reading."""
    target = given.pop("target", None)
    card = model.card
    trained = card.options if card else {}
    weight = given.pop("weight", trained.get("weight"))
    group = given.pop("group", None)
    given_confidence = given.pop("min_confidence", None)
    min_confidence = model.min_confidence(given_confidence)
    options = checked(FileOptions, given | {"allow_shift": True}, "The options")
    cells = read_rows(model, source, options)
    labels = read_labels(model, cells, find_target(model, cells, target), options.missing)
    cells = cells.on_lines(labels.index)
    table = encode_new_rows(cells, model.columns, model.reading, options)
    weight = cells.column_if_there(weight)
    units = _units(model, cells, weight, group)
    if card is None:
        cells.warnings.append("An earlier rrlearn saved this model, so drift cannot be checked.")
    for warning in cells.warnings:
        warnings.warn(warning, stacklevel=3)

    new_classes = sorted(set(labels) - set(model.classes))
    truth = pd.Index([*model.classes, *new_classes]).get_indexer(labels)
    predicted, probabilities, _ = model.classifier.predict(table)
    scored = Scored(truth, predicted, np.pad(probabilities, ((0, 0), (0, len(new_classes)))))
    is_known = truth < len(model.classes)
    error = np.average(scored.wrong, weights=units.weights)
    trials = units.trials(scored.wrong)
    low, high = wilson(error * trials, trials)
    metric = card.metric if card else "error"
    # Without their column, the new rows' groups are taken to be as large as training's.
    rows_a_group = card.group_size if card and units.unit is Unit.ROW else group_size(units.of_row)
    accepted = {}
    if given_confidence is not None:
        weights = units.weights * (probabilities.max(axis=1) >= min_confidence)
        accepted["accepted_pct"] = 100 * weights.sum() / units.weights.sum()
        accepted["accepted_error_pct"] = 100 * (weights @ scored.wrong) / (weights.sum() or np.nan)
    return Evaluation(
        rows=len(truth),
        weighted_by=weight,
        error_pct=100 * error,
        low=100 * low,
        high=100 * high,
        log_loss=LOG_LOSS.loss(scored, units.weights * is_known),
        metric=metric,
        loss=load_metric(metric).loss(scored, units.weights),
        promised=_comparable_promises(card, weight),
        worst_classes=_worst_classes(labels[is_known], scored.wrong[is_known]),
        new_classes=new_classes,
        drifted=drifted(table, card, model.reading, rows_a_group) if card else [],
        **accepted,
    )


def accuracy(model: FittedModel, table: Table, y: Any, sample_weight: Any) -> float:
    """Give the share of the rows that the model gets right, with `y` read as in `evaluate`."""
    cells = frame_cells(one_for_each_row("y", y, len(table)).to_frame(), ["y"])
    labels = read_labels(model, cells, "y")
    for warning in cells.warnings:
        warnings.warn(warning, stacklevel=3)
    rows = cells.lines.searchsorted(labels.index)
    predicted = np.array(model.classes, object)[model.classifier.label(table.take(rows))]
    weights = None
    if sample_weight is not None:
        weights = one_for_each_row("sample_weight", sample_weight, len(table)).iloc[rows]
    return float(np.average(predicted == labels.to_numpy(), weights=weights))


def _comparable_promises(card: Card | None, weight: str | None) -> list[str]:
    """Give the promises, if they and these rows are both weighted or both not."""
    if not (card and card.promises) or bool(weight) == ("weight" in card.options):
        return promised(card)
    if weight:
        return ["The promise is for rows without weights, so these figures cannot be held to it."]
    trained = card.options["weight"]
    how = "add that column" if is_command() else "add that column or give sample_weight"
    return [
        f"The promise is for rows weighted by '{trained}', and these count alike. To hold the "
        f"model to it, {how}."
    ]


def _units(model: FittedModel, cells: Cells, weight: str | None, group: str | None) -> Units:
    """Find the independent units. Without a `group`, take the groups that training had."""
    n_rows = len(cells.lines)
    weights = read_weights(cells, weight, model.reading) if weight else np.ones(n_rows)
    stem = None
    if model.card and not group:
        dependence = model.card.dependence
        group = cells.column_if_there(model.card.options.get("group") or dependence.entity)
        stem = dependence.stem
    if group:
        return Units(Unit.GROUP, groups_of(cells, group, stem, model.reading), weights)
    return Units(Unit.ROW, np.arange(n_rows), weights)


def _worst_classes(labels: pd.Series, wrong: np.ndarray) -> list[dict[str, Any]]:
    """List the classes with the most wrong rows. In a tie, the smaller class comes first."""
    by_class = pd.Series(wrong).groupby(labels.to_numpy()).agg(rows="size", wrong="sum")
    missed = by_class[by_class["wrong"] > 0]
    worst = missed.sort_values(["wrong", "rows"], ascending=[False, True])[:N_WORST]
    return worst.reset_index(names="class").to_dict("records")
