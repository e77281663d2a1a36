"""The same predictions on a cluster, in a conda environment, and from an installed package."""

import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import ExitStack, suppress
from importlib.metadata import distributions
from pathlib import Path

import pytest
from packaging.utils import canonicalize_name

from workdir import ROOT, TRAINING_ONLY, Workdir, copy_checkout, finish, rrlearn, table

pytestmark = pytest.mark.slow

METHODS = ("ripper.round_robin.none", "c45.native.boosting")
# The tests' jobs are short, so they poll often.
ON_SLURM = [
    *("--profile", ROOT / "profiles" / "slurm"),
    *("--slurm-init-seconds-before-status-checks", "3", "--seconds-between-status-checks", "3"),
]


def call(*command, **more):
    return finish(subprocess.run(command, capture_output=True, text=True, **more), True).stdout


@pytest.fixture
def local(tmp_path):
    workdir = Workdir(tmp_path / "local").study(*METHODS)
    workdir.train_here()
    assert len(workdir.predictions()) == 4
    return workdir.predictions()


@pytest.fixture
def slurm():
    script = Path(__file__).with_name("slurm.sh")
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        ports = [str(free.getsockname()[1]) for free in sockets]
    with tempfile.TemporaryDirectory() as folder:  # munge refuses pytest's private folders
        try:
            call("bash", script, "start", folder, *ports)
            yield {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": f"{folder}:{os.environ['PATH']}"}
        finally:
            call("bash", script, "stop", folder)


@pytest.mark.needs("slurmd")
def test_slurm(slurm, local, tmp_path):
    workdir = Workdir(tmp_path / "cluster").study(*METHODS)
    workdir.steps("build_folds")
    options = [*ON_SLURM, "--group-components", "tiny_train=2"]
    workdir.run(*options, env=slurm)
    assert workdir.predictions() == local
    assert len(workdir.table()) == 4
    jobs = call("scontrol", "show", "jobs", "--oneliner", env=os.environ | slurm).splitlines()
    assert all("JobState=COMPLETED" in job for job in jobs)
    assert len([job for job in jobs if re.search("Comment=rule_tiny_train", job)]) == 2
    assert {re.search(r" NodeList=(\w+)", job)[1] for job in jobs} == {"node1", "node2"}


FAILING = """
import multiprocessing, os
from sklearn.naive_bayes import GaussianNB

class Failing(GaussianNB):
    def fit(self, X, y):
        if multiprocessing.parent_process():  # in a job, and not in the plan's trial
            with open("failures", "a") as file:
                print(os.environ["SLURM_JOB_ID"], file=file)
            raise RuntimeError("out of luck")
        return super().fit(X, y)
"""


@pytest.mark.needs("slurmd")
def test_on_slurm_a_failing_job_is_tried_again(slurm, tmp_path):
    here, there = Workdir(tmp_path / "here"), Workdir(tmp_path / "there")
    (here.path / "own.py").write_text(FAILING)
    learners = {"bad": {"base": "own.py:Failing"}}
    table().to_csv(here.path / "t.csv", index=False)
    tables = [{"file": "t.csv", "target": "species"}]
    here.study("bad.native.none", learners=learners, tables=tables)
    there.steps("build_folds", study=str(here.path / "study.yaml"))
    options = [*ON_SLURM, "--retries", "1", *TRAINING_ONLY]
    output = here.run(*options, "--directory", there.path, env=slurm, ok=False)

    assert output.count("Failed: train") == output.count("RuntimeError: out of luck") == 1
    assert re.search(r"SLURM status is: 'FAILED'.*\n.*Log: logs/.*\n.*Log: .*slurm_logs", output)
    assert len(set((there.path / "failures").read_text().split())) == 2


@pytest.mark.needs("slurmd")
@pytest.mark.parametrize("method", ["c45.native.none", "own.native.none"], ids=["group", "alone"])
def test_slurms_reason_for_a_refusal_is_shown(slurm, workdir, method):
    workdir.study(method, learners={"own": {"base": "sklearn.naive_bayes:GaussianNB"}})
    workdir.steps("build_folds")
    options = ["--retries", "0", "--default-resources", "slurm_partition=absent", *TRAINING_ONLY]
    output = workdir.run(*ON_SLURM, *options, env=slurm, ok=False)
    assert re.search(r"Failed: train .*\n .*invalid partition specified: absent", output)
    assert "Log:" not in output  # no job has started, so there is none


@pytest.mark.needs("micromamba")
def test_conda_runs_the_checkouts_own_code_with_the_environments_python(local, tmp_path):
    checkout = copy_checkout(tmp_path / "checkout")
    with (checkout / "workflow" / "rrlearn" / "pipeline" / "steps" / "training.py").open(
        "a"
    ) as file:
        file.write("print('the second checkout', file=open('loaded', 'w'))")
    programs = Path(__file__).with_name("conda")
    env = {"PATH": f"{programs}:{os.environ['PATH']}", "HOST_PYTHON": sys.executable}
    workdir = Workdir(tmp_path / "conda", checkout).study(*METHODS)
    workdir.train("--sdm", "conda", "--conda-prefix", tmp_path / "environments", env=env)
    assert workdir.predictions() == local
    log = next(workdir.path.glob("logs/train/*/*/*.log"))
    assert f"with {tmp_path / 'environments'}" in log.read_text()
    assert (workdir.path / "loaded").exists()


def borrow_plain_install(packages):
    """Link the libraries that an install without the extra `dev` has, which needs no network."""
    wanted = re.findall(r'- "([\w.-]+)==', (ROOT / "envs" / "conda.yaml").read_text())
    for library in distributions():
        if canonicalize_name(library.name) in wanted:
            for name in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
                with suppress(FileExistsError):
                    (packages / name).symlink_to(library.locate_file(name))


@pytest.mark.needs("git")
def test_a_package_that_is_installed_from_git_works_in_an_empty_folder(tmp_path):
    """pip builds the wheel on its way."""
    source, environment = tmp_path / "source", tmp_path / "mon envíronnement"
    copy_checkout(source)
    call(sys.executable, "-m", "venv", environment)
    python, (packages,) = environment / "bin/python", environment.glob("lib/*/site-packages")
    (build_tools := packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], [*author, "commit", "--message", "All"]):
        call("git", *words, cwd=source)
    wanted = f"git+{source.as_uri()}"
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    call(python, "-m", "pip", "install", *offline, wanted)
    shutil.rmtree(source)
    build_tools.unlink()
    borrow_plain_install(packages)
    call("chmod", "-R", "a-w", packages / "rrlearn")
    installed = set((packages / "rrlearn").rglob("*"))
    # Any other distribution of xgboost would overwrite the files of a user's own.
    (metadata,) = packages.glob("rrlearn-*/METADATA")
    assert re.findall(r"Requires-Dist: (xgboost[\w-]*)", metadata.read_text()) == ["xgboost"]

    (folder := tmp_path / "mes données").mkdir()
    table().to_csv(folder / "my data.v2.csv", index=False)
    (folder / "own profile").mkdir()
    (folder / "own profile" / "config.yaml").write_text("cores: 2\nprintshellcmds: true\n")
    options = ["--target", "species", "--methods", "ripper.one*", "--profile", "own profile"]
    output = rrlearn("run", "my data.v2.csv", *options, cwd=folder, python=python).stderr
    assert "own profile" in output
    assert (folder / "reports" / "my data.v2" / "model.rrl").is_file()
    options += ["--report", "snakemake.html"]
    rrlearn("run", "my data.v2.csv", *options, cwd=folder, python=python)
    assert (folder / "snakemake.html").is_file()
    assert set((packages / "rrlearn").rglob("*")) == installed
    call("chmod", "-R", "u+w", packages / "rrlearn")
