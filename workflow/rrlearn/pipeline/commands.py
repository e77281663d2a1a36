"""A job's command: the step's name, its files as options, and its settings as YAML."""

import sys
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BeforeValidator
from threadpoolctl import threadpool_limits

from rrlearn.pipeline.jobs import Job
from rrlearn.study.plain import plain
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.references import resolve

STEPS = {
    "fetch": "rrlearn.pipeline.steps.downloading:fetch_ahead",
    "download": "rrlearn.pipeline.steps.downloading:download_files",
    "prepare": "rrlearn.pipeline.steps.preparing:prepare_dataset",
    "build_folds": "rrlearn.pipeline.steps.training:build_folds",
    "train": "rrlearn.pipeline.steps.training:train",
    "decode": "rrlearn.pipeline.steps.training:apply_decoders",
    "time_methods": "rrlearn.pipeline.steps.reporting:time_methods",
    "score": "rrlearn.pipeline.steps.reporting:score_dataset",
    "recommend": "rrlearn.pipeline.steps.reporting:recommend_model",
    "render": "rrlearn.pipeline.steps.reporting:render_report",
    "renew_reference": "rrlearn.pipeline.steps.reporting:renew_reference",
    "publish": "rrlearn.pipeline.steps.reporting:publish",
}

# A step's option that takes exactly one file.
OneFile = Annotated[Path, BeforeValidator(lambda files: files[0] if len(files) == 1 else files)]


def run(arguments: list[str], settings: str) -> None:
    """Run a step in this process. An error that the user can mend has no traceback."""
    step, *options = arguments or [""]
    try:
        if step not in STEPS:
            raise unknown("step", step, STEPS)
        print(f"Running {step} with {sys.executable}", flush=True)
        resolve(STEPS[step])(**_files(options), **read_settings(settings))
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


def run_here(job: Job, folder: Path) -> None:
    """Run a job's step in this process, on one thread, so that it rounds as under its rule."""
    step = resolve(STEPS[job.rule])
    with threadpool_limits(1):
        step(output=[folder / job.output], **arguments_of(job, folder))


def arguments_of(job: Job, folder: Path) -> dict[str, Any]:
    """Give a job's settings and its input files, as its step takes them."""
    files = {name: [folder / path for path in paths] for name, paths in job.inputs.items()}
    files.pop("downloaded", None)  # which only marks that the raw files are there
    return files | job.settings


def write_settings(settings: dict[str, Any]) -> str:
    """As one line of YAML, since JSON would turn the 1 of a `class_weight: {1: 5}` into text."""
    text = yaml.dump(
        plain(settings),
        Dumper=yaml.CSafeDumper,
        default_flow_style=True,
        sort_keys=False,
        width=-1,
    )
    return text.strip()


def read_settings(text: str) -> dict[str, Any]:
    """Plain values, which each step's annotations turn back into their types."""
    return yaml.load(text, yaml.CSafeLoader) or {}


def _files(options: list[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for word in options:
        if word.startswith("--"):
            files[word.removeprefix("--")] = []
        elif files:
            files[next(reversed(files))].append(word)
        else:
            raise InputError(f"An option, such as --dataset, must come before {word}.")
    return files
