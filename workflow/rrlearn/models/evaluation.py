"""Score a model on labelled rows, beside what was promised of it."""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rrlearn.data.splitters import Unit
from rrlearn.metrics.base import Scored
from rrlearn.metrics.display import load_metric
from rrlearn.metrics.log_loss import LOG_LOSS
from rrlearn.models.description import in_metric, promised
from rrlearn.models.drift import drifted
from rrlearn.models.labelled import find_target, read_rows
from rrlearn.models.model import Model
from rrlearn.stats.intervals import wilson
from rrlearn.stats.units import Units
from rrlearn.support.errors import InputError
from rrlearn.tables.cells import Cells
from rrlearn.tables.columns.features import encode_new_rows
from rrlearn.tables.columns.labels import TrainingLabels, held_out_labels
from rrlearn.tables.describe import printable
from rrlearn.tables.options import FileOptions, TableOptions
from rrlearn.tables.read import read_weights
from rrlearn.tables.spelling import quote
from rrlearn.tables.split.entities import groups_of

N_WORST = 5  # classes


@dataclass(frozen=True)
class Evaluation:
    """How a model did on labelled rows. Printing it gives the same in sentences."""

    rows: int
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

    def __str__(self) -> str:
        lines = [
            f"On {self.rows:,} rows, the error is {self.error_pct:.1f} % (95 % interval "
            f"{self.low:.1f} % to {self.high:.1f} %), and the log loss is {self.log_loss:.3f}."
        ]
        if self.metric not in ("error", "log_loss"):
            label = load_metric(self.metric).label
            lines.append(f"The {label} is {in_metric(self.loss, self.metric)}.")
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


def evaluate(model: Model, source: Path | pd.DataFrame, given: dict[str, Any]) -> Evaluation:
    """`given` are options for reading the rows. Those that lie far from training's are scored."""
    target = given.pop("target", None)
    options = FileOptions.model_validate(given | {"allow_shift": True})
    cells = read_rows(model, source, options)
    missing = options.missing or model._reading.missing
    as_target = TableOptions(file="", target=find_target(model, cells, target), missing=missing)
    labels = held_out_labels(cells, TrainingLabels(pd.Series(model._classes), []), as_target)
    cells = cells.on_lines(labels.index)
    table = encode_new_rows(cells, model._columns, model._reading, options)
    units = _units(model, cells)
    card = model._card
    if card is None:
        cells.warnings.append("An earlier rrlearn saved this model, so drift cannot be checked.")
    for warning in cells.warnings:
        warnings.warn(warning, stacklevel=3)

    new_classes = sorted(set(labels) - set(model._classes))
    truth = pd.Index([*model._classes, *new_classes]).get_indexer(labels)
    predicted, probabilities, _ = model._classifier.predict(table)
    scored = Scored(truth, predicted, np.pad(probabilities, ((0, 0), (0, len(new_classes)))))
    is_known = truth < len(model._classes)
    error = np.average(scored.wrong, weights=units.weights)
    trials = units.trials(scored.wrong)
    low, high = wilson(error * trials, trials)
    metric = card.metric if card else "error"
    return Evaluation(
        rows=len(truth),
        error_pct=100 * error,
        low=100 * low,
        high=100 * high,
        log_loss=LOG_LOSS.loss(scored, units.weights * is_known),
        metric=metric,
        loss=load_metric(metric).loss(scored, units.weights),
        promised=promised(card),
        worst_classes=_worst_classes(labels[is_known], scored.wrong[is_known]),
        new_classes=new_classes,
        drifted=drifted(table, card.censuses, sum(card.class_sizes), model._reading)
        if card
        else [],
    )


def _units(model: Model, cells: Cells) -> Units:
    """With the groups and the weights that the comparison had, as far as these rows have them."""
    n_rows = len(cells.lines)
    units = Units(Unit.ROW, np.arange(n_rows), np.ones(n_rows))
    card = model._card
    if card is None:
        return units
    if weight := _column(cells, card.options.get("weight")):
        units = units.weighted(read_weights(cells, weight, model._reading))
    if group := _column(cells, card.options.get("group") or card.dependence.entity):
        groups = groups_of(cells, group, card.dependence.stem, model._reading)
        units = Units(Unit.GROUP, groups, units.weights)
    return units


def _column(cells: Cells, name: str | None) -> str | None:
    with suppress(InputError):
        return name and cells.find_column(name)
    return None


def _worst_classes(labels: pd.Series, wrong: np.ndarray) -> list[dict[str, Any]]:
    by_class = pd.Series(wrong).groupby(labels.to_numpy()).agg(rows="size", wrong="sum")
    by_share = (by_class["wrong"] / by_class["rows"]).sort_values(ascending=False, kind="stable")
    worst = by_class.loc[by_share.index[by_share > 0][:N_WORST]]
    return worst.reset_index(names="class").to_dict("records")
