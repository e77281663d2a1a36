"""The steps from the predictions to the report."""

from functools import reduce
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import validate_call

from rrlearn.automl.advice import Advice, TableFindings
from rrlearn.automl.model.file import save_model
from rrlearn.automl.recommend import Trials, fit_model, recommend, with_importance
from rrlearn.automl.report import page as table_page
from rrlearn.automl.run import MODEL, TableRun
from rrlearn.data.dataset import Dataset
from rrlearn.methods.recipe import Recipes
from rrlearn.pipeline.jobs import OneFile
from rrlearn.pipeline.report_folder import ReportRecord, replace_report, with_record
from rrlearn.pipeline.steps.training import load_folds
from rrlearn.study.analysis.findings import analyze
from rrlearn.study.description import RESULTS, DatasetDescription, Origin, StudyDescription
from rrlearn.study.evaluation import timings as timing
from rrlearn.study.evaluation.predictions import Predictions
from rrlearn.study.names import DatasetId
from rrlearn.study.report import study_page
from rrlearn.study.report.page import render
from rrlearn.study.results.frames import load_frame, save_frame, with_dataset
from rrlearn.study.results.record import DatasetRecord, from_stored, record_of, to_stored
from rrlearn.study.results.runs import Predicted, Runs
from rrlearn.study.results.stored import StoredResults, coarsened
from rrlearn.support import storage
from rrlearn.support.errors import InputError
from rrlearn.support.files import ARCHIVE_DAMAGE, Files, pack_archive, unpack_archive, write_bytes

REFERENCE_TABLES = ("tables/results.csv", "tables/comparisons.csv", "tables/claims.csv")


@validate_call
def time_methods(
    dataset: list[Path],
    folds: list[Path],
    output: OneFile,
    probe: str,
    recipes: Recipes,
    seed: int,
    name: DatasetId | None = None,
) -> None:
    """Store one of a study's `probes`. That of the class penalty makes its own data."""
    if name is None:
        save_frame(output, pd.DataFrame(timing.time_class_penalty(recipes, seed)))
        return
    measure = timing.time_training if probe == "training_cost" else timing.time_threads
    lines = measure(*load_folds(dataset[0], folds[0]), recipes, seed)
    save_frame(output, with_dataset(pd.DataFrame(lines), name))


@validate_call
def score_dataset(
    dataset: OneFile,
    predictions: list[Path],
    output: OneFile,
    origins: list[Origin],
    described: DatasetDescription,
    folds: int,
) -> None:
    """Store one data set's record."""
    data = Dataset.load(dataset)
    runs = Runs.of(data, _load_predictions(predictions, origins, [data]))
    storage.write(output, *to_stored(record_of(runs, described, folds)))


def load_record(path: Path) -> DatasetRecord:
    """Read what `score_dataset` stored."""
    return from_stored(*storage.read(path))


@validate_call
def load_trials(
    datasets: list[Path],
    folds: OneFile,
    predictions: list[Path],
    origins: list[Origin],
    run: TableRun,
) -> Trials:
    """Read all that the choice of a table's model rests on."""
    cases = list(map(Dataset.load, datasets))
    last_fold = cases[0].folds(storage.read(folds).columns["fold"])[-1]
    return Trials(run, cases, _load_predictions(predictions, origins, cases), last_fold)


@validate_call
def recommend_model(output: OneFile, **arguments: Any) -> None:
    """Store the `Advice` on a user's table, with the model. `load_trials` gets the arguments."""
    trials = load_trials(**arguments)
    advice = recommend(trials)
    save_model(output / MODEL, fit_model(trials, advice))
    for name, table in with_importance(trials, advice).to_tables().items():
        save_frame(output / f"{name}.parquet", table)


@validate_call
def render_report(
    scores: list[Path],
    timings: list[Path],
    advice: list[Path],
    output: OneFile,
    baselines: list[Path],
    record: ReportRecord,
    key: str,
    study: StudyDescription | None = None,
    run: TableRun | None = None,
) -> None:
    """Store the report on a study or on a table's run, as one archive."""
    study = run.study if run else study
    assert study
    stored = StoredResults(study, list(map(load_record, scores)), list(map(load_frame, timings)))
    if run:
        (folder,) = advice
        findings = TableFindings.of(stored, run, _load_advice(folder))
        page = table_page.page_of(findings, (folder / MODEL).read_bytes())
    else:
        stored = reduce(StoredResults.with_baseline, baselines, stored)
        page = study_page.page_of(analyze(stored))
    record.answer = page.summary
    write_bytes(output, pack_archive(with_record(render(page), record, key)))


@validate_call
def publish(archive: OneFile, page: OneFile) -> None:
    """Put an archive's report in the place of the earlier one."""
    replace_report(page.parent, _unpack(archive, made_with=archive))


@validate_call
def renew_reference(page: OneFile, reference: OneFile) -> None:
    """Copy a report's page and main tables into a folder, with results small enough to ship."""
    write_bytes(reference / RESULTS, coarsened(page.parent / RESULTS))
    for name in (page.name, *REFERENCE_TABLES):
        if (page.parent / name).exists():
            write_bytes(reference / name, (page.parent / name).read_bytes())


def _load_predictions(paths: list[Path], origins: list[Origin], cases: list[Dataset]) -> Predicted:
    checksums = [data.checksum() for data in cases]
    predicted = []
    for path, origin in zip(paths, origins, strict=True):
        predictions = Predictions.load(path)
        if predictions.record["data"] != checksums[origin.case]:
            raise storage.damaged(path)
        predicted.append((origin, predictions))
    return predicted


def _load_advice(folder: Path) -> Advice:
    """Read the advice. Its folder is one job's output, so any damage spoils all of it."""
    _unpack(folder / MODEL, made_with=folder)
    try:
        return Advice.from_tables(
            {path.stem: load_frame(path) for path in folder.glob("*.parquet")}
        )
    except (InputError, KeyError) as error:
        raise storage.damaged(folder) from error


def _unpack(archive: Path, made_with: Path) -> Files:
    """Unpack an archive. If it is damaged, `made_with` is the output to delete."""
    try:
        return unpack_archive(archive)
    except ARCHIVE_DAMAGE as error:
        raise storage.damaged(made_with) from error
