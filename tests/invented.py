"""Studies of invented predictions, which the analysis jobs take as they do in the workflow."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from zlib import crc32

import numpy as np

from helpers import dataset, recipe
from rrlearn.analysis.claims.judge import judge_claims
from rrlearn.analysis.comparisons import compare
from rrlearn.analysis.correlations import correlate
from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import splitter_for
from rrlearn.recommend.importance import Importance
from rrlearn.recommend.recommend import recommend
from rrlearn.scoring.frames import table_of
from rrlearn.scoring.score import score
from rrlearn.study.description import (
    Cell,
    DatasetDescription,
    Origin,
    StudyDescription,
    UserTable,
)
from rrlearn.study.names import DatasetId, MethodId
from rrlearn.support import storage
from rrlearn.support.storage import write_table
from rrlearn.tables.split.cases import split_by

FOLDS = 5
SHOWN_OF_ONE_METHOD = ("confusion", "calibration", "rules")
SCORED = ("sizes", "scores", "losses", "tests", "recall", "tuning", "skipped", *SHOWN_OF_ONE_METHOD)
COMPARED = ("comparisons", "by_dataset", "by_repeat", "by_subset", "by_learner", "ordered", "ranks")
NO_TIMINGS = {
    "training": [],
    "threads": [],
    "class_penalty": [],
    "training_datasets": [],
    "threads_datasets": [],
}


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
    """A study's stored predictions, and the tables that the jobs have made of them."""

    folder: Path
    study: StudyDescription
    inputs: dict[DatasetId, dict]  # the `table`, `predictions` and `origins` of each data set
    timings: dict = field(default_factory=NO_TIMINGS.copy)
    files: dict[str, list[Path]] = field(default_factory=dict)

    def table(self, name):
        return read_tables(self.files[name])

    def outputs(self, job, *names):
        paths = {name: self.folder / job / f"{name}.parquet" for name in names}
        for name, path in paths.items():
            self.files.setdefault(name, []).append(path)
        return paths

    def score(self):
        study = self.study
        for number, described in enumerate(study.datasets):
            if described.id in self.inputs:
                score(
                    **self.inputs[described.id],
                    **self.outputs(f"score-{number}", *SCORED),
                    dataset=described,
                    metric=study.metric,
                    folds=study.folds,
                    recipes=study.recipes,
                    comparisons=study.named_pairs,
                )
        scores = self.files.get("scores", [])
        gather_results(scores=scores, **self.outputs("gather", "results"), study=study)
        return self

    def compare(self):
        compare(**self._scored(), **self.outputs("compare", *COMPARED))
        return self

    def judge(self):
        timed = self.outputs("timings", "timings", "penalties")
        summarize_timings(**self.timings, **timed)
        outputs = self.outputs("judge", "claims", "published", "fidelity")
        judge_claims(**self._scored(), **timed, **outputs)
        return self

    def correlate(self):
        (results,) = self.files["results"]
        outputs = self.outputs("correlate", "gains", "correlations")
        correlate(results=results, sizes=self.files["sizes"], **outputs, study=self.study)
        return self

    def explain(self):
        (results,) = self.files["results"]
        outputs = self.outputs("explain", "learner_gains", "causes")
        explain_gains(results=results, sizes=self.files["sizes"], **outputs, study=self.study)
        return self

    def recommend(self, asked_for=None):
        (described,) = self.study.datasets
        for name in SHOWN_OF_ONE_METHOD:
            self.files[name] = []
        recommend(
            **self.inputs[described.id],
            **self.outputs("recommend", *Recommend.shown),
            validation=[],
            validation_origins=[],
            case_tables=[],
            case_predictions=[],
            case_origins=[],
            asked_for=asked_for,
            dataset=replace(described, user_table=described.user_table or invented_table()),
            metric=self.study.metric,
            seed=self.study.seed,
        )
        return self

    def for_report(self):
        """Run all the jobs, and give the files of the tables that a report reads."""
        self.score().compare().correlate().explain().judge()
        if self.study.recommends:
            self.recommend()
            (path,) = self.outputs("importance", "importance").values()
            write_table(path, table_of([Importance("x0", 0.5, 0.4, 0.6, 20.0, 200)], Importance))
        files = self.files
        return {name: files[name] for name in files.keys() - {"scores", "losses", "tests"}}

    def _scored(self):
        (results,) = self.files["results"]
        lists = {name: self.files[name] for name in ("sizes", "losses", "tests")}
        return {"results": results, "study": self.study, **lists}


def invent(
    folder,
    errors,
    rows=1000,
    classes=("a", "b", "c"),
    groups=None,
    records=None,
    user_table=None,
    **settings,
):
    """Store predictions, and describe their study.

    `errors` maps (data set, protocol, method) to an error rate, or to the predictions. `records`
    maps a method to what differs from the usual in each fold's record. The `settings` are fields
    of the study's description.
    """
    labels = np.arange(rows, dtype=np.int32) % len(classes)
    table = dataset(labels[:, None] + np.arange(rows)[:, None] / (2 * rows), labels).table
    notes = {"sha256": {"x": "0" * 64}}
    data = Dataset(table, labels, tuple(classes), splitter=splitter_for(groups, None), notes=notes)
    if settings.get("recommends"):
        user_table = user_table or invented_table()
    data.save(folder / "data.parquet")
    checksum = data.checksum()
    usual = {"fit_cpu_s": 1.0, "predict_cpu_s": 0.1, "evaluations": rows, "models": 3}
    usual |= {"chosen": {}, "searches": [], "skipped": []}
    inputs = {}
    cells = []
    for number, ((name, protocol, method), given) in enumerate(errors.items()):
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
        file = folder / f"{number}.parquet"
        storage.write(file, columns, {"data": checksum, "folds": folds})
        cell = Cell(DatasetId(name, protocol), method_id.as_trained)
        if cell not in cells:
            cells.append(cell)
        no_files = {"table": folder / "data.parquet", "predictions": [], "origins": []}
        files = inputs.setdefault(cell.dataset, no_files)
        files["predictions"].append(file)
        files["origins"].append(Origin(cell.method, 0))
    described = {
        "name": "invented",
        "metric": "error",
        "seed": 1,
        "repeats": 1,
        "folds": FOLDS,
        "datasets": tuple(DatasetDescription(name, user_table=user_table) for name in inputs),
        "cells": tuple(cells),
        "recipes": {cell.method: recipe("c45.native.none") for cell in cells},
    }
    return Analysis(folder, StudyDescription(**described | settings), inputs)
