"""rrlearn replaces only what it made for the same purpose, and shares no cell that is left out."""

from contextlib import chdir
from zipfile import ZipFile

import numpy as np
import pytest

import simulated
from rrlearn import compare, load_model, load_predictions
from rrlearn.support.errors import InputError
from workdir import Workdir, blank_figures, table

CHEAP = "logistic.native.none"

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def result():
    rows = table()
    with blank_figures():
        yield compare(rows.drop(columns="species"), rows.species, methods=CHEAP, split="random")


def run(folder, target="species", **config):
    Workdir(folder).steps(study=None, data="t.csv", target=target, **{"methods": CHEAP} | config)
    return folder / "reports" / "t"


@pytest.mark.parametrize("name", ["t.csv", "t.zip"])
def test_a_model_replaces_no_file_but_a_model(result, name, tmp_path, command):
    model = tmp_path / "model.rrl"
    model.touch()
    result.model.save(model)
    table().to_csv(tmp_path / name, index=False)
    table().to_csv(tmp_path / "t.csv", index=False)
    before = (tmp_path / name).read_bytes()
    with pytest.raises(SystemExit, match="is not a model"):
        command("refit", model, tmp_path / "t.csv", "--out", tmp_path / name)
    with pytest.raises(InputError, match="is not a model"):
        result.model.save(tmp_path / name)
    assert (tmp_path / name).read_bytes() == before
    command("refit", model, tmp_path / "t.csv", "--out", model)
    assert "refitted" in load_model(model).describe()


def test_a_page_replaces_no_file_but_a_page(result, tmp_path):
    page = result.report(tmp_path / "report.html")
    assert result.report(page) == page
    page.write_text("<p>Mine</p>")
    with pytest.raises(InputError, match="no report of rrlearn's"):
        result.report(page)
    assert page.read_text() == "<p>Mine</p>"


def test_another_target_does_not_replace_the_model(result, tmp_path):
    rows = table().assign(kind=lambda rows: np.where(rows.length > 0, "a", "b"))
    rows.to_csv(tmp_path / "t.csv", index=False)
    report = run(tmp_path)
    before = (report / "model.rrl").read_bytes()
    with pytest.raises(InputError, match=r"a model of 'species'.*the option 'name'"):
        run(tmp_path, "kind")
    rows.drop(columns="species").to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match="a model of 'species'"):
        run(tmp_path, "colour")
    with pytest.raises(InputError, match="the report of a run"):
        result.report(report)
    assert (report / "model.rrl").read_bytes() == before


def test_a_comparison_does_not_replace_the_model_of_another(result, tmp_path):
    result.report(tmp_path)
    result.report(tmp_path)
    other = compare(table()[["length"]], table().colour, methods=CHEAP)
    with pytest.raises(InputError, match=r"a model of 'species'.*write to another folder"):
        other.report(tmp_path)


def test_a_model_that_was_swapped_is_noticed(result, tmp_path, command):
    table(seed=1).to_csv(tmp_path / "t.csv", index=False)
    report = run(tmp_path)
    tested = (report / "model.rrl").read_bytes()
    result.model.save(report / "model.rrl")
    with pytest.raises(InputError, match="has been changed or replaced"):
        run(tmp_path)
    with pytest.raises(SystemExit, match="has been changed or replaced"):
        command("report", report, "--out", tmp_path / "copy")
    (report / "model.rrl").unlink()
    assert (run(tmp_path) / "model.rrl").read_bytes() == tested


def test_shared_files_quote_no_cell_of_a_column_that_is_left_out(tmp_path):
    rows, _ = simulated.groups(np.random.default_rng(0))
    numbers = np.arange(len(rows))
    rows = rows.assign(
        who=[f"secret{who}_{number}" for number, who in enumerate(rows.who)],
        name=[f"Jürgensecret{number}é" for number in numbers],
        phone=[f"+49-7654321-{number}" for number in numbers],
    )
    rows.to_csv(tmp_path / "t.csv", index=False, encoding="cp1252")
    report = run(tmp_path, "y", drop="who,name", methods="extra_trees.native.none")

    contents = [path.read_bytes() for path in report.rglob("*") if path.is_file()]
    for name in ("model.rrl", "results.zip"):
        with ZipFile(report / name) as archive:
            contents += map(archive.read, archive.namelist())
    shared = b"".join(contents)
    for topic in (b"stem of", b"is mostly digits", b"The text is read as"):
        assert topic in shared
    for cell in (b"secret", b"-7654321"):
        assert cell not in shared


def test_the_users_own_folder_comes_before_a_bundled_study(result, tmp_path, command):
    with chdir(tmp_path):
        (tmp_path / "rifkin").mkdir()
        assert set(load_predictions("rifkin")["dataset"]) > {"glass"}
        result.report("rifkin")
        assert set(load_predictions("rifkin")["dataset"]) == {"X"}
        command("report", "rifkin", "--out", "new")
    assert (tmp_path / "new/results.zip").read_bytes() == (
        tmp_path / "rifkin/results.zip"
    ).read_bytes()
