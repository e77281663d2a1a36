"""The steps from the predictions to the report."""

from dataclasses import replace
from functools import reduce
from pathlib import Path

import pandas as pd
from pydantic import validate_call

from rrlearn.analysis.findings import analyze
from rrlearn.analysis.stored import StoredResults
from rrlearn.data.dataset import Dataset
from rrlearn.evaluation import timings as timing
from rrlearn.evaluation.predictions import Predictions
from rrlearn.models.file import save_model
from rrlearn.models.fitting import fit_model
from rrlearn.pipeline.commands import OneFile
from rrlearn.pipeline.steps.training import load_folds
from rrlearn.recommend.importance import measure_importance
from rrlearn.recommend.race import run_races
from rrlearn.recommend.recommend import Advice, recommend
from rrlearn.report.folder import replace_report, with_record
from rrlearn.report.page import in_one_sentence, render
from rrlearn.report.record import MODEL, ReportRecord
from rrlearn.scoring.frames import load_frame, load_tables, save_frame, save_tables, with_dataset
from rrlearn.scoring.recording import from_stored, record_of, to_stored
from rrlearn.scoring.runs import Predicted, Runs
from rrlearn.study.budget import Race
from rrlearn.study.description import DatasetDescription, Origin, StudyDescription
from rrlearn.study.names import DatasetId
from rrlearn.study.plain import plain
from rrlearn.study.recipe import Recipes
from rrlearn.study.stored import RESULTS
from rrlearn.support import archives, storage
from rrlearn.support.files import write_bytes

REFERENCE_FILES = (RESULTS, "tables/results.csv", "tables/comparisons.csv", "tables/claims.csv")


@validate_call
def time_methods(
    dataset: list[Path],
    folds: list[Path],
    timings: OneFile,
    probe: str,
    recipes: Recipes,
    seed: int,
    name: DatasetId | None = None,
) -> None:
    """Store one of a study's `probes`. That of the class penalty makes its own data."""
    if name is None:
        save_frame(timings, pd.DataFrame(timing.time_class_penalty(recipes, seed)))
        return
    measure = timing.time_training if probe == "training_cost" else timing.time_threads
    lines = measure(*load_folds(dataset[0], folds[0]), recipes, seed)
    save_frame(timings, with_dataset(pd.DataFrame(lines), name))


@validate_call
def score_dataset(
    dataset: OneFile,
    predictions: list[Path],
    scores: OneFile,
    origins: list[Origin],
    described: DatasetDescription,
    folds: int,
) -> None:
    """Store one data set's record."""
    data = Dataset.load(dataset)
    runs = Runs.of(data, _load_predictions(predictions, origins, [data]))
    storage.write(scores, *to_stored(record_of(runs, described, folds)))


@validate_call
def race_methods(
    datasets: list[Path],
    predictions: list[Path],
    standings: OneFile,
    origins: list[Origin],
    metric: str,
    race: Race,
) -> None:
    """Store which of a table's methods go on after the first fold, in each case that chooses."""
    cases = list(map(Dataset.load, datasets))
    by_case = run_races(cases, _load_predictions(predictions, origins, cases), metric, race)
    storage.write(standings, {}, {"standings": plain(by_case)})


@validate_call
def recommend_model(
    datasets: list[Path],
    folds: OneFile,
    predictions: list[Path],
    advice: OneFile,
    origins: list[Origin],
    study: StudyDescription,
) -> None:
    """Store the `Advice` on a user's table, with the model."""
    cases = list(map(Dataset.load, datasets))
    predicted = _load_predictions(predictions, origins, cases)
    tables = recommend(cases, predicted, study)
    save_model(advice / MODEL, fit_model(cases, predicted, tables, study))
    last_fold = cases[0].folds(storage.read(folds).columns["fold"])[-1]
    importance = measure_importance(cases[0], last_fold, predicted, tables.members, study)
    save_tables(advice, replace(tables, importance=importance))


@validate_call
def render_report(
    scores: list[Path],
    timings: list[Path],
    advice: list[Path],
    archive: OneFile,
    study: StudyDescription,
    baselines: list[Path],
    record: ReportRecord,
    key: str,
) -> None:
    """Analyze the data sets' records with the baselines', and store the report as one archive."""
    own = StoredResults(
        study,
        [from_stored(*storage.read(path)) for path in scores],
        list(map(load_frame, timings)),
        load_tables(advice[0], Advice) if advice else None,
    )
    findings = analyze(reduce(StoredResults.with_baseline, baselines, own))
    model = None
    for folder in advice:
        _unpack(folder / MODEL, made_with=folder)
        model = (folder / MODEL).read_bytes()
    record.answer = in_one_sentence(findings)
    write_bytes(archive, archives.pack(with_record(render(findings, model), record, key)))


@validate_call
def publish(archive: OneFile, page: OneFile) -> None:
    """Put an archive's report in the place of the earlier one."""
    replace_report(page.parent, _unpack(archive, made_with=archive))


@validate_call
def renew_reference(page: OneFile, reference: OneFile) -> None:
    """Copy a report's page, its results and its main tables."""
    for name in (page.name, *REFERENCE_FILES):
        if (page.parent / name).exists():
            write_bytes(reference.parent / name, (page.parent / name).read_bytes())


def _load_predictions(paths: list[Path], origins: list[Origin], cases: list[Dataset]) -> Predicted:
    checksums = [data.checksum() for data in cases]
    predicted = []
    for path, origin in zip(paths, origins, strict=True):
        predictions = Predictions.load(path)
        if predictions.record["data"] != checksums[origin.case]:
            raise storage.damaged(path)
        predicted.append((origin, predictions))
    return predicted


def _unpack(archive: Path, made_with: Path) -> archives.Files:
    """Reading a member tests its checksum. `made_with` is the output to delete if that fails."""
    try:
        return archives.unpack(archive)
    except archives.DAMAGE as error:
        raise storage.damaged(made_with) from error
