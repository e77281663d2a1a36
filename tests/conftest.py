import os
import shutil

import pytest

from workdir import Workdir

for library in ("OMP", "OPENBLAS"):  # the tests run in parallel already
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

pytest_plugins = ["planning", "servers"]  # whose fixtures serve several folders


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since the tests of a cluster mostly wait."""
    return os.cpu_count() + 1


def pytest_collection_modifyitems(items):
    """The long tests of the workflow first, so that no worker is left alone with them."""
    first = ["test_elsewhere.py", "test_faults.py", "test_docs.py", "test_study.py"]
    items.sort(key=lambda item: [*first, item.path.name].index(item.path.name))


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        (tool,) = mark.args
        if not shutil.which(tool, path=f"{os.environ['PATH']}:/usr/sbin"):
            required = tool in os.environ.get("RRLEARN_REQUIRE", "").split()
            (pytest.fail if required else pytest.skip)(f"{tool} is not installed")


@pytest.fixture
def workdir(tmp_path):
    return Workdir(tmp_path)
