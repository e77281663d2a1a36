"""The same predictions on a cluster, in a conda environment, and from an installed package."""

import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from workdir import ROOT, Workdir, finish, rrlearn, table

METHODS = ("ripper.round_robin.none", "c45.native.boosting")


def call(*command, **more):
    return finish(subprocess.run(command, capture_output=True, text=True, **more), True).stdout


@pytest.fixture
def local(tmp_path):
    workdir = Workdir(tmp_path / "local").study(*METHODS)
    workdir.train()
    assert len(workdir.predictions()) == 4
    return workdir.predictions()


@pytest.fixture
def slurm():
    script = Path(__file__).with_name("slurm.sh")
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        ports = [str(free.getsockname()[1]) for free in (a, b)]
    with tempfile.TemporaryDirectory() as folder:  # munge refuses pytest's private folders
        try:
            call("bash", script, "start", folder, *ports)
            yield {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": f"{folder}:{os.environ['PATH']}"}
        finally:
            call("bash", script, "stop", folder)


@pytest.mark.needs("slurmd")
def test_slurm(slurm, local, tmp_path):
    workdir = Workdir(tmp_path / "cluster").study(*METHODS)
    workdir.run("--profile", ROOT / "profiles" / "slurm", env=slurm)
    assert workdir.predictions() == local
    assert len(workdir.table()) == 4
    jobs = call("scontrol", "show", "jobs", "--oneliner", env=os.environ | slurm).splitlines()
    assert all("JobState=COMPLETED" in job for job in jobs)
    assert len([job for job in jobs if re.search("Comment=rule_tiny_train", job)]) == 1


@pytest.mark.needs("conda")
def test_conda(local, tmp_path):
    workdir = Workdir(tmp_path / "conda").study(*METHODS)
    assert "Activating conda environment" in workdir.run("--sdm", "conda")
    assert workdir.predictions() == local


@pytest.mark.needs("git")
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_package_works_in_an_empty_folder(origin, tmp_path):
    source, environment = tmp_path / "source", tmp_path / "mon envíronnement"
    for name in ("config", "envs", "profiles", "workflow"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("Snakefile", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    call(sys.executable, "-m", "venv", environment)
    python, (packages,) = environment / "bin/python", environment.glob("lib/*/site-packages")
    # Borrow the dependencies, so that the test needs no network.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    if origin == "wheel":
        call(python, "-m", "hatchling", "build", "--target", "wheel", cwd=source)
        (wanted,) = source.glob("dist/*.whl")
    else:
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for words in (["init"], ["add", "."], [*author, "commit", "--message", "All"]):
            call("git", *words, cwd=source)
        wanted = f"git+{source.as_uri()}"
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    call(python, "-m", "pip", "install", *offline, wanted)
    shutil.rmtree(source)
    call("chmod", "-R", "a-w", packages / "rrlearn")
    installed = set(packages.rglob("*"))

    (folder := tmp_path / "mes données").mkdir()
    table().to_csv(folder / "my data.v2.csv", index=False)
    (folder / "own profile").mkdir()
    (folder / "own profile" / "config.yaml").write_text("cores: 2\nprintshellcmds: true\n")
    options = ["--target", "species", "--methods", "ripper.one*", "--profile", "own profile"]
    output = rrlearn("run", "my data.v2.csv", *options, cwd=folder, python=python).stderr
    assert "own profile" in output
    assert (folder / "reports" / "my data.v2" / "model.rrl").is_file()
    assert set(packages.rglob("*")) == installed
    call("chmod", "-R", "u+w", packages)
