"""A job of the workflow, as the plan describes it, and the command that runs its step."""

import json
import re
import sys
import traceback
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator
from threadpoolctl import threadpool_limits

from rrlearn.study.names import DatasetId
from rrlearn.study.plain import plain
from rrlearn.study.plugins import in_short
from rrlearn.study.sources import PROCESS_MB
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.files import MAX_NAME_LENGTH
from rrlearn.support.references import resolve

# Where each rule writes, relative to the working folder.
OUTPUTS = {
    "fetch": "data/raw/{}.fetched",
    "download": "data/raw/{}.downloaded",
    "prepare": "data/prepared/{}.parquet",
    "build_folds": "data/folds/{}.parquet",
    "train": "data/predictions/{}.parquet",
    "decode": "data/decoded/{}.parquet",
    "time_methods": "data/timings/{}.parquet",
    "score": "data/scores/{}.parquet",
    "recommend": "data/findings/{}",
    "render": "data/reports/{}.zip",
}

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

PAIRS = "<pairs>"

# A step's option that takes exactly one file.
OneFile = Annotated[Path, BeforeValidator(lambda files: files[0] if len(files) == 1 else files)]


@dataclass(frozen=True, kw_only=True)
class Job:
    """One run of a rule."""

    rule: str
    subject: str  # what it works on, as the start of its files' names
    fold: str = ""  # as in "-f3", if its work is split by fold
    key: str  # the digest of all that its result depends on
    inputs: dict[str, list[str]] = field(default_factory=dict)  # the paths, by the step's options
    settings: dict[str, Any] = field(default_factory=dict)  # the other arguments of its step
    threads: int = 1
    # Estimates.
    seconds: float = 1.0
    mem_mb: float = PROCESS_MB
    n_models: int = 0

    @property
    def name(self) -> str:
        """The stem of its files."""
        return f"{self.subject}{self.fold}-{self.key}"

    @property
    def output(self) -> str:
        """Its main file or folder."""
        return OUTPUTS[self.rule].format(self.name)

    @property
    def log(self) -> str:
        """Where its output and errors go."""
        return f"logs/{self.rule}/{self.name}.log"


def path_safe(name: str) -> str:
    """Turn a user's name for something into one harmless part of a path."""
    return re.sub(r"[^A-Za-z0-9_.-]|^\.", "_", name)[:MAX_NAME_LENGTH]


def folder_name(dataset: DatasetId) -> str:
    """Return the value of the wildcard `dataset`."""
    return f"{path_safe(dataset.name)}-{dataset.protocol}"


def handed_over(prepared: Path) -> Path:
    """Give the path at which planning leaves a table that it has read, for its job to take."""
    return prepared.with_name(f"read-{prepared.name}")


def run_step(arguments: list[str], settings: str) -> None:
    """Run a step in this process. An error that the user can mend has no traceback."""
    step, *options = arguments or [""]
    try:
        if step not in STEPS:
            raise unknown("step", step, STEPS)
        print(f"Running {step} with {sys.executable}", flush=True)
        resolve(STEPS[step])(**_files(options), **read_settings(settings))
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        traceback.print_exc()
        sys.exit(f"Error: {in_short(error)}")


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
    """Write the settings as a line of JSON. YAML would take seconds for a wide table's notes."""
    return json.dumps(_with_text_keys(plain(settings)), default=str)


def read_settings(text: str) -> dict[str, Any]:
    """Read the settings as plain values, which each step's annotations turn into their types."""
    return json.loads(text.strip() or "{}", object_hook=lambda read: dict(read.get(PAIRS, read)))


def _with_text_keys(value: Any) -> Any:
    """List a mapping such as `{1: 5}` as pairs, since JSON would turn its keys into text."""
    if isinstance(value, list):
        return list(map(_with_text_keys, value))
    if not isinstance(value, dict):
        return value
    items = [(key, _with_text_keys(item)) for key, item in value.items()]
    return dict(items) if all(isinstance(key, str) for key in value) else {PAIRS: items}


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
