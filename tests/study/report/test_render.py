"""What rendering leaves in the report's folder."""

import json
import re
from contextlib import nullcontext
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from invented import FOLDS, invent, invented_table
from rrlearn import parts
from rrlearn.automl.report import candidates, diagnostics
from rrlearn.data.builtin.catalog import collection
from rrlearn.methods.metrics.base import Metric
from rrlearn.methods.metrics.labels import error
from rrlearn.methods.names import MAJORITY, MethodId
from rrlearn.pipeline.report_folder import ReportRecord, replace_report, with_record
from rrlearn.study.description import Cell, DatasetDescription, Status
from rrlearn.study.names import DatasetId
from rrlearn.study.report.drawing import WIDE
from rrlearn.study.report.page import render
from rrlearn.study.report.words import Words
from rrlearn.support.errors import InputError
from workdir import blank_figures, text_of

NATIVE, PAIRWISE = MethodId("c45", "native"), MethodId("c45", "round_robin")
ERRORS = {("car", "cv", NATIVE): 0.2, ("car", "cv", PAIRWISE): 0.1}

ACCURACY = Metric(label="accuracy", loss=error, loss_label="error")
COST = Metric(label="cost", loss=lambda *given: 50 * error(*given), is_share=False)


MODEL = b"a model"


def rendered(analysis, folder, key=16 * "0", model=None, figures=False):
    with nullcontext() if figures else blank_figures():
        page = analysis.page(model)
        files, answer = render(page), page.summary
    replace_report(folder, with_record(files, ReportRecord(answer=answer), key))
    return ReportRecord.load(folder / f".report-{key}")


def first_layer(folder):
    return text_of((folder / "index.html").read_text().partition('id="the-evidence"')[0])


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
    assert files_in(folder) == {*first.sha256, ".report-" + 16 * "1", ".files.json"}
    assert (folder / "model.rrl").read_bytes() == MODEL
    assert "figures/calibration.svg" in first.sha256

    users = {"notes.txt", "tables/mine.csv", "figures/mine.svg"}
    for name in users:
        (folder / name).write_text("mine")
    study = invent(ERRORS, comparisons=((PAIRWISE, NATIVE),))
    second = rendered(study, folder, 16 * "2")
    assert second.answer == (
        "How C4.5 (round robin) compares with C4.5 (native) is undecided. The first gives 50 % "
        "fewer errors, and wins on 1 of 1 data set. A verdict takes 6 data sets."
    )
    assert files_in(folder) == {*second.sha256, *users, ".report-" + 16 * "2", ".files.json"}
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


def test_a_study_links_to_the_page_of_another_by_its_name(tmp_path):
    rendered(invent(ERRORS, see_also={"many": "It has <more> classes."}), tmp_path / "report")
    page = (tmp_path / "report" / "index.html").read_text()
    assert 'It has &lt;more&gt; classes. <a href="../many/index.html">See the study “many”.' in page


@pytest.mark.parametrize("role", ["comparisons", "secondary"])
def test_calibration_is_on_the_first_screen_only_if_the_answer_rests_on_it(role, tmp_path):
    rendered(invent(ERRORS, **{role: ((PAIRWISE, NATIVE, "log_loss"),)}), tmp_path / "report")
    page = (tmp_path / "report" / "index.html").read_text()
    first_screen, _, rest = page.partition("</section>")
    assert ("calibrated alike" in first_screen) == (role == "comparisons")
    assert "calibrated alike" in rest


@pytest.mark.slow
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
        "Learning each pair of classes gives 49 % fewer errors with C4.5. The difference is small "
        "with xgboost. We tried both ways on 20 data sets."
    )
    first = first_layer(tmp_path / "report")
    assert not re.search(r"\b[FRQ]\d\b|not run|Holm", first)
    assert "Best of 6 methods, by rank xgboost" in first
    assert first.index("Mean rank: a method's place") < first.index("Table 1.")
    assert "xgboost (round robin) ranks best of 6 methods on 20 data sets" in first
    page = text_of(tmp_path / "report" / "index.html")
    assert page.count("Mean rank: a method's place") == 1
    assert "On 20 of the 20 data sets, at least one side does no better than always" in page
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
    found = pd.read_csv(folder / "tables" / "results.csv")[column]
    assert found[:2].tolist() == pytest.approx(values)
    assert f'<option value="{column}">{name.title()}' in (folder / "index.html").read_text()


def test_a_tables_first_layer_says_what_is_predicted_how_well_and_where_it_fails(tmp_path):
    table = invented_table(
        warnings=[*(f"Doubt {n}." for n in range(5)), "2 rows are unlabelled and left out."],
        omissions={"rows": ["2 rows are unlabelled and left out."], "columns": []},
        left_out={"ticket": "it looks like an id"},
    )
    labels = np.arange(900) % 3
    predicted = np.where((labels == 2) & (np.arange(900) < 540), 0, labels)
    errors = {NATIVE: 0.5, PAIRWISE: predicted, MAJORITY: 0 * labels}
    errors = {("car", "cv", method): given for method, given in errors.items()}
    analysis = invent(errors, rows=900, user_table=table, recommends=True, asked_for=PAIRWISE)
    rendered(analysis, tmp_path, model=MODEL)
    first = first_layer(tmp_path)
    for text in (
        "How well can 1 column predict “y”, which has 3 classes?",
        "like the table's own, the model is right about 80 times in 100.",
        "Always guessing the commonest class is right 33 times.",
        "like the table's own 80 % It is very likely between 77 % and 8",
        "It takes “c” for “a” 180 of 300 rows",
        "Scrambling “x0” adds 20 mistakes in 100",
        "Columns that were left out: “ticket” (it looks like an id). 2 rows are unlabelled",
        "has 2 more warnings.",
        "rrlearn predict model.rrl new.csv",
    ):
        assert text in first
    assert not re.search(r"C4\.5|\bfolds?\b|\bmethods?\b|\bloss", first)
    assert 'class="caution"' not in (tmp_path / "index.html").read_text().partition("</section>")[0]
    page = text_of(tmp_path / "index.html")
    assert "It misses most rows of 1 of the 3 tested classes: “c”." in page
    assert "no confidence from which it keeps to an error of 5 %" in page
    assert not (tmp_path / "tables" / "claims.csv").exists()
    shown = pd.read_csv(tmp_path / "tables" / "shown" / "recommendation-shown.csv", index_col=0)
    assert list(shown.loc["C4.5 (native)", ["It is", "Error, %"]]) == ["worse", 50]
    results = pd.read_csv(tmp_path / "tables" / "results.csv").set_index("method")
    assert results.loc["blend", "error_pct"] == pytest.approx(
        shown.loc["the blend", "Error, %"], abs=0.05
    )


def test_the_hardest_classes_in_the_figure_are_those_of_the_sentence():
    labels = np.arange(3000) % 30
    is_missed = (labels >= 25) | ((labels < 12) & (np.arange(3000) < 600))
    errors = {("car", "cv", PAIRWISE): np.where(is_missed, 20, labels)}
    classes = [f"c{label}" for label in range(30)]
    findings = invent(errors, rows=3000, classes=classes, recommends=True).table_findings
    sentence, chart, *_ = diagnostics.mistakes_section(findings, Words(findings.study))
    drawn = [label.get_text().split()[0] for label in chart.draw(WIDE).axes[0].get_yticklabels()]
    assert re.findall("“(.*?)”", sentence) == drawn[:5] == classes[25:]


def test_a_question_gets_the_verdict_of_a_comparison(tmp_path):
    errors = {}
    for number, name in enumerate(list(collection("suite"))[:12]):
        errors[name, "cv", PAIRWISE] = 0.2
        errors[name, "cv", f"{PAIRWISE}/price"] = 0.2 + (number - 5) / 1000
        errors[name, "cv", f"{PAIRWISE}/dynamic"] = 0.1 + number / 1000
    rendered(invent(errors, claim_families=("Q",)), tmp_path)
    assert (
        "Can the pairs' answers be combined better than by a plain vote? Yes That holds in 1 of 2 "
        "tests, as for dynamic votes with C4.5."
    ) in first_layer(tmp_path)


def test_candidates_that_tie_share_the_samples_that_they_lead():
    errors = {("car", "cv", method): 0.0 for method in (NATIVE, PAIRWISE)}
    candidates = invent(errors, recommends=True).advice.candidates
    assert candidates["best_share"].sum() == pytest.approx(1)


def test_a_solver_that_gave_up_shows_in_the_results_and_on_the_first_screen(tmp_path):
    records = {PAIRWISE: [{"unconverged": 2}, *[{}] * (FOLDS - 1)]}
    rendered(invent(ERRORS, records=records), tmp_path)
    results = pd.read_csv(tmp_path / "tables" / "results.csv")
    assert results["unconverged"].tolist() == pytest.approx([0, 2 / FOLDS])
    assert re.search(r"gave up[^.]*: C4.5 \(round robin\) on car\.", first_layer(tmp_path))


def test_only_a_learner_that_ran_both_ways_says_whether_binarizing_helps():
    def headline(errors):
        findings = invent(errors, recommends=True).table_findings
        return next(candidates.binarizing_headline(findings, Words(findings.study)))

    other = {("car", "cv", "logistic.native.none"): 0.05}
    assert "For C4.5 on this table, binarizing is better" in headline(ERRORS | other)
    assert "is open" in headline({("car", "cv", PAIRWISE): 0.01} | other)
