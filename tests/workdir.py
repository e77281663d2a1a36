"""A working folder in which tests run the real workflow."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from itertools import chain
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import yaml
from markupsafe import Markup

from rrlearn.automl.request import read_request
from rrlearn.pipeline.jobs import OUTPUTS, run_step, write_settings
from rrlearn.pipeline.plan import make_plan
from rrlearn.pipeline.report_folder import records_in
from rrlearn.support import storage

ROOT = Path(__file__).parents[1]
TRAINING_ONLY = ("--omit-from", "score")
RULES = [*OUTPUTS, "publish"]


def blank_figures():
    """Most of a report's time goes to saving its figures, which the report's own tests do."""
    return patch("rrlearn.study.report.drawing.save", return_value=b"")


def text_of(page):
    """The words of a report's page, given its file or its HTML."""
    html = page if isinstance(page, str) else page.read_text()
    return Markup(re.sub(r"(?s)<(script|style)\b.*?</\1>", "", html)).striptags()


def arguments_of(job):
    files = {name: paths for name, paths in job.inputs.items() if name != "downloaded"}
    if job.rule != "download":
        files["output"] = [job.output]
    return [job.rule, *chain.from_iterable([f"--{name}", *paths] for name, paths in files.items())]


def table(classes=("a", "b", "c"), rows=90, seed=0):
    """Overlapping classes, with numbers, text and gaps."""
    rng = np.random.default_rng(seed)
    codes = np.arange(rows) % len(classes)
    centres = np.random.default_rng(0).normal(scale=2, size=(len(classes), 3))
    values = centres[codes] + rng.normal(size=(rows, 3))
    frame = pd.DataFrame(values[:, :2].round(3), columns=["length", "width"])
    frame.loc[::11, "width"] = np.nan
    return frame.assign(
        colour=np.where(values[:, 2] > 0, "red", "blue"), species=np.array(classes)[codes]
    )


def copy_checkout(folder):
    """All that the workflow needs, for a test that edits or installs it."""
    for name in ("config", "envs", "profiles", "reports/reference", "workflow"):
        shutil.copytree(
            ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "index.html")
        )
    for name in ("Snakefile", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def rrlearn(*arguments, cwd=None, ok=True, python=sys.executable, env=None):
    command = [python, "-P", "-c", "from rrlearn.cli import main; main()", *map(str, arguments)]
    env = os.environ | (env or {})
    return finish(subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True), ok)


def finish(process, ok):
    assert (process.returncode == 0) == ok, process.stdout + process.stderr
    return process


class Workdir:
    def __init__(self, path, checkout=ROOT):
        self.path, self.checkout = path, checkout
        path.mkdir(exist_ok=True)

    def study(self, *methods, **settings):
        """Write study.yaml. Without data sets, it gets two small tables."""
        if not {"datasets", "tables"} & set(settings):
            settings["tables"] = [{"file": f"{x}.csv", "target": "species"} for x in ("a", "a_b")]
            for seed, name in enumerate(("a", "a_b")):
                if not (self.path / f"{name}.csv").exists():
                    table(seed=seed).to_csv(self.path / f"{name}.csv", index=False)
        study = {"methods": list(methods), "folds": 3} | settings
        (self.path / "study.yaml").write_text(yaml.safe_dump(study))
        return self

    def start(self, *options, cores=2, env=None, popen=None, **config):
        config = {"study": "study.yaml"} | config
        command = [sys.executable, "-P", "-m", "snakemake", "-s", self.checkout / "Snakefile"]
        command += ["--cores", str(cores), *options, "--config"]
        command += [f"{key}={value}" for key, value in config.items() if value is not None]
        return subprocess.Popen(
            command,
            cwd=self.path,
            env=os.environ | {"PYTHONPATH": str(self.checkout / "workflow")} | (env or {}),
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **{"stdout": subprocess.PIPE} | (popen or {}),
        )

    def run(self, *options, ok=True, **config):
        process = self.start(*options, **config)
        try:
            output = process.communicate(timeout=300)[0]
        finally:
            process.kill()
        assert (process.returncode == 0) == ok, output
        return output

    def steps(self, until="publish", **config):
        """Run the jobs that are not done in this process, as their rules would. Gives the plan."""
        request = read_request({"study": "study.yaml"} | config, self.path)
        plan = make_plan(request)
        with chdir(self.path), blank_figures():
            plan.tables.keep(plan.jobs)
            for job in plan.jobs:
                if RULES.index(job.rule) <= RULES.index(until) and not Path(job.output).exists():
                    run_step(arguments_of(job), write_settings(job.settings))
            if until == "publish":
                page = str(request.report / "index.html")
                run_step(["publish", "--archive", plan.report.output, "--page", page], "")
                Path(plan.report.output).unlink()
        return plan

    def trained_by(self, work, *arguments, **config):
        """The training jobs that had to run, as table/method."""
        before = self.stamps()
        work(*arguments, **config)
        changed = self.stamps().items() - before.items()
        return {f"{path.parts[-3].removesuffix('-cv')}/{path.parts[-2]}" for path, _ in changed}

    def train(self, *options, **config):
        """Through Snakemake."""
        return self.trained_by(self.run, *options, *TRAINING_ONLY, **config)

    def train_here(self, **config):
        """In this process."""
        return self.trained_by(self.steps, "decode", **config)

    def answer(self, report="study"):
        (record,) = records_in(self.path / "reports" / report)
        return record.answer

    def stamps(self):
        files = self.path.glob("data/predictions/*/*/*.parquet")
        return {path: path.stat().st_mtime_ns for path in files}

    def predictions(self):
        """A checksum of each stored file's rows, labels and probabilities."""
        return {
            path.relative_to(self.path): storage.checksum(storage.read(path)[0], b"")
            for path in self.stamps()
        }

    def table(self, name="results", report="study"):
        return pd.read_csv(self.path / "reports" / report / "tables" / f"{name}.csv")
