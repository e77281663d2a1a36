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

from rrlearn import load_predictions
from rrlearn.support import storage
from workdir import ROOT, TRAINING_ONLY, Workdir, finish

pytestmark = pytest.mark.slow

NARROWED = {"study": "quick", "datasets": "glass,car,sat", "methods": "ripper.*.none"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Started from elsewhere, with -s and --directory."""
    elsewhere, workdir = tmp_path_factory.mktemp("here"), Workdir(tmp_path_factory.mktemp("there"))
    workdir.output = Workdir(elsewhere).run("--directory", workdir.path, repeats=2, **NARROWED)
    assert not list(elsewhere.iterdir())
    return workdir


def test_the_results_are_those_of_the_stored_predictions(finished):
    results = finished.table(report="quick").query("decoder == 'default'")
    results = results.set_index(["dataset", "binarization"])
    assert len(results) == 9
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
    assert finished.table("repeats", "quick")["typical"].nunique() == 4


def test_a_run_says_little_and_ends_with_the_answer(finished):
    *_, answer, report = lines = finished.output.splitlines()
    assert len(lines) < 15
    assert "of 3 data sets" in answer
    assert report == f"The report is {finished.path}/reports/quick/index.html"
    log = min((finished.path / ".snakemake" / "log").iterdir())
    assert log.read_text().count("rule train:") == 15


def test_a_second_run_does_nothing_but_repeat_the_answer(finished):
    output = finished.run(repeats=2, **NARROWED)
    *_, nothing, answer, report = output.splitlines()
    assert nothing.startswith("Nothing to be done")
    assert [answer, report] == finished.output.splitlines()[-2:]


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


def test_snakemakes_own_report_lacks_no_metadata(finished):
    output = finished.run("--report", "snakemake.html", repeats=2, **NARROWED)
    assert "index.html" in (finished.path / "snakemake.html").read_text()
    assert "metadata" not in output


def test_a_deleted_file_of_the_report_is_made_again(finished):
    report = finished.path / "reports" / "quick"
    shutil.rmtree(report / "figures")
    (report / "tables" / "claims.csv").unlink()
    finished.run("reports/quick/tables/claims.csv", "renew_reference", repeats=2, **NARROWED)
    assert (report / "figures" / "answer.svg").exists()
    assert (finished.path / "reports" / "reference" / "quick" / "tables" / "claims.csv").exists()


def test_a_reference_is_renewed_although_it_is_newer_than_the_report(tmp_path):
    workdir = Workdir(tmp_path)
    config = {"study": "quick", "datasets": "glass", "methods": "ripper.ordered.none"}
    workdir.run(**config)
    reference = tmp_path / "reports" / "reference" / "quick" / "index.html"
    reference.parent.mkdir(parents=True)
    reference.write_text("as git checked it out")
    workdir.run("renew_reference", seed=7, **config)
    assert "the seed 7" in reference.read_text()


def test_forced_training_renews_the_report(finished):
    ordered = finished.path.glob("data/predictions/*/ripper.ordered.none/*.parquet")
    first = min(ordered).relative_to(finished.path)
    output = finished.run("--dry-run", "--forcerun", first, repeats=2, **NARROWED)
    counts = dict(re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE))
    assert counts == dict.fromkeys(["train", "score", "render", "publish", "all"], "1") | {
        "total": "5"
    }


def test_a_printed_command_runs_on_its_own(workdir, tmp_path_factory):
    """The study file is found where the command was given, and not in the working folder."""
    there = Workdir(tmp_path_factory.mktemp("there"))
    options = ["--directory", there.path, "--printshellcmds", *TRAINING_ONLY]
    output = workdir.study("c45.native.none").run(*options)
    expected = there.predictions()
    assert len(expected) == 2
    for folder in ("prepared", "folds", "predictions"):
        shutil.rmtree(there.path / "data" / folder)
    commands = re.findall(r"Shell command: (.*)", output)
    subprocess.run(["bash", "-ec", "\n".join(commands)], cwd=there.path, check=True)
    assert there.predictions() == expected


OWN_RULE = """
include: "{snakefile}"

rule count:
    input: lambda wildcards: predictions_of("a", "c45.native.none")
    output: "count.txt"
    params: word="{word}"
    shell: "echo {{params.word}} > {{output}}; [ {{params.word}} != fail ]"
"""


def test_a_rule_of_ones_own_behaves_as_any(workdir):
    workdir.study("c45.native.none")

    def count(word, *options, ok=True):
        snakefile = workdir.path / "own.smk"
        snakefile.write_text(OWN_RULE.format(snakefile=ROOT / "Snakefile", word=word))
        workdir.run("count.txt", "--snakefile", snakefile, *options, ok=ok)
        return "".join(path.read_text().strip() for path in workdir.path.glob("count.txt"))

    assert count("fail", ok=False) == ""
    assert count("first", "--until", "count") == "first"
    assert count("second", "--rerun-triggers", "mtime") == "first"
    assert count("second") == "second"
    assert len(workdir.stamps()) == 1


MODULE = """
module {name}:
    snakefile: "{snakefile}"
    config: {{"study": "study.yaml", "seed": {seed}}}
    prefix: "{name}"

use rule * from {name} as {name}_*
"""


def test_two_modules_of_the_workflow_both_run(workdir):
    modules = [
        MODULE.format(name=name, seed=seed, snakefile=ROOT / "Snakefile")
        for seed, name in enumerate(("one", "two"))
    ]
    (workdir.path / "own.smk").write_text("".join(modules))
    workdir.study("c45.native.none").run("one_all", "two_all", "--snakefile", "own.smk", study=None)
    one, two = (Workdir(workdir.path / name).table() for name in ("one", "two"))
    assert one["log_loss"].tolist() != two["log_loss"].tolist()
    assert len(load_predictions(workdir.path / "two" / "reports" / "study")) == 180


def test_a_dry_run_and_the_rule_graph_fit_nothing(workdir):
    assert "models to fit" in workdir.run("-n", "--quiet", "rules", study="paper")
    assert 'label = "train"' in workdir.run("--rulegraph", study="questions")
    assert not (workdir.path / "data").exists()


def test_the_lint_is_clean(tmp_path):
    command = [sys.executable, "-m", "snakemake", "--lint", "-s", ROOT / "Snakefile"]
    linted = finish(subprocess.run(command, cwd=tmp_path, capture_output=True, text=True), True)
    assert "good condition" in linted.stdout + linted.stderr


def test_a_misspelt_key_is_refused_without_a_traceback(workdir):
    output = workdir.run(ok=False, study=None, sede=3)
    assert "Did you mean 'seed'?" in output
    assert "Traceback" not in output
