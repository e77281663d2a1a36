"""What rendering leaves in the report's folder."""

import json
import re
from contextlib import nullcontext
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import pandas as pd
import pytest

from invented import FOLDS, invent, invented_table
from rrlearn import parts
from rrlearn.datasets.catalog import collection
from rrlearn.metrics.base import Metric
from rrlearn.metrics.error import error
from rrlearn.report.folder import replace_report, with_record
from rrlearn.report.page import render
from rrlearn.report.record import ReportRecord
from rrlearn.report.sections import answer
from rrlearn.report.sections.table import binarizing
from rrlearn.report.words import Words
from rrlearn.study.description import Cell, DatasetDescription, Status
from rrlearn.study.names import MAJORITY, DatasetId, MethodId
from rrlearn.support.errors import InputError
from workdir import blank_figures

NATIVE, PAIRWISE = MethodId("c45", "native"), MethodId("c45", "round_robin")
ERRORS = {("car", "cv", NATIVE): 0.2, ("car", "cv", PAIRWISE): 0.1}

ACCURACY = Metric(label="accuracy", loss=error, loss_label="error")
COST = Metric(label="cost", loss=lambda *given: 50 * error(*given), is_share=False)


MODEL = b"a model"


def rendered(analysis, folder, key=16 * "0", model=None, figures=False):
    findings = analysis.findings
    record = ReportRecord(answer=answer.in_one_sentence(findings, Words(findings.study)))
    with nullcontext() if figures else blank_figures():
        replace_report(folder, with_record(render(findings, model), record, key))
    return ReportRecord.load(folder / f".report-{key}")


def record_of_format_1(folder, files):
    folder.mkdir()
    content = json.dumps({"format": 1, "answer": "", "files": files}) if files else ""
    (folder / f".report-{16 * 'a'}").write_text(content)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_a_new_report_replaces_the_old_one_and_nothing_else(tmp_path):
    folder = tmp_path / "report"
    first = rendered(invent(ERRORS, recommends=True), folder, 16 * "1", MODEL)
    assert re.match(r"Use a blend of \d+ % C4\.5 \(round robin\) .* expect its error", first.answer)
    assert files_in(folder) == {*first.sha256, ".report-" + 16 * "1"}
    assert (folder / "model.rrl").read_bytes() == MODEL
    assert "figures/calibration.svg" in first.sha256

    users = {"notes.txt", "tables/mine.csv", "figures/mine.svg"}
    for name in users:
        (folder / name).write_text("mine")
    study = invent(ERRORS, comparisons=((PAIRWISE, NATIVE),))
    second = rendered(study, folder, 16 * "2")
    assert second.answer == (
        "C4.5 (round robin) has less error than C4.5 (native) on 1 of 1 data set. "
        "The typical ratio is 0.50, but a verdict takes 6 data sets."
    )
    assert files_in(folder) == {*second.sha256, *users, ".report-" + 16 * "2"}
    assert not {"figures/calibration.svg", "model.rrl"} & files_in(folder)


@pytest.mark.parametrize("listed", [(), ("index.html", "figures/old.svg")])
def test_the_report_of_an_earlier_release_is_replaced(tmp_path, listed):
    """The first listed no files, and later records hold no checksums."""
    folder = tmp_path / "report"
    record_of_format_1(folder, listed)
    (folder / "figures").mkdir()
    for name in ("index.html", "figures/old.svg"):
        (folder / name).write_text("old")
    rendered(invent(ERRORS), folder)
    assert (folder / "index.html").read_text() != "old"
    assert (folder / "figures" / "old.svg").exists() == (not listed)


def test_a_changed_file_of_an_earlier_release_is_kept(tmp_path):
    folder = tmp_path / "report"
    record_of_format_1(folder, ["index.html"])
    (folder / ".files.json").write_text(
        json.dumps({"sha256": {"index.html": sha256(b"old").hexdigest()}})
    )
    (folder / "index.html").write_text("mine")
    with pytest.raises(InputError, match="changed since"):
        replace_report(folder, {"index.html": b"new"})
    (folder / "index.html").write_text("old")
    replace_report(folder, {"index.html": b"new"})
    assert files_in(folder) == {"index.html"}


def test_a_report_that_cannot_be_written_whole_leaves_the_earlier_one(tmp_path, monkeypatch):
    earlier = with_record({"index.html": b"old", "model.rrl": b"old", "gone": b""}, ReportRecord())
    replace_report(tmp_path, earlier)
    write = Path.write_bytes

    def fill_the_disk(path, content):
        write(path, content[:1])
        if content == b"too large":
            raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    new = with_record({"index.html": b"new", "model.rrl": b"too large"}, ReportRecord(), 16 * "1")
    with pytest.raises(OSError, match="No space"):
        replace_report(tmp_path, new)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == earlier


def test_a_record_deletes_nothing_outside_its_folder(tmp_path):
    folder = tmp_path / "report"
    outside = tmp_path / "outside.txt"
    outside.write_text("mine")
    listed = ("../outside.txt", str(outside), "link/outside.txt", "..")
    record_of_format_1(folder, listed)
    (folder / "link").symlink_to(tmp_path)
    rendered(invent(ERRORS), folder)
    assert outside.exists()
    assert not (folder / f".report-{16 * 'a'}").exists()


def test_a_data_set_that_no_url_gave_is_named_once(tmp_path):
    analysis = invent(ERRORS)
    iris = DatasetId("iris", "cv")
    analysis.study = replace(
        analysis.study,
        datasets=(DatasetDescription(iris), *analysis.study.datasets),
        cells=(Cell(iris, NATIVE, Status.NOT_RUN), *analysis.study.cells),
        unfetched=("iris",),
    )
    rendered(analysis, tmp_path / "report")
    page = (tmp_path / "report" / "index.html").read_text()
    assert "Not run, since no URL gave the files: iris." in page
    assert "partial" not in page


def test_the_dispute_gets_an_answer_for_each_learner_that_learns(tmp_path):
    errors = {}
    for number, name in enumerate(list(collection("suite"))[:20]):
        wobble = number / 5000
        by_learner = {"c45": (0.1, 0.2), "xgboost": (0.098, 0.1), "svm": (0.67, 0.4)}
        for learner, (pairwise, rest) in by_learner.items():
            binarization = "double_round_robin" if learner == "c45" else "round_robin"
            errors[name, "cv", f"{learner}.{binarization}.none"] = pairwise + wobble
            errors[name, "cv", f"{learner}.one_vs_all.none"] = rest
    record = rendered(invent(errors, claim_families=("R",)), tmp_path / "report")
    assert record.answer == (
        "Round robin or one against all, on 20 data sets? Round robin is better for C4.5; the two "
        "are equivalent for xgboost."
    )
    page = (tmp_path / "report" / "index.html").read_text()
    first_screen = re.sub(r'src(set)?="[^"]*"', "", page.partition("<nav")[0])
    assert (
        "(a decision tree): round robin is better.</b> It makes 49 % fewer errors" in first_screen
    )
    assert not re.search(r"\b[FRQ]\d\b|not run|<table", first_screen.partition("<main>")[2])
    assert "For C4.5, it is a double round robin." in first_screen
    assert "SVM says little on the dispute. On 20 of 20 data sets" in page
    assert "Rows belong to groups in anuran (recording)," in page
    assert "figures/gain-by-classes.svg" in record.sha256


def test_a_partial_report_names_a_data_set_without_results(tmp_path):
    analysis = invent(ERRORS, claim_families=("F", "R", "Q"))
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
    record = rendered(invent(ERRORS, metric=name, recommends=True), folder)
    assert expected in record.answer
    for table in ("results", "metrics"):
        found = pd.read_csv(folder / "tables" / f"{table}.csv")[column]
        assert found.tolist() == pytest.approx(values)
    assert f">{name.title()}</th>" in (folder / "index.html").read_text()


def test_a_tables_first_screen_says_how_to_predict_and_what_was_left_out(tmp_path):
    table = invented_table(
        warnings=[*(f"Doubt {n}." for n in range(5)), "2 rows are unlabelled and left out."],
        left_out={"ticket": "it looks like an id"},
    )
    errors = ERRORS | {("car", "cv", MAJORITY): 0.667}
    analysis = invent(errors, user_table=table, recommends=True)
    folder = tmp_path / "report"
    rendered(analysis, folder, model=MODEL, figures=True)
    first_screen = (folder / "index.html").read_text().partition("<nav")[0]
    for text in (
        "That is an accuracy of about 90.0 %.",
        "Columns that were left out: “ticket” (it looks like an id). 2 rows are unlabelled",
        "has 2 more warnings.",
        "rrlearn predict model.rrl new.csv &gt; predictions.csv",
        '<a href="model.rrl">',
        "Always guessing the majority class gives 66.7 %.",
    ):
        assert text in first_screen
    assert "majority" not in (folder / "figures" / "answer.svg").read_text()
    assert not (folder / "tables" / "claims.csv").exists()
    candidates = pd.read_csv(folder / "tables" / "shown" / "recommendation.csv", index_col=0)
    assert list(candidates.loc["C4.5 (native)", ["Error", "Accuracy"]]) == ["20.0 %", "80.0 %"]


def test_candidates_that_tie_share_the_samples_that_they_lead():
    errors = {("car", "cv", method): 0.0 for method in (NATIVE, PAIRWISE)}
    candidates = invent(errors, recommends=True).advice.candidates
    assert candidates["best_share"].sum() == pytest.approx(1)


def test_the_heat_map_has_each_methods_mean_and_names_those_that_lack_a_data_set(tmp_path):
    ordered = MethodId("c45", "ordered")
    errors = ERRORS | {("car", "cv", ordered): 0.5}
    errors |= {("glass", "cv", NATIVE): 0.412, ("glass", "cv", PAIRWISE): 0.332}
    rendered(invent(errors), tmp_path / "report", figures=True)
    heat_map = (tmp_path / "report" / "figures" / "heat-map.svg").read_text()
    assert sorted(re.findall(r">([\d.]+)</text>", heat_map)) == ["21.6", "30.6"]
    assert (
        "The pictures leave out C4.5 (ordered)," in (tmp_path / "report" / "index.html").read_text()
    )


def test_a_solver_that_gave_up_shows_in_the_results_and_on_the_first_screen(tmp_path):
    records = {PAIRWISE: [{"unconverged": 2}, *[{}] * (FOLDS - 1)]}
    rendered(invent(ERRORS, records=records), tmp_path)
    results = pd.read_csv(tmp_path / "tables" / "results.csv")
    assert results["unconverged"].tolist() == pytest.approx([0, 2 / FOLDS])
    first_screen = (tmp_path / "index.html").read_text().partition("<nav")[0]
    assert re.search(r"gave up[^<]*: C4.5 \(round robin\) on car\.", first_screen)


def test_only_a_learner_that_ran_both_ways_says_whether_binarizing_helps():
    def headline(errors):
        findings = invent(errors, recommends=True).findings
        return next(binarizing.headline(findings, Words(findings.study)))

    other = {("car", "cv", "logistic.native.none"): 0.05}
    assert "Binarizing helps C4.5" in headline(ERRORS | other)
    assert "is open" in headline({("car", "cv", PAIRWISE): 0.01} | other)
