"""A study goes on without a data set of the suite that no address has."""

import hashlib

import pytest

from rrlearn.datasets.catalog import SourceFile, catalog, collection
from rrlearn.pipeline.plan import make_plan
from rrlearn.study.request import read_request
from rrlearn.support.errors import InputError


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """A folder that stands for the address of iris, which it has, and of wine, which it lacks."""
    folder = tmp_path / "repository"
    folder.mkdir()
    (folder / "iris").write_bytes(b"iris")
    for name in ("iris", "wine"):
        file = SourceFile(path=name, sha256=(hashlib.sha256(name.encode()).hexdigest(),))
        entry = catalog()[name].model_copy(
            update={"addresses": (folder.as_uri(),), "files": (file,)}
        )
        monkeypatch.setitem(catalog(), name, entry)
        monkeypatch.setitem(collection("suite"), name, entry)
    return folder


def request_for(datasets, folder):
    return read_request({"study": "suite", "datasets": datasets, "methods": "c45.*.none"}, folder)


def test_a_lost_data_set_is_not_run_until_it_is_back(repository, tmp_path):
    request = request_for("iris,wine,ecoli", tmp_path)
    (warning,) = fetch_suite(request)
    assert "for the data set 'wine'" in warning
    assert warning.endswith("The study goes on without it.")
    plan = make_plan(without_unfetched(request))
    assert plan.study.unfetched == ("wine",)
    statuses = {(cell.dataset.name, cell.status) for cell in plan.study.cells}
    assert statuses == {("iris", "done"), ("ecoli", "done"), ("wine", "not run")}
    assert not any("wine" in path for path in plan.all_predictions)

    (repository / "wine").write_bytes(b"wine")
    (repository / "iris").unlink()
    assert fetch_suite(request) == []
    assert without_unfetched(request).unfetched == ()


def test_a_study_with_no_data_left_stops(repository, tmp_path):
    with pytest.raises(InputError, match="Could not get wine"):
        fetch_suite(request_for("wine", tmp_path))
