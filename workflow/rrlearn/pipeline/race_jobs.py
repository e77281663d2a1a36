"""The job that decides a table's race, and its outcome as far as the plan can know it."""

from pathlib import Path

from pydantic import TypeAdapter

from rrlearn.evaluation.keys import code_key
from rrlearn.parts import METRICS
from rrlearn.pipeline.commands import plain
from rrlearn.pipeline.jobs import Job, folder_name
from rrlearn.pipeline.report_jobs import Predicting, held_mb, key_of
from rrlearn.study.budget import BASELINES, Race
from rrlearn.study.cost import JOB_SECONDS
from rrlearn.study.description import Standing, Standings
from rrlearn.study.names import MAJORITY
from rrlearn.study.selection import Selection
from rrlearn.support import storage
from rrlearn.support.fingerprint import digest

WITH_FIRST_FOLD = ("", "-f0")  # as in `Job.fold`


def plan_race(selection: Selection, race: Race, predicting: Predicting) -> list[Job]:
    """Those of the table's jobs that hold the racers' first folds, and then the race itself."""
    (source,) = selection.sources
    metric = selection.study.metric
    origins = {
        each.origin(method) for each in selection.racing_repeats() for method in race.seconds
    }
    racing = [
        (own, job) for own, job in predicting if own in origins and job.fold in WITH_FIRST_FOLD
    ]
    datasets = {origin.case: job.inputs["dataset"] for origin, job in predicting}
    code = code_key(["rrlearn.recommend.race", METRICS[metric]])
    deciding = Job(
        rule="race",
        subject=folder_name(source.id),
        key=digest(key_of(racing), plain(race), metric, code),
        inputs={
            "datasets": list(datasets.values()),
            "predictions": [job.output for _, job in racing],
        },
        settings={"origins": [origin for origin, _ in racing], "metric": metric, "race": race},
        seconds=2 * JOB_SECONDS + source.size.seconds_to_load,
        mem_mb=source.size.mem_mb + held_mb(racing, source.size),
    )
    return [*(job for _, job in racing), deciding]


def read_standings(path: Path) -> Standings:
    """What a race has stored."""
    return TypeAdapter(Standings).validate_python(storage.read(path).record["standings"])


def guess_standings(race: Race) -> Standings:
    """As if the slowest of the first methods led, and the rest kept their order."""
    leader = max(list(race.seconds)[:BASELINES], key=race.seconds.__getitem__)
    finalists = race.extended({leader, MAJORITY}, ({method} for method in race.seconds))
    return {0: [Standing(method, 0.0, 0.0, method in finalists) for method in race.seconds]}
