"""What the benchmarks share."""

import os
import subprocess
import sys
from pathlib import Path

from rrlearn.data.builtin.download import RAW, download
from rrlearn.data.builtin.prepare import prepare
from rrlearn.data.dataset import Dataset
from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import Part, Recipe
from rrlearn.parts import BINARIZATIONS, ENSEMBLES, LEARNERS

HERE = Path(__file__).resolve().parent
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "NUMBA")}
# On Linux a process starts with its parent's peak memory, so a small one stands between.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def builtin(name: str, mirror: str | None, by_group: bool = False) -> Dataset:
    """Fetch and parse a data set of the catalog."""
    mirrors = []
    if mirror:
        mirrors.append(mirror if "://" in mirror else Path(mirror).resolve().as_uri())
    return prepare(name, download(name, RAW, mirrors), by_group)


def recipe_of(name: str) -> Recipe:
    """A built-in method with its default parameters."""
    method = MethodId.parse(name)
    return Recipe(
        learner=Part(LEARNERS[method.learner]),
        binarization=Part(BINARIZATIONS[method.binarization]),
        ensemble=Part(ENSEMBLES[method.ensemble]),
    )


def measured(command: list, with_messages: bool = False) -> tuple[str, float]:
    """A process's output, or with its messages all that it prints, and its peak memory in MB."""
    launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
    done = subprocess.run(
        launch,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if with_messages else None,
        text=True,
        env=os.environ | ONE_THREAD,
        check=True,
    )
    *lines, kilobytes = done.stdout.splitlines(keepends=True)
    return "".join(lines), int(kilobytes) / 1024
