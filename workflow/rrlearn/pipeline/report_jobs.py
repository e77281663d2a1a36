"""The jobs that lead from the stored predictions to the report."""

from rrlearn.datasets.catalog import CATALOG
from rrlearn.ensembles.blend import MAX_MEMBERS
from rrlearn.evaluation.keys import code_key, files_key
from rrlearn.parts import METRICS
from rrlearn.pipeline.jobs import Job, folder_name, path_safe
from rrlearn.report.record import ReportRecord
from rrlearn.study.cost import fold_cost
from rrlearn.study.description import DatasetDescription, Origin, StudyDescription
from rrlearn.study.names import BLEND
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
    """Methods are compared on a table's headline case alone."""
    tests = [(origin, job) for origin, job in predicting if origin.is_headline]
    settings = {
        "described": DatasetDescription(dataset.id, sample=dataset.sample),
        "metric": study.metric,
        "folds": study.folds,
        "pairs": study.named_pairs,
    }
    code = code_key(
        ["rrlearn.scoring.score", "rrlearn.analysis.claims.definitions", *METRICS.values()]
    )
    size = source.size
    return Job(
        rule="score",
        subject=folder_name(source.id),
        key=digest(_key_of(tests), settings, list(METRICS), code, files_key(PUBLISHED)),
        inputs={
            "dataset": tests[0][1].inputs["dataset"],
            "predictions": [job.output for _, job in tests],
        },
        settings=settings | {"origins": [origin for origin, _ in tests]},
        seconds=0.5 + len(tests) * (0.02 + 1e-7 * size.rows * size.classes),
        mem_mb=size.mem_mb + _held_mb(tests, size),
    )


def plan_recommendation(source: Source, predicting: Predicting, study: StudyDescription) -> Job:
    """The choice for a user's table, its model, and the importance of its columns."""
    asked_for = study.asked_for
    finished = {origin.method for origin, _ in predicting}
    if asked_for and asked_for != BLEND and asked_for.as_trained not in finished:
        raise InputError(f"The model {asked_for} has not finished. Leave out the option 'partial'.")
    notes = study.table.notes
    datasets = {origin.case: job.inputs["dataset"] for origin, job in predicting}
    settings = [
        study.metric,
        study.seed,
        str(asked_for),
        notes["cases"],
        notes["telling"],
        notes["reading"],
    ]
    code = code_key(["rrlearn.recommend.importance", "rrlearn.models.file", METRICS[study.metric]])
    # Any of the methods may be chosen.
    costs = [fold_cost(study.recipes[method], source.size) for method in finished]
    fit_seconds = sum(sorted(cost.seconds for cost in costs)[-MAX_MEMBERS:])
    return Job(
        rule="recommend",
        subject=folder_name(source.id),
        key=digest(_key_of(predicting), settings, code),
        inputs={
            "datasets": list(datasets.values()),
            "folds": predicting[0][1].inputs["folds"],
            "predictions": [job.output for _, job in predicting],
        },
        settings={"origins": [origin for origin, _ in predicting], "study": study},
        seconds=5 * len(datasets) + fit_seconds * (3 if notes["telling"] else 2),
        mem_mb=2 * max(cost.mem_mb for cost in costs) + 4 * _held_mb(predicting, source.size),
    )


def plan_report(study: StudyDescription, inputs: dict[str, list[Job]], record: ReportRecord) -> Job:
    """The analysis across the data sets, and the page."""
    # Of the whole package and byte for byte, since the page also shows labels and the version.
    code = [code_key(["rrlearn.report.page"]), files_key(PACKAGE, PUBLISHED, CATALOG)]
    key = digest([job.key for jobs in inputs.values() for job in jobs], repr(study), code)
    return Job(
        rule="render",
        subject=path_safe(study.name),
        key=key,
        inputs={name: [job.output for job in jobs] for name, jobs in inputs.items()},
        settings={"study": study, "record": record, "key": key},
        seconds=10,
        mem_mb=1000,
    )


def _key_of(predicting: Predicting) -> str:
    """It stands for the predictions however their jobs are split."""
    return digest(list(dict.fromkeys((str(origin.method), job.key) for origin, job in predicting)))


def _held_mb(predicting: Predicting, size: Size) -> float:
    runs = {
        (origin, name) for origin, job in predicting for name in job.settings.get("decoders", [""])
    }
    return len(runs) * size.rows * (50 + BYTES_A_PROBABILITY * size.classes) / 2**20
