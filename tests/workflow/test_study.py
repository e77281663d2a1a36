"""A small run of the real workflow on bundled data, and Snakemake's conventions."""

import os
import pty
import re
import shutil
import subprocess
import sys
import termios
from contextlib import suppress

import numpy as np
import pytest

from rrlearn.support import storage
from workdir import ROOT, TRAINING_ONLY, Workdir, finish

NARROWED = {"study": "quick", "datasets": "glass,car,sat", "methods": "ripper.*.none"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Started from elsewhere, with -s and --directory."""
    elsewhere, workdir = tmp_path_factory.mktemp("here"), Workdir(tmp_path_factory.mktemp("there"))
    workdir.output = Workdir(elsewhere).run("--directory", workdir.path, repeats=2, **NARROWED)
    assert not list(elsewhere.iterdir())
    return workdir


def test_the_results_are_those_of_the_stored_predictions(finished):
    results = finished.table(report="quick").set_index(["dataset", "binarization"])
    assert len(results) == 9
    assert set(results["decoder"]) == {"default"}
    for name, protocol, repeats, rows in (("car", "cv", 2, 1728), ("sat", "holdout", 1, 2000)):
        files = finished.path.glob(f"data/predictions/{name}-*/ripper.ordered.none/*.parquet")
        stored = [storage.read(file)[0] for file in files]
        errors = np.mean([(x["label"] != x["prediction:default"]).sum() for x in stored])
        row = results.loc[name, "ordered"]
        assert row[["protocol", "repeats", "n_test", "errors"]].tolist() == [
            protocol,
            repeats,
            rows,
            errors,
        ]
        assert row["error_pct"] == pytest.approx(100 * errors / rows)


def test_each_claim_has_a_verdict_and_repeats_differ(finished):
    claims = finished.table("claims", "quick").groupby("claim")["verdict"].first()
    assert len(claims) == 21
    assert claims["F1"] != claims["F4"] == "not run"
    assert finished.table("repeats", "quick")["ratio"].nunique() == 4


def test_a_run_says_little_and_ends_with_the_answer(finished):
    *_, answer, report = lines = finished.output.splitlines()
    assert len(lines) < 15
    assert "of 3 data sets" in answer
    assert report == f"The report is {finished.path}/reports/quick/index.html"
    log = min((finished.path / ".snakemake" / "log").iterdir())
    assert log.read_text().count("rule train:") == 15


def test_a_second_run_does_nothing_but_repeat_the_answer(finished):
    output = finished.run(repeats=2, **NARROWED)
    assert output.splitlines()[-3:] == ["Nothing to be done.", *finished.output.splitlines()[-2:]]


def test_a_terminal_gets_one_bar_with_the_time_left_and_the_running_jobs(workdir):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 120))
    workdir.study("ripper.round_robin.none", folds=10)
    process = workdir.start(*TRAINING_ONLY, popen={"stdout": terminal})
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # how a terminal says that its program has ended
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert process.wait() == 0
    assert re.search(r"\r +\d+%.* left \| \d of \d jobs \| \w+ \w+", shown.decode())
    assert shown.count(b"\n") < 8


def test_the_reports_files_are_made_again(finished):
    report = finished.path / "reports" / "quick"
    shutil.rmtree(report / "figures")
    finished.run(repeats=2, **NARROWED)
    assert (report / "figures" / "answer.svg").exists()
    (report / "tables" / "claims.csv").unlink()
    finished.run("reports/quick/tables/claims.csv", repeats=2, **NARROWED)
    assert (report / "tables" / "claims.csv").exists()


def test_forced_training_renews_the_report(workdir):
    workdir.study("c45.native.none").run("--no-hooks")
    page = workdir.path / "reports" / "study" / "index.html"
    written = page.stat().st_mtime_ns
    workdir.run("--forcerun", "train")
    assert page.stat().st_mtime_ns > max(workdir.stamps().values()) > written


def test_a_study_file_is_found_where_the_command_was_given(workdir, tmp_path_factory):
    there = Workdir(tmp_path_factory.mktemp("there"))
    workdir.study("c45.native.none").run("--directory", there.path, *TRAINING_ONLY)
    assert len(there.stamps()) == 2


def test_a_default_profile_of_the_users_does_not_replace_ours(workdir):
    (workdir.path / "profiles" / "default").mkdir(parents=True)
    (workdir.path / "profiles" / "default" / "config.yaml").write_text("latency-wait: 9\n")
    workdir.study("c45.native.none").train()
    # By Snakemake's own defaults, the new input would make the first method run again.
    added = "c45.round_robin.none"
    assert workdir.study("c45.native.none", added).train() == {f"a/{added}", f"a_b/{added}"}


def test_snakemakes_own_report(finished):
    finished.run("--report", "snakemake.html", repeats=2, **NARROWED)
    assert "index.html" in (finished.path / "snakemake.html").read_text()


def test_a_dry_run_and_the_rule_graph_fit_nothing(workdir):
    assert "models to fit" in workdir.run("-n", study="paper")
    assert 'label = "train"' in workdir.run("--rulegraph", study="questions")
    assert not workdir.stamps()


def test_the_lint_is_clean(tmp_path):
    command = [sys.executable, "-m", "snakemake", "--lint", "-s", ROOT / "Snakefile"]
    linted = finish(subprocess.run(command, cwd=tmp_path, capture_output=True, text=True), True)
    assert "good condition" in linted.stdout + linted.stderr


def test_a_misspelt_key_is_refused_without_a_traceback(workdir):
    output = workdir.run(ok=False, study=None, sede=3)
    assert "Did you mean 'seed'?" in output
    assert "Traceback" not in output


def test_all_the_open_questions_get_an_answer(workdir):
    workdir.run(study="questions", datasets="glass,car", folds=2)
    claims = workdir.table("claims", "questions").query("claim.str.startswith('Q')")
    assert claims["claim"].nunique() == 8
    assert set(claims["verdict"]) <= {"yes", "no", "inconclusive"}
    errors = workdir.table(report="questions").query("learner == 'ripper'")
    errors = errors.query("binarization == 'double_round_robin'").set_index("decoder")["errors"]
    assert errors["qweighted"].tolist() == errors["vote"].tolist() == errors["default"].tolist()
