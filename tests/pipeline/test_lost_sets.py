"""A study goes on without a data set of the suite that no URL has."""

import hashlib
from contextlib import chdir
from dataclasses import replace

import pytest

from rrlearn.automl.request import read_request
from rrlearn.data.builtin.catalog import SourceFile, catalog, collection
from rrlearn.pipeline.data_jobs import plan_fetch
from rrlearn.pipeline.plan import make_plan
from rrlearn.pipeline.steps.downloading import fetch_ahead
from rrlearn.support.errors import InputError
from workdir import TRAINING_ONLY, Workdir, copy_checkout


@pytest.fixture
def repository(server, monkeypatch):
    """The files of a server that has iris, and lacks wine."""
    server.files["/iris"] = b"iris"
    for name in ("iris", "wine"):
        file = SourceFile(path=name, sha256=(hashlib.sha256(name.encode()).hexdigest(),))
        entry = catalog()[name].model_copy(update={"urls": (server.url,), "files": (file,)})
        monkeypatch.setitem(catalog(), name, entry)
        monkeypatch.setitem(collection("suite"), name, entry)
    return server.files


def fetch(datasets, folder):
    """Run the job that fetches, and give the request and the data sets that are still lacking."""
    request = read_request(
        {"study": "suite", "datasets": datasets, "methods": "c45.*.none"}, folder
    )
    with chdir(folder):
        fetch_ahead(**plan_fetch(request).settings)
    return request, plan_fetch(request).settings["datasets"]


def test_a_lost_data_set_is_not_run_until_it_is_back(repository, tmp_path, capsys):
    request, lacking = fetch("iris,wine,ecoli", tmp_path)
    warning = capsys.readouterr().out
    assert "for the data set 'wine'" in warning
    assert "goes on without it" in warning
    assert lacking == ["wine"]
    plan = make_plan(replace(request, unfetched=("wine",)))
    statuses = {(cell.dataset.name, cell.status) for cell in plan.study.cells}
    assert statuses == {("iris", "done"), ("ecoli", "done"), ("wine", "not run")}
    assert not any("wine" in path for path in plan.all_predictions)

    repository["/wine"] = b"wine"
    del repository["/iris"]
    assert fetch("iris,wine,ecoli", tmp_path)[1] == []


def test_a_study_with_no_data_left_stops(repository, tmp_path):
    with pytest.raises(InputError, match="Could not get wine"):
        fetch("wine", tmp_path)


@pytest.mark.slow
def test_a_run_goes_on_without_a_lost_data_set_and_the_next_tries_again(server, tmp_path):
    checkout = copy_checkout(tmp_path / "checkout")
    for file in (checkout / "config" / "datasets").glob("*.yaml"):
        file.write_text(file.read_text().replace("https://", f"{server.url}/"))
    workdir = Workdir(tmp_path / "run", checkout).study(
        "c45.native.none", datasets=["glass", "olive"]
    )
    output = workdir.run(mirror=server.url)
    assert "goes on without it" in output
    assert workdir.table().set_index("dataset")["status"].to_dict() == {
        "glass": "done",
        "olive": "not run",
    }
    assert any("glass" in path for path in server.requests)

    server.requests.clear()
    workdir.run(*TRAINING_ONLY, mirror=server.url)
    assert server.requests
    assert not any("glass" in path for path in server.requests)
