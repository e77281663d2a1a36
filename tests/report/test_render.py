"""What rendering leaves in the report's folder."""

import zipfile
from dataclasses import replace

import pandas as pd
import pytest

from invented import invent
from rrlearn import parts
from rrlearn.experiment.names import DatasetId, MethodId
from rrlearn.metrics.base import Metric
from rrlearn.metrics.error import error
from rrlearn.planning.description import Cell, DatasetDescription, Status
from rrlearn.planning.report_record import ReportRecord
from rrlearn.report.render import render
from rrlearn.support.errors import InputError

NATIVE, PAIRWISE = MethodId("c45", "native"), MethodId("c45", "round_robin")
ERRORS = {("car", "cv", NATIVE): 0.2, ("car", "cv", PAIRWISE): 0.1}

ACCURACY = Metric(label="accuracy", loss=error, loss_label="error")
COST = Metric(label="cost", loss=lambda *given: 50 * error(*given), is_share=False)


def rendered(analysis, folder, key="0", model=()):
    record = folder / f".report-{key}"
    outputs = {"page": folder / "index.html", "record": record}
    render(**analysis.for_report(), model=model, **outputs, study=analysis.study)
    return ReportRecord.load(record)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def model(tmp_path):
    with zipfile.ZipFile(tmp_path / "fitted.rrl", "w") as archive:
        archive.writestr("manifest.json", "a model")
    return tmp_path / "fitted.rrl"


def test_a_new_report_replaces_the_old_one_and_nothing_else(tmp_path, model):
    folder = tmp_path / "report"
    first = rendered(invent(tmp_path / "first", ERRORS, recommends=True), folder, "1", model)
    assert first.answer.startswith("Use C4.5 (round robin): on new rows, expect its error to be")
    assert files_in(folder) == {*first.files, ".report-1"}
    assert (folder / "model.rrl").read_bytes() == model.read_bytes()
    assert "figures/calibration.svg" in first.files

    users = {"notes.txt", "tables/mine.csv", "figures/mine.svg"}
    for name in users:
        (folder / name).write_text("mine")
    study = invent(tmp_path / "second", ERRORS, comparisons=((PAIRWISE, NATIVE),))
    second = rendered(study, folder, "2")
    assert second.answer == (
        "C4.5 (round robin) has less error than C4.5 (native) on 1 of 1 data set; "
        "the mean ratio is 0.50."
    )
    assert files_in(folder) == {*second.files, *users, ".report-2"}
    assert not {"figures/calibration.svg", "model.rrl"} & files_in(folder)


def test_a_record_deletes_nothing_outside_its_folder(tmp_path):
    folder = tmp_path / "report"
    outside = tmp_path / "outside.txt"
    outside.write_text("mine")
    listed = ("../outside.txt", str(outside), "link/outside.txt", "..")
    ReportRecord(files=listed).save(folder / ".report-old")
    (folder / "link").symlink_to(tmp_path)
    rendered(invent(tmp_path, ERRORS), folder)
    assert outside.exists()
    assert not (folder / ".report-old").exists()


@pytest.mark.parametrize(
    "damage", [lambda whole: whole[:-30], lambda whole: whole.replace(b"a model", b"a modem")]
)
def test_a_damaged_model_is_not_published(tmp_path, model, damage):
    model.write_bytes(damage(model.read_bytes()))
    with pytest.raises(InputError, match=r"fitted\.rrl is damaged"):
        rendered(invent(tmp_path, ERRORS, recommends=True), tmp_path / "report", model=model)
    assert not (tmp_path / "report").exists()


def test_a_partial_report_names_a_data_set_without_results(tmp_path):
    analysis = invent(tmp_path, ERRORS, claim_families=("F", "R", "Q"))
    glass = DatasetId("glass", "cv")
    analysis.study = replace(
        analysis.study,
        datasets=(DatasetDescription(glass), *analysis.study.datasets),
        cells=(Cell(glass, NATIVE, Status.NOT_RUN), *analysis.study.cells),
    )
    record = rendered(analysis, tmp_path / "report")
    page = (tmp_path / "report" / "index.html").read_text()
    assert "This report is partial. Not run: C4.5 (native) on glass." in page
    assert record.answer == "The lowest error measured is that of C4.5 (round robin) on 1 data set."


@pytest.mark.parametrize(
    ("name", "column", "values", "expected"),
    [
        ("accuracy", "accuracy_pct", [80, 90], "its accuracy to be about 90.0 % ("),
        ("cost", "cost", [10, 5], "its cost to be about 5.000 ("),
    ],
)
def test_a_new_metric_needs_only_its_line(tmp_path, monkeypatch, name, column, values, expected):
    monkeypatch.setitem(parts.METRICS, name, f"{__name__}:{name.upper()}")
    folder = tmp_path / "report"
    record = rendered(invent(tmp_path, ERRORS, metric=name, recommends=True), folder)
    assert expected in record.answer
    for table in ("results", "metrics"):
        found = pd.read_csv(folder / "tables" / f"{table}.csv")[column]
        assert found.tolist() == pytest.approx(values)
    assert f">{name.title()}</th>" in (folder / "index.html").read_text()
