# The functions that the rules' directives use. Each looks a job up in the plan by its wildcards.

from rrlearn.execution import rule_helpers
from rrlearn.execution.rule_helpers import call
from rrlearn.planning.jobs import TimeClassPenalty, TimeThreads, TimeTraining
from rrlearn.support.files import WORKFLOW

ENVIRONMENT = str(WORKFLOW / "envs" / "conda.yaml")
REPORT = plan.analysis.render.report
REFERENCE = f"reports/reference/{plan.study.name}"
FIRST = 10**9  # a priority above that of any training job

analysis = plan.analysis
study = plan.study


wildcard_constraints:
    dataset=r"[\w.-]+",
    study=r"[\w.-]+",
    repeat=r"\d+",
    fold=r"(-f\d+)?",
    key=r"[0-9a-f]{16}",


def job_of(wildcards):
    key = wildcards.get(
        "key", analysis.render.key
    )  # the report's paths have no wildcards
    return plan.job(key, wildcards.get("fold", ""))


def fixed(path, wildcards):
    return rule_helpers.fixed_input(path, job_of(wildcards), plan, workflow)


def fetched_files(wildcards):
    return fixed(job_of(wildcards).download.manifest, wildcards)


def prepared_table(wildcards):
    return fixed(job_of(wildcards).table, wildcards)


def shared_folds(wildcards):
    return fixed(job_of(wildcards).folds, wildcards)


def compiled_kernels(wildcards):
    stamp = job_of(wildcards).kernels
    return fixed(stamp, wildcards) if stamp else []


def predictions_of(dataset, method):
    """For your own rules: the files with a method's predictions on a data set."""
    return plan.predictions_of(dataset, method)


def timing_files(kind):
    return [job.timings for job in analysis.timings_of(kind)]


def timed_datasets(kind):
    return [job.dataset for job in analysis.timings_of(kind)]


def estimated_memory(wildcards, attempt):
    return rule_helpers.memory(job_of(wildcards), attempt)


def estimated_minutes(wildcards, attempt):
    return rule_helpers.minutes(job_of(wildcards), attempt)


def estimated_seconds(wildcards):
    return job_of(wildcards).seconds


def group_if_tiny(wildcards):
    return rule_helpers.group(job_of(wildcards))
