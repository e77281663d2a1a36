import os
import shutil

import pytest

from workdir import Workdir

for library in ("OMP", "OPENBLAS"):  # the tests run in parallel already
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        (tool,) = mark.args
        if not shutil.which(tool, path=f"{os.environ['PATH']}:/usr/sbin"):
            required = tool in os.environ.get("RRLEARN_REQUIRE", "").split()
            (pytest.fail if required else pytest.skip)(f"{tool} is not installed")


@pytest.fixture
def workdir(tmp_path):
    return Workdir(tmp_path)
