"""Studies of invented predictions, which the analysis takes as it does in the workflow."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from zlib import crc32

import numpy as np

from helpers import dataset, recipe
from rrlearn.automl.advice import TableFindings
from rrlearn.automl.diagnostics import Importance
from rrlearn.automl.recommend import Trials, recommend
from rrlearn.automl.report import page as table_page
from rrlearn.automl.run import TableRun
from rrlearn.data.dataset import Dataset
from rrlearn.data.reader.notes import Dependence
from rrlearn.data.reader.split.choice import split_by
from rrlearn.data.splitters import splitter_for
from rrlearn.methods.names import MethodId
from rrlearn.parts import LEARNERS
from rrlearn.study.analysis.claims.papers import pairs_of_claims
from rrlearn.study.analysis.findings import analyze
from rrlearn.study.analysis.results import Results
from rrlearn.study.description import (
    Cell,
    DatasetDescription,
    NamedPair,
    Origin,
    StudyDescription,
    UserTable,
)
from rrlearn.study.evaluation.predictions import Predictions
from rrlearn.study.names import DatasetId
from rrlearn.study.report import study_page
from rrlearn.study.results.frames import stacked
from rrlearn.study.results.record import record_of
from rrlearn.study.results.runs import Runs
from rrlearn.study.results.scores import score
from rrlearn.study.results.stored import StoredResults

FOLDS = 5
RUN_FIELDS = {"asked_for", "budget", "too_costly", "final_rows", "has_raced"}


def invented_table(weight=None, **changes):
    """How a user's table of independent rows was read. `changes` are to its notes."""
    notes = {
        "format": "CSV.",
        "rows": 1000,
        "classes": dict.fromkeys("abc", 1),
        "warnings": [],
        "doubts": [],
        "cases": [split_by(None, None).case],
        "telling": None,
        "options": {"target": "y"},
        "dependence": Dependence()._asdict(),
        "reading": {},
        "left_out": {},
        "made": {},
        "missing": {"x0": 0},
        "columns": {"x0": "numeric"},
    }
    return UserTable(notes | changes, sha256={"table": "0"}, weight=weight)


def wrong_on(labels, n_classes, error, name):
    """Predictions with exactly this share of errors, on rows that depend on the name."""
    rows = np.random.default_rng(crc32(name.encode())).permutation(len(labels))
    wrong = rows[: round(error * len(labels))]
    predicted = labels.copy()
    predicted[wrong] = (labels[wrong] + 1) % n_classes
    return predicted


@dataclass
class Analysis:
    """A study's invented predictions, and what the library makes of them."""

    study: StudyDescription
    data: Dataset
    predicted: dict[DatasetId, list[tuple[Origin, Predictions]]]
    timed: list = field(default_factory=list)
    of_run: dict | None = None  # the fields of its `TableRun`, if it ends in a model

    @cached_property
    def records(self):
        return [
            record_of(Runs.of(self.data, own), dataset, self.study.folds)
            for dataset in self.study.datasets
            if (own := self.predicted.get(dataset.id))
        ]

    @cached_property
    def scores(self):
        pairs = [*self.study.named_pairs, *pairs_of_claims()]
        return [score(record, self.study, pairs) for record in self.records]

    @cached_property
    def results(self):
        return Results.of(stacked([each.measures for each in self.scores]), self.study).table

    @cached_property
    def run(self):
        (dataset,) = self.study.datasets
        dataset = replace(dataset, user_table=dataset.user_table or invented_table())
        return TableRun(replace(self.study, datasets=(dataset,)), **self.of_run or {})

    @cached_property
    def advice(self):
        (predicted,) = self.predicted.values()
        advice = recommend(Trials(self.run, [self.data], predicted, last_fold=None))
        return replace(advice, importance=[Importance("x0", 0.5, 0.4, 0.6, 20.0, 200)])

    @cached_property
    def findings(self):
        return analyze(StoredResults(self.study, self.records, self.timed))

    @property
    def table_findings(self):
        stored = StoredResults(self.study, self.records, self.timed)
        return TableFindings.of(stored, self.run, self.advice)

    def page(self, model=None):
        if self.of_run is None:
            return study_page.page_of(self.findings)
        return table_page.page_of(self.table_findings, model)


def _usual_recipe(method):
    return recipe(f"{method.learner if method.learner in LEARNERS else 'c45'}.native.none")


def describe(**settings):
    usual = {"name": "invented", "metric": "error", "seed": 1, "repeats": 1, "folds": FOLDS}
    for role in ("comparisons", "secondary"):
        settings[role] = tuple(NamedPair(*pair) for pair in settings.get(role, ()))
    return StudyDescription(**usual | {"datasets": (), "cells": (), "recipes": {}} | settings)


def invent(
    errors,
    rows=1000,
    classes=("a", "b", "c"),
    groups=None,
    records=None,
    user_table=None,
    **settings,
):
    """Make up predictions, and describe their study.

    `errors` maps (data set, protocol, method) to an error rate, or to the predictions. `records`
    maps a method to what differs from the usual in each fold's record. The `settings` are fields
    of the study's description or of a table's run, and `recommends` makes it such a run.
    """
    labels = np.arange(rows, dtype=np.int32) % len(classes)
    table = dataset(labels[:, None] + np.arange(rows)[:, None] / (2 * rows), labels).table
    notes = {"sha256": {"x": "0" * 64}}
    data = Dataset(table, labels, tuple(classes), splitter=splitter_for(groups, None), notes=notes)
    of_run = {key: settings.pop(key) for key in RUN_FIELDS & settings.keys()}
    recommends = settings.pop("recommends", False)
    if recommends:
        user_table = user_table or invented_table()
    checksum = data.checksum()
    usual = {"fit_cpu_s": 1.0, "predict_cpu_s": 0.1, "evaluations": rows, "models": 3}
    usual |= {"chosen": {}, "searches": [], "skipped": [], "unconverged": 0}
    usual |= {"gives_probabilities": True, "setup": {"encoding": [], "settings": []}}
    by_dataset = {}
    cells = []
    for (name, protocol, method), given in errors.items():
        predicted = given
        if np.isscalar(given):
            predicted = wrong_on(labels, len(classes), given, f"{name}{method}")
        method_id = MethodId.parse(str(method))
        decoder = method_id.decoder
        columns = {
            "row": np.arange(rows),
            "fold": np.arange(rows) % FOLDS,
            "label": labels,
            f"prediction:{decoder}": predicted,
            f"probabilities:{decoder}": np.eye(len(classes), dtype=np.float32)[predicted],
        }
        changes = (records or {}).get(method, [{}] * FOLDS)
        folds = {decoder: [usual | change for change in changes]}
        predictions = Predictions(columns, {"data": checksum, "folds": folds})
        cell = Cell(DatasetId(name, protocol), method_id.as_trained)
        if cell not in cells:
            cells.append(cell)
        by_dataset.setdefault(cell.dataset, []).append((Origin(cell.method), predictions))
    described = {
        "datasets": tuple(DatasetDescription(name, user_table=user_table) for name in by_dataset),
        "cells": tuple(cells),
        "recipes": {cell.method: _usual_recipe(cell.method) for cell in cells},
    }
    return Analysis(
        describe(**described | settings),
        data,
        by_dataset,
        of_run=of_run if recommends or of_run else None,
    )
