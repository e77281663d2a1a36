"""The jobs that lead from the stored predictions to the report."""

from pathlib import Path
from typing import Any

from rrlearn.automl.blend import MAX_MEMBERS
from rrlearn.automl.budget import REPORT_SECONDS, analysis_seconds, last_fits_seconds
from rrlearn.automl.run import BLEND, TableRun, choosing_cases
from rrlearn.data.builtin.catalog import CATALOG
from rrlearn.parts import METRICS
from rrlearn.pipeline.jobs import Job, folder_name, path_safe
from rrlearn.pipeline.keys import code_key, files_key
from rrlearn.pipeline.report_folder import ReportRecord
from rrlearn.study.cost import fold_cost
from rrlearn.study.description import DatasetDescription, Origin, StudyDescription
from rrlearn.study.plain import plain
from rrlearn.study.sources import Size, Source
from rrlearn.support.errors import InputError
from rrlearn.support.files import CONFIG, PACKAGE
from rrlearn.support.fingerprint import digest

PUBLISHED = CONFIG / "published"
BYTES_A_PROBABILITY = 4

Predicting = list[tuple[Origin, Job]]  # the training and decoding jobs on one data set


def plan_score(
    source: Source, dataset: DatasetDescription, predicting: Predicting, study: StudyDescription
) -> Job:
    """Plan a data set's record. Methods are compared on a table's headline case alone."""
    tests = [(origin, job) for origin, job in predicting if origin.is_headline]
    settings = {
        "described": DatasetDescription(dataset.id, sample=dataset.sample),
        "folds": study.folds,
    }
    code = code_key(["rrlearn.study.results.record", *METRICS.values()])
    size = source.size
    return Job(
        rule="score",
        subject=folder_name(source.id),
        key=digest(key_of(tests), settings, list(METRICS), code),
        inputs={
            "dataset": tests[0][1].inputs["dataset"],
            "predictions": [job.output for _, job in tests],
        },
        settings=settings | {"origins": [origin for origin, _ in tests]},
        seconds=0.3 + len(tests) * (0.01 + 5e-8 * size.scored_rows * size.classes),
        mem_mb=size.mem_mb + held_mb(tests, size),
    )


def plan_recommendation(source: Source, predicting: Predicting, run: TableRun) -> Job:
    """Plan the choice of a table's model, its fit, and the importance of its columns."""
    study = run.study
    asked_for = run.asked_for
    finished = {origin.method for origin, _ in predicting}
    if asked_for and asked_for != BLEND and study.trained(asked_for) not in finished:
        raise InputError(f"The model {asked_for} has not finished. Leave out the option 'partial'.")
    datasets = {origin.case: job.inputs["dataset"][0] for origin, job in predicting}
    code = code_key(
        ["rrlearn.automl.recommend", "rrlearn.automl.model.file", METRICS[study.metric]]
    )
    # Any of the methods may be chosen.
    size = source.size
    fits = []
    mem_mb = 0.0
    for method in finished:
        recipe = study.recipes[method]
        rows = run.final_rows.get(method, size.rows)
        fits.append(last_fits_seconds(recipe, size, rows))
        mem_mb = max(mem_mb, fold_cost(recipe, size.training_on(rows)).mem_mb)
    fit_seconds = len(choosing_cases(run.table)) * sum(sorted(fits)[-MAX_MEMBERS:])
    return Job(
        rule="recommend",
        subject=folder_name(source.id),
        key=digest(key_of(predicting), plain(run), code),
        inputs={
            "datasets": list(datasets.values()),
            "folds": predicting[0][1].inputs["folds"],
            "predictions": [job.output for _, job in predicting],
        },
        settings={"origins": [origin for origin, _ in predicting], "run": run},
        seconds=fit_seconds + _count_runs(predicting) * analysis_seconds(size),
        mem_mb=2 * mem_mb + 4 * held_mb(predicting, size),
    )


def plan_report(
    study: StudyDescription,
    run: TableRun | None,
    inputs: dict[str, list[Job]],
    baselines: list[Path],
    record: ReportRecord,
) -> Job:
    """Plan the analysis across the data sets, and the page."""
    # Of the whole package and byte for byte, since the page also shows labels and the version.
    code = [code_key(["rrlearn.automl.report.page"]), files_key(PACKAGE, PUBLISHED, CATALOG)]
    code += [files_key(path) for path in baselines]
    key = digest([job.key for jobs in inputs.values() for job in jobs], plain(run or study), code)
    settings: dict[str, Any] = {"run": run} if run else {"study": study}
    return Job(
        rule="render",
        subject=path_safe(study.name),
        key=key,
        inputs={name: [job.output for job in jobs] for name, jobs in inputs.items()},
        settings=settings | {"baselines": baselines, "record": record, "key": key},
        seconds=REPORT_SECONDS if run and not run.is_research else 10,
        mem_mb=1000,
    )


def key_of(predicting: Predicting) -> str:
    """Digest the predictions in a way that does not depend on how their jobs are split."""
    return digest(list(dict.fromkeys((str(origin.method), job.key) for origin, job in predicting)))


def _count_runs(predicting: Predicting) -> int:
    runs = {
        (origin, name) for origin, job in predicting for name in job.settings.get("decoders", [""])
    }
    return len(runs)


def held_mb(predicting: Predicting, size: Size) -> float:
    """Estimate the memory that these jobs' predictions take."""
    bytes_a_row = 50 + BYTES_A_PROBABILITY * size.classes
    return _count_runs(predicting) * size.scored_rows * bytes_a_row / 2**20
